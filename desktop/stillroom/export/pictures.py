"""A chart as a picture."""

import io

from stillroom.charts.layout import natural_height
from stillroom.core.chart import Chart
from stillroom.core.colours import colours

WIDTH = 700
TITLE_HEIGHT = 46
SHARPNESS = 2


def png_of(chart: Chart, width: float, height: float, theme: str = "light", titled: bool = False) -> bytes:
    """Its size is in the pixels of an ordinary screen."""
    from matplotlib.figure import Figure

    from stillroom.charts.draw import PIXELS_AN_INCH, draw

    figure = Figure((width / PIXELS_AN_INCH, height / PIXELS_AN_INCH))
    draw(chart, figure, colours(theme), titled)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=SHARPNESS * PIXELS_AN_INCH)
    return image.getvalue()


def picture_of(chart: Chart, theme: str = "light") -> tuple[bytes, float]:
    """A PNG with the chart's title, and its height as a share of its width."""
    height = natural_height(chart) + TITLE_HEIGHT
    return png_of(chart, WIDTH, height, theme, titled=True), height / WIDTH
