"""Which of a table's cells its "in millions" is meant for."""

import re
from dataclasses import dataclass

from stillroom.documents.figures.cells import CURRENCY, ONE_AMOUNT, Cell, scale_in

UNSCALED = re.compile(
    r"\bper\b|\bEPS\b|%|percent|\brate\b|\bratio\b|\bprice\b|\byears?\b(?<!of year)(?<!the year)", re.I
)
COUNT = re.compile(r"number of|employees|headcount|\bstores?\b|warehouses|openings|\bunits\b|deliveries", re.IGNORECASE)
SHARES = re.compile(r"average.*\bshares\b|number of shares|shares (?:outstanding|used)|\bshares$", re.IGNORECASE)
SHARES_APART = re.compile(r"(?:except|and|,) (?:for )?(?:number of |share and |par value and )?shares?\b[^)]*", re.I)


@dataclass(frozen=True)
class Scales:
    own: str
    of_shares: str = ""
    general: str = ""
    """The scale that the document declares for all its money."""


def scales_in(caption: str, general: str) -> Scales:
    """A caption may leave counts of shares out of its scale, or give them one of their own."""
    apart = SHARES_APART.search(caption)
    return Scales(scale_in(caption), scale_in(apart[0] if apart else caption), general)


def mark_scales(cells: list[Cell], scales: Scales) -> None:
    """Give the table's scale to its amounts, and not to rates, counts or amounts per share."""
    money = {cell.column for cell in cells if CURRENCY.search(cell.text)}
    for cell in cells:
        own = ONE_AMOUNT.fullmatch(cell.text)
        names = f"{cell.label} {cell.column}"
        is_bare = not CURRENCY.search(cell.text)
        if not own or own["scale"] or cell.is_percent:
            cell.scale = ""
        elif cell.scale:
            continue
        elif is_bare and "." not in cell.text and SHARES.search(f"{cell.section} {names}"):
            cell.scale = scales.of_shares
        elif UNSCALED.search(names) or ("per " in cell.section.lower() and "." in cell.text):
            continue
        elif not (money and is_bare and COUNT.search(f"{cell.section} {names}")):
            cell.scale = scales.own or (scales.general if cell.column in money else "")
