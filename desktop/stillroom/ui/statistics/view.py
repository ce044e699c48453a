"""The Statistics tab: a table's variables, an analysis's form, and its findings."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QPushButton, QScrollArea, QStackedWidget, QWidget

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.pages import Grid
from stillroom.core.studies import StatisticsStudy
from stillroom.core.viewed import Field
from stillroom.core.wording import file_name, quoted
from stillroom.project.records import Dataset, Lesson, Source
from stillroom.ui.apa.table import copy_tables
from stillroom.ui.explore.exploration import TileEdit
from stillroom.ui.explore.shelves import filled_on_opening
from stillroom.ui.files import choose_files, choose_to_save
from stillroom.ui.session import Session
from stillroom.ui.statistics.analysing import Analysing
from stillroom.ui.statistics.form import FormPane
from stillroom.ui.statistics.gallery import Picker, gallery
from stillroom.ui.statistics.placing import all_lines, what_is_missing
from stillroom.ui.statistics.results import ResultsPane
from stillroom.ui.statistics.scoring import ScoreOffer
from stillroom.ui.statistics.variables import VariableList
from stillroom.ui.widgets import Choice, add, button, clear, column, empty_state, panel, row, strip

ROOMY = 1060
"""In a narrower tab, the variables stand above the form and not beside it."""
LIST_WIDTH = 184
FORM_WIDTH = 236
KINDS = {"Word": ".docx", "PDF": ".pdf", "Excel workbook": ".xlsx", "Web page": ".html"}
HOW_TO_FILL = "Double-click a variable, or drag it to its box."


class StatisticsView(QStackedWidget):
    history_changed = Signal()
    chat_toggled = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.analysing = Analysing(session, self)
        self.variables = VariableList()
        self.form = FormPane(self.analysing, self.variables.taken_with)
        self.form.setFixedWidth(FORM_WIDTH)
        self.results = ResultsPane(session.jobs)
        self.results.page.box.insertWidget(1, ScoreOffer(self.analysing))
        self._inputs = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._inputs.setSpacing(10)
        self._inputs.addWidget(self.variables, 3)
        self._inputs.addWidget(self.form, 5)
        work = row(self._inputs, gap=10)
        work.addWidget(self.results, 1)
        self._tile_strip = column()
        self._shown_tile: TileEdit | None = None
        self._done_strip = column()
        self._body = column(self._toolbar(), self._tile_strip, margin=12)
        self._body.addLayout(work, 1)
        self._body.addLayout(self._done_strip)
        choose = button("Choose Files…", lambda: choose_files(self, "Add Tables", session.add_files, several=True))
        self.addWidget(empty_state("table", "No table to analyse", "Drop a table anywhere on this window.", choose))
        self.addWidget(panel(self._body))
        self.setFocusProxy(self.variables.search)
        self._field: Field | None = None
        self._variable_menu = filled_on_opening(
            self, lambda menu: self.form.fill_variable_menu(self._field, menu) if self._field else None
        )
        self._is_behind = True
        """The tables have changed while it was out of sight."""
        self._chosen_table = session.dataset_id
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._catch_up)
        self._connect()

    def _connect(self) -> None:
        self.variables.tree.chosen.connect(self._add_variable)
        self.variables.tree.menu_wanted.connect(self._open_variable_menu)
        self.form.refused.connect(self._report)
        self.results.changed.connect(self._enable_tools)
        self.results.copy_wanted.connect(self._copy)
        self.analysing.changed.connect(self._show_study)
        self.analysing.result_changed.connect(self._show_result)
        self._session.happened.connect(self._on_event)
        self._session.table_chosen.connect(self._follow_the_chosen_table)

    def _toolbar(self) -> QWidget:
        self.table = Choice("Table", {})
        self.table.setFixedWidth(LIST_WIDTH)
        self.table.activated.connect(lambda _: self._choose_table(self.table.value()))
        self.picker = Picker(self.choose)
        self.picker.setMaximumWidth(FORM_WIDTH - 4)
        self._undo = button("", self.undo, "quiet", "undo", "Undo")
        self._redo = button("", self.redo, "quiet", "redo", "Redo")
        self._copy_all = button("Copy", self.copy, "quiet", "copy", "Copy all the tables, in APA style")
        self._export = button("Export…", self._ask_for_a_file, "quiet", "save", "Save the results as a file")
        self._pin = button("Pin to the Report", self._pin_it, "primary")
        self.chat_switch = button("Chat", None, "pin", "chat", "Show or hide the chat")
        self.chat_switch.setCheckable(True)
        self.chat_switch.clicked.connect(lambda: self.chat_toggled.emit(self.chat_switch.isChecked()))
        tools = row(self._undo, self._redo, self._copy_all, self._export, gap=0)
        line = row(self.table, gap=10)
        line.addWidget(self.picker, 100)
        add(line, None, row(tools, self._pin, self.chat_switch, gap=4))
        return panel(line)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        is_stacked = self.width() < ROOMY and self.analysing.form is not None
        self._inputs.setDirection(QBoxLayout.Direction.TopToBottom if is_stacked else QBoxLayout.Direction.LeftToRight)
        self.variables.setFixedWidth(FORM_WIDTH if is_stacked else LIST_WIDTH)
        for tool in (self._copy_all, self._export):
            tool.setText(tool.accessibleName() if self.width() >= ROOMY else "")

    # Following the project.

    def showEvent(self, event: object) -> None:
        self._catch_up()

    def hideEvent(self, event: object) -> None:
        self._soon.stop()  # The project may be closing.

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved | Removed) and isinstance(event.record, Dataset | Lesson | Source):
            self.analysing.forget_the_result()
            self._fall_behind()

    def _follow_the_chosen_table(self) -> None:
        if self._session.dataset_id != self._chosen_table:
            self._fall_behind()

    def _fall_behind(self) -> None:
        self._is_behind = True
        if self.isVisible():
            self._soon.start()

    def _catch_up(self) -> None:
        if self._is_behind:
            self._is_behind = False
            self.table.offer({id: dataset.name for id, dataset in self.analysing.tables().items()})
            self.analysing.follow_the_tables()
        if self._session.dataset_id != self._chosen_table:
            self._chosen_table = self._session.dataset_id
            self.analysing.choose_table(self._chosen_table)

    def _choose_table(self, id: int) -> None:
        self.analysing.choose_table(id)
        self._chosen_table = id
        self._session.show_table(id, "Statistics")

    # Opening things.

    def choose(self, analysis: str) -> None:
        self._catch_up()
        self.analysing.choose_analysis(analysis)
        self.setFocus()

    def open(self, study: StatisticsStudy, tile: TileEdit | None) -> None:
        self._catch_up()
        try:
            self.analysing.open(study, tile)
        except StillroomError as error:
            self._session.jobs.failed.emit(str(error))

    def _add_variable(self, field: Field) -> None:
        if self.analysing.form:
            self.form.put([each.line for each in self.variables.taken_with(field)])
        else:
            self._report("Choose an analysis first.")

    def _open_variable_menu(self, field: Field, at: QPoint) -> None:
        if self.analysing.form:
            self._field = field
            self._variable_menu.popup(at)

    # What shows.

    def _show_study(self) -> None:
        analysing = self.analysing
        form = analysing.form
        self.setCurrentIndex(bool(analysing.table_id))
        self.table.choose(analysing.table_id)
        self.picker.show_title(form.title if form else "Choose an Analysis")
        self.variables.show_offer(analysing.offer, {slot.takes for slot in form.slots} if form else set())
        self.variables.mark_in_use(all_lines(analysing.study))
        if form:
            self.form.show_study(form)
        self.form.setVisible(form is not None)
        self._arrange()
        self._undo.setEnabled(self.can_undo)
        self._redo.setEnabled(self.can_redo)
        self._show_tile(analysing.tile)
        self.history_changed.emit()

    def _show_tile(self, tile: TileEdit | None) -> None:
        if tile is self._shown_tile:
            return
        self._shown_tile = tile
        self._pin.setText("Save to the Report" if tile else "Pin to the Report")
        self._pin.setAccessibleName(self._pin.text())
        clear(self._tile_strip)
        if tile:
            text = f"Editing the tile {quoted(tile.title)}, without the report’s period and slicers."
            add(self._tile_strip, strip(text, button("Cancel", self._leave_the_tile, "quiet")))

    def _show_result(self) -> None:
        analysing = self.analysing
        form = analysing.form
        if analysing.is_working:
            clear(self._done_strip)
        if analysing.problem:
            self.results.show_instead(analysing.problem, self._explain_the_problem)
        elif form is None:
            self.results.show_instead("Analyses", partial(gallery, self.choose))
        elif missing := what_is_missing(analysing.study):
            text = f"{form.about}\n\n{missing}\n{HOW_TO_FILL}"
            self.results.show_instead(text, partial(empty_state, "analysis", form.title, text))
        elif analysing.reply:
            self.results.show_reply(form.title, analysing.reply, analysing.warning)
        else:
            self.results.wait()

    def _explain_the_problem(self) -> QWidget:
        way_back = [button("Undo", self.undo)] if self.can_undo else []
        return empty_state("outdated", "This cannot be worked out", self.analysing.problem, *way_back)

    def _enable_tools(self) -> None:
        for tool in (self._copy_all, self._export, self._pin):
            tool.setEnabled(self.results.findings is not None)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt's own order is that in which the controls were made."""
        for first, second in pairwise(_focusable_in(self._body)):
            QWidget.setTabOrder(first, second)
        return super().focusNextPrevChild(forward)

    def _report(self, text: str, *buttons: QPushButton) -> None:
        clear(self._done_strip)
        add(
            self._done_strip,
            strip(text, *buttons, button("", partial(clear, self._done_strip), "quiet", "close", "Dismiss")),
        )

    # Commands.

    @property
    def can_undo(self) -> bool:
        return bool(self.analysing.history.done)

    @property
    def can_redo(self) -> bool:
        return bool(self.analysing.history.undone)

    def undo(self) -> None:
        self.analysing.undo()

    def redo(self) -> None:
        self.analysing.redo()

    def copy(self) -> None:
        self._copy([table.grid for table in self.results.tables if table.grid])

    def _copy(self, grids: list[Grid]) -> None:
        if self.results.findings:
            copy_tables(grids)
            self._report("Copied in APA style. Paste it into a document or a spreadsheet.")

    def _ask_for_a_file(self) -> None:
        choose_to_save(self, "Export Results", file_name(self.picker.accessibleDescription()), KINDS, self.export)

    def export(self, path: Path) -> None:
        reply = self.analysing.reply
        jobs = self._session.jobs

        async def saving() -> None:
            if not reply:
                raise BadInput("The results changed while you were choosing the file. Export them again.")
            await jobs.on_thread(lambda _: self._session.workspace.reports.export_findings(reply, path))
            show = button("Open It", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)), "quiet")
            self._report(f"Saved {path.name}.", show)

        jobs.start(saving(), f"Saving {path.name}")

    def _pin_it(self) -> None:
        study = self.analysing.study
        tile = self._shown_tile

        async def pinning() -> None:
            reports = await self._session.feature(lambda workspace: workspace.reports)
            reports.pin_study(study)
            go = button("Show the Report", partial(self._session.tab_wanted.emit, "Report"), "quiet")
            self._report("Pinned to the report.", go)

        if tile:
            tile.save(study)
            self._leave_the_tile()
        else:
            self._session.jobs.start(pinning(), "Pinning")

    def _leave_the_tile(self) -> None:
        self.analysing.stop_editing()
        self._session.tab_wanted.emit("Report")


def _focusable_in(layout: QLayout) -> Iterator[QWidget]:
    """In the order in which they are laid out."""
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        widget = item.widget()
        if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        if isinstance(widget, QScrollArea):
            widget = widget.widget()
        if inner := widget.layout() if widget else item.layout():
            yield from _focusable_in(inner)
