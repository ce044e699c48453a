"""A `Grid` as Qt's views read it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QWidget

from stillroom.core.grids import cell_text
from stillroom.core.pages import Grid
from stillroom.ui.outputs import Index, Role
from stillroom.ui.widgets import tip

DISPLAY = int(Role.DisplayRole)
TOOLTIP = int(Role.ToolTipRole)


class GridCells(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.grid = Grid(headings=[[]], rows=[], formats=[])

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.grid.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.grid.formats)

    def text(self, row: int, column: int) -> str:
        return cell_text(self.grid, row, column)[:300].replace("\n", " ")

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.text(index.row(), index.column())
        if role == TOOLTIP and isinstance(self.grid.rows[index.row()][index.column()], str):
            text = self.text(index.row(), index.column())
            return tip(text) if len(text) > 24 else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or role not in (DISPLAY, TOOLTIP):
            return None
        text = ", ".join(texts[section] for texts in self.grid.headings if texts[section])
        return text if role == DISPLAY else tip(text)
