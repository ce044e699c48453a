"""The Explore tab: its pages, and what is done with the result of the one that shows."""

from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QStackedWidget, QWidget

from stillroom.core.chats import Message
from stillroom.core.errors import StillroomError
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.views import PivotView
from stillroom.core.wording import quoted, shortened
from stillroom.project.records import Dataset, Lesson, Source
from stillroom.ui.explore.answer_page import AnswerPage
from stillroom.ui.explore.exploration import Exploration, TileEdit
from stillroom.ui.explore.fields import WIDTH
from stillroom.ui.explore.pivot_page import PivotPage
from stillroom.ui.explore.shelves import filled_on_opening
from stillroom.ui.explore.sql_page import SqlPage
from stillroom.ui.files import choose_files
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.widgets import Choice, add, ask_for_text, button, clear, column, empty_state, panel, row, strip

AnyPage = PivotPage | SqlPage | AnswerPage


class ExploreView(QStackedWidget):
    history_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._opening = Latest(session.jobs, self)
        self.exploration = Exploration(session, self)
        self.pivot = PivotPage(self.exploration)
        self.answer = AnswerPage(session)
        self.page: AnyPage = self.pivot
        self._pages = QStackedWidget()
        self._add(self.pivot)
        self._add(self.answer)
        self.table = Choice("Table", {})
        self.table.setFixedWidth(WIDTH)
        self.table.activated.connect(lambda _: session.show_table(self.table.value(), "Explore"))
        self._tile_strip = column()
        self._shown_tile: TileEdit | None = None
        self._done_strip = column()
        body = column(self._toolbar(), self._tile_strip, margin=12)
        body.addWidget(self._pages, 1)
        body.addLayout(self._done_strip)
        choose = button("Choose Files…", lambda: choose_files(self, "Add Tables", session.add_files, several=True))
        self.addWidget(empty_state("table", "No table to explore", "Drop a table anywhere on this window.", choose))
        self.addWidget(panel(body))
        self._is_behind = True
        """The tables have changed while it was out of sight."""
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._catch_up)
        self.exploration.changed.connect(self._show_exploration)
        self.answer.sql_wanted.connect(self.show_sql)
        session.happened.connect(self._on_event)
        session.table_chosen.connect(self._follow_the_chosen_table)
        session.tab_wanted.connect(self._on_tab_wanted)

    def _add(self, page: AnyPage) -> None:
        self._pages.addWidget(page)
        page.changed.connect(self._show_state)

    @cached_property
    def sql(self) -> SqlPage:
        """It is built when it is first wanted, as its highlighter is slow to load."""
        self._add(page := SqlPage(self._session))
        return page

    @property
    def _shows_sql(self) -> bool:
        return isinstance(self.page, SqlPage)

    def _toolbar(self) -> QWidget:
        self._switches: dict[type, QPushButton] = {
            PivotPage: button("Pivot", partial(self._turn_to, self.pivot), "pin", hint="Explore by pointing"),
            SqlPage: button("SQL", self.show_sql, "pin", hint="Write your own SQL"),
            AnswerPage: button("Answer", partial(self._turn_to, self.answer), "pin"),
        }
        for switch in self._switches.values():
            switch.setCheckable(True)
        self._undo = button("", self.undo, "quiet", "undo", "Undo")
        self._redo = button("", self.redo, "quiet", "redo", "Redo")
        self._copy = button("Copy", self.copy, "quiet", "copy", "Copy the table, to paste into a spreadsheet")
        self._keep = button("Save…", self._ask_for_a_name, "quiet", "save", "Save it as a table of the project")
        more = button("", None, "quiet", "more", "More")
        more.setMenu(filled_on_opening(more, lambda menu: self.page.fill_more(menu)))
        self._pin = button("Pin to the Report", self._ask_to_pin, "primary")
        switches = row(*self._switches.values(), gap=2)
        tools = row(self._undo, self._redo, self._copy, self._keep, more, gap=0)
        return panel(row(self.table, row(switches, None, tools, self._pin, gap=4), gap=10))

    # Following the project.

    def showEvent(self, event: object) -> None:
        self._catch_up()

    def hideEvent(self, event: object) -> None:
        self._soon.stop()  # The project may be closing.

    def _on_event(self, event: Event) -> None:
        if not isinstance(event, Saved | Removed):
            return
        if isinstance(event.record, Dataset | Lesson | Source):
            self.exploration.forget_the_result()
            self._fall_behind()
        elif isinstance(event, Removed) and self.answer.message and event.record == self.answer.message:
            self.answer.follow_the_project()

    def _follow_the_chosen_table(self) -> None:
        if self.exploration.is_untouched:
            self._fall_behind()

    def _on_tab_wanted(self, tab: str) -> None:
        if tab == "Explore":
            self._choose_table(self._session.dataset_id)

    def _fall_behind(self) -> None:
        self._is_behind = True
        if self.isVisible():
            self._soon.start()

    def _catch_up(self) -> None:
        if self._is_behind:
            self._is_behind = False
            self.table.offer({id: dataset.name for id, dataset in self.exploration.tables().items()})
            self.exploration.follow_the_tables()
            self.answer.follow_the_project()
            self._turn_to(self.page)

    def _choose_table(self, id: int) -> None:
        self._catch_up()
        self.exploration.choose_table(id)
        self._turn_to(self.sql if self._shows_sql else self.pivot)

    # Opening things.

    def open(self, wanted: PivotView | Message) -> None:
        self._opening.cancel()
        if isinstance(wanted, PivotView):
            self._open_view(wanted)
        elif wanted.reply and wanted.reply.outcome and (line := wanted.reply.outcome.line):
            workspace = self._session.workspace
            as_it_was = partial(self._open_answer, wanted)
            self._opening.request(lambda _: workspace.views.view_of(line), self._open_view, lambda _: as_it_was())
        else:
            self._open_answer(wanted)

    def edit(self, view: PivotView, title: str, save: Callable[[PivotView], object]) -> None:
        self._open_view(view, TileEdit(title, save))

    def _open_view(self, view: PivotView, tile: TileEdit | None = None) -> None:
        self._catch_up()
        if self._attempt(partial(self.exploration.open, view, tile)):
            self._turn_to(self.pivot)

    def _open_answer(self, message: Message) -> None:
        self.answer.show_answer(message)
        self._turn_to(self.answer)

    def show_sql(self, sql: str = "") -> None:
        """`sql` takes the place of what is written, which undo brings back."""
        if sql:
            self.sql.box.selectAll()
            self.sql.box.insertPlainText(sql)
            self.sql.run()
        self._turn_to(self.sql)
        self.sql.setFocus()

    def _turn_to(self, page: AnyPage) -> None:
        self.page = page
        self._pages.setCurrentWidget(page)
        if self._shows_sql:
            self.sql.follow_the_tables(self.exploration.view.table)
        clear(self._done_strip)
        self._show_state()

    # What shows.

    def _show_exploration(self) -> None:
        exploration = self.exploration
        self.table.choose(exploration.table_id)
        clear(self._done_strip)
        self._show_state()

    def _show_state(self) -> None:
        has_a_table = bool(self.exploration.table_id)
        self.setCurrentIndex(has_a_table or (self.page is self.answer and self.answer.has_a_result))
        for of_tables in (self.table, self._switches[PivotPage], self._switches[SqlPage]):
            of_tables.setVisible(has_a_table)
        for kind, switch in self._switches.items():
            switch.setChecked(isinstance(self.page, kind))
        self._switches[AnswerPage].setVisible(self.answer.message is not None)
        for needs_a_result in (self._copy, self._keep, self._pin):
            needs_a_result.setEnabled(self.page.has_a_result)
        self._undo.setEnabled(self.can_undo)
        self._redo.setEnabled(self.can_redo)
        self._show_tile(self.exploration.tile if self.page is self.pivot else None)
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

    def _leave_the_tile(self) -> None:
        self.exploration.stop_editing()
        self._session.tab_wanted.emit("Report")

    # Commands.

    @property
    def search(self) -> QLineEdit:
        return (self.sql if self._shows_sql else self.pivot).fields.search

    @property
    def can_undo(self) -> bool:
        if self._shows_sql:
            return self.sql.box.document().isUndoAvailable()
        return self.page is self.pivot and self.exploration.can_undo

    @property
    def can_redo(self) -> bool:
        if self._shows_sql:
            return self.sql.box.document().isRedoAvailable()
        return self.page is self.pivot and self.exploration.can_redo

    def undo(self) -> None:
        (self.sql.box if self._shows_sql else self.exploration).undo()

    def redo(self) -> None:
        (self.sql.box if self._shows_sql else self.exploration).redo()

    def _attempt(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except StillroomError as error:
            self._session.jobs.failed.emit(str(error))
            return False
        return True

    def _report(self, text: str, *buttons: QPushButton) -> None:
        clear(self._done_strip)
        dismiss = button("", partial(clear, self._done_strip), "quiet", "close", "Dismiss")
        add(self._done_strip, strip(text, *buttons, dismiss))

    def copy(self) -> None:
        if self.page.has_a_result and self._attempt(self.page.copy):
            self._report("Copied. Paste it into a spreadsheet.")

    def _ask_for_a_name(self) -> None:
        page = self.page
        shown = page.result.shown
        suggested = "Query result" if self._shows_sql or not shown else shortened(shown.title, 60)

        about = "It is worked out again whenever its source changes." if page is self.pivot else ""
        if self._shows_sql:
            about = "It keeps the rows as they are now, and is marked out of date when its source changes."
        ask_for_text(self, "Save as a Table", suggested, page.keep, about=about)

    def _ask_to_pin(self) -> None:
        if tile := self._shown_tile:
            if self._attempt(partial(tile.save, self.exploration.view)):
                self._leave_the_tile()
        elif self._shows_sql:
            ask_for_text(self, "Title of the Tile", "Query result", self._pin_as)
        else:
            self._pin_as("")

    def _pin_as(self, title: str) -> None:
        async def pinning() -> None:
            await self.page.pin(title.strip())
            go = button("Show the Report", partial(self._session.tab_wanted.emit, "Report"), "quiet")
            self._report("Pinned to the report.", go)

        self._session.jobs.start(pinning(), "Pinning")
