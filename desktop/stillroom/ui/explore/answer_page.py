"""An answer that has no query to put on the shelves, such as a forecast, at full size."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from stillroom.core.chats import Message, Outcome
from stillroom.documents.comparison import in_brief
from stillroom.explore import sql_results
from stillroom.ui.explore.result import ResultPane, Shown, grid_of
from stillroom.ui.session import Session
from stillroom.ui.widgets import column

OUT_OF_DATE = "Out of date: the table has changed since. Ask again for today’s figures."
TO_OPEN_A_PAGE = "Double-click an answer to open its page."


class AnswerPage(QWidget):
    changed = Signal()
    sql_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.message: Message | None = None
        self._outcome = Outcome()
        self.result = ResultPane(session.jobs)
        self.result.grid.opened.connect(self._open_the_page)
        self.setLayout(column(self.result))

    @property
    def has_a_result(self) -> bool:
        return bool(self._outcome.columns)

    def show_answer(self, message: Message | None) -> None:
        self.message = message
        outcome = self._outcome = (message and message.reply and message.reply.outcome) or Outcome()
        if message:
            warning = "" if self._session.project.is_current(outcome.versions) else OUT_OF_DATE
            title = outcome.chart.title if outcome.chart else "Answer"
            grid = grid_of(in_brief(outcome)) if outcome.columns else None
            hint = TO_OPEN_A_PAGE if outcome.cell_citations else ""
            self.result.show_result(Shown(title, message.text, hint, warning=warning, grid=grid, chart=outcome.chart))
        else:
            self.result.say("chat", "That answer has gone", "Open another from the chat.")
        self.changed.emit()

    def _open_the_page(self, row: int, column: int) -> None:
        """The first column of a table across documents has their names."""
        cells = self._outcome.cell_citations
        if cells and column and (citations := cells[row][column - 1]):
            self._session.citation_wanted.emit(citations[0])

    def follow_the_project(self) -> None:
        if self.message:
            messages = self._session.project.messages
            self.show_answer(messages[self.message.id] if self.message.id in messages.ids() else None)

    def fill_more(self, menu: QMenu) -> None:
        self.result.add_chart_actions(menu)
        editing = menu.addAction("Edit Its SQL", lambda: self.sql_wanted.emit(self._outcome.code))
        editing.setEnabled(bool(self._outcome.code and self._outcome.language == "sql" and not self._outcome.study))

    def copy(self) -> None:
        sql_results.check_whole(self._outcome)
        self.result.copy(grid_of(self._outcome))

    def keep(self, name: str) -> None:
        workspace = self._session.workspace
        if message := self.message:
            outcome = self._outcome
            self._session.change_table(
                "Saving the result", lambda _: workspace.refreshing.save_result(outcome, name, message.read)
            )

    async def pin(self, title: str) -> None:
        reports = await self._session.feature(lambda workspace: workspace.reports)
        if self.message:
            reports.pin(self.message)
