"""Currency and percent formats. Their signs go into the text, to be read as in any other file."""

import re
import unicodedata
from datetime import date, datetime, time
from decimal import Decimal

from stillroom.core.currencies import is_a_currency
from stillroom.tables.reading.workbook_grid import Grid, is_number

BUILT_IN_FORMATS = {
    **dict.fromkeys(("5", "6", "7", "8", "42", "44"), "$0"),
    **dict.fromkeys(("9", "10"), "0%"),
    **dict.fromkeys(("45", "47"), "mm:ss"),
}
MINUTES = "mm:ss"
"""A format without hours shows a duration, though it is stored as a time of day."""
TAGGED = re.compile(r"\[\$([^\]-]+)(?:-([^\]]*))?\]")
"""Such as `[$€-407]`: a sign, and the place whose sign it is."""
NOT_SHOWN = re.compile(r"\[[^\]]*\]|[_*].")
LITERAL = re.compile(r'"[^"]*"|\\.')
SHARED_SIGNS: dict[str, dict[str, tuple[str, ...]]] = {
    "$": {
        "AUD": ("c09", "en-au"),
        "CAD": ("1009", "c0c", "en-ca", "fr-ca"),
        "NZD": ("1409", "en-nz"),
        "SGD": ("1004", "4809", "en-sg"),
        "MXN": ("80a", "es-mx"),
        "ARS": ("2c0a", "es-ar"),
        "CLP": ("340a", "es-cl"),
        "COP": ("240a", "es-co"),
    },
    "¥": {"CNY": ("804", "zh-cn")},
    "kr": {"SEK": ("41d", "sv-se"), "NOK": ("414", "814", "nb-no"), "DKK": ("406", "da-dk"), "ISK": ("40f", "is-is")},
}
"""Signs that stand for another currency in another place."""


def unit_of(code: str) -> str:
    """The currency that a number format shows, `%` if it shows hundredths, MINUTES, or nothing."""
    code = unicodedata.normalize("NFKC", code.split(";")[0])
    if tagged := TAGGED.search(code):
        sign = tagged[1].strip()
        place = (tagged[2] or "").lower().lstrip("0")
        shared = SHARED_SIGNS.get(sign.rstrip("."), {})
        return next((name for name, places in shared.items() if place in places), _readable(sign))
    code = NOT_SHOWN.sub("", code)
    if "%" in (plain := LITERAL.sub("", code)):
        return "%"
    if re.fullmatch(r"mm?:ss?(?:\.0+)?", plain, re.IGNORECASE):
        return MINUTES
    for word in re.findall(r"[^\s\d#?.,()+-]+", re.sub(r'["\\]', "", code)):
        for spelling in (word, f"{word}."):
            if is_a_currency(spelling):
                return spelling
        if signs := [letter for letter in word if unicodedata.category(letter) == "Sc"]:
            return _readable(signs[0])
    return ""


def _readable(sign: str) -> str:
    """A rare currency goes by its letters or by its sign's name, as a word after a number is read as its unit."""
    if not sign or is_a_currency(sign):
        return sign
    return ("".join(filter(str.isalpha, sign)) or unicodedata.name(sign[0], "").split(" ")[0])[:8]


def write_units(grid: Grid, units: dict[int, dict[int, str]]) -> None:
    """Give numbers their signs, in each column that is all shares or mostly money, or that mixes currencies."""
    for column in units.keys() & grid.places.keys():
        place = grid.places[column]
        numbers = {line: row[place] for line, row in grid.rows.items() if is_number(row[place])}
        for line, unit in units[column].items():
            if unit == MINUTES and isinstance(clock := grid.get(line, column), time):
                grid.put(line, column, datetime.combine(date.min, clock) - datetime.min)
        shown = {line: unit for line, unit in units[column].items() if line in numbers and unit != MINUTES}
        money = {line: unit for line, unit in shown.items() if unit != "%"}
        if len(set(money.values())) > 1 or (len(money) == len(shown) and 2 * len(money) > len(numbers)):
            for line, unit in money.items():
                grid.rows[line][place] = f"{_digits(numbers[line])} {unit}"
        elif not money and _are_shares(numbers, shown):
            for line in shown:
                grid.rows[line][place] = f"{_digits(numbers[line], shift=2)}%"


def _are_shares(numbers: dict[int, float], shown: dict[int, str]) -> bool:
    """A column with a measure on each line mixes shares with other numbers. A year above them is a heading."""
    if 2 * len(shown) <= len(numbers):
        return False
    first = min(shown)
    others = [number for line, number in numbers.items() if line not in shown and abs(number) > 1]
    return not others or (len(others) == 1 and min(numbers) < first and 1900 <= others[0] <= 2100)


def _digits(number: float, shift: int = 0) -> str:
    """In full. The point is moved in the digits, as multiplying would make 7.000000000000001 of 0.07."""
    text = repr(number)
    if shift or "e" in text:
        text = f"{Decimal(text).scaleb(shift):f}"
    return text.removesuffix(".0")
