"""Cells merged down several lines. A label belongs to each line, and an amount counts once."""

import re
from dataclasses import dataclass
from typing import Any

from stillroom.core.identifiers import CODE_WORDS, names_an_identifier
from stillroom.core.wording import words_of
from stillroom.tables.reading.workbook_grid import Grid, is_number, is_value

AMOUNT_AS_TEXT = re.compile(r"[-−(]?[$£€¥]? ?(?:0|[1-9]\d*)(?:[.,' ]\d{3})*(?:[.,]\d+)? ?[%)$£€¥]?")
LABEL_WORDS = CODE_WORDS | {
    *("year", "fy", "quarter", "month", "week", "day", "period", "group", "class", "grade", "level", "floor", "room"),
    *("order", "invoice", "batch", "lot", "round", "nr", "jahr", "monat", "année", "mois", "año", "ano", "anno", "mes"),
}
"""Whole numbers under one of these headings name their lines."""


@dataclass
class Merge:
    lines: range
    column: int
    """The first, which holds its value."""


def fill_merged(grid: Grid, merges: list[Merge], units: dict[int, dict[int, str]]) -> list[int]:
    """Copy each merged label down its lines. Returns the columns with merged amounts, which stay on one line."""
    downward = [merge for merge in merges if len(merge.lines) > 1]
    if not downward:
        return []
    starting = {(merge.lines[0], merge.column): merge for merge in merges}
    first_line = next((line for line in grid.rows if len(grid.filled(line)) > 1), 0)
    headings = {
        line for line in {merge.lines[0] for merge in downward} if _is_heading(grid, line, first_line, starting)
    }
    last_line = max(grid.rows)
    amounts = set()
    for merge in downward:
        top, column = merge.lines[0], merge.column
        value = grid.get(top, column)
        below = [line for line in range(top + 1, min(merge.lines[-1], last_line) + 1) if line in grid.rows]
        if top in headings or value == "" or not below:
            continue
        if top in units.get(column, {}) or _is_amount(grid, value, column, first_line):
            amounts.add(column)
            value = ""  # Some programs leave a copy under the merge.
        for line in below:
            grid.put(line, column, value)
    return sorted(amounts)


def _is_heading(grid: Grid, line: int, first_line: int, starting: dict[tuple[int, int], Merge]) -> bool:
    """The first line of names, or a later line of nothing but merged cells, some of them across columns."""
    cells = grid.filled(line)
    merges = {column: starting.get((line, column)) for column in cells}
    across = {column for column, merge in merges.items() if merge and len(merge.lines) == 1}
    if line <= first_line:
        return True
    return bool(across) and all(merges.values()) and not any(is_value(cells[each]) for each in cells.keys() - across)


def _is_amount(grid: Grid, value: Any, column: int, first_line: int) -> bool:
    if isinstance(value, str):
        if not AMOUNT_AS_TEXT.fullmatch(value.strip()):
            return False
        is_whole = value.strip().isdecimal()
    elif is_number(value):
        is_whole = value == int(value)
    else:
        return False
    if not is_whole:
        return True
    above = (grid.get(line, column) for line in range(first_line, first_line + 10))
    words = next((words_of(cell) for cell in above if isinstance(cell, str) and cell), [])
    is_period_or_kind = bool(words) and words[-1] in LABEL_WORDS and "per" not in words
    return not (is_period_or_kind or names_an_identifier(words) or column == grid.block(column)[0])
