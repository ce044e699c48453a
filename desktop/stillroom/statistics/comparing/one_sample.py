"""One column against a value, and two columns of the same rows. Both are tests of differences from zero."""

from dataclasses import dataclass

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import counted, measured, quoted
from stillroom.statistics.comparing import checks
from stillroom.statistics.comparing.groups import Group, descriptives, means_chart
from stillroom.statistics.comparing.ranks import Dominance, wilcoxon
from stillroom.statistics.comparing.results import (
    D_SIZES,
    NO_WEIGHTED_RANKS,
    T_TEST,
    TEST,
    Effect,
    Estimate,
    Headline,
    Test,
    differs,
    effects_table,
    interval_text,
    oriented,
    refuse_weighted_ranks,
    size_text,
)
from stillroom.statistics.comparing.standardised import cohens_d, hedges_g
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import BOUNDED_INTERVAL, INTERVAL, Heading, table

SURE_DIGITS = 15
CORRELATION_SIZES = (0.1, 0.3, 0.5)


@dataclass(frozen=True)
class _Question:
    """Whether `first` differs from `second`. Both are as a sentence names them."""

    first: str
    second: str
    averages: str
    test_name: str
    differences: Group
    descriptives: ResultTable
    charts: list[Chart]


def one_sample(sample: Sample, options: Options) -> Findings:
    kept = sample.complete()
    outcome = kept.one("outcome")
    value = options.number("value")
    group = Group(outcome.name, outcome.values, kept.weights, sample.rows)
    question = _Question(
        first=quoted(outcome.name),
        second=measured(value),
        averages=f"Its average is {measured(group.mean)}",
        test_name="One-sample t-test",
        differences=Group(outcome.name, _less(outcome.values, np.array(value)), kept.weights, sample.rows),
        descriptives=descriptives([group], "Variable"),
        charts=[],
    )
    return _findings(question, options, kept.left_out)


def paired(sample: Sample, options: Options) -> Findings:
    kept = sample.complete()
    first, second = (Group(each.name, each.values, kept.weights, sample.rows) for each in kept.slots["columns"])
    differences = Group("Difference", _less(first.values, second.values), kept.weights, sample.rows)
    question = _Question(
        first=quoted(first.label),
        second=quoted(second.label),
        averages=f"Their averages are {measured(first.mean)} and {measured(second.mean)}",
        test_name="Paired t-test",
        differences=differences,
        descriptives=descriptives([first, second, differences], "Variable"),
        charts=[means_chart({each.label: each.estimate for each in (first, second)}, "measurement", "value")],
    )
    findings = _findings(question, options, kept.left_out)
    if not (first.has_spread and second.has_spread):
        return findings
    covariance = np.cov(first.values, second.values, aweights=kept.weights)
    correlation = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    headings: list[Heading] = [("Pair", "text"), ("N", "count"), ("r", "bounded")]
    linked = table("Correlation", headings, [[f"{first.label} and {second.label}", first.count, correlation]])
    return findings.model_copy(update={"tables": [*findings.tables, linked]})


def _less(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Without the rounding of floats, which would part 0.3 - 0.2 from 0.2 - 0.1 and so break their tie."""
    size = np.maximum(np.maximum(np.abs(first), np.abs(second)), 1e-200)
    steps = np.minimum(10 ** (np.ceil(np.log10(size)) - SURE_DIGITS), 1)
    differences = np.round((first - second) / steps) * steps
    # Steps of two sizes can leave equal differences a last bit apart.
    fractions, powers = np.frexp(differences)
    return np.asarray(np.ldexp(np.round(fractions, 12), powers))


def _findings(question: _Question, options: Options, left_out: int) -> Findings:
    differences = question.differences
    is_weighted = differences.weights is not None
    test, threshold = options.text("test"), options.number("threshold")
    refuse_weighted_ranks(test, is_weighted)
    _check(question)
    assumption = checks.weighted_check([differences]) if is_weighted else checks.normality([differences])
    tables, notes = [question.descriptives], []
    effects: list[Effect] = []
    if differences.has_spread:
        # The survey package gives a design-based test one degree of freedom less.
        mean = Estimate(differences.mean, differences.error, differences.count - (2 if is_weighted else 1))
        t_test = mean.test("Design-based t-test" if is_weighted else question.test_name)
        d = cohens_d(mean, differences.variance, differences.effective_count - 1)
        row = [*t_test.cells, mean.value, mean.error, *mean.interval]
        direction = f"The difference is {question.first} minus {question.second}."
        tables.append(table(question.test_name, T_TEST, [row], note=direction))
        effects += [d, *hedges_g(d, differences.effective_count - 1)]
        headline = _of_mean(question, t_test, mean, d, threshold)
    else:
        notes.append(f"{_same_gap(question)}, so only ranks are compared.")
    if is_weighted:
        notes.append(NO_WEIGHTED_RANKS)
    else:
        dominance = wilcoxon(differences.values)
        ties = int((differences.values == 0).sum())
        passed_over = f" It passes over {counted(ties, 'row')} with no difference." if ties else ""
        tables.append(dominance.table(f"The statistic sums the ranks where {question.first} is higher.{passed_over}"))
        effects.append(dominance.correlation)
        if test == "ranks" or (test == "fitting" and assumption.holds is False) or not differences.has_spread:
            headline = _of_ranks(question, dominance, threshold)
    return Findings(
        text=headline.text,
        used=differences.count,
        left_out=left_out,
        headline=headline.table,
        tables=[*tables, effects_table(effects, "Cohen’s d is in standard deviations of the differences.")],
        assumptions=[assumption],
        charts=question.charts,
        notes=notes,
        smallest_group=differences.count,
    )


def _same_gap(question: _Question) -> str:
    return f"{question.first} minus {question.second} is {measured(question.differences.mean)} in every row"


def _check(question: _Question) -> None:
    differences = question.differences
    fewest = 2 if differences.weights is None else 3
    if differences.count < fewest:
        raise BadInput(f"That needs at least {fewest} rows, and only {differences.count} can be used.")
    if not differences.values.any() or (differences.weights is not None and not differences.has_spread):
        raise BadInput(f"{_same_gap(question)}, so there is nothing to test.")


def _opening(question: _Question, test: Test, threshold: float) -> str:
    return f"{question.first} {differs(test, threshold)} from {question.second} {test.cited}."


def _of_mean(question: _Question, test: Test, mean: Estimate, d: Effect, threshold: float) -> Headline:
    gap, interval = oriented(mean.value, mean.interval)
    text = (
        f"{_opening(question, test, threshold)} {question.averages}, a gap of {measured(gap)} {interval_text(interval)}"
        f"{size_text(d.value, D_SIZES, test, threshold)}."
    )
    headings: list[Heading] = [*TEST, ("Difference", "number"), *INTERVAL, (d.name, "number")]
    return Headline(text, table(test.name, headings, [[*test.cells, mean.value, *mean.interval, d.value]]))


def _of_ranks(question: _Question, dominance: Dominance, threshold: float) -> Headline:
    test, effect, values = dominance.test, dominance.correlation, question.differences.values
    text = (
        f"{_opening(question, test, threshold)} It is higher in {counted(int((values > 0).sum()), 'row')} and lower "
        f"in {int((values < 0).sum()):,}, and the median difference is {measured(question.differences.median)}"
        f"{size_text(effect.value, CORRELATION_SIZES, test, threshold)}."
    )
    headings, cells = test.headed
    headings += [(effect.name, "bounded"), *BOUNDED_INTERVAL, ("Median difference", "number")]
    row = [*cells, effect.value, *effect.interval, question.differences.median]
    return Headline(text, table(test.name, headings, [row]))
