"""What is predicted, and how rows are split so that no score is flattered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stillroom.core.measures import MEASURES_FOR, Problem

SEED = 0
Fold = tuple[np.ndarray, np.ndarray]


@dataclass
class Task:
    target: str
    problem: Problem
    measure: str
    classes: list[str] | None = None
    """With two, the second is the one looked for."""
    split: str = "random"
    by: str | None = None
    """The column of times or groups."""
    miss_cost: float | None = None
    """How many false alarms one missed case is worth."""

    @property
    def standard(self) -> str:
        return MEASURES_FOR[self.problem][0]

    @property
    def outputs(self) -> int:
        return len(self.classes) if self.classes else 1

    def truth(self, rows: pd.DataFrame) -> np.ndarray:
        """Numbers, or each row's place in `classes`."""
        if self.classes:
            return pd.Index(self.classes).get_indexer(rows[self.target])
        return rows[self.target].to_numpy(float)

    def as_matrix(self, truth: np.ndarray) -> np.ndarray:
        """Truth in the shape of predictions: a column for each class, or one for the number."""
        return np.eye(self.outputs)[truth] if self.classes else truth[:, None]


def as_labels(column: pd.Series) -> pd.Series:
    """Values as text. Whole numbers have no ".0", even where gaps made pandas hold them as floats."""
    if pd.api.types.is_float_dtype(column):
        return column.map(lambda value: f"{value:.15g}", na_action="ignore").astype("str")
    return column.astype("str")


def hold_out(rows: pd.DataFrame, task: Task) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Four fifths to learn from, and a fifth that nothing looks at until the last stage."""
    if task.split == "time":
        times = _time_ranks(rows, task)
        test = times >= min(max(np.quantile(times, 0.8), times.min() + 1), times.max())
    else:
        test = _hands(rows, task, 5) == 2  # The third hand: a class of one or two rows stays whole for learning.
    train = rows[~test]
    if task.classes and train[task.target].nunique() < 2:
        raise ValueError(f"With a split by {task.split}, the rows to learn from all have the same outcome.")
    return train.reset_index(drop=True), rows[test].reset_index(drop=True)


def folds(rows: pd.DataFrame, task: Task, count: int) -> list[Fold]:
    """Rows to learn from and rows to check on. In time order, each fold checks on what came after it."""
    if task.split == "time":
        times = _time_ranks(rows, task)
        edges = [*np.quantile(times, np.linspace(0.4, 1, count + 1)[:-1]), np.inf]
        masks = [(times < edges[i], (times >= edges[i]) & (times < edges[i + 1])) for i in range(count)]
    else:
        hands = _hands(rows, task, count)
        masks = [(hands != hand, hands == hand) for hand in range(count)]
    truth = task.truth(rows)
    usable = [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in masks if b.any() and len(np.unique(truth[a])) > 1]
    if not usable:
        raise ValueError("The outcome varies in too few rows to check a model on.")
    return usable


def sample_rows(rows: pd.DataFrame, task: Task, most: int) -> pd.DataFrame:
    """At most about `most` rows in their order, always with some of each class."""
    if len(rows) <= most:
        return rows
    draw = pd.Series(np.random.default_rng(SEED).random(len(rows)))
    chosen = draw < most / len(rows)
    if task.classes:
        chosen |= draw.groupby(task.truth(rows)).rank() <= 10
    return rows[chosen.to_numpy()].reset_index(drop=True)


def _time_ranks(rows: pd.DataFrame, task: Task) -> np.ndarray:
    return rows[task.by].rank(method="min", na_option="top").to_numpy() if task.by else np.arange(len(rows))


def numbered(column: pd.Series) -> np.ndarray:
    """Equal values share a number, and each gap has its own."""
    numbers = pd.factorize(column)[0]
    return np.where(numbers < 0, numbers.max() + np.cumsum(numbers < 0), numbers)


def units_of(rows: pd.DataFrame, task: Task) -> np.ndarray:
    """Numbers the rows. Those of a group, or the copies of one row, share a number and must never be parted."""
    if task.split == "group":
        return numbered(rows[task.by])
    units = pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0]
    # With so few values that rows agree by chance, they are not copies.
    return np.arange(len(rows)) if units.max() < len(rows) / 2 else units


def _hands(rows: pd.DataFrame, task: Task, count: int) -> np.ndarray:
    """Deal units like cards, evenly by outcome."""
    units = units_of(rows, task)
    outcome = pd.Series(task.truth(rows)).groupby(units).max()
    strata = outcome if task.classes else outcome.rank(method="first") // (count * 4)
    shuffled = strata.sample(frac=1, random_state=SEED)
    return (shuffled.groupby(shuffled).cumcount() % count).sort_index().to_numpy()[units]
