"""Rewriting a resolved query into the few forms that are compiled: no named measure, formula or shorthand is left."""

from collections.abc import Callable
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import (
    Call,
    Expression,
    Has,
    Name,
    Query,
    Summary,
    Value,
    Window,
    all_of,
    call,
    walk,
    with_children,
)
from stillroom.core.wording import quoted
from stillroom.queries.across import taken_across
from stillroom.queries.functions import AGAINST_LAST_YEAR, CYCLES
from stillroom.queries.kinds import function_of, is_a_measure, is_a_time, kind_of
from stillroom.queries.parsing import WrongLine
from stillroom.queries.resolving import resolve_line
from stillroom.queries.total_rows import without_totals
from stillroom.tables.expressions import check_expression


def expanded(query: Query, catalogue: Catalogue) -> Query:
    query = taken_across(query, catalogue)
    expander = _Expander(catalogue, query)
    if query.kind == "list":
        return without_totals(with_children(query, expander.of_a_row), catalogue)
    figures = with_children(replace(query, where=None), expander.of_a_group)
    return without_totals(replace(figures, where=query.where and expander.of_a_row(query.where)), catalogue)


def definition_of(measure: Name, catalogue: Catalogue) -> Expression:
    found = catalogue.table(measure.table).measure(measure.name)
    assert found
    return resolve_line(found.line, catalogue, measure.table)


class _Expander:
    def __init__(self, catalogue: Catalogue, query: Query) -> None:
        self._catalogue = catalogue
        self._query = query
        self._table = query.table
        self._groups = query.by
        self._open: list[Name] = []

    def _inside(self, measure: Name) -> Expression:
        if measure in self._open:
            raise WrongLine(f"The measure {quoted(measure.name)} is made from itself.", self._open[0].at)
        outer = self._table
        self._open.append(measure)
        self._table = measure.table
        try:
            return self.of_a_group(definition_of(measure, self._catalogue))
        finally:
            self._open.pop()
            self._table = outer

    def of_a_row(self, node: Expression) -> Expression:
        """In one row, a measure is what it would be for a group of that row alone."""
        if isinstance(node, Name) and is_a_measure(node, self._catalogue):
            return _for_one_row(self._inside(node), node)
        if isinstance(node, Summary):
            return self._summary(node)
        if isinstance(node, Window):
            raise WrongLine(f"{quoted(node.function)} compares groups, so it goes after “show” or “having”.", node.at)
        if isinstance(node, Call) and node.function == "formula":
            return self._formula(node)
        if isinstance(node, Call) and node.function == "only":
            return self._only(node)
        return with_children(node, self.of_a_row)

    def of_a_group(self, node: Expression) -> Expression:
        if node in self._groups:
            return self.of_a_row(node)
        if isinstance(node, Name) and is_a_measure(node, self._catalogue):
            return self._inside(node)
        if isinstance(node, Summary):
            return self._summary(node)
        if isinstance(node, Window):
            return self._window(node)
        if isinstance(node, Call) and node.function == "only":
            return self._only(node)
        if isinstance(node, Call) and node.function == "formula":
            raise WrongLine("A formula has a value in each row. Group by it, or summarise it.", node.at)
        return with_children(node, self.of_a_group)

    def _only(self, node: Call) -> Expression:
        figure = self.of_a_group(node.arguments[0])
        if not any(isinstance(part, Summary) for part in walk(figure)):
            raise WrongLine("“if” narrows a summary, as in sum(amount if late).", node.at)
        return _narrowed(figure, self.of_a_row(node.arguments[1]))

    def _summary(self, node: Summary) -> Expression:
        of_rows = with_children(replace(node, of=None, having=None), self.of_a_row)
        if node.per:
            outer = self._groups
            self._groups = (*outer, *node.per)
            of = node.of and self.of_a_group(node.of)
            having = node.having and self.of_a_group(node.having)
            self._groups = outer
            return replace(of_rows, of=of, having=having)
        assert node.of is not None
        if node.function == "sum" and is_a_measure(node.of, self._catalogue) and not node.within:
            # The total of a margin is the margin of the totals.
            return _narrowed(self.of_a_group(node.of), of_rows.only)
        return replace(of_rows, of=self.of_a_row(node.of))

    def _window(self, node: Window) -> Expression:
        figure = self.of_a_group(node.of)
        within = tuple(map(self.of_a_row, node.within))
        if node.function in AGAINST_LAST_YEAR:
            before = _with_each_summary(figure, lambda each: replace(each, years_back=node.size or 1))
            change = call("-", figure, before)
            forms = {
                "year_before": before,
                "year_change": change,
                "year_growth": call("/", change, call("abs", before)),
            }
            return forms[node.function]
        if node.function == "running":
            figure = _with_each_summary(figure, self._where_first_seen)
        if node.function != "year_to_date":
            return replace(node, of=figure, within=within)
        if times := self._times():
            dates = [key for key in times if kind_of(key, self._catalogue) == "date"]
            years = (call("fiscal_year", dates[-1]),) if dates else tuple(times)
            figure = _with_each_summary(figure, lambda each: self._where_first_seen(each, years))
            return _with_each_summary(figure, lambda each: replace(node, of=each, within=within))
        if not (main_date := self._catalogue.table(self._table).main_date):
            raise WrongLine(f"{quoted(self._table)} has no date to count the year by.", node.at)
        day = resolve_line(main_date, self._catalogue, self._table)
        return _narrowed(figure, call("during", day, call("to_date", "fiscal_year")))

    def _times(self) -> list[Expression]:
        return [self.of_a_row(key) for key in self._groups if is_a_time(key, self._catalogue)]

    def _where_first_seen(self, summary: Summary, years: tuple[Expression, ...] = ()) -> Summary:
        """A running count of different things takes each in its first period alone, or in its first of each year."""
        if summary.function != "distinct":
            return summary
        times = self._times()
        others = [key for key in map(self.of_a_row, self._groups) if key not in times]
        if len(times) != 1 or summary.of is None or any(function_of(key) in CYCLES for key in others):
            raise WrongLine("A running count of different things needs one period to group by.", summary.at)
        counted = all_of(self._query.where and self.of_a_row(self._query.where), summary.only)
        first = Summary("min", times[0], only=counted, within=(summary.of, *others, *years))
        return replace(summary, only=all_of(summary.only, call("=", times[0], first)))

    def _formula(self, node: Call) -> Call:
        """Its SQL, checked, and then the columns that it reads."""
        text = node.arguments[0]
        assert isinstance(text, Value)
        columns = [each.name for each in self._catalogue.table(self._table).columns]
        try:
            checked = check_expression(str(text.value), columns)
        except BadInput as error:
            raise WrongLine(str(error), node.at) from error
        return call("formula", checked.sql, *(Name(name, self._table) for name in sorted(checked.columns)))


def _with_each_summary(figure: Expression, change: Callable[[Summary], Expression]) -> Expression:
    if isinstance(figure, Summary):
        return change(figure)
    return with_children(figure, lambda child: _with_each_summary(child, change))


def _narrowed(figure: Expression, condition: Expression | None) -> Expression:
    return _with_each_summary(figure, lambda each: replace(each, only=all_of(each.only, condition)))


def _for_one_row(figure: Expression, measure: Name) -> Expression:
    wrong = WrongLine(f"{quoted(measure.name)} is a figure of many rows. Keep groups with “having”.", measure.at)

    def value(summary: Summary) -> Expression:
        if summary.of is None or summary.per or summary.function not in ("sum", "avg", "min", "max", "median", "share"):
            raise wrong
        if summary.only and summary.function != "sum":
            raise wrong
        return call("choose", summary.only, summary.of, 0) if summary.only else summary.of

    if any(isinstance(part, Window | Has) for part in walk(figure)):
        raise wrong
    return _with_each_summary(figure, value)
