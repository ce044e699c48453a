"""What llama.cpp has read, and how it gets to a new prompt with the least reading."""

import ctypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import llama_cpp

from stillroom.inference.cores import FreeCores
from stillroom.inference.states import States, StockStates, Tokens

READ_AT_ONCE = 128
"""Tokens of a prompt between two looks at whether to stop."""


class Reader:
    def __init__(self, model: llama_cpp.Llama) -> None:
        self._model = model
        self._memory: Any = llama_cpp.llama_get_memory(model.ctx)
        is_recurrent = llama_cpp.llama_model_is_hybrid(model.model) or llama_cpp.llama_model_is_recurrent(model.model)
        self.states = States(rewinds=not is_recurrent)
        self._stock = StockStates(Path(model.model_path), llama_cpp.__version__)
        self.cores = FreeCores()
        self.tokens_read = 0
        """Of prompts, since the model was loaded."""

    def append(self, tokens: Sequence[int]) -> None:
        threads = self.cores.threads()
        llama_cpp.llama_set_n_threads(self._model.ctx, threads, threads)
        self._model.eval(tokens)

    def read(self, tokens: Tokens, should_stop: Callable[[], bool]) -> bool:
        """Gives False if it was stopped. The last token is always read, as that scores the next."""
        model = self._model
        self._go_back(tokens[:-1])
        before = model.n_tokens
        while model.n_tokens < len(tokens) and not should_stop():
            self.append(tokens[model.n_tokens : model.n_tokens + READ_AT_ONCE])
        self.tokens_read += model.n_tokens - before
        return model.n_tokens == len(tokens)

    def keep(self, tokens: Tokens, is_stock: bool, should_stop: Callable[[], bool]) -> None:
        """See to it that the state after these tokens is kept."""
        nearest = self.states.nearest(tokens)
        if self.states.reach(nearest, tokens) == len(tokens):
            self.states.use(nearest)
        elif is_stock and (state := self._stock.load(tokens)):
            self.states.keep(tokens, state)
        elif self.read(tokens, should_stop):
            state = bytearray(llama_cpp.llama_state_seq_get_size(self._model.ctx, 0))
            llama_cpp.llama_state_seq_get_data(self._model.ctx, _as_array(state), len(state), 0)
            self.states.keep(tokens, state)
            if is_stock:
                self._stock.save(tokens, state)

    def _go_back(self, wanted: Tokens) -> None:
        """Leave the model with as long a start of the wanted tokens as it can have without reading."""
        model = self._model
        reach = self.states.reach(tuple(model.input_ids[: model.n_tokens].tolist()), wanted)
        nearest = self.states.nearest(wanted)
        if self.states.reach(nearest, wanted) > reach:
            self._restore(nearest)
            reach = min(self.states.reach(nearest, wanted), model.n_tokens)
        if reach < model.n_tokens and not (reach and llama_cpp.llama_memory_seq_rm(self._memory, 0, reach, -1)):
            self._forget()
        model.n_tokens = min(reach, model.n_tokens)

    def _restore(self, tokens: Tokens) -> None:
        self._forget()
        state = self.states.use(tokens)
        if llama_cpp.llama_state_seq_set_data(self._model.ctx, _as_array(state), len(state), 0):
            self._model.input_ids[: len(tokens)] = tokens
            self._model.n_tokens = len(tokens)

    def _forget(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)
        self._model.n_tokens = 0


def _as_array(state: bytearray) -> Any:
    return (ctypes.c_uint8 * len(state)).from_buffer(state)
