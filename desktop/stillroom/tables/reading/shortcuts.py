"""Quick ways through the commonest kinds of column. Each gives what `convert.py` would, or leaves the column to it."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.tables.reading.cell_bytes import CellBytes
from stillroom.tables.reading.convert import ARROW_TYPES, MISSING_IN_TEXT, MOST_DIGITS, convert, without_marks
from stillroom.tables.records import NUMERIC, Reading

CLOCK = re.compile(r"(?<= )\d?\d:\d\d(?P<seconds>:\d\d)?(?P<half> ?[AP]M)?$", re.IGNORECASE)
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
FEW_CELLS = 2_000
"""A shorter column has nothing to gain."""


def read_cells(texts: pa.Array, reading: Reading) -> tuple[pa.Array, pa.Array]:
    """The trimmed texts with null for each mark of a missing value, and their values."""
    is_usual = reading == Reading(
        type=reading.type, order=reading.order, last_year=reading.last_year, missing=reading.missing
    )
    if len(texts) < FEW_CELLS or not is_usual:
        present = without_marks(texts, reading)
        return present, convert(present, reading)
    if reading.type == "text" and CellBytes(texts).lengths().min() > max(map(len, _marks_in_text(reading))):
        return texts, texts
    if reading.type in NUMERIC and not reading.missing and (found := _plain_numbers(texts, reading)):
        return found
    present = without_marks(texts, reading)
    values = _days_and_clocks(present, reading) if reading.type == "datetime" else None
    return present, convert(present, reading) if values is None else values


def _marks_in_text(reading: Reading) -> list[bytes]:
    return [mark.encode() for mark in MISSING_IN_TEXT + reading.missing]


def _plain_numbers(texts: pa.Array, reading: Reading) -> tuple[pa.Array, pa.Array] | None:
    """Where each cell is empty, or is digits with at most a minus sign and a point."""
    cells = CellBytes(texts)
    if not ord("-") <= cells.lowest() <= cells.highest() <= ord("9"):
        return None
    lengths = cells.lengths()
    zeros = np.flatnonzero((cells.at(cells.starts) == ord("0")) & (lengths > 1))
    if (cells.at(cells.starts[zeros] + 1) != ord(".")).any():  # 007 is a code.
        return None
    present = texts
    if not lengths.all():
        filled = pa.py_buffer(np.packbits(lengths > 0, bitorder="little"))
        bounds = pa.py_buffer(np.append(cells.starts, cells.ends[-1]))
        present = pa.StringArray.from_buffers(len(texts), bounds, pa.py_buffer(cells.all), filled)
    try:
        pc.cast(present[:64], ARROW_TYPES[reading.type])  # A failing cast is slow, so fail on a few.
        values = pc.cast(present, ARROW_TYPES[reading.type])
    except pa.ArrowInvalid:
        return None
    if lengths.max() > MOST_DIGITS and pc.max(pc.abs(values)).as_py() >= 10**MOST_DIGITS:
        return None
    return present, values


def _days_and_clocks(present: pa.Array, reading: Reading) -> pa.Array | None:
    """Times such as 01/15/2024 08:30:00 PM seldom repeat, but their days do. Each day is read once, as usual."""
    texts = present.drop_null()
    if not len(texts) or ISO_DAY.match(texts[0].as_py()) or not (parts := _split_at_clock(texts)):
        return None
    days, seconds = parts
    midnights = convert(pc.binary_join_element_wise(days.dictionary, "00:00", ""), reading)
    values = pc.add(midnights.take(days.indices), pa.array(seconds.astype("timedelta64[s]")))
    if not present.null_count:
        return values
    return pc.replace_with_mask(pa.nulls(len(present), values.type), pc.is_valid(present), values)


def count_spellings(texts: pa.Array, reading: Reading) -> pa.Table:
    """Different texts and their counts. Of times that are all written alike, one stands for all those of its day."""
    if reading.type != "datetime" or len(texts) < FEW_CELLS:
        return pa.Table.from_struct_array(pc.value_counts(texts))
    is_present = pc.is_valid(without_marks(texts, reading))
    times = texts.filter(is_present)
    if not len(times) or not (parts := _split_at_clock(times)):
        return pa.Table.from_struct_array(pc.value_counts(texts))
    days, seconds = parts
    day_of_each = days.indices.to_numpy()
    chosen = np.zeros(len(days.dictionary), np.intp)
    chosen[day_of_each] = np.arange(len(times))
    chosen[day_of_each[seconds > 0]] = np.flatnonzero(seconds)  # Midnights alone would pass for dates.
    by_day = pa.table({"values": times.take(chosen), "counts": np.bincount(day_of_each).astype(np.int64)})
    marks = pa.Table.from_struct_array(pc.value_counts(texts.filter(pc.invert(is_present))))
    return pa.concat_tables([by_day, marks])


def _split_at_clock(texts: pa.Array) -> tuple[pa.DictionaryArray, np.ndarray] | None:
    """What comes before each cell's time, and its seconds since midnight."""
    first = CLOCK.search(texts[0].as_py())
    cells = CellBytes(texts)
    clocks = _clocks(cells, has_seconds=bool(first["seconds"]), half=first["half"] or "") if first else None
    if clocks is None:
        return None
    clock_starts, seconds = clocks
    bounds = np.append(np.column_stack([cells.starts, clock_starts]), cells.ends[-1]).astype(np.int32)
    days_and_clocks = pa.StringArray.from_buffers(2 * len(texts), pa.py_buffer(bounds), pa.py_buffer(cells.all))
    return days_and_clocks.take(np.arange(0, len(days_and_clocks), 2)).dictionary_encode(), seconds


def _clocks(cells: CellBytes, has_seconds: bool, half: str) -> tuple[np.ndarray, np.ndarray] | None:
    """Where each cell's time starts, and its seconds since midnight. None unless all end as the first cell does."""
    end = cells.ends.astype(np.intp)
    fits = np.ones(len(end), bool)
    afternoon = np.zeros(len(end), bool)
    if half:
        letter = cells.at(end - 2) | 0x20  # In lower case.
        afternoon = letter == ord("p")
        fits &= (afternoon | (letter == ord("a"))) & (cells.at(end - 1) | 0x20 == ord("m"))
        end -= len(half)
        if half.startswith(" "):
            fits &= cells.at(end) == ord(" ")
    seconds = np.zeros(len(end), np.int32)
    for unit in (1, 60) if has_seconds else (60,):
        tens = _digits(cells, end - 2)
        ones = _digits(cells, end - 1)
        fits &= (cells.at(end - 3) == ord(":")) & (tens <= 5) & (ones <= 9)
        seconds += (tens * 10 + ones).astype(np.int32) * unit
        end -= 3
    tens = _digits(cells, end - 2)
    ones = _digits(cells, end - 1)
    has_tens = tens <= 9
    hours = (tens * has_tens * 10 + ones).astype(np.int32)
    start = end - 1 - has_tens
    fits &= (ones <= 9) & (hours < (13 if half else 24)) & (cells.at(start - 1) == ord(" ")) & (start > cells.starts)
    if half:
        hours = hours % 12 + 12 * afternoon
    return (start, hours * 3600 + seconds) if fits.all() else None


def _digits(cells: CellBytes, positions: np.ndarray) -> np.ndarray:
    """Any other byte gives more than 9."""
    return cells.at(positions) - np.uint8(ord("0"))
