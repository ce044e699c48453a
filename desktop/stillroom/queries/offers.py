"""A statement's parts, each with the edits that suit it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.errors import BadInput
from stillroom.core.query import (
    Call,
    ChartMark,
    Drawn,
    Expression,
    Name,
    Ranking,
    Rows,
    Statement,
    Summary,
    Tested,
    Value,
    Window,
    call,
    conjuncts,
    query_of,
    walk,
)
from stillroom.core.wording import quoted
from stillroom.queries import editing
from stillroom.queries.functions import COMPARISONS, CYCLES, PERIODS, ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import KINDS, column_of, function_of, is_a_figure, is_a_period, kind_of
from stillroom.queries.parsing import WrongLine, parse_expression
from stillroom.queries.phrases import Phrases
from stillroom.queries.plotting import OF_ROWS
from stillroom.queries.suiting import MOST_VALUES, SUMMARY_NAMES, columns_around, summaries_for
from stillroom.queries.titles import title_of
from stillroom.queries.totals import adds_up

MOST_FIGURES = 4
MOST_GROUPS = 3
WINDOW_NAMES = {
    "percent_of_total": "Share of the Total",
    "rank": "Rank",
    "running": "Running Total",
    "moving": "Moving Average of 3",
    "change": "Change on the Period Before",
    "growth": "Growth on the Period Before",
    "year_growth": "Growth on the Year Before",
    "year_to_date": "Year to Date",
}
WINDOWS_OF_TOTALS = ("percent_of_total", "running", "year_to_date")
PERIOD_NAMES = {
    "year": "Year",
    "quarter": "Quarter",
    "month": "Month",
    "week": "Week",
    "day": "Day",
    "month_number": "Month of the Year",
    "weekday": "Day of the Week",
}
FISCAL_PERIOD_NAMES = {"fiscal_year": "Fiscal Year", "fiscal_quarter": "Fiscal Quarter"}
RECENT_PERIODS = {
    "This Month": call("this", "month"),
    "Last Month": call("last", "month"),
    "Last Quarter": call("last", "quarter"),
    "Year to Date": call("to_date", "year"),
    "Last Year": call("last", "year"),
    "Last 12 Months": call("last", 12, "month"),
}
TEST_NAMES = {"=": "Is", "!=": "Is Not", ">": "More Than", ">=": "At Least", "<": "Less Than", "<=": "At Most"}
DATE_TEST_NAMES = {"=": "In", "!=": "Not In", ">": "After", ">=": "From", "<": "Before", "<=": "Up To"}
MARK_NAMES = {
    "bar": "Bars",
    "line": "Line",
    "area": "Area",
    "combo": "Bars and Line",
    "waterfall": "Waterfall",
    "heatmap": "Heat Map",
    "histogram": "Histogram",
    "box": "Box",
    "point": "Points",
}
COUNTS = (1, 3, 5, 10, 20)


@dataclass(frozen=True)
class Edit:
    title: str
    result: Statement | Callable[[str], Statement]
    """The new statement, or what makes it from a value that the analyst types."""
    under: tuple[str, ...] = ()
    """The headings under which it is listed, outermost first."""


@dataclass(frozen=True)
class Part:
    title: str
    edits: Callable[[], Iterator[Edit]]


class Offers:
    """`values` gives a text column's commonest values."""

    def __init__(self, statement: Statement, catalogue: Catalogue, values: Callable[[Name], list[str]]) -> None:
        self._statement = statement
        self._query = query_of(statement)
        self._catalogue = catalogue
        self._values = values

    def parts(self, drawn_as: str = "") -> list[Part]:
        """`drawn_as` is the mark of the chart that the answer has, whether or not the statement asked for one."""
        query = self._query
        figures = [item.expression for item in query.items[:MOST_FIGURES]]
        if query.kind == "list" and len(query.items) > MOST_FIGURES:
            figures = []
        parts = [Part(self._title(each), partial(self._figure_edits, each)) for each in figures]
        parts += [Part(f"by {self._title(each)}", partial(self._group_edits, each)) for each in query.by]
        for condition in (*conjuncts(query.where), *conjuncts(query.having)):
            parts.append(Part(self._condition_title(condition), partial(self._condition_edits, condition)))
        if ranking := query.ranking:
            title = f"{'top' if ranking.highest else 'bottom'} {ranking.count}"
            parts.append(Part(title, partial(self._ranking_edits, ranking)))
        if query.limit:
            parts.append(Part(f"first {query.limit}", self._limit_edits))
        if drawn_as in MARK_NAMES and not isinstance(self._statement, Tested):
            parts.append(Part(MARK_NAMES[drawn_as].capitalize(), partial(self._chart_edits, drawn_as)))
        return [part for part in parts if next(part.edits(), None)]

    def additions(self) -> Iterator[Edit]:
        statement = self._statement
        query = self._query
        if query.kind == "show":
            for figure in self._figures():
                yield self._listed("Also Show", figure, editing.add_figure(statement, figure))
        if self._has_room_for_a_group():
            for group in self._groups():
                yield self._listed("Group By", group, editing.add_group(statement, group))
        yield from self._new_conditions()
        if query.kind == "show" and query.by and query.items and not query.ranking:
            for end, highest in (("Top", True), ("Bottom", False)):
                for count in COUNTS:
                    yield Edit(f"{end} {count}", editing.set_ranking(statement, Ranking(count, highest)), ("Keep",))

    def _has_room_for_a_group(self) -> bool:
        statement = self._statement
        if isinstance(statement, Drawn):
            room = 1 if self._query.kind == "list" else 2
            return len(self._query.by) - statement.panels < room
        return self._query.kind == "show" and len(self._query.by) < MOST_GROUPS

    def _title(self, node: Expression) -> str:
        return title_of(node, self._catalogue)

    def _condition_title(self, condition: Expression) -> str:
        return Phrases(self._catalogue).condition(condition)

    def _listed(self, heading: str, node: Expression, result: Statement) -> Edit:
        return Edit(self._title(node), result, self._headings(heading, _table_of(node)))

    def _headings(self, heading: str, table: str) -> tuple[str, ...]:
        """What comes from a linked table is listed under that table's name."""
        return (heading,) if table in ("", self._query.table) else (heading, table)

    def _columns(self) -> Iterator[tuple[Name, ColumnMeaning]]:
        yield from columns_around(self._query.table, self._catalogue).items()

    def _figures(self) -> list[Expression]:
        """The named measures and usual summaries that are not shown yet."""
        own = self._query.table
        figures: list[Expression] = [Summary("count", Rows(own))]
        figures += [Name(measure.name, own) for measure in self._catalogue.table(own).measures]
        figures += [Summary(column.summary, name) for name, column in self._columns() if column.summary]
        shown = [item.expression for item in self._query.items]
        return [figure for figure in figures if figure not in shown]

    def _groups(self) -> list[Expression]:
        groups: list[Expression] = []
        for name, column in self._columns():
            has_few_values = column.distinct is not None and column.distinct <= MOST_VALUES
            names_a_thing = any(
                name.name == (thing.label or thing.key) for thing in self._catalogue.table(name.table).things
            )
            if KINDS[column.type] == "date":
                groups.append(call("month", name))
            elif names_a_thing or (has_few_values and column.role not in ("amount", "level", "text")):
                groups.append(name)
        return [group for group in groups if group not in self._query.by]

    def _figure_edits(self, figure: Expression) -> Iterator[Edit]:
        statement = self._statement
        if self._query.kind == "list":
            yield from self._listed_column_edits(figure)
            return
        if not is_a_figure(figure, self._catalogue):
            return
        plain = figure.of if isinstance(figure, Window) else figure

        def instead(new: Expression) -> Statement:
            if isinstance(figure, Window) and (figure.function not in WINDOWS_OF_TOTALS or self._adds_up(new)):
                new = replace(figure, of=new)
            return editing.change_figure(statement, figure, new)

        is_a_number = kind_of(plain, self._catalogue) == "number"
        if isinstance(plain, Summary) and plain.of is not None and plain.function in SUMMARY_NAMES:
            for function in self._summaries_of(plain.of):
                if function != plain.function:
                    yield Edit(SUMMARY_NAMES[function], instead(replace(plain, function=function)))
        for other in self._figures():
            yield self._listed("Show Instead", other, instead(other))
        if is_a_number:
            yield from self._window_edits(figure)
        if len(self._query.items) > 1:
            yield Edit("Remove", editing.remove_figure(statement, figure))

    def _summaries_of(self, node: Expression) -> list[str]:
        if kind_of(node, self._catalogue) != "number" or function_of(node) in (*PERIODS, *CYCLES):
            return []
        column = column_of(node, self._catalogue)
        return summaries_for(column) if column else list(SUMMARY_NAMES)

    def _window_edits(self, figure: Expression) -> Iterator[Edit]:
        present = figure.function if isinstance(figure, Window) else ""
        if present:
            yield Edit("The Figure Itself", editing.set_window(self._statement, figure, ""), ("Show As",))
        adds_up = self._adds_up(figure.of if isinstance(figure, Window) else figure)
        for function, title in WINDOW_NAMES.items():
            if function in WINDOWS_OF_TOTALS and not adds_up:
                continue
            if function != present and editing.window_suits(function, self._query.by):
                size = 3 if function == "moving" else None
                yield Edit(title, editing.set_window(self._statement, figure, function, size), ("Show As",))

    def _adds_up(self, figure: Expression) -> bool:
        """An average or a ratio is no part of a total."""
        if isinstance(figure, Name) and (measure := self._catalogue.table(figure.table).measure(figure.name)):
            figure = parse_expression(measure.line)
        return isinstance(figure, Summary) and figure.function in ZERO_FOR_NO_ROWS

    def _listed_column_edits(self, listed: Expression) -> Iterator[Edit]:
        statement = self._statement
        shown = [item.expression for item in self._query.items]
        kind = kind_of(listed, self._catalogue)
        for name, column in self._columns():
            if name not in shown and KINDS[column.type] == kind:
                yield self._listed("Show Instead", name, editing.change_figure(statement, listed, name))
        if len(shown) > 1 and statement == self._query:
            yield Edit("Remove", editing.remove_figure(statement, listed))

    def _group_edits(self, group: Expression) -> Iterator[Edit]:
        statement = self._statement
        if isinstance(group, Call) and group.function in (*PERIODS, *CYCLES):
            periods = PERIOD_NAMES | (FISCAL_PERIOD_NAMES if self._catalogue.fiscal_start != 1 else {})
            for function, title in periods.items():
                if (other := replace(group, function=function)) not in self._query.by:
                    yield Edit(f"By {title}", editing.change_group(statement, group, other))
        if not isinstance(statement, Tested):
            for other_group in self._groups():
                yield self._listed("Instead By", other_group, editing.change_group(statement, group, other_group))
            if self._query.items:
                yield Edit("Remove", editing.remove_group(statement, group))

    def _condition_edits(self, condition: Expression) -> Iterator[Edit]:
        instead = partial(editing.change_condition, self._statement, condition)
        match condition:
            case Call(function=test, arguments=(left, Value() as value)) if test in COMPARISONS:
                yield from self._comparison_edits(test, left, value, instead)
            case Call(function="during", arguments=(day, period)):
                for title, other in RECENT_PERIODS.items():
                    if other != period:
                        yield Edit(title, instead(call("during", day, other)))
        yield Edit("Remove", editing.remove_condition(self._statement, condition))

    def _comparison_edits(
        self, test: str, left: Expression, value: Value, instead: Callable[[Expression], Statement]
    ) -> Iterator[Edit]:
        kind = kind_of(left, self._catalogue)
        if isinstance(value.value, bool):
            yield Edit("No" if value.value else "Yes", instead(call(test, left, not value.value)))
            return
        for other in self._values_of(left):
            if other != value.value:
                yield Edit(other, instead(call(test, left, other)))
        yield Edit("Another Value…", lambda text: instead(call(test, left, _typed(text, kind))))
        for other, title in (DATE_TEST_NAMES if kind == "date" else TEST_NAMES).items():
            if other != test and (kind != "text" or other in ("=", "!=")):
                yield Edit(title, instead(call(other, left, value)), ("Test",))

    def _values_of(self, node: Expression) -> list[str]:
        column = column_of(node, self._catalogue)
        if not isinstance(node, Name) or column is None or column.type != "text" or column.is_list:
            return []
        return column.levels or self._values(node)

    def _new_conditions(self) -> Iterator[Edit]:
        narrowed = partial(editing.add_condition, self._statement)
        for name, column in self._columns():
            under = (*self._headings("Only", name.table), name.name)
            values = self._values_of(name)
            if KINDS[column.type] == "date":
                for title, period in RECENT_PERIODS.items():
                    yield Edit(title, narrowed(call("during", name, period)), under)
            elif column.type == "boolean":
                yield Edit("Yes", narrowed(name), under)
                yield Edit("No", narrowed(call("=", name, False)), under)
            elif column.role in ("category", "flag") and values:
                for value in values:
                    yield Edit(value, narrowed(call("=", name, value)), under)
                if (column.distinct or math.inf) > len(values):
                    yield Edit("Another Value…", partial(self._narrowed_to, "=", name), under)
            elif column.role in ("amount", "level", "year") and KINDS[column.type] == "number":
                for test in ("=", ">=", "<="):
                    yield Edit(f"{TEST_NAMES[test]}…", partial(self._narrowed_to, test, name), under)

    def _narrowed_to(self, test: str, column: Name, text: str) -> Statement:
        value = _typed(text, kind_of(column, self._catalogue))
        return editing.add_condition(self._statement, call(test, column, value))

    def _ranking_edits(self, ranking: Ranking) -> Iterator[Edit]:
        ranked = partial(editing.set_ranking, self._statement)
        end, other_end = ("Top", "Bottom") if ranking.highest else ("Bottom", "Top")
        for count in COUNTS:
            if count != ranking.count:
                yield Edit(f"{end} {count}", ranked(replace(ranking, count=count, skip=0)))
        yield Edit(f"{other_end} {ranking.count}", ranked(replace(ranking, highest=not ranking.highest)))
        if len(self._query.by) > 1:
            for group in self._query.by:
                if ranking.per != (group,):
                    yield Edit(f"In Each {self._title(group)}", ranked(replace(ranking, per=(group,))))
        if ranking.per:
            yield Edit("Overall", ranked(replace(ranking, per=())))
        yield Edit("Show All", ranked(None))

    def _limit_edits(self) -> Iterator[Edit]:
        for count in COUNTS:
            if count != self._query.limit:
                yield Edit(f"First {count}", editing.set_limit(self._statement, count))
        yield Edit("Show All", editing.set_limit(self._statement, None))

    def _chart_edits(self, drawn_as: str) -> Iterator[Edit]:
        statement = self._statement
        has_panels = isinstance(statement, Drawn) and statement.panels
        is_stacked = isinstance(statement, Drawn) and statement.stacked
        has_two_groups = len(self._query.by) - has_panels == 2
        marks: list[ChartMark]
        if drawn_as == "point":
            marks = ["point"]
        elif drawn_as in OF_ROWS:
            marks = ["histogram", "box"]
        else:
            marks = ["bar", "line", "area", *self._marks_for_the_figures(has_two_groups)]
        for mark in marks:
            if mark != drawn_as or is_stacked:
                yield Edit(MARK_NAMES[mark], editing.set_mark(statement, mark))
        if has_two_groups and not is_stacked and "bar" in marks:
            yield Edit("Stacked Bars", editing.set_mark(statement, "bar", stacked=True))
        if has_panels:
            yield Edit("No Panels", editing.remove_group(statement, self._query.by[-1]))
        elif drawn_as in marks:
            drawn = statement if isinstance(statement, Drawn) else editing.set_mark(statement, drawn_as)
            for group in self._groups():
                if not is_a_period(group):
                    yield self._listed("Panels By", group, editing.add_panels(drawn, group))

    def _marks_for_the_figures(self, has_two_groups: bool) -> list[ChartMark]:
        figures = [item.expression for item in self._query.items if item.expression not in self._query.by]
        if len(self._query.by) != 1 or any(kind_of(figure, self._catalogue) != "number" for figure in figures):
            return ["heatmap"] if has_two_groups else []
        if len(figures) == 2:
            return ["combo"]
        return ["waterfall"] if len(figures) == 1 and adds_up(figures[0], self._catalogue) else []


def _table_of(node: Expression) -> str:
    """The table of the first column in it."""
    return next((part.table for part in walk(node) if isinstance(part, Name)), "")


def _typed(text: str, kind: str) -> str | float:
    text = text.strip()
    if kind != "number":
        return text
    try:
        value = parse_expression(text)
    except WrongLine:
        value = None
    if not isinstance(value, Value) or isinstance(value.value, str | bool):
        raise BadInput(f"{quoted(text)} is not a number. Write it as 1234.5.")
    return value.value
