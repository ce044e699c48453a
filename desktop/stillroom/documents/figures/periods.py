"""The period that a header or a question names."""

import re
from dataclasses import dataclass
from functools import lru_cache

from stillroom.core.english import MONTH_NUMBERS, ORDINALS

SOME_QUARTER = "quarter"
YEAR_BEFORE_A_STROKE = "|".join(rf"(?:20)?{year:02}/(?:20)?(?={year + 1:02}\b(?!/))" for year in range(13, 50))
"""A year such as 2023/24 is known by the one in which it ends. Below 13, the first number may be a month."""
YEARS = re.compile(
    rf"(?:\b(?:FY|CY|YE) ?['’]?|(?<= )['’]|(?<![\w/])(?:FY ?)?(?:{YEAR_BEFORE_A_STROKE}))(?P<short>\d\d)\b(?!/\d)"
    r"|(?:\b(?:fiscal|FY|CY|YE) ?|(?<![\w$£€.#])(?<!\d,))(?P<long>(?:19|20)\d\d)(?!\w|[,.]\d)",
    re.IGNORECASE,
)
DATE = re.compile(
    rf"\b(?:\d\d? )?(?!may [a-z])({'|'.join(MONTH_NUMBERS)})\b\.?(?: \d\d?(?:st|nd|rd|th)?\b)?", re.IGNORECASE
)
QUARTER = re.compile(r"\bQ([1-4])\b|\b(first|second|third|fourth|last|final|[1-4] ?(?:st|nd|rd|th))[ -]quarter", re.I)
SPANS = {
    SOME_QUARTER: r"(?:three|3)[ -]months?|(?:1[2346]|thirteen|fourteen)[ -]weeks|quarters? end(?:ed|ing)",
    "first half": r"(?:first )?(?:six|6)[ -]months?|(?:2[467]|twenty-six)[ -]weeks|first half|H1|half[ -]year",
    "second half": r"second half|H2",
    "nine months": r"(?:first )?(?:nine|9)[ -]months?|(?:3[69]|40|thirty-nine)[ -]weeks",
    "": r"(?:twelve|12)[ -]months?|(?:5[23]|fifty-two|fifty-three)[ -]weeks",
}
SPAN_PATTERNS = {part: re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE) for part, pattern in SPANS.items()}
OF_A_PERIOD = re.compile(r"\b(?:end(?:ed|ing)|as (?:of|at)|fiscal|years?|(?:un)?audited)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Period:
    year: int | None = None
    part: str = ""
    """Empty for a whole year. Otherwise "Q1" to "Q4", or a key of `SPANS`."""
    month: int | None = None

    def within(self, other: "Period") -> "Period":
        """Fill in from a wider header what this one leaves open."""
        part = other.part if self.part in ("", SOME_QUARTER) and other.part else self.part
        return Period(self.year or other.year, part, self.month or other.month)


def years_in(text: str) -> list[int]:
    return list(dict.fromkeys(int(long or f"20{short}") for short, long in YEARS.findall(text)))


def quarters_in(text: str) -> list[str]:
    found = []
    for digit, word in QUARTER.findall(text):
        number = digit or (word[0] if word[0].isdigit() else ORDINALS.get(word.lower(), 4))
        found.append(f"Q{number}")
    return list(dict.fromkeys(found))


@lru_cache(20_000)
def period_in(text: str) -> Period:
    """What is named twice, such as two years, is left open."""
    years = years_in(text)
    parts = quarters_in(text) or [part for part, pattern in SPAN_PATTERNS.items() if pattern.search(text)]
    months = {MONTH_NUMBERS[month.lower()] for month in DATE.findall(text)}
    return Period(
        years[0] if len(years) == 1 else None,
        parts[0] if len(parts) == 1 else "",
        months.pop() if len(months) == 1 else None,
    )


@lru_cache(20_000)
def without_period(text: str) -> str:
    for pattern in (QUARTER, *SPAN_PATTERNS.values(), YEARS, DATE):
        text = pattern.sub(" ", text)
    return re.sub(r"\bended\b", " ", text, flags=re.IGNORECASE)


def is_a_period(text: str) -> bool:
    """Whether it names a period, or a piece of one, and nothing else."""
    rest = OF_A_PERIOD.sub("", without_period(text))
    return rest != text and not re.search(r"\w", re.sub(r"(?i)\b(?:for|the|at|and)\b|\(\w\)", "", rest))
