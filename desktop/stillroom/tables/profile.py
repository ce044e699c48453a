"""What each column holds, at a glance. A long column is read in pieces, so it is never in memory whole."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stillroom.core.clock import duration_text
from stillroom.tables.records import CLOCKED, LINE, NUMERIC, TEMPORAL, Column, ColumnType

DURATION = pa.decimal128(18, 7)
"""Durations are stored in seconds. No other column has this type, so it tells them apart through any step."""
BARS = 16
COMMON = 12
ALWAYS_COUNTED = 100_000
"""Distinct values are counted in columns up to this long, and in longer ones whose values repeat."""
SAMPLED = 20_000
PIECE_ROWS = 1 << 17
MOST_HELD_BYTES = 32 << 20
"""A column of up to this size is read once and held. A larger one is read for each look at it."""


def column_type(kind: pa.DataType) -> ColumnType:
    if kind == DURATION or pa.types.is_duration(kind) or pa.types.is_interval(kind):
        return "duration"
    if pa.types.is_time(kind):
        return "time"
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
    """Numbers as they are, dates as seconds since 1970, times as seconds since midnight, and NaN for a gap."""
    if pa.types.is_time(values.type):
        return as_floats(values.cast(pa.time64("us")).cast(pa.int64())) / 1e6
    if values.type == DURATION:
        return values.cast(pa.float64()).to_numpy(zero_copy_only=False).round(6)
    if column_type(values.type) in TEMPORAL:
        return as_floats(values.cast(pa.timestamp("us")).cast(pa.int64())) / 1e6
    return values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def in_seconds(table: pa.Table) -> pa.Table:
    """With its durations and times of day as plain numbers."""
    for place, field in enumerate(table.schema):
        if column_type(field.type) in CLOCKED:
            table = table.set_column(place, field.name, pa.array(as_floats(table[place]), from_pandas=True))
    return table


def as_texts(values: pa.Array) -> pa.Array:
    """Each value in full, as it can be read again."""
    if values.type == DURATION:
        return pa.array([None if np.isnan(each) else duration_text(each) for each in as_floats(values)], pa.string())
    texts = values.cast(pa.string())
    return pc.replace_substring(texts, ".000000", "") if pa.types.is_time(values.type) else texts


def profile_columns(path: Path) -> list[Column]:
    metadata = pq.read_metadata(path)
    schema = metadata.schema.to_arrow_schema()
    fields = [field for field in schema if field.name != LINE]
    texts = [field.name for field in fields if field.type == pa.string()]
    coded = [name for name in texts if _is_stored_as_codes(metadata, schema.get_field_index(name))]
    waiting = iter(fields)

    def profile_some() -> list[Column]:
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=coded, pre_buffer=False) as file:
            return [_profile(field, Pieces(file, field.name), metadata.num_rows) for field in waiting]

    with ThreadPoolExecutor(2) as pool:
        halves = [pool.submit(profile_some) for _ in range(2)]
        profiles = {column.name: column for half in halves for column in half.result()}
    return [profiles[field.name] for field in fields]


def _is_stored_as_codes(metadata: pq.FileMetaData, position: int) -> bool:
    return bool(metadata.num_row_groups and metadata.row_group(0).column(position).has_dictionary_page)


class Pieces:
    """A column of a Parquet file, to be gone through as often as is needed."""

    def __init__(self, file: pq.ParquetFile, name: str) -> None:
        self._file = file
        self._position = file.reader.column_name_idx(name)
        metadata = file.metadata
        self._groups = range(metadata.num_row_groups)
        stored = sum(metadata.row_group(group).column(self._position).total_uncompressed_size for group in self._groups)
        self._held = list(self._read()) if max(stored, 8 * metadata.num_rows) <= MOST_HELD_BYTES else None

    def __iter__(self) -> Iterator[pa.Array]:
        return self._read() if self._held is None else iter(self._held)

    def _read(self) -> Iterator[pa.Array]:
        if self._groups:
            for batch in self._file.reader.iter_batches(PIECE_ROWS, self._groups, [self._position], use_threads=False):
                yield batch.column(0)


def read_column(file: pq.ParquetFile, name: str) -> pa.ChunkedArray:
    # By position: Arrow would take the dots in a name for a path into nested data.
    position = file.reader.column_name_idx(name)
    return file.reader.read_all([position], use_threads=False).column(0)


def _profile(field: pa.Field, pieces: Pieces, rows: int) -> Column:
    kind = column_type(field.type)
    has_range = kind not in ("text", "boolean")
    missing = 0
    samples = []
    spans = []
    for piece in pieces:
        missing += piece.null_count
        if values := piece.drop_null():
            step = max(len(values) * rows // (len(piece) * SAMPLED), 1)
            samples.append(values.take(np.arange(0, len(values), step)).cast(field.type))
            if has_range and len(numbers := _finite(as_floats(values))):
                with np.errstate(over="ignore", invalid="ignore"):
                    spans.append((float(numbers.min()), float(numbers.max()), float(numbers.sum())))
    column = Column(name=field.name, type=kind, missing=missing)
    if missing == rows:
        return column.changed(distinct=0)

    sample = pa.chunked_array(samples)
    tally = None
    if rows - missing <= ALWAYS_COUNTED or pc.count_distinct(sample).as_py() < len(sample) / 2:
        tally = _tally(pieces)
        common = _commonest(*tally)
        column = column.changed(distinct=len(tally[0]), common=common, histogram=[count for _, count in common])
    if not spans:
        return column

    lows, highs, totals = zip(*spans, strict=True)
    low = min(lows)
    high = max(highs)
    total = sum(totals)
    bars = int(min(high - low + 1, BARS)) if kind == "integer" else BARS
    counted = [tally] if tally else ((piece, None) for piece in pieces)
    histogram = np.sum([_histogram(values, counts, low, high, bars) for values, counts in counted], axis=0)
    has_total = kind in (*NUMERIC, "duration") and np.isfinite(total)
    return column.changed(low=low, high=high, histogram=histogram.tolist(), total=total if has_total else None)


def _finite(numbers: np.ndarray) -> np.ndarray:
    """A formula may overflow."""
    is_finite = np.isfinite(numbers)
    return numbers if is_finite.all() else numbers[is_finite]


def _histogram(values: pa.Array, counts: np.ndarray | None, low: float, high: float, bars: int) -> np.ndarray:
    numbers = as_floats(values)
    if counts is not None:
        counts = counts[np.isfinite(numbers)]
    # By halves, as the whole span from -1e308 to 1e308 is more than a number can hold.
    positions = _finite(numbers) * 0.5
    positions -= low / 2
    positions /= high / 2 - low / 2 or 1
    positions *= bars
    heights = np.bincount(positions.astype(np.intp), counts, minlength=bars + 1).astype(np.int64)
    heights[bars - 1] += heights[bars]  # The highest value belongs to the last bar.
    return heights[:bars]


Tally = tuple[pa.Array, np.ndarray]
"""Different values, and how often each occurs."""


def _tally(pieces: Iterable[pa.Array]) -> Tally:
    tallies: list[Tally] = []
    for piece in pieces:
        values = piece.drop_null()
        if pa.types.is_dictionary(values.type):
            counts = np.bincount(values.indices.to_numpy(), minlength=len(values.dictionary))
            tallies.append((values.dictionary.filter(counts > 0), counts[counts > 0]))
        else:
            different, counts = pc.value_counts(values).flatten()
            tallies.append((different, counts.to_numpy()))
        if sum(len(counts) for _, counts in tallies) > 2 * len(tallies[0][1]) + 4 * PIECE_ROWS:
            tallies = [_merged(tallies)]
    return _merged(tallies)


def _merged(tallies: list[Tally]) -> Tally:
    if len(tallies) == 1:
        return tallies[0]
    values, counts = zip(*tallies, strict=True)
    coded = pa.concat_arrays(values).dictionary_encode()
    return coded.dictionary, np.bincount(coded.indices.to_numpy(), np.concatenate(counts)).astype(np.int64)


def _commonest(values: pa.Array, counts: np.ndarray) -> list[tuple[str, int]]:
    top = pc.select_k_unstable(pa.array(counts), COMMON, [("counts", "descending")]).to_numpy()
    common = sorted(zip(as_texts(values.take(top)).to_pylist(), counts[top].tolist(), strict=True))
    return sorted(((text[:200], count) for text, count in common), key=lambda pair: -pair[1])
