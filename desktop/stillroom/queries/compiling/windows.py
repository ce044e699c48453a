"""A group's figure set against those of other groups."""

from dataclasses import dataclass

from stillroom.core.query import Call, Expression, Summary, Value, Window, call, walk
from stillroom.core.wording import quoted
from stillroom.queries import sql
from stillroom.queries.across import ACROSS
from stillroom.queries.compiling.context import Context, is_items
from stillroom.queries.functions import ADDITIVE
from stillroom.queries.kinds import kind_of
from stillroom.queries.operators import Operators
from stillroom.queries.parsing import WrongLine
from stillroom.queries.sql import Sql, filled

AGAINST_THE_ONE_BEFORE = {"previous": "(:b)", "change": ":a - :b", "growth": "(:a - :b) / nullif(abs(:b), 0)"}


def needs_its_own_total(context: Context, node: Window, keys: tuple[Expression, ...]) -> bool:
    """The groups' figures do not add up to the whole: a customer of two branches is one customer."""
    if node.function != "percent_of_total":
        return node.function == ACROSS
    figure = node.of
    if not isinstance(figure, Summary) or figure.function not in ADDITIVE or figure.per:
        return True
    return bool(context.repeating_hops(context.grain_of(figure), *keys)) or any(map(is_items, keys))


@dataclass
class Windows:
    context: Context
    operators: Operators
    """They give a group's values."""
    keys: tuple[Expression, ...]
    along: list[Expression]
    sorted_by: list[tuple[Expression, bool]]
    """What a running total goes by where no group has an order, and whether that is descending."""

    def value(self, node: Window, total: Sql | None) -> Sql:
        """`total` is a figure across the groups, or the whole of a percentage where the groups do not add up to it."""
        if node.function == ACROSS and total is not None:
            return total
        figure = self.operators.value(node.of, "number")
        within = [self.operators.value(key) for key in node.within]
        if node.function == "rank":
            rank = sql.over(filled("rank()"), within, [sql.ordered(figure, descending=True)])
            return filled("CASE WHEN :a IS NOT NULL THEN :b END", figure, rank)
        if node.function == "percent_of_total":
            total = sql.over(filled("sum(:a)", figure), within, []) if total is None else total
            return filled(":a / nullif(:b, 0)", figure, total)
        partition, order = self._series(node, within)
        if node.function in ("running", "year_to_date"):
            return self._running(node, figure, partition, order)
        size = node.size or 1
        if node.function == "moving":
            mean = sql.over(filled("avg(:a)", figure), partition, order, size - 1)
            periods = sql.over(filled("count(*)"), partition, order, size - 1)
            return filled(f"CASE WHEN :a = {size} THEN :b END", periods, mean)
        before = sql.over(filled(f"lag(:a, {size})", figure), partition, order)
        return filled(AGAINST_THE_ONE_BEFORE[node.function], figure, before)

    def _series(self, node: Window, within: list[Sql]) -> tuple[list[Sql], list[Sql]]:
        """What tells one series from another, and the order along each."""
        if self.along:
            others = [self.operators.value(key) for key in self.keys if key not in self.along]
            return within + others, self.operators.order(*self.along)
        if node.function != "running" or not self.sorted_by:
            raise WrongLine(
                f"{quoted(node.function)} runs over time. Group by a period, as in: by month(day).", node.at
            )
        order = [term for each, falls in self.sorted_by for term in self.operators.order(each, descending=falls)]
        return within, order + self.operators.order(*self.keys)

    def _running(self, node: Window, figure: Sql, partition: list[Sql], order: list[Sql]) -> Sql:
        if not self._adds_up(node.of):
            raise WrongLine("Only totals and counts that take each row once add up to a running total.", node.at)
        if node.function == "year_to_date":
            years = [key for key in self.along if kind_of(key, self.context.catalogue) == "date"][-1:]
            if years:
                partition = [*partition, self.operators.value(call("fiscal_year", years[0]))]
            elif self.context.is_a_time(self.along[-1]):  # Each group is a whole year.
                return figure
        return sql.over(filled("sum(:a)", figure), partition, order, "UNBOUNDED")

    def _adds_up(self, node: Expression) -> bool:
        if isinstance(node, Summary):
            if node.per:
                return node.function == "sum" and node.of is not None and self._adds_up_per_group(node.of)
            # Expanding has made a count of different things take each in its first period alone.
            repeats = self.context.repeating_hops(self.context.grain_of(node), *(self.along or self.keys))
            return node.function == "distinct" or (node.function in ADDITIVE and not repeats)
        if not isinstance(node, Call):
            return False
        if node.function in ("+", "-"):
            return all(self._adds_up(each) or each == Value(0) for each in node.arguments)
        if node.function not in ("*", "/"):
            return False
        first, second = node.arguments
        if node.function == "*" and isinstance(first, Value):
            return self._adds_up(second)
        return isinstance(second, Value) and self._adds_up(first)

    def _adds_up_per_group(self, figure: Expression) -> bool:
        counts_things = any(isinstance(part, Summary) and part.function == "distinct" for part in walk(figure))
        return not counts_things and self._adds_up(figure)
