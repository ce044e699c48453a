"""Two groups of different rows: Welch's and Student's t-tests, and the Mann-Whitney test."""

from dataclasses import replace

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import measured, named, quoted
from stillroom.statistics.comparing import checks
from stillroom.statistics.comparing.groups import (
    Comparison,
    Group,
    comparison_of,
    constant_notes,
    descriptives,
    means_chart,
    only_levels,
    tiny_notes,
    without_lone_rows,
)
from stillroom.statistics.comparing.ranks import Dominance, mann_whitney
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
    share_text,
    size_text,
)
from stillroom.statistics.comparing.standardised import cohens_d, hedges_g
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import BOUNDED_INTERVAL, INTERVAL, Heading, table
from stillroom.statistics.welch import welch_df

NAMES = {"welch": "Welch’s t-test", "student": "Student’s t-test", "design": "Design-based t-test"}
DOMINANCE_SIZES = (0.06, 0.14, 0.21)
"""How far from half the share of pairs is, for normal groups whose Cohen's d is small, medium and large."""


def t_test(sample: Sample, options: Options) -> Findings:
    wanted = list(dict.fromkeys(options.texts("levels")))
    if len(wanted) not in (0, 2):
        raise BadInput(f"A t-test compares two groups. Choose two of {quoted(sample.one('by').name)}.")
    kept, notes = without_lone_rows(only_levels(sample.complete(), wanted))
    by = kept.one("by")
    if len(by.levels) > 2:
        raise BadInput(
            f"A t-test compares two groups, and {quoted(by.name)} has {len(by.levels):,}: {named(by.levels)}. "
            "Choose two of them, or use analysis of variance."
        )
    comparison = comparison_of(kept, sample.rows)
    if wanted:
        comparison = replace(comparison, groups=sorted(comparison.groups, key=lambda group: wanted.index(group.label)))
    return two_groups(comparison, options.text("test"), options.number("threshold"), kept.left_out, notes)


def two_groups(comparison: Comparison, test: str, threshold: float, left_out: int, notes: list[str]) -> Findings:
    refuse_weighted_ranks(test, comparison.is_weighted)
    first, second = groups = comparison.groups
    differences = differences_of(first, second)
    effects = effects_of(first, second, differences)
    notes = [*notes, *tiny_notes(groups), *constant_notes(comparison)]
    rows = [[*each.test(NAMES[key]).cells, each.value, each.error, *each.interval] for key, each in differences.items()]
    spread_tables: list[ResultTable] = []
    rank_tables: list[ResultTable] = []
    if comparison.is_weighted:
        if not differences:
            raise BadInput(f"{notes[-1]} A t-test needs some spread.")
        assumptions = [checks.weighted_check(groups)]
        notes.append(NO_WEIGHTED_RANKS)
        headline = _of_means(comparison, NAMES["design"], differences["design"], effects[0], threshold)
    else:
        spread, spread_tables = checks.equal_spread(groups, "Welch’s test allows for that, and Student’s does not.")
        normality = checks.normality(groups)
        dominance = mann_whitney(first.values, second.values)
        if test == "fitting":
            is_odd = normality.holds is False or not (first.has_spread and second.has_spread)
            test = "ranks" if is_odd else "welch"
        assumptions = [normality, checks.allowed_for(spread) if test == "welch" and differences else spread]
        if not differences:
            notes.append("A t-test needs some spread, so only ranks are compared.")
        if test == "ranks" or not differences:
            headline = _of_ranks(comparison, dominance, threshold)
        else:
            headline = _of_means(comparison, NAMES[test], differences[test], effects[0], threshold)
        rank_tables = [dominance.table(f"The statistic is U for {quoted(first.label)}.")]
        effects += [dominance.correlation, Effect("Probability of superiority", dominance.share, dominance.interval)]
    direction = f"Differences are {quoted(first.label)} minus {quoted(second.label)}."
    return Findings(
        text=headline.text,
        used=comparison.count,
        left_out=left_out,
        headline=headline.table,
        tables=[
            descriptives(groups, comparison.by),
            *([table("Independent-samples t-tests", T_TEST, rows, note=direction)] if rows else []),
            *rank_tables,
            effects_table(effects, direction),
            *spread_tables,
        ],
        assumptions=assumptions,
        charts=[means_chart({group.label: group.estimate for group in groups}, comparison.by, comparison.outcome)],
        notes=notes,
        smallest_group=min(first.count, second.count),
    )


def _pooled_variance(first: Group, second: Group) -> float:
    shares = [group.count - 1 if group.weights is None else group.weights.sum() for group in (first, second)]
    return float(np.average([first.variance, second.variance], weights=shares))


def differences_of(first: Group, second: Group) -> dict[str, Estimate]:
    if not (first.has_spread or second.has_spread):
        return {}
    gap = first.mean - second.mean
    error = float(np.hypot(first.error, second.error))
    df = first.count + second.count - 2
    if first.weights is not None:
        return {"design": Estimate(gap, error, df)}
    welch = Estimate(gap, error, welch_df([first.error, second.error], [first.count, second.count]))
    pooled_error = np.sqrt(_pooled_variance(first, second) * (1 / first.count + 1 / second.count))
    return {"welch": welch, "student": Estimate(gap, pooled_error, df)}


def effects_of(first: Group, second: Group, differences: dict[str, Estimate]) -> list[Effect]:
    """Cohen's d comes first."""
    if not differences:
        return []
    df = first.effective_count + second.effective_count - 2
    if "design" in differences:
        return [cohens_d(differences["design"], _pooled_variance(first, second), df)]
    d = cohens_d(differences["student"], _pooled_variance(first, second), df)
    welch = differences["welch"]
    unpooled = cohens_d(welch, (first.variance + second.variance) / 2, welch.df, "Cohen’s d, variances not pooled")
    return [d, *hedges_g(d, df), unpooled]


def _opening(comparison: Comparison, test: Test, threshold: float) -> str:
    return f"{quoted(comparison.outcome)} {differs(test, threshold)} by {quoted(comparison.by)} {test.cited}."


def _of_means(comparison: Comparison, name: str, difference: Estimate, d: Effect, threshold: float) -> Headline:
    test = difference.test(name)
    higher, lower = sorted(comparison.groups, key=lambda group: -group.mean)
    gap, interval = oriented(difference.value, difference.interval)
    text = (
        f"{_opening(comparison, test, threshold)} Its average is {measured(higher.mean)} for {quoted(higher.label)} "
        f"and {measured(lower.mean)} for {quoted(lower.label)}, a gap of {measured(gap)} {interval_text(interval)}"
        f"{size_text(d.value, D_SIZES, test, threshold)}."
    )
    headings: list[Heading] = [*TEST, ("Difference", "number"), *INTERVAL, (d.name, "number")]
    headings += [(f"Mean for {group.label}", "number") for group in comparison.groups]
    row = [*test.cells, difference.value, *difference.interval, d.value, *(group.mean for group in comparison.groups)]
    return Headline(text, table(f"{comparison.outcome} by {comparison.by}", headings, [row]))


def _of_ranks(comparison: Comparison, dominance: Dominance, threshold: float) -> Headline:
    test = dominance.test
    higher, lower = comparison.groups
    share, interval = dominance.share, dominance.interval
    if share < 0.5:
        higher, lower = lower, higher
        share, interval = 1 - share, (1 - interval[1], 1 - interval[0])
    text = (
        f"{_opening(comparison, test, threshold)} Its median is {measured(higher.median)} for {quoted(higher.label)} "
        f"and {measured(lower.median)} for {quoted(lower.label)}. Of all pairs of one row from each, with a tie as "
        f"half, {quoted(higher.label)} is higher in {share_text(share, interval)}"
        f"{size_text(share - 0.5, DOMINANCE_SIZES, test, threshold)}."
    )
    headings, cells = test.headed
    headings += [("Probability of superiority", "bounded"), *BOUNDED_INTERVAL]
    headings += [(f"Median for {group.label}", "number") for group in comparison.groups]
    row = [*cells, dominance.share, *dominance.interval, *(group.median for group in comparison.groups)]
    return Headline(text, table(f"{comparison.outcome} by {comparison.by}", headings, [row]))
