"""Bringing files in, reading them another way, and replacing a table's source. These calls block."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.wording import named, quoted
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Source, Version
from stillroom.tables.reading.formats import is_table_file, unpack
from stillroom.tables.reading.layout import NotATable
from stillroom.tables.reading.reader import ReadTable, Sheet, read_sheet
from stillroom.tables.records import TYPE_NAMES, Column, Reading, ReadOptions
from stillroom.tables.view import Pages
from stillroom.workspace.tables import Tables


@dataclass
class Draft:
    """A table as it would be with another source or reading, after its steps. Nothing is stored yet."""

    dataset: Dataset
    read: ReadTable
    version: Version
    text_blob: str = ""


class Imports:
    def __init__(self, project: Project, tables: Tables) -> None:
        self._project, self._tables = project, tables

    def add(
        self, paths: list[Path], options: ReadOptions | None = None, progress: Progress | None = None
    ) -> list[Dataset]:
        """Every table in these files and folders, or none of them."""
        project, progress, blobs = self._project, progress or Progress(), list[str]()
        project.blobs.clear_abandoned()
        folder, found = self._tables.new_folder(), []
        try:
            for path in _files(paths):
                progress(f"Opening {path.name}")
                for sheet in unpack(path, folder, options or ReadOptions()):
                    with ThreadPoolExecutor(1) as pool:
                        packed = pool.submit(self._packed, sheet.text)
                        try:
                            read = read_sheet(sheet, self._tables.new_folder(), progress)
                        except NotATable as error:
                            if sheet.text in paths:
                                raise
                            refusal = error  # A read-me beside the tables in a folder or an archive.
                            continue
                    progress(f"Storing {sheet.name}")
                    blobs.append(project.blobs.put_file(packed.result()))
                    found.append((read, self._stored(read, blobs[-1], blobs)))
            if not found:
                raise refusal
            with project.transaction():
                return [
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
            project.blobs.delete(*blobs)
            raise
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def paste(self, text: str) -> list[Dataset]:
        """Cells copied from a spreadsheet."""
        path = self._tables.new_folder() / "Pasted cells.tsv"
        path.write_text(text, "utf-8", "replace", newline="")
        return self.add([path], ReadOptions(encoding="utf-8", separator="\t" if "\t" in text else None))

    def add_rows(self, rows: Path, name: str, progress: Progress) -> Dataset:
        """A result, as a table of its own."""
        path = self._tables.new_folder() / f"{name}.parquet"
        self._tables.export(rows, path, progress)
        return self.add([path], progress=progress)[0]

    def reread(self, dataset: Dataset, options: ReadOptions, progress: Progress | None = None) -> Draft:
        source = self.source(dataset)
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
        options = self.source(dataset).receipt.options
        return self.accept(
            self.reread(dataset, options.changed(readings=options.readings | {column: reading}), progress)
        )

    def read_like(self, source: Source, path: Path, progress: Progress | None = None) -> ReadTable:
        """A new file of the same kind as `source`. From a workbook, the sheet with the most columns in common."""
        expected, failures, reads = source.receipt.readings, [], []
        for sheet in unpack(path, self._tables.new_folder(), ReadOptions()):
            sheet.options = sheet.options.changed(expected=expected, readings={})
            try:
                reads.append(read_sheet(sheet, self._tables.new_folder(), progress))
            except BadInput as error:
                failures.append(error)
        if not reads:
            raise failures[0]
        return max(reads, key=lambda read: len(set(read.receipt.readings) & set(expected)))

    def replace_source(self, dataset: Dataset, path: Path, progress: Progress | None = None) -> Draft:
        return self._draft(
            dataset, self.read_like(self.source(dataset), path, progress), f"Replace the source with {path.name}"
        )

    def accept(self, draft: Draft) -> Dataset:
        text = draft.text_blob or self._project.blobs.put_file(self._packed(draft.read.sheet.text))
        source = self._stored(draft.read, text, [])
        with self._project.transaction():
            return self._publish(source, draft.version, draft.dataset)

    def source(self, dataset: Dataset) -> Source:
        return self._project.sources[self._project.versions[dataset.version].source]

    def _draft(self, dataset: Dataset, read: ReadTable, change: str, text_blob: str = "") -> Draft:
        steps = self._project.versions[dataset.version].steps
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
        with text.open("rb") as plain, path.open("wb") as packed:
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


def _files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = sorted(p for p in path.rglob("*") if p.is_file() and is_table_file(p)) if path.is_dir() else [path]
        if not inside:
            raise BadInput(f"The folder {path} holds no table.")
        files += inside
    return files


def differences(old: Version, new: Version) -> list[str]:
    """What changed in rows, columns and totals."""
    lines = [f"Rows: {old.rows:,} before, {new.rows:,} now."]
    for label, names in (
        ("New columns", set(new.names) - set(old.names)),
        ("Columns gone", set(old.names) - set(new.names)),
    ):
        lines += [f"{label}: {named(sorted(names), 12)}."] * bool(names)
    shared: list[tuple[Column, Column]] = [
        (old.column(name), new.column(name)) for name in new.names if name in old.names
    ]
    for before, now in shared:
        if before.total is not None and now.total is not None:
            lines += [f"Total of {quoted(now.name)}: {before.total:,.2f} before, {now.total:,.2f} now."] * (
                before.total != now.total
            )
        elif before.type != now.type:
            lines.append(
                f"{quoted(now.name)}: {TYPE_NAMES[before.type].lower()} before, {TYPE_NAMES[now.type].lower()} now."
            )
    return lines
