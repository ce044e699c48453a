"""Whether two categories are linked, and how strongly."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, log, nan, sqrt

import numpy as np
from scipy import linalg, special

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption
from stillroom.core.wording import named
from stillroom.statistics import design
from stillroom.statistics.describing.exact import fisher
from stillroom.statistics.describing.shares import NORMAL_REACH, t_reach
from stillroom.statistics.effects import cramers_v_interval

FEWEST_EXPECTED = 5
ENOUGH_EXPECTED = "Expected counts are large enough"
TINY = 1e-9
UNUSUALLY_SMALL = 0.1
MOST_THIN = 0.2
MOST_WEIGHTED_CELLS = 400


@dataclass(frozen=True)
class Test:
    name: str
    p: float
    statistic: float = nan
    df: float = nan
    error_df: float = nan


@dataclass(frozen=True)
class Effect:
    name: str
    value: float
    low: float = nan
    high: float = nan


def expected_of(cells: np.ndarray) -> np.ndarray:
    return np.asarray(np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum())


class Association:
    """Of two arrays of places with no gaps. Levels with no rows take no part."""

    def __init__(
        self, down: np.ndarray, across: np.ndarray, weights: np.ndarray | None, sampled: int, tables: int = 1
    ) -> None:
        """So many `tables` share the time that exact tests may take."""
        (down, height), (across, width) = _renumbered(down), _renumbered(across)
        if weights is not None and height * width > MOST_WEIGHTED_CELLS:
            raise BadInput(
                f"With weights a table may have up to {MOST_WEIGHTED_CELLS} cells, and this has {height * width:,}."
            )
        self.rows = len(down)
        self.shape = (height, width)
        self.df = (height - 1) * (width - 1)
        self.can_be_tested = min(self.shape) > 1
        self._cells = down * width + across
        self._weights = weights
        self._sampled = sampled
        self._tables = tables
        self.counts = np.bincount(self._cells, minlength=height * width).reshape(self.shape)

    @cached_property
    def _estimates(self) -> design.Estimates:
        assert self._weights is not None
        return design.proportions(self._cells, self.counts.size, self._weights, self._sampled)

    @cached_property
    def _observed(self) -> np.ndarray:
        """Weighted counts are scaled to add up to the number of rows."""
        return self.counts if self._weights is None else self.rows * self._estimates.values.reshape(self.shape)

    @cached_property
    def chi_square(self) -> float:
        expected = expected_of(self._observed)
        return float(((self._observed - expected) ** 2 / expected).sum())

    @cached_property
    def _design(self) -> tuple[float, float]:
        """Rao and Scott's mean design effect, and the degrees of freedom that allow for how the effects differ."""
        if self._weights is None:
            return 1.0, self.df
        shares = self._estimates.values
        interactions = np.kron(*(linalg.helmert(levels) for levels in self.shape))
        scaled = interactions * np.divide(1, shares, out=np.zeros(len(shares)), where=shares > 0)
        if_simple = scaled @ interactions.T / self.rows
        effects = (
            np.linalg.pinv(if_simple, rcond=1e-12, hermitian=True) @ scaled @ self._estimates.covariance @ scaled.T
        )
        total = float(np.trace(effects))
        # Where one variable follows from the other, no errors are left to go by.
        if np.count_nonzero(self.counts) <= max(self.shape) or total < TINY:
            return self.rows / design.effective_size(self._weights), self.df
        return total / self.df, total**2 / float((effects * effects.T).sum())

    @cached_property
    def expected_rows(self) -> np.ndarray:
        return expected_of(self.counts)

    @property
    def is_thin(self) -> bool:
        """By Cochran's rule, the chi-square distribution is a poor guide."""
        return bool((self.expected_rows < FEWEST_EXPECTED).mean() > MOST_THIN or self.expected_rows.min() < 1)

    @cached_property
    def exact(self) -> Test | None:
        found = fisher(self.counts, self._tables) if self._weights is None else None
        return Test(*found) if found else None

    @cached_property
    def usual(self) -> Test:
        if self._weights is None:
            return self._by_chi_square("Pearson’s chi-square", self.chi_square)
        effect, df = self._design
        f = self.chi_square / effect / self.df
        error_df = df * (self.rows - 1)
        return Test("Rao-Scott F", float(special.fdtrc(df, error_df, f)), f, df, error_df)

    @property
    def best(self) -> Test:
        """The test to go by."""
        return (self.exact if self.is_thin else None) or self.usual

    @property
    def is_doubtful(self) -> bool:
        return self.is_thin and not self.exact

    def tests(self) -> list[Test]:
        found = [self.usual]
        if self._weights is not None:
            return found
        expected = self.expected_rows
        if self.shape == (2, 2):
            gaps = np.maximum(abs(self.counts - expected) - 0.5, 0)
            found.append(self._by_chi_square("With Yates’ continuity correction", (gaps**2 / expected).sum()))
        ratio = 2 * special.xlogy(self.counts, self.counts / expected).sum()
        found.append(self._by_chi_square("Likelihood ratio", max(ratio, 0.0)))
        return [*found, self.exact] if self.exact else found

    def _by_chi_square(self, name: str, statistic: float) -> Test:
        return Test(name, float(special.chdtrc(self.df, statistic)), statistic, self.df)

    @cached_property
    def cramers_v(self) -> Effect:
        value = min(sqrt(self.chi_square / self.rows / (min(self.shape) - 1)), 1.0)
        spread = self._spread_of_chi_square()
        statistic, rows = self.chi_square / spread, self.rows / spread
        low, high = cramers_v_interval(statistic, rows, self.shape)
        # Counts that match their expected ones unusually well would give "0 to 0", which claims that there is no link.
        if statistic < (least := float(special.chdtri(self.df, 1 - UNUSUALLY_SMALL))):
            _, high = cramers_v_interval(least, rows, self.shape)
        return Effect("Cramér’s V", value, low, high)

    def _spread_of_chi_square(self) -> float:
        """Its linearised variance, over that of a noncentral chi-square, which is right only for a weak link.

        Without this, V's interval covers 80% where a value is rare, and 99% where the link is strong. Few rows tell
        little of the ratio, so it is drawn towards what it would be with no link.
        """
        with_no_link = self._design[0]
        if self.chi_square < TINY:
            return with_no_link
        shares = self._observed / self.rows
        ratios = shares / expected_of(shares)
        by_row, by_column = ((shares * ratios).sum(axis) / shares.sum(axis) for axis in (1, 0))
        slopes = (2 * ratios - by_row[:, None] - by_column).ravel()
        if self._weights is None:
            variance = shares.ravel() @ slopes**2 / self.rows  # Their mean is zero.
        else:
            variance = slopes @ self._estimates.covariance @ slopes
        found = self.rows**2 * variance / (4 * self.chi_square)
        return float(np.average([found, with_no_link], weights=[self.rows, FEWEST_EXPECTED * self.df]))

    def effects(self) -> list[Effect]:
        if self.shape != (2, 2):
            return [self.cramers_v]
        (a, b), (c, d) = self._observed
        return [self.cramers_v, Effect("Phi", self.cramers_v.value * np.sign(a * d - b * c)), self.odds_ratio()]

    def odds_ratio(self) -> Effect:
        """The odds of the first column in the first row, over those in the second row."""
        signs = np.array([1, -1, -1, 1])
        name = "Odds ratio"
        if self._weights is None:
            cells = self.counts.ravel().astype(float)
            if not cells.all():
                name, cells = "Odds ratio, with 0.5 added to each cell", cells + 0.5
            reach = NORMAL_REACH * sqrt((1 / cells).sum())
        elif self.counts.all():
            cells = self._estimates.values
            slopes = signs / cells
            reach = t_reach(self.rows - 1) * sqrt(slopes @ self._estimates.covariance @ slopes)
        else:
            return Effect("Odds ratio: none, as a cell is empty", nan)
        ratio = exp(signs @ np.log(cells))
        return Effect(name, ratio, exp(log(ratio) - reach), exp(log(ratio) + reach))

    def residuals(self) -> np.ndarray:
        """Each cell's distance from its expected count, in standard errors."""
        shares = self._observed / self.rows
        down, across = shares.sum(axis=1), shares.sum(axis=0)
        gaps = shares - np.outer(down, across)
        if self._weights is None:
            return np.asarray(gaps / np.sqrt(np.outer(down * (1 - down), across * (1 - across)) / self.rows))
        # How each cell's gap moves with each cell's share, but for a constant, which the covariance ignores.
        slopes = np.kron(np.eye(len(down)) - down[:, None], np.eye(len(across)) - across[:, None])
        variances = ((slopes @ self._estimates.covariance) * slopes).sum(axis=1).reshape(self.shape)
        is_known = (self.counts >= FEWEST_EXPECTED) & (variances > 1e-12 / self.rows * shares)
        return np.asarray(gaps / np.sqrt(np.where(is_known, variances, nan)))


def enough_expected(doubtful: list[str]) -> Assumption:
    """For several tests. Those that cannot be trusted are named."""
    text = "Each test has enough rows in its cells, or is Fisher’s exact test."
    if doubtful:
        text = f"Too many cells have few rows for the p-value of {named(doubtful)} to be trusted."
    return Assumption(name=ENOUGH_EXPECTED, holds=not doubtful, text=text)


def _renumbered(places: np.ndarray) -> tuple[np.ndarray, int]:
    is_used = np.bincount(places) > 0
    return (np.cumsum(is_used) - 1)[places], int(is_used.sum())
