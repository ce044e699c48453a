"""A project's tables: their rows, their steps, and undo. These calls block, so the window makes them on a thread."""

import hashlib
import tempfile
import threading
from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput
from stillroom.core.outputs import SourceFile
from stillroom.core.progress import Progress
from stillroom.core.wording import quoted, unused_name
from stillroom.data.former_names import check_names
from stillroom.data.freshness import Branch, Freshness
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.tables.apply import Preview, StepInput, step_engine
from stillroom.tables.engine import scan
from stillroom.tables.export import export_rows
from stillroom.tables.profile import profile_columns
from stillroom.tables.records import LINE, Column, View
from stillroom.tables.sql import SQL_TYPES, name_sql
from stillroom.tables.steps import AnyStep
from stillroom.tables.steps.describing import after_step, described
from stillroom.tables.steps.two_tables import TwoTables
from stillroom.tables.view import Pages, write_view


class Tables:
    def __init__(self, project: Project, scratch: Path, changed: Callable[[], object]) -> None:
        """`changed` is called after the analyst has changed a table, to refresh all that was made from it."""
        self._project = project
        self.changed = changed
        self._scratch = scratch
        self.engine = step_engine(scratch)
        self._making = threading.RLock()
        self.files_read: set[Path] = set()
        """Files that were scored or tried as a source since the project was opened. It has no record of them."""

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def as_file(self, rows: pa.Table) -> Path:
        path = self.new_folder() / "result.parquet"
        with writing_scratch():
            pq.write_table(rows, path)
        return path

    def _named_for(self, *parts: object) -> Path:
        """Rows never change, so a file named after what made it can be used again."""
        return self._scratch / f"{hashlib.sha256(repr(parts).encode()).hexdigest()[:24]}.parquet"

    def unpacked(self, blob: str, known: Path | None = None) -> Path:
        """A stored Parquet file in scratch. `known` is a file with the same bytes, which saves unpacking."""
        if not blob:
            raise BadInput("This project was shared without its rows.")
        path = self._named_for(blob)
        with self._making, writing_scratch():
            if not path.exists():
                if known:
                    known.replace(path)
                else:
                    self._project.blobs.unpack(blob, path)
        return path

    def rows(self, version: Version, steps: Sequence[AnyStep] | None = None) -> Path:
        """The version as a Parquet file, or its source after other `steps`."""
        source = self._project.sources[version.source]
        if steps is None:
            steps = version.steps
        if source.rows:
            return self.after(self.unpacked(source.rows), steps)
        # A table that was shared without its rows is an empty file with its columns.
        path = self._named_for("none", source.id)
        if not path.exists():
            columns = "".join(
                f"NULL::{SQL_TYPES[column.type]} AS {name_sql(column.name)}, " for column in source.columns
            )
            self.engine.write(f"SELECT {columns} 0::BIGINT AS {LINE} LIMIT 0", path)
        return self.after(path, steps)

    def after(self, rows: Path, steps: Sequence[AnyStep]) -> Path:
        for number, step in enumerate(steps, 1):
            previous = rows
            rows = self._named_for(rows, step.model_dump_json())
            with self._making:
                try:
                    if not rows.exists():
                        with writing_scratch():
                            self.step_input(previous, step).write(step, rows)
                except BadInput as error:
                    raise BadInput(f"Step {number}, {quoted(step.title())}, fails. {error}") from error
        return rows

    def step_input(self, previous: Path, step: AnyStep) -> StepInput:
        other = self.rows(self._project.versions[step.other]) if isinstance(step, TwoTables) else None
        return StepInput(self.engine, previous, other)

    def preview(self, version: Version, step: AnyStep, position: int) -> Preview:
        """What `step` would do after the version's first `position` steps."""
        return self.step_input(self.rows(version, version.steps[:position]), step).preview(step)

    def columns_before(self, version: Version, position: int) -> list[Column]:
        types = self.engine.columns(scan(self.rows(version, version.steps[:position])))
        columns = [Column(name=name, type=kind) for name, kind in types.items()]
        return self._described(columns, self._project.sources[version.source].columns, version.steps[:position])

    def profiled(self, rows: Path, source_columns: list[Column], steps: Sequence[AnyStep]) -> list[Column]:
        """Profiles of `rows`, keeping the spellings and labels that the source gave its columns."""
        return self._described(profile_columns(rows), source_columns, steps) if steps else source_columns

    def _described(self, columns: list[Column], source_columns: list[Column], steps: Sequence[AnyStep]) -> list[Column]:
        origins = {column.name: column for column in source_columns}
        for step in steps:
            other = self._project.versions[step.other].columns if isinstance(step, TwoTables) else []
            origins = after_step(origins, step, other)
        return [described(each, origins[each.name]) if each.name in origins else each for each in columns]

    def set_steps(self, dataset: Dataset, steps: Sequence[AnyStep], change: str, new_name: str = "") -> Dataset:
        """A new version with these steps; under `new_name`, as a table of its own that follows this one."""
        before = self._project.current(dataset)
        branch = Branch(dataset.id, len(before.steps)) if new_name else Freshness(self._project).branch(before)
        version = before.changed(steps=list(steps), change=change, parent=0, inherited=None)
        if branch:
            keeps_them = version.steps[: branch.inherited] == before.steps[: branch.inherited]
            version = version.changed(parent=branch.parent, inherited=branch.inherited if keeps_them else None)
        version = self.worked_out(version)
        if not new_name:
            check_names(self._project, dataset, version)
        return self._followed_up(self.publish(version, new_name or dataset))

    def worked_out(self, version: Version) -> Version:
        """With the columns and the rows that its source and steps give."""
        source = self._project.sources[version.source]
        rows = self.after(self.unpacked(source.rows), version.steps)
        return version.changed(columns=self.profiled(rows, source.columns, version.steps), rows=len(Pages(rows)))

    def _followed_up(self, dataset: Dataset) -> Dataset:
        self.changed()
        return self._project.datasets[dataset.id]

    def add_step(self, dataset: Dataset, step: AnyStep, new_name: str = "") -> Dataset:
        version = self._project.current(dataset)
        step = step.for_columns(version.columns)
        step.check(self.step_input(self.rows(version), step).scope)
        return self.set_steps(dataset, [*version.steps, step], step.title(), new_name)

    def publish(self, version: Version, into: Dataset | str) -> Dataset:
        """Make `version` the current one of a table, or the first of a new table with that name."""
        project = self._project
        with project.transaction():
            id = project.versions.add(version.changed(table=0 if isinstance(into, str) else into.id)).id
            if isinstance(into, str):
                name = unused_name(into, (dataset.name for dataset in project.datasets.all()))
                dataset = project.datasets.add(Dataset(name=name, history=[id]))
                project.versions.update(id, table=dataset.id)
            else:
                self._check_unchanged(into)
                # A step does nothing for a table that was out of date when it was shared.
                is_as_shared = version.source == project.current(into).source and not project.current(into).others
                failure = into.failure if is_as_shared else ""
                dataset = project.datasets.update(into.id, history=[*into.history, id], undone=[], failure=failure)
            project.log(f"{dataset.name}: {version.change}", f"version {id}")
            return dataset

    def renew(self, version: Version, dataset: Dataset) -> Dataset:
        """Put a refreshed version in place of the current one, so that undo passes over refreshes.

        A version that the table has had before is used again, and the answers that read it are then current again.
        """
        project = self._project
        version = version.changed(table=dataset.id)
        with project.transaction():
            self._check_unchanged(dataset)
            made_of = attrgetter("table", "source", "steps", "parent", "inherited")
            known = [each for each in project.versions.all() if made_of(each) == made_of(version)]
            id = (known[-1] if known else project.versions.add(version)).id
            project.log(f"{dataset.name}: refreshed", f"version {id}")
            return project.datasets.update(dataset.id, history=[*dataset.history[:-1], id], failure="")

    def _check_unchanged(self, dataset: Dataset) -> None:
        if self._project.datasets[dataset.id].version != dataset.version:
            raise BadInput(f"{quoted(dataset.name)} changed in the meantime. Try again.")

    def undo(self, dataset: Dataset) -> Dataset:
        """Where the last change was a new file, for all the tables that took it."""
        return self._move(dataset, "undo") if dataset.history[1:] else dataset

    def redo(self, dataset: Dataset) -> Dataset:
        return self._move(dataset, "redo") if dataset.undone else dataset

    def _move(self, dataset: Dataset, way: str) -> Dataset:
        with self._project.transaction():
            for each in Freshness(self._project).moving_with(dataset, redo=way == "redo"):
                history, undone = each.history + each.undone[-1:], each.undone[:-1]
                if way == "undo":
                    history, undone = each.history[:-1], [*each.undone, each.version]
                check_names(self._project, each, self._project.versions[history[-1]])
                self._project.log(f"{each.name}: {way}", f"table {each.id}")
                self._project.datasets.update(each.id, history=history, undone=undone)
        return self._followed_up(dataset)

    def pages(self, version: Version, view: View | None = None) -> Pages:
        rows = self.rows(version)
        if not view or view == View():
            return Pages(rows)
        if not (path := self._named_for(rows, view)).exists():
            write_view(self.engine, rows, version.columns, view, path)
        return Pages(path)

    def export(self, rows: Path, out: Path, progress: Progress) -> None:
        export_rows(rows, out, progress, self.source_files())

    def source_files(self) -> list[SourceFile | Path]:
        """The files that no output may replace: each that a table, in any version, or a document came from."""
        # A saved result was never a file of the analyst's, and exporting it may well give the same name and bytes.
        receipts = [file for source in self._project.sources.all() if source.is_a_file for file in source.files]
        return [
            *(SourceFile(receipt.file_name, receipt.sha256) for receipt in receipts),
            *(SourceFile(document.name, document.sha256) for document in self._project.documents.all()),
            *self.files_read,
        ]
