"""How new rows differ from those that a profile was made of."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.wording import measured, percent, quoted
from stillroom.tables.records import NUMERIC, Column

FEWEST_ROWS = 30
NOTABLE = 0.15
"""A difference is told where so large a share of rows has moved, beyond what chance gives."""


def drift(column: Column, rows: int, values: pa.ChunkedArray) -> Iterator[str]:
    """`column` is the profile of `rows` rows."""
    if len(values) < FEWEST_ROWS or not rows:
        return
    name = quoted(column.name)
    filled = values.drop_null()
    gaps = values.null_count / len(values)
    if gaps - column.missing / rows > NOTABLE + len(values) ** -0.5:
        yield f"{name} is missing in {percent(gaps)} of rows, and was in {percent(column.missing / rows)}."
    if len(filled) < FEWEST_ROWS:
        return
    least = NOTABLE + len(filled) ** -0.5
    before = rows - column.missing
    if (
        column.type in NUMERIC
        and column.histogram
        and column.low is not None
        and column.high is not None
        and column.high > column.low
    ):
        numbers = filled.to_numpy().astype(float)
        edges = np.linspace(column.low, column.high, len(column.histogram) + 1) - 1e-9 * (column.high - column.low)
        now = np.searchsorted(np.sort(numbers), [*edges[:-1], np.nextafter(column.high, np.inf)]) / len(numbers)
        if np.abs(now - np.cumsum([0, *column.histogram]) / sum(column.histogram)).max() > least:
            yield (
                f"{name} has shifted: it averages {measured(numbers.mean())}, and averaged "
                f"{measured((column.total or 0) / before)}."
            )
    elif column.type in NUMERIC and column.low is not None and column.high is not None:
        # A table that was shared without its rows has a range and no histogram.
        numbers = filled.to_numpy().astype(float)
        outside = float(np.mean((numbers < column.low) | (numbers > column.high)))
        if outside > least:
            yield f"{name} is outside {measured(column.low)} to {measured(column.high)} in {percent(outside)} of rows."
    elif column.type == "text" and column.common:
        shares = {
            value: (pc.sum(pc.equal(filled, value)).as_py() / len(filled), count / before)
            for value, count in column.common
        }
        value, (share, was) = max(shares.items(), key=lambda item: abs(item[1][0] - item[1][1]))
        if abs(share - was) > least:
            yield f"{name} is {quoted(value)} in {percent(share)} of rows, and was in {percent(was)}."
