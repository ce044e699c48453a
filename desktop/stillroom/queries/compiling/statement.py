"""The outermost SELECT: what is shown, in which order, and how much of it."""

from collections.abc import Callable

from sqlglot import exp

from stillroom.core.query import Expression, Query, Ranking, Window, all_of, call, walk
from stillroom.queries import sql
from stillroom.queries.compiling.context import Context, Grouping, is_items
from stillroom.queries.compiling.groups import Groups
from stillroom.queries.compiling.rows import RowScope
from stillroom.queries.operators import Operators
from stillroom.queries.sql import Sql, filled

Source = Callable[[], Sql]
"""Gives the FROM clause, once every value has been asked for."""


class Statement:
    def __init__(
        self, context: Context, query: Query, titles: list[str], spare: int, keeps_blanks: bool = False
    ) -> None:
        """The query is expanded, and its items are all that is shown."""
        self._context = context
        self._query = query
        self._shown = [item.expression for item in query.items]
        self._ranked_by = [query.ranking.by] if query.ranking and query.ranking.by else []
        self._titles = titles
        self._spare = spare
        self._keeps_blanks = keeps_blanks

    def select(self) -> Sql:
        query = self._query
        if query.kind == "list":
            return self._of_rows()
        if query.kind == "any" and not (query.by or query.having):
            rows = RowScope(self._context, query.table)
            return self._whether(rows.select(rows.tests(query.where)))
        return self._of_groups()

    def _whether(self, select: Sql) -> Sql:
        found = exp.Exists(this=select.select(sql.literal(1), copy=False))
        return exp.Select(expressions=[sql.named(found, self._titles[0])])

    def _of_groups(self) -> Sql:
        query, ranking = self._query, self._query.ranking
        order = [(each.expression, each.descending) for each in query.sort]
        wanted = [*self._shown, query.having, *(each for each, _ in order)]
        needed: list[Expression] = []
        if ranking:
            order = order or [(each, ranking.highest) for each in self._ranked_by]
            # A blank is not the top client, nor is a group without a figure the lowest.
            needed = [*(key for key in query.by if key not in ranking.per), *self._ranked_by]
        sorted_by = [pair for pair in order if not any(isinstance(part, Window) for part in walk(pair[0]))]
        grouping = Grouping(query.by, query.where, keeps_blanks=self._keeps_blanks)
        groups = Groups(self._context, grouping, wanted, shows_empty_periods=True, sorted_by=sorted_by)
        groups.keep(all_of(query.having, *(call("present", each) for each in needed)))
        if query.kind == "any":
            return self._whether(groups.select)
        return self._finished(groups.operators, lambda: groups.select, groups.operators.order(*query.by))

    def _of_rows(self) -> Sql:
        query = self._query
        rows = RowScope(self._context, query.table)
        used = [*self._shown, *(each.expression for each in query.sort)]
        tests = rows.tests(all_of(query.where, *(call("present", each) for each in self._ranked_by)))
        tests += rows.matches_exist(*used)
        hops = self._context.repeating_hops(query.table, *used)
        items = list(dict.fromkeys(part for node in self._shown for part in walk(node) if is_items(part)))
        identity = [rows.position_in(query.table), *(rows.position_in(hop.to) for hop in hops), *map(rows.value, items)]

        def source() -> Sql:
            select = rows.select(tests)
            if query.distinct:
                return select.distinct(copy=False)
            if rows.repeats_beyond(hops, items):  # A condition on a table of many matches repeats the listed rows.
                select.qualify(filled(":a = 1", sql.over(filled("row_number()"), identity, [])), copy=False)
            return select

        last = rows.operators.order(*self._shown) if query.distinct else list(map(sql.ordered, identity))
        return self._finished(rows.operators, source, last)

    def _finished(self, operators: Operators, source: Source, last: list[Sql]) -> Sql:
        """`last` orders what nothing else does."""
        query = self._query
        values = [operators.label(node, operators.value(node)) for node in self._shown]
        order = [term for each in query.sort for term in operators.order(each.expression, descending=each.descending)]
        ranking = query.ranking
        limit = query.limit
        if ranking and (self._spare or ranking.per or ranking.skip or order):
            select = self._ranked(ranking, operators, source, values, order, last)
            limit = None if self._spare else limit
        else:
            if ranking:
                order = operators.order(*self._ranked_by, descending=ranking.highest)
                limit = min(ranking.count, limit or ranking.count)
            select = source().select(*map(sql.named, values, self._titles), copy=False)
            if order or last:
                select.order_by(*order, *last, copy=False)
        return select.limit(limit, copy=False) if limit else select

    def _ranked(
        self,
        ranking: Ranking,
        operators: Operators,
        source: Source,
        values: list[Sql],
        order: list[Sql],
        last: list[Sql],
    ) -> Sql:
        """Every value becomes a column of an inner SELECT, so that the ranking follows the windows and “having”."""
        columns: list[Sql] = []

        def outside(value: Sql) -> Sql:
            if value not in columns:
                columns.append(value)
            return sql.column(f"c{columns.index(value)}", "ranked")

        def order_outside(terms: list[Sql]) -> list[Sql]:
            return [sql.ordered(outside(term.this), bool(term.args.get("desc"))) for term in terms]

        shown = [sql.named(outside(value), title) for value, title in zip(values, self._titles, strict=True)]
        best_first = [*operators.order(*self._ranked_by, descending=ranking.highest), *last]
        per = [outside(operators.value(key)) for key in ranking.per]
        place = sql.over(filled("row_number()"), per, order_outside(best_first))
        final_order = order_outside([*order, *operators.order(*ranking.per), *best_first])
        if self._spare:
            shown += [place.copy(), outside(operators.value(self._ranked_by[0]))]
            shown.append(sql.function("hash", sql.literal(0), *(key.copy() for key in per)))
        inner = source().select(*(sql.named(each.copy(), f"c{n}") for n, each in enumerate(columns)), copy=False)
        most = ranking.skip + ranking.count + self._spare
        if not per:
            inner.order_by(*(term.copy() for term in best_first), copy=False).limit(most, copy=False)
        select = sql.select_from(sql.subquery(inner, "ranked"), *shown)
        if per or ranking.skip:
            skipped = 0 if self._spare else ranking.skip
            select.qualify(
                filled(f":a > {skipped} AND :a <= {most}" if skipped else f":a <= {most}", place), copy=False
            )
        return select.order_by(*final_order, copy=False)
