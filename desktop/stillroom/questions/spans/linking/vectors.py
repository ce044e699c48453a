"""Vectors for phrases and candidates, from the encoder that the weights were trained on."""

from functools import cache, cached_property, lru_cache

import numpy as np

from stillroom.core.paths import bundled
from stillroom.inference.catalogue import find_entry
from stillroom.inference.word_states import TopLayers, WordEncoder
from stillroom.questions.spans.linking.candidates import SORTS, Candidate

ENCODER = "all-minilm-l6"
LOWER_LAYERS = 3
"""They are shared with the encoder as it was published. Those above them were tuned."""


def has_an_encoder() -> bool:
    return find_entry(ENCODER).installed


@cache
def encoder() -> WordEncoder:
    return WordEncoder(find_entry(ENCODER).path, LOWER_LAYERS)


@cache
def tuned_layers() -> TopLayers:
    return TopLayers(bundled("models", "linker", "layers.onnx"))


@lru_cache(maxsize=8192)
def vector_of(text: str) -> np.ndarray:
    """It is kept by its text, so a change to the catalogue encodes only what is new."""
    return encoder().states(text).whole()


@lru_cache(maxsize=8192)
def tuned_vector_of(text: str) -> np.ndarray:
    return tuned_layers().states(encoder().states(text)).whole()


class EncodedCandidates:
    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.names = np.array([vector_of(candidate.wordings[0]) for candidate in candidates])
        self.settings = np.array([vector_of(candidate.setting) for candidate in candidates])
        together = self.names + self.settings
        self.in_settings = together / np.linalg.norm(together, axis=1, keepdims=True)
        self.sorts = np.array([[candidate.sort == sort for sort in SORTS] for candidate in candidates])
        self._wordings = np.array([vector_of(text) for candidate in candidates for text in candidate.wordings])
        self._starts = np.cumsum([0, *(len(candidate.wordings) for candidate in candidates[:-1])])

    @cached_property
    def tuned(self) -> np.ndarray:
        return np.array([tuned_vector_of(candidate.in_its_setting) for candidate in self.candidates])

    def likeness(self, vector: np.ndarray) -> np.ndarray:
        """For each candidate, the cosine of its nearest wording."""
        return np.maximum.reduceat(self._wordings @ vector, self._starts)
