"""What a report says, whatever its format: the findings first, then each in full, then sources, method and limits."""

import io
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from stillroom.core.chart import Chart
from stillroom.core.chats import Message
from stillroom.core.colours import colours
from stillroom.core.facts import PrepareFacts
from stillroom.core.measures import MEASURES
from stillroom.core.runs import STAGE_NAMES, Model, charts_by_variable
from stillroom.core.wording import counted, measured, quoted, shortened
from stillroom.project.project import Project

ROWS_SHOWN, COLUMNS_SHOWN = 15, 7
Item = Message | Model


def _cell_text(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, float):
        return measured(cell)
    return shortened(str(cell), 200)


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Any]]
    count: int = 0

    @property
    def shown(self) -> list[list[str]]:
        """The heading and the first rows, as text."""
        rows = [self.columns, *self.rows[: ROWS_SHOWN if self.count else None]]
        return [[_cell_text(cell) for cell in row[:COLUMNS_SHOWN]] for row in rows]

    @property
    def numeric(self) -> list[bool]:
        return [
            all(isinstance(row[n], int | float | None) for row in self.rows[:ROWS_SHOWN])
            for n in range(len(self.columns[:COLUMNS_SHOWN]))
        ]

    @property
    def note(self) -> str:
        is_cut = self.count > ROWS_SHOWN or len(self.columns) > COLUMNS_SHOWN
        return (
            f"The start of {counted(self.count, 'row')} and {counted(len(self.columns), 'column')}." if is_cut else ""
        )


@dataclass
class Section:
    title: str
    lead: str = ""
    points: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    table: Table | None = None
    small: list[str] = field(default_factory=list)


@dataclass
class Report:
    title: str
    byline: str
    sections: list[Section]


def key_of(item: Item) -> str:
    return f"{'model' if isinstance(item, Model) else 'message'} {item.id}"


def items_of(project: Project) -> list[Item]:
    items: list[Item] = [*project.models.all(), *project.messages.all()]
    return sorted((item for item in items if item.pinned), key=lambda item: item.pinned)


def title_of(project: Project, item: Item) -> str:
    if isinstance(item, Model):
        return item.title or f"Predicting {project.runs[item.run].framing.target}"
    asked = [m.text for m in project.messages.of(item.chat) if m.role == "analyst" and m.id < item.id]
    return item.title or shortened(asked[-1] if asked else item.text, 90)


def finding_of(item: Item) -> str:
    return item.result.headline if isinstance(item, Model) else item.text


def section_of(project: Project, item: Item) -> Section:
    section = _model(project, item) if isinstance(item, Model) else _answer(item)
    section.title = title_of(project, item)
    section.points += [
        f"{note.text} ({note.who}, {note.at[:10]})" for note in project.notes.all() if note.about == key_of(item)
    ]
    if not project.is_current(_versions(project, item)):
        section.small.insert(0, "Out of date: the table has changed since.")
    return section


def build_report(project: Project, items: list[Item], title: str) -> Report:
    sections = [section_of(project, item) for item in items]
    models = [item for item in items if isinstance(item, Model)]
    leads = [(section.title.rstrip(".?"), section.lead.partition("\n")[0]) for section in sections]
    findings = Section("Findings", points=[f"{title}: {lead}" for title, lead in leads if lead[:1] not in "•"])
    closing = [_sources(project, items), *_method(project, models, len(models) < len(items))]
    shown = [
        *([findings] if len(sections) > 1 else []),
        *sections,
        *(s for s in closing if s.points or (s.table and s.table.rows)),
    ]
    return Report(title, f"Made with Stillroom on {date.today()}", shown)


def picture_of(chart: Chart, theme: str = "light") -> tuple[bytes, float]:
    """A PNG, and its height as a share of its width."""
    from matplotlib.figure import Figure

    from stillroom.charts.draw import draw, natural_height

    height = min(natural_height(chart) / 100 + 0.4, 8.5)
    figure = Figure((7, height))
    draw(chart, figure, colours(theme))
    image = io.BytesIO()
    figure.savefig(image, dpi=170)
    return image.getvalue(), height / 7


def _versions(project: Project, item: Item) -> list[int]:
    if isinstance(item, Model):
        return [project.runs[item.run].framing.version]
    return item.reply.outcome.versions if item.reply and item.reply.outcome else []


def _answer(message: Message) -> Section:
    reply = message.reply
    outcome = message.reply and message.reply.outcome
    section = Section("", message.text)
    if outcome:
        section.charts = [outcome.chart] if outcome.chart else []
        is_drawn = outcome.line.startswith(("chart point", "chart histogram"))
        is_told = outcome.line and (is_drawn or (outcome.count < 2 and len(outcome.columns) < 4))
        section.table = Table(outcome.columns, outcome.rows, outcome.count) if outcome.rows and not is_told else None
    if reply:
        section.small = [*(chart.note for chart in section.charts if chart.note), *filter(None, [reply.reading])]
        if reply.status != "answered":
            section.small.append("Stillroom was not sure of this answer.")
        section.small += [
            f"{c.place}: “{c.quote}”" if c.quote not in message.text else c.place
            for c in reply.citations
            if not message.text.startswith("•")
        ]
    return section


def _model(project: Project, model: Model) -> Section:
    run = project.runs[model.run]
    visits = project.visits_behind(model)
    points = [f"Goal: {run.framing.goal}"] if run.framing.goal else []
    points += [finding.text for finding in visits["evaluation"].findings]
    points += [visits["exploration"].summary, *(finding.text for finding in visits["exploration"].findings[:2])]
    made = charts_by_variable(project.cells.of(model.visit))
    charts = [*made["reliance"], *made["evaluation"][:2]]
    return Section("", model.result.headline, points, charts)


def _sources(project: Project, items: list[Item]) -> Section:
    rows = []
    for version in (
        project.versions[id] for id in dict.fromkeys(id for item in items for id in _versions(project, item))
    ):
        receipt = project.sources[version.source].receipt
        steps = "; ".join(step.title() for step in version.steps) or "None"
        rows.append([receipt.file_name, counted(version.rows, "row"), steps, receipt.sha256[:12]])
    cited = {c.document for item in items if isinstance(item, Message) and item.reply for c in item.reply.citations}
    rows += [
        [d.name, counted(d.pages, "page"), "", d.sha256[:12]]
        for d in (project.documents[id] for id in project.documents.ids_named(sorted(cited)))
    ]
    return Section("Sources", table=Table(["File", "Size", "Preparation", "SHA-256 begins"], rows))


def _method(project: Project, models: list[Model], has_answers: bool) -> list[Section]:
    method = []
    limits = []
    approvals = []
    for model in models:
        visits = project.visits_behind(model)
        framing = project.runs[model.run].framing
        lead = f"{quoted(framing.target)}, " if len(models) > 1 else ""
        method += [
            f"{lead}{STAGE_NAMES[stage]}: {visit.summary}"
            for stage, visit in list(visits.items())[:4]
            if stage != "exploration"
        ]
        method += [f.text for f in visits["modelling"].findings[:1]]
        method += [
            f"Left out: {quoted(item.column)} ({item.reason})."
            for item in visits["preprocessing"].facts_as(PrepareFacts).excluded[:8]
        ]
        limits += [
            f.text for visit in visits.values() for f in (*visit.findings, *visit.remarks) if f.tone == "warning"
        ]
        limits += [
            f"The {MEASURES[framing.measure].name} comes from {model.result.test_rows:,} rows that the model "
            "had not seen. It holds only for rows like them, and shows what goes with the outcome, not what "
            "causes it."
        ]
        approvals += [
            [
                lead + STAGE_NAMES[v.stage],
                v.status.capitalize() if a.answer.action != "approve" else "Approved",
                a.who,
                a.at[:16].replace("T", " "),
            ]
            for v in project.visits.of(model.run)
            for a in project.approvals.of(v.id)
        ]
    if has_answers:
        method.append(
            "Each answer was computed from the sources, or quoted from them. The small print under it says how."
        )
    return [
        Section("Method", points=method),
        Section("Limits", points=limits),
        Section("Approvals", table=Table(["Stage", "Decision", "By", "When (UTC)"], approvals)),
    ]
