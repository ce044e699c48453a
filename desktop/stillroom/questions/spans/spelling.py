"""Correcting a slip of the keyboard. A real word is never taken for another, nor one name for another."""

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
    if not token.is_a_word or len(word) < SHORTEST or is_a_name or is_english(word):
        return ""
    most = 2 if len(word) >= LONG else 1
    for known in (names, vocabulary().words):
        forms = {form for each in known if each[0] == word[0] for form in (each, f"{each}s")}
        slips = {form: _slips(word, form) for form in forms if abs(len(form) - len(word)) <= most}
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


def shortened(token: Token, heading_words: Iterable[str]) -> list[str]:
    """The words of headings that are short for it, as "outst" is for "outstanding" and "mths" for "months"."""
    word = token.word
    if not token.is_a_word or word in vocabulary().glue:
        return []
    consonants = word[0] + re.sub("[aeiou]", "", word[1:])
    candidates = [short for short in heading_words if SHORTEST - 1 <= len(short) < len(word) - 1]
    return [short for short in candidates if word.startswith(short) or consonants.startswith(short)]
