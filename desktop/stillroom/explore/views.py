"""The views of Explore and of the report's tiles. These calls block, and raise BadInput."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Name, Query, query_of
from stillroom.core.viewed import Conditions, Field, FieldValue, Viewed
from stillroom.core.views import PivotView
from stillroom.core.wording import capitalised
from stillroom.explore.questions import Questions
from stillroom.project.records import Version
from stillroom.queries.kinds import kind_of
from stillroom.queries.links import ways_from
from stillroom.queries.parsing import WrongLine, parse, parse_expression
from stillroom.queries.phrases import Phrases
from stillroom.queries.pivoting import conditions, drilling, fields, lines
from stillroom.queries.pivoting.viewing import Viewer
from stillroom.queries.printing import line_of, text_of
from stillroom.queries.resolving import resolve, resolve_line, table_named

MOST_STATES = 3
"""Of the tables: as they are now, and as a few frozen tiles had them."""


@contextmanager
def _without_a_place() -> Iterator[None]:
    """Nobody typed these lines, so the character at which one goes wrong means nothing."""
    try:
        yield
    except WrongLine as wrong:
        raise BadInput(wrong.problem.removesuffix(" A value goes in single quotes.")) from wrong


class Views:
    """Any thread may call it."""

    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._viewers: list[Viewer] = []

    def forget(self) -> None:
        """Drop the results that were kept in memory, after a removal."""
        self._viewers = []

    def _viewer(self, versions: dict[str, Version] | None = None) -> Viewer:
        """The same one while the tables and the catalogue stay as they are."""
        versions = self._questions.versions() if versions is None else versions
        runner = self._questions.runner_on(versions)
        ids = [version.id for version in versions.values()]
        for viewer in self._viewers:
            if [version.id for version in viewer.versions.values()] == ids and viewer.runner == runner:
                return viewer
        viewer = Viewer(runner, versions)
        self._viewers = [viewer, *self._viewers][:MOST_STATES]
        return viewer

    @_without_a_place()
    def run(self, view: PivotView, narrowed_by: Sequence[str] = (), earlier: Sequence[int] = ()) -> Viewed:
        """`narrowed_by` are further conditions, and each `earlier` version stands in for its table's current one."""
        versions = self._questions.versions(earlier)
        viewed = self._viewer(versions).run(view, narrowed_by)

        def with_doubts(reply: Reply) -> Reply:
            return self._questions.with_doubts(reply, versions)

        brief = Reply(status="answered", text="", reading=viewed.reading, outcome=Outcome(read=viewed.read))
        return replace(viewed, reading=with_doubts(brief).reading, make_reply=lambda: with_doubts(viewed.reply))

    def view_of(self, line: str) -> PivotView:
        """The view that gives the same figures as the line."""
        catalogue = self._questions.runner().catalogue
        return lines.view_of(resolve(parse(line), catalogue), catalogue)

    @_without_a_place()
    def line_of(self, view: PivotView) -> str:
        """It gives the innermost figures, one to a row. With top rows and columns too, it names today's top rows."""
        return line_of(self._viewer().statement(view))

    @_without_a_place()
    def fields(self, table: str) -> list[Field]:
        """The table's own first, then those of each linked table."""
        catalogue = self._questions.runner().catalogue
        return fields.fields_of(table_named(table, catalogue), catalogue)

    @_without_a_place()
    def weights(self, table: str) -> list[str]:
        """The weight columns that a view of the table may take."""
        catalogue = self._questions.runner().catalogue
        reached = map(catalogue.table, ways_from(catalogue, table_named(table, catalogue)))
        return [each.weight for each in reached if each.weight]

    @_without_a_place()
    def title_of(self, table: str, line: str) -> str:
        """A field, a summary or a condition in words, as a shelf shows it."""
        catalogue = self._questions.runner().catalogue
        node = resolve_line(line, catalogue, table_named(table, catalogue))
        if isinstance(node, Name):
            return node.name
        phrases = Phrases(catalogue)
        return phrases.condition(node) if kind_of(node, catalogue) == "condition" else capitalised(phrases.of(node))

    @_without_a_place()
    def values_of(self, table: str, field: str, containing: str = "") -> list[FieldValue]:
        """In their own order, with a blank last. With too many to list it refuses, and `containing` narrows them."""
        runner = self._viewer().pivots
        return fields.values_of(table_named(table, runner.catalogue), field, containing, runner)

    def one_of(self, table: str, field: str, values: Sequence[Any]) -> str:
        """The condition that keeps these of a field's values, each the `value` of a FieldValue."""
        if not values:
            raise BadInput("Choose at least one value.")
        return text_of(conditions.one_of(parse_expression(field), values), table)

    def applies(self, condition: str, table: str) -> bool:
        """Whether the table, or one that is linked with it, has all that the condition names."""
        runner = self._questions.runner()
        try:
            query = Query("any", table=table, where=parse_expression(condition))
            runner.compiled(query_of(resolve(query, runner.catalogue)))
        except WrongLine:
            return False
        return True

    def condition_at(self, viewed: Viewed, row: int, column: int) -> Conditions:
        """What picks out a cell of the grid, beyond the view's own filters. Give -1 for a whole row or column."""
        down = viewed.conditions_of_row(row) if 0 <= row < len(viewed.grid.rows) else []
        return down + (viewed.column_conditions[column] if 0 <= column < len(viewed.column_conditions) else [])

    def condition_of(self, viewed: Viewed, chart_row: list[Any]) -> Conditions:
        """What picks out a bar, a point or another mark of the chart, beyond the view's own filters."""
        return viewed.conditions_of_mark(chart_row)

    @_without_a_place()
    def drilled(self, view: PivotView, conditions: Sequence[str]) -> PivotView | None:
        """The view of that cell or mark at the next finer level, or None if there is none."""
        return drilling.drilled(view, conditions, self._viewer().pivots)

    @_without_a_place()
    def rows_behind(self, view: PivotView, conditions: Sequence[str]) -> Outcome:
        return self._viewer().rows_behind(view, conditions)
