"""Bringing files and results in, reading them another way, and storing a later file. These calls block."""

import shutil
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.progress import Progress
from stillroom.core.provenance import Provenance
from stillroom.core.recipes import Recipe
from stillroom.core.wording import file_name, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.data.freshness import taught_for
from stillroom.data.lessons import Lessons
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Lesson, Source, Version
from stillroom.tables.export import export_rows
from stillroom.tables.reading.formats import unpack
from stillroom.tables.reading.layout import NotATable
from stillroom.tables.reading.packing import PackedText
from stillroom.tables.reading.reader import ReadTable, Sheet, like_before, read_sheet
from stillroom.tables.reading.snapshot import Snapshot
from stillroom.tables.reading.stacking import Overlap, named_after, options_of_parts, overlap_of, stacked
from stillroom.tables.records import DATE_ORDER_NAMES, Column, Part, Reading, ReadOptions
from stillroom.tables.steps import AnyStep
from stillroom.tables.view import Pages

T = TypeVar("T")


@dataclass
class OpenedFile:
    """A file's tables as text in scratch, which is deleted with this object."""

    path: Path
    sheets: list[Sheet]


@dataclass
class Change:
    dataset: Dataset
    before: Version
    version: Version


@dataclass
class Draft:
    """Another source or reading, and the tables as their steps would make them of it. Nothing is stored yet."""

    read: ReadTable
    changes: list[Change]
    again: Source | None = None
    """The source that it reads another way."""
    below: Source | None = None
    """The source that it appends to."""
    parts: list[Part] = field(default_factory=list)
    packed: Path | None = None


class Imports:
    def __init__(self, project: Project, tables: Tables, lessons: Lessons, catalogues: Catalogues) -> None:
        self._project = project
        self._tables = tables
        self._lessons = lessons
        self._catalogues = catalogues

    def open(self, path: Path, options: ReadOptions | None = None, ahead: Future[Snapshot] | None = None) -> OpenedFile:
        folder = self._tables.new_folder()
        try:
            file = OpenedFile(path, unpack(path, folder, options or ReadOptions(), ahead))
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        # A job that runs for weeks would otherwise fill the temporary folder with copies of its files.
        weakref.finalize(file, shutil.rmtree, folder, ignore_errors=True)
        return file

    def add(
        self,
        files: Sequence[Path | OpenedFile],
        options: ReadOptions | None = None,
        progress: Progress | None = None,
        made_from: Provenance | None = None,
        recipe: Recipe | None = None,
    ) -> list[Dataset]:
        """Every table in these files, or none of them."""
        project = self._project
        progress = progress or Progress()
        made_from = made_from or Provenance()
        found = []
        with self._storing() as blobs:
            for file in files:
                if isinstance(file, Path):
                    progress(f"Opening {file.name}")
                    file = self.open(file, options)
                for sheet in file.sheets:
                    try:
                        source = self._read_and_stored(sheet, blobs, progress)
                    except NotATable as error:
                        if sheet.text.name == file.path.name:
                            raise
                        refusal = error  # A read-me beside the tables in an archive.
                        continue
                    source = source.changed(columns=self._spelled_as_before(source.columns, made_from))
                    found.append((sheet.name, source.changed(made_from=made_from, recipe=recipe)))
            if not found:
                raise refusal
            used = {blob for _, source in found for blob in (source.text, source.rows, source.misfits)}
            project.blobs.delete(*set(blobs) - used)
            with project.transaction():
                added = [self._tables.publish(self._first_version(source), name) for name, source in found]
        self._catalogues.guess_ahead()
        return added

    def _read_and_stored(self, sheet: Sheet, blobs: list[str], progress: Progress) -> Source:
        """The text is stored while it is read, and the rows while they are profiled."""
        stored: dict[Path, Future[str]] = {}

        def put(store: Callable[[T], str], content: T) -> str:
            blobs.append(blob := store(content))
            return blob

        with sheet.text.open("rb") as plain, ThreadPoolExecutor(2) as pool:

            def put_ahead(path: Path) -> None:
                stored[path] = pool.submit(put, self._project.blobs.put_file, path)

            packed = PackedText(plain)
            text = pool.submit(put, self._project.blobs.put, packed)
            try:
                with writing_scratch():
                    read = read_sheet(sheet, self._tables.new_folder(), progress, when_written=put_ahead)
                    read = self._as_taught(read, progress)
                progress(f"Storing {sheet.name}")
                ahead = {path: blob.result() for path, blob in stored.items()}
            except BaseException:
                packed.is_abandoned = True
                raise
        return self._stored(read, text.result(), blobs, ahead)

    def _first_version(self, source: Source) -> Version:
        receipt = source.receipt
        id = self._published(source)
        return Version(source=id, columns=source.columns, rows=receipt.rows_kept, change=f"Add {receipt.file_name}")

    @contextmanager
    def _storing(self) -> Iterator[list[str]]:
        """Gives a list for the blobs that are written, which are deleted if the work fails."""
        self._project.blobs.clear_abandoned()
        blobs: list[str] = []
        try:
            yield blobs
        except BaseException:
            with suppress(StillroomError):  # What a full disk leaves unpublished is cleared later.
                self._project.blobs.delete(*blobs)
            raise

    def read(self, sheet: Sheet, progress: Progress | None = None) -> ReadTable:
        with writing_scratch():
            return read_sheet(sheet, self._tables.new_folder(), progress)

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

    # Saved results.

    def add_rows(
        self, rows: Path, name: str, progress: Progress, made_from: Provenance, recipe: Recipe | None = None
    ) -> Dataset:
        """A result, as a table of its own. It goes when what it was made from is removed."""
        if not (name := " ".join(name.split())):
            raise BadInput("The table needs a name.")
        if not pq.read_metadata(rows).num_rows:
            raise BadInput("That result has no rows to save.")
        file = self._opened_result(rows, f"{file_name(name) or 'Result'}.parquet", progress)
        file.sheets[0].name = name
        return self.add([file], progress=progress, made_from=made_from, recipe=recipe and self._dated(recipe))[0]

    def add_result(self, rows: pa.Table, name: str, made_from: Provenance, recipe: Recipe | None = None) -> Dataset:
        return self.add_rows(self._tables.as_file(rows), name, Progress(), made_from, recipe)

    def _dated(self, recipe: Recipe) -> Recipe:
        return recipe.changed(taught=taught_for(recipe, self._project.lessons.all()))

    def _opened_result(self, rows: Path, name: str, progress: Progress) -> OpenedFile:
        path = self._tables.new_folder() / name
        export_rows(rows, path, progress)
        return self.open(path)

    def renew_result(
        self, dataset: Dataset, rows: Path, made_from: Provenance, recipe: Recipe, steps: list[AnyStep]
    ) -> None:
        """Put a result that was worked out again in place of the old one, with these steps on it."""
        old = self.source(dataset)
        file = self._opened_result(rows, old.receipt.file_name, Progress())
        read = self.read(file.sheets[0]) if pq.read_metadata(rows).num_rows else self._emptied(old, file.sheets[0])
        read.columns = self._spelled_as_before(read.columns, made_from)
        version = self._version(read, steps, self._project.current(dataset).change)
        with self._storing() as blobs:
            blobs.append(self._project.blobs.put_file(self._packed(read.sheet.text)))
            source = self._stored(read, blobs[-1], blobs).changed(made_from=made_from, recipe=self._dated(recipe))
            with self._project.transaction():
                self._tables.renew(version.changed(source=self._published(source)), dataset)

    def _emptied(self, source: Source, sheet: Sheet) -> ReadTable:
        """A list of exceptions may well have none this month."""
        old = self._as_read(source, sheet)
        rows, misfits = (self._tables.as_file(pq.read_schema(path).empty_table()) for path in (old.rows, old.misfits))
        columns = [Column(name=column.name, type=column.type, distinct=0) for column in source.columns]
        receipt = source.receipt.changed(sha256=sheet.sha256, lines_in=1, rows_kept=0, misfits={}, doubts=[], notes=[])
        return ReadTable(sheet, rows, misfits, receipt, columns)

    # Another reading.

    def reread(self, dataset: Dataset, options: ReadOptions, progress: Progress | None = None) -> Draft:
        source = self.source(dataset)
        if not source.text:
            raise BadInput("This table was shared without the text of its file, so it cannot be read another way.")
        packed = self._tables.unpacked(source.text)
        parts = source.parts or [Part(receipt=source.receipt, packed_bytes=packed.stat().st_size)]
        reads = []
        with pa.OSFile(str(packed)) as texts:
            for part, its_options in zip(parts, options_of_parts(source.receipt, source.parts, options), strict=True):
                path = self._tables.new_folder() / "text"
                with pa.input_stream(texts.read_buffer(part.packed_bytes), "zstd") as text, path.open("wb") as file:
                    shutil.copyfileobj(text, file, 1 << 22)
                try:
                    receipt = part.receipt
                    reads.append(
                        self.read(Sheet(dataset.name, receipt.file_name, receipt.sha256, path, its_options), progress)
                    )
                finally:
                    path.unlink()
        read = reads[0]
        parts = [part.changed(receipt=each.receipt) for part, each in zip(source.parts, reads, strict=False)]
        engine, new_folder = self._tables.engine, self._tables.new_folder
        for part, later in zip(parts[1:], reads[1:], strict=True):
            left_out = overlap_of(engine, read, later, new_folder()) if part.skips_repeats else None
            left_out = left_out and replace(left_out, takes_dates=part.takes_dates)
            read = stacked(engine, read, later, left_out, new_folder())
        draft = self.draft([dataset], named_after(read, parts) if parts else read, "Change how the file is read")
        return replace(draft, again=source, parts=parts)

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

    # A later file.

    def read_like(self, source: Source, path: Path, progress: Progress | None = None) -> ReadTable:
        """A new file of the same kind as `source`. From a workbook, the sheet with the most columns in common."""
        expected = source.receipt.readings
        self._tables.files_read.add(path.resolve())
        file = self.open(path)
        sheets = [like_before(sheet, source.latest_file, expected) for sheet in file.sheets]
        best, _ = max(sheets, key=lambda each: (len(set(each[1]) & set(expected)), bool(each[1])))
        weakref.finalize(best, lambda _: None, file)  # Its text lasts as long as the sheet does.
        return self.read(best, progress)

    def overlap(self, source: Source, read: ReadTable) -> Overlap:
        return overlap_of(self._tables.engine, self._as_read(source, read.sheet), read, self._tables.new_folder())

    def appended(self, datasets: list[Dataset], read: ReadTable, left_out: Overlap | None) -> Draft:
        source = self.source(datasets[0])
        old = self._as_read(source, read.sheet)
        packed = self._packed(read.sheet.text)
        length = self._tables.unpacked(source.text).stat().st_size if source.text else 0
        parts = [
            *(source.parts or [Part(receipt=source.receipt, packed_bytes=length)]),
            Part(
                receipt=read.receipt,
                packed_bytes=packed.stat().st_size,
                skips_repeats=bool(left_out and (left_out.repeats or left_out.takes_dates)),
                takes_dates=bool(left_out and left_out.takes_dates),
            ),
        ]
        whole = named_after(stacked(self._tables.engine, old, read, left_out, self._tables.new_folder()), parts)
        draft = self.draft(datasets, whole, f"Append {read.receipt.file}")
        return replace(draft, below=source, parts=parts, packed=packed)

    def _as_read(self, source: Source, sheet: Sheet) -> ReadTable:
        rows, misfits = map(self._tables.unpacked, (source.rows, source.misfits))
        return ReadTable(sheet, rows, misfits, source.receipt, source.columns)

    # Storing a draft.

    def source(self, dataset: Dataset) -> Source:
        return self._project.sources[self._project.current(dataset).source]

    def draft(self, datasets: list[Dataset], read: ReadTable, change: str) -> Draft:
        """For tables that share a source."""
        before = [(dataset, self._project.current(dataset)) for dataset in datasets]
        return Draft(read, [Change(each, old, self._version(read, old.steps, change)) for each, old in before])

    def _version(self, read: ReadTable, steps: list[AnyStep], change: str) -> Version:
        rows = self._tables.after(read.rows, steps)
        columns = self._tables.profiled(rows, read.columns, steps)
        return Version(source=0, steps=steps, columns=columns, rows=len(Pages(rows)), change=change)

    def accept(self, draft: Draft) -> Dataset:
        """Store it, and refresh all that was made from its table."""
        stored = self.store([draft])[0]
        self._tables.changed()
        return self._project.datasets[stored.id]

    def store(self, drafts: list[Draft]) -> list[Dataset]:
        """All of them, or none."""
        with self._storing() as blobs:
            sources = [self._source_of(draft, blobs) for draft in drafts]
            with self._project.transaction():
                ids = list(map(self._published, sources))
                return [
                    self._tables.publish(change.version.changed(source=id), change.dataset)
                    for draft, id in zip(drafts, ids, strict=True)
                    for change in draft.changes
                ]

    def _source_of(self, draft: Draft, blobs: list[str]) -> Source:
        if again := draft.again:
            source = self._stored(draft.read, again.text, blobs)
            return source.changed(made_from=again.made_from, recipe=again.recipe, parts=draft.parts)
        text = ""
        if not draft.below or draft.below.text:
            packed = draft.packed or self._packed(draft.read.sheet.text)
            if draft.below:
                packed = self._one_after_another(self._tables.unpacked(draft.below.text), packed)
            blobs.append(text := self._project.blobs.put_file(packed))
        return self._stored(draft.read, text, blobs).changed(parts=draft.parts)

    def _one_after_another(self, first: Path, second: Path) -> Path:
        path = self._tables.new_folder() / "text.zst"
        with writing_scratch():
            shutil.copyfile(first, path)
            with path.open("ab") as whole, second.open("rb") as rest:
                shutil.copyfileobj(rest, whole)
        return path

    def _packed(self, text: Path) -> Path:
        path = self._tables.new_folder() / "text.zst"
        with writing_scratch(), text.open("rb") as plain, path.open("wb") as packed:
            shutil.copyfileobj(PackedText(plain), packed)
        return path

    def _stored(self, read: ReadTable, text: str, blobs: list[str], ahead: dict[Path, str] | None = None) -> Source:
        """`ahead` has the blobs of files that are stored already."""
        ids = dict(ahead or {})
        for path in (read.rows, read.misfits):
            if path not in ids:
                ids[path] = self._project.blobs.put_file(path)
                blobs.append(ids[path])
            self._tables.unpacked(ids[path], known=path)
        return Source(
            receipt=read.receipt, columns=read.columns, text=text, rows=ids[read.rows], misfits=ids[read.misfits]
        )

    def _published(self, source: Source) -> int:
        self._project.blobs.publish(source.text, source.rows, source.misfits)
        return self._project.sources.add(source).id
