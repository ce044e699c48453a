"""The one function that draws a chart."""

import math
import warnings
from functools import partial
from itertools import cycle, zip_longest
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from stillroom.charts.marks import MARKS, Colours, Panel, Rows
from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.colours import FONTS, font_files
from stillroom.core.formatting import with_unit
from stillroom.core.wording import shortened

SERIES = [
    "#e08a3c",
    "#5b8fd9",
    "#c45f8e",
    "#8aa83c",
    "#9070cf",
    "#d4b13a",
    "#d65f54",
    "#4fb3d9",
    "#a1826b",
    "#8b95a3",
    "#6ac48f",
]
"""After the accent. They stand out on both themes."""
for _file in font_files():
    font_manager.fontManager.addfont(_file)
_installed = {font.name for font in font_manager.fontManager.ttflist}
# Set for good, as tick labels are made again on each zoom. "$5 to $10" is a label, not mathematics.
matplotlib.rcParams.update(
    {"text.parse_math": False, "font.size": 9, "font.family": [f for f in FONTS if f in _installed]}
)
warnings.filterwarnings("ignore", message="Glyph .* missing|constrained_layout not applied")


def _values(chart: Chart, channel: str) -> list[Any]:
    """Each row's colour or panel."""
    if not getattr(chart, channel) or (channel == "color" and chart.mark == "heatmap"):
        return [""] * len(chart.rows)
    return [row[-2 if channel == "color" and chart.facet else -1] for row in chart.rows]


def natural_height(chart: Chart) -> int:
    """Return the height in pixels that suits the chart."""
    names = len({row[0] for row in chart.rows})
    inks = len(set(_values(chart, "color")))
    panels = len(set(_values(chart, "facet")))
    if chart.mark in ("bar", "box"):
        for_each_name = 26 if chart.stacked or inks < 3 else 9 * inks
        panel_height = min(max(70 + for_each_name * names, 140), 900)
    elif panels < 2:
        panel_height = 280
    else:
        panel_height = 190
    # Panels, and the entries of the legend, stand two abreast.
    height = panel_height * max(math.ceil(panels / 2), 1)
    if inks > 1:
        height += 20 * math.ceil(inks / 2)
    return height


def draw(chart: Chart, figure: Figure, colours: Colours, titled: bool = True) -> None:
    figure.clear()
    figure.set_layout_engine("constrained")
    figure.set_facecolor(colours["surface"])
    if titled:
        figure.suptitle(shortened(chart.title, 80), x=0.01, ha="left", color=colours["text"], fontsize=11)
    shades = _values(chart, "color")
    facets = _values(chart, "facet")
    inks = dict(zip(dict.fromkeys(shades), cycle([colours["accent"], *SERIES])))
    titles = list(dict.fromkeys(facets)) or [""]
    names = list(dict.fromkeys(row[0] for row in chart.rows))
    grid = figure.subplots(-(-len(titles) // 2), min(len(titles), 2), sharex=True, sharey=True, squeeze=False)
    for axes, title in zip_longest(grid.flat, titles):
        if title is None:
            axes.set_visible(False)
            continue
        series: dict[str, Rows] = {ink: [] for ink in inks.values()}
        for row, shade, facet in zip(chart.rows, shades, facets, strict=True):
            if facet == title:
                series[inks[shade]].append(row)
        _dress(axes, chart, colours, str(title))
        if chart.rows:
            MARKS[chart.mark](Panel(axes, chart, colours, series, names))
        axes.label_outer()
    if len(inks) > 1:
        keys = [Patch(color=ink, label=shortened(str(name), 20)) for name, ink in inks.items()]
        legend = figure.legend(
            handles=keys,
            title=chart.color,
            loc="outside lower center",
            ncols=2 if figure.get_figwidth() < 5 else 4,
            frameon=False,
            labelcolor=colours["text"],
            handlelength=0.9,
        )
        legend.get_title().set_color(colours["muted"])
    _draw_reference(grid[0, 0], chart, colours)


def _dress(axes: Axes, chart: Chart, colours: Colours, title: str) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=6, colors=colours["muted"], grid_color=colours["line"])
    axes.set(xlabel=shortened(chart.x, 50), ylabel=shortened(chart.y, 36), facecolor=colours["surface"], axisbelow=True)
    axes.set_title(shortened(title, 24), color=colours["text"], fontsize=9)
    across = "y" if chart.mark in ("bar", "box") else "x"  # These lie on their side.
    for axis, channel in ((axes.xaxis, across), (axes.yaxis, "y")):
        axis.label.set_color(colours["muted"])
        axis.set_major_locator(MaxNLocator(3 if chart.facet else 5))
        usual = Format(style="fraction" if chart.percent and not chart.formats else "number")
        axis.set_major_formatter(FuncFormatter(partial(_tick, chart.formats.get(channel, usual))))


def _tick(format: Format, value: float, _: int) -> str:
    if format.style == "plain":
        return f"{value:.10g}"
    if format.style == "number":  # The axis's title says what it measures.
        return _brief(value)
    size = abs(value) * (100 if format.style == "fraction" else 1)
    return ("-" if value < 0 else "") + with_unit(_brief(size), format)


def _brief(value: float) -> str:
    size, letter = next(
        ((size, letter) for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if abs(value) >= max(size, 1e4)),
        (1, ""),
    )
    return f"{value / size:,.10g}{letter}"


def _draw_reference(axes: Axes, chart: Chart, colours: Colours) -> None:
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
