"""Differences in standard deviations."""

import numpy as np
from scipy.special import gammaln

from stillroom.statistics.comparing.results import Effect, Estimate
from stillroom.statistics.effects import d_interval


def cohens_d(difference: Estimate, variance: float, df: float, name: str = "Cohen’s d") -> Effect:
    """`df` is that of the variance. Weights can leave less than one."""
    deviation = np.sqrt(variance)
    interval = d_interval(difference.t, max(df, 1), difference.error / deviation)
    return Effect(name, difference.value / deviation, interval)


def hedges_g(d: Effect, df: float) -> list[Effect]:
    """Cohen's d without its bias in small samples. With one degree of freedom there is none."""
    if df < 2:
        return []
    shrink = np.exp(gammaln(df / 2) - gammaln((df - 1) / 2)) / np.sqrt(df / 2)
    return [Effect("Hedges’ g", d.value * shrink, (d.interval[0] * shrink, d.interval[1] * shrink))]
