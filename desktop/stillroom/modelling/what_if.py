"""Trying a model on one row, as it is or with some values changed."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.chart import Chart
from stillroom.core.clock import duration_text
from stillroom.core.digits import in_full
from stillroom.core.errors import BadInput
from stillroom.core.runs import Model
from stillroom.core.wording import figure, percent, quoted
from stillroom.data.tables import Tables
from stillroom.modelling.predictor import Predictor
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.tables.reading.clocks import seconds_in
from stillroom.tables.records import CLOCKED, LINE, NUMERIC, Column


@dataclass
class Explained:
    line: int
    text: str
    chart: Chart
    values: dict[str, str]
    """Those of the main columns, as they can be edited."""


class WhatIf:
    def __init__(self, project: Project, tables: Tables, predictor: Predictor) -> None:
        self._project = project
        self._tables = tables
        self._predictor = predictor
        self.kernel = predictor.kernel
        self._turn = asyncio.Lock()

    async def explain(self, model: Model, line: int, changes: dict[str, str]) -> Explained:
        """`line` is the row's number in the grid. If no row has it, the nearest one is taken."""
        project = self._project
        predictor = self._predictor
        version = project.version_behind(model)
        if not project.has_rows(version):
            raise BadInput("This project was shared without its rows. Score a file, with reasons, in their place.")
        row = await asyncio.to_thread(self._row, version, line)
        cells = {
            name: _typed(version.column(name), changes[name], row[name].type) if name in changes else row[name]
            for name in model.columns
        }
        columns = predictor.main_columns(model)
        async with self._turn:
            pq.write_table(pa.table(cells | {LINE: row[LINE]}), self.kernel.folder / "row")
            found = await predictor.call(model, "explain", "row", model.threshold, columns)
        values = {name: _editable(version.column(name), cells[name][0].as_py()) for name in columns}
        target = version.column(self._project.runs[model.run].framing.target)
        text = " ".join([_verdict(found, target), *predictor.notes])
        return Explained(row[LINE][0].as_py(), text, Chart.model_validate(found["chart"]), values)

    def _row(self, version: Version, line: int) -> pa.Table:
        tables = self._tables
        lines = pq.read_table(tables.rows(version), columns=[LINE])[LINE].to_numpy()
        return tables.pages(version).read(int(abs(lines - line).argmin()), 1)


def _editable(column: Column, value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else column.spelling[value]
    if column.type == "duration":
        return duration_text(float(value))
    return in_full(value) if isinstance(value, float) else str(value)


def _typed(column: Column, text: str, kind: pa.DataType) -> pa.Array:
    try:
        if not (text := text.strip()):
            return pa.array([None], kind)
        if column.type == "boolean":
            return pa.array([bool([word.lower() for word in column.spelling].index(text.lower()))])
        if column.type in CLOCKED:
            if (seconds := seconds_in(text, column.type)) is None:
                raise ValueError(text)
            return pa.array([seconds])
        if column.type in NUMERIC:
            return pa.array([float(text)])
        return pa.array([text if column.type == "text" else datetime.fromisoformat(text).replace(tzinfo=None)])
    except ValueError as error:
        forms = {"boolean": " or ".join(column.spelling)} | dict.fromkeys(NUMERIC, "a number such as 1234.5")
        forms |= {"duration": "a duration such as 1:30:00", "time": "a time of day such as 17:30"}
        raise BadInput(f"{quoted(column.name)} takes {forms.get(column.type, 'a date such as 2030-12-31')}.") from error


def _verdict(found: dict[str, Any], target: Column) -> str:
    prediction = found["prediction"]
    if isinstance(prediction, str):
        return f"It predicts {quoted(prediction)}, with a probability of {percent(found[f'probability_{prediction}'])}."
    numbers = (prediction, found["prediction_low"], found["prediction_high"])
    likeliest, low, high = (duration_text(each, 0) if target.type in CLOCKED else figure(each) for each in numbers)
    return f"It predicts {likeliest}, and 8 times in 10 the truth is from {low} to {high}."
