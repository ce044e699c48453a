"""A question's words with all that each may stand for, and how much of a header they say."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from stillroom.core.english import FILLERS, NUMBER_WORDS, SCALES
from stillroom.core.words import words_file
from stillroom.documents.figures.periods import years_in
from stillroom.documents.figures.ranges import band_in
from stillroom.documents.figures.terms import (
    ASIDE,
    SHORT_NAME,
    WORD,
    light_words,
    root,
    roots,
    spare_words,
    term_spans,
    tidied,
)
from stillroom.documents.paraphrases import other_words

LIGHT = 0.3
"""What a word such as "total" or "cost" weighs, beside a telling word's 1."""
HALF = 0.45
NEGATING = frozenset(["without", "non", "no", "not", "out", "excluding"])
SCALED = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)(k| thousand| million)\b", re.IGNORECASE)
JOINED_UNIT = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)(?=[a-zA-Z]{2,3}\b)(?!st|nd|rd|th)")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
PARTS = re.compile(r", |; | [-–—] | or | and | & |: ")
SHORTEST_PREFIX = 4
LONGEST_INITIALS = 4


@cache
def _spare_words() -> frozenset[str]:
    return spare_words().union(roots(words_file("figures")["general"]))


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    senses: set[str]
    """Its root, the term that it is part of, and whatever else can stand for it."""
    own_senses: frozenset[str] = frozenset()
    """The first two alone."""

    @cached_property
    def is_filler(self) -> bool:
        return self.text.casefold() in FILLERS and not (len(self.text) > 1 and self.text.isupper())

    @cached_property
    def root(self) -> str:
        return root(self.text.casefold())

    @cached_property
    def is_spare(self) -> bool:
        return self.is_filler or self.root in _spare_words()

    @property
    def weight(self) -> float:
        return LIGHT if self.is_filler or self.root in light_words() else 1

    @property
    def number(self) -> float | None:
        return float(self.text) if NUMBER.fullmatch(self.text) else None


def _plain(text: str) -> str:
    """Write numbers in one way."""
    text = SCALED.sub(lambda found: f"{float(found[1]) * SCALES[found[2].strip().lower()]:.0f}", tidied(text))
    text = re.sub(r"[A-Za-z]+", lambda found: str(NUMBER_WORDS.get(found[0].lower(), found[0])), text)
    return re.sub(r"(?<=\d)\.0\b(?!\.)", "", JOINED_UNIT.sub(r"\1 ", text))


def _words(text: str) -> list[Word]:
    words = [Word(found[0], found.start(), found.end(), set()) for found in WORD.finditer(text)]
    telling = [word for word in words if not word.is_filler]
    for term, start, end in term_spans([word.root for word in telling]):
        for word in telling[start:end]:
            word.senses |= {word.root, term}
            word.own_senses = frozenset(word.senses)
            if word.text.isupper() and word.text.isalpha() and len(word.text) > 1:
                word.senses.add(word.text)  # A run of words has its initials as a sense.
    return words


@dataclass(frozen=True)
class Header:
    words: tuple[Word, ...]
    parts: tuple[tuple[Word, ...], ...]
    """The things that it lists, without what stands in brackets."""
    senses: frozenset[str]


@lru_cache(100_000)
def header_of(text: str) -> Header:
    def telling(piece: str) -> tuple[Word, ...]:
        return tuple(word for word in _words(_plain(piece)) if word.senses)

    words = telling(text)
    parts = [telling(part) for part in [*PARTS.split(ASIDE.sub(" ", text)), *SHORT_NAME.findall(text)]]
    senses = frozenset().union(*(word.senses for word in words))
    return Header(words, tuple(part for part in parts if part) or (words,), senses)


@dataclass(frozen=True)
class Match:
    """What a question says of a header."""

    words: frozenset[Word] = frozenset()
    """The question's words that the header accounts for."""
    share: float = 0
    """How much is said of the part that is most fully said."""
    unsaid: float = 0
    """The weight of its words that are not said."""
    is_firm: bool = False
    """Whether any of it is said in its own words, and not only in words that may stand for them."""


@cache
def _implied() -> list[tuple[re.Pattern[str], set[str]]]:
    return [
        (re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), set(header_of(meaning).senses))
        for pattern, meaning in words_file("figures")["implied"].items()
    ]


@dataclass
class Question:
    text: str
    words: list[Word]
    years: list[int]
    _matches: dict[str, Match] = field(default_factory=dict)

    def has(self, pattern: re.Pattern[str]) -> frozenset[Word]:
        """The words inside a pattern's matches."""
        spans = [found.span() for found in pattern.finditer(self.text)]
        return frozenset(word for word in self.words for start, end in spans if start <= word.start < end)

    def among(self, text: str) -> frozenset[Word]:
        """The words that a text has too."""
        senses = header_of(text).senses
        return frozenset(word for word in self.words if word.senses & senses)

    def match(self, text: str) -> Match:
        if text not in self._matches:
            self._matches[text] = self._in_band(text) or self._match(header_of(text))
        return self._matches[text]

    def _in_band(self, text: str) -> Match | None:
        if not (band := band_in(text)):
            return None
        unit = self._match(header_of(band.unit))
        for word, following in zip(self.words, [*self.words[1:], None], strict=True):
            has_its_unit = not band.unit or following in unit.words or not unit.unsaid
            is_in_a_code = bool(re.search(r"[A-Za-z]-$", self.text[: word.start]))
            is_a_quantity = not is_in_a_code and word.number not in self.years
            if word.number is not None and band.holds(word.number) and has_its_unit and is_a_quantity:
                return Match(unit.words | {word}, 1, is_firm=True)
        return Match()

    def _match(self, header: Header) -> Match:
        abbreviation = self._initials(header)
        used = abbreviation.union(*map(self._saying, header.words))
        if not used:
            return Match()

        def unsaid(words: tuple[Word, ...]) -> float:
            return 0 if abbreviation else sum(_need_for(word) for word in words if not self._saying(word))

        main = [word for part in header.parts for word in part]
        if any(word.text.casefold() in NEGATING and not self._saying(word) for word in main):
            return Match()
        share = max(1 - unsaid(part) / sum(word.weight for word in part) for part in header.parts)
        if any(self._saying(part[-1]) and part[-1].weight == 1 and part[-1].text.isalpha() for part in header.parts):
            share = max(share, HALF)  # The last word says what the thing is.
        is_firm = any(word.own_senses & header.senses for word in used)
        return Match(used, share, unsaid(tuple(main)), is_firm)

    def _saying(self, own: Word) -> list[Word]:
        """The words that say a header's word: by a sense, or as "hair" says "haircare"."""
        return [word for word in self.words if word.senses & own.senses or _begins(word, own)]

    def _initials(self, header: Header) -> frozenset[Word]:
        """The words in capitals that are a whole header's initials."""
        initials = "".join(word.text[0] for word in header.parts[0]).upper()
        return frozenset(word for word in self.words if len(initials) > 1 and word.text == initials)


def _need_for(own: Word) -> float:
    """How much it matters that a header's word is said."""
    return 0 if own.text.casefold() in ("only", "just") else own.weight


def _begins(word: Word, own: Word) -> bool:
    if len(word.root) < SHORTEST_PREFIX or not own.root.startswith(word.root):
        return False
    return word.text.isalpha() and word.text.islower() and own.text[1:].islower() and not word.is_spare


@lru_cache(64)
def question_of(text: str) -> Question:
    years = years_in(re.sub(r"\d+ [a-z]+s\b", "", text))
    text = _plain(text)
    words = _words(text)
    others = other_words(text)
    for place, word in enumerate(words):
        if not word.is_spare:
            word.senses |= {root(other) for other in others.get(word.text.casefold(), []) if " " not in other}
        for size in range(2, LONGEST_INITIALS + 1):
            run = words[place : place + size]
            if len(run) == size and not any(each.is_spare or not each.text.isalpha() for each in run):
                for each in run:
                    each.senses.add("".join(each.text[0] for each in run).upper())
    question = Question(text, words, years)
    for pattern, senses in _implied():
        for word in question.has(pattern):
            word.senses |= senses
    return question
