"""PowerPoint's own charts, whose data the reader can open and edit."""

import io
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from stillroom.export.contents import INK
from stillroom.export.native import Native, Series
from stillroom.tables.sheets import put

TYPES = {
    "bar": (XL_CHART_TYPE.BAR_CLUSTERED, XL_CHART_TYPE.BAR_STACKED),
    "column": (XL_CHART_TYPE.COLUMN_CLUSTERED, XL_CHART_TYPE.COLUMN_STACKED),
    "line": (XL_CHART_TYPE.LINE_MARKERS,),
    "area": (XL_CHART_TYPE.AREA, XL_CHART_TYPE.AREA_STACKED),
    "scatter": (XL_CHART_TYPE.XY_SCATTER,),
    "curve": (XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS,),
}
"""Plain, and stacked."""
TEXT_SIZE = 11
SMALLEST_TEXT = 7
C = nsdecls("c", "a")
SECOND_AXES = f"""<c:plotArea {C}>
<c:lineChart><c:grouping val="standard"/><c:varyColors val="0"/><c:marker val="1"/>
<c:axId val="7001"/><c:axId val="7002"/></c:lineChart>
<c:catAx><c:axId val="7001"/><c:scaling/><c:delete val="1"/><c:axPos val="b"/><c:crossAx val="7002"/></c:catAx>
<c:valAx><c:axId val="7002"/><c:scaling/><c:delete val="0"/><c:axPos val="r"/><c:crossAx val="7001"/>
<c:crosses val="max"/><c:crossBetween val="between"/></c:valAx>
</c:plotArea>"""


def rgb(code: str) -> Any:
    return RGBColor.from_string(code[1:].upper())


class _TextAsText:
    """In the workbook that python-pptx makes, a label that starts with = would be a formula."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        packed = io.BytesIO()
        with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, _write_text)
            self._workbook_writer._populate_worksheet(book, sheet)
        return packed.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    put(sheet, row, column, text, style)
    return 0


class _Categories(_TextAsText, CategoryChartData):
    pass


class _Points(_TextAsText, XyChartData):
    pass


def _data(native: Native) -> Any:
    data: Any = _Categories() if native.categories else _Points()
    if native.categories:
        data.categories = native.categories
    for series in [*native.series, *filter(None, [native.line])]:
        if native.categories:
            data.add_series(series.name, series.values)
            continue
        points = data.add_series(series.name)
        for x, y in zip(series.across, series.values, strict=True):
            points.add_data_point(x, y)
    return data


def add_chart(shapes: Any, native: Native, box: list[Any]) -> Any:
    """`box` is its left, top, width and height."""
    shape = shapes.add_chart(TYPES[native.kind][native.is_stacked], *box, _data(native))
    chart = shape.chart
    size = TEXT_SIZE
    if native.kind == "bar":  # Every bar keeps its name.
        size = max(min(size, int(0.65 * box[3].pt / len(native.categories))), SMALLEST_TEXT)
    chart.font.size = Pt(size)
    chart.font.color.rgb = rgb(INK["muted"])
    chart.has_title = False
    chart.has_legend = native.has_legend
    if native.has_legend:
        chart.legend.position = XL_LEGEND_POSITION.BOTTOM
        chart.legend.include_in_layout = False
    _dress_axes(chart, native)
    if native.line:
        _draw_last_as_a_line(chart, native.line, native)
    plot = chart.plots[0]
    plot.vary_by_categories = False
    if native.kind in ("bar", "column"):
        plot.gap_width = native.gap
    for drawn, series in zip(plot.series, native.series, strict=True):
        if native.kind in ("bar", "column", "area"):
            _fill(drawn, series, native)
        else:
            _stroke(drawn, series, native)
    return shape


def _dress_axes(chart: Any, native: Native) -> None:
    names, values = chart.category_axis, chart.value_axis
    _dress(names, native.x_code, native.x_title)
    _dress(values, native.series[0].column.axis_code, native.y_title)
    names.format.line.color.rgb = rgb(INK["faint"])
    values.format.line.fill.background()
    values.minimum_scale, values.maximum_scale = native.ends
    if native.has_labels:
        values.tick_label_position = XL_TICK_LABEL_POSITION.NONE
    else:
        if native.kind == "bar":  # Its low end is at the top.
            values.tick_label_position = XL_TICK_LABEL_POSITION.NEXT_TO_AXIS
        values.has_major_gridlines = True
        values.major_gridlines.format.line.color.rgb = rgb(INK["line"])
    if native.kind == "bar":
        names.reverse_order = True
        values._element.find("{*}crosses").set("val", "max")
        names._element.find("{*}lblOffset").addnext(parse_xml(f'<c:tickLblSkip {C} val="1"/>'))
    if native.date_unit:
        unit = names._element.find("{*}baseTimeUnit")
        unit.set("val", native.date_unit)
        unit.addnext(parse_xml(f'<c:majorTimeUnit {C} val="{native.date_unit}"/>'))
        unit.addnext(parse_xml(f'<c:majorUnit {C} val="{native.date_step}"/>'))
    if native.kind == "line":  # A series goes on across the places that only others have.
        chart._chartSpace.find(".//{*}dispBlanksAs").set("val", "span")


def _dress(axis: Any, code: str, title: str) -> None:
    axis.major_tick_mark = axis.minor_tick_mark = XL_TICK_MARK.NONE
    axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    axis.has_major_gridlines = False
    if code:
        axis.tick_labels.number_format = code
        axis.tick_labels.number_format_is_linked = False
    if title:
        run = axis.axis_title.text_frame.paragraphs[0].add_run()
        run.text = title
        run.font.size = Pt(TEXT_SIZE)
        run.font.bold = False
        run.font.color.rgb = rgb(INK["muted"])


def _paint(fill: Any, ink: str) -> None:
    if ink:
        fill.solid()
        fill.fore_color.rgb = rgb(ink)
    else:
        fill.background()


def _fill(drawn: Any, series: Series, native: Native) -> None:
    _paint(drawn.format.fill, series.ink)
    if native.kind == "area":
        if not native.is_stacked:  # One area does not hide another.
            drawn._element.find(".//{*}srgbClr").append(parse_xml(f'<a:alpha {C} val="55000"/>'))
        return
    drawn.invert_if_negative = False
    for place, ink in series.other_inks.items():
        _paint(drawn.points[place].format.fill, ink)
    for index in drawn._element.findall("{*}dPt/{*}idx"):  # Or PowerPoint would paint a loss white.
        index.addnext(parse_xml(f'<c:invertIfNegative {C} val="0"/>'))
    if native.has_labels:
        drawn.data_labels.show_value = True
        drawn.data_labels.number_format = series.column.code
        drawn.data_labels.number_format_is_linked = False


def _stroke(drawn: Any, series: Series, native: Native) -> None:
    if native.kind != "scatter":
        drawn.format.line.color.rgb = rgb(series.ink)
        drawn.format.line.width = Pt(2)
        drawn._element.get_or_add_smooth().set("val", "0")
    drawn.marker.style = XL_MARKER_STYLE.CIRCLE if native.has_markers else XL_MARKER_STYLE.NONE
    if native.has_markers:
        drawn.marker.size = native.dot_size
        _paint(drawn.marker.format.fill, series.ink)
        drawn.marker.format.line.fill.background()
    if native.has_trend and len(set(series.across)) > 1:
        ink = series.ink if native.has_legend else INK["text"]
        line = f'<c:spPr><a:ln w="19050"><a:solidFill><a:srgbClr val="{rgb(ink)}"/></a:solidFill></a:ln></c:spPr>'
        settings = '<c:trendlineType val="linear"/><c:dispRSqr val="0"/><c:dispEq val="0"/>'
        drawn._element.find("{*}xVal").addprevious(parse_xml(f"<c:trendline {C}>{line}{settings}</c:trendline>"))


def _draw_last_as_a_line(chart: Any, series: Series, native: Native) -> None:
    """python-pptx makes no chart of two kinds."""
    columns = chart.plots[0]._element
    line, names, values = parse_xml(SECOND_AXES)
    last = columns.findall("{*}ser")[-1]
    last._remove_invertIfNegative()
    line.find("{*}varyColors").addnext(last)
    columns.addnext(line)
    columns.getparent().find("{*}valAx").addnext(names)
    names.addnext(values)
    _stroke(chart.plots[1].series[0], series, native)
    second = chart.value_axis  # It is the second, where there are two.
    _dress(second, series.column.axis_code, series.name)
    second.tick_label_position = XL_TICK_LABEL_POSITION.NEXT_TO_AXIS
    second.format.line.fill.background()
