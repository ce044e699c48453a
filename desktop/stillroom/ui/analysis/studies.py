"""The dialogs for work with no target. The result goes to the chat."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Name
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
from stillroom.queries.printing import text_of
from stillroom.queries.suiting import amounts_of, columns_around, main_date_of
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


class NameChoice(Choice):
    """Among the columns and measures of any table."""

    def __init__(self, title: str, names: list[Name], none: str = "") -> None:
        super().__init__(title, {})
        self._none = none
        self.among(names)

    def among(self, names: list[Name], first: dict[str, str] | None = None) -> None:
        """`first` are lines to offer ahead of the names, each with its label."""
        several = len({each.table for each in names}) > 1
        self.names = {text_of(each): each for each in names}
        labels = {line: each.name + (f" ({each.table})" if several else "") for line, each in self.names.items()}
        self.offer(({"": self._none} if self._none else {}) | (first or {}) | labels)

    def chosen(self) -> Name:
        return self.names[self.value()]


def _amounts(catalogue: Catalogue, shown: str, dated: bool) -> list[Name]:
    """The analyst's own measures come first, and then the shown table's amounts."""
    tables = [table for table in catalogue.tables if not dated or main_date_of(table.name, catalogue)]
    names = [name for table in tables for name in amounts_of(table.name, catalogue)]
    if not names:
        raise BadInput(f"That needs a table with a column of numbers{' and one of dates' if dated else ''}.")
    taught = [Name(each.name, table.name) for table in tables for each in table.measures if each.is_taught]
    return sorted(names, key=lambda name: (name not in taught, name.table != shown))


def _over_time(
    session: Session, catalogue: Catalogue, title: str, no_group: str = ""
) -> tuple[NameChoice, NameChoice, NameChoice]:
    """An amount, and the dates and the groups that go with it."""
    assert session.dataset
    value = NameChoice(title, _amounts(catalogue, session.dataset.name, dated=True))
    time = NameChoice("Over", [])
    group = NameChoice("For each", [], no_group)

    def follow() -> None:
        table = value.chosen().table
        around = columns_around(table, catalogue)
        dates = [name for name, column in around.items() if column.type in TEMPORAL]
        time.among(dates, first={main_date_of(table, catalogue): "The main date"})
        labels = [name for name, column in around.items() if column.type == "text" or column.role == "identifier"]
        group.among(sorted(labels or around, key=lambda name: (around[name].role != "name", around[name].role == "identifier")))

    value.currentIndexChanged.connect(follow)
    follow()
    return value, time, group


class DriversDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        assert session.dataset
        self.value = NameChoice("What goes with", _amounts(catalogue, session.dataset.name, dated=False))
        super().__init__(session, parent, "Find Drivers", self.value)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value = self.value.chosen()
        start_study(self.session, f"What drives {value.name}?", DriversStudy(table=value.table, value=text_of(value)))


class MoversDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        self.columns = _over_time(session, catalogue, "Total of")
        self._way = Choice("Show those", {True: "Falling", False: "Rising"})
        super().__init__(session, parent, "Who Is Falling or Rising", *self.columns, self._way)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value, time, group = self.columns
        title = f"Which {group.chosen().name} is {self._way.currentText().lower()} in {value.chosen().name}?"
        study = MoversStudy(
            table=value.chosen().table, value=value.value(), time=time.value(), group=group.value(), falling=self._way.value()
        )
        start_study(self.session, title, study)


class ForecastDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        self._columns = _over_time(session, catalogue, "Forecast", "(all rows together)")
        self._unit = Choice("Period", {"": "As the rows are"} | {unit: unit.title() for unit in UNIT_NAMES})
        self._how = Choice("Rows of one period", {"": "As the catalogue says", "sum": "Add them up", "mean": "Take their average"})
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

    def _open(self, dialog: Callable[[Session, QWidget, Catalogue], Dialog]) -> None:
        async def opening() -> None:
            runner = await asyncio.to_thread(lambda: self._session.workspace.questions.runner())
            dialog(self._session, self._parent, runner.catalogue).open()

        self._session.jobs.start(opening())
