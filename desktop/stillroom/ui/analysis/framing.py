"""Confirming what to predict, before anything starts."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.measures import MEASURES, MEASURES_FOR, PROBLEM_NAMES
from stillroom.core.runs import Framing
from stillroom.core.wording import counted, shortened
from stillroom.modelling.framing import frame, suggest_problem
from stillroom.project.records import Dataset, Version
from stillroom.tables.gist import column_gist
from stillroom.ui.widgets import Choice, Dialog, button, column, label

BUDGETS = {20: "Quick: about 20 seconds", 60: "Standard: about a minute", 300: "Thorough: up to 5 minutes"}


class FramingDialog(Dialog):
    confirmed = Signal(object)

    def __init__(self, parent: QWidget, dataset: Dataset, version: Version, target: str, goal: str) -> None:
        super().__init__(parent, "Build a Prediction Model", 620)
        self._dataset = dataset
        self._version = version
        self.target = Choice("Predict", {name: name for name in version.names}, target)
        self.problem = Choice("Which is", PROBLEM_NAMES)
        self.measure = Choice("Judge it by", {})
        self.budget = Choice("Time", BUDGETS, 60)
        self.goal = QLineEdit(goal, placeholderText="Optional, in your own words")
        self.goal.setAccessibleName("Your goal")
        self._gist = label(role="small", wrap=False)
        self.objection = label(role="warning")
        self.start = button("Start", self._confirm, "primary")
        form = QFormLayout(horizontalSpacing=16, verticalSpacing=10)
        form.addRow("Predict", column(self.target, self._gist, gap=4))
        for field in (self.problem, self.measure, self.budget, self.goal):
            form.addRow(field.accessibleName(), field)
        self.lay_out(
            label("What should the model predict?", "title"),
            label(
                f"It will learn from “{dataset.name}” ({counted(version.rows, 'row')}), "
                "and ask for your approval at each stage.",
                "muted",
            ),
            form,
            self.objection,
            buttons=[None, button("Cancel", self.reject), self.start],
        )
        self.target.currentIndexChanged.connect(self._suggest)
        self.problem.currentIndexChanged.connect(self._check)
        self._suggest()

    def _suggest(self) -> None:
        column = self._version.column(self.target.value())
        gist = column_gist(column, self._version.rows)
        self._gist.setText(shortened(gist[0].upper() + gist[1:], 70))
        self.problem.choose(suggest_problem(column))
        self._check()

    def _check(self) -> None:
        self.measure.offer(
            {key: f"{MEASURES[key].name}: {MEASURES[key].meaning}" for key in MEASURES_FOR[self.problem.value()]}
        )
        try:
            self._framing()
            self.objection.clear()
        except BadInput as error:
            self.objection.setText(str(error))
        self.start.setEnabled(not self.objection.text())

    def _framing(self) -> Framing:
        choices = (self.target.value(), self.problem.value(), self.measure.value())
        return frame(self._dataset, self._version, *choices, seconds=self.budget.value(), goal=self.goal.text().strip())

    def _confirm(self) -> None:
        self.confirmed.emit(self._framing())
        self.accept()
