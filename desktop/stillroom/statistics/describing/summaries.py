"""The middle, spread and shape of some numbers. What they are too few for is NaN."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np

from stillroom.statistics import design
from stillroom.statistics.describing.shares import t_reach

QUARTILES = [0.25, 0.5, 0.75]
ROUNDING = 1e-13
"""Values that differ by less than this share of their size differ only by the rounding of floats."""


def varies(values: np.ndarray) -> bool:
    return len(values) > 1 and bool(np.ptp(values) > ROUNDING * np.abs(values).max())


@dataclass(frozen=True)
class Mean:
    value: float = nan
    variance: float = nan
    """Of the values."""
    error: float = nan
    low: float = nan
    high: float = nan

    @property
    def deviation(self) -> float:
        return sqrt(self.variance)

    @property
    def figures(self) -> list[float]:
        """In the order of `MEAN_FIELDS`."""
        return [self.value, self.deviation, self.error, self.low, self.high]


def mean_of(values: np.ndarray, weights: np.ndarray | None, sampled: int) -> Mean:
    rows = len(values)
    if not rows:
        return Mean()
    if not varies(values):  # An interval of no width would claim a certainty that the rows do not give.
        return Mean(float(values[0]), 0.0, 0.0) if rows > 1 else Mean(float(values[0]))
    if weights is None:
        mean, variance = float(values.mean()), float(values.var(ddof=1))
        error = sqrt(variance / rows)
    else:
        found = design.means(values, weights, sampled)
        mean, variance, error = float(found.values[0]), design.variance(values, weights), float(found.errors[0])
    reach = t_reach(rows - 1) * error
    return Mean(mean, variance, error, mean - reach, mean + reach)


def quartiles_of(values: np.ndarray, weights: np.ndarray | None = None, as_in_spss: bool = False) -> list[float]:
    if not len(values):
        return [nan] * 3
    if weights is not None:
        return list(design.quantiles(values, weights, QUARTILES))
    return list(np.quantile(values, QUARTILES, method="weibull" if as_in_spss else "linear"))


def moments_of(values: np.ndarray) -> tuple[float, float]:
    """The skewness and the excess kurtosis of the values themselves, which must vary."""
    scores = (values - values.mean()) / values.std()
    squares = scores * scores
    return float((squares * scores).mean()), float((squares * squares).mean() - 3)


def shape_of(values: np.ndarray) -> list[float]:
    """Estimates of the population's skewness and excess kurtosis as SPSS gives them, each followed by its error."""
    n = len(values)
    if n < 3 or not varies(values):
        return [nan] * 4
    own_skewness, own_kurtosis = moments_of(values)
    skewness = own_skewness * sqrt(n * (n - 1)) / (n - 2)
    skewness_error = sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)))
    if n < 4:
        return [skewness, skewness_error, nan, nan]
    kurtosis = ((n + 1) * own_kurtosis + 6) * (n - 1) / ((n - 2) * (n - 3))
    return [skewness, skewness_error, kurtosis, 2 * skewness_error * sqrt((n**2 - 1) / ((n - 3) * (n + 5)))]
