"""The table of a question across documents: a row for each, in which each answer stands with its page."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stillroom.core.chats import Outcome, Reply
from stillroom.core.documents import Citation
from stillroom.core.wording import listed
from stillroom.documents.across import Column

NOT_SURE = "No sure answer"
NOT_ASKED = "Not asked"
ENDINGS = ("", ": source", ": in full")
"""Of the titles of the table's columns for one thing that was asked."""


@dataclass(frozen=True)
class Cell:
    answer: str
    source: str | None = None
    in_full: str | None = None
    """The whole reply. Only a sure answer has one."""
    citations: list[Citation] = field(default_factory=list)


def table_of(names: list[str], columns: list[Column], replies: dict[tuple[str, Column], Reply]) -> Outcome:
    """A row for each document, whether or not it has been asked yet."""
    titles = [column.title + ending for column in columns for ending in ENDINGS]
    if len(columns) == 1:
        titles = [columns[0].title, "Source", "In full"]
    rows = []
    citations = []
    for name in names:
        cells = [_cell(column, replies.get((name, column))) for column in columns]
        rows.append([name, *(text for cell in cells for text in (cell.answer, cell.source, cell.in_full))])
        citations.append([cell.citations for cell in cells])
    return Outcome(columns=["Document", *titles], rows=rows, count=len(rows), cell_citations=citations)


def cells_of(table: Outcome) -> Iterator[tuple[str, dict[str, Cell]]]:
    """Each document's name, with its cells by their titles."""
    for row, citations in zip(table.rows, table.cell_citations, strict=True):
        cells = {}
        for start, cited in zip(range(1, len(row), len(ENDINGS)), citations, strict=True):
            answer, source, in_full = row[start : start + len(ENDINGS)]
            cells[table.columns[start]] = Cell(answer, source, in_full, cited)
        yield row[0], cells


def in_brief(table: Outcome) -> Outcome:
    """For a terminal or a report, where each answer has its page beside it. Any other outcome stays as it is."""
    if not table.cell_citations:
        return table
    rows = [
        [name, *(f"{cell.answer} ({cell.source})" if cell.source else cell.answer for cell in cells.values())]
        for name, cells in cells_of(table)
    ]
    return table.changed(columns=[table.columns[0], *table.columns[1 :: len(ENDINGS)]], rows=rows, cell_citations=[])


def _cell(column: Column, reply: Reply | None) -> Cell:
    if reply is None:
        return Cell(NOT_ASKED)
    if reply.status != "answered":
        closest = reply.citations[:1]
        return Cell(NOT_SURE, f"closest passage: {_pages(closest)}" if closest else None, None, closest)
    # A few words of "The tenant may not sublet" could say the opposite of the whole.
    answer = reply.text[slice(*reply.marked)] if reply.marked and not column.asks_whether else reply.text
    return Cell(answer, _pages(reply.citations), reply.text, reply.citations)


def _pages(citations: list[Citation]) -> str:
    pages = sorted({citation.page for citation in citations})
    by_ocr = " (read by OCR)" if any(citation.scanned for citation in citations) else ""
    return f"{'page' if len(pages) == 1 else 'pages'} {listed(map(str, pages))}{by_ocr}"
