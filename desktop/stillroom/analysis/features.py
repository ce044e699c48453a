"""From a table's columns to what learners take. All that is learned here is learned from training rows alone."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import Ridge

from stillroom.analysis.columns import NUMBER_IN_TEXT
from stillroom.analysis.encoders import CategoryMeans, MeaningScores, NeighbourMeans, TextScores
from stillroom.analysis.pooling import Things
from stillroom.analysis.task import Task, as_labels, units_of

MOST_LEVELS = 60
MANY_LEVELS = 12
MOST_DATE_GAPS = 4
MEANS, RESIDUALS = "means", "residuals"
"""Start the names of the two readings of a category with many values. A learner takes one of them."""
CODE_STARTS = [rf"(?s)^((?:[\s_./-]*(?:[^\s\d_./-]+|\d+)){{1,{parts}}}).*" for parts in (1, 2)]


class Features(TransformerMixin, BaseEstimator):
    """Gives a frame of floats and categories. Gaps stay gaps, and a category never seen counts as a rare one.

    `codes` are values made of parts, such as a make and a model, whose first parts are categories too.
    `texts` are read by their words, and `meanings` by the encoder. `formulas` are row-wise SQL.
    `clip` holds numbers within the range of nearly all training rows.
    """

    def __init__(
        self,
        task: Task,
        *,
        numbers: list[str] | None = None,
        categories: list[str] | None = None,
        dates: list[str] | None = None,
        texts: list[str] | None = None,
        numbers_in_text: list[str] | None = None,
        codes: list[str] | None = None,
        meanings: list[str] | None = None,
        coordinates: list[str] | None = None,
        formulas: list[str] | None = None,
        clip: bool = False,
    ) -> None:
        self.task = task
        self.numbers = numbers
        self.categories = categories
        self.dates = dates
        self.texts = texts
        self.numbers_in_text = numbers_in_text
        self.coordinates = coordinates
        self.formulas = formulas
        self.clip = clip
        self.codes, self.meanings = codes, meanings

    def fit(self, rows: pd.DataFrame, truth: np.ndarray) -> "Features":
        self.fit_transform(rows, truth)
        return self

    def fit_transform(self, rows: pd.DataFrame, truth: np.ndarray, things: Things | None = None) -> pd.DataFrame:
        """What is learned from the target is worked out for each row without that row.

        With the rows' `things`, it keeps no number, category, word or place that only a few of them have.
        """
        numbers, labels = self._row_wise(rows)
        if things:
            numbers = [things.pooled_numbers(values) for values in numbers]
            labels = [things.pooled_labels(values) for values in labels]
        outcome = self.task.as_matrix(truth)[:, 1 if self.task.problem == "binary" else 0 :]
        self.limits_ = [
            np.nanquantile(n, [0.005, 0.995]) if self.clip and np.isfinite(n).any() else None for n in numbers
        ]
        counts = [column.value_counts() for column in labels]
        self.levels_ = [count.index[count > 1][:MOST_LEVELS].tolist() for count in counts]
        self.means_ = [CategoryMeans() if len(count) > MANY_LEVELS else None for count in counts]
        self.residuals_ = [means and CategoryMeans() for means in self.means_]
        self.scores_ = [*(TextScores() for _ in self.texts or []), *(MeaningScores() for _ in self.meanings or [])]
        self.neighbours_ = NeighbourMeans() if self.coordinates else None
        units = units_of(rows, self.task) if self.task.split == "group" else np.arange(len(rows))
        plain = [label for label, means in zip(labels, self.means_, strict=True) if not means]
        left = _unexplained(outcome, numbers, plain) if any(self.means_) else outcome
        learned = [
            (name, encoder.fit_transform(values, left if name == RESIDUALS else outcome, units, things))
            for name, encoder, values in self._encoded(rows, labels)
        ]
        return self._frame(numbers, labels, learned)

    def transform(self, rows: pd.DataFrame) -> pd.DataFrame:
        numbers, labels = self._row_wise(rows)
        learned = [(name, encoder.transform(values)) for name, encoder, values in self._encoded(rows, labels)]
        return self._frame(numbers, labels, learned)

    def columns(self, among: list[str]) -> set[str]:
        """The columns that it reads."""
        from stillroom.tables.expressions import check_expression

        lists = (
            self.numbers,
            self.categories,
            self.dates,
            self.texts,
            self.numbers_in_text,
            self.codes,
            self.meanings,
            self.coordinates,
        )
        return set().union(*filter(None, lists), *(check_expression(f, among).columns for f in self.formulas or []))

    def _encoded(self, rows: pd.DataFrame, labels: list[pd.Series]) -> list[tuple[str, Any, Any]]:
        """Each encoder, between the name of what it makes and what it reads."""
        found: list[tuple[str, Any, Any]] = [
            (name, encoder, column)
            for name, encoders in ((MEANS, self.means_), (RESIDUALS, self.residuals_))
            for encoder, column in zip(encoders, labels, strict=True)
            if encoder
        ]
        read = [*(self.texts or []), *(self.meanings or [])]
        found += [("text", encoder, _text(rows[name])) for encoder, name in zip(self.scores_, read, strict=True)]
        return found + (
            [("nearby", self.neighbours_, rows[self.coordinates].to_numpy(float))] if self.neighbours_ else []
        )

    def _row_wise(self, rows: pd.DataFrame) -> tuple[list[np.ndarray], list[pd.Series]]:
        numbers = [rows[name] for name in self.numbers or []]
        labels = [_text(rows[name]) for name in self.categories or []]
        days = [(rows[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in self.dates or []]
        for name, day in zip(self.dates or [], days, strict=True):
            when = rows[name].dt
            numbers += [day, when.month, when.dayofweek, when.day, when.dayofyear, day % 1 * 24]
        numbers += [a - b for a, b in combinations(days[:MOST_DATE_GAPS], 2)]
        for text in (_text(rows[name]) for name in self.texts or []):
            numbers += [text.str.len(), *(text.str.count(pattern) for pattern in (r"\s+", r"\d", "[A-Z]"))]
        for name in self.numbers_in_text or []:
            found = _text(rows[name]).str.extract(rf"{NUMBER_IN_TEXT}(?:[^\d]+{NUMBER_IN_TEXT})?")
            numbers += [pd.to_numeric(found[part].str.replace(",", ""), errors="coerce") for part in found]
        for name in self.codes or []:
            labels += [_text(rows[name]).str.replace(start, r"\1", regex=True) for start in CODE_STARTS]
        for _, values in formula_values(rows, self.formulas or []).items():
            is_number = pd.api.types.is_numeric_dtype(values)
            (numbers if is_number else labels).append(values if is_number else _text(values))
        floats = [values.to_numpy(float, na_value=np.nan) for values in numbers]
        return [np.where(np.abs(values) < 1e30, values, np.nan) for values in floats], labels

    def _frame(
        self, numbers: list[np.ndarray], labels: list[pd.Series], learned: list[tuple[str, np.ndarray]]
    ) -> pd.DataFrame:
        columns: list[Any] = [
            n if limit is None else n.clip(*limit) for n, limit in zip(numbers, self.limits_, strict=True)
        ]
        for column, levels in zip(labels, self.levels_, strict=True):
            codes = pd.Index(levels, dtype="str").get_indexer(column) + 1
            columns.append(pd.Categorical.from_codes(codes, range(len(levels) + 1)))
        named = [*(("column", column) for column in columns), *((n, each) for n, block in learned for each in block.T)]
        return pd.DataFrame({f"{name} {number}": column for number, (name, column) in enumerate(named)}, copy=False)


def _unexplained(outcome: np.ndarray, numbers: list[np.ndarray], labels: list[pd.Series]) -> np.ndarray:
    """What a straight line through the other columns leaves over. For a category never seen, that is simply 0."""
    ranks = [pd.Series(values).rank(pct=True).fillna(0.5) for values in numbers]
    inputs = np.column_stack(
        [
            np.zeros(len(outcome), np.float32),
            *(each.to_numpy(np.float32) for each in (*ranks, *map(pd.get_dummies, labels))),
        ]
    )
    outcome = np.log1p(outcome) if outcome.min() >= 0 and outcome.max() > 1 else outcome
    every = len(outcome) // 50_000 + 1
    return outcome - Ridge().fit(inputs[::every].astype(float), outcome[::every]).predict(inputs).reshape(outcome.shape)


def _text(column: pd.Series) -> pd.Series:
    return as_labels(column).fillna("")


def rows_where(rows: pd.DataFrame, condition: str) -> pd.DataFrame:
    return rows[formula_values(rows, [condition])["f0"].fillna(False).to_numpy(bool)]


def formula_values(rows: pd.DataFrame, formulas: list[str]) -> pd.DataFrame:
    """A row where a formula fails, such as by the logarithm of zero, gets a gap, so new rows can always be scored."""
    if not formulas:
        return pd.DataFrame()
    from stillroom.tables.engine import connect
    from stillroom.tables.expressions import check_expression

    checked = [check_expression(formula, list(rows.columns)) for formula in formulas]
    with connect() as database:
        database.register("rows", rows[sorted({name for expression in checked for name in expression.columns})])
        return database.sql(
            f"SELECT {', '.join(f'TRY({e.sql}) AS f{i}' for i, e in enumerate(checked))} FROM rows"
        ).df()
