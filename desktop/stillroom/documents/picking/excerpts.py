"""The sentences, rows and cells of a passage, as a language model is shown them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from stillroom.core.documents import CELL_GAP
from stillroom.core.wording import shortened
from stillroom.documents.figures import Cell, Tables
from stillroom.documents.figures.periods import SOME_QUARTER, Period
from stillroom.documents.passages import Passage
from stillroom.documents.quotes import in_context, quotes_in

LONGEST, LONGEST_TITLE = 560, 90
"""In characters."""
FEWEST_WORDS = 3


@dataclass(frozen=True)
class Excerpt:
    """A sentence, a list with its lead, a table's row of words, or a cell with a figure."""

    passage: Passage
    quote: str
    title: str
    """Its heading, or its table's caption."""
    text: str
    cell: Cell | None = None

    @property
    def with_title(self) -> str:
        return f"{self.title}\n{self.text}".strip()

    @property
    def to_copy(self) -> str:
        """What an answer may be copied from. Of a cell it is the figure, and not the year of its column."""
        return self.cell.text if self.cell else self.text


def excerpts_of(passage: Passage, shelf: list[Tables], periods: list[Period]) -> list[Excerpt]:
    return [*_sentences(passage), *_rows(passage, shelf, periods)]


def shown(excerpts: list[Excerpt]) -> str:
    lines = []
    document = title = ""
    for number, excerpt in enumerate(excerpts, 1):
        if excerpt.passage.document != document:
            document = excerpt.passage.document
            lines.append(f"From {name_of(document)}:")
        if excerpt.title != title:
            title = excerpt.title
            lines.append(f"# {title or 'Elsewhere'}")
        lines.append(f"[{number}] {excerpt.text}")
    return "\n".join(lines)


def name_of(document: str) -> str:
    return shortened(PurePath(document).stem.replace("_", " "), LONGEST_TITLE)


def _sentences(passage: Passage) -> Iterator[Excerpt]:
    title = shortened(passage.heading.partition("\n")[0], LONGEST_TITLE)
    quotes = quotes_in(passage)
    for quote in quotes:
        if CELL_GAP in quote.text or quote.only_leads_in:
            continue
        whole = in_context(quote, quotes).text
        for text in [whole] if len(whole) <= LONGEST else whole.split("; "):
            if len(text.split()) >= FEWEST_WORDS and len(text) <= LONGEST:
                yield Excerpt(passage, text, title, " ".join(text.split()))


def _rows(passage: Passage, shelf: list[Tables], periods: list[Period]) -> Iterator[Excerpt]:
    """A row of figures gives its cells for the periods that are asked about. A row of words stays whole."""
    lines = set(passage.text.split("\n"))
    cells = (cell for tables in shelf if tables.document == passage.document for cell in tables.cells)
    for line, group in groupby((c for c in cells if c.page == passage.page and c.line in lines), lambda c: c.line):
        row = list(group)
        if 2 * sum(cell.value is not None for cell in row) > len(row):
            yield from (of_a_cell(cell) for cell in row if any(_is_in(cell.period, each) for each in periods))
        elif len(line) <= LONGEST:
            named = [f"{head}: {c.text}" if (head := f"{c.column} {c.when}".strip()) else c.text for c in row]
            text = CELL_GAP.join([row[0].label, *named])
            yield Excerpt(passage, line, shortened(row[0].caption, LONGEST_TITLE), text)


def _is_in(period: Period, asked: Period) -> bool:
    is_that_year = not asked.year or period.year in (asked.year, None)
    return is_that_year and (period.part == asked.part or (period.part == SOME_QUARTER and asked.part != ""))


def of_a_cell(cell: Cell) -> Excerpt:
    passage = Passage(cell.table.document, cell.page, cell.caption, cell.described, cell.scanned)
    return Excerpt(passage, cell.line, shortened(cell.caption, LONGEST_TITLE), cell.described, cell)
