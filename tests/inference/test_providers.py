"""The bundled model, and a real llama-server."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import keyring
import pytest

from driving import until
from stillroom.agent.actions import object_of
from stillroom.agent.tools import TOOLS
from stillroom.chat.turns import Turn
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.events import Replying
from stillroom.core.paths import user_folder
from stillroom.core.settings import load_settings, save_settings
from stillroom.inference.interface import Request, complete
from stillroom.inference.keys import server_key, store_key
from stillroom.inference.providers import Providers

FRANCE = Request(messages=[{"role": "user", "content": "What is the capital of France?"}], most_tokens=30)
COLOUR = FRANCE.changed(shape=object_of({"colour": {"enum": ["red", "green"]}}))


async def test_the_bundled_model_is_bound_to_a_grammar_and_survives_being_killed(workspace, small_model):
    workspace.settings = workspace.settings.changed(model=str(small_model))
    assert json.loads(await complete(workspace.chats.model, COLOUR))["colour"] in ("red", "green")
    chat, pieces = workspace.chats.open().id, []
    workspace.project.events.listeners.append(lambda e: isinstance(e, Replying) and e.reply.text and pieces.append(e))
    task = asyncio.ensure_future(workspace.chats.send(chat, "Write a very long story about a dog."))
    await until(lambda: pieces)
    workspace.chats.model.process.kill()
    with pytest.raises(StillroomError, match="stopped"):
        await task
    assert workspace.project.messages.of(chat)[-1].reply.ending == "failed"
    assert "Paris" in (await workspace.chats.send(workspace.chats.open().id, "What is the capital of France?")).text
    process = workspace.chats.model.process
    await workspace.providers.release()
    assert process.poll() is not None and json.loads(await complete(workspace.chats.model, COLOUR))["colour"]


async def test_a_real_small_model_cannot_get_a_number_past_the_checks(workspace, small_model, write, customers):
    workspace.settings = workspace.settings.changed(model=str(small_model), max_steps=2, reply_tokens=120)
    workspace.imports.add([write(customers)])
    reply = await workspace.chats.send(workspace.chats.open().id, "What is the average fee?", Turn(agent=True))
    assert all(step.tool in TOOLS for step in reply.steps)
    assert reply.text and (reply.status == "unsure" or reply.outcome or reply.links)


@pytest.fixture
def llama_server(small_model):
    folder = Path(sys.prefix, "test-home", "llama-server", "bin")
    if not (program := shutil.which("llama-server", path=folder) or shutil.which("llama-server")):
        pytest.skip("It needs llama-server on the PATH, or micromamba for the set-up to install it with.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["-m", small_model, "--port", port, "--api-key", "open-sesame", "-c", 4096, "-np", 1, "--jinja"]
    process = subprocess.Popen([program, *map(str, options)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as client:
            while client.get(f"http://127.0.0.1:{port}/health").status_code != 200:
                time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


async def test_a_real_llama_server(workspace, llama_server, monkeypatch, write):
    workspace.settings = workspace.settings.changed(server=llama_server, reply_tokens=40, max_steps=1)
    model = workspace.chats.model
    with pytest.raises(StillroomError, match="401"):
        await complete(model, FRANCE)
    monkeypatch.setenv("STILLROOM_SERVER_KEY", "open-sesame")
    assert "Paris" in await complete(model, FRANCE)
    assert await complete(model, FRANCE.changed(grammar='root ::= "Lyon"')) == "Lyon"
    assert json.loads(await complete(model, COLOUR))["colour"] in ("red", "green")
    workspace.imports.add([write("a,b\n1,2\n")])
    reply = await workspace.chats.send(workspace.chats.open().id, "What is the sum of a?", Turn(agent=True))
    assert reply.ending != "failed" and llama_server.removeprefix("http://") in reply.engine
    assert b"open-sesame" not in workspace.project.path.read_bytes()


def test_a_key_is_stored_for_its_address_alone(monkeypatch):
    store = {}
    monkeypatch.setattr(keyring, "set_password", lambda *entry: store.update({entry[:2]: entry[2]}))
    monkeypatch.setattr(keyring, "get_password", lambda *entry: store.get(entry))
    store_key("http://one", "k")
    assert (server_key("http://one"), server_key("http://two"), list(user_folder().iterdir())) == ("k", "", [])
    with pytest.raises(BadInput, match="no password") as refusal:
        save_settings(server="http://me:hunter2@one")
    assert "hunter2" not in str(refusal.value)


def test_a_skill_may_name_its_model_and_none_means_none(small_model):
    save_settings(server="http://one")
    assert Providers(load_settings).get("small").name == "small at one"
    assert Providers(lambda: load_settings(model="auto")).get(str(small_model)).name == small_model.stem
    assert Providers(lambda: load_settings(model="none")).get(str(small_model)) is None
