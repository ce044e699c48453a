"""Telling a table's figures from its words."""

import re

from stillroom.core.documents import Grid
from stillroom.documents.pages import RAISED

SIGN = r"(?:[A-Z]{0,2}\$|[£€¥₹])"
FIGURE = re.compile(
    rf"[-−–+(<>~ ]*{SIGN}?[-−–( ]*\.?\d[\d,.]*(?: \d{{3}}(?:[,.]\d+)?)*(?:[eE][-−+]?\d+)?"
    rf"[ )%€]*(?:x|[kKmMB]|bn|bps|pts?)?\)?(?: ?\(\w\)|[ *†‡{RAISED}])*"
)
NIL = re.compile(rf"{SIGN}? ?[-–—−]+ ?%?|(?i:n/?[am]|nil)")
YEAR = re.compile(rf"(?:19|20)\d\d(?: ?\(\w\)|[ *†‡{RAISED}])*")
THOUSANDS = re.compile(rf"\(?{SIGN}? ?000\)?")
MOST_HEADER_LINES = 8


def is_figure(text: str) -> bool:
    return bool(FIGURE.fullmatch(text) or NIL.fullmatch(text))


def is_amount(text: str) -> bool:
    """Say whether it is a figure that would not stand in a header, as a year, a day or £000 does."""
    return is_figure(text) and not YEAR.fullmatch(text) and not THOUSANDS.fullmatch(text) and not text.endswith(",")


def _numbers_the_columns(row: list[str], below: Grid) -> bool:
    """Say whether a row has no label, as those below it have, and names its columns by numbers, such as 1, 5, 10."""
    are_plain = all(re.fullmatch(r"\d+[ *%]*|\D*", cell) for cell in row)
    return not row[0] and are_plain and sum(map(bool, row)) > 1 and bool(below and below[0][0])


def header_size(grid: Grid) -> int:
    """Count the rows above a table's amounts that name its columns. A table of words alone has none."""
    size = 0
    for number, row in enumerate(grid[: MOST_HEADER_LINES + 1]):
        if any(map(is_amount, row[1:])) and not (size == number and _numbers_the_columns(row, grid[number + 1 :])):
            return size
        if any(row[1:]):
            size = number + 1
    return 0
