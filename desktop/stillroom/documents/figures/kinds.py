"""Whether a cell holds the kind of thing that a question asks for."""

import re

from stillroom.documents.figures.cells import CURRENCY, Cell
from stillroom.documents.figures.periods import DATE

OPENS = r"(?:^|(?<=[.!:] ))"
"""Where the asking may start, since a person often says how things stand first."""
FOR_A_NUMBER = re.compile(r"\bhow (?:much|many|big|large|heavy|old|wide|long|fast)\b", re.IGNORECASE)
FOR_WORDS = re.compile(r"^(?:which|name|list)\b|^what (?:are|were) the\b(?!.*\d)", re.IGNORECASE)
FOR_A_NAME = re.compile(rf"{OPENS}(?:who|where)\b", re.IGNORECASE)
FOR_A_TIME = re.compile(rf"{OPENS}(?:by )?when\b|\b(?:what|which) (?:year|date|day)\b(?! rate)", re.IGNORECASE)
FOR_SEVERAL = re.compile(r"^(?:which|what) (?:\w+ ){0,2}[a-z]+[^\Wsui]s (?:do|does|did|are|were|can)\b", re.IGNORECASE)
SEVERAL = re.compile(r"[,;&]|\b(?:and|or|all|none)\b|s$", re.IGNORECASE)
FOR_A_PRICE = re.compile(r"\b(?:price|fee|cost)s?\b", re.IGNORECASE)
MONEY = re.compile(r"dollar|euro|pound|usd|eur\b|gbp|price|fee|cost|charge|amount|pay", re.IGNORECASE)
PENCE = re.compile(r"\d\.\d\d\b")
EVERY = re.compile(
    r"\b(?:per|an?|each) (hour|day|week|month|quarter|year|annum|pay ?(?:check|period))\b|"
    r"\b(annual|(?:hour|dai|week|month|quarter|year)(?=ly\b))",
    re.IGNORECASE,
)
TIME = re.compile(r"\b(?:19|20)\d\d\b|\d[/:]\d|day|week|month|hour|year|\bQ[1-4]", re.IGNORECASE)


def _times_in(text: str) -> set[str]:
    """Such as the month, in "monthly" or "per month"."""
    found = {(each or adverb).lower() for each, adverb in EVERY.findall(text)}
    return {{"annual": "year", "annum": "year", "dai": "day"}.get(time, time) for time in found}


def _is_for_the_same_time(cell: Cell, question: str) -> bool:
    """What is paid each week does not say what is paid in a year."""
    asked = _times_in(question)
    given = _times_in(f"{cell.label} {cell.column} {cell.text}") or _times_in(cell.table.context)
    return not asked or not given or bool(asked & given)


def is_of_the_kind(cell: Cell, question: str) -> bool:
    text = cell.text
    has_digits = bool(re.search(r"\d", text))
    if FOR_A_PRICE.search(question) and not cell.is_of_accounts:
        is_priced = MONEY.search(f"{cell.label} {cell.column} {cell.table.context}")
        if not (CURRENCY.search(text) or "%" in text or is_priced or PENCE.search(text)):
            return False
    if not cell.is_of_accounts and not _is_for_the_same_time(cell, question):
        return False
    if FOR_A_NUMBER.search(question):
        is_money_for_a_count = "how many" in question.lower() and "$" in text and "dollars" not in question
        return has_digits and not is_money_for_a_count
    if FOR_A_TIME.search(question):
        return bool(TIME.search(text) or DATE.search(text))
    if FOR_A_NAME.search(question):
        return text[0].isalpha()
    if FOR_SEVERAL.search(question) and not has_digits and not SEVERAL.search(text):
        return False
    return cell.value is None or not FOR_WORDS.search(question)
