"""A page as it was read, with its headings and tables, and a quote highlighted."""

import html
import re
from typing import Any

from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QTextEdit

from stillroom.core.documents import CELL_GAP, Grid, Page

MARKER = QColor(255, 205, 0, 90)
ROOM_ABOVE = 200
"""In pixels, over a quote that is scrolled to, so that a table's header shows."""
LONGEST_LAID_OUT = 30_000
"""In characters. Qt would stall on the tables of a longer page, so that is shown as plain lines."""
STYLE = """
table { border-collapse: collapse; margin: 8px 0; }
td, th { border: 1px solid rgba(128, 128, 128, 0.35); padding: 5px 10px; }
"""
FIGURE = re.compile(r"[\d\W]+")


class PageText(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("The page’s text")
        self.document().setDocumentMargin(24)
        self.document().setDefaultStyleSheet(STYLE)

    def show_page(self, page: Page, quote: str) -> None:
        if len(page.text) > LONGEST_LAID_OUT:
            self.clear()
            self.setPlainText(page.text.replace("\n", "\n\n"))
        else:
            self.setHtml(_as_html(page))
        text = self.toPlainText()
        spans = _places_of(quote, text) or [span for line in quote.split("\n") for span in _places_of(line, text)]
        marks = [self._mark(*(_in_utf_16(text[:place]) for place in span)) for span in spans]
        self.setExtraSelections(marks)
        if marks:
            cursor = self.textCursor()
            cursor.setPosition(marks[0].cursor.selectionStart())
            self.setTextCursor(cursor)
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + self.cursorRect().top() - ROOM_ABOVE)

    def _mark(self, start: int, end: int) -> Any:
        cursor = self.textCursor()
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        mark: Any = QTextEdit.ExtraSelection()
        mark.cursor = cursor
        mark.format.setBackground(MARKER)
        return mark


def _in_utf_16(text: str) -> int:
    """Its length as Qt counts."""
    return len(text.encode("utf-16-le")) // 2


def _places_of(quote: str, text: str) -> list[tuple[int, int]]:
    """A place for each line and cell of the quote, where they all follow each other."""
    parts = [f"({re.escape(part)})" for part in quote.replace(CELL_GAP, "\n").split("\n") if part]
    found = re.search(r"[\s|]*".join(parts), text)
    return [found.span(number + 1) for number in range(len(parts))] if found else []


def _as_html(page: Page) -> str:
    """All of the text is escaped, and the only markup is ours."""
    lines = page.text.split("\n")
    tables = [([CELL_GAP.join(filter(None, row)) for row in grid], grid) for grid in page.tables if grid]
    parts = []
    while lines:
        if table := next((table for table in tables if lines[: len(table[0])] == table[0]), None):
            rows, grid = table
            parts.append(_table(grid))
            del lines[: len(rows)]
        else:
            tag = "h3" if lines[0] in page.headings else "p"
            parts.append(f"<{tag}>{html.escape(lines.pop(0))}</{tag}>")
    return "".join(parts)


def _table(grid: Grid) -> str:
    def line(row: list[str], tag: str) -> str:
        sides = ("right" if FIGURE.fullmatch(text) else "left" for text in row)
        cells = (f'<{tag} align="{side}">{html.escape(text)}</{tag}>' for side, text in zip(sides, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    return f"<table>{line(grid[0], 'th')}{''.join(line(row, 'td') for row in grid[1:])}</table>"
