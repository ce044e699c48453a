"""Tiles and slicers name tables and columns in their lines. These follow a column that a step has renamed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from stillroom.core.query import Expression, Name, query_of, with_children
from stillroom.core.studies import AnyStudy, NetworkStudy, PatternsStudy, StatisticsStudy
from stillroom.core.tiles import Report, Slicer
from stillroom.core.views import PivotView
from stillroom.core.wording import unused_name
from stillroom.data.lessons import present_names
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.queries.parsing import parse, parse_expression
from stillroom.queries.printing import line_of, text_of
from stillroom.reports.study_renaming import changed_study
from stillroom.tables.steps.two_tables import Join

Change = Callable[[Expression], Expression]


def changed_expression(line: str, change: Change) -> str:
    """It keeps its spelling unless something changes."""
    if not line:
        return line
    node = parse_expression(line)
    return line if change(node) == node else text_of(change(node))


def changed_line(line: str, change: Change) -> str:
    if not line:
        return line
    statement = parse(line)
    changed = with_children(statement, change)
    return line if changed == statement else line_of(changed)


def changed_view(view: PivotView, change: Change) -> PivotView:
    """With `change` applied to each expression on its shelves and in its line."""
    shelves = {
        name: [changed_expression(line, change) for line in getattr(view, name)]
        for name in ("rows", "columns", "filters")
    }
    sort = view.sort and view.sort.changed(at=[changed_expression(line, change) for line in view.sort.at])
    return view.changed(
        sort=sort,
        values=[value.changed(line=changed_expression(value.line, change)) for value in view.values],
        colour=changed_expression(view.colour, change),
        line=changed_line(view.line, change),
        **shelves,
    )


def has_a_namesake(column: str, names: list[str]) -> bool:
    """Whether a join had to number one of its columns, as the table had its own of that name."""
    return unused_name(column, [column]) in names


def _names_now(project: Project, version: Version) -> dict[str, str]:
    """Also of the columns that a join brought in, which may have been renamed in their own table."""
    own = present_names(version)
    joined = [project.versions[step.other] for step in version.steps if isinstance(step, Join)]
    theirs = [pair for other in joined for pair in _names_now(project, other).items()]
    return {old: own[new] for old, new in theirs if new in own and not has_a_namesake(new, version.names)} | own


class Renames:
    def __init__(self, project: Project) -> None:
        self._columns = {
            table: {old: new for old, new in _names_now(project, version).items() if old != new}
            for table, version in project.current_versions().items()
        }

    def view(self, view: PivotView) -> PivotView:
        return changed_view(view, self._change(view.table)) if any(self._columns.values()) else view

    def line(self, line: str) -> str:
        return changed_line(line, self._change(query_of(parse(line)).table)) if any(self._columns.values()) else line

    def statistics(self, study: StatisticsStudy) -> StatisticsStudy:
        return changed_study(study, lambda line: changed_expression(line, self._change(study.table)))

    def study(self, study: AnyStudy) -> AnyStudy:
        if isinstance(study, StatisticsStudy):
            return self.statistics(study)
        names = self._columns.get(study.table, {})
        if isinstance(study, PatternsStudy):
            return study.changed(columns=[names.get(name, name) for name in study.columns])
        if isinstance(study, NetworkStudy):
            return study.changed(roles={role: names.get(name, name) for role, name in study.roles.items()})
        lines: dict[str, Any] = study.model_dump(include={"time", "value", "group"})
        return study.changed(
            **{name: changed_expression(line, self._change(study.table)) for name, line in lines.items()}
        )

    def report(self, report: Report) -> Report:
        return report.changed(slicers=list(map(self.slicer, report.slicers)))

    def slicer(self, slicer: Slicer) -> Slicer:
        if not any(self._columns.values()):
            return slicer
        return slicer.changed(field=changed_expression(slicer.field, self._change(slicer.table)))

    def _change(self, table: str) -> Change:
        def change(node: Expression) -> Expression:
            if not isinstance(node, Name):
                return with_children(node, change)
            return replace(node, name=self._columns.get(node.table or table, {}).get(node.name, node.name))

        return change
