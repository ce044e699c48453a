"""The parts of the Model tab that the analyst works with: the cut between two classes, and what-if."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QSlider, QSpinBox, QWidget

from stillroom.core.facts import CheckFacts, ModelFacts, PrepareFacts
from stillroom.core.runs import Model
from stillroom.core.wording import counted, figure, quoted, shortened
from stillroom.ui.chart import ChartView
from stillroom.ui.session import Session
from stillroom.ui.widgets import add, button, clear, column, having, label, panel, row


class CutChooser(QWidget):
    def __init__(self, session: Session, model: Model) -> None:
        super().__init__()
        visits = session.project.visits_behind(model)
        self._cuts: list[list[int]] = visits["modelling"].facts_as(ModelFacts).cuts
        self._sought = quoted(visits["preprocessing"].facts_as(PrepareFacts).classes[1])
        threshold = model.threshold or visits["evaluation"].facts_as(CheckFacts).threshold
        self._kept = min(round(100 * threshold), 99) or 1
        self.slider = having(
            QSlider(Qt.Orientation.Horizontal), minimum=1, maximum=99, value=self._kept, accessibleName="Cut"
        )
        self.miss, self.alarm = (
            having(QDoubleSpinBox(), maximum=1e9, value=1.0, accessibleName=name)
            for name in ("A miss costs", "A false alarm costs")
        )
        self._rule = label(role="lead")
        self.outcome = label()
        self._use = button(
            "Use This Cut",
            lambda: session.workspace.analyses.set_threshold(model, self.slider.value() / 100),
            "primary",
        )
        costs = QFormLayout(horizontalSpacing=16, verticalSpacing=8)
        for field in (self.miss, self.alarm):
            costs.addRow(field.accessibleName(), row(field, None))
        note = "The counts come from cross-validation, so choosing does not spoil the test. Scoring uses the cut."
        buttons = row(button("Find the Cheapest", self._find_cheapest), None, self._use)
        card = column(self._rule, self.slider, self.outcome, costs, buttons, gap=12, margin=12)
        self.setLayout(column(panel(card, "card"), label(note, "small")))
        for changed in (self.slider.valueChanged, self.miss.valueChanged, self.alarm.valueChanged):
            changed.connect(self._show)
        self._show()

    def _cost(self, cut: int) -> float:
        found, alarms = self._cuts[cut]
        return (self._cuts[0][0] - found) * self.miss.value() + alarms * self.alarm.value()

    def _find_cheapest(self) -> None:
        self.slider.setValue(min(range(1, 100), key=self._cost))

    def _show(self) -> None:
        cut = self.slider.value()
        (cases, others) = self._cuts[0]
        found, alarms = self._cuts[cut]
        self._rule.setText(f"Predict {self._sought} above a probability of {cut}%")
        self.outcome.setText(
            f"In {cases + others:,} rows it finds {found:,} of {counted(cases, 'case')}, misses {cases - found:,} and "
            f"raises {counted(alarms, 'false alarm')}. That costs {figure(self._cost(cut))}."
        )
        self._use.setEnabled(cut != self._kept)


class WhatIfPane(QWidget):
    def __init__(self, session: Session, model: Model) -> None:
        super().__init__()
        self._session = session
        self._model = model
        self._version = session.project.version_behind(model)
        self.number = having(QSpinBox(), minimum=1, maximum=2**31 - 1, accessibleName="Row")
        self.number.lineEdit().returnPressed.connect(self._choose_row)
        self.verdict = label("Give a row’s number, as the grid shows it, to see why it gets its prediction.", "lead")
        self.fields: dict[str, QComboBox] = {}
        self._form = QFormLayout(horizontalSpacing=16, verticalSpacing=6)
        self._chart = column()
        self._row = 1
        self._again = button("Try These Values", self._try_changes, "primary")
        self._again.hide()
        choosing = row(label("Row", wrap=False), self.number, button("Explain", self._choose_row), None)
        both = row(gap=16)
        both.addLayout(column(self._form, self._again, None), 2)
        both.addLayout(self._chart, 3)
        self.setLayout(column(panel(column(choosing, self.verdict, both, gap=12, margin=12), "card")))

    def _choose_row(self) -> None:
        self._row = self.number.value()
        self._explain({})

    def _try_changes(self) -> None:
        self._explain({name: field.currentText() for name, field in self.fields.items()})

    def _explain(self, changes: dict[str, str]) -> None:
        async def explaining() -> None:
            predictions = await self._session.feature(lambda workspace: workspace.predictions)
            found = await predictions.what_if.explain(self._model, self._row, changes)
            self.number.setValue(found.line)
            self.verdict.setText(found.text)
            clear(self._chart)
            add(self._chart, ChartView(found.chart))
            for name, value in found.values.items():
                if name not in self.fields:
                    self._add_field(name)
                self.fields[name].setEditText(value)
            self._again.show()

        task = self._session.jobs.start(explaining(), "Trying the model")
        self.destroyed.connect(lambda: task.cancel())

    def _add_field(self, name: str) -> None:
        about = self._version.column(name)
        field = self.fields[name] = having(QComboBox(), editable=True, accessibleName=name)
        field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        field.addItems(about.spelling if about.type == "boolean" else [value for value, _ in about.common])
        self._form.addRow(label(shortened(name, 18), wrap=False), field)
