"""A question about tables, as a small typed tree. It is stored as its line in the query notation."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar


@dataclass(frozen=True)
class Name:
    """A column or a named measure. Its table is filled in when the query is resolved."""

    name: str
    table: str = ""
    at: int = field(default=-1, compare=False, repr=False)
    """Where it stands in its line."""


@dataclass(frozen=True)
class Value:
    value: str | int | float | bool


@dataclass(frozen=True)
class Rows:
    """The rows of a table, as `count` counts them."""

    table: str


@dataclass(frozen=True)
class Call:
    """An operator or a function. `and` and `or` take two or more arguments, so that neither can pass for the other."""

    function: str
    arguments: tuple[Expression, ...] = ()
    at: int = field(default=-1, compare=False, repr=False)


@dataclass(frozen=True)
class Summary:
    """One figure from many rows; or with `per`, from the figures of many groups."""

    function: str
    of: Expression | None = None
    using: Expression | None = None
    """The percent of a percentile, the second column of a correlation, or what `first` and `latest` go by."""
    only: Expression | None = None
    within: tuple[Expression, ...] = ()
    """Where it stands in a row's condition or group: the figure of the rows that agree with that row on these."""
    per: tuple[Expression, ...] = ()
    having: Expression | None = None
    years_back: int = 0
    """Set only by expanding `year_before`."""
    unweighted: bool = False
    """Each row counts once, though its table has a weight."""
    weight: Expression | None = None
    """What each row counts as, or with `per`, each group. Set only as it is compiled."""
    at: int = field(default=-1, compare=False, repr=False)


@dataclass(frozen=True)
class Window:
    """A group's figure set against those of other groups: a running total, a change, a share of the total."""

    function: str
    of: Expression
    size: int | None = None
    within: tuple[Expression, ...] = ()
    at: int = field(default=-1, compare=False, repr=False)


@dataclass(frozen=True)
class Has:
    """Whether a row of the query's own table has a match in another."""

    table: str
    where: Expression | None = None
    at: int = field(default=-1, compare=False, repr=False)


Expression = Name | Value | Rows | Call | Summary | Window | Has


@dataclass(frozen=True)
class Item:
    expression: Expression
    title: str = ""


@dataclass(frozen=True)
class Sort:
    expression: Expression
    descending: bool = False


@dataclass(frozen=True)
class Ranking:
    count: int
    highest: bool = True
    by: Expression | None = None
    """With none, the first figure that is shown."""
    per: tuple[Expression, ...] = ()
    skip: int = 0


@dataclass(frozen=True)
class Query:
    """Its parts apply in this order: where, by, windows, having, ranking, sort, limit."""

    kind: Literal["show", "list", "any"] = "show"
    items: tuple[Item, ...] = ()
    table: str = ""
    """Its own table: the one whose rows are listed, or counted by `count()`."""
    by: tuple[Expression, ...] = ()
    where: Expression | None = None
    having: Expression | None = None
    ranking: Ranking | None = None
    sort: tuple[Sort, ...] = ()
    limit: int | None = None
    distinct: bool = False
    unweighted: bool = False
    """Each row counts once, though its table has a weight."""


ChartMark = Literal["bar", "line", "area", "combo", "waterfall", "point", "histogram", "box", "heatmap"]
TestMethod = Literal[
    "summary", "correlation", "spearman", "compare", "t_test", "anova", "ranks", "chi_square",
    "normality", "outliers", "z_scores", "regression",
]  # fmt: skip


@dataclass(frozen=True)
class Drawn:
    """A query, drawn. Points, histograms and boxes draw a list; the others draw a summary."""

    mark: ChartMark
    query: Query
    stacked: bool = False
    panels: bool = False
    """Its last group has a panel for each value."""
    width: float | None = None
    """Of a histogram's bars."""
    bins: int | None = None
    """How many bars a histogram has, where no width is given."""
    trend: bool = False
    """A straight line is fitted through its points."""


@dataclass(frozen=True)
class Tested:
    """A statistical test of the columns that a query lists. Its `by` holds the groups, or a regression's outcome."""

    method: TestMethod
    query: Query
    threshold: float | None = None
    """How far out an outlier lies, or the p-value under which a verdict calls a result clear."""
    decimals: int | None = None
    """What its table's figures are rounded to, but for p-values."""


Statement = Query | Drawn | Tested
NODES = (Name, Value, Rows, Call, Summary, Window, Has)
PARTS = (Item, Sort, Ranking, Query, Drawn, Tested)
T = TypeVar("T")


def query_of(statement: Statement) -> Query:
    return statement if isinstance(statement, Query) else statement.query


def with_query(statement: Statement, query: Query) -> Statement:
    return query if isinstance(statement, Query) else replace(statement, query=query)


def children(node: Any) -> Iterator[Expression]:
    """The expressions directly inside an expression, or inside any part of a statement."""
    values = node if isinstance(node, tuple) else (getattr(node, each.name) for each in fields(node))
    for value in values:
        if isinstance(value, NODES):
            yield value
        elif isinstance(value, (tuple, *PARTS)):
            yield from children(value)


def walk(node: Any) -> Iterator[Expression]:
    """Every expression in it, outermost first."""
    if isinstance(node, NODES):
        yield node
    for child in children(node) if node is not None else ():
        yield from walk(child)


def with_children(node: T, change: Callable[[Expression], Expression]) -> T:
    """The same node, with `change` applied to each of its `children`."""

    def changed(value: Any) -> Any:
        if isinstance(value, NODES):
            return change(value)
        return with_children(value, change) if isinstance(value, (tuple, *PARTS)) else value

    whole: Any = node
    if isinstance(whole, tuple):
        whole = tuple(map(changed, whole))
    else:
        whole = replace(whole, **{each.name: changed(getattr(whole, each.name)) for each in fields(whole)})
    return whole


def call(function: str, *arguments: Expression | str | float) -> Call:
    """Plain values stand for themselves."""
    return Call(function, tuple(each if isinstance(each, NODES) else Value(each) for each in arguments))


def all_of(*conditions: Expression | None) -> Expression | None:
    parts = tuple(dict.fromkeys(part for condition in conditions for part in conjuncts(condition)))
    if len(parts) > 1:
        return Call("and", parts)
    return parts[0] if parts else None


def conjuncts(condition: Expression | None) -> list[Expression]:
    """The conditions that all have to hold."""
    if isinstance(condition, Call) and condition.function == "and":
        return [part for argument in condition.arguments for part in conjuncts(argument)]
    return [] if condition is None else [condition]
