"""One visit to a stage: findings first, then each cell's outputs with its code folded beneath."""

from PySide6.QtWidgets import QFrame

from stillroom.core.runs import Cell, Output, Visit
from stillroom.core.wording import counted
from stillroom.ui.outputs import SmallTable, code_box, output_widget
from stillroom.ui.widgets import Fold, Page, add, clear, column, finding_rows, label, panel

STATUS_NOTES = {
    "outdated": "Out of date: the run went back and did this again.",
    "modified": "You modified this, so it was done again.",
    "rejected": "You rejected this, and it was undone.",
}


class CellCard(QFrame):
    def __init__(self, cell: Cell) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._outputs = column()
        self.setLayout(
            column(
                label(cell.title, "muted"), self._outputs, Fold("Code", lambda: code_box(cell.code)), gap=6, margin=12
            )
        )
        self.settle(cell)

    def append(self, output: Output) -> None:
        add(self._outputs, output_widget(output))

    def settle(self, cell: Cell) -> None:
        """Show the stored outputs, unless they have streamed in already."""
        for output in cell.outputs if not self._outputs.count() else []:
            self.append(output)


class VisitPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.visit: Visit | None = None
        self.cards: dict[int, CellCard] = {}
        self._top = column()

    def open(self, visit: Visit | None, cells: list[Cell]) -> None:
        if not visit or not self.visit or visit.id != self.visit.id or set(self.cards) - {cell.id for cell in cells}:
            self.cards, self._top = {}, column()
            self.show_only(self._top)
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
            self.cards[cell.id] = CellCard(cell)
            add(self.box, self.cards[cell.id])

    def _describe(self, visit: Visit) -> None:
        clear(self._top)
        if visit.status in STATUS_NOTES:
            add(self._top, panel(column(label(STATUS_NOTES[visit.status]), margin=10), "notice"))
        if visit.move.why:
            add(self._top, label(visit.move.why, "muted"))
        add(self._top, label(visit.summary or "Not finished yet.", "lead"), *finding_rows(visit.findings))
        if visit.remarks:
            add(self._top, label("Review", "strong"), *finding_rows(list(visit.remarks)))
        if rows := [(d.what, d.options[d.value], d.why) for d in visit.decisions]:
            add(
                self._top,
                Fold(
                    counted(len(rows), "decision"),
                    lambda: SmallTable("Decisions", ["What", "Decided", "Why"], rows, most_rows=10),
                ),
            )
