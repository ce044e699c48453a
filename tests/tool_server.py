"""A real MCP server, whose list of tools has two pages. With a port it speaks HTTP, and otherwise over stdio."""

import asyncio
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
    await asyncio.sleep(60 * (params.name == "dawdle"))
    return types.CallToolResult(content=[types.TextContent(type="text", text=str(3 * params.arguments["n"]))])


server = Server("sums", on_list_tools=list_tools, on_call_tool=call_tool)


async def over_stdio():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    if sys.argv[1:]:
        import uvicorn

        uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), log_level="critical")
    else:
        asyncio.run(over_stdio())
