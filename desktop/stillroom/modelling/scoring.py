"""Scoring a new file: the stored readings, the table's row-wise steps, then the model. No row is dropped."""

import asyncio
import shutil
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.runs import Model
from stillroom.core.wording import named, unused_name
from stillroom.data.imports import Imports
from stillroom.data.tables import Tables
from stillroom.modelling.predictor import Predictor
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.tables.drift import drift
from stillroom.tables.reading.clocks import from_seconds
from stillroom.tables.reading.reader import ReadTable, read_sheet
from stillroom.tables.records import LINE, ColumnType, Reading
from stillroom.tables.steps import AnyStep, Join
from stillroom.tables.steps.base import RowStep


@dataclass
class Scored:
    rows: Path
    """The input, with the predictions beside it."""
    count: int
    notes: list[str]


class Scorer:
    def __init__(self, project: Project, tables: Tables, imports: Imports) -> None:
        self._project = project
        self._tables = tables
        self._imports = imports

    async def score(
        self, predictor: Predictor, model: Model, path: Path, progress: Progress, as_written: bool, reasons: bool
    ) -> Scored:
        """`as_written` keeps the input's cells as the file spells them, where otherwise they are typed."""
        project = self._project
        kernel = predictor.kernel
        version = project.version_behind(model)
        read = await asyncio.to_thread(self._imports.read_like, project.sources[version.source], path, progress)
        rows = await asyncio.to_thread(_prepared, self._tables, version, model, read)
        progress(f"Scoring {path.name}")
        await asyncio.to_thread(shutil.copyfile, rows, kernel.folder / "rows")
        explained = predictor.main_columns(model) if reasons else []
        await predictor.call(model, "predict", "rows", "predictions", model.threshold, explained)
        kind = version.column(project.runs[model.run].framing.target).type
        out = await asyncio.to_thread(
            _beside_the_input, self._tables, read, kernel.folder / "predictions", as_written, kind
        )
        doubts = [doubt.as_taken for doubt in read.receipt.doubts if doubt.kind != "placeholder"]
        moved = await asyncio.to_thread(_drift, version, model, rows)
        return Scored(out, read.receipt.rows_kept, predictor.notes + read.receipt.notes + doubts + moved)


def _drift(version: Version, model: Model, rows: Path) -> list[str]:
    table = pq.read_table(rows, columns=model.columns)
    found = [line for name in model.columns for line in drift(version.column(name), version.rows, table[name])]
    warning = "These rows differ from those that the model learned from, so its score may not hold."
    return [" ".join([warning, *found[:5]])] if found else []


def _prepared(tables: Tables, version: Version, model: Model, read: ReadTable) -> Path:
    needed = set(model.columns)
    steps: list[AnyStep] = []
    # Backwards from the model's columns, keeping just the steps that they are made by.
    for position, step in reversed(list(enumerate(version.steps))):
        before = [column.name for column in tables.columns_before(version, position)]
        after = [column.name for column in tables.columns_before(version, position + 1)]
        if isinstance(step, RowStep):
            origins = {name: step.sources(name, before) for name in needed}
        elif isinstance(step, Join):  # A lookup: a row with no match is scored with gaps.
            origins = {
                name: {here for here, _ in step.keys} if name in after and name not in before else None
                for name in needed
            }
            step = step.changed(keep="all rows here")
        elif step.reshapes:
            break  # The new file has to come in the shape that this step made.
        else:
            continue
        if any(sources is not None for sources in origins.values()):
            needed = {
                source for name, sources in origins.items() for source in ({name} if sources is None else sources)
            }
            steps.insert(0, step)
    if missing := sorted(needed - set(read.receipt.readings)):
        raise BadInput(f"{read.sheet.file_name} lacks {named(missing, 12)}, which the model needs.")
    # Without the other columns, none can clash with one that a step makes.
    narrow = tables.new_folder() / "needed.parquet"
    pq.write_table(pq.read_table(read.rows).select([*sorted(needed), LINE]), narrow)
    rows = tables.after(narrow, steps)
    if pq.read_metadata(rows).num_rows != read.receipt.rows_kept:
        raise BadInput("One of the table’s joins matches a row several times, so there is no single prediction for it.")
    return rows


def _beside_the_input(tables: Tables, read: ReadTable, predictions: Path, as_written: bool, kind: ColumnType) -> Path:
    """`kind` is the target's type."""
    folder = tables.new_folder()
    if as_written:
        read.sheet.options = read.sheet.options.changed(readings=dict.fromkeys(read.receipt.readings, Reading()))
        read = read_sheet(read.sheet, folder)
    given = pq.read_table(read.rows)
    scores = pq.read_table(predictions)
    for place, name in enumerate(scores.column_names):
        if name.startswith("prediction"):
            scores = scores.set_column(place, name, from_seconds(scores[name], kind))
    names = [unused_name(name, scores.column_names) for name in given.column_names] + scores.column_names
    scored = pa.table([*given.columns, *scores.columns], names=names)
    # On screen, they must not lie beyond the right edge.
    order = names if as_written else [*scores.column_names, *names[: given.num_columns]]
    pq.write_table(scored.select(order), folder / "scored.parquet")
    return folder / "scored.parquet"
