"""The embedding encoder's vectors for the words of a text, each as it stands among the others."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from stillroom.inference.encoders import Encoder, open_session
from stillroom.inference.graph_bytes import nodes_of, with_outputs


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


@dataclass(frozen=True)
class States:
    """A row for each word piece of a text."""

    vectors: np.ndarray
    offsets: list[tuple[int, int]]
    lower: np.ndarray
    """As the lower layers left them, for other top layers to go on from."""

    def whole(self) -> np.ndarray:
        return unit(self.vectors.mean(axis=0))

    def between(self, start: int, end: int) -> np.ndarray | None:
        """The vector of some characters, unless they were cut off for length."""
        pieces = self.pieces_between(start, end)
        return unit(self.vectors[pieces].mean(axis=0)) if pieces else None

    def pieces_between(self, start: int, end: int) -> list[int]:
        return [place for place, (first, last) in enumerate(self.offsets) if first < end and last > start]


class WordEncoder:
    def __init__(self, folder: Path, lower_layers: int) -> None:
        model = (folder / "model.onnx").read_bytes()
        nodes = nodes_of(model)
        # The graph ends by averaging the words' vectors, and here they are wanted apart.
        apart = nodes[-1].first_input
        # The embeddings end by being normalised, and so does each half of a layer.
        normalised = [node.first_output for node in nodes if node.operator == "LayerNormalization"]
        self._outputs = [apart, normalised[2 * lower_layers]]
        self._session = open_session(with_outputs(model, self._outputs))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(Encoder.most_tokens)

    def states(self, text: str) -> States:
        pieces = self._tokenizer.encode(text)
        given = {"ids": np.array([pieces.ids], np.int64), "kinds": np.array([pieces.type_ids], np.int64)}
        vectors, lower = self._session.run(self._outputs, given)
        return States(vectors[0], pieces.offsets, lower[0])


class TopLayers:
    """A stand-in for the encoder's own top layers, tuned to some task."""

    def __init__(self, file: Path) -> None:
        self._session = open_session(file)

    def states(self, untuned: States) -> States:
        return replace(untuned, vectors=self._session.run(None, {"states": untuned.lower[None]})[0][0])
