"""Search by keyword and by meaning. The index lives in memory, and is built from stored passages and vectors."""

import heapq
import math
import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath
from typing import Any

import faiss
import numpy as np

from stillroom.core.documents import CELL_GAP
from stillroom.core.english import stems_of, telling_words
from stillroom.documents.layout import UNSPACED
from stillroom.documents.paraphrases import other_words, reworded
from stillroom.documents.passages import Passage
from stillroom.inference.encoders import embedder, reranker

CANDIDATES = 60
RERANKED = 12
MOST_QUERY_WORDS = 80
OTHER_WORD = 0.7
"""What a synonym counts for, beside the query's own word."""
FEW = 20
"""Passages added to the count, so that words in a short document still differ in rarity."""
OPENING = 600
LONGEST_TITLE = 160
NO_TITLE = re.compile(rf"{re.escape(CELL_GAP)}| [a-z]+ .*[.!?]$")
"""A table's row, or a sentence."""
MEANING = 1.5
JUDGEMENT = 0.12
"""The weights of the cosine and of the reranker's log odds, beside a keyword score whose best is 1."""


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    relevance: float | None = None
    """The reranker's log odds that it answers the query."""


def _spaced(text: str) -> str:
    """Chinese and Japanese have no spaces, so each character counts as a word. FY2021 is found by 2021."""
    return re.sub(r"(?<=[^\W\d]{2})(?=\d{4}\b)", " ", text if text.isascii() else UNSPACED.sub(r" \g<0> ", text))


def title_of(document: str, passages: list[Passage]) -> str:
    """A document's file name and the short lines that open it, which say what it is about."""
    lines = "\n".join(passage.text for passage in passages[:4] if passage.page == passages[0].page)[:OPENING]
    short = takewhile(lambda line: len(line) < LONGEST_TITLE, lines.split("\n"))
    return "\n".join([PurePath(document).stem, *(line for line in short if not NO_TITLE.search(line))])


class Index:
    """Any thread may call it."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.places: dict[str, range] = {}
        self.embedded: set[str] = set()
        self.titles: dict[str, str] = {}
        self.titled: dict[str, set[str]] = {}
        """The documents that have each stem in their title."""
        self._lock = threading.Lock()
        self._words = sqlite3.connect(":memory:", check_same_thread=False)
        tokens = "porter unicode61 remove_diacritics 2"
        self._words.execute(f"CREATE VIRTUAL TABLE words USING fts5(text, name, content='', tokenize='{tokens}')")
        self._vectors: Any = None

    def add(self, document: str, passages: list[Passage]) -> None:
        with self._lock:
            places = self.places[document] = range(len(self.passages), len(self.passages) + len(passages))
            self.passages += passages
            self.titles[document] = title_of(document, passages)
            for word in stems_of(self.titles[document]):
                self.titled.setdefault(word, set()).add(document)
            rows = (
                (n, _spaced(p.with_heading), PurePath(document).stem) for n, p in zip(places, passages, strict=True)
            )
            self._words.executemany("INSERT INTO words (rowid, text, name) VALUES (?, ?, ?)", rows)

    def add_vectors(self, document: str, vectors: np.ndarray) -> None:
        with self._lock:
            self._vectors = self._vectors or faiss.IndexIDMap2(faiss.IndexFlatIP(vectors.shape[1]))
            self._vectors.add_with_ids(vectors.astype(np.float32), np.array(self.places[document]))
            self.embedded.add(document)

    def holding(self, word: str) -> list[Passage]:
        """The passages that use a word, in any of its forms."""
        with self._lock:
            rows = self._words.execute("SELECT rowid FROM words WHERE words MATCH ?", (f'text: "{word}"',))
            return [self.passages[place] for (place,) in rows]

    def rarity(self, word: str, among: Collection[str] | None) -> float:
        """How well a word tells passages apart, from 0 for one in them all to 1 for one in none."""
        names = set(self.places if among is None else among)
        count = sum(len(self.places.get(name, ())) for name in names) + FEW
        using = sum(passage.document in names for passage in self.holding(word))
        return 1 - math.log(using + 1) / math.log(count)

    def search(
        self, query: str, limit: int, among: Collection[str] | None = None, reranked: int = RERANKED
    ) -> list[Hit]:
        """Passages that have no vector yet are found by keyword alone."""
        encoder = embedder() if self._vectors else None
        meaning = encoder.vectors([query]) if encoder else None
        with self._lock:
            allowed = None if among is None else {place for name in among for place in self.places.get(name, ())}
            scores = self._by_keyword(query, max(limit, CANDIDATES), allowed)
            if meaning is not None:
                scores = self._with_meaning(scores, meaning, allowed)
        hits = [
            Hit(self.passages[n], scores[n]) for n in sorted(scores, key=lambda n: -scores[n])[: max(limit, reranked)]
        ]
        if hits and reranked and (judge := reranker()):
            texts = [hit.passage.with_heading for hit in hits[:reranked]]
            odds = judge.scores_of((reworded(query, text), text) for text in texts)
            judged = [
                Hit(h.passage, h.score + JUDGEMENT * float(o - odds.min()), float(o))
                for h, o in zip(hits, odds, strict=False)
            ]
            hits[:reranked] = sorted(judged, key=lambda hit: -hit.score)
        return hits[:limit]

    def _by_keyword(self, query: str, most: int, allowed: set[int] | None) -> dict[int, float]:
        """A passage scores for each word of the query, or for the best of the words that can stand for it."""
        words = list(dict.fromkeys(telling_words(_spaced(query)) or re.findall(r"\w+", query)))[:MOST_QUERY_WORDS]
        others = other_words(query)
        scores: defaultdict[int, float] = defaultdict(float)
        for word in words:
            best = self._matching(word)
            for other in others.get(word, ()):
                for place, score in self._matching(other).items():
                    best[place] = max(best.get(place, 0), OTHER_WORD * score)
            for place, score in best.items():
                scores[place] += score
        found = heapq.nlargest(
            most, (place for place in scores if allowed is None or place in allowed), scores.__getitem__
        )
        return {place: scores[place] / scores[found[0]] for place in found}

    def _matching(self, phrase: str) -> dict[int, float]:
        return dict(
            self._words.execute("SELECT rowid, -bm25(words, 1, 0.5) FROM words WHERE words MATCH ?", (f'"{phrase}"',))
        )

    def _with_meaning(
        self, scores: dict[int, float], meaning: np.ndarray, allowed: set[int] | None
    ) -> dict[int, float]:
        limits = faiss.SearchParameters()
        if allowed is not None:
            limits.sel = scope = faiss.IDSelectorBatch(np.array(list(allowed), np.int64))  # noqa: F841 (keeps it alive)
        nearest = self._vectors.search(meaning, CANDIDATES, params=limits)
        cosines = {
            int(place): float(cosine) for cosine, place in zip(nearest[0][0], nearest[1][0], strict=True) if place >= 0
        }
        usual = min(cosines.values(), default=0)
        weakest = min(scores.values()) * 0.8 if len(scores) >= CANDIDATES else 0
        for place in scores.keys() - cosines.keys():
            has_vector = self.passages[place].document in self.embedded
            cosines[place] = float(self._vectors.reconstruct(place) @ meaning[0]) if has_vector else usual
        return {place: scores.get(place, weakest) + MEANING * cosine for place, cosine in cosines.items()}
