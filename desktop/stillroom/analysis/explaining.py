"""What a fitted model does with each column, where it fails, and why it says what it does of one row."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype

from stillroom.analysis.explore import bands, is_ordered
from stillroom.analysis.model import Blend
from stillroom.analysis.scoring import decide, loss
from stillroom.analysis.task import SEED, Task, as_labels, sample_rows
from stillroom.core.chart import Chart
from stillroom.core.digits import to_digits
from stillroom.core.wording import figure, shortened

FEWEST_IN_A_GROUP = 20
REASONS = 3


def _predict_each(model: Blend, tables: list[pd.DataFrame]) -> np.ndarray:
    return np.array(np.split(model.predict_values(pd.concat(tables, ignore_index=True)), len(tables)))


def _with(rows: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    rows = rows.copy()
    rows[name] = values
    return rows


def _shown(column: pd.Series) -> pd.Series:
    if is_datetime64_any_dtype(column):
        column = column.dt.strftime("%Y-%m-%d")
    elif is_ordered(column):
        column = column.map(
            lambda value: f"{value:.0f}" if 1900 <= value <= 2100 else figure(value), na_action="ignore"
        )
    return (
        as_labels(column.map({True: "yes", False: "no"}) if is_bool_dtype(column) else column)
        .fillna("missing")
        .map(shortened)
    )


def importance(model: Blend, test: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """How much worse the model gets when a column is shuffled, as a share of that harm over all `columns`."""
    task = model.task
    rows = sample_rows(test, task, max(8000 // len(columns), 300))
    order = np.random.default_rng(SEED).permutation(len(rows))
    parts = _predict_each(model, [rows, *(_with(rows, name, rows[name].array.take(order)) for name in columns)])
    losses = np.array([loss(task, task.truth(rows), part) for part in parts])
    harm = (losses[1:] - losses[0]).clip(0)
    ranking = pd.DataFrame({"column": columns, "share": harm / (harm.sum() or 1)})
    return ranking.sort_values("share", ascending=False, ignore_index=True)


def _class_name(task: Task, label: str) -> str:
    """A bare number would read as the chance itself."""
    return f"{task.target} = {label}" if label.isdecimal() else label


def direction_charts(model: Blend, test: pd.DataFrame, columns: list[str]) -> list[Chart]:
    """The average prediction if every row had one value of a column, and all else stayed (partial dependence)."""
    task = model.task
    rows = sample_rows(test, model.task, 100)
    charts = []
    for name in columns:
        known = test[name].dropna()
        counts = test[name].value_counts()
        if is_ordered(known) and len(known):
            values = known.sort_values().iloc[(np.linspace(0.05, 0.95, 6) * len(known)).astype(int)].drop_duplicates()
        else:
            values = pd.Series(counts.index[counts >= 5][:6])
        if len(values) < 2:
            continue
        means = _predict_each(model, [_with(rows, name, pd.array([v] * len(rows), known.dtype)) for v in values]).mean(
            axis=1
        )
        shown = 1 if task.problem == "binary" else int(means.std(axis=0).argmax())
        label = f"Chance of {_class_name(task, task.classes[shown])}" if task.classes else f"Predicted {task.target}"
        bars = list(dict(zip(_shown(values), means[:, shown].tolist(), strict=True)).items())
        bars = bars if is_ordered(known) else sorted(bars, key=lambda bar: -bar[1])
        title = f"{label} as {name} changes"
        charts.append(
            Chart(
                mark="bar", title=title, x=name, y=label, rows=[list(bar) for bar in bars], percent=bool(task.classes)
            )
        )
    return charts


def worst_groups(model: Blend, test: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """For each column, the group whose error most clearly exceeds the usual: the share of mistakes, or the miss."""
    rows = sample_rows(test, model.task, 10_000)
    truth = model.task.truth(rows)
    predicted = model.predict_values(rows)
    errors = pd.Series(
        decide(predicted, model.threshold) != truth if model.task.classes else np.abs(predicted[:, 0] - truth)
    )
    found = []
    for name in columns:
        groups = errors.groupby(bands(rows[name], 5).array, observed=True).agg(["size", "mean"])
        # Among so many groups, some look bad by chance.
        clear = (groups["mean"] - errors.mean()) * groups["size"] ** 0.5 > 2.5 * errors.std()
        for group, (size, mean) in groups[clear & (groups["size"] >= FEWEST_IN_A_GROUP)].nlargest(1, "mean").iterrows():
            found.append((name, group, int(size), mean, errors.mean()))
    table = pd.DataFrame(found, columns=["column", "group", "rows", "error", "usual error"])
    return table.sort_values("error", ascending=False, ignore_index=True).head(5)


def _pushes(model: Blend, rows: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """For each column and row, how far the prediction is above its average with the column's usual values.

    For classes it is the chance of the one looked for, or with more than two, of the predicted one.
    """
    others = [(name, value) for name in columns for value in dict.fromkeys(model.usual_[name])]
    tables = [_with(rows, name, pd.array([value] * len(rows), _open_type(rows[name]))) for name, value in others]
    parts = _predict_each(model, [rows, *tables])
    own, *changed = parts[:, np.arange(len(rows)), 1 if model.task.problem == "binary" else parts[0].argmax(axis=1)]
    found = dict(zip(others, changed, strict=True))
    pushes = np.array([own - np.mean([found[name, value] for value in model.usual_[name]], axis=0) for name in columns])
    return pushes.round(3) + 0.0 if model.task.classes else pushes


def _open_type(column: pd.Series) -> Any:
    return float if pd.api.types.is_numeric_dtype(column) and not is_bool_dtype(column) else column.dtype


def reasons(model: Blend, rows: pd.DataFrame, columns: list[str]) -> list[str]:
    """For each row, the values that move its prediction most."""
    texts = []
    for start in range(0, len(rows), 2000):
        part = rows[start : start + 2000]
        values = [_shown(part[name]).tolist() for name in columns]
        for row, pushes in enumerate(_pushes(model, part, columns).T):
            largest = [n for n in np.argsort(-abs(pushes))[:REASONS] if abs(pushes[n]) > 0.1 * abs(pushes).max()]
            sizes = {
                n: f"{to_digits(abs(pushes[n]) * 100, 2)} points" if model.task.classes else figure(abs(pushes[n]))
                for n in largest
            }
            texts.append(
                "; ".join(
                    f"{columns[n]} is {values[n][row]}: {'up' if pushes[n] > 0 else 'down'} {sizes[n]}" for n in largest
                )
            )
    return texts


def explain_row(model: Blend, row: pd.DataFrame, columns: list[str]) -> dict[str, Any]:
    task = model.task
    prediction = model.predict(row).iloc[0].to_dict()
    about = task.target
    if task.classes:
        label = task.classes[1] if task.outputs == 2 else prediction["prediction"]
        about = f"the chance of {_class_name(task, label)}"
    pushes = zip(columns, _pushes(model, row, columns)[:, 0].tolist(), strict=True)
    bars = [
        [f"{name}: {_shown(row[name]).iloc[0]}", push] for name, push in sorted(pushes, key=lambda pair: -abs(pair[1]))
    ]
    chart = Chart(
        mark="bar",
        title="Why",
        x="Value",
        y=f"Change in {about}",
        rows=bars,
        percent=bool(task.classes),
        note="Each bar compares the value with the column’s usual ones, with all else unchanged.",
    )
    return prediction | {"chart": chart.model_dump()}
