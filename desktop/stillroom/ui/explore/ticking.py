"""Ticking some of a field's values, in a list with a search."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, Qt
from PySide6.QtWidgets import QLineEdit, QListView, QStyledItemDelegate, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.formatting import BLANK
from stillroom.core.viewed import Field, FieldValue
from stillroom.explore import filtering
from stillroom.ui.jobs import Latest
from stillroom.ui.outputs import Index, Role
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import Choice, button, column, having, label, row

TICKABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable


class Ticks(QAbstractListModel):
    """A value stays ticked while a search hides it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.listed: list[FieldValue] = []
        self.ticked: dict[Any, None] = {}
        """The values, in the order in which they were ticked."""

    def show_values(self, listed: list[FieldValue]) -> None:
        self.beginResetModel()
        self.listed = listed
        self.endResetModel()

    def tick(self, values: list[Any]) -> None:
        self.ticked = dict.fromkeys(values)
        self.dataChanged.emit(self.index(0), self.index(len(self.listed) - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.listed)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return TICKABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        listed = self.listed[index.row()]
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if listed.value in self.ticked else Qt.CheckState.Unchecked
        return listed.label[:200].replace("\n", " ") if role == Role.DisplayRole else None

    def setData(self, index: Index, state: Any, role: int = Role.CheckStateRole) -> bool:
        value = self.listed[index.row()].value
        others = [each for each in self.ticked if each != value]
        self.tick(others if value in self.ticked else [*others, value])
        return True


class WholeRowTicks(QStyledItemDelegate):
    def editorEvent(self, event: QEvent, model: Any, option: Any, index: Index) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease:
            return bool(model.setData(index, None))
        return super().editorEvent(event, model, option, index)


class ValuesPicker(QWidget):
    def __init__(self, session: Session, table: str, field: Field) -> None:
        super().__init__()
        self._session = session
        self._table = table
        self._loading = Latest(session.jobs, self)
        self._every: dict[str, list[FieldValue]] = {}
        self._levels = {level.line: level.title for level in field.levels}
        self.level = Choice("Level", self._levels)
        self.level.currentIndexChanged.connect(self._start_again)
        self.search = having(QLineEdit(), placeholderText="Find", accessibleName="Find a value")
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(lambda: self._load(delay=0.15))
        self.ticks = Ticks(self)
        self.ticks.dataChanged.connect(self._count)
        self.list = having(QListView(), accessibleName="Values", uniformItemSizes=True)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setItemDelegate(WholeRowTicks(self.list))
        self.list.setModel(self.ticks)
        self.note = label(role="small")
        self.way = Choice("Keep or leave out", {False: "Keep the ticked", True: "Leave out the ticked"})
        tick_all = button("Tick All", self._tick_all, "quiet", hint="All that are listed")
        clear = button("Clear", lambda: self.ticks.tick([]), "quiet")
        finding = row(self.search, self.level)
        self.setLayout(column(finding, self.list, row(self.note, tick_all, clear, gap=2), self.way))
        self.level.setVisible(len(field.levels) > 1)
        self.setFocusProxy(self.search)

    def showEvent(self, event: object) -> None:
        self._load()

    def restore(self, condition: str) -> bool:
        found = filtering.ticked_in(condition)
        if not found or found.field not in self._levels:
            return False
        self.level.choose(found.field)
        self.way.choose(found.is_left_out)
        self.ticks.tick(found.values)
        return True

    def _start_again(self) -> None:
        self.ticks.show_values([])
        self.ticks.tick([])
        self._load()

    def _load(self, delay: float = 0) -> None:
        workspace = self._session.workspace
        level = self.level.value()
        typed = self.search.text().strip()

        def find(_: object) -> list[FieldValue]:
            """By label, as “Jan” is in no date. Only too many values to list are searched in the table itself."""
            try:
                every = self._every.get(level) or workspace.views.values_of(self._table, level)
            except BadInput:
                return workspace.views.values_of(self._table, level, typed)
            self._every[level] = every
            return [each for each in every if typed.casefold() in each.label.casefold()]

        self._loading.request(find, self._show, self._refuse, delay)

    def _show(self, listed: list[FieldValue]) -> None:
        """A ticked value that is not among the table's is listed too, so that it can be unticked."""
        known = {each.value for each in listed}
        unknown = [] if self.search.text().strip() else [value for value in self.ticks.ticked if value not in known]
        others = [FieldValue(BLANK if value is None else str(value), value, "") for value in unknown]
        self.ticks.show_values([*others, *listed])
        self._count()

    def _refuse(self, problem: str) -> None:
        self._show([])
        self.note.setText(problem)

    def _count(self) -> None:
        found = f"{len(self.ticks.listed):,} listed" if self.ticks.listed else "None found"
        self.note.setText(f"{found}, {len(self.ticks.ticked):,} ticked")

    def _tick_all(self) -> None:
        self.ticks.tick([*self.ticks.ticked, *(each.value for each in self.ticks.listed)])

    def making(self) -> Callable[[], str]:
        values = list(self.ticks.ticked)
        level = self.level.value()
        is_left_out = self.way.value()

        def make() -> str:
            if not values:
                raise BadInput("Tick at least one value.")
            condition = self._session.workspace.views.one_of(self._table, level, values)
            return filtering.opposite_of([condition]) if is_left_out else condition

        return make
