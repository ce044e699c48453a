"""A chart as the series that Excel and PowerPoint draw themselves."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import accumulate, cycle, pairwise
from typing import Any, Literal

from stillroom.charts.channels import format_of, shade_of
from stillroom.charts.inks import SERIES
from stillroom.charts.scales import name_of
from stillroom.core.aligning import is_number
from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.formatting import written
from stillroom.export.contents import INK
from stillroom.export.number_formats import DAY, NAMED_PERIODS, Column, moment_of

MOST_LABELLED_COLUMNS = 8
MOST_MARKED = 13
"""A line of up to so many points has a marker on each."""
MOST_BINS = 1000
MOST_DATE_LABELS = 8
LABEL_ROOM = 0.3
Kind = Literal["bar", "column", "line", "area", "scatter", "curve"]
"""A curve is a line through points whose x is a number."""


@dataclass
class Series:
    name: str
    values: list[float | None]
    column: Column
    """It gives the number formats. Series on one axis share it."""
    ink: str
    """With none, it is not seen, and only lifts the next."""
    other_inks: dict[int, str] = field(default_factory=dict)
    """Of single points, such as losses."""
    across: list[float] = field(default_factory=list)
    """For a scatter or a curve, each point's x."""


@dataclass
class Native:
    kind: Kind
    series: list[Series]
    categories: list[Any] = field(default_factory=list)
    """All text, or all dates."""
    x_code: str = ""
    x_title: str = ""
    y_title: str = ""
    line: Series | None = None
    """Over the columns, with an axis of its own."""
    is_stacked: bool = False
    has_legend: bool = False
    has_labels: bool = False
    """Each bar carries its value, and there is no axis for them."""
    has_trend: bool = False
    gap: int = 50
    """Between bars, in percent of a bar's width."""

    @property
    def date_unit(self) -> str:
        if not self.categories or not isinstance(self.categories[0], date):
            return ""
        return "months" if all(day.day == 1 for day in self.categories) else "days"

    @property
    def date_step(self) -> int:
        """How many of those units lie between two labels."""
        days = (self.categories[-1] - self.categories[0]).days
        steps = (1, 2, 3, 6, 12) if self.date_unit == "months" else (1, 2, 7, 14, 28)
        least = days / (30.5 if self.date_unit == "months" else 1) / MOST_DATE_LABELS
        return next((step for step in steps if step >= least), steps[-1] * math.ceil(least / steps[-1]))

    @property
    def ends(self) -> tuple[float | None, float | None]:
        """Of the axis of values, where Office may not choose. Bars start at zero, and a loss has room for its label."""
        if self.kind not in ("bar", "column", "area"):
            return None, None
        values = [0, *(value for each in self.series for value in each.values if value is not None)]
        low, high = min(values), max(values)
        if low == 0:
            return 0, None
        return low - LABEL_ROOM * (high - low) if self.has_labels else None, 0 if high == 0 else None

    @property
    def has_markers(self) -> bool:
        return self.kind == "scatter" or 0 < len(self.categories) <= MOST_MARKED

    @property
    def dot_size(self) -> int:
        return 5 if sum(len(each.values) for each in self.series) < 200 else 3


def native_of(chart: Chart) -> Native | None:
    """None where Office has no such chart, or would leave out a part of it."""
    if not chart.rows or chart.facet or chart.reference is not None:
        return None
    match chart.mark:
        case "bar" | "combo":
            native = _bars(chart)
        case "line" | "area":
            native = _lines(chart)
        case "point":
            native = _points(chart, "scatter")
        case "histogram":
            native = _histogram(chart)
        case "waterfall":
            return _waterfall(chart)
        case _:
            return None
    native.y_title = chart.y
    native.has_legend = len(native.series) > 1 or native.line is not None
    return native


def _series(name: str, values: list[Any], column: Column, ink: str) -> Series:
    return Series(name, [column.held(value)[0] if is_number(value) else None for value in values], column, ink)


def _label(chart: Chart, name: Any) -> str:
    return written(name, chart.formats["x"]) if "x" in chart.formats else name_of(name)


def _shades(chart: Chart) -> list[tuple[str, str, list[list[Any]]]]:
    """The name, ink and rows of each series."""
    rows: dict[Any, list[list[Any]]] = {}
    for row in chart.rows:
        rows.setdefault(shade_of(chart, row), []).append(row)
    inks = cycle([INK["accent"], *SERIES])
    return [(name_of(shade) or chart.y, next(inks), each) for shade, each in rows.items()]


def _by_place(rows: list[list[Any]]) -> dict[tuple[Any, int], list[Any]]:
    """Two rows of one series that have the same name each get a place."""
    seen: Counter[Any] = Counter()
    placed = {}
    for row in rows:
        placed[row[0], seen[row[0]]] = row
        seen[row[0]] += 1
    return placed


def _side_by_side(chart: Chart, names: list[Any]) -> tuple[list[Any], list[Series]]:
    """The name of each place, and the series with a value or a blank for each."""
    shades = [(name, ink, _by_place(rows)) for name, ink, rows in _shades(chart)]
    order = {name: number for number, name in enumerate(names)}
    places = {place for _, _, rows in shades for place in rows} | {(name, 0) for name in names}
    ordered = sorted(places, key=lambda place: (order[place[0]], place[1]))
    column = Column([row[1] for row in chart.rows], format_of(chart, "y"))
    series = [
        _series(name, [rows[place][1] if place in rows else None for place in ordered], column, ink)
        for name, ink, rows in shades
    ]
    return [name for name, _ in ordered], series


def _names(chart: Chart) -> list[Any]:
    return list(dict.fromkeys(row[0] for row in chart.rows))


def _bars(chart: Chart) -> Native:
    names = _names(chart)
    gap = object()
    if chart.left_out:
        names.insert(math.ceil(len(names) / 2), gap)
    names, series = _side_by_side(chart, names)
    labels = [f"{chart.left_out:,} more, left out" if name is gap else _label(chart, name) for name in names]
    native = Native("column" if chart.upright or chart.mark == "combo" else "bar", series, labels)
    if len(series) == 1:
        series[0].other_inks = {place: INK["loss"] for place, value in enumerate(series[0].values) if (value or 0) < 0}
    else:
        native.is_stacked = chart.stacked
    if chart.mark == "combo":
        rows = _by_place(chart.rows)
        values = [rows[place][2] if place in rows else None for place in _by_place([[name] for name in names])]
        native.line = _series(chart.color or "", values, Column(values, format_of(chart, "color")), SERIES[0])
    elif len(series) == 1:
        native.has_labels = native.kind == "bar" or len(names) <= MOST_LABELLED_COLUMNS
    return native


def _lines(chart: Chart) -> Native:
    names = _names(chart)
    period = format_of(chart, "x").period
    are_numbers = all(map(is_number, names))
    moments = [moment for name in names if (moment := moment_of(name))]
    if are_numbers or len(moments) == len(names):
        names.sort()
    is_uneven = are_numbers and {later - earlier for earlier, later in pairwise(names)} - {1}
    if is_uneven and chart.mark == "line" and period not in NAMED_PERIODS:
        return _points(chart.changed(rows=sorted(chart.rows, key=lambda row: row[0])), "curve")
    names, series = _side_by_side(chart, names)
    native = Native("area" if chart.mark == "area" else "line", series, [_label(chart, name) for name in names])
    native.is_stacked = chart.mark == "area" and chart.stacked
    if len(moments) == len(names) and all(map(_is_a_day, moments)) and period not in NAMED_PERIODS:
        native.categories = sorted(moment.date() for moment in moments)
        native.x_code = "mmm yyyy" if native.date_unit == "months" else DAY
    elif are_numbers and not period:
        native.x_title = chart.x
    return native


def _is_a_day(moment: datetime) -> bool:
    """An axis of dates has no times, and no years before 1901."""
    return moment.year > 1900 and not (moment.hour or moment.minute or moment.second)


def _points(chart: Chart, kind: Kind) -> Native:
    column = Column([row[1] for row in chart.rows], format_of(chart, "y"))
    format = format_of(chart, "x")
    across = Column([row[0] for row in chart.rows], Format(style="plain") if format.period else format)
    series = []
    for name, ink, rows in _shades(chart):
        series.append(_series(name, [row[1] for row in rows], column, ink))
        series[-1].across = [across.held(row[0])[0] for row in rows]
    return Native(kind, series, x_code=across.axis_code, x_title=chart.x, has_trend=chart.trend)


def _histogram(chart: Chart) -> Native:
    """An empty bin keeps its place."""
    middles = sorted(_names(chart))
    width = min((later - earlier for earlier, later in pairwise(middles)), default=1)
    if (middles[-1] - middles[0]) / width <= MOST_BINS:
        taken = {round((middle - middles[0]) / width) for middle in middles}
        middles = sorted(middles + [middles[0] + number * width for number in range(max(taken)) if number not in taken])
    middles, series = _side_by_side(chart, middles)
    labels = [written(middle, format_of(chart, "x")) for middle in middles]
    return Native("column", series, labels, x_title=chart.x, gap=8)


def _waterfall(chart: Chart) -> Native:
    """Stacked columns, of which the lowest is not seen. A step that crosses zero has a piece on each side."""
    format = format_of(chart, "y")
    steps = [float(row[1]) for row in chart.rows]
    ends = list(accumulate(steps, initial=0.0))
    spans = [sorted(pair) for pair in (*pairwise(ends), (0, ends[-1]))]
    column = Column(steps, format)
    lift = _series("Start", [max(low, 0) + min(high, 0) for low, high in spans], column, "")
    above = _series("Above zero", [max(high, 0) - max(low, 0) for low, high in spans], column, INK["accent"])
    below = _series("Below zero", [min(low, 0) - min(high, 0) for low, high in spans], column, INK["accent"])
    inks = {place: INK["loss"] for place, step in enumerate(steps) if step < 0} | {len(steps): INK["muted"]}
    above.other_inks = below.other_inks = inks
    names = [*(_label(chart, row[0]) for row in chart.rows), "Total"]
    labels = [f"{name}\n{written(step, format)}" for name, step in zip(names, [*steps, ends[-1]], strict=True)]
    return Native("column", [lift, above, below], labels, y_title=chart.y, is_stacked=True)
