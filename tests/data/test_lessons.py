"""What the analyst teaches, and how it changes later work."""

import shutil

import pytest

from helpers import analyse, rows_of
from stillroom.core.runs import Answer
from stillroom.project.records import Lesson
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
