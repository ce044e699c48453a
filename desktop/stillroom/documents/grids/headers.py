"""A table's header: its lines joined, and a merged heading repeated over its columns."""

import re

from stillroom.documents.grids.columns import Cells, Column, columns_under, nearest, parted_at_columns
from stillroom.documents.layout import Piece, Row

A_YEAR = re.compile(r"(?:19|20)\d\d")
PERIOD = re.compile(r"(?i)\b(?:ended|ending|years?|months|weeks|quarters?|fiscal|as (?:of|at))\b|\w \d\d?,?$")


def header_of(lines: list[Row], columns: list[Column]) -> list[Cells]:
    """Work upwards. The last row has what each column has to itself, and a row above it the merged headings."""
    own: Cells = [None] * len(columns)
    merged = list[Cells]()
    columns = [Column(column.left, column.right) for column in columns]
    for line in reversed(lines):
        cells = sorted(parted_at_columns(line, columns), key=lambda cell: cell.left)
        above: Cells = [None] * len(columns)
        for cell, span in _apart(cells, _spans(cells, columns, own, merged)):
            row = _row_for(span, own, merged) or above
            stacked = _stacked(cell, row[span[0]])
            for place in span:
                row[place] = stacked
            if len(span) == 1:
                column = columns[span[0]]
                column.left = min(column.left, cell.left)
                column.right = max(column.right, cell.right)
        if any(above):
            merged.insert(0, above)
    return [*merged, own] if lines else []


def _apart(cells: Row, spans: list[range]) -> list[tuple[Piece, range]]:
    """Give no column to two cells. One that is left with none joins the cell before it."""
    apart = list[tuple[Piece, range]]()
    for cell, span in zip(cells, spans, strict=True):
        if free := range(max(span.start, apart[-1][1].stop if apart else 0), span.stop):
            apart.append((cell.copy(), free))
        else:
            apart[-1][0].take(cell)
    return apart


def _row_for(span: range, own: Cells, merged: list[Cells]) -> Cells | None:
    """Find the row in which a cell is the line above another, as both head the same columns."""
    row = next((row for row in merged if any(row[place] for place in span)), own)
    lower = row[span[0]]
    if any(row[place] not in (lower, None) for place in span):
        return None
    return row if not lower or sum(cell is lower for cell in row) <= len(span) else None


def _stacked(upper: Piece, lower: Piece | None) -> Piece:
    both = upper.copy()
    if lower:
        both.take_line(lower)
    return both


def _spans(cells: Row, columns: list[Column], own: Cells, merged: list[Cells]) -> list[range]:
    """Find the columns that each cell of a line heads."""
    names = [" ".join(cell.text for cell in column if cell) for column in zip(own, *merged, strict=True)]
    continued = [_continued(cell, [*merged, own]) for cell in cells]
    spans = [span or _covered(cell, columns) for cell, span in zip(cells, continued, strict=True)]
    heads = [number for number, span in enumerate(spans) if span.start > 0]
    if len(heads) == len(columns) - 1:
        return spans[: heads[0]] + [range(place, place + 1) for place in range(1, len(columns))] if heads else spans
    are_distinct = len({cells[number].text for number in heads}) > 1
    for groups in (_repeats(names) if are_distinct else [], _pairs(names, len(heads))):
        if len(groups) == len(heads) > 1 and all(
            len(group) > 1 and nearest(cells[number], columns) in group
            for number, group in zip(heads, groups, strict=True)
        ):
            return spans[: heads[0]] + groups
    dated = [place for place, name in enumerate(names) if place and A_YEAR.search(name)]
    for number in heads:
        cell = cells[number]
        span = spans[number]
        is_a_period = bool(PERIOD.search(cell.text)) and span.start in dated
        is_in_the_middle = len(dated) > 2 and dated[0] + dated[-1] == span[0] + span[-1]
        if len(heads) == 1 and (is_a_period or is_in_the_middle):
            spans[number] = range(dated[0], dated[-1] + 1)
            continue
        low = spans[number - 1].stop if number else 1
        high = spans[number + 1].start if number + 1 < len(spans) else len(columns)
        wider = _centred(cell, span, range(low, high), columns)
        groups = [each for each in wider if _is_repeated(each, names)]
        if groups or is_a_period or (len(span) > 1 and not continued[number]):
            spans[number] = max(groups or wider, key=len, default=span)
    return spans


def _continued(cell: Piece, rows: list[Cells]) -> range | None:
    """Find the columns of the cell under this one, if the two are aligned as the lines of one cell are."""
    for row in rows:
        for lower in filter(None, row):
            offsets = (lower.left - cell.left, lower.right - cell.right, lower.middle - cell.middle)
            is_aligned = min(map(abs, offsets)) < 0.15 * cell.height
            if is_aligned and lower.top - cell.bottom < 0.3 * cell.height:
                places = [place for place, other in enumerate(row) if other is lower]
                return range(places[0], places[-1] + 1)
    return None


def _covered(cell: Piece, columns: list[Column]) -> range:
    under = [place for place in columns_under(cell, columns) if columns[place].shared_with(cell) > 0.2 * cell.height]
    if under and not under[0]:
        return range(1) if len(under) == 1 or cell.middle < columns[0].right else range(1, under[-1] + 1)
    if under:
        return range(under[0], under[-1] + 1)
    place = nearest(cell, columns)
    other = place + 1 if cell.middle > columns[place].right else place - 1
    if min(place, other) > 0 and other < len(columns):
        pair = range(min(place, other), max(place, other) + 1)
        if _off_centre(cell, pair, columns) < 1.5 * cell.height:
            return pair
    return range(place, place + 1)


def _repeats(names: list[str]) -> list[range]:
    """Group the columns, starting anew where a name comes again, as in 2024, 2023, 2024, 2023."""
    groups = [range(1, 1)]
    for place, name in enumerate(names[1:], 1):
        if name and name in names[groups[-1].start : place]:
            groups.append(range(place, place))
        groups[-1] = range(groups[-1].start, place + 1)
    return groups


def _pairs(names: list[str], count: int) -> list[range]:
    """Group columns in twos that have one name or none, as where each year has an amount and a share."""
    if len(names) - 1 != 2 * count or any(b not in ("", a) for a, b in zip(names[1::2], names[2::2], strict=True)):
        return []
    return [range(place, place + 2) for place in range(1, len(names), 2)]


def _off_centre(cell: Piece, span: range, columns: list[Column]) -> float:
    return abs((columns[span[0]].left + columns[span[-1]].right) / 2 - cell.middle)


def _centred(cell: Piece, span: range, free: range, columns: list[Column]) -> list[range]:
    """List the ways to widen a span that keep the cell at its centre."""
    wider = [range(a, b) for a in range(free.start, span.start + 1) for b in range(span.stop, free.stop + 1)]
    return [each for each in wider if _off_centre(cell, each, columns) < 1.5 * cell.height]


def _is_repeated(span: range, names: list[str]) -> bool:
    """Say whether several columns have names that other columns have too, so that a heading must tell them apart."""
    own = names[span.start : span.stop]
    if len(own) < 2 or len(set(own)) < len(own) or not all(own):
        return False
    return any(names[start : start + len(own)] == own for start in range(len(names)) if start != span.start)
