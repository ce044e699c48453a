"""Taking a table or a document out of the file, with all that was copied from it."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from stillroom.core.chats import Message, Reply
from stillroom.core.documents import Document
from stillroom.core.errors import StillroomError
from stillroom.core.runs import Run
from stillroom.core.wording import counted, quoted
from stillroom.project.opening import backups_of
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Lesson, Version

BLANK = "(Removed)"


@dataclass
class Removal:
    """What would go. Nothing has changed until `apply`."""

    project: Project
    documents: list[Document] = field(default_factory=list)
    tables: list[Dataset] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)

    @classmethod
    def of(cls, project: Project, *items: Dataset | Document) -> "Removal":
        documents = [item for item in items if isinstance(item, Document)]
        ids = {i.id for i in items if isinstance(i, Dataset)}
        versions = project.versions.all()
        made_from = {source.id: source.made_from for source in project.sources.all()}
        readers = {version.source: version.table for version in reversed(versions)}
        while True:
            gone = {f"document {d.id}" for d in documents} | {f"version {v.id}" for v in versions if v.table in ids}
            copies = {
                version.table
                for version in versions
                if readers[version.source] in ids
                or gone
                & {*made_from[version.source], *(f"version {getattr(step, 'other', 0)}" for step in version.steps)}
            }
            if copies <= ids:
                break
            ids |= copies
        tables = [dataset for dataset in project.datasets.all() if dataset.id in ids]
        runs = [run for run in project.runs.all() if f"version {run.framing.version}" in gone]
        replies = [m for m in project.messages.all() if gone & set(m.read) or m.run in {run.id for run in runs}]
        lessons = [lesson for lesson in project.lessons.all() if lesson.table in {dataset.name for dataset in tables}]
        return cls(project, documents, tables, [v for v in versions if v.table in ids], runs, replies, lessons)

    @property
    def names(self) -> list[str]:
        models = [model for run in self.runs for model in self.project.models.of(run.id)]
        return [d.name for d in self.documents] + [t.name for t in self.tables] + [m.name for m in models]

    def consequences(self) -> list[str]:
        lines = [f"The document {quoted(document.name)}." for document in self.documents]
        lines += [f"The table {quoted(dataset.name)}, with its steps and earlier versions." for dataset in self.tables]
        lines += [f"The analysis of {quoted(run.framing.target)}, and its model." for run in self.runs]
        if self.replies:
            lines.append(f"{counted(len(self.replies), 'reply', 'replies')} in the chats, with their questions.")
        return lines + ([f"{counted(len(self.lessons), 'lesson')}."] if self.lessons else [])

    def warnings(self) -> list[str]:
        return [f"The backup {path.name} may still hold it." for path in backups_of(self.project.path)]

    def apply(self) -> None:
        project = self.project
        subjects = {f"table {each.id}" for each in self.tables} | {f"document {each.id}" for each in self.documents}
        subjects |= {f"run {run.id}" for run in self.runs} | {
            f"model {m.id}" for run in self.runs for m in project.models.of(run.id)
        }
        with project.transaction():
            blank_replies(project, self.replies)
            for run in self.runs:
                remove_run(project, run)
            for document in self.documents:
                project.database.rows("DELETE FROM contents WHERE owner = ?", document.id)
                project.documents.remove(document)
            jobs = [job for job in project.jobs.all() if job.table in {dataset.name for dataset in self.tables}]
            notes = [note for note in project.notes.all() if note.about in subjects]
            project.datasets.remove(*self.tables)
            project.versions.remove(*self.versions)
            project.lessons.remove(*self.lessons)
            project.jobs.remove(*jobs)
            project.notes.remove(*notes)
            used = {version.source for version in project.versions.all()}
            project.sources.remove(*(source for source in project.sources.all() if source.id not in used))
            for entry in (entry for entry in project.history.all() if entry.about in subjects):
                project.history.update(entry.id, what=BLANK)
            project.log(f"Removed {counted(len(self.tables), 'table')} and {counted(len(self.documents), 'document')}")
            drop_unnamed_blobs(project)
        with suppress(StillroomError):  # The bytes are overwritten already. This gives their room back.
            project.database.rows("VACUUM")


def drop_unnamed_blobs(project: Project) -> None:
    """Also the halves that a crash left, so call it only when nothing is being added."""
    stored = {blob for (blob,) in project.database.rows("SELECT DISTINCT id FROM blobs")}
    project.blobs.delete(*stored - project.named_blobs())


def blank_replies(project: Project, replies: list[Message]) -> None:
    """With the questions that led to them, the notes on them, and the chats' names, which come from a question."""
    ids = {message.id for message in replies}
    for chat in {message.chat for message in replies}:
        project.chats.update(chat, name=f"Chat {chat}")
        for before, message in pairwise([None, *project.messages.of(chat)]):
            if message and message.id in ids:
                blank = message.reply and Reply(status="unanswerable", text=BLANK)
                project.messages.update(message.id, text=BLANK, reply=blank, run=None, read=[], pinned=0, title="")
                if before and before.role == "analyst":
                    project.messages.update(before.id, text=BLANK)
    for note in (note for note in project.notes.all() if note.about in {f"message {id}" for id in ids}):
        project.notes.remove(note)


def remove_run(project: Project, run: Run) -> None:
    for model in project.models.of(run.id):
        project.models.remove(model)
    for table in ("cells", "experiments", "approvals"):
        project.database.rows(f"DELETE FROM {table} WHERE owner IN (SELECT id FROM visits WHERE owner = ?)", run.id)
    project.database.rows("DELETE FROM visits WHERE owner = ?", run.id)
    for table in ("checkpoints", "writes"):
        project.database.rows(f"DELETE FROM {table} WHERE thread_id = ?", f"run-{run.id}")
    project.runs.remove(run)
