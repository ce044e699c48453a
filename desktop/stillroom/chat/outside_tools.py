"""The tools of the user's script and MCP servers."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from stillroom.agent.gateway import Tool
from stillroom.core.chats import TracedStep
from stillroom.core.doors import Door
from stillroom.core.errors import StillroomError
from stillroom.core.settings import ToolServer

ListTools = Callable[[ToolServer, Any], Awaitable[Sequence[Tool]]]


def _mcp_client() -> ListTools:
    from stillroom.agent.servers import tools_of

    return tools_of


MCP_CLIENT = Door(_mcp_client)


class OutsideTools:
    def __init__(self) -> None:
        self.of_the_script: list[Tool] = []
        self.servers_in_process: list[tuple[ToolServer, Any]] = []
        self._listed: dict[str, list[Tool]] = {}

    async def gathered(self, servers: list[ToolServer]) -> tuple[list[Tool], list[TracedStep]]:
        """The tools, and a failed call for each server that does not answer. A server is asked only once."""
        tools = list(self.of_the_script)
        failures = []
        for server, in_process in [*((server, None) for server in servers), *self.servers_in_process]:
            key = server.model_dump_json()
            try:
                if key not in self._listed:
                    tools_of = await MCP_CLIENT.opened()
                    self._listed[key] = list(await tools_of(server, in_process))
                tools += self._listed[key]
            except StillroomError as error:
                failures.append(TracedStep(tool=server.name, status="failed", problem=str(error)))
        return tools, failures
