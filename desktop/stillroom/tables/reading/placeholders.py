"""Spikes at values such as 999, -1 or 1900-01-01, which often stand for "unknown"."""

from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from stillroom.core.wording import counted, quoted
from stillroom.tables.profile import as_floats, read_column
from stillroom.tables.records import NUMERIC, TEMPORAL, Column, Doubt, Reading

NUMBERS = {-1, -9, -99, -999, -9999, -99999, 99, 999, 9999, 99999, 999999}
DAYS = [date(1, 1, 1), date(1753, 1, 1), date(1899, 12, 30), date(1900, 1, 1), date(1970, 1, 1), date(9999, 12, 31)]
SECONDS = {datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp(): day for day in DAYS}


def is_placeholder(values: np.ndarray, value: float) -> bool:
    """Say whether `value` stands for a gap: it repeats, and the others are far from it or of another sign."""
    others = values[(values != value) & ~np.isnan(values)]
    if np.sum(values == value) < 3 or len(others) < 3:
        return False
    low = others.min()
    high = others.max()
    # -1, 0, 1 is a scale; -1 among ages is not.
    return bool(
        max(low - value, value - high) > max((high - low) / 2, 1)
        or (value in NUMBERS and value < 0 <= low and high > 3)
    )


def _is_usual_placeholder(column: Column, value: float) -> bool:
    if column.type in NUMERIC:
        return value in NUMBERS
    return column.type in TEMPORAL and value in SECONDS


def placeholder_doubts(rows: Path, columns: list[Column], readings: dict[str, Reading]) -> list[Doubt]:
    doubts = []
    with pq.ParquetFile(rows) as file:
        for column in columns:
            if column.name not in readings:
                continue
            for value in {column.low, column.high}:
                if value is None or not _is_usual_placeholder(column, value):
                    continue
                values = as_floats(read_column(file, column.name))
                if is_placeholder(values, value):
                    text = SECONDS[value].isoformat() if column.type in TEMPORAL else str(int(value))
                    reading = readings[column.name]
                    times = counted(int(np.sum(values == value)), "row")
                    doubts.append(
                        Doubt(
                            column=column.name,
                            kind="placeholder",
                            question=f"{quoted(column.name)} is {text} in {times}, apart from all its other values. "
                            "Does that mean missing?",
                            chosen="A real value",
                            other="Missing",
                            alternative=reading.changed(placeholders=[*reading.placeholders, value]),
                        )
                    )
    return doubts
