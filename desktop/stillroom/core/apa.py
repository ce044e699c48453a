"""A table of findings as APA style writes it."""

import math
import re
from collections.abc import Collection
from statistics import median_low
from typing import Literal

from stillroom.core.catalogue import Format
from stillroom.core.digits import with_a_power
from stillroom.core.pages import Apa, Block, Grid
from stillroom.core.statistics import Cell, CellKind, Findings, ResultTable

Italics = Literal["none", "symbols", "all"]
USUAL_DECIMALS = 2
MOST_DECIMALS = 8
SMALL = 0.1
NEAR = 0.01
LARGE = 10_000
"""Among numbers that are mostly this large, the thousands have no decimals."""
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
    sizes = [_sizes_in(table, row) for row in range(len(table.rows))]
    usual = [median_low([each[n] for each in sizes if each.get(n)] or [1]) for n in range(len(table.columns))]
    texts = []
    for row, cells in enumerate(table.rows):
        decimals = {column: _decimals(size, usual[column], sizes[row].values()) for column, size in sizes[row].items()}
        texts.append([figure_text(cell, kind_at(table, row, n), decimals.get(n)) for n, cell in enumerate(cells)])
    return texts


def figure_text(value: Cell, kind: CellKind, decimals: int | None = None) -> str:
    """With no `decimals`, a number has as many as it needs by itself."""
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
    elif kind == "df":
        digits = f"{size:.{USUAL_DECIMALS}f}"
    else:
        digits = _number(size, _decimals(size, size) if decimals is None else decimals)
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


def _sizes_in(table: ResultTable, row: int) -> dict[int, float]:
    """Of its plain numbers, by column."""
    cells = enumerate(table.rows[row])
    return {n: abs(cell) for n, cell in cells if isinstance(cell, int | float) and kind_at(table, row, n) == "number"}


def _decimals(size: float, usual: float, in_its_row: Collection[float] = ()) -> int:
    """`usual` is the size of its column's numbers.

    A small coefficient has a small error beside it, and an odds ratio near 1 has limits near 1. These need more digits.
    A test statistic that is near either by chance stands alone, and does not.
    """
    if 0 < size < SMALL and (usual < SMALL or sum(0 < each < SMALL for each in in_its_row) > 1):
        return 1 - math.floor(math.log10(size))
    near_one = [abs(each - 1) for each in in_its_row if 10**-MOST_DECIMALS < abs(each - 1) < NEAR]
    if abs(size - 1) in near_one and len(near_one) > 1:
        return 1 - math.floor(math.log10(max(near_one)))
    return 0 if usual >= LARGE and size >= LARGE / 10 else USUAL_DECIMALS


def _number(size: float, decimals: int) -> str:
    return with_a_power(size, 3) if size >= HUGE or decimals > MOST_DECIMALS else f"{size:,.{decimals}f}"
