"""The chart of a summary: the one that was asked for, or the one that suits its result."""

from collections import Counter
from dataclasses import replace
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.chart import Chart, Mark
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Drawn, Expression, Name, Query, Ranking, Rows, Summary, Value, Window, children
from stillroom.core.wording import capitalised, listed
from stillroom.queries.evidence import Evidence
from stillroom.queries.expanding import definition_of
from stillroom.queries.formats import format_of, formatted
from stillroom.queries.functions import ADDITIVE
from stillroom.queries.kinds import column_of, is_a_measure, kind_of
from stillroom.queries.phrases import Prose
from stillroom.queries.running import Result
from stillroom.queries.telling import is_a_number, is_a_time
from stillroom.queries.titles import title_of

MOST_NAMES = 30
MOST_COLOURS = 12
MOST_PANELS = 8
MOST_RIVALS = 8
MOST_STEPS = 200
KEEP_A_TOTAL = ("percent_of_total", "year_before", "year_change")
ALONG_AN_AXIS = ("line", "area", "histogram")
FEW_BARS = 10
"""Rows that are counted by a whole number with more values than this make a histogram."""
FORMATTED = {"point": ("x", "y"), "histogram": ("x", "y"), "heatmap": ("color",), "combo": ("color", "y")}
"""The channels of a mark that hold numbers, with its figure last."""
Channels = dict[str, Expression | None]
"""What each of x, y, color and facet shows."""


def chart_of_result(result: Result, evidence: Evidence, drawn: Drawn | None = None) -> Chart | None:
    """Give None where the result has nothing to draw, unless a chart was asked for."""
    catalogue, query = evidence.runner.catalogue, result.query
    figure = _drawn_figure(result, catalogue)
    if query.kind != "show" or figure is None or not 1 <= len(query.by) <= 3:
        if drawn:
            raise BadInput("That chart needs a figure by one to three groups, as in: show sum(amount) by branch.")
        return None
    if drawn and drawn.mark in ("histogram", "box"):
        raise BadInput("That chart needs a list of one column of numbers, as in: list fee.")
    if drawn and drawn.mark == "point":
        return _points_of_groups(result, catalogue).changed(trend=drawn.trend)
    if drawn and drawn.mark == "combo":
        return _bars_with_a_line(result, catalogue)
    is_a_waterfall = drawn is not None and drawn.mark == "waterfall"
    ranking = query.ranking
    is_the_first = ranking and ranking.count == 1 and not (ranking.skip or ranking.per)
    if ranking and is_the_first and evidence.is_cheap and not is_a_waterfall:
        result = evidence.run(
            replace(query, ranking=replace(ranking, count=MOST_RIVALS))
        )  # The first among its rivals.
    place = result.shown.index(figure)
    found = [row for row in result.rows if is_a_number(row[place])]
    if len(found) < (1 if drawn else 2):
        return None
    keys = list(query.by)
    facet = keys.pop() if (drawn and drawn.panels and len(keys) > 1) or len(keys) == 3 else None
    x, *others = sorted(keys, key=lambda key: not is_a_time(key, catalogue))
    color = others[0] if others else None
    is_ordered = bool(ranking or query.sort)
    mark: Mark = drawn.mark if drawn else "line" if is_a_time(x, catalogue) and not is_ordered else "bar"
    if not drawn and len(found) > FEW_BARS and not is_ordered and _counts_along_a_number(query, catalogue):
        mark = "histogram"
    is_on_an_axis = mark in ALONG_AN_AXIS and (is_a_time(x, catalogue) or _is_a_quantity(x, catalogue))

    is_by_size = mark in ("bar", "waterfall") and not is_ordered and not _has_an_order(x, catalogue)
    note, left_out = _note_on_a_cut(result), 0
    if is_by_size and note and len(query.by) == 1 and not is_a_waterfall:
        found = _highest_and_lowest(result, figure, evidence)
        note, left_out = "", result.count - len(found)
    if is_a_waterfall and (ranking or query.having or query.limit):
        note = "The total is that of these steps alone."

    def name(row: list[Any], key: Expression) -> Any:
        value = row[query.by.index(key)]
        return value if key == x and is_on_an_axis else formatted(value, key, catalogue)

    rows = [[name(row, x), row[place], *(name(row, key) for key in (color, facet) if key)] for row in found]
    figures = _side_by_side(result, catalogue) if drawn and len(query.by) == 1 and not is_a_waterfall else [figure]
    if len(figures) > 1:
        rows = [
            [name(row, x), row[result.shown.index(each)], title_of(each, catalogue)]
            for row in (found if left_out else result.rows)
            for each in figures
        ]
    rows = [row for row in rows if row[0] is not None and is_a_number(row[1])]
    if is_by_size:
        totals: Counter[Any] = Counter()
        for row in rows:
            totals[row[0]] += row[1]
        rows.sort(key=lambda row: -totals[row[0]])
    channels: Channels = {"x": x, "y": figure, "color": color, "facet": facet}
    if mark == "heatmap":
        if not color:
            raise BadInput("A heat map needs two columns to group by.")
        rows = [[row[0], row[2], row[1], *row[3:]] for row in rows]
        channels |= {"y": color, "color": figure}
    prose = Prose(catalogue)
    title = f"{prose.of(figure)} by {prose.of(x)}"
    chart = chart_with(mark, title, channels, rows, catalogue, note, _is_ranked(query, x), left_out)
    if len(figures) > 1:
        title = capitalised(f"{listed(map(prose.of, figures))} by {prose.of(x)}")
        alike = len({format_of(each, catalogue) for each in figures}) == 1
        formats = {channel: format for channel, format in chart.formats.items() if alike or channel == "x"}
        chart = chart.changed(title=title, y="Value", color="Figure", formats=formats)
    return chart.changed(stacked=bool(drawn and drawn.stacked))


def _is_ranked(query: Query, x: Expression) -> bool:
    """Whether its rows come in another order than that of `x`."""
    return query.sort[0].expression != x if query.sort else query.ranking is not None


def _highest_and_lowest(result: Result, figure: Expression, evidence: Evidence) -> list[list[Any]]:
    """Of a result that was cut, whose ends may not be among the rows that came."""
    most, place = MOST_NAMES // 2, result.shown.index(figure)
    ends = [evidence.run(replace(result.query, ranking=Ranking(most, highest, figure))) for highest in (True, False)]
    by_name = {row[0]: row for end in ends for row in end.rows[:most] if is_a_number(row[place])}
    return list(by_name.values())


def _bars_with_a_line(result: Result, catalogue: Catalogue) -> Chart:
    query = result.query
    x, *figures = result.shown
    if len(query.by) != 1 or len(figures) != 2 or any(kind_of(each, catalogue) != "number" for each in figures):
        raise BadInput("Bars with a line need two figures by one group, as in: show sum(fee), avg(hours) by client.")
    rows: list[list[Any]] = [
        [formatted(name, x, catalogue), bar, line if is_a_number(line) else ""]
        for name, bar, line in result.rows
        if is_a_number(bar)
    ]
    if not (query.ranking or query.sort or _has_an_order(x, catalogue)):
        rows.sort(key=lambda row: -row[1])
    prose = Prose(catalogue)
    title = f"{listed(map(prose.of, figures))} by {prose.of(x)}"
    channels: Channels = {"x": x, "y": figures[0], "color": figures[1], "facet": None}
    return chart_with("combo", title, channels, rows, catalogue, _note_on_a_cut(result), _is_ranked(query, x))


def _points_of_groups(result: Result, catalogue: Catalogue) -> Chart:
    """The last group is their colour, if it has few enough values."""
    keys = result.query.by
    figures = result.shown[len(keys) :]
    if len(figures) != 2 or any(kind_of(each, catalogue) != "number" for each in figures):
        raise BadInput("That chart needs two figures, as in: show sum(hours), sum(fee) by client.")
    found = [row for row in result.rows if all(map(is_a_number, row[len(keys) :]))]
    names = [formatted(row[len(keys) - 1], keys[-1], catalogue) for row in found]
    color = keys[-1] if len(set(names)) <= MOST_COLOURS else None
    rows = [[*row[len(keys) :], *([name] if color else [])] for row, name in zip(found, names, strict=True)]
    prose = Prose(catalogue)
    title = f"{prose.of(figures[1])} against {prose.of(figures[0])}, for each {prose.of(keys[0])}"
    channels: Channels = {"x": figures[0], "y": figures[1], "color": color, "facet": None}
    return chart_with("point", title, channels, rows, catalogue, _note_on_a_cut(result))


def _note_on_a_cut(result: Result) -> str:
    is_cut = result.count > len(result.rows)
    return f"It is drawn from the first {len(result.rows):,} of {result.count:,} groups." if is_cut else ""


def _is_a_count(node: Expression, catalogue: Catalogue) -> bool:
    """Of rows, or of the things that they belong to."""
    if not isinstance(node, Summary) or node.function not in ("count", "distinct"):
        return False
    if isinstance(node.of, Name):
        return node.function == "distinct" and any(t.key == node.of.name for t in catalogue.table(node.of.table).things)
    return isinstance(node.of, Rows)


def _counts_along_a_number(query: Query, catalogue: Catalogue) -> bool:
    column = column_of(query.by[0], catalogue)
    is_a_quantity = column is not None and column.type == "integer" and column.role in ("amount", "level")
    return is_a_quantity and len(query.by) == 1 and all(_is_a_count(i.expression, catalogue) for i in query.items)


def _drawn_figure(result: Result, catalogue: Catalogue) -> Expression | None:
    """What a ranking goes by, or else the first figure that is a number."""
    query = result.query
    figures = [query.ranking.by] if query.ranking and query.ranking.by else []
    figures += result.shown[len(query.by) :]
    return next((each for each in figures if each in result.shown and kind_of(each, catalogue) == "number"), None)


def _side_by_side(result: Result, catalogue: Catalogue) -> list[Expression]:
    """The figures that can share an axis. Percentages and other numbers cannot."""
    figures = [each for each in result.shown[len(result.query.by) :] if kind_of(each, catalogue) == "number"]
    return figures if len({format_of(each, catalogue).style == "fraction" for each in figures}) == 1 else []


def _is_a_quantity(key: Expression, catalogue: Catalogue) -> bool:
    return kind_of(key, catalogue) == "number" and format_of(key, catalogue).period in ("", "hour", "day_number")


def _has_an_order(key: Expression, catalogue: Catalogue) -> bool:
    if column := column_of(key, catalogue):
        return bool(column.levels) or (column.type != "text" and column.role not in ("identifier", "code"))
    return isinstance(key, Call) and key.function != "items"


def _source_of(node: Expression | None, catalogue: Catalogue) -> str | None:
    """The column or measure that a channel comes from. A count has none."""
    if node is None or _is_a_count(node, catalogue):
        return None
    if isinstance(node, Name):
        return node.name
    if isinstance(node, Summary | Window):
        return _source_of(node.of, catalogue)
    return next((source for child in children(node) if (source := _source_of(child, catalogue))), None)


def _has_a_total(node: Expression | None, catalogue: Catalogue) -> bool:
    """Whether its groups' figures add up to something."""
    match node:
        case Name() if is_a_measure(node, catalogue):
            return _has_a_total(definition_of(node, catalogue), catalogue)
        case Summary():
            return node.function in ADDITIVE
        case Window():
            return node.function == "change" or (node.function in KEEP_A_TOTAL and _has_a_total(node.of, catalogue))
        case Call(function="+" | "-"):
            return all(_has_a_total(each, catalogue) for each in node.arguments)
        case Call(function="*" | "/", arguments=(part, Value())) | Call(function="*", arguments=(Value(), part)):
            return _has_a_total(part, catalogue)
    return False


def _check_waterfall(channels: Channels, steps: int, catalogue: Catalogue) -> None:
    if channels["color"] or channels["facet"]:
        raise BadInput("A waterfall needs one figure by one group, as in: show sum(amount) by branch.")
    if not _has_a_total(channels["y"], catalogue):
        raise BadInput("A waterfall adds its steps up, so it needs a sum or a count. Draw this figure as bars.")
    if steps > MOST_STEPS:
        raise BadInput(f"A waterfall has at most {MOST_STEPS} steps. Group by something with fewer values.")


def chart_with(
    mark: Mark,
    title: str,
    channels: Channels,
    rows: list[list[Any]],
    catalogue: Catalogue,
    note: str = "",
    is_ranked: bool = False,
    left_out: int = 0,
) -> Chart:
    """Past a number of names, colours or panels nothing can be read, so some are kept and a note says so."""
    names = {channel: title_of(node, catalogue) if node else None for channel, node in channels.items()}
    if mark == "waterfall":
        _check_waterfall(channels, len(rows), catalogue)
    x = channels["x"]
    is_over_time = x is not None and is_a_time(x, catalogue)
    upright = mark in ("bar", "combo", "waterfall") and is_over_time and not is_ranked
    limits = {"facet": (-1, MOST_PANELS)}
    if mark in ("bar", "combo", "box", "heatmap") and not upright:
        limits["x"] = (0, MOST_NAMES)
    if mark == "heatmap":
        limits["y"] = (1, MOST_NAMES)
    elif mark != "combo":
        limits["color"] = (-2 if channels["facet"] else -1, MOST_COLOURS)
    for channel, (place, most) in limits.items():
        counts = Counter(row[place] for row in rows) if channels[channel] else Counter()
        total = len(counts) + (left_out if channel == "x" else 0)
        if total <= most:
            continue
        if place >= 0:
            values = list(counts)
            kept = {*values[: most // 2], *values[-most // 2 :]}
            note += f" It shows both ends of {total:,} values of {names[channel]}, and leaves out the middle."
        else:
            kept = set(dict(counts.most_common(most)))
            note += f" It shows {most} of {total:,} values of {names[channel]}."
        rows = [row for row in rows if row[place] in kept]
        left_out = total - len(kept) if channel == "x" else left_out
    numbers = FORMATTED.get(mark, ("y",))
    if mark in ALONG_AN_AXIS and x and (is_over_time or _is_a_quantity(x, catalogue)):
        numbers = ("x", "y")
    formats = {channel: format_of(node, catalogue) for channel in numbers if (node := channels[channel])}
    return Chart(
        mark=mark,
        title=capitalised(title),
        x=names["x"] or "",
        y=names["y"] or "",
        color=names["color"],
        facet=names["facet"],
        rows=rows,
        upright=upright,
        left_out=left_out,
        sources={channel: _source_of(node, catalogue) for channel, node in channels.items()},
        formats=formats,
        percent=formats[numbers[-1]].style == "fraction",
        note=note.strip(),
    )
