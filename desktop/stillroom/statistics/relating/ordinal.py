"""Ordinal regression, by proportional odds."""

from itertools import pairwise

import numpy as np
from scipy import special

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Cell, Findings, ResultTable
from stillroom.core.wording import named, quoted
from stillroom.statistics.design import sandwich
from stillroom.statistics.options import Options
from stillroom.statistics.relating import checks, generalised, plots, tables
from stillroom.statistics.relating.cumulative import Cumulative, parallel_test
from stillroom.statistics.relating.estimates import DESIGN_BASED, FULL_LEVERAGE, Fit, Test
from stillroom.statistics.relating.likelihood import Maximum, maximum_of
from stillroom.statistics.relating.model import Model, as_category, model_of
from stillroom.statistics.relating.telling import clearest_link, sentence, times
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import INTERVAL, Heading, table
from stillroom.statistics.terms import Column, Part
from stillroom.statistics.wording import LEVEL, p_text

MOST_LEVELS = 30


def ordinal(sample: Sample, options: Options) -> Findings:
    model = model_of(sample, options)
    outcome = _ordered(model.outcome)
    name, places, weights = quoted(outcome.name), outcome.groups, model.weights

    def likelihood_of(rows: np.ndarray, basis: np.ndarray) -> Cumulative:
        if lost := sorted(set(range(len(outcome.levels))) - set(np.unique(places[rows]))):
            raise BadInput(
                f"The predictors tell exactly which rows have {named(outcome.levels[place] for place in lost)} for "
                f"{name}, so the odds ratios have no finite estimate. Merge that level with its neighbour."
            )
        return Cumulative(places[rows], basis, weights[rows])

    def outcome_of(rows: np.ndarray) -> str:
        return f"{name} is {' or '.join(quoted(outcome.levels[place]) for place in np.unique(places[rows]))}"

    maximum = maximum_of(model, likelihood_of)
    model = maximum.model
    cuts = [Column((Part(f"{lower} | {upper}"),)) for lower, upper in pairwise(outcome.levels)]
    slopes, thresholds = _fits(maximum, cuts)
    height = maximum.likelihood.loglike(maximum.params)
    totals = np.bincount(places, weights)
    null_height = float(special.xlogy(totals, totals / totals.sum()).sum())
    parallel = parallel_test(maximum.likelihood, maximum.params, maximum.basis, bool(slopes.method))

    odds = f"the odds of a higher {name}, towards {quoted(outcome.levels[-1])}"
    order = f"B is the log of the odds of a later level in the order {named(outcome.levels, MOST_LEVELS)}."
    counts = np.bincount(places)
    return Findings(
        text=sentence(clearest_link(model, slopes, times(odds)), maximum.separation("odds ratio", outcome_of)),
        used=model.sample.rows,
        left_out=model.sample.left_out,
        headline=tables.headline(
            model, slopes, "Pseudo R²", generalised.mcfadden(height, null_height), has_intercept=False
        ),
        tables=[
            generalised.summary(model, height, null_height, len(model.design.columns) + len(cuts) - 1),
            tables.ratios_table(model, slopes, "Odds ratio", order, has_intercept=False),
            *generalised.model_tests(model, slopes, height, null_height),
            *_thresholds_tables(thresholds),
            *tables.terms_tables(slopes),
            *([tables.tests_table("Test of proportional odds", "Test", {"Score": parallel})] if parallel else []),
        ],
        assumptions=[
            _proportional_odds(parallel, len(cuts)),
            checks.enough_rows(model, int(counts.sum() - counts.max()), "outside the commonest level"),
            checks.collinearity(model),
        ],
        charts=[_calibration(maximum, outcome)] if options.is_on("plots") else [],
        notes=model.notes,
        smallest_group=min(model.smallest_group, int(counts.min())),
    )


def _ordered(outcome: Variable) -> Variable:
    outcome = as_category(outcome, MOST_LEVELS)
    if len(outcome.levels) > MOST_LEVELS:
        raise BadInput(
            f"{quoted(outcome.name)} has {len(outcome.levels):,} levels, and an ordinal regression takes up to "
            f"{MOST_LEVELS}. Use linear regression."
        )
    if not outcome.is_ordered and len(outcome.levels) > 2:
        raise BadInput(
            f"The levels of {quoted(outcome.name)} have no known order: {named(outcome.levels)}. "
            "Give their order in the catalogue."
        )
    return outcome


def _fits(maximum: Maximum[Cumulative], cuts: list[Column]) -> tuple[Fit, Fit]:
    """Of the slopes, and of the thresholds."""
    model, likelihood, params = maximum.model, maximum.likelihood, maximum.params
    count = len(maximum.design.columns) - 1
    back = np.eye(len(params))
    back[:count, :count] = maximum.back[1:, 1:]
    back[count:, :count] = -maximum.back[0, 1:]
    inverse = np.linalg.inv(-likelihood.hessian(params))
    fit = Fit([*maximum.design.columns[1:], *cuts], back @ params, back @ inverse @ back.T, np.inf)
    if model.is_weighted or model.is_robust:
        robust = sandwich(likelihood.score_obs(params), inverse, _sampled(model)) + _lone_rows(maximum, inverse)
        df = max(model.error_df - len(cuts) + 1, 1) if model.is_weighted else np.inf
        method = DESIGN_BASED if model.is_weighted else "Standard errors are robust (sandwich)."
        fit = fit.with_errors(back @ robust @ back.T, df, method)
    estimable = maximum.estimable
    return fit.only([each for each in estimable if each.parts]), fit.only(cuts if Column() in estimable else [])


def _sampled(model: Model) -> int:
    return model.sample.rows + (model.sample.left_out if model.is_weighted else 0)


def _lone_rows(maximum: Maximum[Cumulative], inverse: np.ndarray) -> np.ndarray:
    """The variance that the model gives to rows that have a coefficient to themselves, or nearly.

    They can score zero, which must not pass for having no error.
    """
    likelihood, params = maximum.likelihood, maximum.params
    each = likelihood.derivatives(params)
    information = each.lower_twice + each.upper_twice + 2 * each.crossed
    is_lone = (maximum.basis**2).sum(axis=1) > FULL_LEVERAGE * len(maximum.basis)
    if not maximum.model.is_weighted:
        is_lone |= maximum.model.is_rare[maximum.rows]
    pulls = likelihood.exog[is_lone] @ inverse[: likelihood.k_vars]
    return np.asarray(pulls.T @ (pulls * (likelihood.weights * information)[is_lone, None]))


def _thresholds_tables(thresholds: Fit) -> list[ResultTable]:
    rows: list[list[Cell]] = [
        [column.name, found.value, found.error, *found.interval] for column, found in thresholds.coefficients.items()
    ]
    headings: list[Heading] = [("Between", "text"), ("Threshold", "number"), ("SE", "number"), *INTERVAL]
    note = "The log odds of being at or below a level are its threshold, less each B times its term."
    return [table("Thresholds", headings, rows, note=note)] if rows else []


def _proportional_odds(test: Test | None, cuts: int) -> Assumption:
    name = "Proportional odds"
    if cuts == 1:
        return Assumption(name=name, holds=True, text="With two levels there is only one set of odds.")
    if test is None:
        return Assumption(name=name, holds=None, text="The rows are too thinly spread over the levels to test this.")
    if test.p >= LEVEL:
        text = f"The odds ratios show no clear change from one threshold to the next (score test, {p_text(test.p)})."
    else:
        text = (
            f"The odds ratios change from one threshold to the next (score test, {p_text(test.p)}), so each is a kind "
            "of average. A logistic regression at each threshold shows how."
        )
    return Assumption(name=name, holds=test.p >= LEVEL, text=text)


def _calibration(maximum: Maximum[Cumulative], outcome: Variable) -> Chart:
    likelihood, params = maximum.likelihood, maximum.params
    linear = likelihood.exog @ likelihood.slopes(params)
    chances = {
        f"above {outcome.levels[place]}": (special.expit(linear - threshold), likelihood.endog > place)
        for place, threshold in enumerate(params[likelihood.k_vars :])
    }
    return plots.calibration_plot(chances, likelihood.weights)
