"""Estimates from sampling weights, with linearised errors. Each row was sampled on its own, with replacement.

The arrays have no gaps. Where `sampled` is given, it is the number of rows before those with gaps were left out,
which makes the others a domain of the sample. It changes a variance by about one part in the number of rows.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Estimates:
    values: np.ndarray
    covariance: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.maximum(np.diag(self.covariance), 0))


def _correction(rows: int) -> float:
    return rows / max(rows - 1, 1)


def covariance_of_totals(contributions: np.ndarray, sampled: int | None = None) -> np.ndarray:
    """The covariance of the columns' sums. Each row is already multiplied by its weight."""
    rows = sampled or len(contributions)
    totals = contributions.sum(axis=0)
    return np.asarray(_correction(rows) * (contributions.T @ contributions - np.outer(totals, totals) / rows))


def sandwich(scores: np.ndarray, inverse_information: np.ndarray, sampled: int | None = None) -> np.ndarray:
    """The covariance of a model's coefficients. The scores, one row for each case, and the information are weighted."""
    return np.asarray(inverse_information @ covariance_of_totals(scores, sampled) @ inverse_information.T)


def means(values: np.ndarray, weights: np.ndarray, sampled: int | None = None) -> Estimates:
    """The mean of one column, or of each column of a matrix."""
    columns = values.reshape(len(values), -1)
    shares = weights / weights.sum()
    centres = shares @ columns
    return Estimates(centres, covariance_of_totals((columns - centres) * shares[:, None], sampled))


def group_means(values: np.ndarray, groups: np.ndarray, weights: np.ndarray, sampled: int | None = None) -> Estimates:
    """The mean in each group, as a domain. The groups are numbered from 0, and each has a row."""
    shares = weights / np.bincount(groups, weights)[groups]
    centres = np.bincount(groups, shares * values)
    squares = np.bincount(groups, (shares * (values - centres[groups])) ** 2)
    return Estimates(centres, np.diag(_correction(sampled or len(values)) * squares))


def proportions(places: np.ndarray, levels: int, weights: np.ndarray, sampled: int | None = None) -> Estimates:
    """The share of each of the levels, which are numbered from 0."""
    row_shares = weights / weights.sum()
    shares = np.bincount(places, row_shares, levels)
    squares = np.bincount(places, row_shares**2, levels)
    crossed = np.outer(squares, shares)
    products = np.diag(squares) - crossed - crossed.T + squares.sum() * np.outer(shares, shares)
    return Estimates(shares, _correction(sampled or len(places)) * products)


def variance(values: np.ndarray, weights: np.ndarray) -> float:
    """An estimate of the population's variance. With equal weights it is the usual one."""
    squares = (values - np.average(values, weights=weights)) ** 2
    return float(_correction(len(values)) * np.average(squares, weights=weights))


def quantiles(values: np.ndarray, weights: np.ndarray, shares: list[float]) -> np.ndarray:
    """For each share, the least value that has so much of the weight at or below it."""
    return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"))


def effective_size(weights: np.ndarray) -> float:
    """Kish's: how many rows of equal weight would give a mean as precise."""
    return float(weights.sum() ** 2 / (weights**2).sum())
