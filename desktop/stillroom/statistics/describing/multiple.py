"""A question to which several answers may be given."""

from dataclasses import dataclass

import numpy as np
from statsmodels.stats.multitest import multipletests

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import named, percent, quoted
from stillroom.statistics.describing.answers import Answers, answers_in
from stillroom.statistics.describing.association import Association, enough_expected
from stillroom.statistics.describing.groups import Group, answered, groups_of, weights_at
from stillroom.statistics.describing.layout import P, fewest, percent_span
from stillroom.statistics.describing.shares import Shares, interval_note, shares_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Field, interval_fields, labelled_table
from stillroom.statistics.wording import LEVEL

MOST_GROUPS = 20
MOST_BARS = 30
MOST_COLOURS = 6
YES = 1
COUNT = Field("Count", "count")
OF_RESPONDENTS = Field("% of respondents", "percent")


@dataclass(frozen=True)
class Tally:
    group: Group
    shares: list[Shares]
    """For each answer: not chosen, and chosen."""


@dataclass(frozen=True)
class Difference:
    answer: str
    link: Association
    adjusted_p: float


def multiple(sample: Sample, options: Options) -> Findings:
    sampled = sample.rows
    answers = answers_in(sample.slots["columns"], options)
    is_counted = answered(sample, list(answers.asked))
    if options.is_on("choosers_only"):
        is_counted &= answers.chosen.any(axis=0)
        if not is_counted.any():
            raise BadInput("No row chose any of the answers.")
    sample = sample.at(is_counted)
    answers = _most_chosen_first(answers, is_counted, sample.weights)
    groups = groups_of(sample, MOST_GROUPS) if sample.slots["by"] else []
    everyone = Group(["All"] * len(sample.slots["by"]), np.arange(sample.rows))
    tallies = [_tally(sample, answers, group, sampled) for group in [*groups, everyone]]
    differences = _differences(sample, answers, sampled) if len(groups) > 1 else []
    base = "chose at least one answer" if options.is_on("choosers_only") else "answered"
    drawn = tallies[:-1] if 1 < len(groups) <= MOST_COLOURS else tallies[-1:]
    doubtful = [each.answer for each in differences if each.link.is_doubtful]
    return Findings(
        text=_sentence(answers, tallies[-1], base) + _of_groups(sample, differences),
        used=sample.rows,
        left_out=sample.left_out,
        headline=_headline(sample, answers, tallies),
        tables=[_table(sample, answers, tallies, base), *([_tests(sample, differences)] if differences else [])],
        assumptions=[enough_expected(doubtful)] if differences else [],
        charts=[_chart(sample, answers, drawn)] if options.is_on("charts") else [],
        notes=[answers.note] if answers.note else [],
        smallest_group=fewest([shares.counts for tally in tallies for shares in tally.shares]),
    )


def _most_chosen_first(answers: Answers, is_counted: np.ndarray, weights: np.ndarray | None) -> Answers:
    chosen, asked = answers.chosen[:, is_counted], answers.asked[:, is_counted]
    weights = np.ones(chosen.shape[1]) if weights is None else weights
    shares = [
        weights @ yes / (weights @ known) if known.any() else -1 for yes, known in zip(chosen, asked, strict=True)
    ]
    order = np.argsort(np.negative(shares), kind="stable")
    return Answers([answers.names[place] for place in order], chosen[order], asked[order], answers.note)


def _tally(sample: Sample, answers: Answers, group: Group, sampled: int) -> Tally:
    shares = []
    for chosen, asked in zip(answers.chosen, answers.asked, strict=True):
        rows = group.rows[asked[group.rows]]
        shares.append(shares_of(chosen[rows].astype(int), 2, weights_at(sample, rows), sampled))
    return Tally(group, shares)


def _differences(sample: Sample, answers: Answers, sampled: int) -> list[Difference]:
    groups, count = sample.one("by").groups, len(answers.names)
    links = {
        name: Association(chosen[asked].astype(int), groups[asked], weights_at(sample, asked), sampled, count)
        for name, chosen, asked in zip(answers.names, answers.chosen, answers.asked, strict=True)
        if asked.any()
    }
    links = {name: link for name, link in links.items() if link.can_be_tested}
    adjusted = multipletests([link.best.p for link in links.values()], method="holm")[1] if links else []
    return [Difference(name, link, p) for (name, link), p in zip(links.items(), adjusted, strict=True)]


def _labels(sample: Sample) -> list[str]:
    return [*(variable.name for variable in sample.slots["by"]), "Answer"]


def _headline(sample: Sample, answers: Answers, tallies: list[Tally]) -> ResultTable:
    rows = [
        [*tally.group.labels, name, shares.counts[YES], 100 * shares.values[YES]]
        for tally in tallies[:-1] or tallies
        for name, shares in zip(answers.names, tally.shares, strict=True)
    ]
    return labelled_table("Answers", _labels(sample), [COUNT, OF_RESPONDENTS], rows)


def _table(sample: Sample, answers: Answers, tallies: list[Tally], base: str) -> ResultTable:
    rows = []
    for tally in tallies:
        given = sum(shares.totals[YES] for shares in tally.shares) or np.nan
        for name, shares in zip(answers.names, tally.shares, strict=True):
            counts = [shares.counts[YES], shares.counts.sum()]
            rows.append([*tally.group.labels, name, *counts, *shares.percents(YES), 100 * shares.totals[YES] / given])
        count = sum(shares.counts[YES] for shares in tally.shares)
        rows.append([*tally.group.labels, "Total", count, len(tally.group.rows), None, None, None, 100 * given / given])
    fields = [
        COUNT,
        Field("Respondents", "count"),
        OF_RESPONDENTS,
        *interval_fields("percent"),
        Field("% of answers", "percent"),
    ]
    note = f"Respondents are the rows that {base}. Each may choose several, so their percents may add up to over 100. "
    return labelled_table("Answers", _labels(sample), fields, rows, note + interval_note(sample.weights is not None))


def _tests(sample: Sample, differences: list[Difference]) -> ResultTable:
    is_weighted = sample.weights is not None
    rows = []
    for each in differences:
        test, v = each.link.best, each.link.cramers_v
        freedom = [test.df, *[test.error_df] * is_weighted]
        rows.append([each.answer, test.name, test.statistic, *freedom, test.p, each.adjusted_p, v.value, v.low, v.high])
    fields = [Field("Test", "text"), Field("Value"), Field("df", "df"), *[Field("Error df", "df")] * is_weighted]
    fields += [P, Field("Holm’s p", "p"), Field("Cramér’s V", "bounded"), *interval_fields("bounded")]
    note = "Each answer has its own test. Holm’s p allows for the number of tests."
    return labelled_table(f"Differences by {sample.one('by').name}", ["Answer"], fields, rows, note)


def _sentence(answers: Answers, everyone: Tally, base: str) -> str:
    top = everyone.shares[0]
    if not top.counts[YES]:
        return "None of those who answered chose any of the answers."
    pairs = zip(answers.names, everyone.shares, strict=True)
    names = [name for name, shares in pairs if np.isclose(shares.values[YES], top.values[YES], rtol=1e-12, atol=0)]
    share = percent(top.values[YES])
    if len(names) > 1:
        return f"The most common answers are {named(names, 3)}, each chosen by {share} of those who {base}."
    return (
        f"The most common answer is {quoted(names[0])}, chosen by {share} of those who {base} (95% interval "
        f"{percent_span(top.lows[YES], top.highs[YES])})."
    )


def _of_groups(sample: Sample, differences: list[Difference]) -> str:
    if all(each.link.is_doubtful for each in differences):
        return ""
    clear = [each.answer for each in differences if each.adjusted_p < LEVEL and not each.link.is_doubtful]
    verdict = f"differ clearly in how many chose {named(clear)}" if clear else "show no clear difference"
    return f" The groups of {quoted(sample.one('by').name)} {verdict}."


def _chart(sample: Sample, answers: Answers, tallies: list[Tally]) -> Chart:
    is_coloured = len(tallies) > 1
    return Chart(
        mark="bar",
        title="Answers chosen",
        x="Answer",
        y="Percent of respondents",
        color=sample.one("by").name if is_coloured else None,
        rows=[
            [name, float(tally.shares[place].values[YES]), *tally.group.labels * is_coloured]
            for place, name in enumerate(answers.names[:MOST_BARS])
            for tally in tallies
            if tally.shares[place].counts.any()
        ],
        percent=True,
        note=f"The {MOST_BARS} most common answers." if len(answers.names) > MOST_BARS else "",
    )
