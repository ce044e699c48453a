"""A reading of a question, in the parts that the network chooses. It is run as a line of the query notation."""

from typing import Literal

from stillroom.core.record import Record

Function = Literal[
    "", "count", "distinct", "sum", "average", "minimum", "maximum", "median", "mode", "range",
    "deviation", "population deviation", "variance", "skewness", "kurtosis", "missing", "missing share",
]  # fmt: skip
Part = Literal["", "year", "quarter", "month", "week", "day", "hour", "weekday", "month of year", "length", "bands"]
Operator = Literal["", "+", "-", "*", "/"]
Test = Literal[
    "=", "!=", ">", "<", ">=", "<=", "contains", "lacks", "starts", "ends", "true", "false", "missing", "present"
]
Kind = Literal["list", "any", "none", "claim", "share", "versus", "gap", "unique", "statistic"]
Method = Literal[
    "", "summary", "correlation", "spearman", "compare", "t-test", "anova", "ranks", "chi-square",
    "normality", "outliers", "z-scores", "regression",
]  # fmt: skip
PlanMark = Literal["", "bar", "line", "point", "histogram", "box", "heatmap"]


class Term(Record):
    """A column, or with none the table's rows; perhaps a part of it, or combined with another; perhaps summarised."""

    table: str
    column: str = ""
    function: Function = ""
    part: Part = ""
    operator: Operator = ""
    other: tuple[str, str] | None = None

    @property
    def place(self) -> tuple[str, str]:
        return self.table, self.column


class Condition(Record):
    term: Term
    test: Test = "="
    values: list[str | int | float] = []
    """Spellings of one value. With `until`, the first day of a period."""
    until: str = ""
    """The day after the period."""
    against: Term | None = None
    """In place of a value: another column, or a summary of the rows that the plan's `benchmark` picks."""


class Plan(Record):
    kind: Kind = "list"
    """`any`, `none`, `claim`, `versus` and `unique` are answered with yes or no."""
    select: list[Term] = []
    where: list[Condition] = []
    joiner: Literal["and", "or", "both"] = "and"
    """`both` wants each of two values of a column to occur for the same selected thing."""
    group: list[Term] = []
    panel: Term | None = None
    having: list[Condition] = []
    claim: list[Condition] = []
    """What is said to hold; for a share, the part; for `versus` and `gap`, the two sides."""
    benchmark: list[Condition] = []
    order: Term | None = None
    descending: bool = False
    limit: int | None = None
    skip: int = 0
    distinct: bool = False
    through: list[str] = []
    """Further tables in which a row must have a match."""
    absent: str = ""
    """A table in which a row must have no match."""
    change: bool = False
    method: Method = ""
    threshold: float | None = None
    """For outliers, how far out; for bands, how wide."""
    mark: PlanMark = ""
    stacked: bool = False

    @property
    def conditions(self) -> list[Condition]:
        return [*self.where, *self.having, *self.claim, *self.benchmark]

    @property
    def terms(self) -> list[Term]:
        tested = [term for condition in self.conditions for term in (condition.term, condition.against)]
        return [term for term in (*self.select, *self.group, self.panel, self.order, *tested) if term]

    @property
    def places(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(place for term in self.terms for place in (term.place, term.other) if place))

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys([*(table for table, _ in self.places), *self.through]))
