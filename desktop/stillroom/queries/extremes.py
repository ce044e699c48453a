"""Numbers at the edge of what a float holds, which mostly stand for a missing value."""

from stillroom.core.catalogue import ColumnMeaning
from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted

LARGEST_USUAL = 1e150
"""The square of a larger number overflows."""


def is_extreme(column: ColumnMeaning) -> bool:
    return max(-(column.low or 0), column.high or 0) > LARGEST_USUAL


def too_extreme(column: str) -> BadInput:
    return BadInput(
        f"{quoted(column)} holds numbers too large to work with. If they stand for a missing value, filter them out."
    )
