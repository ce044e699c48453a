"""Every released format opens whole."""

import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import make_fixture
from helpers import rows_of
from places import TESTS
from stillroom.project.integrity import faults_in
from stillroom.project.removal import Removal
from stillroom.project.schema import MIGRATIONS
from stillroom.workspace import Workspace

RELEASED_FORMATS = [1]


FIXTURES = sorted((TESTS / "fixtures").glob("format-*.stillroom"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
@pytest.mark.parametrize("read_only", [False, True])
async def test_every_format_opens_whole(path, tmp_path, read_only):
    workspace = Workspace(shutil.copy(path, tmp_path / "p.stillroom"), read_only=read_only)
    project = workspace.project
    assert faults_in(project) == [] and all(
        shelf.all() for shelf in project.shelves if shelf not in (project.guesses, project.reports)
    )
    assert rows_of(workspace, workspace.dataset())[1:] == [[*row[:3], row[3] == "yes"] for row in make_fixture.ROWS]
    assert workspace.documents.index().search("revenue", 1)[0].passage.document == "accounts.pdf"
    (pinned,) = (project.messages[tile.message].reply.outcome for tile in project.tiles.all() if tile.message)
    assert workspace.questions.run(pinned.line).outcome.rows == pinned.rows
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
