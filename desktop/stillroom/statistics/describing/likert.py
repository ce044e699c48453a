"""Several questions with one scale of answers, drawn to each side of its middle."""

from dataclasses import dataclass

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import percent, quoted
from stillroom.statistics.describing.groups import weights_at
from stillroom.statistics.describing.layout import MISSING, N, fewest, percent_ends, percent_span
from stillroom.statistics.describing.points import Scale, scale_of
from stillroom.statistics.describing.shares import Shares, interval_note, shares_of
from stillroom.statistics.describing.summaries import Mean, mean_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import Field, interval_fields, labelled_table
from stillroom.statistics.wording import scoring_notes

LOWER, NEUTRAL, UPPER = range(3)


@dataclass(frozen=True)
class Item:
    name: str
    points: Shares
    sides: Shares
    mean: Mean
    apart: int
    missing: int

    @property
    def rows(self) -> int:
        return int(self.points.counts.sum())


def likert(sample: Sample, options: Options) -> Findings:
    variables = sample.slots["columns"]
    scale = scale_of(variables, options)
    names = [variable.label or variable.name for variable in variables]
    if len(set(names)) < len(names):
        names = [variable.name for variable in variables]
    items = [_item(sample, scale, *each) for each in zip(names, variables, scale.places, strict=True)]
    if options.text("order") == "high":
        items.sort(key=lambda item: -item.sides.values[UPPER] if item.rows else 1)
    used = int(np.logical_or.reduce([places >= 0 for places in scale.places]).sum())
    percents = _percents(scale, items)
    return Findings(
        text=_sentence(scale, [item for item in items if item.rows]),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=percents,
        tables=[percents, _sides(sample, scale, items), _counts(scale, items)],
        charts=[_chart(scale, items)],
        notes=[*scale.notes, *scoring_notes(sample.slots["columns"])],
        smallest_group=fewest([item.points.counts for item in items]),
    )


def _item(sample: Sample, scale: Scale, name: str, variable: Variable, places: np.ndarray) -> Item:
    is_valid = places >= 0
    places, weights = places[is_valid], weights_at(sample, is_valid)
    sides = np.sign(places + 0.5 - scale.middle).astype(int) + 1
    missing = int((variable.groups < 0).sum())
    return Item(
        name,
        shares_of(places, len(scale.points), weights, sample.rows),
        shares_of(sides, 3, weights, sample.rows),
        Mean() if variable.numbers is None else mean_of(variable.values[is_valid], weights, sample.rows),
        sample.rows - len(places) - missing,
        missing,
    )


def _percents(scale: Scale, items: list[Item]) -> ResultTable:
    fields = [N, *(Field(point, "percent", "Percent") for point in scale.points)]
    rows = [[item.name, item.rows, *100 * item.points.values] for item in items]
    return labelled_table("Answers", ["Item"], fields, rows, "Percents are of those who gave an answer on the scale.")


def _counts(scale: Scale, items: list[Item]) -> ResultTable:
    fields = [*(Field(point, "count") for point in scale.points), Field("Not on the scale", "count"), MISSING]
    return labelled_table(
        "Counts", ["Item"], fields, [[each.name, *each.points.counts, each.apart, each.missing] for each in items]
    )


def _sides(sample: Sample, scale: Scale, items: list[Item]) -> ResultTable:
    has_means = any(not np.isnan(item.mean.value) for item in items)
    fields = [Field(title, "percent") for title in ("Lower side", "Neutral", "Upper side")] + interval_fields("percent")
    fields += [Field("Mean"), Field("SD"), Field("SE")] * has_means
    rows = [
        [item.name, *100 * item.sides.values[[LOWER, NEUTRAL]], *item.sides.percents(UPPER)]
        + [item.mean.value, item.mean.deviation, item.mean.error] * has_means
        for item in items
    ]
    note = (
        f"Percents. The lower side is {_either(scale.lower) or 'empty'}. The upper side, whose interval is given, is "
        f"{_either(scale.upper) or 'empty'}. {interval_note(sample.weights is not None)}"
    )
    note += " Means are of the answers’ codes." * has_means
    return labelled_table("Sides of the scale", ["Item"], fields, rows, note)


def _either(points: list[str]) -> str:
    return " or ".join(map(quoted, points)) if len(points) < 3 else f"{quoted(points[0])} to {quoted(points[-1])}"


def _sentence(scale: Scale, items: list[Item]) -> str:
    side, points = (UPPER, scale.upper) if scale.upper else (LOWER, scale.lower)
    least, most = (pick(items, key=lambda item: item.sides.values[side]) for pick in (min, max))
    start = f"Of those who gave an answer on the scale, the share who chose {_either(points)}"
    share = percent(most.sides.values[side])
    if len(items) == 1:
        return f"{start} is {share} (95% interval {percent_span(most.sides.lows[side], most.sides.highs[side])})."
    if least is most:
        return f"{start} is {share} for every item."
    low, high = percent_ends(least.sides.values[side], most.sides.values[side])
    return f"{start} runs from {low} for {quoted(least.name)} to {high} for {quoted(most.name)}."


def _chart(scale: Scale, items: list[Item]) -> Chart:
    return Chart(
        mark="diverging",
        title="Answers to each item",
        x="Item",
        y="Percent of answers on the scale",
        color="Answer",
        rows=[
            [item.name, float(share), point]
            for item in items
            if item.rows
            for point, share in zip(scale.points, item.points.values, strict=True)
        ],
        percent=True,
        stacked=True,
        middle=scale.middle,
    )
