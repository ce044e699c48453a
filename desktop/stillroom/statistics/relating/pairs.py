"""The correlation of one pair of variables."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations
from math import atanh, inf, sqrt, tanh

import numpy as np
from scipy import stats

from stillroom.statistics.design import covariance_of_totals
from stillroom.statistics.relating.estimates import Coefficient

FEWEST_ROWS = 3
MOST_TO_PERMUTE = 8
PERFECT = 1 - 1e-13


@dataclass(frozen=True)
class Correlation:
    value: float
    rows: int
    p: float
    fisher: Coefficient | None
    """On the scale of Fisher's z. There is none where the rows are too few or the correlation is perfect."""

    @property
    def error(self) -> float | None:
        return self.fisher.error * (1 - self.value**2) if self.fisher else None

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.fisher is None:
            return None
        low, high = self.fisher.interval
        return tanh(low), tanh(high)


def correlation_of(
    x: np.ndarray, y: np.ndarray, method: str, weights: np.ndarray | None = None, sampled: int | None = None
) -> Correlation | None:
    """For a method of ranks, the values are whole numbers from 0 that give their order."""
    rows = len(x)
    if rows < FEWEST_ROWS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    if method == "kendall":
        tau, p = map(float, stats.kendalltau(x, y))
        return Correlation(tau, rows, p, _fisher(tau, 0.437, rows - 4))  # Fieller, Hartley and Pearson's variance.

    shares = np.full(rows, 1 / rows) if weights is None else weights / weights.sum()
    is_ranked = method == "spearman"
    (u, x_spread), (v, y_spread) = (
        _standardised(_ranks(each, shares) if is_ranked else each, shares) for each in (x, y)
    )
    r = float(np.clip(shares @ (u * v), -1, 1))
    is_perfect = abs(r) > PERFECT
    if weights is not None and not is_perfect:
        pulls = u * v - r * (u * u + v * v) / 2
        if is_ranked:  # Each row also moves the ranks of those above it.
            pulls -= _ranks(x, shares * (v - r * u)) / x_spread + _ranks(y, shares * (u - r * v)) / y_spread
        error = sqrt(covariance_of_totals((shares * pulls)[:, None], sampled)[0, 0])
        fisher = Coefficient(atanh(r), error / (1 - r**2), rows - 2)
        return Correlation(r, rows, fisher.p, fisher)

    if is_ranked and rows <= MOST_TO_PERMUTE and weights is None:
        p = float(np.mean(np.abs(u[_orders(rows)] @ v / rows) >= abs(r) - 1e-12))
    else:
        p = 0 if is_perfect else Coefficient(r, sqrt((1 - r**2) / (rows - 2)), rows - 2).p
    spread = 1 + r**2 / 2 if is_ranked else 1  # Bonett and Wright's allowance for ranks.
    return Correlation(r, rows, p, _fisher(r, spread, rows - 3))


def _fisher(value: float, spread: float, df: int) -> Coefficient | None:
    if df < 1 or abs(value) > PERFECT:
        return None
    return Coefficient(atanh(value), sqrt(spread / df), inf)


def _ranks(places: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each row, the share below it and half of the share that ties with it."""
    totals = np.bincount(places, shares)
    return np.asarray((totals.cumsum() - totals / 2)[places])


def _standardised(values: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, float]:
    centred = values - shares @ values
    spread = sqrt(shares @ (centred * centred))
    return centred / spread, spread


@cache
def _orders(rows: int) -> np.ndarray:
    return np.array(list(permutations(range(rows))))
