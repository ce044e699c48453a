"""The days that a reporting period stands for, and those that it leaves to each query."""

from dataclasses import dataclass
from datetime import date, timedelta

from stillroom.core.catalogue import Catalogue
from stillroom.core.formatting import day_text
from stillroom.core.query import Call, Expression, Name, Query, Summary, Window, call, walk
from stillroom.core.tiles import PeriodUnit, ReportingPeriod
from stillroom.core.wording import quoted
from stillroom.queries.behind import summaries_of
from stillroom.queries.calendar import Period, moved, period_around
from stillroom.queries.expanding import definition_of
from stillroom.queries.functions import COMPARISONS
from stillroom.queries.kinds import column_of, function_of, is_a_measure, is_a_period, is_a_time, is_a_year_column
from stillroom.queries.links import grain_of
from stillroom.queries.periods import Kept, days_covered, ends_early, period_name
from stillroom.queries.phrases import Phrases
from stillroom.queries.pivoting.dating import dates_of, register_of
from stillroom.queries.resolving import resolve_line

LEADING_UP = {"day": 31, "week": 13, "month": 13, "quarter": 9, "year": 5}
"""How many periods a trend shows. Thirteen months reach back to the same month a year before."""
IN_A_YEAR = {"month_number": ("month", 12), "quarter_number": ("quarter", 4), "week_number": ("week", 52)}
NEED_ALL_BEFORE = {"running", "year_to_date", "moving", "previous", "change", "growth"}
MOST_CHOICES = 120
"""Of each unit, counted back from the latest."""


@dataclass(frozen=True)
class Days:
    """A reporting period, on today's data."""

    period: Period
    """It ends where the data does, so that a part of a month is set against the same part a year before."""
    unit: str
    words: str


class DoesNotApply(Exception):
    """Its message says why."""


def days_of(wanted: ReportingPeriod, catalogue: Catalogue) -> Days:
    unit = _unit(wanted.unit, catalogue)
    covered = Period(date.min, _end_of_the_data(catalogue))
    day = date.fromisoformat(wanted.fixed) if wanted.fixed else covered.last
    period = period_around(day, unit, catalogue.fiscal_start)
    is_unfinished = period.first <= covered.last and ends_early(covered, period)
    if is_unfinished and wanted.whole:
        period = period_around(period.first - timedelta(1), unit, catalogue.fiscal_start)
    elif is_unfinished:
        words = f"{period_name(period, catalogue)}, to {day_text(covered.last)}"
        return Days(Period(period.first, covered.until), wanted.unit, words)
    return Days(period, wanted.unit, period_name(period, catalogue))


def period_choices(catalogue: Catalogue) -> list[tuple[ReportingPeriod, str]]:
    days = _main_dates(catalogue)
    if not days:
        return []
    units: list[PeriodUnit] = ["month", "quarter", "year"]
    moving = [ReportingPeriod(unit="week"), *(ReportingPeriod(unit=unit) for unit in units)]
    moving += [ReportingPeriod(unit=unit, whole=True) for unit in units]
    choices = [
        (each, f"Latest {'whole ' * each.whole}{each.unit} ({days_of(each, catalogue).words})") for each in moving
    ]
    earliest = min(first_day(day, catalogue) for day in days)
    for unit in reversed(units):
        day = _end_of_the_data(catalogue) - timedelta(1)
        for _ in range(MOST_CHOICES):
            period = period_around(day, _unit(unit, catalogue), catalogue.fiscal_start)
            choices.append((ReportingPeriod(unit=unit, fixed=period.first.isoformat()), period_name(period, catalogue)))
            if period.first <= earliest:
                break
            day = period.first - timedelta(1)
    return choices


def first_day(day: Expression, catalogue: Catalogue) -> date:
    """Of a date that is made of parts, the start of its first year."""
    if covered := days_covered(day, catalogue):
        return covered.first
    column = next((column_of(node, catalogue) for node in walk(day) if is_a_year_column(node, catalogue)), None)
    return date(int(column.low), 1, 1) if column and column.low else catalogue.reporting_date


def within(days: Days, query: Query, catalogue: Catalogue) -> tuple[Expression, str]:
    """The condition for a resolved query, and what a reader has to know of its days. Raises DoesNotApply."""
    day = _date_for(query, catalogue)
    trends = [trend for key in query.by if (trend := _trend(key, day, days, catalogue))]
    windows = {node.function for node in walk(query) if isinstance(node, Window)}
    if _has_its_own_dates(query, day, catalogue) or ("year_to_date" in windows and not trends):
        raise DoesNotApply("it has dates of its own")
    if not trends:
        note = f"It takes only those whose {quoted(Phrases(catalogue).of(day))} is in the period."
        condition: Expression = Kept(day, days.period).condition
        if days.unit == "week" and (week := period_around(days.period.first, "week")) != days.period:
            # The days alone do not say that they are a part of a week, and not of a month that starts on a Monday.
            condition = call("and", Kept(day, week).condition, condition)
        return condition, note if register_of(day, catalogue) else ""
    day, first = min(trends, key=lambda trend: trend[1])
    if windows & NEED_ALL_BEFORE:
        return call("<=", day, days.period.last.isoformat()), f"Up to {day_text(days.period.last)}."
    period = Period(min(first, days.period.first), days.period.until)
    return Kept(day, period).condition, f"From {day_text(period.first)} to {day_text(period.last)}."


def _unit(unit: str, catalogue: Catalogue) -> str:
    return f"fiscal_{unit}" if unit in ("quarter", "year") and catalogue.fiscal_start > 1 else unit


def _main_dates(catalogue: Catalogue) -> list[Expression]:
    return [resolve_line(table.main_date, catalogue, table.name) for table in catalogue.tables if table.main_date]


def _end_of_the_data(catalogue: Catalogue) -> date:
    """The day after the reporting date; or after its month or year, where the tables have only one date for each."""
    today = catalogue.reporting_date
    tomorrow = today + timedelta(1)
    ends = []
    for day in _main_dates(catalogue):
        column, covered = column_of(day, catalogue), days_covered(day, catalogue)
        if isinstance(day, Call) and day.function == "date":
            finest = ("year", "month", "day")[len(day.arguments) - 1]
            ends.append(period_around(today, finest).until)
        elif column and covered and covered.last >= today:
            is_its_last_date = date(1970, 1, 1) + timedelta((column.high or 0) // 86_400) == today
            ends.append(covered.until if is_its_last_date else tomorrow)
    return min(ends, default=tomorrow)


def _date_for(query: Query, catalogue: Catalogue) -> Expression:
    """That of the rows which its figures are made from."""
    days = dates_of(grains_of(query, catalogue), query.table, catalogue)
    if len(days) > 1:
        raise DoesNotApply("its figures go by different dates")
    if not days:
        raise DoesNotApply("its table has no date")
    return next(iter(days))


def grains_of(query: Query, catalogue: Catalogue) -> list[str]:
    """The tables whose rows it sums up or lists."""
    grains = [grain for item in query.items for grain in _grains(item.expression, query.table, catalogue)]
    return list(dict.fromkeys(grains)) or [query.table]


def _grains(figure: Expression, table: str, catalogue: Catalogue) -> list[str]:
    grains = [grain_of(summary, table, catalogue) for summary in summaries_of(figure)]
    for measure in (node for node in walk(figure) if isinstance(node, Name) and is_a_measure(node, catalogue)):
        grains += _grains(definition_of(measure, catalogue), measure.table, catalogue)
    return grains


def _has_its_own_dates(query: Query, day: Expression, catalogue: Catalogue) -> bool:
    """Whether a condition sets a date of the same table against fixed days."""
    tables = {node.table for node in walk(day) if isinstance(node, Name)}
    conditions = [query.where, *(node.only for node in walk(query) if isinstance(node, Summary))]
    conditions += [node.arguments[1] for node in walk(query) if isinstance(node, Call) and node.function == "only"]
    for test in (node for condition in conditions for node in walk(condition) if isinstance(node, Call)):
        if test.function in (*COMPARISONS, "in", "between", "during"):
            left, *others = test.arguments
            is_a_date = is_a_time(left, catalogue) or function_of(left) in IN_A_YEAR or left in walk(day)
            is_fixed = not any(isinstance(node, Name) for other in others for node in walk(other))
            is_of_its_table = any(isinstance(node, Name) and node.table in tables for node in walk(left))
            if is_a_date and is_of_its_table and (is_fixed or isinstance(others[0], Summary)):
                return True
    return False


def _trend(key: Expression, day: Expression, days: Days, catalogue: Catalogue) -> tuple[Expression, date] | None:
    """If the key groups by time: its date, and the first day that leads up to the period."""
    if register_of(key, catalogue) not in ("", register_of(day, catalogue)):
        return None  # The year in which a customer joined is a label of the orders, and no time of theirs.
    function = function_of(key)
    if isinstance(key, Call) and function in IN_A_YEAR:
        day = key.arguments[0]
        unit, count = IN_A_YEAR[function]
    elif isinstance(key, Call) and is_a_period(key):
        day, unit = key.arguments[0], function.replace("iso_", "")
        count = LEADING_UP[unit.removeprefix("fiscal_")]
    elif key in walk(day):
        is_a_part = key != day
        unit = "year" if is_a_year_column(key, catalogue) else "month" if is_a_part else _unit(days.unit, catalogue)
        count = 12 if is_a_part and unit == "month" else LEADING_UP[unit.removeprefix("fiscal_")]
    else:
        return None
    last = period_around(days.period.last, unit, catalogue.fiscal_start)
    first = moved(last.first, 1 - count, unit)
    if covered := days_covered(day, catalogue):
        first = max(first, period_around(covered.first, unit, catalogue.fiscal_start).first)
    return day, first
