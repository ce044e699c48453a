"""The mean, spread and shape of numbers, in all or for each group."""

from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np

from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import listed, measured, quoted
from stillroom.statistics.describing.groups import Group, Part, has_a_group, headings, part_of, parts_of
from stillroom.statistics.describing.layout import MEAN_FIELDS, MISSING, QUARTILE_FIELDS, N, told
from stillroom.statistics.describing.pictures import spread_charts
from stillroom.statistics.describing.summaries import Mean, mean_of, quartiles_of, shape_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Field, labelled_table

ROWS_FOR_EACH_SKEWNESS_SQUARED = 25
"""Cochran's rule for when a mean's interval can be trusted."""
FEWEST_TO_JUDGE = 10


@dataclass(frozen=True)
class Summary:
    part: Part
    mean: Mean
    quartiles: list[float]
    lowest: float
    highest: float
    shape: list[float]

    @property
    def rows(self) -> int:
        return len(self.part.values)

    @property
    def five_numbers(self) -> list[float]:
        return [self.lowest, *self.quartiles, self.highest]

    @property
    def middle_range(self) -> float:
        return self.quartiles[2] - self.quartiles[0]


def descriptives(sample: Sample, options: Options) -> Findings:
    parts, used = parts_of(sample)
    as_in_spss = options.text("quartiles") == "spss"
    summaries = [_summary(part, sample.rows, as_in_spss) for part in parts]
    everyone = Group(["All"] * len(sample.slots["by"]), np.flatnonzero(has_a_group(sample)))
    shown, sentences = [], []
    for variable in sample.slots["columns"]:
        own = [summary for summary in summaries if summary.part.variable is variable]
        sentences.append(_sentence(own))
        shown += own
        if len(own) > 1:
            shown.append(_summary(part_of(sample, variable, everyone), sample.rows, as_in_spss))
    single = [part.name for part in parts if len(part.values) == 1]
    constant = [part.name for part in parts if len(part.values) > 1 and not part.varies]
    notes = [f"There is only one value of {listed(single)}, so it has no spread or interval."] if single else []
    if constant:
        notes.append(f"All values of {listed(constant)} are the same, so there is no interval or shape.")
    return Findings(
        text=told(sentences),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=_headline(sample, summaries),
        tables=_tables(sample, shown, as_in_spss),
        assumptions=[_enough_rows(summaries)],
        charts=spread_charts(parts) if options.is_on("charts") else [],
        notes=notes,
        smallest_group=1,
    )


def _summary(part: Part, sampled: int, as_in_spss: bool) -> Summary:
    values, weights = part.values, part.weights
    lowest, highest = (values.min(), values.max()) if len(values) else (nan, nan)
    quartiles = quartiles_of(values, weights, as_in_spss)
    return Summary(part, mean_of(values, weights, sampled), quartiles, lowest, highest, shape_of(values))


def _headline(sample: Sample, summaries: list[Summary]) -> ResultTable:
    fields = [N, Field("Mean"), Field("SD"), Field("Minimum"), *QUARTILE_FIELDS, Field("Maximum"), Field("IQR")]
    rows = [
        [*each.part.labels, each.rows, each.mean.value, each.mean.deviation, *each.five_numbers, each.middle_range]
        for each in summaries
    ]
    return labelled_table("Descriptives", headings(sample), fields, rows)


def _tables(sample: Sample, summaries: list[Summary], as_in_spss: bool) -> list[ResultTable]:
    def one(title: str, fields: list[Field], figures: list[list[Any]], note: str) -> ResultTable:
        rows = [each.part.labels + own for each, own in zip(summaries, figures, strict=True)]
        return labelled_table(title, headings(sample), fields, rows, note)

    is_weighted = sample.weights is not None
    if is_weighted:
        rule = "A weighted quartile is the least value with that share of the weight at or below it."
    else:
        rule = f"Quartiles are interpolated as in {'SPSS (type 6)' if as_in_spss else 'R and Excel (type 7)'}."
    means = one(
        "Descriptives",
        [N, MISSING, *MEAN_FIELDS],
        [[each.rows, each.part.missing, *each.mean.figures] for each in summaries],
        "The error and interval are the mean’s. " + ("They are design-based, and N is unweighted." * is_weighted),
    )
    spread = one(
        "Quartiles and range",
        [Field("Minimum"), *QUARTILE_FIELDS, Field("Maximum"), Field("IQR"), Field("Range")],
        [[*each.five_numbers, each.middle_range, each.highest - each.lowest] for each in summaries],
        rule,
    )
    if is_weighted:
        return [means, spread]
    shape_fields = [Field(title, spanner=name) for name in ("Skewness", "Kurtosis") for title in (name, "SE")]
    shape = one(
        "Sum, variance and shape",
        [Field("Sum"), Field("Variance"), *shape_fields],
        [[each.part.values.sum() if each.rows else None, each.mean.variance, *each.shape] for each in summaries],
        "Skewness and kurtosis are corrected for the size of the sample, and are 0 in a normal distribution.",
    )
    return [means, spread, shape]


def _sentence(summaries: list[Summary]) -> str:
    """Of one variable."""
    filled = sorted((summary for summary in summaries if summary.rows), key=lambda summary: summary.mean.value)
    name = quoted(summaries[0].part.variable.name)
    if not filled:
        return f"No row has a value of {name}."
    least, most = filled[0], filled[-1]
    if len(filled) > 1 and least.mean.value == most.mean.value:
        return f"{name} averages {measured(least.mean.value)} in every group."
    if len(filled) > 1:
        low, high = (f"{measured(each.mean.value)} for {quoted(each.part.group.name)}" for each in (least, most))
        return f"The average of {name} runs from {low} to {high}."
    if not least.part.varies:
        return f"{least.part.name} has no value other than {measured(least.lowest)}."
    lower, _, upper = map(measured, least.quartiles)
    middle = f"is {lower}" if lower == upper else f"lies from {lower} to {upper}"
    return f"{least.part.name} averages {measured(least.mean.value)}, and the middle half of its values {middle}."


def _enough_rows(summaries: list[Summary]) -> Assumption:
    name = "Enough rows for the mean’s interval"
    varying = [summary for summary in summaries if summary.part.varies]
    skewed = [each.part.name for each in varying if each.rows < ROWS_FOR_EACH_SKEWNESS_SQUARED * each.shape[0] ** 2]
    few = [each.part.name for each in varying if each.rows < FEWEST_TO_JUDGE]
    if skewed:
        text = f"The values of {listed(skewed)} are too skewed for so few rows. The median may serve better."
        return Assumption(name=name, holds=False, text=text)
    if few or not varying:
        return Assumption(name=name, holds=None, text=f"There is too little of {listed(few) or 'any spread'} to tell.")
    return Assumption(name=name, holds=True, text="No variable is too skewed for its number of rows.")
