"""A copy of the project to give away, with what the analyst chose left out. These calls block."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from stillroom.core.chats import Message
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.core.paths import written_whole
from stillroom.core.progress import Progress
from stillroom.core.wording import counted, find_name, named
from stillroom.project.project import SUFFIX, Project
from stillroom.project.records import Dataset
from stillroom.project.removal import Removal, blank_replies, drop_unnamed_blobs
from stillroom.workspace.workspace import Workspace

LOCKED = ".age"
MOST_LOCKED_BYTES = 2_000_000_000


@dataclass
class Sharing:
    chats: bool = True
    documents: bool = True
    rows: bool = True
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """By table and column: "drop" or "pseudonymise"."""
    passphrase: str = ""


def what_goes_along(project: Project, sharing: Sharing) -> tuple[list[str], list[str]]:
    """What the copy holds, and what that still reveals."""
    changed = [dataset for dataset in project.datasets.all() if sharing.columns.get(dataset.name)]
    removal = Removal.of(project, *changed, *(project.documents.all() if not sharing.documents else []))
    lost = [dataset.name for dataset in removal.tables if dataset not in changed]
    models = [model for model in project.models.all() if model.run not in {run.id for run in removal.runs}]
    holds = [
        f"{counted(len(project.datasets.ids()) - len(lost), 'table')}, "
        f"{'with their rows and the text of their files' if sharing.rows else 'as names, types and ranges alone'}.",
        f"{counted(len(project.documents.ids()) * sharing.documents, 'document')}, "
        f"{counted(len(project.chats.ids()) * sharing.chats, 'chat')} and {counted(len(models), 'model')}.",
        "The history, lessons and notes, with the names of those who made them.",
    ]
    if lost:
        holds.append(f"Left out, as copies of what you left out: {named(lost)}.")
    if analysed := [run.framing.table for run in removal.runs]:
        holds.append(f"Left out, as they show every column: the analyses of {named(analysed)}.")
    reveals = []
    if models and not sharing.rows:
        reveals.append("A model holds averages of categories and of a few alike rows. It can be probed for more.")
    if not sharing.rows:
        reveals.append("Charts and summaries show real figures. A small group’s, or a highest one, may be a person’s.")
    if changed:
        reveals.append("Other columns, such as those computed from a hidden one, can still identify people.")
    return holds, reveals


def share(workspace: Workspace, out: Path, sharing: Sharing, progress: Progress) -> Path:
    out = out.with_name(
        out.name.removesuffix(LOCKED).removesuffix(SUFFIX) + SUFFIX + (LOCKED if sharing.passphrase else "")
    )
    if out.exists():
        raise BadInput(f"{out.name} is already there, and a project is never overwritten. Choose another name.")
    progress("Copying the project")
    workspace.project.database.copy(path := workspace.tables.new_folder() / "copy.stillroom")
    copy = Workspace(path, settings=workspace.settings)
    try:
        _leave_out(copy, sharing, progress)
    finally:
        copy.close_files()
    with written_whole(out) as partial:
        partial.write_bytes(_locked(path, sharing.passphrase)) if sharing.passphrase else shutil.copyfile(path, partial)
    path.unlink()
    if not workspace.project.is_read_only:
        workspace.project.log("Shared a copy")
    return out


def _locked(path: Path, passphrase: str) -> bytes:
    import pyrage

    if path.stat().st_size > MOST_LOCKED_BYTES:
        raise BadInput("A copy with a passphrase can be up to 2 GB. Leave out the rows or the documents.")
    return bytes(pyrage.passphrase.encrypt(path.read_bytes(), passphrase))


def unlock(path: Path, passphrase: str | None, out: Path) -> Path:
    import pyrage

    if out.exists():
        raise BadInput(f"{out.name} is already there. Choose another name.")
    try:
        data = pyrage.passphrase.decrypt(path.read_bytes(), passphrase) if passphrase else None
    except pyrage.DecryptError:
        data = None
    if data is None:
        raise NeedsPassword(path, bool(passphrase))
    with written_whole(out) as partial:
        partial.write_bytes(data)
    return out


def _leave_out(copy: Workspace, sharing: Sharing, progress: Progress) -> None:
    project, salt = copy.project, os.urandom(16).hex()
    if not sharing.chats:
        blank_replies(project, project.messages.all())
        for chat in project.chats.ids():
            copy.chats.delete(chat)
    if not sharing.documents:
        Removal.of(project, *project.documents.all()).apply()
    # All are read before any is removed, as one may be made from another.
    hidden = {copy.dataset(table).name: treated for table, treated in sharing.columns.items() if treated}
    files = {table: _treated_rows(copy, copy.dataset(table), treated, salt) for table, treated in hidden.items()}
    removal = Removal.of(project, *map(copy.dataset, hidden))
    current = {copy.dataset(table).version: table for table in hidden}
    kept = [
        m
        for m in removal.replies
        if _shows_none_of(m, hidden)
        and set(m.read) & {f"version {v.id}" for v in removal.versions} <= {f"version {id}" for id in current}
    ]
    removal.replies = [message for message in removal.replies if message not in kept]
    if hidden:
        removal.apply()
    for table, file in files.items():
        new = project.datasets.update(copy.imports.add_rows(file, "table", progress, []).id, name=table).version
        for message in (project.messages[each.id] for each in kept):
            old = next(id for id in current if current[id] == table)
            reply = message.reply
            assert reply and reply.outcome
            versions = [new if id == old else id for id in reply.outcome.versions]
            read = [f"version {new}" if part == f"version {old}" else part for part in message.read]
            project.messages.update(
                message.id, read=read, reply=reply.changed(outcome=reply.outcome.changed(versions=versions))
            )
    with project.transaction():
        if not sharing.rows:
            _take_the_rows(project)
        drop_unnamed_blobs(project)
    project.database.rows("VACUUM")


def _treated_rows(copy: Workspace, dataset: Dataset, treated: dict[str, str], salt: str) -> Path:
    """Equal values get equal pseudonyms, also across tables. The key to them is thrown away."""
    from stillroom.tables.engine import scan
    from stillroom.tables.sql import name_sql

    version = copy.project.versions[dataset.version]
    ways = {find_name(name, version.names, "column"): way for name, way in treated.items()}
    columns = [
        f"'p' || left(sha256('{salt}' || {name_sql(name)}::VARCHAR), 14) AS {name_sql(name)}"
        if name in ways
        else name_sql(name)
        for name in version.names
        if ways.get(name) != "drop"
    ]
    if not columns:
        raise BadInput("A table needs at least one column.")
    copy.tables.engine.write(
        f"SELECT {', '.join(columns)} FROM {scan(copy.tables.rows(version))}",
        path := copy.tables.new_folder() / "rows.parquet",
    )
    return path


def _shows_none_of(message: Message, hidden: dict[str, dict[str, str]]) -> bool:
    plan = message.reply and message.reply.outcome and message.reply.outcome.plan
    if not plan or any(not term.column and not term.function for term in plan.select):
        return False
    return not any(column.casefold() in map(str.casefold, hidden.get(table, {})) for table, column in plan.places)


def _is_a_summary(message: Message) -> bool:
    outcome = message.reply and message.reply.outcome
    if not outcome or not (plan := outcome.plan) or (outcome.chart and outcome.chart.mark == "point"):
        return False
    return plan.kind != "list" or plan.mark in ("histogram", "box") or any(term.function for term in plan.select)


def _take_the_rows(project: Project) -> None:
    """With all that repeats them: common values, lines in receipts, tables in cells, and lists and points in
    replies."""
    for source in project.sources.all():
        receipt = source.receipt.changed(set_aside=[], doubts=[], notes=["This project was shared without its rows."])
        project.sources.update(
            source.id,
            text="",
            rows="",
            misfits="",
            receipt=receipt,
            columns=[c.changed(common=[]) for c in source.columns],
        )
    for version in project.versions.all():
        project.versions.update(version.id, columns=[column.changed(common=[]) for column in version.columns])
    for cell in project.cells.all():
        charts = [output for output in cell.outputs if output.chart and output.chart.mark != "point"]
        project.cells.update(cell.id, outputs=charts, stored={})
    for visit in (visit for visit in project.visits.all() if visit.key_chart and visit.key_chart.mark == "point"):
        project.visits.update(visit.id, key_chart=None)
    blank_replies(
        project,
        [
            m
            for m in project.messages.all()
            if any(part.startswith("version") for part in m.read) and not _is_a_summary(m)
        ],
    )
    for lesson in (lesson for lesson in project.lessons.all() if lesson.kind == "fix"):
        project.lessons.remove(lesson)
