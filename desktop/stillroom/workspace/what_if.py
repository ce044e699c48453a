"""Trying a model on one row, as it is or with some values changed."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.runs import Model
from stillroom.core.wording import figure, percent, quoted
from stillroom.kernel.process import Kernel
from stillroom.tables.records import LINE, NUMERIC, Column
from stillroom.workspace.scoring import load_model, main_columns

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace


@dataclass
class Explained:
    text: str
    chart: Chart
    values: dict[str, str]
    """Those of the main columns, as they can be edited."""


class WhatIf:
    """It keeps the model loaded in a kernel of its own, so that each try after the first is quick."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self.kernel = workspace, Kernel(workspace.settings)
        self._loaded: tuple[int | None, str] = None, ""
        self._turn = asyncio.Lock()

    async def explain(self, model: Model, number: int, changes: dict[str, str]) -> Explained:
        """`number` counts the rows of the table that the model learned from, from 1."""
        project, kernel = self._workspace.project, self.kernel
        version = project.versions[project.runs[model.run].framing.version]
        if not project.has_rows(version):
            raise BadInput("This project was shared without its rows. Score a file, with reasons, in their place.")
        if not 1 <= number <= version.rows:
            raise BadInput(f"The rows run from 1 to {version.rows:,}.")
        row = await asyncio.to_thread(lambda: self._workspace.tables.pages(version).read(number - 1, 1))
        cells = {
            name: _typed(version.column(name), changes[name], row[name].type) if name in changes else row[name]
            for name in model.columns
        }
        columns = main_columns(project, model)
        async with self._turn:
            if self._loaded != (kernel.pid, model.blob):
                await load_model(project, kernel, model)
                self._loaded = kernel.pid, model.blob
            pq.write_table(pa.table(cells | {LINE: [number]}), kernel.folder / "row")
            found = await kernel.call("explain", "row", model.threshold, columns)
        values = {name: _editable(version.column(name), cells[name][0].as_py()) for name in columns}
        return Explained(_verdict(found), Chart.model_validate(found["chart"]), values)


def _editable(column: Column, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else column.spelling[value]
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _typed(column: Column, text: str, kind: pa.DataType) -> pa.Array:
    try:
        if not (text := text.strip()):
            return pa.array([None], kind)
        if column.type == "boolean":
            return pa.array([bool([word.lower() for word in column.spelling].index(text.lower()))])
        if column.type in NUMERIC:
            return pa.array([float(text)])
        return pa.array([text if column.type == "text" else datetime.fromisoformat(text).replace(tzinfo=None)])
    except ValueError as error:
        forms = {"boolean": " or ".join(column.spelling)} | dict.fromkeys(NUMERIC, "a number such as 1234.5")
        raise BadInput(f"{quoted(column.name)} takes {forms.get(column.type, 'a date such as 2030-12-31')}.") from error


def _verdict(found: dict[str, Any]) -> str:
    prediction = found["prediction"]
    if isinstance(prediction, str):
        return f"It predicts {quoted(prediction)}, with a probability of {percent(found[f'probability_{prediction}'])}."
    low, high = figure(found["prediction_low"]), figure(found["prediction_high"])
    return f"It predicts {figure(prediction)}, and 8 times in 10 the truth is from {low} to {high}."
