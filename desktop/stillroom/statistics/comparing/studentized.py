"""The studentized range, for many pairs at once. SciPy's takes too long for each, and loses a small tail."""

from functools import cache

import numpy as np
from scipy import special, stats
from scipy.interpolate import CubicSpline
from scipy.optimize.elementwise import find_root

from stillroom.statistics.wording import LEVEL

WIDEST = 50
"""A range of normal values beyond this has a chance too small for a float."""


@cache
def _log_range_tail(groups: int) -> CubicSpline:
    """The logarithm of the chance that so many standard normal values span more than a width."""
    step = 0.1
    widths = np.concatenate([np.arange(0, 10, 0.04), np.linspace(10, WIDEST, 81)])[:, None]
    highest = np.arange(-8, WIDEST / 2 + 8, step)
    below = special.ndtr(highest)
    share_too_low = np.minimum(special.ndtr(highest - widths) / below, 1 - 1e-16)
    any_too_low = -np.expm1((groups - 1) * np.log1p(-share_too_low))
    tails = any_too_low @ (groups * stats.norm.pdf(highest) * below ** (groups - 1)) * step
    return CubicSpline(widths[:, 0], np.log(tails))


def tail(q: np.ndarray, groups: int, df: np.ndarray) -> np.ndarray:
    """The range's tail, summed over the logarithm of the estimated standard deviation around where most of it lies."""
    q, df = q[..., None], df[..., None]
    step = 0.25
    scale = 1 / np.sqrt(2 * df)
    logs = -np.log1p(q**2 / 2 / df) / 2 + scale * np.arange(-24, 12, step)
    half = df / 2
    log_density = np.log(2) + half * np.log(half) - special.gammaln(half) + df * logs - half * np.exp(2 * logs)
    log_tails = _log_range_tail(groups)(np.minimum(q * np.exp(logs), WIDEST))
    return np.asarray(np.minimum((np.exp(log_density + log_tails) * scale).sum(axis=-1) * step, 1))


def critical(groups: int, df: np.ndarray) -> np.ndarray:
    """It lies between the value for one pair and Bonferroni's for all."""
    distinct, places = np.unique(df, return_inverse=True)
    pairs = groups * (groups - 1) / 2
    least = 0.99 * np.sqrt(2) * stats.t.isf(LEVEL / 2, distinct)
    most = 1.01 * np.sqrt(2) * stats.t.isf(LEVEL / 2 / pairs, distinct)
    found = find_root(
        lambda q, each_df: np.log(tail(q, groups, each_df) / LEVEL),
        (least, most),
        args=(distinct,),
        tolerances={"fatol": 1e-7},
    )
    return np.asarray(found.x[places])
