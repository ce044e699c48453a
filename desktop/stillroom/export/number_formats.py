"""Values as Office holds them: real numbers and dates, each with the code that shows it as Stillroom would."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from stillroom.core.aligning import decimals_for, is_number, shared_decimals
from stillroom.core.catalogue import Format
from stillroom.core.clock import SECONDS_IN
from stillroom.core.digits import without_noise
from stillroom.core.formatting import POINTS, SMALLEST_P, with_unit
from stillroom.core.grids import text_of

DATE_CODES = {"month": "mmm yyyy", "week": '"week of "d mmm yyyy'}
DAY = "d mmm yyyy"
P_VALUE = f'[<{SMALLEST_P}]"< {SMALLEST_P}";0.0000'
NUMBERED_PERIODS = {"fiscal_year": '"FY"0', "quarter_number": '"Q"0', "week_number": '"week "0', "hour": '00":00"'}
CLOCK_CODES = {"duration": "[h]:mm:ss", "time": "hh:mm:ss"}
NAMED_PERIODS = ("quarter", "fiscal_quarter", "month_number")
"""Office has no code for these, so they stay text."""


def _literal(text: str) -> str:
    return '"' + text.replace('"', '"\\""') + '"' if text else ""


def _is_in_points(format: Format) -> bool:
    return format.style == "fraction" and format.unit == POINTS


def _code(decimals: int, format: Format) -> str:
    if format.style in CLOCK_CODES:
        return CLOCK_CODES[format.style] + ("." + "0" * decimals if decimals else "")
    digits = ("0" if format.style == "plain" else "#,##0") + ("." + "0" * decimals if decimals else "")
    if format.style == "plain":
        return digits
    if format.style == "fraction" and not _is_in_points(format):
        return f"{digits}%"
    before, _, after = with_unit("\0", format).partition("\0")
    return _literal(before) + digits + _literal(after)


def code_that_writes(text: str) -> str:
    """For a number that has already been written in APA style."""
    if text.startswith(("<", ">")):
        return _literal(text)
    if "×" in text:
        return "0.00E+00"
    whole, point, decimals = text.removeprefix("-").partition(".")
    return ("#,##0" if "," in whole else "0" if whole else "") + point + "0" * len(decimals)


class Column:
    """Values of one format. Its numbers have as many decimals as each other, so that they line up."""

    def __init__(self, values: Sequence[Any], format: Format) -> None:
        self._format = format
        numbers = {value for value in values if is_number(value)} or {0}
        self._decimals = shared_decimals(numbers, format)
        self.code = self._code(self._decimals)
        self._numbers = numbers

    def _code(self, decimals: int) -> str:
        format = self._format
        return NUMBERED_PERIODS.get(format.period, "0") if format.period else _code(decimals, format)

    @property
    def axis_code(self) -> str:
        """Ticks are round numbers, which need no decimals unless they are close together."""
        span = max(self._numbers) - min(self._numbers) or abs(max(self._numbers)) or 1
        step = span / 5 * (100 if self._format.style == "fraction" else 1)
        return self._code(min(max(-math.floor(math.log10(step)), 0), 12))

    def held(self, value: Any) -> tuple[Any, str]:
        """What a cell holds for the value, and its code. Text has none."""
        format = self._format
        if is_number(value) and format.is_a_p_value:
            return value, P_VALUE
        if isinstance(value, bool) or (value is not None and format.period in NAMED_PERIODS):
            return text_of(value, format), ""
        if is_number(value) and format.style in CLOCK_CODES:  # Office counts them in days.
            return value / SECONDS_IN["day"], self.code
        if is_number(value):
            code = self._code(decimals_for(value, format, self._decimals))
            return without_noise(value * 100 if _is_in_points(format) else value), code
        moment = moment_of(value) if format.period or isinstance(value, date) else None
        if moment is None:
            return value, ""
        if moment.time() == time():
            return moment.date(), DATE_CODES.get(format.period, DAY)
        return moment, f"{DAY} hh:mm:ss" if moment.second else f"{DAY} hh:mm"


def moment_of(value: Any) -> datetime | None:
    """Of a date, or of its ISO text. Office knows no time zones."""
    if re.match(r"\d{4}-\d\d-\d\d", str(value)):
        with suppress(ValueError):
            return datetime.fromisoformat(str(value)).replace(tzinfo=None)
    return None
