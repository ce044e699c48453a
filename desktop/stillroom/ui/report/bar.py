"""The bar of what applies to every tile: the reporting period and the slicers."""

from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QMenu, QPushButton, QStyleOptionButton, QWidget

from stillroom.core.errors import StillroomError
from stillroom.core.tiles import ReportingPeriod, Slicer
from stillroom.core.wording import shortened
from stillroom.ui.flow import Flow
from stillroom.ui.jobs import Latest
from stillroom.ui.report.actions import emptied
from stillroom.ui.report.live import LiveReport
from stillroom.ui.report.values import Values, ValuesPopup
from stillroom.ui.roles import set_role
from stillroom.ui.widgets import button, menu_text, tip

Key = tuple[str, str]
"""A slicer's table and field."""
ALL_DATES = "All dates"
LISTING = "Reading the tables…"
LONGEST_LABEL = 28


@dataclass
class Offered:
    """What one slicer offers."""

    label: str
    values: Values = field(default_factory=list)
    why_none: str = LISTING


@dataclass
class Choices:
    periods: list[tuple[ReportingPeriod, str]] = field(default_factory=list)
    fields: list[tuple[Slicer, str]] = field(default_factory=list)
    slicers: dict[Key, Offered] = field(default_factory=dict)
    are_listed: bool = False


def key_of(slicer: Slicer) -> Key:
    return slicer.table, slicer.field


class SlicerButton(QPushButton):
    def __init__(self, live: LiveReport, slicer: Slicer) -> None:
        super().__init__(autoDefault=False)
        self.popup = ValuesPopup(self)
        self.popup.chosen.connect(lambda values: live.change(lambda: live.reports.choose(slicer, values)))
        self.popup.removed.connect(lambda: live.change(lambda: live.reports.remove_slicer(slicer)))
        self.clicked.connect(lambda: self.popup.open_under(self))

    def show_slicer(self, slicer: Slicer, offered: Offered) -> None:
        texts = dict(offered.values)
        gone = [(value, "blank" if value is None else str(value)) for value in slicer.values if value not in texts]
        texts |= gone
        chosen = [texts[value] for value in slicer.values]
        all_chosen = ", ".join(chosen) or "All"
        is_long = len(chosen) > 1 and len(all_chosen) > LONGEST_LABEL
        brief = f"{len(chosen)} chosen" if is_long else shortened(all_chosen, LONGEST_LABEL)
        self.setText(menu_text(f"{shortened(offered.label, LONGEST_LABEL)}: {brief}"))
        self.setAccessibleName(f"{offered.label}: {brief}")
        self.setToolTip(tip(shortened(f"{offered.label}: {all_chosen}", 500)))
        set_role(self, "slicing" if chosen else "slicer")
        self.popup.offer([*gone, *offered.values], slicer.values, offered.why_none)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(8, 0)

    def initStyleOption(self, option: QStyleOptionButton) -> None:
        super().initStyleOption(option)
        option.features |= QStyleOptionButton.ButtonFeature.HasMenu  # It gets a menu's arrow.


class Bar(QWidget):
    def __init__(self, live: LiveReport) -> None:
        super().__init__()
        self._live = live
        self.choices = Choices()
        self._listed_for: list[Key] | None = None
        self._listing = Latest(live.session.jobs, self)
        self.slicers: dict[Key, SlicerButton] = {}
        self.period = button(ALL_DATES, role="slicer", symbol="calendar", hint="The reporting period")
        self.period.setMenu(QMenu(self.period))
        self.period.menu().aboutToShow.connect(self._list_periods)
        self.add = button("Slicer", role="quiet", symbol="add", hint="Filter every tile by a field")
        self.add.setAccessibleName("Add a slicer")
        self.add.setMenu(QMenu(self.add))
        self.add.menu().aboutToShow.connect(self._list_fields)
        self._flow = Flow(self.period, self.add)
        self.setLayout(self._flow)
        live.changed.connect(self._follow)
        live.tables_changed.connect(self._forget_choices)

    def _forget_choices(self) -> None:
        """The latest month may be another one now."""
        self.choices.periods = []
        self.choices.are_listed = False
        self._listed_for = None

    def _follow(self) -> None:
        live = self._live
        keys = [key_of(slicer) for slicer in live.report.slicers]
        if keys != self._listed_for and (keys or live.tiles):
            self._listed_for = keys
            self._listing.request(partial(self._find_choices, live.report.slicers), self._offer)
        if keys != list(self.slicers):
            self._lay_out(live.report.slicers)
        self._show()

    def _find_choices(self, slicers: list[Slicer], _: object) -> Choices:
        reports = self._live.reports
        choices = Choices(reports.period_choices(), reports.slicer_choices(), are_listed=True)
        for slicer in slicers:
            offered = choices.slicers[key_of(slicer)] = Offered(slicer.field, why_none="")
            try:
                offered.label = reports.slicer_label(slicer)
                offered.values = reports.slicer_values(slicer)
            except StillroomError as error:  # Its column may be gone, and the slicer must still be removable.
                offered.why_none = str(error)
        return choices

    def _offer(self, choices: Choices) -> None:
        self.choices = choices
        self._show()

    def _lay_out(self, slicers: list[Slicer]) -> None:
        earlier = self.slicers
        self.slicers = {}
        for slicer in slicers:
            key = key_of(slicer)
            self.slicers[key] = earlier.pop(key) if key in earlier else SlicerButton(self._live, slicer)
        for gone in earlier.values():
            if gone.hasFocus():
                self.add.setFocus()
            gone.hide()
            gone.deleteLater()
        while self._flow.takeAt(0):
            pass
        parts = [self.period, *self.slicers.values(), self.add]
        for part in parts:
            self._flow.addWidget(part)
        for first, second in pairwise(parts):
            QWidget.setTabOrder(first, second)

    def _show(self) -> None:
        report = self._live.report
        period = self._period_text(report.period)
        self.period.setText(menu_text(period))
        self.period.setAccessibleName(f"Period: {period}")
        set_role(self.period, "slicing" if report.period else "slicer")
        labels = {key_of(slicer): text for slicer, text in self.choices.fields}
        for slicer in report.slicers:
            key = key_of(slicer)
            offered = self.choices.slicers.get(key) or Offered(labels.get(key, slicer.field))
            self.slicers[key].show_slicer(slicer, offered)

    def _period_text(self, period: ReportingPeriod | None) -> str:
        if not period:
            return ALL_DATES
        unlisted = f"The {period.unit} of {period.fixed}" if period.fixed else f"Latest {period.unit}"
        return next((text for each, text in self.choices.periods if each == period), unlisted)

    def _list_periods(self) -> None:
        live = self._live
        menu = emptied(self.period.menu())
        by_unit: dict[str, QMenu] = {}
        for period, text in [(None, ALL_DATES), *self.choices.periods]:
            if period and period.fixed and period.unit not in by_unit:
                if not by_unit:
                    menu.addSeparator()
                by_unit[period.unit] = menu.addMenu(f"One {period.unit.title()}")
            holder = by_unit[period.unit] if period and period.fixed else menu
            action = holder.addAction(menu_text(text), partial(live.change, partial(live.reports.set_period, period)))
            action.setCheckable(True)
            action.setChecked(period == live.report.period)
        if not self.choices.periods:
            menu.addAction("No table has a main date" if self.choices.are_listed else LISTING).setEnabled(False)

    def _list_fields(self) -> None:
        menu = emptied(self.add.menu())
        unused = [(slicer, text) for slicer, text in self.choices.fields if key_of(slicer) not in self.slicers]
        for slicer, text in unused:
            menu.addAction(menu_text(text), partial(self._add_slicer, slicer))
        if not unused:
            menu.addAction("No other field to slice by" if self.choices.are_listed else LISTING).setEnabled(False)

    def _add_slicer(self, slicer: Slicer) -> None:
        if self._live.change(lambda: self._live.reports.add_slicer(slicer.table, slicer.field)):
            added = self.slicers[key_of(slicer)]
            added.show()
            self._flow.activate()
            added.setFocus()
            added.click()
