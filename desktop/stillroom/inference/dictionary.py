"""What WordNet says of a word. The encoder puts a tenant beside a landlord, and a dictionary tells them apart."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from stillroom.core.paths import bundled

TOPICS = 45
"""WordNet files each sense under one, such as people, food, or verbs of motion."""
ENDINGS = {
    "s": [""],
    "es": [""],
    "ies": ["y"],
    "men": ["man"],
    "ed": ["", "e"],
    "ing": ["", "e"],
    "est": ["", "e"],
}
"""With what the word may end in once each is taken off."""

Weighted = dict[int, float]
"""Senses by their numbers, each weighted from 1 for a word's commonest."""


@dataclass(frozen=True)
class Sense:
    topic: int
    broader: list[int]
    related: list[int]
    opposite: list[int]
    definition: str


@cache
def _stored() -> dict[str, Any]:
    return json.loads(gzip.decompress(bundled("models", "linker", "dictionary.json.gz").read_bytes()))


def _numbers(listed: str) -> list[int]:
    return list(map(int, listed.split()))


def _sense(number: int) -> Sense:
    topic, broader, related, opposite, definition = _stored()["senses"][number].split("|", 4)
    return Sense(int(topic), _numbers(broader), _numbers(related), _numbers(opposite), definition)


def _followed(senses: Weighted, link: Callable[[Sense], list[int]]) -> Weighted:
    lightest_first = sorted(senses.items(), key=lambda pair: pair[1])
    return {other: weight for number, weight in lightest_first for other in link(_sense(number))}


def _shared(one: Weighted, other: Weighted) -> float:
    return max((one[number] * other[number] for number in one.keys() & other.keys()), default=0)


class Entry:
    def __init__(self, senses: Weighted) -> None:
        self.senses = senses
        self.broader = _followed(senses, lambda sense: sense.broader)
        self.broader_still = _followed(self.broader, lambda sense: sense.broader)
        self.related = _followed(senses, lambda sense: sense.related)
        self.opposite = _followed(senses | self.related, lambda sense: sense.opposite)

    @cached_property
    def topics(self) -> list[float]:
        weights = _followed(self.senses, lambda sense: [sense.topic])
        return [weights.get(topic, 0) for topic in range(TOPICS)]

    @cached_property
    def definitions(self) -> list[str]:
        """The commonest first."""
        commonest = sorted(self.senses, key=lambda number: -self.senses[number])
        return [definition for number in commonest if (definition := _sense(number).definition)]

    def kinship(self, other: "Entry") -> "Kinship":
        return Kinship(
            same=_shared(self.senses, other.senses),
            narrower=max(_shared(self.broader, other.senses), _shared(self.broader_still, other.senses) / 2),
            broader=max(_shared(self.senses, other.broader), _shared(self.senses, other.broader_still) / 2),
            sibling=_shared(self.broader, other.broader),
            related=max(_shared(self.related, other.senses), _shared(self.senses, other.related)),
            akin=_shared(self.related, other.related),
            opposite=max(_shared(self.opposite, other.senses), _shared(self.senses, other.opposite)),
        )


class Kinship(NamedTuple):
    """How one word stands to another, each from 0 to 1."""

    same: float
    narrower: float
    broader: float
    sibling: float
    related: float
    """As wind is to windy."""
    akin: float
    """Both are related to a third."""
    opposite: float


@lru_cache(maxsize=8192)
def entry_of(*words: str) -> Entry:
    """The senses of any of these words or phrases, in whatever form they are. There are none for unknown ones."""
    senses: Weighted = {}
    for form in (form for word in words for form in _plain_forms(word)):
        for of_one_part in _stored()["words"].get(form, "").split("|"):
            for rank, number in enumerate(_numbers(of_one_part), start=1):
                senses[number] = max(senses.get(number, 0), rank**-0.5)
    return Entry(senses)


def _plain_forms(word: str) -> list[str]:
    forms = [
        word.removesuffix(ending) + end for ending, ends in ENDINGS.items() if word.endswith(ending) for end in ends
    ]
    return [*forms, _stored()["irregular"].get(word, word), word]
