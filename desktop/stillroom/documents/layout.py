"""From words and their places to a page in reading order: columns, paragraphs, headings and tables."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

from stillroom.core.documents import Grid, Page
from stillroom.documents.pages import PageWriter

BROKEN = "\ue000"
"""Stands for a hyphen at the end of a line, which may or may not belong to the word."""
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
MARK = re.compile(r"[•●▪■◦○·*–\-\uf000-\uf8ff]|\(?\w{1,2}[.)]")
OPENING = ("$", "£", "€", "(", "$(")
CLOSING = (")", "%", ")%")
UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]")
WORD_GAP = 0.3
WIDE_GAP = 1.3
"""In heights of the text. A gap below the first never parts cells, and one above the second does."""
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

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_beside(self, other: "Piece") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > 0.45 * min(self.height, other.height)

    def take(self, other: "Piece", gap: str = " ") -> None:
        self.text += gap + other.text
        self.left = min(self.left, other.left)
        self.right = max(self.right, other.right)
        self.words += other.words or [other]


Row = list[Piece]


def reading_order(words: list[Piece]) -> list[Row]:
    return _in_columns(_rows(_runs(words)))


def _runs(words: list[Piece]) -> list[Piece]:
    runs: list[Piece] = []
    for word in words:
        last = runs[-1] if runs else None
        if last and last.is_beside(word) and _gap(last, word) < 0.6 * max(last.height, word.height):
            last.take(word)
        else:
            runs.append(Piece(word.text, word.left, word.top, word.right, word.bottom, [word]))
    return runs


def _gap(one: Piece, other: Piece) -> float:
    return max(other.left - one.right, one.left - other.right)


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


def _in_columns(rows: list[Row], depth: int = 0) -> list[Row]:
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
            ordered += [row for half in halves for row in _in_columns(_rows(half), depth + 1)]
    return ordered


def page_of(rows: list[Row], scanned: bool = False) -> Page:
    rows = [_cells(row, [*rows[max(n - 2, 0) : n], *rows[n + 1 : n + 3]]) for n, row in enumerate(rows)]
    writer = PageWriter()
    usual = median(row[0].height for row in rows) if rows else 0
    tabular = [len(row) > 1 for row in rows]
    for number, row in enumerate(rows[1:-1], 1):  # A label, or a cell's second line, between a table's rows.
        tabular[number] |= tabular[number - 1] and len(row[0].text) < 60 and any(tabular[number + 1 : number + 3])
    for is_table, group in groupby(zip(rows, tabular, strict=True), lambda pair: pair[1]):
        band = [row for row, _ in group]
        if is_table:
            writer.table(_grid(band))
        else:
            for paragraph in _paragraphs([row[0] for row in band]):
                text = paragraph.text
                is_set_off = paragraph.height > 1.15 * usual or (text.isupper() and len(text) > 8)
                writer.paragraph(text, is_set_off and len(text) < 120 and not scanned)
    return writer.page(scanned)


def _cells(row: Row, near: list[Row]) -> Row:
    """A sign belongs to its number, and a bullet to its text. A narrow gap parts cells only where other rows share
    it."""

    def is_aligned(run: Piece) -> bool:
        if run.text in OPENING or (len(row) > 8 and any(len(neighbour) > 8 for neighbour in near)):
            return True
        others = (other for neighbour in near for other in neighbour[1:] if _gap(other, run) < 0)
        return any(
            min(abs(other.left - run.left), abs(other.right - run.right)) < 0.08 * run.height for other in others
        )

    def continues(last: Piece, run: Piece, is_first_cell: bool) -> bool:
        if is_first_cell and MARK.fullmatch(last.text):
            return True
        if is_first_cell and RIGHT_TO_LEFT.search(last.text) and len(run.words) > 5:
            return True
        gap = _gap(last, run) / (run.height or 1)
        return gap < WIDE_GAP and (gap < WORD_GAP or not is_aligned(run))

    cells: Row = []
    for run in row:
        last = cells[-1] if cells else None
        if last and (last.text in OPENING or run.text in CLOSING):
            last.take(run, "")
        elif last and continues(last, run, is_first_cell=len(cells) == 1):
            last.take(run)
        else:
            cells.append(Piece(run.text, run.left, run.top, run.right, run.bottom, list(run.words)))
    return cells


def _paragraphs(lines: list[Piece]) -> list[Piece]:
    paragraphs = list[Piece]()
    before = lines[0]
    for line in lines:
        is_full = before.right - before.left > 0.6 * (line.right - line.left) and len(before.text) > 25
        is_near = -0.5 * line.height < line.top - before.bottom < 0.6 * line.height
        is_alike = abs(line.height - before.height) < 0.15 * line.height
        ends = before.text.endswith((".", ":", "?", "!")) and before.right < line.right - 2 * line.height
        goes_on = before.text.endswith(BROKEN) or (line.text[:1].islower() and not before.text.endswith("."))
        if (
            paragraphs
            and not MARK.fullmatch(line.text.split(" ")[0])
            and (goes_on or (is_full and is_near and is_alike and not ends))
        ):
            paragraphs[-1].take(line, "" if before.text.endswith(BROKEN) or UNSPACED.match(line.text) else " ")
        else:
            paragraphs.append(Piece(line.text, line.left, line.top, line.right, line.bottom))
        before = line
    return paragraphs


def _grid(rows: list[Row]) -> Grid:
    """Columns come from the fullest rows, and each cell goes to the nearest, so that an empty cell stays empty."""
    width = max(map(len, rows))
    full = [row for row in rows if len(row) == width]
    spans = [(median(row[n].left for row in full), median(row[n].right for row in full)) for n in range(width)]
    grid = []
    for row in rows:
        cells = [""] * width
        free = 0
        for number, cell in enumerate(row):
            open_places = range(free, width - len(row) + number + 1)
            place = min(open_places, key=lambda n: min(abs(cell.left - spans[n][0]), abs(cell.right - spans[n][1])))
            cells[place] = cell.text.replace(BROKEN, "-")
            free = place + 1
        grid.append(cells)
    return grid


def mended(pages: list[Page]) -> list[Page]:
    """A word that was broken at a line's end keeps its hyphen only where the document's other words speak for that."""
    whole = " ".join(page.text for page in pages).lower()
    known = set(re.findall(r"(?<![\w\ue000-])[\w-]+(?![\w\ue000-])", whole)) if "\ue000" in whole else set()

    def mend(found: re.Match[str]) -> str:
        a = found[1].lower()
        b = found[2].lower()
        are_words = a in known and b in known and min(len(a), len(b)) > 3
        is_compound = f"{a}-{b}" in known or are_words or not found[2][:1].islower() or not a[-1:].isalpha()
        return found[1] + ("-" if is_compound and a + b not in known else "") + found[2]

    def whole_words(text: str) -> str:
        return re.sub(r"\b(\w*)\ue000(\w*)", mend, text).replace("\ue000", "-") if "\ue000" in text else text

    return [page.changed(text=whole_words(page.text), headings=list(map(whole_words, page.headings))) for page in pages]
