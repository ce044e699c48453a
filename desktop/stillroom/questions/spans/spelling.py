"""Correcting a slip of the keyboard. One name is never taken for another, and a real word hardly ever."""

import re
from collections.abc import Iterable

from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import vocabulary
from stillroom.questions.words import is_english

SHORTEST = 4
LONG = 8
"""A word this long may have two slips."""


def corrected(token: Token, names: Iterable[str], is_first: bool) -> str:
    """The one word of the tables or the vocabulary that it is nearest to, if there is one."""
    word = token.word
    is_a_name = token.text.istitle() and not is_first and len(word) < 7
    if not token.is_a_word or len(word) < SHORTEST or is_a_name:
        return ""
    if is_english(word):  # Only a long word with one vowel wrong, as "stationary" is for "stationery".
        alike = [name for name in names if len(word) > LONG and _differs_in_a_vowel(word, name)]
        return alike[0] if len(alike) == 1 else ""
    most = 2 if len(word) >= LONG else 1
    for known in (names, vocabulary().words):
        forms = {form for each in known if each[0] == word[0] for form in (each, f"{each}s")}
        slips = {
            form: min(_slips(word, form), _slips(_single(word), _single(form)) + 1)
            for form in forms
            if abs(len(form) - len(word)) <= most
        }
        fewest = min(slips.values(), default=most + 1)
        nearest = sorted((form for form, count in slips.items() if count == fewest), key=len)
        if fewest <= most and len({form.removesuffix("s") for form in nearest}) == 1:
            return nearest[0]
    return ""


def _slips(first: str, second: str) -> int:
    """Letters that are left out, added, changed or swapped."""
    rows = [list(range(len(second) + 1))]
    for i, letter in enumerate(first, 1):
        row = [i]
        for j, other in enumerate(second, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != other))
            if i > 1 and j > 1 and letter == second[j - 2] and first[i - 2] == other:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def _differs_in_a_vowel(word: str, name: str) -> bool:
    return re.sub("[aeiou]", "a", word) == re.sub("[aeiou]", "a", name) and _slips(word, name) == 1


def _single(word: str) -> str:
    """With no letter doubled, as "tarrif" and "tariff" differ only in which is."""
    return re.sub(r"(.)\1", r"\1", word)
