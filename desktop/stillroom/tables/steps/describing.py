"""What a file said of its columns, followed through the steps: labels, codes, and the words for yes and no."""

from functools import reduce

from stillroom.core.wording import matching_name, unused_name
from stillroom.tables.codings import merged, one_below_another, renamed
from stillroom.tables.records import NUMERIC, Column
from stillroom.tables.steps.base import BaseStep
from stillroom.tables.steps.columns import Compute, Drop, Rename, Replace, Retype, Unify
from stillroom.tables.steps.scores import ScaleScore
from stillroom.tables.steps.shapes import Group, Pivot, Unpivot
from stillroom.tables.steps.two_tables import Append, Join

Origins = dict[str, Column]
"""For each column's present name, the column that describes it."""


def after_step(origins: Origins, step: BaseStep, other: list[Column]) -> Origins:
    """`other` are the columns of the second table, for a step that reads one."""
    origins = dict(origins)
    match step:
        case Rename() if step.column in origins:
            origins[step.name] = origins.pop(step.column)
        case Retype() if step.column in origins:
            origins[step.column] = origins[step.column].changed(spelling=step.reading.spelling)
        case Replace() | Unify() if step.column in origins:
            origins[step.column] = _relabelled(origins[step.column], step)
        case Compute():
            origins[step.name] = origins.get(step.formula.strip().strip('"')) or Column(name=step.name, type="text")
        case ScaleScore():
            origins[step.name] = Column(name=step.name, type="number")
        case Drop():
            return {name: column for name, column in origins.items() if name not in step.columns}
        case Group() | Pivot():
            return {name: column for name, column in origins.items() if name in step.by}
        case Unpivot():
            codings = [origins.pop(name).coding for name in step.columns if name in origins]
            coding = reduce(merged, codings, None)
            origins[step.value] = Column(name=step.value, type="text", coding=coding)
        case Join():
            for column in other:
                if column.name not in (key for _, key in step.keys):
                    origins[unused_name(column.name, origins)] = column
        case Append():
            for column in other:
                name = matching_name(column.name, list(origins))
                origins[name or column.name] = one_below_another(origins[name], column) if name else column
    return origins


def _relabelled(column: Column, step: Replace | Unify) -> Column:
    def new_name(label: str) -> str:
        if isinstance(step, Unify):
            return step.spellings.get(label, label)
        if step.inside:
            return label.replace(step.old, step.new)
        return step.new if label == step.old else label

    return column.changed(coding=renamed(column.coding, new_name)) if column.coding else column


def described(profile: Column, origin: Column) -> Column:
    """Value labels no longer hold once a column of labels has become one of numbers, or the other way round."""
    coding = origin.coding
    holds = coding and profile.type in (("text",) if coding.levels else NUMERIC)
    return profile.changed(spelling=origin.spelling, label=origin.label, coding=coding if holds else None)
