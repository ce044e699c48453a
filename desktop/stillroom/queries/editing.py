"""Changing one part of a resolved statement. Each function returns a new statement that is still whole."""

from dataclasses import replace

from stillroom.core.query import (
    ChartMark,
    Drawn,
    Expression,
    Item,
    Query,
    Ranking,
    Statement,
    Window,
    all_of,
    conjuncts,
    query_of,
    walk,
    with_children,
    with_query,
)
from stillroom.queries.functions import AGAINST_LAST_YEAR
from stillroom.queries.kinds import is_a_period

WINDOWS_OF_ANY_GROUPS = ("percent_of_total", "rank")
WINDOWS_OF_NO_GROUPS = (*AGAINST_LAST_YEAR, "year_to_date")


def add_figure(statement: Statement, figure: Expression) -> Statement:
    query = query_of(statement)
    return with_query(statement, replace(query, items=(*query.items, Item(figure))))


def change_figure(statement: Statement, old: Expression, new: Expression) -> Statement:
    """A ranking or a sort by the old figure follows it. A condition on it stays, as its number suits only that one."""
    query = query_of(statement)
    items = tuple(Item(new) if item.expression == old else item for item in query.items)
    return with_query(statement, _ordered_by(replace(query, items=tuple(dict.fromkeys(items))), old, new))


def remove_figure(statement: Statement, figure: Expression) -> Statement:
    """The rows keep their order, and a ranking keeps the same ones."""
    query = query_of(statement)
    ranking = query.ranking
    if ranking and ranking.by is None and query.items[0].expression == figure:
        ranking = replace(ranking, by=figure)
    items = tuple(item for item in query.items if item.expression != figure)
    return with_query(statement, replace(query, items=items, ranking=ranking))


def set_window(statement: Statement, figure: Expression, function: str, size: int | None = None) -> Statement:
    """Show the figure as a running total, a change and so on; or with no function, as it is."""
    plain = figure.of if isinstance(figure, Window) else figure
    return change_figure(statement, figure, Window(function, plain, size) if function else plain)


def add_group(statement: Statement, group: Expression) -> Statement:
    query = query_of(statement)
    if isinstance(statement, Drawn) and statement.panels:
        groups = (*query.by[:-1], group, query.by[-1])
    else:
        groups = (*query.by, group)
    return with_query(statement, replace(query, by=groups))


def change_group(statement: Statement, old: Expression, new: Expression) -> Statement:
    return _regrouped(statement, old, new)


def remove_group(statement: Statement, group: Expression) -> Statement:
    changed = _regrouped(statement, group, None)
    if not isinstance(changed, Drawn):
        return changed
    if changed.panels and query_of(statement).by[-1] == group:
        changed = replace(changed, panels=False)
    if changed.query.kind == "list":
        return changed
    drawn = len(changed.query.by) - changed.panels
    if drawn == 0:
        return changed.query
    if drawn == 1:
        return replace(changed, mark="bar" if changed.mark == "heatmap" else changed.mark, stacked=False)
    return changed


def add_condition(statement: Statement, condition: Expression) -> Statement:
    """It narrows the rows, even where the present condition is an “or”."""
    query = query_of(statement)
    return with_query(statement, replace(query, where=all_of(query.where, condition)))


def change_condition(statement: Statement, old: Expression, new: Expression | None) -> Statement:
    """Replace one of the conditions that all have to hold, on rows or on groups."""

    def changed(whole: Expression | None) -> Expression | None:
        return all_of(*(new if part == old else part for part in conjuncts(whole)))

    query = query_of(statement)
    return with_query(statement, replace(query, where=changed(query.where), having=changed(query.having)))


def remove_condition(statement: Statement, condition: Expression) -> Statement:
    return change_condition(statement, condition, None)


def set_ranking(statement: Statement, ranking: Ranking | None) -> Statement:
    return with_query(statement, replace(query_of(statement), ranking=ranking))


def set_limit(statement: Statement, limit: int | None) -> Statement:
    return with_query(statement, replace(query_of(statement), limit=limit))


def set_mark(statement: Statement, mark: ChartMark, stacked: bool = False) -> Drawn:
    panels = isinstance(statement, Drawn) and statement.panels
    return Drawn(mark, query_of(statement), stacked, panels)


def add_panels(statement: Drawn, group: Expression) -> Drawn:
    return replace(statement, query=replace(statement.query, by=(*statement.query.by, group)), panels=True)


def window_suits(function: str, groups: tuple[Expression, ...]) -> bool:
    if function in WINDOWS_OF_ANY_GROUPS:
        return bool(groups)
    return any(map(is_a_period, groups))


def _ordered_by(query: Query, old: Expression, new: Expression) -> Query:
    ranking = query.ranking
    if ranking and ranking.by == old:
        ranking = replace(ranking, by=new)
    sort = tuple(replace(key, expression=new) if key.expression == old else key for key in query.sort)
    return replace(query, ranking=ranking, sort=sort)


def _regrouped(statement: Statement, old: Expression, new: Expression | None) -> Statement:
    """Whatever leaned on the old group leans on the new one, or goes."""

    def swapped(groups: tuple[Expression, ...]) -> tuple[Expression, ...]:
        changed = (new if group == old else group for group in groups)
        return tuple(dict.fromkeys(group for group in changed if group is not None))

    def followed(node: Expression) -> Expression:
        node = with_children(node, followed)
        if not isinstance(node, Window):
            return node
        lost_its_groups = window_suits(node.function, query.by) and not window_suits(node.function, groups)
        if lost_its_groups or (not groups and node.function not in WINDOWS_OF_NO_GROUPS):
            return node.of
        return replace(node, within=swapped(node.within))

    query = query_of(statement)
    groups = swapped(query.by)
    if query.kind == "list":
        return with_query(statement, replace(query, by=groups))
    ranking = query.ranking
    if ranking:
        ranking = replace(ranking, per=swapped(ranking.per), by=None if ranking.by == old else ranking.by)
    changed = replace(
        query,
        by=groups,
        items=tuple(item for item in query.items if item.expression != old),
        having=all_of(*(part for part in conjuncts(query.having) if not _tests_the_group(part, old))),
        ranking=ranking,
        sort=tuple(key for key in query.sort if key.expression != old),
    )
    if not groups:
        changed = replace(changed, having=None, ranking=None, sort=(), limit=None)
    changed = with_children(changed, followed)
    return with_query(statement, replace(changed, items=tuple(dict.fromkeys(changed.items))))


def _tests_the_group(condition: Expression, group: Expression) -> bool:
    return any(group in getattr(node, "arguments", ()) for node in walk(condition))
