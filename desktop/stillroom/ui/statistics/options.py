"""A control for each kind of an analysis's options."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QMenu, QWidget

from stillroom.core.digits import in_full
from stillroom.core.errors import BadInput
from stillroom.core.statistics import OptionValue, Setting
from stillroom.explore.filtering import typed_number
from stillroom.ui.statistics.boxes import MOST_ROWS_IN_SIGHT, Box, Entry
from stillroom.ui.widgets import Choice, add, clear, column, having, label, menu_text, row, tip

AUTOMATIC = "Automatic"
TYPING_PAUSE = 500
"""In milliseconds."""
Choose = Callable[[OptionValue], None]


@dataclass(frozen=True)
class Among:
    """What the slots that an option goes by hold."""

    names: list[str] = field(default_factory=list)
    levels: dict[str, list[str]] = field(default_factory=dict)
    """Of those variables that have some."""

    @property
    def all_levels(self) -> list[str]:
        return list(dict.fromkeys(level for levels in self.levels.values() for level in levels))


class Control(QWidget):
    """It calls `choose` for a change by the analyst, and never for one that it is told to show."""

    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__()
        self.setting = setting
        self._choose = choose

    def show_value(self, value: OptionValue, among: Among) -> None:
        raise NotImplementedError


def _texts(value: OptionValue) -> list[str]:
    return value if isinstance(value, list) else []


class Tick(Control):
    """Its words are a label, as a check box's own cannot wrap."""

    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__(setting, choose)
        self.box = having(QCheckBox(), accessibleName=setting.title)
        self.box.clicked.connect(lambda: choose(self.box.isChecked()))
        words = label(setting.title)
        words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(row(column(self.box, None, gap=0), words, gap=2))

    def mouseReleaseEvent(self, event: object) -> None:
        self.box.setFocus()
        self.box.click()

    def show_value(self, value: OptionValue, among: Among) -> None:
        self.box.setChecked(bool(value))


class OneOf(Control):
    """One of the form's choices, or one level."""

    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__(setting, choose)
        self.choice = Choice(setting.title, {})
        self.choice.activated.connect(lambda _: choose(self.choice.value()))
        self.setLayout(column(label(setting.title), self.choice, gap=3))

    def show_value(self, value: OptionValue, among: Among) -> None:
        choices = self.setting.choices
        if self.setting.kind == "level":
            choices = _with_automatic(among.all_levels, str(value))
            self.setVisible(len(choices) > 1)
        self.choice.offer(choices, value)
        self.choice.setToolTip(tip(self.choice.currentText()))


def _with_automatic(levels: list[str], chosen: str) -> dict[str, str]:
    """One that is chosen is listed even if the variable has lost it, so that the control never shows another."""
    return {"": AUTOMATIC} | {level: level for level in [*levels, chosen] if level}


class Number(Control):
    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__(setting, choose)
        self.entry = having(QLineEdit(), accessibleName=setting.title)
        self.entry.setFixedWidth(72)
        self.problem = label(role="warning")
        self.problem.hide()
        self._value = setting.default
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE)
        self._pause.timeout.connect(self._read)
        self.entry.textEdited.connect(lambda _: self._pause.start())
        self.entry.editingFinished.connect(self._read)
        self.setLayout(column(row(label(setting.title), self.entry), self.problem, gap=3))
        self.entry.setText(self._written())

    def _written(self) -> str:
        return in_full(float(str(self._value)))

    def _typed(self) -> float | None:
        """None if it will not do."""
        low, high = self.setting.bounds or (-math.inf, math.inf)
        try:
            number = typed_number(self.entry.text())
        except BadInput:
            return None
        return number if isinstance(number, int | float) and low <= number <= high else None

    def _read(self) -> None:
        self._pause.stop()
        number = self._typed()
        self.problem.setVisible(number is None)
        if number is None:
            bounds = self.setting.bounds
            span = f" from {in_full(float(bounds[0]))} to {in_full(float(bounds[1]))}" if bounds else ""
            self.problem.setText(f"Give a number{span}. The results still use {self._written()}.")
        elif number != self._value:
            self._value = number
            self._choose(self._value)

    def show_value(self, value: OptionValue, among: Among) -> None:
        if value != self._value:
            self._value = value
            self.entry.setText(self._written())
            self.problem.hide()


class SomeOf(Control):
    """Several levels, or several of the variables."""

    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__(setting, choose)
        self.list = having(QListWidget(), accessibleName=setting.title, uniformItemSizes=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.list.itemChanged.connect(lambda _: choose(self._ticked()))
        self._offered: list[str] = []
        self.setLayout(column(label(setting.title), self.list, gap=3))

    def _ticked(self) -> list[str]:
        states = (self.list.item(number).checkState() for number in range(self.list.count()))
        return [text for text, state in zip(self._offered, states, strict=True) if state == Qt.CheckState.Checked]

    def show_value(self, value: OptionValue, among: Among) -> None:
        chosen = _texts(value)
        offered = list(
            dict.fromkeys([*(among.names if self.setting.kind == "variables" else among.all_levels), *chosen])
        )
        self.list.blockSignals(True)
        if offered != self._offered:
            self._offered = offered
            self.list.clear()
            for text in offered:
                QListWidgetItem(text, self.list).setToolTip(tip(text))
        for number, text in enumerate(offered):
            self.list.item(number).setCheckState(Qt.CheckState.Checked if text in chosen else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        height = self.list.sizeHintForRow(0)
        self.list.setFixedHeight(height * min(len(offered), MOST_ROWS_IN_SIGHT) + 4)
        fewest = 1 if self.setting.kind == "variables" else 3  # Of two levels, there is nothing to pick.
        self.setVisible(len(offered) >= fewest or bool(chosen))


class References(Control):
    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__(setting, choose)
        self.choices: dict[str, Choice] = {}
        self._rows = column(gap=4)
        self.setLayout(column(label(setting.title), self._rows, gap=3))

    def _read(self) -> None:
        self._choose([f"{name}={choice.value()}" for name, choice in self.choices.items() if choice.value()])

    def show_value(self, value: OptionValue, among: Among) -> None:
        if list(among.levels) != list(self.choices):
            clear(self._rows)
            self.choices = {name: Choice(f"{self.setting.title}: {name}", {}) for name in among.levels}
            for name, choice in self.choices.items():
                choice.activated.connect(lambda _: self._read())
                choice.setFixedWidth(128)
                add(self._rows, row(label(name, "muted"), choice))
        for name, choice in self.choices.items():
            start = f"{name}="
            chosen = next((text.removeprefix(start) for text in _texts(value) if text.startswith(start)), "")
            choice.offer(_with_automatic(among.levels[name], chosen), chosen)
        self.setVisible(bool(self.choices))


class Interactions(Control):
    def __init__(self, setting: Setting, choose: Choose) -> None:
        super().__init__(setting, choose)
        self._chosen: list[str] = []
        self._names: list[str] = []
        self.box = Box(setting.title, "Add a pair…", self._fill_menu)
        self.box.list.removed.connect(lambda place: choose(self._chosen[:place] + self._chosen[place + 1 :]))
        self.setLayout(column(self.box))

    def _fill_menu(self, menu: QMenu) -> None:
        for first in self._names:
            partners = menu.addMenu(menu_text(first))
            for second in self._names:
                if second != first and not {f"{first}*{second}", f"{second}*{first}"} & set(self._chosen):
                    add_it = partial(self._choose, [*self._chosen, f"{first}*{second}"])
                    partners.addAction(menu_text(f"× {second}"), add_it)
            partners.setEnabled(not partners.isEmpty())

    def show_value(self, value: OptionValue, among: Among) -> None:
        self._chosen = _texts(value)
        self._names = among.names
        self.box.list.show_entries([Entry(pair.replace("*", " × ")) for pair in self._chosen])
        self.setVisible(len(among.names) > 1 or bool(self._chosen))


CONTROLS: dict[str, type[Control]] = {
    "tick": Tick,
    "choice": OneOf,
    "number": Number,
    "level": OneOf,
    "levels": SomeOf,
    "variables": SomeOf,
    "references": References,
    "interactions": Interactions,
}
