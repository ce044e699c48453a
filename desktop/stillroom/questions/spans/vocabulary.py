"""The words that mean the same whatever the tables hold. They are kept as data, in resources/words."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from stillroom.core.paths import bundled
from stillroom.questions.spans.tokens import tokens_of, words_in

Words = tuple[str, ...]
PLAIN = re.compile(r"[a-z ]+")


@dataclass(frozen=True)
class Superlative:
    of: tuple[str, ...]
    """Words that the name of its column may hold, the likeliest first."""
    highest: bool


@dataclass
class Vocabulary:
    phrases: dict[Words, list[tuple[str, object]]]
    """For each phrase, the kinds of span that it can be, with their values."""
    glue: frozenset[str]
    general: frozenset[str]
    abbreviations: dict[str, str]
    words: frozenset[str]
    sides: dict[str, frozenset[str]]
    """The words for the upper side of a threshold, the lower, and both."""


def phrases_of(listing: str) -> list[Words]:
    return [_words_of(phrase.strip()) for phrase in listing.split(",") if phrase.strip()]


def _words_of(phrase: str) -> Words:
    """Most phrases are plain words, and splitting them is far quicker than finding tokens."""
    return tuple(phrase.split()) if PLAIN.fullmatch(phrase) else tuple(token.word for token in tokens_of(phrase))


@cache
def vocabulary() -> Vocabulary:
    data = tomllib.loads(bundled("resources", "words", "operators.toml").read_text("utf-8"))
    phrases: dict[Words, list[tuple[str, object]]] = defaultdict(list)
    analyses = tomllib.loads(bundled("resources", "words", "analyses.toml").read_text("utf-8"))
    for section in ("talk", "summaries", "operators"):
        for value, listing in analyses[section].items():
            data[section][value] = f"{data[section].get(value, '')}, {listing}"
    for section, kind in {"talk": "talk", "summaries": "SUMMARY", "units": "UNIT", "every": "EVERY"}.items():
        for value, listing in data[section].items():
            for phrase in dict.fromkeys(phrases_of(listing)):
                phrases[phrase].append((kind, value))
    for unit, listing in data["measures"].items():
        for phrase in phrases_of(listing):
            phrases[phrase].append(("UNIT_OF_MEASURE", unit))
    for tag, listing in data["operators"].items():
        for phrase in dict.fromkeys(phrases_of(listing)):
            phrases[phrase].append((tag, tag))
    for listing, about in data["superlatives"].items():
        for phrase in phrases_of(listing):
            phrases[phrase].append(
                ("SUPERLATIVE", Superlative(tuple(word for (word,) in phrases_of(about["of"])), about["highest"]))
            )
    words = frozenset(word for phrase in phrases for word in phrase)
    for section, kind in {"talk_on": "TALK_ON", "remarks": "REMARK"}.items():
        for topic, listing in analyses[section].items():
            for phrase in dict.fromkeys(phrases_of(listing)):
                phrases[phrase].append((kind, topic))
    for unit, decimals in analyses["nearest"].items():
        phrases[("nearest", *unit.split())].append(("NEAREST", decimals))
    return Vocabulary(
        dict(phrases),
        frozenset(phrase[0] for phrase in phrases_of(data["talk"]["glue"]) if len(phrase) == 1),
        frozenset(word for (word,) in phrases_of(data["names"]["general"])),
        data["abbreviations"],
        words,
        {side: frozenset(word for (word,) in phrases_of(listing)) for side, listing in analyses["sides"].items()},
    )


@cache
def cue(name: str) -> frozenset[str]:
    """One of the lists in cues.toml."""
    return frozenset(phrase.replace("_", " ") for phrase in _cues()[name].split())


@cache
def _cues() -> dict[str, str]:
    return tomllib.loads(bundled("resources", "words", "cues.toml").read_text("utf-8"))


def spelled_out(name: str) -> list[str]:
    """A name's words, with the usual abbreviations written in full."""
    return [part for word in words_in(name) for part in vocabulary().abbreviations.get(word, word).split()]
