"""From a grid to its cells: which rows are headers, which are sections, and what heads each column."""

import re
from collections import Counter
from dataclasses import dataclass, field

from stillroom.core.documents import Grid
from stillroom.core.english import ORDINALS
from stillroom.documents.figures.cells import ONE_AMOUNT, UNIT, Cell, Table, amount_in, scale_in
from stillroom.documents.figures.periods import Period, is_a_period, period_in, without_period, years_in
from stillroom.documents.figures.scales import Scales, mark_scales, scales_in
from stillroom.documents.figures.terms import name_of, telling_terms
from stillroom.documents.grids.values import header_size, is_amount
from stillroom.documents.pages import RAISED, line_of

LONGEST_KEY = 60
LONGEST_CELL = 300
EMPTY = re.compile(r"[\W_]*|n/?[am]", re.IGNORECASE)
TOTAL = re.compile(r"(?:grand |sub)?total\b", re.IGNORECASE)
SCALE_MARK = re.compile(r" ?\(?[$£€] ?['’]?(?:000s?|m|bn)\b\)?")
QUANTITY = re.compile(r"[$£€] ?\d(?!00\b)|\d[\d.,]* ?%")
FOOTNOTE = re.compile(rf" ?(?:\(\d\)|\[\d+\]|[*†‡{RAISED}]+)")


@dataclass
class Setting:
    """A grid's place and surroundings. It lasts while a table runs on, so that later grids keep its headers."""

    table: Table
    period: Period
    when: str
    scales: Scales
    heads: list[str] = field(default_factory=list)
    section: str = ""
    dated_section: str = ""


def header_rows(grid: Grid) -> int:
    """Count the rows at the top that name the columns. In a table of words that is the first, unless it is an entry."""
    first = grid[0]
    if not first[0] and not any(re.search(r"[$£€%]|\d[,.]\d", cell) for cell in first if not UNIT.search(cell)):
        return max(header_size(grid), 1)
    if any(first[1:]) and (first[0].endswith(":") or any(map(QUANTITY.match, first[1:]))):
        return 0
    if not any(is_amount(cell) for row in grid for cell in row[1:]):
        return 1
    size = header_size(grid)
    is_text_above_figures = size > 1 and all(all(row) for row in grid[:size]) and not is_a_period(grid[size - 1][-1])
    return 1 if is_text_above_figures else size


def _heads(rows: Grid) -> list[str]:
    """Join each column's headers. A period that stands alone in its row heads all the columns."""
    columns: list[list[str]] = [[] for _ in rows[0]]
    for row in rows:
        filled = [cell for cell in row[1:] if cell]
        is_over_all = len(filled) == 1 and is_a_period(filled[0]) and row is not rows[-1]
        for place, cell in enumerate(row):
            text = filled[0] if is_over_all and place else cell
            if text and text not in columns[place]:
                columns[place].append(text)
    heads = [FOOTNOTE.sub("", " ".join(column)) for column in columns]
    if sum(head.lower().split(" ")[-1] in ORDINALS for head in heads) == 4:
        return [f"{head} quarter" if head.lower().split(" ")[-1] in ORDINALS else head for head in heads]
    return heads


def cells_of(grid: Grid, page: int, scanned: bool, setting: Setting) -> list[Cell]:
    cells: list[Cell] = []
    top = header_rows(grid)
    waiting = list(grid[:top])
    carried = ""
    summed = 0
    for row in grid[top:]:
        filled = [cell for cell in row[1:] if cell]
        is_header = all(map(is_a_period, filled)) and (not row[0] or is_a_period(row[0]) or len(filled) > 1)
        if filled and is_header:
            waiting.append(row)
            continue
        if waiting:
            _take_header(waiting, setting)
            waiting = []
        if not filled:
            carried = _take_section(row[0], setting)
            continue
        label = row[0]
        if carried and label[:1].islower():
            label = f"{carried} {label}"
            setting.section = ""
        carried = ""
        cells += _row_cells(row, FOOTNOTE.sub("", label), page, scanned, setting)
        is_a_total = TOTAL.match(label) or (row is grid[-1] and name_of(label).needed == telling_terms("revenue"))
        if is_a_total:
            for cell in cells[summed:]:
                cell.summed_as = frozenset() if setting.table.kind else name_of(label).terms
            summed = len(cells)
        if is_a_total or label.lower().startswith("net cash"):
            setting.section = ""
    mark_scales(cells, setting.scales)
    return cells


def _take_header(rows: Grid, setting: Setting) -> None:
    setting.heads = _heads(rows)
    corner = setting.heads[0]
    setting.table.about |= name_of(without_period(corner)).terms
    setting.table.context += f"\n{corner}"
    if scale_in(corner):
        setting.scales = scales_in(corner, setting.scales.general)
    setting.section = setting.dated_section = ""
    if period_in(corner) != Period():
        setting.period = period_in(corner).within(Period(setting.period.year))
        setting.when = corner if is_a_period(corner) else setting.when


def _take_section(label: str, setting: Setting) -> str:
    """Note a row that has only a label. Returns it if it may be the first line of the next row's label."""
    if is_a_period(label):
        setting.dated_section = label
        setting.section = ""
        return ""
    setting.section = label
    return "" if label.endswith(":") else label


def _row_cells(row: list[str], label: str, page: int, scanned: bool, setting: Setting) -> list[Cell]:
    heads = setting.heads if len(setting.heads) == len(row) else [""] * len(row)
    line = line_of(row)
    dated_label = label if is_a_period(label) or re.match(r"(?i)balances?\b.*\d{4}", label) else ""
    own = name_of(without_period(label) if dated_label else label)
    words = {n: name_of(cell) for n, cell in enumerate(row) if n and len(cell) < LONGEST_KEY and cell[:1].isalpha()}
    has_heads = any(heads[1:])
    cells = []
    for place, text in enumerate(row):
        head = heads[place]
        if EMPTY.fullmatch(text) or len(text) > LONGEST_CELL or (place and has_heads and not head):
            continue
        if place == 0 and not (words and head):
            continue
        if not label and not words:
            continue
        period, when = _period_of([dated_label, head if place else "", setting.dated_section], setting)
        keys = (own if place else name_of(""), *(name for n, name in words.items() if n != place))
        column = head if period_in(head) == Period() else " ".join(without_period(head).strip(" ,").split())
        column = SCALE_MARK.sub("", column)
        cells.append(
            Cell(
                setting.table,
                page,
                scanned,
                line,
                text,
                amount_in(text) if ONE_AMOUNT.fullmatch(text) else None,
                label if place else row[min(words)],
                setting.section,
                "" if is_a_period(head) else column,
                period,
                when.removeprefix(label).strip() if dated_label else when,
                scale_in(head) or scale_in(label) or scale_in(setting.section),
                keys,
                is_alone=False,
            )
        )
    columns = Counter(period_in(head) for head in heads[1:] if head or not has_heads)
    for cell in cells:
        cell.is_alone = max(columns.values()) == 1 and cell.keys[0] is own
    return cells


def _period_of(headers: list[str], setting: Setting) -> tuple[Period, str]:
    """A cell's period, from its nearest header outwards, and the words that print it."""
    period = Period()
    printed = []
    for header in headers:
        wider = period.within(period_in(header))
        if wider != period:
            printed.append(header if is_a_period(header) else " ".join(map(str, years_in(header))) or wider.part)
        period = wider
    around = setting.period
    if period.year and period.month and around.part.startswith("Q"):
        around = Period()
    if period.within(around) != period:
        is_in_front = bool(period.year)
        printed.insert(0 if is_in_front else len(printed), setting.when)
    when = " ".join(re.sub(r"(?i)\((?:un)?audited\)|^for\b", "", " ".join(printed)).split())
    return period.within(around), when
