"""What logistic, Poisson and ordinal regression share."""

import numpy as np
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from stillroom.core.chart import Chart
from stillroom.core.statistics import Cell, ResultTable
from stillroom.statistics.relating import plots
from stillroom.statistics.relating.estimates import Fit, Test, Working
from stillroom.statistics.relating.likelihood import Maximum
from stillroom.statistics.relating.model import Model
from stillroom.statistics.relating.tables import row_table, tests_table
from stillroom.statistics.tables import Heading


class Generalised(GLM):
    """A logistic or Poisson model, on a basis from `basis_of`."""

    def __init__(
        self, outcome: np.ndarray, basis: np.ndarray, family: families.Family, weights: np.ndarray, offset: np.ndarray
    ) -> None:
        super().__init__(outcome, basis, family, offset=offset, var_weights=weights, hasconst=True)

    def start(self) -> np.ndarray:
        """Near the model with no predictors."""
        mean = (self.var_weights @ self.endog + 0.5) / (self.var_weights @ np.exp(self.offset) + 1)
        return np.concatenate([[self.family.link(mean)], np.zeros(self.exog.shape[1] - 1)])

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return np.asarray(super().hessian(params, observed=False))

    def gains(self, step: np.ndarray) -> np.ndarray:
        moves = self.exog @ step
        other_gains = moves if isinstance(self.family, families.Binomial) else -np.abs(moves)
        return np.where(self.endog == 0, -moves, other_gains)

    def slopes(self, params: np.ndarray) -> np.ndarray:
        return params[1:]

    def means(self, params: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.asarray(self.predict(params))


def working_of(maximum: Maximum[Generalised]) -> Working:
    likelihood = maximum.likelihood
    means = likelihood.means(maximum.params)
    variances = np.maximum(likelihood.family.variance(means), 1e-300)
    linear = maximum.basis @ maximum.params
    return Working(maximum.basis, linear, likelihood.endog - means, variances, likelihood.var_weights, variances)


def plain_fit(maximum: Maximum[Generalised], working: Working) -> Fit:
    covariance = maximum.back @ working.inverse_information @ maximum.back.T
    return Fit(maximum.design.columns, maximum.back @ maximum.params, covariance, np.inf)


def mcfadden(height: float, null_height: float) -> float:
    return max(1 - height / null_height, 0)


def summary(model: Model, height: float, null_height: float, parameters: int) -> ResultTable:
    """The heights are log likelihoods."""
    rows = model.sample.rows
    cox_snell = float(-np.expm1(-2 * max(height - null_height, 0) / rows))
    cells: list[tuple[Heading, Cell]] = [
        (("Outcome", "text"), model.outcome.name),
        (("N", "count"), rows),
        (("McFadden R²", "bounded"), mcfadden(height, null_height)),
        (("Cox-Snell R²", "bounded"), cox_snell),
        (("Nagelkerke R²", "bounded"), cox_snell / float(-np.expm1(2 * null_height / rows))),
    ]
    if not model.is_weighted:
        cells += [(("−2 log likelihood", "number"), -2 * height), (("AIC", "number"), 2 * (parameters - height))]
    return row_table("Model fit", cells)


def model_tests(model: Model, fit: Fit, height: float, null_height: float) -> list[ResultTable]:
    """The ratio of likelihoods holds only where the usual errors do."""
    tests = {}
    if not fit.method:
        tests["Likelihood ratio"] = Test(2 * max(height - null_height, 0), len(model.design.columns) - 1)
    elif wald := fit.whole_test:
        tests["Wald"] = wald
    return [tests_table("Test of all the predictors", "Test", tests, fit.method)] if tests else []


def residuals_plot(maximum: Maximum[Generalised], working: Working) -> Chart:
    fitted = maximum.likelihood.endog - working.residuals
    return plots.residuals_plot(fitted, working.residuals / np.sqrt(working.variances), "Pearson residual")
