"""Trying readings out, to see whether they run and whether they come to the same. These calls block."""

from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.query import Drawn, Statement, Tested, query_of
from stillroom.queries.running import Result, Runner

ROWS_COMPARED = 500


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
        """Of its query, or None if that does not run."""
        query = query_of(statement)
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

    def agree(self, one: Statement, other: Statement) -> bool:
        """They have the same form and the same rows."""
        first, second = self.result(one), self.result(other)
        if not first or not second or _form(one) != _form(other) or first.count != second.count:
            return False
        return _cells(first) == _cells(second)


def _form(statement: Statement) -> str:
    if isinstance(statement, Drawn):
        return statement.mark
    return statement.method if isinstance(statement, Tested) else ""


def _cells(result: Result) -> list[list[Any]]:
    """Totals that were added in another order differ in their last digits."""
    return [[float(f"{cell:.10g}") if isinstance(cell, float) else cell for cell in row] for row in result.rows]
