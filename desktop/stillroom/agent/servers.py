"""Tools from MCP servers. Each use has a connection of its own, so a slow or dead server costs one step and no more."""

import asyncio
import os
import re
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import jsonschema
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from referencing import Registry

from stillroom.agent.gateway import Tool
from stillroom.agent.schemas import self_contained
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.policy import require
from stillroom.core.settings import ToolServer
from stillroom.core.wording import shortened

T = TypeVar("T")
MOST_PAGES = 20


@dataclass(frozen=True)
class ServerTool(Tool):
    title: str = ""
    about: str = ""
    inputs: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.title

    @property
    def description(self) -> str:
        return shortened(self.about, 300)

    def schema(self) -> dict[str, Any]:
        return self_contained({"properties": {}} | self.inputs)

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:  # With a registry of its own, a reference in the schema is never fetched.
            jsonschema.Draft202012Validator(self.inputs, registry=Registry()).validate(arguments)
        except Exception as error:
            raise BadInput(f"Bad arguments. {shortened(str(getattr(error, 'message', error)), 200)}") from error
        return {"arguments": arguments}


async def _using(server: ToolServer, in_process: Any, work: Callable[[Client], Awaitable[T]]) -> T:
    require("mcp")

    async def connected() -> T:
        with Path(os.devnull).open("w") as nowhere:  # What a server prints may hold the data that it was sent.
            target = in_process or server.address
            if not in_process and not re.match("https?://", server.address):
                command, *arguments = (word.strip('"') for word in shlex.split(server.address, posix=os.name != "nt"))
                target = stdio_client(StdioServerParameters(command=command, args=arguments), nowhere)
            async with Client(target) as client:
                return await work(client)

    def on_a_loop_of_its_own() -> T:
        return asyncio.run(asyncio.wait_for(connected(), server.seconds))

    try:  # Qt's loop cannot start processes as the client does.
        return await asyncio.to_thread(on_a_loop_of_its_own)
    except TimeoutError:
        raise StillroomError(
            f"The tool server {server.name} did not answer within {server.seconds:g} seconds."
        ) from None
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise StillroomError(
            f"The tool server {server.name} failed: {shortened(str(error) or type(error).__name__, 200)}"
        ) from None


async def tools_of(server: ToolServer, in_process: Any = None) -> list[ServerTool]:
    async def listing(client: Client) -> list[Any]:
        found = []
        cursor = None
        for _ in range(MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            found += page.tools
            if not (cursor := page.next_cursor):
                break
        return found

    def tool(listed: Any) -> ServerTool:
        async def call(arguments: dict[str, Any]) -> str:
            result: Any = await _using(server, in_process, lambda client: client.call_tool(listed.name, arguments))
            text = "\n".join(part.text for part in result.content if part.type == "text")[:100_000]
            if result.is_error:
                raise StillroomError(shortened(text, 500) or "The tool failed.")
            return text

        title = re.sub(r"\W", "_", f"{server.name}_{listed.name}")[:64]
        return ServerTool(
            call,
            "reads" if title in server.safe else "leaves",
            None,
            title,
            listed.description or "",
            listed.input_schema,
        )

    return list(map(tool, await _using(server, in_process, listing)))
