"""Headers that name a band of numbers, such as "5 to 9 years" or "Over $25,000"."""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import inf, nextafter

NUMBER = r"[$£€]?(\d+(?:,\d{3})*(?:\.\d+)?)%?"
LOW = r"(over|more than|above|greater than|after|>|at least|from|≥)"
HIGH = r"(under|less than|fewer than|below|<|up to(?: and including)?|≤)"
BETWEEN = re.compile(
    rf"(?:{LOW} ?|between )?{NUMBER}(?: [a-z]+)?? ?(?:to|through|-|–|and|,? ?(?:but |and )?{HIGH}) ?{NUMBER}"
)
BELOW = re.compile(rf"{HIGH} ?{NUMBER}|{NUMBER}(?: [a-z]+)? (?:or|and) (?:less|fewer|under|below)")
ABOVE = re.compile(rf"{LOW} ?{NUMBER}|{NUMBER}(?:\+|(?: [a-z]+)? (?:or|and) (?:more|over|above|older))")
NO_BAND = re.compile(r"(?:\w+ )?(?:19|20)\d\d\b|0\d|\d+-\d{6}|\d+-\d+-")
"""Years, dates and serial numbers."""
LEFT_OUT = ("over", "more than", "above", "greater than", ">", "under", "less than", "fewer than", "below", "<")


@dataclass(frozen=True)
class Band:
    low: float
    high: float
    unit: str
    """The rest of the header's words."""

    def holds(self, number: float) -> bool:
        return self.low <= number <= self.high


@lru_cache(20_000)
def band_in(header: str) -> Band | None:
    text = header.casefold()
    if NO_BAND.match(text):
        return None
    if found := BETWEEN.match(text):
        low, high = _limit(found[2], found[1], inf), _limit(found[4], found[3], -inf)
    elif found := BELOW.match(text):
        low, high = -inf, _limit(found[2] or found[3], found[1], -inf)
    elif found := ABOVE.match(text):
        low, high = _limit(found[2] or found[3], found[1], inf), inf
    else:
        return None
    inside = re.findall(r"(?<=\d )[a-z]+s\b", found[0])
    unit = " ".join([*(word for word in inside if word != "less"), text[found.end() :]]).strip()
    return Band(low, high, unit) if low < high else None


def _limit(digits: str, word: str | None, inwards: float) -> float:
    value = float(digits.replace(",", ""))
    return nextafter(value, inwards) if word in LEFT_OUT else value
