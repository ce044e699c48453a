"""Taking a table or a document out of the file, with all that was copied from it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from stillroom.core.chats import Message, Reply
from stillroom.core.documents import Document
from stillroom.core.errors import StillroomError
from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.runs import Cell, Run
from stillroom.core.tiles import Slicer, Tile
from stillroom.core.views import PivotView
from stillroom.core.wording import counted, quoted
from stillroom.project.opening import backups_of
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Lesson, Version, source_owners
from stillroom.project.typed import (
    asks_for_a_mention,
    exchanges_in,
    repeats_a_mention,
    texts_of,
    texts_of_recipe,
    texts_of_slicer,
)

BLANK = "(Removed)"


def _never(asked_about: object) -> bool:
    return False


@dataclass
class Removal:
    """What would go. Nothing has changed until `apply`."""

    project: Project
    documents: list[Document] = field(default_factory=list)
    tables: list[Dataset] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    """Those of the tables that go, and earlier or undone versions of other tables that hold their rows."""
    runs: list[Run] = field(default_factory=list)
    mentions: Callable[[str], bool] = _never
    """Whether typed text holds a value that goes."""
    reads_what_goes: Callable[[PivotView], bool] = _never
    """Whether a view names a column of a table that goes, through a link."""

    @classmethod
    def of(cls, project: Project, *items: Dataset | Document) -> "Removal":
        documents = [item for item in items if isinstance(item, Document)]
        tables = {item.id for item in items if isinstance(item, Dataset)}
        datasets = project.datasets.all()
        while True:
            versions = _versions_that_hold(project, tables, {document.id for document in documents})
            gone = {version.id for version in versions}
            dependent = {dataset.id for dataset in datasets if dataset.version in gone}
            if dependent <= tables:
                break
            tables |= dependent
        runs = [run for run in project.runs.all() if run.framing.version in gone]
        return cls(project, documents, [dataset for dataset in datasets if dataset.id in tables], versions, runs)

    @property
    def names(self) -> list[str]:
        models = [model for run in self.runs for model in self.project.models.of(run.id)]
        return [d.name for d in self.documents] + [t.name for t in self.tables] + [m.name for m in models]

    def _holds_a_copy(self, read: Provenance) -> bool:
        versions = {version.id for version in self.versions}
        documents = {document.id for document in self.documents}
        return bool(versions & set(read.versions) or documents & set(read.documents))

    def messages(self) -> list[Message]:
        """A reply goes with its question. A question that only names a value in passing goes alone."""
        runs = {run.id for run in self.runs}
        found = []
        for exchange in exchanges_in(self.project.messages.all()):
            is_copy = any(self._holds_a_copy(message.read) or message.run in runs for message in exchange.messages)
            if is_copy or asks_for_a_mention(exchange.answer, self.mentions):
                found += exchange.messages
            elif exchange.question and self.mentions(exchange.question.text):
                found += exchange.messages if repeats_a_mention(exchange.answer, self.mentions) else [exchange.question]
        return found

    def lessons(self) -> list[Lesson]:
        tables = {dataset.name for dataset in self.tables}
        return [
            lesson
            for lesson in self.project.lessons.all()
            if lesson.table in tables or self._still_read(lesson) is None or self.mentions(lesson.value)
        ]

    def _still_read(self, lesson: Lesson) -> Provenance | None:
        """A lesson outlives the version that it was taught on, if the table still has its columns."""
        gone = {version.id: version for version in self.versions}
        tables = []
        for read in lesson.read.tables:
            if read.version not in gone:
                tables.append(read)
                continue
            dataset = self.project.datasets[gone[read.version].table]
            if dataset in self.tables or read.columns is None:
                return None
            if not set(read.columns) <= set(self.project.current(dataset).names):
                return None
            tables.append(TableRead(version=dataset.version, columns=read.columns))
        return lesson.read.changed(tables=tables)

    def _cells(self) -> list[Cell]:
        """Those of other analyses that are not Stillroom's own, as they could read any table."""
        runs = {run.id for run in self.runs}
        added = [cell for cell in self.project.cells.all() if self.versions and cell.author != "stillroom"]
        return [cell for cell in added if self.project.visits[cell.visit].run not in runs]

    def _tiles(self, messages: list[Message]) -> list[Tile]:
        """Those of what goes, those that were frozen with its figures, and those that name one of its values."""
        tables = {dataset.name for dataset in self.tables}
        blanked = {message.id for message in messages}
        models = {model.id for run in self.runs for model in self.project.models.of(run.id)}

        def goes(tile: Tile) -> bool:
            shelves = tile.shelves
            if tile.message in blanked or tile.model in models or (shelves and shelves.table in tables):
                return True
            if tile.frozen and (tile.frozen.read is None or self._holds_a_copy(tile.frozen.read)):
                return True
            return any(map(self.mentions, texts_of(tile))) or bool(shelves and self.reads_what_goes(shelves))

        return list(filter(goes, self.project.tiles.all()))

    def _slicers(self) -> list[Slicer]:
        tables = {dataset.name for dataset in self.tables}
        return [
            slicer
            for slicer in self.project.report().slicers
            if slicer.table in tables
            or any(map(self.mentions, texts_of_slicer(slicer)))
            or self.reads_what_goes(PivotView(table=slicer.table, rows=[slicer.field]))
        ]

    def consequences(self) -> list[str]:
        lines = [f"The document {quoted(document.name)}." for document in self.documents]
        lines += [f"The table {quoted(dataset.name)}, with its steps and earlier versions." for dataset in self.tables]
        for dataset in self._shortened_tables():
            count = sum(version.table == dataset.id for version in self.versions)
            lines.append(f"{counted(count, 'earlier or undone version')} of {quoted(dataset.name)}, which stays.")
        lines += [f"The analysis of {quoted(run.framing.target)}, and its model." for run in self.runs]
        if messages := self.messages():
            lines.append(f"{counted(len(messages), 'message')} in the chats.")
        if tiles := self._tiles(messages):
            lines.append(f"{counted(len(tiles), 'tile')} of the report.")
        if slicers := self._slicers():
            lines.append(f"{counted(len(slicers), 'slicer')} of the report.")
        if notes := [note for note in self.project.notes.all() if self.mentions(note.text)]:
            lines.append(f"{counted(len(notes), 'note')} with one of its values.")
        if cells := self._cells():
            lines.append(f"The output of {counted(len(cells), 'added cell')}, and any that names one of its values.")
        if lessons := self.lessons():
            lines.append(f"{counted(len(lessons), 'lesson')}.")
        return lines

    def warnings(self) -> list[str]:
        return [f"The backup {path.name} may still hold it." for path in backups_of(self.project.path)]

    def _shortened_tables(self) -> list[Dataset]:
        """Those that stay, and lose some of their history."""
        ids = {version.table for version in self.versions} - {dataset.id for dataset in self.tables}
        return [dataset for dataset in self.project.datasets.all() if dataset.id in ids]

    def apply(self) -> None:
        project = self.project
        with project.transaction():
            messages = self.messages()
            self._clear_report(messages)
            self._blank_history_and_notes(messages)
            self._blank_messages(messages)
            self._blank_typed_text()
            self._remove_lessons_and_jobs()
            for run in self.runs:
                remove_run(project, run)
            for document in self.documents:
                project.database.rows("DELETE FROM contents WHERE owner = ?", document.id)
                project.documents.remove(document)
            self._remove_tables()
            project.log(f"Removed {counted(len(self.tables), 'table')} and {counted(len(self.documents), 'document')}")
            drop_unnamed_blobs(project)
        with suppress(StillroomError):  # The bytes are overwritten already. This gives their room back.
            project.database.rows("VACUUM")

    def _clear_report(self, messages: list[Message]) -> None:
        project = self.project
        project.tiles.remove(*self._tiles(messages))
        for tile in project.tiles.all():
            if self.mentions(tile.title):
                project.tiles.update(tile.id, title="")
        subjects = {tile.subject for tile in project.tiles.all()}
        on_tiles = [note for note in project.notes.all() if note.about.startswith("tile ")]
        project.notes.remove(*(note for note in on_tiles if note.about not in subjects))
        for report in project.reports.all():
            slicers = [slicer for slicer in report.slicers if slicer not in self._slicers()]
            project.reports.update(
                report.id, title="" if self.mentions(report.title) else report.title, slicers=slicers
            )

    def _blank_history_and_notes(self, messages: list[Message]) -> None:
        project = self.project
        subjects = {
            *(f"table {version.table}" for version in self.versions),
            *(f"version {version.id}" for version in self.versions),
            *(f"document {document.id}" for document in self.documents),
            *(f"message {message.id}" for message in messages),
            *(f"run {run.id}" for run in self.runs),
            *(f"model {model.id}" for run in self.runs for model in project.models.of(run.id)),
        }
        for note in project.notes.all():
            if note.about in subjects or self.mentions(note.text):
                project.notes.remove(note)
        for entry in project.history.all():
            if entry.about in subjects or self.mentions(entry.what):
                project.history.update(entry.id, what=BLANK)

    def _blank_messages(self, messages: list[Message]) -> None:
        for message in messages:
            reply = Reply(status="unanswerable", text=BLANK) if message.reply else None
            self.project.messages.update(message.id, text=BLANK, reply=reply, run=None, read=Provenance())
        ids = {message.id for message in messages}
        emptied = {run.chat for run in self.runs}
        for chat in self.project.chats.all():
            is_named_after_a_run = chat.id in emptied and not chat.named_after and chat.name.startswith("Predict ")
            if chat.named_after in ids or is_named_after_a_run or self.mentions(chat.name):
                self.project.chats.update(chat.id, name=f"Chat {chat.id}", named_after=0)

    def _blank_typed_text(self) -> None:
        project = self.project
        for source in project.sources.all():
            if any(map(self.mentions, texts_of_recipe(source.recipe))):
                project.sources.update(source.id, recipe=None)
        for dataset in project.datasets.all():
            if self.mentions(dataset.failure):
                project.datasets.update(dataset.id, failure="")
        for cell in self._cells():
            if self.mentions(cell.code) or self.mentions(cell.title):
                project.cells.remove(cell)
            else:
                project.cells.update(cell.id, outputs=[])
        for run in project.runs.all():
            if self.mentions(run.framing.goal):
                project.runs.update(run.id, framing=run.framing.changed(goal=""))

    def _remove_lessons_and_jobs(self) -> None:
        project = self.project
        project.guesses.remove(*project.guesses.all())  # They hold values, and are worked out again.
        project.lessons.remove(*self.lessons())
        for lesson in project.lessons.all():
            project.lessons.update(lesson.id, read=self._still_read(lesson))
        tables = {dataset.name for dataset in self.tables}
        project.jobs.remove(*(job for job in project.jobs.all() if job.table in tables))

    def _remove_tables(self) -> None:
        project = self.project
        gone = {version.id for version in self.versions}
        for dataset in self._shortened_tables():
            history = [id for id in dataset.history if id not in gone]
            project.datasets.update(dataset.id, history=history, undone=[id for id in dataset.undone if id not in gone])
        project.datasets.remove(*self.tables)
        project.versions.remove(*self.versions)
        used = {version.source for version in project.versions.all()}
        project.sources.remove(*(source for source in project.sources.all() if source.id not in used))


def _versions_that_hold(project: Project, tables: set[int], documents: set[int]) -> list[Version]:
    """Every version of these tables, and every version that holds rows or text of theirs or of these documents."""
    made_from = {source.id: source.made_from for source in project.sources.all()}
    owners = source_owners(project.versions.all())
    found: dict[int, Version] = {}
    # A version can be made only from older ones, so one pass in order finds them all.
    for version in project.versions.all():
        read = made_from[version.source]
        is_theirs = version.table in tables or owners[version.source] in tables
        is_a_copy = any(id in found for id in (*read.versions, *version.others)) or documents & set(read.documents)
        if is_theirs or is_a_copy:
            found[version.id] = version
    return list(found.values())


def drop_unnamed_blobs(project: Project) -> None:
    """Delete the blobs that no record names. Half-written ones go too, so call it only when nothing is being added."""
    stored = {blob for (blob,) in project.database.rows("SELECT DISTINCT id FROM blobs")}
    project.blobs.delete(*stored - project.named_blobs())


def remove_run(project: Project, run: Run) -> None:
    for model in project.models.of(run.id):
        project.models.remove(model)
    for table in ("cells", "experiments", "approvals"):
        project.database.rows(f"DELETE FROM {table} WHERE owner IN (SELECT id FROM visits WHERE owner = ?)", run.id)
    project.database.rows("DELETE FROM visits WHERE owner = ?", run.id)
    for table in ("checkpoints", "writes"):
        project.database.rows(f"DELETE FROM {table} WHERE thread_id = ?", f"run-{run.id}")
    project.runs.remove(run)
