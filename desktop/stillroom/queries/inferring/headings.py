"""A heading as plain words, whatever its style: `UNITPRICE`, `unitPrice` and `Unit_Prc` are all "unit price"."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from stillroom.core.identifiers import KEY_WORDS
from stillroom.core.words import words_file
from stillroom.queries.inferring.vocabulary import kind, singular

PREPOSITIONS = {"of", "per", "in", "at", "to", "since", "by", "for", "on", "from", "with", "before", "after", "until"}
PREPOSITIONS |= {"incl", "excl", "including", "excluding", "ex", "inc"}
SIGNS = {"%": " percent ", "#": " number ", "$": " usd ", "£": " gbp ", "€": " eur ", "/": " per "}
WHOLE_WORDS = {"android", "covid", "discount", "overtime", "lifetime", "country", "county", "timestamp", "weekday"}
WHOLE_WORDS |= {"username", "notes", "island", "percentile", "payment", "separate", "corporate", "operate", "holiday"}
WHOLE_WORDS |= {"household", "threshold", "freehold", "leasehold", "withhold"}


@dataclass(frozen=True)
class Heading:
    said: tuple[str, ...]
    """Its words, with abbreviations spelled out."""
    words: tuple[str, ...]
    """The same in the singular, without a currency."""

    @property
    def phrase(self) -> str:
        return " ".join(self.words)

    @property
    def lead(self) -> tuple[str, ...]:
        """The words that say what it is: "days" in "days to ship", "sale" in "sales 2023"."""
        end = next((place for place, word in enumerate(self.words) if place and word in PREPOSITIONS), None)
        return tuple(word for word in self.words[:end] if not word.isdigit())

    @property
    def head(self) -> str:
        return self.lead[-1] if self.lead else ""

    @property
    def noun(self) -> str:
        """What it identifies or names: "customer" in "customer id" and in "name of customer"."""
        left_out = KEY_WORDS - {"sku"} | {"name", "of", "fk", "pk"}
        return " ".join(word for word in self.words if word not in left_out)

    def has(self, *words: str) -> bool:
        return not set(words).isdisjoint(self.words)

    def is_plural(self, word: str) -> bool:
        return word in self.words and word not in self.said


@lru_cache(20_000)
def heading_of(name: str) -> Heading:
    lists = words_file("headings")
    text = "".join(SIGNS.get(letter, letter) for letter in name)
    text = re.sub(r"\bApr\b", "April", text)  # APR is a rate of interest.
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])", " ", text)
    parts = [part for word in re.findall(r"[^\W_]+", text.casefold()) for part in _cut_up(word)]
    said = [word for part in parts for word in lists["abbreviations"].get(part, part).split()]
    said = _with_pairs_read(said)
    if len(said) > 1 and parts[-1] == "min" and kind("in_minutes") & set(said):
        said[-1] = "minutes"
    initials = {f"{letters.lower()}s": letters.lower() for letters in re.findall(r"\b([A-Z]{2})s\b", name)}  # "CVs".
    words = [initials.get(word) or singular(word) for word in said if word not in lists["currencies"]]
    return Heading(tuple(said), tuple(words))


def _with_pairs_read(words: list[str]) -> list[str]:
    read: list[str] = []
    for word in words:
        if read and (meant := words_file("headings")["pairs"].get(f"{read[-1]} {word}")):
            read[-1:] = meant.split()
        else:
            read.append(word)
    return read


@cache
def _known() -> frozenset[str]:
    lists = words_file("headings")
    return kind(*lists["kinds"]).union(lists["abbreviations"], lists["units"], KEY_WORDS, WHOLE_WORDS)


def _cut_up(word: str) -> list[str]:
    """Split a word that is made of known ones."""
    return _known_parts(word, 3) or [word]


def _known_parts(word: str, most: int) -> list[str]:
    if word in _known() or singular(word) in _known():
        return [word]
    for end in range(len(word) - 2, 2, -1) if most > 1 else ():
        is_a_word = word[:end] in _known() or singular(word[:end]) in _known()
        is_long_enough = len(word) - end > 2 or word[end:] in ("id", "no", "dt")
        if is_a_word and is_long_enough and (rest := _known_parts(word[end:], most - 1)):
            return [word[:end], *rest]
    return []
