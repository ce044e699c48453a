"""The one path by which a new file, or any change to a table, reaches all that was made from it. These calls block."""

from __future__ import annotations

import re
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from stillroom.core.catalogue import Link
from stillroom.core.chats import Outcome
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.provenance import Provenance
from stillroom.core.recipes import Failure, NewTable, Recipe, Refresh
from stillroom.core.views import PivotView
from stillroom.core.wording import counted, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.data.drops import Drop, Way
from stillroom.data.freshness import Freshness
from stillroom.data.imports import Imports, OpenedFile
from stillroom.data.lessons import Lessons, present_names
from stillroom.data.successors import Successor, likely_successors, successor_of
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.queries.links import ways_from
from stillroom.reports.renaming import Renames, has_a_namesake
from stillroom.routines.results import Made, Results, recipe_from_the_chats, recipe_of
from stillroom.tables.steps import AnyStep, Rename
from stillroom.tables.steps.two_tables import Join, Keyed, TwoTables

if TYPE_CHECKING:
    from stillroom.reports.reports import Reports

Repeats = Literal["ask", "skip", "keep"]
SameDates = Literal["ask", "replace", "keep"]
MOST_TURNS = 5
"""A table comes up more than once where a summary is joined back to the table that it sums up."""
HINT = re.compile(r" (There are: |Did you mean |A value goes in ).*")
"""It helps someone who has just mistyped a name, which nobody has here."""


class HasRepeats(BadInput):
    """Appending would count rows twice, and the analyst has not said what to do with them."""


class HasSameDates(BadInput):
    """Some of the new rows may be corrections of old ones, and the analyst has not said whether they are."""


class LacksSheets(BadInput):
    """The new file has no sheet for some tables of the old one."""


class Refreshing:
    def __init__(
        self,
        project: Project,
        tables: Tables,
        lessons: Lessons,
        catalogues: Door[Catalogues],
        imports: Door[Imports],
        results: Results,
        reports: Door[Reports],
    ) -> None:
        self._project = project
        self._tables = tables
        self._lessons = lessons
        self._catalogues = catalogues
        self._imports = imports
        self._results = results
        self._reports = reports
        self._turn = threading.RLock()

    # Next month's file.

    def replace(
        self,
        path: Path,
        table: str | None = None,
        append: bool = False,
        repeats: Repeats = "ask",
        partial: bool = False,
        progress: Progress | None = None,
        same_dates: SameDates = "ask",
    ) -> Refresh:
        """Every table of the old file takes the new one, or none does. With `partial`, a sheet may be missing."""
        if repeats not in ("ask", "skip", "keep"):
            raise BadInput("For repeats, choose ask, skip or keep.")
        if same_dates not in ("ask", "replace", "keep"):
            raise BadInput("For same_dates, choose ask, replace or keep.")
        drop = self.read(self.successor(path, table), progress)
        return self.take(drop, self.way_of(drop, append, repeats, same_dates, partial), progress)

    def successor(self, path: Path, table: str | None = None) -> Successor:
        dataset = self._project.dataset(table) if table is not None else None
        return successor_of(Freshness(self._project), self._imports().open(path), dataset)

    def likely_successors(self, file: OpenedFile, among: list[int]) -> list[Successor]:
        return likely_successors(Freshness(self._project), file, among)

    def read(self, successor: Successor, progress: Progress | None = None) -> Drop:
        self._tables.files_read.add(successor.file.path.resolve())
        return Drop(self._tables, self._catalogues(), self._imports(), successor, progress or Progress())

    def way_of(self, drop: Drop, append: bool, repeats: Repeats, same_dates: SameDates, partial: bool) -> Way:
        """Raises BadInput where the analyst has to be asked."""
        if drop.successor.missing and not partial:
            raise LacksSheets(" ".join([drop.successor.lack(), *drop.successor.notes(), "Nothing was changed."]))
        if not append:
            return "replace"
        if doubt := drop.same_dates():
            if same_dates == "ask":
                raise HasSameDates(f"{doubt} Nothing was changed.")
            if same_dates == "replace":
                return "append over its dates"
        if repeats == "ask" and (twice := drop.repeats()):
            raise HasRepeats(f"{twice} Nothing was changed.")
        return "append new rows" if repeats == "skip" else "append"

    def take(self, drop: Drop, way: Way, progress: Progress | None = None) -> Refresh:
        with self._turn:
            notes = drop.notes(way) + ([drop.successor.lack()] if drop.successor.missing else [])
            links = self._catalogues().current().links
            taken = self._imports().store(drop.drafts(way))
            done = self.refresh(progress)
            done = done.changed(failed=self._links_lost(links, taken) + done.failed)
        tables = [
            NewTable(name=each.name, rows=self._project.current(self._project.datasets[each.id]).rows) for each in taken
        ]
        refreshed = [name for name in done.refreshed if name not in (table.name for table in tables)]
        return done.changed(tables=tables, refreshed=refreshed, notes=notes + self._analyses_behind(taken))

    def _links_lost(self, before: list[Link], taken: list[Dataset]) -> list[Failure]:
        """A tile then takes rows that a slicer used to leave out."""
        catalogue, names = self._catalogues().current(), {table.name for table in taken}
        return [
            Failure(
                name=f"Link from {link.child} to {link.parent}",
                cause=f"Neither table filters the other now. See whether {quoted(link.key)} has gone, changed, "
                f"or repeats in {quoted(link.parent)}.",
            )
            for link in before
            if names & {link.child, link.parent} and link.parent not in ways_from(catalogue, link.child)
        ]

    def _analyses_behind(self, taken: list[Dataset]) -> list[str]:
        ids = {table.id for table in taken}
        runs = [run for run in self._project.runs.all() if self._project.versions[run.framing.version].table in ids]
        return (
            [f"Out of date, as a model is not built again unasked: {counted(len(runs), 'analysis', 'analyses')}."]
            if runs
            else []
        )

    def followers(self, tables: list[Dataset]) -> list[str]:
        """The tables that a change to these would refresh."""
        freshness = Freshness(self._project)
        ids = {table.id for table in tables}
        return [each.name for id, each in freshness.datasets.items() if id not in ids and ids & freshness.upstream(id)]

    # Results that refresh.

    def save_view(self, view: PivotView, name: str) -> Dataset:
        """The view as a table, without its totals."""
        recipe = Recipe(view=view)
        made = self._results.make(recipe)
        return self._imports().add_rows(made.rows, name, Progress(), made.read, recipe)

    def save_result(self, outcome: Outcome, name: str, read: Provenance | None = None) -> Dataset:
        """An answer as a table, as it would be given now. `read` is all that its reply was made from."""
        recipe = recipe_of(outcome)
        made = None
        if recipe and (recipe.line or not self._project.is_current(outcome.versions)):
            with suppress(BadInput):  # It is then saved as it was given, and marked as out of date.
                made = self._results.make(recipe)
        made = made or Made(
            self._results.questions().written(outcome), outcome.read if recipe else read or outcome.read
        )
        return self._imports().add_rows(made.rows, name, Progress(), made.read, recipe)

    # Bringing all up to date.

    def refresh(self, progress: Progress | None = None) -> Refresh:
        """Each table that has fallen behind, after those that it reads, and then the report."""
        progress = progress or Progress()
        with self._turn:
            refreshed = self.refresh_tables(progress)
            freshness = Freshness(self._project)
            failed = [Failure(name=freshness.datasets[id].name, cause=why) for id, why in freshness.causes().items()]
            progress("Refreshing the report")
            tiles = self._reports().refresh()
        names = [name for name in refreshed if name not in (failure.name for failure in failed)]
        failed += [Failure(name=title, cause=HINT.sub("", why)) for title, why in tiles.failed]
        return Refresh(refreshed=names + tiles.refreshed, failed=failed)

    def refresh_tables(self, progress: Progress | None = None) -> list[str]:
        """This is all that a step has to wait for, as a tile is worked out from the current tables when it shows."""
        with self._turn:
            self._lessons.refresh()
            return self._in_order(progress or Progress())

    def _in_order(self, progress: Progress) -> list[str]:
        turns: Counter[int] = Counter()
        failed: set[int] = set()
        refreshed = []
        while True:
            freshness = Freshness(self._project)
            behind = [
                id for id in freshness.datasets if freshness.changed_input(id) or freshness.was_taught_otherwise(id)
            ]
            due = [id for id in behind if id not in failed and turns[id] < MOST_TURNS]
            if not due:
                break
            ready = [id for id in due if not freshness.upstream(id) & set(due)]
            dataset = freshness.datasets[min(ready or due, key=lambda id: turns[id])]
            progress(f"Refreshing {dataset.name}")
            turns[dataset.id] += 1
            try:
                self._refresh_table(freshness, dataset)
                self._lessons.refresh()  # Its columns may have come or gone.
                refreshed.append(dataset.name)
                failed -= {id for id in failed if dataset.id in freshness.inputs(id)}
            except BadInput as error:
                failed.add(dataset.id)
                self._note_failure(dataset, HINT.sub("", str(error)))
        for id, dataset in freshness.datasets.items():
            if dataset.failure and id not in behind and freshness.inputs(id):
                self._note_failure(dataset, "")
        return list(dict.fromkeys(refreshed))

    def _note_failure(self, dataset: Dataset, failure: str) -> None:
        if dataset.failure != failure:
            self._project.datasets.update(dataset.id, failure=failure)

    def _refresh_table(self, freshness: Freshness, dataset: Dataset) -> None:
        version = freshness.current(dataset.id)
        branch = freshness.branch(version)
        own = version.steps[branch.inherited :] if branch else version.steps
        steps = [self._reading_anew(freshness, dataset, step) for step in own]
        read = freshness.results_read(dataset.id)
        followed = [self._followed(freshness, dataset, id) for id in read]
        if followed != read or freshness.was_taught_otherwise(dataset.id):
            source = freshness.sources[version.source]
            if not (recipe := source.recipe or recipe_from_the_chats(self._project, source)):
                raise BadInput("There is no record of how to work it out again. Ask again, and save the new answer.")
            made = self._results.make(_renamed(recipe, self._project), followed)
            self._imports().renew_result(dataset, made.rows, made.read, recipe, steps)
        elif not branch:
            self._tables.renew(self._tables.worked_out(version.changed(steps=steps)), dataset)
        else:
            parent = freshness.current(branch.parent)
            inherited = [] if branch.inherited is None else freshness.inherited_steps(dataset.id, branch.parent)
            count = None if branch.inherited is None else len(inherited)
            wanted = version.changed(source=parent.source, parent=branch.parent, inherited=count)
            self._tables.renew(self._on_its_parent(wanted, inherited, steps, parent.names), dataset)

    def _on_its_parent(
        self, version: Version, inherited: list[AnyStep], own: list[AnyStep], names: list[str]
    ) -> Version:
        """Where the parent has renamed a column that the table's own steps need, a step gives it its old name."""
        before, now = self._renames(version.steps[: len(version.steps) - len(own)]), self._renames(inherited)
        added = [step for step in now if step not in before]
        added = [step for step in added if step in inherited or not has_a_namesake(step.name, names)]
        gone = [step for step in before if step not in now]
        back: list[AnyStep] = [step for step in gone if _reversed(step) not in own]
        back += [_reversed(step) for step in reversed(added) if step not in own]
        own = [step for step in own if step not in (*added, *map(_reversed, gone))]
        try:
            return self._tables.worked_out(version.changed(steps=inherited + own))
        except BadInput:
            if not back:
                raise
        return self._tables.worked_out(version.changed(steps=inherited + back + own))

    def _renames(self, steps: list[AnyStep]) -> list[Rename]:
        """With those of the tables that they join, but for the keys, which a join does not bring in."""
        renames = []
        for step in steps:
            if isinstance(step, Rename):
                renames.append(step)
            elif isinstance(step, Join):
                other = self._project.versions[step.other]
                names, keys = present_names(other), [there for _, there in step.keys]
                renames += [each for each in self._renames(other.steps) if names.get(each.name) not in keys]
        return renames

    def _reading_anew(self, freshness: Freshness, dataset: Dataset, step: AnyStep) -> AnyStep:
        if not isinstance(step, TwoTables):
            return step
        other = self._followed(freshness, dataset, step.other)
        if isinstance(step, Keyed):
            then, now = self._project.versions[step.other], self._project.versions[other]
            step = step.changed(keys=[(here, _name_now(there, then, now)) for here, there in step.keys])
        return step.changed(other=other)

    def _followed(self, freshness: Freshness, dataset: Dataset, read: int) -> int:
        version = freshness.followed(dataset.id, read)
        if not self._project.has_rows(version) and version.id != read:
            raise BadInput(f"{quoted(freshness.datasets[version.table].name)} was shared without its rows.")
        return version.id or self._project.versions.add(self._tables.worked_out(version)).id


def _renamed(recipe: Recipe, project: Project) -> Recipe:
    """With the names that steps have given its columns since. The stored one keeps the old names, for undo."""
    renames = Renames(project)
    return recipe.changed(
        line=recipe.line and renames.line(recipe.line),
        view=recipe.view and renames.view(recipe.view),
        study=recipe.study and renames.study(recipe.study),
    )


def _name_now(column: str, then: Version, now: Version) -> str:
    """A step may have renamed it since, or have been undone."""
    earlier = [old for old, new in present_names(then).items() if new == column]
    names = present_names(now)
    return next((names[name] for name in (column, *earlier) if name in names), column)


def _reversed(step: Rename) -> Rename:
    return Rename(column=step.name, name=step.column)
