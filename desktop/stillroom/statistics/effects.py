"""Intervals of effect sizes: the noncentralities under which a test's statistic would not be surprising."""

from collections.abc import Callable
from math import hypot, sqrt

from scipy import special
from scipy.optimize import brentq

from stillroom.statistics.wording import LEVEL

TAILS = (1 - LEVEL / 2, LEVEL / 2)
NORMAL_REACH = float(special.ndtri(1 - LEVEL / 2))
HUGE_T = 500
"""Beyond this the exact distributions are slow or fail, and an approximation is right to five figures."""
HUGE_SQUARES = HUGE_T**2
LEAST_DOUBT = NORMAL_REACH**2
"""The noncentrality that a t of zero leaves open. Without it a tiny statistic gives "0 to 0", as if sure."""


def d_interval(t: float, df: float, d_for_each_t: float) -> tuple[float, float]:
    """For Cohen's d. `d_for_each_t` is sqrt(1/n) for one sample, and sqrt(1/n1 + 1/n2) for two."""
    size = abs(t)
    low, high = _rough_ends(size, df)
    if size < HUGE_T:
        reach = high - low
        low, high = (
            _root(lambda centre: special.nctdtr(df, centre, size), tail, end, reach)
            for tail, end in zip(TAILS, (low, high), strict=True)
        )
    if t < 0:
        low, high = -high, -low
    return low * d_for_each_t, high * d_for_each_t


def eta_squared_interval(f: float, df: float, error_df: float, rows: float | None = None) -> tuple[float, float]:
    """For eta squared, partial or not, and R squared. `rows` is as in a model of this term alone unless given."""
    rows = df + error_df + 1 if rows is None else rows
    squares = f * df
    low, high = _noncentralities(squares, df, error_df, lambda centre: special.ncfdtr(df, error_df, centre, f))
    high = max(high, LEAST_DOUBT)
    # The interval always holds the estimate, which is biased upwards.
    return low / (low + rows), max(high / (high + rows), squares / (squares + error_df))


def cramers_v_interval(chi_square: float, rows: float, shape: tuple[int, int]) -> tuple[float, float]:
    """`shape` is the numbers of levels of the two variables."""
    df = (shape[0] - 1) * (shape[1] - 1)
    most = rows * (min(shape) - 1)
    low, high = chi_square_noncentralities(chi_square, df)
    return min(sqrt(low / most), 1), min(sqrt(max(high, chi_square, LEAST_DOUBT) / most), 1)


def chi_square_noncentralities(chi_square: float, df: float) -> tuple[float, float]:
    return _noncentralities(chi_square, df, 1e12, lambda centre: special.chndtr(chi_square, df, centre))


def _noncentralities(
    squares: float, df: float, error_df: float, share_below: Callable[[float], float]
) -> tuple[float, float]:
    rough_ends = [max(max(end, 0) ** 2 - df + 1, 0) for end in _rough_ends(sqrt(squares), error_df)]
    if squares > HUGE_SQUARES:
        return rough_ends[0], rough_ends[1]
    reach = rough_ends[1] - rough_ends[0] + 1
    low, high = (
        _root(lambda centre: share_below(max(centre, 0)), tail, end, reach) if share_below(0) > tail else 0.0
        for tail, end in zip(TAILS, rough_ends, strict=True)
    )
    return max(low, 0.0), max(high, 0.0)


def _rough_ends(t: float, df: float) -> tuple[float, float]:
    """The noncentrality is t times the error of the standard deviation, plus a normal error. Their reaches add."""
    low, middle, high = (t * sqrt(special.chdtri(df, share) / df) for share in (TAILS[0], 0.5, TAILS[1]))
    return middle - hypot(middle - low, NORMAL_REACH), middle + hypot(high - middle, NORMAL_REACH)


def _root(falling: Callable[[float], float], target: float, near: float, reach: float) -> float:
    """The search stays near the answer, as SciPy's distributions can give NaN far out in a tail."""
    step = reach / 20
    low, high = near - step, near + step
    while falling(low) < target:
        low -= step
    while falling(high) > target:
        high += step
    return float(brentq(lambda centre: falling(centre) - target, low, high, xtol=1e-10, rtol=1e-10))
