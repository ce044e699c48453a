"""Putting a question into a document's words, from the lists in `resources/words/paraphrases.toml`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from stillroom.core.english import stem
from stillroom.core.words import words_file

WORD = re.compile(r"[^\W_]+")
LONGEST_PHRASE = 4
Phrase = tuple[str, ...]


def root(word: str) -> str:
    """A stem that is also the same for `run` and `running`."""
    return re.sub(r"(\w)\1$", r"\1", stem(word.casefold()))


def _phrase(text: str) -> Phrase:
    return tuple(map(root, WORD.findall(text)))


@cache
def _alike() -> dict[Phrase, dict[Phrase, str]]:
    """For each phrase, the others that can stand for it, with their spelling."""
    alike: dict[Phrase, dict[Phrase, str]] = {}
    for lines in words_file("paraphrases").values():
        for line in lines:
            group = {_phrase(text): text for text in line.split(", ")}
            for phrase in group:
                alike.setdefault(phrase, {}).update({other: text for other, text in group.items() if other != phrase})
    return alike


def _listed(text: str) -> Iterator[tuple[Phrase, int, int]]:
    """Yield the listed phrases of a text, the longest first where they start together, each with its start and end."""
    words = list(WORD.finditer(text))
    roots = _phrase(text)
    place = 0
    while place < len(words):
        runs = (roots[place : place + size] for size in range(LONGEST_PHRASE, 0, -1))
        phrase = next((run for run in runs if run in _alike()), ())
        if phrase:
            yield phrase, words[place].start(), words[place + len(phrase) - 1].end()
        place += len(phrase) or 1


@lru_cache(256)
def _asked(question: str) -> list[tuple[Phrase, int, int]]:
    """A word with a capital inside a question is a name, and is left as it is."""
    return [
        (phrase, start, end)
        for phrase, start, end in _listed(question)
        if not (start and question[start:end].istitle() and phrase[0] not in _places())
    ]


@cache
def _places() -> set[str]:
    return {_phrase(text)[0] for line in words_file("paraphrases")["places"] for text in line.split(", ")}


def other_words(question: str) -> dict[str, list[str]]:
    """What can stand for each word of a question. A phrase is filed under its first word."""
    return {
        WORD.findall(question[start:end].casefold())[0]: list(_alike()[phrase].values())
        for phrase, start, end in _asked(question)
    }


def reworded(question: str, text: str) -> str:
    """Where the text lacks a word of the question and has one that can stand for it, use the text's."""
    used: dict[Phrase, str] = {}
    for phrase, start, end in _listed(text):
        used.setdefault(phrase, text[start:end])
    roots = set(_phrase(text))
    asked = _asked(question)
    taken = {phrase for phrase, _, _ in asked}
    for phrase, start, end in reversed(asked):
        if phrase in used or (len(phrase) == 1 and phrase[0] in roots):
            continue
        if other := next((other for other in _alike()[phrase] if other in used and other not in taken), None):
            question = question[:start] + used[other] + question[end:]
    return question
