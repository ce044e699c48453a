"""A statistical test of a list, as a call into `analysis.statistics`. It loads SciPy, so import it only when needed."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from stillroom.analysis import statistics
from stillroom.core.catalogue import Format
from stillroom.core.chats import Outcome
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Tested
from stillroom.core.values import plain
from stillroom.core.wording import named, quoted
from stillroom.queries.clocks import clock_of, with_its_unit
from stillroom.queries.formats import formatted
from stillroom.queries.plotting import check_sizes, filled_rows, is_numeric
from stillroom.queries.running import Runner
from stillroom.queries.titles import title_of

OF_PAIRS = ("correlation", "spearman", "chi_square")
OF_GROUPS = ("compare", "t_test", "anova", "ranks")
MOST_TOLD = 3
P_VALUE = "p-value"
Labelled = tuple[dict[str, str], statistics.Result]
"""A result, with the column and the group that it is of where there are several."""


def run_test(tested: Tested, runner: Runner) -> tuple[str, Outcome, list[tuple[str, str]]]:
    """Give what it found in words, its table, and the columns that it read."""
    test = _Test(tested, runner)
    sets = test.sets()
    results = [result for values in sets for result in test.results(values, is_one_of_several=len(sets) > 1)]
    if not results:
        raise BadInput("No row has all the values that this needs.")
    table = [labels | row for labels, result in results for row in result.rows]
    columns = list(dict.fromkeys(name for row in table for name in row))
    cells = [[_cell(row.get(name), name, tested.decimals) for name in columns] for row in table]
    texts = [result.text for _, result in results]
    if test.query.by and tested.method not in (*OF_GROUPS, "regression"):
        texts = [f"For {list(labels.values())[-1]}: {result.text}" for labels, result in results]
    text = " ".join(texts[:MOST_TOLD]) + (" The table has the rest." if len(texts) > MOST_TOLD else "")
    if test.too_small:
        text += f" Too few rows to say: {named(dict.fromkeys(test.too_small))}."
    formats = [Format(is_a_p_value=name == P_VALUE) for name in columns]
    outcome = Outcome(code=";\n".join(test.code), columns=columns, rows=cells, count=len(cells), formats=formats)
    return text, outcome, test.read


def _cell(value: Any, column: str, decimals: int | None) -> Any:
    """A small p-value would be rounded to nothing, so it stays as it is."""
    value = plain(value)
    is_rounded = decimals is not None and isinstance(value, float) and column != P_VALUE
    return round(value, decimals) if is_rounded else value


class _Test:
    def __init__(self, tested: Tested, runner: Runner) -> None:
        self._tested = tested
        self._runner = runner
        self._method = tested.method
        self._level = tested.threshold or statistics.LEVEL
        self.query = tested.query
        self.code: list[str] = []
        self.read: list[tuple[str, str]] = []
        self.too_small: list[str] = []

    def sets(self) -> list[list[Expression]]:
        """The columns of each test to run."""
        query, method = self.query, self._method
        values = [item.expression for item in query.items]
        if query.kind != "list":
            raise BadInput("A test takes a list, as in: test compare: list amount by branch.")
        if method in OF_PAIRS and len(values) < 2:
            raise BadInput("That test needs two columns.")
        if len(query.by) > 1 or (method in (*OF_GROUPS, "regression") and not query.by):
            what = "to explain" if method == "regression" else "of groups"
            raise BadInput(f"That test takes one column {what}, after “by”.")
        numbers = [] if method == "chi_square" else values + list(query.by if method == "regression" else ())
        for value in numbers:
            if not is_numeric(value, self._runner.catalogue):
                raise BadInput(f"That test needs numbers, and {quoted(self._title(value))} has none.")
        if method in OF_PAIRS:
            return [list(pair) for pair in combinations(values, 2)]
        return [values] if method == "regression" else [[value] for value in values]

    def results(self, values: list[Expression], is_one_of_several: bool) -> list[Labelled]:
        names = list(map(self._title, values))
        labels = {"column": " and ".join(names)} if is_one_of_several else {}
        if self._method == "regression":
            *inputs, outcome = self._arrays([*values, *self.query.by], grouped=False)
            return [
                (labels, statistics.regression(self._title(self.query.by[0]), names, outcome, np.column_stack(inputs)))
            ]
        arrays = self._arrays(values, grouped=True)
        if not self.query.by:
            return [(labels, self._of_one_group(names, arrays))]
        groups = self._groups(arrays.pop())
        if self._method in OF_GROUPS:
            samples = {name: arrays[0][rows] for name, rows in groups.items()}
            return [(labels, statistics.difference(names[0], samples, self._method.replace("_", "-"), self._level))]
        found = []
        for name, rows in groups.items():
            try:
                result = self._of_one_group(names, [array[rows] for array in arrays])
                found.append((labels | {self._title(self.query.by[0]): name}, result))
            except BadInput:
                self.too_small.append(name)
        return found

    def _title(self, node: Expression) -> str:
        return with_its_unit(title_of(node, self._runner.catalogue), clock_of(node, self._runner.catalogue))

    def _arrays(self, values: list[Expression], grouped: bool) -> list[Any]:
        query = self.query if grouped else replace(self.query, by=())
        as_numbers = self._method != "chi_square"
        listed = filled_rows(query, values, self._runner.catalogue, as_numbers)
        check_sizes(listed, values, self._runner)
        columns = [f"CAST(v{n} AS {'DOUBLE' if as_numbers else 'TEXT'}) AS v{n}" for n in range(len(values))]
        listed = replace(listed, sql=f"SELECT {', '.join(columns + ['k0'] * len(query.by))} FROM ({listed.sql})")
        self.code.append(listed.sql)
        self.read += listed.columns
        table = self._runner.engine.table(self._runner.whole(listed))
        return [column.to_numpy() for column in table.columns]

    def _groups(self, keys: Any) -> dict[str, Any]:
        """Which rows each group has."""
        values = np.unique(keys)
        if len(values) > statistics.MOST_GROUPS:
            raise BadInput(f"That takes up to {statistics.MOST_GROUPS} groups, and there are {len(values):,}.")
        names = [formatted(plain(value), self.query.by[0], self._runner.catalogue) for value in values]
        if len(set(names)) < len(names):  # Rounding made two alike.
            names = list(map(str, values))
        return {name: keys == value for name, value in zip(names, values, strict=True)}

    def _of_one_group(self, names: list[str], arrays: list[Any]) -> statistics.Result:
        method = self._method
        if method in ("correlation", "spearman"):
            return statistics.correlation(names, arrays[0], arrays[1], method == "spearman", self._level)
        if method == "chi_square":
            return statistics.association(names, arrays[0], arrays[1], self._level)
        if method in ("outliers", "z_scores"):
            return statistics.outliers(names[0], arrays[0], method == "z_scores", self._tested.threshold)
        if method == "normality":
            return statistics.normality(names[0], arrays[0], self._level)
        return statistics.summary(names[0], arrays[0])
