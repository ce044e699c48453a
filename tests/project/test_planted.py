"""Nothing in a project file runs."""

import json
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import make_fixture
from helpers import analyse, approve_all
from stillroom.core.errors import BadInput, StillroomError
from stillroom.workspace import Workspace


def plant(path, sql, *values):
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute(sql, values).rowcount


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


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
