"""How many rows have each value."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import named, percent, quoted
from stillroom.statistics.describing.groups import answered, check_levels, weights_at
from stillroom.statistics.describing.layout import MOST_CHARTS, fewest, percent_span, told
from stillroom.statistics.describing.shares import Shares, interval_note, shares_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import Field, interval_fields, labelled_table

MOST_LEVELS = 1000
MOST_BARS = 40
COUNT = Field("Count", "count")
VALID_PERCENT = Field("Valid percent", "percent")


@dataclass(frozen=True)
class Tally:
    variable: Variable
    shares: Shares
    order: list[int]
    """The places of the levels, as they are shown."""


def frequencies(sample: Sample, options: Options) -> Findings:
    variables = sample.slots["columns"]
    used = int(answered(sample, [variable.groups >= 0 for variable in variables]).sum())
    tallies = [_tally(sample, variable, options.text("order") == "counts") for variable in variables]
    filled = [tally for tally in tallies if tally.shares.counts.any()]
    return Findings(
        text=told([_sentence(tally) for tally in tallies]),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=_headline(tallies),
        tables=[_table(sample, tally) for tally in tallies],
        charts=[_chart(tally) for tally in filled[:MOST_CHARTS]] if options.is_on("charts") else [],
        smallest_group=min(fewest(tally.shares.counts) for tally in filled),
    )


def _tally(sample: Sample, variable: Variable, is_by_count: bool) -> Tally:
    if not variable.is_ordered:  # A point of a scale that nobody chose is worth a row.
        variable = variable.without_empty_levels()
    check_levels(variable, MOST_LEVELS)
    is_valid = variable.groups >= 0
    shares = shares_of(variable.groups[is_valid], len(variable.levels), weights_at(sample, is_valid), sample.rows)
    order = np.argsort(-shares.totals, kind="stable") if is_by_count else np.arange(len(variable.levels))
    return Tally(variable, shares, order.tolist())


def _table(sample: Sample, tally: Tally) -> ResultTable:
    shares, is_weighted = tally.shares, sample.weights is not None
    is_valid = tally.variable.groups >= 0
    weights = np.ones(sample.rows) if sample.weights is None else sample.weights
    whole = weights.sum()

    def start(label: str, count: int, total: float) -> list[Any]:
        return [label, count, *[total] * is_weighted, 100 * total / whole]

    rows = []
    for place, so_far in zip(tally.order, np.cumsum(shares.values[tally.order]), strict=True):
        figures = (shares.values[place], min(so_far, 1), shares.errors[place], shares.lows[place], shares.highs[place])
        rows.append(
            start(tally.variable.levels[place], shares.counts[place], shares.totals[place])
            + [100 * figure for figure in figures]
        )
    rows += [
        start("All valid", is_valid.sum(), weights[is_valid].sum()) + [100.0 if is_valid.any() else None] + [None] * 4,
        start("Missing", (~is_valid).sum(), weights[~is_valid].sum()) + [None] * 5,
        start("Total", sample.rows, whole) + [None] * 5,
    ]
    fields = [
        COUNT,
        *[Field("Weighted count")] * is_weighted,
        Field("Percent", "percent"),
        VALID_PERCENT,
        Field("Cumulative percent", "percent"),
        Field("SE", "percent"),
        *interval_fields("percent"),
    ]
    note = "Percent is of all rows. The figures after it are of the rows that have a value. "
    title = f"Frequencies of {tally.variable.name}"
    return labelled_table(title, [tally.variable.name], fields, rows, note + interval_note(is_weighted))


def _headline(tallies: list[Tally]) -> ResultTable:
    rows = [
        [each.variable.name, each.variable.levels[place], each.shares.counts[place], 100 * each.shares.values[place]]
        for each in tallies
        for place in each.order
    ]
    if len(tallies) == 1:
        return labelled_table(
            "Frequencies", [tallies[0].variable.name], [COUNT, VALID_PERCENT], [row[1:] for row in rows]
        )
    return labelled_table("Frequencies", ["Variable", "Value"], [COUNT, VALID_PERCENT], rows)


def _sentence(tally: Tally) -> str:
    shares, name = tally.shares, quoted(tally.variable.name)
    if not shares.counts.any():
        return f"No row has a value of {name}."
    tops = np.flatnonzero(np.isclose(shares.values, shares.values.max(), rtol=1e-12, atol=0))
    top = tops[0]
    levels = named((tally.variable.levels[place] for place in tops), 3)
    share = percent(shares.values[top])
    if len(tops) > 1:
        return f"The most common values of {name} are {levels}, each with {share} of the rows that have a value."
    return (
        f"The most common value of {name} is {levels}, with {share} of the rows that have a value "
        f"(95% interval {percent_span(shares.lows[top], shares.highs[top])})."
    )


def _chart(tally: Tally) -> Chart:
    largest = set(np.argsort(-tally.shares.values, kind="stable")[:MOST_BARS].tolist())
    shown = [place for place in tally.order if place in largest]
    return Chart(
        mark="bar",
        title=tally.variable.label or tally.variable.name,
        x=tally.variable.name,
        y="Valid percent",
        rows=[[tally.variable.levels[place], float(tally.shares.values[place])] for place in shown],
        percent=True,
        note=f"The {MOST_BARS} most common values." if len(shown) < len(tally.order) else "",
    )
