"""What a model and its analysis carry into a shared copy."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import Pipeline

from driving import command, drop, table_shown, texts, until
from helpers import analyse
from places import FORMAT_1
from stillroom.analysis import Features, Task, fit_shareable, save
from stillroom.analysis.learners import Learner
from stillroom.analysis.model import Blend
from stillroom.analysis.pooling import Things
from stillroom.analysis.portfolio import FLEXIBLE
from stillroom.core.errors import BadInput
from stillroom.core.runs import Answer
from stillroom.stages.outline import Withheld, outline_of
from stillroom.stages.replay import rerun
from stillroom.tables.drift import drift
from stillroom.tables.records import Column
from stillroom.ui.chart import ChartView
from stillroom.workspace import Workspace

NUMBER = Task("pay", "regression", "r2")
SECRETS = ("Astronaut", "zyzzyva", "987654", "Person")


@pytest.fixture
def staff():
    """Six rows for each of 100 people. The first alone has a role, a word and an extreme of their own."""
    random = np.random.default_rng(0)
    people = pd.DataFrame({"employee": [f"Person {n:03}" for n in range(100)], "grade": random.integers(1, 9, 100)})
    people["role"] = random.choice(["clerk", "driver", "cook"], 100)
    people["lat"], people["lon"] = random.uniform(50, 60, (2, 100))
    rows = people.loc[people.index.repeat(6)].reset_index(drop=True)
    rows["hours"] = random.uniform(20, 40, 600).round(3)
    rows["note"] = [f"{mood} week number {n}" for n, mood in enumerate(random.choice(["calm", "busy"], 600))]
    rows["paid_on"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, 600), "D")
    rows["remote"] = pd.array(random.random(600) < 0.5, "boolean")
    rows["pay"] = 400 * rows["grade"] + 30 * rows["hours"] + 500 * (rows["role"] == "cook") + random.normal(0, 150, 600)
    rows.loc[:5, ["role", "note", "hours"]] = ["Astronaut", "zyzzyva week", 987654.0]
    return rows


def unzipped(path):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def held_by(project, outline, folder):
    """The outline's records and its models, as bytes."""
    records = [outline.run, *outline.visits, *outline.cells, *outline.experiments, *outline.approvals, *outline.models]
    models = [unzipped(project.blobs.unpack(model.blob, folder / "blob")) for model in outline.models]
    return b"".join([*(record.model_dump_json().encode() for record in records), *models])


def replace_with_outline(project, run):
    """Leaves the project as a receiver would find the analysis."""
    outline = outline_of(project, run, set())
    with project.transaction():
        for name in ("models", "approvals", "experiments", "cells", "visits"):
            shelf = getattr(project, name)
            shelf.remove(*shelf.all())
        project.runs.update(**dict(outline.run))
        for name in ("visits", "cells", "experiments", "approvals", "models"):
            for record in getattr(outline, name):
                getattr(project, name).put(record)
    return outline


@given(st.lists(st.tuples(st.integers(0, 11), st.none() | st.integers(-20, 20)), min_size=1, max_size=80))
def test_every_pooled_value_is_held_by_five_things(pairs):
    rows = pd.DataFrame(pairs, columns=["who", "pay"]).astype({"pay": float}).assign(row=range(len(pairs)))
    things = Things(rows, NUMBER, ["who"])
    for column in (rows["pay"], rows["pay"].astype("str")):
        pooled = things.pooled_column(column)
        if pooled.notna().any():
            assert rows["who"].groupby(pooled, dropna=False).nunique().min() >= 5
    if things.count >= 5:
        by_size = rows["who"].map(rows["who"].value_counts() + rows["who"].value_counts().index / 100)
        assert rows["who"][by_size.sort_values(ascending=False).index[: things.enough_rows]].nunique() == 5


def test_no_learner_or_encoder_keeps_what_one_person_has(staff, tmp_path):
    task = Task("pay", "regression", "r2", split="group", by="employee")
    features = Features(
        task,
        numbers=["grade", "hours"],
        categories=["role", "remote"],
        dates=["paid_on"],
        texts=["note"],
        coordinates=["lat", "lon"],
        formulas=["grade * hours", "role = 'Astronaut'"],
    )
    learners = [
        Learner(kind, settings(2) | ({"rounds": 20} if "rounds" in settings(2) else {}), 0)
        for kind, settings in FLEXIBLE.items()
    ]
    members = [Pipeline([("features", features), ("learner", learner)]) for learner in learners]
    train, test = staff[:480], staff[480:].reset_index(drop=True)
    model = Blend(task, members, [1 / len(members)] * len(members))
    copy, about = fit_shareable(model, train, test, things=["employee"], without=["role = 'Astronaut'"], weighed=[])

    save(copy, tmp_path / "copy")
    held = unzipped(tmp_path / "copy") + repr(about).encode()
    assert [secret for secret in (*SECRETS, "employee") if secret.encode() in held] == []
    for extreme in (train["pay"].max(), train["pay"].min(), train["hours"].max()):
        assert repr(float(extreme)).encode() not in held and np.float64(extreme).tobytes() not in held
    fitted = {learner.kind: learner for learner in copy.learners_}
    assert min(tree.tree_.n_node_samples.min() for tree in fitted["forest"].model_.estimators_) >= 25
    assert len(fitted["kernel"].model_.landmarks_) <= 480 / 25
    assert len(copy.features_[0].neighbours_.places_) <= 480 / 25
    words = copy.features_[0].scores_[0]
    assert words.transform(pd.Series(["zyzzyva"])) == pytest.approx(words.transform(pd.Series(["qxqqxqj"])))
    errors = copy.predict(test)["prediction"] - test["pay"]
    assert about["figures"]["score"] == pytest.approx(1 - (errors**2).mean() / test["pay"].var(ddof=0))


def test_a_class_or_a_table_of_few_people_has_no_copy(staff):
    def fault(task, things):
        learner = Learner("linear", {"penalty": 1}, len(task.classes or []))
        model = Blend(task, [Pipeline([("features", Features(task, numbers=["hours"])), ("learner", learner)])], [1])
        copy, about = fit_shareable(model, staff[:480], staff[480:], things=things, without=[], weighed=[])
        assert copy is None
        return about["fault"]

    roles = Task("role", "multiclass", "accuracy", ["Astronaut", "clerk", "cook", "driver"])
    assert "one of the values of “role”" in fault(roles, ["employee"])
    assert "going by “role”" in fault(NUMBER, ["employee", "role"])


async def test_an_outline_holds_nothing_hidden_or_typed_and_still_scores(workspace, write, staff, tmp_path):
    async def choose_rows_once(gate):
        if workspace.project.runs[gate.run].choices:
            return Answer(action="stop" if gate.restart else "approve")
        changes = {"rows": "lat > 50.0123456", "column:lat": "out", "column:lon": "out"}
        return Answer(action="modify", changes={f"preprocessing:{key}": value for key, value in changes.items()})

    project, path = workspace.project, write(staff)
    run = await analyse(
        workspace, workspace.imports.add([path])[0], "pay", choose_rows_once, goal="Is Person 007 fair?"
    )
    (full,) = project.models.all()
    assert full.read.versions == [run.framing.version] and full.read.smallest_group == 0
    assert set(full.read.tables[0].columns) == {*full.columns, "pay", "lat"}

    for column in ("pay", "grade", "lat"):
        with pytest.raises(Withheld, match=f"It learned from “{column}”"):
            outline_of(project, run, {column})
    held = held_by(project, outline_of(project, run, {"employee", "lon"}), tmp_path)
    assert [secret for secret in (*SECRETS, "employee", '"lon"', "50.0123456") if secret.encode() in held] == []

    outline = replace_with_outline(project, run)
    assert outline_of(project, outline.run, set()) == outline
    (model,) = outline.models
    assert model.read.smallest_group == 5 and model.result.score > 0.8 and model.result != full.result
    scored = await workspace.predictions.score(model, write(staff[6:][model.columns], "new.csv"), reasons=True)
    found = pd.read_parquet(scored.rows)
    assert np.corrcoef(found["prediction"], staff["pay"][6:])[0, 1] > 0.9
    assert found["reasons"].str.contains("grade is").mean() > 0.7

    for suffix in (".html", ".xlsx", ".ipynb"):
        workspace.reports.export(tmp_path / f"report{suffix}")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "It relies most on “grade”" in report and "coarser copy" in report
    with pytest.raises(BadInput, match="shared without its code"):
        await rerun(project, model, None, path)


async def test_a_model_that_knows_each_persons_pay_is_withheld(workspace, write, staff):
    own = pd.Series(np.random.default_rng(1).uniform(2000, 6000, 100)).repeat(6).to_numpy()
    rows = staff[["employee", "role"]].assign(pay=own + np.random.default_rng(2).normal(0, 300, 600))

    async def use_the_names(gate):
        if workspace.project.runs[gate.run].choices:
            return Answer(action="stop" if gate.restart else "approve")
        return Answer(action="modify", changes={"preprocessing:column:employee": "category"})

    run = await analyse(workspace, workspace.imports.add([write(rows)])[0], "pay", use_the_names, split="random")
    assert workspace.project.models.all()[0].result.score > 0.8
    with pytest.raises(Withheld, match=r"relies on who or what each row is about \(“employee”\)"):
        outline_of(workspace.project, run, set())


async def test_a_format_1_model_is_withheld(tmp_path):
    old = Workspace(Path(shutil.copy(FORMAT_1, tmp_path)))
    try:
        with pytest.raises(Withheld, match="earlier version"):
            outline_of(old.project, old.project.runs[old.project.models.all()[0].run], set())
    finally:
        await old.close()


def test_drift_from_a_range_alone():
    column = Column(name="age", type="integer", low=10, high=70)
    assert list(drift(column, 500, pa.chunked_array([range(10, 70)]))) == []
    assert list(drift(column, 500, pa.chunked_array([range(21, 121)]))) == ["“age” is outside 10 to 70 in 50% of rows."]


def test_the_page_of_an_outline(in_window, write, customers):
    async def scenario(window):
        drop(window, write(customers))
        await table_shown(window, 300)
        session, page = window.panes.session, window.panes.model
        run = await analyse(session.workspace, session.dataset, "left")
        (model,) = replace_with_outline(session.project, run).models
        command(window, "Model")
        await until(lambda: model.result.headline in texts(page) and "The score is the copy’s own" in texts(page))

        titles = {}
        for number in range(page.sections.count()):
            page.sections.setCurrentIndex(number)
            name = page.sections.tabText(number)
            if name in ("Accuracy", "Columns"):
                views = await until(lambda: [view for view in page.findChildren(ChartView) if view.isVisible()])
                titles[name] = [view.chart.title for view in views]
        assert titles["Accuracy"] == ["Predicted against actual, in bands of the test rows"]
        assert "Chance of Yes as tenure changes" in titles["Columns"]
        assert "Cut" not in [page.sections.tabText(number) for number in range(page.sections.count())]

        session.show_run(run.id)
        await until(lambda: "shared without its code" in texts(window.panes.analysis))

    in_window(scenario)
