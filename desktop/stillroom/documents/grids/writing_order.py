"""What the order in which a file writes a table's words says of its rows. Most files write a whole cell, with all its
lines, before the next."""

from itertools import pairwise

from stillroom.documents.grids.columns import Cells
from stillroom.documents.grids.values import is_amount
from stillroom.documents.layout import Piece


def _first(line: Cells) -> int:
    return min(cell.order for cell in line if cell)


def _last(line: Cells) -> int:
    return max(cell.words[-1].order for cell in line if cell)


def _follows(upper: Piece, lower: Piece) -> bool:
    return lower.order == upper.words[-1].order + 1


def has_whole_cells(lines: list[Cells]) -> bool:
    """Say whether some line is written before the one above it ends. If nearly all are, it is written by columns."""
    early = sum(_first(lower) < _last(upper) for upper, lower in pairwise(lines))
    full = sum(all(upper) and all(lower) and _first(lower) < _last(upper) for upper, lower in pairwise(lines))
    return early > 0 and full < 0.7 * (len(lines) - 1) and (early < len(lines) - 1 or len(lines) < 5)


def is_in_the_row(row: Cells, line: Cells) -> bool | None:
    """Say whether a line belongs to the row above it, or nothing where the order leaves that open."""
    stacked = [(upper, lower) for upper, lower in zip(row, line, strict=True) if upper and lower]
    if not all(_follows(upper, lower) for upper, lower in stacked):
        return False if any(row[1:]) and _first(line) > _last(row) else None
    if _first(line) < _last(row) or (stacked and not line[0] and row[0]):
        return True
    return None


def with_labels_at_the_top(lines: list[Cells]) -> list[Cells]:
    """A label at the middle of several rows of figures is written with the first of them, and moves there."""
    for number, line in enumerate(lines):
        if not (label := line[0]):
            continue
        top = number
        while top and not lines[top - 1][0] and _has_figures(lines[top - 1]) and _first(lines[top - 1]) > label.order:
            top -= 1
        if top < number and _first(lines[top]) == label.words[-1].order + 1:
            lines[top][0], line[0] = label, None
    return [line for line in lines if any(line)]


def _has_figures(line: Cells) -> bool:
    return any(is_amount(cell.text) for cell in line if cell)
