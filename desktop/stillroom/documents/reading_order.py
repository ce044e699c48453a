"""Reading a page a column at a time. The order in which a file writes its words tells columns from a table: it writes
columns one after the other, and a table row by row."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, pairwise

from stillroom.documents.grids.values import is_figure
from stillroom.documents.layout import Piece, Row, rows_of

MOST_SPLITS = 3
LEAST_LINES = 5
"""Two columns stand side by side for at least so many lines."""
Halves = tuple[list[Piece], list[Piece]]
Band = tuple[list[Row], bool]
"""Rows, and whether they hold two columns."""


def in_columns(rows: list[Row], depth: int = 0) -> list[Row]:
    if depth == MOST_SPLITS:
        return rows
    choices = [(edge, list(_bands(rows, edge))) for edge in _edges(rows)]
    edge, bands = max(choices, key=lambda choice: _evenness(*choice), default=(0, []))
    if not any(is_split for _, is_split in bands):
        return rows
    ordered = []
    for band, is_split in bands:
        for part in map(rows_of, _halves(band, edge)) if is_split else [band]:
            ordered += in_columns(part, depth + 1)
    return ordered


def _edges(rows: list[Row]) -> list[float]:
    """List where a second column may begin."""
    starts = Counter(round(run.left / 3) * 3 for row in rows for run in row if not is_figure(run.text))
    first = min(starts, default=0)
    return [left - 4 for left, count in starts.most_common(8) if count >= 3 and left > first + 50]


def _halves(rows: list[Row], edge: float) -> Halves:
    runs = [run for row in rows for run in row]
    return [run for run in runs if run.left < edge], [run for run in runs if run.left >= edge]


def _evenness(edge: float, bands: list[Band]) -> int:
    """Count the runs that the edge parts from others."""
    return sum(min(map(len, _halves(band, edge))) for band, is_split in bands if is_split)


def _bands(rows: list[Row], edge: float) -> Iterator[Band]:
    def is_across(row: Row) -> bool:
        return any(run.left < edge < run.right for run in row)

    def is_tabular(row: Row) -> bool:
        return len(row) > 3 and row[0].left < edge < row[-1].left and not any(map(_is_long, row))

    for across, band in _grouped(rows, is_across):
        if across:
            yield band, False
            continue
        for is_whole, stretches in groupby(_stretches(band), lambda stretch: _are_written_in_turn(stretch, edge)):
            if is_whole:
                yield from ((stretch, True) for stretch in stretches)
                continue
            for tabular, part in _grouped([row for stretch in stretches for row in stretch], is_tabular):
                yield part, not tabular and _are_both_prose(_halves(part, edge))


def _grouped(rows: list[Row], test: Callable[[Row], bool]) -> list[tuple[bool, list[Row]]]:
    return [(passes, list(group)) for passes, group in groupby(rows, test)]


def _stretches(rows: list[Row]) -> Iterator[list[Row]]:
    """Cut the rows wherever all that is above is written before all that is below."""
    latest = list(accumulate((max(run.order for run in row) for row in rows), max))
    earliest = list(accumulate((min(run.order for run in row) for row in reversed(rows)), min))[::-1]
    cuts = [
        number
        for number, (upper, lower) in enumerate(pairwise(rows), 1)
        if latest[number - 1] < earliest[number]
        and upper[0].order <= upper[-1].order
        and lower[0].order <= lower[-1].order
    ]
    for start, stop in pairwise([0, *cuts, len(rows)]):
        yield rows[start:stop]


def _turns(halves: Halves) -> list[list[Piece]]:
    """List the stretches that are written on one side before the file turns to the other."""
    left = set(map(id, halves[0]))
    runs = sorted(halves[0] + halves[1], key=lambda run: run.order)
    return [list(group) for _, group in groupby(runs, lambda run: id(run) in left)]


def _are_written_in_turn(band: list[Row], edge: float) -> bool:
    """A table may be written by columns too. It has figures, or a cell on both sides in every row."""
    shared = [number for number, row in enumerate(band) if row[0].left < edge <= row[-1].left]
    if not shared or shared[-1] - shared[0] + 1 < LEAST_LINES:
        return False
    rows = band[shared[0] : shared[-1] + 1]
    halves = _halves(rows, edge)
    if len(_turns(halves)) > 3:
        return False
    if any(_runs_on(half) and sum(map(_is_long, half)) >= LEAST_LINES for half in halves):
        return True
    has_figures = sum(is_figure(run.text) for run in halves[1]) > 0.3 * len(halves[1])
    return not has_figures and len(rows) >= 3 * LEAST_LINES and len(shared) < 0.9 * len(rows)


def _are_both_prose(halves: Halves) -> bool:
    for half in halves:
        long = [run for run in half if _is_long(run)]
        if len(long) < max(3, 0.3 * len(half)) or not _runs_on(long):
            return False
    turns = _turns(halves)
    side_by_side = [(one, other) for one, other in pairwise(turns) if one[0].is_beside(other[0])]
    lines = sum(len(rows_of(turn)) for pair in side_by_side for turn in pair)
    are_cells = len(side_by_side) >= 3 and lines > 3 * len(side_by_side)
    return not are_cells


def _is_long(run: Piece) -> bool:
    return len(run.words) >= 4 or len(run.text) >= 30


def _runs_on(lines: list[Piece]) -> bool:
    """Say whether many of the lines begin in the middle of a sentence."""
    return sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines) >= 0.25 * len(lines)
