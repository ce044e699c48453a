"""Exploring by pointing: the fields, the shelves, the looks and the result."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu, QWidget

from stillroom.core.chart import Chart
from stillroom.core.viewed import Conditions, Field, Viewed
from stillroom.core.views import PivotView, ViewSort
from stillroom.explore import arranging
from stillroom.explore.filtering import opposite_of
from stillroom.explore.sql_results import check_whole
from stillroom.ui.chat.results import RowsDialog
from stillroom.ui.explore.edits import Edits
from stillroom.ui.explore.exploration import Exploration, Worked
from stillroom.ui.explore.fields import FieldList, sections_of
from stillroom.ui.explore.looks import LookBar
from stillroom.ui.explore.result import ResultPane, Shown
from stillroom.ui.explore.shelves import Shelves, filled_on_opening
from stillroom.ui.formula import FormulaBar
from stillroom.ui.jobs import Latest
from stillroom.ui.widgets import button, column, label, panel, row

HOW_TO_START = "Double-click a field, or drag it to a shelf. Try a number on Values, and a category or a date on Rows."
Finding = Callable[[], Conditions]
"""Gives what picks out a cell or a mark. It is called on a thread."""


class PivotPage(QWidget):
    changed = Signal()
    """Whether it has a result may have changed."""

    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self.exploration = exploration
        self._session = exploration.session
        self._opening = Latest(self._session.jobs, self)
        self.edits = Edits(exploration, self)
        self.fields = FieldList()
        self.shelves = Shelves(self.edits)
        self.looks = LookBar(self.edits)
        self.result = ResultPane(self._session.jobs)
        self.bar = FormulaBar("", "Change the formula, and press Enter")
        self.bar.box.submitted.connect(self._run_the_line)
        why = label("The shelves cannot hold this answer, so it stays a formula. Filters still apply.", "small")
        self._line = panel(column(why, self.bar, gap=4))
        work = column(self._line, self.shelves, self.looks, gap=6)
        work.addWidget(self.result, 1)
        self.setLayout(row(self.fields, work, gap=10))
        self._field: Field | None = None
        self._field_menu = filled_on_opening(self, self._fill_field_menu)
        self.cell_menu = filled_on_opening(self, self._fill_cell_menu)
        self._connect()

    def _connect(self) -> None:
        tree = self.fields.tree
        tree.chosen.connect(self.edits.add)
        tree.chip_dropped.connect(self.edits.remove)
        tree.menu_wanted.connect(self._open_field_menu)
        grid = self.result.grid
        grid.heading_clicked.connect(self._sort_by)
        grid.opened.connect(self._open_cell)
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(lambda at: self._open_cell_menu(grid.viewport().mapToGlobal(at)))
        picture = self.result.picture
        picture.opened.connect(lambda mark: self._open(self._at_mark(mark), drills=True))
        picture.picked.connect(picture.mark)
        picture.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        picture.customContextMenuRequested.connect(lambda _: self._open_cell_menu(QCursor.pos()))
        self.exploration.changed.connect(self._show_view)
        self.exploration.result_changed.connect(self._show_result)

    @property
    def viewed(self) -> Viewed | None:
        return self.exploration.result.viewed if self.exploration.result else None

    @property
    def has_a_result(self) -> bool:
        return self.viewed is not None

    def _show_view(self) -> None:
        view = self.exploration.view
        fields = self.exploration.fields
        self.fields.show_fields(sections_of(fields.listed, fields.table))
        self.fields.mark_in_use({field.line for field in map(fields.behind, arranging.all_lines(view)) if field})
        self.shelves.show_view()
        self.looks.show_view()
        self._line.setVisible(bool(view.line))
        if self.bar.line() != view.line:
            self.bar.box.setPlainText(view.line)

    def _show_result(self) -> None:
        exploration = self.exploration
        worked = exploration.result
        if exploration.is_working:
            self.result.wait()
        elif exploration.problem:
            way_back = [button("Undo", exploration.undo)] if exploration.can_undo else []
            way_back.append(button("Start Afresh", self.clear))
            self.result.say("outdated", "This view cannot be shown", exploration.problem, *way_back)
        elif worked is None:
            self.result.say("table", "Choose what to see", f"{exploration.what_was_lost} {HOW_TO_START}".strip())
        else:
            viewed = worked.viewed
            warning = " ".join(filter(None, (exploration.what_was_lost, worked.warning, viewed.advice)))
            shown = Shown(
                viewed.title,
                sentence=worked.reply.text if worked.reply else "",
                reading=viewed.reading,
                note=viewed.grid.note,
                warning=warning,
                grid=None if viewed.chart or viewed.headline else viewed.grid,
                chart=viewed.chart or _chart_of_a_test(worked),
                headline=viewed.headline,
            )
            sort = viewed.view.sort
            self.result.picture.mark(None)
            self.result.show_result(shown, _column_sorted_by(viewed), bool(sort and sort.descending))
        self.changed.emit()

    def clear(self) -> None:
        self.exploration.change(PivotView(table=self.exploration.view.table))

    def _run_the_line(self) -> None:
        workspace = self._session.workspace
        line = self.bar.line()
        filters = self.exploration.view.filters

        def show(view: PivotView) -> None:
            both = list(dict.fromkeys([*view.filters, *filters]))
            self.exploration.open(view.changed(filters=both), self.exploration.tile)

        self._opening.request(lambda _: workspace.views.view_of(line), show, self.bar.show_problem)

    def _open_field_menu(self, field: Field, at: QPoint) -> None:
        self._field = field
        self._field_menu.popup(at)

    def _fill_field_menu(self, menu: QMenu) -> None:
        if self._field:
            self.edits.fill_field_menu(self._field, menu)

    def _sort_by(self, column: int) -> None:
        """Figures go highest first and labels from A, then the other way, and then in their usual order."""
        viewed = self.viewed
        if not viewed or not viewed.view.rows or not viewed.column_values:
            return
        first = _first_sort_of(viewed, column)
        second = first.changed(descending=not first.descending)
        following = second if viewed.view.sort == first else None if viewed.view.sort == second else first
        self.edits.edit(PivotView.changed, sort=following)

    # A cell or a mark.

    def _at_cell(self, row: int, column: int) -> Finding:
        viewed = self.viewed
        return lambda: self._session.workspace.views.condition_at(viewed, row, column) if viewed else []

    def _at_mark(self, mark: list[Any]) -> Finding:
        viewed = self.viewed
        return lambda: self._session.workspace.views.condition_of(viewed, mark) if viewed else []

    def _open_cell(self, row: int, column: int) -> None:
        self._open(self._at_cell(row, column), drills=column < self.result.grid.grid.labels)

    def _open(self, find: Finding, drills: bool) -> None:
        """Go to the next finer level if that is wanted and there is one, and otherwise show the rows."""
        if not self.viewed:
            return
        view = self.exploration.view
        views = self._session.workspace.views
        jobs = self._session.jobs

        async def opening() -> None:
            conditions = await jobs.on_thread(lambda _: find())
            finer = await jobs.on_thread(lambda _: views.drilled(view, conditions)) if drills else None
            if finer is None:
                RowsDialog(self, await jobs.on_thread(lambda _: views.rows_behind(view, conditions))).open()
            elif self.exploration.view == view:
                self.exploration.change(finer)

        jobs.start(opening(), "Looking closer")

    def _narrow(self, find: Finding, is_left_out: bool) -> None:
        view = self.exploration.view

        def narrow(conditions: Conditions) -> None:
            if conditions and self.exploration.view == view:
                added = [opposite_of(conditions)] if is_left_out else conditions
                self.exploration.change(view.changed(filters=list(dict.fromkeys([*view.filters, *added]))))

        self._opening.request(lambda _: find(), narrow)

    def _open_cell_menu(self, at: QPoint) -> None:
        if self.viewed:
            self.cell_menu.popup(at)

    def _fill_cell_menu(self, menu: QMenu) -> None:
        cell = self.result.grid.currentIndex()
        find = None
        if self.result.picture.isVisible() and self.result.picture.marked:
            find = self._at_mark(self.result.picture.marked)
        elif self.result.grid.isVisible() and cell.isValid():
            find = self._at_cell(cell.row(), cell.column())
        if find:
            menu.addAction("Drill Down", partial(self._open, find, drills=True))
            menu.addAction("Show Its Rows", partial(self._open, find, drills=False))
            menu.addAction("Keep Only This", partial(self._narrow, find, is_left_out=False))
            menu.addAction("Leave This Out", partial(self._narrow, find, is_left_out=True))
            menu.addSeparator()
        self.fill_more(menu)

    # What is done with the result.

    def fill_more(self, menu: QMenu) -> None:
        rows = menu.addAction("Show All the Rows Behind the View", partial(self._open, list, drills=False))
        rows.setEnabled(self.has_a_result)
        self.result.add_chart_actions(menu)
        menu.addAction("Clear the Shelves", self.clear)

    def copy(self) -> None:
        if worked := self.exploration.result:
            if worked.reply and worked.reply.outcome:
                check_whole(worked.reply.outcome)
            self.result.copy(worked.viewed.grid)

    def keep(self, name: str) -> None:
        workspace = self._session.workspace
        view = self.exploration.view
        self._session.change_table("Saving the view", lambda _: workspace.refreshing.save_view(view, name))

    async def pin(self, title: str) -> None:
        view = self.exploration.view
        reports = await self._session.feature(lambda workspace: workspace.reports)
        reports.pin_view(view, title)


def _chart_of_a_test(worked: Worked) -> Chart | None:
    """It shows above the test's figures."""
    outcome = worked.reply.outcome if worked.reply else None
    return outcome.chart if outcome and worked.viewed.view.line.startswith("test ") else None


def _first_sort_of(viewed: Viewed, column: int) -> ViewSort:
    """What a first click on the column's heading asks for."""
    value = viewed.column_values[column]
    if value is None:
        return ViewSort()
    return ViewSort(value=value, descending=True, at=viewed.column_conditions[column])


def _column_sorted_by(viewed: Viewed) -> int | None:
    sort = viewed.view.sort
    if sort is None or not viewed.view.rows:
        return None
    columns = range(len(viewed.column_values))
    return next((c for c in columns if _first_sort_of(viewed, c).changed(descending=sort.descending) == sort), None)
