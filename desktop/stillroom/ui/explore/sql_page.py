"""The editor for the analyst's own SQL, and its result."""

import asyncio

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from stillroom.core.chats import Outcome
from stillroom.core.errors import BadInput
from stillroom.core.events import Event, Saved
from stillroom.core.viewed import Field, FieldKind
from stillroom.core.wording import counted
from stillroom.data.freshness import warning_for
from stillroom.data.weights import not_weighted, saying_not_weighted
from stillroom.explore import sql_results
from stillroom.project.records import Dataset, Version
from stillroom.ui.explore.fields import FieldList
from stillroom.ui.explore.result import ResultPane, Shown, grid_of
from stillroom.ui.explore.sql_box import SqlBox
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.widgets import button, column, label, panel, row

KINDS: dict[str, FieldKind] = {"integer": "number", "number": "number", "date": "date", "datetime": "date"}


class SqlPage(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._loading = Latest(session.jobs, self)
        self._running: asyncio.Task[None] | None = None
        self.outcome: Outcome | None = None
        self.fields = FieldList()
        self.fields.tree.setDragEnabled(False)
        self.fields.tree.chosen.connect(self._insert)
        self.box = SqlBox()
        self.box.submitted.connect(self.run)
        self.box.undoAvailable.connect(self.changed)
        self.box.redoAvailable.connect(self.changed)
        self.result = ResultPane(session.jobs)
        hint = label("One SELECT, in DuckDB’s SQL. Tab completes a name, and Ctrl+Return runs it.", "small")
        editor = column(self.box, row(hint, button("Run", self.run, symbol="right")), gap=6)
        editor.setContentsMargins(0, 0, 0, 4)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.setStyleSheet("QSplitter::handle { background: transparent; }")
        halves.addWidget(panel(editor))
        halves.addWidget(self.result)
        halves.setSizes([200, 400])
        self.setLayout(row(self.fields, halves, gap=10))
        self.setFocusProxy(self.box)
        self._invite("Write a query", "Double-click a column on the left to put its name in.")

    @property
    def has_a_result(self) -> bool:
        return self.outcome is not None

    def _invite(self, title: str, text: str, symbol: str = "table") -> None:
        self.outcome = None
        self.result.say(symbol, title, text)
        self.changed.emit()

    def follow_the_tables(self, first: str) -> None:
        """List their columns, those of the table `first` at the top, and withdraw a result that is out of date."""
        workspace = self._session.workspace

        def show(found: tuple[dict[str, Version], set[str]]) -> None:
            versions, reserved = found
            tables = sorted(versions, key=lambda name: name != first)
            columns = [name for table in tables for name in versions[table].names]
            self.box.complete_from([*columns, *tables], reserved)
            self.fields.show_fields({table: _fields_of(table, versions[table]) for table in tables})
            if tables and self.box.document().isEmpty():
                self.box.setPlainText(f"SELECT *\nFROM {self.box.written(tables[0])}\nLIMIT 100")
            workspace.own_sql.start_ahead()

        self.withdraw_if_outdated()
        self._loading.request(
            lambda _: (workspace.project.current_versions(), workspace.own_sql.reserved_words()), show
        )

    def withdraw_if_outdated(self) -> None:
        if self.outcome and not self._session.project.is_current(self.outcome.versions):
            self._invite("The table has changed", "Run the query again to see what it gives now.", "outdated")

    def _insert(self, field: Field) -> None:
        self.box.insertPlainText(self.box.written(field.title))
        self.box.setFocus()

    def run(self) -> None:
        session = self._session
        sql = self.box.toPlainText().strip()

        async def running() -> None:
            own_sql = await session.feature(lambda workspace: workspace.own_sql)
            outcome = await own_sql.run(sql)
            warning = await session.jobs.on_thread(lambda _: warning_for(session.project, outcome.versions))
            note = await session.jobs.on_thread(lambda _: not_weighted(session.project, outcome.versions))
            self.outcome = outcome
            self.result.show_result(
                Shown(counted(outcome.count, "row"), note=note, warning=warning, grid=grid_of(outcome))
            )
            self.withdraw_if_outdated()
            self.changed.emit()

        def say_if_stopped(task: asyncio.Task[None]) -> None:
            if task.cancelled() and task is self._running:
                self._invite("Stopped", "Change the query, or run it again.")

        if self._running:
            self._running.cancel()
        self.outcome = None
        self.result.wait()
        self.changed.emit()
        self._running = session.jobs.start(
            running(), "Running the SQL", lambda problem: self._invite("The query did not run", problem, "outdated")
        )
        self._running.add_done_callback(say_if_stopped)

    def fill_more(self, menu: QMenu) -> None:
        menu.addAction("Run", self.run)

    def copy(self) -> None:
        if self.outcome:
            sql_results.check_whole(self.outcome)
            self.result.copy(grid_of(self.outcome))

    def keep(self, name: str) -> None:
        session = self._session
        sql = self.outcome.code if self.outcome else ""

        async def saving() -> None:
            rows, read = await session.workspace.own_sql.written(sql)
            await session.change_table(
                "Saving the result", lambda progress: session.workspace.imports.add_rows(rows, name, progress, read)
            )

        session.jobs.start(saving(), "Running the SQL")

    async def pin(self, title: str) -> None:
        workspace = self._session.workspace
        if not (outcome := self.outcome):
            raise BadInput("Run the query first.")
        reply = saying_not_weighted(self._session.project, sql_results.reply_of(outcome))
        reports = await self._session.feature(lambda workspace: workspace.reports)
        message = await self._session.jobs.on_thread(
            lambda _: workspace.chats.record(workspace.chats.open(sql_results.CHAT).id, title or outcome.code, reply)
        )
        reports.change(reports.pin(message), title=title)


def _fields_of(table: str, version: Version) -> list[Field]:
    return [Field(each.name, each.name, table, KINDS.get(each.type, "category"), [], []) for each in version.columns]


class PinnedSql(QObject):
    """Runs the SQL that is pinned to the report again, whenever its tables have changed."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._turn = asyncio.Lock()
        session.happened.connect(self._on_event)
        session.jobs.start(self._repeat())

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved) and isinstance(event.record, Dataset):
            self._session.jobs.start(self._repeat())

    async def _repeat(self) -> None:
        session = self._session
        async with self._turn:
            if session.project.is_read_only:
                return
            for message in await session.jobs.on_thread(lambda _: sql_results.outdated_pins(session.project)):
                own_sql = await session.feature(lambda workspace: workspace.own_sql)
                await asyncio.wait([session.jobs.start(own_sql.repeat(message), "Running pinned SQL", self._tell)])

    def _tell(self, problem: str) -> None:
        self._session.jobs.failed.emit(f"A query that is pinned to the report no longer runs. {problem}")
