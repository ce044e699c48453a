"""Writing a reply with llama.cpp: reading only the new part of a prompt, and holding to a grammar cheaply."""

import codecs
import ctypes
import json
from collections.abc import Callable, Iterator
from typing import Any

import llama_cpp
import numpy as np
import psutil
from llama_cpp._ggml import libggml, libggml_base_path
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from llama_cpp.llama_grammar import json_schema_to_gbnf

from stillroom.core.children import usable_cores

READ_AT_ONCE = 256
"""Tokens of a prompt between two looks at whether to stop."""
RUT = 24
"""A reply that writes the same so many tokens a third time would never end."""
CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


def threads() -> int:
    """Writing is bound by memory, so on all but the smallest processors a core's second thread only gets in the way."""
    usable = usable_cores()
    return usable if usable <= 2 else min(psutil.cpu_count(logical=False) or usable, usable, 8)


class Writer:
    def __init__(self, path: str, context: int) -> None:
        # An installer's build has code for several processors, and llama.cpp would look for it in the wrong folder.
        if not libggml.ggml_backend_reg_count():
            libggml.ggml_backend_load_all_from_path(bytes(libggml_base_path))
        self._model = model = llama_cpp.Llama(
            path,
            n_ctx=context,
            n_batch=READ_AT_ONCE,
            n_threads=threads(),
            n_threads_batch=threads(),
            n_gpu_layers=-1,
            flash_attn=True,
            verbose=False,
        )
        self._vocabulary: Any = llama_cpp.llama_model_get_vocab(model.model)
        self._memory: Any = llama_cpp.llama_get_memory(model.ctx)
        # A recurrent or hybrid model cannot forget part of what it read, so it goes back to a saved state.
        self.rewinds = not (
            llama_cpp.llama_model_is_hybrid(model.model) or llama_cpp.llama_model_is_recurrent(model.model)
        )
        self._saved: tuple[list[int], Any] = [], None
        self.tokens_read = 0

    def reply(self, request: dict[str, Any], should_stop: Callable[[], bool]) -> Iterator[str]:
        """Raises ValueError with a reason that an analyst can read."""
        model = self._model
        messages = request["messages"]
        prompt = self._prompt(messages)
        most = min(request["most_tokens"], model.n_ctx() - len(prompt))
        if most < min(request["most_tokens"], 64):
            raise ValueError("the message is too long for it")
        if not self.rewinds:
            other = self._prompt([*messages[:1], {"role": "user", "content": "\N{SECTION SIGN}"}])
            self._keep_state_after(prompt[: _shared(prompt, other)], should_stop)
        if not self._read(prompt, should_stop):
            return
        written = ""
        sent = 0
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        waiting = max(map(len, request["stop"]), default=0)  # The start of a stop word is held back.
        for token in self._write(request["shape"], request["temperature"], most):
            written += decoder.decode(model.detokenize([token]))
            if found := [written.index(word) for word in request["stop"] if word in written]:
                written = written[: min(found)]
                break
            if should_stop():
                return
            safe_end = len(written) - waiting
            if safe_end > sent:
                yield written[sent:safe_end]
                sent = safe_end
        if written[sent:]:
            yield written[sent:]

    def _prompt(self, messages: list[dict[str, str]]) -> list[int]:
        model = self._model
        if "tokenizer.chat_template" not in model.metadata:
            raise ValueError("this model has no chat template, so it is not made for conversation")
        end, start = (
            model.detokenize([t], special=True).decode() if t >= 0 else ""
            for t in (model.token_eos(), model.token_bos())
        )
        template = Jinja2ChatFormatter(model.metadata["tokenizer.chat_template"], end, start)
        # A message must not be able to spell a control token, and so speak as the system.
        turns: Any = [message | {"content": message["content"].replace("<|", "< |")} for message in messages]
        text = template(messages=turns, enable_thinking=False).prompt
        return model.tokenize(text.encode(errors="replace"), add_bos=False, special=True)

    def _keep_state_after(self, prefix: list[int], should_stop: Callable[[], bool]) -> None:
        if prefix and prefix != self._saved[0] and self._read(prefix, should_stop):
            state = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size(self._model.ctx, 0))()
            llama_cpp.llama_state_seq_get_data(self._model.ctx, state, len(state), 0)
            self._saved = prefix, state

    def _read(self, tokens: list[int], should_stop: Callable[[], bool]) -> bool:
        model = self._model
        prefix, state = self._saved
        kept = min(_shared(model.input_ids[: model.n_tokens].tolist(), tokens), len(tokens) - 1)
        if kept < model.n_tokens and not (self.rewinds and llama_cpp.llama_memory_seq_rm(self._memory, 0, kept, -1)):
            llama_cpp.llama_memory_clear(self._memory, False)
            kept = len(prefix) if tokens[: len(prefix)] == prefix != tokens else 0
            if kept:
                llama_cpp.llama_state_seq_set_data(model.ctx, state, len(state), 0)
                model.input_ids[:kept] = prefix
        model.n_tokens = kept
        while model.n_tokens < len(tokens) and not should_stop():
            model.eval(tokens[model.n_tokens : model.n_tokens + READ_AT_ONCE])
        self.tokens_read += model.n_tokens - kept
        return model.n_tokens == len(tokens)

    def _write(self, shape: dict[str, Any] | None, temperature: float, most: int) -> Iterator[int]:
        model = self._model
        random = np.random.default_rng()
        tokens: list[int] = []
        rules = json_schema_to_gbnf(json.dumps(shape)).encode() if shape else None
        grammar = llama_cpp.llama_sampler_init_grammar(self._vocabulary, rules, b"root") if rules else None
        if rules and not grammar:
            raise ValueError("the form of the reply cannot be made into a grammar")
        runs: dict[tuple[int, ...], int] = {}
        try:
            while len(tokens) < most:
                logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(model.ctx, -1), (model.n_vocab(),))
                scores = logits / temperature + random.gumbel(size=len(logits)) if temperature else logits
                token = _best_allowed(scores, grammar) if grammar else int(scores.argmax())
                tokens.append(token)
                run = tuple(tokens[-RUT:])
                runs[run] = runs.get(run, 0) + 1
                if llama_cpp.llama_vocab_is_eog(self._vocabulary, token) or runs[run] > 2:
                    return
                yield token
                model.eval([token])
        finally:
            if grammar:
                llama_cpp.llama_sampler_free(grammar)


def _best_allowed(scores: np.ndarray, grammar: Any) -> int:
    """Holding the whole vocabulary to a grammar is slow, and the likeliest token is nearly always allowed."""
    for ids in (np.array([scores.argmax()]), np.arange(len(scores))):
        candidates = np.zeros(len(ids), CANDIDATE)
        candidates["id"] = ids
        candidates["logit"] = scores[ids]
        array = llama_cpp.llama_token_data_array(
            candidates.ctypes.data_as(llama_cpp.llama_token_data_p), len(ids), -1, False
        )
        llama_cpp.llama_sampler_apply(grammar, ctypes.byref(array))
        best = candidates[candidates["logit"].argmax()]
        if np.isfinite(best["logit"]):
            llama_cpp.llama_sampler_accept(grammar, int(best["id"]))
            return int(best["id"])
    raise ValueError("it cannot write the form that is needed")


def _shared(one: list[int], other: list[int]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
