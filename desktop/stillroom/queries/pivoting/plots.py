"""The looks that draw single rows: a histogram, boxes, and points with no groups."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from stillroom.core.chart import Chart
from stillroom.core.query import Drawn, Expression, Item, Query, Summary, all_of, call
from stillroom.core.views import PivotView
from stillroom.queries.formats import formatted
from stillroom.queries.kinds import is_a_figure
from stillroom.queries.pivoting.conditions import conditions_on
from stillroom.queries.pivoting.looks import Unsuited
from stillroom.queries.pivoting.shelves import Shelves
from stillroom.queries.plotting import is_numeric
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line
from stillroom.queries.running import Runner

OF_A_COLUMN = ("sum", "avg", "median", "min", "max")
"""On Values, each of these stands for its column where single rows are drawn."""


def draws_rows(view: PivotView) -> bool:
    return view.look in ("histogram", "box") or (view.look == "point" and not view.rows and not view.columns)


def drawn_rows(view: PivotView, groups: Shelves) -> Drawn:
    """`groups` are the view's shelves without its values. Raises Unsuited."""
    assert view.look in ("histogram", "box", "point")
    catalogue = groups.catalogue
    values: list[Expression] = []
    where = groups.conditions
    wanted = 2 if view.look == "point" else 1
    for value in view.values:
        node: Expression | None = resolve_line(value.line, catalogue, groups.table)
        only = None
        if isinstance(node, Summary) and node.function in OF_A_COLUMN and not node.per and not node.within:
            only, node = node.only, node.of
        if node and is_numeric(node, catalogue) and not is_a_figure(node, catalogue) and len(values) < wanted:
            values.append(node)
            where = all_of(where, only)
    if len(values) < wanted:
        if view.look == "point":
            raise Unsuited("Put two columns of numbers on Values. For a point for each group, put a field on Rows too.")
        raise Unsuited("Put a column of numbers on Values. A measure or a count has no value in a single row.")
    if len(groups.keys) > 2:
        raise Unsuited("This chart has room for two fields beside its numbers. Take one away.")
    return Drawn(
        view.look, Query("list", tuple(map(Item, values)), groups.table, groups.keys, where, unweighted=view.unweighted)
    )


def conditions_of_plot(drawn: Drawn, chart: Chart, runner: Runner) -> Callable[[list[Any]], list[str]]:
    """What picks out a bar, a box or a point. The chart has only the labels of its groups, so those are looked up."""
    query = drawn.query
    keys = query.by
    found = runner.run(Query("show", table=query.table, by=keys, where=query.where)).rows if keys else []
    paths = {tuple(formatted(*pair, runner.catalogue) for pair in zip(row, keys, strict=True)): row for row in found}
    values = [item.expression for item in query.items]
    middles = sorted({float(row[0]) for row in chart.rows}) if drawn.mark == "histogram" else []
    width = min((high - low for low, high in pairwise(middles)), default=0)

    def conditions_of(row: list[Any]) -> list[str]:
        labels = row[2:]
        if drawn.mark == "box":
            labels = [*([row[0]] if chart.x else []), *row[6:]]
            tests = [call("present", values[0])]
        elif drawn.mark == "point":
            tests = [call("=", value, number) for value, number in zip(values, row, strict=False)]
        else:
            low, high = (float(f"{row[0] + side * width / 2:.12g}") for side in (-1, 1))
            tests = [call(">=", values[0], low)] if row[0] > middles[0] else []
            tests += [call("<", values[0], high)] if row[0] < middles[-1] else []
        groups = conditions_on(keys, paths.get(tuple(labels), ()), query.table)
        return [*groups, *(text_of(test, query.table) for test in tests)]

    return conditions_of
