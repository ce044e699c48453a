"""How far groups differ in one variable: tests and standardised differences. Each group has two rows or more."""

from itertools import combinations
from math import nan, sqrt

import numpy as np
from scipy import special, stats

from stillroom.statistics import design
from stillroom.statistics.describing.association import Effect, Test
from stillroom.statistics.describing.shares import t_reach
from stillroom.statistics.describing.summaries import varies
from stillroom.statistics.welch import welch_df, welch_f

Weights = np.ndarray | None
DIFFERENCE = "Standardised difference"


def of_means(values: np.ndarray, groups: np.ndarray, weights: Weights, sampled: int) -> Test | None:
    """Welch's test. It cannot weigh a constant group among three or more, so those are compared by their ranks."""
    samples = _split(values, groups)
    constant = sum(not varies(sample) for sample in samples)
    if weights is not None:
        return _wald("Design-based F", values, groups, weights, sampled) if constant < 2 else None
    if constant > (len(samples) == 2):
        return of_ranks(values, groups, None, sampled)
    means, counts = [sample.mean() for sample in samples], np.bincount(groups)
    errors = np.array([sample.std(ddof=1) for sample in samples]) / np.sqrt(counts)
    if len(samples) == 2:
        t, df = (means[0] - means[1]) / np.hypot(*errors), welch_df(errors, counts)
        return Test("Welch’s t", 2 * stats.t.sf(abs(t), df), t, df)
    f, df, error_df = welch_f(means, errors, counts)
    return Test("Welch’s F", stats.f.sf(f, df, error_df), f, df, error_df)


def of_ranks(values: np.ndarray, groups: np.ndarray, weights: Weights, sampled: int) -> Test | None:
    samples = _split(values, groups)
    if not varies(values):
        return None
    if weights is None:
        statistic, p = stats.kruskal(*samples)
        return Test("Kruskal-Wallis H", p, statistic, len(samples) - 1)
    if sum(not varies(sample) for sample in samples) > 1:
        return None
    _, places = np.unique(values, return_inverse=True)
    totals = np.bincount(places, weights)
    ranks = (np.cumsum(totals) - totals / 2) / weights.sum()
    return _wald("Design-based F of ranks", ranks[places], groups, weights, sampled)


def _split(values: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
    return [values[groups == group] for group in range(groups.max() + 1)]


def _wald(name: str, values: np.ndarray, groups: np.ndarray, weights: np.ndarray, sampled: int) -> Test:
    found = design.group_means(values, groups, weights, sampled)
    count = len(found.values)
    contrasts = np.diff(np.eye(count), axis=0)
    gaps = contrasts @ found.values
    f = float(gaps @ np.linalg.solve(contrasts @ found.covariance @ contrasts.T, gaps)) / (count - 1)
    error_df = len(values) - count
    return Test(name, float(special.fdtrc(count - 1, error_df, f)), f, count - 1, error_df)


def difference_of_numbers(
    values: np.ndarray, groups: np.ndarray, weights: Weights, sampled: int, is_a_share: bool = False
) -> Effect:
    """The first group's mean less the second's, over the root of their mean variance. Of more groups, the largest."""
    weights = np.ones(len(values)) if weights is None else weights
    sizes = np.bincount(groups)
    means = design.group_means(values, groups, weights).values
    gaps = values - means[groups]
    own_variances = design.group_means(gaps**2, groups, weights).values
    own_variances[[not varies(sample) for sample in _split(values, groups)]] = 0
    variances = own_variances if is_a_share else own_variances * sizes / (sizes - 1)

    def between(first: int, second: int) -> float:
        spread = sqrt((variances[first] + variances[second]) / 2)
        if spread:
            return float(means[first] - means[second]) / spread
        return 0.0 if np.isclose(means[first], means[second], rtol=1e-12, atol=0) else nan

    if len(sizes) > 2:
        return _largest([between(*pair) for pair in combinations(range(len(sizes)), 2)])
    value = between(0, 1)
    if not variances.all():  # A constant group has no error to go by.
        return Effect(DIFFERENCE, value)
    # How much each row moves the difference, through its group's mean and through its variance.
    pooled = variances.mean()
    pulls = np.where(groups == 0, gaps, -gaps) / sqrt(pooled) - value * gaps**2 / (4 * pooled)
    errors = design.group_means(pulls, groups, weights, sampled).errors
    reach = t_reach(welch_df(errors, sizes)) * sqrt((errors**2).sum())
    return Effect(DIFFERENCE, value, value - reach, value + reach)


def difference_of_categories(places: np.ndarray, groups: np.ndarray, weights: Weights, sampled: int) -> Effect:
    """With two levels, that of the second's share. With more, Yang and Dalton's distance between all the shares."""
    used = np.unique(places)
    if len(used) <= 2:
        return difference_of_numbers((places == used[-1]).astype(float), groups, weights, sampled, is_a_share=True)
    levels, count = used[-1] + 1, groups.max() + 1
    totals = np.bincount(groups * levels + places, weights, count * levels).reshape(count, levels)
    return _largest([_distance(*pair) for pair in combinations(totals / totals.sum(axis=1, keepdims=True), 2)])


def _distance(first: np.ndarray, second: np.ndarray) -> float:
    if not (first * second).any():  # Groups with no level in common are infinitely far apart.
        return nan
    kept = np.flatnonzero(first + second)[1:]
    covariance = sum(np.diag(shares[kept]) - np.outer(shares[kept], shares[kept]) for shares in (first, second)) / 2
    gaps = (first - second)[kept]
    return sqrt(max(gaps @ np.linalg.solve(covariance, gaps), 0))


def _largest(differences: list[float]) -> Effect:
    return Effect(DIFFERENCE, float(np.abs(differences).max()))
