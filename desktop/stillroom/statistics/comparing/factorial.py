"""Several groupings, covariates or weights: type III tests and marginal means."""

from typing import Any

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import listed, measured, named, quoted
from stillroom.statistics import design
from stillroom.statistics.comparing import checks, pairs
from stillroom.statistics.comparing.cells import Cells, Model, Term, TermTest
from stillroom.statistics.comparing.groups import (
    FEW_ROWS,
    Group,
    check_levels,
    check_varies,
    descriptives,
    estimates_of,
    means_chart,
    rows_of_each,
    tiny_notes,
    without_lone_rows,
)
from stillroom.statistics.comparing.results import MEAN, PARTIAL_ETA, SQUARES, TERM_TEST, Effect, Test, f_test
from stillroom.statistics.effects import eta_squared_interval
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import INTERVAL, Heading, table
from stillroom.statistics.wording import LEVEL, p_text

MOST_LINES = 12


def factorial(sample: Sample, options: Options, sampled: int | None = None) -> Findings:
    sampled = sampled or sample.rows
    kept, notes = sample.complete(), list[str]()
    if kept.weights is not None:
        for grouping in range(len(kept.slots["by"])):
            kept, lone_notes = without_lone_rows(kept, grouping)
            notes += lone_notes
    outcome, covariates = kept.one("outcome"), kept.slots["covariates"]
    for factor in kept.slots["by"]:
        check_levels(factor)
    for variable in (outcome, *covariates):
        check_varies(variable)
    cells = Cells(kept.slots["by"])
    model, model_notes = _model(cells, kept, options.is_on("interactions"))
    notes += model_notes
    model.fit(outcome, sampled)
    terms = model.tests()
    tests = [f_test(term.name, term.f, term.df, model.error_df) for term in terms]
    effects = [partial_eta(term, model, kept) for term in terms]
    rows = [[*test.f_cells, effect.value, *effect.interval] for test, effect in zip(tests, effects, strict=True)]
    groups = _cell_groups(cells, outcome.values, kept.weights, sampled)
    notes += tiny_notes(groups)
    tables = [descriptives(groups, cells.name(tuple(range(len(cells.factors)))))]

    if kept.weights is None:
        residuals = _cell_groups(cells, model.residuals, None, sampled)
        spread, spread_tables = checks.equal_spread(residuals, "The p-values are unsure if the groups’ sizes differ.")
        assumptions = [checks.normality([Group("the residuals", model.residuals)]), spread]
        tables += [_squares_table(model, terms, tests, effects), *spread_tables]
    else:
        assumptions = [checks.weighted_check(groups)]
        tables.append(table("Design-based Wald tests", [*TERM_TEST, *PARTIAL_ETA], rows))
    if covariates:
        assumptions.append(_equal_slopes(model, outcome.values))
        tables.append(_slopes_table(model, covariates))
    tables += [_means_table(model, term, covariates) for term in model.terms if len(term) <= 2]
    if options.text("pairs") != "none":
        tables += [_tukey(model, place) for place in range(len(cells.factors))]
    if options.text("pairs") in ("games-howell", "dunn"):
        notes.append("Games-Howell and Dunn take one grouping, with no covariates or weights, so Tukey’s is shown.")
    return Findings(
        text=_text(kept, model, tests, options.number("threshold")),
        used=kept.rows,
        left_out=kept.left_out,
        headline=table(f"Analysis of variance of {outcome.name}", [*TERM_TEST, *PARTIAL_ETA], rows),
        tables=tables,
        assumptions=assumptions,
        charts=[_chart(model, outcome.name)],
        notes=notes,
        smallest_group=min(group.count for group in groups),
    )


def _model(cells: Cells, sample: Sample, has_interactions: bool) -> tuple[Model, list[str]]:
    """The fullest model that the rows can bear, with notes on what it lacks."""
    covariates = sample.slots["covariates"]
    highest = len(cells.factors) if has_interactions else 1
    # A combination of one row would be fitted exactly, and so would have no design-based error.
    fewest = 1 if sample.weights is None else 2
    for order in range(highest, 0, -1):
        terms = [term for term in cells.terms(order) if len(term) == 1 or cells.is_filled(term, fewest)]
        model = Model(cells, terms, covariates, sample.weights)
        if model.can_be_fitted:
            break
    else:
        names = named(variable.name for variable in (*cells.factors, *covariates))
        if model.error_df < 1:
            raise BadInput(f"{sample.rows:,} rows are too few to test {names}.")
        raise BadInput(f"One of {names} follows from the others, so their effects cannot be told apart.")
    notes = []
    if empty := [" / ".join(levels) for levels, count in zip(cells.levels, cells.counts, strict=True) if not count]:
        notes.append(f"No row has {named(empty)}.")
    if dropped := [cells.name(term) for term in cells.terms(highest) if term not in model.terms]:
        notes.append(f"The combinations have too few rows to test {named(dropped)}, so the model leaves that out.")
    return model, notes


def _cell_groups(cells: Cells, values: np.ndarray, weights: np.ndarray | None, sampled: int) -> list[Group]:
    return [
        Group(" / ".join(levels), values[rows], None if weights is None else weights[rows], sampled)
        for levels, rows in zip(cells.levels, rows_of_each(cells.of_rows, cells.size), strict=True)
        if len(rows)
    ]


def partial_eta(term: TermTest, model: Model, sample: Sample) -> Effect:
    error_df, rows = float(model.error_df), float(sample.rows)
    if sample.weights is not None:
        # As many rows of equal weight as would give this F for this share.
        is_nothing = term.squares < 1e-12 * model.error_squares
        error_df = design.effective_size(sample.weights)
        if not is_nothing:
            error_df = term.f * term.df * model.error_squares / term.squares
        error_df = max(error_df, 1)
        rows = error_df + sample.rows - model.error_df
    share = term.squares / (term.squares + model.error_squares)
    return Effect(term.name, share, eta_squared_interval(term.f, term.df, error_df, rows))


def _squares_table(model: Model, terms: list[TermTest], tests: list[Test], effects: list[Effect]) -> ResultTable:
    rows: list[list[Any]] = [
        [term.name, term.squares, term.df, term.squares / term.df, term.f, test.p, effect.value, *effect.interval]
        for term, test, effect in zip(terms, tests, effects, strict=True)
    ]
    rows.append(["Error", model.error_squares, model.error_df, model.error_squares / model.error_df])
    rows.append(["Total", model.total_squares, len(model.residuals) - 1])
    note = f"Type III sums of squares. R² = {1 - model.error_squares / model.total_squares:.3f}."
    return table("Analysis of variance", [*SQUARES, *PARTIAL_ETA], rows, note=note)


def _slopes_table(model: Model, covariates: list[Variable]) -> ResultTable:
    rows = [
        [covariate.name, slope.value, slope.error, *slope.interval]
        for covariate, slope in zip(covariates, estimates_of(model.slopes(), model.error_df), strict=True)
    ]
    return table("Slopes", [("Covariate", "text"), ("B", "number"), ("SE", "number"), *INTERVAL], rows)


def _means_table(model: Model, term: Term, covariates: list[Variable]) -> ResultTable:
    means = estimates_of(model.marginal_means(term), model.error_df)
    headings: list[Heading] = [(model.cells.factors[place].name, "text") for place in term]
    headings += [*MEAN, *INTERVAL]
    rows = [[*levels, *mean.cells] for levels, mean in zip(model.cells.levels_of(term), means, strict=True)]
    notes = ["The other groupings’ levels count equally."] if model.cells.others(term) else []
    if covariates:
        held = zip(covariates, model.covariate_means, strict=True)
        notes.append(f"At {listed((f'{quoted(each.name)} = {measured(mean)}' for each, mean in held), 10)}.")
    return table(f"Marginal means by {model.cells.name(term)}", headings, rows, len(term), " ".join(notes))


def _tukey(model: Model, place: int) -> ResultTable:
    factor = model.cells.factors[place]
    title = f"Tukey’s tests of pairs of {factor.name}"
    return pairs.tukey(title, factor.levels, model.marginal_means((place,)), model.error_df)


def _equal_slopes(model: Model, outcome: np.ndarray) -> Assumption:
    """Whether each cell's own slopes fit better than slopes in common. It takes no weights."""
    columns = np.vstack([model.covariates, outcome]).T
    parts = [columns[rows] for rows in rows_of_each(model.cells.of_rows, model.cells.size) if len(rows)]
    parts = [part - part.mean(axis=0) for part in parts]
    common_squares, common_rank = _unexplained(np.vstack(parts))
    own_squares, own_rank = np.sum([_unexplained(part) for part in parts], axis=0)
    df, error_df = own_rank - common_rank, len(outcome) - len(parts) - own_rank
    if df < 1 or error_df < 1 or own_squares <= 0:
        return Assumption(name="Equal slopes", holds=None, text="The rows are too few to compare the groups’ slopes.")
    test = f_test("", max(common_squares - own_squares, 0) / df / (own_squares / error_df), df, error_df)
    cited = f"F({df:.0f}, {error_df:.0f}) = {test.statistic:.2f}, {p_text(test.p)}"
    text = f"The covariates’ slopes do not clearly differ between the groups ({cited})."
    if test.p < LEVEL:
        text = f"The slopes differ between the groups ({cited}), so the gaps depend on the covariates’ values."
    return Assumption(name="Equal slopes", holds=bool(test.p >= LEVEL), text=text)


def _unexplained(columns: np.ndarray) -> tuple[float, int]:
    """The squares of the last column that the others leave, and their rank. The others are in standard deviations."""
    inputs, outcome = np.where(np.abs(columns[:, :-1]) < 1e-12, 0, columns[:, :-1]), columns[:, -1]
    slopes, _, rank, _ = np.linalg.lstsq(inputs, outcome, rcond=1e-9)
    return float(((outcome - inputs @ slopes) ** 2).sum()), int(rank)


def _text(sample: Sample, model: Model, tests: list[Test], threshold: float) -> str:
    factors, covariates = model.cells.factors, sample.slots["covariates"]
    verdicts = []
    for words, is_clear in (("differs", True), ("shows no clear difference", False)):
        found = [test for test in tests[: len(factors)] if (test.p < threshold) == is_clear]
        if found:
            verdicts.append(f"{words} by {listed(f'{quoted(test.name)} ({p_text(test.p)})' for test in found)}")
    allowed = ["the other groups"] if len(factors) > 1 else []
    allowed += [quoted(covariate.name) for covariate in covariates]
    allowing = f", allowing for {listed(allowed)}" if allowed else ""
    text = f"{quoted(sample.one('outcome').name)} {' and '.join(verdicts)}{allowing}."
    if len(factors) == 1:
        means, levels = model.marginal_means((0,)).values, factors[0].levels
        return (
            f"{text} Its {'adjusted ' if covariates else ''}average runs from {measured(means.min())} for "
            f"{quoted(levels[means.argmin()])} to {measured(means.max())} for {quoted(levels[means.argmax()])}."
        )
    clear = [test for test in tests[len(factors) : len(model.terms)] if test.p < threshold]
    if clear:
        which = listed(f"{quoted(test.name)} ({p_text(test.p)})" for test in clear)
        # A design-based error comes from a combination's own rows, and from a few it is often far too small.
        if sample.weights is not None and not all(model.cells.is_filled(term, FEW_ROWS) for term in model.terms):
            return f"{text} Some combinations have too few rows for the weighted test of {which} to be trusted."
        return f"{text} The gaps by one grouping depend on another, in {which}, so read the combinations’ averages."
    return text


def _chart(model: Model, outcome: str) -> Chart:
    first, *others = model.cells.factors
    if not others or len(others[0].levels) > MOST_LINES:
        means = estimates_of(model.marginal_means((0,)), model.error_df)
        return means_chart(dict(zip(first.levels, means, strict=True)), first.name, outcome)
    combined = zip(model.cells.levels_of((0, 1)), model.marginal_means((0, 1)).values, strict=True)
    return Chart(
        mark="line",
        title=f"Marginal means of {outcome}",
        x=first.name,
        y=outcome,
        color=others[0].name,
        rows=[[x, float(mean), color] for (x, color), mean in combined],
    )
