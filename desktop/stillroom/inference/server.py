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
from stillroom.inference.server_replies import Heard, event_data
from stillroom.inference.tokens import tokens_in

WAITS_AFTER_A_FAULT = (0.5, 1.0)
WAITS_WHEN_BUSY = (5.0, 10.0, 20.0, 40.0)
USUAL_CONTEXT = 4096
"""Ollama's, on all but large graphics cards. It drops part of a longer prompt, and says nothing."""
ROOM_TO_THINK = 2048
"""Tokens added to the limit for a model that thinks though it is told not to."""
NO_THINKING: dict[str, Any] = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
"""llama.cpp and vLLM read the first, and Ollama the second."""
GRAMMAR_FIELDS = {"grammar", "structured_outputs"}
"""llama.cpp's and vLLM's."""
REFUSALS = (400, 422, 500, 501)


class ServerModel:
    mode: ActionMode = "tools"

    def __init__(self, settings: Settings) -> None:
        require("servers")
        url = httpx.URL(settings.server.rstrip("/"))
        self._url = f"{url if url.path != '/' else url.copy_with(path='/v1')}/chat/completions"
        self._tokenize_url = f"{str(url).removesuffix('/v1')}/tokenize"
        self._tokenizes = True
        self._host = url.netloc.decode()
        self._settings = settings
        self._key = ""
        self.name = f"{settings.server_model or 'the model'} at {self._host}"
        self.context = settings.context_tokens or USUAL_CONTEXT
        self._thinks: bool | None = None
        """Until it is known not to, a reply is held back whole, as its start may turn out to be reasoning."""
        self._refused: set[str] = set()

    async def stream(self, request: Request) -> AsyncGenerator[str | ToolCall, None]:
        if request.most_tokens == 0:  # A server has no need to read ahead.
            return
        deadline = time.monotonic() + self._settings.request_seconds
        while True:
            had_room = bool(self._thinks)
            is_live = self._thinks is False
            heard = Heard()
            async with aclosing(self._exchange(request, heard, deadline)) as pieces:
                async for piece in pieces:
                    if is_live:
                        yield piece
            is_bound = bool(request.shape or request.grammar)
            may_be_reasoning = heard.is_cut and not (is_live or is_bound or heard.has_thought or heard.calls)
            if heard.has_thought or may_be_reasoning:
                self._thinks = True
            elif not (is_bound or heard.calls):
                self._thinks = False
            answer = "" if may_be_reasoning else heard.answer(request.stop)
            is_shown = is_live and bool(heard.content)
            is_short_of_room = self._thinks and (heard.is_cut or not (answer or heard.calls))
            if had_room or is_shown or not is_short_of_room:
                break
        if heard.finish_reason == "content_filter":
            raise self._failure("held the reply back with its content filter")
        if is_short_of_room and not (answer or heard.calls or is_shown):
            raise self._failure("gave no answer, as its model thought for too long", "Turn thinking off there.")
        if heard.is_cut and request.grammar:  # Half a query is another query.
            raise self._failure("ran out of tokens before the reply was whole")
        if answer and not is_live:
            yield answer
        for name, arguments in heard.calls.values():
            yield ToolCall(name=name, arguments=arguments)

    async def count_tokens(self, text: str) -> int:
        """By the route that llama.cpp and vLLM have, which name the text differently. Other servers get an estimate."""
        if self._tokenizes:
            body = {"content": text, "prompt": text, "model": self._settings.server_model or None}
            with suppress(httpx.HTTPError, ValueError, KeyError, TypeError):
                async with await self._client() as client:
                    return len((await client.post(self._tokenize_url, json=body, timeout=10)).json()["tokens"])
            self._tokenizes = False
        return tokens_in(text)

    async def _client(self) -> httpx.AsyncClient:
        self._key = await asyncio.to_thread(server_key, self._settings.server)
        if not (self._key.isascii() and self._key.isprintable()):
            raise StillroomError("The server’s key holds characters that a key cannot have.")
        # No proxy from the environment and no redirect: the request goes to the named server alone.
        return httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(self._settings.request_seconds, connect=10),
            verify=await asyncio.to_thread(ssl.create_default_context),
            trust_env=False,
        )

    async def _exchange(self, request: Request, heard: Heard, deadline: float) -> AsyncGenerator[str, None]:
        client = await self._client()
        try:
            async with client, aclosing(await self._accepted(client, request, deadline)) as response:
                async for data in event_data(response.aiter_bytes()):
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                    if text := heard.add(self._choice(json.loads(data))):
                        yield text
        except httpx.TimeoutException:
            raise self._failure(f"did not finish within {self._settings.request_seconds:g} seconds") from None
        except httpx.HTTPError as error:
            raise self._failure("cannot be reached, or hung up", str(error)) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise self._failure("does not answer as an OpenAI-compatible server does") from None

    async def _accepted(self, client: httpx.AsyncClient, request: Request, deadline: float) -> httpx.Response:
        fault_waits = iter(WAITS_AFTER_A_FAULT)
        busy_waits = iter(WAITS_WHEN_BUSY)
        refused = set(self._refused)
        while True:
            body = {name: value for name, value in self._body(request).items() if name not in refused}
            response = await client.send(client.build_request("POST", self._url, json=body), stream=True)
            if response.is_success and "event-stream" in response.headers.get("content-type", ""):
                self._refused = refused - GRAMMAR_FIELDS  # It may take the next grammar.
                return response
            said = (await response.aread()).decode(errors="replace")
            is_a_refusal = response.status_code in REFUSALS
            extras = body.keys() & {*NO_THINKING, *GRAMMAR_FIELDS}
            if is_a_refusal and (named := {name for name in extras if name in said.lower()}):
                refused |= named | (GRAMMAR_FIELDS if named & GRAMMAR_FIELDS else set())
                continue
            if is_a_refusal and request.tools and "tool" in said.lower():
                raise NoToolCalls(str(self._failure("does not take tools", said)))
            if is_a_refusal and extras and response.is_client_error:  # It does not say which field it dislikes.
                refused |= extras & GRAMMAR_FIELDS or extras
                continue
            wait = next(fault_waits, None) if response.is_server_error else None
            if response.status_code == 429 and (wait := next(busy_waits, None)):
                wait = _seconds_until(response.headers.get("retry-after", ""), wait)
            if wait is None or time.monotonic() + wait > deadline:
                raise self._failure(f"answered {response.status_code} {response.reason_phrase}", said)
            await asyncio.sleep(wait)

    def _body(self, request: Request) -> dict[str, Any]:
        settings = self._settings
        shape = request.shape and {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.shape}}
        most_tokens = min(request.most_tokens or settings.reply_tokens, settings.reply_tokens)
        optional: dict[str, Any] = {
            "model": settings.server_model,
            "stop": None if self._thinks else request.stop,  # A stop word would also end the thinking.
            "response_format": None if request.grammar else shape,
            "tools": [{"type": "function", "function": tool} for tool in request.tools],
            "grammar": request.grammar,
            "structured_outputs": request.grammar and {"grammar": request.grammar},
        }
        return {
            "messages": request.messages,
            "stream": True,
            "temperature": settings.temperature,
            "max_tokens": most_tokens + (ROOM_TO_THINK if self._thinks else 0),
            **NO_THINKING,
            **{name: value for name, value in optional.items() if value},
        }

    def _choice(self, event: dict[str, Any]) -> dict[str, Any]:
        if "error" in event:
            raise self._failure("failed while replying", json.dumps(event["error"]))
        return dict(event["choices"][0]) if event["choices"] else {}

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
