"""A table's columns, and the column of each cell."""

from dataclasses import dataclass

from stillroom.documents.grids.cells import OPENING, parted
from stillroom.documents.layout import Piece, Row

Cells = list[Piece | None]
"""A line or a row, with a place for each column."""


@dataclass
class Column:
    left: float
    right: float

    def shared_with(self, cell: Piece) -> float:
        """Measure the width that both take up. Below zero, it is the distance between them."""
        return min(self.right, cell.right) - max(self.left, cell.left)


def columns_under(cell: Piece, columns: list[Column]) -> list[int]:
    return [place for place, column in enumerate(columns) if column.shared_with(cell) > 0]


def nearest(cell: Piece, columns: list[Column]) -> int:
    return max(range(len(columns)), key=lambda place: columns[place].shared_with(cell))


def columns_of(body: list[Row], header: list[Row]) -> list[Column]:
    """The fullest lines come first. A cell widens the one column that it is over, or else starts a new one."""
    columns = list[Column]()
    lines = [line for line in body if len(line) > 1]
    for line in sorted(lines, key=len, reverse=True):
        places = [columns_under(cell, columns) for cell in line]
        for cell, under in zip(line, places, strict=True):
            if not under:
                columns.append(Column(cell.left, cell.right))
            elif len(columns_under(cell, columns)) == 1 and places.count(under) == 1:
                column = columns[under[0]]
                column.left = min(column.left, cell.left)
                column.right = max(column.right, cell.right)
    columns.sort(key=lambda column: column.left)
    names = header[-1] if header else []
    named = {place for cell in names for place in columns_under(cell, columns)}
    columns += [  # Those that are empty all the way down.
        Column(cell.left, cell.right)
        for cell in names
        if not columns_under(cell, columns) and (nearest(cell, columns) in named or len(names) > len(columns))
    ]
    columns.sort(key=lambda column: column.left)
    # Neighbours that no line fills both are one column, whose cells are aligned in different ways.
    filled = [{nearest(cell, columns) for cell in line} for line in (*header, *lines)]
    joined = columns[:1]
    first = 0
    for place, column in enumerate(columns[1:], 1):
        if any(place in places and not places.isdisjoint(range(first, place)) for places in filled):
            joined.append(column)
            first = place
        else:
            joined[-1].right = max(joined[-1].right, column.right)
    return joined


def parted_at_columns(line: Row, columns: list[Column]) -> Row:
    """Part a run of words where a gap wider than a space falls between two columns."""

    def is_a_break(before: Piece, word: Piece) -> bool:
        is_wide = before.gap_to(word) > 0.36 * word.height and not OPENING.fullmatch(before.text)
        return is_wide and nearest(before, columns) != nearest(word, columns)

    return [
        part for cell in line for part in (parted(cell, is_a_break) if columns_under(cell, columns)[1:] else [cell])
    ]


def placed(line: Row, columns: list[Column]) -> Cells:
    cells: Cells = [None] * len(columns)
    for cell in parted_at_columns(line, columns):
        under = columns_under(cell, columns)
        place = under[0] if under and cells[under[0]] is None else nearest(cell, columns)
        if taken := cells[place]:
            taken.take(cell)
        else:
            cells[place] = cell.copy()
    return cells
