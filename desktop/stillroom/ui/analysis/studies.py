"""The dialogs for work with no target. The result goes to the chat."""

import asyncio
import importlib
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.plans import Term
from stillroom.tables.records import NUMERIC, TEMPORAL
from stillroom.ui.session import Session
from stillroom.ui.widgets import Choice, Dialog, button, having, label
from stillroom.workspace import networks
from stillroom.workspace.forecasts import MOST_AHEAD, UNIT_NAMES, USUAL_AHEAD, Wanted, make_forecast


def start_study(session: Session, title: str, work: Callable[[], Reply]) -> None:
    session.jobs.start(
        session.workspace.chats.generate(session.chat(), title, lambda _: asyncio.to_thread(work)), title
    )


def find_patterns(session: Session, title: str, function: str) -> None:
    """With all suitable columns. The chat can name some."""
    dataset = session.dataset
    start_study(
        session,
        title,
        lambda: getattr(importlib.import_module("stillroom.workspace.patterns"), function)(
            session.workspace, dataset, []
        ),
    )


def _columns(session: Session, *types: str) -> dict[str, str]:
    assert session.version
    return {column.name: column.name for column in session.version.columns if column.type in (types or [column.type])}


class StudyDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, title: str, *controls: QWidget) -> None:
        super().__init__(parent, title, 520)
        assert session.dataset
        self.session, self.dataset, form = (
            session,
            session.dataset,
            QFormLayout(horizontalSpacing=16, verticalSpacing=10),
        )
        for control in controls:
            form.addRow(control.accessibleName(), control)
        self.lay_out(
            label(title, "title"),
            form,
            buttons=[None, button("Cancel", self.reject), button("Start", self.accept, "primary")],
        )


class ForecastDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        if not (numbers := _columns(session, *NUMERIC)) or not (times := _columns(session, *TEMPORAL)):
            raise BadInput("A forecast needs a table with a column of dates and one of numbers.")
        self._columns = (
            Choice("Forecast", numbers),
            Choice("Over", times),
            Choice("For each", {"": "(all rows together)"} | _columns(session, "text")),
        )
        self._unit = Choice("Period", {"": "As the rows are"} | {unit: unit.title() for unit in UNIT_NAMES})
        self._how = Choice("Rows of one period", {"sum": "Add them up", "mean": "Take their average"})
        self._ahead = having(
            QSpinBox(), accessibleName="Periods ahead", minimum=1, maximum=MOST_AHEAD, value=USUAL_AHEAD
        )
        super().__init__(session, parent, "Forecast", *self._columns, self._unit, self._how, self._ahead)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value, time, group = (Term(table=self.dataset.name, column=each.value()) for each in self._columns)
        wanted = Wanted(
            time, value, group if group.column else None, self._ahead.value(), self._unit.value(), self._how.value()
        )
        workspace = self.session.workspace
        start_study(self.session, f"Forecast {value.column}", lambda: make_forecast(workspace, wanted).reply)


class NetworkDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        assert session.version
        types: dict[str, Any] = {"time": (*TEMPORAL, *NUMERIC), "amount": NUMERIC}
        self._roles = {
            role: Choice(role.title(), {"": "(none)"} | _columns(session, *types.get(role, ())), name)
            for role, name in networks.roles_in(session.version).items()
        }
        self.task = Choice("Show", dict(networks.TASKS.items()))
        hints = {"Account": "For a neighbourhood", "From": "Optional, as 2024-01-31", "To": "Optional, and included"}
        self.entries = [having(QLineEdit(), accessibleName=name, placeholderText=hint) for name, hint in hints.items()]
        super().__init__(session, parent, "Network", *self._roles.values(), self.task, *self.entries)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        roles, workspace, dataset = (
            {role: each.value() for role, each in self._roles.items()},
            self.session.workspace,
            self.dataset,
        )
        asked = networks.Asked(roles, self.task.value(), *(entry.text().strip() for entry in self.entries))
        start_study(self.session, networks.TASKS[asked.task], lambda: networks.study_network(workspace, dataset, asked))
