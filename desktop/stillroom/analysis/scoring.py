"""Scores of predictions, which are a column of probabilities for each class or one column of numbers."""

import numpy as np
from scipy.special import softmax
from scipy.stats import rankdata

from stillroom.analysis.task import Task

RARE = 0.15


def score(measure: str, truth: np.ndarray, predicted: np.ndarray, threshold: float = 0.5) -> float:
    """Written out, as scikit-learn's checks would take longer than the sums in a bootstrap or a blend."""
    if measure in ("r2", "rmse", "mae"):
        errors = predicted[:, 0] - truth
        squared = np.mean(errors**2)
        return float(
            {"r2": 1 - squared / (truth.var() or np.inf), "rmse": squared**0.5, "mae": np.abs(errors).mean()}[measure]
        )
    if measure == "auc":
        found = np.sum(truth == 1)
        others = np.sum(truth == 0)
        wins = rankdata(predicted[:, 1])[truth == 1].sum() - found * (found + 1) / 2
        return float(wins / (found * others)) if found and others else 0.5
    if measure == "log_loss":
        return float(-np.log(np.clip(predicted[np.arange(len(truth)), truth], 1e-7, 1)).mean())
    right = decide(predicted, threshold) == truth
    if measure == "accuracy":
        return float(right.mean())
    sizes = np.bincount(truth)
    return float(np.mean(np.bincount(truth, right)[sizes > 0] / sizes[sizes > 0]))


def loss(task: Task, truth: np.ndarray, predicted: np.ndarray) -> float:
    """A smooth stand-in for the task's measure, which makes steadier choices. Lower is better."""
    if task.classes:
        return score("log_loss", truth, predicted)
    return score("mae" if task.measure == "mae" else "rmse", truth, predicted)


def row_losses(task: Task, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    if task.classes:
        return -np.log(np.clip(predicted[np.arange(len(truth)), truth], 1e-7, 1))
    return np.abs(predicted[:, 0] - truth) ** (1 if task.measure == "mae" else 2)


def decide(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    return (
        (probabilities[:, 1] > threshold).astype(int) if probabilities.shape[1] == 2 else probabilities.argmax(axis=1)
    )


def choose_threshold(task: Task, truth: np.ndarray, predicted: np.ndarray) -> float:
    """A half, unless the measure or a rare outcome calls for less: at a half, a rare one is never predicted."""
    if task.miss_cost:
        return 1 / (1 + task.miss_cost)
    if task.problem != "binary" or task.measure == "accuracy":
        return 0.5
    if task.measure == "balanced_accuracy":
        return float(truth.mean())
    if truth.mean() > RARE:
        return 0.5
    order = np.argsort(-predicted[:, 1])
    f1 = np.cumsum(truth[order]) / (np.arange(1, len(truth) + 1) + truth.sum())
    return float(min(predicted[order[f1.argmax()], 1], 0.5))


def naive(task: Task, truth: np.ndarray, rows: int) -> np.ndarray:
    """The same prediction for every row: the classes' shares, or the average."""
    usual = [np.median(truth)] if task.measure == "mae" else task.as_matrix(truth).mean(axis=0)
    return np.tile(usual, (rows, 1))


def skill(task: Task, standard_score: float) -> float:
    """AUC, balanced accuracy or R² on one scale: 0 for guessing and 1 for perfect."""
    chance = 1 / task.outputs if task.classes else 0
    return max((standard_score - chance) / (1 - chance), 0)


def poolable(predicted: np.ndarray) -> np.ndarray:
    """Predictions in the form that is averaged: the logarithms of probabilities, or numbers as they are."""
    return np.log(predicted + 1e-5) if predicted.shape[1] > 1 else predicted


def pooled(average: np.ndarray, sharpness: float = 1) -> np.ndarray:
    """Back from that form. `sharpness` calibrates probabilities: above 1 it makes them surer."""
    return softmax(sharpness * average.astype(float), axis=1) if average.shape[1] > 1 else average.astype(float)
