"""Putting a catalogue together from the guesses and the lessons. No rows are read."""

from collections.abc import Sequence
from datetime import date

from stillroom.core.catalogue import Catalogue, Link, TableMeaning
from stillroom.project.records import Lesson
from stillroom.queries.inferring.corrections import Names, corrected, corrected_table, with_table, with_taught_measures


def assembled(
    guessed: list[TableMeaning],
    links: list[Link],
    lessons: Sequence[Lesson],
    names: dict[str, Names],
    descriptions: dict[str, dict[str, str]],
) -> Catalogue:
    """`names` and `descriptions` are by table."""
    about = {table.name: [lesson for lesson in lessons if lesson.table == table.name] for table in guessed}
    tables = []
    for table in guessed:
        columns = [each.changed(description=descriptions[table.name].get(each.name, "")) for each in table.columns]
        tables.append(
            table.changed(columns=[corrected(each, about[table.name], names[table.name]) for each in columns])
        )
    said = {lesson.kind: lesson.value for lesson in lessons}
    catalogue = Catalogue(
        tables=tables, links=links, fiscal_start=int(said.get("fiscal year", 1)), reporting_date=date.today()
    )
    for name in about:
        catalogue = with_table(catalogue, with_taught_measures(catalogue, name, about[name], names[name]))
        catalogue = with_table(catalogue, corrected_table(catalogue, name, about[name], names[name]))
    if "reporting date" in said:
        return catalogue.changed(reporting_date=date.fromisoformat(said["reporting date"]))
    return catalogue
