"""A chart painted into a PDF as shapes and text, so that it stays sharp and its labels can be selected."""

from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from stillroom.charts.layout import Setting, lay_out
from stillroom.charts.scene import TEXT_SIZE, Shape
from stillroom.core.chart import Chart
from stillroom.export.contents import INK
from stillroom.export.pdf_text import Pen
from stillroom.export.shaping import width_of

ROUND = 1
SHARE_BEFORE = {"left": 0, "center": 0.5, "right": 1}
HALFWAY_UP = 0.36
"""From the baseline, as a multiple of the text's size."""


def draw_chart(chart: Chart, pen: Pen, corner: tuple[float, float], size: tuple[float, float], pixel: float) -> None:
    """`corner` is its top left, and `pixel` the size of one of the chart's. All are in points."""
    setting = Setting(size[0] / pixel, size[1] / pixel, INK)
    scene = lay_out(chart, setting, lambda text: TEXT_SIZE * width_of(text))
    canvas = pen.canvas
    canvas.saveState()
    canvas.transform(pixel, 0, 0, -pixel, *corner)
    canvas.setLineJoin(ROUND)
    for shape in scene.shapes:
        canvas.saveState()
        _paint(shape, canvas)
        canvas.restoreState()
    for text in scene.texts:
        canvas.saveState()
        canvas.transform(1, 0, 0, -1, *text.at)
        canvas.rotate(text.angle)
        canvas.setFillColor(text.ink)
        start = -text.size * width_of(text.text) * SHARE_BEFORE[text.align]
        pen.write(text.text, start, -text.size * HALFWAY_UP, text.size)
        canvas.restoreState()
    canvas.restoreState()


def _paint(shape: Shape, canvas: Canvas) -> None:
    if clip := shape.clip:
        edge = canvas.beginPath()
        edge.rect(clip.left, clip.top, clip.width, clip.height)
        canvas.clipPath(edge, stroke=0)
    canvas.setFillColor(shape.ink, shape.opacity)
    canvas.setStrokeColor(shape.ink, shape.opacity)
    canvas.setLineWidth(shape.size)
    if shape.kind == "dots":
        for x, y in shape.points:
            canvas.circle(x, y, shape.size / 2, stroke=0, fill=1)
    elif shape.points:
        path = canvas.beginPath()
        path.moveTo(*shape.points[0])
        for point in shape.points[1:]:
            path.lineTo(*point)
        if shape.kind == "dashes":
            canvas.setDash([4, 3])
        is_filled = shape.kind == "fill"
        canvas.drawPath(path, stroke=int(not is_filled), fill=int(is_filled), fillMode=FILL_NON_ZERO)
