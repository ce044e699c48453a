"""Correcting a slip of the keyboard. One name is never taken for another, and a real word hardly ever."""

import re
from collections.abc import Iterable

from stillroom.core.slips import LONG, slips_between, word_meant
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import vocabulary
from stillroom.questions.words import is_english

SHORTEST = 4


def corrected(token: Token, names: Iterable[str], is_first: bool) -> str:
    """The one word of the tables or the vocabulary that it is nearest to, if there is one."""
    word = token.word
    is_a_name = token.text.istitle() and not is_first and len(word) < 7
    if not token.is_a_word or len(word) < SHORTEST or is_a_name:
        return ""
    if is_english(word):  # Only a long word with one vowel wrong, as "stationary" is for "stationery".
        alike = [name for name in names if len(word) > LONG and _differs_in_a_vowel(word, name)]
        return alike[0] if len(alike) == 1 else ""
    return word_meant(word, names) or word_meant(word, vocabulary().words)


def _differs_in_a_vowel(word: str, name: str) -> bool:
    return re.sub("[aeiou]", "a", word) == re.sub("[aeiou]", "a", name) and slips_between(word, name) == 1
