"""Fisher's exact test: the chance, given a table's totals, of a table that is no more likely than it."""

import numpy as np
from scipy import special, stats

MOST_TABLES = 200_000
DRAWS = 9_999
MOST_CELLS_DRAWN = 100
SEED = 0
TIE = 1e-7
"""Tables whose log chances differ by less are equally likely, but for rounding."""


def fisher(counts: np.ndarray, tables: int = 1) -> tuple[str, float] | None:
    """Its name and p-value, or None if it would take long. So many `tables` share the time. No total may be zero."""
    name = "Fisher’s exact test"
    if counts.shape == (2, 2):
        return name, float(stats.fisher_exact(counts).pvalue)
    own = -special.gammaln(counts + 1).sum() + TIE
    every = _every_table(counts, MOST_TABLES // tables)
    if every is not None:
        chances = special.softmax(every)
        return name, min(float(chances[every <= own].sum()), 1.0)
    if counts.size * tables > MOST_CELLS_DRAWN:
        return None
    drawn = stats.random_table.rvs(
        counts.sum(axis=1), counts.sum(axis=0), size=DRAWS, method="patefield", random_state=SEED
    )
    as_unlikely = int((-special.gammaln(drawn + 1).sum(axis=(1, 2)) <= own).sum())
    return f"{name}, from {DRAWS + 1:,} random tables", (as_unlikely + 1) / (DRAWS + 1)


def _every_table(counts: np.ndarray, most: int) -> np.ndarray | None:
    """The log chance, but for a constant, of each table with these totals. All are filled in together, cell by cell."""
    if counts.shape[0] > counts.shape[1]:
        counts = counts.T
    left_in_rows = counts.sum(axis=1)[None, :]
    chances = np.zeros(1)
    for total in counts.sum(axis=0)[:-1]:
        left = np.full(len(chances), total)
        for row in range(len(counts)):
            lowest = np.maximum(left - left_in_rows[:, row + 1 :].sum(axis=1), 0)
            choices = np.minimum(left_in_rows[:, row], left) - lowest + 1
            if choices.sum() > most:
                return None
            parents = np.repeat(np.arange(len(chances)), choices)
            cells = np.arange(len(parents)) + (lowest + choices - np.cumsum(choices))[parents]
            left_in_rows = left_in_rows[parents]
            left_in_rows[:, row] -= cells
            left = left[parents] - cells
            chances = chances[parents] - special.gammaln(cells + 1)
    return np.asarray(chances - special.gammaln(left_in_rows + 1).sum(axis=1))
