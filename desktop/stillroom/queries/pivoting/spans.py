"""The days that a view's figures are of, for setting them against the same days a year before."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from stillroom.core.catalogue import Catalogue
from stillroom.core.formatting import day_text
from stillroom.core.query import Call, Expression, Name, Value, call, children, conjuncts, walk
from stillroom.queries.calendar import Period, moved, period_around, spelled_period
from stillroom.queries.formats import DURATIONS
from stillroom.queries.functions import CYCLES
from stillroom.queries.kinds import function_of, is_a_period, is_a_time, kind_of
from stillroom.queries.periods import (
    Kept,
    days_covered,
    ends_early,
    kept_by,
    period_of,
    starts_late,
    unit_of,
    year_columns_of,
)
from stillroom.queries.resolving import resolve_line
from stillroom.queries.suiting import main_date_of

DAY = timedelta(1)
LONGEST_YEAR = timedelta(366)
WEEKS_OF_A_YEAR = 52


@dataclass(frozen=True)
class Span:
    day: Expression
    period: Period
    tests: tuple[Expression, ...] = ()
    """The conditions that keep it. With none, it is the latest year to date."""
    bound: Expression | None = None
    """What the conditions need besides, to keep just these days: the data may end before their period does."""
    is_of_a_week: bool = False
    """A week, or a part of one, is set against the same weekdays."""

    @property
    def is_within_a_year(self) -> bool:
        return self.period.until - self.period.first <= LONGEST_YEAR

    def year_before(self, catalogue: Catalogue) -> Period:
        ends = (self.period.first, self.period.until)
        if self.is_of_a_week or unit_of(self.period, catalogue) == "week":
            return Period(*(moved(day, -WEEKS_OF_A_YEAR, "week") for day in ends))
        # 29 February has no match, so a period that starts on it, or ends before it, goes by 1 March.
        return Period(*(moved(day + DAY * ((day.month, day.day) == (2, 29)), -1, "year") for day in ends))

    def has_a_year_before(self, catalogue: Catalogue) -> bool:
        """Whether the data reaches back to any of those days."""
        covered, period = covered_by(self.day, catalogue), self.year_before(catalogue)
        return period.first < period.until and (covered is None or covered.first < period.until)

    def caution(self, catalogue: Catalogue) -> str:
        """Where the data has only some of those days."""
        covered = covered_by(self.day, catalogue)
        is_late = covered and starts_late(covered, self.year_before(catalogue))
        return f"the data starts on {day_text(covered.first)}" if covered and is_late else ""


def main_date(table: str, catalogue: Catalogue) -> Expression | None:
    line = main_date_of(table, catalogue)
    return resolve_line(line, catalogue, table) if line else None


def span_of(where: Expression | None, main: Expression | None, catalogue: Catalogue) -> Span | None:
    """None where there is no date, or the conditions on dates keep no one unbroken stretch of days."""
    tests = tuple(test for test in conjuncts(where) if names_a_period(test, catalogue))
    if not tests:
        return _latest_year(main, catalogue) if main else None
    kept = [each for test in tests if (each := _kept(test, main, catalogue))]
    if len(kept) < len(tests) or len({each.day for each in kept}) > 1:
        return None
    day = kept[0].day
    period = Period(max(each.period.first for each in kept), min(each.period.until for each in kept))
    if not date.min < period.first < period.until:
        return None
    is_of_a_week = any(unit_of(each, catalogue) == "week" for each in (period, *(each.period for each in kept)))
    covered = covered_by(day, catalogue)
    if covered and period.first < covered.until and ends_early(covered, period):
        period = Period(period.first, covered.until)
        return Span(day, period, tests, Kept(day, period).condition, is_of_a_week)
    return Span(day, period, tests, is_of_a_week=is_of_a_week)


def names_a_period(test: Expression, catalogue: Catalogue) -> bool:
    """A weekday, a delay and one date against another are the same in any year."""
    return _reads_a_time(test, catalogue) and any(isinstance(part, Value) for part in walk(test))


def covered_by(day: Expression, catalogue: Catalogue) -> Period | None:
    """Of a main date that is held as parts, only the end is known."""
    if function_of(day) != "date":
        return days_covered(day, catalogue)
    tables = [catalogue.table(part.table) for part in walk(day) if isinstance(part, Name)]
    return Period(date.min, tables[0].last_day + DAY) if tables and tables[0].last_day else None


def _reads_a_time(node: Expression, catalogue: Catalogue) -> bool:
    if isinstance(node, Name):
        return is_a_time(node, catalogue)
    is_timeless = function_of(node) in (*CYCLES, *DURATIONS, "present", "missing")
    return not is_timeless and any(_reads_a_time(child, catalogue) for child in children(node))


def _latest_year(day: Expression, catalogue: Catalogue) -> Span:
    covered = covered_by(day, catalogue)
    last = min(catalogue.reporting_date, covered.last if covered else date.max)
    unit = "year" if catalogue.fiscal_start == 1 else "fiscal_year"
    period = Period(period_around(last, unit, catalogue.fiscal_start).first, last + DAY)
    if last == catalogue.reporting_date:  # Its line then moves on with the data.
        return Span(day, period, bound=call("during", day, call("to_date", unit)))
    return Span(day, period, bound=Kept(day, period).condition)


def _kept(test: Expression, main: Expression | None, catalogue: Catalogue) -> Kept | None:
    """Also where it is open at one end, lists neighbouring periods, or tests a column of the main date's years."""
    if kept := kept_by(test, catalogue):
        return kept
    if not isinstance(test, Call) or test.function not in ("=", "in", "between", "<", "<=", ">", ">="):
        return None
    left, *others = test.arguments
    values = [other.value for other in others if isinstance(other, Value)]
    if isinstance(left, Call) and is_a_period(left):
        day, found = left.arguments[0], [period_of(value, left.function, catalogue) for value in values]
    elif main and left in year_columns_of(main, catalogue):
        day, found = main, [period_of(value, "year", catalogue) for value in values]
    elif kind_of(left, catalogue) == "date":
        day, found = left, [spelled_period(str(value)) for value in values]
    else:
        return None
    periods = [period for period in found if period]
    if len(periods) < len(others):
        return None
    if test.function == "in":
        periods.sort(key=lambda period: period.first)
        if any(one.until != following.first for one, following in pairwise(periods)):
            return None
    first, until = periods[0].first, periods[-1].until
    open_ended = {"<": (date.min, first), "<=": (date.min, until), ">": (until, date.max), ">=": (first, date.max)}
    return Kept(day, Period(*open_ended.get(test.function, (first, until))))
