"""Which pairs differ, allowing for how many pairs there are."""

from collections.abc import Iterable

import numpy as np
from scipy import stats

from stillroom.core.statistics import ResultTable
from stillroom.statistics.comparing import studentized
from stillroom.statistics.comparing.groups import Group
from stillroom.statistics.design import Estimates
from stillroom.statistics.tables import INTERVAL, Heading, table
from stillroom.statistics.wording import LEVEL

PAIR: list[Heading] = [("First", "text"), ("Second", "text")]
PAIR_T: list[Heading] = [*PAIR, ("Difference", "number"), ("SE", "number"), ("t", "number"), ("df", "df")]
ADJUSTED: list[Heading] = [("p (Holm)", "p"), ("p (Bonferroni)", "p")]
TOGETHER = "Differences are the first minus the second. The intervals hold for all the pairs together."


def holm(p: np.ndarray) -> np.ndarray:
    """A NaN stays one, and counts as a test."""
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def adjusted(p: np.ndarray) -> list[np.ndarray]:
    return [holm(p), np.minimum(p * len(p), 1)]


def pair_rows(labels: list[str], columns: Iterable[np.ndarray]) -> list[list[object]]:
    firsts, seconds = np.triu_indices(len(labels), 1)
    figures = np.column_stack(list(columns)).tolist()
    return [[labels[a], labels[b], *row] for a, b, row in zip(firsts, seconds, figures, strict=True)]


def _gaps(means: Estimates) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's difference and its error, which is NaN where the pair has no spread."""
    firsts, seconds = np.triu_indices(len(means.values), 1)
    variances = np.diag(means.covariance)
    apart = variances[firsts] + variances[seconds]
    together = apart - 2 * means.covariance[firsts, seconds]
    errors = np.sqrt(np.where(together > 1e-13 * apart, together, np.nan))
    return means.values[firsts] - means.values[seconds], errors


def tukey(title: str, labels: list[str], means: Estimates, df: float | np.ndarray) -> ResultTable:
    gaps, errors = _gaps(means)
    dfs = np.broadcast_to(df, gaps.shape).astype(float)
    t = gaps / errors
    p = studentized.tail(np.sqrt(2) * np.abs(t), len(labels), dfs)
    reach = studentized.critical(len(labels), dfs) / np.sqrt(2) * errors
    rows = pair_rows(labels, [gaps, errors, t, dfs, p, gaps - reach, gaps + reach])
    return table(title, [*PAIR_T, ("p", "p"), *INTERVAL], rows, labels=2, note=TOGETHER)


def games_howell(groups: list[Group]) -> ResultTable:
    """Every group has spread."""
    variances = np.array([group.error**2 for group in groups])
    wobbles = variances**2 / [group.count - 1 for group in groups]
    firsts, seconds = np.triu_indices(len(groups), 1)
    df = (variances[firsts] + variances[seconds]) ** 2 / (wobbles[firsts] + wobbles[seconds])
    means = Estimates(np.array([group.mean for group in groups]), np.diag(variances))
    return tukey("Games-Howell tests of pairs", [group.label for group in groups], means, df)


def t_tests(title: str, labels: list[str], means: Estimates, df: float) -> ResultTable:
    gaps, errors = _gaps(means)
    t = gaps / errors
    p = 2 * stats.t.sf(np.abs(t), df)
    reach = stats.t.isf(LEVEL / 2 / len(gaps), df) * errors
    rows = pair_rows(labels, [gaps, errors, t, np.full(len(gaps), df), *adjusted(p), gaps - reach, gaps + reach])
    return table(title, [*PAIR_T, *ADJUSTED, *INTERVAL], rows, labels=2, note=TOGETHER)


def dunn(labels: list[str], mean_ranks: np.ndarray, variances: np.ndarray) -> ResultTable:
    gaps, errors = _gaps(Estimates(mean_ranks, np.diag(variances)))
    z = gaps / errors
    p = 2 * stats.norm.sf(np.abs(z))
    headings: list[Heading] = [*PAIR, ("Difference in mean rank", "number"), ("SE", "number"), ("z", "number")]
    rows = pair_rows(labels, [gaps, errors, z, p, *adjusted(p)])
    return table("Dunn’s tests of pairs", [*headings, ("p (unadjusted)", "p"), *ADJUSTED], rows, labels=2)
