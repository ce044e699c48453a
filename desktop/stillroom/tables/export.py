"""Rows to CSV, XLSX or Parquet. In no format does text become a formula."""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv
import pyarrow.parquet as pq

from stillroom.core.errors import BadInput
from stillroom.core.outputs import Sources, check_output, writing_output
from stillroom.core.progress import Progress
from stillroom.core.wording import unused_name
from stillroom.tables.records import LINE

SHEET_ROWS = 1_048_575
CELL_CHARACTERS = 32_767
Batches = Iterator[pa.RecordBatch]


def export_rows(rows: Path, out: Path, progress: Progress, sources: Sources = ()) -> None:
    write = WRITERS.get(out.suffix.lower())
    if not write:
        check_output(out)  # That it is a project matters more than its suffix.
        raise BadInput(f"Tables are saved as .csv, .xlsx or .parquet, and {out.name} is none of these.")
    with pq.ParquetFile(rows) as file:
        schema = pa.schema(field for field in file.schema_arrow if field.name != LINE)
        if write is _workbook and file.metadata.num_rows > SHEET_ROWS:
            raise BadInput(f"A worksheet holds {SHEET_ROWS:,} rows, and this table has more. Save it as CSV.")

        def batches() -> Batches:
            for number, batch in enumerate(file.iter_batches(16_384)):
                progress(f"Saving {out.name}", number * 16_384 / file.metadata.num_rows)
                yield batch.select(schema.names)

        with writing_output(out, sources) as partial:
            write(batches(), schema, partial)


def defused(texts: pa.Array) -> pa.Array:
    """An apostrophe before whatever a spreadsheet would run. A signed number is no formula."""
    risky = pc.and_not(
        pc.match_substring_regex(texts, r"^(?:\s*[-=+@].|[\t\r])"),
        pc.match_substring_regex(texts, r"^[-+][\d.,]+(?:[eE][-+]?\d+)?%?$"),
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", texts, ""), texts)


def _csv(batches: Batches, schema: pa.Schema, path: Path) -> None:
    def as_text(column: pa.Array) -> pa.Array:
        if pa.types.is_timestamp(column.type):
            return pc.replace_substring(column.cast(pa.string()), ".000000", "")
        return defused(column.cast(pa.string())) if column.type in (pa.string(), pa.large_string()) else column

    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Without the mark, Excel assumes a local encoding.
        csv.writer(file, lineterminator="\n").writerow(defused(pa.array(schema.names)).to_pylist())
    with path.open("ab") as binary:
        for batch in batches:
            texts = pa.record_batch(list(map(as_text, batch.columns)), names=schema.names)
            # Arrow quotes all text or none, and a row that is one empty cell would be an empty line.
            needs_quotes = len(schema) == 1 or any(
                pc.any(pc.match_substring_regex(column, '[",\r\n]')).as_py()
                for column in texts.columns
                if column.type == pa.string()
            )
            pacsv.write_csv(
                texts,
                binary,
                pacsv.WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none"),
            )


def _workbook(batches: Batches, schema: pa.Schema, path: Path) -> None:
    write_workbook(
        [
            (
                "Sheet1",
                schema.names,
                (row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True)),
            )
        ],
        path,
    )


def write_workbook(sheets: Iterable[tuple[str, list[str], Iterable[Sequence[Any]]]], path: Path) -> None:
    """Each sheet's title, column names and rows."""
    import xlsxwriter

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    packed = io.BytesIO()  # A zip file that fails on disk prints a traceback when it is collected.
    with (
        # XlsxWriter leaves its temporary files behind when it fails.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        xlsxwriter.Workbook(packed, options | {"tmpdir": folder}) as book,
    ):
        styles = {
            kind: book.add_format({"num_format": code})
            for kind, code in ((date, "yyyy-mm-dd"), (datetime, "yyyy-mm-dd hh:mm:ss"))
        }
        bold = book.add_format({"bold": True})
        for title, names, rows in sheets:
            sheet = book.add_worksheet(
                unused_name(re.sub(r"[][:*?/\\']", " ", title)[:27].strip() or "Sheet", book.sheetnames)
            )
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(names) - 1, 18)
            for number, row in enumerate(chain([names], rows)):
                for column, value in enumerate(row):
                    _put(sheet, number, column, value, styles.get(type(value)) if number else bold)
    path.write_bytes(packed.getbuffer())


def _put(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    # Excel has no dates before 1900, and keeps 15 digits.
    if (isinstance(value, date) and value.year <= 1900) or (isinstance(value, int) and abs(value) >= 10**15):
        value = str(value)
    if isinstance(value, str):
        if len(value) > CELL_CHARACTERS:
            raise BadInput(f"Row {row:,} has text that is too long for a worksheet’s cell. Save it as CSV.")
        sheet.write_string(row, column, value, style)  # write() would still run {=...} as a formula.
    elif value is not None:
        sheet.write(row, column, value, style)


def _parquet(batches: Batches, schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


WRITERS: dict[str, Callable[[Batches, pa.Schema, Path], None]] = {
    ".csv": _csv,
    ".xlsx": _workbook,
    ".parquet": _parquet,
}
