"""The Analysis tab: the stage rail, with the findings, the ledger, the experiments and the visit history."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from stillroom.core.events import CellOutput, Event, Removed, Saved
from stillroom.core.measures import MEASURES
from stillroom.core.runs import STAGE_NAMES, STAGES, Cell, Run, Stage, Visit
from stillroom.core.wording import percent
from stillroom.project.records import Dataset
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.analysis.visit import VisitPage
from stillroom.ui.outputs import SmallTable, code_box
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import add, button, clear, column, empty_state, label, panel, picture, row, tip

STATUSES = {
    "running": ("running", "In progress"),
    "waiting": ("waiting", "Waiting for you"),
    "approved": ("good", "Approved"),
    "done": ("good", "Done"),
    "modified": ("outdated", "Modified"),
    "rejected": ("outdated", "Rejected"),
    "outdated": ("outdated", "Out of date"),
}


class AnalysisView(QStackedWidget):
    def __init__(self, session: Session, runs: Runs) -> None:
        super().__init__()
        self._session = session
        self._runs = runs
        self._pinned = 0
        """The visit that the analyst chose to look at; with none, the view follows the run."""
        self._visits: list[Visit] = []
        self._title = label(role="title")
        self._goal = label(role="muted")
        self.notice = label()
        self.resume = button("Resume", self._resume, "primary")
        self._explain = button("Explain", self._ask_to_explain, hint="Explain this stage in the chat, in plain words")
        self._banner = panel(row(picture("warning"), self.notice, self.resume, margin=10), "notice")
        self.rail = {stage: button(STAGE_NAMES[stage], partial(self._pin_stage, stage), "stage") for stage in STAGES}
        rail = row(gap=4)
        for stage, control in self.rail.items():
            control.setCheckable(True)
            rail.addWidget(control, 1)
            if stage != STAGES[-1]:
                rail.addWidget(picture("right", 14), 0, Qt.AlignmentFlag.AlignVCenter)
        self.page = VisitPage(session)
        self.tabs = QTabWidget()
        self.ledger, self.experiments, self.history = map(SmallTable, ("Ledger", "Experiments", "History"))
        self.history.activated.connect(lambda index: self._pin(self._visits[index.row()].id))
        self._entry = column()
        self.ledger.selectionModel().currentRowChanged.connect(self._show_entry)
        self.tabs.addTab(self.page, "Findings")
        for table, about in (
            (
                self.ledger,
                "What each finished stage concluded, and the variables that it made. Select a line to see it whole.",
            ),
            (self.experiments, "Every candidate model, scored by cross-validation."),
            (self.history, "Each visit to a stage. Open one to see it as it was."),
        ):
            below = self._entry if table is self.ledger else column()
            self.tabs.addTab(panel(column(label(about, "muted"), table, below, margin=16)), table.accessibleName())
        self.tabs.currentChanged.connect(self._refresh)
        top = column(row(column(self._title, self._goal, gap=2), self._explain), self._banner, rail, gap=12, margin=16)
        self._start = button("Build a Model", runs.propose, "primary")
        text = "Stillroom builds a prediction model in five stages, and you approve each one."
        self.addWidget(empty_state("analysis", "No analysis yet", text, self._start))
        self.addWidget(panel(column(top, self.tabs, gap=0)))
        session.happened.connect(self._on_event)
        session.run_chosen.connect(self._follow)
        self._refresh()

    def _follow(self) -> None:
        self._pin(0)

    def _pin(self, visit: int) -> None:
        self._pinned = visit
        self.tabs.setCurrentIndex(0)
        self._refresh()

    def _pin_stage(self, stage: Stage) -> None:
        self._pin(next((visit.id for visit in reversed(self._visits) if visit.stage == stage), 0))

    def _on_event(self, event: Event) -> None:
        if isinstance(event, CellOutput) and event.cell in self.page.cards:
            self.page.cards[event.cell].append(event.output)
        elif isinstance(event, Saved) and isinstance(event.record, Cell):
            self.page.take(event.record)
        elif isinstance(event, Removed) or (
            isinstance(event, Saved) and isinstance(event.record, Run | Visit | Dataset)
        ):
            if isinstance(event.record, Visit) and event.record.status == "running":
                self._pinned = 0
            self._refresh()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        run = self._session.run
        project = self._session.project
        self.setCurrentIndex(bool(run))
        self._start.setEnabled(bool(self._session.dataset_id))
        if not run or not self.isVisible():
            return
        self._visits = project.visits.of(run.id)
        self._title.setText(f"Predict {run.framing.target}")
        self._goal.setText(f"Your goal: {run.framing.goal}" if run.framing.goal else f"From “{run.framing.table}”")
        self._show_state(run)
        shown = next((visit for visit in reversed(self._visits) if self._pinned in (0, visit.id)), None)
        latest = {visit.stage: visit for visit in self._visits}
        for stage, control in self.rail.items():
            symbol, status = STATUSES[latest[stage].status] if stage in latest else ("pending", "Not started")
            control.setIcon(icon(symbol))
            control.setToolTip(tip(status))
            control.setAccessibleDescription(status)
            control.setEnabled(stage in latest)
            control.setChecked(bool(shown and shown.stage == stage))
        self._explain.setVisible(self._session.workspace.providers.has_a_model)
        self._explain.setEnabled(bool(shown and shown.summary))
        self.page.open(shown, project.cells.of(shown.id) if shown else [])
        if self.tabs.currentIndex():
            self._fill_tables(run)

    def _show_state(self, run: Run) -> None:
        analyses = self._session.workspace.analyses
        paused = run.status != "done" and not analyses.is_active(run.id)
        notes = [run.message or "This run was interrupted. The finished stages are kept."] if paused else []
        if analyses.is_out_of_date(run):
            notes.append("Out of date: the table has changed since this analysis read it.")
        self.notice.setText(" ".join(notes))
        self.resume.setVisible(paused)
        self._banner.setVisible(bool(notes))

    def _fill_tables(self, run: Run) -> None:
        project = self._session.project
        measure = MEASURES[run.framing.measure]
        ledger = []
        for visit in (visit for visit in self._visits if visit.stands):
            stage = STAGE_NAMES[visit.stage]
            ledger += [
                (stage, "Summary", "", "", visit.summary),
                *((stage, "Finding", "", "", f.text) for f in visit.findings),
            ]
            made = {
                variable.name: (variable, cell) for cell in project.cells.of(visit.id) for variable in cell.variables
            }
            ledger += [
                (stage, v.name, v.type, " × ".join(f"{n:,}" for n in v.shape), cell.code) for v, cell in made.values()
            ]
        self.ledger.fill(["Stage", "Name", "Type", "Shape", "Text, or the code that made it"], ledger)
        numbers = {visit.id: number for number, visit in enumerate(self._visits, 1)}
        self.experiments.fill(
            ["Visit", "Model", measure.name, "In the blend", "Seconds", "Settings"],
            [
                (
                    numbers[e.visit],
                    e.name,
                    measure.shown(e.score),
                    percent(e.weight) if e.weight else "",
                    f"{e.seconds:.1f}",
                    e.settings,
                )
                for visit in reversed(self._visits)
                for e in project.experiments.of(visit.id)
            ],
        )
        self.history.fill(
            ["Visit", "Stage", "Status", "Why", "Result"],
            [(numbers[v.id], STAGE_NAMES[v.stage], STATUSES[v.status][1], v.move.why, v.summary) for v in self._visits],
        )

    def _show_entry(self) -> None:
        clear(self._entry)
        _, _, kind, _, text = self.ledger.content.rows[self.ledger.currentIndex().row()]
        add(self._entry, code_box(text) if kind else label(text))

    def _resume(self) -> None:
        if run := self._session.run:
            self._runs.resume(run)

    def _ask_to_explain(self) -> None:
        if self.page.visit:
            self._runs.explain(self.page.visit)
