"""Guessing which amounts are in several currencies, and which column says what each row's is."""

from stillroom.core.catalogue import ColumnMeaning, Format
from stillroom.core.currencies import MIXED, currency_column, is_a_currency
from stillroom.core.wording import matching_name, words_of
from stillroom.queries.inferring.evidence import Evidence

HEADINGS = {"currency", "ccy", "währung", "devise", "moneda", "valuta"}
CONVERTED = {"base", "converted", "home", "reporting", "functional", "group"}
"""Amounts under these have been brought to one currency."""


def with_currencies(columns: list[ColumnMeaning], evidence: Evidence) -> list[ColumnMeaning]:
    texts = [column for column in columns if column.type == "text" and _names_currencies(column, evidence)]
    return [column if column.type == "text" else _with_its_currency(column, texts, evidence) for column in columns]


def _names_currencies(column: ColumnMeaning, evidence: Evidence) -> bool:
    if evidence.units.get(column.name) == MIXED:
        return True
    if not HEADINGS & set(words_of(column.name)):
        return False
    values = evidence.values(column.name)
    return sum(is_a_currency(value) or is_a_currency(value.upper()) for value in values) > len(values) / 2


def _with_its_currency(column: ColumnMeaning, texts: list[ColumnMeaning], evidence: Evidence) -> ColumnMeaning:
    was_mixed = evidence.units.get(column.name) == MIXED
    own = matching_name(currency_column(column.name), [each.name for each in texts])
    has_no_sign = column.format == Format(style="money") and not CONVERTED & set(words_of(column.name))
    if column.role not in ("amount", "level") or not (was_mixed or own or (has_no_sign and texts)):
        return column
    money = column.changed(format=Format(style="money"))
    currency = next((each for each in texts if each.name == own or (not own and len(texts) == 1)), None)
    if currency is None:
        return money.changed(mixes_currencies=True) if was_mixed else column
    # An amount with no sign, in a file that mixes currencies, has none in the column of currencies.
    if currency.distinct == 1 and (currency.missing <= column.missing or not was_mixed):
        return column.changed(format=Format(style="money", unit=evidence.values(currency.name)[0]))
    return money.changed(mixes_currencies=True, currency_column=currency.name)
