"""The dialogs for work with no target. The result goes to the chat."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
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
from stillroom.queries.parsing import parse_expression
from stillroom.queries.printing import text_of
from stillroom.queries.suiting import amounts_of, columns_around, main_date_of
from stillroom.studies.roles import TASKS, roles_in
from stillroom.tables.records import NUMERIC, TEMPORAL
from stillroom.ui.session import Session
from stillroom.ui.suiting import numbers_that_name
from stillroom.ui.widgets import Choice, Dialog, button, having, label

GROUP_ROLES = ("name", "category", "identifier", "code", "flag")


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


def _amounts(catalogue: Catalogue, shown: str, name: str, dated: bool) -> Choice:
    """A choice among the amounts of every table, the shown table's first."""
    tables = sorted((table.name for table in catalogue.tables), key=lambda table: table != shown)
    suiting = [table for table in tables if not dated or main_date_of(table, catalogue)]
    amounts = [amount for table in suiting for amount in amounts_of(table, catalogue)]
    if not amounts:
        raise BadInput(f"That needs a table with a column of numbers{' and one of dates' if dated else ''}.")
    return Choice(name, _titles(amounts))


def _titles(names: list[Name]) -> dict[Name, str]:
    if len({name.table for name in names}) > 1:
        return {name: f"{name.name} ({name.table})" for name in names}
    return {name: name.name for name in names}


class OverTime:
    """An amount, and the dates and the groups that go with it. A date or a group is chosen as its line."""

    def __init__(self, session: Session, catalogue: Catalogue, name: str, no_group: str = "") -> None:
        assert session.dataset
        self._catalogue = catalogue
        self._no_group = {"": no_group} if no_group else {}
        self.amount = _amounts(catalogue, session.dataset.name, name, dated=True)
        self.time = Choice("Over", {})
        self.group = Choice("For each", {})
        self.controls = (self.amount, self.time, self.group)
        self.amount.currentIndexChanged.connect(lambda: self._follow_the_amount())
        self._follow_the_amount()

    def _follow_the_amount(self) -> None:
        catalogue = self._catalogue
        table = self.amount.value().table
        around = columns_around(table, catalogue)
        main_date = main_date_of(table, catalogue)
        dates = _lines([name for name, column in around.items() if column.role == "date"])
        dates.setdefault(main_date, text_of(parse_expression(main_date), table))
        self.time.offer(dates, main_date)
        groups = [name for name, column in around.items() if column.role in GROUP_ROLES] or list(around)
        # "Who" is first of all a thing with a name, such as a client.
        labels = {Name(thing.label, each.name) for each in catalogue.tables for thing in each.things}
        groups.sort(key=lambda name: (name not in labels, around[name].role not in ("name", "category")))
        self.group.offer(self._no_group | _lines(groups))


def _lines(names: list[Name]) -> dict[str, str]:
    return {text_of(name): title for name, title in _titles(names).items()}


class DriversDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        assert session.dataset
        self.value = _amounts(catalogue, session.dataset.name, "What goes with", dated=False)
        super().__init__(session, parent, "Find Drivers", self.value)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value = self.value.value()
        start_study(self.session, f"What drives {value.name}?", DriversStudy(table=value.table, value=text_of(value)))


class MoversDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        self.chosen = OverTime(session, catalogue, "Total of")
        self._way = Choice("Show those", {True: "Falling", False: "Rising"})
        super().__init__(session, parent, "Who Is Falling or Rising", *self.chosen.controls, self._way)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value, time, group = (each.value() for each in self.chosen.controls)
        title = f"Which {self.chosen.group.currentText()} is {self._way.currentText().lower()} in {value.name}?"
        study = MoversStudy(table=value.table, value=text_of(value), time=time, group=group, falling=self._way.value())
        start_study(self.session, title, study)


class ForecastDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        self.chosen = OverTime(session, catalogue, "Forecast", "(all rows together)")
        self._unit = Choice("Period", {"": "As the rows are"} | {unit: unit.title() for unit in UNIT_NAMES})
        self._how = Choice(
            "Rows of one period", {"": "Its usual summary", "sum": "Add them up", "mean": "Take their average"}
        )
        self._ahead = having(
            QSpinBox(), accessibleName="Periods ahead", minimum=1, maximum=MOST_AHEAD, value=USUAL_AHEAD
        )
        super().__init__(session, parent, "Forecast", *self.chosen.controls, self._unit, self._how, self._ahead)
        self.accepted.connect(self._start)

    def _start(self) -> None:
        value, time, group = (each.value() for each in self.chosen.controls)
        study = ForecastStudy(
            table=value.table,
            time=time,
            value=text_of(value),
            group=group,
            ahead=self._ahead.value(),
            unit=self._unit.value(),
            how=self._how.value(),
        )
        start_study(self.session, f"Forecast {value.name}", study)


class NetworkDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget, catalogue: Catalogue) -> None:
        assert session.dataset and session.version
        labels = numbers_that_name(catalogue, session.dataset.name)
        amounts = {name: name for name in _columns(session, *NUMERIC) if name not in labels}
        offered = {"time": _columns(session, *TEMPORAL, *NUMERIC), "amount": amounts}
        self._roles = {
            role: Choice(role.title(), {"": "(none)"} | offered.get(role, _columns(session)), name)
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
        self._open(NetworkDialog)

    def patterns(self, unusual: bool) -> None:
        """With all suitable columns. The chat can name some."""
        dataset = self._session.project.datasets[self._session.dataset_id]
        study = PatternsStudy(kind="unusual rows" if unusual else "segments", table=dataset.name)
        start_study(self._session, f"Find {study.kind}", study)

    def _open(self, dialog: Callable[[Session, QWidget, Catalogue], Dialog]) -> None:
        async def opening() -> None:
            catalogue = await self._session.feature(lambda workspace: workspace.catalogues.current())
            dialog(self._session, self._parent, catalogue).open()

        self._session.jobs.start(opening())
