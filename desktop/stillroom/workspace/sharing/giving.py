"""Sharing a project: what a copy would hold, writing one, and opening one that has a passphrase. These calls block."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stillroom.core.chats import Outcome, Reply
from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.core.outputs import writing_output
from stillroom.core.progress import Progress
from stillroom.project.project import SUFFIX, Project
from stillroom.workspace.sharing.choices import Manifest, Sharing
from stillroom.workspace.sharing.copying import CopyBuilder
from stillroom.workspace.studies.running import run_study
from stillroom.workspace.workspace import Workspace

LOCKED = ".age"
MOST_LOCKED_BYTES = 2_000_000_000


def what_goes_along(workspace: Workspace, sharing: Sharing, progress: Progress) -> Manifest:
    """The account of a copy that is really built, so it is exactly what `share` would give."""
    with _built(workspace, sharing, progress) as (_, manifest):
        return manifest


def share(workspace: Workspace, out: Path, sharing: Sharing, progress: Progress) -> tuple[Path, Manifest]:
    stem = out.name.removesuffix(LOCKED).removesuffix(SUFFIX)
    out = out.with_name(stem + SUFFIX + (LOCKED if sharing.passphrase else ""))
    _check_free(out)
    with _built(workspace, sharing, progress) as (path, manifest), writing_output(out) as partial:
        if sharing.passphrase:
            partial.write_bytes(_locked(path, sharing.passphrase))
        else:
            shutil.copyfile(path, partial)
    if not workspace.project.is_read_only:
        workspace.project.log("Shared a copy")
    return out, manifest


def _check_free(out: Path) -> None:
    if out.exists():
        raise BadInput(f"{out.name} is already there, and a project is never overwritten. Choose another name.")


@contextmanager
def _built(workspace: Workspace, sharing: Sharing, progress: Progress) -> Iterator[tuple[Path, Manifest]]:
    """A copy in scratch, closed."""
    folder = workspace.tables.new_folder()
    path = folder / f"copy{SUFFIX}"
    try:
        with writing_scratch():
            Project(path, create=True).database.close()
            # The index of past work must not learn of a file that is about to be deleted.
            copy = Workspace(path, settings=workspace.settings.changed(remember_projects=False))
            try:
                builder = CopyBuilder(
                    workspace.project, workspace.tables, sharing, copy.project, lambda asked: _repeated(copy, asked)
                )
                manifest = builder.build(progress)
            finally:
                copy.close_files()
        yield path, manifest
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _repeated(copy: Workspace, asked: Outcome) -> Reply:
    if asked.plan:
        return copy.questions.run(asked.plan, asked.citations)
    assert asked.study
    return run_study(copy, asked.study)


def _locked(path: Path, passphrase: str) -> bytes:
    import pyrage

    if path.stat().st_size > MOST_LOCKED_BYTES:
        raise BadInput("A copy with a passphrase can be up to 2 GB. Leave out the rows or the documents.")
    return bytes(pyrage.passphrase.encrypt(path.read_bytes(), passphrase))


def unlock(path: Path, passphrase: str | None, out: Path) -> Path:
    import pyrage

    _check_free(out)
    if not passphrase:
        raise NeedsPassword(path, was_given=False)
    try:
        data = pyrage.passphrase.decrypt(path.read_bytes(), passphrase)
    except pyrage.DecryptError as error:
        raise NeedsPassword(path, was_given=True) from error
    with writing_output(out) as partial:
        partial.write_bytes(data)
    return out
