"""From words and their places to rows."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from stillroom.documents.pages import with_raised

BROKEN = "\ue000"
"""Stands for a hyphen at the end of a line, which may or may not belong to the word."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]")
LETTER = re.compile(r"[^\W\d]")
REFERENCE = re.compile(r"\[\d+\]")
TYPEWRITER = re.compile(r"(?i)courier|mono(?!type)|monl|consol|menlo|(?:cm|sf)tt")
WIDEST_SPACE = 2.5
"""In heights of the text."""
Box = tuple[float, float, float, float]


@dataclass(slots=True, eq=False)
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
    font: str = ""
    """It is empty for a run in several fonts."""
    order: int = 0
    """Its first word's place in the order in which the file writes them."""
    cells: list[list[list["Piece"]]] | None = None
    """Where it stands for a ruled table, the words in each place. The places of a merged cell share one list."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_code(self) -> bool:
        return bool(TYPEWRITER.search(self.font))

    def copy(self) -> "Piece":
        box = (self.left, self.top, self.right, self.bottom)
        words = list(self.words or [self])
        return Piece(self.text, *box, words, is_bold=self.is_bold, font=self.font, order=self.order)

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
        if self.font != other.font:
            self.font = ""

    def take_line(self, line: "Piece") -> None:
        self.take(line, "" if self.text.endswith(BROKEN) or UNSPACED.match(line.text) else " ")


Row = list[Piece]


def space_between(upper: Row, lower: Row) -> float:
    """In heights of the text."""
    above = max(upper, key=lambda run: run.bottom)
    below = min(lower, key=lambda run: run.top)
    return (below.top - above.bottom) / (max(above.height, below.height) or 1)


def in_order(words: list[Piece]) -> list[Piece]:
    for number, word in enumerate(words):
        word.order = number
    return words


def rows_across(words: list[Piece]) -> list[Row]:
    return rows_of(_runs([word for word in words if not word.cells]) + [word for word in words if word.cells])


def _runs(words: list[Piece]) -> list[Piece]:
    runs: list[Piece] = []
    for number, word in enumerate(words):
        last = runs[-1] if runs else None
        if not last or not last.is_beside(word):
            runs.append(word.copy())
            continue
        gap = last.gap_to(word) / (max(last.height, word.height) or 1)
        if gap < 0 and any(other.text == word.text and _is_over(other, word) for other in last.words):
            continue  # Text is written twice to give it a shadow, or to make it look bold.
        if gap < 0.6 and word.height < 0.85 * last.height and word.bottom < last.bottom - 0.22 * last.height:
            text = with_raised(last.text, word.text, " ")
            last.take(word)
            last.text = text
        elif gap < 0.6 and len(last.words) == 1 and len(last.text) < 5 and _differ_in_size(last, word):
            # A footnote's mark or a large initial does not set the size of its line.
            is_an_initial = last.height > word.height and last.text.isupper() and len(last.text) == 1
            last.take(word, "" if is_an_initial and (gap < 0.1 or last.text not in "AI") else " ")
            last.top, last.bottom = word.top, word.bottom
        elif gap < 0.6 or (gap < WIDEST_SPACE and _is_a_wide_space(words, number, gap)):
            last.take(word)
        else:
            runs.append(word.copy())
    return runs


def _is_over(one: Piece, other: Piece) -> bool:
    return abs(one.left - other.left) < 0.3 * one.width


def _differ_in_size(one: Piece, other: Piece) -> bool:
    return min(one.height, other.height) < 0.8 * max(one.height, other.height)


def _is_a_wide_space(words: list[Piece], number: int, gap: float) -> bool:
    """Say whether the gap before a word is a typewriter's space, or one of justified prose: it follows a stop or the
    number of a reference, or it is as wide as the spaces around it."""
    before = words[number - 1]
    word = words[number]
    if (
        before.is_code
        and not re.match(r"-?\d", word.text)
        and before.gap_to(word) < 1.3 * before.width / len(before.text)
    ):
        return True
    if REFERENCE.fullmatch(before.text) and not words[number - 2].is_beside(before):
        return True
    if not LETTER.search(before.text + word.text):
        return False
    if gap < 1.2 and before.text.endswith((".", ",", ":", "?", "”")) and LETTER.search(word.text):
        return True
    around = [other for other in words[max(number - 4, 0) : number + 4] if other.is_beside(word)]
    width = before.gap_to(word)
    spaces = [one.gap_to(other) for one, other in pairwise(around) if (one.text + other.text).isalpha()]
    if any(0.1 * word.height < space < 0.4 * width for space in spaces):
        return False
    alike = sum(abs(one.gap_to(other) - width) < 0.15 * width for one, other in pairwise(around))
    is_a_sentence = any(other.text[:1].islower() or other.text.endswith(",") for other in around)
    return alike >= max(len(around) / 2, 2) and is_a_sentence


def rows_of(runs: list[Piece]) -> list[Row]:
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
