"""What the analyst has taught. A lesson travels with the project, and applies once this user has accepted it."""

from contextlib import suppress

from stillroom.core.consent import is_accepted, set_accepted
from stillroom.core.errors import BadInput
from stillroom.core.provenance import NO_ROWS, Provenance, TableRead
from stillroom.core.wording import matching_name, quoted
from stillroom.project.project import Project
from stillroom.project.records import Lesson

WORDING = {
    "measure": "{name} is {value}.",
    "synonym": "{name} means the column {value}.",
    "fiscal year": "The fiscal year starts in month {value}.",
    "exclusion": "Leave {name} out when predicting {value}.",
    "dates": "Dates in {name} are in the order {value}.",
    "fix": "After the error {name}, this worked: {value}",
}


def lesson_text(lesson: Lesson) -> str:
    return WORDING[lesson.kind].format(name=quoted(lesson.name), value=lesson.value)


def _subject(lesson: Lesson) -> tuple[str, ...]:
    """A later lesson on the same subject replaces an earlier one."""
    kind = lesson.kind.replace("synonym", "measure")
    return kind, lesson.table, lesson.name.casefold(), lesson.value if kind == "exclusion" else ""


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

    def teach(self, lesson: Lesson) -> Lesson:
        """It replaces what was taught on the same subject, or with an id, that lesson."""
        project, lesson = self._project, self._checked(lesson)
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
        if lesson.kind == "measure":
            from stillroom.tables.expressions import check_expression

            named = set(check_expression(lesson.value, self._columns(lesson.table)).columns)
        else:
            named = {lesson.name, lesson.value}
        tables = []
        for dataset in self._project.datasets.all():
            version = self._project.current(dataset)
            columns = [name for name in version.names if name in named]
            if dataset.name == lesson.table or (columns and not lesson.table):
                tables.append(TableRead(version=version.id, columns=columns))
        return Provenance(tables=tables, smallest_group=NO_ROWS)

    def _columns(self, table: str) -> list[str]:
        project = self._project
        return [name for d in project.datasets.all() if table in ("", d.name) for name in project.current(d).names]

    def _checked(self, lesson: Lesson) -> Lesson:
        """Raises BadInput if it does not suit the project's columns."""
        columns = self._columns(lesson.table)
        if lesson.kind == "measure":
            from stillroom.tables.expressions import check_expression

            if matching_name(lesson.name, columns):
                raise BadInput(f"There is already a column named {quoted(lesson.name)}.")
            return lesson.changed(value=check_expression(lesson.value, columns).sql[1:-1])
        choices = {"fiscal year": list(map(str, range(1, 13))), "dates": ["dmy", "mdy"], "synonym": columns}
        if lesson.value not in choices.get(lesson.kind, [lesson.value]):
            raise BadInput(f"{quoted(lesson.value)} is not one of: {', '.join(choices[lesson.kind][:20])}.")
        if lesson.kind in ("exclusion", "dates") and lesson.name not in columns:
            raise BadInput(f"There is no column named {quoted(lesson.name)}.")
        return lesson

    def refresh(self) -> None:
        """Merge repeats, and retire the lessons whose columns are gone until they come back."""
        project = self._project
        latest = {(_subject(lesson), self.is_accepted(lesson)): lesson for lesson in project.lessons.all()}
        for lesson in project.lessons.all():
            suits = False
            with suppress(BadInput):
                suits = bool(self._checked(lesson))
            if lesson not in latest.values():
                project.lessons.remove(lesson)
            elif lesson.retired == suits:
                project.lessons.update(lesson.id, retired=not suits)
