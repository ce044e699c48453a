"""Stretches of the calendar: those that a line spells out, and those counted from the reporting date."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Value

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "fiscal_quarter": 3, "fiscal_year": 12}
DAYS_IN = {"day": 1, "week": 7}
UNITS = (*DAYS_IN, *MONTHS_IN)
SPELLED = re.compile(
    r"(?P<year>\d{4})(?:-(?:Q(?P<quarter>[1-4])|W(?P<week>\d\d?)|(?P<month>\d\d?)(?:-(?P<day>\d\d?))?))?"
)
NO_END = date(9000, 1, 1)
"""Dates from this one on stand for no end."""


@dataclass(frozen=True)
class Period:
    first: date
    until: date
    """The day after its last."""

    @property
    def last(self) -> date:
        return self.until - timedelta(1)


def moved(day: date, count: int, unit: str) -> date:
    """By whole units. The 31st becomes the last day of a shorter month."""
    try:
        if unit in DAYS_IN:
            return day + timedelta(count * DAYS_IN[unit])
        year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
    except (OverflowError, ValueError):
        return date.max if count > 0 else date.min


def period_around(day: date, unit: str, fiscal_start: int = 1) -> Period:
    if unit in DAYS_IN:
        first = day - timedelta(day.weekday()) if unit == "week" else day
    else:
        start = fiscal_start if unit.startswith("fiscal") else 1
        first = moved(day.replace(day=1), -((day.month - start) % MONTHS_IN[unit]), "month")
    return Period(first, moved(first, 1, unit))


def spelled_period(text: str) -> Period | None:
    """ "2024", "2024-Q1", "2024-03", "2024-W09" or "2024-03-01"."""
    if not (found := SPELLED.fullmatch(text.upper())):
        return None
    year = int(found["year"])
    try:
        if found["week"]:
            return period_around(date.fromisocalendar(year, int(found["week"]), 1), "week")
        if found["quarter"]:
            return period_around(date(year, 3 * int(found["quarter"]), 1), "quarter")
        day = date(year, int(found["month"] or 1), int(found["day"] or 1))
    except ValueError:
        return None
    if found["day"]:
        return period_around(day, "day")
    return period_around(day, "month" if found["month"] else "year")


def relative_period(call: Call, catalogue: Catalogue) -> Period:
    """`last('month')` is the whole month before this one, and `last(3, 'month')` ends on the reporting date."""
    *counts, unit = (argument.value for argument in call.arguments if isinstance(argument, Value))
    today = catalogue.reporting_date
    tomorrow = today + timedelta(1)
    this = period_around(today, str(unit), catalogue.fiscal_start)
    if call.function == "this":
        return this
    if call.function == "to_date":
        return Period(this.first, tomorrow)
    if counts:
        return Period(moved(tomorrow, -int(counts[0]), str(unit)), tomorrow)
    return Period(moved(this.first, -1, str(unit)), this.first)
