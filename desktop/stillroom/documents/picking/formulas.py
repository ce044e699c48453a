"""The sums that a question may call for. A language model only fills in their two figures."""

import re
from dataclasses import dataclass

PERCENT = r"(?:percent(?:age)?|per cent|%)"
CHANGE = r"(?:change[ds]?|gr[eo]w|growth|increased?|decreased?|r[io]se|fall|fell|drop(?:ped)?|declined?|shr[ia]nk)"
MORE = r"(?:more|less|fewer|extra|higher|lower|bigger|smaller|larger|longer|shorter|cheaper|faster|slower)"
COMPARISON = rf"\bhow (?:much|many)(?: \w+){{0,2}} {MORE}\b.*\b(?:than|compared)\b"


@dataclass(frozen=True)
class Formula:
    cue: str
    """What a question has that calls for it."""
    wording: str
    """How the model writes it."""
    working: str
    is_a_percentage: bool = False


GROWTH = Formula(
    rf"{PERCENT}.*\b{CHANGE}\b|\b{CHANGE}\b.*{PERCENT}|growth rate",
    "growth from {a} to {b}",
    "(b - a) / a * 100",
    is_a_percentage=True,
)
DIFFERENCE = Formula(
    rf"{COMPARISON}"
    rf"|\bhow (?:much|many)\b.*\b(?:did|has|have)\b.*\b{CHANGE}\b"
    rf"|\b(?:difference|gap) in\b|\bhow (?:big|large|wide)\b.*\b(?:difference|gap)\b"
    rf"|\b{CHANGE} in\b.*\b(?:from|between)\b|\bminus\b",
    "{a} minus {b}",
    "a - b",
)
SHARE = Formula(
    rf"\b(?:{PERCENT}|share|proportion|fraction) of\b|\bmargin\b",
    "{a} as a share of {b}",
    "a / b * 100",
    is_a_percentage=True,
)
RATIO = Formula(r"\bratio\b|\bdivided by\b|\bhow many times\b|\bon average\b.*\bper\b", "{a} divided by {b}", "a / b")
SUM = Formula(r"\b(?:combined|(?:added|taken) together|sum of|adding|plus)\b", "{a} plus {b}", "a + b")


def formula_for(question: str) -> Formula | None:
    formulas = (GROWTH, DIFFERENCE, SHARE, RATIO, SUM)
    return next((formula for formula in formulas if re.search(formula.cue, question, re.IGNORECASE)), None)
