"""Trying ideas for features. One stays only if cross-validation improves."""

import time
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from sklearn.base import clone

from stillroom.analysis.explore import quick_sample
from stillroom.analysis.features import Features, formula_values
from stillroom.analysis.leaks import find_leaks
from stillroom.analysis.scoring import row_losses
from stillroom.analysis.task import Task
from stillroom.analysis.validation import Validation
from stillroom.core.errors import StillroomError

WORTHWHILE = 0.004
STANDARD_ERRORS = 1.3
Idea = dict[str, list[str]]


def with_idea(features: Features, idea: Idea) -> Features:
    added = {name: [*(getattr(features, name) or []), *values] for name, values in idea.items()}
    return clone(features).set_params(**added)


def try_features(train: pd.DataFrame, features: Features, ideas: dict[str, Idea], seconds: float) -> pd.DataFrame:
    """Each idea adds to `features`' lists. `gain` is the share of error that it removes; NaN if time ran out."""
    deadline = time.monotonic() + seconds
    rows = quick_sample(train, features.task)

    def errors(candidate: Features) -> np.ndarray:
        validation = Validation(rows, candidate, 4)
        predicted = (validation.quick(rounds=60, learning_rate=0.2) + validation.quick("linear")) / 2
        return row_losses(features.task, validation.truth, predicted)

    results: list[tuple[Any, ...]] = []
    best = errors(features)
    for name, idea in ideas.items():
        if results and time.monotonic() > deadline:
            results.append((name, np.nan, False))
            continue
        found = errors(with_idea(features, idea))
        gain = 1 - found.mean() / best.mean() if best.any() else 0.0
        # Among many ideas some look good by luck, so the gain has to stand out from the rows' own scatter.
        clear = np.mean(best - found) > STANDARD_ERRORS * np.std(best - found) / np.sqrt(len(best))
        results.append((name, gain, bool(clear and gain > WORTHWHILE)))
        if results[-1][2]:
            features = with_idea(features, idea)
            best = found
    return pd.DataFrame(results, columns=["idea", "gain", "kept"])


def screen_formulas(train: pd.DataFrame, task: Task, formulas: list[str]) -> pd.DataFrame:
    """What is wrong with each, if anything: it fails, it never varies, or it gives the target away."""
    rows = quick_sample(train, task)
    faults = []
    for formula in formulas:
        try:
            values = formula_values(rows, [formula])["f0"]
            made = pd.DataFrame({task.target: rows[task.target].array, f"{task.target} idea": values})
            if values.nunique() < 2:
                faults.append("It gives the same value in every row.")
            else:
                leaks = find_leaks(made, task, [f"{task.target} idea"])
                faults.append("It gives the target away." if len(leaks) else "")
        except (StillroomError, duckdb.Error, TypeError, ValueError):
            faults.append("It does not run on these columns.")
    return pd.DataFrame({"formula": formulas, "fault": faults})
