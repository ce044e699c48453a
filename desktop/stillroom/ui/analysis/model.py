"""The Model tab: what a finished model predicts and how well, and scoring a new file with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar, QWidget

from stillroom.core.events import Event, Saved
from stillroom.core.formats import DOCUMENTS
from stillroom.core.measures import MEASURES
from stillroom.core.provenance import Provenance
from stillroom.core.recipes import Recipe
from stillroom.core.runs import Model, charts_by_variable
from stillroom.project.project import SUFFIX
from stillroom.project.records import Dataset
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.analysis.trying import CutChooser, WhatIfPane
from stillroom.ui.files import choose_files
from stillroom.ui.marking import marking_buttons
from stillroom.ui.outputs import SmallTable, chart_card
from stillroom.ui.session import Session
from stillroom.ui.widgets import (
    Choice,
    Page,
    add,
    button,
    clear,
    column,
    empty_state,
    finding_rows,
    having,
    label,
    notice,
    panel,
    row,
)

NOT_TABLES = (*DOCUMENTS, SUFFIX, ".age", ".gguf")


class ModelView(QStackedWidget):
    def __init__(self, session: Session, runs: Runs) -> None:
        super().__init__()
        self._session = session
        self.page = Page()
        self.model: Model | None = None
        self._section = ""
        self._with_reasons = False
        self.setAcceptDrops(True)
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
            self._show(next((model for model in models if self.model and model.id == self.model.id), models[-1]))

    def _show(self, model: Model) -> None:
        project = self._session.project
        result = model.result
        self.model = model
        run = project.runs[model.run]
        measure = MEASURES[run.framing.measure]
        score = button("Score a File…", self._choose_file, "primary", hint="Or drop a file on this page")
        self.reasons = having(QCheckBox("With reasons"), checked=self._with_reasons)
        self.reasons.toggled.connect(lambda checked: setattr(self, "_with_reasons", checked))
        about = label(f"Predicts “{run.framing.target}” from “{run.framing.table}”", "muted")
        heading = row(column(about, label(result.headline, "title"), gap=2))
        if len(siblings := project.models.of(run.id)) > 1:
            choice = Choice("Model", {other.id: other.name for other in siblings}, model.id)
            choice.activated.connect(lambda: self._show(project.models[choice.value()]))
            add(heading, choice)
        add(heading, *marking_buttons(self._session, self, model), column(score, self.reasons, gap=4))
        self.page.show_only(heading)
        if run.framing.goal:
            add(self.page.box, label(f"Your goal: {run.framing.goal}", "muted"))
        if run.is_outline:
            add(self.page.box, label("A coarser copy of the sender’s model. The score is the copy’s own.", "muted"))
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
        sections: dict[str, Callable[[], QWidget]] = {
            "Findings": partial(self._findings, model),
            "Accuracy": lambda: self._charts(model, "evaluation"),
            "Columns": lambda: self._charts(model, "reliance", "directions"),
            "What If": lambda: WhatIfPane(self._session, model),
            **({"Cut": lambda: CutChooser(self._session, model)} if run.framing.problem == "binary" else {}),
            "Compare": partial(self._comparison, model),
        }
        if run.is_outline:  # The counts behind each cut are those of the full model.
            sections.pop("Cut", None)
        if not project.has_rows(project.version_behind(model)):
            del sections["What If"]
        self.sections = having(QTabBar(), expanding=False, drawBase=False, accessibleName="Section")
        content = column()

        def show_section(number: int) -> None:
            self._section = self.sections.tabText(number)
            clear(content)
            add(content, sections[self._section]())

        for title in sections:
            self.sections.addTab(title)
        self.sections.setCurrentIndex(list(sections).index(self._section) if self._section in sections else 0)
        self.sections.currentChanged.connect(show_section)
        add(self.page.box, self.sections, content)
        show_section(self.sections.currentIndex())

    def _findings(self, model: Model) -> QWidget:
        project = self._session.project
        visit = project.visits[model.visit]
        findings = finding_rows([*visit.findings, *(remark for remark in visit.remarks if remark.tone == "warning")])
        return panel(column(*findings, gap=12))

    def _charts(self, model: Model, *variables: str) -> QWidget:
        made = charts_by_variable(self._session.project.cells.of(model.visit))
        return panel(column(*(chart_card(chart) for name in variables for chart in made[name]), gap=12))

    def _comparison(self, model: Model) -> QWidget:
        project = self._session.project
        models = []
        for other in project.models.all():
            framing = project.runs[other.run].framing
            result = other.result
            measure = MEASURES[framing.measure]
            interval = " to ".join(map(measure.shown, result.interval))
            models.append(
                (
                    other.name,
                    framing.table,
                    len(other.columns),
                    f"{measure.name} {measure.shown(result.score)}",
                    interval,
                )
            )
        search = project.visits_behind(model)["modelling"]
        return panel(
            column(
                label("This project’s models, each on its own test rows", "strong"),
                SmallTable("Models", ["Model", "Table", "Columns", "Score", "95% interval"], models, most_rows=8),
                *([chart_card(search.key_chart)] if search.key_chart else []),
                gap=12,
            )
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """One table is scored. Anything else goes on to the window, which adds it."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        is_table = len(paths) == 1 and paths[0].is_file() and paths[0].suffix.lower() not in NOT_TABLES
        event.setAccepted(is_table and self.currentWidget() is self.page)

    def dropEvent(self, event: QDropEvent) -> None:
        self.score(Path(event.mimeData().urls()[0].toLocalFile()))

    def _choose_file(self) -> None:
        choose_files(self, "Score a File", lambda paths: self.score(paths[0]))

    def score(self, path: Path) -> None:
        session = self._session
        model = self.model
        assert model

        async def into_a_table() -> None:
            predictions = await session.feature(lambda workspace: workspace.predictions)
            scored = await predictions.score(model, path, reasons=self._with_reasons)
            dataset = await session.jobs.on_thread(
                lambda progress: session.workspace.imports.add_rows(
                    scored.rows,
                    f"{path.stem} scored",
                    progress,
                    Provenance.of_whole([session.project.runs[model.run].framing.version]),
                    Recipe(is_final=True),
                )
            )
            session.show_table(dataset.id)
            if scored.notes:
                session.jobs.failed.emit(f"{path.name}: {' '.join(scored.notes)}")

        session.jobs.start(into_a_table(), f"Scoring {path.name}")
