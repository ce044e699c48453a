"""Putting tables into a copy: whole where nothing in them is hidden, and otherwise made again from what shows."""

from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.recipes import Recipe
from stillroom.data.freshness import out_of_date
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Source, Version
from stillroom.project.typed import texts_of_recipe
from stillroom.sharing.lineage import Lineages
from stillroom.sharing.mentions import Mentions
from stillroom.sharing.profiles import outlined
from stillroom.sharing.rebuilding import Pseudonyms, Rebuilt, rebuilt
from stillroom.sharing.visibility import Visibility
from stillroom.tables.codings import limited_to
from stillroom.tables.engine import scan
from stillroom.tables.profile import profile_columns
from stillroom.tables.reading.reader import MISFIT_SCHEMA
from stillroom.tables.records import Column, Reading, ReadOptions, Receipt
from stillroom.tables.sql import name_sql
from stillroom.tables.steps import AnyStep, Deduplicate, Join, Rename, Split
from stillroom.tables.steps.describing import described

CHANGE = "As it was shared"
WITH_ROWS = "This table was shared as it was shown, without the text of its file."
WAS_OUT_OF_DATE = "It was out of date when it was shared."
WITHOUT_ROWS = "This table was shared without its rows."


class TableTaker:
    def __init__(
        self,
        project: Project,
        copy: Project,
        tables: Tables,
        lineages: Lineages,
        visibility: Visibility,
        mentions: Mentions,
        take_blob: Callable[[str], str],
    ) -> None:
        self._project = project
        self._copy = copy
        self._tables = tables
        self._lineages = lineages
        self._visibility = visibility
        self._mentions = mentions
        self._take_blob = take_blob
        self.pseudonyms = Pseudonyms()
        self._out_of_date = out_of_date(project)
        self._taken: set[int] = set()
        self._new_source_id = max(project.sources.ids(), default=0)

    def take_table(self, dataset: Dataset, with_rows: bool) -> Version:
        """Its earlier versions go along, for undo, only while they are whole."""
        versions = [self._project.versions[id] for id in dataset.history]
        self.take_version(versions[-1], with_rows, with_steps=True)
        history = [dataset.version]
        if self._visibility.is_whole(versions[-1]):
            history = [version.id for version in versions if self._visibility.is_whole(version)]
        self.take_versions(history)
        failure = WAS_OUT_OF_DATE if dataset.id in self._out_of_date else ""
        self._copy.datasets.put(Dataset(id=dataset.id, name=dataset.name, history=history, failure=failure))
        return self._copy.current(dataset)

    def take_versions(self, ids: list[int]) -> None:
        """Those that a record names. One that is not whole is there as names and types alone."""
        for id in ids:
            self.take_version(self._project.versions[id], with_rows=False, with_steps=False)

    def take_version(self, version: Version, with_rows: bool, with_steps: bool) -> None:
        if version.id in self._taken:
            return
        self._taken.add(version.id)
        if self._visibility.is_whole(version):
            self._take_whole(version)
        elif with_steps and self._project.has_rows(version):
            self._take_rebuilt(version, with_rows)
        else:
            columns = self._outlined(version, self._shown(version))
            source = self._new_source(version, columns)
            self._put(version, source, columns, steps=[])

    def _take_whole(self, version: Version) -> None:
        self._copy.versions.put(version)
        self.take_versions(version.others)
        if version.source not in self._copy.sources.ids():
            source = self._project.sources[version.source]
            blobs = {part: self._take_blob(getattr(source, part)) for part in ("text", "rows", "misfits")}
            self._copy.sources.put(
                source.changed(made_from=self._made_from(source), recipe=self._recipe(source), **blobs)
            )

    def _recipe(self, source: Source) -> Recipe | None:
        """It goes along only with all that it reads, and if it names no hidden value."""
        if self._visibility.objection(source.made_from) or any(map(self._mentions, texts_of_recipe(source.recipe))):
            return _final_mark(source)
        return source.recipe

    def _take_rebuilt(self, version: Version, with_rows: bool) -> None:
        values = {
            name: self.pseudonyms.sql(name_sql(name)) if self._visibility.treatment(version, name) else name_sql(name)
            for name in self._visibility.shown_columns(version)
        }
        made = rebuilt(self._tables, version, values, lambda step, n: self._may_keep(version, step, n, with_rows))
        source_columns = self._profiles(made.source, version)
        columns = self._profiles(made.shown, version) if made.steps else source_columns
        if with_rows:
            source = self._with_rows(self._new_source(version, source_columns), version, made)
        else:
            columns = self._outlined(version, columns)
            source = self._new_source(version, self._outlined(version, source_columns))
        self._put(version, source, columns, made.steps)

    def _may_keep(self, version: Version, step: AnyStep, position: int, with_rows: bool) -> bool:
        """What was typed into a step goes along only with every column that the step reads."""
        if isinstance(step, Join):
            return with_rows and self._visibility.is_whole(self._project.versions[step.other])
        if isinstance(step, Rename | Deduplicate):
            return True
        now = self._lineages.of(version)
        read = self._lineages.read_by_step(version, position)
        open_columns = set(version.names) - self._visibility.hidden_columns(version)
        shown = {origin for name in open_columns for origin in now[name].holds}
        if not all(lineage.holds & shown for lineage in read):
            return False
        things = {origin for _, lineage in self._lineages.things(version) for origin in lineage.holds}
        reads_a_name = any(lineage.holds & things for lineage in read)
        names_a_hidden_value = any(map(self._mentions, step.typed_values()))
        if with_rows:
            # A misspelling that was corrected may go along, but not a person who was filtered out.
            return not (reads_a_name and names_a_hidden_value)
        return not names_a_hidden_value and (isinstance(step, Split) or not reads_a_name)

    def _shown(self, version: Version) -> list[Column]:
        """For a version that has no rows to profile. A pseudonymised column is then just a name."""
        return [
            Column(name=name, type="text") if self._visibility.treatment(version, name) else version.column(name)
            for name in self._visibility.shown_columns(version)
        ]

    def _profiles(self, rows: Path, version: Version) -> list[Column]:
        """With the labels, and the words for yes and no, that the columns had."""
        known = {column.name: column for column in (*self._project.sources[version.source].columns, *version.columns)}
        return [
            self._with_labels_in_use(described(column, known[column.name]), rows)
            if column.name in known and column.type == known[column.name].type
            else column
            for column in profile_columns(rows)
        ]

    def _with_labels_in_use(self, column: Column, rows: Path) -> Column:
        """A label that no row has may name someone who was left out."""
        if not column.coding:
            return column
        values = self._tables.engine.rows(f"SELECT DISTINCT {name_sql(column.name)} FROM {scan(rows)}")
        return column.changed(coding=limited_to(column.coding, {value for (value,) in values}))

    def _outlined(self, version: Version, columns: list[Column]) -> list[Column]:
        things = [column for column, _ in self._lineages.things(version)]
        return outlined(columns, version.rows, things)

    def _new_source(self, version: Version, columns: list[Column]) -> Source:
        """With no rows. Its receipt says how to read a later file of the same kind, and nothing else."""
        old = self._project.sources[version.source]
        hidden = self._visibility.hidden_columns(version)
        readings = {column.name: Reading(type=column.type, spelling=column.spelling) for column in columns}
        readings |= {
            name: old.receipt.readings[name] for name in readings if name in old.receipt.readings.keys() - hidden
        }
        receipt = Receipt(
            file_name=old.receipt.file_name,
            sha256=old.receipt.sha256,
            options=ReadOptions(),
            encoding=old.receipt.encoding,
            separator=old.receipt.separator,
            header_line=0,
            lines_in=version.rows,
            rows_kept=version.rows,
            empty_lines=0,
            set_aside=[],
            readings=readings,
            misfits={},
            doubts=[],
            notes=[WITHOUT_ROWS],
        )
        self._new_source_id += 1
        return Source(
            id=self._new_source_id,
            receipt=receipt,
            columns=columns,
            text="",
            rows="",
            misfits="",
            made_from=self._made_from(old),
            recipe=_final_mark(old),
        )

    def _with_rows(self, source: Source, version: Version, made: Rebuilt) -> Source:
        """A doubt about how a column was read stays on it, since answers mention it."""
        hidden = self._visibility.hidden_columns(version)
        doubts = [
            doubt
            for doubt in self._project.sources[version.source].receipt.doubts
            if doubt.column in source.receipt.readings.keys() - hidden and not self._mentions(doubt.as_taken)
        ]
        misfits = self._tables.new_folder() / "misfits.parquet"
        pq.write_table(MISFIT_SCHEMA.empty_table(), misfits)
        blobs = {"rows": self._copy.blobs.put_file(made.source), "misfits": self._copy.blobs.put_file(misfits)}
        self._copy.blobs.publish(*blobs.values())
        return source.changed(receipt=source.receipt.changed(doubts=doubts, notes=[WITH_ROWS]), **blobs)

    def _made_from(self, source: Source) -> Provenance:
        """As much of it as goes along, so that a removal in the copy finds the same tables."""
        tables = []
        for read in source.made_from.tables:
            version = self._project.versions[read.version]
            if self._visibility.travels(version.table):
                shown = self._visibility.shown_columns(version)
                columns = None if read.columns is None else [name for name in read.columns if name in shown]
                tables.append(TableRead(version=version.id, columns=columns))
        self.take_versions([table.version for table in tables])
        return source.made_from.changed(tables=tables)

    def _put(self, version: Version, source: Source, columns: list[Column], steps: list[AnyStep]) -> None:
        self._copy.sources.put(source)
        made = Version(
            id=version.id,
            source=source.id,
            table=version.table,
            steps=steps,
            columns=columns,
            rows=version.rows,
            change=CHANGE,
        )
        self._copy.versions.put(made)
        self.take_versions(made.others)


def _final_mark(source: Source) -> Recipe | None:
    return Recipe(is_final=True) if source.recipe and source.recipe.is_final else None
