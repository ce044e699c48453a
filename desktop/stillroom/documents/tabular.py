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
    """A table that ends a page, and one as wide that begins the next, are one."""
    found: list[Found] = []
    open_end = False
    for number, page in enumerate(pages, 1):
        lines = page.text.split("\n")
        for place, grid in enumerate(page.tables):
            first = next(filter(None, grid[0]))
            if (
                open_end
                and not place
                and len(grid[0]) == len(found[-1].grid[0])
                and any(line.startswith(first) for line in lines[:3])
            ):
                found[-1].grid += grid[grid[0] == found[-1].grid[0] :]
            else:
                found.append(Found(number, list(grid)))
        open_end = bool(page.tables) and any(
            line.startswith(next(filter(None, page.tables[-1][-1]))) for line in lines[-3:]
        )
    return found


def descriptions_in(pages: Iterable[Page], columns: list[str]) -> dict[str, str]:
    """From lines such as "amt: the amount paid", or such rows of a table. Two or three chance matches are no
    dictionary."""
    wanted = {"".join(words_of(name)): name for name in columns}
    found: dict[str, str] = {}
    for line in (line for page in pages for line in page.text.split("\n") if len(line) < 500):
        if (entry := ENTRY.fullmatch(line)) and (name := wanted.get("".join(words_of(entry[1])))):
            text = max(entry[2].split(" | "), key=len)
            found |= {name: text[:200]} if name not in found and re.search(r"[^\W\d]{3}", text) else {}
    return found if len(found) >= max(2, min(len(columns) / 2, 5)) else {}
