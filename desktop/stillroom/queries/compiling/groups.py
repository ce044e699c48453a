"""The groups of some rows, with the figures that some expressions need."""

from dataclasses import replace

from sqlglot import exp

from stillroom.core.query import Call, Expression, Summary, Window, all_of, call, walk
from stillroom.core.wording import quoted
from stillroom.queries import sql
from stillroom.queries.compiling.calendar import Calendar
from stillroom.queries.compiling.context import Context, Grouping, figures_in
from stillroom.queries.compiling.summaries import Part, parts_of
from stillroom.queries.compiling.windows import Windows, needs_its_own_total
from stillroom.queries.functions import OVER_TIME, ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import function_of, is_a_period
from stillroom.queries.operators import Operators
from stillroom.queries.parsing import WrongLine
from stillroom.queries.sql import Sql, filled


def table_of_groups(context: Context, grouping: Grouping, figures: list[Expression], having: Expression | None) -> Sql:
    """With the keys in the columns k0, k1… and the figures in f0, f1…"""
    groups = Groups(context, grouping, [*figures, having])
    values = [sql.named(groups.value(key), f"k{number}") for number, key in enumerate(grouping.keys)]
    values += [sql.named(groups.value(figure), f"f{number}") for number, figure in enumerate(figures)]
    groups.keep(having)
    return groups.select.select(*values, copy=False)


class Groups:
    """Its `select` is a plain GROUP BY where that will do, and otherwise joins several on their keys."""

    def __init__(
        self,
        context: Context,
        grouping: Grouping,
        wanted: list[Expression | None],
        shows_empty_periods: bool = False,
        sorted_by: list[tuple[Expression, bool]] | None = None,
    ) -> None:
        keys = grouping.keys
        figures = list(figures_in(wanted, keys))
        summaries = [each for each in figures if isinstance(each, Summary)]
        windows = [each for each in figures if isinstance(each, Window)]
        calendar = Calendar(context, grouping)
        runs_over_time = bool(calendar.along) and any(each.function in (*OVER_TIME, "year_to_date") for each in windows)
        if runs_over_time and not context.is_a_time(calendar.along[-1]):  # A blank has no place in the series.
            grouping = replace(grouping, where=all_of(grouping.where, call("present", calendar.along[-1])))
        is_a_lone_period = len(keys) == 1 and is_a_period(keys[0]) and function_of(keys[0]) != "day"
        fills = runs_over_time or (shows_empty_periods and is_a_lone_period)

        self._context = context
        self._grouping = grouping
        self._has_windows = bool(windows)
        self._totals: dict[Window, Sql] = {}
        self.operators = Operators(context.catalogue, self._leaf)
        self.value = self.operators.value
        self._windows = Windows(context, self.operators, keys, calendar.along, sorted_by or [])

        parts = parts_of(context, grouping, summaries)
        joins_a_total = any(needs_its_own_total(context, each, keys) for each in windows)
        self._is_plain = len(parts) == 1 and not fills and not joins_a_total and bool(keys or summaries)
        if self._is_plain:
            self.select, self._keys, self._figures = parts[0].select, parts[0].keys, parts[0].figures
        else:
            self._join(parts, calendar if fills else None)

    def keep(self, condition: Expression | None) -> None:
        """After the windows, so that a change is against the period before, and not the row before."""
        if condition is None:
            return
        test = self.value(condition, "condition")
        if self._has_windows:
            if not test.find(exp.Window):  # DuckDB takes QUALIFY only where it finds a window.
                test = sql.all_of([test, filled("count(*) OVER () > 0")])
            self.select.qualify(test, copy=False)
        elif self._is_plain:
            self.select.having(test, copy=False)
        else:
            self.select.where(test, copy=False)

    def _join(self, parts: list[Part], calendar: Calendar | None) -> None:
        context = self._context
        numbers = range(len(self._grouping.keys))
        named_parts = {context.new_name("figures"): part for part in parts}
        tables = {name: _as_table(part) for name, part in named_parts.items()}
        # A year before brings groups of its own, but no periods: they would run on a year past the last row.
        has_time = any(map(context.is_a_time, self._grouping.keys))
        sources = [name for name, part in named_parts.items() if not (part.is_of_a_year_before and has_time)]
        groups = context.new_name("all_groups")
        if numbers:
            tables[groups] = sql.union(
                [sql.select_from(sql.table(name), *map(sql.key_column, numbers)) for name in sources]
            )
        else:
            tables[groups] = exp.Select(expressions=[sql.literal(1)])
        if calendar:
            completed = calendar.completed(groups)
            groups = context.new_name("calendar")
            tables[groups] = completed
        self._keys = [sql.key_column(number, groups) for number in numbers]
        self.select = sql.select_from(sql.table(groups))
        self._figures = {}
        for name, part in named_parts.items():
            sql.join(self.select, sql.table(name), sql.same_keys(self._keys, name))
            for number, summary in enumerate(part.figures):
                figure = sql.column(f"f{number}", name)
                if numbers and name in sources and summary.function in ZERO_FOR_NO_ROWS:
                    figure = sql.zero_unless_found(tables[name], name, figure)
                self._figures[summary] = figure
        for name, table in tables.items():
            self.select.with_(sql.identifier(name), as_=table, materialized=True, copy=False)

    def _leaf(self, node: Expression) -> Sql | None:
        if node in self._grouping.keys:
            return self._keys[self._grouping.keys.index(node)].copy()
        if isinstance(node, Summary) and not node.within:
            return self._figures[node].copy()
        if isinstance(node, Window):
            return self._window(node)
        if isinstance(node, Call):
            return None
        problem = f"{quoted(getattr(node, 'name', 'That'))} has a value in each row. Group by it, or summarise it."
        raise WrongLine(problem, getattr(node, "at", -1))

    def _window(self, node: Window) -> Sql:
        keys = self._grouping.keys
        if any(isinstance(part, Window) for part in walk(node.of)):
            problem = f"{quoted(node.function)} cannot be taken of another running total, change or share."
            raise WrongLine(problem, node.at)
        if not set(node.within) <= set(keys):
            raise WrongLine("What a figure is “within” has to be among the groups.", node.at)
        if needs_its_own_total(self._context, node, keys) and node not in self._totals:
            self._totals[node] = self._joined_total(node)
        return self._windows.value(node, self._totals.get(node))

    def _joined_total(self, node: Window) -> Sql:
        name = self._context.new_name("totals")
        merged = tuple(key for key in self._grouping.keys if key not in node.within)
        grouping = replace(self._grouping, keys=node.within, merged=(*self._grouping.merged, *merged))
        totals = table_of_groups(self._context, grouping, [node.of], None)
        sql.join(self.select, sql.subquery(totals, name), sql.same_keys(list(map(self.value, node.within)), name))
        return sql.column("f0", name)


def _as_table(part: Part) -> Sql:
    keys = [sql.named(key, f"k{number}") for number, key in enumerate(part.keys)]
    figures = [sql.named(figure, f"f{number}") for number, figure in enumerate(part.figures.values())]
    return part.select.select(*keys, *figures, copy=False)
