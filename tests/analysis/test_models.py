"""What makes a model good, and what explains it."""

import io

import numpy as np
import pandas as pd
import pytest

from driving import command, drop, press, table_shown, texts, until
from helpers import analyse, approve_all
from stillroom.analysis import Features, Task, direction_charts, evaluate, search_models, worst_groups
from stillroom.analysis.encoders import NeighbourMeans
from stillroom.analysis.explaining import reasons
from stillroom.analysis.leaks import find_leaks
from stillroom.analysis.similarity import Similarity
from stillroom.core.children import usable_cores
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.events import CellOutput
from stillroom.core.settings import Settings
from stillroom.kernel.process import Kernel
from stillroom.modelling.predictor import REFITTED
from stillroom.ui.analysis.trying import CutChooser, WhatIfPane
from stillroom.ui.chart import ChartView
from stillroom.ui.outputs import SmallTable

NUMBER, BINARY = Task("y", "regression", "r2"), Task("y", "binary", "auc", ["0", "1"])


def fitted(rows, features, kinds=("linear",)):
    return search_models(rows, features, seconds=3, kinds=list(kinds)).model().fit(rows)


@pytest.fixture
def houses():
    """The price rises with the size, falls with the age, and is five times as erratic in the north."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"size": random.uniform(50, 150, 3000), "age": random.integers(0, 50, 3000)})
    rows["zone"] = random.choice(["north", "south", "east", "west"], 3000)
    scatter = random.normal(size=3000) * np.where(rows["zone"] == "north", 25, 5)
    return rows.assign(y=200 + 3 * rows["size"] - 2 * rows["age"] + scatter)


def test_directions_worst_groups_intervals_and_reasons(houses):
    train, test = houses[:2000], houses[2000:].reset_index(drop=True)
    model = fitted(train, Features(NUMBER, numbers=["size", "age"], categories=["zone"]))
    size, age = ([bar[1] for bar in chart.rows] for chart in direction_charts(model, test, ["size", "age"]))
    assert size == sorted(size) and age == sorted(age, reverse=True) and len(size) == 6
    assert worst_groups(model, test, ["age", "zone"])[["column", "group"]].to_numpy().tolist() == [["zone", "north"]]
    assert evaluate(model, train, test).figures["covered"] == pytest.approx(0.8, abs=0.05)
    (why,) = reasons(model, pd.DataFrame({"size": [140.0], "age": [45], "zone": ["unheard of"]}), ["age", "size"])
    assert why.startswith("size is 140: up 1") and "; age is 45: down" in why


def test_probabilities_come_true(houses):
    chance = 1 / (1 + np.exp((houses["age"] - 25) / 8))
    rows = houses.assign(y=(np.random.default_rng(1).random(3000) < chance).astype(int).astype(str))
    model = fitted(rows[:2000], Features(BINARY, numbers=["size", "age"]), ["boosting", "neural", "curves"])
    assert np.abs(model.predict_values(rows[2000:])[:, 1] - chance[2000:]).mean() < 0.04
    charts = {chart.title: chart for chart in evaluate(model, rows[:2000], rows[2000:]).all_charts()}
    roc = np.array(next(chart for title, chart in charts.items() if "ROC" in title).rows)
    assert np.trapezoid(roc[:, 1], roc[:, 0]) == pytest.approx(
        evaluate(model, rows, rows[2000:]).figures["score"], abs=0.01
    )


def test_the_start_of_a_code_tells_of_one_never_seen():
    makes = np.random.default_rng(0).choice(["Ruby", "Opal", "Jade"], 400)
    rows = pd.DataFrame({"code": [f"{make}-{n}" for n, make in enumerate(makes)], "y": (makes == "Opal") * 10.0})
    model = fitted(rows, Features(NUMBER, codes=["code"]))
    assert model.predict(pd.DataFrame({"code": ["Opal 9x", "Jade7"]}))["prediction"].round().abs().tolist() == [10, 0]


def test_a_kernel_model_holds_no_row(houses):
    inputs = houses[["size", "y"]].to_numpy(np.float32)[:200]
    model = Similarity(0.35, False).fit(inputs, inputs[:, 1:])
    points = (inputs - model.centre_) @ model.view_
    assert len(model.landmarks_) == 50 and not np.isclose(points[:, None], model.landmarks_).all(axis=2).any()


@pytest.mark.parametrize("count", [2, 47, 300, 385])
def test_nearby_places_hold_no_row(count):
    places = np.random.default_rng(0).uniform(size=(count, 2))
    encoder = NeighbourMeans()
    encoder.fit_transform(places, places[:, :1], np.arange(count))
    assert len(encoder.places_) <= count / 3 and not np.isin(encoder.places_, places).any()
    assert not np.isin(encoder.outcome_, places).any()
    if count >= 300:
        assert encoder.transform(np.array([[0.2, 0.5], [np.nan, 1]]))[0] == pytest.approx(0.2, abs=0.1)


def test_the_tick_boxes_of_a_suspect_are_suspects():
    kind = pd.Series(np.random.default_rng(0).integers(0, 6, 600))
    rows = pd.DataFrame({"kind": kind, "box": (kind == 1).astype("boolean"), "y": (kind > 2).astype(int).astype(str)})
    assert find_leaks(rows, BINARY, ["kind", "box"])["verdict"].tolist() == ["leak", "suspect"]


async def test_the_kernel_has_every_core_and_the_encoder():
    kernel = Kernel(Settings())
    try:
        await kernel.run(
            "import pandas as pd\nfrom stillroom.analysis import *\nfrom stillroom.analysis.model import CORES\n"
            "words = 'dog cat horse cow sheep goat pig mouse car bus train truck van tram ship bicycle'.split()\n"
            "rows = pd.DataFrame({'t': words, 'y': [1.0] * 8 + [0.0] * 8})\n"
            "features = Features(Task('y', 'regression', 'r2'), meanings=['t']).fit(rows, rows['y'].to_numpy())"
        )
        rabbit, taxi = await kernel.value(
            "features.transform(pd.DataFrame({'t': ['rabbit', 'taxi']})).iloc[:, 0].tolist()"
        )
        assert rabbit > 0.5 > taxi and await kernel.value("CORES") == min(usable_cores(), 8)
    finally:
        await kernel.close()


async def test_stop_keeps_the_best_so_far(workspace, write, houses):
    boards = []

    def stop_at_the_second(event):
        if isinstance(event, CellOutput) and event.output.live:
            boards.append(event.output)
            if len(boards) == 2:
                task.cancel()

    workspace.project.events.listeners.append(stop_at_the_second)
    run = await (task := analyse(workspace, workspace.imports.add([write(houses)])[0], "y", seconds=60))
    visit = workspace.project.visits.of(run.id)[-1]
    assert (run.status, visit.stage, visit.status) == ("stopped", "modelling", "waiting")
    assert 2 <= visit.facts.candidates < 5 and len(boards[1].rows) > len(boards[0].rows)
    assert (await workspace.analyses.resume(run, approve_all)).status == "done"
    (model,) = workspace.project.models.all()
    assert model.visit == visit.id + 1 and model.result.score > 0.9
    with pytest.raises(BadInput, match="“size” takes a number"):
        await workspace.predictions.what_if.explain(model, 1, {"size": "big"})
    large = await workspace.predictions.what_if.explain(model, 1, {"size": "149", "age": "24.5"})
    assert large.chart.rows[0][0] == "size: 149" and large.chart.rows[0][1] == pytest.approx(147, abs=20)


async def test_a_model_that_cannot_be_loaded_is_fitted_again(workspace, write, customers, tmp_path, monkeypatch):
    await analyse(workspace, workspace.imports.add([path := write(customers)])[0], "left")
    project, (model,) = workspace.project, workspace.project.models.all()
    before = pd.read_parquet((await workspace.predictions.score(model, path)).rows)
    model = model.changed(blob=project.blobs.put(io.BytesIO(b"as an older library wrote it")))
    with pytest.raises(StillroomError):
        await workspace.predictions.score(model, path)
    model = model.changed(libraries=model.libraries | {"scikit-learn": "0.1"})
    scored = await workspace.predictions.score(model, path)
    assert scored.notes == [REFITTED]
    assert pd.read_parquet(scored.rows)["probability_Yes"].tolist() == pytest.approx(before["probability_Yes"].tolist())

    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "a colleague"))
    with pytest.raises(BadInput, match="Repeat and Compare"):
        await workspace.predictions.what_if.explain(model, 2, {})
    await workspace.checker.check(rerun=True)
    assert REFITTED in (await workspace.predictions.what_if.explain(model, 2, {})).text


async def test_a_shuffled_target_teaches_nothing(workspace, write, houses):
    shuffled = houses[:1000].assign(y=houses["y"][1000:2000].to_numpy())
    run = await analyse(workspace, workspace.imports.add([write(shuffled)])[0], "y")
    assert run.message.startswith("Nothing was learned")


def test_the_models_page(in_window, write, customers):
    async def scenario(window):
        drop(window, write(customers))
        await table_shown(window, 300)
        session, page = window.panes.session, window.panes.model
        await analyse(session.workspace, session.dataset, "left")
        command(window, "Model")

        def section(title):
            page.sections.setCurrentIndex([page.sections.tabText(n) for n in range(page.sections.count())].index(title))
            return until(
                lambda: [
                    w for kind in (ChartView, CutChooser, WhatIfPane) for w in page.findChildren(kind) if w.isVisible()
                ]
            )

        titles = " ".join(view.chart.title for view in await section("Accuracy"))
        assert all(name in titles for name in ("ROC", "precision", "lift", "calibration", "What it predicted"))
        assert "Chance of Yes as tenure changes" in [view.chart.title for view in await section("Columns")]
        await section("Compare")
        assert page.findChildren(SmallTable)[-1].content.rows[0][0] == "left model"

        (trying,) = await section("What If")
        press(trying, "Explain")
        await until(lambda: trying.fields and not window.jobs.busy)
        assert (trying.number.value(), trying.fields["tenure"].currentText()) == (2, str(customers["tenure"][0]))
        trying.number.setValue(7)
        press(trying, "Explain")
        await until(lambda: trying.fields["tenure"].currentText() == str(customers["tenure"][5]))
        for tenure, plan, comment, verdict in (
            ("1", "basic", "awful slow service", "Yes"),
            ("59", "max", "nice quick help", "No"),
        ):
            for name, value in (("tenure", tenure), ("plan", plan), ("comment", comment)):
                trying.fields[name].setEditText(value)
            press(trying, "Try These Values")
            await until(lambda verdict=verdict: f"It predicts “{verdict}”" in texts(trying) and not window.jobs.busy)

        (cut,) = await section("Cut")
        cut.miss.setValue(50)
        press(cut, "Find the Cheapest")
        assert cut.slider.value() < 50 and "misses 0 " in texts(cut)
        cut.slider.setValue(2)
        press(cut, "Use This Cut")
        await until(lambda: page.model.threshold == 0.02)

        page.reasons.setChecked(True)
        drop(window, write(customers[:60].drop(columns="left"), "new.csv"))
        data = await table_shown(window, 60)
        assert data.version.names[0] == "prediction"
        return session.workspace.tables.pages(data.version).read(0, 60).to_pandas()

    scored = in_window(scenario)
    assert (scored["prediction"].isin([True, "Yes"]) == (scored["probability_Yes"] > 0.02)).all()
    assert scored["reasons"].str.contains(r"(?:tenure|plan|comment) is .*: (?:up|down) ").mean() > 0.8
