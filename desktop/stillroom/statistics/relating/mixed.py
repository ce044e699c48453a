"""Linear regression with a random intercept for each group."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import eigvalsh

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Cell, Findings, ResultTable
from stillroom.core.wording import counted, percent, quoted
from stillroom.statistics.options import Options
from stillroom.statistics.relating import checks, plots, tables
from stillroom.statistics.relating.estimates import Fit, Test
from stillroom.statistics.relating.intercepts import Intercepts
from stillroom.statistics.relating.model import Model, basis_of, model_of
from stillroom.statistics.relating.tables import row_table
from stillroom.statistics.relating.telling import change_in, clearest_link, sentence
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import INTERVAL, Heading, interval_fields, table

FEWEST_GROUPS = 3
ENOUGH_GROUPS = 10
NOTHING = 1e-9


@dataclass(frozen=True)
class MixedFit(Fit):
    own_df: Callable[[np.ndarray], float] = field(kw_only=True)

    def df_of(self, contrasts: np.ndarray) -> float:
        return self.own_df(contrasts)


def mixed(sample: Sample, options: Options) -> Findings:
    model = model_of(sample, options)
    by = model.sample.one("by")
    groups = np.unique(by.values, return_inverse=True)[1] if by.places is None else by.groups
    basis, back = basis_of(model.design)
    mean = model.outcome.values.mean()
    deviations = model.outcome.values - mean
    intercepts = Intercepts(basis, deviations, groups)
    _check_groups(model, intercepts)

    slopes = intercepts.solved(intercepts.ratio)[0]
    values = back @ slopes
    values[0] += mean
    fit = _fit(model, intercepts, groups, values, back)
    pulls = intercepts.sizes * intercepts.ratio
    effects = pulls / (1 + pulls) * (intercepts.means[:, -1] - intercepts.means[:, :-1] @ slopes)
    fixed = basis @ slopes
    residuals = deviations - fixed - effects[groups]

    share = intercepts.ratio / (1 + intercepts.ratio)
    low, high = intercepts.share_interval()
    between = (
        f"Of the variation that the predictors leave, {percent(share)} lies between the "
        f"{counted(len(effects), 'group')} of {quoted(by.name)} (95% interval {percent(low)} to {percent(high)})."
    )
    charts = []
    if options.is_on("plots"):
        charts = [
            plots.residuals_plot(model.outcome.values - residuals, residuals),
            plots.normal_plot(residuals, "residuals"),
            *([plots.normal_plot(effects, "intercepts")] if intercepts.ratio else []),
        ]
    return Findings(
        text=sentence(clearest_link(model, fit, change_in(model.outcome.name)), between),
        used=model.sample.rows,
        left_out=model.sample.left_out,
        headline=tables.headline(model, fit, "ICC", share),
        tables=[
            _summary(model, intercepts, float(fixed.var(ddof=1)), (share, low, high)),
            _fixed_effects(model, fit),
            *tables.terms_tables(fit),
            _variances(by.name, intercepts),
        ],
        assumptions=[
            _enough_groups(len(effects)),
            checks.equal_variance(model, basis, residuals),
            checks.normality(residuals, "residuals"),
            checks.normality(effects, "intercepts"),
            checks.collinearity(model),
        ],
        charts=charts,
        notes=model.notes,
        smallest_group=1 if charts else model.smallest_group,
    )


def _check_groups(model: Model, intercepts: Intercepts) -> None:
    name, count = quoted(model.sample.one("by").name), len(intercepts.sizes)
    if count < FEWEST_GROUPS:
        raise BadInput(
            f"A random intercept needs at least {FEWEST_GROUPS} groups, and {name} has {count}. "
            "Make it a predictor in a linear regression."
        )
    if count == model.sample.rows:
        raise BadInput(f"Each value of {name} has only one row, so there are no groups. Use linear regression.")
    squares = intercepts.within_squares / model.sample.rows
    shares_within = np.linalg.eigvalsh(squares[:-1, :-1])
    if (shares_within < NOTHING).sum() >= count:
        raise BadInput(f"The predictors already tell the groups of {name} apart, which leaves them nothing to vary by.")
    left = squares[-1, -1] - squares[-1, :-1] @ np.linalg.pinv(squares[:-1, :-1], NOTHING) @ squares[-1, :-1]
    if left <= NOTHING * model.outcome.values.var():
        raise BadInput(
            f"{quoted(model.outcome.name)} does not vary within the groups of {name}, beyond what the predictors tell."
        )


def _fit(model: Model, intercepts: Intercepts, groups: np.ndarray, values: np.ndarray, back: np.ndarray) -> Fit:
    found = intercepts.satterthwaite()
    covariance = back @ found.covariance @ back.T
    method = "The df are Satterthwaite’s."
    fit = MixedFit(
        model.design.columns, values, covariance, intercepts.df, method, own_df=lambda each: found.df_of(each @ back)
    )
    if not model.is_robust:
        return fit
    method = "Standard errors are robust (a jackknife over the groups), and df are the groups less one."
    return fit.with_errors(back @ _jackknife(model, intercepts, groups) @ back.T, len(intercepts.sizes) - 1, method)


def _jackknife(model: Model, intercepts: Intercepts, groups: np.ndarray) -> np.ndarray:
    """From how the coefficients move when each group is left out, at the fitted variances."""
    slopes, information, _ = intercepts.solved(intercepts.ratio)
    shrunk = intercepts.means / np.sqrt(1 + intercepts.sizes * intercepts.ratio)[:, None]
    independent = (intercepts.within + shrunk[groups])[np.argsort(groups, kind="stable")]
    moves = []
    for rows in np.split(independent, intercepts.sizes.cumsum()[:-1]):
        basis, outcome = rows[:, :-1], rows[:, -1]
        rest = information - basis.T @ basis
        if eigvalsh(rest, information, check_finite=False)[0] < NOTHING:
            raise BadInput(
                f"A predictor or level occurs in only one group of {quoted(model.sample.one('by').name)}, "
                "so it can have no robust standard error. Merge rare levels, or use the usual errors."
            )
        moves.append(np.linalg.solve(rest, basis.T @ (outcome - basis @ slopes)))
    return np.asarray(np.transpose(moves) @ moves * (len(moves) - 1) / len(moves))


def _summary(model: Model, intercepts: Intercepts, explained: float, share: tuple[float, float, float]) -> ResultTable:
    total = explained + intercepts.variance * (1 + intercepts.ratio)
    cells: list[tuple[Heading, Cell]] = [
        (("Outcome", "text"), model.outcome.name),
        (("N", "count"), model.sample.rows),
        (("Groups", "count"), len(intercepts.sizes)),
        (("ICC", "bounded"), share[0]),
        *zip(interval_fields("bounded", "95% CI of the ICC"), share[1:], strict=True),
        (("Marginal R²", "bounded"), explained / total),
        (("Conditional R²", "bounded"), 1 - intercepts.variance / total),
    ]
    return row_table("Model fit", cells, "Fitted by REML. The interval is by profile likelihood.")


def _fixed_effects(model: Model, fit: Fit) -> ResultTable:
    note = f"{fit.method} {tables.references_note(model)}"
    return table("Coefficients", [*tables.test_headings(fit), *INTERVAL], tables.coefficient_rows(fit), note=note)


def _variances(name: str, intercepts: Intercepts) -> ResultTable:
    between = intercepts.ratio * intercepts.variance
    test = Test(intercepts.deviance(0) - intercepts.deviance(intercepts.ratio), 1)
    headings: list[Heading] = [("Source", "text"), ("Variance", "number"), ("SD", "number")]
    headings += [("χ²", "number"), ("df", "df"), ("p", "p")]
    rows: list[list[Cell]] = [
        [name, between, between**0.5, test.statistic, test.df, test.p],
        ["Residual", intercepts.variance, intercepts.variance**0.5],
    ]
    note = "The likelihood-ratio test of no variance between groups errs on the side of caution."
    return table("Variances", headings, rows, note=note)


def _enough_groups(count: int) -> Assumption:
    text = f"There are {counted(count, 'group')}."
    if count < ENOUGH_GROUPS:
        text += f" With under {ENOUGH_GROUPS}, the variance between them is poorly known."
    return Assumption(name="Enough groups", holds=count >= ENOUGH_GROUPS, text=text)
