"""Cronbach's alpha and its intervals."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stillroom.statistics.scales.items import correlations_from
from stillroom.statistics.wording import LEVEL

NEXT_TO_NOTHING = 1e-10
ROWS_AT_ONCE = 2_000
FEW_ROWS = 30
"""With fewer, the jackknife can be far too sure by chance."""


@dataclass(frozen=True)
class Alpha:
    """A figure that the rows cannot give is None."""

    value: float | None
    error: float | None = None
    low: float | None = None
    high: float | None = None


def alpha_of(covariance: np.ndarray) -> float | None:
    """There is none for one item, or for items whose total is constant."""
    count, own, whole = len(covariance), np.trace(covariance), covariance.sum()
    if count < 2 or whole <= NEXT_TO_NOTHING * own:
        return None
    return float(_alpha(count, own / whole))


def raw_and_standardised(centred: np.ndarray, shares: np.ndarray, covariance: np.ndarray) -> tuple[Alpha, Alpha]:
    """With jackknife intervals. `shares` are the rows' weights, which add up to 1 and gave the `covariance`."""
    raw, standardised = np.empty((2, len(centred)))
    for start in range(0, len(centred), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        raw[rows], standardised[rows] = _without_each_row(centred[rows], shares[rows], covariance)
    return _jackknifed(covariance, raw), _jackknifed(correlations_from(covariance), standardised)


def by_feldt(alpha: float, rows: int, items: int) -> Alpha:
    """The classic interval. It holds for normal items, and is too narrow for skewed ones."""
    low, high = 1 - (1 - alpha) * special.fdtri(rows - 1, (rows - 1) * (items - 1), [1 - LEVEL / 2, LEVEL / 2])
    return Alpha(alpha, None, float(low), float(high))


def _alpha(count: int, own_share: np.ndarray) -> np.ndarray:
    return count / (count - 1) * (1 - own_share)


def _without_each_row(centred: np.ndarray, shares: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Taking a row out takes its own outer product from the covariance, so nothing has to be worked out afresh."""
    count = len(covariance)
    taken = centred * np.sqrt(shares / (1 - shares))[:, None]
    variances = np.diag(covariance) - taken**2
    variances[variances <= NEXT_TO_NOTHING * np.diag(covariance)] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        raw = _alpha(count, variances.sum(axis=1) / (covariance.sum() - taken.sum(axis=1) ** 2))
        scales = 1 / np.sqrt(variances)
        whole = ((scales @ covariance) * scales).sum(axis=1) - (scales * taken).sum(axis=1) ** 2
        return raw, _alpha(count, count / whole)


def _jackknifed(covariance: np.ndarray, without_each: np.ndarray) -> Alpha:
    """The interval is made for the logarithm of 1 - alpha, which is nearly normal."""
    alpha = alpha_of(covariance)
    if alpha is None or not np.isfinite(without_each).all() or without_each.max() > 1 - NEXT_TO_NOTHING:
        return Alpha(alpha)
    df = len(without_each) - 1
    reach = special.stdtrit(df, 1 - LEVEL / 2) * np.sqrt(df * np.log(1 - without_each).var())
    if reach > -np.log(NEXT_TO_NOTHING):
        return Alpha(alpha)
    low, high = 1 - (1 - alpha) * np.exp([reach, -reach])
    if len(without_each) < FEW_ROWS:
        classic = by_feldt(alpha, len(without_each), len(covariance))
        assert classic.low is not None and classic.high is not None
        low, high = min(low, classic.low), max(high, classic.high)
    return Alpha(alpha, float(np.sqrt(df * without_each.var())), float(low), float(high))
