"""The schema that questions are read against: the surveyed values, with what the catalogue says of them."""

from dataclasses import replace

from stillroom.core.catalogue import Catalogue, Measure, TableMeaning
from stillroom.core.english import stems_of
from stillroom.core.query import Name
from stillroom.queries.totals import adds_up
from stillroom.questions.survey import Field, Link, Schema
from stillroom.tables.records import Column

ANY_SIZE = 1e12


def schema_of(surveys: dict[str, list[Field]], catalogue: Catalogue, text: str) -> Schema:
    """A measure that the columns only suggest takes part if the text names it, so that it draws no other word."""
    said = stems_of(text)
    fields = []
    for table in (table for table in catalogue.tables if table.name in surveys):
        fields += [_described(each, table) for each in surveys[table.name]]
        for position, measure in enumerate(table.measures, len(surveys[table.name])):
            if measure.is_taught or _is_named(measure, said, surveys):
                column = Column(name=measure.name, type="number", low=-ANY_SIZE, high=ANY_SIZE)
                is_ratio = not adds_up(Name(measure.name, table.name), catalogue)
                made = Field(table.name, column, table.rows, position, taught=measure.words)
                fields.append(replace(made, is_measure=True, is_ratio=is_ratio))
    links = [
        Link((link.child, link.column), (link.parent, link.key), link.is_one_to_one)
        for link in catalogue.links
        if link.child in surveys and link.parent in surveys
    ]
    return Schema({each.place: each for each in fields}, links, catalogue.reporting_date, catalogue.fiscal_start)


def _described(surveyed: Field, table: TableMeaning) -> Field:
    if not (meaning := table.column(surveyed.column.name)):
        return surveyed
    aliases = [meaning.description] if meaning.description else []
    if (surveyed.role, surveyed.aliases, surveyed.taught) == (meaning.role, aliases, meaning.words):
        return surveyed
    return replace(surveyed, role=meaning.role, aliases=aliases, taught=meaning.words)


def _is_named(measure: Measure, said: set[str], surveys: dict[str, list[Field]]) -> bool:
    """By words that are not already a table's name, as "sales" may be."""
    tables = [stems_of(table) for table in surveys]
    names = map(stems_of, (measure.name, *measure.words))
    return any(name and name <= said and name not in tables for name in names)
