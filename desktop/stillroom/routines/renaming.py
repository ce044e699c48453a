"""Giving a table another name, in everything that goes by it. These calls block."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from stillroom.core.catalogue import Catalogue, Link, TableMeaning
from stillroom.core.chats import Option, Outcome
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Has, Name, Summary, all_of, call, query_of, with_children, with_query
from stillroom.core.recipes import Recipe
from stillroom.core.record import Record
from stillroom.core.studies import DriversStudy, ForecastStudy, MoversStudy, StatisticsStudy
from stillroom.core.tiles import Slicer
from stillroom.core.views import PivotView, ViewSort, ViewValue
from stillroom.core.wording import matching_name, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.data.lessons import Lessons
from stillroom.project.project import Project, Shelf
from stillroom.project.records import Dataset, Lesson
from stillroom.queries.parsing import WrongLine, parse
from stillroom.queries.printing import line_of
from stillroom.reports.renaming import changed_expression
from stillroom.reports.study_renaming import changed_study
from stillroom.routines.acceptance import forget_job, job_here, keep_job

R = TypeVar("R", bound=Record)
LONGEST_NAME = 120
KEPT = "Kept when its table was renamed"
EXPRESSIONS: dict[type[Record], tuple[str, ...]] = {
    PivotView: ("rows", "columns", "colour", "filters"),
    ViewValue: ("line",),
    ViewSort: ("at",),
    Slicer: ("field",),
    ForecastStudy: ("time", "value", "group"),
    DriversStudy: ("value",),
    MoversStudy: ("time", "value", "group"),
}
"""The fields of each record that hold expressions in the notation."""
WITH_A_LINE = (Outcome, Option, Recipe, PivotView)


@dataclass(frozen=True)
class Renaming:
    old: str
    new: str
    tables: list[str]
    """The names of all, before it."""

    def table(self, name: str) -> str:
        return self.new if name and matching_name(name, self.tables) == self.old else name

    def expression(self, line: str) -> str:
        """A formula in SQL names no table, and stays as it is."""
        with suppress(WrongLine):
            return changed_expression(line, self._node)
        return line

    def line(self, line: str) -> str:
        with suppress(WrongLine):
            statement = parse(line)
            query = query_of(statement)
            changed = replace(with_children(query, self._node), table=self.table(query.table))
            return line if changed == query else line_of(with_query(statement, changed))
        return line

    def _node(self, node: Expression) -> Expression:
        node = with_children(node, self._node)
        match node:
            case Name() | Has():
                return replace(node, table=self.table(node.table))
            case Summary(function="count", of=Name(table="") as counted, per=()) if counted.name == self.old:
                return replace(node, of=Name(self.new))
            case Summary(function="count", of=Name(table="") as counted, per=()) if counted.name == self.new:
                # It counts a column's values, and would now pass for a count of the table's rows.
                return replace(node, of=None, only=all_of(call("present", counted), node.only))
        return node

    def record(self, record: R) -> R:
        """With the records inside it."""
        fields: dict[str, Any] = {}
        for name, value in record:
            if name == "table" and isinstance(value, str):
                fields[name] = self.table(value)
            elif name == "line" and isinstance(record, WITH_A_LINE):
                fields[name] = self.line(value)
            elif name in EXPRESSIONS.get(type(record), ()):
                fields[name] = self.expression(value) if isinstance(value, str) else list(map(self.expression, value))
            elif isinstance(value, StatisticsStudy):
                fields[name] = changed_study(value, self.expression).changed(table=self.table(value.table))
            elif isinstance(value, Record):
                fields[name] = self.record(value)
            elif isinstance(value, list) and value and isinstance(value[0], Record):
                fields[name] = list(map(self.record, value))
        return record.changed(**fields)

    def lesson(self, lesson: Lesson) -> Lesson:
        value = lesson.value
        if lesson.kind == "measure":
            value = self.expression(value)
        elif lesson.kind in ("link", "meaning"):
            said = json.loads(value)
            changes = {"parent": self.table, "main_date": self.expression}
            changed = {key: changes[key](part) if key in changes else part for key, part in said.items()}
            value = value if changed == said else json.dumps(changed, ensure_ascii=False)
        return lesson.changed(table=self.table(lesson.table), value=value)

    def link(self, link: Link) -> Link:
        return link.changed(child=self.table(link.child), parent=self.table(link.parent))


def rename_table(project: Project, lessons: Lessons, catalogues: Catalogues, id: int, wanted: str) -> Dataset:
    """Raises BadInput, and changes nothing, if the name will not do."""
    dataset = project.datasets[id]
    name = _checked(project, dataset, wanted)
    if name == dataset.name:
        return dataset
    before = catalogues.current()
    renaming = Renaming(dataset.name, name, [each.name for each in project.datasets.all()])
    jobs = project.jobs.all()
    with project.transaction():
        dataset = project.datasets.update(id, name=name)
        shelves: list[Shelf[Any]] = [project.sources, project.messages, project.runs, project.tiles, project.reports]
        for shelf in (*shelves, project.jobs):
            for record in shelf.all():
                if (changed := renaming.record(record)) != record:
                    shelf.update(record.id, **{field: value for field, value in changed if field != "id"})
        for lesson in project.lessons.all():
            if (renamed := renaming.lesson(lesson)) != lesson:
                # What waits for this user's agreement still waits.
                if lessons.is_accepted(lesson):
                    lessons.accept(renamed)
                project.lessons.update(lesson.id, table=renamed.table, value=renamed.value)
        project.log(f"{name}: renamed from {renaming.old}", f"table {id}")
    for job in jobs:
        if (moved := renaming.record(job)) != job and (here := job_here(project.path, job)):
            keep_job(project.path, moved, here)
            forget_job(project.path, job)
    _keep_guesses(catalogues, before, renaming)
    return dataset


def _checked(project: Project, dataset: Dataset, wanted: str) -> str:
    name = " ".join(wanted.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise BadInput(f"A table needs a name, of up to {LONGEST_NAME} letters, digits or signs.")
    others = [each.name for each in project.datasets.all() if each.id != dataset.id]
    if any(matching_name(name, [other]) for other in others) or project.documents.ids_named([name]):
        raise BadInput(f"There is already a table or a document named {quoted(name)}.")
    return name


def _keep_guesses(catalogues: Catalogues, before: Catalogue, renaming: Renaming) -> None:
    """Some guesses go by a table's name. Those that the new name loses become lessons, so that no answer changes."""
    links = list(map(renaming.link, before.links))
    for link in catalogues.current().links:
        if link not in links:
            catalogues.remove_link(link)
    for link in links:
        if link not in catalogues.current().links:
            catalogues.add_link(link)
    for table in before.tables:
        _keep_meaning(catalogues, table, renaming)


def _keep_meaning(catalogues: Catalogues, old: TableMeaning, renaming: Renaming) -> None:
    name = renaming.table(old.name)
    new = catalogues.current().table(name)
    for column in old.columns:
        if (now := new.column(column.name)) and (now.role, now.summary) != (column.role, column.summary):
            catalogues.correct_column(name, column.name, role=column.role, summary=column.summary)
    kept = {"main_date": renaming.expression(old.main_date), "main_amount": old.main_amount, "things": old.things}
    if old.row not in ("row", new.row, *new.row_words):
        kept |= {"row": old.row} if new.row == "row" else {"row_words": [*new.row_words, old.row]}
    if lost := {field: value for field, value in kept.items() if value and value != getattr(new, field)}:
        catalogues.correct_table(name, **lost)
    for measure in old.measures:
        line = renaming.expression(measure.line)
        found = catalogues.current().table(name).measure(measure.name)
        if not found or found.line != line:
            catalogues.teach_measure(name, measure.name, line, KEPT)
            catalogues.correct_measure(name, measure.name, format=measure.format, words=measure.words)
