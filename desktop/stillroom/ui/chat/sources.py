"""Where a reply comes from in the documents. Each source opens its page."""

import html
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from stillroom.core.chats import Outcome, Reply
from stillroom.core.citing import PageLink, listed_sources
from stillroom.core.documents import CELL_GAP, Citation
from stillroom.core.english import stems_of
from stillroom.core.wording import shortened
from stillroom.documents.comparison import Cell, cells_of
from stillroom.documents.passages import sentence_spans
from stillroom.ui.flow import Flow, WordyButton
from stillroom.ui.widgets import Fold, button, column, label, panel, tip

OpenPage = Callable[[Citation], Any]
LONGEST_QUOTE = 280
LONGEST_CELL = 200
FIRST_CELLS = 12
TITLE = re.compile(r"(?:^|(?<=\n\n))[^\n]{1,160}(?=\n[^\n]+\(page \d+\)\.?(?:\n\n|$))")
"""The line over a paragraph of a summary."""


def text_above_sources(reply: Reply) -> str:
    """Passages that are offered in place of an answer stand on their buttons alone."""
    if reply.status != "unsure" or reply.marked:
        return reply.text
    first, *rest = reply.text.split("\n")
    quotes = [citation.quote for citation in listed_sources(reply)]
    return "\n".join([first, *(line for line in rest if not any(quote in line for quote in quotes))]).strip()


def titles_in(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in TITLE.finditer(text)]


def as_one(link: PageLink) -> Citation:
    """So that all of its quotes are highlighted."""
    return link.citations[0].changed(quote="\n".join(citation.quote for citation in link.citations))


def source_buttons(reply: Reply, open_page: OpenPage) -> list[QWidget]:
    above = text_above_sources(reply)
    role = "passage" if reply.status == "unsure" else "source"
    return [_source(each, open_page, role, each.quote not in above) for each in listed_sources(reply)]


def _source(citation: Citation, open_page: OpenPage, role: str, shows_quote: bool) -> QWidget:
    quote = [label(_as_shown(citation.quote), "small")] if shows_quote else []
    made = WordyButton(_breakable(citation.place), partial(open_page, citation), *quote, role=role)
    made.setAccessibleName(citation.place)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def found_passage(citation: Citation, query: str, open_page: OpenPage) -> QWidget:
    """A passage that search found, from the line or sentence that has most of the query's words."""
    wanted = stems_of(query)
    text = citation.quote
    start, _ = max(sentence_spans(text) or [(0, 0)], key=lambda span: len(stems_of(text[slice(*span)]) & wanted))
    shown = text if len(text) <= LONGEST_QUOTE or not start else f"…{text[start:]}"
    words = re.split(r"(\w+)", shortened(shown.replace("\n", " · "), LONGEST_QUOTE))
    marked = (f"<b>{html.escape(word)}</b>" if stems_of(word) & wanted else html.escape(word) for word in words)
    excerpt = label("".join(marked), "small")
    excerpt.setTextFormat(Qt.TextFormat.RichText)
    return WordyButton(citation.place, partial(open_page, citation), excerpt)


def _as_shown(quote: str) -> str:
    """A table's rows keep their lines."""
    if CELL_GAP not in quote:
        return f"“{shortened(quote, LONGEST_QUOTE)}”"
    rows = quote.replace(CELL_GAP, "  ·  ")
    return rows if len(rows) <= LONGEST_QUOTE else f"{rows[: LONGEST_QUOTE - 1]}…"


def _breakable(name: str) -> str:
    """A long file name may then wrap after an underscore."""
    return name.replace("_", "_\u200b")


def answers_by_document(outcome: Outcome, open_page: OpenPage) -> QWidget:
    """The table of a question across documents, laid out to fit the chat."""
    rows = list(cells_of(outcome))
    shown = max(FIRST_CELLS // len(rows[0][1]), 2)
    first = _table(rows[:shown], open_page)
    if len(rows) <= shown:
        return first
    return panel(column(first, Fold(f"{len(rows) - shown} more", partial(_table, rows[shown:], open_page))))


def _table(rows: list[tuple[str, dict[str, Cell]]], open_page: OpenPage) -> QWidget:
    """One answer stands beside its document's name. Several stand under it, each beside its title."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 4, 0, 4)
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(0, 2)
    grid.setColumnStretch(1, 3)
    for name, cells in rows:
        if len(cells) > 1:
            heading = label(_breakable(name), "strong")
            heading.setContentsMargins(0, 6, 0, 0)
            grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for title, cell in cells.items():
            line = grid.rowCount()
            grid.addWidget(label(title, "muted") if len(cells) > 1 else label(_breakable(name)), line, 0)
            grid.addWidget(_cell(name, cell, open_page), line, 1)
    return panel(grid)


def _cell(name: str, cell: Cell, open_page: OpenPage) -> QWidget:
    if not cell.source:
        said = label(cell.answer, "muted")
        said.setMargin(8)
        return said
    first, *others = cell.citations
    role = "source" if cell.in_full else "passage"
    answer = shortened(cell.answer, LONGEST_CELL)
    source = cell.source if cell.in_full else f"“{shortened(first.quote, LONGEST_CELL // 2)}” Page {first.page}"
    made = WordyButton(answer, partial(open_page, first), label(source, "small"), role=role)
    made.setAccessibleName(f"{name}: {cell.answer}, {cell.source}")
    made.setToolTip(tip(cell.in_full or first.quote))
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    elsewhere = {citation.page: citation for citation in others if citation.page != first.page}
    chips = [button(f"page {page}", partial(open_page, c), "chip", hint=c.quote) for page, c in elsewhere.items()]
    return panel(column(made, panel(Flow(*chips)), gap=2)) if chips else made
