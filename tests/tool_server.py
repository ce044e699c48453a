"""A real MCP server, whose list of tools has two pages. It speaks over stdio, or with --http over HTTP."""

import asyncio
import socket
import sys

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

INPUT = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


async def list_tools(context, params):
    is_second = bool(params and params.cursor)
    tool = types.Tool(name="triple" if is_second else "dawdle", description="A tool.", input_schema=INPUT)
    return types.ListToolsResult(tools=[tool], next_cursor=None if is_second else "more")


async def call_tool(context, params):
    if params.name == "dawdle":
        await asyncio.Event().wait()  # Nothing sets it.
    return types.CallToolResult(content=[types.TextContent(type="text", text=str(3 * params.arguments["n"]))])


server = Server("sums", on_list_tools=list_tools, on_call_tool=call_tool)


async def over_stdio():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


def over_http():
    """Prints its port once it is listening."""
    import uvicorn

    http = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        print(listener.getsockname()[1], flush=True)
        http.run([listener])


if __name__ == "__main__":
    if "--http" in sys.argv:
        over_http()
    else:
        asyncio.run(over_stdio())
