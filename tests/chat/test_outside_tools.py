"""The tools of MCP servers, and those registered from Python."""

import subprocess
import sys

import pytest

import tool_server
from helpers import call, script, steps_of
from stillroom.core.settings import ToolServer


@pytest.fixture
def over_http():
    with subprocess.Popen([sys.executable, tool_server.__file__, "--http"], stdout=subprocess.PIPE) as process:
        try:
            port = int(process.stdout.readline())
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.kill()


@pytest.mark.parametrize("transport", ["in-process", "stdio", "http"])
async def test_a_servers_tool_is_approved_or_refused(workspace, request, transport):
    address = (
        request.getfixturevalue("over_http") if transport == "http" else f'"{sys.executable}" "{tool_server.__file__}"'
    )
    server, triple = ToolServer(name="sums", address=address), call("sums_triple", n=14)
    if transport == "in-process":
        workspace.agents.outside.servers_in_process.append((server, tool_server.server))
    else:
        workspace.settings = workspace.settings.changed(tool_servers=[server])
    assert await steps_of(workspace, triple) == [("done", "42")]
    assert (await steps_of(workspace, triple, allowed=False))[0][0] == "refused"


async def test_a_dead_slow_or_misused_server_costs_one_step(workspace):
    workspace.settings = workspace.settings.changed(tool_servers=[ToolServer(name="dead", address="no-such-command")])
    server = ToolServer(name="sums", address="here", seconds=2, safe=["sums_triple", "sums_dawdle"])
    workspace.agents.outside.servers_in_process.append((server, tool_server.server))
    calls = call("sums_dawdle", n=1), call("sums_triple", n=2), call("sums_triple", n="x")
    dead, slow, fine, wrong = await steps_of(workspace, *calls, allowed=False)
    assert ("dead failed" in dead[1], "within 2 seconds" in slow[1], fine, wrong[0]) == (
        True,
        True,
        ("done", "6"),
        "failed",
    )


def test_a_registered_tool_is_called(tmp_path):
    from stillroom.api import Project

    def double(n: int) -> str:
        """Doubles a number."""
        return str(2 * n)

    with Project(tmp_path / "p.stillroom") as project:
        project.register_tool(double)
        script(project.workspace, call("double", n=21), "It is 42.", call("double", n=21), "No.")
        assert project.ask("Double 21", approve=lambda permission: True).text == "It is 42."
        assert project.ask("Double 21").steps[0].status == "refused"
