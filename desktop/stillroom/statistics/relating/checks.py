"""Checks of what a regression assumes."""

import numpy as np
from scipy import stats

from stillroom.core.statistics import Assumption
from stillroom.core.wording import counted, named
from stillroom.statistics.relating.estimates import FULL_LEVERAGE, Test, Working
from stillroom.statistics.relating.model import Model
from stillroom.statistics.wording import LEVEL, p_text

HIGH_INFLATION = 10
MOST_FOR_SHAPIRO = 5000
ROWS_FOR_EACH_COEFFICIENT = 10


def correlations_of_columns(model: Model) -> np.ndarray:
    covariances = np.atleast_2d(np.cov(model.design.matrix[:, 1:], rowvar=False, aweights=model.sample.weights))
    spreads = np.sqrt(np.diag(covariances))
    return np.asarray(covariances / np.outer(spreads, spreads))


def collinearity(model: Model) -> Assumption:
    """Fox and Monette's generalised VIF for each df. Interactions are left aside, as they overlap their parts."""
    name = "Predictors that do not overlap"
    singles = sum(len(column.parts) == 1 for column in model.design.columns)
    correlations = correlations_of_columns(model)[:singles, :singles]
    inverse = np.linalg.inv(correlations)
    inflations = {}
    for term, places in model.design.terms.items():
        if places[0] <= singles:
            own = np.ix_(np.array(places) - 1, np.array(places) - 1)
            inflations[term] = np.exp(np.linalg.slogdet(correlations[own] @ inverse[own])[1] / len(places))
    high = [term for term, inflation in inflations.items() if inflation >= HIGH_INFLATION]
    text = f"The largest variance inflation factor among the predictors is {max(inflations.values()):,.1f}."
    if high:
        text += f" The share of {named(high)} is hard to tell from that of the others."
    return Assumption(name=name, holds=not high, text=text)


def linearity(working: Working) -> list[Assumption]:
    """A robust score test of the squared linear predictor. There is none where the model could not bend."""
    squares = (working.linear - working.linear.mean()) ** 2
    pulls = working.basis.T @ (squares * working.weights * working.slopes)
    bends = squares - working.basis @ (working.inverse_information @ pulls)
    scores = bends * working.weights * working.residuals
    if np.abs(bends).max() <= 1e-7 * squares.max() or not scores.any():
        return []
    p = Test(float(scores.sum() ** 2 / (scores**2).sum()), 1).p
    if p < LEVEL:
        text = (
            f"The residuals bend with the fitted values (link test, {p_text(p)}). A curve or an interaction may help."
        )
    else:
        text = f"The residuals show no clear bend (link test, {p_text(p)})."
    return [Assumption(name="Linearity", holds=p >= LEVEL, text=text)]


def equal_variance(model: Model, basis: np.ndarray, residuals: np.ndarray) -> Assumption:
    """Koenker's form of Breusch and Pagan's test. The basis is as from `basis_of`."""
    name = "Equal variance"
    squares = residuals**2
    if squares.std() <= 1e-9 * squares.mean():
        return Assumption(name=name, holds=True, text="All the residuals are of one size.")
    correlations = basis[:, 1:].T @ squares / len(squares) / squares.std()
    p = Test(float(len(squares) * (correlations**2).sum()), len(correlations)).p
    test = f"(Breusch-Pagan test, {p_text(p)})"
    if p >= LEVEL:
        return Assumption(name=name, holds=True, text=f"The residuals’ spread shows no clear change {test}.")
    is_allowed_for = model.is_robust or model.is_weighted
    advice = "The standard errors allow for that." if is_allowed_for else "Use robust standard errors."
    return Assumption(
        name=name, holds=False, text=f"The residuals’ spread changes with the predictors {test}. {advice}"
    )


def normality(values: np.ndarray, what: str) -> Assumption:
    name = f"Normal {what}"
    if len(values) < 3 or np.ptp(values) == 0:
        return Assumption(name=name, holds=None, text=f"The {what} are too few or too alike to tell.")
    is_many = len(values) > MOST_FOR_SHAPIRO
    test, p = ("Jarque-Bera", stats.jarque_bera(values)[1]) if is_many else ("Shapiro-Wilk", _shapiro_p(values))
    verdict = "are not normal" if p < LEVEL else "show no clear departure from normal"
    comfort = " With so many, that matters little to the coefficients." if p < LEVEL and len(values) >= 500 else ""
    return Assumption(
        name=name, holds=bool(p >= LEVEL), text=f"The {what} {verdict} ({test} test, {p_text(p)}).{comfort}"
    )


def _shapiro_p(values: np.ndarray) -> float:
    return float(stats.shapiro(values / np.ptp(values))[1])


def cooks_distances(working: Working) -> np.ndarray:
    """A row that has a coefficient to itself has none."""
    leverages = working.leverages
    leverages = np.where(leverages < FULL_LEVERAGE, leverages, 0)
    squares = working.weights * working.residuals**2 / working.variances
    return np.asarray(squares * leverages / (1 - leverages) ** 2 / working.basis.shape[1])


def influence(distances: np.ndarray) -> Assumption:
    swaying = int((distances > 1).sum())
    text = f"The largest Cook’s distance is {distances.max():,.2f}."
    if swaying:
        text += f" It is above 1 for {counted(swaying, 'row')}, without which the coefficients would be far different."
    return Assumption(name="No row sways the fit", holds=not swaying, text=text)


def enough_rows(model: Model, rows: int, which: str) -> Assumption:
    slopes = len(model.design.columns) - 1
    holds = rows >= ROWS_FOR_EACH_COEFFICIENT * slopes
    text = f"There {'is' if rows == 1 else 'are'} {counted(rows, 'row')} {which}, for {counted(slopes, 'slope')}."
    if not holds:
        text += f" With under {ROWS_FOR_EACH_COEFFICIENT} for each, the ratios tend to lie too far from 1."
    return Assumption(name="Enough rows", holds=holds, text=text)
