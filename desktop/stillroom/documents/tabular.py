"""What documents hold for tables: their own tables, and descriptions of columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import dropwhile, zip_longest

from stillroom.core.documents import Grid, Page
from stillroom.core.wording import words_of
from stillroom.documents.grids.as_data import as_data
from stillroom.documents.grids.values import header_size, is_figure
from stillroom.documents.pages import line_of

MOST_LINES_BETWEEN = 2
ENTRY = re.compile(r"\W*(\w[^:|–—]{0,60}?)\W*?(?::|\||\s[-–—])\s*(.{3,})")


@dataclass
class Found:
    page: int
    grid: Grid


def _runs_on(before: Page, page: Page) -> bool:
    """Say whether a table ends one page, and one as wide begins the next, under the same header or none."""
    if not before.tables or not page.tables:
        return False
    upper = before.tables[-1]
    lower = page.tables[0]
    above = page.text.partition(line_of(lower[0]))[0].splitlines()
    below = before.text.rpartition(line_of(upper[-1]))[2].strip().splitlines()
    if len(upper[0]) != len(lower[0]) or max(len(above), len(below)) > MOST_LINES_BETWEEN:
        return False
    is_continued = any("continued" in line.lower() for line in above)
    if any(line in page.headings for line in above) and not is_continued:
        return False
    if upper[0] == lower[0]:
        return True
    is_prose_between = any(len(line) > 100 or line.endswith(":") for line in above)
    return not header_size(lower) and not is_prose_between and _figure_columns(upper) == _figure_columns(lower)


def _figure_columns(grid: Grid) -> list[bool]:
    columns = zip_longest(*grid[header_size(grid) :], fillvalue="")
    return [2 * sum(map(is_figure, column)) > sum(map(bool, column)) for column in columns]


def with_headers_carried(pages: list[Page]) -> list[Page]:
    """Give the part of a table that runs on to another page its header again."""
    carried = pages[:1]
    for page in pages[1:]:
        before = carried[-1]
        if _runs_on(before, page) and page.tables[0][0] != before.tables[-1][0]:
            header = before.tables[-1][: header_size(before.tables[-1])]
            first = line_of(page.tables[0][0])
            text = page.text.replace(first, "\n".join([*map(line_of, header), first]), 1)
            carried.append(page.changed(text=text, tables=[header + page.tables[0], *page.tables[1:]]))
        else:
            carried.append(page)
    return carried


def tables_in(pages: list[Page]) -> list[Found]:
    """Find the tables, each whole however many pages it takes."""
    found: list[Found] = []
    for number, page in enumerate(pages, 1):
        tables = page.tables
        if number > 1 and _runs_on(pages[number - 2], page):
            whole = found[-1].grid
            header = whole[: header_size(whole) or 1]
            whole += dropwhile(header.__contains__, tables[0])
            tables = tables[1:]
        found += [Found(number, list(grid)) for grid in tables]
    return [Found(each.page, as_data(each.grid)) for each in found]


def descriptions_in(pages: Iterable[Page], columns: list[str]) -> dict[str, str]:
    """From lines such as "amt: the amount paid", or such rows of a table. Two or three chance matches are no
    dictionary."""
    wanted = {"".join(words_of(name)): name for name in columns}
    found: dict[str, str] = {}
    for line in (line for page in pages for line in page.text.split("\n") if len(line) < 500):
        entry = ENTRY.fullmatch(line)
        if not entry:
            continue
        name = wanted.get("".join(words_of(entry[1])))
        text = max(entry[2].split(" | "), key=len)
        has_a_word = re.search(r"[^\W\d]{3}", text)
        if name and name not in found and has_a_word:
            found[name] = text[:200]
    return found if len(found) >= max(2, min(len(columns) / 2, 5)) else {}
