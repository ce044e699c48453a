"""A kill, a full disk, a second opening or a torn file loses nothing."""

import json
import subprocess
import sys

import pytest

from helpers import on_linux, rows_of
from places import TESTS
from stillroom.core.errors import BadInput
from stillroom.project.damage import Damaged
from stillroom.project.integrity import faults_in, recover
from stillroom.workspace import Workspace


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
