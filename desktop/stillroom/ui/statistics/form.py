"""An analysis's form: its slots, its options, and which rows it takes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Form, OptionValue, Setting, Slot
from stillroom.core.studies import StatisticsStudy
from stillroom.core.viewed import Field
from stillroom.ui.explore.pickers import FilterDialog
from stillroom.ui.statistics import placing
from stillroom.ui.statistics.analysing import Analysing
from stillroom.ui.statistics.boxes import Box, Entry
from stillroom.ui.statistics.offer import conditions_in
from stillroom.ui.statistics.options import CONTROLS, Among, Control
from stillroom.ui.widgets import Choice, Page, add, clear, column, label, menu_text, tip

AS_CATEGORIES = "categories"
AS_NUMBERS = "numbers"
"""The options by which a model is told to take some variables the other way."""


class FormPane(Page):
    refused = Signal(str)
    """Why a variable was not taken."""

    def __init__(self, analysing: Analysing, taken_with: Callable[[Field], list[Field]]) -> None:
        """`taken_with` gives all the fields that come along with one that is dropped."""
        super().__init__(gap=12, margin=0)
        self.setAccessibleName("Form")
        self.box.setContentsMargins(0, 0, 4, 8)
        self._analysing = analysing
        self._taken_with = taken_with
        self._form: Form | None = None
        self.slots: dict[str, Box] = {}
        self.controls: dict[str, Control] = {}
        self._slots = column(gap=10)
        self._options = column(gap=8)
        self.filters = Box("Filter", "All rows", self._fill_filter_menu)
        self.filters.list.welcomes = lambda field: True
        self.filters.list.dropped.connect(lambda field, _: self._pick_rows(field, ""))
        self.filters.list.removed.connect(self._remove_filter)
        self.filters.list.opened.connect(self._change_filter)
        self.weight = Choice("Weight", {})
        self.weight.setToolTip(tip("A sampling weight. Name it in the catalogue, and it applies everywhere."))
        self.weight.activated.connect(lambda _: analysing.change(self._study.changed(weight=self.weight.value())))
        self._unweighted = label("This analysis cannot take a weight.", "small")
        weighting = column(label("Weight", "strong"), self.weight, self._unweighted, gap=3)
        add(self.box, self._slots, self._options, self.filters, weighting)

    @property
    def _study(self) -> StatisticsStudy:
        return self._analysing.study

    # What shows.

    def show_study(self, form: Form) -> None:
        if form is not self._form:
            self._build(form)
        study = self._study
        offer = self._analysing.offer
        for slot in form.slots:
            variables = map(offer.variable, placing.lines_in(study, slot))
            entries = [Entry(each.name, each.symbol, self._field_of(each.line)) for each in variables]
            self.slots[slot.name].list.show_entries(entries, placing.has_room(study, slot))
        for setting in form.settings:
            value = study.options.get(setting.name, setting.default)
            self.controls[setting.name].show_value(value, self._among(setting))
        self.filters.list.show_entries([Entry(offer.titles.get(each, each), "filter") for each in conditions_in(study)])
        self._show_weight(form)

    def _field_of(self, line: str) -> Field | None:
        field = self._analysing.offer.fields.behind(line)
        return field if field and field.line == line else None

    def _build(self, form: Form) -> None:
        self._form = form
        clear(self._slots)
        clear(self._options)
        self.slots = {slot.name: self._box_for(slot) for slot in form.slots}
        self.controls = {each.name: CONTROLS[each.kind](each, partial(self._set, each)) for each in form.settings}
        add(self._slots, *self.slots.values())
        if form.settings:
            add(self._options, label("Options", "strong"), *self.controls.values())
        self.verticalScrollBar().setValue(0)

    def _box_for(self, slot: Slot) -> Box:
        one, several = placing.NOUNS[slot.takes]
        hint = f"Add a {one}…" if slot.most == 1 else f"Add {several}…"
        box = Box(slot.title, hint, partial(self._fill_slot_menu, slot), "" if slot.fewest else "optional")
        box.list.welcomes = lambda field: slot.takes in self._analysing.offer.variable(field.line).suits
        box.list.dropped.connect(partial(self._drop, slot))
        box.list.removed.connect(lambda place: self.remove(placing.lines_in(self._study, slot)[place]))
        box.list.moved.connect(partial(self._move, slot))
        return box

    def _among(self, setting: Setting) -> Among:
        study = self._study
        offer = self._analysing.offer
        names = []
        levels = {}
        for variable in (offer.variable(line) for slot in setting.of for line in study.variables.get(slot, [])):
            can_be_ticked = {AS_CATEGORIES: not variable.is_category, AS_NUMBERS: variable.kind == "scale"}
            if can_be_ticked.get(setting.name, True):
                names.append(variable.name)
            other_way = study.options.get(AS_NUMBERS if variable.is_category else AS_CATEGORIES)
            is_turned = isinstance(other_way, list) and variable.name in other_way
            is_category = variable.is_category != is_turned
            found = offer.levels.get((variable.line, study.where))
            if found and (is_category or setting.kind != "references"):
                levels[variable.name] = found
        return Among(names, levels)

    def _show_weight(self, form: Form) -> None:
        offer = self._analysing.offer
        chosen = self._study.weight
        choices: dict[str | None, str] = {None: "None"}
        if offer.weight:
            choices = {None: f"{offer.weight} (the table’s)", "": "None"}
        choices |= {line: each.name for line, each in offer.listed.items() if each.kind == "number"}
        if chosen:
            choices[chosen] = offer.variable(chosen).name
        self.weight.offer(choices, chosen)
        self.weight.setVisible(form.takes_weights)
        self._unweighted.setVisible(not form.takes_weights)

    # Variables and options.

    def put(self, lines: list[str], slot: Slot | None = None, index: int | None = None) -> None:
        """As one step. With no slot, each that is not yet in the form goes to its usual one."""
        study = self._study
        offer = self._analysing.offer
        problem = ""
        for line in lines[:1] if slot and slot.most == 1 else lines:
            if not slot and line in placing.all_lines(study):
                continue
            try:
                if slot:
                    study = placing.placed(study, offer, slot, line, index)
                    index = None if index is None else placing.lines_in(study, slot).index(line) + 1
                else:
                    study = placing.placed_as_usual(study, offer, line)
            except BadInput as error:
                problem = problem or str(error)
        self._analysing.change(study)
        if problem:
            self.refused.emit(problem)

    def remove(self, line: str) -> None:
        self._analysing.change(placing.removed(self._study, self._analysing.offer, line))

    def _drop(self, slot: Slot, field: Field, index: int) -> None:
        is_moved = field.line in placing.all_lines(self._study)
        self.put([each.line for each in ([field] if is_moved else self._taken_with(field))], slot, index)

    def _move(self, slot: Slot, place: int, wanted: int) -> None:
        self.put([placing.lines_in(self._study, slot)[place]], slot, wanted + (wanted > place))

    def _set(self, setting: Setting, value: OptionValue) -> None:
        if self._form and setting in self._form.settings:  # A number that was being typed may outlast its form.
            self._analysing.change(placing.with_option(self._study, setting, value))

    def _fill_slot_menu(self, slot: Slot, menu: QMenu) -> None:
        for line, variable in self._analysing.offer.listed.items():
            if slot.takes in variable.suits and line not in placing.lines_in(self._study, slot):
                menu.addAction(menu_text(variable.name), partial(self.put, [line], slot))
        if menu.isEmpty():
            menu.addAction("No other variable suits").setEnabled(False)

    def fill_variable_menu(self, field: Field, menu: QMenu) -> None:
        lines = [each.line for each in self._taken_with(field)]
        for slot in self._form.slots if self._form else ():
            action = menu.addAction(menu_text(f"Add to {slot.title}", 60), partial(self.put, lines, slot))
            action.setEnabled(slot.takes in self._analysing.offer.variable(field.line).suits)
        menu.addAction("Filter by It…", partial(self._pick_rows, field, ""))

    # The rows.

    def _fill_filter_menu(self, menu: QMenu) -> None:
        menu.addAction("By a Formula…", partial(self._pick_rows, None, ""))
        menu.addSeparator()
        offer = self._analysing.offer
        for field in offer.columns():
            menu.addAction(menu_text(offer.variable(field.line).name), partial(self._pick_rows, field, ""))

    def _pick_rows(self, field: Field | None, condition: str) -> None:
        def keep(picked: str) -> None:
            others = [each for each in conditions_in(self._study) if each != condition]
            self._analysing.change(placing.with_conditions(self._study, [*others, picked]))

        FilterDialog(self._analysing.session, self, self._study.table, field, condition, keep).open()

    def _change_filter(self, place: int) -> None:
        condition = conditions_in(self._study)[place]
        self._pick_rows(self._analysing.offer.fields.behind(condition), condition)

    def _remove_filter(self, place: int) -> None:
        conditions = conditions_in(self._study)
        del conditions[place]
        self._analysing.change(placing.with_conditions(self._study, conditions))
