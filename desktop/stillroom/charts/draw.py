"""The one function that draws a chart. To add a mark, add its function to MARKS."""

import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from stillroom.core.chart import Chart, Mark
from stillroom.core.colours import FONTS
from stillroom.core.wording import figure as written
from stillroom.core.wording import percent, shortened

Colours = dict[str, str]
_installed = {font.name for font in font_manager.fontManager.ttflist}
# Set for good, as tick labels are made again on each zoom. "$5 to $10" is a label, not mathematics.
matplotlib.rcParams.update(
    {"text.parse_math": False, "font.size": 9, "font.family": [f for f in FONTS if f in _installed]}
)
warnings.filterwarnings("ignore", message="Glyph .* missing|constrained_layout not applied")


def natural_height(chart: Chart) -> int:
    """In pixels."""
    return min(max(70 + 26 * len(chart.rows), 140), 460) if chart.mark == "bar" else 280


def draw(chart: Chart, figure: Figure, colours: Colours, titled: bool = True) -> None:
    figure.clear()
    figure.set_layout_engine("constrained")
    figure.set_facecolor(colours["surface"])
    axes = figure.add_subplot(facecolor=colours["surface"], axisbelow=True)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=6, colors=colours["muted"], grid_color=colours["line"])
    axes.set(xlabel=shortened(chart.x, 50), ylabel=shortened(chart.y, 36))
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_color(colours["muted"])
        axis.set_major_locator(MaxNLocator(5))
        axis.set_major_formatter(
            FuncFormatter(lambda value, _: f"{value * 100:.4g}%" if chart.percent else f"{value:,.10g}")
        )
    if titled:
        figure.suptitle(shortened(chart.title, 80), x=0.01, ha="left", color=colours["text"], fontsize=11)
    if chart.rows:
        MARKS[chart.mark](axes, chart, colours)
    guide: dict[str, Any] = {
        "color": colours["warning"],
        "linestyle": (0, (4, 3)),
        "linewidth": 1,
        "label": chart.reference_label,
    }
    if chart.reference is not None:
        start = max(axes.get_xlim()[0], axes.get_ylim()[0])
        line = (
            axes.axline((start, start), slope=1, **guide)
            if chart.reference == "diagonal"
            else axes.axvline(chart.reference, **guide)
        )
        axes.legend(
            handles=[line],
            loc="lower right",
            bbox_to_anchor=(1, 1),
            frameon=False,
            labelcolor=colours["muted"],
            borderaxespad=0,
        )


def _bar(axes: Axes, chart: Chart, colours: Colours) -> None:
    """Sideways, so that long names can be read."""
    names, values = [shortened(str(row[0]), 32) for row in chart.rows], [float(row[1]) for row in chart.rows]
    bars = axes.barh(range(len(values)), values, height=0.62, color=colours["accent"])
    small = max(map(abs, values)) <= 1
    labels = [
        ("−" * (value < 0) + percent(abs(value))) if chart.percent else f"{value:.3f}" if small else written(value)
        for value in values
    ]
    axes.bar_label(bars, labels, padding=4, color=colours["muted"])
    axes.set_yticks(range(len(names)), names, color=colours["text"])
    axes.set(xlabel=shortened(chart.y, 50), ylabel="", ylim=(len(names) - 0.5, -0.5), xmargin=0.16)
    axes.set_xticks([])  # Each bar carries its value.


def _histogram(axes: Axes, chart: Chart, colours: Colours) -> None:
    middles, counts = np.array(chart.rows, float).T
    axes.bar(
        middles, counts, width=0.92 * (middles[1] - middles[0] if len(middles) > 1 else 1), color=colours["accent"]
    )
    axes.grid(axis="y")


def _line(axes: Axes, chart: Chart, colours: Colours) -> None:
    x, y = ([row[place] for row in chart.rows] for place in (0, 1))
    if isinstance(x[0], str):
        try:
            x = list(np.array(x, "datetime64[s]"))
            axes.xaxis.set_major_locator(dates := AutoDateLocator(minticks=3, maxticks=7))
            axes.xaxis.set_major_formatter(ConciseDateFormatter(dates))
        except ValueError:
            every = len(x) // 6 + 1
            axes.set_xticks(range(0, len(x), every), [shortened(str(name), 12) for name in x[::every]])
            x = list(range(len(x)))
    axes.plot(x, y, color=colours["accent"], linewidth=2)
    axes.grid()


def _point(axes: Axes, chart: Chart, colours: Colours) -> None:
    x, y = np.array(chart.rows, float).T
    axes.scatter(x, y, s=12, alpha=0.45, color=colours["accent"], linewidths=0)
    axes.grid()


def _heatmap(axes: Axes, chart: Chart, colours: Colours) -> None:
    across, down = (list(dict.fromkeys(row[place] for row in chart.rows)) for place in (0, 1))
    values = np.zeros((len(down), len(across)))
    for x, y, value in chart.rows:
        values[down.index(y), across.index(x)] = value
    shades = LinearSegmentedColormap.from_list("", [colours["sunken"], colours["accent"]])
    axes.imshow(values, cmap=shades, vmin=0, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        ink = colours["on_accent" if value > 0.65 * values.max() else "text" if value else "faint"]
        axes.text(x, y, written(value), ha="center", va="center", color=ink)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(len(str(name)) for name in across) > 30 else {}
    axes.set_xticks(range(len(across)), [shortened(str(name), 20) for name in across], color=colours["text"], **slanted)
    axes.set_yticks(range(len(down)), [shortened(str(name), 20) for name in down], color=colours["text"])


MARKS: dict[Mark, Callable[[Axes, Chart, Colours], None]] = {
    "bar": _bar,
    "histogram": _histogram,
    "line": _line,
    "point": _point,
    "heatmap": _heatmap,
}
