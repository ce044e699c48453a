"""Checking a project file, and recovering what can be read from a damaged one."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.outputs import writing_output
from stillroom.project.checksums import LAYOUTS, Row
from stillroom.project.damage import Damaged
from stillroom.project.project import Project
from stillroom.project.recovery import repair
from stillroom.project.salvage import salvage

BROKEN_STRUCTURE = "The file’s own structure is damaged."


def faults_in(project: Project) -> list[str]:
    """A sentence for each table, document, chat, model or other part that is not as it was stored."""
    database = project.database
    checks: list[Callable[[], object]] = [partial(database.verify, table) for table in LAYOUTS if table != "blobs"]
    checks += [shelf.all for shelf in project.shelves]
    checks += [project.blobs.verify, partial(_check_links, project), database.verify_structure]
    faults = []
    for check in checks:
        try:
            check()
        except Damaged as damage:
            faults += [f"{part[0].upper()}{part[1:]} is damaged." for part in damage.parts] or [BROKEN_STRUCTURE]
        except StillroomError as error:
            faults.append(str(error))
    return list(dict.fromkeys(faults))


def recover(path: Path, out: Path) -> list[str]:
    """Copy all that is sound into a new project, and say what was lost. The damaged file stays as it is."""
    if not path.is_file():
        raise BadInput(f"There is no project at {path}.")
    if out.exists():
        raise BadInput(f"{out.name} is already there. Choose another name.")
    try:
        with writing_output(out) as new:
            losses = salvage(path, new)
            project = Project(new)
            with closing(project.database):
                return repair(project, losses)
    except sqlite3.Error as error:
        raise BadInput(f"Nothing can be recovered from {path.name}: {error}.") from error


def _check_links(project: Project) -> None:
    """Raises Damaged if a record names a version, a source or a blob that is not there."""
    for dataset in project.datasets.all():
        project.sources[project.current(dataset).source]
    if lost := project.named_blobs() - project.blobs.published():
        raise project.database.damage(*(Row("blobs", blob, 0) for blob in sorted(lost)))
