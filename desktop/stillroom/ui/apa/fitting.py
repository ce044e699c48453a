"""Fitting a table of findings into a width. Words wrap, and then it runs on below, so no figure is out of sight."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from stillroom.core.grids import cell_text
from stillroom.core.pages import Grid

PADDING = 7
MOST_SPARE = 28
"""So much wider than its text a column may grow."""
WRAPS_FROM = 100
"""Text that is wider may wrap."""
WIDEST_TEXT = 420
MOST_LINES = 4
Measure = Callable[[str], int]


@dataclass(frozen=True)
class Part:
    columns: list[int]
    widths: list[int]


def wrapped(text: str, width: int, measure: Measure) -> list[str]:
    """The last line holds all that is left."""
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == MOST_LINES or measure(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def holds_text(grid: Grid, column: int) -> bool:
    kinds = {type(row[column]) for row in grid.rows}
    return column < grid.labels or (str in kinds and not kinds & {int, float})


def spanned(grid: Grid) -> list[list[int]]:
    """The columns under each upper heading. A column with none stands alone."""
    spanners = grid.headings[0] if len(grid.headings) > 1 else [""] * len(grid.formats)
    return [list(run) for _, run in groupby(range(len(spanners)), lambda column: spanners[column] or column)]


class Fitting:
    def __init__(self, grid: Grid, measure: Measure) -> None:
        self._grid = grid
        self._least: list[int] = []
        self._wanted: list[int] = []
        for column, heading in enumerate(grid.headings[-1]):
            longest = heapq.nlargest(4, {cell_text(grid, row, column)[:200] for row in range(len(grid.rows))}, len)
            cells = max(map(measure, longest), default=0)
            word = min(max(map(measure, heading.split()), default=0), WRAPS_FROM)
            on_two_lines = min(cells, max(WRAPS_FROM, min(cells, WIDEST_TEXT) // 2))
            least = on_two_lines if holds_text(grid, column) else cells
            least = max(least, word, min(measure(heading), WIDEST_TEXT) * 2 // 5)
            self._least.append(least + 2 * PADDING + 2)
            self._wanted.append(max(least, min(max(cells, measure(heading)), WIDEST_TEXT)) + 2 * PADDING + 2)
        for run in spanned(grid) if len(grid.headings) > 1 else []:
            share = (min(measure(grid.headings[0][run[0]]), WIDEST_TEXT // 2) + 2 * PADDING) // len(run) + 2
            for column in run:
                self._least[column] = max(self._least[column], share)
                self._wanted[column] = max(self._wanted[column], share)

    def parts(self, room: int) -> list[Part]:
        """Each has the labels again. They are as few as can be, and about as wide as each other."""
        labels = list(range(self._grid.labels))
        left = max(room - self._width(labels), WRAPS_FROM)
        groups = self._groups(left, left)
        for narrower in range(left // 2, left, 20) if len(groups) > 1 else []:
            if len(even := self._groups(left, narrower)) == len(groups):
                groups = even
                break
        return [self._part([*labels, *group], room) for group in groups or [[]]]

    def _width(self, columns: list[int]) -> int:
        return sum(self._least[column] for column in columns)

    def _groups(self, room: int, aim: int) -> list[list[int]]:
        """The columns under one heading stay together, unless they are too wide for the room."""
        groups: list[list[int]] = []
        for run in spanned(self._grid):
            figures = [column for column in run if column >= self._grid.labels]
            for unit in [figures] if self._width(figures) <= room else [[column] for column in figures]:
                if groups and self._width(groups[-1] + unit) <= aim:
                    groups[-1] += unit
                elif unit:
                    groups.append(unit)
        return groups

    def _part(self, columns: list[int], room: int) -> Part:
        """Spare room goes first to what would wrap, and then to all columns alike."""
        lacking = [self._wanted[column] - self._least[column] for column in columns]
        share = min(max(room - self._width(columns), 0) / max(sum(lacking), 1), 1)
        widths = [self._least[column] + int(share * lack) for column, lack in zip(columns, lacking, strict=True)]
        spare = min(max(room - sum(widths), 0) // max(len(widths), 1), MOST_SPARE)
        return Part(columns, [width + spare for width in widths])
