"""A question's words as the documents write them: in full, with slips mended, and with names in capitals."""

import re
from collections import Counter
from collections.abc import Collection

from stillroom.core.english import FILLERS
from stillroom.core.slips import word_meant
from stillroom.core.words import words_file
from stillroom.documents.index import Index
from stillroom.documents.paraphrases import other_words
from stillroom.inference.dictionary import entry_of
from stillroom.inference.encoders import embedder

LONG_WORD = re.compile(r"\b[A-Za-z][a-z]{5,}\b")
"""A shorter word is one slip away from too many others."""
MOST_MENDED = 3
SMALL_WORD = re.compile(r"(?<= )[a-z]{3,}\b")
PLACES = 15
"""The dictionary's topic for them."""
USES_READ = 300
CAPITALISED = 0.8
"""A word is a name if it has a capital in this share of its uses."""


def respelt(question: str, index: Index) -> str:
    def in_full(found: re.Match[str]) -> str:
        word = found[0]
        full = words_file("shorthand").get(word)
        return full if full and word not in uses_of(word, index) else word

    return _without_slips(re.sub(r"\b[a-z]+\b(?![-'’])", in_full, question), index)


def _without_slips(question: str, index: Index) -> str:
    """Only a word that is neither in the documents nor English is taken for a slip."""
    encoder = embedder()
    if not encoder:
        return question
    listed = other_words(question)
    unknown = [
        word
        for word in dict.fromkeys(LONG_WORD.findall(question))
        if not (encoder.knows(word) or word.lower() in listed or index.holding(word) or entry_of(word.lower()).senses)
    ]
    for word in unknown[:MOST_MENDED]:
        alike = re.compile(rf"\b{word[0]}[a-z]{{{len(word) - 3},{len(word) + 1}}}\b", re.IGNORECASE)
        used = {use.lower() for passage in index.passages for use in alike.findall(passage.text)}
        meant = word_meant(word.lower(), used)
        # Another ending makes another word, as with "supervisee".
        if meant and not word.lower().startswith(meant):
            question = re.sub(rf"\b{word}\b", word[0] + meant[1:], question)
    return question


def uses_of(word: str, index: Index, among: Collection[str] | None = None) -> list[str]:
    """How it is written inside sentences. Any word has a capital where it opens one."""
    inside = re.compile(rf"(?<=[\w,] ){word}\b", re.IGNORECASE)
    passages = [passage for passage in index.holding(word) if among is None or passage.document in among]
    return [use for passage in passages[:USES_READ] for use in inside.findall(passage.text)]


def are_capitalised(uses: list[str]) -> bool:
    return sum(use[0].isupper() for use in uses) >= CAPITALISED * len(uses)


def with_capitals(question: str, index: Index, among: Collection[str] | None) -> str:
    """Make "rate in japan" into "rate in Japan". A common word with a capital is only a defined term."""

    def as_written(found: re.Match[str]) -> str:
        word = found[0]
        entry = entry_of(word)
        if word in FILLERS or (entry.senses and not entry.topics[PLACES]):
            return word
        uses = uses_of(word, index, among)
        return Counter(uses).most_common(1)[0][0] if uses and are_capitalised(uses) else word

    return SMALL_WORD.sub(as_written, question)
