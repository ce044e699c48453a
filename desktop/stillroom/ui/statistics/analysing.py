"""The state of Statistics: the study in its form, the steps that led to it, and its findings."""

import asyncio
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from stillroom.core.chats import Reply
from stillroom.core.errors import Stopped
from stillroom.core.statistics import Form
from stillroom.core.studies import StatisticsStudy
from stillroom.data.freshness import warning_for
from stillroom.project.records import Dataset
from stillroom.reports.study_renaming import changed_study
from stillroom.routines.renaming import Renaming
from stillroom.statistics.forms import FORMS
from stillroom.ui.explore.exploration import TileEdit, tables_with_rows
from stillroom.ui.history import History
from stillroom.ui.session import Session
from stillroom.ui.statistics.offer import Offer, look_into, offer_of
from stillroom.ui.statistics.placing import carried_over, what_is_missing
from stillroom.workspace import Workspace


@dataclass(frozen=True)
class Step:
    table: int
    """It goes by its id, so that a study follows a table that is renamed."""
    study: StatisticsStudy
    tile: TileEdit | None = None


def _empty(table: str, analysis: str = "") -> StatisticsStudy:
    return StatisticsStudy(analysis=analysis, table=table, variables={})


class Analysing(QObject):
    changed = Signal()
    """The study, or what is known of its variables."""
    result_changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.offer = Offer()
        self.reply: Reply | None = None
        """It is always of the study and the tables as they are now."""
        self.warning = ""
        """That a table behind the reply is out of date."""
        self.problem = ""
        self.is_working = False
        self.history = History(Step(0, _empty("")))
        self._names: dict[int, str] = {}
        self._is_offer_fresh = False
        self._task: asyncio.Task[None] | None = None

    @property
    def table_id(self) -> int:
        return self.history.now.table

    @property
    def study(self) -> StatisticsStudy:
        return self.history.now.study

    @property
    def tile(self) -> TileEdit | None:
        return self.history.now.tile

    @property
    def form(self) -> Form | None:
        return FORMS.get(self.study.analysis)

    def tables(self) -> dict[int, Dataset]:
        return tables_with_rows(self.session.project)

    def change(self, study: StatisticsStudy) -> None:
        self._take(replace(self.history.now, study=study))

    def open(self, study: StatisticsStudy, tile: TileEdit | None) -> None:
        self._take(Step(self.session.project.dataset(study.table).id, study, tile))

    def choose_analysis(self, name: str) -> None:
        self.change(carried_over(self.study, self.offer, FORMS[name]))

    def choose_table(self, id: int) -> None:
        """Go back to the last study of that table, if there was one."""
        if id != self.table_id and (dataset := self.tables().get(id)):
            earlier = [step.study for step in self.history.done if step.table == id and step.study.variables]
            self._take(Step(id, earlier[-1] if earlier else _empty(dataset.name, self.study.analysis)))

    def stop_editing(self) -> None:
        self.history.rewrite(lambda step: replace(step, tile=None))
        self.changed.emit()

    def undo(self) -> None:
        if self.history.done:
            self.history.undo()
            self._start()

    def redo(self) -> None:
        if self.history.undone:
            self.history.redo()
            self._start()

    def forget_the_result(self) -> None:
        """The tables or their meaning have changed."""
        if self._task:
            self._task.cancel()
        self._is_offer_fresh = False
        self.reply = None
        self.is_working = True
        self.result_changed.emit()

    def follow_the_tables(self) -> None:
        """Drop the studies of tables that have gone, and work this one out again."""
        tables = self.tables()
        self.history.keep(lambda step: step.table in tables)
        for id, old in self._names.items():
            if id in tables and tables[id].name != old:
                self._follow_a_new_name(Renaming(old, tables[id].name, list(self._names.values())))
        self._names = {id: dataset.name for id, dataset in tables.items()}
        if self.table_id not in tables:
            id = self.session.dataset_id if self.session.dataset_id in tables else max(tables, default=0)
            self.history.now = Step(id, _empty(self._names.get(id, ""), self.study.analysis))
        self._start()

    def _follow_a_new_name(self, renaming: Renaming) -> None:
        def renamed(step: Step) -> Step:
            study = changed_study(step.study, renaming.expression)
            return replace(step, study=study.changed(table=renaming.table(study.table)))

        self.history.rewrite(renamed)

    def _take(self, step: Step) -> None:
        if step != self.history.now:
            self.history.take(step)
            self._start()

    def _start(self) -> None:
        if self._task:
            self._task.cancel()
        study = self.study
        if study.table != self.offer.table:
            self.offer = Offer(study.table)
            self._is_offer_fresh = False
        self.reply = None
        self.problem = ""
        self.is_working = bool(self.table_id)
        self.changed.emit()
        self.result_changed.emit()

        def fail(problem: str) -> None:
            if self._task is task:
                self._finish(problem)

        task = self.session.jobs.start(self._work_out(study), on_error=fail) if self.table_id else None
        self._task = task

    def _finish(self, problem: str = "") -> None:
        self.problem = problem
        self.is_working = False
        self.result_changed.emit()

    async def _work_out(self, study: StatisticsStudy) -> None:
        try:
            await self._describe_and_run(study)
        except Stopped:
            self._finish("It was stopped. Change the form to work it out again.")
        else:
            self._finish()

    async def _describe_and_run(self, study: StatisticsStudy) -> None:
        workspace = self.session.workspace
        on_thread = self.session.jobs.on_thread
        if not self._is_offer_fresh:
            self.offer = await on_thread(lambda _: offer_of(workspace, study.table))
            self._is_offer_fresh = True
            self.changed.emit()
        if form := self.form:
            offer = self.offer
            await on_thread(lambda _: look_into(workspace, offer, form, study))
            self.changed.emit()
            if what_is_missing(study):
                # Its mathematics loads while the analyst is still choosing variables.
                self.session.jobs.start(on_thread(lambda _: workspace.statistics.prepare(form)))
            else:
                self.reply, self.warning = await on_thread(lambda _: _worked(workspace, study))


def _worked(workspace: Workspace, study: StatisticsStudy) -> tuple[Reply, str]:
    reply = workspace.statistics.run(study)
    return reply, warning_for(workspace.project, reply.outcome.versions if reply.outcome else [])
