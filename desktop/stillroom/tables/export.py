"""Rows to CSV, XLSX or Parquet. In no format does text become a formula."""

import csv
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv
import pyarrow.parquet as pq

from stillroom.core.errors import BadInput
from stillroom.core.outputs import Sources, check_output, writing_output
from stillroom.core.progress import Progress
from stillroom.tables.profile import DURATION, as_floats, as_texts, column_type
from stillroom.tables.records import CLOCKED, LINE, TYPES_ARE_SETTLED
from stillroom.tables.sheets import SHEET_ROWS, new_workbook, put

Batches = Iterator[pa.RecordBatch]
LENGTH = pa.duration("us")
SHEET_CODES = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def export_rows(rows: Path, out: Path, progress: Progress, sources: Sources = ()) -> None:
    write = WRITERS.get(out.suffix.lower())
    if not write:
        check_output(out)  # That it is a project matters more than its suffix.
        raise BadInput(f"Tables are saved as .csv, .xlsx or .parquet, and {out.name} is none of these.")
    with pq.ParquetFile(rows) as file:
        schema = pa.schema(field for field in file.schema_arrow if field.name != LINE)
        if write is _workbook and file.metadata.num_rows >= SHEET_ROWS:
            raise BadInput(f"A worksheet holds {SHEET_ROWS - 1:,} rows, and this table has more. Save it as CSV.")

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
        if column_type(column.type) in CLOCKED:
            return as_texts(column)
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
    rows = (
        row
        for batch in _with_lengths(batches)
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
    )
    with new_workbook(path) as book:
        styles = {kind: book.add_format({"num_format": code}) for kind, code in SHEET_CODES.items()}
        bold = book.add_format({"bold": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(schema) - 1, 18)
        for number, row in enumerate(chain([schema.names], rows)):
            for column, value in enumerate(row):
                put(sheet, number, column, value, styles.get(type(value)) if number else bold)


def _parquet(batches: Batches, schema: pa.Schema, path: Path) -> None:
    schema = pa.schema(field.with_type(LENGTH) if field.type == DURATION else field for field in schema)
    with pq.ParquetWriter(path, schema.with_metadata({TYPES_ARE_SETTLED: b""}), compression="zstd") as writer:
        for batch in _with_lengths(batches):
            writer.write_batch(batch)


def _with_lengths(batches: Batches) -> Batches:
    """With durations in the type that other programs know them by."""
    for batch in batches:
        for place, field in enumerate(batch.schema):
            if field.type == DURATION:
                microseconds = pa.array((as_floats(batch.column(place)) * 1e6).round(), from_pandas=True)
                batch = batch.set_column(place, field.name, microseconds.cast(pa.int64()).cast(LENGTH))
        yield batch


WRITERS: dict[str, Callable[[Batches, pa.Schema, Path], None]] = {
    ".csv": _csv,
    ".xlsx": _workbook,
    ".parquet": _parquet,
}
