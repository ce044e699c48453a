"""The order of a column's values, where it is not the alphabet's."""

import re

from stillroom.core.words import in_known_order, stands_outside

NUMBER = re.compile(r"(\d[\d,]*(?:\.\d+)?) ?([km]\b)?")
BELOW = re.compile(r"<|≤|\b(?:under|less|below|fewer|younger|up to)\b")
ABOVE = re.compile(r">|≥|\+|\b(?:over|more|above|older)\b")
RANGE = re.compile(r"\d[km%]? ?(?:-|–|to|, ) ?\D?\d")
SIZES = {"k": 1e3, "m": 1e6}
DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "year": 365}


def ordered_levels(values: list[str]) -> list[str]:
    """All the values in their order, or none if they have no known one."""
    outside = sorted(filter(stands_outside, values))
    inside = [value for value in values if value not in outside]
    if len(inside) < 2:
        return []
    if known := in_known_order(inside):
        return known + outside
    if all(NUMBER.search(value) for value in inside) and _are_steps(inside):
        return sorted(inside, key=_size) + outside
    return []


def _are_steps(values: list[str]) -> bool:
    """Ranges such as "18-24" and "65+", or one pattern with a number in it, such as "Week 2" and "Week 10"."""
    if any(len(NUMBER.findall(value)) > 2 or re.search(r"\d{4}\D\d\d?$|\d\D\d{4}$", value) for value in values):
        return all(RANGE.search(value) or len(NUMBER.findall(value)) == 1 for value in values) and not any(
            re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", value) for value in values
        )
    ranges = sum(any(shape.search(value.lower()) for shape in (RANGE, BELOW, ABOVE)) for value in values)
    patterns = {NUMBER.sub("#", value.lower()).removesuffix("s") for value in values}
    return ranges >= len(values) / 2 or (len(patterns) == 1 and patterns.pop().count("#") == 1)


def _size(value: str) -> tuple[float, int]:
    text = value.lower()
    numbers = NUMBER.findall(text)
    digits, scale = numbers[0]
    size = float(digits.replace(",", "")) * SIZES.get(scale, 1)
    if not scale and size < 1000 and numbers[-1][1] == "k":  # As in "25-50k".
        size *= 1000
    if period := re.search("|".join(DAYS_IN), text):
        size *= DAYS_IN[period[0]]
    if re.match(r"\W?-\d", text) or text.startswith("-"):
        size = -size
    if BELOW.search(text) and len(numbers) == 1:
        return size, -1
    return size, int(bool(ABOVE.search(text)))
