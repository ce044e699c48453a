"""Pieces of SQL as sqlglot trees. Users' names and values enter only as identifiers and literals."""

from datetime import date, datetime
from functools import cache
from typing import Any

import sqlglot
from sqlglot import exp

Sql = Any
"""A sqlglot expression."""


@cache
def _template(text: str) -> Sql:
    return sqlglot.parse_one(text, read="duckdb")


def filled(template: str, *arguments: Sql) -> Sql:
    """Our own SQL, with :a, :b and :c replaced."""
    tree = _template(template).copy()
    for slot in list(tree.find_all(exp.Placeholder)):
        argument = arguments["abc".index(slot.name)].copy()
        needs_brackets = isinstance(slot.parent, exp.Binary | exp.Not) and isinstance(
            argument, exp.Binary | exp.Not | exp.In
        )
        slot.replace(exp.Paren(this=argument) if needs_brackets else argument)
    return tree


def function(name: str, *arguments: Sql) -> Sql:
    return exp.Anonymous(this=name, expressions=list(arguments))


def literal(value: str | float | date) -> Sql:
    if isinstance(value, bool):
        return exp.Boolean(this=value)
    if isinstance(value, date):
        return exp.cast(exp.Literal.string(value.isoformat()), "TIMESTAMP" if isinstance(value, datetime) else "DATE")
    if isinstance(value, str):
        return exp.Literal.string(value)
    return exp.Paren(this=exp.Literal.number(value)) if value < 0 else exp.Literal.number(value)


def identifier(name: str) -> Sql:
    return exp.to_identifier(name, quoted=True)


def column(name: str, table: str = "") -> Sql:
    return exp.Column(this=identifier(name), table=identifier(table) if table else None)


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
