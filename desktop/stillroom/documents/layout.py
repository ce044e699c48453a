"""From words and their places to rows in reading order."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from stillroom.documents.pages import with_raised

BROKEN = "\ue000"
"""Stands for a hyphen at the end of a line, which may or may not belong to the word."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]")
LETTER = re.compile(r"[^\W\d]")
REFERENCE = re.compile(r"\[\d+\]")
WIDEST_SPACE = 2.5
"""In heights of the text."""
Box = tuple[float, float, float, float]


@dataclass(slots=True)
class Piece:
    """A word or a run of them. Its place counts from the top left, with the text upright."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    words: list["Piece"] = field(default_factory=list)
    shown: Box = (0, 0, 0, 0)
    """A word's place on the page as it is displayed, in shares of its width and height."""
    is_bold: bool = False
    cells: list[list[list["Piece"]]] | None = None
    """Where it stands for a ruled table, the words in each place. The places of a merged cell share one list."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def copy(self) -> "Piece":
        words = list(self.words or [self])
        return Piece(self.text, self.left, self.top, self.right, self.bottom, words, is_bold=self.is_bold)

    def gap_to(self, other: "Piece") -> float:
        """Across the page. It is below zero where one stands over the other."""
        return max(other.left - self.right, self.left - other.right)

    def is_beside(self, other: "Piece") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > 0.45 * min(self.height, other.height)

    def take(self, other: "Piece", gap: str = " ") -> None:
        self.text += gap + other.text
        self.left = min(self.left, other.left)
        self.right = max(self.right, other.right)
        self.words += other.words or [other]
        self.is_bold &= other.is_bold

    def take_line(self, line: "Piece") -> None:
        self.take(line, "" if self.text.endswith(BROKEN) or UNSPACED.match(line.text) else " ")


Row = list[Piece]


def space_between(upper: Row, lower: Row) -> float:
    """In heights of the text."""
    above = max(upper, key=lambda run: run.bottom)
    below = min(lower, key=lambda run: run.top)
    return (below.top - above.bottom) / (max(above.height, below.height) or 1)


def rows_across(words: list[Piece]) -> list[Row]:
    return _rows(_runs([word for word in words if not word.cells]) + [word for word in words if word.cells])


def _runs(words: list[Piece]) -> list[Piece]:
    runs: list[Piece] = []
    for number, word in enumerate(words):
        last = runs[-1] if runs else None
        if not last or not last.is_beside(word):
            runs.append(word.copy())
            continue
        gap = last.gap_to(word) / (max(last.height, word.height) or 1)
        if gap < 0.6 and word.height < 0.85 * last.height and word.bottom < last.bottom - 0.22 * last.height:
            text = with_raised(last.text, word.text, " ")
            last.take(word)
            last.text = text
        elif gap < 0.6 or (gap < WIDEST_SPACE and _is_a_stretched_space(words, number, gap)):
            last.take(word)
        else:
            runs.append(word.copy())
    return runs


def _is_a_stretched_space(words: list[Piece], number: int, gap: float) -> bool:
    """Say whether the gap before a word is a space of justified prose: it follows a stop or the number of a
    reference, or it is as wide as the spaces around it."""
    before = words[number - 1]
    word = words[number]
    if REFERENCE.fullmatch(before.text) and not words[number - 2].is_beside(before):
        return True
    if not LETTER.search(before.text + word.text):
        return False
    if gap < 1.2 and before.text.endswith((".", ",", ":", "?", "”")) and LETTER.search(word.text):
        return True
    around = [other for other in words[max(number - 4, 0) : number + 4] if other.is_beside(word)]
    width = before.gap_to(word)
    alike = sum(abs(one.gap_to(other) - width) < 0.15 * width for one, other in pairwise(around))
    return alike >= max(len(around) / 2, 2) and any(other.text[:1].islower() for other in around)


def _rows(runs: list[Piece]) -> list[Row]:
    rows: list[Row] = []
    for run in sorted(runs, key=lambda run: run.top + run.bottom):
        if rows and run.is_beside(rows[-1][0]):
            rows[-1].append(run)
        else:
            rows.append([run])
    for row in rows:
        backwards = 2 * sum(len(RIGHT_TO_LEFT.findall(run.text)) for run in row) > sum(len(run.text) for run in row)
        row.sort(key=lambda run: run.left, reverse=backwards)
    return rows


def in_columns(rows: list[Row], depth: int = 0) -> list[Row]:
    """Prose that stands beside prose is read a column at a time. All else is read across."""
    prose = [run for row in rows for run in row if len(run.words) >= 4 or len(run.text) >= 30]
    if len(prose) < 8 or depth > 2:
        return rows

    def sides(edge: float, runs: list[Piece]) -> tuple[list[Piece], list[Piece]]:
        return [run for run in runs if run.right <= edge], [run for run in runs if run.left >= edge]

    edges = [left - 4 for left, _ in Counter(round(run.left / 3) * 3 for run in prose).most_common(6)]
    edge = max(edges, key=lambda edge: min(map(len, sides(edge, prose))))
    is_prose = set(map(id, prose))
    ordered = []

    def is_across(row: Row) -> bool:
        is_tabular = len(row) > 3 and not any(id(run) in is_prose for run in row)
        return is_tabular or any(run.left < edge < run.right for run in row)

    for across, group in groupby(rows, is_across):
        band = list(group)
        halves = sides(edge, [run for row in band for run in row])
        counts = [sum(id(run) in is_prose for run in half) for half in halves]
        if (
            across
            or min(counts) < 3
            or any(count < 0.3 * len(half) for count, half in zip(counts, halves, strict=True))
        ):
            ordered += band
        else:
            ordered += [row for half in halves for row in in_columns(_rows(half), depth + 1)]
    return ordered
