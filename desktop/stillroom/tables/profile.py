"""What each column holds, at a glance. One column is in memory at a time on each thread."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stillroom.tables.records import LINE, NUMERIC, TEMPORAL, Column, ColumnType

BARS = 16
COMMON = 12
ALWAYS_COUNTED = 100_000
"""Distinct values are counted in columns up to this long, and in longer ones whose values repeat."""


def column_type(kind: pa.DataType) -> ColumnType:
    if pa.types.is_integer(kind):
        return "integer"
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "number"
    if pa.types.is_timestamp(kind):
        return "datetime"
    if pa.types.is_date(kind):
        return "date"
    if pa.types.is_boolean(kind):
        return "boolean"
    return "text"


def as_floats(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Numbers as they are, dates as seconds since 1970, and NaN for a gap."""
    if column_type(values.type) in TEMPORAL:
        return as_floats(values.cast(pa.timestamp("us")).cast(pa.int64())) / 1e6
    return values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def profile_columns(path: Path) -> list[Column]:
    metadata = pq.read_metadata(path)
    names = [name for name in metadata.schema.names if name != LINE]

    def profile_some(some: list[str]) -> list[Column]:
        with pq.ParquetFile(path, metadata=metadata) as file:
            return [_profile(name, read_column(file, name)) for name in some]

    with ThreadPoolExecutor(2) as pool:
        profiles = {
            column.name: column for half in pool.map(profile_some, (names[::2], names[1::2])) for column in half
        }
    return [profiles[name] for name in names]


def read_column(file: pq.ParquetFile, name: str) -> pa.ChunkedArray:
    # By position: Arrow would take the dots in a name for a path into nested data.
    position = file.reader.column_name_idx(name)
    return file.reader.read_all([position], use_threads=False).column(0)


def _profile(name: str, values: pa.ChunkedArray) -> Column:
    kind = column_type(values.type)
    column = Column(name=name, type=kind, missing=values.null_count)
    values = values.drop_null()
    if not len(values):
        return column.changed(distinct=0)
    if len(values) <= ALWAYS_COUNTED or _repeats(values):
        counts = pc.value_counts(values)
        top = counts.take(pc.select_k_unstable(counts.field("counts"), COMMON, [("counts", "descending")]))
        common = sorted(zip(top.field(0).cast(pa.string()).to_pylist(), top.field(1).to_pylist(), strict=True))
        common = sorted(((text[:200], count) for text, count in common), key=lambda pair: -pair[1])
        column = column.changed(distinct=len(counts), common=common, histogram=[count for _, count in common])
    if kind in ("text", "boolean"):
        return column
    numbers = as_floats(values)
    if not np.isfinite(numbers).all():  # A formula may overflow.
        numbers = numbers[np.isfinite(numbers)]
        if not len(numbers):
            return column
    low = float(numbers.min())
    high = float(numbers.max())
    bars = int(min(high - low + 1, BARS)) if kind == "integer" else BARS
    # By halves, as the whole span from -1e308 to 1e308 is more than a number can hold.
    shares = (numbers / 2 - low / 2) / (high / 2 - low / 2 or 1)
    histogram = np.bincount(np.minimum((shares * bars).astype(np.intp), bars - 1), minlength=bars).tolist()
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(numbers.sum())
    has_total = kind in NUMERIC and np.isfinite(total)
    return column.changed(low=low, high=high, histogram=histogram, total=total if has_total else None)


def _repeats(values: pa.ChunkedArray) -> bool:
    sample = values.take(np.arange(0, len(values), len(values) // 20_000))
    return pc.count_distinct(sample).as_py() < len(sample) / 2
