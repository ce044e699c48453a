"""What every language model looks like to the rest of Stillroom."""

from collections.abc import AsyncGenerator
from typing import Any, Protocol

from stillroom.core.errors import StillroomError
from stillroom.core.record import Record
from stillroom.core.settings import ActionMode

Messages = list[dict[str, Any]]


class Request(Record):
    messages: Messages
    most_tokens: int | None = None
    """The setting is the limit, and this can only lower it. With 0, a local model only reads ahead."""
    shape: dict[str, Any] | None = None
    """A JSON schema that the reply is bound to."""
    grammar: str = ""
    """GBNF with a `root` rule, which binds the reply in place of `shape`. Such a reply fails if it is cut short."""
    saved: list[int] = []
    """Counts of leading messages that later requests will start with, so that the state after them is worth keeping."""
    is_stock: bool = False
    """The first message holds none of the user's data, so the state after it may be kept on disk."""
    favoured: dict[str, float] = {}
    """What a local model adds to the log odds of the token that each text starts with. A server is not told."""
    tools: list[dict[str, Any]] = []
    stop: list[str] = []


class ToolCall(Record):
    name: str
    arguments: str


class NoToolCalls(StillroomError):
    """The server does not take tools."""


class LanguageModel(Protocol):
    name: str
    mode: ActionMode
    """How it calls tools best."""
    context: int

    def stream(self, request: Request) -> AsyncGenerator[str | ToolCall, None]:
        """Closing the generator ends the reply. Failures are StillroomErrors."""

    async def count_tokens(self, text: str) -> int:
        """How much of the context the text takes, without the few tokens that frame a message."""

    def close(self) -> None: ...


async def complete(model: LanguageModel, request: Request) -> str:
    return "".join([piece async for piece in model.stream(request) if isinstance(piece, str)])
