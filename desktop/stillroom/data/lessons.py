"""What the analyst has taught. A lesson travels with the project, and applies once this user has accepted it."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import date

from stillroom.core.consent import is_accepted, set_accepted
from stillroom.core.errors import BadInput
from stillroom.core.provenance import NO_ROWS, Provenance, TableRead
from stillroom.core.wording import matching_name, quoted
from stillroom.project.project import Project
from stillroom.project.records import Lesson, Version
from stillroom.tables.steps import Rename

WORDING = {
    "measure": "{name} is {value}.",
    "synonym": "{name} means {value}.",
    "fiscal year": "The fiscal year starts in month {value}.",
    "reporting date": "The reporting date is {value}.",
    "exclusion": "Leave {name} out when predicting {value}.",
    "dates": "Dates in {name} are in the order {value}.",
    "fix": "After the error {name}, this worked: {value}",
}
CHOICES = {"fiscal year": [str(month) for month in range(1, 13)], "dates": ["dmy", "mdy"]}
HOLDING_VALUES = {"levels", "value_words", "yes", "total"}
"""A correction of these quotes the cells of a column."""


def lesson_text(lesson: Lesson) -> str:
    if lesson.kind == "link":
        link = json.loads(lesson.value)
        verb = "refers" if link["holds"] else "does not refer"
        return f"{quoted(lesson.name)} {verb} to {quoted(link['key'])} in {quoted(link['parent'])}."
    if lesson.kind == "meaning":
        ((field, value),) = json.loads(lesson.value).items()
        if field == "weight":
            return f"{quoted(lesson.table)} is {f'weighted by {quoted(value)}' if value else 'not weighted'}."
        said = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return f"For {quoted(lesson.name or lesson.table)}, {quoted(field.replace('_', ' '))} is {said or 'none'}."
    return WORDING[lesson.kind].format(name=quoted(lesson.name), value=lesson.value)


def _subject(lesson: Lesson) -> tuple[str, ...]:
    """A later lesson on the same subject replaces an earlier one."""
    kind = lesson.kind.replace("synonym", "measure")
    detail = ""
    if kind == "exclusion":
        detail = lesson.value
    elif kind == "meaning":
        detail = next(iter(json.loads(lesson.value)))
    elif kind == "link":
        detail = json.loads(lesson.value)["parent"]
    return kind, lesson.table, lesson.name.casefold(), detail


def present_names(version: Version) -> dict[str, str]:
    """Map each name that a column has, or had before a step renamed it, to its name now."""
    names: dict[str, str] = {}
    for step in version.steps:
        if isinstance(step, Rename):
            names = {old: step.name if new == step.column else new for old, new in names.items()}
            names[step.column] = step.name
            names[step.name] = step.name  # It is no longer another column's former name.
    return {old: new for old, new in names.items() if new in version.names} | {name: name for name in version.names}


def origins(version: Version) -> dict[str, tuple[str, int]]:
    """Which column each is, whatever its name: the first that it had, and how many had given that up before it."""
    renamed: dict[str, tuple[str, int]] = {}
    given_up: Counter[str] = Counter()
    for step in version.steps:
        if isinstance(step, Rename):
            renamed[step.name] = renamed.pop(step.column, (step.column, given_up[step.column]))
            given_up[step.column] += 1
    return {name: renamed.get(name, (name, given_up[name])) for name in version.names}


def source_names(version: Version) -> dict[str, str]:
    """Map the first name of each column to its name now, without the columns that steps made under a former name."""
    return {first: name for name, (first, earlier) in origins(version).items() if not earlier}


class Lessons:
    def __init__(self, project: Project) -> None:
        self._project = project

    def is_accepted(self, lesson: Lesson) -> bool:
        return is_accepted(lesson.kind, lesson.table, lesson.name, lesson.value)

    def accept(self, lesson: Lesson) -> None:
        set_accepted(lesson.kind, lesson.table, lesson.name, lesson.value)

    def applying(self, *kinds: str) -> list[Lesson]:
        lessons = (each for each in self._project.lessons.all() if each.kind in kinds and not each.retired)
        return list({_subject(lesson): lesson for lesson in lessons if self.is_accepted(lesson)}.values())

    def teach(self, lesson: Lesson, measures: Sequence[str] = ()) -> Lesson:
        """It replaces what was taught on the same subject, or with an id, that lesson. It may name these `measures`."""
        project = self._project
        self._check(lesson, measures)
        lesson = lesson.changed(read=self._read_by(lesson))
        self.accept(lesson)
        with project.transaction():
            for old in project.lessons.all():
                if old.id == lesson.id or _subject(old) == _subject(lesson):
                    project.lessons.remove(old)
            project.log(f"Taught a lesson ({lesson.kind})")
            return project.lessons.add(lesson)

    def forget(self, lesson: Lesson) -> None:
        with self._project.transaction():
            self._project.lessons.remove(lesson)
            self._project.log(f"Deleted a lesson ({lesson.kind})")

    def _read_by(self, lesson: Lesson) -> Provenance:
        """The columns that it names. A fix comes with what its queries read."""
        if lesson.kind == "fix":
            return lesson.read
        named = _names_in(lesson)
        reaches_other_tables = not lesson.table or lesson.kind in ("measure", "link")
        versions = self._project.current_versions()
        own = versions[lesson.table].names if lesson.table in versions else []
        parent = json.loads(lesson.value)["parent"] if lesson.kind == "link" else None
        tables = []
        for table, version in versions.items():
            columns = [name for name in version.names if matching_name(name, named)]
            is_reached = table == parent if parent else bool(set(columns) - set(own))
            if table == lesson.table or (reaches_other_tables and is_reached):
                tables.append(TableRead(version=version.id, columns=columns))
        if lesson.kind == "meaning" and HOLDING_VALUES & set(json.loads(lesson.value)):
            return Provenance(tables=tables, smallest_group=1)
        return Provenance(tables=tables, smallest_group=NO_ROWS)

    def _columns(self, table: str) -> list[str]:
        versions = self._project.current_versions()
        return [name for each in versions if table in ("", each) for name in versions[each].names]

    def _check(self, lesson: Lesson, measures: Sequence[str]) -> None:
        """Raises BadInput if it does not suit the project's columns."""
        columns = self._columns(lesson.table)
        if lesson.kind == "measure":
            if matching_name(lesson.name, columns):
                raise BadInput(f"There is already a column named {quoted(lesson.name)}.")
            known = {*self._columns(""), *self._project.current_versions(), *measures}
            for name in _names_in(lesson):
                if not any(matching_name(name, [each]) for each in known):
                    raise BadInput(f"There is no column named {quoted(name)}.")
        choices = (CHOICES | {"synonym": [*columns, *measures]}).get(lesson.kind, [lesson.value])
        if lesson.value not in choices:
            raise BadInput(f"{quoted(lesson.value)} is not one of: {', '.join(choices[:20])}.")
        if lesson.kind in ("exclusion", "dates") and lesson.name not in columns:
            raise BadInput(f"There is no column named {quoted(lesson.name)}.")
        try:
            if lesson.kind == "reporting date":
                date.fromisoformat(lesson.value)
            lesson_text(lesson)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise BadInput(f"{quoted(lesson.value)} does not suit. Change this on the Catalogue tab.") from error

    def _has_its_columns(self, lesson: Lesson) -> bool:
        if lesson.kind == "fix":
            return True
        project = self._project
        tables = {dataset.id: dataset for dataset in project.datasets.all()}
        if lesson.kind in ("exclusion", "dates"):
            return lesson.name in self._columns(lesson.table)
        if lesson.kind == "synonym" and not any(read.columns is not None for read in lesson.read.tables):
            return lesson.value in self._columns(lesson.table)  # It has no record of the columns that it names.
        for read in lesson.read.tables:
            dataset = tables.get(project.versions[read.version].table)
            if not dataset or not set(read.columns or ()) <= set(present_names(project.current(dataset))):
                return False
        return True

    def refresh(self) -> None:
        """Merge repeats, and retire the lessons whose columns are gone until they come back."""
        project = self._project
        latest = {(_subject(lesson), self.is_accepted(lesson)): lesson for lesson in project.lessons.all()}
        for lesson in project.lessons.all():
            suits = self._has_its_columns(lesson)
            if lesson not in latest.values():
                project.lessons.remove(lesson)
            elif lesson.retired == suits:
                project.lessons.update(lesson.id, retired=not suits)


def _names_in(lesson: Lesson) -> list[str]:
    """List what may be names of columns in it."""
    if lesson.kind not in ("measure", "meaning", "link"):
        return list({lesson.name, lesson.value})
    from stillroom.queries.inferring.formulas import names_in

    if lesson.kind == "measure":
        return names_in(lesson.value)
    fields = json.loads(lesson.value)
    names = {lesson.name, fields.get("key", ""), fields.get("main_amount", ""), fields.get("weight", "")}
    names.update(thing[part] for thing in fields.get("things", []) for part in ("key", "label"))
    if fields.get("main_date"):
        names.update(names_in(fields["main_date"]))
    return sorted(names - {""})
