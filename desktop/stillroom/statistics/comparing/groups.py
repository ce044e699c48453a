"""The values of an outcome, parted into groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import ResultTable
from stillroom.core.wording import listed, named, quoted
from stillroom.statistics import design
from stillroom.statistics.comparing.results import Estimate
from stillroom.statistics.describing.summaries import varies
from stillroom.statistics.forms.comparing import MOST_GROUPS
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import INTERVAL, Heading, table

FEW_ROWS = 5


@dataclass(frozen=True)
class Group:
    label: str
    values: np.ndarray
    weights: np.ndarray | None = None
    sampled: int | None = None
    """The rows of the whole sample, for design-based errors."""

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def effective_count(self) -> float:
        return self.count if self.weights is None else design.effective_size(self.weights)

    @cached_property
    def has_spread(self) -> bool:
        return varies(self.values)

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @cached_property
    def median(self) -> float:
        if self.weights is None:
            return float(np.median(self.values))
        return float(design.quantiles(self.values, self.weights, [0.5])[0])

    @cached_property
    def variance(self) -> float:
        if not self.has_spread:
            return 0.0
        return float(self.values.var(ddof=1)) if self.weights is None else design.variance(self.values, self.weights)

    @cached_property
    def error(self) -> float:
        if self.weights is None or not self.has_spread:
            return float(np.sqrt(self.variance / self.count))
        return float(design.means(self.values, self.weights, self.sampled).errors[0])

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.error, self.count - 1)


@dataclass(frozen=True)
class Comparison:
    outcome: str
    by: str
    groups: list[Group]

    @property
    def is_weighted(self) -> bool:
        return self.groups[0].weights is not None

    @property
    def count(self) -> int:
        return sum(group.count for group in self.groups)


def estimates_of(estimates: design.Estimates, df: float) -> list[Estimate]:
    return [Estimate(value, error, df) for value, error in zip(estimates.values, estimates.errors, strict=True)]


def rows_of_each(places: np.ndarray, levels: int) -> list[np.ndarray]:
    order = np.argsort(places, kind="stable")
    return np.split(order, np.cumsum(np.bincount(places, minlength=levels))[:-1])


def parted(values: np.ndarray, by: Variable, weights: np.ndarray | None, sampled: int | None = None) -> list[Group]:
    return [
        Group(label, values[rows], None if weights is None else weights[rows], sampled)
        for label, rows in zip(by.levels, rows_of_each(by.groups, len(by.levels)), strict=True)
    ]


def comparison_of(sample: Sample, sampled: int) -> Comparison:
    """The sample is complete."""
    outcome, by = sample.one("outcome"), sample.one("by")
    check_levels(by)
    check_varies(outcome)
    return Comparison(outcome.name, by.name, parted(outcome.values, by, sample.weights, sampled))


def check_varies(variable: Variable) -> None:
    if not varies(variable.values):
        raise BadInput(f"{quoted(variable.name)} is the same in every row, so there is nothing to compare.")


def check_levels(by: Variable) -> None:
    if len(by.levels) < 2:
        raise BadInput(
            f"Every row that can be used has {quoted(by.levels[0])} for {quoted(by.name)}, so there are no groups "
            "to compare."
        )
    if len(by.levels) > MOST_GROUPS:
        raise BadInput(f"That takes up to {MOST_GROUPS} groups, and {quoted(by.name)} has {len(by.levels):,}.")


def only_levels(sample: Sample, wanted: list[str]) -> Sample:
    """The rows of the wanted groups, or all if none is named. The sample is complete."""
    if not wanted:
        return sample
    by = sample.one("by")
    if absent := [level for level in wanted if level not in by.levels]:
        raise BadInput(f"No row that can be used has {named(absent)} for {quoted(by.name)}.")
    return sample.at(np.isin(by.groups, [by.levels.index(level) for level in wanted]))


def without_lone_rows(sample: Sample, grouping: int = 0) -> tuple[Sample, list[str]]:
    """Leave out the groups of one row, which show no spread. It gives a note that names them."""
    by = sample.slots["by"][grouping]
    counts = np.bincount(by.groups)
    lone = [level for level, count in zip(by.levels, counts, strict=True) if count == 1]
    if not lone:
        return sample, []
    cause = f"In {quoted(by.name)}, {named(lone)} {'has' if len(lone) == 1 else 'each have'} only one row"
    if len(by.levels) - len(lone) < 2:
        raise BadInput(f"{cause}. A comparison needs two groups with at least two rows each.")
    return sample.at(counts[by.groups] > 1), [f"{cause}, and {'is' if len(lone) == 1 else 'are'} left out."]


def tiny_notes(groups: list[Group]) -> list[str]:
    tiny = [f"{quoted(group.label)} ({group.count})" for group in groups if group.count < FEW_ROWS]
    return [f"There are fewer than {FEW_ROWS} rows in {listed(tiny)}, which says little."] if tiny else []


def constant_notes(comparison: Comparison) -> list[str]:
    constant = [group.label for group in comparison.groups if group.count > 1 and not group.has_spread]
    return [f"{quoted(comparison.outcome)} does not vary within {named(constant)}."] if constant else []


def descriptives(groups: list[Group], heading: str, title: str = "Descriptives") -> ResultTable:
    headings: list[Heading] = [(heading, "text"), ("N", "count"), ("Mean", "number"), ("SD", "number")]
    headings += [("SE", "number"), *INTERVAL, ("Median", "number")]
    rows = []
    for group in groups:
        interval = group.estimate.interval if group.has_spread else (None, None)
        spread = (np.sqrt(group.variance), group.error) if group.count > 1 else (None, None)
        rows.append([group.label, group.count, group.mean, *spread, *interval, group.median])
    note = "" if groups[0].weights is None else "N is unweighted. The other figures are weighted."
    return table(title, headings, rows, note=note)


def means_chart(means: dict[str, Estimate], x: str, y: str) -> Chart:
    rows: list[list[str | float]] = []
    for label, mean in means.items():
        low, high = mean.interval if mean.error > 0 else (mean.value, mean.value)
        rows.append([label, float(mean.value), float(low), float(high)])
    note = "The bars are 95% intervals."
    return Chart(mark="band", apart=True, title=f"Average {y} by {x}", x=x, y=y, rows=rows, note=note)
