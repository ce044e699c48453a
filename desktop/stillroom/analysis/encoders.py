"""Features learned from the outcome. `fit_transform` never lets a row see its own, or any of its unit's.

Given the rows' `things`, an encoder keeps no word or place that only a few of them have.
"""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KDTree
from sklearn.preprocessing import normalize

from stillroom.analysis.pooling import Things
from stillroom.analysis.task import SEED
from stillroom.core.errors import BadInput

MOST_OUTCOMES = 8
_vectors: dict[str, np.ndarray] = {}
_embedding = threading.Lock()


def _inner_folds(keys: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    hands = np.random.default_rng(SEED).permutation(keys.max() + 1)[keys] % count
    return ((hands != hand, hands == hand) for hand in np.unique(hands) if np.any(hands != hand))


def _commonest(outcome: np.ndarray) -> np.ndarray:
    """Keep the columns of the commonest classes, as one for each of many would swamp the other features."""
    return outcome[:, np.sort(np.argsort(-outcome.sum(axis=0), kind="stable")[:MOST_OUTCOMES])]


class CategoryMeans(BaseEstimator):
    """Each category's average outcome, drawn towards the overall one, and how common it is."""

    def fit_transform(
        self, labels: pd.Series, outcome: np.ndarray, units: np.ndarray, things: Things | None = None
    ) -> np.ndarray:
        outcome = _commonest(outcome)
        codes, levels = pd.factorize(labels)
        codes[codes < 0] = len(levels)  # Pooled categories stand for those never seen.
        self.levels_ = levels.tolist()
        self.table_ = self._table(codes, outcome)
        encoded = self.table_[codes]
        for learn, apply in _inner_folds(units, 10):
            encoded[apply] = self._table(codes[learn], outcome[learn])[codes[apply]]
        return encoded

    def _table(self, codes: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        size = len(self.levels_) + 1  # The last row is for a category never seen.
        counts = np.bincount(codes, minlength=size)
        means = [(np.bincount(codes, column, size) + 3 * column.mean()) / (counts + 3) for column in outcome.T]
        return np.column_stack([*means, counts / len(codes)])

    def transform(self, labels: pd.Series) -> np.ndarray:
        return self.table_[pd.Index(self.levels_, dtype="str").get_indexer(labels)]


class TextScores(BaseEstimator):
    """A linear model's reading of the words and pieces of words. They are kept as hashes."""

    def fit_transform(
        self, texts: pd.Series, outcome: np.ndarray, units: np.ndarray, things: Things | None = None
    ) -> np.ndarray:
        outcome = _commonest(outcome)
        counts = _ngrams(texts)
        documents = np.bincount(counts.indices, minlength=counts.shape[1])
        self.used_ = np.flatnonzero(things.common_columns(counts) if things else documents > 1).astype(np.int32)
        self.rarity_ = (1 + np.log(len(texts) / documents[self.used_])).astype(np.float32)
        self.weights_ = np.zeros((len(self.used_), outcome.shape[1]), np.float32)
        self.mean_ = outcome.mean(axis=0)
        scores = np.tile(self.mean_, (len(texts), 1))
        if len(self.used_):
            weighted = self._weighted(counts).astype(float)  # In 32 bits, the solver's result varies between processes.
            fitted = []
            for learn, apply in _inner_folds(units, 5):
                ridge = Ridge(alpha=0.7, solver="sparse_cg", tol=1e-2, fit_intercept=False)
                ridge.fit(weighted[learn], outcome[learn] - self.mean_)
                fitted.append(ridge.coef_.reshape(outcome.shape[1], -1).T)
                scores[apply] += weighted[apply] @ fitted[-1]
            self.weights_ = np.mean(fitted, axis=0).astype(np.float32)
        return scores.round(6)

    def _weighted(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return normalize(counts[:, self.used_].log1p().multiply(self.rarity_).tocsr())

    def transform(self, texts: pd.Series) -> np.ndarray:
        if not len(self.used_):
            return np.tile(self.mean_, (len(texts), 1))
        return self._weighted(_ngrams(texts)) @ self.weights_ + self.mean_


def _ngrams(texts: pd.Series) -> sparse.csr_matrix:
    """Counts of words and of their pieces. Each distinct word is cut up once, however often it occurs."""
    words = texts.reset_index(drop=True).str.slice(0, 5000).str.lower().str.split().explode().dropna()
    codes, distinct = pd.factorize(words)
    uses = sparse.csr_matrix((np.ones(len(codes), np.float32), (words.index, codes)), (len(texts), len(distinct) + 1))
    options = {"n_features": 2**18, "alternate_sign": False, "norm": None, "dtype": np.float32}
    pieces = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), **options).transform([*distinct, ""])
    return uses @ (pieces + HashingVectorizer(token_pattern=r"\w+", **options).transform([*distinct, ""]))


class MeaningScores(BaseEstimator):
    """A linear model's reading of the encoder's vectors, which are alike for texts that share no word."""

    def fit_transform(
        self, texts: pd.Series, outcome: np.ndarray, units: np.ndarray, things: Things | None = None
    ) -> np.ndarray:
        self.encoder_ = _embedder().name
        outcome = _commonest(outcome)
        vectors = self._vectors(texts)
        self.line_ = Ridge().fit(vectors, outcome)
        scores = np.zeros(outcome.shape)
        for learn, apply in _inner_folds(units, 5):
            scores[apply] = Ridge().fit(vectors[learn], outcome[learn]).predict(vectors[apply]).reshape(apply.sum(), -1)
        return scores

    def transform(self, texts: pd.Series) -> np.ndarray:
        return self.line_.predict(self._vectors(texts)).reshape(len(texts), -1)

    def _vectors(self, texts: pd.Series) -> np.ndarray:
        with _embedding:  # Folds share their texts, and would each work out the same vectors.
            if new := list(set(texts) - _vectors.keys()):
                _vectors.update(zip(new, _embedder(self.encoder_).vectors(new), strict=True))
        return np.array([_vectors[text] for text in texts])


def _embedder(name: str = "") -> Any:
    from stillroom.inference.encoders import embedder

    found = embedder()
    if not found or name not in ("", found.name):
        raise BadInput(
            f"This model reads text with an encoder that is not installed. Run: stillroom models install {name}"
        )
    return found


class NeighbourMeans(BaseEstimator):
    """The average outcome of the nearest places. It keeps the averages of groups of near rows."""

    GROUPS_AVERAGED = (1, 3, 10)
    FEWEST_IN_A_GROUP = 3

    def fit_transform(
        self, places: np.ndarray, outcome: np.ndarray, units: np.ndarray, things: Things | None = None
    ) -> np.ndarray:
        outcome = _commonest(outcome)
        known = np.isfinite(places).all(axis=1)
        size = things.enough_rows if things else self.FEWEST_IN_A_GROUP
        self.places_, self.outcome_ = self._grouped(places[known], outcome[known], size)
        encoded = np.full((len(places), len(self.GROUPS_AVERAGED) * outcome.shape[1]), np.nan)
        for learn, apply in _inner_folds(units, 10):
            groups = self._grouped(places[learn & known], outcome[learn & known], size)
            encoded[apply] = self._means(*groups, places[apply])
        return encoded

    def transform(self, places: np.ndarray) -> np.ndarray:
        return self._means(self.places_, self.outcome_, places)

    def _grouped(self, places: np.ndarray, outcome: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The leaves of a tree are the groups, each of at least `size` rows."""
        if len(places) < size:
            return places[:0], outcome[:0]
        _, order, nodes, _ = KDTree(places, size).get_arrays()
        starts = np.sort(nodes["idx_start"][nodes["is_leaf"] == 1])
        sizes = np.diff(starts, append=len(places))[:, None]
        return np.add.reduceat(places[order], starts) / sizes, np.add.reduceat(outcome[order], starts) / sizes

    def _means(self, known: np.ndarray, outcome: np.ndarray, places: np.ndarray) -> np.ndarray:
        means = np.full((len(places), len(self.GROUPS_AVERAGED) * outcome.shape[1]), np.nan)
        located = np.isfinite(places).all(axis=1)
        most = max(self.GROUPS_AVERAGED)
        if len(known) > most and located.any():
            nearest = outcome[KDTree(known).query(places[located], most, return_distance=False)]
            means[located] = np.hstack([nearest[:, :count].mean(axis=1) for count in self.GROUPS_AVERAGED])
        return means
