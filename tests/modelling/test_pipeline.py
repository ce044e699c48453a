"""Whole runs, with a real kernel and project file."""

import asyncio

import numpy as np
import pandas as pd
import psutil
import pytest

from helpers import analyse, approve_all
from stillroom.agent import review
from stillroom.core.errors import BadInput, Busy
from stillroom.core.events import Saved
from stillroom.core.runs import STAGES, Answer, Cell
from stillroom.tables.steps import Compute, Filter, Rename


def kill_kernel_at(workspace, title, times):
    left = [times]

    def listener(event):
        if isinstance(event, Saved) and isinstance(cell := event.record, Cell) and cell.title.startswith(title):
            (kernel,) = workspace.analyses.kernels.values()
            if left[0] and kernel.pid and not cell.variables:
                left[0] -= 1
                psutil.Process(kernel.pid).kill()

    workspace.project.events.listeners.append(listener)


async def scored(workspace, path):
    return pd.read_parquet((await workspace.predictions.score(workspace.project.models.all()[-1], path)).rows)


async def test_two_classes_from_file_to_predictions(workspace, write, customers):
    (dataset,) = workspace.imports.add([write(customers[:240])])
    run = await analyse(workspace, dataset, "LEFT", goal="keep customers")
    visits = workspace.project.standing_visits(run.id)
    assert (run.status, tuple(visit.stage for visit in visits)) == ("done", STAGES)
    assert visits[0].facts.model_dump()["excluded"] == [
        {"column": "customer_id", "reason": "identifier"},
        {"column": "country", "reason": "constant"},
    ]
    assert "Naive guess" in [experiment.name for experiment in workspace.project.experiments.of(visits[3].id)]
    ledger = {v.name: v for visit in visits for cell in workspace.project.cells.of(visit.id) for v in cell.variables}
    assert (ledger["train"].type, ledger["train"].shape[0] + ledger["test"].shape[0]) == ("DataFrame", 240)
    result = workspace.project.models.all()[0].result
    assert result.baseline == 0.5 < 0.8 < result.interval[0] <= result.score <= result.interval[1]

    # Another order, letter case and spelling, an unseen category, and no target.
    new = (
        customers[240:].assign(joined=customers["joined"].dt.strftime("%d.%m.%Y")).drop(columns=["left", "customer_id"])
    )
    new.loc[240, "plan"] = "never seen"
    out = await scored(
        workspace,
        write(new.iloc[:, ::-1].rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False), "new.csv"),
    )
    assert out["tenure"].tolist() == new["tenure"].tolist()
    assert np.mean(out["prediction"].to_numpy() == customers["left"][240:].to_numpy()) > 0.8
    assert np.allclose(out["probability_Yes"] + out["probability_No"], 1)
    with pytest.raises(BadInput, match="lacks “plan”"):
        await scored(workspace, write(new.drop(columns="plan"), "new.csv"))


async def test_many_classes_with_a_rare_one_duplicates_and_awkward_names(workspace, write):
    random = np.random.default_rng(1)
    x = random.normal(size=200)
    frame = pd.DataFrame(
        {
            "x'); raise #": x,
            'a "b"': random.normal(size=200),
            "kind {0}": np.digitize(x + random.normal(0, 0.3, 200), [-0.5, 0.5]),
        }
    )
    frame.loc[0, "kind {0}"] = 9
    (dataset,) = workspace.imports.add([write(pd.concat([frame, frame[5:15]]))])
    # A slow computer would spend a short budget on one model, cut short, which is right less often.
    run = await analyse(workspace, dataset, "kind {0}", seconds=3600)
    assert (run.status, run.framing.problem) == ("done", "multiclass"), run.message
    assert {"preprocessing:copies", "preprocessing:rare"} <= {
        d.key for d in workspace.project.standing_visits(run.id)[0].decisions
    }
    out = await scored(workspace, write(frame, "new.csv"))
    assert list(out.filter(like="probability_")) == [f"probability_{label}" for label in (0, 1, 2, 9)]
    assert np.mean(out["prediction"] == frame["kind {0}"].astype(str)) > 0.7


async def test_a_number_in_time_order_with_a_leak_and_steps(workspace, write):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "day": pd.date_range("2023-01-01", periods=260),
            "w": random.uniform(1, 5, 260),
            "h": random.uniform(1, 5, 260),
        }
    )
    frame["price"] = (frame["w"] * frame["h"] * 10 + random.normal(0, 8, 260)).round(2)
    (dataset,) = workspace.imports.add([write(frame.assign(with_tax=frame["price"] * 1.2))])
    for step in (
        Rename(column="w", name="width"),
        Compute(name="area", formula="width * h"),
        Filter(condition="h > 1.2"),
    ):
        dataset = workspace.tables.add_step(dataset, step)
    run = await analyse(workspace, dataset, "price")
    prepared = workspace.project.standing_visits(run.id)[0]
    assert prepared.facts.model_dump()["excluded"] == [{"column": "with_tax", "reason": "leak"}]
    assert next(d.value for d in prepared.decisions if d.key.endswith("split")) == "time:day"
    out = await scored(workspace, write(frame.drop(columns="price"), "new.csv"))
    assert len(out) == 260 and np.abs(out["prediction"] - frame["price"]).mean() < 12
    assert not workspace.analyses.is_out_of_date(run)
    workspace.tables.undo(dataset)
    assert workspace.analyses.is_out_of_date(run)


async def test_noise_sends_the_run_back_and_nothing_is_claimed(workspace, write, monkeypatch):
    monkeypatch.setitem(review.REVIEWS, "modelling", lambda visit, history: 1 / 0)
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=list("abc")).assign(y=random.integers(0, 2, 200))
    run = await analyse(workspace, workspace.imports.add([write(frame)])[0], "y", seconds=120)
    visits = workspace.project.visits.of(run.id)
    assert [(v.stage, v.move.focus) for v in visits if v.move.focus][:2] == [
        ("features", "widen"),
        ("preprocessing", "clean"),
    ]
    assert [visit.status for visit in visits[:4]] == ["outdated"] * 4
    assert "could not be finished" in visits[3].remarks[0].text
    assert (run.status, run.message[:19]) == ("done", "Nothing was learned")


async def test_a_kernel_killed_in_mid_stage_is_recovered(workspace, write, customers):
    kill_kernel_at(workspace, "Fit the choice", times=1)
    run = await analyse(workspace, workspace.imports.add([write(customers)])[0], "left")
    note = workspace.project.standing_visits(run.id)[-1].findings[-1].text
    reloaded, replayed = note.split("Reloaded:")[1].split("Worked out again:")
    assert (run.status, len(workspace.project.models.all())) == ("done", 1)
    assert "search" in reloaded and "train" in replayed and "Lost: nothing" in note


async def test_two_restarts_in_a_row_end_the_attempt_and_it_can_be_resumed(workspace, write, customers):
    kill_kernel_at(workspace, "Rank the columns", times=3)
    run = await analyse(workspace, workspace.imports.add([write(customers)])[0], "left")
    assert run.status == "failed" and "2 restarts" in run.message
    assert (await workspace.analyses.resume(run, approve_all)).status == "done"


async def test_an_unanswered_gate_parks_and_a_second_run_is_refused(workspace, write, customers):
    workspace.settings = workspace.settings.changed(gate_seconds=0.2)
    (dataset,) = workspace.imports.add([write(customers)])
    task = analyse(workspace, dataset, "left", lambda gate: asyncio.Event().wait())
    with pytest.raises(Busy, match="still predicting"):
        analyse(workspace, dataset, "plan")
    run = await task
    assert (run.status, [visit.status for visit in workspace.project.visits.of(run.id)]) == ("parked", ["waiting"])


async def test_stop_and_reject_keep_the_finished_stages(workspace, write, customers):
    def stop_in_features(event):
        if isinstance(event, Saved) and getattr(event.record, "title", "").startswith("Say how"):
            workspace.project.events.listeners.clear()
            task.cancel()

    async def reject(gate):
        return Answer(action="stop")

    workspace.project.events.listeners.append(stop_in_features)
    run = await (task := analyse(workspace, workspace.imports.add([write(customers)])[0], "left"))
    assert (run.status, len(workspace.project.standing_visits(run.id))) == ("stopped", 2)
    run = await workspace.analyses.resume(run, reject)
    assert (run.status, len(workspace.project.standing_visits(run.id))) == ("stopped", 2)
    assert (await workspace.analyses.resume(run, approve_all)).status == "done"
    assert [v.status for v in workspace.project.visits.of(run.id)][:4] == [
        "approved",
        "approved",
        "rejected",
        "approved",
    ]


async def test_it_proposes_starting_again_without_a_suspect(workspace, write, customers):
    noisy = (customers["left"] == "Yes") * 3.6 + np.random.default_rng(4).normal(size=len(customers))
    proposals = []

    async def agree(gate):
        proposals.extend([gate.restart] * bool(gate.restart))
        return Answer(action="approve")

    table = customers[["tenure", "plan", "fee", "left"]].assign(exit_calls=noisy.round(2))
    run = await analyse(workspace, workspace.imports.add([write(table)])[0], "left", agree)
    first, second = workspace.project.models.of(run.id)
    assert len(proposals) == 1 and "exit_calls" in proposals[0]
    assert "exit_calls" in first.columns and "exit_calls" not in second.columns


@pytest.mark.parametrize(
    ("rows", "target", "options", "cause"),
    [
        (300, "country", {}, "same value in every row"),
        (300, "lefd", {}, "Did you mean “left”"),
        (12, "left", {}, "too few"),
        (300, "customer_id", {}, "too many different"),
        (300, "joined", {}, "dates"),
        (300, "plan", {"problem": "binary"}, "3 different values"),
        (300, "plan", {"problem": "regression"}, "not hold numbers"),
    ],
)
async def test_a_target_that_cannot_be_learned_is_refused_before_anything_is_stored(
    workspace, write, customers, rows, target, options, cause
):
    (dataset,) = workspace.imports.add([write(customers[:rows])])
    before = workspace.project.path.read_bytes()
    with pytest.raises(BadInput, match=cause):
        analyse(workspace, dataset, target, **options)
    assert workspace.project.path.read_bytes() == before


async def test_drift_is_reported_and_chance_is_not(workspace, write, customers):
    await analyse(workspace, workspace.imports.add([write(customers)])[0], "left")
    (model,) = workspace.project.models.all()
    assert (
        await workspace.predictions.score(model, write(customers.sample(60, random_state=0), "same.csv"))
    ).notes == []
    moved = customers.assign(tenure=customers.tenure + 30, plan="max", fee=customers.fee.mask(customers.index < 200))
    (note,) = (await workspace.predictions.score(model, write(moved, "moved.csv"))).notes
    assert [
        part for part in ("“tenure” has shifted", "“plan” is “max” in 100%", "“fee” is missing") if part not in note
    ] == []
