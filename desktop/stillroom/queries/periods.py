"""The stretch of the calendar that a condition keeps, its name, and whether the data covers it."""

from dataclasses import dataclass
from datetime import date, timedelta

from stillroom.core.catalogue import Catalogue, Format
from stillroom.core.formatting import day_text, written
from stillroom.core.query import Call, Expression, Name, Value, call
from stillroom.core.wording import words_of
from stillroom.queries.calendar import UNITS, Period, moved, period_around, relative_period, spelled_period
from stillroom.queries.kinds import column_of, is_a_period, is_a_year_column, kind_of

SLACK = timedelta(3)
"""A month that ends on a weekend or a holiday is whole without its last days."""


@dataclass(frozen=True)
class Kept:
    """The days of one date that a condition keeps."""

    day: Expression
    period: Period

    @property
    def condition(self) -> Call:
        return call("between", self.day, self.period.first.isoformat(), self.period.last.isoformat())


def kept_by(condition: Expression, catalogue: Catalogue) -> Kept | None:
    """Give None unless the condition keeps one unbroken stretch of days."""
    if not isinstance(condition, Call) or condition.function not in ("=", "between", "during"):
        return None
    left, *others = condition.arguments
    values = [other.value for other in others if isinstance(other, Value)]
    if isinstance(left, Call) and is_a_period(left):
        period = period_of(values[0], left.function, catalogue) if condition.function == "=" and values else None
        return Kept(left.arguments[0], period) if period else None
    if kind_of(left, catalogue) != "date":
        return None
    if condition.function == "during" and isinstance(others[0], Call):
        return Kept(left, relative_period(others[0], catalogue))
    periods = [period for value in values if (period := spelled_period(str(value)))]
    if len(periods) < len(others):
        return None
    return Kept(left, Period(periods[0].first, periods[-1].until))


def period_of(value: object, unit: str, catalogue: Catalogue) -> Period | None:
    """The period that a value of `month(day)` or the like stands for."""
    if unit in ("year", "fiscal_year"):
        is_a_year = isinstance(value, int) and 1 < value < 9999
        return period_around(date(int(str(value)), 1, 1), unit, catalogue.fiscal_start) if is_a_year else None
    spelled = spelled_period(str(value))
    if not spelled or unit not in UNITS:
        return None
    period = period_around(spelled.first, unit, catalogue.fiscal_start)
    return period if period.first == spelled.first and period.until >= spelled.until else None


def unit_of(period: Period, catalogue: Catalogue) -> str:
    """Give "" unless it is one whole day, week, month, quarter or year."""
    return next((unit for unit in UNITS if period_around(period.first, unit, catalogue.fiscal_start) == period), "")


def period_before(period: Period, unit: str) -> Period:
    return Period(moved(period.first, -1, unit), period.first)


def period_name(period: Period, catalogue: Catalogue) -> str:
    """Such as "2024", "Q1 2024" or "3 Jan 2024 to 9 Feb 2024"."""
    if not (unit := unit_of(period, catalogue)):
        return f"{day_text(period.first)} to {day_text(period.last)}"
    value = period.last.year if unit.endswith("year") else period.first.isoformat()
    return written(value, Format(period=unit, fiscal_start=catalogue.fiscal_start))


def during(period: Period, catalogue: Catalogue) -> str:
    """Its name after the word that suits it: "in 2024", "on 3 Jan 2024"."""
    word = {"": "from", "day": "on", "week": "in the"}.get(unit_of(period, catalogue), "in")
    return f"{word} {period_name(period, catalogue)}"


def days_covered(day: Expression, catalogue: Catalogue) -> Period | None:
    """From a column's first date to its last. A column that holds one date for each month covers its last month."""
    column = column_of(day, catalogue)
    if not column or column.low is None or column.high is None:
        return None
    first, last = (date(1970, 1, 1) + timedelta(seconds // 86_400) for seconds in (column.low, column.high))
    months = (last.year - first.year) * 12 + last.month - first.month + 1
    is_monthly = first.day == last.day == 1 and column.distinct is not None and 1 < column.distinct <= months
    return Period(first, moved(last, 1, "month" if is_monthly else "day"))


def year_columns_of(day: Expression, catalogue: Catalogue) -> list[Expression]:
    """The columns that hold a date's year: its first part, or one beside it that is named so and has the same years."""
    if isinstance(day, Call):
        return [part for part in day.arguments[:1] if day.function == "date" and is_a_year_column(part, catalogue)]
    if not isinstance(day, Name) or kind_of(day, catalogue) != "date" or not (covered := days_covered(day, catalogue)):
        return []
    words = {"year", "yr", "calendar", *words_of(day.name)}
    return [
        name
        for column in catalogue.table(day.table).columns
        if is_a_year_column(name := Name(column.name, day.table), catalogue)
        and set(words_of(column.name)) <= words
        and (column.low, column.high) == (covered.first.year, covered.last.year)
    ]


def starts_late(covered: Period, period: Period) -> bool:
    return covered.first - period.first > _slack(period)


def ends_early(covered: Period, period: Period) -> bool:
    return period.until - covered.until > _slack(period)


def _slack(period: Period) -> timedelta:
    return min(SLACK, (period.until - period.first) // 3)
