"""From rows in reading order to a page's paragraphs, headings, list items and tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median, mode
from typing import NamedTuple

from stillroom.core.documents import Page
from stillroom.documents.grids.bands import has_amounts, table_bands
from stillroom.documents.grids.cells import BULLET, cells_of
from stillroom.documents.grids.rows import Table, table_of
from stillroom.documents.grids.values import header_size
from stillroom.documents.layout import WIDEST_SPACE, Piece, Row, rows_across
from stillroom.documents.pages import PageWriter
from stillroom.documents.paragraphs import is_an_aside, is_cut_short, paragraphs_of
from stillroom.documents.text_layer import BELOW_THE_PAGE

LONGEST_HEADING = 150
MOST_WORDS_IN_A_CELL = 100
NUMBERED = re.compile(r"(?:[A-Z]\w+ )?(?:\d+[A-Z]?|[A-Z]|[IVX]+)[.\d]*[.:–—]? ?[A-Z]")
SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d+)*\.?|[A-Z]\.|[IVX]+\.) [A-Z]")
LAST_LETTER = re.compile(r"[b-z](?: |$)")
CONTENTS = re.compile(r"(?i)\bcontents$|^pages?$")
LEADING_BULLET = re.compile(f"^(?:{BULLET}) ")


class Body(NamedTuple):
    """The look of the text in which most of the letters are."""

    height: float
    font: str


def body_of(rows: Iterable[Row]) -> Body:
    runs = [run for row in rows for run in row for _ in range(0, len(run.text), 20)]
    return Body(median(run.height for run in runs), mode(run.words[0].font for run in runs)) if runs else Body(0, "")


def blocks_of(rows: list[Row]) -> list[Piece | Table]:
    """List the paragraphs and tables. One that a column's end, a table or an aside cuts in two is put together."""
    blocks = list[Piece | Table]()
    for block in _blocks_as_laid_out(rows):
        if isinstance(block, Piece) and (start := _start_of(block, blocks)):
            start.take_line(block)
        else:
            blocks.append(block)
    return blocks


def _start_of(rest: Piece, blocks: list[Piece | Table]) -> Piece | None:
    for block in reversed(blocks):
        if isinstance(block, Piece) and not is_an_aside(block, rest):
            is_next = block is blocks[-1] or len(rest.text) > 80
            return block if is_next and is_cut_short(block, rest) else None
    return None


def _blocks_as_laid_out(rows: list[Row]) -> Iterator[Piece | Table]:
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
        is_a_broken_word = len(cell.text) > 6 and cell.text.isalpha() and LAST_LETTER.match(run.text)
        if is_a_broken_word:
            cell.take(run, "")
        else:
            cell.take_line(run)
    return cell


def _unruled_blocks(rows: list[Row]) -> Iterator[Piece | Table]:
    rows = [cells_of(row, [*rows[max(n - 2, 0) : n], *rows[n + 1 : n + 3]]) for n, row in enumerate(rows)]
    band_at = {
        number: band for band in table_bands(rows) if _is_a_table(rows[band.start : band.stop]) for number in band
    }
    for band, numbers in groupby(range(len(rows)), band_at.get):
        lines = [rows[number] for number in numbers]
        if band:
            yield table_of(lines)
        else:
            yield from paragraphs_of(list(map(_one_line, lines)))


def _is_a_table(lines: list[Row]) -> bool:
    """Wide spaces also stand in a listing of code, after a heading that shares its line, and in justified text."""
    if sum(map(has_amounts, lines)) > 1:
        return True
    parted = [line for line in lines if len(line) > 1]
    if all(cell.is_code for line in parted for cell in line):
        return False
    widest = max(one.gap_to(other) / (other.height or 1) for one, other in pairwise(parted[0]))
    return len(parted) > 1 or has_amounts(parted[0]) or widest > WIDEST_SPACE


def _one_line(cells: Row) -> Piece:
    line = cells[0].copy()
    for cell in cells[1:]:
        line.take(cell)
    return line


def words_in(rows: list[Row]) -> list[Piece]:
    """List a page's words in the order of its text."""
    pieces = list[Piece | None]()
    for block in blocks_of(rows):
        pieces += [block] if isinstance(block, Piece) else [cell for row in block for cell in row]
    return [word for piece in pieces if piece for word in piece.words]


def page_of(rows: list[Row], body: Body, scanned: bool) -> Page:
    writer = PageWriter()
    body = max(body, body_of(rows))
    for block in blocks_of(rows):
        if isinstance(block, Piece):
            writer.paragraph(LEADING_BULLET.sub("• ", block.text), not scanned and _is_heading(block, body))
        elif _lists_contents(block, writer.lines):
            for row in block:
                writer.paragraph(" … ".join(cell.text for cell in row if cell))
        else:
            writer.table([[cell.text if cell else "" for cell in row] for row in block])
    return writer.page(scanned)


def _lists_contents(table: Table, above: list[str]) -> bool:
    """The numbers of pages rise, and must not be taken for figures."""
    rows = [[cell for cell in row if cell] for row in table]
    ends = [row[-1].text for row in rows if len(row) > 1]
    numbers = [int(end) for end in ends if end.isdecimal() and len(end) < 5]
    if len(numbers) < max(4, 0.7 * len(ends)) or numbers != sorted(numbers) or max(map(len, rows)) > 3:
        return False
    has_dots = any(not word.text.strip(".") for row in rows for cell in row for word in cell.words)
    titles = [*above[-2:], *(cell.text for row in rows[:2] for cell in row)]
    return has_dots or any(CONTENTS.search(title) for title in titles)


def _is_heading(paragraph: Piece, body: Body) -> bool:
    text = paragraph.text
    if len(text) > LONGEST_HEADING or LEADING_BULLET.match(text) or not re.search(r"[^\W\d]{2}", text):
        return False
    is_a_remark = text.startswith("(") and text.endswith(")")
    is_a_sentence = text.endswith(".") and len(text.split()) > 6 and not NUMBERED.match(text)
    if is_a_remark or is_a_sentence or paragraph.top > BELOW_THE_PAGE / 2:
        return False
    is_set_apart = paragraph.font not in ("", body.font) and not paragraph.is_code
    if is_set_apart and SECTION_NUMBER.match(text) and len(text) < 80 and text[-1] not in ".,;:":
        return True
    return paragraph.is_bold or paragraph.height > 1.15 * body.height or (text.isupper() and len(text) > 8)


def mended(pages: list[Page]) -> list[Page]:
    """A word that was broken at a line's end keeps its hyphen only where the document's other words speak for that."""
    whole = " ".join(page.text for page in pages).lower()
    known = set(re.findall(r"(?<![\w\ue000-])[\w-]+(?![\w\ue000-])", whole)) if "\ue000" in whole else set()

    def mend(found: re.Match[str]) -> str:
        a = found[1].lower()
        b = found[2].lower()
        are_words = a in known and b in known and min(len(a), len(b)) > 3
        is_compound = f"{a}-{b}" in known or are_words or not found[2][:1].islower() or not a[-1:].isalpha()
        has_a_hyphen = (found[2].istitle() and f"{a}-{b}" in known) or (is_compound and a + b not in known)
        return found[1] + ("-" if has_a_hyphen else "") + found[2]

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
