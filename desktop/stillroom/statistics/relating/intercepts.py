"""The restricted likelihood (REML) of a model with one random intercept.

It depends on the rows only through sums, and on one ratio of variances that is searched for. statsmodels' MixedLM
goes through the groups one at a time, and has neither these standard errors nor Satterthwaite's df.
"""

from dataclasses import dataclass
from functools import cached_property
from math import exp, log, pi

import numpy as np
from scipy import special
from scipy.optimize import brentq, minimize_scalar
from statsmodels.tools.numdiff import approx_fprime, approx_hess3

from stillroom.statistics.wording import LEVEL

LOG_RATIOS = np.arange(-20, 26.0)
"""Where the search starts, as the likelihood can have two peaks."""


class Intercepts:
    """A ratio is of the variance between groups to that within them. The groups are numbered from 0."""

    def __init__(self, basis: np.ndarray, outcome: np.ndarray, groups: np.ndarray) -> None:
        values = np.column_stack([basis, outcome])
        self.sizes = np.bincount(groups)
        self.means = np.column_stack([np.bincount(groups, column) for column in values.T]) / self.sizes[:, None]
        self.within = values - self.means[groups]
        self.within_squares = self.within.T @ self.within
        self.df = len(outcome) - basis.shape[1]

    def solved(self, ratio: float) -> tuple[np.ndarray, np.ndarray, float]:
        """The coefficients, their information for a residual variance of 1, and the residual sum of squares."""
        squares = self.within_squares + self.means.T @ (self.means * (self.sizes / (1 + self.sizes * ratio))[:, None])
        information, products = squares[:-1, :-1], squares[:-1, -1]
        values = np.linalg.solve(information, products)
        return values, information, max(float(squares[-1, -1] - values @ products), 1e-300)

    def deviance(self, ratio: float, variance: float | None = None) -> float:
        """At the best residual variance, unless one is given."""
        _, information, left = self.solved(ratio)
        variance = variance or left / self.df
        determinants = np.log1p(self.sizes * ratio).sum() + np.linalg.slogdet(information)[1]
        return float(determinants + left / variance + self.df * log(2 * pi * variance))

    @cached_property
    def ratio(self) -> float:
        near = min(LOG_RATIOS, key=lambda each: self.deviance(exp(each)))
        found = minimize_scalar(
            lambda shift: self.deviance(exp(near + shift)), bounds=(-1, 1), method="bounded", options={"xatol": 1e-9}
        )
        return exp(near + found.x) if found.fun < self.deviance(0) - 1e-8 else 0

    @cached_property
    def variance(self) -> float:
        return self.solved(self.ratio)[2] / self.df

    def share_interval(self) -> tuple[float, float]:
        """Of the intraclass correlation, by the profile of the likelihood."""
        limit = self.deviance(self.ratio) + special.chdtri(1, LEVEL)
        best, highest = self.ratio / (1 + self.ratio), 1 - 1e-13

        def excess(share: float) -> float:
            return float(self.deviance(share / (1 - share)) - limit)

        low = brentq(excess, 0, best, xtol=1e-14) if excess(0) > 0 else 0
        high = brentq(excess, best, highest, xtol=1e-14) if excess(highest) > 0 else 1
        return low, high

    def satterthwaite(self) -> "Satterthwaite":
        """The parameters are the root of the ratio, and the log of the residual variance."""
        at = np.array([self.ratio**0.5, log(self.variance)])
        steps = np.array([max(at[0], self.sizes.max() ** -0.5), 1]) / 1000

        def covariance(place: np.ndarray) -> np.ndarray:
            return np.asarray(exp(place[1]) * np.linalg.inv(self.solved(place[0] ** 2)[1]))

        curvature = approx_hess3(at, lambda place: self.deviance(place[0] ** 2, exp(place[1])), steps)
        slopes = approx_fprime(at, lambda place: covariance(place).ravel(), steps, centered=True)
        own = covariance(at)
        return Satterthwaite(own, slopes.T.reshape(2, *own.shape), 2 * np.linalg.pinv(curvature))


@dataclass(frozen=True)
class Satterthwaite:
    covariance: np.ndarray
    slopes: np.ndarray
    """Of the coefficients' covariance, by each parameter of the variances."""
    uncertainty: np.ndarray
    """The covariance of those parameters."""

    def df_of(self, contrasts: np.ndarray) -> float:
        """Several contrasts are combined in Fai and Cornelius's way."""
        variances, directions = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T)
        dfs = []
        for variance, contrast in zip(variances, directions.T @ contrasts, strict=True):
            slopes = self.slopes @ contrast @ contrast
            dfs.append(float(2 * variance**2 / (slopes @ self.uncertainty @ slopes)))
        if len(dfs) == 1 or min(dfs) <= 2:
            return min(dfs)
        expected = sum(df / (df - 2) for df in dfs)
        return 2 * expected / (expected - len(dfs))
