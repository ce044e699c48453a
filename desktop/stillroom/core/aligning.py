"""Numbers that stand together get as many decimals as each other, so that they line up."""

import re
from collections.abc import Iterable
from statistics import median_high
from typing import Any

from stillroom.core.catalogue import Format
from stillroom.core.formatting import CLOCK_STYLES, with_unit, written

USUAL_DECIMALS = 2
LARGE = 1000
"""Among numbers that are mostly this large, a few small ones get no decimals either."""


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def shared_decimals(values: Iterable[Any], format: Format) -> int:
    numbers = {value for value in values if is_number(value)} or {0}
    decimals = [_own_decimals(number, format) for number in numbers]
    usual = 1 if format.style in ("fraction", "percent") else USUAL_DECIMALS
    if median_high(map(abs, numbers)) >= LARGE:
        usual = 0
    return min(max(decimals), max(usual, median_high(decimals)))


def decimals_for(value: float, format: Format, shared: int) -> int:
    """Nearly none must not look like none, nor nearly all like all."""
    size = _size(value, format)
    is_nearly_all = format.style in ("fraction", "percent") and size < 100 and round(size, shared) == 100
    return max(_own_decimals(value, format), shared) if is_nearly_all or size < 10**-shared else shared


def aligned(value: Any, format: Format, shared: int) -> str:
    if not is_number(value) or format.period or format.is_a_p_value or format.style in ("plain", *CLOCK_STYLES):
        return written(value, format)
    digits = f"{_size(value, format):,.{decimals_for(value, format, shared)}f}"
    return ("-" if value < 0 and digits.strip("0.") else "") + with_unit(digits, format)


def _size(value: float, format: Format) -> float:
    return abs(value) * (100 if format.style == "fraction" else 1)


def _own_decimals(value: float, format: Format) -> int:
    found = re.search(r"\d\.(\d+)", written(value, format))
    return len(found[1]) if found else 0
