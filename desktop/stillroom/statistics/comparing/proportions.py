"""The share with one answer: against a value, or between groups."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import special, stats

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import find_name, measured, named, quoted
from stillroom.statistics.comparing import checks, pairs
from stillroom.statistics.comparing.groups import Group, check_levels, only_levels, parted, without_lone_rows
from stillroom.statistics.comparing.results import (
    F_TEST,
    Effect,
    Estimate,
    Headline,
    Interval,
    Test,
    differs,
    effects_table,
    points_text,
    share_text,
)
from stillroom.statistics.describing import association
from stillroom.statistics.describing.shares import NORMAL_REACH, interval_note, shares_of, t_reach
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import BOUNDED_INTERVAL, PERCENT_INTERVAL, Heading, table

MOST_PAIRED = 20
DIFFERENCE: list[Heading] = [("Difference", "percent"), *PERCENT_INTERVAL]


@dataclass(frozen=True)
class Share:
    group: Group
    count: int
    value: float
    error: float
    interval: Interval

    @property
    def is_mixed(self) -> bool:
        return 0 < self.count < self.group.count

    @property
    def percents(self) -> list[float]:
        return [100 * each for each in (self.value, *self.interval)]


def share_of(group: Group) -> Share:
    """The group's values are 1 for the answer that is counted, and otherwise 0."""
    found = shares_of(group.values.astype(int), 2, group.weights, group.sampled or group.count)
    return Share(group, int(found.counts[1]), found.values[1], found.errors[1], (found.lows[1], found.highs[1]))


def shares_table(shares: list[Share], heading: str, level: str) -> ResultTable:
    headings: list[Heading] = [(heading, "text"), ("N", "count"), ("Count", "count"), ("Percent", "percent")]
    rows = [[each.group.label, each.group.count, each.count, *each.percents, 100 * each.error] for each in shares]
    note = f"Percents are of the rows that have an answer. {interval_note(shares[0].group.weights is not None)}"
    return table(f"Share with {level}", [*headings, *PERCENT_INTERVAL, ("SE", "percent")], rows, note=note)


def shares_chart(shares: list[Share], x: str, level: str) -> Chart:
    rows: list[list[str | float]] = [[share.group.label, float(share.value)] for share in shares]
    return Chart(mark="bar", title=f"Share with {level}", x=x, y="Share", rows=rows, percent=True)


def counted_level(wanted: str, levels: list[str], unranked: list[str]) -> str:
    """The last, such as "yes", unless one is named. An unranked one, such as "Don't know", is passed over."""
    if wanted:
        return find_name(wanted, levels, "answer")
    return next((level for level in reversed(levels) if level not in unranked), levels[-1])


def proportions(sample: Sample, options: Options) -> Findings:
    kept = sample.complete()
    # The answer is looked up among all the rows, as it may be one that only the rows left out gave.
    level = counted_level(options.text("level"), sample.one("outcome").levels, sample.one("outcome").unranked)
    notes: list[str] = []
    if kept.slots["by"]:
        kept, notes = without_lone_rows(only_levels(kept, options.texts("levels")))
    outcome = kept.one("outcome")
    has_it = np.array([each == level for each in outcome.levels], dtype=float)[outcome.groups]
    vague = [each for each in outcome.levels if each in outcome.unranked]
    counting = f", counting {named(vague)}" if vague else ""
    subject = f"Of the rows with an answer to {quoted(outcome.name)}{counting}, the share with {quoted(level)}"
    if not kept.slots["by"]:
        share = share_of(Group(outcome.name, has_it, kept.weights, sample.rows))
        return _against_value(share, level, subject, options, kept.left_out)
    by = kept.one("by")
    check_levels(by)
    if has_it.all() or not has_it.any():
        raise BadInput(
            f"{'Every' if has_it.any() else 'No'} row has {quoted(level)} for {quoted(outcome.name)}, so there is "
            "nothing to compare."
        )
    shares = [share_of(group) for group in parted(has_it, by, kept.weights, sample.rows)]
    if wanted := options.texts("levels"):
        shares.sort(key=lambda share: wanted.index(share.group.label))
    return _between_groups(shares, by.name, level, subject, options.number("threshold"), kept.left_out, notes)


def _against_value(share: Share, level: str, subject: str, options: Options, left_out: int) -> Findings:
    group, value, threshold = share.group, options.number("value"), options.number("threshold")
    z = (share.value - value) / np.sqrt(value * (1 - value) / group.effective_count)
    tests = [Test("Score z-test", z, 2 * stats.norm.sf(abs(z)))]
    assumptions = [] if group.weights is None else [checks.weighted_check([group])]
    if group.weights is None:
        exact = stats.binomtest(share.count, group.count, value)
        tests.insert(0, Test("Exact binomial test", share.count, exact.pvalue, is_a_count=True))
        text = "The exact test needs only that the rows are independent, which the data cannot show."
        assumptions.append(Assumption(name="Independent rows", holds=None, text=text))
    elif share.is_mixed:
        error = share.error / (share.value * (1 - share.value))
        gap = Estimate(special.logit(share.value) - special.logit(value), error, group.count - 1)
        tests = [gap.test("Design-based Wald test")]
    test = tests[0]
    h, *ends = 2 * (np.arcsin(np.sqrt([share.value, *share.interval])) - np.arcsin(np.sqrt(value)))
    headings, cells = test.headed
    return Findings(
        text=(
            f"{subject} is {share_text(share.value, share.interval)}. It {differs(test, threshold)} from "
            f"{measured(100 * value)}% {test.cited}."
        ),
        used=group.count,
        left_out=left_out,
        headline=table(test.name, [*headings, ("Percent", "percent"), *PERCENT_INTERVAL], [[*cells, *share.percents]]),
        tables=[
            shares_table([share], "Variable", level),
            table("Tests", F_TEST, [each.f_cells for each in tests], note=f"Against {measured(100 * value)}%."),
            effects_table([Effect("Cohen’s h", h, (ends[0], ends[1]))]),
        ],
        assumptions=assumptions,
        smallest_group=fewest_behind([share]),
    )


def fewest_behind(shares: list[Share]) -> int:
    return min(count for share in shares for count in (share.count, share.group.count - share.count) if count)


def _association(shares: list[Share], tables: int = 1) -> association.Association:
    groups = [share.group for share in shares]
    places = np.repeat(np.arange(len(groups)), [group.count for group in groups])
    lacks_it = 1 - np.concatenate([group.values for group in groups]).astype(int)
    weights = [group.weights for group in groups if group.weights is not None]
    sampled = groups[0].sampled or len(places)
    return association.Association(places, lacks_it, np.concatenate(weights) if weights else None, sampled, tables)


def _test(found: association.Test) -> Test:
    statistic, df, error_df = (None if np.isnan(each) else each for each in (found.statistic, found.df, found.error_df))
    return Test(found.name, statistic, found.p, df, error_df)


def _effect(found: association.Effect) -> Effect:
    return Effect(found.name, found.value, (found.low, found.high))


def difference(first: Share, second: Share) -> Effect:
    """Newcombe's interval, from each share's own. With weights it is design-based, where both shares have an error."""
    gap = first.value - second.value
    if first.group.weights is not None and first.is_mixed and second.is_mixed:
        estimate = Estimate(gap, np.hypot(first.error, second.error), first.group.count + second.group.count - 2)
        low, high = estimate.interval
    else:
        low = gap - np.hypot(first.value - first.interval[0], second.interval[1] - second.value)
        high = gap + np.hypot(first.interval[1] - first.value, second.value - second.interval[0])
    return Effect("Difference", gap, (max(low, -1), min(high, 1)))


def ratio(first: Share, second: Share) -> list[Effect]:
    """There is none where a group has no row with the answer."""
    if not (first.count and second.count):
        return []
    rows = first.group.count + second.group.count
    errors = NORMAL_REACH if first.group.weights is None else t_reach(rows - 2)
    reach = np.exp(errors * np.hypot(first.error / first.value, second.error / second.value))
    value = first.value / second.value
    return [Effect("Ratio of shares", value, (value / reach, value * reach))]


def percents_of(effect: Effect) -> list[float]:
    return [100 * each for each in (effect.value, *effect.interval)]


def _between_groups(
    shares: list[Share], by: str, level: str, subject: str, threshold: float, left_out: int, notes: list[str]
) -> Findings:
    linked = _association(shares)
    test = _test(linked.best)
    opening = f"{subject} {differs(test, threshold)} by {quoted(by)} {test.cited}."
    effects = [_effect(linked.cramers_v)]
    tables = [shares_table(shares, by, level), table("Tests", F_TEST, [_test(each).f_cells for each in linked.tests()])]
    if len(shares) == 2:
        gap = difference(*shares)
        direction = f"{quoted(shares[0].group.label)} against {quoted(shares[1].group.label)}."
        effects = [replace(gap, name="Difference in shares"), *ratio(*shares), _effect(linked.odds_ratio()), *effects]
        tables.append(effects_table(effects, direction))
        headline = _of_two(shares, opening, test, gap)
    else:
        tables.append(effects_table(effects))
        headline = _of_several(shares, opening, test, effects[0])
        if len(shares) <= MOST_PAIRED:
            tables.append(_pairs(shares))
        else:
            notes = [*notes, f"Pairs are tested for up to {MOST_PAIRED} groups."]
    return Findings(
        text=headline.text,
        used=linked.rows,
        left_out=left_out,
        headline=headline.table,
        tables=tables,
        assumptions=[_enough(shares, linked)],
        charts=[shares_chart(shares, by, level)],
        notes=notes,
        smallest_group=fewest_behind(shares),
    )


def _enough(shares: list[Share], linked: association.Association) -> Assumption:
    if not linked.is_thin and shares[0].group.weights is not None:
        return checks.weighted_check([share.group for share in shares])
    text = f"The smallest expected count is {linked.expected_rows.min():,.1f}"
    if linked.is_thin:
        text += ", so the exact test is used" if linked.exact else ", so the p-value is unsure"
    return Assumption(name="Expected counts", holds=not linked.is_thin, text=f"{text}.")


def _told(share: Share) -> str:
    of = f"{share.count:,} of {share.group.count:,}" if share.group.weights is None else f"{share.group.count:,} rows"
    return f"{share.value:.1%} for {quoted(share.group.label)} ({of})"


def _of_two(shares: list[Share], opening: str, test: Test, gap: Effect) -> Headline:
    higher, lower = sorted(shares, key=lambda share: -share.value)
    text = f"{opening} It is {_told(higher)} and {_told(lower)}, a gap of {points_text(gap)}."
    headings, cells = test.headed
    headings += DIFFERENCE
    headings += [(f"Percent for {share.group.label}", "percent") for share in shares]
    row = [*cells, *percents_of(gap), *(100 * share.value for share in shares)]
    return Headline(text, table(test.name, headings, [row]))


def _of_several(shares: list[Share], opening: str, test: Test, v: Effect) -> Headline:
    lowest, *_, highest = sorted(shares, key=lambda share: share.value)
    text = f"{opening} It runs from {_told(lowest)} to {_told(highest)}."
    headings, cells = test.headed
    headings += [(v.name, "bounded"), *BOUNDED_INTERVAL]
    return Headline(text, table(test.name, headings, [[*cells, v.value, *v.interval]]))


def _pairs(shares: list[Share]) -> ResultTable:
    couples = list(combinations(shares, 2))
    links = (_association(list(couple), len(couples)) for couple in couples)
    p = np.array([linked.best.p if linked.can_be_tested else 1.0 for linked in links])
    gaps = np.array([percents_of(difference(*couple)) for couple in couples])
    rows = pairs.pair_rows([share.group.label for share in shares], [*gaps.T, p, *pairs.adjusted(p)])
    note = "Differences are the first minus the second, in percentage points. Each interval is for its pair alone."
    return table("Tests of pairs", [*pairs.PAIR, *DIFFERENCE, ("p (unadjusted)", "p"), *pairs.ADJUSTED], rows, 2, note)
