"""A cube laid out as a pivot table: its rows and columns in order, with their subtotals and totals."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from stillroom.core.catalogue import Format
from stillroom.core.errors import BadInput
from stillroom.core.pages import Grid, RowKind
from stillroom.queries.formats import format_of
from stillroom.queries.pivoting.conditions import BLANK, Path, conditions_on, in_order, label_of, order_of
from stillroom.queries.pivoting.cube import Cube, check_size
from stillroom.queries.pivoting.naming import by_keys, key_heading, notes_on_view, total_label, value_heading

MOST_COLUMNS = 500
Arranger = Callable[[Path, list[Any]], list[Any]]
"""Puts in order the values that follow a path."""


class Layout:
    """`rows` has the path of each row of the grid, and `columns` the path and value of each column of figures."""

    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self._shelves = shelves = cube.shelves
        self._depth = depth = len(shelves.rows)
        self._orders = [order_of(key, shelves.catalogue) for key in shelves.keys]
        self._formats = [format_of(key, shelves.catalogue) for key in shelves.keys]
        across = [path[depth:] for path in cube.cells]
        if across and shelves.top and shelves.view.totals:  # The total takes rows that are not shown.
            across += cube.level(0, len(shelves.columns))
        paths = self._outline(across, len(shelves.columns), self._arranged_across)
        self.columns = [(path, number) for path in paths for number in range(len(shelves.values))]
        if len(self.columns) > MOST_COLUMNS:
            raise BadInput(
                f"That makes {len(self.columns):,} columns, and a view holds up to {MOST_COLUMNS}. "
                "Move the field to Rows, or add a filter."
            )
        down = cube.level(depth, 0) if shelves.top else cube.cells
        self.rows = self._outline((path[:depth] for path in down), depth, self._arranged_down)
        check_size(len(self.rows) * len(self.columns))
        self._drop_empty_totals()

    def _outline(self, paths: Iterable[Path], depth: int, arranged: Arranger) -> list[Path]:
        following: dict[Path, dict[Any, None]] = {}
        for path in paths:
            for place in range(depth):
                following.setdefault(path[:place], {})[path[place]] = None
        view = self._shelves.view

        def below(path: Path) -> Iterator[Path]:
            for value in arranged(path, list(following[path])) if path in following else ():
                yield from below((*path, value))
            if len(path) == depth or (path in following and (view.subtotals if path else view.totals)):
                yield path

        return list(below(()))

    def _arranged_across(self, path: Path, values: list[Any]) -> list[Any]:
        return in_order(values, self._orders[self._depth + len(path)])

    def _arranged_down(self, path: Path, values: list[Any]) -> list[Any]:
        shelves, sort = self._shelves, self._shelves.sort
        is_innermost = len(path) == self._depth - 1
        if is_innermost and shelves.runs_down_the_rows:
            return sorted(values, key=lambda value: self._places[(*path, value)])
        number = sort.value
        values = in_order(values, self._orders[len(path)], sort.descending and number is None)
        if number is None or not (is_innermost or sort == shelves.view.sort):
            return values
        rows = [(*path, value) for value in values]
        rows = in_order(rows, lambda row: self.cube.sorted_by(row, self._sorted_column, number), sort.descending)
        return [row[-1] for row in rows]

    @cached_property
    def _places(self) -> dict[Path, int]:
        """The order that a running total was worked out in."""
        return {path: place for place, path in enumerate(self.cube.level(self._depth, 0))}

    @cached_property
    def _sorted_column(self) -> Path:
        wanted = self._shelves.sort.at
        return next((path for path, _ in self.columns if wanted and self.conditions_across(path) == wanted), ())

    def _drop_empty_totals(self) -> None:
        """A running total or a change has no total of its own."""

        def has_a_figure(rows: list[Path], columns: list[tuple[Path, int]]) -> bool:
            return any(self.cube.cell(row, *column) is not None for row in rows for column in columns)

        across = len(self._shelves.columns)
        self.columns = [each for each in self.columns if len(each[0]) == across or has_a_figure(self.rows, [each])]
        self.rows = [row for row in self.rows if len(row) == self._depth or has_a_figure([row], self.columns)]

    def conditions_across(self, path: Path) -> list[str]:
        return conditions_on(self._shelves.columns, path, self._shelves.table)

    def formats(self) -> list[Format]:
        """Of each value."""
        shelves = self._shelves
        return [format_of(shelves.shown(value), shelves.catalogue) for value in shelves.values]

    def grid(self) -> Grid:
        cell, formats = self.cube.cell, self.formats()
        kinds: list[RowKind] = [
            "plain" if len(row) == self._depth else "subtotal" if row else "total" for row in self.rows
        ]
        across = len(self._shelves.columns)
        return Grid(
            headings=self._headings(),
            rows=[[*self._labels(row), *(cell(row, *column) for column in self.columns)] for row in self.rows],
            formats=[*self._formats[: self._depth], *(formats[number] for _, number in self.columns)],
            labels=self._depth,
            row_kinds=kinds if set(kinds) - {"plain"} else [],
            total_columns=[place for place, (path, _) in enumerate(self.columns, self._depth) if len(path) < across],
            note=" ".join(notes_on_view(self.cube)),
        )

    def _labels(self, row: Path) -> list[Any]:
        labels = [BLANK if value is None else value for value in row]
        if len(row) == self._depth:
            return labels
        texts = list(map(label_of, row, self._formats))
        labels = [*texts[:-1], total_label(self._shelves, texts[-1] if texts else "")]
        return labels + [""] * (self._depth - len(labels))

    def _headings(self) -> list[list[str]]:
        """One value stands above all its columns, and several stand side by side under each."""
        shelves = self._shelves
        catalogue, across = shelves.catalogue, len(shelves.columns)
        titles = [value_heading(value, catalogue) for value in shelves.values]
        is_lone = across and len(titles) == 1
        stacks = [[""] * across + [key_heading(key, catalogue)] for key in shelves.rows]
        for path, number in self.columns:
            texts = list(map(label_of, path, self._formats[self._depth :]))
            if len(path) < across:
                texts = [*texts[:-1], f"{texts[-1]} total" if texts else "Total"]
            texts += [""] * (across - len(texts))
            above = titles[0] + by_keys(shelves.columns, catalogue)
            stacks.append([above, *texts] if is_lone else [*texts, titles[number]])
        return [list(row) for row in zip(*stacks, strict=True)] or [[]]
