"""The state of Explore: the view on its shelves, the steps that led to it, and its result."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput, Stopped
from stillroom.core.viewed import Viewed
from stillroom.core.views import PivotView
from stillroom.core.wording import named
from stillroom.data.freshness import warning_for
from stillroom.explore.arranging import Fields, all_lines, is_empty, without
from stillroom.project.project import Project
from stillroom.project.records import Dataset
from stillroom.routines.renaming import Renaming
from stillroom.ui.history import History
from stillroom.ui.session import Session
from stillroom.workspace import Workspace


@dataclass(frozen=True)
class TileEdit:
    title: str
    save: Callable[[Any], Any]
    """It is given the changed view or study."""


@dataclass(frozen=True)
class Step:
    table: int
    """It goes by its id, so that a view follows a table that is renamed."""
    view: PivotView
    tile: TileEdit | None = None


@dataclass(frozen=True)
class Worked:
    viewed: Viewed
    reply: Reply | None
    """Only for a line that the shelves cannot hold, such as a test."""
    warning: str


class Exploration(QObject):
    changed = Signal()
    """The view, its titles or the table's fields."""
    result_changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.fields = Fields()
        self.weights: list[str] = []
        """The weight columns of the table, and of those that are linked with it."""
        self.result: Worked | None = None
        """It is always of the view and the tables as they are now."""
        self.problem = ""
        self.is_working = False
        self._history = History(Step(0, PivotView(table="")))
        self._names: dict[int, str] = {}
        self._titles: dict[str, str] = {}
        self._lost: list[str] = []
        """Lines that name what the table no longer has. They come back if it does, until the next edit."""
        self._fields_are_fresh = False
        self._task: asyncio.Task[None] | None = None

    @property
    def _step(self) -> Step:
        return self._history.now

    @property
    def table_id(self) -> int:
        return self._step.table

    @property
    def view(self) -> PivotView:
        return without(self._step.view, self._lost)

    @property
    def tile(self) -> TileEdit | None:
        return self._step.tile

    @property
    def is_untouched(self) -> bool:
        """Until then it shows the table that was last chosen in the window."""
        view = self._step.view
        return is_empty(view) and not (view.filters or self.can_undo or self.can_redo)

    @property
    def can_undo(self) -> bool:
        return bool(self._history.done)

    @property
    def can_redo(self) -> bool:
        return bool(self._history.undone)

    @property
    def what_was_lost(self) -> str:
        if not self._lost:
            return ""
        return f"Left out, as the table no longer has what it needs: {named(map(self.title_of, self._lost))}."

    def title_of(self, line: str) -> str:
        field = self.fields.behind(line)
        return field.title if field and field.line == line else self._titles.get(line, line)

    def tables(self) -> dict[int, Dataset]:
        return tables_with_rows(self.session.project)

    def change(self, view: PivotView) -> None:
        self._take(replace(self._step, view=view))

    def open(self, view: PivotView, tile: TileEdit | None = None) -> None:
        self._take(Step(self.session.project.dataset(view.table).id, view, tile))

    def choose_table(self, id: int) -> None:
        """Go back to the last view of that table, if there was one."""
        if id != self.table_id and (dataset := self.tables().get(id)):
            earlier = [step.view for step in self._history.done if step.table == id]
            self._take(Step(id, earlier[-1] if earlier else PivotView(table=dataset.name)))

    def stop_editing(self) -> None:
        self._history.rewrite(lambda step: replace(step, tile=None))
        self.changed.emit()

    def undo(self) -> None:
        if self.can_undo:
            self._history.undo()
            self._go_to(self._step)

    def redo(self) -> None:
        if self.can_redo:
            self._history.redo()
            self._go_to(self._step)

    def forget_the_result(self) -> None:
        """The tables or their meaning have changed."""
        if self._task:
            self._task.cancel()
        self._fields_are_fresh = False
        self.result = None
        self.is_working = True
        self.result_changed.emit()

    def follow_the_tables(self) -> None:
        """Drop the views of tables that have gone, and work this one out again."""
        tables = self.tables()
        self._history.keep(lambda step: step.table in tables)
        for id, old in self._names.items():
            if id in tables and tables[id].name != old:
                self._follow_a_new_name(Renaming(old, tables[id].name, list(self._names.values())))
        self._names = {id: dataset.name for id, dataset in tables.items()}
        if tables and (self.table_id not in tables or self.is_untouched):
            id = self.session.dataset_id if self.session.dataset_id in tables else max(tables)
            self._history.now = Step(id, PivotView(table=tables[id].name))
        self._go_to(self._step if tables else Step(0, PivotView(table="")))

    def _follow_a_new_name(self, renaming: Renaming) -> None:
        self._history.rewrite(lambda step: replace(step, view=renaming.record(step.view)))

    def _take(self, step: Step) -> None:
        if step != self._step:
            self._history.take(step)
            self._history.keep(lambda each: bool(each.table))
            self._go_to(step)

    def _go_to(self, step: Step) -> None:
        if self._task:
            self._task.cancel()
        if step.view.table != self.fields.table:
            self.fields = Fields(step.view.table)
            self._fields_are_fresh = False
        self._history.now = step
        self._lost = []
        self.result = None
        self.problem = ""
        self.is_working = bool(step.table)
        self.changed.emit()
        self.result_changed.emit()
        if step.table:
            self._task = self.session.jobs.start(self._work_out(step.view), on_error=self._fail_if_current(step))

    def _fail_if_current(self, step: Step) -> Callable[[str], None]:
        def fail(problem: str) -> None:
            if self._step.view == step.view:
                self.problem = problem
                self.is_working = False
                self.result_changed.emit()

        return fail

    async def _work_out(self, view: PivotView) -> None:
        try:
            await self._describe_and_run(view)
        except Stopped:
            self.problem = "It was stopped. Change the view to work it out again."
        self.is_working = False
        self.result_changed.emit()

    async def _describe_and_run(self, view: PivotView) -> None:
        workspace = self.session.workspace
        on_thread = self.session.jobs.on_thread
        if not self._fields_are_fresh:
            self.fields = await on_thread(lambda _: Fields(view.table, workspace.views.fields(view.table)))
            self.weights = await on_thread(lambda _: workspace.views.weights(view.table))
            self._fields_are_fresh = True
        titles = await on_thread(lambda _: _titles_in(workspace, view))
        self._titles |= titles
        self._lost = [line for line in dict.fromkeys(all_lines(view)) if line not in titles]
        self.changed.emit()
        kept = self.view
        if not is_empty(kept):
            self.result = await on_thread(lambda _: _worked(workspace, kept))


def tables_with_rows(project: Project) -> dict[int, Dataset]:
    return {each.id: each for each in project.datasets.all() if project.has_rows(project.current(each))}


def _titles_in(workspace: Workspace, view: PivotView) -> dict[str, str]:
    """A line that no longer suits the table has none."""
    titles = {}
    for line in all_lines(view):
        try:
            titles[line] = workspace.views.title_of(view.table, line)
        except BadInput:
            continue
    return titles


def _worked(workspace: Workspace, view: PivotView) -> Worked:
    viewed = workspace.views.run(view)
    return Worked(viewed, viewed.reply if view.line else None, warning_for(workspace.project, viewed.versions))
