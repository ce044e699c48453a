"""Values as JSON has them."""

import math
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """A number, text, yes or no, or nothing."""
    value = value.item() if isinstance(value, np.generic) and value.dtype.kind in "biuf" else value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    return value.isoformat() if isinstance(value, date) else str(value)[:2000]
