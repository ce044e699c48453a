"""Values as JSON has them."""

import math
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Any

import numpy as np

LONGEST_TEXT = 2000
USUAL: dict[type, Callable[[Any], Any]] = {int: int, date: date.isoformat, str: itemgetter(slice(LONGEST_TEXT))}
"""A quicker way for most cells of a large result."""


def plain(value: Any) -> Any:
    """A number, text, yes or no, or nothing."""
    if convert := USUAL.get(type(value)):
        return convert(value)
    value = value.item() if isinstance(value, np.generic) and value.dtype.kind in "biuf" else value
    if isinstance(value, (float, Decimal)):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    return value.isoformat() if isinstance(value, date) else str(value)[:LONGEST_TEXT]
