"""The filled rows of a worksheet, addressed as the spreadsheet does: lines and columns both count from 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cache, cached_property
from typing import Any

LONGEST_GAP = 20
"""A longer run of empty lines or columns is closed up."""
FAR_LINES = 1_000
FAR_COLUMNS = 50
MOST_STRAYS = 5


@dataclass
class Grid:
    rows: dict[int, list[Any]]
    """By line, in order. An empty cell is an empty string."""
    places: dict[int, int]
    """Where in a row each column is."""

    def get(self, line: int, column: int) -> Any:
        if line in self.rows and column in self.places:
            return self.rows[line][self.places[column]]
        return ""

    def put(self, line: int, column: int, value: Any) -> None:
        if line in self.rows and column in self.places:
            self.rows[line][self.places[column]] = value

    def filled(self, line: int) -> dict[int, Any]:
        """The line's cells by their columns."""
        return {column: cell for column in self.places if (cell := self.get(line, column)) != ""}

    @cached_property
    def used_columns(self) -> set[int]:
        return {column for column, place in self.places.items() if any(row[place] != "" for row in self.rows.values())}

    def block(self, column: int) -> range:
        """The columns around this one, up to an empty column on each side."""
        first = last = column
        while first - 1 in self.used_columns:
            first -= 1
        while last + 1 in self.used_columns:
            last += 1
        return range(first, last + 1)

    def drop_strays(self) -> list[tuple[int, int]]:
        """Empty the last few cells, if they stand alone far below or far to the right of the rest. Returns them."""
        strays = []
        for line in _beyond_a_gap(list(self.rows), FAR_LINES):
            strays += [(line, column) for column in self.filled(line)]
        if len(strays) > len({line for line, _ in strays}):
            strays = []  # Those lines are rows.
        for column in _beyond_a_gap(sorted(self.used_columns), FAR_COLUMNS):
            lines = [line for line in self.rows if self.get(line, column) != ""]
            strays += [(lines[0], column)] if len(lines) == 1 else []
        for line, column in strays:
            self.put(line, column, "")
            if line in self.rows and not self.filled(line):
                del self.rows[line]
        del self.used_columns
        return sorted(set(strays))

    def close_up(self) -> None:
        kept = [column for column in closed_up(self.used_columns) if column in self.places]
        if len(kept) < len(self.places):
            places = [self.places[column] for column in kept]
            self.rows = {line: [row[place] for place in places] for line, row in self.rows.items()}
            self.places = {column: place for place, column in enumerate(kept)}


def _beyond_a_gap(numbers: list[int], gap: int) -> list[int]:
    last = numbers[-MOST_STRAYS - 1 :]
    return next((last[index:] for index in range(1, len(last)) if last[index] - last[index - 1] > gap), [])


def closed_up(used: Iterable[int]) -> list[int]:
    """The numbers from 1 to the last that is used, with only one left of each long run of unused ones."""
    kept: list[int] = []
    before = 0
    for number in sorted(used):
        first = number - 1 if number - before > LONGEST_GAP else before + 1
        kept += range(first, number + 1)
        before = number
    return kept


def is_number(cell: Any) -> bool:
    return type(cell) in (int, float)


def is_value(cell: Any) -> bool:
    return is_number(cell) or isinstance(cell, date | time | timedelta)


@cache
def column_number(letters: str | bytes) -> int:
    number = 0
    for code in letters.encode() if isinstance(letters, str) else letters:
        number = number * 26 + code - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number:
        number, last = divmod(number - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters
