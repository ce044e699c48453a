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
from stillroom.documents.passages import Passage, cut_passages
from stillroom.documents.reading import read_document, snapshot_of
from stillroom.documents.tabular import Found, descriptions_in, tables_in
from stillroom.inference.catalogue import best_installed
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.tables.records import ReadOptions

if TYPE_CHECKING:
    from stillroom.data.imports import Imports
    from stillroom.documents.answers import Library
    from stillroom.documents.index import Index

STORED_AT_ONCE, EMBEDDED_AT_ONCE = 200, 64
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
        self._index: Index | None = None
        self._indexed: dict[int, str] = {}
        self._described: dict[tuple[int, int], dict[str, str]] = {}
        self._indexing = threading.RLock()
        self._embedding = threading.Lock()

    def forget(self) -> None:
        """Drop what was kept in memory, after a removal."""
        with self._indexing:
            self._index, self._indexed, self._described = None, {}, {}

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
        project, stored = self._project, []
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
        """Gives vectors to each document that has none from this computer's encoder."""
        from stillroom.inference.encoders import embedder

        project = self._project
        if project.is_read_only or not project.documents.ids() or not (encoder := embedder()):
            return
        with self._embedding:
            wanting = [document for document in project.documents.all() if document.encoder != encoder.name]
            done, pages = 0.0, sum(document.pages for document in wanting)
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
                        project.blobs.publish(blob := project.blobs.put(io.BytesIO(b"".join(parts[document.id]))))
                        project.documents.update(document.id, encoder=encoder.name, vectors=blob)

    def index(self) -> Index:
        """Brought up to date. Vectors from another encoder are never used."""
        import numpy as np

        from stillroom.documents.index import Index

        with self._indexing:
            ids = self._project.documents.ids()
            ours = best_installed("embedding")
            if not self._index or self._indexed.keys() - set(ids):
                self._index, self._indexed = Index(), {}
            index = self._index
            for document in (self._project.documents[id] for id in ids if self._indexed.get(id) not in index.embedded):
                if document.id not in self._indexed:
                    index.add(document.name, self.passages(document))
                    self._indexed[document.id] = document.name
                if ours and document.encoder == ours.name:
                    vectors = np.frombuffer(self._project.blobs.read(document.vectors), "<f2")
                    index.add_vectors(document.name, vectors.reshape(len(index.places[document.name]), -1))
            return index

    def library(self, among: list[str] | None = None) -> Library:
        from stillroom.documents.answers import Library

        index, read = self.index(), dict[str, list[Page]]()
        ids = {name: id for id, name in self._indexed.items()}

        def page_text(name: str, page: int) -> str:
            if name not in read:
                read[name] = self._project.contents.of(ids[name])[0].pages
            return read[name][page - 1].text

        return Library(index, page_text, (among and [find_name(name, list(ids), "document") for name in among]) or None)

    def answer(self, question: str, among: list[str] | None = None) -> tuple[Reply, list[Passage]]:
        """With no language model. It also gives the passages that were found."""
        from stillroom.documents.answers import answer_from

        reply, hits = answer_from(self.library(among), question)
        return reply, [hit.passage for hit in hits]

    def sheets(self, document: Document) -> Any:
        """For a PDF or a picture."""
        from stillroom.documents.sheets import open_sheets

        path = (
            self._scratch / f"{document.file.encode().hex()}{'.pdf' if document.name.lower().endswith('.pdf') else ''}"
        )
        return open_sheets(path if path.exists() else self._project.blobs.unpack(document.file, path))

    def add_table(self, document: Document, found: Found, progress: Progress | None = None) -> Dataset:
        name = file_name(Path(document.name).stem)
        path = Path(tempfile.mkdtemp(dir=self._scratch)) / f"{name} page {found.page}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(found.grid)
        return self._imports().add(
            [path], ReadOptions(encoding="utf-8", separator=","), progress, Provenance(documents=[document.id])
        )[0]

    def descriptions(self, version: Version) -> dict[str, str]:
        """Of its columns, from any data dictionary among the documents."""
        found: dict[str, str] = {}
        for id in self._project.documents.ids():
            if (id, version.id) not in self._described:
                document = self._project.documents[id]
                pages = self.pages(document) if document.pages <= LONGEST_DICTIONARY else []
                self._described[id, version.id] = descriptions_in(pages, version.names)
            found |= self._described[id, version.id]
        return found


def _runs(documents: list[Document], pages: int) -> list[list[Document]]:
    """Each of about so many pages, so that short documents share a transaction."""
    runs: list[list[Document]] = []
    for document in documents:
        if not runs or sum(each.pages for each in runs[-1]) >= pages:
            runs.append([])
        runs[-1].append(document)
    return runs
