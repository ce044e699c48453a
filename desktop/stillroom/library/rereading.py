"""Reading a document of format 1 again from its stored file. Its earlier text stays until the new one is whole."""

import tempfile
from pathlib import Path

from stillroom.core.disk import DiskFull
from stillroom.core.documents import Content, Document
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.documents.passages import cut_passages
from stillroom.documents.reading import UNLOCKED, read_document
from stillroom.documents.tabular import tables_in
from stillroom.project.damage import Damaged
from stillroom.project.project import Project

KEPT = "It could not be read again, so it stays as an earlier version of Stillroom read it."


def read_again(
    project: Project, document: Document, scratch: Path, progress: Progress
) -> tuple[Document, Content | None]:
    """The document as it should now be stored, with its new content if that is to be used. It stores nothing."""
    kept = document.changed(is_to_be_read_again=False, notes=[*document.notes, KEPT])
    try:
        (old,) = project.contents.of(document.id)
        with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            path = project.blobs.unpack(document.file, Path(folder, Path(document.name).name))
            read = read_document(path, scratch, None, progress)
    except (Damaged, DiskFull):  # It can be read another time, once the file is repaired or there is room.
        return document, None
    except BadInput:
        return kept, None
    # Citations name pages, so each must still be there and have text.
    if len(read.pages) != len(old.pages):
        return kept, None
    if any(before.text and not after.text for before, after in zip(old.pages, read.pages, strict=True)):
        return kept, None
    renewed = document.changed(
        is_to_be_read_again=False,
        tables=len(tables_in(read.pages)),
        notes=read.notes + [note for note in document.notes if note == UNLOCKED],
        encoder="",
        vectors="",
    )
    return renewed, old.changed(pages=read.pages, passages=cut_passages(read.pages))


def store_reading(project: Project, document: Document, content: Content | None) -> None:
    """All of it or none. The document may have been removed while it was read."""
    with project.transaction():
        if document.id not in project.documents.ids():
            return
        if content:
            project.blobs.delete(project.documents[document.id].vectors)
            project.contents.update(content.id, pages=content.pages, passages=content.passages)
            project.log(f"Read {document.name} again", f"document {document.id}")
        project.documents.update(document.id, **document.model_dump(exclude={"id"}))
