"""One visit to a stage: findings first, then each cell's outputs with its code folded beneath."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFrame, QLayout, QWidget

from stillroom.core.runs import Case, Cell, Output, Remark, Visit
from stillroom.core.wording import counted
from stillroom.ui.outputs import SmallTable, code_box, output_widget
from stillroom.ui.session import Session
from stillroom.ui.widgets import Fold, Page, add, button, clear, column, finding_rows, label, panel, picture, row

CASE_TITLES = {"simple": "The case for simple", "accurate": "The case for accurate"}
USUAL_CASES = {
    "simple": "Each column has one effect, which people can check.",
    "accurate": "It can learn how columns act together, and is harder to explain.",
}
STATUS_NOTES = {
    "outdated": "Out of date: the run went back and did this again.",
    "modified": "You modified this, so it was done again.",
    "rejected": "You rejected this, and it was undone.",
}


RunCell = Callable[[str, Cell | None], Any]
AUTHORS = {"language model": " (written by the language model)"}


def cell_editor(code: str, run: Callable[[str], Any]) -> QWidget:
    box = code_box(code, editable=True)
    box.setPlaceholderText("train.describe()")
    about = label("It runs on this stage’s variables, and changes neither the stage nor the model.", "small")
    return panel(column(box, row(about, button("Run", lambda: run(box.toPlainText()), symbol="running")), gap=4))


def case_cards(cases: list[Case]) -> list[QLayout]:
    def card(case: Case) -> QWidget:
        title = row(label(CASE_TITLES[case.specialist], "strong"), *([picture("good")] if case.wins else []))
        verdict = f"{case.candidate}: {case.score}{', the better score' if case.wins else ''}."
        why = label(case.argument or USUAL_CASES[case.specialist], "small")
        return panel(column(title, label(verdict), why, None, gap=4, margin=10), "card")

    return [row(*map(card, cases))] if cases else []


def remark_rows(remarks: list[Remark]) -> list[QLayout]:
    return finding_rows([r.changed(text=f"The language model: {r.text}") if r.by_model else r for r in remarks])


class CellCard(QFrame):
    def __init__(self, cell: Cell, run: RunCell) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._outputs = column()
        code = [Fold("Code", lambda: cell_editor(cell.code, lambda code: run(code, cell)))] if cell.code else []
        title = label(cell.title + AUTHORS.get(cell.author, ""), "muted")
        self.setLayout(column(title, self._outputs, *code, gap=6, margin=12))
        self.settle(cell)

    def append(self, output: Output) -> None:
        if output.live:
            clear(self._outputs)
        add(self._outputs, output_widget(output))

    def settle(self, cell: Cell) -> None:
        """Show the stored outputs, unless they have streamed in already."""
        if cell.author != "stillroom":
            clear(self._outputs)
        for output in cell.outputs if not self._outputs.count() else []:
            self.append(output)


class VisitPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._cells = column()
        self.visit: Visit | None = None
        self.cards: dict[int, CellCard] = {}
        self._top = column()

    def open(self, visit: Visit | None, cells: list[Cell]) -> None:
        if not visit or not self.visit or visit.id != self.visit.id or set(self.cards) - {cell.id for cell in cells}:
            self.cards = {}
            self._top = column()
            self._cells = column(gap=12)
            if visit and self._session.project.runs[visit.run].is_outline:
                ending: QWidget = label("This analysis was shared without its code and variables.", "small")
            else:
                ending = Fold("Add a Cell", lambda: cell_editor("", lambda code: self._run(code, None)))
            self.show_only(self._top, self._cells, ending)
            self.verticalScrollBar().setValue(0)
            self.visit = None
        if not visit:
            add(self._top, label("This stage has not run yet.", "muted"))
        elif visit != self.visit:
            self._describe(visit)
        self.visit = visit
        for cell in cells:
            self.take(cell)

    def take(self, cell: Cell) -> None:
        if cell.id in self.cards:
            self.cards[cell.id].settle(cell)
        elif self.visit and cell.visit == self.visit.id:
            self.cards[cell.id] = CellCard(cell, self._run)
            add(self._cells, self.cards[cell.id])

    def _run(self, code: str, cell: Cell | None) -> None:
        async def running(visit: Visit) -> None:
            agents = await self._session.feature(lambda workspace: workspace.agents)
            ran = await agents.run_cell(visit, code, cell)
            self.take(ran)
            await asyncio.sleep(0.05)  # It has a place once it is laid out.
            if ran.id in self.cards:
                self.ensureWidgetVisible(self.cards[ran.id])

        if self.visit and code.strip():
            self._session.jobs.start(running(self.visit), "Running your cell")

    def _describe(self, visit: Visit) -> None:
        clear(self._top)
        if visit.status in STATUS_NOTES:
            add(self._top, panel(column(label(STATUS_NOTES[visit.status]), margin=10), "notice"))
        if visit.move.why:
            add(self._top, label(visit.move.why, "muted"))
        add(
            self._top,
            label(visit.summary or "Not finished yet.", "lead"),
            *finding_rows(visit.findings),
            *case_cards(visit.cases),
        )
        if visit.remarks:
            add(self._top, label("Review", "strong"), *remark_rows(visit.remarks))
        if rows := [(d.what, d.options[d.value], d.why) for d in visit.decisions]:
            add(
                self._top,
                Fold(
                    counted(len(rows), "decision"),
                    lambda: SmallTable("Decisions", ["What", "Decided", "Why"], rows, most_rows=10),
                ),
            )
