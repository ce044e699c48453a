"""A project's catalogue: the stored guesses with the analyst's lessons laid over them. These calls block."""

import json
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from pydantic_core import to_jsonable_python

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Link, Measure, Sense, TableMeaning
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.wording import find_name, matching_name, quoted
from stillroom.data.lessons import Lessons, present_names, source_names
from stillroom.data.tables import Tables
from stillroom.data.weights import weights_named
from stillroom.project.project import Project
from stillroom.project.records import Guesses, Lesson, Version
from stillroom.queries.inferring import corrections
from stillroom.queries.inferring.assembling import assembled
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.links import guess_links
from stillroom.queries.inferring.tables import guess_table

EDITION = 18
"""Raise it when the rules that guess change, so that stored guesses are made again."""
KINDS = ("measure", "synonym", "meaning", "link", "fiscal year", "reporting date")
ON_THE_TAB = "Set in the catalogue"
MOST_KEPT = 8


class Catalogues:
    def __init__(
        self, project: Project, tables: Tables, lessons: Lessons, described: Callable[[Version], dict[str, str]]
    ) -> None:
        self._project = project
        self._tables = tables
        self._lessons = lessons
        self._described = described
        self._lock = threading.Lock()
        self._made: dict[str, Catalogue] = {}

    def current(self, earlier: Sequence[int] = ()) -> Catalogue:
        """The same object while nothing changes. Each `earlier` version stands in for its table's current one."""
        project = self._project
        datasets = project.datasets.all()
        now = {dataset.name: dataset.version for dataset in datasets}
        stand_ins = {project.versions[id].table: id for id in earlier if id not in now.values()}
        ids = {dataset.name: stand_ins.get(dataset.id, dataset.version) for dataset in datasets}
        lessons = sorted(self._lessons.applying(*KINDS), key=lambda lesson: lesson.id)
        weights = weights_named(project)
        key = repr((ids, lessons, weights, project.documents.ids(), date.today()))
        if made := self._made.get(key):
            return made
        versions = {name: project.versions[id] for name, id in ids.items()}
        guesses = self._guesses(versions, keep=ids == now)
        names = {name: present_names(version) for name, version in versions.items()}
        links = corrections.corrected_links(guesses.links, lessons, names)
        made = assembled(
            guesses.tables,
            [link for link in links if link in guesses.links or self._has_one_row_each(link, versions)],
            lessons,
            names,
            {name: self._described(version) for name, version in versions.items()},
        )
        tables = [each if each.weight else each.changed(lost_weight=weights.get(each.name, "")) for each in made.tables]
        made = made.changed(tables=tables)
        with self._lock:
            self._made = dict(list(self._made.items())[-MOST_KEPT:])
            return self._made.setdefault(key, made)

    def guess_ahead(self) -> None:
        """Store the guesses for new tables now, so that the first question does not wait for them."""
        # The tables are in the project by now. Whatever stops this is reported when the catalogue is needed.
        with suppress(StillroomError):
            self._guesses(self._project.current_versions(), keep=True)

    def forget(self) -> None:
        """Drop what is held in memory, after a removal."""
        self._made = {}

    def _guesses(self, versions: dict[str, Version], keep: bool) -> Guesses:
        project = self._project
        ids = {name: version.id for name, version in versions.items()}
        stored = next((each for each in project.guesses.all() if each.edition == EDITION), Guesses())
        if stored.versions == ids:
            return stored
        unchanged = {name for name, id in ids.items() if stored.versions.get(name) == id}
        evidence = {name: self._evidence(name, version) for name, version in versions.items()}
        known = {table.name: table for table in stored.tables if table.name in unchanged}
        tables = [known.get(name) or guess_table(evidence[name]) for name in versions]
        guesses = Guesses(edition=EDITION, versions=ids, tables=tables, links=guess_links(tables, evidence))
        if keep and not project.is_read_only:
            # A full disk must not stop a question, and a table that was removed meanwhile must leave no values.
            with suppress(StillroomError), project.transaction():
                if project.is_current(list(ids.values())):
                    project.guesses.remove(*project.guesses.all())
                    project.guesses.add(guesses)
        return guesses

    def _evidence(self, name: str, version: Version) -> Evidence:
        def units() -> dict[str, str]:
            readings = self._project.sources[version.source].receipt.readings
            return {new: readings[old].unit for old, new in source_names(version).items() if old in readings}

        return Evidence(
            name, version.columns, version.rows, self._tables.engine, lambda: self._tables.rows(version), units
        )

    def _has_one_row_each(self, link: Link, versions: dict[str, Version]) -> bool:
        """A key that repeats, as it may in next month's file, would repeat the rows that refer to it."""
        parent = versions[link.parent]
        return not self._project.has_rows(parent) or self._evidence(link.parent, parent).is_unique(link.key)

    # Each of these raises BadInput, and changes nothing, if what it is given does not suit.

    def correct_column(self, table: str, column: str, **fields: Any) -> None:
        """Set fields of its `ColumnMeaning`. A new role brings that role's usual summary."""
        meaning = self._table(table)
        found = self._column(meaning, column)
        corrections.with_fields(found, fields)
        self._correct(meaning.name, found.name, fields)

    def correct_table(self, table: str, **fields: Any) -> None:
        """Set its `row`, `row_words`, `things`, `main_date`, `main_amount` or `weight`."""
        meaning = self._table(table)
        corrections.check_table(corrections.with_fields(meaning, fields), self.current())
        self._correct(meaning.name, "", fields)

    def set_weight(self, table: str, column: str, origin: str = ON_THE_TAB) -> None:
        """Name the column by which the table's rows are weighted. With none, each row counts once."""
        meaning = self._table(table)
        weight = self._column(meaning, column).name if column else ""
        corrections.check_table(meaning.changed(weight=weight), self.current())
        self._correct(meaning.name, "", {"weight": weight}, origin)

    def correct_measure(self, table: str, name: str, **fields: Any) -> None:
        """Set its `format` or `words`."""
        measure = self._measure(table, name)
        corrections.with_fields(measure, fields)
        self._correct(self._table(table).name, measure.name, fields)

    def teach_measure(self, table: str, name: str, formula: str, origin: str = ON_THE_TAB) -> Lesson:
        """`formula` is a summary in the notation, or a formula of one row, which is made into a summary."""
        from stillroom.queries.inferring.formulas import taught_measure  # Its parser is slow to import.

        meaning = self._table(table)
        if not (name := name.strip()):
            raise BadInput("A measure needs a name.")
        taught_measure(name, formula, self.current(), meaning.name)
        self._check_not_circular(meaning, name, formula)
        lesson = Lesson(kind="measure", table=meaning.name, name=name, value=formula, origin=origin)
        return self._lessons.teach(lesson, [each.name for table in self.current().tables for each in table.measures])

    def teach_word(self, table: str, word: str, meant: str, origin: str = ON_THE_TAB) -> Lesson:
        """Make `word` another name for a column or a measure."""
        meaning = self._table(table)
        measures = [measure.name for measure in meaning.measures]
        meant = find_name(meant, [column.name for column in meaning.columns] + measures, "column")
        if not word.strip() or (meant in measures and matching_name(word, [meant])):
            raise BadInput(f"Give another word for {quoted(meant)}.")
        lesson = Lesson(kind="synonym", table=meaning.name, name=word.strip(), value=meant, origin=origin)
        return self._lessons.teach(lesson, measures)

    def teach_sense(self, sense: Sense, origin: str) -> None:
        """Add a word to those of a column, a measure, a table's rows, a thing, a value, a yes or a no."""
        table = self._table(sense.table)

        def with_it(words: list[str]) -> list[str]:
            return list(dict.fromkeys([*words, sense.word]))

        if sense.kind == "name":
            self.teach_word(table.name, sense.word, sense.name, origin)
        elif sense.kind == "row":
            self._correct(table.name, "", {"row_words": with_it(table.row_words)}, origin)
        elif sense.kind == "thing":
            name = find_name(sense.name, [thing.name for thing in table.things], "thing")
            things = [each.changed(words=with_it(each.words)) if each.name == name else each for each in table.things]
            self._correct(table.name, "", {"things": things}, origin)
        else:
            column = self._column(table, sense.name)
            fields: dict[str, Any]
            if sense.kind == "value":
                words = with_it(column.value_words.get(sense.value, []))
                fields = {"value_words": column.value_words | {sense.value: words}}
            elif sense.kind == "yes":
                fields = {"yes_words": with_it(column.yes_words)}
            else:
                fields = {"no_words": with_it(column.no_words)}
            self._correct(table.name, column.name, fields, origin)

    def forget_measure(self, table: str, name: str) -> None:
        """Delete a taught measure, or turn down a suggested one."""
        measure = self._measure(table, name)
        table = self._table(table).name
        if measure.is_taught:
            self._forget(lambda lesson: (lesson.table, lesson.name) == (table, measure.name))
        else:
            self._correct(table, measure.name, {"is_hidden": True})

    def add_link(self, link: Link) -> None:
        column = self._table(link.child).column(link.column)
        key = self._table(link.parent).column(link.key)
        if not column or not key or link.child == link.parent:
            raise BadInput("A link joins a column of one table to a column of another.")
        if column.type != key.type and {column.type, key.type} != {"integer", "number"}:
            raise BadInput(f"{quoted(link.column)} and {quoted(link.key)} differ in type. Change one on the Data tab.")
        if not self._has_one_row_each(link, self._project.current_versions()):
            raise BadInput(f"Values of {quoted(link.key)} repeat in {quoted(link.parent)}, so they name no one row.")
        self._teach_link(link, holds=True)

    def remove_link(self, link: Link) -> None:
        self._teach_link(link, holds=False)

    def set_fiscal_start(self, month: int, origin: str = ON_THE_TAB) -> Lesson:
        return self._lessons.teach(Lesson(kind="fiscal year", name="", value=str(month), origin=origin))

    def set_reporting_date(self, day: date | None) -> None:
        """With none, it follows the data again."""
        if day:
            self._lessons.teach(Lesson(kind="reporting date", name="", value=day.isoformat(), origin=ON_THE_TAB))
        else:
            self._forget(lambda lesson: lesson.kind == "reporting date")

    def _table(self, name: str) -> TableMeaning:
        catalogue = self.current()
        return catalogue.table(find_name(name, [table.name for table in catalogue.tables], "table"))

    def _column(self, table: TableMeaning, name: str) -> ColumnMeaning:
        columns = {column.name: column for column in table.columns}
        return columns[find_name(name, list(columns), "column")]

    def _measure(self, table: str, name: str) -> Measure:
        measures = {measure.name: measure for measure in self._table(table).measures}
        return measures[find_name(name, list(measures), "measure")]

    def _check_not_circular(self, table: TableMeaning, name: str, formula: str, seen: Sequence[str] = ()) -> None:
        from stillroom.queries.inferring.formulas import names_in

        for part in names_in(formula):
            if matching_name(part, [name]) and not table.column(part):
                raise BadInput(f"The measure {quoted(name)} cannot be made from itself.")
            found = matching_name(part, [measure.name for measure in table.measures])
            if found and found not in seen and (measure := table.measure(found)):
                self._check_not_circular(table, name, measure.line, [*seen, found])

    def _correct(self, table: str, name: str, fields: dict[str, Any], origin: str = ON_THE_TAB) -> None:
        with self._project.transaction():
            if "words" in fields:  # These take the place of the words that were taught one by one.
                self._forget(lambda lesson: (lesson.kind, lesson.table, lesson.value) == ("synonym", table, name))
            # A role goes first, as it sets the summary.
            for field in sorted(fields, key=lambda field: field != "role"):
                value = json.dumps({field: to_jsonable_python(fields[field])}, ensure_ascii=False)
                self._lessons.teach(Lesson(kind="meaning", table=table, name=name, value=value, origin=origin))

    def _teach_link(self, link: Link, holds: bool) -> None:
        value = json.dumps({"parent": link.parent, "key": link.key, "holds": holds}, ensure_ascii=False)
        self._lessons.teach(Lesson(kind="link", table=link.child, name=link.column, value=value, origin=ON_THE_TAB))

    def _forget(self, is_meant: Callable[[Lesson], bool]) -> None:
        with self._project.transaction():
            for lesson in self._project.lessons.all():
                if lesson.kind in KINDS and is_meant(lesson):
                    self._lessons.forget(lesson)
