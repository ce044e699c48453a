"""A linear model of groupings and covariates. It is fitted from each cell's sums, so rows cost little."""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from math import prod

import numpy as np
from scipy.linalg import helmert

from stillroom.core.errors import BadInput
from stillroom.core.wording import named, quoted
from stillroom.statistics.describing.summaries import ROUNDING
from stillroom.statistics.design import Estimates
from stillroom.statistics.sample import Variable

MOST_CELLS = 400
Term = tuple[int, ...]
"""The places of the groupings in a main effect or an interaction."""


class Cells:
    """Every combination of the groupings' levels, with the last grouping changing fastest."""

    def __init__(self, factors: list[Variable]) -> None:
        self.factors = factors
        self.shape = tuple(len(factor.levels) for factor in factors)
        self.size = prod(self.shape)
        if self.size > MOST_CELLS:
            raise BadInput(
                f"That takes up to {MOST_CELLS} combinations of groups, and "
                f"{named(factor.name for factor in factors)} make {self.size:,}."
            )
        self.of_rows = np.ravel_multi_index([factor.groups for factor in factors], self.shape)
        self.counts = np.bincount(self.of_rows, minlength=self.size)
        self.levels = self.levels_of(tuple(range(len(factors))))

    def levels_of(self, term: Term) -> list[tuple[str, ...]]:
        return list(product(*(self.factors[place].levels for place in term)))

    def name(self, term: Term) -> str:
        return " × ".join(self.factors[place].name for place in term)

    def terms(self, highest_order: int) -> list[Term]:
        places = range(len(self.factors))
        return [term for order in range(1, highest_order + 1) for term in combinations(places, order)]

    def others(self, term: Term) -> tuple[int, ...]:
        return tuple(place for place in range(len(self.factors)) if place not in term)

    def is_filled(self, term: Term, fewest: int) -> bool:
        return bool(self.counts.reshape(self.shape).sum(axis=self.others(term)).min() >= fewest)

    def coding(self, term: Term) -> np.ndarray:
        """A row for each cell. Its contrasts sum to zero, which is what makes the tests type III."""
        parts = [helmert(size).T if place in term else np.ones((size, 1)) for place, size in enumerate(self.shape)]
        return reduce(np.kron, parts)


@dataclass(frozen=True)
class TermTest:
    name: str
    squares: float
    df: int
    f: float


class Model:
    """With weights, its covariance is design-based."""

    def __init__(self, cells: Cells, terms: list[Term], covariates: list[Variable], weights: np.ndarray | None) -> None:
        self.cells = cells
        self.terms = terms
        self._is_weighted = weights is not None
        rows = len(cells.of_rows)
        self._weights = np.ones(rows) if weights is None else weights / weights.mean()
        blocks = [cells.coding(term) for term in [(), *terms]]
        self._coding = np.hstack(blocks)
        values = np.array([covariate.values for covariate in covariates]).reshape(-1, rows)
        self.covariate_means = values @ self._weights / rows
        self._covariate_scales = values.std(axis=1)
        self.covariates = (values - self.covariate_means[:, None]) / self._covariate_scales[:, None]
        widths = [block.shape[1] for block in blocks] + [1] * len(covariates)
        self._columns = np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])[1:]
        self._names = [cells.name(term) for term in terms] + [covariate.name for covariate in covariates]
        self._information = self._products(self._weights)
        self.error_df = rows - sum(widths)

    @property
    def can_be_fitted(self) -> bool:
        return self.error_df > 0 and _has_full_rank(self._information)

    def _by_cell(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self._coding.T @ np.bincount(self.cells.of_rows, values, self.cells.size))

    def _products(self, weights: np.ndarray) -> np.ndarray:
        """X'WX, without X."""
        cell_weights = np.bincount(self.cells.of_rows, weights, self.cells.size)
        weighted = self.covariates * weights
        crossed = np.array([self._by_cell(each) for each in weighted]).reshape(-1, self._coding.shape[1])
        return np.block(
            [[self._coding.T * cell_weights @ self._coding, crossed.T], [crossed, weighted @ self.covariates.T]]
        )

    def fit(self, outcome: Variable, sampled: int) -> None:
        self._outcome = outcome.name
        self._centre = np.average(outcome.values, weights=self._weights)
        centred = outcome.values - self._centre
        weighted = centred * self._weights
        self._inverse = np.linalg.inv(self._information)
        self._coefficients = self._inverse @ np.concatenate([self._by_cell(weighted), self.covariates @ weighted])
        of_cells, slopes = np.split(self._coefficients, [self._coding.shape[1]])
        self.residuals = centred - (self._coding @ of_cells)[self.cells.of_rows] - slopes @ self.covariates
        self.total_squares = float(weighted @ centred)
        self.error_squares = float(self._weights @ self.residuals**2)
        if self.error_squares < ROUNDING * self.total_squares:
            raise BadInput(
                f"{quoted(outcome.name)} follows exactly from {named(self._names)}, so there is no spread to test by."
            )
        if self._is_weighted:
            scatter = self._products((self._weights * self.residuals) ** 2) * sampled / (sampled - 1)
            self._covariance = self._inverse @ scatter @ self._inverse
        else:
            self._covariance = self._inverse * self.error_squares / self.error_df

    def tests(self) -> list[TermTest]:
        tests = []
        for name, columns in zip(self._names, self._columns, strict=True):
            values, block = self._coefficients[columns], np.ix_(columns, columns)
            if self._is_weighted and not _has_full_rank(self._covariance[block]):
                raise BadInput(
                    f"{quoted(self._outcome)} does not vary within several groups of {quoted(name)}, so a "
                    "design-based test cannot compare them. Merge those groups or leave them out."
                )
            squares = values @ np.linalg.solve(self._inverse[block], values)
            wald = values @ np.linalg.solve(self._covariance[block], values)
            tests.append(TermTest(name, max(squares, 0), len(columns), max(wald, 0) / len(columns)))
        return tests

    def marginal_means(self, term: Term) -> Estimates:
        """The other groupings' levels count equally, and the covariates are at their means."""
        width = self._coding.shape[1]
        grid = self._coding.reshape(*self.cells.shape, width).mean(axis=self.cells.others(term)).reshape(-1, width)
        covariance = grid @ self._covariance[:width, :width] @ grid.T
        return Estimates(self._centre + grid @ self._coefficients[:width], covariance)

    def slopes(self) -> Estimates:
        width, scales = self._coding.shape[1], self._covariate_scales
        covariance = self._covariance[width:, width:] / np.outer(scales, scales)
        return Estimates(self._coefficients[width:] / scales, covariance)


def _has_full_rank(products: np.ndarray) -> bool:
    sizes = np.linalg.eigvalsh(products)
    return bool(sizes[0] > 1e-12 * sizes[-1])
