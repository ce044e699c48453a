"""Files whose columns declare their types."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as pacsv
import pyarrow.parquet as pq

from stillroom.tables.profile import column_type
from stillroom.tables.reading import limits
from stillroom.tables.reading.written import DECLARED, Found, cell_text, new_file
from stillroom.tables.records import Reading, ReadOptions


def _from_arrow(batches: Iterable[pa.RecordBatch], schema: pa.Schema, folder: Path) -> tuple[Path, ReadOptions]:
    def as_text(column: pa.Array) -> pa.Array:
        kind = column.type
        if pa.types.is_nested(kind) or pa.types.is_binary(kind) or isinstance(kind, pa.BaseExtensionType):
            return pa.array([cell_text(value) for value in column.to_pylist()], pa.string())
        if pa.types.is_duration(kind):
            column = column.cast(pa.duration("us"), safe=False)
            return pa.array([cell_text(value) for value in column.to_pylist()], pa.string())
        if pa.types.is_timestamp(kind):
            column = column.cast(pa.timestamp("us", kind.tz), safe=False)
        return column.cast(pa.string())

    path = new_file(folder)
    texts = pa.schema([(name, pa.string()) for name in schema.names])
    with pacsv.CSVWriter(path, texts) as writer:
        for batch in batches:
            writer.write(pa.record_batch([as_text(column) for column in batch.columns], schema=texts))
    # A decimal may have more digits than a number can hold, so it is judged by its values.
    readings = {
        field.name: Reading(type=column_type(field.type), spelling=("false", "true"))
        for field in schema
        if not pa.types.is_decimal(field.type) and field.type != pa.uint64()
    }
    return path, DECLARED.changed(readings=readings, decimal=".")


def parquet(path: Path, folder: Path) -> Found:
    with pq.ParquetFile(path) as file:
        limits.check_width(path.name, len(file.schema_arrow))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_size(f"{path.name}, unpacked,", sum(group.total_byte_size for group in groups))
        yield path.stem, *_from_arrow(file.iter_batches(), file.schema_arrow, folder)
