"""An open project file, as shelves of typed records."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from stillroom.core.chats import Chat, Message
from stillroom.core.documents import Content, Document
from stillroom.core.errors import BadInput
from stillroom.core.events import Events, Removed, Saved
from stillroom.core.paths import unnamed_folder
from stillroom.core.record import Stored
from stillroom.core.runs import Approval, Cell, Experiment, Model, Run, Stage, Visit
from stillroom.core.signature import now, user_name
from stillroom.core.tiles import Report, Tile
from stillroom.core.wording import find_name, matching_name, named
from stillroom.project.blobs import Blobs
from stillroom.project.checksums import Row
from stillroom.project.database import Database
from stillroom.project.records import Dataset, Guesses, Job, Lesson, LogEntry, Note, Source, Version

SUFFIX = ".stillroom"
R = TypeVar("R", bound=Stored)


class Shelf(Generic[R]):
    """The records of one type. Each change is announced once it is committed."""

    def __init__(self, project: "Project", table: str, kind: type[R], owner: str | None = None) -> None:
        self._database = project.database
        self._events = project.events
        self.table = table
        self._kind = kind
        self._owner = owner

    def add(self, record: R) -> R:
        """Store it under a new id."""
        return self.put(record.changed(id=0))

    def put(self, record: R) -> R:
        """Store it under the id that it has, as a copy of another project's record needs."""
        values = {"id": record.id or None, "body": record.model_dump_json(exclude={"id"})}
        if self._owner:
            values["owner"] = getattr(record, self._owner)
        with self._database.transaction():
            marks = ", ".join("?" * len(values))
            self._database.rows(f"INSERT INTO {self.table} ({', '.join(values)}) VALUES ({marks})", *values.values())
            return self._announce(record.changed(id=self._database.rows("SELECT last_insert_rowid()")[0][0]))

    def update(self, id: int, **fields: Any) -> R:
        with self._database.transaction():
            record = self[id].changed(**fields)
            self._database.rows(
                f"UPDATE {self.table} SET body = ? WHERE id = ?", record.model_dump_json(exclude={"id"}), id
            )
            return self._announce(record)

    def remove(self, *records: R) -> None:
        with self._database.transaction():
            for record in records:
                self._database.rows(f"DELETE FROM {self.table} WHERE id = ?", record.id)
                self._database.after_commit(partial(self._events.publish, Removed(record)))

    def __getitem__(self, id: int) -> R:
        for record in self._select("WHERE key = ?", id):
            return record
        raise BadInput(f"{self._database.path.name} is damaged: one of its {self.table} is missing.")

    def all(self) -> list[R]:
        return self._select("")

    def ids(self) -> list[int]:
        return self._database.keys(self.table)

    def ids_named(self, names: Iterable[str]) -> list[int]:
        rows = self._database.sound_rows(self.table, "iif(json_valid(body), json_extract(body, '$.name'), NULL)")
        return [id for name in names for id, its_name in rows if its_name == name]

    def of(self, owner: int) -> list[R]:
        return self._select("WHERE owner = ?", owner)

    def latest(self, owner: int, count: int) -> list[R]:
        return self._select("WHERE owner = ? ORDER BY key DESC LIMIT ?", owner, count)

    def _select(self, where: str, *values: int) -> list[R]:
        records = []
        for id, body in self._database.sound_rows(self.table, "body", where, *values):
            try:
                records.append(self._parsed(id, body))
            except ValidationError as error:
                raise self._database.damage(self.row(id)) from error
        return records

    def _parsed(self, id: int, body: str) -> R:
        return self._kind.model_validate_json(body).changed(id=id)

    def row(self, id: int) -> Row:
        """Where the record is stored."""
        owners = self._database.rows("SELECT owner FROM checksums WHERE place = ? AND key = ?", self.table, id)
        return Row(self.table, owners[0][0] if owners else 0, id)

    def _announce(self, record: R) -> R:
        self._database.after_commit(lambda: self._events.publish(Saved(record)))
        return record


class KeptShelf(Shelf[R]):
    """For large records that each answer reads many times. One is parsed again only when its stored text differs."""

    def __init__(self, project: "Project", table: str, kind: type[R]) -> None:
        super().__init__(project, table, kind)
        self._kept: dict[int, tuple[str, R]] = {}

    def remove(self, *records: R) -> None:
        super().remove(*records)
        self._kept = {}

    def _parsed(self, id: int, body: str) -> R:
        kept = self._kept.get(id)
        if not kept or kept[0] != body:
            kept = self._kept[id] = body, super()._parsed(id, body)
        return kept[1]


class Project:
    def __init__(self, path: Path, create: bool = False, read_only: bool = False, wait_seconds: float = 0) -> None:
        self.database = Database(path, create, read_only, wait_seconds)
        self.transaction = self.database.transaction
        self.events = Events()
        self.blobs = Blobs(self.database)
        self.sources = KeptShelf(self, "sources", Source)
        self.versions = KeptShelf(self, "versions", Version)
        self.datasets = Shelf(self, "datasets", Dataset)
        self.chats = Shelf(self, "chats", Chat)
        self.messages = Shelf(self, "messages", Message, owner="chat")
        self.runs = Shelf(self, "runs", Run, owner="chat")
        self.visits = Shelf(self, "visits", Visit, owner="run")
        self.cells = Shelf(self, "cells", Cell, owner="visit")
        self.experiments = Shelf(self, "experiments", Experiment, owner="visit")
        self.approvals = Shelf(self, "approvals", Approval, owner="visit")
        self.models = Shelf(self, "models", Model, owner="run")
        self.documents = Shelf(self, "documents", Document)
        self.contents = Shelf(self, "contents", Content, owner="document")
        self.lessons = Shelf(self, "lessons", Lesson)
        self.guesses = Shelf(self, "guesses", Guesses)
        self.tiles = KeptShelf(self, "tiles", Tile)
        self.reports = Shelf(self, "reports", Report)
        self.notes = Shelf(self, "notes", Note)
        self.jobs = Shelf(self, "jobs", Job)
        self.history = Shelf(self, "events", LogEntry)

    @property
    def path(self) -> Path:
        return self.database.path

    @property
    def is_read_only(self) -> bool:
        return bool(self.database.why_read_only)

    @property
    def shelves(self) -> list[Shelf[Any]]:
        return [shelf for shelf in vars(self).values() if isinstance(shelf, Shelf)]

    def named_blobs(self) -> set[str]:
        named = [blob for source in self.sources.all() for blob in (source.text, source.rows, source.misfits)]
        named += [blob for document in self.documents.all() for blob in (document.file, document.vectors)]
        named += [blob for cell in self.cells.all() for blob in cell.stored.values()]
        return {*named, *(model.blob for model in self.models.all())} - {""}

    def copy_checkpoints(self, run_id: int, into: "Project") -> None:
        """Copy where a run stands into another project, in which the run has the same id."""
        with into.transaction():
            for table in ("checkpoints", "writes"):
                self.database.verify(table, "WHERE owner = ?", f"run-{run_id}")
                for row in self.database.rows(f"SELECT * FROM {table} WHERE thread_id = ?", f"run-{run_id}"):
                    into.database.rows(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)

    def log(self, what: str, about: str = "") -> None:
        """`about`, such as "table 3", lets a removal find the entries to blank."""
        self.history.add(LogEntry(at=now(), who=user_name(), what=what, about=about))

    @property
    def is_unnamed(self) -> bool:
        return self.path.parent == unnamed_folder()

    def current(self, dataset: Dataset) -> Version:
        """The table as this record of it has it."""
        return self.versions[dataset.version]

    def current_versions(self) -> dict[str, Version]:
        """Return each table's current version, by the table's name."""
        return {dataset.name: self.current(dataset) for dataset in self.datasets.all()}

    def item(self, name: str) -> Dataset | Document:
        items: dict[str, Dataset | Document] = {each.name: each for each in self.documents.all()}
        noun = "table or document" if items else "table"
        items |= {each.name: each for each in self.datasets.all()}
        return items[find_name(name, list(items), noun)]

    def dataset(self, name: str | None = None, having: str | None = None) -> Dataset:
        """The table of that name; or the only one; or the only one that has the column `having`."""
        datasets = {dataset.name: dataset for dataset in self.datasets.all()}
        if name is not None:
            return datasets[find_name(name, list(datasets), "table")]
        if not datasets:
            raise BadInput(f"{self.path.name} has no table yet. Add one first.")
        fitting = [each for each in datasets.values() if having and matching_name(having, self.current(each).names)]
        fitting = fitting or list(datasets.values())
        if len(fitting) > 1:
            raise BadInput(f"Say which table is meant: {named(dataset.name for dataset in fitting)}.")
        return fitting[0]

    def has_rows(self, version: Version) -> bool:
        """A project may be shared without them."""
        return bool(self.sources[version.source].rows)

    def is_current(self, versions: list[int]) -> bool:
        return set(versions) <= {dataset.version for dataset in self.datasets.all()}

    def report(self) -> Report:
        """Its id is 0 until something of it has been stored."""
        return next(iter(self.reports.all()), Report())

    def add_tile(self, tile: Tile) -> Tile:
        """Put it at the end of the report."""
        with self.transaction():
            last = max((each.place for each in self.tiles.all()), default=0)
            return self.tiles.add(tile.changed(place=last + 1))

    def has_source_of(self, tile: Tile) -> bool:
        """Whether the message or the model that it pins, if any, is still there."""
        if tile.message:
            return tile.message in self.messages.ids()
        return not tile.model or tile.model in self.models.ids()

    def version_behind(self, model: Model) -> Version:
        """The table as the model learned from it."""
        return self.versions[self.runs[model.run].framing.version]

    def visits_behind(self, model: Model) -> dict[Stage, Visit]:
        """The last visit to each stage, up to the one that made the model."""
        return {visit.stage: visit for visit in self.visits.of(model.run) if visit.id <= model.visit and visit.summary}

    def standing_visits(self, run: int) -> list[Visit]:
        """The visits whose work counts now, one for each stage at most, in the stages' order."""
        return [visit for visit in self.visits.of(run) if visit.stands]
