"""Reading and adding to an ONNX file by its protobuf fields. Importing `onnx` stops every thread for 300 ms."""

from collections.abc import Iterator
from typing import NamedTuple

MODEL_GRAPH = 7
GRAPH_NODE = 1
GRAPH_OUTPUT = 12
NODE_INPUT = 1
NODE_OUTPUT = 2
NODE_OPERATOR = 4
OUTPUT_NAME = 1
WITH_LENGTH = 2
"""The wire type of text and of nested messages. All else in these messages is a whole number."""


class Node(NamedTuple):
    operator: str
    first_input: str
    first_output: str


def nodes_of(model: bytes) -> list[Node]:
    graph = next(_fields(memoryview(model), MODEL_GRAPH))
    return [
        Node(*(str(next(_fields(node, field), b""), "utf-8") for field in (NODE_OPERATOR, NODE_INPUT, NODE_OUTPUT)))
        for node in _fields(graph, GRAPH_NODE)
    ]


def with_outputs(model: bytes, names: list[str]) -> bytes:
    """Protobuf merges a second graph into the first."""
    outputs = b"".join(_field(GRAPH_OUTPUT, _field(OUTPUT_NAME, name.encode())) for name in names)
    return model + _field(MODEL_GRAPH, outputs)


def _fields(message: memoryview, wanted: int) -> Iterator[memoryview]:
    place = 0
    while place < len(message):
        tag, place = _number_at(message, place)
        length, place = _number_at(message, place)
        if tag & 7 == WITH_LENGTH:
            if tag >> 3 == wanted:
                yield message[place : place + length]
            place += length


def _number_at(message: memoryview, start: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first, and the eighth says that more follow. Also gives where the number ends."""
    end = next(place for place in range(start, len(message)) if message[place] < 128) + 1
    return sum((byte & 127) << (7 * place) for place, byte in enumerate(message[start:end])), end


def _field(number: int, content: bytes) -> bytes:
    start = [number << 3 | WITH_LENGTH]
    length = len(content)
    while length >= 128:
        start.append(length & 127 | 128)
        length >>= 7
    return bytes([*start, length]) + content
