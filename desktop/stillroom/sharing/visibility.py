"""What a copy may show of each table, and so whether a record of what was read proves something safe."""

from functools import cached_property

from stillroom.core.errors import BadInput
from stillroom.core.provenance import FEWEST, NO_ROWS, Provenance, TableRead
from stillroom.core.wording import find_name, named, quoted
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.project.removal import Removal
from stillroom.sharing.choices import Sharing, Treatment, removed_columns
from stillroom.sharing.lineage import Lineage, Lineages, Origin
from stillroom.tables.steps import AnyStep, Append, Compute, Fill, Join, Rename, Split
from stillroom.tables.steps.base import RowStep
from stillroom.tables.steps.columns import OneColumn
from stillroom.tables.things import most_rows_of_one


class Visibility:
    def __init__(self, project: Project, lineages: Lineages, sharing: Sharing) -> None:
        self._project = project
        self._lineages = lineages
        self._sharing = sharing
        self._versions = {version.id: version for version in project.versions.all()}
        self._current = {dataset.id: self._versions[dataset.version] for dataset in project.datasets.all()}
        self._dropped = self._chosen("drop")
        self._pseudonymised = self._chosen("pseudonymise")
        documents = [] if sharing.documents else project.documents.all()
        self._from_documents = {version.id for version in Removal.of(project, *documents).versions}
        for table, treated in sharing.columns.items():
            if treated and not self.shown_columns(self._current[self._dataset(table).id]):
                raise BadInput(f"A table needs at least one column, and {quoted(table)} would have none.")

    def _dataset(self, name: str) -> Dataset:
        datasets = {dataset.name: dataset for dataset in self._project.datasets.all()}
        return datasets[find_name(name, list(datasets), "table")]

    def _chosen(self, treatment: Treatment) -> frozenset[Origin]:
        origins: set[Origin] = set()
        for table, treated in self._sharing.columns.items():
            dataset = self._dataset(table)
            names = self._current[dataset.id].names + removed_columns(self._project, dataset)
            for wanted in (name for name, way in treated.items() if way == treatment):
                origins |= self._latest_column(dataset, find_name(wanted, names, "column")).holds
        return frozenset(origins)

    def _latest_column(self, dataset: Dataset, name: str) -> Lineage:
        versions = (self._versions[id] for id in reversed(dataset.history))
        stages = (stage for version in versions for stage in reversed(self._lineages.stages(version)))
        return next(stage[name] for stage in stages if name in stage)

    def treatment(self, version: Version, column: str) -> Treatment | None:
        """What was worked out from a hidden column is dropped, since it would give that column away."""
        if self._sharing.rows and not (self._dropped or self._pseudonymised):
            return None
        lineage = self._lineages.of(version)[column]
        if lineage.origins & self._dropped or lineage.inputs & self._pseudonymised:
            return "drop"
        if lineage.is_named_by_a_value and not self._sharing.rows:
            return "drop"
        return "pseudonymise" if lineage.holds & self._pseudonymised else None

    def shown_columns(self, version: Version) -> list[str]:
        """Those that the copy's record of this version has, pseudonymised ones included."""
        hidden = self.hidden_columns(version)
        is_current = version.id == self._current[version.table].id
        return [
            name
            for name in version.names
            if name not in hidden or (is_current and self.treatment(version, name) == "pseudonymise")
        ]

    def travels(self, table: int) -> bool:
        current = self._current[table]
        if current.id in self._from_documents:
            return False
        return any(self.treatment(current, name) != "drop" for name in current.names)

    def hidden_columns(self, version: Version) -> set[str]:
        """Those of which the copy may show no value: dropped, pseudonymised, or no longer in the table."""
        if self.is_whole(version):
            return set()
        if not self.travels(version.table) or version.id in self._from_documents:
            return set(version.names)
        current = self._current[version.table]
        hidden = {name for name in version.names if self.treatment(version, name)}
        if version.id == current.id:
            return hidden
        still_there = {origin for lineage in self._lineages.of(current).values() for origin in lineage.holds}
        return hidden | {
            name for name, lineage in self._lineages.of(version).items() if not lineage.holds & still_there
        }

    @cached_property
    def whole_sources(self) -> set[int]:
        """Those of which some table in the copy shows every row and value, so that the file's text can go along."""
        if not self._sharing.rows:
            return set()
        return {
            version.source
            for version in self._current.values()
            if version.id not in self._from_documents
            and all(map(_hides_nothing, version.steps))
            and not any(part.skips_repeats for part in self._project.sources[version.source].parts)
            and not any(self.treatment(version, name) for name in version.names)
        }

    def is_whole(self, version: Version) -> bool:
        """It goes along as it is, with its source and steps, as they hold nothing that the copy hides."""
        current = self._current[version.table]
        return (
            version.source in self.whole_sources
            and _leads_to(version, current)
            and self.travels(version.table)
            and all(self.is_whole(self._versions[other]) for other in version.others)
            and not any(self.treatment(version, name) for name in version.names)
        )

    def shows_every_value(self, version: Version, columns: list[str]) -> bool:
        """Whether each value of these columns, in each of the version's rows, is in the copy's table."""
        if self.is_whole(version):
            return True
        current = self._current[version.table]
        if not self._sharing.rows or not _leads_to(version, current):
            return False
        then = self._lineages.of(version)
        origins = {origin for name in columns for origin in then[name].holds}
        later = list(zip(current.steps, self._lineages.stages(current)[1:], strict=True))[len(version.steps) :]
        for step, stage in later:
            if isinstance(step, OneColumn) and not _hides_nothing(step):
                changed = [lineage for name, lineage in stage.items() if name.casefold() == step.column.casefold()]
                if not changed or changed[0].holds & origins:
                    return False
            elif not _hides_nothing(step) and not isinstance(step, RowStep):
                return False
        return True

    def objection(self, read: Provenance) -> str:
        """Why something that read this has to stay behind. It is empty where the record proves it safe."""
        if read.documents and not self._sharing.documents:
            return "it may quote a document"
        for table in read.tables:
            if why := self._objection_to(table, read.smallest_group):
                return why
        return ""

    def can_repeat(self, read: Provenance) -> bool:
        """Whether the copy has the rows to work a result out again, as they were when it was first worked out."""
        if not self._sharing.rows or (read.documents and not self._sharing.documents):
            return False
        versions = [self._versions[id] for id in read.versions]
        return all(self.travels(version.table) and version == self._current[version.table] for version in versions)

    def _objection_to(self, read: TableRead, smallest_group: int) -> str:
        version = self._versions[read.version]
        if not self.travels(version.table) or version.id in self._from_documents:
            return "its table stays behind"
        columns = version.names if read.columns is None else read.columns
        hidden = self.hidden_columns(version)
        if shown := [name for name in columns if name in hidden]:
            return f"it {'may have read' if read.columns is None else 'read'} {named(shown, 3)}"
        if self.is_too_few(smallest_group, version) and not self.shows_every_value(version, columns):
            return f"it may describe fewer than {FEWEST} people or things"
        return ""

    def is_too_few(self, smallest_group: int, version: Version) -> bool:
        """A group could not be counted in a name or identifier that had been removed, so its fewest is worked out."""
        if smallest_group == NO_ROWS:
            return False
        still_there = {origin for lineage in self._lineages.of(version).values() for origin in lineage.holds}
        removed = [column for column, lineage in self._lineages.things(version) if not lineage.holds & still_there]
        return smallest_group // most_rows_of_one(removed) < FEWEST


def _leads_to(version: Version, later: Version) -> bool:
    return version.source == later.source and version.steps == later.steps[: len(version.steps)]


def _hides_nothing(step: AnyStep) -> bool:
    """Every value that went into the step can still be seen after it."""
    if isinstance(step, Join):
        return step.keep == "all rows here"
    return isinstance(step, Rename | Compute | Split | Fill | Append)
