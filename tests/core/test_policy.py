"""The site policy."""

import pytest

from helpers import call, steps_of
from stillroom.core.errors import BadInput
from stillroom.core.settings import load_settings, save_settings


@pytest.mark.parametrize("content", ['{"forbid": ["servers", "web search", "mcp", "python"]}', "not JSON"])
async def test_settings_cannot_loosen_the_site_policy(workspace, write, monkeypatch, content):
    address = "http://127.0.0.1:9/v1"
    save_settings(search_address=address, tool_servers=[{"name": "a", "address": address}])
    monkeypatch.setenv("STILLROOM_SERVER", address)
    monkeypatch.setattr("stillroom.core.policy.FILE", write(content, "policy.json"))
    settings = load_settings(server=address)
    assert (settings.server, settings.search_address, settings.tool_servers) == ("", "", [])
    with pytest.raises(BadInput, match="administrator"):
        save_settings(server=address)
    workspace.add([write("a,b\n1,2\n")])
    assert (await steps_of(workspace, call("run_python", code="print(1)")))[0][0] == "failed"
