"""The trained head over the encoder: how likely a phrase is to mean each candidate, or none of them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from stillroom.core.paths import bundled
from stillroom.questions.spans.linking.signs import COSINE_SCALE, Signs

Weights = Mapping[str, Any]
"""Those of several small networks, stacked on the first axis, and the thresholds."""


@cache
def trained_weights() -> Weights:
    with np.load(bundled("models", "linker", "head.npz")) as stored:
        return dict(stored)


def log_odds(weights: Weights, vectors: Any, cosines: Any, of_the_phrase: Any, of_each: Any) -> Any:
    """Score each candidate against "nothing here means that", by network, phrase and candidate.

    `vectors` are a phrase's two tuned vectors end to end, and `cosines` are theirs with each candidate's. All have
    phrases on their first axis. Training calls this with tensors, so it uses nothing but operators.
    """
    cosines = COSINE_SCALE * cosines
    about_the_phrase = vectors @ weights["narrowing"] @ weights["meaning"] + of_the_phrase @ weights["phrase"]
    about_each = of_each @ weights["each"][:, None] + cosines @ weights["cosines"][:, None]
    hidden = about_each + (about_the_phrase + weights["bias"])[:, :, None]
    direct = of_each @ weights["direct"][:, None] + cosines @ weights["direct_cosines"][:, None]
    return ((hidden * (hidden > 0)) @ weights["output"][:, None] + direct)[..., 0] + weights["offset"]


def chances(vectors: np.ndarray, candidates: np.ndarray, signs: Signs, weights: Weights) -> np.ndarray:
    """For each candidate, the networks' mean chance that it is meant. What is left of 1 is the chance that none is."""
    given = [vectors.ravel(), candidates @ vectors.T, signs.of_the_phrase, signs.of_each]
    odds = np.exp(log_odds(weights, *(each[None] for each in given))[:, 0])
    return (odds / (1 + odds.sum(axis=1, keepdims=True))).mean(axis=0)
