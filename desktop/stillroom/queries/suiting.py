"""Which columns suit a study or a suggested question, going by the catalogue."""

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import Name
from stillroom.queries.links import tables_above
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line

QUANTITIES = ("amount", "level", "flag")


def columns_around(table: str, catalogue: Catalogue) -> dict[Name, ColumnMeaning]:
    """Every column that describes a row of the table, its own first."""
    tables = map(catalogue.table, tables_above(catalogue, table))
    return {Name(column.name, each.name): column for each in tables for column in each.columns}


def amounts_of(table: str, catalogue: Catalogue) -> list[Name]:
    """What can be added up or averaged: the analyst's own measures, the main amount, and then the rest."""
    meaning = catalogue.table(table)
    names = [measure.name for measure in meaning.measures if measure.is_taught]
    names += [meaning.main_amount] if meaning.main_amount else []
    names += [column.name for column in meaning.columns if column.role in QUANTITIES]
    names += [measure.name for measure in meaning.measures]
    return [Name(name, table) for name in dict.fromkeys(names)]


def main_date_of(table: str, catalogue: Catalogue) -> str:
    """As a line: the table's own, or that of the nearest table that its rows refer to. Empty if there is none."""
    for each in map(catalogue.table, tables_above(catalogue, table)):
        if each.main_date:
            return text_of(resolve_line(each.main_date, catalogue, each.name))
    return ""
