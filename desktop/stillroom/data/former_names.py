"""Tiles, answers and lessons go on calling a renamed column by its former name, so no other column may take it."""

import re
from collections.abc import Iterator

from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance
from stillroom.core.views import PivotView
from stillroom.core.wording import listed, quoted
from stillroom.data.freshness import Freshness
from stillroom.data.lessons import origins, present_names
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version


def check_names(project: Project, dataset: Dataset, after: Version) -> None:
    """Raises BadInput if, with `after` as the table, a name that is in use would stand for another column."""
    before = project.current(dataset)
    meant, would_mean = present_names(before), present_names(after)
    old_origins, new_origins = origins(before), origins(after)
    for name in (name for name in meant if name in would_mean):
        origin = old_origins[meant[name]]
        # A column that takes the place of one that is gone is its successor.
        is_a_successor = name in after.names and origin not in new_origins.values()
        if origin == new_origins[would_mean[name]] or is_a_successor:
            continue
        if users := list(dict.fromkeys(_Name(project, dataset, name).users())):
            column = "The present one" if meant[name] == name else quoted(meant[name])
            raise BadInput(
                f"{quoted(name)} would become the name of another column. {column} still goes by it in "
                f"{listed(users, 5)}, which would then show other data. "
                "Nothing was changed. Remove those first, or give the column a name that no other has had."
            )


class _Name:
    """A column's name, in its table and in those that are made from it."""

    def __init__(self, project: Project, dataset: Dataset, name: str) -> None:
        self._project = project
        self._name = name
        self._freshness = freshness = Freshness(project)
        self._followers = [each for id, each in freshness.datasets.items() if dataset.id in freshness.upstream(id)]
        self._tables = {each.id: each.name for each in (dataset, *self._followers)}

    def users(self) -> Iterator[str]:
        project = self._project
        tiles = project.tiles.all()
        for tile in tiles:
            if tile.shelves and self._is_in(tile.shelves.table, _lines_of(tile.shelves)):
                yield f"the tile {quoted(tile.title)}" if tile.title else "a tile of the report"
        if any(self._is_in(slicer.table, [slicer.field]) for slicer in project.report().slicers):
            yield "a slicer"
        for lesson in project.lessons.all():
            if lesson.kind != "fix" and self._was_read(lesson.read):
                yield f"the lesson on {quoted(lesson.name or lesson.table)}"
        for follower in self._followers:
            if self._is_needed_by(follower):
                yield f"the table {quoted(follower.name)}"
        pinned = {tile.message for tile in tiles}
        for message in project.messages.all():
            outcome = message.reply and message.reply.outcome
            if outcome and (outcome.line or outcome.study or message.id in pinned) and self._was_read(outcome.read):
                yield f"an answer in the chat {quoted(project.chats[message.chat].name)}"

    def _is_in(self, table: str, lines: list[str]) -> bool:
        """Seen from another table that has such a column too, it takes its own table's name to mean this one."""
        other = None if table in self._tables.values() else self._project.current_versions().get(table)
        if other and self._name in other.names:
            lines = [line for line in lines if any(_has_word(line, name) for name in self._tables.values())]
        return any(_has_word(line, self._name) for line in lines)

    def _was_read(self, read: Provenance) -> bool:
        versions = self._freshness.versions
        ours = [
            each for each in read.tables if each.version in versions and versions[each.version].table in self._tables
        ]
        return any(each.columns is None or self._name in each.columns for each in ours)

    def _is_needed_by(self, table: Dataset) -> bool:
        version = self._freshness.current(table.id)
        branch = self._freshness.branch(version)
        own = version.steps[branch.inherited :] if branch else version.steps
        texts = [repr(value) for step in own for field, value in step if field != "kind"]
        recipe = self._freshness.source(table.id).recipe
        if recipe and self._freshness.results_read(table.id):
            texts += [recipe.line, repr(recipe.study), *(_lines_of(recipe.view) if recipe.view else [])]
        return any(_has_word(text, self._name) for text in texts)


def _lines_of(view: PivotView) -> list[str]:
    return [view.line, view.colour, *view.rows, *view.columns, *view.filters, *(each.line for each in view.values)]


def _has_word(text: str, name: str) -> bool:
    spellings = {name, name.replace('"', '""'), repr(name)[1:-1]}
    return any(re.search(rf"(?<!\w){re.escape(each)}(?!\w)", text, re.IGNORECASE) for each in spellings)
