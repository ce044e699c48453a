"""Searching a project's documents. It imports FAISS and the encoders, so `Documents` keeps it behind a door."""

import threading
from collections.abc import Callable

import numpy as np

from stillroom.core.chats import Reply
from stillroom.core.documents import Document, Page
from stillroom.core.wording import find_name
from stillroom.documents.answers import Library, answer_from
from stillroom.documents.figures import Tables
from stillroom.documents.finding import found
from stillroom.documents.index import Hit, Index
from stillroom.documents.passages import Passage
from stillroom.inference.catalogue import best_installed
from stillroom.project.project import Project


class Search:
    def __init__(self, project: Project, passages_of: Callable[[Document], list[Passage]]) -> None:
        self._project = project
        self._passages_of = passages_of
        self._index: Index | None = None
        self._indexed: dict[int, str] = {}
        """The name of each document in the index, by its id."""
        self._tables: dict[int, Tables] = {}
        self._indexing = threading.RLock()

    def forget(self) -> None:
        """Drop the index. The next search builds it again."""
        with self._indexing:
            self._index = None
            self._tables = {}
            self._indexed = {}

    def index(self) -> Index:
        """Bring the index up to date and return it. Vectors from another encoder are never used."""
        with self._indexing:
            ids = self._project.documents.ids()
            encoder = best_installed("embedding")
            removed = self._indexed.keys() - set(ids)
            if not self._index or removed:
                self._index = Index()
                self._tables = {}
                self._indexed = {}
            index = self._index
            for id in ids:
                if self._indexed.get(id) in index.embedded:
                    continue
                document = self._project.documents[id]
                if id not in self._indexed:
                    index.add(document.name, self._passages_of(document))
                    self._indexed[id] = document.name
                if encoder and document.encoder == encoder.name:
                    vectors = np.frombuffer(self._project.blobs.read(document.vectors), "<f2")
                    index.add_vectors(document.name, vectors.reshape(len(index.places[document.name]), -1))
            return index

    def library(self, among: list[str] | None) -> Library:
        index = self.index()
        ids = {name: id for id, name in self._indexed.items()}
        read: dict[str, list[Page]] = {}

        def page_text(name: str, page: int) -> str:
            if name not in read:
                read[name] = self._project.contents.of(ids[name])[0].pages
            return read[name][page - 1].text

        def tables_of(name: str) -> Tables:
            if ids[name] not in self._tables:
                self._tables[ids[name]] = Tables(name, self._project.contents.of(ids[name])[0].pages)
            return self._tables[ids[name]]

        if not among:
            return Library(index, page_text, tables_of)
        return Library(index, page_text, tables_of, [find_name(name, list(ids), "document") for name in among])

    def found(self, query: str, limit: int, among: list[str] | None) -> list[Hit]:
        return found(self.library(among), query, limit)

    def answer(self, question: str, among: list[str] | None) -> tuple[Reply, list[Passage]]:
        reply, hits = answer_from(self.library(among), question)
        return reply, [hit.passage for hit in hits]
