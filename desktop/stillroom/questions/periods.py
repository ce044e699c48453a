"""Dates and periods as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from stillroom.core.english import MONTH_NUMBERS

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})\\.?"
YEAR = r"(?P<year>[12]\d{3})"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
QUARTERS = ["first", "second", "third", "fourth"]
FORMS = [
    re.compile(rf"\b(?:{form})\b", re.IGNORECASE)
    for form in (
        YEAR + r"[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        rf"{MONTH} {DAY},? {YEAR}",
        rf"{DAY} (?:of )?{MONTH},? {YEAR}",
        rf"{MONTH},? (?:of )?{YEAR}",
        rf"(?:q(?=\d))?(?P<quarter>(?<=q)[1-4]|(?:{'|'.join(QUARTERS)}) quarter),? (?:of |in )?(?:fy ?)?{YEAR}",
        rf"(?P<fiscal>fy ?|fiscal (?:year )?){YEAR}",
        r"(?:the )?(?P<which>last|past|previous|this|current|next) (?P<count>\d{1,4} )?(?:fiscal "
        r")?(?P<unit>day|week|month|quarter|year)s?",
        r"(?P<which>yesterday|today|year to date|ytd)",
    )
]


@dataclass(frozen=True)
class Period:
    first: date
    until: date

    @property
    def is_a_calendar_year(self) -> bool:
        return (self.first, self.until) == (date(self.first.year, 1, 1), date(self.first.year + 1, 1, 1))


def add_months(day: date, months: int) -> date:
    """The first of that month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)


def year_period(year: int, first_month: int = 1) -> Period:
    """A fiscal year is named after the year in which it ends."""
    first = date(year - (first_month > 1), first_month, 1)
    return Period(first, add_months(first, 12))


def periods_in(text: str, today: date, first_month: int) -> Iterator[tuple[int, int, Period]]:
    taken: set[int] = set()
    for form in FORMS:
        for found in form.finditer(text):
            parts = {name: value.lower() for name, value in found.groupdict().items() if value}
            try:
                period = _relative(parts, today, first_month) if "which" in parts else _named(parts, first_month)
            except (ValueError, OverflowError):
                continue
            if not taken & set(range(*found.span())):
                taken |= set(range(*found.span()))
                yield *found.span(), period


def _named(parts: dict[str, str], first_month: int) -> Period:
    year = int(parts["year"])
    if "month" not in parts:
        fiscal = year_period(year, first_month)
        if not (quarter := parts.get("quarter")):
            return fiscal
        first = add_months(
            fiscal.first, 3 * (int(quarter) - 1 if quarter.isdigit() else QUARTERS.index(quarter.split()[0]))
        )
        return Period(first, add_months(first, 3))
    first = date(year, MONTH_NUMBERS.get(parts["month"]) or int(parts["month"]), int(parts.get("day", 1)))
    return Period(first, first + timedelta(1) if "day" in parts else add_months(first, 1))


def _relative(parts: dict[str, str], today: date, first_month: int) -> Period:
    """ "Last 3 months" is three whole months, before the present one."""
    which, count = parts["which"], int(parts.get("count", 1))
    unit = parts.get("unit", "day" if which.endswith("day") else "year")
    offset = 1 if which == "next" else -count if which in ("last", "past", "previous", "yesterday") else 0
    if unit in MONTHS_IN:
        size = MONTHS_IN[unit]
        first = add_months(today, offset * size - (today.month - first_month) % size)
        return Period(
            first, today + timedelta(1) if which in ("ytd", "year to date") else add_months(first, count * size)
        )
    size = 7 if unit == "week" else 1
    first = today + timedelta(offset * size - today.weekday() % size)
    return Period(first, first + timedelta(count * size))
