"""From a table's lines to its rows. A row takes several lines where its cells wrap."""

import re
from itertools import pairwise

from stillroom.documents.grids.bands import has_amounts
from stillroom.documents.grids.columns import Cells, Column, columns_of, placed
from stillroom.documents.grids.headers import header_of
from stillroom.documents.grids.values import MOST_HEADER_LINES, is_amount, is_figure
from stillroom.documents.grids.writing_order import has_whole_cells, is_in_the_row, with_labels_at_the_top
from stillroom.documents.layout import BROKEN, Piece, Row, space_between

Table = list[Cells]
UNFINISHED = re.compile(rf"(?i)(?:\b(?:and|or|of|to|for|from|in|on|at|by|with|the|per)|[,&/{BROKEN}])$")


def table_of(lines: list[Row]) -> Table:
    size = _header_lines(lines)
    columns = columns_of(lines[size:], lines[:size])
    body = _joined(with_labels_at_the_top([placed(line, columns) for line in lines[size:]]))
    _repeat_labels(body)
    table = header_of(lines[:size], columns) + body
    first = next(line for line in lines if len(line) > 1)
    is_right_to_left = first[0].left > first[-1].left
    return [row[::-1] for row in table] if is_right_to_left else table


def _header_lines(lines: list[Row]) -> int:
    first = next((number for number, line in enumerate(lines) if has_amounts(line)), 0)
    if first > MOST_HEADER_LINES:
        return 0
    label = lines[first][0]
    size = 0
    for number, line in enumerate(lines[:first]):
        is_over_figures = line[-1].left > label.right
        starts_a_row = size and len(line) > 1 and not line[-1].is_bold and line[0].left < label.right
        if starts_a_row and (lines[0][-1].is_bold or len(lines[0]) >= len(lines[first])):
            break
        if is_over_figures:
            size = number + 1
    return size


def _repeat_labels(rows: Table) -> None:
    """Where several columns name the rows, the first ones are often filled only for the first row of each group."""

    def is_a_name(row: Cells, place: int) -> bool:
        cell = row[place]
        return cell is not None and not is_figure(cell.text) and any(row[place + 1 :])

    for upper, row in pairwise(rows if rows[0][0] else []):
        first = next(place for place, cell in enumerate(row) if cell)
        if is_a_name(upper, first) and is_a_name(row, first):
            row[:first] = upper[:first]


def _filled(line: Cells) -> Row:
    return [cell for cell in line if cell]


def _has_amounts(line: Cells) -> bool:
    return any(is_amount(cell.text) for cell in _filled(line[1:]))


def _joined(lines: list[Cells]) -> Table:
    spaces = [space_between(_filled(upper), _filled(lower)) for upper, lower in pairwise(lines)]
    tight = _space_between_rows(lines, spaces) - 0.15
    gutter = Column(
        max((line[0].right for line in lines if line[0]), default=0),
        min((cell.left for line in lines for cell in _filled(line[1:])), default=0),
    )
    is_written_by_cells = has_whole_cells(lines)
    rows = [list(lines[0])]
    for number, space in enumerate(spaces):
        upper = lines[number]
        line = lines[number + 1]
        goes_on = is_in_the_row(rows[-1], line) if is_written_by_cells else None
        if goes_on is None:
            goes_on = space < 0.7 and _goes_on(rows[-1], upper, line, space < tight, gutter)
        if goes_on and not _clash(rows[-1], line):
            rows[-1] = [_both(*pair) for pair in zip(rows[-1], line, strict=True)]
        else:
            rows.append(list(line))
    return rows


def _space_between_rows(lines: list[Cells], spaces: list[float]) -> float:
    """Measure it between lines that are surely rows. Cells with padding have less between their own lines."""
    pairs = list(zip(pairwise(lines), spaces, strict=True))
    if sure := [space for (upper, lower), space in pairs if _has_amounts(upper) and _has_amounts(lower)]:
        return sorted(sure)[len(sure) // 4]
    likely = [space for (_, lower), space in pairs if lower[0] and any(lower[1:])]
    return sorted(likely)[len(likely) * 2 // 3] if likely else 0


def _clash(row: Cells, line: Cells) -> bool:
    """A row has its amounts on one line, and nothing under them."""
    for before, cell in zip(row, line, strict=True):
        if before and cell and is_amount(before.text) and (is_amount(cell.text) or before is not row[0]):
            return True
    return _has_amounts(row) and _has_amounts(line)


def _goes_on(row: Cells, upper: Cells, line: Cells, is_tight: bool, gutter: Column) -> bool:
    """Say by its looks whether a line belongs to the row above it, whose last line is `upper`."""
    label = row[0]
    rest = line[0]
    if not rest:
        if _has_amounts(line):
            return is_tight or space_between(_filled(upper), _filled(line)) < -0.2
        is_a_row = len(_filled(line)) > 1 and all(cell.text[:1].isupper() for cell in _filled(line))
        return is_tight or (any(row[1:]) and not is_a_row)
    if not label:
        return is_tight and not _has_amounts(row)
    has_ended = not upper[0] and space_between(_filled(upper), _filled(line)) > -0.2
    if has_ended or label.text.endswith(":") or label.is_bold != rest.is_bold:
        return False
    if any(row[1:]) and any(line[1:]):
        return is_tight or (rest.text[:1].islower() and not label.text[:1].islower() and len(label.words) > 2)
    if rest.text[:1].islower() or UNFINISHED.search(label.text) or label.text.count("(") > label.text.count(")"):
        return True
    # A line was wrapped only if the next word had no room on it.
    last = upper[0] or label
    needed = last.right + rest.words[0].width + last.height
    if is_tight:
        return needed > gutter.left
    return not any(row[1:]) and needed > gutter.right and len(last.words) > 4


def _both(upper: Piece | None, lower: Piece | None) -> Piece | None:
    if not upper or not lower:
        return upper or lower
    both = upper.copy()
    both.take_line(lower)
    return both
