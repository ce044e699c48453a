"""Linear regression."""

import numpy as np
from scipy import special
from scipy.optimize import brentq
from statsmodels.regression.linear_model import WLS

from stillroom.core.statistics import Cell, Findings, ResultTable
from stillroom.core.wording import named, percent, quoted
from stillroom.statistics.options import Options
from stillroom.statistics.relating import checks, plots, tables
from stillroom.statistics.relating.estimates import FULL_LEVERAGE, Fit, Working, robust_fit
from stillroom.statistics.relating.model import Model, basis_of, model_of
from stillroom.statistics.relating.telling import change_in, clearest_link, sentence
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import INTERVAL, Heading, interval_fields, table
from stillroom.statistics.wording import LEVEL

EXACT = 1e-20
"""A fit that leaves less than this share of the variance leaves only rounding."""


def regression(sample: Sample, options: Options) -> Findings:
    model = model_of(sample, options)
    weights = model.weights
    mean = np.average(model.outcome.values, weights=weights)
    deviations = model.outcome.values - mean
    basis, back = basis_of(model.design)
    found = WLS(deviations, basis, weights, hasconst=True).fit(method="qr")
    values = back @ found.params
    values[0] += mean
    total = float(weights @ deviations**2)
    if found.ssr <= EXACT * total:
        return _exact(model, values)

    ones = np.ones(len(basis))
    working = Working(basis, mean + found.fittedvalues, found.resid, found.scale * ones, weights, slopes=ones)
    fit = Fit(model.design.columns, values, back @ found.cov_params() @ back.T, model.error_df)
    fit = robust_fit(model, working, fit, back)
    r_squared = max(1 - found.ssr / total, 0)
    distances = checks.cooks_distances(working)
    charts = []
    if options.is_on("plots"):
        charts = [
            plots.residuals_plot(working.linear, working.residuals),
            plots.normal_plot(working.residuals, "residuals"),
            plots.influence_plot(working.leverages, distances),
        ]
    share = f"The model accounts for {percent(r_squared)} of the variation in {quoted(model.outcome.name)}."
    return Findings(
        text=sentence(clearest_link(model, fit, change_in(model.outcome.name)), share),
        used=model.sample.rows,
        left_out=model.sample.left_out,
        headline=tables.headline(model, fit, "R²", r_squared),
        tables=[
            _summary(model, fit, r_squared, working, deviations),
            _coefficients(model, fit, total),
            *_squares(model, fit, total, float(found.ssr)),
            *tables.terms_tables(fit),
        ],
        assumptions=[
            *checks.linearity(working),
            checks.equal_variance(model, basis, working.residuals),
            checks.normality(working.residuals, "residuals"),
            checks.collinearity(model),
            checks.influence(distances),
        ],
        charts=charts,
        notes=model.notes,
        smallest_group=1 if charts else model.smallest_group,
    )


def r_squared_interval(r_squared: float, slopes: int, rows: float) -> tuple[float, float]:
    """Helland's. It takes the predictors as sampled too, where the noncentral F would take them as fixed."""
    error_df = rows - slopes - 1

    def share_below(true: float) -> float:
        odds = true / (1 - true)
        mean = (rows - 1) * odds + slopes
        scale = ((rows - 1) * odds * (odds + 2) + slopes) / mean
        return float(special.fdtr(mean / scale, error_df, r_squared / (1 - r_squared) * error_df / mean))

    highest = 1 - 1e-15
    if r_squared > 1 - 1e-10:
        return r_squared, 1
    low, high = (
        brentq(lambda true, tail=tail: share_below(true) - tail, 0, highest, xtol=1e-14) if share_below(0) > tail else 0
        for tail in (1 - LEVEL / 2, LEVEL / 2)
    )
    # A very small R² would give "0 to 0", which claims no link. So it reaches the least R² that could be clear.
    just_clear = float(special.chdtri(1, LEVEL))
    return low, max(high, r_squared, just_clear / (just_clear + rows))


def _effective_rows(model: Model, r_squared: float, working: Working, deviations: np.ndarray) -> float:
    """How many rows of equal weight and normal errors would give an R² as precise as its linearised error says."""
    rows = model.sample.rows
    if not (model.is_weighted or model.is_robust) or not 1e-10 < r_squared < 1 - 1e-10:
        return rows
    pulls = working.residuals**2 / (1 - np.minimum(working.leverages, FULL_LEVERAGE)) - (1 - r_squared) * deviations**2
    pulls *= working.weights / (working.weights @ deviations**2)
    squares = (pulls - pulls.mean()) ** 2
    if not squares.any():
        return rows
    # The error is itself uncertain, as it rests on few rows, so it is widened as a t is for its df.
    df = (squares / squares.max()).sum() ** 2 / ((squares / squares.max()) ** 2).sum()
    variance = squares.sum() * (special.stdtrit(df, LEVEL / 2) / special.ndtri(LEVEL / 2)) ** 2
    effective = 4 * r_squared * (1 - r_squared) ** 2 / variance
    return float(np.clip(effective, len(model.design.columns) + 1, rows))


def _summary(model: Model, fit: Fit, r_squared: float, working: Working, deviations: np.ndarray) -> ResultTable:
    rows, test = model.sample.rows, fit.whole_test
    assert test is not None
    adjusted = 1 - (1 - r_squared) * (rows - 1) / model.error_df
    low, high = r_squared_interval(r_squared, test.df, _effective_rows(model, r_squared, working, deviations))
    cells: list[tuple[Heading, Cell]] = [
        (("Outcome", "text"), model.outcome.name),
        (("N", "count"), rows),
        (("R", "bounded"), r_squared**0.5),
        (("R²", "bounded"), r_squared),
        *zip(interval_fields("bounded", "95% CI of R²"), (low, high), strict=True),
        (("Adjusted R²", "bounded"), adjusted),
        (("Residual SD", "number"), float(working.variances[0]) ** 0.5),
        (("F", "number"), test.statistic),
        (("df", "df"), test.df),
        (("Error df", "df"), test.error_df),
        (("p", "p"), test.p),
    ]
    note = f"F is a Wald test. {fit.method}" if fit.method else ""
    return tables.row_table("Model fit", cells, note)


def _squares(model: Model, fit: Fit, total: float, left: float) -> list[ResultTable]:
    """Sums of squares give the F test only where the errors are the usual ones."""
    test = fit.whole_test
    if fit.method or test is None:
        return []
    headings: list[Heading] = [("Source", "text"), ("Sum of squares", "number"), ("df", "df")]
    headings += [("Mean square", "number"), ("F", "number"), ("p", "p")]
    explained = max(total - left, 0)
    rows: list[list[Cell]] = [
        ["Regression", explained, test.df, explained / test.df, test.statistic, test.p],
        ["Residual", left, model.error_df, left / model.error_df],
        ["Total", total, model.sample.rows - 1],
    ]
    return [table("Analysis of variance", headings, rows)]


def _coefficients(model: Model, fit: Fit, total: float) -> ResultTable:
    columns, weights = model.design.matrix[:, 1:], model.weights
    squares = weights @ (columns - weights @ columns / len(weights)) ** 2
    betas = fit.values[1:] * np.sqrt(squares / total)
    inflations = np.diag(np.linalg.inv(checks.correlations_of_columns(model)))
    rows = tables.coefficient_rows(fit)
    for row, beta, inflation in zip(rows[1:], betas.tolist(), inflations.tolist(), strict=True):
        row += [beta, inflation]
    headings: list[Heading] = [*tables.test_headings(fit), *INTERVAL, ("β", "number"), ("VIF", "number")]
    return table("Coefficients", headings, rows, note=f"{fit.method} {tables.references_note(model)}")


def _exact(model: Model, values: np.ndarray) -> Findings:
    rows: list[list[Cell]] = [[name, value] for name, value in zip(model.design.names, values.tolist(), strict=True)]
    headings: list[Heading] = [("Term", "text"), ("Coefficient", "number")]
    coefficients = table("Coefficients", headings, [*rows, ["R²", 1.0]], note=tables.references_note(model))
    return Findings(
        text=f"{quoted(model.outcome.name)} follows exactly from {named(model.predictors)} in these rows, "
        "so the coefficients have no standard errors or tests.",
        used=model.sample.rows,
        left_out=model.sample.left_out,
        headline=coefficients,
        tables=[coefficients],
        notes=model.notes,
        smallest_group=model.smallest_group,
    )
