"""Words as terms, so that two names of one thing are equal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from stillroom.core.english import FILLERS, stem
from stillroom.core.words import words_file
from stillroom.documents.pages import RAISED

WORD = re.compile(r"(?<!\S)/[\w/.-]*\w|[^\W_]+(?:(?:&|\.(?=\d))[^\W_]+)*")
ENDING = re.compile(r"(?<=\w{4})(?:ion|ment|ly|y)$|(?<=\w\w([pgnt]))\1$")
ASIDE = re.compile(
    r"\([^)]*\)|\[[^\]]*\]|[,;]? \b(?:net of|including|excluding|less|at cost|par value"
    r"|attributable to (?!.*non-?controlling))\b.*",
    re.IGNORECASE,
)
SHORT_NAME = re.compile(r"\(\W?([A-Z][A-Za-z&]{1,6})\W?\)")
INITIALS = re.compile(r"^(?:[A-Z]\.? ){1,3}(?=[A-Z][a-z]+$)")
JOINT = re.compile(r",| and | & | or |/")
UNSPOKEN = re.compile(f"[{RAISED}]")
LONGEST_NAME = 7


@lru_cache(50_000)
def root(word: str) -> str:
    if word[0].isdigit():
        return word.removesuffix("s")
    return ENDING.sub("", stem(word))


def tidied(text: str) -> str:
    text = re.sub(r"\bUS\b", "USA", text).replace("U.S", "USA").replace("%", " percent ")
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    # A capital letter after a word is a name, as in "Plan A".
    text = re.sub(r"(?<=[a-z] )([AI])\b(?![&'’]| [a-z])", r"\1\1", text)
    return UNSPOKEN.sub("", text).replace("w/o", "without")


def roots(text: str) -> list[str]:
    return [root(word) for word in WORD.findall(tidied(text).casefold()) if word not in FILLERS]


@cache
def light_words() -> frozenset[str]:
    """The words that a label may have to spare."""
    return frozenset(roots(words_file("figures")["light"]))


@cache
def spare_words() -> frozenset[str]:
    """The words that a question may have to spare."""
    return light_words().union(roots(words_file("figures")["talk"]))


@cache
def _names() -> dict[tuple[str, ...], str]:
    """The term for each name. The beginning of a name has an empty one."""
    found: dict[tuple[str, ...], str] = {}
    for line in words_file("figures")["same"]:
        names = [tuple(roots(name)) for name in line.split(", ")]
        for name in names:
            found[name] = "_".join(names[0])
            for size in range(1, len(name)):
                found.setdefault(name[:size], "")
    return found


def _name_at(words: list[str], start: int) -> tuple[str, int]:
    """The term that begins here, and where it ends. Light words may stand inside a name."""
    names = _names()
    term, end = words[start], start + 1
    begun: tuple[str, ...] = ()
    for place in range(start, min(start + LONGEST_NAME, len(words))):
        longer = (*begun, words[place])
        if longer in names:
            begun = longer
            if names[longer]:
                term, end = names[longer], place + 1
        elif not begun or words[place] not in spare_words():
            break
    return term, end


def term_spans(words: list[str]) -> Iterator[tuple[str, int, int]]:
    start = 0
    while start < len(words):
        term, end = _name_at(words, start)
        yield term, start, end
        start = end


def terms_of(words: list[str]) -> list[str]:
    return [term for term, _, _ in term_spans(words)]


@lru_cache(50_000)
def telling_terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(roots(text))) - light_words()


@dataclass(frozen=True)
class Name:
    """A label, a header or a caption, ready to be matched."""

    terms: frozenset[str]
    """All that it can account for in a question."""
    needed: frozenset[str]
    """What a question has to say to mean it."""
    parts: tuple[frozenset[str], ...]
    """The things that it joins with "and", and the short name that it gives in brackets."""
    words: frozenset[str]


@lru_cache(50_000)
def name_of(text: str) -> Name:
    words = roots(text)
    main = ASIDE.sub(" ", INITIALS.sub("", text))
    needed = telling_terms(main)
    parts = [telling_terms(part) for part in [*JOINT.split(main), *SHORT_NAME.findall(text)]]
    terms = needed.union(terms_of(words), *parts)
    return Name(terms, needed, tuple(part for part in parts if part), frozenset(words))
