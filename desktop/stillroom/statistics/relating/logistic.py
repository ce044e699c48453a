"""Logistic regression."""

import numpy as np
from scipy import special
from statsmodels.genmod.families import Binomial

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Cell, Findings, ResultTable
from stillroom.core.wording import named, quoted
from stillroom.statistics.options import Options
from stillroom.statistics.relating import checks, generalised, plots, tables
from stillroom.statistics.relating.estimates import robust_fit
from stillroom.statistics.relating.generalised import Generalised
from stillroom.statistics.relating.likelihood import maximum_of
from stillroom.statistics.relating.model import Model, as_category, model_of
from stillroom.statistics.relating.telling import clearest_link, sentence, times
from stillroom.statistics.sample import Sample, Variable


def logistic(sample: Sample, options: Options) -> Findings:
    model = model_of(sample, options)
    outcome = as_category(model.outcome)
    event = _event_of(outcome, options.text("event"))
    others = [level for level in outcome.levels if level != event]
    other = others[0] if len(others) == 1 else f"not {event}"
    happened = (outcome.groups == outcome.levels.index(event)).astype(float)
    weights = model.weights

    def likelihood_of(rows: np.ndarray, basis: np.ndarray) -> Generalised:
        return Generalised(happened[rows], basis, Binomial(), weights[rows], np.zeros(len(basis)))

    def outcome_of(rows: np.ndarray) -> str:
        if np.ptp(happened[rows]):
            return f"{quoted(outcome.name)} follows from the predictors"
        return f"{quoted(outcome.name)} is {quoted(event if happened[rows][0] else other)}"

    maximum = maximum_of(model, likelihood_of)
    model = maximum.model
    working = generalised.working_of(maximum)
    fit = robust_fit(model, working, generalised.plain_fit(maximum, working), maximum.back, maximum.rows)
    fit = fit.only(maximum.estimable)
    chances = happened.copy()
    chances[maximum.rows] = maximum.likelihood.means(maximum.params)
    height = float(weights @ np.log(np.where(happened == 1, chances, 1 - chances).clip(1e-300)))
    totals = np.bincount(happened.astype(int), weights)
    null_height = float(special.xlogy(totals, totals / totals.sum()).sum())

    distances = checks.cooks_distances(working)
    charts = []
    if options.is_on("plots"):
        charts = [
            plots.calibration_plot({event: (chances, happened)}, weights),
            plots.influence_plot(working.leverages, distances),
        ]
    odds = f"the odds that {quoted(outcome.name)} is {quoted(event)}"
    rarer = int(min(happened.sum(), (1 - happened).sum()))
    return Findings(
        text=sentence(clearest_link(model, fit, times(odds)), maximum.separation("odds ratio", outcome_of)),
        used=model.sample.rows,
        left_out=model.sample.left_out,
        headline=tables.headline(model, fit, "Pseudo R²", generalised.mcfadden(height, null_height)),
        tables=[
            generalised.summary(model, height, null_height, len(model.design.columns)),
            tables.ratios_table(model, fit, "Odds ratio", f"B is the log of {odds}."),
            *generalised.model_tests(model, fit, height, null_height),
            *tables.terms_tables(fit),
            _classification(model, happened, chances, [other, event]),
        ],
        assumptions=[
            *checks.linearity(working),
            checks.enough_rows(model, rarer, "with the rarer outcome"),
            checks.collinearity(model),
            checks.influence(distances),
        ],
        charts=charts,
        notes=model.notes,
        smallest_group=1 if charts else min(model.smallest_group, rarer),
    )


def _event_of(outcome: Variable, chosen: str) -> str:
    if chosen and chosen not in outcome.levels:
        raise BadInput(
            f"None of the rows used has {quoted(chosen)} for {quoted(outcome.name)}. They have {named(outcome.levels)}."
        )
    if chosen:
        return chosen
    if len(outcome.levels) > 2:
        raise BadInput(
            f"{quoted(outcome.name)} has {len(outcome.levels):,} levels, and a logistic regression needs two. "
            "Choose the level to predict, or use ordinal regression if they have an order."
        )
    return next((level for level in outcome.levels if level.casefold() == "yes"), outcome.levels[-1])


def _classification(model: Model, happened: np.ndarray, chances: np.ndarray, levels: list[str]) -> ResultTable:
    cells = 2 * happened.astype(int) + (chances >= 0.5)
    counts = np.bincount(cells, minlength=4).reshape(2, 2)
    totals = np.bincount(cells, model.weights, minlength=4).reshape(2, 2)
    rows: list[list[Cell]] = [
        [level, *counts[place].tolist(), float(100 * totals[place, place] / totals[place].sum())]
        for place, level in enumerate(levels)
    ]
    rows.append(["All rows", *counts.sum(axis=0).tolist(), float(100 * totals.trace() / totals.sum())])
    note = f"A row is predicted to be {quoted(levels[1])} where its fitted chance is a half or more."
    if model.is_weighted:
        note += " The percentages are weighted, and the counts are not."
    return ResultTable(
        title="Classification",
        columns=["Observed", *levels, "% right"],
        kinds=["text", "count", "count", "percent"],
        rows=rows,
        spanners=["", "Predicted", "Predicted", ""],
        note=note,
    )
