"""A value as text, in the format that the catalogue gives it."""

import math
from datetime import date
from typing import Any

from stillroom.core.catalogue import Format
from stillroom.core.clock import duration_text, time_text
from stillroom.core.digits import in_full, to_digits
from stillroom.core.english import MONTH_NUMBERS

MONTHS = {number: name.title() for name, number in MONTH_NUMBERS.items()}
BLANK = "missing"
POINTS = "points"
"""The unit of a difference between two percentages."""
CLOCK_STYLES = ("duration", "time")
SHORT_DURATION = 600
"""Below so many seconds, as on a lap, parts of a second matter."""
SMALLEST_P = 0.0001
SURE_DIGITS = 15
"""Past so many, the digits of a float are not those of the number."""
LETTERS = ((1e12, "tn"), (1e9, "bn"), (1e6, "m"), (1e3, "k"))


def written(value: Any, format: Format) -> str:
    """Round a value for reading. It never has an exponent, or the noise of floating point."""
    if value is None:
        return BLANK
    if isinstance(value, bool):
        return "yes" if value else "no"
    if format.period:
        return _period(value, format)
    if not isinstance(value, int | float):
        return str(value)
    if format.is_a_p_value:
        return f"< {SMALLEST_P}" if value < SMALLEST_P else _significant(value, 3)
    if format.style == "duration":
        return duration_text(value, 3 if abs(value) < SHORT_DURATION else 0)
    if format.style == "time":
        return time_text(value)
    if format.style == "plain":
        return str(value) if isinstance(value, int) else in_full(round(value, 10))
    if format.style in ("fraction", "percent"):
        percent = abs(value) * (100 if format.style == "fraction" else 1)
        digits = _percentage(percent)
    elif format.style == "money":
        digits = _money(abs(value))
    else:
        digits = _number(abs(value))
    return ("-" if value < 0 and digits != "0" else "") + with_unit(digits, format)


def brief(value: float, format: Format, among: float = 0) -> str:
    """Shorten a number for a chart, as in $12.3k. One `among` larger ones on an axis takes their letter, unrounded."""
    if format.style in ("plain", *CLOCK_STYLES) or format.period:
        return written(value, format)
    if abs(value) >= 10.0**SURE_DIGITS:
        return to_digits(value, 3, grouped=True)
    factor = 100 if format.style == "fraction" else 1
    size = abs(value) * factor
    largest = max(size, abs(among) * factor)
    unit, letter = next((each for each in LETTERS if size and largest >= max(each[0], 10_000)), (1, ""))
    digits = _significant(size / unit, 10 if among else 3) + letter
    # The axis's title says what a number measures.
    return ("-" if value < 0 and digits != "0" else "") + (
        digits if format.style == "number" else with_unit(digits, format)
    )


def with_unit(digits: str, format: Format) -> str:
    if format.style in ("fraction", "percent"):
        return f"{digits} {POINTS}" if format.unit == POINTS else f"{digits}%"
    if format.style == "money" and not format.unit.isalpha():
        return f"{format.unit}{digits}"
    return f"{digits} {format.unit}".strip()


def day_text(day: date) -> str:
    return f"{day.day} {MONTHS[day.month][:3]} {day.year}"


def _rounded(size: float, decimals: int) -> str:
    text = f"{size:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _significant(size: float, digits: int) -> str:
    """Anything past the twelfth decimal is what is left of adding numbers that cancel out."""
    if size == 0:
        return "0"
    decimals = digits - 1 - math.floor(math.log10(size))
    return _rounded(size, min(max(decimals, 0), 12))


def _number(size: float) -> str:
    if isinstance(size, float) and size >= 10.0**SURE_DIGITS:
        return to_digits(size, SURE_DIGITS, grouped=True)
    if size % 1 == 0 or size >= 10_000:
        return f"{round(size):,}"
    return _rounded(size, 2) if size >= 1 else _significant(size, 3)


def _money(size: float) -> str:
    if size >= 1000:
        return _number(size if size >= 10_000 else round(size))
    return f"{size:,.2f}".removesuffix(".00") if size >= 0.1 else _significant(size, 2)


def _percentage(size: float) -> str:
    """Nearly none is not written as 0%, nor nearly all as 100%."""
    if size < 1:
        return _significant(size, 2)
    if 99.9 < size < 100:
        return _rounded(size, min(-math.floor(math.log10(100 - size)), 10))
    return _rounded(size, 1)


def _period(value: Any, format: Format) -> str:
    if isinstance(value, int | float):
        number = int(value)
        names = {
            "fiscal_year": f"FY{number}",
            "month_number": MONTHS.get(number, str(number)),
            "quarter_number": f"Q{number}",
            "week_number": f"week {number}",
            "hour": f"{number:02}:00",
        }
        return names.get(format.period, str(number))
    try:
        day = date.fromisoformat(value[:10])
    except ValueError:
        return str(value)
    match format.period:
        case "month":
            return f"{MONTHS[day.month][:3]} {day.year}"
        case "quarter":
            return f"Q{(day.month + 2) // 3} {day.year}"
        case "fiscal_quarter":
            ends_next_year = 1 < format.fiscal_start <= day.month
            return f"Q{(day.month - format.fiscal_start) % 12 // 3 + 1} FY{day.year + ends_next_year}"
        case "week":
            return f"week of {day_text(day)}"
    time = value[11:19].removesuffix(":00")
    return day_text(day) if time in ("", "00:00") else f"{day_text(day)} {time}"
