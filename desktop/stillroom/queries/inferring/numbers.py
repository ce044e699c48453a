"""Guessing what a column of numbers is. One that nothing shows to add up is averaged."""

import numpy as np

from stillroom.core.catalogue import Format, Role
from stillroom.core.currencies import MIXED, is_a_currency
from stillroom.core.identifiers import names_an_identifier
from stillroom.core.words import words_file
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import Heading, heading_of
from stillroom.queries.inferring.vocabulary import flag_words, kind
from stillroom.tables.records import Column

CALENDAR_PARTS = {"year": 99, "quarter": 4, "month": 12, "week": 53, "day": 366, "weekday": 7, "hour": 24}
"""With the highest value that each has."""
FLAG_WORDS = {"is", "has", "was", "flag", "ind", "indicator", "yn"}
MEASURE_KINDS = ("money_amount", "amount", "money_level", "level")
FEW_DISCOUNTS = 31


def number_role(column: Column, evidence: Evidence) -> Role:
    heading = heading_of(column.name)
    unit = evidence.units.get(column.name, "")
    is_whole = not unit and _is_whole(column, evidence)
    if is_whole and (role := _role_without_size(column, heading, evidence)):
        return role
    if heading.head in kind("code") and not heading.is_plural(heading.head) and not heading.has("number", "count"):
        is_a_medium = heading.head in ("mobile", "phone", "email", "website") and (column.high or 0) < 1e6
        return "level" if is_a_medium else "code"
    if unit == "%" or heading.has(*kind("rate")) or _is_a_ratio(heading):
        return "level"
    if heading.head == "discount":
        return (
            "amount" if number_format(column, "level", evidence).style == "money" or heading.has("total") else "level"
        )
    return "amount" if _adds_up(heading, is_whole, _currency(heading, unit) != "") else "level"


def _is_a_ratio(heading: Heading) -> bool:
    """Such as "debt to income", but not "sales to date"."""
    before, _, after = heading.phrase.partition(" to ")
    sums = kind("money_amount", "money_level") | {"value"}
    return before.split(" ")[-1] in sums and after.split(" ")[0] in sums


def is_a_known_measure(heading: Heading) -> bool:
    return heading.has(*kind("rate")) or heading.head in kind(*MEASURE_KINDS) or heading.is_plural(heading.head)


def _is_whole(column: Column, evidence: Evidence) -> bool:
    return column.type == "integer" or all(value % 1 == 0 for value in evidence.values(column.name))


def _role_without_size(column: Column, heading: Heading, evidence: Evidence) -> Role | None:
    """The role of whole numbers that stand for something and measure nothing."""
    low, high = column.low or 0, column.high or 0
    head = heading.head
    is_unique = column.missing == 0 and evidence.rows > 1 and evidence.seems_unique(column.name)
    is_counted = heading.words[:1] in (("number",), ("n",), ("no",)) and not flag_words(heading.phrase)
    is_counted = (is_counted and len(heading.words) > 1) or heading.has("count", "quantity", "total")
    if heading.has("year") and not heading.is_plural("year") and low >= 1000 and high <= 2200 and not is_counted:
        is_a_figure = "per year" in heading.phrase or heading.has(
            *kind("money_amount", "money_level") - {"sale", "purchase"}
        )
        return None if is_a_figure else "year"
    named = [word for word in heading.lead if word not in ("number", "no", "id")]
    for part in (*named[-1:], *named[:1]):
        stands_alone = len(named) == 1 or part == named[-1] or named[-1].endswith(("ed", "sold", "built"))
        is_a_part = part in CALENDAR_PARTS and not heading.is_plural(part) and not heading.has("per", "last", "this")
        if is_a_part and stands_alone and not is_counted and low >= 0 and (part != "day" or high > 1):
            return "category" if high <= CALENDAR_PARTS[part] else "code"
    if names_an_identifier(heading.said, is_unique):
        is_a_code = heading.has(*kind("code") - {"code"}) or (heading.has("code") and not _is_of_a_thing(heading))
        is_a_code = is_a_code and head != "id"
        return "code" if is_a_code and not is_unique else "identifier"
    if heading.has("date", "timestamp") and low > 100_000:
        return "code"
    if heading.said == ("minute",) and low >= 0 and high < 60:
        return "category"
    if (
        (head in kind("category") or head.endswith(("class", "type")))
        and not heading.is_plural(head)
        and not is_counted
    ):
        return "category"
    if low >= 0 and high <= 1 and column.distinct:
        is_said = heading.has(*FLAG_WORDS) or flag_words(heading.phrase)
        is_a_count = is_counted or head in ("amount", "unit") or (heading.is_plural(head) and evidence.rows < 50)
        if is_said or (column.distinct == 2 and not is_a_count and not heading.has(*kind("rate"))):
            return "flag"
    if head in kind("people", "things", "deals") and not heading.is_plural(head) and not is_counted:
        if head in kind(*MEASURE_KINDS):
            return None
        return "identifier" if is_unique or high >= 100 else "category"
    if heading.said == (head,) and heading_of(evidence.name).is_plural(head) and head not in kind(*MEASURE_KINDS):
        return "code"  # The number of a flight, in a table of flights.
    counts_the_rows = is_unique and evidence.rows >= 20 and high - low == evidence.rows - 1
    if counts_the_rows and low in (0, 1) and column is evidence.columns[0] and head not in kind(*MEASURE_KINDS):
        return "identifier"
    if heading.words[-1:] in (("to",), ("by",), ("via",)):
        return "identifier"
    if not is_a_known_measure(heading) and not is_counted:
        if counts_the_rows:
            return "identifier"
        if low >= 1900 and high <= 2100 and column.type == "integer" and not _currency(heading, ""):
            return "year"
    return None


def _is_of_a_thing(heading: Heading) -> bool:
    return heading.has(*kind("people", "things", "deals", "events", "stock"))


def _adds_up(heading: Heading, is_whole: bool, has_a_currency: bool) -> bool:
    lead = heading.lead
    if not lead:
        return has_a_currency
    if (
        lead[0] in ("unit", "hourly", "nightly")
        and not heading.is_plural("unit")
        and heading.has(*kind("money_amount"))
    ):
        return False
    if heading.has("income") and not heading.has("net", "operating", "total", "interest"):
        return False
    if heading.has("total", "sum", "count", "extended", "subtotal") or lead == ("line", "price"):
        return not heading.has("score", "rating", "year", "experience", "age")
    if lead[0] in ("number", "no", "n") and len(heading.words) > 1:
        return not heading.has("year")
    if heading.head in ("hour", "minute") or lead[0] in ("hour", "minute"):
        return not heading.has(*kind("timed"))
    if heading.has("day") and heading.has("sick", "absence", "absent", "leave", "vacation", "worked", "lost"):
        return True
    if lead[-2:] in (("stock", "level"), ("inventory", "level")):
        return True
    if lead[-2:] in (("fare", "amount"), ("rent", "amount")):
        return True  # These are charged on each row, and a salary is not.
    # A word such as "value" says less than the one before it: a salary amount is a salary.
    telling = [word for word in lead if word not in ("value", "amount")] or list(lead)
    if telling[-1] in kind("level", "money_level") or heading.has(
        "satisfaction", "score", "rating", "life", "odometer"
    ):
        return False
    if telling[-1] in kind("amount", "money_amount") or heading.head in ("amount", "value"):
        return True
    if is_whole and heading.is_plural(heading.head):
        return not heading.head.endswith(("day", "year", "month"))
    # The last word says which, as in "revenue north" and "price north".
    known = [word for word in lead if word in kind(*MEASURE_KINDS)]
    if known:
        return all(word in kind("amount", "money_amount") for word in known)
    return has_a_currency or (is_whole and heading.is_plural(lead[0]))


def _currency(heading: Heading, unit: str) -> str:
    if unit and (
        unit == MIXED or is_a_currency(unit) or (len(unit) == 3 and unit.isupper() and unit not in ("MPH", "BHP"))
    ):
        return unit
    currencies = words_file("headings")["currencies"]
    return next((str(currencies[word]) for word in heading.said if word in currencies), "")


def number_format(column: Column, role: Role, evidence: Evidence) -> Format:
    if role in ("year", "identifier", "code", "category"):
        return Format(style="plain")
    heading = heading_of(column.name)
    unit = evidence.units.get(column.name, "")
    largest = max(abs(column.low or 0), abs(column.high or 0))
    if role == "flag":
        return Format()
    if unit == "%":
        return Format(style="fraction")
    if currency := _currency(heading, unit):
        return Format(style="money", unit="" if currency == MIXED else currency)
    if unit:
        return Format(unit=unit)
    if _is_a_ratio(heading):
        return Format()
    if heading.has("percent", "percentage"):
        return Format(style="fraction" if largest <= 1 else "percent")
    if heading.has("discount") and heading.head in ("discount", "rate", "applied"):
        return _discount_format(column, heading, evidence)
    if heading.head in kind("fraction") and not heading.has("exchange", "fx", "currency"):
        if largest <= 1:
            return Format(style="fraction")
        if heading.head == "rate" and heading.has(*kind("money_context")):
            return Format(style="money")
        return Format(style="percent" if largest <= 100 and _is_a_rate_of_rows(heading) else "number")
    units = words_file("headings")["units"]
    if (said := [word for word in heading.said if word in units]) and not heading.has("per"):
        return Format(unit=units[said[-1]])
    is_money = heading.head in kind("money_amount", "money_level") or heading.phrase == "line total"
    if heading.head in ("total", "value", "forecast", "target", "each"):
        is_money = heading.has(*kind("money_amount", "money_level", "deals", "things", "people", "stock"))
    return Format(style="money" if is_money and not heading.has("number", "count", "life") else "number")


def _is_a_rate_of_rows(heading: Heading) -> bool:
    return heading.has(
        "tax",
        "vat",
        "interest",
        "growth",
        "apr",
        "apy",
        "ctr",
        "occupancy",
        "probability",
        "utilization",
        "utilisation",
    ) or (heading.head == "rate" and bool(flag_words(" ".join(heading.lead[:-1]))))


def _discount_format(column: Column, heading: Heading, evidence: Evidence) -> Format:
    """A bare "discount" of 15 is a percent only if its values are the few round ones that discounts have."""
    if (column.low or 0) < 0 or heading.has("total"):
        return Format()
    if (column.high or 0) <= 1:
        return Format(style="fraction")
    if (column.high or 0) > 100:
        return Format(style="money")
    values = np.array(evidence.values(column.name), float)
    are_round = len(values) <= FEW_DISCOUNTS and bool(np.all(values % 0.5 == 0))
    return Format(style="percent" if are_round or heading.has("rate") else "number")
