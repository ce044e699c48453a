"""Which columns suit a study or a suggested question, going by the catalogue."""

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import Name
from stillroom.queries.kinds import KINDS
from stillroom.queries.links import tables_above
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line

QUANTITIES = ("amount", "level", "flag")
SUMMARY_NAMES = {
    "sum": "Total",
    "avg": "Average",
    "median": "Median",
    "min": "Lowest",
    "max": "Highest",
    "distinct": "Number of Different Values",
}
MOST_VALUES = 200
"""A column with more values than this is offered as a group only if it names a thing."""


def summaries_for(column: ColumnMeaning) -> list[str]:
    """Those that mean something for it. A postcode, an identifier or a year has no total and no average."""
    if column.role in QUANTITIES and KINDS[column.type] == "number":
        return [name for name in SUMMARY_NAMES if name != "sum" or column.clock != "time"]
    if column.is_a_scale:
        return ["distinct", "avg", "median", "min", "max"]
    return ["distinct", "min", "max"] if column.role in ("date", "year") else ["distinct"]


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
