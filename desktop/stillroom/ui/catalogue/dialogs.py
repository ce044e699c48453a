"""The dialogs for what one click cannot say: a measure, a thing, a link, and a column's values."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from stillroom.core.catalogue import ColumnMeaning, Link, Measure, Thing
from stillroom.core.errors import BadInput
from stillroom.core.wording import matching_name, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.queries.parsing import WrongLine
from stillroom.queries.resolving import resolve_line
from stillroom.ui.catalogue.correcting import Change, Correcting, words_in
from stillroom.ui.formula import FormulaBar
from stillroom.ui.widgets import Choice, Dialog, button, column, having, label, panel, row


def _entry(name: str, text: str = "", example: str = "") -> QLineEdit:
    return having(QLineEdit(text), accessibleName=name, placeholderText=example)


def _named(names: list[str]) -> Mapping[str, str]:
    return {name: name for name in names}


class CorrectingDialog(Dialog):
    """It stays open, and says why, if the change is refused."""

    def __init__(self, correcting: Correcting, title: str, about: str, *controls: QWidget, height: int = 300) -> None:
        super().__init__(correcting.parent, title, 560, height)
        self._correcting = correcting
        self._table = correcting.table
        self.problem = label(role="warning")
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        for control in controls:
            form.addRow(label(control.accessibleName(), wrap=False), control)
        self.lay_out(
            label(title, "title"),
            label(about, "muted"),
            form,
            None,
            buttons=[self.problem, button("Cancel", self.reject), button("Save", self.save, "primary")],
        )

    def change(self) -> Change:
        """Read the controls, and return the work that a thread then does."""
        raise NotImplementedError

    def show_refusal(self, error: BadInput) -> None:
        self.problem.setText(str(error))

    def save(self) -> None:
        async def saving() -> None:
            try:
                await self._correcting.made(self.change())
            except BadInput as error:
                self.show_refusal(error)
            else:
                self.accept()

        self.problem.clear()
        task = self._correcting.session.jobs.start(saving(), "Changing the catalogue")
        self.rejected.connect(task.cancel)


class MeasureDialog(CorrectingDialog):
    def __init__(self, correcting: Correcting, measure: Measure | None = None) -> None:
        self._is_new = measure is None
        self.name = _entry("Name", measure.name if measure else "", "margin")
        self.name.setEnabled(self._is_new)
        self.formula = FormulaBar(measure.line if measure else "")
        self.formula.setAccessibleName("Formula")
        self.formula.box.setPlaceholderText("sum(Profit) / sum(Sales)")
        self.formula.complete_from(correcting.catalogue)
        about = "A measure is a figure with a name. A ratio, such as Profit / Sales, is taken as total over total."
        super().__init__(correcting, "Change a Measure" if measure else "Add a Measure", about, self.name, self.formula)
        self.formula.box.submitted.connect(self.save)

    def change(self) -> Change:
        name = self.name.text().strip()
        formula = self.formula.line()
        if self._is_new and matching_name(name, [measure.name for measure in self._table.measures]):
            raise BadInput(f"There is already a measure named {quoted(name)}.")

        def teach(catalogues: Catalogues) -> None:
            try:
                catalogues.teach_measure(self._table.name, name, formula)
            except WrongLine:
                # Teaching tidies the formula first. This finds the fault's place in the text as it was typed.
                resolve_line(formula, catalogues.current(), self._table.name)
                raise

        return teach

    def show_refusal(self, error: BadInput) -> None:
        if isinstance(error, WrongLine):
            self.formula.show_wrong(error)
        else:
            super().show_refusal(error)


class ThingDialog(CorrectingDialog):
    def __init__(self, correcting: Correcting) -> None:
        columns = _named([each.name for each in correcting.table.columns])
        self.name = _entry("Name", example="customer")
        self.key = Choice("Told apart by", columns)
        self.label = Choice("Known by", {"": "(the same column)", **columns})
        about = "A thing is what rows belong to, such as an order. Stillroom counts each one once."
        super().__init__(correcting, "Add a Thing", about, self.name, self.key, self.label)

    def change(self) -> Change:
        thing = Thing(name=self.name.text().strip(), key=self.key.value(), label=self.label.value())
        if not thing.name:
            raise BadInput("A thing needs a name.")
        things = [each for each in self._table.things if not matching_name(each.name, [thing.name])]
        return lambda catalogues: catalogues.correct_table(self._table.name, things=[*things, thing])


class LinkDialog(CorrectingDialog):
    def __init__(self, correcting: Correcting) -> None:
        table = correcting.table
        self._catalogue = correcting.catalogue
        self.column = Choice("Column", _named([each.name for each in table.columns]))
        self.other = Choice("Refers to", _named([each.name for each in self._catalogue.tables if each is not table]))
        self.key = Choice("By its column", {})
        about = f"Each row of {quoted(table.name)} refers to at most one row of the other table."
        super().__init__(correcting, "Add a Link", about, self.column, self.other, self.key)
        self.column.currentIndexChanged.connect(self._offer_keys)
        self.other.currentIndexChanged.connect(self._offer_keys)
        self._offer_keys()

    def _offer_keys(self) -> None:
        names = [each.name for each in self._catalogue.table(self.other.value()).columns]
        self.key.offer(_named(names), matching_name(self.column.value(), names))

    def change(self) -> Change:
        link = Link(child=self._table.name, column=self.column.value(), parent=self.other.value(), key=self.key.value())
        return lambda catalogues: catalogues.add_link(link)


class ValuesDialog(CorrectingDialog):
    """For a yes or no column, which values mean yes and what each side is called. For others, the values' order."""

    def __init__(self, correcting: Correcting, meaning: ColumnMeaning, values: list[str]) -> None:
        self._meaning = meaning
        self._value_words = dict(meaning.value_words)
        self.list = having(QListWidget(), accessibleName="Values", minimumHeight=60, maximumHeight=220)
        self.words = _entry("Other words", example="For the selected value, with commas between")
        self.yes_words = _entry("A yes is called", ", ".join(meaning.yes_words), "churned, leavers")
        self.no_words = _entry("A no is called", ", ".join(meaning.no_words), "stayed, retained")
        totals = {"": "No value is the total of the others"} | {
            each: f"{quoted(each)} is the total of the others" for each in values
        }
        self.total = Choice("Total", totals, meaning.total)
        for value in values:
            item = QListWidgetItem(value, self.list)
            if meaning.role == "flag":
                item.setCheckState(Qt.CheckState.Checked if value in meaning.yes else Qt.CheckState.Unchecked)
        self._first_order = values
        controls: list[QWidget]
        if meaning.role == "flag":
            about = "Say what each side is called, so that a question can use those words."
            self.list.setAccessibleName("These mean yes")
            self.list.setMaximumHeight(100)
            controls = [*([self.list] if values else []), self.yes_words, self.no_words]
        else:
            about = "Tables and charts keep this order. Drag a value, or move it with the arrows."
            controls = [self._ordering(), self.words, self.total]
        super().__init__(
            correcting, f"Values of {quoted(meaning.name)}", about, *controls, height=400 if values else 240
        )

    def _ordering(self) -> QWidget:
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.currentTextChanged.connect(self._show_words)
        self.list.setCurrentRow(0)
        self.words.textEdited.connect(self._keep_words)
        up = button("", partial(self._move, -1), symbol="up", hint="Move up")
        down = button("", partial(self._move, 1), symbol="down", hint="Move down")
        return having(panel(row(self.list, column(up, down, None, gap=4))), accessibleName="Order")

    def _show_words(self, value: str) -> None:
        self.words.setText(", ".join(self._value_words.get(value, [])))

    def _keep_words(self, text: str) -> None:
        self._value_words[self.list.currentItem().text()] = words_in(text)

    def _move(self, step: int) -> None:
        place = self.list.currentRow()
        if 0 <= place + step < self.list.count():
            self.list.insertItem(place + step, self.list.takeItem(place))
            self.list.setCurrentRow(place + step)

    def change(self) -> Change:
        items = [self.list.item(place) for place in range(self.list.count())]
        order = [item.text() for item in items]
        fields: dict[str, object]
        if self._meaning.role == "flag":
            yes = [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
            if items and not yes:
                raise BadInput("Tick a value that means yes.")
            fields = {"yes_words": words_in(self.yes_words.text()), "no_words": words_in(self.no_words.text())}
            if items:
                fields["yes"] = yes
        else:
            fields = {"value_words": {value: words for value, words in self._value_words.items() if words}}
            fields["total"] = self.total.value()
            if order != self._first_order:
                fields["levels"] = order
        stored = self._table.column(self._meaning.name)
        fields["role"] = self._meaning.role
        changed = {name: value for name, value in fields.items() if value != getattr(stored, name)}
        return lambda catalogues: catalogues.correct_column(self._table.name, self._meaning.name, **changed)
