"""A number that has no format of its own, written without an exponent or the noise of floating point."""

import math
from decimal import Decimal
from typing import Any

NOISE = ((6, 1e-11), (11, 1e-13), (14, 1e-15))
"""A number is taken for its rounding to so many digits, if it is within this share of it."""
TYPED_DIGITS = 14
"""No number as short as this is the work of floating point."""
READ_DIGITS = 10
SMALLEST, LARGEST = 1e-12, 1e21
"""Beyond these, nobody can count the zeros."""
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def denoised(value: float) -> float:
    """0.1 + 0.2 gives 0.3, and a third stays as it is."""
    if len(repr(value)) <= TYPED_DIGITS or not math.isfinite(value):
        return value
    for digits, share in NOISE:
        rounded = float(f"{value:.{digits}g}")
        if abs(rounded - value) <= min(share * abs(value), 1e-3):
            return rounded if _digits_of(value) > TYPED_DIGITS else value
    return value


def without_noise(value: Any) -> Any:
    """The same lists and dictionaries, ready for JSON."""
    if isinstance(value, float):
        return denoised(value)
    if isinstance(value, dict):
        return {key: without_noise(item) for key, item in value.items()}
    return [without_noise(item) for item in value] if isinstance(value, list | tuple) else value


def in_full(value: float) -> str:
    """With all its precision, to be copied or edited. Only the most extreme have an exponent."""
    number = denoised(float(value))
    return _spelled_out(number) if _is_usual(number) else repr(number)


def readable(value: float, grouped: bool = False) -> str:
    """A short number stays whole. A long one, as division leaves it, keeps six digits, or at least two decimals."""
    number = denoised(float(value))
    if math.isfinite(number) and _digits_of(number) > READ_DIGITS:
        number = round(number, 2) if abs(number) >= 10_000 else float(f"{number:.6g}")
    return to_digits(number, 17, grouped)


def to_digits(value: float, digits: int, grouped: bool = False) -> str:
    """Rounded to so many significant digits."""
    number = float(f"{value:.{digits}g}")
    if _is_usual(number):
        return _spelled_out(number, grouped)
    if not math.isfinite(number):
        return repr(number)
    return with_a_power(number, min(digits, 6))


def with_a_power(number: float, digits: int) -> str:
    front, power = f"{number:.{digits - 1}e}".split("e")
    return f"{_spelled_out(float(front))}×10{str(int(power)).translate(RAISED)}"


def text_for_reading(value: Any) -> str:
    """Any cell's value."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return readable(value)
    return "" if value is None else str(value)


def _is_usual(number: float) -> bool:
    return number == 0 or SMALLEST <= abs(number) < LARGEST


def _digits_of(number: float) -> int:
    return len(Decimal(repr(float(number))).normalize().as_tuple().digits)


def _spelled_out(number: float, grouped: bool = False) -> str:
    return format(Decimal(repr(number + 0.0)).normalize(), ",f" if grouped else "f")
