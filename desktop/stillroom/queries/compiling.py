"""A resolved query as DuckDB SQL. Tables go by their names, and each has `__row`, its rows' positions.

Each summary is worked out over the rows of its own table, so no join repeats or loses a row. The results meet on the
groups, which the calendar completes. Windows come next, then the groups that are kept, and the ranking last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from sqlglot import exp

from stillroom.core.catalogue import Catalogue, Link
from stillroom.core.errors import BadInput
from stillroom.core.query import (
    Call,
    Expression,
    Has,
    Item,
    Name,
    Query,
    Rows,
    Summary,
    Window,
    all_of,
    call,
    children,
    conjuncts,
    walk,
)
from stillroom.core.wording import named, quoted
from stillroom.queries import sql
from stillroom.queries.expanding import expanded
from stillroom.queries.functions import ADDITIVE, OVER_TIME, SUMMARIES, ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import column_of, is_a_period, kind_of
from stillroom.queries.links import Hop, finest_of, hops_to
from stillroom.queries.operators import ITEMS, Operators
from stillroom.queries.resolving import resolve_line
from stillroom.queries.sql import Sql, filled
from stillroom.tables.sql import ROW

PLACE, RANKED_BY, RANKED_IN = "__place", "__ranked_by", "__ranked_in"
MOST_YEARS = 5000
WEEKS_OF_A_YEAR = 52


@dataclass
class Compiled:
    sql: str
    columns: list[tuple[str, str]]
    """Each table and column that it reads. A table whose rows are only counted has the column ""."""


def shown_by(query: Query) -> list[Item]:
    """The result's columns: the groups and then the figures, or a list's columns and then its groups.

    What a ranking goes by, and is within, is always among them.
    """
    groups = [Item(key) for key in query.by]
    figures = [item for item in query.items if query.kind == "list" or item.expression not in query.by]
    shown = [*figures, *groups] if query.kind == "list" else [*groups, *figures]
    ranking = query.ranking
    if ranking and not query.distinct:
        present = [item.expression for item in shown]
        shown = [Item(key) for key in ranking.per if key not in present] + shown
        shown += [Item(ranking.by)] if ranking.by and ranking.by not in present else []
    return shown


def compile_query(query: Query, catalogue: Catalogue, titles: list[str], spare: int = 0) -> Compiled:
    """With `spare`, a ranking gives so many rows past its cut, and three more columns to tell a tie by."""
    context = _Context(catalogue, query.table)
    plain = expanded(query, catalogue)
    if query.ranking and not query.ranking.by:
        assert plain.ranking
        plain = replace(plain, ranking=replace(plain.ranking, by=plain.items[0].expression))
    shown = expanded(replace(query, items=tuple(shown_by(query))), catalogue).items
    tree = _Statement(context, plain, [item.expression for item in shown], titles, spare).select()
    if len({table for table, _ in context.read}) == 1 and not context.has_lookups:
        for column in tree.find_all(exp.Column):
            if column.table == context.read[0][0]:
                column.set("table", None)
    return Compiled(sql.text_of(tree), list(dict.fromkeys(context.read)))


@dataclass
class _Context:
    catalogue: Catalogue
    table: str
    read: list[tuple[str, str]] = field(default_factory=list)
    has_lookups: bool = False
    numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def new_name(self, kind: str) -> str:
        return f"__{kind}{next(self.numbers)}"

    def tables_of(self, node: Expression | None) -> list[str]:
        """Those that a row has to be joined with, to have this value."""
        if isinstance(node, Name | Rows):
            return [node.table]
        if isinstance(node, Has):
            return [self.table]
        if node is None:
            return []
        parts = node.within if isinstance(node, Summary) else children(node)
        return [table for part in parts for table in self.tables_of(part)]

    def repeats_rows(self, table: str, *nodes: Expression | None) -> bool:
        others = [other for node in nodes for other in self.tables_of(node)]
        return any(hop.repeats for hop in hops_to(self.catalogue, table, others))

    def grain_of(self, summary: Summary) -> str:
        tables = [table for part in (summary.of, summary.using) for table in self.tables_of(part)]
        tables = list(dict.fromkeys(tables or self.tables_of(summary.only) or [self.table]))
        if not (finest := finest_of(self.catalogue, tables)):
            raise BadInput(f"No table has one row of each of {named(tables)}, so they cannot meet in one summary.")
        return finest


class _RowScope:
    """The rows of one table, joined with whatever their values need."""

    def __init__(self, context: _Context, table: str, shifts: dict[Expression, str] | None = None) -> None:
        """`shifts` are dates to move on by an interval, so that an earlier year's rows stand in for this year's."""
        self._context = context
        self._table = table
        self._shifts = shifts or {}
        self._tables = [table]
        self._more: list[exp.Join] = []
        self._known: dict[Expression, Sql] = {}
        self.operators = Operators(context.catalogue, self._leaf)
        self.value = self.operators.value
        context.read.append((table, ""))

    def row_of(self, table: str) -> Sql:
        self._tables.append(table)
        return sql.column(ROW, table)

    def _leaf(self, node: Expression) -> Sql | None:
        if node in self._shifts:
            plain = _RowScope(self._context, self._table)
            plain._tables = self._tables
            return filled(f":a + INTERVAL {self._shifts[node]}", plain.value(node, "date"))
        if isinstance(node, Name):
            self._tables.append(node.table)
            self._context.read.append((node.table, node.name))
            return sql.column(node.name, node.table)
        if isinstance(node, Has):
            return self._has(node)
        if isinstance(node, Summary) or _is_items(node):
            if node not in self._known:
                self._known[node] = self._looked_up(node) if isinstance(node, Summary) else self._item(node)
            return self._known[node].copy()
        return None

    def _has(self, node: Has) -> Sql:
        own = self._context.table
        inner = _RowScope(replace(self._context, table=node.table), own)
        tests = [filled(":a IS NOT NULL", inner.row_of(node.table))]
        tests += [inner.value(node.where, "condition")] if node.where else []
        self._context.has_lookups = True
        matching = inner.select(tests).select(inner.row_of(own), copy=False)
        return exp.In(this=self.row_of(own), query=exp.Subquery(this=matching))

    def _looked_up(self, node: Summary) -> Sql:
        """The figure of all rows that agree with this one on `within`, whatever the query's own condition."""
        name = self._context.new_name("lookup")
        self._context.has_lookups = True
        figure = replace(node, within=())
        figures = _Groups(self._context, node.within, None, [figure], keeps_blanks=True).as_table([figure])
        on = [_same(self.value(key), sql.column(f"k{n}", name)) for n, key in enumerate(node.within)]
        self._more.append(exp.Join(this=sql.subquery(figures, name), on=sql.all_of(on), side="LEFT"))
        return sql.column("f0", name)

    def _item(self, node: Expression) -> Sql:
        """A row counts once for each item of a list."""
        name = self._context.new_name("items")
        cell = self.value(next(children(node)))
        items = exp.Select(expressions=[sql.named(sql.function("unnest", filled(ITEMS, cell)), "item")])
        self._more.append(exp.Join(this=sql.subquery(items, name), kind="CROSS"))
        return sql.column("item", name)

    def select(self, tests: list[Sql]) -> Sql:
        """FROM and WHERE. Call it once every value has been asked for."""
        select = sql.select_from(sql.table(self._table))
        for hop in self.hops:
            self._context.read += [(hop.link.child, hop.link.column), (hop.link.parent, hop.link.key)]
            sql.join(select, sql.table(hop.to), [self._matching(hop.link)])
        for join in self._more:
            select.append("joins", join)
        return select.where(sql.all_of(tests), copy=False) if tests else select

    @property
    def hops(self) -> list[Hop]:
        return hops_to(self._context.catalogue, self._table, self._tables)

    def _matching(self, link: Link) -> Sql:
        ends = [Name(link.column, link.child), Name(link.key, link.parent)]
        values = [sql.column(end.name, end.table) for end in ends]
        if len({kind_of(end, self._context.catalogue) for end in ends}) > 1:
            return filled("CAST(:a AS TEXT) = CAST(:b AS TEXT)", *values)
        return filled(":a = :b", *values)


def _is_items(node: Expression) -> bool:
    return isinstance(node, Call) and node.function == "items"


def _same(first: Sql, second: Sql) -> Sql:
    return filled(":a IS NOT DISTINCT FROM :b", first, second)


@dataclass
class _Part:
    """Summaries that are worked out over the same rows."""

    select: Sql
    keys: list[Sql]
    figures: dict[Summary, Sql]
    is_shifted: bool = False


class _Groups:
    """The groups of some rows, with the figures that some expressions need."""

    def __init__(
        self,
        context: _Context,
        keys: tuple[Expression, ...],
        where: Expression | None,
        wanted: list[Expression],
        keeps_blanks: bool = False,
        shows_empty_periods: bool = False,
        order: list[tuple[Expression, bool]] | None = None,
    ) -> None:
        """`order` is what a running total goes by where no group is a time."""
        self._context = context
        self._catalogue = context.catalogue
        self._keys = keys
        self._where = where
        self._keeps_blanks = keeps_blanks
        self._order = order or []
        self.operators = Operators(context.catalogue, self._leaf)
        self.value = self.operators.value
        self._windows = [part for node in wanted for part in self._outermost(node) if isinstance(part, Window)]
        summaries = [part for node in wanted for part in self._outermost(node) if isinstance(part, Summary)]
        parts = self._parts(list(dict.fromkeys(summaries)))
        self._time = self._time_key()
        follows_time = any(window.function in (*OVER_TIME, "year_to_date") for window in self._windows)
        is_a_coarse_period = len(keys) == 1 and is_a_period(keys[0]) and getattr(keys[0], "function", "") != "day"
        fills = self._time is not None and (follows_time or (shows_empty_periods and is_a_coarse_period))
        self.is_aggregate = len(parts) == 1 and not fills and not any(map(self._needs_its_own_total, self._windows))
        if self.is_aggregate:
            self.select, self._key_sql, self._figures = parts[0].select, parts[0].keys, parts[0].figures
        else:
            self._meet(parts, fills)

    def _outermost(self, node: Expression) -> Iterator[Expression]:
        """The windows and summaries that a group's figure is made of."""
        if node in self._keys:
            return
        if isinstance(node, Summary | Window):
            yield node
        if isinstance(node, Window):
            yield from self._outermost(node.of)
        elif isinstance(node, Call):
            for child in children(node):
                yield from self._outermost(child)

    def as_table(self, figures: list[Expression], having: Expression | None = None) -> Sql:
        """With the columns k0, k1… and f0, f1…"""
        values = [sql.named(self.value(key), f"k{n}") for n, key in enumerate(self._keys)]
        values += [sql.named(self.value(figure), f"f{n}") for n, figure in enumerate(figures)]
        self.keep(having)
        return self.select.select(*values, copy=False)

    def keep(self, condition: Expression | None) -> None:
        """After the windows, so that a change is against the period before, and not the row before."""
        if condition is None:
            return
        test = self.value(condition, "condition")
        if self._windows:
            always = filled(":a > 0", sql.over(filled("count(*)"), [], []))  # QUALIFY has to hold a window.
            self.select.qualify(test if test.find(exp.Window) else sql.all_of([test, always]), copy=False)
        elif self.is_aggregate:
            self.select.having(test, copy=False)
        else:
            self.select.where(test, copy=False)

    # The summaries.

    def _parts(self, summaries: list[Summary]) -> list[_Part]:
        context = self._context
        alike: dict[tuple[object, ...], list[Summary]] = {}
        for summary in summaries:
            if summary.per:
                alike.setdefault(("per", summary.per, summary.having, summary.only, summary.years_back), []).append(
                    summary
                )
                continue
            grain = context.grain_of(summary)
            # A condition on a table of many matches picks rows as `where` does, so it needs rows of its own.
            own_rows = summary.only if context.repeats_rows(grain, summary.only) else None
            items = tuple(part for part in walk(summary) if _is_items(part))
            alike.setdefault((grain, own_rows, summary.years_back, items), []).append(summary)
        parts = [self._nested(some) if some[0].per else self._of_rows(some) for some in alike.values()]
        if self._keys and all(part.is_shifted for part in parts):
            tables = [table for key in self._keys for table in context.tables_of(key)]
            table = context.table if not context.repeats_rows(context.table, *self._keys) else tables[0]
            parts.append(self._of_rows([Summary("count", Rows(table))]))
        return parts or [self._of_rows([Summary("count", Rows(context.table))])]

    def _of_rows(self, summaries: list[Summary]) -> _Part:
        context, first = self._context, summaries[0]
        grain = context.grain_of(first)
        rows = _RowScope(context, grain, self._shifts(first, grain))
        picks_rows = context.repeats_rows(grain, first.only)
        tests = [
            rows.value(test, "condition") for test in conjuncts(all_of(self._where, first.only if picks_rows else None))
        ]
        keys = [rows.value(key) for key in self._keys]
        for key, value in zip(self._keys, keys, strict=True):
            if (
                not self._keeps_blanks
                and self._may_lack(key, grain)
                and (self._is_time(key) or context.repeats_rows(grain, key))
            ):
                tests.append(filled(":a IS NOT NULL", value))
        inputs = {each: self._inputs(replace(each, only=None) if picks_rows else each, rows) for each in summaries}
        select = rows.select(tests)
        if any(hop.repeats for hop in rows.hops):
            select, keys, inputs = self._once_each(select, sql.column(ROW, grain), keys, inputs)
        if keys:
            select.group_by(*(key.copy() for key in keys), copy=False)
        return _Part(
            select, keys, {each: _aggregate(each, *inputs[each]) for each in summaries}, bool(first.years_back)
        )

    def _may_lack(self, key: Expression, grain: str) -> bool:
        columns = [(part, column_of(part, self._catalogue)) for part in walk(key) if isinstance(part, Name)]
        is_plain = is_a_period(key) and isinstance(next(children(key)), Name)
        return not is_plain or any(name.table != grain or not c or c.missing or c.has_no_end for name, c in columns)

    def _inputs(self, summary: Summary, rows: _RowScope) -> list[Sql | None]:
        """Its two arguments and its condition, for one row."""
        takes = SUMMARIES[summary.function].takes
        of = None
        if summary.of is not None and not isinstance(summary.of, Rows):
            is_a_date = summary.function == "max" and kind_of(summary.of, self._catalogue) == "date"
            of = rows.value(summary.of, "date" if is_a_date else takes[0])
        using = rows.value(summary.using, takes[1]) if summary.using is not None else None
        if summary.function in ("first", "latest"):  # Among equals, the order of the rows decides.
            position = rows.row_of(self._context.grain_of(summary))
            using = filled("CASE WHEN :a IS NOT NULL THEN (:a, :b) END", using, position)
        return [of, using, rows.value(summary.only, "condition") if summary.only else None]

    def _once_each(
        self, select: Sql, row: Sql, keys: list[Sql], inputs: dict[Summary, list[Sql | None]]
    ) -> tuple[Sql, list[Sql], dict[Summary, list[Sql | None]]]:
        """Where a join repeats a row, it counts once in each of its groups."""
        name = self._context.new_name("once")
        select.select(row, copy=False).distinct(copy=False)

        def passed(value: Sql | None) -> Sql | None:
            if value is None or not value.find(exp.Column):
                return value
            select.select(sql.named(value, f"v{len(select.expressions)}"), copy=False)
            return sql.column(f"v{len(select.expressions) - 1}", name)

        outer_inputs = {summary: list(map(passed, values)) for summary, values in inputs.items()}
        return sql.select_from(sql.subquery(select, name)), list(map(passed, keys)), outer_inputs

    def _shifts(self, summary: Summary, grain: str) -> dict[Expression, str]:
        """The dates that the query goes by, each with how far to move it."""
        if not summary.years_back:
            return {}
        parts = [part for node in (*self._keys, self._where, summary.only) for part in walk(node)]
        is_weekly = any(isinstance(key, Call) and key.function == "week" for key in self._keys)
        interval = f"{WEEKS_OF_A_YEAR * summary.years_back} WEEK" if is_weekly else f"{summary.years_back} YEAR"
        dates: list[Expression] = [
            part
            for part in parts
            if (isinstance(part, Name) and kind_of(part, self._catalogue) == "date")
            or (isinstance(part, Call) and part.function == "date")
        ]
        if not dates:
            raise BadInput(
                "To compare with a year before, group by a period or keep one, as in: where year(day) = 2024."
            )
        main = self._catalogue.table(grain).main_date
        if len(set(dates)) > 1 and main and resolve_line(main, self._catalogue, grain) in dates:
            dates = [resolve_line(main, self._catalogue, grain)]
        return {dates[0]: interval}

    def _nested(self, summaries: list[Summary]) -> _Part:
        """Summaries of the figures of smaller groups."""
        first = summaries[0]
        name = self._context.new_name("each")
        inner_keys = tuple(dict.fromkeys([*self._keys, *first.per]))
        ofs = [each.of for each in summaries if each.of is not None]
        figures = [_shifted(each, first.years_back) for each in ofs]
        having = first.having and _shifted(first.having, first.years_back)
        where = all_of(self._where, first.only, *(call("present", key) for key in first.per))
        wanted = [*figures, *filter(None, [having])]
        inner = _Groups(self._context, inner_keys, where, wanted, self._keeps_blanks).as_table(figures, having)
        select = sql.select_from(sql.subquery(inner, name))
        keys = [sql.column(f"k{n}", name) for n in range(len(self._keys))]
        if keys:
            select.group_by(*(key.copy() for key in keys), copy=False)
        found = {}
        for each in summaries:
            of = None if each.of is None else sql.column(f"f{ofs.index(each.of)}", name)
            using = None if each.using is None else self._using(each.using, inner_keys, name)
            found[each] = _aggregate(replace(each, only=None), of, using, None)
        return _Part(select, keys, found, bool(first.years_back))

    def _using(self, node: Expression, keys: tuple[Expression, ...], table: str) -> Sql:
        def leaf(part: Expression) -> Sql | None:
            if part in keys:
                return sql.column(f"k{keys.index(part)}", table)
            if not isinstance(part, Call):
                raise BadInput("With “per”, what comes first has to be one of those groups.")
            return None

        return Operators(self._catalogue, leaf).value(node)

    # The groups, and the calendar.

    def _is_time(self, key: Expression) -> bool:
        return is_a_period(key) or kind_of(key, self._catalogue) == "date"

    def _time_key(self) -> Expression | None:
        """The group that windows run along: the finest period, or else the last group that has an order."""
        finest_last = ["year", "fiscal_year", "iso_year", "quarter", "fiscal_quarter", "month", "week", "day"]
        periods = [key for key in self._keys if self._is_time(key)]
        if periods:
            return max(
                periods,
                key=lambda key: (
                    finest_last.index(key.function) if isinstance(key, Call) and is_a_period(key) else len(finest_last)
                ),
            )
        for key in reversed(self._keys):
            column = column_of(key, self._catalogue)
            is_banded = isinstance(key, Call) and key.function == "bands"
            if is_banded or kind_of(key, self._catalogue) == "number" or (column and column.levels):
                return key
        return None

    def _along(self) -> list[Expression]:
        """The time key, after the coarser periods of its date."""
        time = self._time
        if time is None:
            return []
        day = list(children(time))[:1] if is_a_period(time) else [time]
        coarser = [key for key in self._keys if key != time and is_a_period(key) and list(children(key))[:1] == day]
        return [*coarser, time]

    def _meet(self, parts: list[_Part], fills: bool) -> None:
        context = self._context
        names = [context.new_name("part") for _ in parts]
        tables = {}
        for name, part in zip(names, parts, strict=True):
            keys = [sql.named(key, f"k{n}") for n, key in enumerate(part.keys)]
            figures = [sql.named(figure, f"f{n}") for n, figure in enumerate(part.figures.values())]
            tables[name] = part.select.select(*keys, *figures, copy=False)
        # A year before has groups of its own, but no periods.
        has_time = any(map(self._is_time, self._keys))
        giving = [name for name, part in zip(names, parts, strict=True) if not (part.is_shifted and has_time)]
        groups = context.new_name("groups")
        tables[groups] = _union([sql.select_from(sql.table(name), *self._key_columns()) for name in giving])
        if fills:
            found, groups = groups, context.new_name("calendar")
            tables[groups] = self._completed(found)
        self._key_sql = [sql.column(f"k{n}", groups) for n in range(len(self._keys))]
        self.select = sql.select_from(sql.table(groups))
        self._figures = {}
        for name, part in zip(names, parts, strict=True):
            sql.join(self.select, sql.table(name), [_same(key, sql.column(key.name, name)) for key in self._key_sql])
            for n, summary in enumerate(part.figures):
                figure = sql.column(f"f{n}", name)
                is_zero = summary.function in ZERO_FOR_NO_ROWS and not (summary.years_back and has_time)
                self._figures[summary] = filled("coalesce(:a, 0)", figure) if is_zero and self._keys else figure
        for name, table in tables.items():
            self.select.with_(sql.identifier(name), as_=table, materialized=True, copy=False)

    def _key_columns(self, keys: list[Expression] | None = None) -> list[Sql]:
        wanted = self._keys if keys is None else keys
        return [sql.column(f"k{self._keys.index(key)}") for key in wanted] or [sql.named(sql.literal(1), "one")]

    def _completed(self, groups: str) -> Sql:
        """Every period from the first to the last, with every combination of the other groups."""
        along = self._along()
        others = [key for key in self._keys if key not in along]
        periods = [sql.select_from(sql.table(groups), *self._key_columns(along))]
        if (calendar := self._calendar(groups, along)) is not None:
            periods.append(calendar)
        select = sql.select_from(sql.subquery(_union(periods), "periods"), *self._key_columns())
        if others:
            combinations = sql.select_from(sql.table(groups), *self._key_columns(others)).distinct(copy=False)
            select.append("joins", exp.Join(this=sql.subquery(combinations, "others"), kind="CROSS"))
        return select

    def _calendar(self, groups: str, along: list[Expression]) -> Sql | None:
        """The periods that have no rows too, less those that the query's own condition on the date leaves out."""
        time = along[-1]
        key = self._key_columns([time])[0]
        first, last = (
            exp.Subquery(this=sql.select_from(sql.table(groups), sql.function(f, key.copy()))) for f in ("min", "max")
        )
        column = column_of(time, self._catalogue)
        day = next(children(time)) if is_a_period(time) else time
        if self._is_time(time) and not (column and column.type == "datetime"):
            is_a_year = kind_of(time, self._catalogue) == "number"
            start = filled("make_date(CAST(:a AS INT) - 1, 1, 1)", first) if is_a_year else first
            end = filled("make_date(CAST(:a AS INT), 12, 31)", last) if is_a_year else filled(":a + 92", last)
            steps = filled("CAST(unnest(generate_series(:a, :b, INTERVAL 1 DAY)) AS DATE)", start, end)
        elif column and column.type == "integer" and (column.high or 0) - (column.low or 0) < MOST_YEARS:
            steps = filled("unnest(generate_series(:a, :b))", first, last)
        else:
            return None
        operators = Operators(self._catalogue, lambda node: sql.column("step") if node == day else None)
        on_the_date = [test for test in conjuncts(self._where) if _reads_only(test, day)]
        tests = [operators.value(test, "condition") for test in on_the_date]
        tests.append(filled(":a >= :b AND :a <= :c", operators.value(time), first, last))
        days = sql.subquery(exp.Select(expressions=[sql.named(steps, "step")]), "days")
        return sql.select_from(days, *map(operators.value, along)).where(sql.all_of(tests), copy=False)

    # A group's values.

    def _leaf(self, node: Expression) -> Sql | None:
        if node in self._keys:
            return self._key_sql[self._keys.index(node)].copy()
        if isinstance(node, Summary):
            return self._figures[node].copy()
        if isinstance(node, Window):
            return self._window(node)
        if not isinstance(node, Call):
            raise BadInput(
                f"{quoted(getattr(node, 'name', 'That'))} has a value in each row. Group by it, or summarise it."
            )
        return None

    def _window(self, node: Window) -> Sql:
        if any(isinstance(part, Window) for part in walk(node.of)):
            raise BadInput(f"{quoted(node.function)} cannot be taken of another running total, change or share.")
        if not set(node.within) <= set(self._keys):
            raise BadInput("What a figure is “within” has to be among the groups.")
        figure = self.value(node.of, "number")
        within = [self.value(key) for key in node.within]
        if node.function == "rank":
            return sql.over(filled("rank()"), within, [sql.ordered(figure, descending=True)])
        if node.function == "percent_of_total":
            total = (
                self._total(node)
                if self._needs_its_own_total(node)
                else sql.over(filled("sum(:a)", figure), within, [])
            )
            return filled(":a / nullif(:b, 0)", figure, total)
        return self._over_time(node, figure, within)

    def _needs_its_own_total(self, node: Window) -> bool:
        """The groups' figures do not add up to the whole: a customer of two branches is one customer."""
        if node.function != "percent_of_total":
            return False
        of = node.of
        if not isinstance(of, Summary) or of.function not in ADDITIVE or of.per:
            return True
        return self._context.repeats_rows(self._context.grain_of(of), *self._keys) or any(map(_is_items, self._keys))

    def _total(self, node: Window) -> Sql:
        name = self._context.new_name("total")
        totals = _Groups(self._context, node.within, self._where, [node.of]).as_table([node.of])
        on = [_same(self.value(key), sql.column(f"k{n}", name)) for n, key in enumerate(node.within)]
        sql.join(self.select, sql.subquery(totals, name), on)
        return sql.column("f0", name)

    def _over_time(self, node: Window, figure: Sql, within: list[Sql]) -> Sql:
        along = self._along()
        if along:
            order = [part for key in along for part in self.operators.order(key, self.value(key))]
            partition = within + [self.value(key) for key in self._keys if key not in along]
        elif node.function == "running" and self._order:
            order = [sql.ordered(self.value(each), descending) for each, descending in self._order]
            order += [sql.ordered(self.value(key)) for key in self._keys]
            partition = within
        else:
            raise BadInput(f"{quoted(node.function)} runs over time. Group by a period, as in: by month(day).")
        if node.function in ("running", "year_to_date"):
            if not _adds_up(node.of):
                raise BadInput("Only totals and counts add up to a running total.")
            if node.function == "year_to_date" and kind_of(along[-1], self._catalogue) == "date":
                partition.append(self.value(call("fiscal_year", along[-1])))
            elif node.function == "year_to_date":
                return figure
            return sql.over(filled("sum(:a)", figure), partition, order, "UNBOUNDED")
        size = node.size or 1
        if node.function == "moving":  # Blank until there are that many periods.
            mean, seen = (
                sql.over(each, partition, order, size - 1) for each in (filled("avg(:a)", figure), filled("count(*)"))
            )
            return filled(f"CASE WHEN :a = {size} THEN :b END", seen, mean)
        before = sql.over(filled(f"lag(:a, {size})", figure), partition, order)
        forms = {"previous": "(:b)", "change": ":a - :b", "growth": "(:a - :b) / nullif(abs(:b), 0)"}
        return filled(forms[node.function], figure, before)


def _aggregate(summary: Summary, of: Sql | None, using: Sql | None, only: Sql | None) -> Sql:
    found = filled("count(*)") if of is None else filled(SUMMARIES[summary.function].sql, of, using)
    if only is None:
        return filled("coalesce(:a, 0)", found) if summary.function == "sum" and summary.only else found
    found = exp.Filter(this=found, expression=exp.Where(this=only))
    return filled("coalesce(:a, 0)", found) if summary.function == "sum" else found


def _shifted(figure: Expression, years_back: int) -> Expression:
    if years_back:
        raise BadInput("A figure “per” something cannot be taken a year before. Group by the year instead.")
    return figure


def _adds_up(node: Expression) -> bool:
    if isinstance(node, Summary):
        return node.function in (*ADDITIVE, "distinct")
    if isinstance(node, Call) and node.function in ("*", "/"):
        return sum(any(isinstance(part, Summary) for part in walk(each)) for each in node.arguments) == 1 and _adds_up(
            node.arguments[0]
        )
    return isinstance(node, Call) and node.function in ("+", "-") and all(map(_adds_up, node.arguments))


def _reads_only(test: Expression, day: Expression) -> bool:
    if test == day:
        return True
    return not isinstance(test, Name | Summary | Has) and all(_reads_only(child, day) for child in children(test))


def _union(selects: list[Sql]) -> Sql:
    whole = selects[0].distinct(copy=False)
    for select in selects[1:]:
        whole = exp.Union(this=whole, expression=select, distinct=True)
    return whole


class _Statement:
    """The outermost SELECT: what is shown, in which order, and how much of it."""

    def __init__(self, context: _Context, query: Query, shown: list[Expression], titles: list[str], spare: int) -> None:
        self._context = context
        self._query = query
        self._shown = shown
        self._titles = titles
        self._spare = spare

    def select(self) -> Sql:
        query = self._query
        if query.kind == "list":
            return self._list()
        if query.kind == "any" and not (query.by or query.having):
            rows = _RowScope(self._context, query.table)
            found = rows.select([rows.value(test, "condition") for test in conjuncts(query.where)])
            return self._whether(found.select(sql.literal(1), copy=False))
        ranking = query.ranking
        order = [(each.expression, each.descending) for each in query.sort]
        order = order or ([(ranking.by, ranking.highest)] if ranking and ranking.by else [])
        wanted = [*self._shown, *filter(None, [query.having]), *(each for each, _ in order)]
        plain_order = [pair for pair in order if not any(isinstance(part, Window) for part in walk(pair[0]))]
        groups = _Groups(self._context, query.by, query.where, wanted, shows_empty_periods=True, order=plain_order)
        # A blank is not the top client, nor is a group without a figure the lowest.
        ranked = [*(key for key in query.by if key not in ranking.per), ranking.by] if ranking else []
        groups.keep(all_of(query.having, *(call("present", each) for each in ranked if each is not None)))
        if query.kind == "any":
            return self._whether(groups.select.select(sql.literal(1), copy=False))
        last = [part for key in query.by for part in groups.operators.order(key, groups.value(key))]
        return self._finished(groups.operators, lambda: groups.select, last)

    def _whether(self, select: Sql) -> Sql:
        return exp.Select(expressions=[sql.named(exp.Exists(this=select), self._titles[0])])

    def _list(self) -> Sql:
        query, context = self._query, self._context
        rows = _RowScope(context, query.table)
        ranked = [query.ranking.by] if query.ranking and query.ranking.by else []
        tests = [
            rows.value(test, "condition")
            for test in conjuncts(all_of(query.where, *(call("present", each) for each in ranked)))
        ]
        used = [*self._shown, *ranked, *(each.expression for each in query.sort)]
        tables = [table for node in used for table in context.tables_of(node)]
        many = [hop.to for hop in hops_to(context.catalogue, query.table, tables) if hop.repeats]
        tests += [filled(":a IS NOT NULL", rows.row_of(table)) for table in many]
        positions = [rows.row_of(table) for table in (query.table, *many)]

        def source() -> Sql:
            select = rows.select(tests)
            if query.distinct:
                return select.distinct(copy=False)
            if sum(hop.repeats for hop in rows.hops) > len(many):
                # A condition on a table of many matches would repeat the rows that are listed.
                values = [*positions, *map(rows.value, used)]
                select.group_by(*(value.copy() for value in values if value.find(exp.Column)), copy=False)
            return select

        if query.distinct:
            last = [part for node in self._shown for part in rows.operators.order(node, rows.value(node))]
        else:
            last = [sql.ordered(position) for position in positions]
        return self._finished(rows.operators, source, last)

    def _finished(self, operators: Operators, source: Callable[[], Sql], last: list[Sql]) -> Sql:
        """`source` gives the FROM clause, once every value has been asked for. `last` orders what nothing else does."""
        query, ranking = self._query, self._query.ranking
        values = [operators.label(node, operators.value(node)) for node in self._shown]
        shown = [sql.named(value, title) for value, title in zip(values, self._titles, strict=True)]
        order = [
            part
            for each in query.sort
            for part in operators.order(each.expression, operators.value(each.expression), each.descending)
        ]
        if not ranking:
            select = source().select(*shown, copy=False)
            if order or last:
                select.order_by(*order, *last, copy=False)
            return select.limit(query.limit, copy=False) if query.limit else select
        assert ranking.by
        by = operators.order(ranking.by, operators.value(ranking.by), ranking.highest)
        per = [part for key in ranking.per for part in operators.order(key, operators.value(key))]
        hidden = {
            RANKED_BY: operators.value(ranking.by),
            RANKED_IN: sql.function("hash", sql.literal(0), *map(operators.value, ranking.per)),
        }
        # Each term of the order becomes a column, so that the ranking can follow the windows and “having”.
        terms = [*order, *per, *by, *last]
        outer_terms = [sql.ordered(sql.column(f"__o{n}"), bool(term.args.get("desc"))) for n, term in enumerate(terms)]
        hidden |= {f"__o{n}": term.this for n, term in enumerate(terms)}
        inner = source().select(*shown, *(sql.named(value, name) for name, value in hidden.items()), copy=False)
        within = outer_terms[len(order) : len(order) + len(per)]
        best_first = outer_terms[len(order) + len(per) :]
        most = ranking.skip + ranking.count + self._spare
        if not per:
            inner.order_by(*(term.copy() for term in best_first), copy=False).limit(most, copy=False)
        place = sql.over(filled("row_number()"), [term.this for term in within], best_first)
        select = sql.select_from(sql.subquery(inner, "ranked"), *map(sql.column, self._titles))
        if self._spare:
            select.select(sql.named(place.copy(), PLACE), sql.column(RANKED_BY), sql.column(RANKED_IN), copy=False)
        if per or ranking.skip:
            first = 0 if self._spare else ranking.skip
            select.qualify(filled(f":a <= {most}" + (f" AND :a > {first}" if first else ""), place), copy=False)
        select.order_by(*outer_terms, copy=False)
        return select.limit(query.limit, copy=False) if query.limit and not self._spare else select
