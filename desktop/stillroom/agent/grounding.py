"""Keeping a language model's invented numbers from the analyst, also while it streams."""

import re
from collections.abc import AsyncIterator

NUMBER = re.compile(r"(?<![\w.])(\d[\d,]*(?:\.\d+)?)(\s?%)?")
SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?])\s+|(?<=\d\d[.!?])\s+|\n+")
LIST_MARK = re.compile(r"^\s*\d{1,2}[.)]\s")


def _numbers(text: str) -> list[tuple[float, int, bool]]:
    """Each number's value, its decimal places, and whether it is a percentage."""
    found = [(digits.replace(",", ""), bool(sign)) for digits, sign in NUMBER.findall(text)]
    return [(float(digits), len(digits.partition(".")[2]), is_percent) for digits, is_percent in found]


def is_grounded(sentence: str, facts: str) -> bool:
    """Every number in the sentence stands in `facts`, allowing for rounding and for shares written as percentages."""
    known = [value for value, _, _ in _numbers(facts)]
    return all(
        any(
            abs(value - fact * scale) <= 0.5 * 10**-places
            for fact in known
            for scale in ((1, 100) if is_percent else (1,))
        )
        for value, places, is_percent in _numbers(LIST_MARK.sub("", sentence))
    )


async def grounded(pieces: AsyncIterator[str], facts: str) -> AsyncIterator[str | None]:
    """Whole sentences, with None in place of each that is held back."""
    pending = ""
    async for piece in pieces:
        pending += piece
        while end := SENTENCE_END.search(pending):
            sentence, pending = pending[: end.end()], pending[end.end() :]
            yield sentence if is_grounded(sentence, facts) else None
    if pending:
        yield pending if is_grounded(pending, facts) else None
