"""Files that are stacked may each be in a currency of its own. Every row then keeps its currency in a column."""

from dataclasses import replace
from pathlib import Path

from stillroom.core.currencies import CODES_OF_SIGNS, MIXED, are_other_currencies, currency_column
from stillroom.core.wording import quoted, unused_name
from stillroom.tables.engine import Engine
from stillroom.tables.reading.reader import ReadTable
from stillroom.tables.records import LINE, Column, Reading, Receipt
from stillroom.tables.sql import name_sql, text_sql


def in_other_currencies(old: Receipt, new: Receipt) -> list[str]:
    """The columns of amounts whose currency is not the same in both."""
    shared = [name for name, reading in new.readings.items() if name in old.readings and not reading.currency_of]
    return [name for name in shared if are_other_currencies(old.readings[name].unit, new.readings[name].unit)]


def changes_of_currency(old: Receipt, new: Receipt) -> list[str]:
    units = {name: (old.readings[name].unit, new.readings[name].unit) for name in in_other_currencies(old, new)}
    return [
        f"{quoted(name)} is in {now} in {new.file}, and was in {before} before. No amount is converted."
        for name, (before, now) in units.items()
        if MIXED not in (before, now)
    ]


def with_their_currencies(engine: Engine, old: ReadTable, new: ReadTable, folder: Path) -> tuple[ReadTable, ReadTable]:
    for number, amounts in enumerate(in_other_currencies(old.receipt, new.receipt)):
        readings = old.receipt.readings | new.receipt.readings
        present = [name for name, reading in readings.items() if reading.currency_of == amounts]
        name = present[0] if present else unused_name(currency_column(amounts), readings)
        old = _with_column(engine, old, amounts, name, folder / f"old currency {number}.parquet")
        new = _with_column(engine, new, amounts, name, folder / f"new currency {number}.parquet")
    return old, new


def _with_column(engine: Engine, read: ReadTable, amounts: str, name: str, path: Path) -> ReadTable:
    """With its one currency in a column after the amounts, unless it mixes currencies already."""
    reading = read.receipt.readings[amounts]
    if reading.unit == MIXED:
        return read
    currency = text_sql(CODES_OF_SIGNS.get(reading.unit, reading.unit))
    columns = list(read.columns)
    columns.insert([each.name for each in columns].index(amounts) + 1, Column(name=name, type="text"))
    added = f"CASE WHEN {name_sql(amounts)} IS NOT NULL THEN {currency} END AS {name_sql(name)}"
    values = [added if each.name == name else name_sql(each.name) for each in columns]
    engine.write(f"SELECT {', '.join(values)}, {LINE} FROM read_parquet({text_sql(read.rows)})", path)
    readings = {amounts: reading.changed(unit=MIXED), name: Reading(unit=MIXED, currency_of=amounts)}
    receipt = read.receipt.changed(readings=read.receipt.readings | readings)
    return replace(read, rows=path, receipt=receipt, columns=columns)
