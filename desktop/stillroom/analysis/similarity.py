"""A kernel model that first learns which columns make two rows alike, as a recursive feature machine does."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from stillroom.analysis.task import SEED

STUDIED_ROWS = 1000
MOST_LANDMARKS = 800
ROWS_TO_A_LANDMARK = 4
REACH = 3
"""Likeness falls by a factor of e over so many times the average distance."""


class Similarity(BaseEstimator):
    """It keeps landmarks, each the average of several rows.

    `power` is how sharply it favours the columns that matter. With `mixes`, it also learns sums of columns.
    """

    def __init__(self, power: float, mixes: bool) -> None:
        self.power = power
        self.mixes = mixes

    def fit(
        self, inputs: np.ndarray, outcome: np.ndarray, may_stop: Callable[[], object] = bool, fewest_rows: int = 1
    ) -> "Similarity":
        """`outcome` has a column for each class, or one for the number. `may_stop` is called often, and may raise."""
        order = np.random.default_rng(SEED).permutation(len(inputs))
        self.centre_ = inputs.mean(axis=0)
        self.mean_ = outcome.mean(axis=0)
        inputs = inputs - self.centre_
        swings = outcome - self.mean_
        studied = order[:STUDIED_ROWS]
        self.view_, penalty = self._learn_view(inputs[studied], swings[studied], may_stop)
        may_stop()
        points = inputs @ self.view_
        self.landmarks_ = _averages(points[order], max(ROWS_TO_A_LANDMARK, fewest_rows, len(points) // MOST_LANDMARKS))
        among = np.exp(-_distances(self.landmarks_, self.landmarks_))
        basis = _inverse_root(among + np.float32(1e-4) * np.eye(len(among), dtype=np.float32)).T
        features = np.exp(-_distances(points, self.landmarks_)) @ basis
        root = _inverse_root(features.T @ features + np.float32(penalty) * np.eye(len(among), dtype=np.float32))
        weights = root.T @ (root @ (features.T @ swings))
        self.weights_ = basis @ weights
        if outcome.shape[1] > 1:  # Scores become probabilities by how each row would score without itself.
            leverage = np.square(features @ root.T).sum(axis=1, keepdims=True).clip(max=0.999)
            unseen = outcome - (swings - features @ weights) / (1 - leverage)
            self.link_ = LogisticRegression(C=10).fit(np.arcsinh(10 * unseen), outcome.argmax(axis=1))
        return self

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        points = (inputs - self.centre_) @ self.view_
        scores = np.exp(-_distances(points, self.landmarks_)) @ self.weights_ + self.mean_
        if scores.shape[1] == 1:
            return scores
        chances = np.zeros(scores.shape)  # A very rare class may be absent from a fold.
        chances[:, self.link_.classes_] = self.link_.predict_proba(np.arcsinh(10 * scores))
        return chances

    def _learn_view(
        self, inputs: np.ndarray, outcome: np.ndarray, may_stop: Callable[[], object]
    ) -> tuple[np.ndarray, float]:
        """Fit, stretch the directions in which the fit changes most, and fit again while that helps."""
        view = np.eye(inputs.shape[1], dtype=np.float32)
        penalties = [0.003, 0.03, 0.3]
        best = np.inf
        for _ in range(4):
            may_stop()
            distances = _distances(inputs @ view, inputs @ view)
            unit = np.float32(REACH * distances.mean() or 1)
            view = view / unit
            distances = distances / unit
            alike = np.exp(-distances)
            points = inputs @ view
            error, penalty, weights = min((_ridge(alike, outcome, p) for p in penalties), key=lambda fit: fit[0])
            if error >= best:
                break
            best = error
            chosen = (view, penalty)
            penalties = [max(penalty / 3, 0.002), penalty * 2]
            pull = np.where(distances > 0.002, alike / np.maximum(distances, 0.002), 0)
            columns = weights.T[: 1 if weights.shape[1] == 2 else 8, :, None]
            slopes = np.vstack([pull @ (each * points) - (pull @ each) * points for each in columns]) @ view.T
            change = slopes.T @ slopes / (np.square(slopes).sum() or 1)
            sizes, directions = np.linalg.eigh(change) if self.mixes else (np.diag(change), np.eye(len(change)))
            view = (directions * sizes.clip(0) ** self.power)[:, np.argsort(sizes)[-100:]].astype(np.float32)
        return chosen


def _distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Measure each row's distance to each other, in 32 bits and in place, which is much quicker than SciPy."""
    squares = rows @ (-2 * others.T)
    squares += np.square(rows).sum(axis=1, keepdims=True)
    squares += np.square(others).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    return lapack.dtrtri(np.linalg.cholesky(matrix.astype(float)), lower=1)[0].astype(np.float32)


def _ridge(alike: np.ndarray, outcome: np.ndarray, penalty: float) -> tuple[float, float, np.ndarray]:
    """The error with each row left out in turn, the penalty and the weights."""
    root = _inverse_root(alike + np.diag(1 + penalty - np.diag(alike)))
    weights = root.T @ (root @ outcome)
    return float(np.square(weights / np.square(root).sum(axis=0)[:, None]).mean()), penalty, weights


def _averages(points: np.ndarray, size: int) -> np.ndarray:
    """The centres of groups of at least `size` near points, found by halving along the widest direction."""
    if len(points) < 2 * size:
        return points.mean(axis=0, keepdims=True)
    far = points[np.square(points - points[0]).sum(axis=1).argmax()]
    other = points[np.square(points - far).sum(axis=1).argmax()]
    halves = np.split(points[np.argsort(points @ (far - other))], [len(points) // size // 2 * size])
    return np.vstack([_averages(half, size) for half in halves])
