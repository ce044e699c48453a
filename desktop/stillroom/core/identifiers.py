"""Whether a heading says that its column tells rows or things apart. It is decided here for the whole program."""

import re
from collections.abc import Sequence

ID_WORDS = frozenset(
    {"id", "identifier", "uuid", "guid", "ssn", "iban", "mrn", "passport", "username", "login", "sku", "vin", "isbn"}
)
"""A heading that ends in one of these names an identifier, whatever its values."""
NUMBER_WORDS = frozenset({"no", "nr", "nbr", "num", "number", "code", "key", "ref", "reference"})
"""These name an identifier after a noun, as in "order number"."""
POSITION_WORDS = frozenset({"index", "idx"})
"""These name an identifier only where no value repeats."""
KEY_WORDS = ID_WORDS | NUMBER_WORDS
CODE_WORDS = frozenset({"id", "code", "no", "ref", "zip", "postcode", "phone", "sku", "hash", "hex", "key"})
"""Digits under these are read as they are written, and never as dates or amounts."""
COUNTING_WORDS = frozenset({"total", "average", "avg", "max", "maximum", "min", "minimum", "of", "per"})
INITIALS_AND_ID = re.compile(r"(?!(?:b|k|l|m|r|ac|gr|la|pa|ra|sa|vo|a)id$)[a-z]{1,2}id")
"""Such as "pid" and "txid", but not "paid" or "bid"."""


def names_an_identifier(words: Sequence[str], is_unique: bool = False) -> bool:
    """Judge by a heading's words, in lower case. "Order no" is one; "no of orders" and "orders num" are counts."""
    if not words:
        return False
    last = words[-1]
    if last in ID_WORDS or INITIALS_AND_ID.fullmatch(last) or (words[0] == "id" and len(words) == 2):
        return True
    if last in POSITION_WORDS:
        return is_unique
    if last not in NUMBER_WORDS or COUNTING_WORDS.intersection(words):
        return False
    if len(words) == 1:
        return is_unique or last not in ("no", "num", "number")
    is_plural = words[-2].endswith("s") and not words[-2].endswith(("ss", "us"))
    return is_unique or not is_plural or last not in ("num", "number")
