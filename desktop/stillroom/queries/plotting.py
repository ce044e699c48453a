"""Charts of a list's rows. The database does the work, so a million rows take no longer to draw than a hundred."""

from dataclasses import dataclass, replace
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.chart import Chart
from stillroom.core.clock import round_step
from stillroom.core.errors import BadInput
from stillroom.core.query import Drawn, Expression, Item, Name, Query, Rows, Summary, Value, all_of, call, walk
from stillroom.core.values import plain
from stillroom.queries.charting import Channels, chart_with
from stillroom.queries.clocks import clock_of
from stillroom.queries.compiling import Compiled, compile_query, shown_by
from stillroom.queries.compiling.weighing import weighed, weighted_aggregate
from stillroom.queries.compiling.weights import is_of_the_weight, weight_of
from stillroom.queries.currencies import check_listed_currencies
from stillroom.queries.extremes import LARGEST_USUAL, is_extreme, too_extreme
from stillroom.queries.formats import formatted
from stillroom.queries.kinds import column_of, is_a_flag, kind_of
from stillroom.queries.links import finest_of
from stillroom.queries.phrases import Prose
from stillroom.queries.running import Runner
from stillroom.queries.scales import scale_of
from stillroom.queries.sql import column, literal, text_of
from stillroom.queries.total_rows import notes_on_totals, only_parts
from stillroom.queries.weighting import Weighting

OF_ROWS = ("point", "histogram", "box")
"""These draw rows as they are. The others draw a summary's result."""
MOST_POINTS = 4000
BINS, MOST_BINS = 30, 500
QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95}


@dataclass
class Plot:
    chart: Chart
    columns: list[str]
    """The titles of the chart's rows."""
    sql: str
    read: list[tuple[str, str]]


def is_numeric(node: Expression, catalogue: Catalogue) -> bool:
    if scale_of(node, catalogue):
        return True
    return kind_of(node, catalogue) in ("number", "condition") or is_a_flag(node, catalogue)


def filled_rows(
    query: Query, values: list[Expression], catalogue: Catalogue, as_numbers: bool = True, weight: Name | None = None
) -> Compiled:
    """The rows of a list that have all these values and its groups, with the columns v0, v1… and then k0, k1…

    With a `weight`, they are those in which it is above 0, and it is the column `weight`.
    """
    if as_numbers:
        check_listed_currencies(replace(query, items=tuple(map(Item, values))), catalogue)
        values = [node if kind_of(node, catalogue) == "number" else call("*", node, Value(1)) for node in values]
    tests = [call("present", node) for node in (*values, *query.by)]
    items = tuple(map(Item, (*values, *query.by)))
    titles = [f"v{n}" for n in range(len(values))] + [f"k{n}" for n in range(len(query.by))]
    if weight:
        tests.append(call(">", weight, 0))
        items, titles = (*items, Item(weight)), [*titles, "weight"]
    listing = replace(query, kind="list", items=items, by=(), where=all_of(query.where, *tests))
    titles += [f"ranked{n}" for n in range(len(shown_by(listing)) - len(titles))]
    return compile_query(listing, catalogue, titles)


def check_sizes(listed: Compiled, values: list[Expression], runner: Runner) -> None:
    """Refuse `filled_rows` whose values would overflow a scale or a variance."""
    for place, value in enumerate(values):
        meaning = column_of(value, runner.catalogue)
        if meaning and is_extreme(meaning):
            largest = replace(listed, sql=f"SELECT max(abs(v{place})) FROM ({listed.sql})")
            if (runner.engine.rows(runner.whole(largest))[0][0] or 0) > LARGEST_USUAL:
                raise too_extreme(meaning.name)


def weighting_of_plot(drawn: Drawn, catalogue: Catalogue) -> Weighting:
    """Bars and boxes are weighted as an average of their rows is. A point is one row, whatever its weight."""
    query = drawn.query
    values = [item.expression for item in query.items]
    tables = [query.table, *(node.table for node in walk(tuple(values)) if isinstance(node, Name))]
    rows = Rows(finest_of(catalogue, list(dict.fromkeys(tables))) or query.table)
    shows_the_weight = is_of_the_weight(Summary("avg", values[0]), weight_of(rows.table, catalogue))
    count = Summary("count", rows, unweighted=drawn.mark == "point" or shows_the_weight)
    where = all_of(query.where, *(call("present", node) for node in (*values, *query.by)))
    return Weighting(
        Query("show", (Item(count),), query.table, query.by, where, unweighted=query.unweighted), catalogue
    )


def plot_of(drawn: Drawn, runner: Runner) -> Plot:
    """Its groups are the colour, or a box's name, and then the panel."""
    query, catalogue = drawn.query, runner.catalogue
    values = [item.expression for item in query.items]
    wanted = 2 if drawn.mark == "point" else 1
    if query.kind != "list" or len(values) != wanted or not all(is_numeric(value, catalogue) for value in values):
        columns, example = ("two columns", "list hours, fee") if wanted == 2 else ("one column", "list fee")
        raise BadInput(f"That chart needs a list of {columns} of numbers, as in: {example}.")
    if len(query.by) > 2:
        raise BadInput("That chart takes one group for its colour, and one for its panels.")
    no_totals = only_parts(query.table, catalogue, query.where)
    totals = list(notes_on_totals(no_totals, query, catalogue))
    query = replace(query, where=all_of(query.where, *no_totals))
    keys = list(query.by)
    facet = keys.pop() if len(keys) == 2 or (keys and drawn.panels) else None
    color = keys[0] if keys else None
    weighting = weighting_of_plot(drawn, catalogue)
    weight = next(iter(weighting.taken.values()), None)
    listed = filled_rows(query, values, catalogue, weight=weight)
    groups = [f"k{n}" for n in range(len(query.by))]

    def found(sql: str) -> list[list[Any]]:
        return [list(map(plain, row)) for row in runner.engine.rows(runner.whole(replace(listed, sql=sql)))]

    check_sizes(listed, values, runner)
    source = f"FROM ({listed.sql})"
    prose = Prose(catalogue)
    channels: Channels = {"x": values[0], "y": Summary("count", Rows(query.table)), "color": color, "facet": facet}
    title, note = f"distribution of {prose.of(values[0])}", ""
    if drawn.mark == "point":
        channels["y"] = values[1]
        title = f"{prose.of(values[1])} against {prose.of(values[0])}"
        numbered = f"FROM (SELECT *, row_number() OVER () AS place {source})"
        sql = f"SELECT {', '.join(['v0', 'v1', *groups])} {numbered} ORDER BY hash(place) LIMIT {MOST_POINTS}"
        count = found(f"SELECT count(*) {source}")[0][0]
        note = f"A sample of {MOST_POINTS:,} of {count:,} rows." if count > MOST_POINTS else ""
    elif drawn.mark == "histogram":
        finite = f"{source} WHERE isfinite(v0)"
        low, high, is_whole = found(f"SELECT min(v0), max(v0), bool_and(v0 = round(v0)) {finite}")[0]
        start, width = _bins(low or 0, high or 0, bool(is_whole), drawn)
        if clock_of(values[0], catalogue) and not (drawn.width or drawn.bins):
            start, width = 0, round_step(width)
        middle = f"{start!r} + (floor((v0 - ({start!r})) / {width!r}) + 0.5) * {width!r}"
        shown = [f"{middle} AS middle", f"{'sum(weight)' if weight else 'count(*)'} AS rows", *groups]
        sql = f"SELECT {', '.join(shown)} {finite} GROUP BY ALL ORDER BY ALL"
    else:
        channels |= {"x": color, "y": values[0], "color": None}
        parts = [
            f'quantile_cont(v0, {list(QUANTILES.values())})[{n}] AS "{name}"' for n, name in enumerate(QUANTILES, 1)
        ]
        if weight:
            source, parts = _weighted_quantiles(source, groups)
        name, *panel = groups if color else ["'' AS name", *groups]
        sql = f"SELECT {', '.join([name, *parts, *panel])} {source} GROUP BY ALL ORDER BY median DESC, 1"
        note = "The whiskers reach the 5th and 95th percentile."
    note = " ".join([note, *totals])
    rows = found(sql)
    places = [0] * bool(color) + [-1] * bool(facet) if drawn.mark == "box" else list(range(2, 2 + len(groups)))
    for row in rows:
        for place, key in zip(places, query.by, strict=True):
            row[place] = formatted(row[place], key, catalogue)
    chart = chart_with(drawn.mark, title, channels, [row for row in rows if None not in row], catalogue, note)
    chart = weighting.on_a_chart(chart.changed(trend=drawn.trend))
    titles = [chart.x or "name", *QUANTILES] if drawn.mark == "box" else [chart.x, chart.y]
    return Plot(chart, titles + [title for title in (chart.color, chart.facet) if title], sql, listed.columns)


def _weighted_quantiles(source: str, groups: list[str]) -> tuple[str, list[str]]:
    """The FROM clause and the columns of weighted boxes."""
    inputs = {"value": column("v0"), "second": None, "only": None, "weight": column("weight")}
    percentile = Summary("percentile")
    slots = weighed(percentile, inputs, list(map(column, groups)))
    parts = []
    for name, share in QUANTILES.items():
        figure = weighted_aggregate(percentile, inputs | {"second": literal(100 * share), "below": column("below")})
        parts.append(f'{text_of(figure)} AS "{name}"')
    return f"FROM (SELECT *, {text_of(slots['below'])} AS below {source})", parts


def _bins(low: float, high: float, is_whole: bool, drawn: Drawn) -> tuple[float, float]:
    """Where the first bar starts, and how wide each is. Whole numbers stand in the middle of their bars."""
    if drawn.width:
        return 0, drawn.width
    if drawn.bins is not None and not 1 <= drawn.bins <= MOST_BINS:
        raise BadInput(f"A histogram has from 1 to {MOST_BINS} bins.")
    width = (high - low) / (drawn.bins or BINS) or 1
    if is_whole and not drawn.bins and width < 2**53:
        return low - 0.5, int(width) + 1
    return low, width * 1.000001
