"""A table of findings as APA style writes it."""

import math
import re
from statistics import median_low
from typing import Literal

from stillroom.core.catalogue import Format
from stillroom.core.digits import with_a_power
from stillroom.core.pages import Apa, Block, Grid
from stillroom.core.statistics import Cell, CellKind, Findings, ResultTable

Italics = Literal["none", "symbols", "all"]
USUAL_DECIMALS = 2
MOST_DECIMALS = 8
LARGE = 10_000
"""Among numbers that are mostly this large, none has decimals."""
HUGE = 1e15
SYMBOLS = re.compile(
    r"“[^”]*”|(?P<symbol>^Note\.|(?<![\w'’-])(?:Mdn|SD|SE|SS|MS|OR|HR|df|[BbdFgHMNnpRrtUVWz])(?![^\W²]|['’]))"
)
"""What stands in quotation marks is the analyst's own text."""


def kind_at(table: ResultTable, row: int, column: int) -> CellKind:
    own = table.row_kinds[row] if table.row_kinds and column >= table.labels else None
    return own or table.kinds[column]


def cell_texts(table: ResultTable) -> list[list[str]]:
    """Its rows as text. A column's numbers have as many decimals as each other, but for those that need more."""
    decimals = [_shared_decimals(table, column) for column in range(len(table.columns))]
    return [
        [figure_text(cell, kind_at(table, row, column), decimals[column]) for column, cell in enumerate(cells)]
        for row, cells in enumerate(table.rows)
    ]


def figure_text(value: Cell, kind: CellKind, decimals: int = USUAL_DECIMALS) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not math.isfinite(value):
        return ""
    size = abs(value)
    if kind == "p":
        digits = _p_value(value)
    elif kind == "bounded":
        digits = _short_of(size, 1, USUAL_DECIMALS).removeprefix("0")
    elif kind == "percent":
        digits = "< 0.1" if 0 < value < 0.05 else _short_of(size, 100, 1)
    elif kind in ("count", "df", "text") and size == round(size):
        digits = f"{size:,.0f}" if kind == "count" else f"{size:.0f}"
    elif kind == "count":
        digits = f"{size:,.1f}"
    else:
        digits = _number(size, decimals)
    return f"-{digits}" if value < 0 and digits.strip("0.") else digits


def symbol_runs(text: str) -> list[tuple[str, bool]]:
    """The parts of a heading or a note, each with whether it is a symbol, which is set in italics."""
    runs = []
    end = 0
    for found in SYMBOLS.finditer(text):
        if found["symbol"]:
            runs += [(text[end : found.start()], False), (found[0], True)]
            end = found.end()
    return [run for run in (*runs, (text[end:], False)) if run[0]]


def runs_of(text: str, italics: Italics) -> list[tuple[str, bool]]:
    return symbol_runs(text) if text and italics == "symbols" else [(text, italics == "all")]


def note_of(grid: Grid) -> str:
    return f"Note. {grid.note}" if grid.apa and grid.note else grid.note


def grid_of(table: ResultTable, number: int = 0) -> Grid:
    apa = Apa(table.title, cell_texts(table), number=number)
    if any(table.row_kinds):  # Each row is one statistic, and the columns are levels or variables.
        apa.symbol_labels = [table.labels - 1]
    else:
        pairs = enumerate(zip(table.columns, table.kinds, strict=True))
        apa.symbol_headings = [column for column, (name, kind) in pairs if kind != "count" or name in ("n", "N")]
    headings = [table.spanners, table.columns] if any(table.spanners) else [table.columns]
    return Grid(headings, table.rows, [Format()] * len(table.columns), table.labels, note=table.note, apa=apa)


def block_of(title: str, findings: Findings) -> Block:
    points = [*findings.notes, *(assumption.in_words for assumption in findings.assumptions)]
    charts = [chart for chart in findings.charts if chart.rows]
    return Block(title, text=findings.text, points=points, charts=charts, grids=list(map(grid_of, findings.tables)))


def formats_of(table: ResultTable) -> list[Format]:
    """For showing its figures as any other result's are."""
    if any(table.row_kinds):
        return [Format()] * len(table.kinds)
    return [Format(style="percent") if kind == "percent" else Format(is_a_p_value=kind == "p") for kind in table.kinds]


def _p_value(value: float) -> str:
    if value < 0.001:
        return "< .001"
    if value > 0.999:
        return "> .999"
    decimals = 4 if 0.0495 <= value < 0.05 else 3  # As .050, it would seem to miss the usual level.
    return f"{value:.{decimals}f}".removeprefix("0")


def _short_of(size: float, whole: float, decimals: int) -> str:
    """Nearly all does not look like all."""
    for more in range(decimals, decimals + 3):
        if size >= whole or round(size, more) < whole:
            return f"{size:,.{more}f}"
    return f"{size:,.{decimals}f}"


def _shared_decimals(table: ResultTable, column: int) -> int:
    sizes = [
        abs(cell)
        for row, cells in enumerate(table.rows)
        if isinstance(cell := cells[column], int | float) and cell and kind_at(table, row, column) == "number"
    ]
    usual = median_low(sizes) if sizes else 1
    if usual >= LARGE:
        return 0
    return USUAL_DECIMALS + (usual < 0.1)


def _number(size: float, decimals: int) -> str:
    """A small coefficient keeps two digits, and a ratio near 1 does not look like 1."""
    if size >= HUGE or 0 < size < 10**-MOST_DECIMALS:
        return with_a_power(size, 3)
    if size < LARGE / 10:
        decimals = max(decimals, USUAL_DECIMALS)
    for mark in (0, 1):
        distance = abs(size - mark)
        if 10**-MOST_DECIMALS <= distance < 10**-decimals:
            decimals = 1 - math.floor(math.log10(distance))
    return f"{size:,.{decimals}f}"
