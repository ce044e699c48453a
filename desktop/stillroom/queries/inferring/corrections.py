"""Laying what the analyst taught over the guesses."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from pydantic import ValidationError

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Link, Measure, TableMeaning
from stillroom.core.errors import BadInput
from stillroom.core.wording import matching_name, named, quoted
from stillroom.project.records import Lesson
from stillroom.queries.inferring.columns import USUAL_SUMMARIES
from stillroom.queries.kinds import kind_of
from stillroom.queries.resolving import resolve_line

PROFILED = ("missing", "distinct", "low", "high")
CORRECTABLE = {
    TableMeaning: {"row", "row_words", "things", "main_date", "main_amount", "weight"},
    ColumnMeaning: set(ColumnMeaning.model_fields) - {"name", "type", "taught_words", "codes", *PROFILED},
    Measure: {"format", "words", "is_hidden"},
}
Meaning = TypeVar("Meaning", TableMeaning, ColumnMeaning, Measure)
Names = dict[str, str]
"""A column's name now, by each name that it has had."""


def with_fields(meaning: Meaning, fields: dict[str, object]) -> Meaning:
    """Raises BadInput for a field that cannot be corrected, or a value that does not suit it."""
    if wrong := set(fields) - CORRECTABLE[type(meaning)]:
        raise BadInput(f"{named(sorted(wrong))} cannot be corrected for {quoted(meaning.name)}.")
    if "role" in fields:
        fields = {"summary": USUAL_SUMMARIES.get(str(fields["role"]), "")} | fields
    try:
        changed = type(meaning).model_validate(dict(meaning) | fields)
    except ValidationError as error:
        raise BadInput(f"That does not suit {quoted(meaning.name)}: {error.errors()[0]['msg']}.") from error
    if isinstance(changed, ColumnMeaning):
        is_a_number = changed.type in ("integer", "number") or changed.role == "flag" or changed.type == "boolean"
        if changed.summary and not is_a_number:
            raise BadInput(f"{quoted(changed.name)} holds no numbers. Change its type on the Data tab first.")
        if changed.is_a_scale and not (changed.codes and changed.type == "text"):
            raise BadInput(f"{quoted(changed.name)} holds no labels with codes, so it cannot be averaged by them.")
        if changed.role == "date" and changed.type not in ("date", "datetime"):
            raise BadInput(f"{quoted(changed.name)} holds no dates. Change its type on the Data tab first.")
    return changed


def corrected(meaning: Meaning, lessons: Sequence[Lesson], names: Names) -> Meaning:
    """Apply the lessons about it. One that no longer suits, as after a change of type, waits until it does."""
    own_name = "" if isinstance(meaning, TableMeaning) else meaning.name
    for lesson in lessons:
        if lesson.kind == "meaning" and names.get(lesson.name, lesson.name) == own_name:
            with suppress(BadInput):
                meaning = with_fields(meaning, json.loads(lesson.value))
    if isinstance(meaning, TableMeaning):
        return meaning.changed(weight=names.get(meaning.weight, meaning.weight))
    synonyms = {each.name: names.get(each.value, each.value) for each in lessons if each.kind == "synonym"}
    taken = {lesson.name.casefold() for lesson in lessons if lesson.kind in ("synonym", "measure")}
    taught = [word for word, meant in synonyms.items() if meant == meaning.name]
    others = [word for word in meaning.words if word.casefold() not in taken]
    return meaning.changed(words=taught + others, taught_words=taught)


def corrected_links(links: list[Link], lessons: Sequence[Lesson], names: dict[str, Names]) -> list[Link]:
    for lesson in (lesson for lesson in lessons if lesson.kind == "link"):
        said = json.loads(lesson.value)
        column = names.get(lesson.table, {}).get(lesson.name)
        key = names.get(said["parent"], {}).get(said["key"])
        if column and key:
            ends = (lesson.table, column, said["parent"])
            links = [link for link in links if (link.child, link.column, link.parent) != ends]
            if said["holds"]:
                links.insert(0, Link(child=lesson.table, column=column, parent=said["parent"], key=key))
    return links


def with_table(catalogue: Catalogue, table: TableMeaning) -> Catalogue:
    return catalogue.changed(tables=[table if each.name == table.name else each for each in catalogue.tables])


def with_taught_measures(catalogue: Catalogue, name: str, lessons: Sequence[Lesson], names: Names) -> TableMeaning:
    """A taught measure or word takes the place of a suggested measure with that name."""
    table = catalogue.table(name)
    words = [lesson.name for lesson in lessons if lesson.kind == "synonym"]
    table = table.changed(measures=[each for each in table.measures if not matching_name(each.name, words)])
    waiting = [lesson for lesson in lessons if lesson.kind == "measure"]
    # One measure may be made from another that was taught after it.
    for _ in range(len(waiting)):
        for lesson in list(waiting):
            with suppress(BadInput):
                from stillroom.queries.inferring.formulas import taught_measure  # Its parser is slow to import.

                measure = taught_measure(lesson.name, lesson.value, with_table(catalogue, table), name, names)
                others = [each for each in table.measures if not matching_name(each.name, [measure.name])]
                table = table.changed(measures=[*others, measure])
                waiting.remove(lesson)
    measures = [corrected(measure, lessons, names) for measure in table.measures]
    return table.changed(measures=[measure for measure in measures if not measure.is_hidden or measure.is_taught])


def check_table(table: TableMeaning, catalogue: Catalogue) -> None:
    """Raises BadInput if its main date, main amount, weight or things name what it does not have."""
    catalogue = with_table(catalogue, table)
    if table.main_date and kind_of(resolve_line(table.main_date, catalogue, table.name), catalogue) != "date":
        raise BadInput(f"{quoted(table.main_date)} is not a date.")
    if table.main_amount and not (table.column(table.main_amount) or table.measure(table.main_amount)):
        raise BadInput(f"There is no column or measure {quoted(table.main_amount)}.")
    if table.weight:
        _check_weight(table)
    for name in (name for thing in table.things for name in (thing.key, thing.label or thing.key)):
        if not table.column(name):
            raise BadInput(f"There is no column named {quoted(name)}.")


def _check_weight(table: TableMeaning) -> None:
    column = table.column(table.weight)
    if not column:
        raise BadInput(f"There is no column named {quoted(table.weight)}.")
    if not may_be_a_weight(column):
        raise BadInput(f"{quoted(column.name)} cannot be a weight, as it holds no numbers above 0.")


def may_be_a_weight(column: ColumnMeaning) -> bool:
    return column.type in ("integer", "number") and not column.clock and (column.high or 0) > 0


def corrected_table(catalogue: Catalogue, name: str, lessons: Sequence[Lesson], names: Names) -> TableMeaning:
    table = catalogue.table(name)
    for lesson in (lesson for lesson in lessons if lesson.kind == "meaning" and not lesson.name):
        with suppress(BadInput):
            changed = corrected(table, [lesson], names)
            check_table(changed, catalogue)
            table = changed
    return table
