"""A table of findings with its title and its note, in the Statistics tab or in a tile."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSizePolicy, QWidget

from stillroom.core.apa import note_of
from stillroom.core.pages import Grid
from stillroom.ui.apa.fitting import Fitting, Part
from stillroom.ui.apa.sheet import MOST_ROWS_IN_SIGHT, ApaSheet
from stillroom.ui.widgets import button, column, label, row

SCROLL_BAR = 12


def copy_tables(grids: Sequence[Grid]) -> None:
    """For a word processor, and as plain text for anything else."""
    from stillroom.export.apa import for_the_clipboard  # Opening a project need not wait for the exports.

    html, text = for_the_clipboard(grids)
    data = QMimeData()
    data.setHtml(html)
    data.setText(text)
    QGuiApplication.clipboard().setMimeData(data)


def apa_table() -> "ApaTable":
    """One that copies itself."""
    table = ApaTable()
    table.copy_wanted.connect(copy_tables)
    return table


class ApaTable(QWidget):
    """It is used again for the next result, which keeps the place on the page and the focus."""

    copy_wanted = Signal(list)
    """With its grid."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.grid: Grid | None = None
        self.sheets: list[ApaSheet] = []
        self._parts: list[Part] = []
        self._title = label(role="strong")
        self._note = label(role="small")
        self.copy = button(
            "", lambda: self.copy_wanted.emit([self.grid]), "dots", "copy", "Copy this table in APA style"
        )
        self._sheets = column(gap=10)
        self.setLayout(column(row(self._title, self.copy), self._sheets, self._note, gap=4))

    def show_grid(self, grid: Grid, room: int) -> None:
        assert grid.apa
        if grid != self.grid:
            self.grid = grid
            self._fitting = Fitting(grid, self.fontMetrics().horizontalAdvance)
            self._parts = []
            self._title.setText(grid.apa.title)
            self.copy.setAccessibleName(f"Copy {grid.apa.title}")
            self._note.setText(note_of(grid))
            self._note.setVisible(bool(grid.note))
        self._fit(room)

    def resizeEvent(self, event: object) -> None:
        self._fit(self.width())

    def _fit(self, room: int) -> None:
        if not self.grid:
            return
        parts = self._fitting.parts(room - SCROLL_BAR * (len(self.grid.rows) > MOST_ROWS_IN_SIGHT))
        if parts == self._parts:
            return
        self._parts = parts
        while len(self.sheets) > len(parts):
            self.sheets[-1].hide()
            self.sheets.pop().deleteLater()
        while len(self.sheets) < len(parts):
            self.sheets.append(sheet := ApaSheet())
            sheet.copy_wanted.connect(self.copy.click)
            self._sheets.addWidget(sheet, alignment=Qt.AlignmentFlag.AlignLeft)
        for number, (sheet, part) in enumerate(zip(self.sheets, parts, strict=True), 1):
            sheet.setAccessibleName(self._title.text() + (f", part {number}" if len(parts) > 1 else ""))
            sheet.show_part(self.grid, part)
