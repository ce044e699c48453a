"""Editing a graph without the library gives what the library reads."""

import onnx
from onnx import helper

from stillroom.inference.graph_bytes import Node, nodes_of, with_outputs


def test_nodes_are_read_and_outputs_are_added():
    long = "middle" * 40
    nodes = [helper.make_node("Add", ["a", "b"], [long]), helper.make_node("Softmax", [long], ["out"], axis=1)]
    model = helper.make_model(helper.make_graph(nodes, "g", [], [onnx.ValueInfoProto(name="out")])).SerializeToString()
    assert nodes_of(model) == [Node("Add", "a", long), Node("Softmax", long, "out")]
    graph = onnx.load_from_string(with_outputs(model, [long])).graph
    assert [output.name for output in graph.output] == ["out", long] and list(graph.node) == nodes
