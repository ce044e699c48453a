"""A document's table in the shape of a dataset: one row of names, and figures that can be typed."""

import re

from stillroom.core.documents import Grid
from stillroom.documents.grids.values import SIGN, YEAR, header_size, is_amount, is_figure
from stillroom.documents.pages import RAISED
from stillroom.tables.records import ReadOptions

MARKS = re.compile(rf"(?<=[\d%)])(?: ?\(\w\)|[*†‡]| [*†‡{RAISED}]+)+$")
TOTAL = re.compile(r"(?i)(?:total|net)\b")


def as_data(grid: Grid) -> Grid:
    size = header_size(grid)
    body = [list(map(_bare, row)) for row in grid[size:]]
    if size:
        return [_names(grid[:size]), *_with_percent_in_labels(body)]
    if any(re.match(r"\W*\d", cell) and not YEAR.search(cell) for cell in body[0][1:]):
        return [["Item", *(f"Column {place + 1}" for place in range(1, len(body[0])))], *_with_percent_in_labels(body)]
    return body


def options_for(data: Grid) -> ReadOptions:
    """The totals of a statement are rows like its others. Those of a list are set aside, as in any file."""
    names = data[0][1:]
    is_a_statement = any(YEAR.search(name) for name in names) and any(TOTAL.match(row[0]) for row in data[1:-1])
    return ReadOptions(encoding="utf-8", separator=",", header_line=1, keep_all=is_a_statement)


def _bare(cell: str) -> str:
    """Take a footnote's mark from a figure, and a sign from the dash that stands for none."""
    if not is_figure(cell):
        return cell
    return MARKS.sub("", cell) if re.search(r"\d", cell) else re.sub(f"{SIGN}|%", "", cell).strip()


def _names(header: Grid) -> list[str]:
    rows = [row for row in header[:-1] if not _is_a_title(row)] + header[-1:]
    first, *others = (" ".join(filter(None, dict.fromkeys(column))) for column in zip(*rows, strict=True))
    return [first or "Item", *others]


def _is_a_title(row: list[str]) -> bool:
    """What stands over nearly all the figures tells no column from another."""
    filled = [cell for cell in row[1:] if cell]
    return len(set(filled)) == 1 and len(filled) > 0.7 * len(row[1:])


def _with_percent_in_labels(body: Grid) -> Grid:
    """A row of percentages among rows of amounts says so in its label, so that its columns hold numbers alone."""
    rows = [list(row) for row in body]
    mixed = [
        place
        for place, column in enumerate(zip(*body, strict=True))
        if place and len({"%" in cell for cell in column if is_amount(cell) and re.search(r"\d", cell)}) > 1
    ]
    for row in rows:
        figures = [row[place] for place in mixed if re.search(r"\d", row[place])]
        if figures and all("%" in figure and is_figure(figure) for figure in figures):
            row[0] = f"{row[0]} (%)".strip()
            for place in mixed:
                row[place] = row[place].replace("%", "").strip()
    return rows
