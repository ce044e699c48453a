"""How currencies are written beside an amount."""

import re

MIXED = "¤"
"""The unit of a column in which each cell names its own currency."""
SIGN = r"(?:[A-Z]{0,3}\$|(?:CN|JP)?¥|[£€₹₩₽₺₪₫฿₴₦₱])"
CODE = (
    "(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|NZD|HKD|SGD|BRL|MXN|ZAR|CZK|HUF|RON|TRY|RUB|KRW|AED|SAR"
    "|ILS|THB|IDR|MYR|PHP|VND|TWD|ARS|CLP|COP|EGP|NGN|KES|PKR|UAH|BGN|ISK|RMB)"
)
WORD = r"(?:kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|Rp|RM|lei|руб\.?|元|円)"
CURRENCY = re.compile(f"{SIGN}|{CODE}|{WORD}")
CODES_OF_SIGNS = {"€": "EUR", "£": "GBP", "US$": "USD", "₹": "INR", "zł": "PLN", "Kč": "CZK", "R$": "BRL", "RMB": "CNY"}
"""Only of signs that one currency has to itself. $, ¥ and kr stay as they are written."""


def is_a_currency(unit: str) -> bool:
    return bool(CURRENCY.fullmatch(unit))


def are_other_currencies(first: str, second: str) -> bool:
    """Whether both units are currencies or mix them, and differ in more than their spelling."""
    are_money = all(unit == MIXED or is_a_currency(unit) for unit in (first, second))
    return are_money and CODES_OF_SIGNS.get(first, first) != CODES_OF_SIGNS.get(second, second)


def currency_column(amounts: str) -> str:
    """The name of the column that holds the currency of each of a column's amounts."""
    return f"{amounts} currency"
