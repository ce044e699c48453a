"""Tools, and the one way to call them."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from stillroom.agent.approval import Risk, answered_in_time, reason_to_ask
from stillroom.agent.schemas import self_contained
from stillroom.core.chats import Outcome, Permission, TracedStep
from stillroom.core.errors import Retryable, StillroomError, Stopped
from stillroom.core.wording import listed, shortened

Asker = Callable[[Permission], Awaitable[bool]]
RETRIES = 1


@dataclass(frozen=True)
class Tool:
    """A function, sync or async. Its hints and docstring are its schema. Keyword-only parameters are injected."""

    function: Callable[..., Any]
    risk: Risk = "reads"
    check: Callable[..., object] | None = None
    """Takes the same arguments, and raises if the call is not worth putting to the analyst."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def arguments(self) -> type[BaseModel]:
        fields: Any = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default)
            for p in inspect.signature(self.function).parameters.values()
            if p.kind != p.KEYWORD_ONLY
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return dict(self.arguments.model_validate(arguments))

    def schema(self) -> dict[str, Any]:
        return self_contained(self.arguments.model_json_schema())


@dataclass
class Gateway:
    tools: dict[str, Tool]
    injected: dict[str, Any]
    ask: Asker
    is_confined: Callable[[], Awaitable[bool]]
    wait_seconds: float

    async def call(self, name: str, arguments: dict[str, Any], confident: bool = True) -> TracedStep:
        """Whatever goes wrong comes back in the step, for the language model to read."""
        step = TracedStep(tool=shortened(name), arguments=arguments)
        start = time.monotonic()
        try:
            step = step.changed(**await self._call(name, arguments, confident))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            step = step.changed(status="failed", problem=f"Bad arguments. {listed(faults)}.")
        except Stopped:
            raise
        except StillroomError as error:
            step = step.changed(status="failed", problem=str(error))
        return step.changed(seconds=time.monotonic() - start)

    async def _call(self, name: str, arguments: dict[str, Any], confident: bool) -> dict[str, Any]:
        if not (tool := self.tools.get(name)):
            raise StillroomError(f"There is no tool {shortened(name)}. There are: {listed(self.tools, 20) or 'none'}.")
        values = tool.checked(arguments)
        if tool.check:
            await self._run(tool.check, values)
        if why := reason_to_ask(tool.risk, confident, tool.risk == "runs code" and await self.is_confined()):
            shown = "\n".join(str(value) if len(values) == 1 else f"{key}: {value}" for key, value in values.items())
            language: Any = {"runs code": "python", "leaves": "text"}.get(tool.risk, "sql")
            permission = Permission(
                what=tool.name.replace("_", " ").capitalize(), why=why, code=shown, language=language
            )
            if not (allowed := await answered_in_time(self.ask(permission), self.wait_seconds)):
                said = "It was not answered in time." if allowed is None else "It was not approved."
                return {"status": "refused", "problem": f"{why} {said}"}
        for _ in range(RETRIES):
            try:
                return {"outcome": await self._run(tool.function, values)}
            except Retryable:
                continue
        return {"outcome": await self._run(tool.function, values)}

    async def _run(self, function: Callable[..., Any], values: dict[str, Any]) -> Outcome:
        wanted = inspect.signature(function).parameters
        values = {name: value for name, value in (values | self.injected).items() if name in wanted}
        is_async = inspect.iscoroutinefunction(function)
        try:
            found = await (function(**values) if is_async else asyncio.to_thread(function, **values))
        except StillroomError:
            raise
        except Exception as error:  # A user's own tool may raise anything.
            raise StillroomError(f"{type(error).__name__}: {error}") from error
        return found if isinstance(found, Outcome) else Outcome(text=str(found))
