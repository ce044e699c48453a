"""Exploratory factor analysis, by principal axes or maximum likelihood."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy import special
from scipy.optimize import minimize

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import counted, named
from stillroom.statistics.effects import chi_square_noncentralities
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.scales.items import items_of, names_where
from stillroom.statistics.scales.loadings import findings_from
from stillroom.statistics.scales.rotating import rotated
from stillroom.statistics.scales.structure import Structure, number_to_keep, structure_of

LEAST_UNIQUENESS = 0.005
STEEPEST_AT_REST = 1e-4


@dataclass(frozen=True)
class Extraction:
    """The best loadings for some uniquenesses."""

    uniquenesses: np.ndarray
    loadings: np.ndarray
    misfit: float
    slopes: np.ndarray
    """Of the misfit, along each uniqueness."""


def factors(sample: Sample, options: Options) -> Findings:
    structure = structure_of(items_of(sample, fewest=3))
    if structure.dependence:
        raise BadInput(f"{structure.dependence} Leave that one out.")
    most = max(count for count in range(1, structure.size) if _df(structure.size, count) >= 0)
    count, how_chosen = number_to_keep(structure, options, most, "factor")
    is_likelihood = options.text("method") == "ml"
    found = extracted(structure.correlations, count, is_likelihood)
    method = "Maximum likelihood factors" if is_likelihood else "Principal axis factors"
    findings = findings_from(structure, rotated(found.loadings, options.text("rotation")), "factor", method, how_chosen)

    proper = Assumption(name="A proper solution", holds=True, text="Each variable keeps some variance of its own.")
    if at_limit := names_where(structure.items.names, found.uniquenesses < LEAST_UNIQUENESS * 1.001):
        text = f"The solution leaves {named(at_limit)} no variance of its own (a Heywood case), so do not rely on it."
        proper = proper.changed(holds=False, text=text)
        findings = findings.changed(text=f"{findings.text} {text}")
    fit = [_fit_table(structure, count, found.misfit)] if is_likelihood and _df(structure.size, count) else []
    return findings.changed(tables=findings.tables + fit, assumptions=[*findings.assumptions, proper])


def _df(size: int, count: int) -> int:
    return ((size - count) ** 2 - size - count) // 2


def extracted(correlations: np.ndarray, count: int, is_likelihood: bool) -> Extraction:
    """Starts from the squared multiple correlations."""
    extract = _by_likelihood if is_likelihood else _by_principal_axes

    def misfit(logarithms: np.ndarray) -> tuple[float, np.ndarray]:
        tried = extract(correlations, np.exp(logarithms), count)
        return tried.misfit, tried.slopes * tried.uniquenesses

    start = np.log((1 / np.diag(np.linalg.inv(correlations))).clip(LEAST_UNIQUENESS, 1))
    lowest = np.log(LEAST_UNIQUENESS)
    limits = {"ftol": 1e-15, "gtol": 1e-9, "maxiter": 500}
    best = minimize(misfit, start, jac=True, method="L-BFGS-B", bounds=[(lowest, 0)] * len(start), options=limits)
    found = extract(correlations, np.exp(best.x), count)
    is_at_rest = abs((best.x - best.jac).clip(lowest, 0) - best.x).max() < STEEPEST_AT_REST
    if not is_at_rest or (found.loadings**2).sum(axis=0).min() < 1e-6:
        raise BadInput(f"These variables share too little to settle on {counted(count, 'factor')}.")
    return found


def _by_principal_axes(correlations: np.ndarray, uniquenesses: np.ndarray, count: int) -> Extraction:
    """Iterated principal axes come to rest where the squared residuals are least, and a search gets there sooner."""
    reduced = correlations - np.diag(uniquenesses)
    sizes, directions = np.linalg.eigh(reduced)
    loadings = (directions * np.sqrt(sizes.clip(0)))[:, ::-1][:, :count]
    residuals = reduced - loadings @ loadings.T
    return Extraction(uniquenesses, loadings, float((residuals**2).sum() / 2), -np.diag(residuals))


def _by_likelihood(correlations: np.ndarray, uniquenesses: np.ndarray, count: int) -> Extraction:
    roots = np.sqrt(uniquenesses)
    sizes, directions = np.linalg.eigh(correlations / np.outer(roots, roots))
    sizes, directions = sizes[::-1], directions[:, ::-1]
    common = (sizes[:count] - 1).clip(0)
    loadings = roots[:, None] * directions[:, :count] * np.sqrt(common)
    left = sizes - np.pad(common, (0, len(sizes) - count))
    slopes = ((loadings**2).sum(axis=1) + uniquenesses - 1) / uniquenesses**2
    return Extraction(uniquenesses, loadings, float((left - np.log(left) - 1).sum()), slopes)


def fit_of(rows: int, size: int, count: int, misfit: float) -> list[float]:
    """The chi-square with Bartlett's correction, its df and p, and the RMSEA with its interval."""
    df = _df(size, count)
    chi_square = max((rows - 1 - (2 * size + 5) / 6 - 2 * count / 3) * misfit, 0)
    excesses = (max(chi_square - df, 0), *chi_square_noncentralities(chi_square, df))
    rmsea = [sqrt(excess / df / (rows - 1)) for excess in excesses]
    return [chi_square, df, float(special.chdtrc(df, chi_square)), *rmsea]


def _fit_table(structure: Structure, count: int, misfit: float) -> ResultTable:
    return ResultTable(
        title="Fit of the model",
        columns=["χ²", "df", "p", "RMSEA", "Lower", "Upper"],
        kinds=["number", "df", "p", "number", "number", "number"],
        spanners=["", "", "", "", "95% CI", "95% CI"],
        rows=[[*fit_of(structure.rows, structure.size, count, misfit)]],
        labels=0,
        note="A small p says that the factors leave some correlation unexplained. The test assumes normal variables.",
    )
