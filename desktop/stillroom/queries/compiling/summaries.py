"""Summaries as SELECTs with a GROUP BY: one for each set of rows that they are worked out over."""

from dataclasses import dataclass, replace

from sqlglot import exp

from stillroom.core.query import Call, Expression, Name, Rows, Summary, Window, all_of, call, walk
from stillroom.queries import sql
from stillroom.queries.compiling.context import Context, Grouping, figures_in, is_items
from stillroom.queries.compiling.rows import RowScope
from stillroom.queries.compiling.weighing import Inputs, has_windows, weighed, weighted_aggregate
from stillroom.queries.compiling.year_before import YearBefore
from stillroom.queries.functions import SUMMARIES
from stillroom.queries.kinds import column_of, is_a_period, kind_of
from stillroom.queries.operators import Operators
from stillroom.queries.parsing import WrongLine
from stillroom.queries.scales import ranked_levels
from stillroom.queries.sql import Sql, filled

BY_PLACE = {"min": "arg_min(:a, :b)", "max": "arg_max(:a, :b)"}
"""For text with an order of its own."""


@dataclass
class Part:
    """Summaries that are worked out over the same rows."""

    select: Sql
    keys: list[Sql]
    figures: dict[Summary, Sql]
    is_of_a_year_before: bool = False


def parts_of(context: Context, grouping: Grouping, summaries: list[Summary]) -> list[Part]:
    """Between them, they have every group that the summaries' tables have rows in."""
    alike: dict[tuple[object, ...], list[Summary]] = {}
    for summary in dict.fromkeys(summaries):
        alike.setdefault(_rows_taken(context, summary), []).append(summary)
    parts = [(_of_groups if some[0].per else _of_rows)(context, grouping, some) for some in alike.values()]
    if not parts:
        return [_counted(context, grouping, context.table)]
    if grouping.keys:
        needed = dict.fromkeys(grain for each in summaries for grain in context.grains_of(each))
        covered = {grain for each in summaries if _has_every_group(context, each) for grain in context.grains_of(each)}
        parts += [_counted(context, grouping, grain) for grain in needed if grain not in covered]
    return parts


def _counted(context: Context, grouping: Grouping, table: str) -> Part:
    return _of_rows(context, grouping, [Summary("count", Rows(table))])


def _picks_rows(context: Context, summary: Summary) -> bool:
    """A condition on a table of many matches picks rows as `where` does, so it needs rows of its own."""
    return bool(context.repeating_hops(context.grain_of(summary), summary.only))


def _rows_taken(context: Context, summary: Summary) -> tuple[object, ...]:
    """The same for summaries that can share a SELECT."""
    if summary.per:
        windows = tuple(part for part in figures_in([summary.of], summary.per) if isinstance(part, Window))
        return summary.per, summary.having, summary.only, summary.years_back, windows, *context.grains_of(summary)
    items = tuple(filter(is_items, walk(summary)))
    has_its_own_rows = summary.years_back or _picks_rows(context, summary)
    return context.grain_of(summary), summary.only if has_its_own_rows else None, summary.years_back, items


def _has_every_group(context: Context, summary: Summary) -> bool:
    if summary.years_back or any(map(is_items, walk(summary))):
        return False
    if not summary.per:
        return not _picks_rows(context, summary)
    if summary.only or summary.having:
        return False
    inner = [part for part in figures_in([summary.of], summary.per) if isinstance(part, Summary)]
    may_lack = any(may_be_blank(context, key, grain) for key in summary.per for grain in context.grains_of(summary))
    return not may_lack and not any(part.years_back for part in inner)


def may_be_blank(context: Context, key: Expression, grain: str) -> bool:
    source = key.arguments[0] if isinstance(key, Call) and is_a_period(key) else key
    column = column_of(source, context.catalogue)
    if not isinstance(source, Name) or column is None:
        return True
    return source.table != grain or column.missing > 0 or column.has_no_end


def _of_rows(context: Context, grouping: Grouping, summaries: list[Summary]) -> Part:
    first = summaries[0]
    grain = context.grain_of(first)
    rows = RowScope(context, grain)
    times = [context.is_a_time(key) for key in (*grouping.keys, *grouping.merged)]
    conditions = {summary: summary.only for summary in summaries}
    if first.years_back:
        year_before = YearBefore(context, grouping, first)
        grouping = year_before.grouping(grouping)
        conditions = dict.fromkeys(summaries, first.only and year_before.moved(first.only))
    tests = rows.tests(grouping.where)
    if _picks_rows(context, first):
        tests += rows.tests(conditions[first])
        conditions = dict.fromkeys(summaries)
    for key, is_a_time in zip((*grouping.keys, *grouping.merged), times, strict=True):
        matches = rows.matches_exist(key)
        tests += matches
        lacks_a_group = matches or is_items(key) or (is_a_time and may_be_blank(context, key, grain))
        if lacks_a_group and not grouping.keeps_blanks:
            tests.append(filled(":a IS NOT NULL", _key_value(context, rows, key)))
    keys = [_key_value(context, rows, key) for key in grouping.keys]
    inputs = {summary: _inputs(context, rows, replace(summary, only=conditions[summary])) for summary in summaries}
    select = rows.select(tests)
    if rows.repeats_beyond([], list(grouping.keys)):
        # Where a join repeats a row, it counts once in each of its groups.
        select.select(rows.position_in(grain), copy=False).distinct(copy=False)
        select, keys, inputs = _nested(select, context.new_name("once_each"), keys, inputs)
    return replace(_summarised(context, select, keys, inputs), is_of_a_year_before=bool(first.years_back))


def _summarised(context: Context, select: Sql, keys: list[Sql], inputs: dict[Summary, Inputs]) -> Part:
    inputs = {each: weighed(each, values, keys) if each.weight else values for each, values in inputs.items()}
    if any(map(has_windows, inputs)):
        select, keys, inputs = _nested(select, context.new_name("weighed"), keys, inputs)
    figures = {summary: _aggregate(summary, values) for summary, values in inputs.items()}
    return Part(select.group_by(*(key.copy() for key in keys), copy=False) if keys else select, keys, figures)


def _key_value(context: Context, rows: RowScope, key: Expression) -> Sql:
    """A date that means no end is not in the calendar."""
    return rows.value(key, "date" if kind_of(key, context.catalogue) == "date" else "any")


def _inputs(context: Context, rows: RowScope, summary: Summary) -> Inputs:
    takes = SUMMARIES[summary.function].takes
    of = using = only = None
    if summary.of is not None and not isinstance(summary.of, Rows):
        is_an_extreme_date = summary.function in ("min", "max") and kind_of(summary.of, context.catalogue) == "date"
        of = rows.value(summary.of, "date" if is_an_extreme_date else takes[0])
    if summary.using is not None:
        using = rows.value(summary.using, takes[1])
    levels = ranked_levels(column_of(summary.of, context.catalogue))
    if summary.function in BY_PLACE and levels and summary.of:
        using = rows.operators.place_among(rows.value(summary.of), levels)
    if summary.function in ("first", "latest"):  # Among equals, the order of the rows decides.
        using = filled("CASE WHEN :a IS NOT NULL THEN (:a, :b) END", using, rows.position_in(context.grain_of(summary)))
    if summary.only:
        only = rows.value(summary.only, "condition")
    return {
        "value": of,
        "second": using,
        "only": only,
        "weight": summary.weight and rows.value(summary.weight, "number"),
    }


def _nested(
    select: Sql, name: str, keys: list[Sql], inputs: dict[Summary, Inputs]
) -> tuple[Sql, list[Sql], dict[Summary, Inputs]]:
    """A SELECT around this one, which takes the keys and the inputs from its columns."""

    def passed_on(value: Sql | None) -> Sql | None:
        if value is None or not value.find(exp.Column):
            return value
        column = f"v{len(select.expressions)}"
        select.select(sql.named(value, column), copy=False)
        return sql.column(column, name)

    outer_inputs = {
        summary: {slot: passed_on(value) for slot, value in values.items()} for summary, values in inputs.items()
    }
    return sql.select_from(sql.subquery(select, name)), list(map(passed_on, keys)), outer_inputs


def _of_groups(context: Context, grouping: Grouping, summaries: list[Summary]) -> Part:
    """Summaries of the figures of smaller groups."""
    first = summaries[0]
    if first.years_back:
        raise WrongLine("A figure “per” something cannot be taken a year before. Group by the year instead.", first.at)
    name = context.new_name("smaller_groups")
    may_lack = [key for key in first.per if any(may_be_blank(context, key, g) for g in context.grains_of(first))]
    inner = replace(
        grouping,
        keys=tuple(dict.fromkeys([*grouping.keys, *first.per])),
        where=all_of(grouping.where, first.only, *(call("present", key) for key in may_lack)),
    )
    inner_figures = [part for summary in summaries for part in (summary.of, summary.weight) if part is not None]
    select = sql.select_from(sql.subquery(context.table_of_groups(context, inner, inner_figures, first.having), name))

    def inner_key(node: Expression) -> Sql | None:
        if node in inner.keys:
            return sql.key_column(inner.keys.index(node), name)
        if isinstance(node, Call):
            return None
        raise WrongLine("With “per”, a summary’s second argument has to be one of those groups.", first.at)

    def inner_figure(node: Expression | None) -> Sql | None:
        return None if node is None else sql.column(f"f{inner_figures.index(node)}", name)

    inputs: dict[Summary, Inputs] = {}
    for summary in summaries:
        of, weight = inner_figure(summary.of), inner_figure(summary.weight)
        using = None if summary.using is None else Operators(context.catalogue, inner_key).value(summary.using)
        inputs[summary] = {"value": of, "second": using, "only": None, "weight": weight}
    keys = [sql.key_column(number, name) for number in range(len(grouping.keys))]
    return _summarised(context, select, keys, inputs)


def _aggregate(summary: Summary, inputs: Inputs) -> Sql:
    figure = weighted_aggregate(summary, inputs) if summary.weight else _plain_aggregate(summary, inputs)
    is_part_of_a_total = summary.function == "sum" and (summary.only or summary.having)
    return filled("coalesce(:a, 0)", figure) if is_part_of_a_total else figure


def _plain_aggregate(summary: Summary, inputs: Inputs) -> Sql:
    of, using, only = inputs["value"], inputs["second"], inputs["only"]
    figure = filled("count(*)") if of is None else filled(SUMMARIES[summary.function].sql, of, using)
    if summary.function in BY_PLACE and using is not None:
        figure = filled(BY_PLACE[summary.function], of, using)
    if only is not None and summary.function == "population_skewness":  # It is made of several aggregates.
        figure = filled(SUMMARIES[summary.function].sql, filled("CASE WHEN :a THEN :b END", only, of))
    elif only is not None:
        figure = exp.Filter(this=figure, expression=exp.Where(this=only))
    return figure
