"""What a grid's cells say, the same in the window and in every exported format."""

from datetime import date
from typing import Any

from stillroom.core.aligning import aligned, is_number
from stillroom.core.catalogue import Format
from stillroom.core.formatting import written
from stillroom.core.pages import Grid, RowKind


def text_of(value: Any, format: Format) -> str:
    return written(value.isoformat() if isinstance(value, date) else value, format)


def row_kind(grid: Grid, row: int) -> RowKind:
    return grid.row_kinds[row] if grid.row_kinds else "plain"


def cell_text(grid: Grid, row: int, column: int) -> str:
    """A missing label is named as such, and any other missing value is blank."""
    if grid.apa:
        return grid.apa.texts[row][column]
    value = grid.rows[row][column]
    is_label = column < grid.labels
    is_plain = row_kind(grid, row) == "plain"
    if is_label and isinstance(value, str) and not is_plain:
        return value
    if value is None and not (is_label and is_plain):
        return ""
    if is_number(value) and not is_label:
        return aligned(value, grid.formats[column], grid.decimals_in(column))
    return text_of(value, grid.formats[column])


def repeats_label(grid: Grid, row: int, column: int) -> bool:
    """Whether this is an outer label that the row above already gives."""
    return row > 0 and column < grid.labels - 1 and grid.rows[row][: column + 1] == grid.rows[row - 1][: column + 1]
