"""Showing code, small tables and the outputs of cells."""

import base64
import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Number, String
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont, QImage, QPixmap, QSyntaxHighlighter, QTextDocument
from PySide6.QtWidgets import QHeaderView, QLabel, QPlainTextEdit, QTableView, QWidget

from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.clock import duration_text
from stillroom.core.digits import in_full, readable, text_for_reading
from stillroom.core.formatting import written
from stillroom.core.runs import Output
from stillroom.core.wording import measured
from stillroom.tables.export import defused
from stillroom.tables.profile import DURATION
from stillroom.tables.records import LINE, Column
from stillroom.ui.chart import ChartView
from stillroom.ui.theme import theme
from stillroom.ui.widgets import column, label, panel, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROW_HEIGHT = 26
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


def cell_text(value: Any) -> str:
    """With all its precision, as it is copied or edited."""
    if isinstance(value, float):
        return in_full(value)
    return "" if value is None else str(value)


def spelled(value: Any, column: Column | None) -> Any:
    """Yes and no as the column's file has them, and a duration as a clock would show it."""
    if column and column.type == "duration" and value is not None:
        return duration_text(float(value))
    return column.spelling[value] if column and isinstance(value, bool) else value


def as_cells(rows: Iterable[Sequence[Any]]) -> str:
    """The rows as text to paste into a spreadsheet, which will take none of it for a formula."""
    columns = [defused(pa.array(map(cell_text, cells), pa.string())).to_pylist() for cells in zip(*rows, strict=True)]
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(zip(*columns, strict=True))
    return text.getvalue()


class Rows(QAbstractTableModel):
    def __init__(self, columns: Sequence[str], rows: Sequence[Sequence[Any]], parent: QWidget) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows = rows
        self.formats: Sequence[Format] = ()
        self.write_float: Callable[[float], str] = readable

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def text(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        if self.formats and value is not None:
            return written(value, self.formats[column])
        return self.write_float(value) if isinstance(value, float) else text_for_reading(value)

    def _holds_figures(self, column: int) -> bool:
        if self.formats and self.formats[column].style == "plain":
            return False
        return any(type(self.rows[row][column]) in (int, float) for row in range(min(len(self.rows), 30)))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole and self._holds_figures(section):
            return RIGHT
        return self.columns[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column()).replace("\n", " ")
        if role == Role.TextAlignmentRole and self._holds_figures(index.column()):
            return RIGHT
        if role == Role.ToolTipRole:
            return tip(text_for_reading(self.rows[index.row()][index.column()])[:1000])
        return None


class SmallTable(QTableView):
    """With `most_rows`, it is just as tall as its rows; without, it fills the room that it is given."""

    def __init__(
        self,
        name: str,
        columns: Sequence[str] = (),
        rows: Sequence[Sequence[Any]] = (),
        most_rows: int = 0,
        formats: Sequence[Format] = (),
    ) -> None:
        super().__init__(wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setDefaultAlignment(LEFT)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        self.content = Rows([], [], self)
        self.content.formats = formats
        self.setModel(self.content)
        self.fill(columns, rows)
        if most_rows:
            self.setFixedHeight(ROW_HEIGHT * (min(len(rows), most_rows) + 1) + 18)

    def fill(self, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.content.beginResetModel()
        self.content.columns = columns
        self.content.rows = rows
        self.content.endResetModel()
        first = range(min(len(rows), 30))
        for number, name in enumerate(columns[:100]):
            longest = max([name, *(self.content.text(row, number)[:60] for row in first)], key=len)
            self.setColumnWidth(number, min(self.fontMetrics().horizontalAdvance(longest) + 30, 340))

    def fill_from(self, table: Any, known: Sequence[Column] = ()) -> None:
        """Show an Arrow table, without its hidden columns. Those that are `known` keep their own yes and no."""
        about = {each.name: Column(name=each.name, type="duration") for each in table.schema if each.type == DURATION}
        about |= {each.name: each for each in known if each.type != "duration" and each.name not in about}
        names = [name for name in table.column_names if name != LINE][:200]
        columns = [[spelled(value, about.get(name)) for value in table[name].to_pylist()] for name in names]
        self.fill(names, list(zip(*columns, strict=True)))


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, language: str) -> None:
        super().__init__(document)
        self._lexer = get_lexer_by_name(language)
        theme.changed.connect(self.rehighlight)

    def highlightBlock(self, text: str) -> None:
        inks = {Keyword: "warning", Number: "warning", String: "accent", Comment: "muted"}
        for start, token, value in self._lexer.get_tokens_unprocessed(text[:2000]):
            for kind, ink in inks.items():
                if token in kind:
                    self.setFormat(start, len(value), theme.colour(ink))


def code_font() -> QFont:
    font = QFont(["Cascadia Mono", "Consolas", "Menlo", "DejaVu Sans Mono", "monospace"])
    font.setPixelSize(12)
    return font


def code_box(code: str, language: str = "python", editable: bool = False) -> QPlainTextEdit:
    """Highlighted code. Long lines wrap, so that nothing which is to be approved hides beyond the edge."""
    box = QPlainTextEdit(readOnly=not editable, tabChangesFocus=True)
    box.setPlainText(code)
    box.setProperty("role", "code")
    box.setAccessibleName("Code")
    box.setFont(code_font())
    Highlighter(box.document(), language)

    def fit() -> None:
        fewest_lines = 3 if editable else 0
        lines = max(int(box.document().size().height()), fewest_lines)
        box.setFixedHeight(min(lines, 22) * box.fontMetrics().lineSpacing() + 26)

    box.document().documentLayout().documentSizeChanged.connect(fit)
    fit()
    return box


def result_table(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], most_rows: int = 8, formats: Sequence[Format] = ()
) -> SmallTable:
    """A small table whose numbers are rounded for reading, in each column's format if it has one."""
    if len(formats) == len(columns):
        return SmallTable("Result", columns, rows, most_rows, formats)
    table = SmallTable("Result", columns, rows, most_rows)
    table.content.write_float = measured
    table.fill(columns, rows)
    return table


def chart_card(chart: Chart) -> QWidget:
    return panel(column(ChartView(chart), margin=12), "card")


def output_widget(output: Output, formats: Sequence[Format] = ()) -> QWidget:
    if output.chart:
        return ChartView(output.chart)
    if output.kind == "table":
        if not output.rows:
            return label("None found.", "muted")
        table = result_table(output.columns, output.rows, formats=formats)
        return panel(column(table, label(output.text, "small"), gap=4)) if output.text else table
    if output.kind == "picture":
        shown = QLabel()
        image = QPixmap.fromImage(QImage.fromData(base64.b64decode(output.text), "PNG"))  # type: ignore[arg-type]
        shown.setPixmap(image)
        return shown
    return label(output.text.rstrip(), "warning" if output.kind == "error" else "small")
