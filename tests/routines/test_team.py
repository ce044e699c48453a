"""Lessons, past work, jobs, MCP servers, the Python API and the site policy."""

import asyncio
import shutil
import socket
import subprocess
import sys
import time
from datetime import datetime

import pandas as pd
import pytest

import make_fixture
import tool_server
from driving import until
from helpers import analyse, call, rows_of, script
from places import FORMAT_1
from stillroom.chat.turns import Turn
from stillroom.core.errors import BadInput
from stillroom.core.runs import Answer
from stillroom.core.settings import ToolServer, load_settings, save_settings
from stillroom.project.records import Job, Lesson
from stillroom.project.removal import Removal
from stillroom.routines.memories import Memories, clear_index
from stillroom.routines.schedules import next_due
from stillroom.workspace import Workspace


async def first_gate(workspace, changes=None):
    """The columns that the first stage uses, after any changes."""
    seen = []

    async def approver(gate):
        seen.append(workspace.project.visits[gate.visit])
        return Answer(action="modify", changes=changes) if changes and len(seen) == 1 else None

    await analyse(workspace, workspace.dataset(), "left", approver)
    return seen[-1]


async def test_a_correction_changes_later_work_also_for_a_colleague_until_it_is_deleted(
    workspace, write, customers, tmp_path, monkeypatch
):
    async def effects(opened):
        reply = await opened.chats.send(opened.chats.open().id, "What is the total takings?")
        is_used = reply.status == "answered" and reply.outcome.rows == [[pytest.approx(customers.fee.sum())]]
        return is_used and "as you said" in reply.reading, "plan" not in (await first_gate(opened)).facts.roles

    workspace.add([write(customers.rename(columns={"fee": "x9"}))])
    await workspace.chats.send(workspace.chats.open().id, "takings means x9")
    await first_gate(workspace, {"preprocessing:column:plan": "out"})
    assert await effects(workspace) == (True, True)

    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "colleague"))
    theirs = Workspace(shutil.copy(workspace.project.path, tmp_path / "theirs.stillroom"))
    assert await effects(theirs) == (False, False)
    list(map(theirs.lessons.accept, theirs.project.lessons.all()))
    assert await effects(theirs) == (True, True)
    list(map(theirs.lessons.forget, theirs.project.lessons.all()))
    assert await effects(theirs) == (False, False)
    await theirs.close()


def test_a_date_order_is_asked_once(workspace, write):
    workspace.add([write("day,n\n01/02/2024,1\n")])
    workspace.lessons.teach(Lesson(kind="dates", name="day", value="mdy"))
    (dataset,) = workspace.add([write("day,n\n03/04/2024,1\n", "next.csv")]).tables
    assert str(rows_of(workspace, dataset)[1][0]) == "2024-03-04"
    assert workspace.imports.source(dataset).receipt.doubts == []


def test_the_refresher_merges_repeats_and_retires_what_has_no_column(workspace, write):
    workspace.add([write("a,b\n1,2\n")])
    for name, value in (("x", "a"), ("x", "a"), ("y", "gone")):
        workspace.project.lessons.add(Lesson(kind="synonym", table="table", name=name, value=value))
    workspace.lessons.refresh()
    assert [(each.name, each.retired) for each in workspace.project.lessons.all()] == [("x", False), ("y", True)]


async def test_other_projects_are_searched_only_once_switched_on_and_forget(workspace, write, tmp_path):
    def like():
        memory = Memories(workspace.project).like_table(workspace.project.versions[1], load_settings())
        return memory and memory.target

    path = shutil.copy(FORMAT_1, tmp_path / "old.stillroom")
    workspace.add([write("ID,Zone,Amount,Late\n1,N,5,no\n2,S,6,yes\n")])
    await Workspace(path).close()
    assert like() is None
    save_settings(remember_projects=True)
    (old := Workspace(path)).remember()
    assert like() == "late"
    clear_index()
    assert like() is None
    old.remember()
    await old.remove(Removal.of(old.project, old.dataset()))
    assert like() is None
    await old.close()


@pytest.fixture
async def watching(tmp_path, monkeypatch):
    monkeypatch.setattr("stillroom.routines.schedules.WATCH_SECONDS", 0.1)
    monkeypatch.setattr("stillroom.routines.schedules.SETTLE_SECONDS", 0.3)
    opened = Workspace(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    opened.schedules.start(print)
    yield opened
    await opened.close()


async def test_a_file_in_a_watched_folder_is_scored_and_reported(watching, tmp_path):
    def outcome():
        return watching.schedules.named("New").outcome

    watching.schedules.save(
        Job(name="New", table="orders", scores=True, report=".html"), tmp_path / "in", tmp_path / "out"
    )
    with (tmp_path / "in" / "may.csv").open("w") as file:  # It is still being copied when it is first seen.
        for line in ("id,zone,amount,late", "1,N,7000,no", "2,N,777,no", "3,S,12,yes"):
            print(line, file=file, flush=True)
            await asyncio.sleep(0.1)
    assert "done" in await until(outcome)
    scored, report = sorted((tmp_path / "out").iterdir())
    assert pd.read_csv(scored).prediction.notna().sum() == 3 and "7,777" in report.read_text("utf-8")

    (tmp_path / "in" / "june.csv").write_text("id,zone,late\n1,N,no\n")
    await until(lambda: "parked" in outcome())
    assert len(rows_of(watching, watching.dataset())) == 4


async def test_after_a_long_sleep_a_job_runs_once(watching, tmp_path):
    schedules, source = watching.schedules, make_fixture.write_table(tmp_path / "in" / "a.csv")
    job = schedules.save(Job(name="Daily", table="orders", every="day", report=""), source, tmp_path / "out")
    schedules._keep(job, (here := schedules.here(job)).changed(last_run=here.last_run - 9 * 86_400))
    await until(lambda: schedules.named("Daily").outcome)
    await asyncio.sleep(1)
    assert [entry.what for entry in watching.project.history.all()].count("The job Daily: done") == 1


async def test_a_job_stays_on_after_save_as(watching, tmp_path):
    schedules, source = watching.schedules, make_fixture.write_table(tmp_path / "in" / "a.csv")
    job = schedules.save(Job(name="Daily", table="orders", every="day", report=""), source, tmp_path / "out")
    here = schedules.here(job)
    watching.save_as(tmp_path / "renamed.stillroom")
    assert (schedules.here(job), schedules.here(schedules.named("Monthly"))) == (here, None)
    assert (await schedules.run(job)).status == "done"


@pytest.fixture
def in_berlin():
    if not hasattr(time, "tzset"):
        pytest.skip("The time zone cannot be changed here.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("every", "last_run", "due"),
    [
        ("day", "2026-10-24 02:31+02:00", "2026-10-25 02:30+02:00"),  # The clocks go back.
        ("day", "2026-10-25 02:31+02:00", "2026-10-26 02:30+01:00"),
        ("day", "2026-10-25 02:10+01:00", "2026-10-26 02:30+01:00"),
        ("day", "2026-03-28 02:31+01:00", "2026-03-29 03:30+02:00"),  # They go forward.
        ("day", "2026-03-29 03:31+02:00", "2026-03-30 02:30+02:00"),
        ("weekday", "2026-10-23 02:31+02:00", "2026-10-26 02:30+01:00"),
        ("week", "2026-10-26 02:30+01:00", "2026-11-02 02:30+01:00"),
        ("month", "2026-12-01 02:31+01:00", "2027-01-01 02:30+01:00"),
    ],
)
def test_a_job_is_due_once_on_each_of_its_days(in_berlin, every, last_run, due):
    job = Job(name="Nightly", table="orders", every=every, at="02:30")
    assert next_due(job, datetime.fromisoformat(last_run).timestamp()) == datetime.fromisoformat(due).timestamp()


@pytest.fixture
def over_http():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, tool_server.__file__, str(port)]) as process:
        while process.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
            pass
        yield f"http://127.0.0.1:{port}/mcp"
        process.kill()


async def steps_of(workspace, *calls, allowed=True):
    async def answer(permission):
        return allowed

    script(workspace, *calls, "Done.")
    reply = await workspace.chats.send(workspace.chats.open().id, "Go", Turn(ask=answer, agent=True))
    return [(step.status, step.outcome.text if step.outcome else step.problem) for step in reply.steps]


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
