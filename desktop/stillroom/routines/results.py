"""Working a saved result out from its recipe. These calls block, and store nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from stillroom.core.chats import Outcome
from stillroom.core.doors import Door
from stillroom.core.pages import Grid
from stillroom.core.provenance import Provenance
from stillroom.core.recipes import Recipe
from stillroom.core.studies import makes_a_table
from stillroom.core.views import PivotView
from stillroom.core.wording import unused_name
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Source
from stillroom.queries.pivoting.conditions import BLANK
from stillroom.tables.reading.clocks import from_seconds

if TYPE_CHECKING:
    from stillroom.explore.questions import Questions
    from stillroom.explore.views import Views
    from stillroom.studies.studies import Studies


@dataclass
class Made:
    rows: Path
    read: Provenance


@dataclass
class Results:
    tables: Tables
    questions: Door[Questions]
    views: Door[Views]
    studies: Door[Studies]

    def make(self, recipe: Recipe, versions: Sequence[int] = ()) -> Made:
        """From these versions, and from the other tables as they are now."""
        if recipe.view:
            return self._of_view(recipe.view, versions)
        questions = self.questions().as_of(versions)
        if recipe.study and recipe.is_of_each_row:
            table = self.studies().table_of(recipe.study, questions)
            return Made(self.tables.as_file(table.rows), table.read)
        if recipe.study:
            reply = self.studies().again(recipe.study, questions)
        else:
            reply = questions.run(recipe.line, citations=recipe.citations)
        assert reply.outcome
        return Made(questions.written(reply.outcome), reply.outcome.read)

    def _of_view(self, view: PivotView, versions: Sequence[int]) -> Made:
        viewed = self.views().run(view.changed(totals=False, subtotals=False), earlier=versions)
        assert viewed.reply.outcome
        read = viewed.reply.outcome.read
        if view.line:
            return Made(self.questions().written(viewed.reply.outcome), read)
        return Made(self.tables.as_file(_table_of(viewed.grid, view)), read)


def _table_of(grid: Grid, view: PivotView) -> pa.Table:
    """A table with totals among its rows or columns would count everything twice, so they are left out."""
    kinds = grid.row_kinds or ["plain"] * len(grid.rows)
    rows = [row for row, kind in zip(grid.rows, kinds, strict=True) if kind == "plain"]
    has_a_caption = len(grid.headings) > 1 and len(view.values) < 2  # A lone value is named above all its columns.
    columns: dict[str, pa.Array] = {}
    for position, headings in enumerate(zip(*grid.headings[has_a_caption:], strict=True)):
        if position not in grid.total_columns:
            name = " ".join(dict.fromkeys(filter(None, headings))) or "column"
            values = _typed([None if row[position] == BLANK else row[position] for row in rows])
            columns[unused_name(name, columns)] = from_seconds(values, grid.formats[position].style)
    return pa.table(columns)


def _typed(values: list[Any]) -> pa.Array:
    if not any(isinstance(value, str) for value in values):
        return pa.array(values, None if any(value is not None for value in values) else pa.float64())
    texts = pa.array([value if value is None else str(value) for value in values], pa.string())
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.date32())
    return texts


def recipe_of(outcome: Outcome) -> Recipe | None:
    """What code gave cannot be worked out again without the analyst's approval."""
    if outcome.study:
        return Recipe(study=outcome.study)
    return Recipe(line=outcome.line, citations=outcome.citations) if outcome.line else None


def recipe_from_the_chats(project: Project, source: Source) -> Recipe | None:
    """For a result that was saved before recipes were kept: that of the one answer that it can have come from."""
    recipes = []
    for message in project.messages.all():
        outcome = message.reply and message.reply.outcome
        if not outcome or not outcome.versions or set(outcome.versions) != set(source.made_from.versions):
            continue
        if source.receipt.file.startswith("Result "):
            recipes += [recipe_of(outcome)] if _gave(outcome, source) else []
        elif outcome.study and makes_a_table(outcome.study):
            ending = " segments" if outcome.study.kind == "segments" else " accounts"
            if source.receipt.file == f"{outcome.study.table}{ending}.parquet":
                recipes.append(Recipe(study=outcome.study, is_of_each_row=True))
    return recipes[0] if recipes and all(recipe == recipes[0] for recipe in recipes) else None


def _gave(outcome: Outcome, source: Source) -> bool:
    """Whether it has the source's shape, and its totals or commonest values."""
    width = len(outcome.columns) + 2 * len(outcome.citations)
    if (outcome.count, width) != (source.receipt.rows_kept, len(source.columns)):
        return False
    if len(outcome.rows) < outcome.count:
        return outcome.columns == [column.name for column in source.columns]
    for column, values in zip(source.columns, zip(*outcome.rows, strict=True), strict=False):
        if column.total is not None:
            total = sum(value for value in values if isinstance(value, int | float))
            if not math.isclose(total, column.total, abs_tol=1e-9):
                return False
        elif column.type == "text" and not {text for text, _ in column.common} <= {str(v)[:200] for v in values}:
            return False
    return True
