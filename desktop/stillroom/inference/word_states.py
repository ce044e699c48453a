"""The embedding encoder's vectors for the words of a text, each as it stands among the others."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnx
from tokenizers import Tokenizer

from stillroom.inference.encoders import Encoder, open_session


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)


@dataclass(frozen=True)
class States:
    """A row for each word piece of a text."""

    vectors: np.ndarray
    offsets: list[tuple[int, int]]

    def whole(self) -> np.ndarray:
        return unit(self.vectors.mean(axis=0))

    def between(self, start: int, end: int) -> np.ndarray:
        """The vector of some characters. It is the whole text's if they were cut off for length."""
        inside = [place for place, (first, last) in enumerate(self.offsets) if first < end and last > start]
        return unit(self.vectors[inside].mean(axis=0)) if inside else self.whole()


class WordEncoder:
    def __init__(self, folder: Path) -> None:
        model = onnx.load(folder / "model.onnx")
        # The graph ends by averaging the words' vectors, and here they are wanted apart.
        averaging = model.graph.node.pop()
        model.graph.output[0].name = averaging.input[0]
        self._session = open_session(model.SerializeToString())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(Encoder.most_tokens)

    def states(self, text: str) -> States:
        pieces = self._tokenizer.encode(text)
        given = {"ids": np.array([pieces.ids], np.int64), "kinds": np.array([pieces.type_ids], np.int64)}
        return States(self._session.run(None, given)[0][0], pieces.offsets)


@cache
def word_encoder(folder: Path) -> WordEncoder:
    return WordEncoder(folder)
