"""Painting a chart on a matplotlib figure, for exports, which have no window."""

import warnings
from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.textpath import TextToPath
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from stillroom.charts.layout import Setting, lay_out, natural_height
from stillroom.charts.scene import TEXT_SIZE, Colours, Shape
from stillroom.core.chart import Chart
from stillroom.core.colours import FONTS, font_files

__all__ = ["draw", "natural_height"]
PIXELS_AN_INCH = 100
POINTS_A_PIXEL = 72 / PIXELS_AN_INCH
for _file in font_files():
    font_manager.fontManager.addfont(_file)
_installed = {font.name for font in font_manager.fontManager.ttflist}
FAMILIES = [family for family in FONTS if family in _installed]
warnings.filterwarnings("ignore", message="Glyph .* missing")


def draw(chart: Chart, figure: Figure, colours: Colours, titled: bool = True) -> None:
    """Fill the figure at the size that it has now."""
    width, height = figure.get_size_inches() * PIXELS_AN_INCH
    font = font_manager.FontProperties(family=FAMILIES, size=TEXT_SIZE)
    ruler = TextToPath()
    setting = Setting(width, height, colours, titled)
    scene = lay_out(chart, setting, lambda text: ruler.get_text_width_height_descent(text, font, False)[0])
    figure.clear()
    figure.set_facecolor(colours["surface"])
    pixels = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
    for shape in scene.shapes:
        artist = _artist(shape)
        artist.set(transform=pixels, alpha=shape.opacity, zorder=1)
        if clip := shape.clip:
            artist.set_clip_box(
                TransformedBbox(Bbox.from_extents(clip.left, clip.bottom, clip.right, clip.top), pixels)
            )
        figure.add_artist(artist)
    for text in scene.texts:
        style: dict[str, Any] = {"ha": text.align, "va": "center_baseline", "rotation_mode": "anchor"}
        # "$5 to $10" is a label, not mathematics.
        style |= {"color": text.ink, "size": text.size * POINTS_A_PIXEL, "family": FAMILIES, "parse_math": False}
        style["fontfeatures"] = ["-calt"]  # Or the font turns 2x4 into 2×4.
        figure.text(*text.at, text.text, rotation=text.angle, transform=pixels, **style)


def _artist(shape: Shape) -> Polygon | Line2D:
    if shape.kind == "fill":
        return Polygon(shape.points, facecolor=shape.ink, linewidth=0)
    size = shape.size * POINTS_A_PIXEL
    line = Line2D([x for x, _ in shape.points], [y for _, y in shape.points], color=shape.ink, linewidth=size)
    if shape.kind == "dots":
        line.set(linestyle="", marker="o", markersize=size, markeredgewidth=0)
    elif shape.kind == "dashes":
        line.set_dashes((4, 3))
    return line
