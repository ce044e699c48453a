"""The small models that search and read documents. Any thread may call them."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from stillroom.core.children import GIVEN_ENCODER
from stillroom.inference.catalogue import best_installed

LONGEST_SPAN = 30


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    """Load an encoder for one thread. A text for each core is quicker than all cores on one, and needs no padding."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Encoder:
    most_tokens = 256

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self._session = open_session(folder / "model.onnx")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.most_tokens)

    def knows(self, word: str) -> bool:
        """Whether it is one of the common words that the encoder reads whole."""
        return self._tokenizer.token_to_id(word.lower()) is not None

    def run(self, inputs: Iterable[tuple[str, ...]]) -> list[tuple[Any, np.ndarray]]:
        def one(texts: tuple[str, ...]) -> tuple[Any, np.ndarray]:
            tokens = self._tokenizer.encode(texts[0], texts[1] if texts[1:] else None)
            given = {"ids": np.array([tokens.ids], np.int64), "kinds": np.array([tokens.type_ids], np.int64)}
            return tokens, self._session.run(None, given)[0][0]

        with ThreadPoolExecutor(min(os.cpu_count() or 2, 8)) as pool:
            return list(pool.map(one, inputs))


class Embedder(Encoder):
    def vectors(self, texts: Iterable[str]) -> np.ndarray:
        """Give each text a vector of length 1, so that the product of two is their cosine."""
        found = np.array([vector for _, vector in self.run((text,) for text in texts)])
        return found / np.linalg.norm(found, axis=1, keepdims=True)


class Reranker(Encoder):
    most_tokens = 320

    def scores(self, query: str, texts: Iterable[str]) -> np.ndarray:
        """Log odds that each text answers the query."""
        return self.scores_of((query, text) for text in texts)

    def scores_of(self, pairs: Iterable[tuple[str, str]]) -> np.ndarray:
        """The same, where each text has its own wording of the query."""
        return np.array([score[0] for _, score in self.run(pairs)])


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    margin: float
    """Log odds of this span against the text holding no answer."""


class Reader(Encoder):
    most_tokens = 448

    def spans(self, question: str, texts: Iterable[str]) -> list[Span]:
        """The likeliest answer in each text, in characters."""
        return [
            _best_span(tokens, scores, _text_tokens(tokens))
            for tokens, scores in self.run((question, text) for text in texts)
        ]

    def spans_by_part(
        self, asked: list[tuple[str, str]], parts: list[list[tuple[int, int]]]
    ) -> list[list[Span | None]]:
        """For each question and text, the likeliest answer in each part. A part cut off has none."""
        found = []
        for (tokens, scores), of_text in zip(self.run(asked), parts, strict=True):
            inside = _text_tokens(tokens)
            ends = np.array(tokens.offsets)[inside, 1]
            within = (inside[(start < ends) & (ends <= end)] for start, end in of_text)
            found.append([_best_span(tokens, scores, some) if len(some) else None for some in within])
        return found


def _text_tokens(tokens: Any) -> np.ndarray:
    return np.flatnonzero(np.array(tokens.sequence_ids) == 1)


def _best_span(tokens: Any, scores: np.ndarray, inside: np.ndarray) -> Span:
    lengths = inside[None, :] - inside[:, None]
    sums = scores[inside, 0][:, None] + scores[inside, 1][None, :]
    sums = np.where((lengths >= 0) & (lengths < LONGEST_SPAN), sums, -np.inf)
    first, last = np.unravel_index(sums.argmax(), sums.shape)
    return Span(tokens.offsets[inside[first]][0], tokens.offsets[inside[last]][1], float(sums.max() - scores[0].sum()))


@cache
def _loaded(kind: Any, folder: Path) -> Any:
    return kind(folder)


def embedder() -> Embedder | None:
    """Return the embedding encoder, or None if none is installed."""
    folder = os.environ.get(GIVEN_ENCODER) or best_installed("embedding")
    return _loaded(Embedder, Path(folder)) if folder else None


def reranker() -> Reranker | None:
    folder = best_installed("reranking")
    return _loaded(Reranker, folder) if folder else None


def reader() -> Reader | None:
    folder = best_installed("reading")
    return _loaded(Reader, folder) if folder else None
