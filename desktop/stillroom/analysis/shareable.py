"""A coarser copy of a model, fit to leave the computer without the rows.

It has the model's settings and none of what the model learned. It is fitted to pooled training rows and tested on the
test rows, so its score is its own.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from stillroom.analysis.evaluation import evaluate
from stillroom.analysis.explaining import direction_charts, importance
from stillroom.analysis.explore import ranking_chart
from stillroom.analysis.features import Features
from stillroom.analysis.model import Blend, usual_values
from stillroom.analysis.pooling import Things
from stillroom.analysis.search import margin_of
from stillroom.analysis.task import Task, sample_rows
from stillroom.core.chart import Chart
from stillroom.core.provenance import FEWEST
from stillroom.core.runs import leading_columns
from stillroom.core.wording import named, quoted

MOST_ROWS = 30_000
COLUMN_LISTS = ("numbers", "categories", "dates", "texts", "numbers_in_text", "codes")


def fit_shareable(
    model: Blend,
    train: pd.DataFrame,
    test: pd.DataFrame,
    *,
    things: list[str],
    without: list[str],
    weighed: list[str],
) -> tuple[Blend | None, dict[str, Any]]:
    """The copy, with its figures and charts. Where there can be none, the second says why under "fault".

    `things` are the columns that identify or name people or things. The copy does `without` some columns and
    formulas, and its reliance is worked out for the `weighed` columns.
    """
    task = model.task
    train, test = (sample_rows(rows, task, MOST_ROWS) for rows in (train, test))
    learned_from = Things(train, task, things)
    tested_on = Things(test, task, things)
    copy = _unfitted(model, without, list(train.columns))
    columns = copy.columns(list(train.columns))
    if min(learned_from.count, tested_on.count) < FEWEST:
        few = [name for name in things if min(train[name].nunique(), test[name].nunique()) < FEWEST]
        going_by = f", going by {named(few)}" if few else ""
        return None, {"fault": f"It was fitted or tested on fewer than {FEWEST} people or things{going_by}."}
    if not all(learned_from.are_enough(task.truth(train) == number) for number in range(len(task.classes or []))):
        return None, {"fault": f"Fewer than {FEWEST} people or things have one of the values of {quoted(task.target)}."}
    if not columns:
        return None, {"fault": "It reads only columns that tell who or what each row is about."}

    pooled = train.copy()
    if not task.classes:
        pooled[task.target] = learned_from.pooled_column(train[task.target])
    copy.fit(pooled, learned_from)
    for name in columns:
        pooled[name] = learned_from.pooled_column(train[name])
    copy.usual_ = {name: usual_values(pooled[name]) for name in columns}

    truth = task.truth(test)
    predicted = copy.predict_values(test)
    if not task.classes:
        bands = tested_on.runs(predicted[:, 0], int(np.clip(len(test) // 120, 1, 25)))
        copy.margins = [margin_of(truth[band], predicted[band, 0]) for band in bands]
    figures = evaluate(copy, train, test).figures
    if figures.get("rare", {}).get("found", 0) < FEWEST:
        figures.pop("rare", None)
    ranking = importance(copy, test, [name for name in weighed if name in columns] or columns)
    reliance = dict(ranking.itertuples(index=False))
    # The bars are labelled with values of these rows, so they have to be the pooled ones.
    directions = direction_charts(copy, pooled, leading_columns(reliance))
    charts = {
        "evaluation": [_bands_chart(task, truth, predicted, tested_on)],
        "reliance": [ranking_chart(ranking, "What the model relies on", "Share of the harm when shuffled")],
        "directions": directions,
    }
    _forget_the_split(copy)
    return copy, {
        "columns": columns,
        "figures": figures,
        "reliance": reliance,
        "charts": {name: [chart.model_dump() for chart in some] for name, some in charts.items()},
    }


def _unfitted(model: Blend, without: list[str], all_columns: list[str]) -> Blend:
    """The model's settings, with each learner once and not once for each seed."""
    members: list[Pipeline] = []
    weights: list[float] = []
    for (features, learner), weight in zip(model.members, model.weights, strict=True):
        if learner.seed:
            weights[-1] += weight
        else:
            members.append(
                Pipeline([("features", _narrowed(features, without, all_columns)), ("learner", clone(learner))])
            )
            weights.append(weight)
    return Blend(model.task, members, weights, model.threshold, model.sharpness)


def _narrowed(features: Features, without: list[str], all_columns: list[str]) -> Features:
    """The encoder's reading of a text is left out too, as its weights cannot be pooled."""
    lists: dict[str, Any] = {
        key: [name for name in getattr(features, key) or [] if name not in without] for key in COLUMN_LISTS
    }
    formulas = [
        formula
        for formula in features.formulas or []
        if formula not in without
        and Features(features.task, formulas=[formula]).columns(all_columns).isdisjoint(without)
    ]
    coordinates = features.coordinates if set(features.coordinates or []).isdisjoint(without) else None
    return Features(features.task, **lists, formulas=formulas, coordinates=coordinates, clip=features.clip)


def _forget_the_split(model: Blend) -> None:
    """The column that the rows were split by may be one that the shared copy hides."""
    task = replace(model.task, split="random", by=None)
    for part in (model, *model.features_, *(member[0] for member in model.members)):
        part.task = task


def _bands_chart(task: Task, truth: np.ndarray, predicted: np.ndarray, things: Things) -> Chart:
    """What it predicted and what came true, averaged over bands of the test rows."""
    if task.classes:
        classes = np.ones(len(truth), int) if task.problem == "binary" else predicted.argmax(axis=1)
        said = predicted[np.arange(len(truth)), classes]
        came = truth == classes
    else:
        said = predicted[:, 0]
        came = truth
    bands = things.runs(said, int(np.clip(len(truth) // 20, 1, 10)))
    return Chart(
        mark="line",
        title="Predicted against actual, in bands of the test rows",
        x="Probability given" if task.classes else "Predicted",
        y="Came true" if task.classes else f"Actual {task.target}",
        rows=[[said[band].mean(), came[band].mean()] for band in bands],
        percent=bool(task.classes),
        reference="diagonal",
        reference_label="Exactly",
    )
