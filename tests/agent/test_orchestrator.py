"""Where a run goes, given its scores."""

import json

import pytest

from stillroom.agent.checkpoints import PlainData
from stillroom.agent.orchestrator import MOST_DECISIONS, next_move
from stillroom.agent.review import review
from stillroom.core.facts import CheckFacts, ExploreFacts, FeatureFacts, ModelFacts, PrepareFacts
from stillroom.core.runs import Framing, Move, Run, Visit
from stillroom.core.settings import Settings
from stillroom.stages.history import History


def usual_facts(stage, score):
    return {
        "preprocessing": PrepareFacts(),
        "exploration": ExploreFacts(strength={}),
        "features": FeatureFacts(code="", results={}, proposed=[], pairs_offered=[], pairs_tried=[], pairs_used=[]),
        "modelling": ModelFacts(
            features="",
            score=score,
            baseline=0.5,
            standard=score,
            lead="Trees",
            lead_standard=score,
            training=None,
            candidates=1,
            kinds={},
            rows=100,
            refit_seconds=1,
            cuts=[],
        ),
        "evaluation": CheckFacts(reliance={}, threshold=0.5),
    }[stage]


@pytest.fixture
def play(workspace):
    """The returns that a run makes when its modelling visits score like this, the last score repeating."""

    def playing(scores, settings=None, seconds=1000, **changes):
        project = workspace.project
        framing = Framing(table="t", version=1, target="y", problem="binary", measure="auc", seconds=seconds)
        run, scores = project.runs.add(Run(chat=workspace.chats.open().id, framing=framing)), list(scores)
        while move := next_move(History(project, run), settings or Settings()):
            score = (scores.pop(0) if scores[1:] else scores[0]) if move.stage == "modelling" else 0
            facts = usual_facts(move.stage, score).changed(**changes.get(move.stage, {}))
            visit = project.visits.add(Visit(run=run.id, move=move, status="approved", facts=facts, seconds=2))
            project.visits.update(visit.id, remarks=review(visit, History(project, run)))
        visits = project.visits.of(run.id)
        assert visits[-1].stage == "evaluation" and len(visits) <= MOST_DECISIONS + 4
        return [visit.move.focus for visit in visits if visit.move.focus]

    return playing


@pytest.mark.parametrize(
    ("scores", "returns"),
    [
        ([0.9], []),
        ([0.75], ["tune", "widen"]),
        ([0.75, 0.9], ["tune"]),
        ([0.55], ["widen", "clean"]),
        ([0.66, 0.68, 0.70, 0.72, 0.74, 0.76, 0.78], ["tune", "widen", "tune", "widen"]),
    ],
)
def test_the_score_decides(play, scores, returns):
    assert play(scores) == returns


def test_thresholds_are_settings_and_time_is_respected(play):
    assert play([0.75], Settings(good_score=0.7)) == []
    assert play([0.75], seconds=12) == []


def test_a_review_can_send_the_run_back_once(play):
    assert play([0.9], modelling={"training": 1.0, "lead_standard": 0.7}) == ["simplify"]
    assert play([0.9], exploration={"pairs": [["a", "b"]]}, features={"pairs_offered": [["a", "b"]]}) == ["widen"]


def test_a_checkpoint_builds_no_class():
    planted = {"lc": 2, "type": "constructor", "id": ["pathlib", "Path"], "args": ["x"]}
    assert PlainData().loads_typed(("msgpack", json.dumps(planted).encode())) == planted


def test_a_modified_stage_runs_again(workspace):
    framing = Framing(table="t", version=1, target="y", problem="binary", measure="auc")
    run = workspace.project.runs.add(Run(chat=workspace.chats.open().id, framing=framing))
    workspace.project.visits.add(Visit(run=run.id, move=Move(stage="features"), status="modified"))
    assert next_move(History(workspace.project, run), Settings()).stage == "features"
