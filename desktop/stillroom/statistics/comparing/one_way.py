"""One grouping: the classic F, Welch's F and the Kruskal-Wallis test, with tests of pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import measured, named, quoted
from stillroom.statistics.comparing import checks, pairs
from stillroom.statistics.comparing.factorial import factorial
from stillroom.statistics.comparing.groups import (
    Comparison,
    Group,
    comparison_of,
    constant_notes,
    descriptives,
    means_chart,
    tiny_notes,
    without_lone_rows,
)
from stillroom.statistics.comparing.ranks import kruskal_wallis, ranked
from stillroom.statistics.comparing.results import (
    ETA_SIZES,
    F_TEST,
    NO_WEIGHTED_RANKS,
    SQUARES,
    Effect,
    Headline,
    Test,
    differs,
    effects_table,
    f_test,
    refuse_weighted_ranks,
    share_text,
    size_text,
)
from stillroom.statistics.comparing.two_groups import two_groups
from stillroom.statistics.design import Estimates
from stillroom.statistics.effects import eta_squared_interval
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import BOUNDED_INTERVAL, Heading, table
from stillroom.statistics.welch import welch_f

PAIRS_FOR = {"classic": "tukey", "welch": "games-howell", "ranks": "dunn"}


@dataclass(frozen=True)
class _Classic:
    test: Test
    effects: list[Effect]
    """Eta squared comes first."""
    table: ResultTable
    error_variance: float


def anova(sample: Sample, options: Options) -> Findings:
    test = options.text("test")
    if len(sample.slots["by"]) > 1 or sample.slots["covariates"]:
        if test in ("welch", "ranks"):
            raise BadInput("Welch’s test and the Kruskal-Wallis test take one grouping, and no covariates.")
        return factorial(sample, options)
    refuse_weighted_ranks(test, sample.weights is not None)
    kept, notes = sample.complete(), list[str]()
    # The classic F and the ranks need no spread of each group's own, so they can keep a group of one row.
    if test in ("fitting", "welch") or sample.weights is not None or kept.rows == len(kept.one("by").levels):
        kept, notes = without_lone_rows(kept)
    comparison = comparison_of(kept, sample.rows)
    is_two = len(comparison.groups) == 2 and min(group.count for group in comparison.groups) > 1
    if is_two and test != "classic":
        findings = two_groups(comparison, test, options.number("threshold"), kept.left_out, notes)
        classic = None if comparison.is_weighted else _classic(comparison)
        extra = [classic.table] if classic else []
        return findings.model_copy(update={"tables": [*findings.tables, *extra]})
    if comparison.is_weighted:
        return _weighted(kept, comparison, options, notes, sample.rows)
    return _one_way(comparison, options, kept.left_out, notes)


def _weighted(kept: Sample, comparison: Comparison, options: Options, notes: list[str], sampled: int) -> Findings:
    """One group without spread can be compared with the others. Two cannot be compared with each other."""
    notes = [*notes, *constant_notes(comparison)]
    has_spread = np.array([group.has_spread for group in comparison.groups])
    if (~has_spread).sum() > 1 and has_spread.sum() > 1:
        kept = kept.at(has_spread[kept.one("by").groups])
        notes[-1] += " A design-based test needs spread, so those groups are left out."
    findings = factorial(kept, options, sampled)
    return findings.model_copy(update={"notes": [*notes, *findings.notes, NO_WEIGHTED_RANKS]})


def _one_way(comparison: Comparison, options: Options, left_out: int, notes: list[str]) -> Findings:
    groups = comparison.groups
    varied = [group for group in groups if group.has_spread]
    ranks = ranked(groups)
    classic = _classic(comparison)
    kruskal, epsilon = kruskal_wallis(ranks)
    tests = {"classic": classic.test} if classic else {}
    if len(varied) > 1:
        tests["welch"] = welch(varied)
    tests["ranks"] = kruskal
    normality = checks.normality(groups)
    remedy = "Welch’s test and Games-Howell allow for that, and the classic F and Tukey do not."
    spread, spread_tables = checks.equal_spread(groups, remedy)

    notes = [*notes, *tiny_notes(groups), *constant_notes(comparison)]
    if flat := [group.label for group in groups if not group.has_spread]:
        notes.append(f"Welch’s test and Games-Howell need spread in each group, so they leave out {named(flat)}.")
    test = options.text("test")
    if test == "fitting":
        test = "ranks" if normality.holds is False or flat else "welch"
    if test not in tests:
        notes.append("Too few groups have spread for the test that was chosen, so the headline compares ranks.")
        test = "ranks"
    threshold = options.number("threshold")
    if test == "ranks" or classic is None:
        headline = _of_ranks(comparison, ranks, kruskal, epsilon, threshold)
    else:
        tested = Comparison(comparison.outcome, comparison.by, varied if test == "welch" else groups)
        headline = _of_means(tested, tests[test], threshold)

    wanted = options.text("pairs")
    methods = dict.fromkeys(["tukey", PAIRS_FOR[test]] if wanted == "fitting" else [wanted])
    if test == "welch" and wanted != "tukey":
        spread = checks.allowed_for(spread)
    return Findings(
        text=headline.text,
        used=comparison.count,
        left_out=left_out,
        headline=headline.table,
        tables=[
            descriptives(groups, comparison.by),
            *([classic.table] if classic else []),
            table("Tests", F_TEST, [each.f_cells for each in tests.values()]),
            effects_table([*(classic.effects if classic else []), epsilon], "Epsilon squared is of the ranks."),
            *spread_tables,
            *(each for method in methods for each in _pairs(method, groups, ranks, classic)),
        ],
        assumptions=[normality, spread],
        charts=[means_chart({group.label: group.estimate for group in groups}, comparison.by, comparison.outcome)],
        notes=notes,
        smallest_group=min(group.count for group in groups),
    )


def welch(groups: list[Group]) -> Test:
    means, errors = [group.mean for group in groups], [group.error for group in groups]
    return f_test("Welch’s analysis of variance", *welch_f(means, errors, [group.count for group in groups]))


def _classic(comparison: Comparison) -> _Classic | None:
    found = checks.classic_f(comparison.groups, "Analysis of variance")
    if found is None:
        return None
    test, between, within = found
    df = len(comparison.groups) - 1
    error_df = comparison.count - df - 1
    error_variance = within / error_df
    interval = eta_squared_interval(between / df / error_variance, df, error_df)
    omega = max(between - df * error_variance, 0) / (between + within + error_variance)
    # Both estimate one share of the population's variance, so they have one interval.
    effects = [Effect("Eta squared", between / (between + within), interval), Effect("Omega squared", omega, interval)]
    rows: list[list[Any]] = [
        [comparison.by, between, df, between / df, test.statistic, test.p, effects[0].value, *interval],
        ["Within groups", within, error_df, error_variance],
        ["Total", between + within, df + error_df],
    ]
    headings: list[Heading] = [*SQUARES, ("η²", "bounded"), *BOUNDED_INTERVAL]
    return _Classic(test, effects, table("Analysis of variance", headings, rows), error_variance)


def _pairs(method: str, groups: list[Group], ranks: list[Group], classic: _Classic | None) -> list[ResultTable]:
    labels = [group.label for group in groups]
    counts = np.array([group.count for group in groups])
    varied = [group for group in groups if group.has_spread]
    if method == "tukey" and classic:
        means = Estimates(np.array([group.mean for group in groups]), np.diag(classic.error_variance / counts))
        return [pairs.tukey("Tukey’s tests of pairs", labels, means, counts.sum() - len(groups))]
    if method == "games-howell" and len(varied) > 1:
        return [pairs.games_howell(varied)]
    if method == "dunn":
        variance = np.concatenate([group.values for group in ranks]).var(ddof=1)
        return [pairs.dunn(labels, np.array([group.mean for group in ranks]), variance / counts)]
    return []


def _opening(comparison: Comparison, test: Test, threshold: float) -> str:
    return (
        f"{quoted(comparison.outcome)} {differs(test, threshold)} between {len(comparison.groups)} groups of "
        f"{quoted(comparison.by)} {test.cited}."
    )


def _of_means(comparison: Comparison, test: Test, threshold: float) -> Headline:
    classic = _classic(comparison)
    assert classic is not None
    eta = classic.effects[0]
    lowest, *_, highest = sorted(comparison.groups, key=lambda group: group.mean)
    text = (
        f"{_opening(comparison, test, threshold)} Its average runs from {measured(lowest.mean)} for "
        f"{quoted(lowest.label)} to {measured(highest.mean)} for {quoted(highest.label)}, and the groups account for "
        f"{share_text(eta.value, eta.interval)} of its variation{size_text(eta.value, ETA_SIZES, test, threshold)}."
    )
    centres = {f"Mean for {group.label}": group.mean for group in (highest, lowest)}
    return Headline(text, _headline_table(comparison, test, eta, centres))


def _of_ranks(comparison: Comparison, ranks: list[Group], test: Test, epsilon: Effect, threshold: float) -> Headline:
    order = np.argsort([group.mean for group in ranks], kind="stable")
    lowest, highest = comparison.groups[order[0]], comparison.groups[order[-1]]
    text = (
        f"{_opening(comparison, test, threshold)} It ranks highest for {quoted(highest.label)} (median "
        f"{measured(highest.median)}) and lowest for {quoted(lowest.label)} (median {measured(lowest.median)}), and "
        f"the groups account for {share_text(epsilon.value, epsilon.interval)} of the variation in its ranks"
        f"{size_text(epsilon.value, ETA_SIZES, test, threshold)}."
    )
    centres = {f"Median for {group.label}": group.median for group in (highest, lowest)}
    return Headline(text, _headline_table(comparison, test, epsilon, centres))


def _headline_table(comparison: Comparison, test: Test, effect: Effect, centres: dict[str, float]) -> ResultTable:
    headings, cells = test.headed
    headings += [(effect.name, "bounded"), *BOUNDED_INTERVAL]
    headings += [(name, "number") for name in centres]
    row = [*cells, effect.value, *effect.interval, *centres.values()]
    return table(f"{comparison.outcome} by {comparison.by}", headings, [row])
