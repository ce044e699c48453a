"""A view's figures at every level. A total is worked out from its own rows, never from the figures above it.

The one exception is exact: a plain total or count that takes each row once is the sum of its parts.
"""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Query, Summary, all_of, call, query_of
from stillroom.queries.calendar import Period
from stillroom.queries.compiling.context import reads_only
from stillroom.queries.currencies import check_currencies, has_mixed_amounts
from stillroom.queries.evidence import Evidence
from stillroom.queries.expanding import expanded
from stillroom.queries.functions import AGAINST_LAST_YEAR
from stillroom.queries.kinds import function_of, is_a_period
from stillroom.queries.periods import period_of, year_columns_of
from stillroom.queries.pivoting.conditions import Keys, Path, any_of, one_of
from stillroom.queries.pivoting.shelves import CHANGES, SHARES, Shelves, Shown
from stillroom.queries.pivoting.spans import Span
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Result

MOST_CELLS = 100_000
Level = dict[Path, list[Any]]
"""For each group, the figure of each value, and then the running total or change of each."""


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise BadInput(
            f"That makes {cells:,} cells, and a view holds up to {MOST_CELLS:,}. "
            "Keep the top rows, add a filter, or take a field away."
        )


class Cube:
    """Each level is worked out when it is first needed. A level is the first so many rows and columns."""

    def __init__(self, shelves: Shelves, evidence: Evidence) -> None:
        self.shelves = shelves
        self.evidence = evidence
        self.ranked: Result | None = None
        self._values = shelves.values
        self._finest = (len(shelves.rows), len(shelves.columns))
        self._levels: dict[tuple[int, int], Level] = {}
        is_mixed = has_mixed_amounts(shelves.query, shelves.catalogue)
        if is_mixed:
            check_currencies(expanded(shelves.query, shelves.catalogue), shelves.catalogue)
        self._all_add_up = not is_mixed and all(map(shelves.adds_up, self._values))

    def level(self, rows: int, columns: int) -> Level:
        if (rows, columns) not in self._levels:
            self._levels[rows, columns] = self._worked_out(rows, columns)
        return self._levels[rows, columns]

    @property
    def cells(self) -> Level:
        return self.level(*self._finest)

    def _figure(self, row: Path, column: Path, place: int) -> Any:
        figures = self.level(len(row), len(column)).get(row + column)
        return figures[place] if figures else None

    def cell(self, row: Path, column: Path, number: int) -> Any:
        """The value of that number, as it is shown."""
        show_as = self._values[number].show_as
        if show_as == "value":
            return self._figure(row, column, number)
        if show_as not in SHARES:
            return self._figure(row, column, len(self._values) + number)
        part = self._figure(row, column, number)
        whole = self._figure(
            row if show_as == "percent_of_row" else (), column if show_as == "percent_of_column" else (), number
        )
        return part / whole if whole and part is not None else None

    def sorted_by(self, row: Path, column: Path, number: int) -> Any:
        """The figure itself stands in for a running total, for a row's share of itself, and for a change it lacks."""
        show_as = self._values[number].show_as
        if show_as in CHANGES and self._has_compared[len(row), len(column)][number]:
            return self.cell(row, column, number)
        return self.cell(row, column, number) if show_as in SHARES and column else self._figure(row, column, number)

    @cached_property
    def _has_compared(self) -> dict[tuple[int, int], list[bool]]:
        levels = [(rows, columns) for rows in range(self._finest[0] + 1) for columns in range(self._finest[1] + 1)]
        return {level: [bool(self._compared(value, self._keys(*level))) for value in self._values] for level in levels}

    @property
    def query(self) -> Query:
        """The query of the innermost cells. No ranking keeps whole rows of a pivot, so those are named."""
        query = self.shelves.query
        if query.ranking and self.shelves.columns and self._kept:
            return replace(query, ranking=None, having=self._kept)
        return query

    def _keys(self, rows: int, columns: int) -> Keys:
        return self.shelves.rows[:rows] + self.shelves.columns[:columns]

    def _worked_out(self, rows: int, columns: int) -> Level:
        shelves = self.shelves
        keys = self._keys(rows, columns)
        is_finest = (rows, columns) == self._finest
        plain = [value.figure if is_finest or not value.compares_groups else None for value in self._values]
        compared = [self._compared(value, keys) for value in self._values]
        wanted = [figure for figure in (*plain, *compared) if figure]
        if not is_finest and not wanted:
            return {}
        if not is_finest and self._all_add_up and not any(compared) and not shelves.top:
            return self._added_up(rows, columns)
        query = shelves.grouped(wanted, keys)
        if not shelves.top or rows < len(shelves.rows):
            result = self._run(query)
        elif not columns:
            first = self._values[0]
            by = (compared[0] if first.show_as in CHANGES else None) or first.figure
            result = self.ranked = self._run(replace(query, ranking=shelves.ranking(by)))
        elif self._kept:
            result = self._run(replace(query, having=self._kept))
        else:
            return {}
        places = [result.shown.index(figure) if figure else None for figure in (*plain, *compared)]
        return {
            tuple(row[: len(keys)]): [None if place is None else row[place] for place in places] for row in result.rows
        }

    def _run(self, query: Query) -> Result:
        figures = len(self._values) or 1
        result = self.evidence.run(query, MOST_CELLS // figures)
        check_size(result.count * figures)
        return result

    def _added_up(self, rows: int, columns: int) -> Level:
        start = self._finest[0]
        parts = defaultdict(list)
        for path, figures in self.cells.items():
            parts[path[:rows] + path[start : start + columns]].append(figures[: len(self._values)])
        blanks = [None] * len(self._values)
        return {path: [*map(_total, zip(*some, strict=True)), *blanks] for path, some in parts.items()}

    @cached_property
    def _kept(self) -> Expression | None:
        """The condition that a group is in one of the top rows, or None if there are none."""
        *outer, inner = self.shelves.rows
        names = defaultdict(list)
        for path in self.level(len(self.shelves.rows), 0):
            names[path[:-1]].append(path[-1])
        tests = [
            all_of(*(one_of(key, [value]) for key, value in zip(outer, path, strict=True)), one_of(inner, kept))
            for path, kept in names.items()
        ]
        if not tests:
            return None
        having = any_of([test for test in tests if test])
        query = Query("show", table=self.shelves.table, by=self.shelves.rows, having=having)
        return query_of(resolve(query, self.shelves.catalogue)).having

    def _compared(self, value: Shown, keys: Keys) -> Expression | None:
        """A total over periods is set against just those periods a year before, or else is blank."""
        shelves = self.shelves
        if value.show_as not in AGAINST_LAST_YEAR:
            return shelves.compared(value, keys)
        if shelves.span and not shelves.span.has_a_year_before(shelves.catalogue):
            return None
        if set(shelves.times) <= set(keys):
            return shelves.compared(value, keys)
        if not self._periods:
            return None
        bound, is_one_year = self._periods
        return shelves.compared(value, keys, bound) if is_one_year or set(shelves.times) & set(keys) else None

    @cached_property
    def _periods(self) -> tuple[Expression, bool] | None:
        """The condition that keeps the periods that are shown, and whether they are of one year with data before it.

        None where they cannot be moved by a year together. Weeks move by 52, and their total would not.
        """
        shelves, catalogue = self.shelves, self.shelves.catalogue
        time = next((key for key in reversed(shelves.along) if key in shelves.times), shelves.times[-1])
        main = shelves.day
        if not main or any(function_of(key) == "week" for key in shelves.times):
            return None
        dates = [main, *year_columns_of(main, catalogue)]
        if not all(any(reads_only(node, day) for day in dates) for node in (*shelves.times, *shelves.periods_kept)):
            return None
        ends = self.evidence.run(shelves.grouped([Summary("min", time), Summary("max", time)], ())).rows[0]
        unit = function_of(time) if is_a_period(time) else "year" if isinstance(ends[0], int) else "day"
        first, last = (period_of(end, unit, catalogue) for end in ends)
        if not first or not last:
            return None
        is_within_a_year = Span(main, Period(first.first, last.until)).is_within_a_year
        return call("between", time, *ends), is_within_a_year and Span(main, first).has_a_year_before(catalogue)


def _total(parts: tuple[Any, ...]) -> Any:
    """A total of blanks is blank."""
    numbers = [part for part in parts if part is not None]
    if not numbers:
        return None
    return sum(numbers) if all(isinstance(number, int) for number in numbers) else math.fsum(numbers)
