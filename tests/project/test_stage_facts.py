"""A format 1 project's facts become each stage's record, and its model can still be repeated."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from places import FORMAT_1
from stillroom.core.facts import CheckFacts, Exclusion, ExploreFacts, FeatureFacts, IdeaResult, ModelFacts, PrepareFacts
from stillroom.core.runs import STAGES
from stillroom.project.migrations.stored import rewrite
from stillroom.project.project import Project
from stillroom.stages.replay import replayable


@pytest.fixture
def path(tmp_path):
    copy = tmp_path / "old.stillroom"
    shutil.copy(FORMAT_1, copy)
    return copy


def edit(path, table, change):
    with closing(sqlite3.connect(path)) as connection, connection:
        rewrite(connection, table, change)


def test_each_stage_has_its_record(path):
    project = Project(path)
    with closing(project.database):
        visits = project.standing_visits(1)
    prepared, explored, features, searched, checked = (visit.facts for visit in visits)
    assert [visit.facts.stage for visit in visits] == list(STAGES)
    assert prepared == PrepareFacts(
        roles={"zone": "category", "amount": "number"},
        traits={"zone": [""], "amount": [""]},
        excluded=[Exclusion(column="id", reason="identifier")],
        classes=["no", "yes"],
        train_rows=96,
    )
    assert isinstance(explored, ExploreFacts) and list(explored.strength) == ["amount", "zone"]
    assert isinstance(features, FeatureFacts) and "numbers=['amount']" in features.code
    assert isinstance(searched, ModelFacts) and (searched.lead, searched.cuts[0]) == ("Neural network", [46, 50])
    assert isinstance(checked, CheckFacts) and list(checked.reliance) == ["amount", "zone"]
    assert (checked.threshold, checked.figures.rows, checked.figures.smallest_class) == (0.5, 24, 11)


def test_tried_ideas_are_kept_and_an_unfinished_visit_has_no_facts(path):
    def change(visit):
        if visit["move"]["stage"] == "features":
            visit["facts"]["results"] = {"a over b": {"index": 0, "idea": "a over b", "gain": 0.25, "kept": True}}
        if visit["move"]["stage"] == "evaluation":
            visit.update(status="running", facts={})

    edit(path, "visits", change)
    project = Project(path)
    with closing(project.database):
        visits = project.visits.of(1)
    assert visits[2].facts.results == {"a over b": IdeaResult(gain=0.25, kept=True)}
    assert visits[4].facts is None


def test_only_the_fitting_cell_is_replayed_differently(path):
    lookalike = "reliance = importance(tested, test, ['search.model(bags=1)'])"

    def change(cell):
        if cell["code"].startswith("reliance ="):
            cell["code"] = lookalike

    edit(path, "cells", change)
    project = Project(path)
    with closing(project.database):
        (fitting,) = [cell for cell in project.cells.all() if cell.replay_code]
        replayed = [cell.code for cell in replayable(project, project.models.all()[0])]
    assert "search.model(bags=1)" in fitting.code
    assert "tested, model = fit_side_by_side(chosen, [train, data])" in replayed
    assert lookalike in replayed
