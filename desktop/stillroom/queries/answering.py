"""From a resolved statement to its reply: the figures, a sentence, a chart, how it was read and what it read."""

from contextlib import suppress
from dataclasses import replace

from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import ChartMark, Drawn, Item, Query, Rows, Statement, Summary, Tested, query_of
from stillroom.queries.charting import MOST_NAMES, chart_of_result
from stillroom.queries.currencies import split_by_currency
from stillroom.queries.evidence import Evidence
from stillroom.queries.formats import format_of
from stillroom.queries.kinds import column_of
from stillroom.queries.notes import notes_on, totals_left_out
from stillroom.queries.phrases import Prose
from stillroom.queries.plotting import OF_ROWS, plot_of, weighting_of_plot
from stillroom.queries.printing import line_of
from stillroom.queries.provenance import Versions, read_by
from stillroom.queries.reading import reading_of
from stillroom.queries.running import Result, Runner
from stillroom.queries.sentences import told
from stillroom.queries.weighting import Weighting, lost_weights

ENGINE = "plan"
FEW_NUMBERS = 10
MARKS_OF_TESTS: dict[str, ChartMark | None] = {
    "correlation": "point",
    "spearman": "point",
    "normality": "histogram",
    "summary": "histogram",
    "chi_square": None,
    "regression": None,
}
"""Any other test is drawn as boxes."""


def answer(statement: Statement, runner: Runner, versions: Versions) -> Reply:
    """Run a resolved statement and tell its result. It blocks, and raises BadInput if the tables do not suit it."""
    notes: list[str] = []
    if isinstance(statement, Query):
        statement = split_by_currency(statement, runner.catalogue)
    if isinstance(statement, Tested):
        text, outcome = _test(statement, runner, versions)
    elif isinstance(statement, Drawn) and statement.mark in OF_ROWS and statement.query.kind == "list":
        text, outcome, notes = _plot(statement, Evidence(runner, versions))
    else:
        text, outcome, notes = _query(statement, Evidence(runner, versions))
    formats = outcome.formats or [Format()] * len(outcome.columns)
    outcome = outcome.changed(line=line_of(statement), formats=formats)
    reading = " ".join([reading_of(statement, runner.catalogue), *notes])
    return Reply(status="answered", text=text, reading=reading, outcome=outcome, read=outcome.read, engine=ENGINE)


def _query(statement: Query | Drawn, evidence: Evidence) -> tuple[str, Outcome, list[str]]:
    catalogue = evidence.runner.catalogue
    result = evidence.run(query_of(statement))
    text = told(result, evidence)
    chart = chart_for(statement, result, evidence)
    read = evidence.provenance()
    notes = notes_on(result, evidence, may_quote=read.smallest_group == 0)
    weighting = Weighting(result.query, catalogue)
    if not weighting.counts() and evidence.is_cheap:
        notes += weighting.rows_in_all(evidence)
    if (with_counts := weighting.with_counts()) != result.query:
        result = evidence.runner.run(with_counts)
    asked = query_of(statement)
    totals = list(totals_left_out(asked, catalogue))
    said = [weighting.sentence(), weighting.told_counts(result), *lost_weights(asked, catalogue), *totals]
    outcome = Outcome(
        code=result.sql,
        columns=result.titles,
        rows=result.rows,
        count=result.count,
        formats=[format_of(node, catalogue) for node in result.shown],
        chart=chart,
        read=read.changed(smallest_group=0) if chart and chart.mark in OF_ROWS else read,
    )
    return " ".join(filter(None, [text, *said])), outcome, [*weighting.notes(evidence), *totals, *notes]


def chart_for(statement: Query | Drawn, result: Result, evidence: Evidence) -> Chart | None:
    """The chart that was asked for, or else the one that suits the result."""
    drawn = statement if isinstance(statement, Drawn) else None
    if not drawn and (spread := _spread(result, evidence)):
        return spread
    chart = chart_of_result(result, evidence, drawn)
    return chart and Weighting(result.query, evidence.runner.catalogue).on_a_chart(chart)


def _spread(result: Result, evidence: Evidence) -> Chart | None:
    """A long list of numbers is drawn as points or a histogram, and so is a count of each value of a quantity."""
    query = result.query
    if query.ranking or query.having or query.limit or query.distinct or not evidence.is_cheap:
        return None
    values = [item.expression for item in query.items]
    if query.kind == "show" and len(query.by) == 1 and values == [Summary("count", Rows(query.table))]:
        values, fewest = list(query.by), FEW_NUMBERS
        query = replace(query, kind="list", items=(Item(query.by[0]),), by=(), sort=())
    elif query.kind == "list" and len(values) <= 2 and len(query.by) <= 2:
        fewest = MOST_NAMES
    else:
        return None
    columns = [column_of(value, evidence.runner.catalogue) for value in values]
    if result.count <= fewest or not all(column and column.role in ("amount", "level") for column in columns):
        return None
    with suppress(BadInput):  # Mixed currencies and extreme numbers share no scale.
        return plot_of(Drawn("point" if len(values) == 2 else "histogram", query), evidence.runner).chart
    return None


def _plot(drawn: Drawn, evidence: Evidence) -> tuple[str, Outcome, list[str]]:
    runner, versions = evidence.runner, evidence.versions
    plot = plot_of(drawn, runner)
    chart = plot.chart
    if drawn.mark == "box":
        formats = [Format(), *[chart.formats["y"]] * 5]
    else:
        formats = [chart.formats["x"], chart.formats["y"]]
    formats += [Format()] * (len(plot.columns) - len(formats))
    scope = f" {Prose(runner.catalogue).narrowing(drawn.query.where)}" if drawn.query.where else ""
    outcome = Outcome(
        code=plot.sql,
        columns=plot.columns,
        rows=chart.rows,
        count=len(chart.rows),
        formats=formats,
        chart=chart,
        read=read_by(plot.read, versions),
    )
    if not chart.rows:
        return f"There is nothing to draw{scope}.", outcome, []
    weighting = weighting_of_plot(drawn, runner.catalogue)
    notes = [*weighting.notes(evidence), *weighting.rows_in_all(evidence)]
    return f"{chart.title}{scope}. {weighting.sentence()}".strip(), outcome, notes


def _test(tested: Tested, runner: Runner, versions: Versions) -> tuple[str, Outcome]:
    from stillroom.queries.testing import run_test

    text, outcome = run_test(tested, runner, versions)
    if mark := MARKS_OF_TESTS.get(tested.method, "box"):
        with suppress(BadInput):  # A test of several columns has no one chart.
            chart = plot_of(Drawn(mark, tested.query), runner).chart
            outcome = outcome.changed(chart=chart, read=outcome.read.changed(smallest_group=0))
    return text, outcome
