"""What documents hold for tables: their own tables, and descriptions of columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from stillroom.core.documents import Grid, Page
from stillroom.core.wording import words_of

ENTRY = re.compile(r"\W*(\w[^:|–—]{0,60}?)\W*?(?::|\||\s[-–—])\s*(.{3,})")


@dataclass
class Found:
    page: int
    grid: Grid


def tables_in(pages: list[Page]) -> list[Found]:
    """Find the tables. One that ends a page is joined to one as wide that begins the next."""
    found: list[Found] = []
    open_end = False
    for number, page in enumerate(pages, 1):
        lines = page.text.split("\n")
        for place, grid in enumerate(page.tables):
            first = _first_filled(grid[0])
            if (
                open_end
                and not place
                and len(grid[0]) == len(found[-1].grid[0])
                and any(line.startswith(first) for line in lines[:3])
            ):
                repeats_header = grid[0] == found[-1].grid[0]
                found[-1].grid += grid[1:] if repeats_header else grid
            else:
                found.append(Found(number, list(grid)))
        open_end = False
        if page.tables:
            last_row = page.tables[-1][-1]
            open_end = any(line.startswith(_first_filled(last_row)) for line in lines[-3:])
    return found


def _first_filled(row: Iterable[str]) -> str:
    return next(cell for cell in row if cell)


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
