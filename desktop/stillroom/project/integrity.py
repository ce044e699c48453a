"""Checking a project file, and recovering what can be read from a damaged one."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.wording import counted
from stillroom.project.project import Project
from stillroom.project.removal import Removal

MOST_MISSES = 2000
"""So many unreadable rows in a run, and a table is taken to have ended."""


def faults_in(project: Project) -> list[str]:
    try:
        faults = [text for (text,) in project.database.rows("PRAGMA integrity_check(5)") if text != "ok"]
        if project.database.rows("PRAGMA foreign_key_check"):
            faults.append("A record’s owner is missing.")
        for shelf in project.shelves:
            shelf.all()
        for dataset in project.datasets.all():
            project.sources[project.versions[dataset.version].source]
        lost = project.named_blobs() - project.blobs.published()
    except StillroomError as error:
        return [str(error)]
    return faults + ([f"{counted(len(lost), 'stored file')} cannot be found."] if lost else [])


def recover(path: Path, out: Path) -> list[str]:
    """Copy each row that can be read into a new project, and say what was lost. The damaged file stays as it is."""
    if out.exists():
        raise BadInput(f"{out.name} is already there. Choose another name.")
    project = Project(out, create=True)
    try:
        project.database.rows("PRAGMA foreign_keys = OFF")
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as damaged,
            project.transaction(),
        ):
            # This also lets SQLite read a file that is shorter than its header says.
            damaged.executescript("PRAGMA trusted_schema = OFF; PRAGMA writable_schema = ON; PRAGMA query_only = ON")
            theirs = {
                name for (name,) in damaged.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")
            }
            ours = {name for (name,) in project.database.rows("SELECT name FROM sqlite_master WHERE type = 'table'")}
            torn = {
                blob
                for table in sorted(ours & theirs - {"holder", "sqlite_sequence"})
                for blob in _copy_rows(damaged, table, project)
            }
            project.blobs.delete(*torn)
            _drop_broken_records(project)
        return _remove_what_lacks_its_data(project)
    except sqlite3.Error as error:
        project.database.close()
        out.unlink()
        raise BadInput(f"Nothing can be read from {path.name}: {error}.") from error
    finally:
        project.database.close()


def _copy_rows(damaged: sqlite3.Connection, table: str, project: Project) -> set[str]:
    """Returns the blobs of which a part is lost."""
    torn = set()
    last = 0
    misses = 0
    blob = ""
    while misses < MOST_MISSES:
        try:
            if not (row := damaged.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1", [last]).fetchone()):
                break
            torn |= {row[1]} if table == "blobs" and misses and row[2] else set()
            last = max(row[0], last + 1)
            misses = 0
            blob = row[1]
            with suppress(StillroomError):
                project.database.rows(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row[1:]))})", *row[1:])
        except sqlite3.Error:
            last, misses = last + 1, misses + 1
            if table == "blobs" and project.blobs.ends_on_a_full_chunk(blob):
                torn.add(blob)
    return torn


def _drop_broken_records(project: Project) -> None:
    for shelf in project.shelves:
        for id in shelf.ids():
            try:
                shelf[id]
            except BadInput:
                project.database.rows(f"DELETE FROM {shelf.table} WHERE id = ?", id)
    while orphans := project.database.rows("PRAGMA foreign_key_check"):
        for table, id, *_ in orphans:
            project.database.rows(f"DELETE FROM {table} WHERE id = ?", id)
    for version in (version for version in project.versions.all() if version.source not in project.sources.ids()):
        project.versions.remove(version)


def _remove_what_lacks_its_data(project: Project) -> list[str]:
    there = project.blobs.published() | {""}
    sources = {source.id for source in project.sources.all() if {source.text, source.rows, source.misfits} <= there}
    versions = {version.id for version in project.versions.all() if version.source in sources}
    tables = [dataset for dataset in project.datasets.all() if not {*dataset.history, *dataset.undone} <= versions]
    documents = [
        d for d in project.documents.all() if not {d.file, d.vectors} <= there or not project.contents.of(d.id)
    ]
    removal = Removal.of(project, *tables, *documents)
    for run in (run for run in project.runs.all() if run not in removal.runs):
        cells = [cell for visit in project.visits.of(run.id) for cell in project.cells.of(visit.id)]
        is_whole = (
            run.framing.version in versions and {blob for cell in cells for blob in cell.stored.values()} <= there
        )
        if not is_whole or not {model.blob for model in project.models.of(run.id)} <= there:
            removal.runs.append(run)
    lost = removal.consequences()
    removal.apply()
    return lost
