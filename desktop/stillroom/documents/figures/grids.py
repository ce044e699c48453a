"""From a grid to its cells: which rows are headers, which are sections, and what heads each column."""

import re
from collections import Counter
from dataclasses import dataclass, field

from stillroom.core.documents import CELL_GAP, Grid
from stillroom.core.english import ORDINALS
from stillroom.documents.figures.cells import CURRENCY, ONE_AMOUNT, UNIT, Cell, Table, amount_in, scale_in
from stillroom.documents.figures.periods import Period, is_a_period, period_in, without_period, years_in
from stillroom.documents.figures.terms import name_of, telling_terms

MOST_HEADER_ROWS = 5
LONGEST_KEY = 60
LONGEST_CELL = 300
EMPTY = re.compile(r"[\W_]*|n/?[am]", re.IGNORECASE)
TOTAL = re.compile(r"(?:grand |sub)?total\b", re.IGNORECASE)
UNSCALED = re.compile(r"\bper\b|\bEPS\b|%|percent|\brate\b|\bratio\b|\bprice\b|\byears?\b(?<!of year)(?<!the year)", re.I)
COUNT = re.compile(r"number of|employees|headcount|\bstores?\b|warehouses|\bunits\b|deliveries", re.IGNORECASE)
FOOTNOTE = re.compile(r" ?(?:\(\d\)|\[\d+\]|[*†‡]+)")


@dataclass
class Setting:
    """A grid's place and surroundings. It lasts while a table runs on, so that later grids keep its headers."""

    table: Table
    period: Period
    when: str
    scale: str
    general_scale: str
    """The scale that the document declares for all its money."""
    heads: list[str] = field(default_factory=list)
    section: str = ""
    dated_section: str = ""


def is_amount(text: str) -> bool:
    return bool(ONE_AMOUNT.fullmatch(text)) and not is_a_period(text)


def header_rows(grid: Grid) -> int:
    """Count the rows at the top that name the columns."""
    has_amounts = any(is_amount(cell) for row in grid for cell in row[1:])
    for number, row in enumerate(grid[: MOST_HEADER_ROWS + 1]):
        filled = [cell for cell in row[1:] if cell]
        if number == 0 and not row[0] and not any(re.search(r"[$£€%]|\d[,.]\d", cell) for cell in filled):
            continue
        if filled and all(map(is_a_period, filled)):
            continue
        if not filled and (is_a_period(row[0]) or UNIT.search(row[0])) and number == 0:
            continue
        holds_figures = any(is_amount(cell) or CURRENCY.match(cell) and not UNIT.match(cell) for cell in filled)
        if holds_figures or row[0].endswith(":") or (number and not filled):
            return number
        is_named = number and all(any(above[n] for above in grid[:number]) for n, cell in enumerate(row) if cell)
        if not has_amounts and is_named and row[0]:
            return number
    return 1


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
        if TOTAL.match(label) or label.lower().startswith("net cash"):
            setting.section = ""
    _mark_scales(cells, setting)
    return cells


def _take_header(rows: Grid, setting: Setting) -> None:
    setting.heads = _heads(rows)
    corner = setting.heads[0]
    setting.table.corner = without_period(corner).strip()
    setting.table.about |= name_of(setting.table.corner).terms
    setting.scale = scale_in(corner) or setting.scale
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
    line = CELL_GAP.join(cell for cell in row if cell)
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
        text = text.removesuffix("$").strip()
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
                "" if dated_label and when == label else when,
                scale_in(head) or scale_in(label) or scale_in(setting.section),
                keys,
                is_alone=False,
            )
        )
    columns = Counter(period_in(head) for head in heads[1:] if head or not has_heads)
    for cell in cells:
        cell.is_alone = max(columns.values()) == 1 and cell.keys[0] is own
    if TOTAL.match(label) or not setting.table.kind and "revenu" in own.needed and len(own.needed) == 1:
        setting.table.about |= telling_terms(label) if not setting.table.kind else frozenset()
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
    when = " ".join(re.sub(r"(?i)\((?:un)?audited\)", "", " ".join(printed)).split())
    return period.within(around), when


def _mark_scales(cells: list[Cell], setting: Setting) -> None:
    """Give the table's scale to the cells that it is meant for: not to rates, counts or amounts per share."""
    money = {cell.column for cell in cells if CURRENCY.search(cell.text)}
    for cell in cells:
        own = ONE_AMOUNT.fullmatch(cell.text)
        names = f"{cell.label} {cell.column}"
        if not own or own["scale"] or cell.is_percent:
            cell.scale = ""
        elif cell.scale or UNSCALED.search(names) or ("per " in cell.section.lower() and "." in cell.text):
            continue
        elif not (money and COUNT.search(names) and not CURRENCY.search(cell.text)):
            cell.scale = setting.scale or (setting.general_scale if cell.column in money else "")
