"""Messages as the tokens that a language model reads, by its own chat template."""

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from stillroom.inference.interface import Messages
from stillroom.inference.states import Tokens, shared_length


class Undated(Jinja2ChatFormatter):
    """Some templates start with today's date, which would spoil every saved state each midnight."""

    @staticmethod
    def strftime_now(f: str) -> str:
        return "unknown"


class Prompts:
    def __init__(self, model: llama_cpp.Llama) -> None:
        self._model = model
        end, start = (
            model.detokenize([token], special=True).decode() if token >= 0 else ""
            for token in (model.token_eos(), model.token_bos())
        )
        template = model.metadata.get("tokenizer.chat_template")
        self._template = Undated(template, end, start) if template else None

    def whole(self, messages: Messages) -> Tokens:
        """Up to where the reply starts."""
        if not self._template:
            raise ValueError("this model has no chat template, so it is not made for conversation")
        # A message must not be able to spell a control token, and so speak as the system.
        turns: list = [message | {"content": message["content"].replace("<|", "< |")} for message in messages]
        text = self._template(messages=turns, enable_thinking=False).prompt
        return tuple(self._model.tokenize(text.encode(errors="replace"), add_bos=False, special=True))

    def start(self, messages: Messages) -> Tokens:
        """What all prompts share that go on from these messages. A template may write a last message differently."""
        roles = ["assistant", "user"] if messages and messages[-1]["role"] == "user" else ["user"]
        one, other = (self.whole([*messages, *({"role": role, "content": text} for role in roles)]) for text in "A1")
        return one[: shared_length(one, other)]
