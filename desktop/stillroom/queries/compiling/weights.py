"""Which weight each summary of a query takes. A row takes that of its own table, or of the nearest one it refers to.

A weight says how many a row stands for. It does not make the row's own values any larger, so the figure of one
respondent is never weighted, though a summary of many such figures is.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Name, Query, Rows, Summary, call, conjuncts, walk, with_children
from stillroom.queries.compiling.context import Context, figures_in
from stillroom.queries.compiling.groups import table_of_groups
from stillroom.queries.compiling.weighing import WEIGHTED
from stillroom.queries.functions import ARITHMETIC
from stillroom.queries.kinds import column_of, fixed_by
from stillroom.queries.links import tables_above


def has_weights(catalogue: Catalogue) -> bool:
    return any(table.weight for table in catalogue.tables)


def weight_of(table: str, catalogue: Catalogue) -> Name | None:
    for name in tables_above(catalogue, table):
        if weight := catalogue.table(name).weight:
            return Name(weight, name)
    return None


def is_of_the_weight(summary: Summary, weight: Name | None) -> bool:
    return any(node == weight for node in walk((summary.of, summary.using)))


def asks_for_no_weight(condition: Expression | None, catalogue: Catalogue) -> bool:
    """Whether it keeps just rows that would be left out, as in "how many have no weight?"."""
    tests = conjuncts(condition)
    for weight in (Name(table.weight, table.name) for table in catalogue.tables if table.weight):
        lacking = [call("missing", weight), call("not", call("present", weight))]
        lacking += [call(sign, weight, 0) for sign in ("=", "<", "<=")]
        if any(test in lacking for test in tests):
            return True
    return False


def singles_out(keys: Iterable[Expression | None], catalogue: Catalogue) -> bool:
    """Whether one of these tells apart the rows that carry a weight, as a respondent's number does."""
    return any(isinstance(key, Name) and _singles_out(key, catalogue) for key in keys)


def _singles_out(key: Name, catalogue: Catalogue) -> bool:
    table, column, weight = catalogue.table(key.table), column_of(key, catalogue), weight_of(key.table, catalogue)
    if not weight or not column:
        return False
    parents = [link.parent for link in catalogue.links if (link.child, link.column) == (key.table, key.name)]
    if any(weight_of(parent, catalogue) == weight for parent in parents):
        return True
    if key.name == table.key or any((thing.key, thing.label) == (table.key, key.name) for thing in table.things):
        return True
    return column.role in ("identifier", "name") and column.distinct == table.rows - column.missing


def weighted(query: Query, catalogue: Catalogue) -> Query:
    """An expanded query, with its weight on each summary that takes one."""
    if query.unweighted or not has_weights(catalogue) or asks_for_no_weight(query.where, catalogue):
        return query
    weigher = _Weigher(Context(catalogue, query.table, table_of_groups))
    if query.kind != "list" and singles_out([*query.by, *fixed_by(query.where)], catalogue):
        return replace(query, where=query.where and weigher.weighted(query.where))
    return with_children(query, weigher.weighted)


class _Weigher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._catalogue = context.catalogue

    def weighted(self, node: Expression) -> Expression:
        if isinstance(node, Summary):
            return self._summary(node)
        if isinstance(node, Call) and node.function in ARITHMETIC:
            # A weighted total over a plain count of customers would be neither one thing nor the other.
            counts = [each for each in figures_in([node], ()) if isinstance(each, Summary)]
            if any(each.function == "distinct" and self._have_no_weight([each.of]) for each in counts):
                return node
        return with_children(node, self.weighted)

    def _have_no_weight(self, keys: Iterable[Expression | None]) -> bool:
        """Whether these tell apart things with no weight of their own, such as the households of weighted people."""
        keys = list(keys)
        columns = [column_of(key, self._catalogue) for key in keys]
        names_things = any(column and column.role == "identifier" for column in columns)
        return names_things and not singles_out(keys, self._catalogue)

    def _summary(self, node: Summary) -> Summary:
        catalogue = self._catalogue
        if node.unweighted or asks_for_no_weight(node.only, catalogue):
            return node
        if singles_out([*node.within, *fixed_by(node.only)], catalogue):
            return node
        if node.per and singles_out(node.per, catalogue):
            return replace(node, weight=self._of_each_group(node))
        if self._have_no_weight(node.per or node.within):
            return node
        node = with_children(node, self.weighted)
        if node.per or (node.function == "distinct" and not singles_out([node.of], catalogue)):
            return node
        return replace(node, weight=self._of_each_row(node, self._context.grain_of(node)))

    def _of_each_row(self, node: Summary, table: str) -> Name | None:
        weight = weight_of(table, self._catalogue)
        return weight if node.function in WEIGHTED and not is_of_the_weight(node, weight) else None

    def _of_each_group(self, node: Summary) -> Expression | None:
        """The one weight that its rows share, in any of the tables in which it has rows."""
        means: list[Expression] = []
        for table in self._context.grains_of(node):
            if node.function != "distinct" and (weight := self._of_each_row(node, table)):
                rows = Summary("count", Rows(table))
                means.append(call("/", replace(rows, weight=weight), rows))
        return reduce(lambda first, second: call("coalesce", first, second), means) if means else None
