"""A project's documents: adding, indexing and showing them. These calls block."""

from __future__ import annotations

import csv
import io
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stillroom.core.chats import Reply
from stillroom.core.documents import Content, Document, Page
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.core.progress import Progress
from stillroom.core.provenance import Provenance
from stillroom.core.wording import file_name, find_name, unused_name
from stillroom.documents.mail_threads import from_an_earlier_message, weighed_against
from stillroom.documents.passages import Passage, cut_passages
from stillroom.documents.reading import read_document, snapshot_of
from stillroom.documents.tabular import Found, descriptions_in, tables_in
from stillroom.library.rereading import read_again, store_reading
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.tables.records import ReadOptions

if TYPE_CHECKING:
    from stillroom.data.imports import Imports
    from stillroom.documents.answers import Library
    from stillroom.documents.index import Hit, Index
    from stillroom.library.search import Search

STORED_AT_ONCE = 200
EMBEDDED_AT_ONCE = 64
LONGEST_DICTIONARY = 100


@dataclass
class Added:
    tables: list[Dataset] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    problems: list[BadInput] = field(default_factory=list)


class Documents:
    def __init__(self, project: Project, scratch: Path, imports: Door[Imports]) -> None:
        self._project = project
        self._scratch = scratch
        self._imports = imports
        self._search = Door(self._build_search)
        self._described: dict[tuple[int, int], dict[str, str]] = {}
        self._embedding = threading.Lock()
        self._renewing = threading.RLock()
        """Keeps a search from seeing the passages of one reading with the vectors of another."""

    def forget(self) -> None:
        """Drop what was kept in memory, after a removal."""
        if self._search.built:
            self._search.built.forget()
        self._described = {}

    def named(self, name: str) -> Document:
        documents = {document.name: document for document in self._project.documents.all()}
        return documents[find_name(name, list(documents), "document")]

    def pages(self, document: Document) -> list[Page]:
        return self._project.contents.of(document.id)[0].pages

    def passages(self, document: Document) -> list[Passage]:
        (content,) = self._project.contents.of(document.id)
        pages = content.pages
        return [
            Passage(document.name, n, heading, pages[n - 1].text[a:b], pages[n - 1].scanned)
            for n, a, b, heading in content.passages
        ]

    def add(self, paths: list[Path], password: str | None, progress: Progress) -> Added:
        """A bad file is reported and the rest go in. They can be searched by keyword at once; `embed` does the rest."""
        project = self._project
        added = Added()
        waiting: list[tuple[Document, list[Page]]] = []
        known = {document.sha256: document for document in project.documents.all()}
        names = {document.name.casefold() for document in known.values()}
        try:
            for number, path in enumerate(paths):
                progress(f"Reading {path.name}", number / len(paths) if number else None)
                snapshot = None
                try:
                    snapshot = snapshot_of(path, self._scratch)
                    sha256 = snapshot.sha256
                    if same := known.get(sha256):
                        added.documents += [same.changed(notes=[f"{path.name} is already here, and is stored once."])]
                        continue
                    read = read_document(snapshot.path, self._scratch, password, progress)
                    file = project.blobs.put_file(read.shown) if read.shown else ""
                except NeedsPassword:  # It names the copy, and the window needs the file itself to try again.
                    added.problems.append(NeedsPassword(path, bool(password)))
                    continue
                except BadInput as error:
                    added.problems.append(error)
                    continue
                finally:
                    if snapshot:
                        snapshot.discard()
                name = path.name
                while name.casefold() in names:
                    name = unused_name(path.stem, (Path(other).stem for other in names)) + path.suffix
                names.add(name.casefold())
                known[sha256] = Document(
                    name=name,
                    sha256=sha256,
                    pages=len(read.pages),
                    tables=len(tables_in(read.pages)),
                    notes=read.notes,
                    file=file,
                )
                waiting.append((known[sha256], read.pages))
                if file or len(waiting) == STORED_AT_ONCE:
                    added.documents += self._store(waiting)
        finally:
            added.documents += self._store(waiting)
        return added

    def _store(self, waiting: list[tuple[Document, list[Page]]]) -> list[Document]:
        project = self._project
        stored = []
        contents = [(document, pages, cut_passages(pages)) for document, pages in waiting]
        waiting.clear()
        with project.transaction():
            for document, pages, passages in contents:
                stored.append(project.documents.add(document))
                project.contents.add(Content(document=stored[-1].id, pages=pages, passages=passages))
                project.blobs.publish(document.file)
                project.log(f"Added {document.name}", f"document {stored[-1].id}")
        return stored

    def embed(self, progress: Progress) -> None:
        """Gives vectors to each document that has none from this computer's encoder, after any new reading."""
        from stillroom.inference.encoders import embedder

        project = self._project
        if project.is_read_only or not project.documents.ids():
            return
        self._read_again(progress)
        encoder = embedder()
        if not encoder:
            return
        with self._embedding:
            wanting = [document for document in project.documents.all() if document.encoder != encoder.name]
            done = 0.0
            pages = sum(document.pages for document in wanting)
            for some in _runs(wanting, EMBEDDED_AT_ONCE):
                texts = [(document, passage.with_heading) for document in some for passage in self.passages(document)]
                parts: dict[int, list[bytes]] = {document.id: [] for document in some}
                for start in range(0, len(texts), EMBEDDED_AT_ONCE):
                    progress("Indexing by meaning", (done + sum(d.pages for d in some) * start / len(texts)) / pages)
                    batch = texts[start : start + EMBEDDED_AT_ONCE]
                    for (document, _), vector in zip(batch, encoder.vectors(text for _, text in batch), strict=True):
                        parts[document.id].append(vector.astype("<f2").tobytes())
                done += sum(document.pages for document in some)
                with project.transaction():
                    remaining = set(project.documents.ids())
                    for document in (document for document in some if document.id in remaining):
                        project.blobs.delete(document.vectors)
                        blob = project.blobs.put(io.BytesIO(b"".join(parts[document.id])))
                        project.blobs.publish(blob)
                        project.documents.update(document.id, encoder=encoder.name, vectors=blob)

    def _read_again(self, progress: Progress) -> None:
        project = self._project
        with self._embedding:
            for document in (document for document in project.documents.all() if document.is_to_be_read_again):
                progress(f"Reading {document.name} again")
                renewed, content = read_again(project, document, self._scratch, progress)
                if renewed != document:
                    with self._renewing:
                        store_reading(project, renewed, content)
                        self.forget()

    def index(self) -> Index:
        """Return the search index, brought up to date."""
        with self._renewing:
            return self._search().index()

    def library(self, among: list[str] | None = None) -> Library:
        """Return what answers are drawn from: all the documents, or only those named in `among`."""
        with self._renewing:
            return self._search().library(among)

    def search(self, query: str, limit: int, among: list[str] | None = None) -> list[Hit]:
        with self._renewing:
            return self._search().found(query, limit, among)

    def answer(self, question: str, among: list[str] | None = None) -> tuple[Reply, list[Passage]]:
        """Answer with no language model. Returns the reply and the passages that were found."""
        with self._renewing:
            reply, passages = self._search().answer(question, among)
        return self.with_later_words(reply), passages

    def with_later_words(self, reply: Reply) -> Reply:
        """An answer from an earlier message of a thread is in doubt if the newest one speaks of the same thing."""
        if not (earlier := from_an_earlier_message(reply)):
            return reply
        return weighed_against(reply, earlier, self.pages(self.named(earlier.document))[0])

    def _build_search(self) -> Search:
        from stillroom.library.search import Search

        return Search(self._project, self.passages)

    def sheets(self, document: Document) -> Any:
        """Open a PDF or a picture, so that its pages can be shown as they look."""
        from stillroom.documents.sheets import open_sheets

        suffix = ".pdf" if document.name.lower().endswith(".pdf") else ""
        path = self._scratch / f"{document.file.encode().hex()}{suffix}"
        if not path.exists():
            path = self._project.blobs.unpack(document.file, path)
        return open_sheets(path)

    def add_table(self, document: Document, found: Found, progress: Progress | None = None) -> Dataset:
        name = file_name(Path(document.name).stem)
        path = Path(tempfile.mkdtemp(dir=self._scratch)) / f"{name} page {found.page}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(found.grid)
        return self._imports().add(
            [path], ReadOptions(encoding="utf-8", separator=","), progress, Provenance(documents=[document.id])
        )[0]

    def descriptions(self, version: Version) -> dict[str, str]:
        """Describe the version's columns from any data dictionary among the documents."""
        found: dict[str, str] = {}
        for id in self._project.documents.ids():
            if (id, version.id) not in self._described:
                document = self._project.documents[id]
                pages = self.pages(document) if document.pages <= LONGEST_DICTIONARY else []
                self._described[id, version.id] = descriptions_in(pages, version.names)
            found |= self._described[id, version.id]
        return found


def _runs(documents: list[Document], pages: int) -> list[list[Document]]:
    """Group the documents into runs of about `pages` pages, so that short ones share a transaction."""
    runs: list[list[Document]] = []
    for document in documents:
        if not runs or sum(each.pages for each in runs[-1]) >= pages:
            runs.append([])
        runs[-1].append(document)
    return runs
