"""Where each column of a version comes from, through steps, joins and saved results."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from stillroom.core.provenance import Provenance
from stillroom.core.wording import matching_name
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Version, source_owners
from stillroom.tables.expressions import check_expression
from stillroom.tables.records import Column
from stillroom.tables.steps import AnyStep, Append, Filter, Group, Join, Pivot, Reconcile, Rename, Unpivot
from stillroom.tables.steps.base import RowStep
from stillroom.tables.steps.columns import OneColumn
from stillroom.tables.steps.two_tables import Keyed, TwoTables
from stillroom.tables.things import thing_columns


@dataclass(frozen=True)
class Origin:
    """A column where it first appeared. Next month's file gives the same origins as this month's."""

    table: int
    name: str
    step: str = ""
    """The step that made it; none for a column of a file."""


@dataclass(frozen=True)
class Lineage:
    holds: frozenset[Origin]
    """The columns whose values these are, perhaps renamed, cleaned or matched by a join."""
    inputs: frozenset[Origin] = frozenset()
    """The other columns that they were worked out from."""
    is_named_by_a_value: bool = False
    """As a pivot's columns are."""

    @property
    def origins(self) -> frozenset[Origin]:
        return self.holds | self.inputs


Columns = dict[str, Lineage]


class Lineages:
    def __init__(self, project: Project, tables: Tables) -> None:
        self._project = project
        self._tables = tables
        self._owners = source_owners(project.versions.all())
        self._stages: dict[int, list[Columns]] = {}

    def of(self, version: Version) -> Columns:
        return self.stages(version)[-1]

    def stages(self, version: Version) -> list[Columns]:
        """The source's columns, and then the columns after each step."""
        if version.id not in self._stages:
            stages = [self._of_source(version.source)]
            for number, step in enumerate(version.steps, 1):
                names = [column.name for column in self._tables.columns_before(version, number)]
                stages.append(self._after(step, stages[-1], names, self._owners[version.source]))
            self._stages[version.id] = stages
        return self._stages[version.id]

    def things(self, version: Version) -> list[tuple[Column, Lineage]]:
        """The columns that identify people or things, in the version or in the file that it comes from."""
        source = self._project.sources[version.source]
        stages = self.stages(version)
        in_the_file = thing_columns(source.columns, source.receipt.rows_kept)
        found = [(column, stages[0][column.name]) for column in source.columns if column.name in in_the_file]
        return found + [
            (version.column(name), stages[-1][name]) for name in thing_columns(version.columns, version.rows)
        ]

    def read_by(self, read: Provenance) -> list[Lineage]:
        found = []
        for table in read.tables:
            columns = self.of(self._project.versions[table.version])
            found += [columns[name] for name in (columns if table.columns is None else table.columns)]
        return found

    def read_by_step(self, version: Version, position: int) -> list[Lineage]:
        """The columns that a filter or a row-wise step reads."""
        step = version.steps[position]
        before, after = self.stages(version)[position : position + 2]
        if isinstance(step, Filter):
            return [before[name] for name in check_expression(step.condition, list(before)).columns]
        assert isinstance(step, RowStep)
        read = {source for name in after for source in step.sources(name, list(before)) or ()}
        if isinstance(step, OneColumn):
            read.add(step.column)
        return [_named(before, name) for name in read]

    def _of_source(self, id: int) -> Columns:
        source = self._project.sources[id]
        inputs = _origins_of(self.read_by(source.made_from))
        view = source.recipe and source.recipe.view
        across = source.columns[len(view.rows) :] if view and (view.columns or view.colour) else []
        return {
            column.name: Lineage(
                frozenset([Origin(self._owners[id], column.name.casefold())]), inputs, column in across
            )
            for column in source.columns
        }

    def _after(self, step: AnyStep, before: Columns, names: list[str], table: int) -> Columns:
        other = self.of(self._project.versions[step.other]) if isinstance(step, TwoTables) else {}
        carried = _carried(step, before, other, names)
        after = {}
        for name in names:
            inputs = _origins_of(_inputs(step, name, before, other, is_new=name not in carried))
            if name in carried:
                lineage = carried[name]
                after[name] = replace(lineage, inputs=lineage.inputs | (inputs - lineage.holds))
            else:
                origin = Origin(table, name.casefold(), step.model_dump_json())
                after[name] = Lineage(frozenset([origin]), inputs, isinstance(step, Pivot))
        return after


def _carried(step: AnyStep, before: Columns, other: Columns, names: list[str]) -> Columns:
    """The columns after the step that hold the values of one before it."""
    if isinstance(step, Rename):
        return before | {step.name: _named(before, step.column)}
    if isinstance(step, Group | Pivot):
        return {name: before[name] for name in _spelled(before, step.by)}
    if isinstance(step, Append):
        matches = {name: matching_name(name, list(other)) for name in before}
        return other | before | {name: _merged(before[name], other[match]) for name, match in matches.items() if match}
    if not isinstance(step, Keyed):
        return before
    keys = {
        _spelled(before, [here])[0]: _merged(_named(before, here), _named(other, there)) for here, there in step.keys
    }
    if not isinstance(step, Join):
        return keys
    brought = [lineage for name, lineage in other.items() if name not in (there for _, there in step.keys)]
    return before | keys | dict(zip(names[len(before) :], brought, strict=True))


def _inputs(step: AnyStep, name: str, before: Columns, other: Columns, is_new: bool) -> list[Lineage]:
    """The columns that the step works `name` out from."""
    if isinstance(step, Rename):
        return []
    if isinstance(step, RowStep):
        return [_named(before, source) for source in step.sources(name, list(before)) or ()]
    if not is_new:
        return []
    if isinstance(step, Group):
        return [_named(before, column) for column in step.of if name.startswith(f"{step.how} of {column}")]
    if isinstance(step, Pivot):
        return [_named(before, step.across), _named(before, step.of)]
    if isinstance(step, Unpivot):
        return [_named(before, column) for column in step.columns]
    if isinstance(step, Reconcile) and (compared := name.rpartition(" ")[0]) in before:
        return [before[compared], _named(other, compared)]
    return [*before.values(), *other.values()]


def _spelled(columns: Columns, wanted: list[str]) -> list[str]:
    return [matching_name(name, list(columns)) or name for name in wanted]


def _named(columns: Columns, wanted: str) -> Lineage:
    return columns[_spelled(columns, [wanted])[0]]


def _merged(first: Lineage, second: Lineage) -> Lineage:
    return replace(first, holds=first.holds | second.holds, inputs=first.inputs | second.inputs)


def _origins_of(lineages: Iterable[Lineage]) -> frozenset[Origin]:
    return frozenset(origin for lineage in lineages for origin in lineage.origins)
