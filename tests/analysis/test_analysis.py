"""The statistics that a run rests on."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn import metrics

from stillroom.analysis import (
    Features,
    Task,
    describe_columns,
    find_interactions,
    find_leaks,
    hold_out,
    load,
    save,
    search_models,
)
from stillroom.analysis.encoders import CategoryMeans
from stillroom.analysis.scoring import score
from stillroom.analysis.task import folds

BINARY, NUMBER = Task("y", "binary", "auc", ["0", "1"]), Task("y", "regression", "r2")


@pytest.fixture
def noise():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(900, 5)), columns=list("abcde"))


def labels(condition):
    return condition.astype(int).astype(str)


def test_scores_agree_with_scikit_learn(noise):
    truth, chance = (
        (noise["a"] > 0.5).to_numpy().astype(int),
        (1 / (1 + np.exp(-noise["a"] - noise["b"]))).round(1).clip(0.1, 0.9).to_numpy(),
    )
    both = np.column_stack([1 - chance, chance])
    assert score("auc", truth, both) == pytest.approx(metrics.roc_auc_score(truth, chance))
    assert score("log_loss", truth, both) == pytest.approx(metrics.log_loss(truth, both))
    assert score("balanced_accuracy", truth, both) == pytest.approx(
        metrics.balanced_accuracy_score(truth, chance > 0.5)
    )
    for name, theirs in (
        ("r2", metrics.r2_score),
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
    ):
        assert score(name, noise["a"].to_numpy(), chance[:, None]) == pytest.approx(theirs(noise["a"], chance))


def test_no_copy_group_or_later_row_crosses_a_split(noise):
    rows = pd.concat([noise, noise[:300]], ignore_index=True).assign(y=lambda f: f["a"], who=lambda f: f["b"].round(1))
    train, test = hold_out(rows, NUMBER)
    assert not set(train["a"]) & set(test["a"]) and 0.15 < len(test) / len(rows) < 0.25
    train, test = hold_out(rows, Task("y", "regression", "r2", split="group", by="who"))
    assert not set(train["who"]) & set(test["who"])
    timed = Task("y", "regression", "r2", split="time", by="who")
    train, test = hold_out(rows, timed)
    assert train["who"].max() < test["who"].min()
    assert all(train["who"][learn].max() < train["who"][check].min() for learn, check in folds(train, timed, 4))


def test_no_row_sees_its_own_outcome(noise):
    outcome = noise[["a"]].to_numpy()
    encoded = CategoryMeans().fit_transform(pd.Series(np.arange(900) // 2).astype(str), outcome, np.arange(900))
    assert abs(np.corrcoef(encoded[:, 0], outcome[:, 0])[0, 1]) < 0.15


def test_roles(customers):
    about = describe_columns(
        customers.assign(row=range(300), patient_id=np.arange(300) // 5, height=np.linspace(1, 2, 300))
    )
    assert about["role"].tolist() == [
        *["identifier", "date", "number", "category", "number", "constant", "text", "category"],
        "identifier",
        "number",
        "number",
    ]
    assert about.at["patient_id", "traits"] == "groups"


def test_leaks_are_found_and_a_strong_honest_predictor_stays(noise):
    def verdicts(rows, task):
        return dict(find_leaks(rows, task, [name for name in rows if name != "y"])[["column", "verdict"]].to_numpy())

    assert verdicts(noise.assign(y=noise["a"] + noise["b"]), NUMBER) == {"a": "leak", "b": "leak"}
    assert verdicts(noise.assign(y=labels(noise["e"] > 0), e=noise["d"].mask(noise["e"] > 0)), BINARY) == {"e": "leak"}
    honest = noise.assign(y=noise["a"] + np.random.default_rng(1).normal(0, 0.5, 900))
    assert "leak" not in verdicts(honest, NUMBER).values()
    assert verdicts(noise.assign(y=labels(pd.Series(np.arange(900) < 8))), BINARY) == {}


def test_an_interaction_is_found_only_where_there_is_one(noise):
    found = find_interactions(noise.assign(y=noise["a"] * noise["b"] + noise["c"]), NUMBER, list("abcde"))
    assert found[["first", "second"]].to_numpy().tolist() == [["a", "b"]]
    assert find_interactions(
        noise.assign(y=noise["a"] + noise["b"] ** 2 + np.random.default_rng(1).normal(size=900)), NUMBER, list("abcde")
    ).empty


@pytest.mark.parametrize("kind", ["linear", "curves", "kernel", "neural", "forest", "boosting"])
def test_each_kind_of_model_learns_and_survives_storage(noise, tmp_path, kind):
    rows = noise.assign(y=labels(noise["a"] * noise["b"] > 0), lat=noise["c"], lon=noise["d"])
    features = Features(BINARY, numbers=["a"], coordinates=["lat", "lon"], formulas=["a * b"])
    model = search_models(rows[:600], features, seconds=5, kinds=[kind]).model().fit(rows[:600])
    save(model, tmp_path / "model")
    predicted = load(tmp_path / "model").predict(rows[600:])
    assert predicted.equals(model.predict(rows[600:]))
    assert np.mean(predicted["prediction"].to_numpy() == rows["y"][600:].to_numpy()) > 0.85


def test_a_stored_file_cannot_name_another_type(tmp_path):
    skops.io.dump(tmp_path.__class__, tmp_path / "planted")
    with pytest.raises(TypeError, match="Untrusted"):
        load(tmp_path / "planted")
