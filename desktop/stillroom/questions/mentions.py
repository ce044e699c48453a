"""The numbers, dates and values that a question mentions, each with the columns that it could belong to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from stillroom.core.english import FILLERS, MONTH_NUMBERS, NUMBER_WORDS, ORDINALS, SCALES, WEEKDAYS, stem
from stillroom.questions.periods import Period, periods_in
from stillroom.questions.plans import Condition
from stillroom.questions.survey import Field, Place, Schema
from stillroom.questions.words import Word, key_of, vector

LONGEST = 12
ALIKE, ALIKE_AND_SPELLED_SO = 0.8, 0.6
"""Opposites, such as north and south, reach 0.7."""
SEXES = dict.fromkeys(("man", "men", "boy", "boys"), "male") | dict.fromkeys(
    ("woman", "women", "girl", "girls"), "female"
)
QUOTED = re.compile(r"(?<!\w)(?:\"([^\"]{1,120})\"|“([^”]{1,120})”|['‘`]([^'’`]{1,120})['’`])(?!\w)")
COUNTS = NUMBER_WORDS | ORDINALS | {"zero": 0, "one": 1, "single": 1, "once": 1, "twice": 2}
Kind = Literal["number", "period", "month", "weekday", "value", "alike", "text", "carried"]
Fit = Literal["exact", "partly", "in range", "type"]


@dataclass
class Mention:
    kind: Kind
    first: int
    last: int
    """Its first and last word."""
    text: str
    number: float | None = None
    period: Period | None = None
    values: dict[Place, list[str]] = field(default_factory=dict)
    """Each column that holds it, with its spellings there."""
    is_percent: bool = False
    carried: tuple[str, Condition] | None = None
    """A condition of the last plan, with its use there."""

    def fit(self, column: Field) -> Fit | None:
        low, high = column.column.low or 0, column.column.high or 0
        if column.place in self.values:
            return "exact"
        if self.kind == "number" and self.number is not None and column.is_number:
            return "in range" if low <= self.number / (100 if self.is_percent and high <= 1 else 1) <= high else "type"
        if column.is_date and self.kind == "number" and 1000 <= (self.number or 0) <= 2200:
            return "in range" if low / 31_557_600 - 1 <= (self.number or 0) - 1970 <= high / 31_557_600 else "type"
        if self.period and (column.is_date or column.is_year):
            start, end = (
                datetime(d.year, d.month, d.day, tzinfo=UTC).timestamp() for d in (self.period.first, self.period.until)
            )
            return "in range" if start <= high and end > low else "type"
        if column.is_date:
            return "type" if self.kind in ("month", "weekday") else None
        if column.column.type == "text" and column.column.name and self.kind in ("text", "value"):
            return "partly" if self.text.lower() in column.spoken else "type"
        return None


def find_mentions(text: str, words: list[Word], schema: Schema) -> list[Mention]:
    """In their order. Where two overlap, the longer stays; of two as long, the one found first."""
    columns = [each for each in schema.fields.values() if each.values]

    def at(kind: Kind, start: int, end: int) -> Mention | None:
        inside = [n for n, word in enumerate(words) if word.start < end and word.end > start]
        return Mention(kind, inside[0], inside[-1], text[start:end]) if inside else None

    found = []
    for start, end, period in periods_in(text, schema.today, schema.first_month):
        if mention := at("period", start, end):
            mention.period = period
            found.append(mention)
    found += _numbers(text, words)
    found += filter(None, (at("text", *quote.span(quote.lastindex or 0)) for quote in QUOTED.finditer(text)))
    for mention in found:
        _look_up(mention, columns)
        # A quoted 2020 is still a number, and a quoted column's name is no value.
        if mention.kind == "text" and mention.values:
            mention.kind = "value"
    found += _values(text, words, columns)
    found += _alike(words, columns)
    found += _names(text, words)
    named = {key_of("".join(name)) for each in schema.fields.values() for name in each.names}
    kept: list[Mention] = []
    for mention in sorted(
        found, key=lambda m: (m.kind in ("text", "alike") and not _is_quoted(m, text, words), m.first - m.last)
    ):
        is_a_name = (
            mention.kind in ("text", "alike") and {key_of(mention.text), key_of(mention.text).removesuffix("s")} & named
        )
        if not is_a_name and not any(other.first <= mention.last and mention.first <= other.last for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.first)


def _is_quoted(mention: Mention, text: str, words: list[Word]) -> bool:
    return bool(QUOTED.match(text, max(words[mention.first].start - 1, 0))) and words[mention.first].start > 0


def _look_up(mention: Mention, columns: list[Field]) -> None:
    key = key_of(f"{mention.number:.15g}" if mention.kind == "number" and mention.text[:1].isalpha() else mention.text)
    for column in columns:
        if values := column.by_key.get(key) or column.by_key.get(key_of(mention.text)) or column.by_stem.get(stem(key)):
            # A+ and A- have the same key.
            mention.values[column.place] = [v for v in values if v.casefold() == mention.text.casefold()] or values


def _numbers(text: str, words: list[Word]) -> Iterator[Mention]:
    for place, word in enumerate(words):
        after = words[place + 1].lower if place + 1 < len(words) else ""
        if (
            word.lower in MONTH_NUMBERS
            and (len(word.text) > 3 or word.text.istitle())
            and (place or word.lower != "may")
        ):
            yield Mention("month", place, place, word.text, MONTH_NUMBERS[word.lower])
        elif word.lower.removesuffix("s") in WEEKDAYS:
            yield Mention("weekday", place, place, word.text, WEEKDAYS.index(word.lower.removesuffix("s")) + 1)
        elif (
            word.lower in COUNTS and not (word.lower in ORDINALS and after in ("name", "names", "and"))
        ) or re.fullmatch(r"[\d,.]*\d", word.text):
            number = COUNTS[word.lower] if word.lower in COUNTS else float(word.text.replace(",", ""))
            touches = place + 1 < len(words) and words[place + 1].start == word.end
            is_scaled = after in SCALES and (len(after) > 2 or touches)
            last = place + (is_scaled or after in ("%", "percent") or (touches and after in ("st", "nd", "rd", "th")))
            sign = -1 if re.search(r"(?:^|[\s(=<>])[-−]$", text[: word.start]) else 1
            number *= sign * (SCALES[after] if is_scaled else 1)
            yield Mention(
                "number", place, last, text[word.start : words[last].end], number, is_percent=after in ("%", "percent")
            )


def _values(text: str, words: list[Word], columns: list[Field]) -> Iterator[Mention]:
    keys = [key_of(word.text) for word in words]
    held = [(column.by_key, column.by_stem) for column in columns]
    for first in (place for place, key in enumerate(keys) if key):
        for last in (place for place in range(first, min(first + LONGEST, len(words))) if keys[place]):
            key, end = "".join(keys[first : last + 1]), words[last].end
            short = stem(key)
            if not any(key in exact or short in stemmed for exact, stemmed in held):
                continue
            # "In", "a" and "no" are values in some tables, and are far more often just words.
            is_plain = all(
                word.lower in FILLERS or word.lower in ("no", "not") or len(word.text) == 1
                for word in words[first : last + 1]
            )
            splits_a_word = (
                text[end : end + 1].isalnum() or text[max(words[first].start - 1, 0) : words[first].start].isalnum()
            )
            if not splits_a_word and (not is_plain or (first and words[first].text[0].isupper())):
                end += bool(re.match(r"[-+](?!\w)", text[end:]))
                _look_up(mention := Mention("value", first, last, text[words[first].start : end]), columns)
                yield mention


def _names(text: str, words: list[Word]) -> Iterator[Mention]:
    """Capitals and codes, and what follows "letter" or "word": it may be a part of a value, or one that is not
    there."""
    first = None
    for place, word in enumerate([*words, Word(".", 0, 0)]):
        before = words[place - 1].lower if place else "."
        is_name = word.text[0].isupper() and before not in ".?!" and word.text != "I"
        is_name |= (
            before in ("letter", "word", "substring", "string", "containing")
            and word.text.isalnum()
            and word.lower != "the"
        )
        is_name |= first is not None and word.text.isalnum() and word.start == words[place - 1].end
        if first is not None and not is_name:
            yield Mention("text", first, place - 1, text[words[first].start : words[place - 1].end])
        first = (place if first is None else first) if is_name else None


def _alike(words: list[Word], columns: list[Field]) -> Iterator[Mention]:
    """ "Women" for Female, or "Canadian" for Canada."""
    named = {stem(word) for column in columns for word in column.names[0]}
    for place, word in enumerate(words):
        if len(word.text) < 3 or not word.text.isalpha() or word.lower in FILLERS or stem(word.lower) in named:
            continue
        mention = Mention("alike", place, place, word.text)
        for column in columns:
            values, meanings = column.categories
            if (
                values
                and (cosines := meanings @ vector(SEXES.get(word.lower, word.lower))).max() >= ALIKE_AND_SPELLED_SO
            ):
                value = values[cosines.argmax()]
                if cosines.max() >= ALIKE or value.lower()[:2] == word.lower[:2]:
                    mention.values[column.place] = column.by_key[key_of(value)]
        if mention.values:
            yield mention
