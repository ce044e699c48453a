"""From a time as it was said to a condition on a date."""

from dataclasses import replace
from datetime import date, timedelta

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, call
from stillroom.queries.calendar import Period, moved, period_around, relative_period
from stillroom.questions.exact.meanings import Time
from stillroom.questions.spans.span import When

PARTS = ("year", "half", "quarter", "month", "week", "day")


def merged(first: When, second: When) -> When | None:
    """Two parts of one time, such as "Q4" and "2024"."""
    if first.relative or second.relative or first.period or second.period:
        return None
    if any(getattr(first, part) and getattr(second, part) for part in PARTS):
        return None
    whole = When(**{part: getattr(first, part) or getattr(second, part) for part in PARTS})
    if sum(map(bool, (whole.half, whole.quarter, whole.month, whole.week))) > 1:
        return None
    return replace(whole, is_fiscal=first.is_fiscal or second.is_fiscal)


def period_of(when: When, catalogue: Catalogue) -> Period | None:
    """None if it has no year, or is no date."""
    if when.period:
        return when.period
    if isinstance(when.relative, Call):
        return relative_period(when.relative, catalogue)
    if not when.year:
        return None
    start = catalogue.fiscal_start if when.is_fiscal else 1
    new_year = date(when.year - (start > 1), start, 1)
    try:
        if when.week:
            return period_around(date.fromisocalendar(when.year, when.week, 1), "week")
        if when.month:
            first = moved(new_year, (when.month - start) % 12, "month")
            return period_around(first.replace(day=when.day), "day") if when.day else period_around(first, "month")
    except ValueError:
        return None
    months, nth = (3, when.quarter) if when.quarter else (6, when.half) if when.half else (12, 1)
    first = moved(new_year, months * (nth - 1), "month")
    return None if when.day else Period(first, moved(first, months, "month"))


def in_the_latest_year(when: When, catalogue: Catalogue) -> When:
    """For a time with no year: the last that has begun by the reporting date."""
    this_year = replace(when, year=catalogue.reporting_date.year)
    period = period_of(this_year, catalogue)
    return this_year if period and period.first <= catalogue.reporting_date else replace(when, year=this_year.year - 1)


def from_one_to_another(first: When, last: When, catalogue: Catalogue) -> When | None:
    """Each takes from the other what it leaves unsaid, as in "25 to 31 October 2012"."""
    if not (first.relative or first.period):
        month = first.month or (last.month if first.day else 0)
        first = replace(first, year=first.year or last.year, month=month)
    if not (last.relative or last.period):
        last = replace(last, year=last.year or first.year, month=last.month or (first.month if last.day else 0))
    if not first.year and not last.year and not (first.relative or last.relative):
        last = in_the_latest_year(last, catalogue)
        first = replace(first, year=last.year)
    start, end = period_of(first, catalogue), period_of(last, catalogue)
    if not start or not end or start.first >= end.until:
        return None
    return When(period=Period(start.first, end.until), ends=(first, last))


def test_of(time: Time, catalogue: Catalogue) -> Expression | None:
    when, day, sign = time.when, time.date, time.sign
    if when.relative and sign == "=":
        return call("during", day, when.relative)
    if when == When(year=when.year, is_fiscal=when.is_fiscal):
        return call(sign, call("fiscal_year" if when.is_fiscal else "year", day), when.year)
    if period := period_of(when, catalogue):
        return _against(day, sign, period)
    if when.year or when.day or sign != "=":
        return None
    if when.half:
        return call("in", call("quarter_number", day), 2 * when.half - 1, 2 * when.half)
    part = next(part for part in ("quarter", "month", "week") if getattr(when, part))
    return call("=", call(f"{part}_number", day), getattr(when, part))


def _against(day: Expression, sign: str, period: Period) -> Expression:
    are_whole_years = (period.first.month, period.first.day, period.until.month, period.until.day) == (1, 1, 1, 1)
    if sign == "=" and are_whole_years:
        return call("between", call("year", day), period.first.year, period.last.year)
    spellings = {
        "day": period.first.isoformat(),
        "month": f"{period.first:%Y-%m}",
        "quarter": f"{period.first.year}-Q{(period.first.month + 2) // 3}",
        "week": f"{period.first:%G-W%V}",
    }
    for unit, spelled in spellings.items():
        if period == period_around(period.first, unit):
            return call(sign, day, spelled)
    if sign == "=":
        return call("between", day, period.first.isoformat(), period.last.isoformat())
    edge = period.first if sign in ("<", ">=") else period.until - timedelta(1)
    return call(sign, day, edge.isoformat())
