"""Rotating loadings, with Kaiser's normalisation."""

from dataclasses import dataclass

import numpy as np
from statsmodels.multivariate.factor_rotation import rotate_factors

PROMAX_POWER = 4
TOLERANCE = 1e-6
MOST_STEPS = 2_000


@dataclass(frozen=True)
class Solution:
    """The factors are in the order of their variance, and each points the way that most of its loadings do."""

    pattern: np.ndarray
    correlations: np.ndarray
    rotation: str

    @property
    def is_oblique(self) -> bool:
        return self.rotation in ("oblimin", "promax")

    @property
    def structure(self) -> np.ndarray:
        """The correlation of each variable with each factor."""
        return np.asarray(self.pattern @ self.correlations)

    @property
    def communalities(self) -> np.ndarray:
        return np.asarray((self.pattern * self.structure).sum(axis=1))

    @property
    def variances(self) -> np.ndarray:
        """What correlated factors share is divided between them, so these add up to the communalities."""
        return np.asarray((self.pattern * self.structure).sum(axis=0))


def rotated(loadings: np.ndarray, rotation: str) -> Solution:
    count = loadings.shape[1]
    if rotation == "none" or count == 1:
        return _pointed(Solution(loadings, np.eye(count), "none"))
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    turn = _turn(loadings / lengths, rotation)
    solution = Solution(loadings @ turn, np.linalg.inv(turn.T @ turn), rotation)
    order = np.argsort(-solution.variances, kind="stable")
    return _pointed(Solution(solution.pattern[:, order], solution.correlations[np.ix_(order, order)], rotation))


def _turn(loadings: np.ndarray, rotation: str) -> np.ndarray:
    """The matrix that the loadings are multiplied by."""
    # A symmetric pattern, such as any two variables have, lies exactly between two solutions and would stay there.
    count = loadings.shape[1]
    start, _ = np.linalg.qr(np.eye(count) + 0.01 * np.tri(count, k=-1))
    with np.errstate(divide="ignore"):  # It logs the logarithm of its gradient, which may be 0.
        if rotation == "oblimin":
            _, axes = rotate_factors(loadings, "quartimin", T=start, tol=TOLERANCE, max_tries=MOST_STEPS)
            return np.asarray(np.linalg.inv(axes).T)
        varimax, turn = rotate_factors(loadings, "varimax", T=start, tol=TOLERANCE, max_tries=MOST_STEPS)
    if rotation == "varimax":
        return np.asarray(turn)
    towards = np.linalg.lstsq(varimax, np.sign(varimax) * abs(varimax) ** PROMAX_POWER)[0]
    return np.asarray(turn @ towards * np.linalg.norm(np.linalg.inv(towards), axis=1))


def _pointed(solution: Solution) -> Solution:
    signs = np.where(solution.pattern.sum(axis=0) < 0, -1, 1)
    return Solution(solution.pattern * signs, solution.correlations * np.outer(signs, signs), solution.rotation)
