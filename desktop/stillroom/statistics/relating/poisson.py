"""Poisson regression."""

from dataclasses import replace

import numpy as np
from scipy import special
from statsmodels.genmod.families import Poisson

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Cell, Findings, ResultTable
from stillroom.core.wording import counted, quoted
from stillroom.statistics.options import Options
from stillroom.statistics.relating import checks, generalised, plots, tables
from stillroom.statistics.relating.estimates import Fit, robust_fit
from stillroom.statistics.relating.generalised import Generalised
from stillroom.statistics.relating.likelihood import maximum_of
from stillroom.statistics.relating.model import Model, model_of
from stillroom.statistics.relating.telling import clearest_link, sentence, times
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Heading
from stillroom.statistics.wording import LEVEL, p_text


def poisson(sample: Sample, options: Options) -> Findings:
    sample, notes = _with_exposure(sample)
    model = model_of(sample, options)
    name, counts, weights = quoted(model.outcome.name), model.outcome.values, model.weights
    if (counts < 0).any() or (counts != counts.round()).any():
        raise BadInput(f"A Poisson regression needs counts, and {name} has values that are negative or not whole.")
    exposure = model.sample.slots["exposure"]
    exposures = exposure[0].values if exposure else np.ones(len(counts))

    def likelihood_of(rows: np.ndarray, basis: np.ndarray) -> Generalised:
        return Generalised(counts[rows], basis, Poisson(), weights[rows], np.log(exposures[rows]))

    maximum = maximum_of(model, likelihood_of)
    model = maximum.model
    working = generalised.working_of(maximum)
    df = len(maximum.basis) - len(maximum.design.columns)
    if df < 1:
        raise BadInput(f"Too few rows have {name} above 0 to estimate this model.")
    pearson = float((working.residuals**2 / working.variances).sum())
    dispersion = pearson / df
    p = float(special.chdtrc(df, pearson))
    fit = generalised.plain_fit(maximum, working)
    if p < LEVEL:
        working = replace(working, variances=working.variances * dispersion)
        model = replace(model, is_robust=True)
    fit = robust_fit(model, working, fit, maximum.back, maximum.rows).only(maximum.estimable)

    means = np.zeros(len(counts))
    means[maximum.rows] = maximum.likelihood.means(maximum.params)
    null_means = exposures * (weights @ counts) / (weights @ exposures)
    height, null_height, best_height = (_height(counts, each, weights) for each in (means, null_means, counts))
    distances = checks.cooks_distances(working)
    charts = []
    if options.is_on("plots"):
        charts = [generalised.residuals_plot(maximum, working), plots.influence_plot(working.leverages, distances)]
    rate = f"the rate of {name} for each unit of {quoted(exposure[0].name)}" if exposure else f"the average {name}"
    return Findings(
        text=sentence(
            clearest_link(model, fit, times(rate)), maximum.separation("rate ratio", lambda _: f"{name} is 0")
        ),
        used=model.sample.rows,
        left_out=model.sample.left_out,
        headline=tables.headline(model, fit, "Pseudo R²", generalised.mcfadden(height, null_height)),
        tables=[
            _summary(model, height, null_height, best_height, dispersion, df),
            tables.ratios_table(model, fit, "Rate ratio", f"B is the log of {rate}."),
            *generalised.model_tests(model, fit, height, null_height),
            *tables.terms_tables(fit),
        ],
        assumptions=[
            _overdispersion(fit, dispersion, p),
            *checks.linearity(working),
            checks.collinearity(model),
            checks.influence(distances),
        ],
        charts=charts,
        notes=notes + model.notes,
        smallest_group=1 if charts else model.smallest_group,
    )


def _with_exposure(sample: Sample) -> tuple[Sample, list[str]]:
    if not sample.slots["exposure"]:
        return sample, []
    exposure = sample.one("exposure")
    if (exposure.values < 0).any():
        raise BadInput(f"An exposure cannot be below 0, and some of {quoted(exposure.name)} is.")
    is_unexposed = exposure.values == 0
    if not is_unexposed.any():
        return sample, []
    if not (exposure.values > 0).any():
        raise BadInput(f"No row has {quoted(exposure.name)} above 0.")
    note = f"Among those left out: {counted(int(is_unexposed.sum()), 'row')} where {quoted(exposure.name)} is 0."
    return sample.at(~is_unexposed), [note]


def _height(counts: np.ndarray, means: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ (special.xlogy(counts, means) - means - special.gammaln(counts + 1)))


def _summary(
    model: Model, height: float, null_height: float, best_height: float, dispersion: float, df: int
) -> ResultTable:
    cells: list[tuple[Heading, Cell]] = [
        (("Outcome", "text"), model.outcome.name),
        (("N", "count"), model.sample.rows),
        (("McFadden R²", "bounded"), generalised.mcfadden(height, null_height)),
        (("Deviance", "number"), 2 * (best_height - height)),
        (("df", "df"), df),
        (("Dispersion", "number"), dispersion),
    ]
    if not model.is_weighted:
        cells.append((("AIC", "number"), 2 * (len(model.design.columns) - height)))
    return tables.row_table("Model fit", cells, "The dispersion is Pearson’s unweighted χ² over its df.")


def _overdispersion(fit: Fit, dispersion: float, p: float) -> Assumption:
    text = f"The counts’ variance is {dispersion:,.2f} times what a Poisson model expects ({p_text(p)} for an excess)."
    if p < LEVEL:
        text += f" That is allowed for. {fit.method}"
    return Assumption(name="No overdispersion", holds=p >= LEVEL, text=text)
