"""A chart as a picture."""

import io

from stillroom.core.chart import Chart
from stillroom.core.colours import colours


def picture_of(chart: Chart, theme: str = "light") -> tuple[bytes, float]:
    """A PNG, and its height as a share of its width."""
    from matplotlib.figure import Figure

    from stillroom.charts.draw import draw, natural_height

    height = min(natural_height(chart) / 100 + 0.4, 8.5)
    figure = Figure((7, height))
    draw(chart, figure, colours(theme))
    image = io.BytesIO()
    figure.savefig(image, dpi=170)
    return image.getvalue(), height / 7
