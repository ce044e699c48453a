"""Painting a chart with Qt: on an image, which any thread may do, or into a file."""

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPen
from PySide6.QtSvg import QSvgGenerator

from stillroom.charts.layout import Setting, lay_out
from stillroom.charts.scene import TEXT_SIZE, Area, Scene, Shape, Text
from stillroom.core.chart import Chart
from stillroom.core.colours import FONTS

POINTS_A_STROKE = 24
"""Qt takes far longer over one long line than over its parts, and no other thread runs Python meanwhile."""
MOST_SMOOTH_CORNERS = 300
"""Smoothing the edge of a jagged area with more would stall the window."""
ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}


def rectangle(area: Area) -> QRectF:
    return QRectF(area.left, area.top, area.width, area.height)


def _font(size: float) -> QFont:
    font = QFont(FONTS)
    font.setPixelSize(round(size))
    font.setFeature(QFont.Tag.fromString("calt"), 0)  # Or the font turns 2x4 into 2×4.
    # Text is then as wide at every scale.
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def _paint(chart: Chart, setting: Setting, device: QPaintDevice, has_ground: bool) -> Scene:
    metrics = QFontMetricsF(_font(TEXT_SIZE))
    scene = lay_out(chart, setting, metrics.horizontalAdvance)
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if has_ground:
            painter.fillRect(QRectF(0, 0, setting.width, setting.height), QColor(setting.colours["surface"]))
        for shape in scene.shapes:
            painter.save()
            _paint_shape(painter, shape)
            painter.restore()
        for text in scene.texts:
            painter.save()
            _paint_text(painter, text, scene.measure(text.text))
            painter.restore()
    return scene


def _paint_shape(painter: QPainter, shape: Shape) -> None:
    ink = QColor(shape.ink)
    ink.setAlphaF(shape.opacity)
    points = [QPointF(x, y) for x, y in shape.points]
    if shape.clip:
        painter.setClipRect(rectangle(shape.clip))
    if shape.kind in ("line", "dashes"):
        style = Qt.PenStyle.SolidLine if shape.kind == "line" else Qt.PenStyle.DashLine
        painter.setPen(QPen(ink, shape.size, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin))
        for start in range(0, len(points) - 1, POINTS_A_STROKE):
            painter.drawPolyline(points[start : start + POINTS_A_STROKE + 1])
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    if shape.kind == "fill":
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(points) <= MOST_SMOOTH_CORNERS)
        painter.drawPolygon(points)
        return
    for point in points:
        painter.drawEllipse(point, shape.size / 2, shape.size / 2)


def _paint_text(painter: QPainter, text: Text, usual_width: float) -> None:
    painter.setFont(_font(text.size))
    painter.setPen(QColor(text.ink))
    painter.translate(text.at[0], round(text.at[1]))
    painter.rotate(-text.angle)
    start = -ALIGNMENTS[text.align] * usual_width * text.size / TEXT_SIZE
    painter.drawText(QPointF(start, round(0.35 * text.size)), text.text)


def image_of(chart: Chart, setting: Setting, scale: float, has_ground: bool = False) -> tuple[QImage, Scene]:
    size = QSize(round(setting.width * scale), round(setting.height * scale))
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    return image, _paint(chart, setting, image, has_ground)


def file_of(chart: Chart, setting: Setting, suffix: str) -> bytes:
    """The chart as a .png, .svg or .pdf."""
    content = QBuffer()
    content.open(QBuffer.OpenModeFlag.WriteOnly)
    size = QSize(round(setting.width), round(setting.height))
    if suffix == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(content)
        drawing.setTitle(chart.title)
        drawing.setSize(size)
        drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
        _paint(chart, setting, drawing, True)
    elif suffix == ".pdf":
        page = QPdfWriter(content)
        page.setResolution(72)
        page.setPageSize(QPageSize(QSizeF(size), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        page.setPageMargins(QMarginsF())
        _paint(chart, setting, page, True)
    else:
        image_of(chart, setting, 2, True)[0].save(content, "PNG")  # type: ignore[call-overload]
    return bytes(content.data().data())
