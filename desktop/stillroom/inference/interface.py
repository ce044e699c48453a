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
    """The setting is the limit, and this can only lower it."""
    shape: dict[str, Any] | None = None
    """A JSON schema that the reply is bound to."""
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

    def close(self) -> None: ...


async def complete(model: LanguageModel, request: Request) -> str:
    return "".join([piece async for piece in model.stream(request) if isinstance(piece, str)])
