"""How each mark is drawn in one panel. To add a mark, add its function to MARKS."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, MaxNLocator

from stillroom.core.chart import Chart, Mark
from stillroom.core.formatting import written
from stillroom.core.wording import figure, percent, shortened

FEW_POINTS = 60
Colours = dict[str, str]
Rows = list[list[Any]]


@dataclass
class Panel:
    axes: Axes
    chart: Chart
    colours: Colours
    series: dict[str, Rows]
    """The panel's rows, by the colour that they are drawn in."""
    names: list[Any]
    """The x values of all panels, in their order."""

    @property
    def rows(self) -> Rows:
        return [row for rows in self.series.values() for row in rows]

    def label_down(self) -> None:
        """Sideways, so that long names can be read."""
        names = [shortened(str(name), 26) for name in self.names]
        self.axes.set_yticks(range(len(names)), names, color=self.colours["text"])
        self.axes.set(xlabel=shortened(self.chart.y, 50), ylabel="", ylim=(len(names) - 0.5, -0.5))


def _bar(panel: Panel) -> None:
    axes = panel.axes
    chart = panel.chart
    size = len(panel.names)
    lanes = 1 if chart.stacked else len(panel.series)
    ends = np.zeros((2, size))
    height = (0.62 if lanes == 1 else 0.8) / lanes
    for lane, (ink, rows) in enumerate(panel.series.items()):
        places = np.array([panel.names.index(row[0]) for row in rows], int)
        values = np.array([row[1] for row in rows], float)
        sides = (values < 0).astype(int)
        shift = (lane - (lanes - 1) / 2) * height if lanes > 1 else 0.0
        bars = axes.barh(places + shift, values, height, ends[sides, places], color=ink, picker=True)
        if chart.stacked:
            ends[sides, places] += values
        for bar, row in zip(bars, rows, strict=True):
            bar.set_gid(str(chart.rows.index(row)))
    panel.label_down()
    if chart.color or chart.facet:
        return axes.grid(axis="x")
    small = np.abs(values).max() <= 1 and bool(np.any(values % 1))
    if "y" in chart.formats:
        labels = [written(value, chart.formats["y"]) for value in values.tolist()]
    elif chart.percent:
        labels = [("−" if value < 0 else "") + percent(abs(value)) for value in values.tolist()]
    elif small:
        labels = [f"{value:.3f}" for value in values.tolist()]
    else:
        labels = [figure(value) for value in values.tolist()]
    # Each bar carries its value. That of a bar to the left stands right of zero, clear of the names.
    for text, value, place in zip(labels, values, places, strict=True):
        style: dict[str, Any] = {"textcoords": "offset points", "va": "center", "color": panel.colours["muted"]}
        axes.annotate(text, (max(value, 0), place), (4, 0), **style)
    axes.set(xmargin=0.03, xticks=[])
    return None


def _histogram(panel: Panel) -> None:
    middles = np.sort(np.array(panel.names, float))
    width = 0.92 * (np.diff(middles).min() if len(middles) > 1 else 1)
    for ink, rows in panel.series.items():
        panel.axes.bar(
            [r[0] for r in rows], [r[1] for r in rows], width, color=ink, alpha=0.55 if panel.chart.color else 1
        )
    panel.axes.grid(axis="y")


def _along(panel: Panel) -> dict[Any, Any]:
    """Where each x value lies: as a number, a date, or its place among names."""
    names = panel.names
    axis = panel.axes.xaxis
    if not isinstance(names[0], str):
        if all(name % 1 == 0 and 0 <= name < 2200 for name in names):
            axis.set_major_locator(MaxNLocator(5, integer=True))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0f}"))
        return dict(zip(names, names, strict=True))
    try:
        moments = np.array(names, "datetime64[s]")
    except ValueError:
        every = len(names) // 6 + 1
        panel.axes.set_xticks(range(0, len(names), every), [shortened(name, 12) for name in names[::every]])
        return {name: place for place, name in enumerate(names)}
    dates = AutoDateLocator(minticks=3, maxticks=6)
    axis.set_major_locator(dates)
    axis.set_major_formatter(ConciseDateFormatter(dates))
    return dict(zip(names, moments, strict=True))


def _line(panel: Panel) -> None:
    along = _along(panel)
    for ink, rows in panel.series.items():
        rows = sorted(rows, key=lambda row: along[row[0]])
        x = [along[row[0]] for row in rows]
        marker = "o" if len(rows) < 14 else ""
        panel.axes.plot(x, [row[1] for row in rows], color=ink, linewidth=1.8, marker=marker, markersize=3)
        if panel.chart.mark == "band":
            low, high = ([row[n] for row in rows] for n in (2, 3))
            panel.axes.fill_between(x, low, high, color=ink, alpha=0.2, linewidth=0)
    panel.axes.grid()


def _point(panel: Panel) -> None:
    for ink, rows in panel.series.items():
        x, y = [row[0] for row in rows], [row[1] for row in rows]
        size, opacity = (40, 0.9) if len(panel.chart.rows) <= FEW_POINTS else (12, 0.5)
        panel.axes.scatter(x, y, s=size, alpha=opacity, color=ink, linewidths=0)
        if panel.chart.trend and len(set(x)) > 1 and np.isfinite([x, y]).all():
            ends = np.array([min(x), max(x)])
            line_ink = ink if panel.chart.color else panel.colours["text"]
            panel.axes.plot(ends, np.polynomial.Polynomial.fit(x, y, 1)(ends), color=line_ink, linewidth=1.5)
    panel.axes.grid()


def _box(panel: Panel) -> None:
    ink = panel.colours["accent"]
    line = {"color": panel.colours["muted"]}
    panel.axes.bxp(
        [dict(zip(("whislo", "q1", "med", "q3", "whishi"), row[1:6], strict=True)) for row in panel.rows],
        [panel.names.index(row[0]) for row in panel.rows],
        widths=0.55, orientation="horizontal", showfliers=False, patch_artist=True, manage_ticks=False,
        boxprops={"facecolor": panel.colours["accent_soft"], "edgecolor": ink},
        medianprops={"color": ink, "linewidth": 2}, whiskerprops=line, capprops=line,
    )  # fmt: skip
    panel.label_down()
    panel.axes.grid(axis="x")


def _heatmap(panel: Panel) -> None:
    axes = panel.axes
    colours = panel.colours
    across = panel.names
    down = list(dict.fromkeys(row[1] for row in panel.rows))
    values = np.full((len(down), len(across)), np.nan)
    for x, y, value, *_ in panel.rows:
        values[down.index(y), across.index(x)] = value
    low = min(np.nanmin(values), 0)
    high = np.nanmax(values)
    shades = LinearSegmentedColormap.from_list("", [colours["sunken"], colours["accent"]])
    image = axes.imshow(values, cmap=shades, vmin=low, aspect="auto")
    if len(across) > 12:
        axes.figure.colorbar(image).ax.tick_params(colors=colours["muted"])
    else:
        format = panel.chart.formats.get("color")
        dark_from = low + 0.65 * (high - low)
        for (y, x), value in np.ndenumerate(values):
            if value > dark_from:
                ink = colours["on_accent"]
            elif value:
                ink = colours["text"]
            else:
                ink = colours["faint"]
            if not np.isnan(value):
                text = written(float(value), format) if format else figure(value)
                axes.text(x, y, text, ha="center", va="center", color=ink)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(len(str(name)) for name in across) > 30 else {}
    axes.set_xticks(range(len(across)), [shortened(str(name), 20) for name in across], color=colours["text"], **slanted)
    axes.set_yticks(range(len(down)), [shortened(str(name), 20) for name in down], color=colours["text"])


def _network(panel: Panel) -> None:
    """The account that the chart's `x` names is in the middle, with its neighbours around it."""
    axes = panel.axes
    colours = panel.colours
    centre = panel.chart.x
    others = list(dict.fromkeys(name for row in panel.rows for name in row[:2] if name != centre))
    angles = np.linspace(0, 2 * np.pi, len(others), endpoint=False)
    places = {centre: (0.0, 0.0)} | dict(zip(others, zip(np.cos(angles), np.sin(angles), strict=True), strict=True))
    heaviest = max(abs(row[2]) for row in panel.rows) or 1
    for source, destination, weight in panel.rows:
        if source == centre:
            ink = colours["accent"]
        elif destination == centre:
            ink = colours["warning"]
        else:
            ink = colours["line"]
        arrow = {
            "arrowstyle": "->",
            "color": ink,
            "linewidth": 0.5 + 2 * abs(weight) / heaviest,
            "shrinkA": 10,
            "shrinkB": 10,
        }
        axes.annotate("", places[destination], places[source], arrowprops=arrow | {"connectionstyle": "arc3,rad=0.08"})
    for name, (x, y) in places.items():
        box = {
            "boxstyle": "round",
            "facecolor": colours["accent_soft" if name == centre else "surface"],
            "edgecolor": colours["line"],
        }
        axes.text(x, y, shortened(str(name), 12), ha="center", va="center", color=colours["text"], fontsize=8, bbox=box)
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.15, 1.15))
    axes.set_axis_off()


MARKS: dict[Mark, Callable[[Panel], None]] = {
    "bar": _bar,
    "histogram": _histogram,
    "line": _line,
    "band": _line,
    "point": _point,
    "box": _box,
    "heatmap": _heatmap,
    "network": _network,
}
