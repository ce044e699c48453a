"""Tests of ranks, each with its effect size."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np
from scipy import stats
from scipy.optimize import brentq

from stillroom.core.statistics import ResultTable
from stillroom.statistics.comparing.groups import Group
from stillroom.statistics.comparing.results import Effect, Interval, Test
from stillroom.statistics.describing.shares import NORMAL_REACH, t_reach, wilson
from stillroom.statistics.effects import LEAST_DOUBT, chi_square_noncentralities
from stillroom.statistics.tables import table

EXACT_BELOW = 50
"""With fewer rows than this and no ties, the p-value is exact."""


@dataclass(frozen=True)
class Dominance:
    """How often one side is the higher, with a tie as half."""

    test: Test
    share: float
    interval: Interval

    @property
    def correlation(self) -> Effect:
        low, high = self.interval
        return Effect("Rank-biserial correlation", 2 * self.share - 1, (2 * low - 1, 2 * high - 1))

    def table(self, note: str = "") -> ResultTable:
        headings, cells = self.test.headed
        return table(self.test.name, headings, [cells], note=note)


def _share_interval(share: float, variance: float, fewest: int) -> Interval:
    """Wilson's, for as many rows as would give that variance. Where the sides do not overlap it is of the fewest."""
    has_overlap = 0 < share < 1 and variance > 1e-20
    low, high = wilson(np.array(share), share * (1 - share) / variance if has_overlap else fewest)
    return float(low), float(high)


def _has_ties(values: np.ndarray) -> bool:
    return len(np.unique(values)) < len(values)


def _shares_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each value in order of size, the share of the others that are below it, with a tie as half."""
    values, others = np.sort(values), np.sort(others)
    return np.asarray((others.searchsorted(values, "left") + others.searchsorted(values, "right")) / 2 / len(others))


def _least_p(first: int, second: int) -> float:
    """Of two groups with so many rows that do not overlap. With a few tied rows, an approximation can fall below it."""
    return 2 / comb(first + second, first) if first + second < EXACT_BELOW else 0


def mann_whitney(first: np.ndarray, second: np.ndarray) -> Dominance:
    is_exact = max(len(first), len(second)) < EXACT_BELOW and not _has_ties(np.concatenate([first, second]))
    u, p = stats.mannwhitneyu(first, second, method="exact" if is_exact else "asymptotic")
    p = max(p, _least_p(len(first), len(second)))
    share = u / len(first) / len(second)
    standings = _shares_below(first, second), _shares_below(second, first)
    variance = sum(each.var(ddof=1) / len(each) for each in standings)  # DeLong's.
    interval = _share_interval(share, variance, min(len(first), len(second)))
    return Dominance(Test("Mann-Whitney test", u, p, is_a_count=True), share, interval)


def wilcoxon(differences: np.ndarray) -> Dominance:
    """Its statistic is the sum of the ranks of the rises. Differences of zero take no part, and some are not zero."""
    changes = differences[differences != 0]
    rows = len(changes)
    is_exact = len(differences) < EXACT_BELOW and rows == len(differences) and not _has_ties(np.abs(changes))
    p = stats.wilcoxon(changes, correction=True, method="exact" if is_exact else "asymptotic").pvalue
    p = max(p, 2 * 0.5**rows)  # That of all changing one way, which the approximation can fall below.
    rises = stats.rankdata(np.abs(changes))[changes > 0].sum()
    share = rises / (rows * (rows + 1) / 2)
    variance = 4 * _shares_below(changes, -changes).var() / max(rows - 1, 1)
    test = Test("Wilcoxon signed-rank test", rises, p, is_a_count=True)
    return Dominance(test, share, _share_interval(share, variance, rows))


def ranked(groups: list[Group]) -> list[Group]:
    ranks = stats.rankdata(np.concatenate([group.values for group in groups]))
    parts = np.split(ranks, np.cumsum([group.count for group in groups])[:-1])
    return [replace(group, values=part) for group, part in zip(groups, parts, strict=True)]


def kruskal_wallis(ranks: list[Group]) -> tuple[Test, Effect]:
    """Epsilon squared is the share of the ranks' variation that lies between the groups."""
    counts = np.array([group.count for group in ranks])
    rows, df = int(counts.sum()), len(ranks) - 1
    places = np.repeat(np.arange(len(ranks)), counts)
    centred = np.concatenate([group.values for group in ranks]) - (rows + 1) / 2
    offsets = (np.bincount(places, centred) / counts)[places]
    # A row moves the squares between the groups by its own rank, and by lifting the ranks of the rows above it.
    ties = np.unique(centred, return_inverse=True)[1]
    tied_offsets = np.bincount(ties, offsets)
    pulls = offsets * centred - (tied_offsets.cumsum() - tied_offsets / 2)[ties]
    pulls -= (np.bincount(places, pulls) / counts)[places]
    share, interval = _share_of_ranks(offsets @ offsets, centred @ centred, pulls, df, rows - df - 1)
    h = share * (rows - 1)
    p = max(stats.chi2.sf(h, df), _least_p(*counts.tolist()) if df == 1 else 0)
    return Test("Kruskal-Wallis test", h, p, df), Effect("Epsilon squared", share, interval)


def friedman(ranks: np.ndarray) -> tuple[Test, Effect]:
    """Each row is ranked within itself, and some row is not one tie."""
    rows, columns = ranks.shape
    df = columns - 1
    centred = ranks - (columns + 1) / 2
    offsets = centred.mean(axis=0)
    pulls = (centred - offsets) @ offsets
    share, interval = _share_of_ranks(rows * offsets @ offsets, (centred**2).sum(), pulls, df, rows - 1)
    chi_square = share * rows * df
    return Test("Friedman test", chi_square, stats.chi2.sf(chi_square, df), df), Effect("Kendall’s W", share, interval)


def _share_of_ranks(between: float, total: float, pulls: np.ndarray, df: int, error_df: int) -> tuple[float, Interval]:
    """Ranks are bounded, so a noncentral F's interval is too narrow. This one goes by the rows' own pulls on `between`.

    It holds each true share under which the one found is not surprising, as a noncentral chi-square.
    """
    share = min(between / total, 1.0)
    size = float(len(pulls))
    if between > 1e-12 * total and pulls @ pulls > 1e-12 * between:
        noise = pulls @ pulls / between * size / error_df
        size = (total - between) / noise * (NORMAL_REACH / t_reach(error_df)) ** 2

    def excess(true_share: float, end: int) -> float:
        scale = size / (1 - true_share)
        least, most = chi_square_noncentralities(share * scale, df)
        return (least, max(most, LEAST_DOUBT))[end] - true_share * scale

    nearly_all = 1 - 1e-9
    low, high = (
        brentq(excess, 0, nearly_all, args=(end,), xtol=1e-9) if excess(nearly_all, end) < 0 else 1.0 for end in (0, 1)
    )
    return share, (low, max(high, share))
