import functools
import http.server
import threading

import pytest

from helpers import script
from stillroom.chat.turns import Proposal, Turn
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.inference import install
from stillroom.inference.catalogue import Entry, chosen_model


@pytest.fixture
def chat(workspace, write, customers):
    workspace.imports.add([write(customers)])
    return workspace.chats.open().id


@pytest.mark.parametrize(
    ("text", "mode", "target"),
    [
        ("Predict left", "ask", "left"),
        ("Can you build me a model for the Plan, from tenure?", "ask", "plan"),
        ("I want to understand who has left so that we can call them", "auto", "left"),
        ("What does predict mean?", "ask", None),
        ("Why have customers left?", "ask", None),
        ("Don't predict anything", "ask", None),
    ],
)
async def test_the_router_proposes_a_model_only_when_asked_and_calls_no_model(workspace, chat, text, mode, target):
    model = script(workspace, "Fine.")
    outcome = await workspace.chats.send(chat, text, Turn(mode))
    assert (outcome.target if isinstance(outcome, Proposal) else None) == target
    assert (len(model.requests), workspace.project.runs.all()) == (0 if target else 1, [])


async def test_chats_are_renamed_resumed_and_deleted(workspace, chat):
    model = script(workspace, "Hello.", "Again.")
    await workspace.chats.send(chat, "Good morning")
    workspace.chats.rename(chat, "Mine")
    await workspace.chats.send(workspace.chats.open("Mine").id, "Thanks")
    assert [m["content"] for m in model.requests[1].messages[1:]] == ["Good morning", '{"answer": "Hello."}', "Thanks"]
    workspace.chats.delete(chat)
    assert workspace.project.chats.all() == workspace.project.messages.all() == []


async def test_with_no_model_it_says_what_is_missing_and_still_describes(workspace, chat):
    assert "No language model" in (await workspace.chats.send(chat, "Why do they go?")).text
    assert ["tenure", "Whole number"] in [
        row[:2] for row in (await workspace.chats.send(chat, "What is in this table?")).outcome.rows
    ]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    folder = tmp_path / "hub" / "maker" / "good" / "resolve" / "main"
    folder.mkdir(parents=True)
    (folder / "m.gguf").write_bytes(b"GGUF....")
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    )
    threading.Thread(target=server.serve_forever).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield
    server.shutdown()
    server.server_close()


def test_set_up_installs_the_best_model_that_fits_and_can_be_fetched(hub, monkeypatch):
    good = Entry(name="good", repository="maker/good", files={"m.gguf": ""})
    entries = [
        good.changed(name="huge", memory_gigabytes=9999),
        good.changed(name="gone", repository="maker/gone"),
        good.changed(name="changed", files={"m.gguf": "0"}),
        good,
    ]
    monkeypatch.setattr(install, "catalogue", lambda: entries)
    chosen, reasons = install.install_best("language", Progress())
    assert [word in reason for word, reason in zip(("memory", "404", "checksum"), reasons, strict=True)] == [True] * 3
    assert list(chosen.path.parent.iterdir()) == [chosen_model("auto")] == [good.path]


def test_a_model_comes_from_a_drive_and_a_wrong_one_is_named(write):
    install.add_from(write(b"GGUF....", "mine.gguf").parent)
    assert chosen_model("mine") == chosen_model("auto") and chosen_model("none") is None
    for setting, cause in (
        (str(write("text", "fake.gguf")), "not a language model"),
        ("qwen3.5-4b", "not installed"),
        ("gpt", "no model named"),
    ):
        with pytest.raises(BadInput, match=cause):
            chosen_model(setting)


@pytest.mark.parametrize(
    ("text", "kind", "values"),
    [
        ("Rename the Fee column to price", "rename", {"column": "fee", "name": "price"}),
        ("Please fill the gaps in fee with 0.", "fill", {"column": "fee", "value": "0"}),
        ("remove duplicates by plan and tenure", "deduplicate", {"columns": ["plan", "tenure"]}),
        ("Add a column paid as fee times tenure", "compute", {"name": "paid", "formula": '"fee" * "tenure"'}),
        ("Split comment at the space", "split", {"column": "comment", "at": " "}),
        ("Take a sample of 30 rows by plan", "sample", {"rows": 30, "by": ["plan"]}),
    ],
)
async def test_a_step_is_proposed_and_nothing_changes_yet(workspace, chat, text, kind, values):
    (option,) = (await workspace.chats.send(chat, text)).options
    assert (option.step.kind, option.step.values, len(workspace.dataset().history)) == (kind, values, 1)
