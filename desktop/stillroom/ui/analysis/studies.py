"""The dialogs for work with no target. The result goes to the chat."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.plans import Term
from stillroom.core.studies import (
    MOST_AHEAD,
    UNIT_NAMES,
    USUAL_AHEAD,
    AnyStudy,
    DriversStudy,
    ForecastStudy,
    MoversStudy,
    NetworkStudy,
    PatternsStudy,
)
from stillroom.questions.survey import Field, Schema
from stillroom.studies.roles import TASKS, roles_in
from stillroom.tables.records import NUMERIC, TEMPORAL
from stillroom.ui.session import Session
from stillroom.ui.widgets import Choice, Dialog, button, having, label


def start_study(session: Session, title: str, study: AnyStudy) -> None:
    session.jobs.start(session.workspace.chats.study(session.chat(), title, study), title)


def _columns(session: Session, *types: str) -> dict[str, str]:
    assert session.version
    return {column.name: column.name for column in session.version.columns if column.type in (types or [column.type])}


class StudyDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, title: str, *controls: QWidget) -> None:
        super().__init__(parent, title, 520)
        assert session.dataset
        self.session = session
        self.dataset = session.dataset
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        for control in controls:
            form.addRow(control.accessibleName(), control)
        self.lay_out(
            label(title, "title"),
            form,
            buttons=[None, button("Cancel", self.reject), button("Start", self.accept, "primary")],
        )


class TermChoice(Choice):
    """Among columns of any table."""

    def __init__(self, name: str, fields: list[Field], none: str = "") -> None:
        super().__init__(name, {})
        self._none = none
        self.among(fields)

    def among(self, fields: list[Field]) -> None:
        several = len({each.table for each in fields}) > 1
        names = {each.place: each.column.name + (f" ({each.table})" if several else "") for each in fields}
        self.offer(({None: self._none} if self._none else {}) | names)

    def term(self) -> Term:
        return Term(table=self.value()[0], column=self.value()[1])


def _amounts(schema: Schema, shown: str, dated: bool) -> list[Field]:
    """The analyst's own measures come first, and then the shown table's columns."""
    fields = [f for f in schema.fields.values() if (f.is_number or f.is_flag) and not f.is_identifier]
    fields = [f for f in fields if not dated or any(each.is_date for each in schema.around(f.table))]
    if not fields:
        raise BadInput(f"That needs a table with a column of numbers{' and one of dates' if dated else ''}.")
    return sorted(fields, key=lambda each: (not each.formula, each.table != shown))


def _over_time(
    session: Session, schema: Schema, name: str, no_group: str = ""
) -> tuple[TermChoice, TermChoice, TermChoice]:
    """An amount, and the dates and the groups that go with it."""
    assert session.dataset
    value = TermChoice(name, _amounts(schema, session.dataset.name, dated=True))
    time = TermChoice("Over", [])
    group = TermChoice("For each", [], no_group)

    def follow() -> None:
        around = schema.around(value.term().table)
        time.among([each for each in around if each.is_date])
        labels = [each for each in around if each.column.type == "text" or each.is_identifier] or around
        group.among(sorted(labels, key=lambda each: each is not schema.label(each.table) or each.is_identifier))

    value.currentIndexChanged.connect(follow)
    follow()
    return value, time, group


class DriversDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, schema: Schema) -> None:
        assert session.dataset
        self.value = TermChoice("What goes with", _amounts(schema, session.dataset.name, dated=False))
        super().__init__(session, parent, "Find Drivers", self.value)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value = self.value.term()
        start_study(self.session, f"What drives {value.column}?", DriversStudy(value=value))


class MoversDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, schema: Schema) -> None:
        self.columns = _over_time(session, schema, "Total of")
        self._way = Choice("Show those", {True: "Falling", False: "Rising"})
        super().__init__(session, parent, "Who Is Falling or Rising", *self.columns, self._way)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value, time, group = (each.term() for each in self.columns)
        title = f"Which {group.column} is {self._way.currentText().lower()} in {value.column}?"
        start_study(self.session, title, MoversStudy(value=value, time=time, group=group, falling=self._way.value()))


class ForecastDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, schema: Schema) -> None:
        self._columns = _over_time(session, schema, "Forecast", "(all rows together)")
        self._unit = Choice("Period", {"": "As the rows are"} | {unit: unit.title() for unit in UNIT_NAMES})
        self._how = Choice("Rows of one period", {"sum": "Add them up", "mean": "Take their average"})
        self._ahead = having(
            QSpinBox(), accessibleName="Periods ahead", minimum=1, maximum=MOST_AHEAD, value=USUAL_AHEAD
        )
        super().__init__(session, parent, "Forecast", *self._columns, self._unit, self._how, self._ahead)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        amount, time, group = self._columns
        value = amount.term()
        each = group.term() if group.value() else None
        study = ForecastStudy(
            time=time.term(),
            value=value,
            group=each,
            ahead=self._ahead.value(),
            unit=self._unit.value(),
            how=self._how.value(),
        )
        start_study(self.session, f"Forecast {value.column}", study)


class NetworkDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        assert session.version
        types: dict[str, Any] = {"time": (*TEMPORAL, *NUMERIC), "amount": NUMERIC}
        self._roles = {
            role: Choice(role.title(), {"": "(none)"} | _columns(session, *types.get(role, ())), name)
            for role, name in roles_in(session.version).items()
        }
        self.task = Choice("Show", dict(TASKS.items()))
        hints = {"Account": "For a neighbourhood", "From": "Optional, as 2024-01-31", "To": "Optional, and included"}
        self.entries = [having(QLineEdit(), accessibleName=name, placeholderText=hint) for name, hint in hints.items()]
        super().__init__(session, parent, "Network", *self._roles.values(), self.task, *self.entries)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        roles = {role: each.value() for role, each in self._roles.items()}
        account, since, until = (entry.text().strip() for entry in self.entries)
        study = NetworkStudy(
            table=self.dataset.name, roles=roles, task=self.task.value(), account=account, since=since, until=until
        )
        start_study(self.session, TASKS[study.task], study)


class Studies:
    """What the Analysis menu's commands do."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent

    def forecast(self) -> None:
        self._open(ForecastDialog)

    def drivers(self) -> None:
        self._open(DriversDialog)

    def movers(self) -> None:
        self._open(MoversDialog)

    def network(self) -> None:
        NetworkDialog(self._session, self._parent).open()

    def patterns(self, unusual: bool) -> None:
        """With all suitable columns. The chat can name some."""
        dataset = self._session.project.datasets[self._session.dataset_id]
        study = PatternsStudy(kind="unusual rows" if unusual else "segments", table=dataset.name)
        start_study(self._session, f"Find {study.kind}", study)

    def _open(self, dialog: Callable[[Session, QWidget, Schema], Dialog]) -> None:
        async def opening() -> None:
            source = await asyncio.to_thread(lambda: self._session.workspace.questions.source())
            dialog(self._session, self._parent, source.schema).open()

        self._session.jobs.start(opening())
