"""Pooling values, so that nothing learned from them describes only a few people or things."""

import numpy as np
import pandas as pd
from scipy import sparse

from stillroom.analysis.task import Task, numbered, units_of
from stillroom.core.provenance import FEWEST

MOST_RUNS = 1000
"""A column of numbers is pooled into no more values than this, which is finer than any learner needs."""


class Things:
    """Whose each row is. A group of rows has as many things as the column in which it has the fewest.

    Copies of a row count once, and so does each group of a split by group. A row with no name is its own thing.
    """

    def __init__(self, rows: pd.DataFrame, task: Task, columns: list[str]) -> None:
        self._numberings = [units_of(rows, task), *(numbered(rows[name]) for name in columns)]
        self.count = min(len(np.unique(numbers)) for numbers in self._numberings)
        largest = (np.sort(np.bincount(numbers))[-(FEWEST - 1) :] for numbers in self._numberings)
        self.enough_rows = max(int(sizes.sum()) for sizes in largest) + 1
        """So many rows are of enough things, whichever rows they are."""

    def are_enough(self, chosen: np.ndarray) -> bool:
        """`chosen` is a mask or the places of some rows."""
        return all(len(set(numbers[chosen].tolist())) >= FEWEST for numbers in self._numberings)

    def common_columns(self, matrix: sparse.csr_matrix) -> np.ndarray:
        """Which columns have an entry in the rows of enough things."""
        common = np.ones(matrix.shape[1], bool)
        for numbers in self._numberings:
            owners = sparse.csr_matrix((np.ones(len(numbers)), (numbers, np.arange(len(numbers)))))
            common &= np.bincount((owners @ matrix).indices, minlength=matrix.shape[1]) >= FEWEST
        return common

    def runs(self, values: np.ndarray, most: int = MOST_RUNS) -> list[np.ndarray]:
        """The places of the known values from low to high, in runs of enough things. Equal values stay together."""
        order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
        if not self.are_enough(order):
            return []
        ordered = values[order]
        evenly = np.linspace(0, len(order), min(most, len(order)) + 1)[1:].astype(int)
        starts = [0]
        for end in np.unique(np.searchsorted(ordered, ordered[evenly - 1], side="right")):
            if self.are_enough(order[starts[-1] : end]):
                starts.append(end)
        return np.split(order, starts[1:-1])  # What is left over joins the last run.

    def pooled_numbers(self, values: np.ndarray) -> np.ndarray:
        """Each number as the average of its run. Gaps that too few things have are filled."""
        pooled = np.full(len(values), np.nan)
        runs = self.runs(values)
        for run in runs:
            is_one_value = values[run[0]] == values[run[-1]]
            pooled[run] = values[run[0]] if is_one_value else values[run].mean()
        gaps = np.isnan(pooled)
        if runs and not self.are_enough(gaps):
            pooled[gaps] = np.nanmedian(pooled)
        return pooled

    def pooled_labels(self, labels: pd.Series) -> pd.Series:
        """Labels that too few things have become gaps. If even those are too few, they join the commonest label."""
        codes, levels = pd.factorize(labels, use_na_sentinel=False)
        uses = sparse.csr_matrix((np.ones(len(codes)), (np.arange(len(codes)), codes)), (len(codes), len(levels)))
        is_rare = ~self.common_columns(uses)[codes]
        pooled = labels.mask(is_rare)
        if pooled.notna().any() and not self.are_enough(pooled.isna().to_numpy()):
            return pooled.fillna(pooled.mode().iloc[0])
        return pooled

    def pooled_column(self, column: pd.Series) -> pd.Series:
        """A column of any type."""
        if pd.api.types.is_datetime64_any_dtype(column):
            seconds = ((column - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy(float)
            return pd.Series(pd.to_datetime(self.pooled_numbers(seconds).round(), unit="s"), column.index)
        if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
            return pd.Series(self.pooled_numbers(column.to_numpy(float, na_value=np.nan)), column.index)
        return self.pooled_labels(column)
