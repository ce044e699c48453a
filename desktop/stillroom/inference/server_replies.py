"""A server's stream of events, pieced together, with the model's reasoning kept apart from its answer."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

END_OF_THINKING = "</think>"


async def event_data(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Lines are split as bytes: httpx's own splitter also breaks at U+2028, which JSON leaves as it is."""
    unfinished = b""
    async for chunk in chunks:
        *lines, unfinished = (unfinished + chunk).replace(b"\r", b"\n").split(b"\n")
        for data in filter(None, map(_data_of, lines)):
            yield data
    if data := _data_of(unfinished):
        yield data


def _data_of(line: bytes) -> bytes:
    data = line.removeprefix(b"data:").strip()
    return data if line.startswith(b"data:") and data != b"[DONE]" else b""


@dataclass
class Heard:
    """One reply, as far as it has come."""

    content: str = ""
    calls: dict[int, list[str]] = field(default_factory=dict)
    """The name and the arguments of each."""
    has_reasoned_apart: bool = False
    finish_reason: str = ""

    def add(self, choice: dict[str, Any]) -> str:
        """Returns the new text."""
        delta = choice.get("delta") or {}
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        self.has_reasoned_apart |= bool(delta.get("reasoning_content") or delta.get("reasoning"))
        for part in delta.get("tool_calls") or []:
            call = self.calls.setdefault(part.get("index", 0), ["", ""])
            call[0] += part["function"].get("name") or ""
            call[1] += part["function"].get("arguments") or ""
        text = str(delta.get("content") or "")
        self.content += text
        return text

    @property
    def is_cut(self) -> bool:
        return self.finish_reason == "length"

    @property
    def has_thought(self) -> bool:
        return self.has_reasoned_apart or END_OF_THINKING in self.content or self._opens_a_thought

    @property
    def _opens_a_thought(self) -> bool:
        return self.content.lstrip().startswith("<think>")

    def answer(self, stop: list[str]) -> str:
        """What follows the thinking. Some chat templates put the opening tag in the prompt, so only its end shows."""
        _, end, text = self.content.rpartition(END_OF_THINKING)
        if self._opens_a_thought and not end:
            return ""
        text = text.lstrip() if self.has_thought else text
        return text[: min((text.index(word) for word in stop if word in text), default=len(text))]
