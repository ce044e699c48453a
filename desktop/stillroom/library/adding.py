"""Files and folders of any kind, sorted into tables and documents."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.formats import DOCUMENTS, OLD_OFFICE
from stillroom.core.progress import Progress
from stillroom.data.imports import Imports, OpenedFile
from stillroom.library.documents import Added, Documents
from stillroom.tables.reading.formats import is_table_file
from stillroom.tables.reading.reader import is_prose
from stillroom.tables.reading.snapshot import Snapshot
from stillroom.tables.records import ReadOptions


def add_files(
    imports: Imports,
    library: Documents,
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
    documents = dict.fromkeys(path for path in files if _is_document(path, options))
    added = library.add(list(documents), password, progress)
    for path in (path for path in files if path not in documents):
        try:
            progress(f"Opening {path.name}")
            file = imports.open(path, options, ahead.pop(path, None))
            if not (hold_back and hold_back(file)):
                added.tables += imports.add([file], progress=progress)
        except BadInput as error:
            problems.append(error)
    added.problems += problems
    return added


def _is_wanted(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    return (
        path.is_file() and not is_hidden and (is_table_file(path) or path.suffix.lower() in (*DOCUMENTS, *OLD_OFFICE))
    )


def _is_document(path: Path, options: ReadOptions) -> bool:
    if path.suffix.lower() == ".txt":
        return path.is_file() and not options.separator and is_prose(path)
    return path.suffix.lower() in (*DOCUMENTS, *OLD_OFFICE)
