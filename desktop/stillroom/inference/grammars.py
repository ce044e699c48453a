"""Holding a reply to a grammar, without trying the whole vocabulary at each token."""

import ctypes
from functools import cached_property
from typing import Any

import llama_cpp
import numpy as np

CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])
TRIED_FIRST = (1, 100, 4000)
"""So many of the likeliest tokens are tried in turn, before all of them."""
LONGEST_TOKEN = 1024
LONGEST_FORCED = 200
"""In letters. A grammar may force text for ever."""


class Vocabulary:
    def __init__(self, model: llama_cpp.Llama) -> None:
        self._model = model
        self.handle: Any = llama_cpp.llama_model_get_vocab(model.model)

    def is_end(self, token: int) -> bool:
        return bool(llama_cpp.llama_vocab_is_eog(self.handle, token))

    def tokens_of(self, text: bytes) -> list[int]:
        return self._model.tokenize(text, add_bos=False, special=False)

    def text_of(self, tokens: list[int]) -> bytes:
        """llama-cpp-python's own way spoils a token of more than 32 bytes."""
        text = b""
        piece: Any = ctypes.create_string_buffer(LONGEST_TOKEN)
        for token in tokens:
            length = llama_cpp.llama_token_to_piece(self.handle, token, piece, len(piece), 0, False)
            text += piece[: max(length, 0)]
        return text

    @cached_property
    def next_steps(self) -> np.ndarray:
        """The end of the reply, and a token for each single byte. Whatever can come next starts as one of them does."""
        by_text: dict[bytes, int] = {}
        for token in range(self._model.n_vocab()):
            if len(text := self.text_of([token])) == 1:
                by_text.setdefault(text, token)
            if len(by_text) == 256:
                break
        return np.array([self._model.token_eos(), *by_text.values()])


class Grammar:
    """How far a reply has come in its grammar. llama.cpp aborts if it is given a token that is not allowed."""

    def __init__(self, vocabulary: Vocabulary, rules: str) -> None:
        self._vocabulary = vocabulary
        self._sampler = llama_cpp.llama_sampler_init_grammar(vocabulary.handle, rules.encode(errors="replace"), b"root")
        if not self._sampler:
            raise ValueError("the grammar of the reply is not valid")

    def close(self) -> None:
        llama_cpp.llama_sampler_free(self._sampler)

    def choose(self, scores: np.ndarray) -> list[int]:
        """The best token that is allowed, then any that must follow it, which the model can read in one go."""
        best = self._best_allowed(scores)
        if self._vocabulary.is_end(best):
            return [best]
        llama_cpp.llama_sampler_accept(self._sampler, best)
        chosen = [best]
        for token in self._forced():
            if not _allowed(self._sampler, np.array([token])).size:
                break
            llama_cpp.llama_sampler_accept(self._sampler, token)
            chosen.append(token)
        return chosen

    def _best_allowed(self, scores: np.ndarray) -> int:
        for count in (*TRIED_FIRST, len(scores)):
            if count == 1:
                tokens = np.array([scores.argmax()])
            else:
                tokens = np.argpartition(scores, -min(count, len(scores)))[-count:]
            allowed = _allowed(self._sampler, tokens)
            if allowed.size:
                return int(allowed[scores[allowed].argmax()])
        raise ValueError("it cannot write the form that is needed")

    def _forced(self) -> list[int]:
        vocabulary = self._vocabulary
        text = b""
        ending = []
        trial = llama_cpp.llama_sampler_clone(self._sampler)
        while len(text) < LONGEST_FORCED and len(allowed := _allowed(trial, vocabulary.next_steps)) == 1:
            step = int(allowed[0])
            if vocabulary.is_end(step):
                ending = [step]
                break
            letter = vocabulary.text_of([step])
            if not letter.isascii():  # Part of a letter cannot be cut into tokens.
                break
            text += letter
            llama_cpp.llama_sampler_accept(trial, step)
        llama_cpp.llama_sampler_free(trial)
        tokens = vocabulary.tokens_of(text) if text else []
        if vocabulary.text_of(tokens) != text:  # Some tokenizers put a space in front.
            return []
        # The last token is left to the model, which may know a longer one that runs on into its choice.
        return tokens + ending if ending else tokens[:-1]


def _allowed(sampler: Any, tokens: np.ndarray) -> np.ndarray:
    candidates = np.zeros(len(tokens), CANDIDATE)
    candidates["id"] = tokens
    data = candidates.ctypes.data_as(llama_cpp.llama_token_data_p)
    llama_cpp.llama_sampler_apply(sampler, ctypes.byref(llama_cpp.llama_token_data_array(data, len(tokens), -1, False)))
    return candidates["id"][np.isfinite(candidates["logit"])]
