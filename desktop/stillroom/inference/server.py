"""An OpenAI-compatible server that the user named."""

import asyncio
import json
import ssl
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from stillroom.core.errors import StillroomError
from stillroom.core.policy import require
from stillroom.core.settings import ActionMode, Settings
from stillroom.core.wording import shortened
from stillroom.inference.interface import NoToolCalls, Request, ToolCall
from stillroom.inference.keys import server_key

WAITS_AFTER_A_FAULT = (0.5, 1.0)
WAITS_WHEN_BUSY = (5.0, 10.0, 20.0, 40.0)
USUAL_CONTEXT = 8192


class ServerModel:
    mode: ActionMode = "tools"

    def __init__(self, settings: Settings) -> None:
        require("servers")
        url = httpx.URL(settings.server.rstrip("/"))
        self._url = f"{url if url.path != '/' else url.copy_with(path='/v1')}/chat/completions"
        self._host = url.netloc.decode()
        self._settings = settings
        self._key = ""
        self.name = f"{settings.server_model or 'the model'} at {self._host}"
        self.context = settings.context_tokens or USUAL_CONTEXT

    async def stream(self, request: Request) -> AsyncGenerator[str | ToolCall, None]:
        deadline = time.monotonic() + self._settings.request_seconds
        self._key = await asyncio.to_thread(server_key, self._settings.server)
        if not (self._key.isascii() and self._key.isprintable()):
            raise StillroomError("The server’s key holds characters that a key cannot have.")
        # No proxy from the environment and no redirect: the request goes to the named server alone.
        client = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(self._settings.request_seconds, connect=10),
            verify=await asyncio.to_thread(ssl.create_default_context),
            trust_env=False,
        )
        try:
            async with client, aclosing(await self._accepted(client, request, deadline)) as response:
                calls: dict[int, list[str]] = {}
                async for line in response.aiter_lines():
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if line.startswith("data:") and line[5:].strip() != "[DONE]":
                        delta = self._delta(json.loads(line[5:]))
                        if delta.get("content"):
                            yield str(delta["content"])
                        for part in delta.get("tool_calls") or []:
                            call = calls.setdefault(part.get("index", 0), ["", ""])
                            call[0] += part["function"].get("name") or ""
                            call[1] += part["function"].get("arguments") or ""
                for name, arguments in calls.values():
                    yield ToolCall(name=name, arguments=arguments)
        except httpx.TimeoutException:
            raise self._failure(f"did not finish within {self._settings.request_seconds:g} seconds") from None
        except httpx.HTTPError as error:
            raise self._failure("cannot be reached, or hung up", str(error)) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise self._failure("does not answer as an OpenAI-compatible server does") from None

    async def _accepted(self, client: httpx.AsyncClient, request: Request, deadline: float) -> httpx.Response:
        fault_waits = iter(WAITS_AFTER_A_FAULT)
        busy_waits = iter(WAITS_WHEN_BUSY)
        while True:
            response = await client.send(client.build_request("POST", self._url, json=self._body(request)), stream=True)
            if response.is_success and "event-stream" in response.headers.get("content-type", ""):
                return response
            said = (await response.aread()).decode(errors="replace")
            if request.tools and response.status_code in (400, 422, 500, 501) and "tool" in said.lower():
                raise NoToolCalls(str(self._failure("does not take tools", said)))
            wait = next(fault_waits, None) if response.is_server_error else None
            if response.status_code == 429 and (wait := next(busy_waits, None)):
                wait = _seconds_until(response.headers.get("retry-after", ""), wait)
            if wait is None or time.monotonic() + wait > deadline:
                raise self._failure(f"answered {response.status_code} {response.reason_phrase}", said)
            await asyncio.sleep(wait)

    def _body(self, request: Request) -> dict[str, Any]:
        settings = self._settings
        shape = request.shape and {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.shape}}
        optional: dict[str, Any] = {"model": settings.server_model, "stop": request.stop, "response_format": shape}
        optional["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        return {
            "messages": request.messages,
            "stream": True,
            "temperature": settings.temperature,
            "max_tokens": min(request.most_tokens or settings.reply_tokens, settings.reply_tokens),
        } | {name: value for name, value in optional.items() if value}

    def _delta(self, event: dict[str, Any]) -> dict[str, Any]:
        if "error" in event:
            raise self._failure("failed while replying", json.dumps(event["error"]))
        return dict(event["choices"][0].get("delta") or {}) if event["choices"] else {}

    def _failure(self, what: str, said: str = "") -> StillroomError:
        """Some servers quote a wrong key back, and this message is stored in the chat."""
        with suppress(ValueError, KeyError, TypeError):
            error = json.loads(said)["error"]
            said = str(error["message"] if isinstance(error, dict) else error)
        said = shortened(said.replace(self._key, "…") if self._key else said, 200)
        return StillroomError(f"The server {self._host} {what}. {said}".strip())

    def close(self) -> None:
        """Each request closes its own connection."""


def _seconds_until(retry_after: str, otherwise: float) -> float:
    with suppress(ValueError):
        seconds = (
            int(retry_after) if retry_after.isdigit() else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
        return max(seconds, 0)
    return otherwise
