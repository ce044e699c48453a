"""Excel's own charts, and the sheet of the figures that they draw."""

from datetime import date
from itertools import zip_longest
from typing import Any

from stillroom.export.contents import INK
from stillroom.export.native import Native, Series
from stillroom.export.workbook_sheets import Styles
from stillroom.tables.sheets import add_sheet, put

FONT = {"size": 9, "color": INK["muted"], "bold": False}
NONE = {"none": True}
DAY_ZERO = date(1899, 12, 30)


class ChartData:
    """Each chart's figures stand below those of the last."""

    def __init__(self, book: Any, styles: Styles) -> None:
        self._book = book
        self._styles = styles
        self._sheet: Any = None
        self._top = 0

    def chart_of(self, title: str, native: Native) -> Any:
        if self._sheet is None:
            self._sheet = add_sheet(self._book, "Chart data")
            self._sheet.set_column(0, 24, 20)
        put(self._sheet, self._top, 0, title, self._styles.of(bold=True, font_size=12))
        put(self._sheet, self._top, 1, native.y_title, self._styles.of(ink="muted"))
        kind = "scatter" if native.kind == "curve" else native.kind
        subtype = "straight" if native.kind == "curve" else "stacked" if native.is_stacked else None
        chart = self._book.add_chart({"type": kind} | ({"subtype": subtype} if subtype else {}))
        columns: list[tuple[str, list[Any], str]] = []
        for series in [*native.series, *filter(None, [native.line])]:
            if series.across or not columns:
                across = len(columns)
                columns.append((native.x_title, series.across or native.categories, native.x_code))
            columns.append((series.name, series.values, series.column.code))
            places = self._places(across, columns[across][1], len(columns) - 1, series)
            if series is native.line:
                line = self._book.add_chart({"type": "line"})
                line.add_series(places | _stroked(series, native) | {"y2_axis": True})
                line.set_y2_axis(self._value_axis(series, series.name, 1, len(columns) - 1))
                chart.combine(line)
            elif native.kind in ("bar", "column", "area"):
                chart.add_series(places | _filled(series, native))
            else:
                chart.add_series(places | _stroked(series, native))
        self._dress(chart, native)
        self._write(columns)
        return chart

    def _places(self, across: int, names: list[Any], column: int, series: Series) -> dict[str, Any]:
        """With copies of what the cells hold, for viewers that work nothing out."""
        name = self._sheet.name
        first = self._top + 2
        last = first + len(series.values) - 1
        return {
            "name": [name, first - 1, column],
            "name_data": [series.name],
            "categories": [name, first, across, last, across],
            "categories_data": [(each - DAY_ZERO).days if isinstance(each, date) else each for each in names],
            "values": [name, first, column, last, column],
            "values_data": series.values,
        }

    def _write(self, columns: list[tuple[str, list[Any], str]]) -> None:
        for place, (name, _, _) in enumerate(columns):
            put(self._sheet, self._top + 1, place, name, self._styles.of(bold=True, fill="window"))
        self._top += 2
        styles = [self._styles.of(code=code) for _, _, code in columns]
        for row in zip_longest(*(values for _, values, _ in columns)):
            for place, value in enumerate(row):
                put(self._sheet, self._top, place, value, styles[place])
            self._top += 1
        self._top += 1

    def _title(self, text: str, row: int, column: int) -> dict[str, Any]:
        """It is read from its cell, since given as text it might pass for a reference."""
        return {"name": [self._sheet.name, self._top + row, column], "data": [text], "name_font": FONT} if text else {}

    def _value_axis(self, series: Series, title: str, row: int, column: int) -> dict[str, Any]:
        return {"num_font": FONT, "num_format": series.column.axis_code, "line": NONE} | self._title(title, row, column)

    def _dress(self, chart: Any, native: Native) -> None:
        names = {"num_font": FONT, "line": {"color": INK["faint"]}, "label_position": "low", "major_tick_mark": "none"}
        names |= self._title(native.x_title, 1, 0)
        if native.x_code:
            names["num_format"] = native.x_code
        if native.date_unit:
            names |= {"date_axis": True, "major_unit": native.date_step, "major_unit_type": native.date_unit}
        if native.kind == "line":  # A series goes on across the places that only others have.
            chart.show_blanks_as("span")
        values = self._value_axis(native.series[0], native.y_title, 0, 1)
        values["min"], values["max"] = native.ends
        values["label_position"] = "next_to" if native.kind == "bar" else "low"  # A bar chart's low end is its top.
        if native.has_labels:
            values["label_position"] = "none"
        values["major_gridlines"] = {"visible": not native.has_labels, "line": {"color": INK["line"]}}
        if native.kind == "bar":
            chart.set_y_axis(names | {"reverse": True, "interval_unit": 1, "crossing": "max"})
            chart.set_x_axis(values)
        else:
            chart.set_x_axis(names)
            chart.set_y_axis(values)
        chart.set_title(NONE)
        chart.set_legend({"position": "bottom", "font": FONT} if native.has_legend else NONE)
        chart.set_chartarea({"border": NONE})


def _filled(series: Series, native: Native) -> dict[str, Any]:
    fill: dict[str, Any] = {"color": series.ink} if series.ink else NONE
    if native.kind == "area":
        return {"fill": fill if native.is_stacked else fill | {"transparency": 45}}
    options = {"fill": fill, "gap": native.gap}
    if series.other_inks:
        inks = map(series.other_inks.get, range(len(series.values)))
        options["points"] = [{"fill": {"color": ink}} if ink else None for ink in inks]
    if native.has_labels:
        options["data_labels"] = {"value": True, "num_format": series.column.code, "font": FONT}
    return options


def _stroked(series: Series, native: Native) -> dict[str, Any]:
    options: dict[str, Any] = {"line": NONE if native.kind == "scatter" else {"color": series.ink, "width": 2}}
    if native.has_markers:
        options["marker"] = {"type": "circle", "size": native.dot_size, "fill": {"color": series.ink}, "border": NONE}
    if native.has_trend and len(set(series.across)) > 1:
        options["trendline"] = {"type": "linear", "line": {"color": series.ink if native.has_legend else INK["text"]}}
    return options
