"""Putting a catalogue together from the guesses and the lessons. No rows are read."""

from collections.abc import Sequence
from datetime import date

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Format, Link, TableMeaning
from stillroom.project.records import Lesson
from stillroom.queries.inferring.corrections import Names, corrected, corrected_table, with_table, with_taught_measures
from stillroom.queries.inferring.dates import last_day_of
from stillroom.queries.inferring.measures import with_suggestions
from stillroom.queries.printing import name_text


def assembled(
    guessed: list[TableMeaning],
    links: list[Link],
    lessons: Sequence[Lesson],
    names: dict[str, Names],
    descriptions: dict[str, dict[str, str]],
) -> Catalogue:
    """`names` and `descriptions` are by table."""
    about = {table.name: [lesson for lesson in lessons if lesson.table == table.name] for table in guessed}
    said = {lesson.kind: lesson.value for lesson in lessons}
    catalogue = Catalogue(
        tables=[_with_columns_described(table, links, descriptions[table.name]) for table in guessed],
        links=links,
        fiscal_start=int(said.get("fiscal year", 1)),
        reporting_date=date.today(),
    )
    # Suggestions go by corrected columns and things. Lessons then apply again, so that the analyst has the last word.
    for step in (_with_corrections, _with_suggestions, _with_corrections, with_taught_measures, corrected_table):
        for name in about:
            catalogue = with_table(catalogue, step(catalogue, name, about[name], names[name]))
    if "reporting date" in said:
        return catalogue.changed(reporting_date=date.fromisoformat(said["reporting date"]))
    return catalogue.changed(reporting_date=_latest_day(catalogue.tables, guessed))


def _with_columns_described(table: TableMeaning, links: list[Link], descriptions: dict[str, str]) -> TableMeaning:
    """Add the descriptions. A number that refers to another table's rows measures nothing."""
    referring = {link.column for link in links if link.child == table.name}
    referring |= {link.key for link in links if link.parent == table.name}

    def described(column: ColumnMeaning) -> ColumnMeaning:
        if column.name in referring and column.role in ("amount", "level"):
            column = column.changed(role="identifier", summary="", format=Format(style="plain"))
        return column.changed(description=descriptions.get(column.name, ""))

    return table.changed(columns=[described(column) for column in table.columns])


def _with_corrections(catalogue: Catalogue, name: str, lessons: Sequence[Lesson], names: Names) -> TableMeaning:
    table = corrected_table(catalogue, name, lessons, names)
    return table.changed(columns=[corrected(column, lessons, names) for column in table.columns])


def _with_suggestions(catalogue: Catalogue, name: str, _lessons: Sequence[Lesson], _names: Names) -> TableMeaning:
    return with_suggestions(catalogue.table(name), catalogue)


def _latest_day(tables: list[TableMeaning], guessed: list[TableMeaning]) -> date:
    """The latest main date that is not in the future. Bare years count only where there is nothing finer."""
    days = []
    for table, guess in zip(tables, guessed, strict=True):
        day = guess.last_day
        if table.main_date != guess.main_date:
            column = next(
                (each for each in table.columns if table.main_date in (each.name, name_text(each.name))), None
            )
            day = last_day_of(column) if column else None
        is_a_bare_year = table.main_date.startswith("date(") and "," not in table.main_date
        if day:
            days.append((not is_a_bare_year, day))
    return max(days)[1] if days else date.today()
