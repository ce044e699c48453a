"""Making a sound project from what can be read of a damaged one, and saying what was lost."""

from collections import Counter

from stillroom.core.chats import Chat
from stillroom.core.runs import Run
from stillroom.core.wording import counted, quoted
from stillroom.project.damage import KINDS, NotWhole, describe
from stillroom.project.project import Project
from stillroom.project.records import Dataset
from stillroom.project.removal import Removal
from stillroom.project.salvage import Losses

TOLD_AS = {
    "datasets": "{}",
    "documents": "{}",
    "chats": "the name of {}",
    "messages": "{}",
    "runs": "{}",
    "experiments": "a tried model in {}",
    "approvals": "an approval in {}",
    "lessons": "{}",
    "tiles": "{}",
    "reports": "{}",
    "notes": "{}",
    "jobs": "{}",
    "events": "{}",
}
"""A row of any other table takes with it what it was part of, and that is told instead."""


def repair(project: Project, losses: Losses) -> list[str]:
    """Take out of a salvaged project whatever needs a lost row. Returns a line for each thing that is lost."""
    _drop_unreadable_records(project, losses)
    _drop_orphans(project)
    return _remove_what_lacks_a_part(project, losses) + _mend_tiles(project) + _lines_for(losses)


def _lines_for(losses: Losses) -> list[str]:
    counts = Counter(TOLD_AS[row.table].format(part) for row, part in losses.rows.items() if row.table in TOLD_AS)
    lines = [part if count == 1 else f"{part} ({count} of them)" for part, count in counts.items()]
    for kind in sorted({KINDS[table] for table in losses.uncounted}):
        lines.append(f"records that could not be read at all, each of them {kind} or part of one")
    if losses.unchecked:
        lines.append("some of the checksums, so not all that was kept could be checked")
    return [f"{line[0].upper()}{line[1:]}." for line in lines]


def _drop_unreadable_records(project: Project, losses: Losses) -> None:
    """Those that had no checksum to give them away."""
    database = project.database
    database.rows("PRAGMA foreign_keys = OFF")
    with project.transaction():
        for shelf in project.shelves:
            for id in shelf.ids():
                try:
                    shelf[id]
                except NotWhole:
                    row = shelf.row(id)
                    losses.rows[row] = describe(database.connection, row)
                    database.rows(f"DELETE FROM {shelf.table} WHERE id = ?", id)
    database.has_shown_damage = False


def _drop_orphans(project: Project) -> None:
    """A chat is only a name, so one that is lost is made again and keeps its messages and analyses."""
    with project.transaction():
        chats = {message.chat for message in project.messages.all()} | {run.chat for run in project.runs.all()}
        for id in chats - set(project.chats.ids()):
            project.chats.put(Chat(id=id, name=f"Chat {id}"))
        while orphans := project.database.rows("PRAGMA foreign_key_check"):
            for table, id, *_ in orphans:
                project.database.rows(f"DELETE FROM {table} WHERE id = ?", id)
    project.database.rows("PRAGMA foreign_keys = ON")


def _remove_what_lacks_a_part(project: Project, losses: Losses) -> list[str]:
    blobs = project.blobs.published() | {""}
    usable = _usable_versions(project, blobs)
    sources = set(project.sources.ids())
    project.versions.remove(*(version for version in project.versions.all() if version.source not in sources))
    lines = _shorten_histories(project, usable)

    tables = [dataset for dataset in project.datasets.all() if dataset.version not in usable]
    documents = [
        document
        for document in project.documents.all()
        if not {document.file, document.vectors} <= blobs or not project.contents.of(document.id)
    ]
    removal = Removal.of(project, *tables, *documents)
    for run in project.runs.all():
        if run not in removal.runs and not (run.framing.version in usable and _is_whole(project, run, blobs, losses)):
            removal.runs.append(run)
    lines += removal.consequences()
    removal.apply()
    _drop_loose_ends(project, usable)
    return lines


def _mend_tiles(project: Project) -> list[str]:
    """A tile goes with its message or model. A frozen one whose table is lost counts as holding anything."""
    lost = [tile for tile in project.tiles.all() if not project.has_source_of(tile)]
    project.tiles.remove(*lost)
    versions = set(project.versions.ids())
    for tile in project.tiles.all():
        if tile.frozen and tile.frozen.read and not set(tile.frozen.read.versions) <= versions:
            project.tiles.update(tile.id, frozen=tile.frozen.changed(read=None))
    return [f"{counted(len(lost), 'tile')} of the report, with what was pinned there."] if lost else []


def _usable_versions(project: Project, blobs: set[str]) -> set[int]:
    """Those with their table, their source's files, and every version that their steps join."""
    sources = {source.id for source in project.sources.all() if {source.text, source.rows, source.misfits} <= blobs}
    tables = set(project.datasets.ids())
    usable: set[int] = set()
    for version in project.versions.all():  # A step can only name an older version.
        joined = {getattr(step, "other", 0) for step in version.steps} - {0}
        if version.source in sources and version.table in tables and joined <= usable:
            usable.add(version.id)
    return usable


def _shorten_histories(project: Project, usable: set[int]) -> list[str]:
    """A table whose current version is sound stays, without the versions that are not."""

    def is_shortened(dataset: Dataset) -> bool:
        return dataset.version in usable and not {*dataset.history, *dataset.undone} <= usable

    lines = []
    for dataset in filter(is_shortened, project.datasets.all()):
        history = [id for id in dataset.history if id in usable]
        undone = [id for id in dataset.undone if id in usable]
        project.datasets.update(dataset.id, history=history, undone=undone)
        lines.append(f"Some earlier or undone versions of the table {quoted(dataset.name)}.")
    return lines


def _is_whole(project: Project, run: Run, blobs: set[str], losses: Losses) -> bool:
    visits = project.visits.of(run.id)
    models = project.models.of(run.id)
    needed = {model.blob for model in models}
    needed |= {blob for visit in visits for cell in project.cells.of(visit.id) for blob in cell.stored.values()}
    parts: set[tuple[str, int | str]] = {("visits", run.id), ("models", run.id)}
    parts |= {("cells", visit.id) for visit in visits}
    if run.status != "done":  # A finished run never reads where it stood.
        parts |= {("checkpoints", f"run-{run.id}"), ("writes", f"run-{run.id}")}
    has_lost_a_part = any((row.table, row.owner) in parts for row in losses.suspects | set(losses.rows))
    has_its_visits = {model.visit for model in models} <= {visit.id for visit in visits}
    return needed <= blobs and has_its_visits and not has_lost_a_part


def _drop_loose_ends(project: Project, usable: set[int]) -> None:
    """What is left of the lost things, and what still points at them."""
    runs = project.runs.ids()
    with project.transaction():
        project.versions.remove(*(version for version in project.versions.all() if version.id not in usable))
        used = {version.source for version in project.versions.all()}
        project.sources.remove(*(source for source in project.sources.all() if source.id not in used))
        project.blobs.delete(*project.blobs.published() - project.named_blobs())
        for message in project.messages.all():
            if message.run and message.run not in runs:
                project.messages.update(message.id, run=None)
        for table in ("checkpoints", "writes"):
            project.database.rows(f"DELETE FROM {table} WHERE thread_id NOT IN (SELECT 'run-' || id FROM runs)")
