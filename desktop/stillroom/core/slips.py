"""Slips of the keyboard: how many lie between two words, and which known word was meant."""

import re
from collections.abc import Iterable

LONG = 8
"""A word this long may have two slips."""


def word_meant(word: str, known: Iterable[str]) -> str:
    """The one known word that it is nearest to, if there is one."""
    most = 2 if len(word) >= LONG else 1
    forms = {form for each in known if each[0] == word[0] for form in (each, f"{each}s")}
    slips = {
        form: min(slips_between(word, form), slips_between(_single(word), _single(form)) + 1)
        for form in forms
        if abs(len(form) - len(word)) <= most
    }
    fewest = min(slips.values(), default=most + 1)
    nearest = sorted((form for form, count in slips.items() if count == fewest), key=len)
    if fewest <= most and len({form.removesuffix("s") for form in nearest}) == 1:
        return nearest[0]
    return ""


def slips_between(first: str, second: str) -> int:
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


def _single(word: str) -> str:
    """With no letter doubled, as "tarrif" and "tariff" differ only in which is."""
    return re.sub(r"(.)\1", r"\1", word)
