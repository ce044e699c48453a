"""The dialogs in which the analyst approves, modifies or rejects. Closing one parks the run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from stillroom.core.events import Event, Saved
from stillroom.core.runs import STAGE_NAMES, STAGES, Answer, Cell, Decision, Gate, Visit
from stillroom.core.wording import counted
from stillroom.ui.analysis.visit import case_cards, remark_rows
from stillroom.ui.analysis.wishes import WishBox
from stillroom.ui.outputs import chart_card, output_widget
from stillroom.ui.session import Session
from stillroom.ui.widgets import Choice, Dialog, Fold, Page, add, button, clear, column, finding_rows, label, panel, row

MOST_EVIDENCE = 4


def _evidence(cells: list[Cell], visit: Visit) -> list[QWidget]:
    """The first of a stage's other charts and tables. The Analysis tab has them all."""
    found = [
        (cell, output)
        for cell in cells
        for output in cell.outputs
        if output.rows or (output.chart and output.chart != visit.key_chart)
    ]
    return [
        panel(
            column(*([] if output.chart else [label(cell.title, "strong")]), output_widget(output), margin=12), "card"
        )
        for cell, output in found[:MOST_EVIDENCE]
    ]


class Question(Dialog):
    answer: Answer | None = None

    def give(self, **answer: Any) -> None:
        self.answer = Answer(**answer)
        self.accept()


class GateDialog(Question):
    def __init__(
        self, session: Session, parent: QWidget, gate: Gate, visit: Visit, explain: Callable[[Visit], None]
    ) -> None:
        name = STAGE_NAMES[visit.stage]
        super().__init__(parent, f"Approve Stage: {name}", 1000, 640)
        self.visit = visit
        self.changes = dict[str, str]()
        self.controls: dict[str, Choice] = {}

        found = Page(margin=0)
        add(found.box, label("What was found", "strong"), *finding_rows(visit.findings), *case_cards(visit.cases))
        self._review = column(gap=12)
        add(found.box, self._review)
        self._show_review(visit)
        session.happened.connect(self._on_event)
        self.wishes = WishBox(session, visit)
        self.wishes.changed.connect(self._update)
        self.finished.connect(self.wishes.cancel)
        chart: list[QWidget] = [chart_card(visit.key_chart)] if visit.key_chart else []
        both = row(gap=20)
        both.addWidget(found, 11)
        if visit.decisions:
            add(found.box, *chart)
            both.addWidget(self._decided(), 9)
        else:
            add(found.box, self.wishes)
            if evidence := chart + _evidence(session.project.cells.of(visit.id), visit):
                beside = Page(margin=0)
                add(beside.box, *evidence)
                both.addWidget(beside, 13)
            else:
                self.resize(min(self.width(), 680), min(self.height(), 420))

        self.go_back = QCheckBox(
            f"Then go back to {STAGE_NAMES[gate.back.stage]}. {gate.back.why}" if gate.back else "", self
        )
        self.go_back.setChecked(True)
        self.go_back.setVisible(bool(gate.back))
        self.approve = button(
            "Approve", lambda: self.give(action="approve", go_back=self.go_back.isChecked()), "primary"
        )
        self.modify = button(
            "Modify",
            lambda: self.give(action="modify", changes=self.wishes.changes | self.changes),
            "primary",
            hint="Run this stage again with your changes",
        )
        self._hint = label(role="small")
        self._footer = QStackedWidget()
        explaining = button("Explain in the Chat", lambda: explain(visit))
        self.refuse = button("Reject", lambda: self._footer.setCurrentIndex(1))
        self.redo = button("Undo and Redo It", lambda: self.give(action="redo"))
        self.stop = button("Undo and Stop", lambda: self.give(action="stop"))
        self._footer.addWidget(
            panel(
                row(
                    explaining,
                    self._hint,
                    self.refuse,
                    self.modify,
                    self.approve,
                )
            )
        )
        back = button("Back", lambda: self._footer.setCurrentIndex(0))
        self._footer.addWidget(
            panel(
                row(label(f"Rejecting undoes {name}, and any changes that you made to it."), back, self.redo, self.stop)
            )
        )
        self._footer.setFixedHeight(self.approve.sizeHint().height() + 4)
        heading = column(
            label(f"Stage {STAGES.index(visit.stage) + 1} of {len(STAGES)}: {name}", "muted"),
            label(visit.summary, "title"),
            gap=2,
        )
        self.lay_out(heading, both, self.go_back, buttons=[self._footer])
        for control in (self.wishes, explaining):
            control.setVisible(session.workspace.providers.has_a_model)
        for control in (self.approve, self.modify):  # Just one of them is ever enabled.
            control.setShortcut("Ctrl+Return")
        # It may appear while the analyst is typing elsewhere, and a stray Enter must not approve it.
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFocus()
        self._update()

    def _decided(self) -> Page:
        decisions = self.visit.decisions
        page = Page(gap=8, margin=0)
        cards = [self._card(decision) for decision in decisions if not decision.routine]
        add(page.box, label("What was decided", "strong"), self.wishes, *cards)
        if routine := [decision for decision in decisions if decision.routine]:
            fold = Fold(counted(len(routine), "routine decision"), lambda: panel(column(*map(self._card, routine))))
            add(page.box, fold)
            fold.toggle.setChecked(len(routine) == len(decisions) <= 12)
        return page

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved) and isinstance(event.record, Visit) and event.record.id == self.visit.id:
            self._show_review(event.record)

    def _show_review(self, visit: Visit) -> None:
        """The language model's remarks arrive while the dialog is open."""
        clear(self._review)
        add(self._review, *([label("Review", "strong")] if visit.remarks else []), *remark_rows(visit.remarks))
        moves = {remark.back.stage: remark.back for remark in visit.remarks if remark.by_model and remark.back}
        for stage, move in moves.items():
            go = button(f"Approve, and Go Back to {STAGE_NAMES[stage]}", partial(self.give, action="approve", to=move))
            add(self._review, row(go, None))

    def _card(self, decision: Decision) -> QWidget:
        control = self.controls[decision.key] = Choice(decision.what, decision.options, decision.value)
        control.setFixedWidth(180)
        control.currentIndexChanged.connect(lambda: self._change(decision, control.value()))
        return panel(
            column(row(label(decision.what, "strong"), control), label(decision.why, "small"), gap=4, margin=10), "card"
        )

    def _change(self, decision: Decision, value: str) -> None:
        self.changes[decision.key] = value
        if value == decision.value:
            del self.changes[decision.key]
        self._update()

    def _update(self) -> None:
        changes = self.wishes.changes | self.changes
        self.modify.setEnabled(bool(changes))
        self.approve.setEnabled(not changes)
        self.modify.setVisible(bool(changes or self.visit.decisions))
        usual = "To modify, change a decision." if self.visit.decisions else "There is nothing to decide here."
        self._hint.setText(f"{counted(len(changes), 'change')} to apply." if changes else usual)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


class RestartDialog(Question):
    def __init__(self, parent: QWidget, gate: Gate, visit: Visit) -> None:
        super().__init__(parent, "Start Again?", 560)
        self.again = button("Start Again", lambda: self.give(action="approve"))
        self.finish = button("Finish with This Model", lambda: self.give(action="stop"))
        self.lay_out(label(visit.summary, "title"), label(gate.restart), buttons=[None, self.finish, self.again])
        self.setFocus()
