"""What the catalogue says that a table's columns are fit for."""

from typing import Any

from stillroom.core.catalogue import Catalogue, ColumnMeaning, TableMeaning
from stillroom.tables.steps import Group, Pivot
from stillroom.tables.steps.base import BaseStep
from stillroom.tables.steps.shapes import MOST_PIVOT_COLUMNS

LABEL_ROLES = ("code", "identifier", "name", "year", "date")
GROUP_ROLES = ("category", "flag", "year", "name", "code")
"""The best for grouping first."""


def numbers_that_name(catalogue: Catalogue, table: str) -> set[str]:
    """Such as postcodes and order numbers, which have no total or average. Nor have amounts in several currencies."""
    meanings = [each for each in catalogue.tables if each.name == table]
    columns = [column for meaning in meanings for column in meaning.columns]
    return {column.name for column in columns if column.role in LABEL_ROLES or column.mixes_currencies}


def starting_values(kind: type[BaseStep], table: TableMeaning) -> dict[str, Any]:
    """A summary's dialog opens on a result that makes sense."""
    ranks = {role: rank for rank, role in enumerate(GROUP_ROLES)}

    def unfitness(column: ColumnMeaning) -> tuple[bool, int]:
        return not 1 < (column.distinct or 0) <= MOST_PIVOT_COLUMNS, ranks.get(column.role, len(ranks))

    groups = sorted(table.columns, key=unfitness)
    amounts = [column for column in table.columns if column.role in ("amount", "level")]
    amount = table.column(table.main_amount) or next(iter(amounts), None)
    how = "count" if amount is None else "sum" if amount.role == "amount" else "average"
    if kind is Group:
        return {"by": [groups[0].name], "how": how, "of": [amount.name] if amount else []}
    if kind is Pivot:
        pair = groups[:2]
        across = min(pair, key=lambda column: column.distinct or MOST_PIVOT_COLUMNS + 1)
        by = next((column for column in pair if column is not across), across)
        counted = min(table.columns, key=lambda column: column.missing)
        return {"by": [by.name], "across": across.name, "how": how, "of": (amount or counted).name}
    return {}
