"""From rows in reading order to a page's paragraphs, headings, list items and tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median

from stillroom.core.documents import Page
from stillroom.documents.grids.bands import table_bands
from stillroom.documents.grids.cells import BULLET, MARK, cells_of
from stillroom.documents.grids.rows import Table, table_of
from stillroom.documents.grids.values import header_size
from stillroom.documents.layout import BROKEN, Piece, Row, rows_across
from stillroom.documents.pages import PageWriter

LONGEST_HEADING = 150
MOST_WORDS_IN_A_CELL = 100
NUMBERED = re.compile(r"(?:[A-Z]\w+ )?(?:\d+[A-Z]?|[A-Z]|[IVX]+)[.\d]*[.:–—]? ?[A-Z]")
LEADING_BULLET = re.compile(f"^(?:{BULLET}) ")


def usual_height(rows: Iterable[Row]) -> float:
    """Measure the body text, in which most of the letters are."""
    heights = [run.height for row in rows for run in row for _ in range(0, len(run.text), 20)]
    return median(heights) if heights else 0


def blocks_of(rows: list[Row]) -> Iterator[Piece | Table]:
    """Yield each paragraph and each table."""
    waiting = list[Row]()
    for row in rows:
        for ruled in (run.cells for run in row if run.cells):
            yield from _unruled_blocks(waiting)
            yield from _ruled_blocks(ruled)
            waiting = []
        if runs := [run for run in row if not run.cells]:
            waiting.append(runs)
    yield from _unruled_blocks(waiting)


def _ruled_blocks(places: list[list[list[Piece]]]) -> Iterator[Piece | Table]:
    """A table of one row, or with whole paragraphs in its cells, only lays the page out."""
    lines = {id(words): rows_across(words) for row in places for words in row}
    longest = max(len(words) for row in places for words in row)
    if longest > MOST_WORDS_IN_A_CELL or (len(places) == 1 and longest > MOST_WORDS_IN_A_CELL / 10):
        for rows in lines.values():
            yield from _unruled_blocks(rows)
        return
    cells = {key: _one_cell(rows) for key, rows in lines.items()}
    table = [[cells[id(words)] for words in row] for row in places]
    header = header_size([[cell.text if cell else "" for cell in row] for row in table])
    for number, row in enumerate(table):
        if number >= header or all(cell is row[0] for cell in row):  # Only a heading is repeated across.
            row[1:] = [None if cell is before else cell for before, cell in pairwise(row)]
    yield table


def _one_cell(rows: list[Row]) -> Piece | None:
    if not rows:
        return None
    first, *others = (run for row in rows for run in row)
    cell = first.copy()
    for run in others:
        cell.take_line(run)
    return cell


def _unruled_blocks(rows: list[Row]) -> Iterator[Piece | Table]:
    rows = [cells_of(row, [*rows[max(n - 2, 0) : n], *rows[n + 1 : n + 3]]) for n, row in enumerate(rows)]
    band_at = {number: band for band in table_bands(rows) for number in band}
    for band, numbers in groupby(range(len(rows)), band_at.get):
        lines = [rows[number] for number in numbers]
        if band:
            yield table_of(lines)
        else:
            yield from _paragraphs([line[0] for line in lines])


def words_in(rows: list[Row]) -> list[Piece]:
    """List a page's words in the order of its text."""
    pieces = list[Piece | None]()
    for block in blocks_of(rows):
        pieces += [block] if isinstance(block, Piece) else [cell for row in block for cell in row]
    return [word for piece in pieces if piece for word in piece.words]


def page_of(rows: list[Row], usual: float, scanned: bool) -> Page:
    writer = PageWriter()
    usual = max(usual, usual_height(rows))
    for block in blocks_of(rows):
        if isinstance(block, Piece):
            writer.paragraph(LEADING_BULLET.sub("• ", block.text), not scanned and _is_heading(block, usual))
        else:
            writer.table([[cell.text if cell else "" for cell in row] for row in block])
    return writer.page(scanned)


def _is_heading(paragraph: Piece, usual: float) -> bool:
    text = paragraph.text
    if len(text) > LONGEST_HEADING or LEADING_BULLET.match(text) or not re.search(r"[^\W\d]{2}", text):
        return False
    is_a_remark = text.startswith("(") and text.endswith(")")
    is_a_sentence = text.endswith(".") and len(text.split()) > 6 and not NUMBERED.match(text)
    if is_a_remark or is_a_sentence:
        return False
    return paragraph.is_bold or paragraph.height > 1.15 * usual or (text.isupper() and len(text) > 8)


def _paragraphs(lines: list[Piece]) -> list[Piece]:
    paragraphs = [lines[0].copy()]
    for before, line in pairwise(lines):
        if _goes_on(before, line):
            paragraphs[-1].take_line(line)
        else:
            paragraphs.append(line.copy())
    return paragraphs


def _goes_on(before: Piece, line: Piece) -> bool:
    is_full = before.right - before.left > 0.6 * (line.right - line.left) and len(before.text) > 25
    first_word = line.text.split(" ")[0]
    is_in_a_sentence = is_full and before.text[-1:].islower() and abs(line.left - before.left) < 1
    if MARK.fullmatch(first_word) and not (is_in_a_sentence and re.fullmatch(r"\d+\.\d+|\w\w[.)]", first_word)):
        return False
    if before.text.endswith(BROKEN):
        return True
    if before.is_bold != line.is_bold and before.right < line.right - 4 * line.height:
        return False
    if before.is_bold and before.text.endswith("?"):
        return False
    if line.text[:1].islower() and not before.text.endswith("."):
        return True
    is_near = -0.5 * line.height < line.top - before.bottom < 0.6 * line.height
    is_alike = abs(line.height - before.height) < 0.15 * line.height
    ends = before.text.endswith((".", ":", "?", "!")) and (before.right < line.right - 2 * line.height or line.is_bold)
    is_under_a_title = before.is_bold and line.text.startswith("(")
    return is_full and is_near and is_alike and not ends and not is_under_a_title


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

    return [
        page.changed(
            text=whole_words(page.text),
            headings=list(map(whole_words, page.headings)),
            tables=[[list(map(whole_words, row)) for row in grid] for grid in page.tables],
        )
        for page in pages
    ]
