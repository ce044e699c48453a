"""A fitted model's coefficients, with their errors, intervals and tests."""

from dataclasses import dataclass, replace
from math import inf
from typing import Self

import numpy as np
from scipy import special

from stillroom.statistics.design import sandwich
from stillroom.statistics.relating.model import Model
from stillroom.statistics.terms import Column
from stillroom.statistics.wording import LEVEL

DESIGN_BASED = "Standard errors are design-based (linearised) for the sampling weights."
FULL_LEVERAGE = 1 - 1e-8
TRACE = 1e-12


@dataclass(frozen=True)
class Coefficient:
    value: float
    error: float
    df: float
    """Infinite for a z test."""

    @property
    def statistic(self) -> float:
        return self.value / self.error

    @property
    def p(self) -> float:
        return float(2 * special.stdtr(self.df, -abs(self.statistic)))

    @property
    def interval(self) -> tuple[float, float]:
        reach = self.error * float(special.stdtrit(self.df, 1 - LEVEL / 2))
        return self.value - reach, self.value + reach

    def times(self, amount: float) -> "Coefficient":
        return Coefficient(self.value * amount, self.error * amount, self.df)


@dataclass(frozen=True)
class Test:
    """A chi-square test where `error_df` is infinite, and otherwise an F test."""

    chi_square: float
    df: int
    error_df: float = inf

    @property
    def statistic(self) -> float:
        return self.chi_square if self.error_df == inf else self.chi_square / self.df

    @property
    def p(self) -> float:
        if self.error_df == inf:
            return float(special.chdtrc(self.df, self.statistic))
        return float(special.fdtrc(self.df, self.error_df, self.statistic))


@dataclass(frozen=True)
class Fit:
    columns: list[Column]
    values: np.ndarray
    covariance: np.ndarray
    df: float
    method: str = ""
    """A sentence on how the errors were found, unless in the usual way."""

    def df_of(self, contrasts: np.ndarray) -> float:
        return self.df

    def with_errors(self, covariance: np.ndarray, df: float, method: str) -> "Fit":
        """A trace of the usual errors stays, as a constant group's robust variance can round to below zero."""
        return Fit(self.columns, self.values, covariance + TRACE * self.covariance, df, method)

    def only(self, columns: list[Column]) -> Self:
        places = [self.columns.index(column) for column in columns]
        covariance = self.covariance[np.ix_(places, places)]
        return replace(self, columns=columns, values=self.values[places], covariance=covariance)

    @property
    def coefficients(self) -> dict[Column, Coefficient]:
        errors = np.sqrt(np.diag(self.covariance))
        picks = np.eye(len(self.columns))
        return {
            column: Coefficient(float(self.values[place]), float(errors[place]), self.df_of(picks[[place]]))
            for place, column in enumerate(self.columns)
        }

    @property
    def whole_test(self) -> Test | None:
        """Of all the predictors at once."""
        places = [place for place, column in enumerate(self.columns) if column.parts]
        return self._test(places, []) if places else None

    @property
    def term_tests(self) -> dict[str, Test]:
        """Type II: each term after all those that do not hold it, so that no reference level changes the result."""
        variables = [variables_of(column) for column in self.columns]
        terms = {column.term: variables_of(column) for column in self.columns if column.parts}
        return {
            term: self._test(
                [place for place, others in enumerate(variables) if others == own],
                [place for place, others in enumerate(variables) if others > own],
            )
            for term, own in terms.items()
        }

    def _test(self, places: list[int], ignored: list[int]) -> Test:
        """Wald's test of some coefficients, as they would be if the ignored ones were zero."""
        errors = np.sqrt(np.diag(self.covariance))
        correlations = self.covariance / np.outer(errors, errors)
        contrasts = np.eye(len(errors))[places]
        shared = correlations[np.ix_(places, ignored)] @ np.linalg.pinv(correlations[np.ix_(ignored, ignored)])
        contrasts[:, ignored] = -shared
        sizes = contrasts @ (self.values / errors)
        chi_square = sizes @ np.linalg.pinv(contrasts @ correlations @ contrasts.T) @ sizes
        return Test(max(float(chi_square), 0), len(places), self.df_of(contrasts * errors[places, None] / errors))


def variables_of(column: Column) -> set[str]:
    return {part.variable for part in column.parts}


@dataclass(frozen=True)
class Working:
    """A linear, logistic or Poisson fit, row by row, as the weighted least squares that it ends in."""

    basis: np.ndarray
    linear: np.ndarray
    """The linear predictor."""
    residuals: np.ndarray
    """The outcome less its fitted mean."""
    variances: np.ndarray
    """The outcome's variance according to the model."""
    weights: np.ndarray
    slopes: np.ndarray
    """How fast the fitted mean rises with the linear predictor."""

    @property
    def inverse_information(self) -> np.ndarray:
        return np.linalg.inv(self.basis.T @ (self.basis * (self.weights * self.slopes)[:, None]))

    @property
    def leverages(self) -> np.ndarray:
        spreads = np.einsum("ij,ij->i", self.basis @ self.inverse_information, self.basis)
        return np.asarray(spreads * self.weights * self.slopes)


def robust_fit(
    model: Model, working: Working, fit: Fit, back: np.ndarray, rows: np.ndarray | slice = slice(None)
) -> Fit:
    """The same fit with design-based errors if it has weights, or else with HC3 errors if they were asked for."""
    if not (model.is_weighted or model.is_robust):
        return fit
    leverages, residuals, expected = working.leverages, working.residuals, np.sqrt(working.variances)
    if not model.is_weighted:
        residuals = residuals / (1 - np.minimum(leverages, FULL_LEVERAGE))
        # The few rows of a rare level may agree by chance, so they count as varying at least as the model expects.
        residuals = np.where(model.is_rare[rows], np.maximum(np.abs(residuals), expected), residuals)
    # A row that has a coefficient to itself is fitted exactly, which must not be taken for having no error.
    residuals = np.where(leverages < FULL_LEVERAGE, residuals, expected)
    scores = working.basis * (working.weights * residuals)[:, None]
    bread = back @ working.inverse_information
    if model.is_weighted:
        covariance = sandwich(scores, bread, model.sample.rows + model.sample.left_out)
        return fit.with_errors(covariance, model.error_df, DESIGN_BASED)
    return fit.with_errors(bread @ (scores.T @ scores) @ bread.T, fit.df, "Standard errors are robust (HC3).")
