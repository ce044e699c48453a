"""Choosing what to forecast. The result goes to the chat."""

import asyncio

from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.plans import Term
from stillroom.tables.records import NUMERIC, TEMPORAL
from stillroom.ui.session import Session
from stillroom.ui.widgets import Choice, Dialog, button, having, label
from stillroom.workspace.forecasts import MOST_AHEAD, UNIT_NAMES, USUAL_AHEAD, Wanted, make_forecast


class ForecastDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        assert session.dataset and session.version
        self._session, self._table, columns = session, session.dataset.name, session.version.columns
        numbers, times, groups = (
            {c.name: c.name for c in columns if c.type in types} for types in (NUMERIC, TEMPORAL, ("text",))
        )
        if not numbers or not times:
            raise BadInput("A forecast needs a table with a column of dates and one of numbers.")
        super().__init__(parent, "Forecast", 520)
        self.value, self.time = Choice("Forecast", numbers), Choice("Over", times)
        self.group = Choice("For each", {"": "(all rows together)"} | groups)
        self.unit = Choice("Period", {"": "As the rows are"} | {unit: unit.title() for unit in UNIT_NAMES})
        self.how = Choice("Rows of one period", {"sum": "Add them up", "mean": "Take their average"})
        self.ahead = having(
            QSpinBox(), accessibleName="Periods ahead", minimum=1, maximum=MOST_AHEAD, value=USUAL_AHEAD
        )
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        for control in (self.value, self.time, self.group, self.unit, self.how, self.ahead):
            form.addRow(control.accessibleName(), control)
        buttons = [button("Cancel", self.reject), button("Forecast", self._start, "primary")]
        self.lay_out(label("What should be forecast?", "title"), form, buttons=[None, *buttons])

    def _start(self) -> None:
        session = self._session
        time, value, group = (
            Term(table=self._table, column=each.value()) for each in (self.time, self.value, self.group)
        )
        wanted = Wanted(
            time, value, group if group.column else None, self.ahead.value(), self.unit.value(), self.how.value()
        )

        async def forecasting(show: object) -> Reply:
            return (await asyncio.to_thread(make_forecast, session.workspace, wanted)).reply

        session.jobs.start(
            session.workspace.chats.generate(session.chat(), f"Forecast {value.column}", forecasting), "Forecasting"
        )
        self.accept()
