"""The grammar by which a language model can only copy from the excerpts, and the reading of its reply."""

import re
from dataclasses import dataclass

from stillroom.core.english import YEAR
from stillroom.documents.picking.excerpts import Excerpt
from stillroom.documents.picking.formulas import Formula
from stillroom.inference.shapes import literal

NONE = "none"
PIECE = re.compile(r"\s*(?:[$£€]?\d+(?:[.,]\d+)*|\w+|\S)")
FIGURE = re.compile(r"(?<![\w.,-])\d+(?:[.,]\d+)*(?![\w-])")
PERCENTAGE = re.compile(r"\d+(?:\.\d+)? ?(?:%|per ?cent\b)")
PICK = r"(?P<{0}>.+?) \[(?P<{0}_line>\d{{1,2}})\]"


@dataclass(frozen=True)
class Pick:
    excerpt: Excerpt
    words: str


def grammar_for(excerpts: list[Excerpt], formula: Formula | None) -> str:
    """Words of one excerpt and its number; or, where the question calls for a formula, two figures."""
    if not formula:
        rules = [rule for number, each in enumerate(excerpts, 1) for rule in _runs_of_words(each, number)]
        lines = [f"line{number}" for number in range(1, len(excerpts) + 1)]
        return "\n".join([f"root ::= {' | '.join([literal(NONE), *lines])}", *rules])
    choices = [literal(NONE)]
    if formula.is_a_percentage:  # The document may have worked it out already.
        choices += _found_in(excerpts, PERCENTAGE)
    if not (figures := _found_in(excerpts, FIGURE)):
        return f"root ::= {' | '.join(choices)}"
    parts = re.split(r"\{[ab]\}", formula.wording)
    choices.append(" figure ".join(literal(part) if part else "" for part in parts))
    return f"root ::= {' | '.join(choices)}\nfigure ::= {' | '.join(figures)}"


def picks_in(reply: str, excerpts: list[Excerpt], formula: Formula | None) -> list[Pick]:
    """One pick, a formula's two, or none. A server may ignore the grammar, so each is looked for in its excerpt."""
    reply = reply.strip().removeprefix("Answer:").strip(" .")
    forms = [formula.wording.format(a=PICK.format("a"), b=PICK.format("b"))] if formula else []
    for form in (*forms, PICK.format("a")):
        if found := re.fullmatch(form, reply):
            names = [name for name in "ab" if name in found.groupdict()]
            picks = [_pick(found[name], int(found[f"{name}_line"]), excerpts) for name in names]
            return [pick for pick in picks if pick] if all(picks) else []
    return []


def place_of(words: str, text: str) -> re.Match[str] | None:
    """Only whole words and whole numbers are found."""
    spaced = r"\s+".join(map(re.escape, words.split()))
    start = r"(?<!\w)(?<!\d[.,])" if words[:1].isalnum() else ""
    end = r"(?!\w|[.,]\d)" if words[-1:].isalnum() else ""
    return re.search(start + spaced + end, text) if spaced else None


def _pick(words: str, number: int, excerpts: list[Excerpt]) -> Pick | None:
    if not 1 <= number <= len(excerpts):
        return None
    excerpt = excerpts[number - 1]
    return Pick(excerpt, words) if place_of(words, excerpt.to_copy) and re.search(r"\w", words) else None


def _found_in(excerpts: list[Excerpt], pattern: re.Pattern[str]) -> list[str]:
    picks = (
        f"{found} [{number}]"
        for number, excerpt in enumerate(excerpts, 1)
        for found in pattern.findall(excerpt.to_copy)
        if excerpt.cell or not YEAR.fullmatch(found)
    )
    return [literal(pick) for pick in dict.fromkeys(picks)]


def _runs_of_words(excerpt: Excerpt, number: int) -> list[str]:
    """A run starts at any word, and after each piece it goes on to the next or ends."""
    rules = []
    starts = []
    pieces = PIECE.findall(excerpt.to_copy)
    for place, piece in enumerate(pieces):
        rest = f" piece{number}x{place + 1}?" if place + 1 < len(pieces) else ""
        rules.append(f"piece{number}x{place} ::= {literal(piece)}{rest}")
        spellings = dict.fromkeys([piece.strip(), piece.strip(" $£€")])
        starts += [f"{literal(spelling)}{rest}" for spelling in spellings if spelling]
    return [f"line{number} ::= ({' | '.join(starts)}) {literal(f' [{number}]')}", *rules]
