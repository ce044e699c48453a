"""What a report says of a model, and its closing: sources, method, limits and approvals."""

from typing import Any

from stillroom.core.catalogue import Format
from stillroom.core.facts import CheckFacts, PrepareFacts
from stillroom.core.measures import MEASURES
from stillroom.core.pages import Block, Grid
from stillroom.core.provenance import Provenance
from stillroom.core.runs import STAGE_NAMES, Model, charts_by_variable
from stillroom.core.wording import counted, quoted
from stillroom.project.project import Project


def model_title(project: Project, model: Model) -> str:
    return f"Predicting {project.runs[model.run].framing.target}"


def model_block(project: Project, model: Model) -> Block:
    run = project.runs[model.run]
    visits = project.visits_behind(model)
    points = [f"Goal: {run.framing.goal}"] if run.framing.goal else []
    points += [finding.text for finding in visits["evaluation"].findings]
    points += [visits["exploration"].summary, *(finding.text for finding in visits["exploration"].findings[:2])]
    made = charts_by_variable(project.cells.of(model.visit))
    reliance = [list(pair) for pair in project.visits[model.visit].facts_as(CheckFacts).reliance.items()]
    return Block(
        model_title(project, model),
        text=model.result.headline,
        points=points,
        charts=[*made["reliance"], *made["evaluation"][:2]],
        grids=[Grid([["Column", "Reliance"]], reliance, [Format(), Format(style="fraction")], labels=1)],
    )


def closing_of(project: Project, read: Provenance, models: list[Model], readings: list[str]) -> list[Block]:
    """`read` is all that the tiles were made from, and `readings` say how those that are not models were."""
    blocks = [_sources(project, read), *_method(project, models, readings)]
    return [block for block in blocks if block.points or any(grid.rows for grid in block.grids)]


def _table(title: str, headings: list[str], rows: list[list[Any]]) -> Block:
    return Block(title, grids=[Grid([headings], rows, [Format()] * len(headings), labels=1)])


def _sources(project: Project, read: Provenance) -> Block:
    rows = []
    for version in (project.versions[id] for id in read.versions):
        receipt = project.sources[version.source].receipt
        steps = "; ".join(step.title() for step in version.steps) or "None"
        rows.append([receipt.file_name, counted(version.rows, "row"), steps, receipt.sha256[:12]])
    for document in (project.documents[id] for id in project.documents.ids() if id in read.documents):
        rows.append([document.name, counted(document.pages, "page"), "", document.sha256[:12]])
    return _table("Sources", ["File", "Size", "Preparation", "SHA-256 begins"], rows)


def _method(project: Project, models: list[Model], readings: list[str]) -> list[Block]:
    method = list(readings)
    limits = []
    tried = []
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
        tried += [
            [lead + experiment.name, experiment.score, experiment.weight, experiment.settings]
            for experiment in project.experiments.of(visits["modelling"].id)
        ]
    return [
        Block("Method", points=method),
        Block("Limits", points=limits),
        _table("Experiments", ["Model", "Score", "Weight", "Settings"], tried),
        _table("Approvals", ["Stage", "Decision", "By", "When (UTC)"], approvals),
    ]
