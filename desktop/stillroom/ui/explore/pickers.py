"""The dialog that makes a filter: from ticked values, a range, a recent period or a formula."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QListWidget, QTabWidget, QWidget

from stillroom.core.catalogue import Format
from stillroom.core.errors import BadInput
from stillroom.core.formatting import written
from stillroom.core.viewed import Field
from stillroom.core.views import PivotView, ViewValue
from stillroom.explore import filtering
from stillroom.queries.formats import DURATION
from stillroom.queries.offers import RECENT_PERIODS
from stillroom.ui.explore.ticking import ValuesPicker
from stillroom.ui.formula import FormulaBar
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.widgets import Dialog, button, column, having, label, row

Making = Callable[[], str]
"""Gives the condition, or raises BadInput. It is called on a thread."""
PLAIN = Format(style="plain")


class RangePicker(QWidget):
    def __init__(self, session: Session, table: str, field: Field) -> None:
        super().__init__()
        self._field = field
        self.low = having(QLineEdit(), accessibleName="From")
        self.high = having(QLineEdit(), accessibleName="To")
        self._extent = label(role="small")
        hint = "Both ends are kept, and either may be left empty."
        if field.kind == "date":
            hint += " Write a day, a month, a quarter or a year, as in 2024-03-31, 2024-03, 2024-Q1 or 2024."
        ends = row(column(label("From"), self.low, gap=4), column(label("To"), self.high, gap=4))
        self.setLayout(column(ends, self._extent, label(hint, "small"), None))
        self.setFocusProxy(self.low)
        extent = PivotView(table=table, values=[ViewValue(line=f"{end}({field.line})") for end in ("min", "max")])
        Latest(session.jobs, self).request(
            lambda _: session.workspace.views.run(extent).grid.rows, self._show_extent, self._extent.setText
        )

    def _show_extent(self, rows: list[list[Any]]) -> None:
        if rows and None not in rows[0][-2:]:
            format = DURATION if self._field.is_a_duration else PLAIN
            low, high = (written(end, format).split("T")[0] for end in rows[0][-2:])
            self._extent.setText(f"The table runs from {low} to {high}.")

    def restore(self, condition: str) -> bool:
        found = filtering.between_in(condition)
        if not found or found.field != self._field.line:
            return False
        for entry, end in ((self.low, found.low), (self.high, found.high)):
            entry.setText("" if end is None else written(end, PLAIN))
        return True

    def making(self) -> Making:
        read = filtering.typed_period if self._field.kind == "date" else filtering.typed_number
        read = filtering.typed_duration if self._field.is_a_duration else read
        low = self.low.text()
        high = self.high.text()
        return lambda: filtering.between(self._field.line, read(low), read(high))


class RecentPicker(QWidget):
    def __init__(self, field: Field) -> None:
        super().__init__()
        self._conditions = [filtering.during(field.line, period) for period in RECENT_PERIODS.values()]
        self.periods = having(QListWidget(), accessibleName="Recent periods")
        self.periods.addItems(list(RECENT_PERIODS))
        self.periods.setCurrentRow(0)
        hint = label("These are counted from the catalogue’s reporting date, so they move on with it.", "small")
        self.setLayout(column(self.periods, hint))
        self.setFocusProxy(self.periods)

    def restore(self, condition: str) -> bool:
        if condition in self._conditions:
            self.periods.setCurrentRow(self._conditions.index(condition))
        return condition in self._conditions

    def making(self) -> Making:
        return partial(str, self._conditions[self.periods.currentRow()])


class FormulaPicker(QWidget):
    def __init__(self, session: Session, table: str) -> None:
        super().__init__()
        self._session = session
        self._table = table
        self.bar = FormulaBar("")
        hint = label("A condition in the query notation, such as amount > 50 and branch contains 'North'.", "small")
        self.setLayout(column(self.bar, hint, None))
        self.setFocusProxy(self.bar)
        Latest(session.jobs, self).request(lambda _: session.workspace.catalogues.current(), self.bar.complete_from)

    def restore(self, condition: str) -> bool:
        self.bar.box.setPlainText(condition)
        return True

    def making(self) -> Making:
        return partial(str.strip, self.bar.line())


Picker = ValuesPicker | RangePicker | RecentPicker | FormulaPicker


class FilterDialog(Dialog):
    """It stays open, with what was typed, until its condition is one that the table can be asked."""

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        table: str,
        field: Field | None,
        condition: str,
        then: Callable[[str], Any],
    ) -> None:
        super().__init__(parent, "Filter", 440, 540)
        self._session = session
        self._table = table
        self._then = then
        self._checking = Latest(session.jobs, self)
        formula = FormulaPicker(session, table)
        formula.bar.box.submitted.connect(self._apply)
        self.pickers: dict[str, Picker] = {**self._pickers_for(field), "Formula": formula}
        self.tabs = QTabWidget()
        for name, picker in self.pickers.items():
            if layout := picker.layout():
                layout.setContentsMargins(0, 12, 0, 0)
            self.tabs.addTab(picker, name)
        self.problem = label(role="warning")
        self.problem.hide()
        self.tabs.currentChanged.connect(self.problem.hide)
        self.lay_out(
            label(f"Filter by {field.title}" if field else "Filter", "title"),
            self.tabs,
            self.problem,
            buttons=[None, button("Cancel", self.reject), button("Apply", self._apply, "primary")],
        )
        fitting = [picker for picker in self.pickers.values() if not condition or picker.restore(condition)]
        self.tabs.setCurrentWidget(fitting[0])
        fitting[0].setFocus()
        self.finished.connect(lambda _: self._checking.cancel())

    def _pickers_for(self, field: Field | None) -> dict[str, Picker]:
        if not field or not field.levels:
            return {}
        values = ValuesPicker(self._session, self._table, field)
        if field.kind == "date":
            between = RangePicker(self._session, self._table, field)
            return {"Periods": values, "Recent": RecentPicker(field), "Range": between}
        if field.kind == "number":
            return {"Range": RangePicker(self._session, self._table, field), "Values": values}
        return {"Values": values}

    def _apply(self) -> None:
        make = list(self.pickers.values())[self.tabs.currentIndex()].making()

        def checked(_: object) -> str:
            condition = make()
            if not condition:
                raise BadInput("Write a condition, or press Cancel.")
            counting = PivotView(table=self._table, values=[ViewValue(line="count()")], filters=[condition])
            self._session.workspace.views.run(counting)
            return condition

        self._checking.request(checked, self._keep, self._show_problem)

    def _keep(self, condition: str) -> None:
        self._then(condition)
        self.accept()

    def _show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.show()
