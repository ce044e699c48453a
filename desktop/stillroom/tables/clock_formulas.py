"""Durations and times of day in a formula, where SQL alone would take a duration for a mere number."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted
from stillroom.tables.reading.clocks import EXAMPLES, clock_literal
from stillroom.tables.records import CLOCKED, TEMPORAL, ColumnType
from stillroom.tables.sql import as_text_sql, as_type_sql

Types = Mapping[str, ColumnType]
PAIRING = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between, exp.In, exp.Add, exp.Sub, exp.Coalesce)


def with_clocks(tree: exp.Expr, types: Types) -> exp.Expr:
    """Text beside such a column is read as one. Two times of day differ by a duration, which can be added to a time."""
    whole = exp.Paren(this=tree)
    for node in reversed(list(tree.walk())):
        if isinstance(node, PAIRING):
            _read_texts(node, types)
        if isinstance(node, exp.Add | exp.Sub | exp.Mul):
            _do_arithmetic(node, types)
        if isinstance(node, exp.Cast) and node.is_type("text") and _kind(node.this, types) == "duration":
            node.replace(_sql(as_text_sql(node.this.sql("duckdb"), "duration")))
    return whole.this


def _kind(node: exp.Expr, types: Types) -> ColumnType | None:
    node = node.unnest()
    if isinstance(node, exp.Column):
        return types.get(node.name)
    if isinstance(node, exp.Add | exp.Sub | exp.Abs | exp.Coalesce):
        first = _kind(node.this, types)
        return first if first in CLOCKED else None
    return node.meta.get("kind")


def _read_texts(node: exp.Expr, types: Types) -> None:
    operands = list(node.iter_expressions())
    kind = next((kind for each in operands if (kind := _kind(each, types)) in CLOCKED), None)
    for text in (each for each in operands if kind and each.is_string):
        wanted: ColumnType = "duration" if isinstance(node, exp.Add) else kind or "duration"
        literal = clock_literal(text.name, wanted)
        if literal == "NULL":
            raise BadInput(f"{quoted(text.name)} is not {EXAMPLES[wanted]}.")
        text.replace(_sql(literal, wanted))


def _do_arithmetic(node: exp.Add | exp.Sub | exp.Mul, types: Types) -> None:
    left, right = _kind(node.left, types), _kind(node.right, types)
    first, second = (each.sql("duckdb") for each in (node.left, node.right))
    if isinstance(node, exp.Sub) and left == right == "time":
        node.replace(_sql(as_type_sql(f"epoch({first}) - epoch({second})", "duration"), "duration"))
    elif left in ("time", *TEMPORAL) and right == "duration":
        node.right.replace(_sql(f"CAST({second} AS DOUBLE) * CAST('1 second' AS INTERVAL)"))
    elif "duration" in (left, right) and {left, right}.isdisjoint(("time", *TEMPORAL)):
        node.replace(_sql(as_type_sql(node.sql("duckdb"), "duration"), "duration"))


def _sql(text: str, kind: ColumnType | None = None) -> exp.Expr:
    node = sqlglot.parse_one(f"({text})", read="duckdb")
    node.this.meta["kind"] = kind
    return node
