"""The data grid. It holds a few pages of rows at a time, and fetches more on a thread."""

from collections import OrderedDict
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from stillroom.core.digits import text_for_reading
from stillroom.core.errors import BadInput
from stillroom.tables.records import LINE, NUMERIC, Column
from stillroom.tables.view import Pages
from stillroom.ui.data.header import ProfileHeader
from stillroom.ui.jobs import Jobs, Latest
from stillroom.ui.outputs import LEFT, RIGHT, ROW_HEIGHT, Index, Role, as_cells, cell_text, spelled
from stillroom.ui.theme import theme
from stillroom.ui.widgets import row, tip

PAGE_ROWS = 256
PAGES_HELD = 24
MOST_COPIED = 2_000_000
# Qt asks for seven roles of each cell that it paints, and looking up an enum's member is slow.
DISPLAY = int(Role.DisplayRole)
ALIGNMENT = int(Role.TextAlignmentRole)
FOREGROUND = int(Role.ForegroundRole)
EDIT = int(Role.EditRole)
TOOLTIP = int(Role.ToolTipRole)
ROLES_OF_A_VALUE = (DISPLAY, FOREGROUND, EDIT, TOOLTIP)
CELL = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
LONGEST_EDITED = 32_767
"""Qt's editor would cut anything longer."""


class GridModel(QAbstractTableModel):
    corrected = Signal(object, int, str, str)
    """The pages that were showing, the row among them, the column, and what was typed."""

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: list[Column] = []
        self.pages: Pages | None = None
        self._held: OrderedDict[int, Any] = OrderedDict()
        self._wanted: list[int] = []
        self._fetching = Latest(jobs, self)

    def load(self, columns: list[Column], pages: Pages | None, first: Any = None) -> None:
        self._fetching.cancel()
        self.beginResetModel()
        self.columns = columns
        self.pages = pages
        self._wanted = []
        self._held = OrderedDict({0: first} if first is not None else {})
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.pages) if self.pages else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            return self.columns[section].name if role == DISPLAY else None
        if role == ALIGNMENT:
            return RIGHT
        # Qt also measures rows that are off screen, so this never asks for a page.
        page = self._held.get(section // PAGE_ROWS) if role == DISPLAY else None
        return None if page is None else f"{page[LINE][section % PAGE_ROWS].as_py():,}"

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return RIGHT if self.columns[index.column()].type in (*NUMERIC, "duration") else LEFT
        if role not in ROLES_OF_A_VALUE or (page := self._page(index.row() // PAGE_ROWS)) is None:
            return None
        value = page.column(index.column())[index.row() % PAGE_ROWS].as_py()
        if role == FOREGROUND:
            return theme.colour("faint") if value is None else None
        value = spelled(value, self.columns[index.column()])
        if role == DISPLAY:
            return "missing" if value is None else text_for_reading(value)[:300]
        text = cell_text(value)
        if role == TOOLTIP:
            return tip(text[:1000]) if text != text_for_reading(value) or len(text) > 30 else None
        return text

    def flags(self, index: Index) -> Qt.ItemFlag:
        return CELL

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        """The table changes only by a step, so this asks for one."""
        old = self.data(index, EDIT)
        if old is not None and value != old and len(old) <= LONGEST_EDITED:
            self.corrected.emit(self.pages, index.row(), self.columns[index.column()].name, value)
        return False

    def _page(self, number: int) -> Any:
        if number not in self._held and number not in self._wanted and (pages := self.pages):
            wanted = self._wanted = [*self._wanted[-1:], number]
            self._fetching.request(
                lambda _: {n: pages.read(n * PAGE_ROWS, PAGE_ROWS) for n in wanted}, self._arrived, delay=0.01
            )
        return self._held.get(number)

    def _arrived(self, pages: dict[int, Any]) -> None:
        self._held.update(pages)
        self._wanted = []
        while len(self._held) > PAGES_HELD:
            self._held.popitem(last=False)
        for number in pages:
            first = number * PAGE_ROWS
            last = min((number + 1) * PAGE_ROWS, self.rowCount()) - 1
            self.dataChanged.emit(self.index(first, 0), self.index(last, len(self.columns) - 1))
            self.headerDataChanged.emit(Qt.Orientation.Vertical, first, last)


class Pane(QTableView):
    copy_wanted = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        else:
            super().keyPressEvent(event)


class Grid(QWidget):
    """Two views of one model: the frozen columns, and the rest."""

    header_clicked = Signal(str)
    menu_wanted = Signal(str, QPoint)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.model = GridModel(jobs, self)
        self.hidden: set[str] = set()
        self.frozen: set[str] = set()
        self.fixed = self._pane("Frozen columns")
        self.main = self._pane("Rows")
        self.fixed.setSelectionModel(self.main.selectionModel())
        self.fixed.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fixed.horizontalHeader().sectionResized.connect(self._fit_frozen)
        for one, other in ((self.fixed, self.main), (self.main, self.fixed)):
            one.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
        self.setLayout(row(self.fixed, self.main, gap=0))
        self.fixed.hide()

    def _pane(self, name: str) -> Pane:
        pane = Pane(wordWrap=False, cornerButtonEnabled=False)
        pane.setAccessibleName(name)
        pane.setTabKeyNavigation(False)
        pane.setEditTriggers(QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed)
        pane.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        pane.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        pane.setHorizontalHeader(header := ProfileHeader(pane))
        pane.setModel(self.model)
        pane.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        pane.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        pane.verticalHeader().setToolTip("The row’s line in its file")
        pane.copy_wanted.connect(self.copy)
        header.sectionPressed.disconnect()  # Selecting a million cells is not what a click on a header means.
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(lambda section: self.header_clicked.emit(self.model.columns[section].name))

        def menu(section: int, at: QPoint) -> None:
            if section >= 0:
                self.menu_wanted.emit(self.model.columns[section].name, at)

        header.menu_wanted.connect(menu)
        pane.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        pane.customContextMenuRequested.connect(
            lambda at: menu(pane.currentIndex().column(), pane.viewport().mapToGlobal(at))
        )
        return pane

    def load(
        self, columns: list[Column], table_rows: int, pages: Pages, first: Any, sort: tuple[str | None, bool]
    ) -> None:
        same = [column.name for column in columns] == [column.name for column in self.model.columns]
        widths = [self.main.columnWidth(number) for number in range(len(columns))] if same else []
        place = self.main.horizontalScrollBar().value() if same else 0
        current = self.main.currentIndex()
        cell = (current.row(), current.column()) if same and len(pages) == self.model.rowCount() else (-1, -1)
        for pane in (self.fixed, self.main):
            header = pane.horizontalHeader()
            assert isinstance(header, ProfileHeader)
            header.columns = columns
            header.rows = table_rows
            header.sort = sort
            pane.verticalHeader().setFixedWidth(
                self.fontMetrics().horizontalAdvance(f"{max(table_rows * 2, 100):,}") + 26
            )
        self.model.load(columns, pages, first)
        for number, column in enumerate(columns):
            self.main.setColumnWidth(number, (widths and widths[number]) or self._width(column, first.column(number)))
        self.arrange()
        self.main.setAutoScroll(False)
        self.main.setCurrentIndex(self.model.index(*cell))
        self.main.setAutoScroll(True)
        self.main.horizontalScrollBar().setValue(place)

    def _width(self, column: Column, values: Any) -> int:
        longest = max(
            (text_for_reading(spelled(value, column))[:40] for value in values[:20].to_pylist()), key=len, default=""
        )
        measure = self.fontMetrics().horizontalAdvance
        return min(
            max(int(measure(column.name) * 1.08) + 40, measure(longest) + 24, 168 if column.missing else 112), 280
        )

    def arrange(self) -> None:
        for number, column in enumerate(self.model.columns):
            frozen = column.name in self.frozen and column.name not in self.hidden
            self.fixed.setColumnHidden(number, not frozen)
            if frozen and self.main.columnWidth(number):
                self.fixed.setColumnWidth(number, self.main.columnWidth(number))
            self.main.setColumnHidden(number, frozen or column.name in self.hidden)
        any_frozen = bool(self.fixed.horizontalHeader().length())
        self.fixed.setVisible(any_frozen)
        self.main.verticalHeader().setVisible(not any_frozen)
        self._fit_frozen()

    def _fit_frozen(self) -> None:
        width = self.fixed.horizontalHeader().length() + self.fixed.verticalHeader().width() + 2
        self.fixed.setFixedWidth(min(width, max(self.width() * 2 // 3, 200)))

    def current_column(self) -> str | None:
        index = self.main.currentIndex()
        return self.model.columns[index.column()].name if index.isValid() else None

    def correct_cell(self) -> None:
        """Open the current cell for typing."""
        index = self.main.currentIndex()
        if not index.isValid():
            index = self.model.index(0, 0)
        pane = self.main if self.fixed.isColumnHidden(index.column()) else self.fixed
        pane.setFocus()
        pane.setCurrentIndex(index)
        pane.edit(index)

    def copy(self) -> None:
        self._jobs.start(self._copy(), "Copying")

    async def _copy(self) -> None:
        """The selection, as cells that a spreadsheet can paste. Whole columns come with their names."""
        selection = self.main.selectionModel().selection()
        pages = self.model.pages
        ranges = [selection.at(number) for number in range(selection.count())]
        if not ranges or not pages:
            return
        numbers = sorted({number for part in ranges for number in range(part.left(), part.right() + 1)})
        columns = [
            self.model.columns[number] for number in numbers if self.model.columns[number].name not in self.hidden
        ]
        spans = [range(part.top(), part.bottom() + 1) for part in ranges]
        if sum(map(len, set(spans))) * len(columns) > MOST_COPIED:
            raise BadInput(f"The clipboard takes up to {MOST_COPIED:,} cells. For more, export the table.")

        def as_text(_: object) -> str:
            rows = sorted({number for span in spans for number in span})
            table = pages.read(rows[0], rows[-1] - rows[0] + 1).take([number - rows[0] for number in rows])
            heading = len(rows) == len(pages) > 1
            cells = [
                ([c.name] if heading else []) + [spelled(value, c) for value in table[c.name].to_pylist()]
                for c in columns
            ]
            return as_cells(zip(*cells, strict=True))

        QGuiApplication.clipboard().setText(await self._jobs.on_thread(as_text))
