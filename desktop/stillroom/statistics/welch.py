"""Welch's comparison of means whose groups may differ in spread."""

from collections.abc import Sequence

import numpy as np

Figures = Sequence[float] | np.ndarray
"""One for each group."""


def welch_df(errors: Figures, counts: Figures) -> float:
    """Of the difference between two means with these standard errors."""
    squares = np.square(errors)
    return float(1 / ((squares / squares.sum()) ** 2 / np.subtract(counts, 1)).sum())


def welch_f(means: Figures, errors: Figures, counts: Figures) -> tuple[float, int, float]:
    """F, its df and its error df. No error may be zero."""
    groups = len(means)
    precisions = 1 / np.square(errors)
    shares = precisions / precisions.sum()
    wobble = ((1 - shares) ** 2 / np.subtract(counts, 1)).sum() / (groups**2 - 1)
    between = precisions @ np.subtract(means, shares @ means) ** 2 / (groups - 1)
    return float(between / (1 + 2 * (groups - 2) * wobble)), groups - 1, float(1 / (3 * wobble))
