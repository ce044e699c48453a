"""A BERT-like model's weights as an ONNX graph in 8 bits, so that neither set-up nor the app needs torch."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

MICROSOFT = "com.microsoft"
EPSILON = 1e-12
# DistilBERT has BERT's layers under other names.
AS_IN_BERT = {
    r"^(bert|roberta|distilbert)\.": "",
    r"^transformer\.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


def convert_to_onnx(folder: Path, role: str, out: Path) -> None:
    """It takes one text's `ids` and `kinds`. It gives the mean state, a score, or each token's start and end score."""
    config = json.loads((folder / "config.json").read_bytes())
    graph = _Graph(load_file(folder / "model.safetensors"), config.get("layer_norm_eps", EPSILON))
    # RoBERTa counts positions from 2.
    states = graph.embed(first_position=2 if config["model_type"] == "roberta" else 0)
    for layer in range(config.get("num_hidden_layers") or config["n_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}", config.get("num_attention_heads") or config["n_heads"])
    if role == "embedding":
        result = graph.node("ReduceMean", states, axes=[1], keepdims=0)
    elif role == "reranking":
        first = graph.node("Gather", states, np.array(0), axis=1)
        result = graph.exact(graph.node("Tanh", graph.exact(first, "pooler.dense")), "classifier")
    else:
        result = graph.exact(states, "qa_outputs")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "kinds")]
    graph.save(role, inputs, result, out)


def convert_layers(weights: dict[str, np.ndarray], layers: range, heads: int, out: Path) -> None:
    """Some layers alone. It takes the `states` that the layer below them gave for one text, and gives theirs."""
    graph = _Graph(weights, EPSILON)
    states = "states"
    for layer in layers:
        states = graph.layer(states, f"encoder.layer.{layer}", heads)
    given = helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, "tokens", "width"])
    graph.save("layers", [given], states, out)


class _Graph:
    def __init__(self, weights: dict[str, np.ndarray], epsilon: float) -> None:
        self._weights = {}
        self._epsilon = epsilon
        for name, values in weights.items():
            for theirs, ours in AS_IN_BERT.items():
                name = re.sub(theirs, ours, name)
            self._weights[name] = values.astype(np.float32)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for item in inputs:
            names.append(item if isinstance(item, str) else f"c{len(self.constants)}")
            if not isinstance(item, str):
                self.constants.append(numpy_helper.from_array(item, names[-1]))
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def save(self, name: str, inputs: list[Any], result: str, out: Path) -> None:
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, name, inputs, [output], self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(MICROSOFT, 1)]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=9), out)

    def embed(self, first_position: int) -> str:
        def look_up(table: np.ndarray, keys: str) -> str:
            return self.node("Cast", self.node("Gather", table.astype(np.float16), keys), to=TensorProto.FLOAT)

        length = self.node("Gather", self.node("Shape", "ids"), np.array(1))
        places = self._weights["embeddings.position_embeddings.weight"][first_position:]
        extras = look_up(places, self.node("Range", np.array(0), length, np.array(1)))
        if (kinds := self._weights.get("embeddings.token_type_embeddings.weight")) is not None:
            extras = self.node("Add", extras, look_up(kinds, "kinds"))
        words = look_up(self._weights["embeddings.word_embeddings.weight"], "ids")
        return self._normalised(words, extras, "embeddings.LayerNorm")

    def layer(self, states: str, name: str, heads: int) -> str:
        parts = [self._rounded(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.node("MultiHeadAttention", *parts, domain=MICROSOFT, num_heads=heads)
        attended = self._rounded(attended, f"{name}.attention.output.dense")
        states = self._normalised(attended, states, f"{name}.attention.output.LayerNorm")
        inner = self.node("Gelu", self._rounded(states, f"{name}.intermediate.dense"), domain=MICROSOFT)
        return self._normalised(self._rounded(inner, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")

    def exact(self, values: str, name: str) -> str:
        product = self.node("MatMul", values, self._weights[f"{name}.weight"].T)
        return self.node("Add", product, self._weights[f"{name}.bias"])

    def _rounded(self, values: str, name: str) -> str:
        """Weights stay within 7 bits, as a processor without VNNI would overflow on 8."""
        weights = self._weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-8) / 63
        whole = np.round(weights / scales).astype(np.int8)
        bias = self._weights[f"{name}.bias"]
        return self.node("DynamicQuantizeMatMul", values, whole, scales, "", bias, domain=MICROSOFT)

    def _normalised(self, values: str, skipped: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return self.node("LayerNormalization", self.node("Add", values, skipped), scale, bias, epsilon=self._epsilon)
