"""The finished model: a weighted blend of scikit-learn pipelines."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any, TypeVar

import joblib
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from stillroom.analysis.features import Features
from stillroom.analysis.learners import Learner
from stillroom.analysis.pooling import Things
from stillroom.analysis.scoring import decide, poolable, pooled
from stillroom.analysis.task import Task
from stillroom.core.children import usable_cores

CORES = min(usable_cores(), 8)  # joblib would say 1, as the kernel forbids it processes.
ROWS_AT_ONCE = 20_000
T = TypeVar("T")
_pools: list[ThreadpoolController] = []


def in_parallel(work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    """One item for each core. On small tables that is quicker than a library's own threads."""
    if not _pools:
        _pools.append(ThreadpoolController())
    with _pools[0].limit(limits=1, user_api="blas"), ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


class Blend(BaseEstimator):
    """Each member is a pipeline of `Features` and a `Learner`. Members with equal features share one fit of them.

    `margins` are rows of a predicted number, and how far below and above it 80% of the true ones lay.
    """

    def __init__(
        self,
        task: Task,
        members: list[Pipeline],
        weights: list[float],
        threshold: float = 0.5,
        sharpness: float = 1,
        margins: list[list[float]] | None = None,
    ) -> None:
        self.task = task
        self.members = members
        self.weights = weights
        self.threshold = threshold
        self.sharpness = sharpness
        self.margins = margins

    def fit(self, rows: pd.DataFrame, things: Things | None = None) -> "Blend":
        """With the rows' `things`, no feature, leaf or landmark is learned from only a few of them."""
        return fit_side_by_side(self, [rows], copy=False, things=things)[0]

    def columns(self, among: list[str]) -> list[str]:
        used = set().union(*(member[0].columns(among) for member in self.members))
        return [name for name in among if name in used]

    def recipe(self) -> str:
        """Every setting, as JSON: enough to fit the model again without a search."""
        members = [
            {"weight": weight, **{name: step.get_params(deep=False) for name, step in member.steps}}
            for member, weight in zip(self.members, self.weights, strict=True)
        ]
        whole = {"threshold": self.threshold, "sharpness": self.sharpness, "margins": self.margins}
        return json.dumps(whole | {"members": members}, default=asdict)

    def predict_values(self, rows: pd.DataFrame) -> np.ndarray:
        """A column of probabilities for each class, or one column of numbers."""

        def some(part: pd.DataFrame) -> np.ndarray:
            frames = [features.transform(part) for features in self.features_]
            members = zip(self.learners_, self.uses_, self.weights, strict=True)
            parts = [weight * poolable(learner.predict(frames[uses])) for learner, uses, weight in members]
            return pooled(np.sum(parts, axis=0), self.sharpness)

        size = min(max(len(rows) // CORES + 1, 500), ROWS_AT_ONCE)
        return np.vstack(in_parallel(some, [rows[start : start + size] for start in range(0, len(rows), size)]))

    def interval(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        at, below, above = np.array(self.margins).T
        return predicted + np.interp(predicted, at, below), predicted + np.interp(predicted, at, above)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        values = self.predict_values(rows)
        if not self.task.classes:
            low, high = self.interval(values[:, 0])
            return pd.DataFrame({"prediction": values[:, 0], "prediction_low": low, "prediction_high": high})
        chances = {f"probability_{label}": column for label, column in zip(self.task.classes, values.T, strict=True)}
        return pd.DataFrame({"prediction": np.array(self.task.classes)[decide(values, self.threshold)]} | chances)


def from_recipe(recipe: dict[str, Any]) -> Blend:
    """The model that `Blend.recipe` describes, not yet fitted."""
    task = Task(**recipe["members"][0]["features"]["task"])
    members = [
        Pipeline([("features", Features(**m["features"] | {"task": task})), ("learner", Learner(**m["learner"]))])
        for m in recipe["members"]
    ]
    weights = [member["weight"] for member in recipe["members"]]
    return Blend(task, members, weights, recipe["threshold"], recipe["sharpness"], recipe["margins"])


def usual_values(column: pd.Series) -> list[Any]:
    """Five values spread over the column, as plain data. A rare label would give a row away, so it becomes a gap."""
    values = column.dropna()[:: len(column) // 50_000 + 1]
    places = np.linspace(0.1, 0.9, 5)
    if values.empty:
        return [None]
    if pd.api.types.is_datetime64_any_dtype(values):
        return [str(day.date()) for day in values.quantile(places)]
    if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
        return values.astype(float).quantile(places, "lower").tolist()
    counts = values.value_counts()
    picked = counts.iloc[np.searchsorted(counts.cumsum(), places * len(values))]
    return [label if size >= 5 else None for label, size in zip(picked.index.tolist(), picked, strict=True)]


def fit_side_by_side(
    model: Blend, tables: list[pd.DataFrame], copy: bool = True, things: Things | None = None
) -> list[Blend]:
    """One fitted copy of the model for each table, keeping every core busy."""
    keys = [joblib.hash(member[0]) for member in model.members]
    distinct = {key: member[0] for key, member in zip(keys, model.members, strict=True)}
    blends = [clone(model) if copy else model for _ in tables]
    for blend, rows in zip(blends, tables, strict=True):
        blend.usual_ = {name: usual_values(rows[name]) for name in model.columns(list(rows.columns))}
        blend.features_ = [clone(features) for features in distinct.values()]
        blend.learners_ = [clone(member[-1]) for member in model.members]
        blend.uses_ = [list(distinct).index(key) for key in keys]
    truths = [model.task.truth(rows) for rows in tables]
    jobs = [(table, number) for table in range(len(tables)) for number in range(len(distinct))]

    def fit_features(job: tuple[int, int]) -> pd.DataFrame:
        table, number = job
        return blends[table].features_[number].fit_transform(tables[table], truths[table], things)

    frames = dict(zip(jobs, in_parallel(fit_features, jobs), strict=True))

    def fit_learner(job: tuple[int, int]) -> None:
        table, number = job
        frame = frames[table, blends[table].uses_[number]]
        blends[table].learners_[number].fit(frame, truths[table], fewest_rows=things.enough_rows if things else 1)

    in_parallel(fit_learner, [(table, number) for number in range(len(keys)) for table in reversed(range(len(tables)))])
    return blends
