"""Running a view on one state of the tables. These calls block, and raise BadInput."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from stillroom.core.catalogue import Catalogue, Format
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.pages import Grid, Headline
from stillroom.core.query import Drawn, Expression, Query, Statement, Tested, all_of, query_of, with_query
from stillroom.core.viewed import Viewed
from stillroom.core.views import PivotView
from stillroom.core.wording import capitalised
from stillroom.queries.answering import answer, chart_for
from stillroom.queries.behind import rows_behind
from stillroom.queries.evidence import Evidence
from stillroom.queries.formats import format_of, formatted
from stillroom.queries.notes import totals_left_out
from stillroom.queries.parsing import parse, parse_expression
from stillroom.queries.pivoting.conditions import conditions_on
from stillroom.queries.pivoting.cube import Cube
from stillroom.queries.pivoting.grids import Layout
from stillroom.queries.pivoting.headlines import headline_of
from stillroom.queries.pivoting.looks import Looks, Unsuited
from stillroom.queries.pivoting.naming import by_keys, periods_in_part, scope_of, title_of_query, title_of_view
from stillroom.queries.pivoting.plots import conditions_of_plot, drawn_rows, draws_rows
from stillroom.queries.pivoting.shelves import Shelves
from stillroom.queries.printing import line_of
from stillroom.queries.provenance import Versions, read_by
from stillroom.queries.reading import reading_of
from stillroom.queries.resolving import resolve
from stillroom.queries.running import MOST_ROWS, Result, Runner
from stillroom.queries.weighting import Weighting

EMPTY = "Put a field on Rows and a number on Values."
MOST_KEPT = 48
"""So many results, and so many views, are kept: several pages of tiles, or a run of changes to undo."""


@dataclass
class _Remembering(Runner):
    """A change of look, order or totals needs no query that was just run."""

    def __post_init__(self) -> None:
        self._run = lru_cache(MOST_KEPT)(super().run)

    def run(self, query: Query, most: int = MOST_ROWS) -> Result:
        return self._run(query, most)


class Viewer:
    """A table's file never changes, so what it gave is kept."""

    def __init__(self, runner: Runner, versions: Versions) -> None:
        self.runner = runner
        self.versions = versions
        self.pivots = _Remembering(runner.engine, runner.catalogue, runner.files, keeps_blanks=True)
        self._catalogue = runner.catalogue
        self._viewed = lru_cache(MOST_KEPT)(self._run)

    def run(self, view: PivotView, narrowed_by: Sequence[str] = ()) -> Viewed:
        return self._viewed(view.model_dump_json(), tuple(narrowed_by))

    def _run(self, stored: str, narrowed_by: tuple[str, ...]) -> Viewed:
        view = PivotView.model_validate_json(stored)
        if view.line:
            viewed = self._of_a_line(view, narrowed_by)
        elif draws_rows(view):
            try:
                viewed = self._of_rows(view, narrowed_by)
            except Unsuited as unsuited:
                viewed = self._of_groups(view.changed(look="table"), narrowed_by)
                viewed.advice = str(unsuited)
        else:
            viewed = self._of_groups(view, narrowed_by)
        return replace(viewed, view=view, narrowed_by=list(narrowed_by))

    def statement(self, view: PivotView, narrowed_by: Sequence[str] = ()) -> Statement:
        """Resolved. It gives the view's innermost figures, one to a row."""
        if view.line:
            statement = parse(view.line)
            query = query_of(statement)
            where = all_of(query.where, *map(parse_expression, (*view.filters, *narrowed_by)))
            query = replace(query, where=where, unweighted=query.unweighted or view.unweighted)
            return resolve(with_query(statement, query), self._catalogue, view.table)
        if draws_rows(view):
            try:
                return drawn_rows(view, Shelves(view.changed(values=[]), narrowed_by, self._catalogue))
            except Unsuited:
                view = view.changed(look="table")
        shelves = Shelves(view, narrowed_by, self._catalogue)
        if not shelves.keys and not shelves.values:
            raise BadInput(EMPTY)
        return Cube(shelves, Evidence(self.pivots, self.versions)).query

    def rows_behind(self, view: PivotView, conditions: Sequence[str]) -> Outcome:
        if view.line or view.values or view.rows or view.columns:
            query = query_of(self.statement(view.changed(top=0), conditions))
        else:
            query = Query("list", table=view.table, where=Shelves(view, conditions, self._catalogue).conditions)
        result = self.runner.run(rows_behind(query, None, self._catalogue))
        return Outcome(
            code=result.sql,
            line=line_of(result.query),
            columns=result.titles,
            rows=result.rows,
            count=result.count,
            formats=[format_of(shown, self._catalogue) for shown in result.shown],
            read=read_by(result.read, self.versions),
        )

    def _of_groups(self, view: PivotView, narrowed_by: Sequence[str]) -> Viewed:
        shelves = Shelves(view, narrowed_by, self._catalogue)
        if not shelves.keys and not shelves.values:
            reply = Reply(status="unanswerable", text=EMPTY)
            return Viewed(view, shelves.table, "", Grid([[]], [], []), lambda: reply, advice=EMPTY)
        cube = Cube(shelves, Evidence(self.pivots, self.versions))
        layout = Layout(cube)
        cautions = list(periods_in_part(cube))
        reading = " ".join([reading_of(shelves.query, self._catalogue), *cautions])
        title = title_of_view(shelves, shelves.values[:1] if view.look == "figure" else shelves.values)
        viewed = Viewed(view, title, reading, layout.grid(), lambda: self._reply(cube, viewed.chart), cautions=cautions)
        viewed.column_conditions = [[] for _ in shelves.rows] + [layout.conditions_across(p) for p, _ in layout.columns]
        viewed.column_values = [*(None for _ in shelves.rows), *(number for _, number in layout.columns)]
        viewed.conditions_of_row = lambda row: conditions_on(shelves.rows, layout.rows[row], shelves.table)
        if view.look == "figure" and shelves.values:
            viewed.headline = headline_of(cube)
            viewed.grid.note = viewed.headline.label
        elif view.look == "figure":
            viewed.advice = "Put a number on Values to show it."
        elif view.look != "table":
            try:
                drawing = Looks(layout).drawing(view.look)
                viewed.chart, viewed.conditions_of_mark = drawing.chart, drawing.conditions_of
            except BadInput as unsuited:
                viewed.advice = str(unsuited)
        viewed.read = read_by((pair for result in cube.evidence.results for pair in result.read), self.versions)
        if viewed.chart:
            viewed.chart = Weighting(shelves.query, self._catalogue).on_a_chart(viewed.chart)
        return _with_cautions(viewed, shelves.query, cube.evidence)

    def _reply(self, cube: Cube, chart: Chart | None) -> Reply:
        """Its provenance covers the totals and the comparison too."""
        shelves = cube.shelves
        reply = answer(cube.query, self.runner, self.versions)
        assert reply.outcome
        read = reply.outcome.read.joined(cube.evidence.provenance())
        uncounted = [shelves.keys.index(key) for key in (*shelves.times, *shelves.overlapping)]
        if any(path[place] is None for path in cube.cells for place in uncounted):
            read = read.changed(smallest_group=0)
        return reply.changed(read=read, outcome=reply.outcome.changed(read=read, chart=chart or reply.outcome.chart))

    def _of_rows(self, view: PivotView, narrowed_by: Sequence[str]) -> Viewed:
        groups = Shelves(view.changed(values=[]), narrowed_by, self._catalogue)
        drawn = drawn_rows(view, groups)
        viewed = self._answered(view, drawn)
        assert viewed.chart
        viewed.title = viewed.chart.title + by_keys(groups.keys, self._catalogue)
        viewed.title += scope_of(groups.filters, self._catalogue)
        notes = [viewed.chart.note, "It takes every group, not only the top ones." if view.top else ""]
        viewed.chart = viewed.chart.changed(title=viewed.title, note=" ".join(notes).strip())
        return viewed

    def _answered(self, view: PivotView, statement: Drawn | Tested) -> Viewed:
        """A test, or a chart of single rows. Its reply costs nothing more than its figures."""
        reply = answer(statement, self.runner, self.versions)
        outcome = reply.outcome
        assert outcome
        chart = outcome.chart
        title = chart.title if chart and isinstance(statement, Drawn) else reply.reading.partition(" in “")[0]
        note = reply.text if isinstance(statement, Tested) else chart.note if chart else ""
        grid = Grid([outcome.columns], outcome.rows, outcome.formats, note=note)
        viewed = Viewed(view, capitalised(title), reply.reading, grid, lambda: reply, read=outcome.read)
        viewed.chart = chart if view.look != "table" else None
        if chart and isinstance(statement, Drawn):
            viewed.conditions_of_mark = of_mark = conditions_of_plot(statement, chart, self.runner)
            viewed.conditions_of_row = lambda row: of_mark(outcome.rows[row])
        return viewed

    def _of_a_line(self, view: PivotView, narrowed_by: Sequence[str]) -> Viewed:
        statement = self.statement(view, narrowed_by)
        query = query_of(statement)
        if isinstance(statement, Tested) or (isinstance(statement, Drawn) and query.kind == "list"):
            return self._answered(view, statement)
        evidence = Evidence(self.runner, self.versions)
        result = evidence.run(query)
        keys = query.by if query.kind == "show" else ()
        formats = [format_of(shown, self._catalogue) for shown in result.shown] or [Format()]
        note = f"The first {len(result.rows):,} of {result.count:,} rows." if result.count > len(result.rows) else ""
        grid = Grid([result.titles], result.rows, formats, labels=len(keys), note=note)
        title = title_of_query(query_of(self.statement(view)), self._catalogue)
        reply = partial(answer, statement, self.runner, self.versions)
        viewed = Viewed(view, title, reading_of(statement, self._catalogue), grid, reply)
        named = result.shown if query.kind == "list" else keys
        viewed.conditions_of_row = lambda row: conditions_on(named, result.rows[row], query.table)
        if view.look == "figure" and len(result.rows) == 1:
            viewed.headline = Headline(result.rows[0][-1 if keys else 0], formats[-1 if keys else 0])
        elif view.look != "table":
            try:
                viewed.chart = _chart_of_line(view, statement, result, evidence)
                viewed.conditions_of_mark = partial(_conditions_of_label, result, viewed.chart, self._catalogue)
            except BadInput as unsuited:
                viewed.advice = str(unsuited)
        viewed.read = read_by((pair for each in evidence.results for pair in each.read), self.versions)
        return _with_cautions(viewed, query, evidence)


def _with_cautions(viewed: Viewed, query: Query, evidence: Evidence) -> Viewed:
    """On its weight, and on rows that are totals. A table says that it is weighted wherever it is copied to."""
    weighting = Weighting(query, evidence.runner.catalogue)
    cautions = [*weighting.notes(evidence), *weighting.rows_in_all(evidence)]
    cautions += totals_left_out(query, evidence.runner.catalogue)
    if viewed.view.look == "table":
        viewed.grid.note = f"{viewed.grid.note} {weighting.sentence()}".strip()
    viewed.cautions = [*viewed.cautions, *cautions]
    viewed.reading = " ".join([viewed.reading, *cautions])
    return viewed


def _chart_of_line(view: PivotView, statement: Query | Drawn, result: Result, evidence: Evidence) -> Chart:
    if view.look == "figure" or view.look == "table":
        raise Unsuited("This query gives more than one figure. Choose a table or a chart.")
    if result.query.kind == "show":
        drawn = statement if isinstance(statement, Drawn) else Drawn("bar", statement)
        statement = replace(drawn, mark=view.look)
    if not (chart := chart_for(statement, result, evidence)):
        raise Unsuited("This query has nothing to draw. Choose a table.")
    return chart


def _conditions_of_label(result: Result, chart: Chart, catalogue: Catalogue, mark: list[Any]) -> list[str]:
    """Those of the one row of the result whose groups the mark names."""
    keys = result.query.by
    if chart.mark == "point" or result.query.kind != "show":
        return []
    figure_at = 2 if chart.mark == "heatmap" else 1
    labels = [label for place, label in enumerate(mark[: len(keys) + 1]) if place != figure_at]

    def is_named(value: Any, key: Expression) -> bool:
        return value in labels or formatted(value, key, catalogue) in labels

    found = [row for row in result.rows if mark[figure_at] in row[len(keys) :] and all(map(is_named, row, keys))]
    return conditions_on(keys, found[0], result.query.table) if len(found) == 1 else []
