"""Cross-validation: every choice in a run is made with this, on training rows."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from stillroom.analysis.features import Features
from stillroom.analysis.learners import Learner
from stillroom.analysis.model import CORES, in_parallel
from stillroom.analysis.scoring import loss, score
from stillroom.analysis.task import Fold, Task, folds, units_of
from stillroom.core.errors import Stopped

FEW_ROWS = 1000
QUICK = {"rounds": 120, "learning_rate": 0.15, "num_leaves": 16, "max_bin": 63, "lambda_l2": 2, "feature_fraction": 0.8}


@dataclass
class Trial:
    name: str
    features: Features
    learner: Learner
    predicted: np.ndarray
    """For each checked row, by the fold that did not learn from it."""
    training_score: float
    seconds: float


class Validation:
    """Folds with their features worked out once, for any number of learners."""

    def __init__(self, rows: pd.DataFrame, features: Features, count: int) -> None:
        self.task = features.task
        self.features = features
        self.enough: Path | None = None
        """A file that is made to end the work early."""
        self._all = self.task.truth(rows)
        self.folds = folds(rows, self.task, count)
        if self.task.split == "random":  # A row with many copies counts once, or it would make the choices alone.
            is_first = ~pd.Series(units_of(rows, self.task)).duplicated().to_numpy()
            self.folds = [(learn, check[is_first[check]]) for learn, check in self.folds]
        self.truth = np.concatenate([self._all[check] for _, check in self.folds])

        def prepare(fold: Fold) -> tuple[pd.DataFrame, pd.DataFrame]:
            fitted = clone(features)
            return fitted.fit_transform(rows.iloc[fold[0]], self._all[fold[0]]), fitted.transform(rows.iloc[fold[1]])

        self.frames = in_parallel(prepare, self.folds)

    def run(self, name: str, learner: Learner, seconds: float = np.inf) -> Trial:
        """Raises Stopped once the analyst has had enough."""
        start = time.monotonic()
        turns = -(-len(self.folds) // CORES)

        def one(number: int, rounds: int = 0) -> tuple[Learner, np.ndarray]:
            learn, check = self.folds[number]
            learned_from, checked_on = self.frames[number]
            deadline = time.monotonic() + seconds / turns

            def is_late() -> bool:
                if self.enough and self.enough.exists():
                    raise Stopped
                return time.monotonic() > deadline

            is_late()
            fitted = _with_rounds(learner, rounds) if rounds else clone(learner)
            fitted.fit(learned_from, self._all[learn], None if rounds else (checked_on, self._all[check]), is_late)
            return fitted, fitted.predict(checked_on)

        fits = in_parallel(one, range(len(self.folds)))
        rounds = np.mean([getattr(fitted, "rounds_", 0) for fitted, _ in fits])
        if rounds and len(self._all) < FEW_ROWS:  # Stopping where its own few rows look best would flatter each fold.
            fits = in_parallel(lambda number: one(number, round(rounds)), range(len(self.folds)))
        seen = np.random.default_rng(0).permutation(len(self.folds[-1][0]))[:2000]
        training = score(
            self.task.standard, self._all[self.folds[-1][0][seen]], fits[-1][0].predict(self.frames[-1][0].iloc[seen])
        )
        if rounds:  # The final fit has more rows, and none to stop on.
            learner = _with_rounds(learner, int((1 + 1.1 / len(fits)) * rounds) + 1)
        predicted = np.vstack([values for _, values in fits]).astype(np.float32)
        return Trial(name, self.features, learner, predicted, training, time.monotonic() - start)

    def quick(self, kind: str = "boosting", **settings: object) -> np.ndarray:
        """Predictions of a small model, for comparing sets of features."""
        usual = QUICK if kind == "boosting" else {"penalty": 3}
        return self.run("", Learner(kind, usual | settings, len(self.task.classes or []))).predicted

    def loss(self, predicted: np.ndarray) -> float:
        return loss(self.task, self.truth, predicted)

    def standard(self, predicted: np.ndarray) -> float:
        return score(self.task.standard, self.truth, predicted)


def _with_rounds(learner: Learner, rounds: int) -> Learner:
    return clone(learner).set_params(settings=learner.settings | {"rounds": rounds})


def plain_features(task: Task, rows: pd.DataFrame, columns: list[str]) -> Features:
    """Each column as it stands, for the quick looks that come before features are chosen."""
    dates = [name for name in columns if pd.api.types.is_datetime64_any_dtype(rows[name])]
    numbers = [name for name in columns if pd.api.types.is_numeric_dtype(rows[name])]
    words = [name for name in columns if name not in {*dates, *numbers}]
    texts = [name for name in words if rows[name].nunique() > max(len(rows) / 2, 20)]
    return Features(task, numbers=numbers, dates=dates, texts=texts, categories=[n for n in words if n not in texts])
