"""The pieces of a comparison's result: tests, tables and phrases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from scipy import stats

from stillroom.core.digits import to_digits
from stillroom.core.errors import BadInput
from stillroom.core.statistics import ResultTable
from stillroom.core.wording import figure, measured, percent
from stillroom.statistics.describing.layout import percent_span
from stillroom.statistics.describing.shares import t_reach
from stillroom.statistics.tables import BOUNDED_INTERVAL, INTERVAL, Heading, table
from stillroom.statistics.wording import p_text, size_of

Interval = tuple[float, float]
TEST: list[Heading] = [("Test", "text"), ("Statistic", "number"), ("df", "df"), ("p", "p")]
T_TEST: list[Heading] = [*TEST, ("Difference", "number"), ("SE", "number"), *INTERVAL]
F_TEST: list[Heading] = [("Test", "text"), ("Statistic", "number"), ("df", "df"), ("Error df", "df"), ("p", "p")]
SQUARES: list[Heading] = [
    ("Source", "text"),
    ("Sum of squares", "number"),
    ("df", "df"),
    ("Mean square", "number"),
    ("F", "number"),
    ("p", "p"),
]
PARTIAL_ETA: list[Heading] = [("Partial η²", "bounded"), *BOUNDED_INTERVAL]
TERM_TEST: list[Heading] = [("Source", "text"), ("F", "number"), ("df", "df"), ("Error df", "df"), ("p", "p")]
MEAN: list[Heading] = [("Mean", "number"), ("SE", "number"), ("df", "df")]
D_SIZES = (0.2, 0.5, 0.8)
ETA_SIZES = (0.01, 0.06, 0.14)
NO_WEIGHTED_RANKS = "Tests of ranks cannot take weights, so they are not shown."


@dataclass(frozen=True)
class Test:
    name: str
    statistic: float | None
    p: float
    df: float | None = None
    error_df: float | None = None
    is_a_count: bool = False
    """Its statistic counts rows, pairs or ranks."""

    @property
    def cells(self) -> list[Any]:
        return [self.name, self.statistic, self.df, self.p]

    @property
    def f_cells(self) -> list[Any]:
        return [self.name, self.statistic, self.df, self.error_df, self.p]

    @property
    def headed(self) -> tuple[list[Heading], list[Any]]:
        """The headings and the cells of the figures that it has."""
        headings: list[Heading] = [F_TEST[0], ("Statistic", "count"), *F_TEST[2:]] if self.is_a_count else F_TEST
        filled = [(heading, cell) for heading, cell in zip(headings, self.f_cells, strict=True) if cell is not None]
        return [heading for heading, _ in filled], [cell for _, cell in filled]

    @property
    def cited(self) -> str:
        return f"({self.name}, {p_text(self.p)})"


def f_test(name: str, f: float, df: float, error_df: float) -> Test:
    return Test(name, f, stats.f.sf(f, df, error_df), df, error_df)


@dataclass(frozen=True)
class Estimate:
    """A mean or a difference, whose error follows a t distribution."""

    value: float
    error: float
    df: float

    @property
    def t(self) -> float:
        return self.value / self.error

    @property
    def interval(self) -> Interval:
        reach = t_reach(self.df) * self.error
        return self.value - reach, self.value + reach

    @property
    def cells(self) -> list[float]:
        return [self.value, self.error, self.df, *self.interval]

    def test(self, name: str) -> Test:
        return Test(name, self.t, 2 * stats.t.sf(abs(self.t), self.df), self.df)


@dataclass(frozen=True)
class Effect:
    name: str
    value: float
    interval: Interval

    @property
    def cells(self) -> list[Any]:
        return [self.name, self.value, *self.interval]


@dataclass(frozen=True)
class Headline:
    text: str
    table: ResultTable


def effects_table(effects: Iterable[Effect], note: str = "") -> ResultTable:
    headings: list[Heading] = [("Effect size", "text"), ("Estimate", "number"), *INTERVAL]
    return table("Effect sizes", headings, [effect.cells for effect in effects], note=note)


def refuse_weighted_ranks(test: str, is_weighted: bool) -> None:
    if test == "ranks" and is_weighted:
        raise BadInput("A test of ranks cannot take weights. Choose another test, or run it without the weight.")


def differs(test: Test, threshold: float) -> str:
    return "differs" if test.p < threshold else "shows no clear difference"


def interval_text(interval: Interval) -> str:
    """The ends of a narrow interval get more digits, so that they differ."""
    low, high = map(measured, interval)
    for digits in range(5, 17):
        if low == high:
            low, high = (to_digits(end, digits) for end in interval)
    return f"(95% interval {low} to {high})"


def share_text(share: float, interval: Interval) -> str:
    is_narrow = percent(interval[0]) == percent(interval[1])
    return f"{f'{measured(100 * share)}%' if is_narrow else percent(share)} (95% interval {percent_span(*interval)})"


def points_text(gap: Effect) -> str:
    """A difference of shares, as the higher less the lower."""
    value, (low, high) = oriented(gap.value, gap.interval)
    return f"{figure(100 * value)} percentage points (95% interval {figure(100 * low)} to {figure(100 * high)})"


def oriented(value: float, interval: Interval) -> tuple[float, Interval]:
    """A difference as the higher less the lower."""
    return (value, interval) if value >= 0 else (-value, (-interval[1], -interval[0]))


def size_text(effect: float, bounds: tuple[float, float, float], test: Test, threshold: float) -> str:
    """Nothing where the test is not clear, as the size is not known then."""
    return f", a {size_of(effect, bounds)} effect" if test.p < threshold else ""
