"""The rows of one table, joined with whatever their values need."""

from dataclasses import replace

from sqlglot import exp

from stillroom.core.catalogue import Link
from stillroom.core.query import Call, Expression, Has, Name, Summary, conjuncts
from stillroom.queries import sql
from stillroom.queries.compiling.context import Context, Grouping, is_items
from stillroom.queries.functions import ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import column_of, kind_of
from stillroom.queries.links import Hop, hops_to
from stillroom.queries.operators import ITEMS, Operators
from stillroom.queries.sql import Sql, filled
from stillroom.tables.sql import ROW

IN_SECONDS = {"time": "epoch(:a)", "duration": "CAST(:a AS DOUBLE)"}


class RowScope:
    def __init__(self, context: Context, table: str) -> None:
        self._context = context
        self._table = table
        self._hops: dict[Hop, None] = {}
        self._other_joins: list[exp.Join] = []
        self._known: dict[Expression, Sql] = {}
        self.operators = Operators(context.catalogue, self._leaf)
        self.value = self.operators.value
        context.read.append((table, ""))

    def position_in(self, table: str, at: int = -1) -> Sql:
        self._reach(table, at)
        return sql.column(ROW, table)

    def tests(self, condition: Expression | None) -> list[Sql]:
        """A condition on a table of many matches holds only for a match that exists, even if it is "not X"."""
        tests = []
        for part in conjuncts(condition):
            if isinstance(part, Call) and part.function == "or":
                tests.append(exp.or_(*(sql.all_of(self.tests(each)) for each in part.arguments), copy=False))
            else:
                tests += [self.value(part, "condition"), *self.matches_exist(part)]
        return tests

    def matches_exist(self, *nodes: Expression) -> list[Sql]:
        hops = self._context.repeating_hops(self._table, *nodes)
        return [filled(":a IS NOT NULL", sql.column(hop.link.column, hop.to)) for hop in hops]

    def repeats_beyond(self, hops: list[Hop], values: list[Expression]) -> bool:
        """Whether a row comes more often than once for each of these joins, and each item among these values."""
        more_joins = any(hop.repeats and hop not in hops for hop in self._hops)
        return more_joins or any(is_items(node) and node not in values for node in self._known)

    def select(self, tests: list[Sql]) -> Sql:
        """FROM and WHERE. Call it once every value has been asked for."""
        select = sql.select_from(sql.table(self._table))
        for hop in self._hops:
            self._context.read += [(hop.link.child, hop.link.column), (hop.link.parent, hop.link.key)]
            sql.join(select, sql.table(hop.to), [self._matching(hop.link)])
        for join in self._other_joins:
            select.append("joins", join)
        return select.where(sql.all_of(tests), copy=False) if tests else select

    def _reach(self, table: str, at: int) -> None:
        self._hops |= dict.fromkeys(hops_to(self._context.catalogue, self._table, [table], at))

    def _matching(self, link: Link) -> Sql:
        ends = [Name(link.column, link.child), Name(link.key, link.parent)]
        values = [sql.column(end.name, end.table) for end in ends]
        if len({kind_of(end, self._context.catalogue) for end in ends}) > 1:
            return filled("CAST(:a AS TEXT) = CAST(:b AS TEXT)", *values)
        return filled(":a = :b", *values)

    def _leaf(self, node: Expression) -> Sql | None:
        if isinstance(node, Name):
            self._reach(node.table, node.at)
            self._context.read.append((node.table, node.name))
            column, value = column_of(node, self._context.catalogue), sql.column(node.name, node.table)
            return filled(IN_SECONDS[column.clock], value) if column and column.clock else value
        if node not in self._known:
            if isinstance(node, Has):
                self._known[node] = self._has(node)
            elif isinstance(node, Summary):
                self._known[node] = self._looked_up(node)
            elif isinstance(node, Call) and is_items(node):
                self._known[node] = self._item(node)
            else:
                return None
        return self._known[node].copy()

    def _has(self, node: Has) -> Sql:
        own = self._context.table
        inner = RowScope(replace(self._context, table=node.table), own)
        tests = [filled(":a IS NOT NULL", inner.position_in(node.table, node.at)), *inner.tests(node.where)]
        matching = inner.select(tests).select(inner.position_in(own), copy=False)
        return exp.In(this=self.position_in(own, node.at), query=exp.Subquery(this=matching))

    def _looked_up(self, node: Summary) -> Sql:
        """The figure of all rows that agree with this one on `within`, whatever the query's own condition."""
        context = self._context
        name = context.new_name("lookup")
        grouping = Grouping(node.within, keeps_blanks=True)
        figures = context.table_of_groups(context, grouping, [replace(node, within=())], None)
        figure = sql.column("f0", name)
        if node.within and node.function in ZERO_FOR_NO_ROWS:
            figure = sql.zero_unless_found(figures, name, figure)
        on = sql.same_keys([self.value(key) for key in node.within], name)
        self._other_joins.append(exp.Join(this=sql.subquery(figures, name), on=sql.all_of(on), side="LEFT"))
        return figure

    def _item(self, node: Call) -> Sql:
        """A row counts once for each item of a list."""
        name = self._context.new_name("items")
        item = sql.function("unnest", filled(ITEMS, self.value(node.arguments[0])))
        items = exp.Select(expressions=[sql.named(item, "item")])
        self._other_joins.append(exp.Join(this=sql.subquery(items, name), kind="CROSS"))
        return sql.column("item", name)
