"""What goes with the target, and with what else."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype
from sklearn.tree import DecisionTreeRegressor

from stillroom.analysis.encoders import TextScores
from stillroom.analysis.model import in_parallel
from stillroom.analysis.scoring import score, skill
from stillroom.analysis.task import Task, as_labels, folds, sample_rows
from stillroom.analysis.validation import Validation, plain_features
from stillroom.core.chart import Chart
from stillroom.core.wording import figure

CELLS = 400_000
"""Rows times columns that a quick look takes in."""


def quick_sample(rows: pd.DataFrame, task: Task) -> pd.DataFrame:
    return sample_rows(rows, task, int(np.clip(CELLS / rows.shape[1] / max(task.outputs / 3, 1), 1000, 8000)))


def is_ordered(column: pd.Series) -> bool:
    return is_datetime64_any_dtype(column) or (is_numeric_dtype(column) and not is_bool_dtype(column))


def lone_predictions(rows: pd.DataFrame, task: Task, columns: list[str], texts: list[str]) -> dict[str, np.ndarray]:
    """For each column, every row's prediction from that column alone, learned from other rows."""
    outcome = task.as_matrix(task.truth(rows))
    parts = folds(rows, Task(task.target, task.problem, task.measure, task.classes), 3)

    def one(name: str) -> np.ndarray:
        column = rows[name]
        predicted = np.tile(outcome.mean(axis=0), (len(rows), 1))
        if name in texts and task.outputs <= 8:
            return TextScores().fit_transform(as_labels(column).fillna(""), outcome, np.arange(len(rows)))
        ranks = column.rank(method="dense").fillna(0).to_numpy() if is_ordered(column) else None
        for learn, check in parts:
            if ranks is not None and ranks.max() > 30:
                tree = DecisionTreeRegressor(
                    max_leaf_nodes=40, min_samples_leaf=max(len(learn) // 300, 3), random_state=0
                )
                cells = tree.fit(ranks[learn, None], outcome[learn]).apply(ranks[:, None])
            else:
                cells = pd.factorize(column, use_na_sentinel=False)[0]
            sizes = np.bincount(cells[learn], minlength=cells.max() + 1)
            for number, values in enumerate(outcome[learn].T):
                means = (np.bincount(cells[learn], values, len(sizes)) + values.mean() / 10) / (sizes + 0.1)
                predicted[check, number] = means[cells[check]]
        return predicted

    return dict(zip(columns, in_parallel(one, columns), strict=True))


def column_strength(train: pd.DataFrame, task: Task, columns: list[str], texts: list[str]) -> pd.DataFrame:
    """How much each column alone tells of the target, from 0 (nothing) to 1 (everything)."""
    rows = quick_sample(train, task)
    truth = task.truth(rows)
    lone = lone_predictions(rows, task, columns, texts)
    strengths = [(name, skill(task, score(task.standard, truth, predicted))) for name, predicted in lone.items()]
    return pd.DataFrame(strengths, columns=["column", "strength"]).sort_values(
        "strength", ascending=False, ignore_index=True
    )


def ranking_chart(ranking: pd.DataFrame, title: str, label: str) -> Chart:
    is_share = "share" in ranking
    rows = [[name, max(float(value), 0)] for name, value in ranking.head(10).itertuples(index=False)]
    return Chart(mark="bar", title=title, x="Column", y=label, rows=rows, percent=is_share)


def target_chart(rows: pd.DataFrame, task: Task) -> Chart:
    title = f"{task.target} in the rows to learn from"
    if task.classes:
        counts = rows[task.target].value_counts().head(15)
        return Chart(mark="bar", title=title, x=task.target, y="Rows", rows=[[label, n] for label, n in counts.items()])
    sizes, edges = np.histogram(task.truth(rows), 30)
    bars = np.column_stack([(edges[:-1] + edges[1:]) / 2, sizes]).tolist()
    return Chart(mark="histogram", title=title, x=task.target, y="Rows", rows=bars)


def bands(column: pd.Series, most: int) -> pd.Series:
    """The column as a few labelled groups, in their natural order if they have one."""
    if is_ordered(column) and column.nunique() > most:
        groups = column.groupby(np.ceil(column.rank(pct=True) * most))
        shown = (lambda value: f"{value:%Y-%m-%d}") if is_datetime64_any_dtype(column) else _band_edge
        names = groups.apply(lambda part: " to ".join(dict.fromkeys([shown(part.min()), shown(part.max())])))
        labels = groups.ngroup().map(dict(enumerate(names)))
        order = list(dict.fromkeys(names))
    else:
        labels = as_labels(column.map({True: "yes", False: "no"}) if is_bool_dtype(column) else column)
        order = (
            labels[column.sort_values().index].dropna().unique().tolist()
            if is_ordered(column)
            else labels.value_counts().index[:most].tolist()
        )
        labels = labels.where(labels.isin(order) | labels.isna(), "(other)")
    labels = labels.fillna("(missing)")
    return pd.Series(pd.Categorical(labels, list(dict.fromkeys([*order, "(other)", "(missing)"]))), column.index)


def _band_edge(value: float) -> str:
    return f"{value:.0f}" if 1900 <= value <= 2100 else figure(value)  # Years take no thousands mark.


def effect_chart(train: pd.DataFrame, task: Task, column: str) -> Chart:
    """The target's average, or the share of the class that varies most, across the column's values."""
    rows = sample_rows(train, task, 100_000)
    groups = pd.DataFrame(task.as_matrix(task.truth(rows))).groupby(bands(rows[column], 8).array, observed=True)
    means = groups.mean()[groups.size() >= min(10, groups.size().max())]
    shown = 1 if task.problem == "binary" else int(means.std().fillna(0).argmax())
    values = means[shown] if is_ordered(rows[column]) else means[shown].sort_values(ascending=False)
    label = f"Share with {task.target} = {task.classes[shown]}" if task.classes else f"Average {task.target}"
    bars = [[str(band), float(value)] for band, value in values.items()]
    return Chart(mark="bar", title=f"{label}, by {column}", x=column, y=label, rows=bars, percent=bool(task.classes))


def similar_columns(train: pd.DataFrame, task: Task, columns: list[str]) -> pd.DataFrame:
    """Pairs of number columns that rise and fall together almost exactly."""
    numbers = quick_sample(train, task)[columns].select_dtypes("number").iloc[:, :200]
    likeness = numbers.rank().corr(min_periods=20).abs()
    pairs = [(a, b, likeness.at[a, b]) for a, b in combinations(likeness, 2) if likeness.at[a, b] > 0.95]
    return pd.DataFrame(sorted(pairs, key=lambda pair: -pair[2]), columns=["first", "second", "correlation"])


def find_interactions(train: pd.DataFrame, task: Task, columns: list[str]) -> pd.DataFrame:
    """Pairs whose joint groups explain what a model of each column's own effect gets wrong."""
    found: list[tuple[Any, ...]] = []
    if len(columns) > 1:
        rows = quick_sample(train[list(dict.fromkeys([*columns, task.target]))], task)
        shuffled = Task(task.target, task.problem, task.measure, task.classes)
        validation = Validation(rows, plain_features(shuffled, rows, columns), 2)
        checked = rows.iloc[np.concatenate([check for _, check in validation.folds])]
        errors = task.as_matrix(validation.truth) - validation.quick(num_leaves=2, rounds=200, learning_rate=0.3)
        codes = {name: bands(checked[name], 4).cat.codes.to_numpy().astype(int) for name in columns}
        for a, b in combinations(columns, 2):
            gain, cells = _joint_gain(errors, codes[a], codes[b])
            # Noise alone explains about one part in (rows / cells).
            if gain > max(0.01, 3 * cells / len(errors)):
                found.append((a, b, gain))
    return pd.DataFrame(sorted(found, key=lambda pair: -pair[2])[:4], columns=["first", "second", "gain"])


def _joint_gain(errors: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[float, int]:
    def explained(cells: np.ndarray) -> float:
        return sum(np.sum(np.bincount(cells, e) ** 2 / np.bincount(cells).clip(1)) for e in errors.T)

    joint = a * (b.max() + 1) + b
    return (explained(joint) - explained(a) - explained(b)) / (np.sum(errors**2) or np.inf), len(np.unique(joint))
