"""The rows that an analysis describes, and the groups that they fall into."""

from dataclasses import dataclass

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.wording import listed, named, quoted
from stillroom.statistics.describing.summaries import varies
from stillroom.statistics.sample import Sample, Variable

MOST_ROWS_SHOWN = 1000
FEWEST_TO_TEST = 3


@dataclass(frozen=True)
class Group:
    labels: list[str]
    """Its value of each variable in `by`. The one group of a sample that has none has no labels."""
    rows: np.ndarray

    @property
    def name(self) -> str:
        return ", ".join(self.labels)


@dataclass(frozen=True)
class Part:
    """The numbers that one variable has in one group."""

    variable: Variable
    group: Group
    values: np.ndarray
    weights: np.ndarray | None

    @property
    def labels(self) -> list[str]:
        return [self.variable.name, *self.group.labels]

    @property
    def name(self) -> str:
        return quoted(self.variable.name) + (f" for {quoted(self.group.name)}" if self.group.labels else "")

    @property
    def missing(self) -> int:
        return len(self.group.rows) - len(self.values)

    @property
    def varies(self) -> bool:
        return varies(self.values)


def answered(sample: Sample, has_a_value: list[np.ndarray]) -> np.ndarray:
    """Which rows have a group, and a value in at least one of the columns."""
    is_kept = np.logical_or.reduce(has_a_value)
    if not is_kept.any():
        raise BadInput(f"No row has a value of {named(variable.name for variable in sample.slots['columns'])}.")
    is_kept &= has_a_group(sample)
    if not is_kept.any():
        by = named(variable.name for variable in sample.slots["by"])
        raise BadInput(f"No row with a value to describe also has one of {by}.")
    return is_kept


def has_a_group(sample: Sample) -> np.ndarray:
    is_placed = np.ones(sample.rows, dtype=bool)
    for variable in sample.slots.get("by", []):
        is_placed &= variable.groups >= 0
    return is_placed


def groups_of(sample: Sample, most: int) -> list[Group]:
    """Each combination of the values in `by` that some row has."""
    by = sample.slots.get("by", [])
    if not by:
        return [Group([], np.arange(sample.rows))]
    placed = np.flatnonzero(has_a_group(sample))
    keys = np.ravel_multi_index([each.groups[placed] for each in by], [len(each.levels) for each in by])
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order])) + 1
    if len(starts) >= most:
        raise BadInput(
            f"This takes up to {most:,} groups, and by {named(variable.name for variable in by)} there are "
            f"{len(starts) + 1:,}."
        )
    return [Group([each.levels[each.groups[rows[0]]] for each in by], rows) for rows in np.split(placed[order], starts)]


def part_of(sample: Sample, variable: Variable, group: Group) -> Part:
    rows = group.rows[~np.isnan(variable.values[group.rows])]
    return Part(variable, group, variable.values[rows], weights_at(sample, rows))


def parts_of(sample: Sample) -> tuple[list[Part], int]:
    """Each variable's numbers in each group, and how many rows are used. A variable loses only its own gaps."""
    columns = sample.slots["columns"]
    used = int(answered(sample, [variable.present for variable in columns]).sum())
    groups = groups_of(sample, MOST_ROWS_SHOWN // len(columns))
    return [part_of(sample, variable, group) for variable in columns for group in groups], used


def testable(sample: Sample) -> tuple[list[Part], int, list[str]]:
    """The parts whose values vary and are enough, how many rows they hold, and a note that names the others."""
    kept, others = [], []
    is_used = np.zeros(sample.rows, dtype=bool)
    for part in parts_of(sample)[0]:
        if part.varies and len(part.values) >= FEWEST_TO_TEST:
            kept.append(part)
            is_used[part.group.rows] |= ~np.isnan(part.variable.values[part.group.rows])
        else:
            others.append(part.name)
    lack = f"fewer than {FEWEST_TO_TEST} values, or all are the same"
    if not kept:
        raise BadInput(f"There is nothing to go by in {listed(others)}: there are {lack}.")
    return kept, int(is_used.sum()), [f"Left out, as there are {lack}: {listed(others)}."] if others else []


def headings(sample: Sample) -> list[str]:
    """Of the columns that name a part."""
    return ["Variable", *(variable.name for variable in sample.slots["by"])]


def check_levels(variable: Variable, most: int) -> None:
    if len(variable.levels) > most:
        raise BadInput(
            f"{quoted(variable.name)} has {len(variable.levels):,} different values, and this takes up to {most:,}. "
            "Group its values first."
        )


def weights_at(sample: Sample, rows: np.ndarray) -> np.ndarray | None:
    return None if sample.weights is None else sample.weights[rows]
