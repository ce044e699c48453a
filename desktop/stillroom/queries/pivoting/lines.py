"""From any line of the notation to the view that gives the same figures."""

import math
from contextlib import suppress
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import Drawn, Expression, Query, Statement, Tested, Window, conjuncts, query_of, with_query
from stillroom.core.views import Look, PivotView, ShowAs, ViewSort, ViewValue
from stillroom.queries.charting import MOST_COLOURS
from stillroom.queries.functions import CYCLES
from stillroom.queries.kinds import column_of, function_of, is_a_time, kind_of
from stillroom.queries.pivoting.conditions import Keys
from stillroom.queries.pivoting.cube import MOST_CELLS
from stillroom.queries.pivoting.plots import drawn_rows
from stillroom.queries.pivoting.shelves import Shelves
from stillroom.queries.printing import line_of, text_of

WAYS: dict[str, ShowAs] = {
    "percent_of_total": "percent_of_total",
    "running": "running",
    "change": "change",
    "growth": "growth",
    "year_change": "year_change",
    "year_growth": "year_growth",
}
"""The functions that a value can be shown as."""


def view_of(statement: Statement, catalogue: Catalogue) -> PivotView:
    """The statement is resolved. It goes on the shelves only if they give its figures back, and else stays a line."""
    query = query_of(statement)
    filters = [text_of(test, query.table) for test in conjuncts(query.where)]
    view = PivotView(table=query.table, filters=filters, look=_look(statement, catalogue), unweighted=query.unweighted)
    with suppress(BadInput):
        if isinstance(statement, Drawn) and query.kind == "list":
            found = _of_rows(view, statement, catalogue)
        else:
            found = _of_groups(view, statement, catalogue)
        if found:
            return found
    # The view's own switch says whether it is weighted.
    return view.changed(line=line_of(with_query(statement, replace(query, unweighted=False))), filters=[])


def _look(statement: Statement, catalogue: Catalogue) -> Look:
    """A lone figure is a table, as the figure look would take its latest year alone."""
    if isinstance(statement, Drawn):
        return statement.mark
    if isinstance(statement, Tested) or statement.kind != "show" or not 1 <= len(statement.by) <= 2:
        return "table"
    figures = [item.expression for item in statement.items if item.expression not in statement.by]
    is_one_row = statement.limit == 1 or (statement.ranking and statement.ranking.count == len(statement.by) == 1)
    if is_one_row or not any(kind_of(figure, catalogue) == "number" for figure in figures):
        return "table"
    is_over_time = any(is_a_time(key, catalogue) for key in statement.by)
    return "line" if is_over_time and not statement.ranking and not statement.sort else "bar"


def _of_rows(view: PivotView, drawn: Drawn, catalogue: Catalogue) -> PivotView | None:
    query = drawn.query
    keys = [text_of(key, query.table) for key in query.by]
    view = view.changed(colour=keys[0]) if drawn.mark == "point" and keys else view.changed(rows=keys)
    groups = Shelves(view, (), catalogue)
    view = view.changed(values=[ViewValue(line=text_of(item.expression, query.table)) for item in query.items])
    if drawn.mark not in ("point", "histogram", "box") or drawn_rows(view, groups) != drawn:
        return None
    return view


def _of_groups(view: PivotView, statement: Statement, catalogue: Catalogue) -> PivotView | None:
    query = query_of(statement)
    has_options = isinstance(statement, Drawn) and (statement.panels or statement.trend)
    if isinstance(statement, Tested) or has_options or query.kind != "show" or query.having or query.limit:
        return None
    if query.distinct or len(query.sort) > 1 or (not query.ranking and _may_be_too_long(query, catalogue)):
        return None
    items = [item for item in query.items if item.expression not in query.by]
    figures = [item.expression for item in items]
    rows, columns = _shelved(query, catalogue)
    view = view.changed(stacked=isinstance(statement, Drawn) and statement.stacked)
    view = view.changed(rows=[text_of(key, query.table) for key in rows])
    view = view.changed(columns=[text_of(key, query.table) for key in columns])
    if ranking := query.ranking:
        if ranking.skip or len(rows) != len(ranking.per) + 1 or not figures or ranking.by not in (None, figures[0]):
            return None
        view = view.changed(top=ranking.count if ranking.highest else -ranking.count)
    for sort in query.sort:
        if len(rows) > 1 or sort.expression not in (*figures, *rows):
            return None
        number = figures.index(sort.expression) if sort.expression in figures else None
        view = view.changed(sort=ViewSort(value=number, descending=sort.descending))
    plain = [ViewValue(line=text_of(item.expression, query.table), title=item.title) for item in items]
    shown_as = [_shown_as(value, figure, rows, query.table) for value, figure in zip(plain, figures, strict=True)]
    for values in (shown_as, plain):
        with suppress(BadInput):
            if _gives(Shelves(view.changed(values=values), (), catalogue), query, figures):
                return view.changed(values=values)
    return None


def _may_be_too_long(query: Query, catalogue: Catalogue) -> bool:
    """A line gives the first rows of a long result, where a pivot would refuse."""
    columns = [column for key in query.by if (column := column_of(key, catalogue))]
    groups = min(math.prod(column.distinct or math.inf for column in columns), catalogue.table(query.table).rows)
    return groups * (len(query.items) or 1) > MOST_CELLS / 2


def _shelved(query: Query, catalogue: Catalogue) -> tuple[Keys, Keys]:
    """Of two groups, one with few values goes across."""
    if ranking := query.ranking:
        return (*ranking.per, *(key for key in query.by if key not in ranking.per)), ()
    if len(query.by) == 2 and query.items and not query.sort:
        for down, across in (query.by, query.by[::-1]):
            column = column_of(across, catalogue)
            has_few = (column.distinct or math.inf) <= MOST_COLOURS if column else function_of(across) in CYCLES
            if has_few or function_of(across) == "year":
                return (down,), (across,)
    return query.by, ()


def _shown_as(value: ViewValue, figure: Expression, rows: Keys, table: str) -> ViewValue:
    if not isinstance(figure, Window) or figure.function not in WAYS:
        return value
    show_as = WAYS[figure.function]
    if figure.function == "percent_of_total" and figure.within:
        show_as = "percent_of_row" if figure.within == rows else "percent_of_column"
    return value.changed(line=text_of(figure.of, table), show_as=show_as)


def _gives(shelves: Shelves, query: Query, figures: list[Expression]) -> bool:
    """Whether the shelves give the query's own figures."""
    if [shelves.shown(value) for value in shelves.values] != figures:
        return False
    if shelves.overlapping and (shelves.never_blank or len(shelves.grains) > 1):  # Its blank group would differ.
        return False
    if shelves.query.ranking and shelves.query.ranking.by != figures[0]:
        return False
    # What a running total or a change goes along may depend on how the groups are listed, or sorted.
    has_a_series = bool(shelves.along) and (shelves.keys == query.by or shelves.along[-1] in shelves.times)
    return has_a_series or not shelves.goes_along
