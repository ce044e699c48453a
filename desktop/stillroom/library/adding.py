"""Files and folders of any kind, sorted into tables and documents."""

import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.core.formats import DOCUMENTS, MAIL, OLD_OFFICE
from stillroom.core.progress import Progress
from stillroom.data.imports import Imports, OpenedFile
from stillroom.documents.mail import unpack_attachments
from stillroom.library.documents import Added, Documents
from stillroom.tables.reading.formats import is_table_file
from stillroom.tables.reading.reader import is_prose
from stillroom.tables.reading.snapshot import Snapshot
from stillroom.tables.records import ReadOptions


def add_files(
    imports: Imports,
    library: Documents,
    scratch: Path,
    paths: list[Path],
    ahead: dict[Path, Future[Snapshot]],
    options: ReadOptions | None = None,
    password: str | None = None,
    progress: Progress | None = None,
    hold_back: Callable[[OpenedFile], bool] | None = None,
) -> Added:
    """A bad file is among the problems, and keeps no other out. `hold_back` may claim a file of tables."""
    progress = progress or Progress()
    options = options or ReadOptions()
    files = []
    problems = []
    for path in paths:
        inside = [p for p in sorted(path.rglob("*")) if _is_wanted(p, path)] if path.is_dir() else [path]
        if not inside:
            problems.append(BadInput(f"The folder {path} holds no table or document."))
        files += inside
    attachments: set[Path] = set()
    for mail in [path for path in files if path.suffix.lower() == MAIL]:
        progress(f"Opening {mail.name}")
        try:
            attached = _attachments(mail, scratch)
        except BadInput as error:
            problems.append(error)
            files.remove(mail)
        else:
            files += attached
            attachments.update(attached)
    documents = dict.fromkeys(path for path in files if _is_document(path, options))
    added = library.add(list(documents), password, progress)
    for path in (path for path in files if path not in documents):
        try:
            progress(f"Opening {path.name}")
            file = imports.open(path, options, ahead.pop(path, None))
            if path in attachments or not (hold_back and hold_back(file)):
                added.tables += imports.add([file], progress=progress)
        except BadInput as error:
            problems.append(error)
    added.problems += problems
    # A locked attachment stays, so that the window can try it again with a password.
    locked = {problem.path for problem in added.problems if isinstance(problem, NeedsPassword)}
    for path in attachments - locked:
        path.unlink(missing_ok=True)
    return added


def _attachments(mail: Path, scratch: Path) -> list[Path]:
    with writing_scratch():
        folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        return unpack_attachments(mail, folder)
    except BadInput:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _is_wanted(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    return (
        path.is_file() and not is_hidden and (is_table_file(path) or path.suffix.lower() in (*DOCUMENTS, *OLD_OFFICE))
    )


def _is_document(path: Path, options: ReadOptions) -> bool:
    if path.suffix.lower() == ".txt":
        return path.is_file() and not options.separator and is_prose(path)
    return path.suffix.lower() in (*DOCUMENTS, *OLD_OFFICE)
