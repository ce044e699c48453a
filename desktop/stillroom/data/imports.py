"""Bringing files in, reading them another way, and replacing a table's source. These calls block."""

import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.progress import Progress
from stillroom.core.provenance import Provenance
from stillroom.core.wording import named, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.data.lessons import Lessons
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Lesson, Source, Version
from stillroom.tables.export import export_rows
from stillroom.tables.reading.formats import unpack
from stillroom.tables.reading.layout import NotATable
from stillroom.tables.reading.reader import ReadTable, Sheet, read_sheet
from stillroom.tables.records import DATE_ORDER_NAMES, TYPE_NAMES, Column, Reading, ReadOptions
from stillroom.tables.view import Pages


@dataclass
class Draft:
    """A table as it would be with another source or reading, after its steps. Nothing is stored yet."""

    dataset: Dataset
    read: ReadTable
    version: Version
    text_blob: str = ""


class Imports:
    def __init__(self, project: Project, tables: Tables, lessons: Lessons, catalogues: Catalogues) -> None:
        self._project = project
        self._tables = tables
        self._lessons = lessons
        self._catalogues = catalogues

    def add(
        self,
        paths: list[Path],
        options: ReadOptions | None = None,
        progress: Progress | None = None,
        made_from: Provenance | None = None,
    ) -> list[Dataset]:
        """Every table in these files, or none of them."""
        project = self._project
        progress = progress or Progress()
        made_from = made_from or Provenance()
        blobs: list[str] = []
        project.blobs.clear_abandoned()
        folder = self._tables.new_folder()
        found = []
        try:
            for path in paths:
                progress(f"Opening {path.name}")
                for sheet in unpack(path, folder, options or ReadOptions()):
                    with writing_scratch(), ThreadPoolExecutor(1) as pool:
                        packed = pool.submit(self._packed, sheet.text)
                        try:
                            read = self._as_taught(read_sheet(sheet, self._tables.new_folder(), progress), progress)
                        except NotATable as error:
                            if sheet.text.name == path.name:
                                raise
                            refusal = error  # A read-me beside the tables in an archive.
                            continue
                    read.columns = self._spelled_as_before(read.columns, made_from)
                    progress(f"Storing {sheet.name}")
                    blobs.append(project.blobs.put_file(packed.result()))
                    found.append((read, self._stored(read, blobs[-1], blobs).changed(made_from=made_from)))
            if not found:
                raise refusal
            with project.transaction():
                added = [
                    self._publish(
                        source,
                        Version(
                            source=0,
                            columns=read.columns,
                            rows=source.receipt.rows_kept,
                            change=f"Add {source.receipt.file_name}",
                        ),
                        read.sheet.name,
                    )
                    for read, source in found
                ]
        except BaseException:
            with suppress(StillroomError):  # What a full disk leaves unpublished is cleared later.
                project.blobs.delete(*blobs)
            raise
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        self._catalogues.guess_ahead()
        return added

    def _as_taught(self, read: ReadTable, progress: Progress) -> ReadTable:
        """Read again, where the analyst has already said which way round the dates in a column of that name are."""
        orders = {lesson.name.casefold(): lesson.value for lesson in self._lessons.applying("dates")}
        settled = {
            d.column: d.alternative.changed(order=orders[d.column.casefold()])
            for d in read.receipt.doubts
            if d.kind == "dates" and d.column.casefold() in orders
        }
        if not settled:
            return read
        read.sheet.options = read.sheet.options.changed(readings=read.sheet.options.readings | settled)
        read = read_sheet(read.sheet, self._tables.new_folder(), progress)
        notes = [
            f"Dates in {quoted(name)} are read {DATE_ORDER_NAMES[each.order]}, as you said before."
            for name, each in settled.items()
        ]
        read.receipt = read.receipt.changed(notes=notes + read.receipt.notes)
        return read

    def _spelled_as_before(self, columns: list[Column], made_from: Provenance) -> list[Column]:
        """A result keeps the words that its tables have for yes and no."""
        origins = [self._project.versions[id] for id in made_from.versions]
        spellings = {c.name: c.spelling for version in origins for c in version.columns if c.type == "boolean"}
        return [column.changed(spelling=spellings.get(column.name, column.spelling)) for column in columns]

    def paste(self, text: str) -> list[Dataset]:
        """Cells copied from a spreadsheet."""
        path = self._tables.new_folder() / "Pasted cells.tsv"
        path.write_text(text, "utf-8", "replace", newline="")
        return self.add([path], ReadOptions(encoding="utf-8", separator="\t" if "\t" in text else None))

    def add_rows(self, rows: Path, name: str, progress: Progress, made_from: Provenance) -> Dataset:
        """A result, as a table of its own. It goes when what it was made from is removed."""
        path = self._tables.new_folder() / f"{name}.parquet"
        export_rows(rows, path, progress)
        return self.add([path], progress=progress, made_from=made_from)[0]

    def add_result(self, rows: pa.Table, name: str, made_from: Provenance) -> Dataset:
        path = self._tables.new_folder() / "result.parquet"
        pq.write_table(rows, path)
        return self.add_rows(path, name, Progress(), made_from)

    def reread(self, dataset: Dataset, options: ReadOptions, progress: Progress | None = None) -> Draft:
        source = self.source(dataset)
        if not source.text:
            raise BadInput("This table was shared without the text of its file, so it cannot be read another way.")
        folder = self._tables.new_folder()
        with (
            pa.input_stream(self._tables.unpacked(source.text), "zstd") as packed,
            (folder / "text").open("wb") as text,
        ):
            shutil.copyfileobj(packed, text, 1 << 22)
        sheet = Sheet(dataset.name, source.receipt.file_name, source.receipt.sha256, folder / "text", options)
        try:
            return self._draft(dataset, read_sheet(sheet, folder, progress), "Change how the file is read", source.text)
        finally:
            sheet.text.unlink()

    def answer_doubt(
        self, dataset: Dataset, column: str, reading: Reading, progress: Progress | None = None
    ) -> Dataset:
        receipt = self.source(dataset).receipt
        options = receipt.options
        if (
            any((doubt.column, doubt.kind) == (column, "dates") for doubt in receipt.doubts)
            and column in self._project.current(dataset).names
        ):
            self._lessons.teach(
                Lesson(kind="dates", table=dataset.name, name=column, value=reading.order, origin="Answered on import")
            )
        return self.accept(
            self.reread(dataset, options.changed(readings=options.readings | {column: reading}), progress)
        )

    def read_like(self, source: Source, path: Path, progress: Progress | None = None) -> ReadTable:
        """A new file of the same kind as `source`. From a workbook, the sheet with the most columns in common."""
        expected = source.receipt.readings
        failures = []
        reads = []
        self._tables.files_read.add(path.resolve())
        folder = self._tables.new_folder()
        for sheet in unpack(path, folder, ReadOptions()):
            sheet.options = sheet.options.changed(expected=expected, readings={})
            try:
                with writing_scratch():
                    reads.append(read_sheet(sheet, self._tables.new_folder(), progress))
            except BadInput as error:
                failures.append(error)
        if not reads:
            raise failures[0]
        best = max(reads, key=lambda read: len(set(read.receipt.readings) & set(expected)))
        # A job that runs for weeks would otherwise fill the temporary folder with copies of its files.
        weakref.finalize(best.sheet, shutil.rmtree, folder, ignore_errors=True)
        return best

    def replace_source(self, dataset: Dataset, path: Path, progress: Progress | None = None) -> Draft:
        return self._draft(
            dataset, self.read_like(self.source(dataset), path, progress), f"Replace the source with {path.name}"
        )

    def accept(self, draft: Draft) -> Dataset:
        text = draft.text_blob or self._project.blobs.put_file(self._packed(draft.read.sheet.text))
        source = self._stored(draft.read, text, []).changed(
            made_from=self.source(draft.dataset).made_from if draft.text_blob else Provenance()
        )
        with self._project.transaction():
            return self._publish(source, draft.version, draft.dataset)

    def source(self, dataset: Dataset) -> Source:
        return self._project.sources[self._project.current(dataset).source]

    def _draft(self, dataset: Dataset, read: ReadTable, change: str, text_blob: str = "") -> Draft:
        steps = self._project.current(dataset).steps
        rows = self._tables.after(read.rows, steps)
        columns = self._tables.profiled(rows, read.columns, steps)
        return Draft(
            dataset,
            read,
            Version(source=0, steps=steps, columns=columns, rows=len(Pages(rows)), change=change),
            text_blob,
        )

    def _packed(self, text: Path) -> Path:
        """The text is kept, so that anyone who has the project can read it another way."""
        path = self._tables.new_folder() / "text.zst"
        codec = pa.Codec("zstd", 1)
        with writing_scratch(), text.open("rb") as plain, path.open("wb") as packed:
            while block := plain.read(1 << 23):
                packed.write(codec.compress(block))
        return path

    def _stored(self, read: ReadTable, text: str, blobs: list[str]) -> Source:
        for path in (read.rows, read.misfits):
            blobs.append(self._project.blobs.put_file(path))
            self._tables.unpacked(blobs[-1], known=path)
        return Source(receipt=read.receipt, columns=read.columns, text=text, rows=blobs[-2], misfits=blobs[-1])

    def _publish(self, source: Source, version: Version, into: Dataset | str) -> Dataset:
        self._project.blobs.publish(source.text, source.rows, source.misfits)
        return self._tables.publish(version.changed(source=self._project.sources.add(source).id), into)


def differences(old: Version, new: Version) -> list[str]:
    """What changed in rows, columns and totals."""
    lines = [f"Rows: {old.rows:,} before, {new.rows:,} now."]
    for label, names in (
        ("New columns", set(new.names) - set(old.names)),
        ("Columns gone", set(old.names) - set(new.names)),
    ):
        if names:
            lines.append(f"{label}: {named(sorted(names), 12)}.")
    shared: list[tuple[Column, Column]] = [
        (old.column(name), new.column(name)) for name in new.names if name in old.names
    ]
    for before, now in shared:
        if before.total is not None and now.total is not None:
            if before.total != now.total:
                lines.append(f"Total of {quoted(now.name)}: {before.total:,.2f} before, {now.total:,.2f} now.")
        elif before.type != now.type:
            lines.append(
                f"{quoted(now.name)}: {TYPE_NAMES[before.type].lower()} before, {TYPE_NAMES[now.type].lower()} now."
            )
    return lines
