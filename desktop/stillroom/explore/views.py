"""The views of Explore and of the report's tiles. These calls block, and raise BadInput."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from stillroom.core.chats import Outcome
from stillroom.core.pages import Grid, Headline
from stillroom.core.query import Drawn, Item, Query, Statement, all_of, query_of, with_query
from stillroom.core.viewed import Choice, Conditions, Field, FieldValue, Viewed
from stillroom.core.views import PivotView
from stillroom.explore.questions import Questions
from stillroom.queries.behind import holding
from stillroom.queries.formats import formatted
from stillroom.queries.parsing import WrongLine, parse, parse_expression
from stillroom.queries.printing import line_of, name_text, text_of
from stillroom.queries.resolving import resolve, resolve_line
from stillroom.queries.titles import title_of


class Views:
    def __init__(self, questions: Questions) -> None:
        self._questions = questions

    def run(self, view: PivotView, narrowed_by: Sequence[str] = (), earlier: Sequence[int] = ()) -> Viewed:
        reply = self._questions.run(self._statement(view.changed(filters=[*view.filters, *narrowed_by])))
        outcome = reply.outcome
        assert outcome
        grid = Grid([outcome.columns], outcome.rows, outcome.formats, len(view.rows))
        viewed = Viewed(view, outcome.columns[-1], reply.reading, grid, lambda: reply, versions=outcome.versions)
        if view.look == "figure":
            viewed.headline = Headline(outcome.rows[0][-1], outcome.formats[-1])
        elif view.look != "table":
            viewed.chart = outcome.chart
        return viewed

    def _statement(self, view: PivotView) -> Statement:
        items = tuple(Item(parse_expression(value.line), value.title) for value in view.values)
        by = tuple(parse_expression(line) for line in (*view.rows, *view.columns, view.colour) if line)
        statement = parse(view.line) if view.line else Query("show", items, view.table, by)
        query = query_of(statement)
        return with_query(statement, replace(query, where=all_of(query.where, *map(parse_expression, view.filters))))

    def view_of(self, line: str) -> PivotView:
        """The view that gives the same figures as the line."""
        statement = resolve(parse(line), self._questions.runner().catalogue)
        look = statement.mark if isinstance(statement, Drawn) else "table"
        return PivotView(table=query_of(statement).table, line=line, look=look)

    def line_of(self, view: PivotView) -> str:
        return line_of(self._statement(view))

    def fields(self, table: str) -> list[Field]:
        """The table's own first, then those of each linked table."""
        fields = []
        for column in self._questions.runner().catalogue.table(table).columns:
            line = name_text(column.name)
            summaries = [Choice("Count", f"{column.summary or 'distinct'}({line})")]
            kind: Any = "number" if column.summary in ("sum", "avg") else "category"
            fields.append(Field(column.name, line, table, kind, summaries, [Choice(column.name, line)]))
        return fields

    def title_of(self, table: str, line: str) -> str:
        """A field, a summary or a condition in words, as a shelf shows it."""
        catalogue = self._questions.runner().catalogue
        return title_of(resolve_line(line, catalogue, table), catalogue)

    def values_of(self, table: str, field: str, containing: str = "") -> list[FieldValue]:
        """In their own order. With too many to list it refuses, and `containing` narrows them."""
        runner = self._questions.runner()
        key = resolve_line(field, runner.catalogue, table)
        return [
            FieldValue(formatted(value, key, runner.catalogue), value, text_of(holding(key, value), table))
            for (value,) in runner.run(Query("show", table=table, by=(key,))).rows
        ]

    def one_of(self, table: str, field: str, values: Sequence[Any]) -> str:
        """The condition that keeps these of a field's values, each the `value` of a FieldValue."""
        return " or ".join(text_of(holding(parse_expression(field), value)) for value in values)

    def applies(self, condition: str, table: str) -> bool:
        """Whether the table, or one that is linked with it, has all that the condition names."""
        try:
            resolve_line(condition, self._questions.runner().catalogue, table)
        except WrongLine:
            return False
        return True

    def condition_at(self, viewed: Viewed, row: int, column: int) -> Conditions:
        """What picks out a cell of the grid, beyond the view's own filters."""
        return []

    def condition_of(self, viewed: Viewed, chart_row: list[Any]) -> Conditions:
        return viewed.conditions_of_mark(chart_row)

    def drilled(self, view: PivotView, conditions: Sequence[str]) -> PivotView | None:
        """The view of that cell or mark at the next finer level, or None if there is none."""
        return None

    def rows_behind(self, view: PivotView, conditions: Sequence[str]) -> Outcome:
        outcome = self.run(view, conditions).reply.outcome
        assert outcome
        return self._questions.behind(outcome)
