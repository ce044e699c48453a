"""The trained head over the encoder: how likely a phrase is to mean each candidate, or none of them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from stillroom.core.paths import bundled
from stillroom.questions.spans.linking.signs import Signs

Weights = Mapping[str, Any]
"""Those of several small networks, stacked on the first axis, and the thresholds."""


@cache
def trained_weights() -> Weights:
    with np.load(bundled("models", "linker", "head.npz")) as stored:
        return dict(stored)


def log_odds(weights: Weights, vectors: Any, of_the_phrase: Any, of_each: Any) -> Any:
    """Score each candidate against "nothing here means that", by network, phrase and candidate.

    The signs have phrases on their first axis. Training calls this with tensors, so it uses nothing but operators.
    """
    about_the_phrase = vectors @ weights["narrowing"] @ weights["meaning"] + of_the_phrase @ weights["phrase"]
    hidden = of_each @ weights["each"][:, None] + (about_the_phrase + weights["bias"])[:, :, None]
    scores = (hidden * (hidden > 0)) @ weights["output"][:, None] + of_each @ weights["direct"][:, None]
    return scores[..., 0]


def chances(signs: Signs, weights: Weights) -> np.ndarray:
    """For each candidate, the networks' mean chance that it is meant. What is left of 1 is the chance that none is."""
    odds = np.exp(log_odds(weights, signs.vectors[None], signs.of_the_phrase[None], signs.of_each[None])[:, 0])
    return (odds / (1 + odds.sum(axis=1, keepdims=True))).mean(axis=0)
