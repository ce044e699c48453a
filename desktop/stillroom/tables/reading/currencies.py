"""Amounts in several currencies become a column of numbers, and beside it a column of their currencies."""

import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.currencies import CODES_OF_SIGNS, MIXED, currency_column, is_a_currency
from stillroom.core.wording import unused_name
from stillroom.tables.reading.convert import number_parts
from stillroom.tables.reading.spellings import Guess
from stillroom.tables.records import NUMERIC, Reading


def with_currency_columns(guesses: dict[str, Guess]) -> dict[str, Guess]:
    """The guesses of a file's own columns, with one more after each column that mixes currencies."""
    every: dict[str, Guess] = {}
    for name, guess in guesses.items():
        every[name] = guess
        if guess.reading.type in NUMERIC and guess.reading.unit == MIXED:
            every[unused_name(currency_column(name), [*guesses, *every])] = Guess(Reading(unit=MIXED, currency_of=name))
    return every


def currencies_in(texts: pa.Array) -> pa.Array:
    """The currency that each cell names, or null."""
    encoded = texts.dictionary_encode()
    units = pc.dictionary_encode(number_parts(encoded.dictionary)["unit"])
    names = [CODES_OF_SIGNS.get(unit, unit) if is_a_currency(unit) else None for unit in units.dictionary.to_pylist()]
    return pa.array(names, pa.string()).take(units.indices).take(encoded.indices)
