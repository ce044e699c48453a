"""Text that looks like numbers. It goes in the alphabet's order, where 99 comes after 297."""

import re
from collections.abc import Sequence

from stillroom.core.currencies import SIGN
from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted

NUMERAL = re.compile(rf"(?:[<>≤≥~≈]=?|approx\.?|about|ca\.)? ?\(?[-+]?(?:{SIGN})? ?[-+]?[.,]?\d[\d.,' ]*[^\d\s]{{0,8}}")
DOTTED = re.compile(r"\d+(?:[-./]\d+)+")


def would_be_misordered(values: Sequence[str]) -> bool:
    """Whether these are mostly numbers, and not all of one width, as postcodes and financial years are."""
    numerals = [value for value in values if NUMERAL.fullmatch(value) or DOTTED.fullmatch(value)]
    if len(values) < 2 or len(numerals) < len(values) / 2:
        return False
    shapes = {re.sub(r"\d", "0", value) for value in values}
    return len(shapes) > 1 or not values[0][0].isdigit()


def no_order(column: str) -> BadInput:
    return BadInput(
        f"{quoted(column)} is text, as its cells are codes or are not all numbers, so it cannot be added up, ranked or "
        "compared by size. If it should be numbers, change its type on the Data tab."
    )
