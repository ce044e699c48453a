"""How a fitted model does on rows that it has never seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stillroom.analysis.model import Blend
from stillroom.analysis.scoring import RARE, decide, naive, score
from stillroom.analysis.task import SEED
from stillroom.core.chart import Chart
from stillroom.core.measures import MEASURES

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
    """The score, where that of as many new rows would fall 95 times in 100, and a naive guess learned from `train`."""
    task = model.task
    truth = task.truth(test)
    predicted = model.predict_values(test)
    guess = naive(task, task.truth(train), len(test))
    # Rows of one group, or of one stretch of time, are alike, so they are drawn together.
    if task.split == "group":
        units = pd.factorize(test[task.by], use_na_sentinel=False)[0]
    elif task.split == "time":
        order = test[task.by].rank(method="first", na_option="top").to_numpy() - 1 if task.by else np.arange(len(test))
        units = (order // max(len(test) // 30, 1)).astype(int)
    else:
        units = np.arange(len(test))
    random = np.random.default_rng(SEED)
    scores = []
    for _ in range(RESAMPLES if len(test) < 20_000 else 60):
        times = np.bincount(random.integers(units.max() + 1, size=units.max() + 1), minlength=units.max() + 1)
        rows = np.repeat(np.arange(len(test)), times[units])
        scores.append(score(task.measure, truth[rows], predicted[rows], model.threshold))
    tested = score(task.measure, truth, predicted, model.threshold)
    # New rows have their own luck, on top of the test rows', which doubles the variance.
    interval = tested + 2**0.5 * (np.quantile(scores, [0.025, 0.975]) - tested)
    interval = interval.clip(
        -np.inf if task.measure == "r2" else 0, 1 if MEASURES[task.measure].higher_is_better else None
    )
    figures: dict[str, Any] = {
        "score": tested,
        "interval": interval.tolist(),
        "baseline": score(task.measure, truth, guess),
        "standard": score(task.standard, truth, predicted, model.threshold),
        "rows": len(test),
        "threshold": model.threshold,
        "by_cost": bool(task.miss_cost),
    }
    plain = "accuracy" if task.classes else "mae"
    figures |= {"plain": score(plain, truth, predicted, model.threshold), "plain_baseline": score(plain, truth, guess)}
    if not task.classes:
        low, high = model.interval(predicted[:, 0])
        figures["covered"] = float(np.mean((low <= truth) & (truth <= high)))
        charts = [*_number_charts(task.target, truth, predicted[:, 0]), _intervals(model, predicted[:, 0])]
        return Evaluation(figures, [chart.model_dump() for chart in charts])
    charts = [_confusion(task.classes, truth, decide(predicted, model.threshold))]
    figures["smallest_class"] = int(np.bincount(truth, minlength=task.outputs).min())
    if task.problem == "binary":
        found = np.cumsum(truth[np.argsort(-predicted[:, 1], kind="stable")])
        gains, *others = _curves(task.classes[1], found)
        charts = [gains, *charts, *others]
        if 0 < truth.mean() < RARE:
            top = max(len(test) // 10, 1)
            figures["rare"] = {"review": top, "found": int(found[top - 1]), "cases": int(found[-1])}
    charts.append(_calibration(task.classes, truth, predicted))
    return Evaluation(figures, [chart.model_dump() for chart in charts])


def _curves(label: str, found: np.ndarray) -> list[Chart]:
    """`found` counts the cases met so far, going through the rows from the likeliest down."""
    seen = np.unique(np.linspace(1, len(found), 100).astype(int))
    hits = found[seen - 1]
    cases = max(found[-1], 1)
    name = f"Share of “{label}” found"
    reviewed = seen / len(found)
    recall = hits / cases
    alarms = (seen - hits) / max(len(found) - cases, 1)

    def line(title: str, x: str, y: str, across: np.ndarray, up: np.ndarray, **options: Any) -> Chart:
        return Chart(
            mark="line", title=title, x=x, y=y, rows=np.column_stack([across, up]).tolist(), percent=True, **options
        )

    chance = {"reference": "diagonal", "reference_label": "In random order"}
    # The first few rows are too few for a share.
    steady = seen >= min(10, len(found))
    return [
        line(
            "Going through the test rows, likeliest first",
            "Share of rows reviewed",
            name,
            np.r_[0, reviewed],
            np.r_[0, recall],
            **chance,
        ),
        line(
            "Cases found against false alarms (ROC)",
            "Share of the others flagged",
            name,
            np.r_[0, alarms],
            np.r_[0, recall],
            **chance,
        ),
        line(
            "How often a flag is right (precision and recall)",
            name,
            "Flags that are right",
            recall[steady],
            (hits / seen)[steady],
        ),
        line(
            "How much richer in cases than a random pick (lift)",
            "Share of rows reviewed",
            "Of the usual rate",
            reviewed[steady],
            (recall / reviewed)[steady],
        ),
    ]


def _calibration(classes: list[str], truth: np.ndarray, predicted: np.ndarray) -> Chart:
    """Chart how often the probabilities come true. With many classes, it takes each row's likeliest."""
    named = np.ones(len(truth), int) if len(classes) == 2 else predicted.argmax(axis=1)
    said = predicted[np.arange(len(truth)), named]
    bands = np.array_split(np.argsort(said, kind="stable"), int(np.clip(len(truth) // 40, 1, 10)))
    return Chart(
        mark="line", title="Do its probabilities come true? (calibration)", x="Probability given", y="Came true",
        rows=[[said[band].mean(), np.mean(truth[band] == named[band])] for band in bands],
        percent=True, reference="diagonal", reference_label="Exactly",
    )  # fmt: skip


def _intervals(model: Blend, predicted: np.ndarray) -> Chart:
    at = np.unique(np.quantile(predicted, np.linspace(0.02, 0.98, 25)))
    rows = np.column_stack([at, at, *model.interval(at)]).tolist()
    title = "Where 8 in 10 true values should lie (prediction interval)"
    return Chart(mark="band", title=title, x="Predicted", y=f"Actual {model.task.target}", rows=rows)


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
