"""Numbers and lists, as a sentence would have them."""

import difflib
import re
from collections.abc import Iterable, Sequence

from stillroom.core.digits import to_digits
from stillroom.core.errors import BadInput


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """Three or more significant digits, with thousands marks and no exponent."""
    return f"{value:,.0f}" if abs(value) >= 100 else to_digits(value, 3)


def measured(value: float) -> str:
    """A result: to the cent where it is large, and to four digits where it is small."""
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 100 else to_digits(value, 4)


def percent(share: float) -> str:
    """Write a share as a percentage, with a decimal where it is near none or near all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def shortened(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def file_name(text: str) -> str:
    """Safe on every system, and never a path."""
    return "".join(letter if letter.isalnum() else " " for letter in text)[:80].strip()


def both_ends(text: str, most: int) -> str:
    mark = "\n[… cut …]\n"
    half = (most - len(mark)) // 2
    return text if len(text) <= most else text[:half] + mark + text[-half:]


def quoted(text: object) -> str:
    return f"“{shortened(str(text), 60)}”"


def listed(items: Iterable[str], most: int = 6) -> str:
    words = list(items)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    parts = [", ".join(words[:-1]), *words[-1:]]
    return " and ".join(part for part in parts if part)


def named(names: Iterable[object], most: int = 6) -> str:
    return listed(map(quoted, names), most)


def words_of(name: str) -> list[str]:
    """`customerID` and `Customer_id` both give ["customer", "id"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def matching_name(wanted: str, names: Sequence[str]) -> str | None:
    """The name meant, allowing for letter case, spaces and underscores where that leaves just one."""
    if wanted in names:
        return wanted
    key = re.sub(r"[\s_]", "", wanted.casefold())
    matches = [name for name in names if re.sub(r"[\s_]", "", name.casefold()) == key]
    return matches[0] if len(matches) == 1 else None


def find_name(wanted: str, names: Sequence[str], noun: str) -> str:
    if (found := matching_name(wanted, names)) is not None:
        return found
    close = difflib.get_close_matches(wanted, names, n=1)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"There are: {named(names, 12) or 'none'}."
    raise BadInput(f"There is no {noun} named {quoted(wanted)}. {hint}")


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, with a suffix if needed. Letter case does not tell names apart, as in SQL."""
    used = {name.casefold() for name in taken}
    name = wanted
    number = 1
    while name.casefold() in used:
        number += 1
        name = f"{wanted}_{number}"
    return name
