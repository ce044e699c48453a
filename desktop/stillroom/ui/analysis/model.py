"""The Model tab: what a finished model predicts and how well, and scoring a new file with it."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from stillroom.core.events import Event, Saved
from stillroom.core.measures import MEASURES
from stillroom.core.runs import Model
from stillroom.project.records import Dataset
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.files import choose_files
from stillroom.ui.marking import marking_buttons
from stillroom.ui.outputs import output_widget
from stillroom.ui.session import Session
from stillroom.ui.widgets import (
    Choice,
    Page,
    add,
    button,
    column,
    empty_state,
    finding_rows,
    label,
    notice,
    panel,
    row,
)


class ModelView(QStackedWidget):
    def __init__(self, session: Session, runs: Runs) -> None:
        super().__init__()
        self._session, self.page = session, Page()
        self.model: Model | None = None
        self._start = button("Build a Model", runs.propose, "primary")
        self.addWidget(
            empty_state(
                "model",
                "No model yet",
                "When an analysis finishes, its model appears here, ready to score new files.",
                self._start,
            )
        )
        self.addWidget(self.page)
        session.run_chosen.connect(self._refresh)
        session.happened.connect(self._on_event)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved) and isinstance(event.record, Model | Dataset):
            self._refresh()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.project
        models = project.models.of(self._session.run_id) or project.models.all()[-1:]
        self._start.setEnabled(bool(self._session.dataset_id))
        self.setCurrentIndex(bool(models))
        if models and self.isVisible():
            self._show(models[-1])

    def _show(self, model: Model) -> None:
        project, result = self._session.project, model.result
        self.model, run, visit = model, project.runs[model.run], project.visits[model.visit]
        measure = MEASURES[run.framing.measure]
        score = button(
            "Score a File…", lambda: choose_files(self, "Score a File", lambda paths: self.score(paths[0])), "primary"
        )
        about = label(f"Predicts “{run.framing.target}” from “{run.framing.table}”", "muted")
        heading = row(column(about, label(result.headline, "title"), gap=2))
        if len(siblings := project.models.of(run.id)) > 1:
            choice = Choice("Model", {other.id: other.name for other in siblings}, model.id)
            choice.activated.connect(lambda: self._show(project.models[choice.value()]))
            add(heading, choice)
        add(heading, *marking_buttons(self._session, self, model), score)
        self.page.show_only(heading)
        if run.framing.goal:
            add(self.page.box, label(f"Your goal: {run.framing.goal}", "muted"))
        if self._session.workspace.analyses.is_out_of_date(run):
            add(self.page.box, notice("Out of date: the table has changed since this model learned from it."))
        tiles = {
            measure.name: measure.shown(result.score),
            "95% interval": " to ".join(map(measure.shown, result.interval)),
            "Naive guess": measure.shown(result.baseline),
            "Test rows": f"{result.test_rows:,}",
        }
        add(
            self.page.box,
            row(
                *(
                    panel(column(label(n, "small"), label(v, "lead", wrap=False), gap=2, margin=12), "card")
                    for n, v in tiles.items()
                )
            ),
        )
        add(
            self.page.box,
            *finding_rows([*visit.findings, *(remark for remark in visit.remarks if remark.tone == "warning")]),
        )
        charts = [output for cell in reversed(project.cells.of(visit.id)) for output in cell.outputs if output.chart]
        add(self.page.box, *(panel(column(output_widget(output), margin=12), "card") for output in charts))

    def score(self, path: Path) -> None:
        session, model = self._session, self.model
        assert model

        async def into_a_table() -> None:
            scored = await session.workspace.analyses.score(model, path)
            dataset = await session.jobs.on_thread(
                lambda progress: session.workspace.imports.add_rows(
                    scored.rows,
                    f"{path.stem} scored",
                    progress,
                    [f"version {session.project.runs[model.run].framing.version}"],
                )
            )
            session.show_table(dataset.id)
            if scored.notes:
                session.jobs.failed.emit(f"{path.name}: {' '.join(scored.notes)}")

        session.jobs.start(into_a_table(), f"Scoring {path.name}")
