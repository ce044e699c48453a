"""Trying ideas for features. One stays only if cross-validation improves."""

import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from stillroom.analysis.explore import quick_sample
from stillroom.analysis.features import Features
from stillroom.analysis.validation import Validation

WORTHWHILE = 0.004
Idea = dict[str, list[str]]


def with_idea(features: Features, idea: Idea) -> Features:
    added = {name: [*(getattr(features, name) or []), *values] for name, values in idea.items()}
    return clone(features).set_params(**added)


def try_features(train: pd.DataFrame, features: Features, ideas: dict[str, Idea], seconds: float) -> pd.DataFrame:
    """Each idea adds to some of `features`' lists. `gain` is the share of error that it removes; NaN if time ran out."""
    deadline, rows = time.monotonic() + seconds, quick_sample(train, features.task)

    def error(candidate: Features) -> float:
        validation = Validation(rows, candidate, 4)
        return validation.loss((validation.quick(rounds=60, learning_rate=0.2) + validation.quick("linear")) / 2)

    results: list[tuple[Any, ...]] = []
    best = error(features) if ideas else np.nan
    for name, idea in ideas.items():
        in_time = not results or time.monotonic() < deadline
        found = error(with_idea(features, idea)) if in_time else np.nan
        gain = 1 - found / (best or np.inf) if best else 0.0
        results.append((name, gain, bool(gain > WORTHWHILE)))
        if gain > WORTHWHILE:
            features, best = with_idea(features, idea), found
    return pd.DataFrame(results, columns=["idea", "gain", "kept"])
