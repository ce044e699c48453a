"""Files whose columns declare their types."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as pacsv
import pyarrow.parquet as pq

from stillroom.tables.profile import column_type
from stillroom.tables.reading import limits
from stillroom.tables.reading.written import DECLARED, Found, cell_text, new_file
from stillroom.tables.records import TYPES_ARE_SETTLED, Reading, ReadOptions


def _is_binary(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind)


def _is_typed_text(kind: pa.DataType) -> bool:
    """Whether a person or a program wrote its cells, as opposed to our spelling out a list or bytes."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _from_arrow(batches: Iterable[pa.RecordBatch], schema: pa.Schema, folder: Path) -> tuple[Path, ReadOptions]:
    def as_text(column: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        kind = column.type
        if pa.types.is_nested(kind) or _is_binary(kind) or isinstance(kind, pa.BaseExtensionType):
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
    is_ours = TYPES_ARE_SETTLED in (schema.metadata or {})
    typed_text = [field.name for field in schema if _is_typed_text(field.type) and not is_ours]
    # A decimal may have more digits than a number can hold, so it is judged by its values.
    readings = {
        field.name: Reading(type=column_type(field.type), spelling=("false", "true"))
        for field in schema
        if not pa.types.is_decimal(field.type) and field.type != pa.uint64() and field.name not in typed_text
    }
    return path, DECLARED.changed(readings=readings, declared_text=typed_text, decimal=".")


def parquet(path: Path, folder: Path) -> Found:
    with pq.ParquetFile(path) as file:
        limits.check_width(path.name, len(file.schema_arrow))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_size(f"{path.name}, unpacked,", sum(group.total_byte_size for group in groups))
        yield path.stem, *_from_arrow(file.iter_batches(), file.schema_arrow, folder)
