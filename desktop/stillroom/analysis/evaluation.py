"""How a fitted model does on rows that it has never seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stillroom.analysis.model import Blend
from stillroom.analysis.scoring import RARE, decide, loss, naive, score
from stillroom.analysis.task import SEED, sample_rows
from stillroom.core.chart import Chart

RESAMPLES = 400
MOST_POINTS = 1500


@dataclass
class Evaluation:
    figures: dict[str, Any]
    charts: list[dict[str, Any]]

    def chart(self, number: int) -> Chart:
        return Chart.model_validate(self.charts[number])

    def all_charts(self) -> list[Chart]:
        return [self.chart(number) for number in range(len(self.charts))]


def evaluate(model: Blend, train: pd.DataFrame, test: pd.DataFrame) -> Evaluation:
    """The score with a 95% bootstrap interval, beside a naive guess learned from `train`."""
    task = model.task
    truth, predicted = task.truth(test), model.predict_values(test)
    guess = naive(task, task.truth(train), len(test))
    # Rows of one group, or of one stretch of time, are alike, so they are drawn together.
    if task.split == "group":
        units = pd.factorize(test[task.by], use_na_sentinel=False)[0]
    elif task.split == "time":
        order = test[task.by].rank(method="first", na_option="top").to_numpy() - 1 if task.by else np.arange(len(test))
        units = (order // max(len(test) // 30, 1)).astype(int)
    else:
        units = np.arange(len(test))
    random, scores = np.random.default_rng(SEED), []
    for _ in range(RESAMPLES if len(test) < 20_000 else 60):
        times = np.bincount(random.integers(units.max() + 1, size=units.max() + 1), minlength=units.max() + 1)
        rows = np.repeat(np.arange(len(test)), times[units])
        scores.append(score(task.measure, truth[rows], predicted[rows], model.threshold))
    figures = {
        "score": score(task.measure, truth, predicted, model.threshold),
        "interval": np.quantile(scores, [0.025, 0.975]).tolist(),
        "baseline": score(task.measure, truth, guess),
        "standard": score(task.standard, truth, predicted, model.threshold),
        "rows": len(test),
        "threshold": model.threshold,
        "by_cost": bool(task.miss_cost),
    }
    plain = "accuracy" if task.classes else "mae"
    figures |= {"plain": score(plain, truth, predicted, model.threshold), "plain_baseline": score(plain, truth, guess)}
    if not task.classes:
        return Evaluation(
            figures, [chart.model_dump() for chart in _number_charts(task.target, truth, predicted[:, 0])]
        )
    charts = [_confusion(task.classes, truth, decide(predicted, model.threshold))]
    figures["smallest_class"] = int(np.bincount(truth, minlength=task.outputs).min())
    if task.problem == "binary":
        found = np.cumsum(truth[np.argsort(-predicted[:, 1], kind="stable")])
        charts.insert(0, _gains(task.classes[1], found))
        if 0 < truth.mean() < RARE:
            top = max(len(test) // 10, 1)
            figures["rare"] = {"review": top, "found": int(found[top - 1]), "cases": int(found[-1])}
    return Evaluation(figures, [chart.model_dump() for chart in charts])


def _gains(label: str, found: np.ndarray) -> Chart:
    places = np.unique(np.linspace(0, len(found) - 1, 100).astype(int))
    rows = [[0.0, 0.0], *([(place + 1) / len(found), found[place] / max(found[-1], 1)] for place in places)]
    return Chart(
        mark="line", title="Going through the test rows, likeliest first", x="Share of rows reviewed",
        y=f"Share of “{label}” found", rows=rows, percent=True, reference="diagonal", reference_label="In random order",
    )  # fmt: skip


def _confusion(classes: list[str], truth: np.ndarray, decided: np.ndarray) -> Chart:
    shown = np.sort(np.argsort(-np.bincount(truth, minlength=len(classes)), kind="stable")[:12])
    rows = [[classes[b], classes[a], int(np.sum((truth == a) & (decided == b)))] for a in shown for b in shown]
    return Chart(
        mark="heatmap", title="What it predicted for the test rows", x="Predicted", y="Actual", color="Rows", rows=rows
    )


def _number_charts(target: str, truth: np.ndarray, predicted: np.ndarray) -> list[Chart]:
    points = np.column_stack([truth, predicted])[:: len(truth) // MOST_POINTS + 1].tolist()
    sizes, edges = np.histogram(predicted - truth, 30)
    bars = np.column_stack([(edges[:-1] + edges[1:]) / 2, sizes]).tolist()
    return [
        Chart(
            mark="point", title="Predicted against actual, on the test rows", x=f"Actual {target}", y="Predicted",
            rows=points, reference="diagonal", reference_label="A perfect prediction",
        ),
        Chart(mark="histogram", title="Its errors on the test rows", x="Predicted minus actual", y="Rows", rows=bars),
    ]  # fmt: skip


def importance(model: Blend, test: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """How much worse the model gets when a column is shuffled, as a share of that harm over all `columns`."""
    task = model.task
    rows = sample_rows(test, task, max(8000 // len(columns), 300))
    order = np.random.default_rng(SEED).permutation(len(rows))
    copies = [rows.copy() for _ in columns]
    for name, copy in zip(columns, copies, strict=True):
        copy[name] = rows[name].array.take(order)
    parts = np.split(model.predict_values(pd.concat([rows, *copies], ignore_index=True)), len(columns) + 1)
    losses = np.array([loss(task, task.truth(rows), part) for part in parts])
    harm = (losses[1:] - losses[0]).clip(0)
    ranking = pd.DataFrame({"column": columns, "share": harm / (harm.sum() or 1)})
    return ranking.sort_values("share", ascending=False, ignore_index=True)
