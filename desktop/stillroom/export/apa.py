"""Statistical findings as a page, and their tables for the clipboard."""

import csv
import io
from collections.abc import Sequence
from html import escape

import pyarrow as pa

from stillroom.core.apa import Italics, block_of, grid_of, note_of, runs_of
from stillroom.core.pages import Block, Grid, Page
from stillroom.core.statistics import Findings
from stillroom.export.cleaning import cleaned
from stillroom.export.tables import Cell, Table
from stillroom.tables.export import defused

RULE = "1px solid #000"
AS_TEXT = r"mso-number-format:'\@'"
"""Excel would otherwise take a pasted label for a formula or a date."""


def page_of(title: str, findings: Findings, reading: str) -> Page:
    """Its tables are numbered, and come before its charts."""
    block = block_of("", findings)
    block.grids = [grid_of(table, number) for number, table in enumerate(findings.tables, 1)]
    charts = [Block("", charts=[chart]) for chart in block.charts]
    block.charts = []
    return Page(title, reading, blocks=[block, *charts])


def for_the_clipboard(grids: Sequence[Grid]) -> tuple[str, str]:
    """Tables in APA style, as HTML and as text with tabs. A spreadsheet takes none of either for a formula."""
    clean = list(map(cleaned, grids))
    return "".join(map(_as_html, clean)), "\n".join(map(_as_text, clean))


def _as_html(grid: Grid) -> str:
    """Each element has its own style, as a word processor keeps no other."""
    assert grid.apa
    table = Table(grid)
    headings = "".join(_row("th", cells) for cells in table.headings(table.columns))
    rows = "".join(_row("td", table.cells(row, table.columns)) for row in range(len(grid.rows)))
    note = f"<p>{_marked(note_of(grid), 'symbols')}</p>" if grid.note else ""
    return (
        f'<p style="{AS_TEXT}">{_marked(grid.apa.title, "all")}</p>'
        f'<table style="border-collapse:collapse"><thead>{headings}</thead><tbody>{rows}</tbody></table>{note}'
    )


def _row(tag: str, cells: list[Cell]) -> str:
    written = (
        f'<{tag} colspan="{cell.span}" style="{_style(cell)}">{_marked(cell.text, cell.italics)}</{tag}>'
        for cell in cells
    )
    return f"<tr>{''.join(written)}</tr>"


def _style(cell: Cell) -> str:
    parts = [f"text-align:{cell.align}", "font-weight:normal", "padding:2px 8px"]
    parts += [f"border-{side}:{RULE}" for side in cell.rules]
    if not cell.is_number:
        parts.append(AS_TEXT)
    return ";".join(parts)


def _marked(text: str, italics: Italics) -> str:
    return "".join(f"<i>{escape(run)}</i>" if is_italic else escape(run) for run, is_italic in runs_of(text, italics))


def _as_text(grid: Grid) -> str:
    assert grid.apa
    rows = [[grid.apa.title], *grid.headings, *grid.apa.texts]
    if grid.note:
        rows.append([note_of(grid)])
    text = io.StringIO()
    safe_rows = (defused(pa.array(row, pa.string())).to_pylist() for row in rows)
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(safe_rows)
    return text.getvalue()
