"""Controls for a step's fields, chosen by each field's type, so that a new step needs no new dialog."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from stillroom.tables.records import (
    CLOCK_FORM_NAMES,
    DATE_ORDER_NAMES,
    DECIMAL_NAMES,
    NUMERIC,
    TEMPORAL,
    TYPE_NAMES,
    Column,
    Reading,
)
from stillroom.tables.sql import name_sql, text_sql
from stillroom.ui.widgets import Choice, button, column, having, row

TESTS = {
    "is": "{column} = {value}",
    "is not": "{column} IS DISTINCT FROM {value}",
    "is more than": "{column} > {value}",
    "is at least": "{column} >= {value}",
    "is less than": "{column} < {value}",
    "is at most": "{column} <= {value}",
    "contains": "contains(lower(CAST({column} AS TEXT)), lower({text}))",
    "is missing": "{column} IS NULL",
    "is not missing": "{column} IS NOT NULL",
}


class Field(QWidget):
    changed = Signal()
    value: Callable[[], Any]
    offer_only: Callable[[list[str]], None]
    """For a field of columns."""

    def hold(self, control: QWidget, signal: Any, value: Callable[[], Any]) -> "Field":
        self.setLayout(row(control))
        self.setFocusProxy(control)
        signal.connect(self.changed)
        self.value = value
        return self


def field_for(info: FieldInfo, value: Any, columns: list[Column]) -> Field:
    """`value` is None where the step has none yet."""
    name = info.title or ""
    kind = info.annotation
    names = [column.name for column in columns]
    if "formula" in info.metadata or "condition" in info.metadata:
        return FormulaField(name, value or "", columns, is_condition="condition" in info.metadata)
    if kind is Reading:
        return ReadingField(value or Reading())
    if "columns" in info.metadata:
        return _ticks(name, names, value or [])
    control: Any
    if "column" in info.metadata or get_origin(kind) is Literal:
        options = {"": "(none)"} if info.default == "" else {}
        control = Choice(name, options | {item: item for item in get_args(kind) or names}, value)
        field = Field().hold(control, control.currentIndexChanged, control.value)
        field.offer_only = lambda some: control.offer(options | {each: each for each in some}, control.value())
        return field
    if kind is bool:
        control = having(QCheckBox(), accessibleName=name, checked=bool(value))
        return Field().hold(control, control.toggled, control.isChecked)
    if kind in (int, float):
        control = (
            having(QSpinBox(), accessibleName=name)
            if kind is int
            else having(QDoubleSpinBox(), accessibleName=name, singleStep=0.05)
        )
        limits = {
            bound: getattr(rule, bound)
            for rule in info.metadata
            for bound in ("ge", "gt", "le")
            if hasattr(rule, bound)
        }
        control.setRange(limits.get("ge", limits.get("gt", 0) + 1), limits["le"])
        control.setValue(value)
        return Field().hold(control, control.valueChanged, control.value)
    control = having(QLineEdit(value or ""), accessibleName=name)
    return Field().hold(control, control.textChanged, control.text)


def _ticks(name: str, names: list[str], ticked: list[str]) -> Field:
    control = having(QListWidget(), accessibleName=name, minimumHeight=84, maximumHeight=140)
    items = [QListWidgetItem(each, control) for each in names]
    for item in items:
        item.setCheckState(Qt.CheckState.Checked if item.text() in ticked else Qt.CheckState.Unchecked)

    def offer_only(some: list[str]) -> None:
        for item in items:
            item.setHidden(item.text() not in some)

    def value() -> list[str]:
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked and not item.isHidden()]

    field = Field().hold(control, control.itemChanged, value)
    field.offer_only = offer_only
    if first := next((item for item in items if item.text() in ticked), None):
        control.scrollToItem(first)
    return field


class FormulaField(Field):
    """A formula that can be typed, or put together from the controls above it."""

    def __init__(self, name: str, text: str, columns: list[Column], is_condition: bool, wide: bool = False) -> None:
        super().__init__()
        self._columns = {each.name: each for each in columns}
        self._kept = text
        self.column = Choice("Column", {each: each for each in self._columns})
        self.text = having(
            QLineEdit(text),
            accessibleName=name,
            placeholderText="Or type a formula" if is_condition else "price * quantity",
        )
        self.text.textChanged.connect(self.changed)
        self.value = self.text.text
        if is_condition:
            self.test = Choice("Test", {test: test for test in TESTS})
            self.operand = having(QLineEdit(), accessibleName="Value", placeholderText="Value")
            for signal in (self.column.currentIndexChanged, self.test.currentIndexChanged, self.operand.textChanged):
                signal.connect(self._build)
            self.text.textEdited.connect(self._keep)
            more = button("And…", self._keep, hint="Keep this condition and add another")
            self.last_row = row(self.text)
            lines = (
                [row(self.column, self.test, self.operand, more)]
                if wide
                else [row(self.column, self.test), row(self.operand, more)]
            )
            self.setLayout(column(*lines, self.last_row))
        else:
            insert = button("Insert", lambda: self.text.insert(name_sql(self.column.value())))
            insert.clicked.connect(lambda: self.text.setFocus())
            self.setLayout(column(self.text, row(self.column, insert)))

    def _keep(self) -> None:
        self._kept = self.text.text()
        self.operand.blockSignals(True)
        self.operand.clear()
        self.operand.blockSignals(False)

    def _build(self) -> None:
        chosen = self._columns[self.column.value()]
        typed = self.operand.text().strip()
        pattern = TESTS[self.test.value()]
        is_number = chosen.type in NUMERIC and typed.removeprefix("-").replace(".", "", 1).isdecimal()
        test = pattern.format(
            column=name_sql(chosen.name), value=typed if is_number else text_sql(typed), text=text_sql(typed)
        )
        parts = [
            f"({self._kept})" if " or " in self._kept.lower() else self._kept,
            test if typed or "missing" in self.test.value() else "",
        ]
        self.text.setText(" AND ".join(filter(None, parts)))


class ReadingField(Field):
    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self.type = Choice("Type", TYPE_NAMES)
        self.decimal = Choice("Decimal mark", DECIMAL_NAMES)
        self.order = Choice("Order of dates", DATE_ORDER_NAMES)
        self.clock = Choice("Written as", CLOCK_FORM_NAMES)
        self.missing = having(
            QLineEdit(), accessibleName="Also missing", placeholderText="Also missing, such as: unknown; 999"
        )
        self.setLayout(column(row(self.type, self.decimal, self.order, self.clock), self.missing))
        self.value = self._reading
        self.show_reading(reading)
        for choice in (self.type, self.decimal, self.order, self.clock):
            choice.currentIndexChanged.connect(self._changed)
        self.missing.textEdited.connect(self._changed)

    def show_reading(self, reading: Reading) -> None:
        self._shown = reading
        self.blockSignals(True)
        for choice, value in ((self.type, reading.type), (self.decimal, reading.decimal), (self.order, reading.order)):
            choice.choose(value)
        self.clock.choose(reading.clock)
        self.missing.setText("; ".join(reading.missing))
        self._changed()
        self.blockSignals(False)

    def _changed(self) -> None:
        self.decimal.setVisible(self.type.value() in NUMERIC)
        self.order.setVisible(self.type.value() in TEMPORAL)
        self.clock.setVisible(self.type.value() == "duration")
        self.changed.emit()

    def _reading(self) -> Reading:
        missing = [text.strip() for text in self.missing.text().split(";") if text.strip()]
        return self._shown.changed(
            type=self.type.value(),
            decimal=self.decimal.value(),
            order=self.order.value(),
            clock=self.clock.value(),
            missing=missing,
        )
