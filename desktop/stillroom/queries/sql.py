"""Pieces of SQL as sqlglot trees. Users' names and values enter only as identifiers and literals."""

from datetime import date, datetime
from functools import cache
from typing import Any

import sqlglot
from sqlglot import exp

Sql = Any
"""A sqlglot expression."""
OPERATORS = (exp.Binary, exp.Not, exp.In, exp.Between, exp.Neg)


@cache
def _template(text: str) -> Sql:
    return sqlglot.parse_one(text, read="duckdb")


def filled(template: str, *arguments: Sql, **by_name: Sql) -> Sql:
    """Our own SQL, with :a, :b and :c replaced, and any slots that have names of their own."""
    tree = _template(template).copy()
    by_name |= dict(zip("abc", arguments, strict=False))
    for slot in list(tree.find_all(exp.Placeholder)):
        argument = by_name[slot.name].copy()
        slot.replace(operand(argument) if isinstance(slot.parent, OPERATORS) else argument)
    return tree


def operand(value: Sql) -> Sql:
    return exp.Paren(this=value) if isinstance(value, OPERATORS) else value


def function(name: str, *arguments: Sql) -> Sql:
    return exp.Anonymous(this=name, expressions=list(arguments))


def literal(value: str | float | date) -> Sql:
    if isinstance(value, bool):
        return exp.Boolean(this=value)
    if isinstance(value, date):
        return exp.cast(exp.Literal.string(value.isoformat()), "TIMESTAMP" if isinstance(value, datetime) else "DATE")
    if isinstance(value, str) and "\0" in value:  # It would end the SQL.
        return function("concat_ws", filled("chr(0)"), *map(literal, value.split("\0")))
    if isinstance(value, str):
        return exp.Literal.string(value)
    return exp.Paren(this=exp.Literal.number(value)) if value < 0 else exp.Literal.number(value)


def identifier(name: str) -> Sql:
    return exp.to_identifier(name.replace("\0", " "), quoted=True)


def column(name: str, table: str = "") -> Sql:
    return exp.Column(this=identifier(name), table=identifier(table) if table else None)


def key_column(number: int, table: str = "") -> Sql:
    """A table of groups has its keys in the columns k0, k1…"""
    return column(f"k{number}", table)


def same_keys(keys: list[Sql], table: str) -> list[Sql]:
    return [filled(":a IS NOT DISTINCT FROM :b", key, key_column(number, table)) for number, key in enumerate(keys)]


def zero_unless_found(groups: Sql, name: str, figure: Sql) -> Sql:
    """A figure of a joined table of groups: zero for a group with no rows, but blank if its rows were blank."""
    if "has_rows" not in groups.named_selects:
        groups.select(named(exp.true(), "has_rows"), copy=False)
    return filled("CASE WHEN :a THEN :b ELSE 0 END", column("has_rows", name), figure)


def array(values: list[str]) -> Sql:
    return exp.Array(expressions=[literal(value) for value in values])


def union(selects: list[Sql]) -> Sql:
    """Without repeats."""
    whole = selects[0].distinct(copy=False)
    for select in selects[1:]:
        whole = exp.Union(this=whole, expression=select, distinct=True)
    return whole


def table(name: str) -> Sql:
    return exp.Table(this=identifier(name))


def named(value: Sql, name: str) -> Sql:
    if isinstance(value, exp.Column) and value.name == name:
        return value
    return exp.Alias(this=value, alias=identifier(name))


def subquery(select: Sql, name: str) -> Sql:
    return exp.Subquery(this=select, alias=exp.TableAlias(this=identifier(name)))


def select_from(source: Sql, *values: Sql) -> Sql:
    return exp.Select(expressions=list(values)).from_(source, copy=False)


def all_of(conditions: list[Sql]) -> Sql:
    return exp.and_(*conditions, copy=False) if conditions else exp.true()


def join(select: Sql, source: Sql, on: list[Sql], side: str = "LEFT") -> None:
    select.append("joins", exp.Join(this=source, on=all_of(on), side=side or None))


def ordered(value: Sql, descending: bool = False) -> Sql:
    """Blanks come last either way."""
    return exp.Ordered(this=value, desc=descending or None, nulls_first=False)


def over(value: Sql, partition: list[Sql], order: list[Sql], rows_before: int | str | None = None) -> Sql:
    window = exp.Window(this=value, partition_by=[each.copy() for each in partition], over="OVER")
    if order:
        window.set("order", exp.Order(expressions=[each.copy() for each in order]))
    if rows_before is not None:
        window.set(
            "spec", exp.WindowSpec(kind="ROWS", start=str(rows_before), start_side="PRECEDING", end="CURRENT ROW")
        )
    return window


def text_of(tree: Sql) -> str:
    return str(tree.sql(dialect="duckdb", pretty=True, copy=False))
