import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from helpers import rows_of
from places import FORMAT_1
from stillroom.core.chats import Chat
from stillroom.core.errors import BadInput
from stillroom.core.settings import load_settings, save_settings
from stillroom.project.project import Project
from stillroom.project.schema import MIGRATIONS
from stillroom.workspace import Workspace


async def test_a_copy_taken_while_open_is_whole_and_holds_no_path(workspace, write, tmp_path):
    workspace.imports.add([write("a,b\n1,x\n")])
    assert [path.name for path in tmp_path.glob("test.*")] == ["test.stillroom"]
    copy = Workspace(shutil.copy(workspace.project.path, tmp_path / "copy.stillroom"))
    assert rows_of(copy, copy.dataset()) == [["a", "b"], [1, "x"]]
    assert copy.project.database.rows("PRAGMA user_version") == [(len(MIGRATIONS),)]
    await copy.close()
    assert str(tmp_path).encode() not in workspace.project.path.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("PRAGMA user_version = 99", "newer Stillroom"),
        ("PRAGMA application_id = 1", "not a Stillroom project"),
        ("CREATE TRIGGER t AFTER INSERT ON chats BEGIN DELETE FROM datasets; END", "altered"),
    ],
)
def test_a_file_that_is_not_ours_to_open_is_left_alone(workspace, tmp_path, change, cause):
    path = shutil.copy(workspace.project.path, tmp_path / "other.stillroom")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(change)
    before = path.read_bytes()
    with pytest.raises(BadInput, match=cause):
        Workspace(path)
    assert path.read_bytes() == before


def test_a_failed_transaction_stores_and_announces_nothing(workspace):
    heard = []
    workspace.project.events.listeners.append(heard.append)
    with pytest.raises(ZeroDivisionError), workspace.project.transaction():
        workspace.project.chats.add(Chat(name="x"))
        raise ZeroDivisionError
    assert (workspace.project.chats.all(), heard) == ([], [])


async def test_naming_a_project_moves_it(write, tmp_path):
    workspace = Workspace.unnamed()
    workspace.imports.add([write("a,b\n1,x\n")])
    old = workspace.project.path
    workspace.save_as(tmp_path / "named.stillroom")
    workspace.imports.add([write("a,b\n2,y\n")])
    await workspace.close()
    reopened = Workspace(tmp_path / "named.stillroom")
    assert (old.exists(), len(reopened.project.datasets.all())) == (False, 2)
    await reopened.close()


def test_variables_override_the_settings_file_and_a_wrong_one_is_named(monkeypatch):
    save_settings(good_score=0.7, theme="dark")
    monkeypatch.setenv("STILLROOM_GOOD_SCORE", "0.9")
    assert (load_settings().good_score, load_settings().theme) == (0.9, "dark")
    monkeypatch.setenv("STILLROOM_GOOD_SCORE", "high")
    with pytest.raises(BadInput, match="good_score"):
        load_settings()


def test_adds_that_start_together_on_a_new_project_all_go_in(write, tmp_path):
    path = tmp_path / "new.stillroom"
    files = [write("a,b\n1,x\n", "one.csv"), tmp_path / "missing.csv", write("a,b\n2,y\n", "two.csv")]
    adds = [subprocess.Popen([sys.executable, "-m", "stillroom", "add", path, file]) for file in files]
    assert [add.wait() for add in adds] == [0, 2, 0]
    project = Project(path, read_only=True)
    assert sorted(dataset.name for dataset in project.datasets.all()) == ["one", "two"]
    project.database.close()


async def test_a_second_opening_never_deletes_a_new_project(workspace):
    await Workspace(workspace.project.path, create=True).close()
    assert workspace.project.path.exists()


async def test_save_as_never_replaces_a_project_and_carries_on_where_it_was(workspace, write, tmp_path):
    other = shutil.copy(workspace.project.path, tmp_path / "other.stillroom")
    before = other.read_bytes()
    with pytest.raises(BadInput, match="overwrite a project"):
        workspace.save_as(other)
    workspace.add([write("a,b\n1,x\n")])
    assert (other.read_bytes() == before, workspace.project.path.name) == (True, "test.stillroom")


def test_a_runs_checkpoints_are_copied_with_their_checksums(workspace):
    theirs = Project(FORMAT_1, read_only=True)
    theirs.copy_checkpoints(1, workspace.project)
    for table, column in (("checkpoints", "checkpoint"), ("writes", "value")):
        assert workspace.project.database.sound_rows(table, column) == theirs.database.sound_rows(table, column) != []
    theirs.database.close()
