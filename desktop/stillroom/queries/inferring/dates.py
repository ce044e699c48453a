"""Guessing a table's main date, which may be held as a year, a month and a day."""

import calendar
import re
from datetime import date, timedelta

from stillroom.core.catalogue import ColumnMeaning
from stillroom.core.english import MONTH_NUMBERS
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.printing import name_text
from stillroom.tables.sql import name_sql


def guess_main_date(columns: list[ColumnMeaning], row: str, evidence: Evidence) -> tuple[str, date | None]:
    """Its line, and its last day that is not in the future."""
    dated = [column for column in columns if column.missing < evidence.rows or not evidence.rows]
    dated = [column for column in dated if not heading_of(column.name).has("birth", "born", "birthday")]
    subjects = {*row.split(), *heading_of(evidence.name).words}
    if columns and columns[0].role == "identifier":  # The PO Date goes with the PO Number.
        subjects |= set(heading_of(columns[0].name).noun.split())
    subjects |= {word for word in kind("later_dates") if row.startswith(re.sub("p?ed$", "", word))}  # Shipments ship.
    if "sale" in subjects:
        subjects.add("sold")
    if row in ("opportunity", "deal"):  # What was won in a year goes by when it closed.
        subjects |= {"close", "closed"}

    def appeal(column: ColumnMeaning) -> tuple[bool, ...]:
        heading = heading_of(column.name)
        is_named = heading.phrase in ("date", "day", "year") or heading.has(*subjects)
        is_later = heading.has(*kind("later_dates") - subjects)
        is_planned = heading.has(*kind("planned_dates"))
        is_first = heading.has(*kind("first_dates"))
        is_mostly_filled = column.missing <= evidence.rows / 5
        return not is_planned, not is_later, is_mostly_filled, is_named, is_first, column.missing <= evidence.rows / 100

    if dates := [column for column in dated if column.role == "date"]:
        main = max(dates, key=appeal)
        last = last_day_of(main)
        if not last and main.high is not None:
            last = evidence.latest(f"{name_sql(main.name)}::DATE", date.today().isoformat())
        return name_text(main.name), last
    years = [column for column in dated if column.role == "year" and not heading_of(column.name).has("fiscal")]
    if not years:
        return "", None
    parts = max((_parts(year, columns, evidence) for year in years), key=lambda parts: (len(parts), appeal(parts[0])))
    return f"date({', '.join(name_text(part.name) for part in parts)})", _last_day_of_parts(parts, evidence)


def last_day_of(column: ColumnMeaning) -> date | None:
    """The last date in it, unless that is in the future."""
    if column.high is None or column.high >= (date.today() - date(1970, 1, 1)).days * 86_400 + 86_400:
        return None
    return date(1970, 1, 1) + timedelta(days=column.high // 86_400)


def _parts(year: ColumnMeaning, columns: list[ColumnMeaning], evidence: Evidence) -> list[ColumnMeaning]:
    """The year, with the month and the day whose headings differ from its own by that word alone."""

    def rest(column: ColumnMeaning) -> set[str]:
        return set(heading_of(column.name).words) - {"year", "month", "day", "of", "name", "number", "no"}

    siblings = [column for column in columns if column.role == "category" and rest(column) == rest(year)]
    months = [each for each in siblings if heading_of(each.name).has("month") and not heading_of(each.name).has("day")]
    month = next((each for each in months if _holds_months(each, evidence)), None)
    if not month:
        return [year]
    days = [each for each in siblings if heading_of(each.name).has("day") and each.type != "text"]
    # Days that stop at 7 are days of the week.
    return [year, month, *[each for each in days if (each.low or 0) >= 1 and 7 < (each.high or 0) <= 31][:1]]


def _holds_months(column: ColumnMeaning, evidence: Evidence) -> bool:
    if column.type == "text":
        return all(value.lower() in MONTH_NUMBERS for value in evidence.values(column.name))
    return (column.low or 0) >= 1 and (column.high or 0) <= 12


def _last_day_of_parts(parts: list[ColumnMeaning], evidence: Evidence) -> date | None:
    days = []
    for year, *rest in evidence.combinations([part.name for part in parts]):
        month = rest[0] if rest else 12
        month = MONTH_NUMBERS.get(month.lower(), 12) if isinstance(month, str) else int(month)
        length = calendar.monthrange(int(year), month)[1]
        if date(int(year), month if rest else 1, 1) <= date.today():
            days.append(date(int(year), month, min(int(rest[1]), length) if len(rest) > 1 else length))
    return min(max(days), date.today()) if days else None
