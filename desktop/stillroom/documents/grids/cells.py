"""From the runs of words on one line to its cells."""

import re
from collections.abc import Callable
from itertools import pairwise

from stillroom.documents.grids.values import SIGN, is_amount, is_figure
from stillroom.documents.layout import RIGHT_TO_LEFT, Piece, Row
from stillroom.documents.pages import RAISED

BULLET = r"[•●▪■□◦○·§o❖➢►✓\uf000-\uf8ff]"
MARK = re.compile(rf"{BULLET}|[*–\-]|\[\d+\]|\(?(?:\w{{1,2}}|[ivx]+)[.)]|\d+(?:\.\d+)+\.?")
SECTION = re.compile(r"(?i:item|note|section|article|chapter|part|appendix) \w{1,4}[.:]|\d{1,2}|[A-Z]")
OPENING = re.compile(rf"\(?{SIGN}\(?|\(")
CLOSING = (")", "%", ")%", "%)")
FOOTNOTE = re.compile(rf"\(\w\)|[*†‡{RAISED}]+")
LEADER = re.compile(r"(?: ?\.){4,}")
WORD_GAP = 0.3
WIDE_GAP = 1.3
"""In heights of the text. A gap below the first never parts words, and one above the second does."""


def cells_of(row: Row, near: list[Row]) -> Row:
    """A sign belongs to its number, and a bullet to its text. A narrow gap parts cells only where other rows share
    it."""

    def is_aligned(run: Piece) -> bool:
        if OPENING.match(run.text) and is_figure(run.text + "0"):
            return True
        if len(row) > 8 and any(len(neighbour) > 8 for neighbour in near):
            return True
        others = (other for neighbour in near for other in neighbour[1:] if other.gap_to(run) < 0)
        return any(
            min(abs(other.left - run.left), abs(other.right - run.right), abs(other.middle - run.middle))
            < 0.08 * run.height
            for other in others
        )

    def continues(last: Piece, run: Piece, is_first_cell: bool) -> bool:
        gap = last.gap_to(run) / (run.height or 1)
        if FOOTNOTE.fullmatch(run.text) and run.height < 0.85 * last.height:
            return gap < WIDE_GAP
        if is_figure(last.text) and is_figure(run.text):
            return False
        if is_first_cell and MARK.fullmatch(last.text) and (len(row) == 2 or not is_figure(last.text)):
            return True
        if is_first_cell and len(row) == 2 and SECTION.fullmatch(last.text) and all(len(other) == 1 for other in near):
            return True
        if is_first_cell and RIGHT_TO_LEFT.search(last.text) and len(run.words) > 5:
            return True
        is_in_a_sentence = run.text[:1].islower() and len(last.words) + len(run.words) > 9 and gap < 0.9
        return is_in_a_sentence or (gap < WIDE_GAP and (gap < WORD_GAP or not is_aligned(run)))

    row = [part for run in row for part in _parts(run, is_alone=len(row) == 1)] or row
    cells: Row = []
    for run in row:
        last = cells[-1] if cells else None
        if last and (run.text in CLOSING or (OPENING.fullmatch(last.text) and is_figure(run.text))):
            last.take(run, "")
        elif last and continues(last, run, is_first_cell=len(cells) == 1):
            last.take(run)
        else:
            cells.append(run.copy())
    return cells


def _parts(run: Piece, is_alone: bool) -> list[Piece]:
    """Part figures that stand close together, and leave out the dots that lead to one."""
    if LEADER.search(run.text):
        parts = parted(run, lambda before, word: before.text.endswith(".") and is_figure(word.text))
        for part in parts:
            part.text = LEADER.sub(" ", part.text).strip()
            part.right = max((word.right for word in part.words if word.text.strip(".")), default=part.right)
        return [part for part in parts if part.text] or ([run] if is_alone else [])
    if is_alone or len(run.words) == 1:
        return [run]
    if all(is_figure(word.text) or OPENING.fullmatch(word.text) or word.text in CLOSING for word in run.words):
        parts = parted(run, lambda before, word: not _are_one_figure(before, word))
        return parts if len(parts) > 1 or run.words[-1].text in CLOSING else [run]
    if OPENING.fullmatch(run.words[-1].text):
        return parted(run, lambda _, word: word is run.words[-1])
    return [run]


def _are_one_figure(before: Piece, word: Piece) -> bool:
    """Say whether they are one figure, such as 12 500, or a figure and its footnote's mark."""
    is_close = before.gap_to(word) < WORD_GAP * before.height
    if word.height < 0.85 * before.height:
        return True
    is_a_range = not is_amount(word.text) or not any(map(str.isdigit, before.text)) or word.text in "-–"
    return is_close and (is_a_range or bool(re.fullmatch(r"\D*\d{1,3} \d{3}(?:\D.*)?", f"{before.text} {word.text}")))


def parted(run: Piece, is_a_break: Callable[[Piece, Piece], bool]) -> list[Piece]:
    parts = [run.words[0].copy()]
    for before, word in pairwise(run.words):
        if is_a_break(before, word):
            parts.append(word.copy())
        else:
            parts[-1].take(word, "" if OPENING.fullmatch(parts[-1].text) or word.text in CLOSING else " ")
    return parts
