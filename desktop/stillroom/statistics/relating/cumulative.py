"""The likelihood of the proportional odds model, and the test of that assumption."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from stillroom.statistics.relating.estimates import Test

MOST_TO_TEST = 500
"""Coefficients in the model that has its own slopes at each threshold."""


@dataclass(frozen=True)
class Derivatives:
    """Of each row's weighted log likelihood, by the bounds of its level. The second ones have their signs turned."""

    lower: np.ndarray
    upper: np.ndarray
    lower_twice: np.ndarray
    upper_twice: np.ndarray
    crossed: np.ndarray


class Cumulative(OrderedModel):
    """With weights and exact derivatives. Its parameters are the slopes and then the thresholds themselves."""

    def __init__(self, places: np.ndarray, basis: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(places, basis[:, 1:], distr="logit", hasconst=False)
        self.weights = weights

    def transform_threshold_params(self, params: np.ndarray) -> np.ndarray:
        return np.concatenate([[-np.inf], params[self.k_vars :], [np.inf]])

    def prob(self, low: np.ndarray, upp: np.ndarray) -> np.ndarray:
        """A difference of two chances would lose its digits where both are near 1."""
        return np.asarray(expit(upp) * expit(-low) * -np.expm1(low - upp))

    def start(self) -> np.ndarray:
        shares = np.bincount(self.endog, self.weights).cumsum() / self.weights.sum()
        return np.concatenate([np.zeros(self.k_vars), logit(shares[:-1])])

    def slopes(self, params: np.ndarray) -> np.ndarray:
        return params[: self.k_vars]

    def loglike(self, params: np.ndarray) -> float:
        return float(self.weights @ self.loglikeobs(params))

    def gains(self, step: np.ndarray) -> np.ndarray:
        lower, upper = self._bounds(step)
        return np.asarray(np.minimum(upper, -lower))

    def derivatives(self, params: np.ndarray) -> Derivatives:
        lower, upper = self._bounds(params)
        below, above = expit(lower), expit(-upper)
        squeeze = 1 / np.expm1(upper - lower)
        bend = squeeze * (1 + squeeze)
        parts = (-below - squeeze, above + squeeze, below * (1 - below) + bend, above * (1 - above) + bend, -bend)
        return Derivatives(*(self.weights * part for part in parts))

    def score(self, params: np.ndarray) -> np.ndarray:
        each = self.derivatives(params)
        return np.concatenate([-(each.lower + each.upper) @ self.exog, self._by_threshold(each.lower, each.upper)])

    def score_obs(self, params: np.ndarray) -> np.ndarray:
        each = self.derivatives(params)
        by_bound = np.zeros((self.nobs, self.k_levels + 1))
        by_bound[np.arange(self.nobs), self.endog] = each.lower
        by_bound[np.arange(self.nobs), self.endog + 1] = each.upper
        return np.column_stack([-(each.lower + each.upper)[:, None] * self.exog, by_bound[:, 1:-1]])

    def hessian(self, params: np.ndarray) -> np.ndarray:
        each = self.derivatives(params)
        lower, upper = each.lower_twice + each.crossed, each.upper_twice + each.crossed
        slopes = self.exog.T @ (self.exog * (lower + upper)[:, None])
        mixed = np.zeros((self.k_vars, self.k_levels - 1))
        for place, column in enumerate(self.exog.T):
            mixed[place] = -self._by_threshold(lower * column, upper * column)
        neighbours = np.diag(np.bincount(self.endog, each.crossed)[1:-1], 1)
        thresholds = np.diag(self._by_threshold(each.lower_twice, each.upper_twice)) + neighbours + neighbours.T
        return -np.block([[slopes, mixed], [mixed.T, thresholds]])

    def _by_threshold(self, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """A threshold is the lower bound of the level above it, and the upper bound of the level below."""
        return np.asarray(np.bincount(self.endog, lower)[1:] + np.bincount(self.endog, upper)[:-1])


def parallel_test(likelihood: Cumulative, params: np.ndarray, basis: np.ndarray, is_robust: bool) -> Test | None:
    """The score test against slopes that differ from one threshold to the next. None where the rows cannot tell."""
    thresholds, width = likelihood.k_levels - 1, basis.shape[1]
    if thresholds < 2 or width < 2 or thresholds * width > MOST_TO_TEST:
        return None
    each = likelihood.derivatives(params)
    places = likelihood.endog
    score = np.concatenate(
        [(each.upper * (places == below) + each.lower * (places == below + 1)) @ basis for below in range(thresholds)]
    )
    information = _by_thresholds(places, basis, each.lower_twice, each.upper_twice, each.crossed)
    if np.linalg.cond(information) > 1e10:
        return None
    differences = np.kron(np.diff(np.eye(thresholds), axis=0), np.eye(width)[1:])
    pulls = differences @ np.linalg.inv(information)
    spread = information
    if is_robust:
        spread = _by_thresholds(places, basis, each.lower**2, each.upper**2, each.lower * each.upper)
    gaps = pulls @ score
    return Test(float(gaps @ np.linalg.pinv(pulls @ spread @ pulls.T, hermitian=True) @ gaps), len(gaps))


def _by_thresholds(
    places: np.ndarray, basis: np.ndarray, lower: np.ndarray, upper: np.ndarray, crossed: np.ndarray
) -> np.ndarray:
    """Sums of squares and products, where each threshold has its own copy of the basis."""
    levels, width = places.max() + 1, basis.shape[1]
    sums = np.zeros(((levels + 1) * width, (levels + 1) * width))
    for level in range(levels):
        rows = places == level
        own = basis[rows]
        below, above, between = (own.T @ (own * part[rows, None]) for part in (lower, upper, crossed))
        span = slice(level * width, (level + 2) * width)
        sums[span, span] += np.block([[below, between], [between, above]])
    return sums[width:-width, width:-width]
