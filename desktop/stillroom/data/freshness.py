"""Which tables follow which, and which have fallen behind. It goes by the records alone, so a crash hides nothing."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from stillroom.core.chats import Reply
from stillroom.core.recipes import Recipe
from stillroom.core.wording import quoted
from stillroom.data.weights import weight_in
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Lesson, Source, Version
from stillroom.tables.steps import AnyStep
from stillroom.tables.steps.two_tables import TwoTables

TAUGHT_OTHERWISE = "A measure, a weight or the calendar has changed since it was worked out."


@dataclass(frozen=True)
class Branch:
    """Where a table that steps made leaves the table that it was made from."""

    parent: int
    inherited: int | None
    """How many of its first steps are the parent's. None where it follows the parent's source alone."""


def out_of_date(project: Project) -> dict[int, str]:
    """Why each table that is out of date is so, by its id."""
    return Freshness(project).causes()


def warning_for(project: Project, versions: Iterable[int]) -> str:
    """What to say beside anything that was read from these versions. It is empty if their tables are up to date."""
    freshness = Freshness(project)
    wanted = set(versions)
    return " ".join(
        f"The table {quoted(freshness.datasets[id].name)} is out of date. {cause}"
        for id, cause in freshness.causes().items()
        if freshness.datasets[id].version in wanted
    )


def with_warning(project: Project, reply: Reply) -> Reply:
    """Its text ends by saying so, if it read a table that is out of date."""
    read = reply.outcome.read if reply.outcome and reply.outcome.versions else reply.read
    warning = warning_for(project, read.versions) if read and reply.status == "answered" else ""
    return reply if warning in reply.text else reply.changed(text=f"{reply.text} {warning}")


def taught_for(recipe: Recipe, lessons: list[Lesson]) -> str:
    """A digest of the calendar, the weights, and the taught measures that the recipe names, however indirectly."""
    texts = [recipe.model_dump_json(include={"line", "view", "study"}, exclude_defaults=True).casefold()]
    measures = [lesson for lesson in lessons if lesson.kind == "measure"]
    used = [lesson for lesson in lessons if lesson.kind in ("fiscal year", "reporting date")]
    used += [lesson for lesson in lessons if weight_in(lesson)]
    for text in texts:
        named = [lesson for lesson in measures if lesson not in used and lesson.name.casefold() in text]
        used += named
        texts += [lesson.value.casefold() for lesson in named]
    said = sorted((lesson.kind, lesson.name, lesson.value) for lesson in used)
    return hashlib.sha256(repr(said).encode()).hexdigest()[:16] if said and not recipe.is_final else ""


class Freshness:
    """The project's tables at one moment."""

    def __init__(self, project: Project) -> None:
        with project.database.snapshot():
            self.datasets = {dataset.id: dataset for dataset in project.datasets.all()}
            self.versions = {version.id: version for version in project.versions.all()}
            self.sources = {source.id: source for source in project.sources.all()}
            self._lessons = project.lessons.all()

    def current(self, table: int) -> Version:
        return self.versions[self.datasets[table].version]

    def source(self, table: int) -> Source:
        return self.sources[self.current(table).source]

    def branch(self, version: Version) -> Branch | None:
        """Older files, and tables that were copied in, have no sound record of it, so it is found from the steps."""
        on_its_source = [each for each in self.versions.values() if each.source == version.source]
        older = [each for each in on_its_source if each.table < version.table and each.table in self.datasets]
        if not older:
            return None
        if version.parent in (each.table for each in older):
            return Branch(version.parent, version.inherited)
        first = next(each for each in on_its_source if each.table == version.table)
        before = first.steps[:-1]
        parents = [each.table for each in older if each.steps == before and each.id < first.id]
        if parents and first.steps and version.steps[: len(before)] == before:
            return Branch(min(parents), len(before))
        return Branch(min(each.table for each in older), None)

    def root(self, table: int) -> int:
        """The table that steps made this one from, however indirectly."""
        branch = self.branch(self.current(table))
        return self.root(branch.parent) if branch else table

    def from_files(self) -> list[Dataset]:
        """The tables that hold a file of the analyst's, and were not made from another table."""
        return [each for id, each in self.datasets.items() if self.root(id) == id and self.source(id).is_a_file]

    def files_of(self, dataset: Dataset) -> dict[str, int]:
        """The checksum of each file that the table has held, with the first source that read it."""
        sources = [self.sources[self.versions[id].source] for id in reversed(dataset.history)]
        return {source.latest_file.sha256: source.id for source in sources}

    # What a table would be if it were up to date.

    def inherited_steps(self, table: int, parent: int) -> list[AnyStep]:
        return self._steps_before_reading(self.current(parent), table)

    def followed(self, reader: int, read: int) -> Version:
        """The version that a table should read in place of `read`. Its id is 0 if it has yet to be made.

        A summary may be joined back to the table that it sums up. It then reads that table as it is before the join.
        """
        before = self.versions[read]
        if before.table == reader or before.table not in self.datasets:
            return before
        now = self.current(before.table)
        steps = now.steps if self._reads(before, reader) else self._steps_before_reading(now, reader)
        for version in (before, now, *self.versions.values()):
            if (version.table, version.source, version.steps) == (now.table, now.source, steps):
                return version
        return now.changed(id=0, steps=steps)

    def _steps_before_reading(self, version: Version, table: int) -> list[AnyStep]:
        for position, step in enumerate(version.steps):
            if isinstance(step, TwoTables) and self._reads(self.versions[step.other], table):
                return version.steps[:position]
        return version.steps

    def _reads(self, version: Version, table: int) -> bool:
        if table in (version.table, *self._ancestors(version)):
            return True
        read = (*version.others, *self.sources[version.source].made_from.versions)
        return any(self._reads(self.versions[id], table) for id in read)

    def _ancestors(self, version: Version) -> list[int]:
        branch = self.branch(version)
        return [branch.parent, *self._ancestors(self.current(branch.parent))] if branch else []

    def results_read(self, table: int) -> list[int]:
        """For a saved result, the versions that it was worked out from."""
        source = self.source(table)
        if self.branch(self.current(table)) or (source.recipe and source.recipe.is_final):
            return []
        return source.made_from.versions

    def _versions_read(self, table: int) -> list[int]:
        """What its inherited steps read is its parent's affair."""
        version = self.current(table)
        branch = self.branch(version)
        own = version.changed(steps=version.steps[branch.inherited :]) if branch else version
        return [*self.results_read(table), *own.others]

    def inputs(self, table: int) -> set[int]:
        branch = self.branch(self.current(table))
        read = {self.versions[id].table for id in self._versions_read(table)} | ({branch.parent} if branch else set())
        return read & self.datasets.keys() - {table}

    def upstream(self, table: int) -> set[int]:
        """All the other tables that it is made from, however indirectly."""
        reached = [table]
        for id in reached:
            reached += self.inputs(id).difference(reached)
        return set(reached[1:])

    # What has fallen behind.

    def changed_input(self, table: int) -> int:
        """A table that has changed since this one was worked out from it, or 0."""
        version = self.current(table)
        if branch := self.branch(version):
            steps = self.inherited_steps(table, branch.parent)
            has_other_steps = branch.inherited is not None and version.steps[: branch.inherited] != steps
            if has_other_steps or version.source != self.current(branch.parent).source:
                return branch.parent
        changed = (id for id in self._versions_read(table) if self.followed(table, id).id != id)
        return next((self.versions[id].table for id in changed), 0)

    def was_taught_otherwise(self, table: int) -> bool:
        """Whether it is a saved result, and a measure, a weight or the calendar that it goes by has changed."""
        recipe = self.source(table).recipe
        return bool(recipe and self.results_read(table) and recipe.taught != taught_for(recipe, self._lessons))

    def _file_that_left_it(self, dataset: Dataset, from_files: list[Dataset]) -> str:
        """A later file of the same kind, which other tables of its file have taken and it has not."""
        own = self.source(dataset.id).latest_file
        since = self.files_of(dataset)[own.sha256]
        for other in from_files:
            files = self.files_of(other)
            later = self.source(other.id).latest_file
            has_moved_on = own.sha256 in files and later.sha256 != own.sha256 and files[later.sha256] > since
            if has_moved_on and later.suffix == own.suffix:
                return later.file
        return ""

    def causes(self) -> dict[int, str]:
        causes = {}
        from_files = self.from_files()
        for id, dataset in self.datasets.items():
            if changed := self.changed_input(id):
                name = quoted(self.datasets[changed].name)
                causes[id] = f"{name} has changed since it was worked out. {dataset.failure}".strip()
            elif self.was_taught_otherwise(id):
                causes[id] = f"{TAUGHT_OTHERWISE} {dataset.failure}".strip()
            elif dataset.failure and not self.source(id).text:
                causes[id] = dataset.failure  # A shared copy may have lost the link to what it was made from.
            elif dataset in from_files and (file := self._file_that_left_it(dataset, from_files)):
                causes[id] = f"It still holds {self.source(id).latest_file.file}, which {file} has followed."
        waiting = list(causes)
        while waiting:
            behind = waiting.pop(0)
            for id in self.datasets:
                if id not in causes and behind in self.inputs(id):
                    causes[id] = f"It is made from {quoted(self.datasets[behind].name)}, which is out of date."
                    waiting.append(id)
        return causes

    def moving_with(self, dataset: Dataset, redo: bool) -> list[Dataset]:
        """The tables that took the same file in the same drop, so that undo and redo leave no workbook in halves."""

        def move(each: Dataset) -> list[str]:
            ids = [each.version, *(each.undone[-1:] if redo else each.history[-2:-1])]
            return [self.sources[self.versions[id].source].latest_file.sha256 for id in ids]

        from_files = self.from_files()
        if dataset not in from_files or len(set(move(dataset))) < 2:
            return [dataset]
        return [each for each in from_files if move(each) == move(dataset)]
