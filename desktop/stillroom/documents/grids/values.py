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
MOST_HEADER_LINES = 8


def is_figure(text: str) -> bool:
    return bool(FIGURE.fullmatch(text) or NIL.fullmatch(text))


def is_amount(text: str) -> bool:
    """Say whether it is a figure that would not stand in a header, as a year or the day of a date does."""
    return is_figure(text) and not YEAR.fullmatch(text) and not text.endswith(",")


def header_size(grid: Grid) -> int:
    """Count the rows above a table's amounts that name its columns. A table of words alone has none."""
    size = 0
    for number, row in enumerate(grid[: MOST_HEADER_LINES + 1]):
        if any(map(is_amount, row[1:])):
            return size
        if any(row[1:]):
            size = number + 1
    return 0
