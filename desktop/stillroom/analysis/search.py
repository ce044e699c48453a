"""Trying candidate models within a time budget, and blending the best."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from stillroom.analysis.features import Features
from stillroom.analysis.learners import MOST_ROWS, Learner
from stillroom.analysis.model import CORES, Blend
from stillroom.analysis.portfolio import FLEXIBLE, LEVELS, NAMES, PORTFOLIO, Candidate, varied
from stillroom.analysis.scoring import choose_threshold, loss, naive, poolable, pooled, score
from stillroom.analysis.task import SEED, Task, sample_rows
from stillroom.analysis.validation import Trial, Validation
from stillroom.core.chart import Chart
from stillroom.core.digits import text_for_reading
from stillroom.core.errors import Stopped
from stillroom.core.measures import MEASURES
from stillroom.core.runs import ENOUGH

BASELINE = "Naive guess"
BLEND = "Blend"
CELLS_A_SECOND = 15_000
"""Rows times columns that a search takes on for each second and core. Larger tables are sampled."""


@dataclass
class Search:
    task: Task
    truth: np.ndarray
    rows: int
    """How many rows it looked at."""
    all_rows: int
    folds: int
    feature_seconds: float
    trials: list[Trial] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    sharpness: float = 1

    def _average(self) -> np.ndarray:
        return np.sum([w * poolable(t.predicted) for w, t in zip(self.weights, self.trials, strict=True) if w], axis=0)

    def predicted(self) -> np.ndarray:
        return pooled(self._average(), self.sharpness)

    def add(self, trial: Trial, blend: bool) -> None:
        self.trials.append(trial)
        self.weights = _weights(self, blend)
        if self.task.classes:
            average = self._average()[:20_000]
            choices = np.linspace(0.7, 1.5, 9)
            losses = [loss(self.task, self.truth[:20_000], pooled(average, each)) for each in choices]
            self.sharpness = round(float(choices[np.argmin(losses)]), 2)

    def refit_seconds(self) -> float:
        """Estimate the time to fit the chosen model twice: for the test rows, and for keeping."""
        seconds = self.feature_seconds * self.all_rows / self.rows
        for trial in (trial for trial, weight in zip(self.trials, self.weights, strict=True) if weight):
            rows = min(self.all_rows, MOST_ROWS.get(trial.learner.kind, self.all_rows))
            seconds += trial.seconds * (1 if trial.learner.kind == "neural" else max(rows / self.rows, 1) ** 1.15)
        return seconds * 3.5 / self.folds

    def cuts(self) -> list[list[int]]:
        """For a cut at each whole percent: the cases that it finds, and its false alarms."""
        chances = self.predicted()[:, 1]
        return [np.bincount(self.truth[chances > cut / 100], minlength=2)[::-1].tolist() for cut in range(100)]

    def score(self, measure: str, predicted: np.ndarray) -> float:
        return score(measure, self.truth, predicted, choose_threshold(self.task, self.truth, predicted))

    def leaderboard(self) -> pd.DataFrame:
        rows = [(BASELINE, "", naive(self.task, self.truth, len(self.truth)), 0.0, 0.0)]
        for trial, weight in zip(self.trials, self.weights, strict=True):
            settings = ", ".join(f"{name} {text_for_reading(value)}" for name, value in trial.learner.settings.items())
            rows.append((trial.name, settings, trial.predicted, trial.seconds, weight))
        if np.count_nonzero(self.weights) > 1:
            rows.append((BLEND, "", self.predicted(), 0.0, 0.0))
        board = pd.DataFrame(
            [(name, self.score(self.task.measure, p), w, seconds, settings) for name, settings, p, seconds, w in rows],
            columns=["name", "score", "weight", "seconds", "settings"],
        )
        return board.sort_values("score", ascending=not MEASURES[self.task.measure].higher_is_better, kind="stable")

    def chart(self) -> Chart:
        board = self.leaderboard().set_index("name")["score"]
        name = MEASURES[self.task.measure].name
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
            "refit_seconds": self.refit_seconds(),
            "cuts": self.cuts() if self.task.problem == "binary" else [],
        }

    def model(self, bags: int = 1) -> Blend:
        """The chosen model, not yet fitted. A learner that uses chance comes `bags` times, each with its own seed."""
        members = []
        weights = []
        for trial, weight in sorted(zip(self.trials, self.weights, strict=True), key=lambda pair: -pair[0].seconds):
            if not weight:
                continue
            seeds = range(bags if "rounds" in trial.learner.settings else 1)
            for seed in seeds:
                members.append(
                    Pipeline([("features", trial.features), ("learner", clone(trial.learner).set_params(seed=seed))])
                )
                weights.append(weight / len(seeds))
        predicted = self.predicted()
        margins = None if self.task.classes else _margins(self.truth, predicted[:, 0])
        return Blend(
            self.task, members, weights, choose_threshold(self.task, self.truth, predicted), self.sharpness, margins
        )


def _margins(truth: np.ndarray, predicted: np.ndarray) -> list[list[float]]:
    """Errors often grow with the amount, so each band of predictions has its own."""
    bands = np.array_split(np.argsort(predicted), int(np.clip(len(truth) // 120, 1, 25)))
    return [margin_of(truth[band], predicted[band]) for band in bands]


def margin_of(truth: np.ndarray, predicted: np.ndarray) -> list[float]:
    """The usual prediction, and how far below and above their predictions 80% of the true values lay."""
    return [float(np.median(predicted)), *np.quantile(truth - predicted, [0.1, 0.9]).tolist()]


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
    watch: Callable[[pd.DataFrame], None] = lambda board: None,
) -> Search:
    """`focus` is "tune" or "simplify" to vary the best candidates. Those of an `earlier` search stay in the running.

    `proposed` candidates, each a kind and a flexibility by name, are always tried.
    `seconds` includes fitting the choice, and `watch` is shown the leaderboard as it grows.
    """
    deadline = time.monotonic() + seconds
    task = features.task
    width = train.shape[1] * max(task.outputs // 2, 1) + 20 * len(features.texts or [])
    most = earlier.rows if earlier else int(max(CELLS_A_SECOND * seconds * CORES / width, 3000))
    rows = sample_rows(train, task, most)
    if earlier:
        count = earlier.folds
    elif len(rows) < 8000:
        count = 6
    else:
        count = 4
    start = time.monotonic()
    validation = Validation(rows, features, count)
    search = Search(task, validation.truth, min(most, len(train)), len(train), count, time.monotonic() - start)
    if earlier:
        search = replace(earlier, trials=list(earlier.trials))
    skewed = not task.classes and validation.truth.min() >= 0 and pd.Series(validation.truth).skew() > 1
    tried = len(search.trials)
    cost = 1 + 3.5 / count * (len(train) / len(rows)) ** 1.15
    named = [
        Candidate(kind, FLEXIBLE[kind](LEVELS[level]), name=name) for name, (kind, level) in (proposed or {}).items()
    ]
    for candidate in chain(named, _variations(search, kinds, focus) if focus else PORTFOLIO):
        kind = candidate.kind
        left = deadline - time.monotonic() - search.refit_seconds()
        is_needed = candidate.name or len(search.trials) <= tried + len(named)
        if kind not in kinds or not (is_needed or _is_worth_trying(search, candidate, left / cost)):
            continue
        alike = sum(trial.learner.kind == kind for trial in search.trials)
        learner = Learner(
            kind,
            candidate.settings,
            len(task.classes or []),
            bool(skewed and candidate.logarithm),
            candidate.residuals,
        )
        name = candidate.name or NAMES[kind] + (f" {alike + 1}" if alike else "")
        try:
            search.add(validation.run(name, learner, max(min(left, seconds * 0.4) / cost, 0.3)), blend)
        except Stopped:
            break
        watch(search.leaderboard().drop(columns="settings"))
        validation.enough = Path(ENOUGH)  # From here on there is a model to keep.
    return search


def _is_worth_trying(search: Search, candidate: Candidate, seconds: float) -> bool:
    """There is time for it, and its kind has not already proved far worse than the best."""
    losses = [loss(search.task, search.truth, trial.predicted) for trial in search.trials]
    alike = [n for n, trial in enumerate(search.trials) if trial.learner.kind == candidate.kind]
    if alike and all(losses[n] > 1.3 * min(losses) and not search.weights[n] for n in alike):
        return False
    if "rounds" in candidate.settings:
        return seconds > max(0.4 * search.trials[0].seconds, 0.2)
    # The others cannot stop halfway. Their time goes by the size of the table, of which a straight line is a measure.
    simplest = min(trial.seconds for trial in search.trials)
    return seconds > {"kernel": 0.8 + 5 * simplest, "forest": 0.5 + 15 * simplest}.get(candidate.kind, simplest)


def _weights(search: Search, blend: bool) -> list[float]:
    """Start from the best few, so that no lucky one has it all. Then add whichever most improves the average."""
    every = len(search.truth) // 20_000 + 1
    truth = search.truth[::every]
    options = [poolable(trial.predicted[::every]) for trial in search.trials]

    def losses(total: np.ndarray | float, size: int) -> np.ndarray:
        return np.nan_to_num(
            [loss(search.task, truth, pooled((total + option) / size)) for option in options], nan=np.inf
        )

    alone = losses(0, 1)
    picks = [n for n in np.argsort(alone)[: 4 if blend else 1] if alone[n] <= 1.1 * alone.min()]
    while blend and len(picks) < 12:
        picks.append(losses(np.sum([options[n] for n in picks], axis=0), len(picks) + 1).argmin())
    return (np.bincount(picks, minlength=len(options)) / len(picks)).tolist()


def _variations(search: Search, kinds: list[str], focus: str) -> Iterator[Candidate]:
    """Random changes to one of the three best so far; to simplify, only towards stiffer models."""
    random = np.random.default_rng(SEED + len(search.trials))
    for _ in range(12):
        usable = [trial for trial in search.trials if trial.learner.kind in kinds]
        best = sorted(usable, key=lambda trial: loss(search.task, search.truth, trial.predicted))[:3]
        learner = best[random.integers(len(best))].learner
        settings = varied(learner.kind, learner.settings, random, only_stiffer=focus == "simplify")
        yield Candidate(learner.kind, settings, learner.logarithm, learner.residuals)
