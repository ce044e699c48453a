"""Nothing is lost, and nothing in a file runs."""

import json
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import make_fixture
from helpers import analyse, approve_all, rows_of
from places import TESTS
from stillroom.core.errors import BadInput, StillroomError
from stillroom.project.damage import Damaged
from stillroom.project.integrity import faults_in, recover
from stillroom.project.removal import Removal
from stillroom.project.schema import MIGRATIONS
from stillroom.workspace import Workspace

RELEASED_FORMATS = [1]
FIXTURES = sorted((TESTS / "fixtures").glob("format-*.stillroom"))
on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="It needs Linux's namespaces or its way to start processes."
)


@pytest.fixture
def theirs(tmp_path):
    return Path(shutil.copy(FIXTURES[0], tmp_path / "theirs.stillroom"))


def plant(path, sql, *values):
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute(sql, values).rowcount


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@on_linux
@pytest.mark.parametrize("seed", range(4))
def test_a_kill_loses_no_finished_action(tmp_path, seed):
    code = f"import crashing, pathlib; crashing.kill_and_check(pathlib.Path({str(tmp_path)!r}), {seed})"
    done = subprocess.run([sys.executable, "-c", code], cwd=TESTS, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@on_linux
def test_a_full_disk_and_then_a_read_only_one(tmp_path, write):
    (tmp_path / "disk").mkdir()
    write("a,b\n1,x\n", "small.csv")
    write("a,b\n" + "".join(f"{n * 7919 % 1000003},{hash(str(n))}\n" for n in range(60_000)), "large.csv")
    steps = """mount -t tmpfs -o size=400k none disk; P=disk/p.stillroom; S="$0 -m stillroom"
    $S add $P small.csv --json; $S add $P large.csv --json
    mount -o remount,ro disk; $S check $P --json; $S show $P small --json; $S add $P small.csv
    $S share $P copy --json"""
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", steps, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.count("\n") == 4, done.stdout + done.stderr
    _, checked, shown, shared = map(json.loads, done.stdout.splitlines())
    assert (checked["intact"], shown["rows"], shared["files"]) == (True, [[1, "x"]], ["copy.stillroom"])
    assert "disk is full" in done.stderr and "read-only" in done.stderr and "Traceback" not in done.stderr


async def test_a_second_opening_is_read_only_and_says_who_has_it(workspace, write, tmp_path):
    workspace.add([write("a,b\n1,x\n")])
    second = Workspace(workspace.project.path)
    assert rows_of(second, second.dataset()) == [["a", "b"], [1, "x"]]
    with pytest.raises(BadInput, match=r"read-only, as \S+ on \S+ has it open"):
        second.chats.open()
    second.save_as(tmp_path / "mine.stillroom")
    assert second.chats.open().id
    await second.close()


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
@pytest.mark.parametrize("read_only", [False, True])
async def test_every_format_opens_whole(path, tmp_path, read_only):
    workspace = Workspace(shutil.copy(path, tmp_path / "p.stillroom"), read_only=read_only)
    project = workspace.project
    assert faults_in(project) == [] and all(shelf.all() for shelf in project.shelves)
    assert rows_of(workspace, workspace.dataset())[1:] == [[*row[:3], row[3] == "yes"] for row in make_fixture.ROWS]
    assert workspace.documents.index().search("revenue", 1)[0].passage.document == "accounts.pdf"
    (pinned,) = (message.reply.outcome for message in project.messages.all() if message.pinned)
    assert workspace.questions.run(pinned.plan).outcome.rows == pinned.rows
    scored = await workspace.predictions.score(project.models.all()[0], make_fixture.write_table(tmp_path / "new.csv"))
    frame = pd.read_parquet(scored.rows)
    assert ((frame.prediction == "yes") == frame.late).mean() > 0.8
    await workspace.close()


def test_every_released_format_has_its_fixture():
    assert [path.stem for path in FIXTURES] == [f"format-{number}" for number in RELEASED_FORMATS]


async def test_a_migration_keeps_a_backup_that_a_removal_names(theirs):
    workspace = Workspace(theirs)
    assert workspace.project.database.rows("PRAGMA user_version") == [(len(MIGRATIONS),)]
    (warning,) = Removal.of(workspace.project, workspace.dataset()).warnings()
    await workspace.close()
    with closing(sqlite3.connect(backup := theirs.with_name("theirs.stillroom.format-1.backup"))) as old:
        assert backup.name in warning and old.execute("PRAGMA user_version").fetchone() == (1,)


async def test_a_torn_file_is_left_alone_and_what_can_be_is_recovered(workspace, write, tmp_path):
    workspace.add([write("a,b\n1,x\n", "kept.csv")])
    workspace.add([write("a\n" + "".join(f"{hash(str(n))}x\n" for n in range(30_000)), "lost.csv")])
    torn = write(content := workspace.project.path.read_bytes()[:-100_000], "torn.stillroom")
    with pytest.raises(Damaged):
        Workspace(torn)
    recover(torn, tmp_path / "new.stillroom")
    new = Workspace(tmp_path / "new.stillroom")
    assert (torn.read_bytes() == content, faults_in(new.project)) == (True, [])
    assert rows_of(new, new.dataset()) == [["a", "b"], [1, "x"]]
    await new.close()


async def test_a_planted_pickle_does_not_run(theirs, tmp_path):
    trap = pickle.dumps(Trap(sprung := tmp_path / "sprung"))
    plant(theirs, "UPDATE blobs SET bytes = ? WHERE id IN (SELECT json_extract(body, '$.blob') FROM models)", trap)
    workspace = Workspace(theirs)
    with pytest.raises(StillroomError, match="zip"):
        await workspace.predictions.score(
            workspace.project.models.all()[0], make_fixture.write_table(tmp_path / "a.csv")
        )
    await workspace.close()
    assert not sprung.exists()


@pytest.mark.parametrize("kind", ["pickle", "json"])
async def test_a_planted_checkpoint_builds_nothing(workspace, write, customers, tmp_path, kind):
    async def park(gate):
        return None

    run, sprung = (
        await analyse(workspace, workspace.add([write(customers)]).tables[0], "left", park),
        tmp_path / "sprung",
    )
    named = {"lc": 2, "type": "constructor", "id": ["os", "mkdir"], "args": [str(sprung)]}
    trap = pickle.dumps(Trap(sprung)) if kind == "pickle" else json.dumps(named).encode()
    workspace.project.database.rows("UPDATE checkpoints SET type = ?, checkpoint = ?", kind, trap)
    run = await workspace.analyses.resume(run, approve_all)
    assert (run.status, sprung.exists()) == ("failed", False)


async def test_what_came_with_a_file_waits_to_be_accepted(theirs):
    workspace = Workspace(theirs)
    assert workspace.project.lessons.all() and workspace.lessons.applying("measure") == []
    with pytest.raises(BadInput, match="not switched on"):
        await workspace.schedules.run(workspace.schedules.named("Monthly"))
    await workspace.close()


OFFLINE = """
import fcntl, socket, struct, subprocess, sys
from contextlib import suppress

def attempts():
    '''The system counts each packet that has no route, and each that a local name server would have got.'''
    lines = [line.split() for line in open("/proc/net/snmp")]
    counts = {name: value for names, values in zip(lines[::2], lines[1::2]) for name, value in zip(names, values)}
    with suppress(FileNotFoundError):
        counts |= dict(line.split() for line in open("/proc/net/snmp6"))
    return sum(int(counts.get(name, 0)) for name in ("OutNoRoutes", "NoPorts", "Ip6OutNoRoutes", "Udp6NoPorts"))

fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH14x", b"lo", 1))  # Brings loopback up.
for line in sys.argv[1:]:
    subprocess.run([sys.executable, "-m", "stillroom", *line.split("|")], check=True, stdout=sys.stderr)
print(attempts())
with suppress(OSError):
    socket.getaddrinfo("stillroom.invalid", 80)
print(attempts())
"""


@on_linux
def test_the_whole_product_works_offline_and_tries_no_connection(tmp_path, write, customers, small_model, monkeypatch):
    import papers

    write(customers)
    papers.pdf(tmp_path / "scan.pdf", papers.scan("The fee is 45 euros."))
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    commands = [
        "add|p.stillroom|table.csv|scan.pdf",
        "ask|p.stillroom|What is the average fee by plan?",
        "search|p.stillroom|fee",
        f"ask|p.stillroom|Hello|--agent|--max-steps|1|--model|{small_model}",
        "analyze|p.stillroom|--target|left|--seconds|5|--yes",
        "export|p.stillroom|report.pdf",
    ]
    done = subprocess.run(
        ["unshare", "-rn", sys.executable, "-c", OFFLINE, *commands], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    by_stillroom, with_a_look_up = map(int, done.stdout.split())
    assert by_stillroom == 0 < with_a_look_up
