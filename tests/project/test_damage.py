"""Damage is found, named and never read as a value, and recovery says what it lost."""

import io
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import flipping
from helpers import rows_of
from places import FORMAT_1
from stillroom.core.errors import BadInput
from stillroom.project import checksums
from stillroom.project.damage import Damaged, NotWhole
from stillroom.project.integrity import faults_in, recover
from stillroom.project.migrations.stored import bodies, rewrite
from stillroom.project.migrations.upgrading import CONVERSIONS
from stillroom.project.project import Project
from stillroom.tables.steps import Drop
from stillroom.workspace import Workspace

SPOIL_BLOB = "UPDATE blobs SET bytes = substr(bytes, 2) WHERE id IN (SELECT json_extract(body, '$.{}') FROM {})"


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))


@pytest.fixture
def path(old):
    """A project in today's format, with a table, a document, chats and a model."""
    Project(old).database.close()
    return old


def spoil(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute(sql).rowcount


def looked_at(path):
    project = Project(path, read_only=True)
    with closing(project.database):
        return faults_in(project), {shelf.table: shelf.all() for shelf in project.shelves}


def command(*words):
    return subprocess.run([sys.executable, "-m", "stillroom", *map(str, words)], capture_output=True, text=True)


def test_no_flipped_bit_changes_a_value_silently(path, tmp_path):
    outcomes = flipping.flip_and_sort(path, tmp_path, 60, recovering_every=4)
    assert outcomes["found"] > 30 and outcomes["recovered"] > 5


def test_every_table_that_holds_work_has_checksums(workspace):
    tables = {name for (name,) in workspace.project.database.rows("SELECT tbl_name FROM sqlite_master")}
    assert tables - set(checksums.LAYOUTS) == {"checksums", "holder", "unpublished", "sqlite_sequence"}


@pytest.mark.parametrize(
    ("change", "part", "loss"),
    [
        (SPOIL_BLOB.format("rows", "sources"), "The table “orders”", "The table “orders”"),
        (SPOIL_BLOB.format("file", "documents"), "The document “accounts.pdf”", "The document “accounts.pdf”"),
        (SPOIL_BLOB.format("blob", "models"), "The model “", "The analysis of “late”"),
        ("UPDATE versions SET body = replace(body, '120', '121')", "The table “orders”", "The table “orders”"),
        ("UPDATE datasets SET body = body || ' '", "The table “orders”", "The table “orders”"),
        ("DELETE FROM contents", "The document “accounts.pdf”", "The document “accounts.pdf”"),
        ("UPDATE messages SET owner = 2 WHERE id = 1", "A message of the chat “", "A message of the chat “"),
        ("UPDATE messages SET id = 99 WHERE id = 1", "A message of the chat “", "A message of the chat “"),
        ("DELETE FROM chats WHERE id = 1", "A chat", "The name of a chat."),
        ("DELETE FROM cells WHERE id = 2", "The analysis of “late”", "The analysis of “late”"),
        ("UPDATE checksums SET owner = 99 WHERE place = 'cells' AND key = 2", "An analysis", "The analysis of “late”"),
        ("UPDATE checksums SET owner = x'00' || owner WHERE place = 'writes'", "An analysis", None),
        ("UPDATE lessons SET body = CAST(x'ff' AS TEXT)", "A lesson", "A lesson."),
    ],
)
def test_damage_is_named_and_so_is_what_recovery_loses(path, tmp_path, change, part, loss):
    spoil(path, change)
    project = Project(path, read_only=True)
    with closing(project.database):
        assert faults_in(project)[0].startswith(part)
    lost = recover(path, tmp_path / "new.stillroom")
    assert any(line.startswith(loss) for line in lost) if loss else lost == [], lost
    assert looked_at(tmp_path / "new.stillroom")[0] == []


def test_a_damaged_checkpoint_stops_the_file_being_written_and_costs_a_finished_analysis_nothing(path, tmp_path):
    spoil(path, "UPDATE checkpoints SET checkpoint = '{}'")
    before = path.read_bytes()
    with pytest.raises(Damaged, match="the analysis of “late”"):
        Project(path)
    assert path.read_bytes() == before
    assert recover(path, tmp_path / "new.stillroom") == []
    assert len(looked_at(tmp_path / "new.stillroom")[1]["models"]) == 1


async def test_damaged_rows_are_not_shown_and_the_next_opening_offers_recovery(path):
    spoil(path, SPOIL_BLOB.format("rows", "sources"))
    workspace = Workspace(path)
    with pytest.raises(Damaged, match="the table “orders”"):
        rows_of(workspace, workspace.dataset())
    await workspace.close()
    with pytest.raises(Damaged, match="the table “orders”"):
        Workspace(path)


@pytest.mark.parametrize("change", ["DELETE FROM blobs WHERE part = 2", "UPDATE blobs SET part = 7 WHERE part = 0"])
def test_a_lost_or_misplaced_part_of_a_blob_is_found(workspace, monkeypatch, change):
    monkeypatch.setattr("stillroom.project.blobs.CHUNK_BYTES", 2)
    blobs = workspace.project.blobs
    blob, empty = blobs.put(io.BytesIO(b"abcdef")), blobs.put(io.BytesIO())
    assert (blobs.read(blob), blobs.read(empty)) == (b"abcdef", b"")
    spoil(workspace.project.path, change)
    with pytest.raises(Damaged):
        blobs.read(blob)


async def test_a_table_outlives_an_earlier_version(workspace, write, tmp_path):
    (dataset,) = workspace.add([write("a,b\n1,x\n")]).tables
    workspace.tables.add_step(dataset, Drop(columns=["b"]))
    damaged = shutil.copy(workspace.project.path, tmp_path / "damaged.stillroom")
    spoil(damaged, "DELETE FROM versions WHERE id = 1")
    assert recover(damaged, tmp_path / "new.stillroom") == ["Some earlier or undone versions of the table “table”."]
    new = Workspace(tmp_path / "new.stillroom")
    assert rows_of(new, new.dataset()) == [["a"], [1]]
    await new.close()


def test_an_empty_file_is_not_whole_and_is_not_made_a_project(write):
    empty, table = write(b"", "p.stillroom"), write("a,b\n1,x\n")
    checked, added = command("check", empty, "--json"), command("add", empty, table)
    assert (checked.returncode, json.loads(checked.stdout)["intact"]) == (1, False)
    assert (added.returncode, "is empty" in added.stderr) == (2, True)
    with pytest.raises(NotWhole, match="is empty"):
        Workspace(empty)
    assert empty.read_bytes() == b""


@pytest.mark.parametrize("cut", [1, 3000, 4096, 50_000, 150_000])
@pytest.mark.parametrize("format", ["old", "path"])
def test_a_cut_file_is_not_written_to_and_recovery_tells_of_a_loss(request, tmp_path, format, cut):
    path = request.getfixturevalue(format)
    path.write_bytes(content := path.read_bytes()[:-cut])
    with pytest.raises(Damaged):
        Workspace(path, create=True)
    lost = recover(path, tmp_path / "new.stillroom")
    faults, kept = looked_at(tmp_path / "new.stillroom")
    assert (path.read_bytes() == content, faults) == (True, [])
    whole = looked_at(FORMAT_1)[1]
    assert lost or all(kept[table] == whole[table] for table in whole if table != "events")


def test_a_format_1_record_that_cannot_be_read_is_told_as_lost(old, tmp_path):
    spoil(old, "UPDATE messages SET body = '{' WHERE id = 1")
    (lost,) = recover(old, tmp_path / "new.stillroom")
    faults, kept = looked_at(tmp_path / "new.stillroom")
    assert (lost.startswith("A message of the chat"), faults, len(kept["models"])) == (True, [], 1)


def test_a_conversion_changes_records_before_their_checksums_are_taken(old, monkeypatch):
    def rename(connection):
        rewrite(connection, "datasets", lambda body: body | {"name": f"{body['name']} {body['id']}"})

    monkeypatch.setitem(CONVERSIONS, 2, [rename, *CONVERSIONS[2]])
    faults, records = looked_at(old)
    assert (faults, records["datasets"][0].name, old.read_bytes()) == ([], "orders 1", FORMAT_1.read_bytes())


def test_a_migration_that_fails_changes_nothing(old, monkeypatch):
    def fail_halfway(connection):
        rewrite(connection, "datasets", lambda body: body | {"name": "changed"})
        rewrite(connection, "chats", lambda body: bodies(connection, "jobs")[99])

    monkeypatch.setitem(CONVERSIONS, 2, [fail_halfway])
    with pytest.raises(BadInput, match="a chat"):
        Project(old)
    assert (old.read_bytes() == FORMAT_1.read_bytes(), list(old.parent.glob("*.backup"))) == (True, [])
