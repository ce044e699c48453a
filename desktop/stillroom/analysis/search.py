"""Trying candidate models within a time budget, and blending the best."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from stillroom.analysis.features import Features
from stillroom.analysis.learners import Learner
from stillroom.analysis.model import CORES, Blend
from stillroom.analysis.scoring import choose_threshold, loss, naive, score
from stillroom.analysis.task import SEED, Task, sample_rows
from stillroom.analysis.validation import Trial, Validation
from stillroom.core.chart import Chart
from stillroom.core.measures import MEASURES

BASELINE, BLEND = "Naive guess", "Blend"
NAMES = {
    "linear": "Linear",
    "curves": "Smooth curves",
    "kernel": "Kernel",
    "forest": "Extra trees",
    "boosting": "Boosted trees",
}
TREES = {
    "rounds": 3000,
    "learning_rate": 0.06,
    "feature_fraction": 0.6,
    "bagging_fraction": 0.85,
    "bagging_freq": 1,
    "max_bin": 127,
}
Candidate = tuple[str, dict[str, Any]]
PORTFOLIO: list[Candidate] = [
    ("boosting", TREES | {"num_leaves": 31, "min_data_in_leaf": 10, "lambda_l2": 1, "learning_rate": 0.08}),
    ("curves", {"penalty": 3}),
    ("forest", {"trees": 100, "leaf": 2, "columns": 0.4}),
    ("kernel", {"penalty": 0.05, "reach": 0.3, "points": 400}),
    ("boosting", TREES | {"num_leaves": 6, "min_data_in_leaf": 8, "lambda_l2": 3, "feature_fraction": 0.35}),
    ("linear", {"penalty": 1}),
    ("boosting", TREES | {"num_leaves": 48, "min_data_in_leaf": 4, "extra_trees": True, "feature_fraction": 0.8}),
    ("curves", {"penalty": 0.1}),
    ("curves", {"penalty": 30}),
]
LEVELS = {"low": 0, "middle": 1, "high": 2}
FLEXIBLE: dict[str, Callable[[int], dict[str, Any]]] = {
    "linear": lambda level: {"penalty": (20, 2, 0.2)[level]},
    "curves": lambda level: {"penalty": (60, 8, 0.5)[level]},
    "kernel": lambda level: {"penalty": 0.05, "reach": (0.1, 0.5, 1.5)[level], "points": 400},
    "forest": lambda level: {"trees": 100, "leaf": (12, 4, 1)[level], "columns": 0.6},
    "boosting": lambda level: TREES | {"num_leaves": (4, 16, 64)[level], "min_data_in_leaf": 10, "lambda_l2": 2},
}
CELLS_A_SECOND = 25_000
"""Rows times columns that a search takes on for each second and core. Larger tables are sampled."""


@dataclass
class Search:
    task: Task
    truth: np.ndarray
    rows: int
    """How many rows it looked at."""
    folds: int
    trials: list[Trial] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def predicted(self) -> np.ndarray:
        return np.sum([w * trial.predicted for w, trial in zip(self.weights, self.trials, strict=True) if w], axis=0)

    def score(self, measure: str, predicted: np.ndarray) -> float:
        return score(measure, self.truth, predicted, choose_threshold(self.task, self.truth, predicted))

    def leaderboard(self) -> pd.DataFrame:
        rows = [(BASELINE, "", naive(self.task, self.truth, len(self.truth)), 0.0, 0.0)]
        for trial, weight in zip(self.trials, self.weights, strict=True):
            settings = ", ".join(f"{name} {value}" for name, value in trial.learner.settings.items())
            rows.append((trial.name, settings, trial.predicted, trial.seconds, weight))
        if np.count_nonzero(self.weights) > 1:
            rows.append((BLEND, "", self.predicted(), 0.0, 0.0))
        board = pd.DataFrame(
            [(name, self.score(self.task.measure, p), w, seconds, settings) for name, settings, p, seconds, w in rows],
            columns=["name", "score", "weight", "seconds", "settings"],
        )
        return board.sort_values("score", ascending=not MEASURES[self.task.measure].higher_is_better, kind="stable")

    def chart(self) -> Chart:
        board, name = self.leaderboard().set_index("name")["score"], MEASURES[self.task.measure].name
        rows = [[model, value] for model, value in board.drop(BASELINE).head(8).items()]
        title = f"Cross-validated {name} of the best candidates"
        return Chart(
            mark="bar", title=title, x="Model", y=name, rows=rows, reference=board[BASELINE], reference_label=BASELINE
        )

    def summary(self) -> dict[str, Any]:
        lead = self.trials[int(np.argmax(self.weights))]
        return {
            "score": self.score(self.task.measure, self.predicted()),
            "standard": self.score(self.task.standard, self.predicted()),
            "baseline": self.score(self.task.measure, naive(self.task, self.truth, len(self.truth))),
            "candidates": len(self.trials),
            "kinds": {trial.name: trial.learner.kind for trial in self.trials},
            "lead": lead.name,
            # A forest knows its training rows by heart by design, which says nothing of its other predictions.
            "training": None if lead.learner.kind == "forest" else lead.training_score,
            "lead_standard": self.score(self.task.standard, lead.predicted),
            "rows": self.rows,
            "refit_seconds": _refit_seconds(self.trials, self.weights, self.folds),
        }

    def model(self) -> Blend:
        """The chosen model, not yet fitted."""
        chosen = sorted(
            ((t, w) for t, w in zip(self.trials, self.weights, strict=True) if w), key=lambda pair: -pair[0].seconds
        )
        members = [Pipeline([("features", trial.features), ("learner", trial.learner)]) for trial, _ in chosen]
        threshold = choose_threshold(self.task, self.truth, self.predicted())
        return Blend(self.task, members, [weight for _, weight in chosen], threshold)


def search_models(
    train: pd.DataFrame,
    features: Features,
    *,
    seconds: float,
    kinds: list[str],
    blend: bool = True,
    focus: str = "",
    earlier: Search | None = None,
    proposed: dict[str, tuple[str, str]] | None = None,
) -> Search:
    """`focus` is "tune" or "simplify" to vary the best candidates. Those of an `earlier` search stay in the running.

    `proposed` candidates, each a kind and a flexibility by name, are always tried.
    """
    deadline, task = time.monotonic() + seconds, features.task
    width = train.shape[1] * max(task.outputs // 2, 1) + 20 * len(features.texts or [])
    most = earlier.rows if earlier else int(max(CELLS_A_SECOND * seconds * CORES / width, 3000))
    rows = sample_rows(train, task, most)
    count = earlier.folds if earlier else 6 if len(rows) < 8000 else 4
    validation = Validation(rows, features, count)
    search = Search(task, validation.truth, min(most, len(train)), count, list(earlier.trials) if earlier else [])
    skewed = not task.classes and validation.truth.min() >= 0 and pd.Series(validation.truth).skew() > 1
    tried, scale = len(search.trials), len(train) / len(rows)
    named = [(name, kind, FLEXIBLE[kind](LEVELS[level])) for name, (kind, level) in (proposed or {}).items()]
    usual = (("", *candidate) for candidate in (_variations(search, kinds, focus) if focus else PORTFOLIO))
    for name, kind, settings in chain(named, usual):
        # On a sample, fitting the chosen model to all rows is the larger cost, and has to come out of the same budget.
        left = deadline - time.monotonic() - (scale - 1) * _refit_seconds(search.trials, search.weights, count) / 2
        slowest = max((trial.seconds for trial in search.trials[tried:]), default=0)
        if (
            not name
            and len(search.trials) > tried + len(named)
            and left < (0.3 if kind in ("boosting", "linear") else 0.8) * slowest
        ):
            if focus:
                break
            continue
        if kind in kinds:
            alike = sum(trial.learner.kind == kind for trial in search.trials)
            learner = Learner(kind, settings, len(task.classes or []), logarithm=bool(skewed and alike % 2 == 0))
            name = name or NAMES[kind] + (f" {alike + 1}" if alike else "")
            trial = validation.run(name, learner, max(min(left, seconds * 0.4) / max(scale / 2, 1), 0.5))
            search.trials.append(trial)
            search.weights = _weights(search, blend)
            measure = MEASURES[task.measure]
            print(f"{name}: {measure.name} {measure.shown(search.score(task.measure, trial.predicted))}", flush=True)
    return search


def _refit_seconds(trials: list[Trial], weights: list[float], folds: int) -> float:
    """To fit the chosen model twice: for the test rows, and for keeping."""
    return sum(trial.seconds for trial, weight in zip(trials, weights, strict=False) if weight) * 3.5 / folds


def _weights(search: Search, blend: bool) -> list[float]:
    """Add, again and again, the candidate that most improves the average."""
    truth = search.truth[:: len(search.truth) // 20_000 + 1]
    options = [trial.predicted[:: len(search.truth) // 20_000 + 1] for trial in search.trials]
    picks, total, best, kept = [], np.zeros_like(options[0], float), np.inf, 1
    for size in range(1, 13 if blend else 2):
        losses = [loss(search.task, truth, (total + option) / size) for option in options]
        picks.append(int(np.nanargmin(losses)))
        total += options[picks[-1]]
        if losses[picks[-1]] < best * 0.9998:
            best, kept = losses[picks[-1]], size
    return (np.bincount(picks[:kept], minlength=len(options)) / kept).tolist()


def _variations(search: Search, kinds: list[str], focus: str) -> Iterator[Candidate]:
    """Random changes to one of the three best so far; to simplify, only towards stiffer models."""
    random = np.random.default_rng(SEED + len(search.trials))
    for _ in range(12):
        usable = [trial for trial in search.trials if trial.learner.kind in kinds]
        best = sorted(usable, key=lambda trial: loss(search.task, search.truth, trial.predicted))[:3]
        learner = best[random.integers(len(best))].learner
        settings = dict(learner.settings)
        for name, stiffer in (
            ("penalty", 1),
            ("leaf", 1),
            ("min_data_in_leaf", 1),
            ("lambda_l2", 1),
            ("num_leaves", -1),
            ("reach", -1),
        ):
            if name in settings:
                change = random.normal(0, 0.9)
                value = settings[name] * np.exp(abs(change) * stiffer if focus == "simplify" else change)
                is_count = name in ("leaf", "min_data_in_leaf", "num_leaves")
                settings[name] = int(np.clip(value, 2, 200)) if is_count else float(f"{value:.2g}")
        if learner.kind == "boosting":
            settings |= {
                "rounds": TREES["rounds"],
                "learning_rate": 0.04,
                "feature_fraction": round(random.uniform(0.2, 0.9), 2),
            }
        yield learner.kind, settings
