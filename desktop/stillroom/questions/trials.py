"""Trying readings out, to see whether they run and whether they come to the same. These calls block."""

from dataclasses import replace
from itertools import islice, product
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Drawn, Expression, Statement, Tested, query_of, with_children
from stillroom.queries.running import Result, Runner

ROWS_COMPARED = 500
MOST_PAIRINGS = 20
SPARE_COLUMNS = 2
FEWEST_TO_TELL = 3
"""Fewer different figures could be the same by chance."""


class Trials:
    """Each query is run at most once."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._results: dict[Statement, Result | None] = {}

    def compiles(self, statement: Statement) -> bool:
        try:
            self._runner.compiled(query_of(statement))
        except BadInput:
            return False
        return True

    def result(self, statement: Statement) -> Result | None:
        """Of its query before any rounding, or None if that does not run."""
        query = with_children(query_of(statement), _unrounded)
        if query not in self._results:
            try:
                self._results[query] = self._runner.run(query, ROWS_COMPARED)
            except BadInput:
                self._results[query] = None
        return self._results[query]

    def runs(self, statement: Statement) -> bool:
        return self.result(statement) is not None

    def count(self, statement: Statement) -> int:
        result = self.result(statement)
        return result.count if result else 0

    def is_blank(self, statement: Statement) -> bool:
        result = self.result(statement)
        return result is None or all(cell is None for row in result.rows for cell in row)

    def come_to_the_same(self, one: Statement, other: Statement) -> bool:
        """They have one form and the same rows, in any order. One may show a few columns more."""
        first, second = self.result(one), self.result(other)
        if not first or not second or first.count != second.count:
            return False
        forms = {_form(one), _form(other)}
        if len(forms) > 1 and forms not in ({"", "bar"}, {"", "line"}):  # A plain summary is drawn as one of those.
            return False
        if abs(len(first.titles) - len(second.titles)) > SPARE_COLUMNS:
            return False
        return _is_within(first, second) or _is_within(second, first)

    def differ_only_in_labels(self, one: Statement, other: Statement) -> bool:
        """They have the same figures for the same groups, which one calls by a name and the other by a code."""
        ours, theirs = query_of(one), query_of(other)
        first, second = self.result(one), self.result(other)
        if not first or not second or len(ours.by) != len(theirs.by) or replace(ours, by=theirs.by) != theirs:
            return False
        figures = [sorted(repr(row[len(ours.by) :]) for row in _cells(result)) for result in (first, second)]
        return figures[0] == figures[1] and len(set(figures[0])) >= FEWEST_TO_TELL


def _unrounded(node: Expression) -> Expression:
    return node.arguments[0] if isinstance(node, Call) and node.function == "round" else node


def _columns(result: Result) -> list[tuple[str, ...]]:
    return [tuple(map(repr, column)) for column in zip(*_cells(result), strict=True)]


def _form(statement: Statement) -> str:
    if isinstance(statement, Drawn):
        return "line" if statement.mark == "area" else statement.mark
    return statement.method if isinstance(statement, Tested) else ""


def _cells(result: Result) -> list[list[Any]]:
    """Totals that were added in another order differ in their last digits."""
    return [[float(f"{cell:.12g}") if isinstance(cell, int | float) else cell for cell in row] for row in result.rows]


def _is_within(narrow: Result, wide: Result) -> bool:
    """Whether some of one's columns, side by side, have the rows of the other."""
    wanted, held = _columns(narrow), _columns(wide)
    in_order = {column: sorted(column) for column in (*wanted, *held)}
    matches = [[column for column in held if in_order[column] == in_order[each]] for each in wanted]
    rows = sorted(zip(*wanted, strict=True))
    return any(sorted(zip(*chosen, strict=True)) == rows for chosen in islice(product(*matches), MOST_PAIRINGS))
