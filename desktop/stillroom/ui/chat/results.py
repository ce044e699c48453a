"""What can be done with a reply's result: see the rows behind it, change its reading, copy, keep or pin it."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from stillroom.core.chats import Message, Option, Outcome
from stillroom.core.formatting import written
from stillroom.core.query import query_of
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import counted, file_name, shortened
from stillroom.queries.parsing import parse
from stillroom.tables.steps import STEP_TYPES
from stillroom.ui.data.step_dialog import open_step
from stillroom.ui.files import choose_to_save
from stillroom.ui.outputs import SmallTable, as_cells, code_box
from stillroom.ui.session import Session
from stillroom.ui.widgets import Dialog, Fold, button, label


class RowsDialog(Dialog):
    def __init__(self, parent: QWidget, outcome: Outcome) -> None:
        super().__init__(parent, "The Rows Behind It", 980, 600)
        some = f" The first {len(outcome.rows):,} are shown." if outcome.count > len(outcome.rows) else ""
        self.table = SmallTable("Rows", outcome.columns, outcome.rows)
        code = Fold("SQL", lambda: code_box(outcome.code, "sql"))
        self.lay_out(
            label(f"{counted(outcome.count, 'row')}.{some}", "title"),
            self.table,
            code,
            buttons=[None, button("Close", self.reject)],
        )


class Results:
    def __init__(self, session: Session, parent: QWidget, message: Message) -> None:
        self.session = session
        self._parent = parent
        self.message = message
        self._outcome = (message.reply and message.reply.outcome) or Outcome()

    def choose(self, option: Option) -> None:
        if step := option.step:
            self.session.show_table(self.session.project.datasets[step.table].id)
            kinds = {kind.model_fields["kind"].default: kind for kind in STEP_TYPES}
            open_step(self.session, self._parent, kinds[step.kind], step.values)
        elif option.study:
            self.session.statistics_wanted.emit(option.study, None)
        else:
            self.session.jobs.start(self.session.workspace.chats.choose(self.message.chat, option), "Replying")

    def show_rows(self, row: list[Any] | None = None) -> None:
        async def opening() -> None:
            questions = await self.session.feature(lambda workspace: workspace.questions)
            rows = await self.session.jobs.on_thread(lambda _: questions.behind(self._outcome, row))
            RowsDialog(self._parent, rows).open()

        if self._outcome.line:
            self.session.jobs.start(opening(), "Finding the rows")

    def show_rows_of_mark(self, drawn: list[Any]) -> None:
        """A bar has its groups as they are written: in the query's order, or with a period put first."""
        outcome = self._outcome
        query = query_of(parse(outcome.line)) if outcome.line else None
        if not query or query.kind != "show":
            return
        wanted = [drawn[0], *drawn[2:]]
        formats = outcome.formats[: len(query.by)]
        labelled = [(list(map(written, row, formats)), row) for row in outcome.rows if drawn[1] in row]
        found = [row for labels, row in labelled if labels == wanted]
        found += [row for labels, row in labelled if Counter(labels) == Counter(wanted)]
        if found:
            self.show_rows(found[0])

    @property
    def can_be_explored(self) -> bool:
        if self.has_findings:
            return bool(self._outcome.line)
        return bool(self._outcome.line or self._outcome.columns or self._outcome.chart)

    def explore(self) -> None:
        self.session.explore_wanted.emit(self.message)

    @property
    def has_findings(self) -> bool:
        return isinstance(self._outcome.study, StatisticsStudy)

    def open_statistics(self) -> None:
        self.session.statistics_wanted.emit(self._outcome.study, None)

    def copy(self) -> None:
        outcome = self._outcome
        QGuiApplication.clipboard().setText(
            as_cells([outcome.columns, *outcome.rows]) if outcome.count > 1 else self.message.text
        )

    def keep(self) -> None:
        workspace, outcome = self.session.workspace, self._outcome
        name = "by document" if outcome.cell_citations else file_name(shortened(outcome.columns[-1], 40))
        self.session.change_table(
            "Saving the result",
            lambda _: workspace.refreshing.save_result(outcome, f"Result {name}", self.message.read),
        )

    def export(self, path: Path) -> None:
        workspace, jobs = self.session.workspace, self.session.jobs
        jobs.start(
            jobs.on_thread(
                lambda progress: workspace.tables.export(
                    workspace.questions.written(self._outcome, full_titles=True), path, progress
                )
            ),
            f"Saving {path.name}",
        )

    def menu(self, parent: QWidget) -> QMenu:
        menu = QMenu(parent)
        menu.addAction("Copy", self.copy)
        if self._outcome.line:
            menu.addAction("Show the Rows Behind It", lambda: self.show_rows())
        if self._outcome.rows:
            menu.addAction("Save as a Table", self.keep)
            menu.addAction(
                "Export…",
                partial(
                    choose_to_save,
                    self._parent,
                    "Export Result",
                    "result",
                    {"Excel workbook": ".xlsx", "CSV": ".csv"},
                    self.export,
                ),
            )
        return menu
