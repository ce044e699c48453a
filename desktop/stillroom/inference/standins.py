"""Language models for tests and scripts. Hand one to `Workspace.chats.use`."""

import asyncio
import inspect
import json
from collections.abc import AsyncGenerator, Callable
from typing import Any

from stillroom.core.errors import StillroomError
from stillroom.core.settings import ActionMode
from stillroom.inference.interface import Request, ToolCall
from stillroom.inference.tokens import tokens_in


class CallableModel:
    """Its function, sync or async, takes a Request and gives text, a ToolCall, or a dict to be written as JSON."""

    name = "callable"

    def __init__(self, function: Callable[[Request], Any], mode: ActionMode = "text", context: int = 8192) -> None:
        self._function = function
        self.mode = mode
        self.context = context
        self.requests: list[Request] = []

    async def stream(self, request: Request) -> AsyncGenerator[str | ToolCall, None]:
        self.requests.append(request)
        reply = self._function(request)
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, ToolCall):
            yield reply
            return
        text = reply if isinstance(reply, str) else json.dumps(reply)
        for start in range(0, len(text), 3):  # In pieces, as a real one writes.
            await asyncio.sleep(0)
            yield text[start : start + 3]

    async def count_tokens(self, text: str) -> int:
        return tokens_in(text)

    def close(self) -> None:
        """Do nothing, as a stand-in has nothing to release."""


class ScriptedModel(CallableModel):
    """Gives its replies in order."""

    name = "scripted"

    def __init__(self, *replies: Any, mode: ActionMode = "text", context: int = 8192) -> None:
        super().__init__(self._next, mode, context)
        self.replies = list(replies)

    def _next(self, request: Request) -> Any:
        if not self.replies:
            raise StillroomError("The script has no more replies.")
        return self.replies.pop(0)


class EchoModel(CallableModel):
    """Repeats the last message."""

    name = "echo"

    def __init__(self) -> None:
        super().__init__(lambda request: request.messages[-1]["content"])
