"""Writing a reply with llama.cpp."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import llama_cpp
import numpy as np
from llama_cpp._ggml import libggml, libggml_base_path

from stillroom.inference.cores import most_threads
from stillroom.inference.grammars import Grammar, Vocabulary
from stillroom.inference.interface import Request
from stillroom.inference.prompts import Prompts
from stillroom.inference.reader import READ_AT_ONCE, Reader
from stillroom.inference.shapes import grammar_of
from stillroom.inference.states import Tokens, shared_length

RUT = 24
"""A reply that writes the same so many tokens a third time would never end."""
LEAST_ROOM = 64
"""Tokens that a prompt must leave for the reply."""


class Writer:
    def __init__(self, path: str, context: int) -> None:
        # An installer's build has code for several processors, and llama.cpp would look for it in the wrong folder.
        if not libggml.ggml_backend_reg_count():
            libggml.ggml_backend_load_all_from_path(bytes(libggml_base_path))
        self._model = model = llama_cpp.Llama(
            path,
            n_ctx=context,
            n_batch=READ_AT_ONCE,
            n_threads=most_threads(),
            n_threads_batch=most_threads(),
            n_gpu_layers=-1,
            flash_attn=True,
            use_mmap=False,  # The weights are rearranged for the processor, and a mapped file would hold them twice.
            verbose=False,
        )
        self._vocabulary = Vocabulary(model)
        self._prompts = Prompts(model)
        self.reader = Reader(model)

    def count_tokens(self, text: str) -> int:
        return len(self._vocabulary.tokens_of(text.encode(errors="replace")))

    def reply(
        self, request: Request, temperature: float = 0, should_stop: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        """Raises ValueError with a reason that an analyst can read."""
        wanted = self._model.n_ctx() if request.most_tokens is None else request.most_tokens
        prompt = self._prompts.whole(request.messages) if wanted else self._prompts.start(request.messages)
        most = min(wanted, self._model.n_ctx() - len(prompt))
        if most < min(wanted, LEAST_ROOM):
            raise ValueError("the message is too long for it")
        with ExitStack() as stack:
            # The grammar comes first, so that a faulty one is not found after minutes of reading.
            rules = request.grammar or (grammar_of(request.shape) if request.shape else "")
            grammar = stack.enter_context(closing(Grammar(self._vocabulary, rules))) if rules else None
            self.reader.cores.look_afresh()
            self._keep_starts(request, prompt[:-1] if wanted else prompt, should_stop)
            if wanted and self.reader.read(prompt, should_stop):
                tokens = self._write(request, grammar, temperature, most)
                yield from self._text(tokens, request.stop, should_stop)

    def _keep_starts(self, request: Request, prompt: Tokens, should_stop: Callable[[], bool]) -> None:
        counts = set(request.saved)
        if request.is_stock:
            counts.add(1)
        if request.most_tokens == 0:
            counts.add(len(request.messages))
        if not self.reader.states.rewinds:  # The next question shares the first message, and the next step all.
            counts |= {1, len(request.messages)}
        for count in sorted(counts):
            start = self._prompts.start(request.messages[:count])
            if (length := shared_length(start, prompt)) and not should_stop():
                self.reader.keep(start[:length], request.is_stock and count == 1, should_stop)

    def _text(self, tokens: Iterator[int], stop: list[str], should_stop: Callable[[], bool]) -> Iterator[str]:
        written = ""
        sent = 0
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        waiting = max(map(len, stop), default=0)  # The start of a stop word is held back.
        for token in tokens:
            written += decoder.decode(self._vocabulary.text_of([token]))
            if found := [written.index(word) for word in stop if word in written]:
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

    def _write(self, request: Request, grammar: Grammar | None, temperature: float, most: int) -> Iterator[int]:
        model = self._model
        random = np.random.default_rng()
        tokens: list[int] = []
        runs: Counter[Tokens] = Counter()
        while True:
            logits = np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(model.ctx, -1), (model.n_vocab(),))
            for text, bonus in request.favoured.items():
                logits[self._vocabulary.tokens_of(text.encode())[0]] += bonus
            scores = logits / temperature + random.gumbel(size=len(logits)) if temperature else logits
            chosen = grammar.choose(scores) if grammar else [int(scores.argmax())]
            for token in chosen:
                tokens.append(token)
                run = tuple(tokens[-RUT:])
                runs[run] += 1
                if self._vocabulary.is_end(token):
                    return
                yield token
                if len(tokens) == most or runs[run] > 2:
                    if request.grammar:  # Half a query is another query.
                        raise ValueError("it ran out of tokens before the reply was whole")
                    return
            self.reader.append(chosen)
