"""What a shared copy holds of an analysis whose table does not travel whole.

Every record is made afresh from fields that are proven safe, so a field that is added later stays behind.
"""

from dataclasses import dataclass, field

from stillroom.core.errors import StillroomError
from stillroom.core.facts import CheckFacts, ExploreFacts, PrepareFacts
from stillroom.core.provenance import FEWEST
from stillroom.core.runs import (
    SHAREABLE,
    Answer,
    Approval,
    Cell,
    Experiment,
    Finding,
    Framing,
    Model,
    Move,
    Output,
    Run,
    Shareable,
    Variable,
    Visit,
)
from stillroom.core.wording import counted, named
from stillroom.project.project import Project
from stillroom.stages.exploration import strongest_in_words

CHART_TITLES = {
    "evaluation": "Score it on the test rows",
    "reliance": "See which columns it relies on",
    "directions": "See which way they act",
}


class Withheld(StillroomError):
    """The analysis cannot travel. The reason is for the sender alone, as it may name a hidden column."""


@dataclass
class Outline:
    """Records keep their ids. The only blobs that they name are the models'."""

    run: Run
    visits: list[Visit] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    experiments: list[Experiment] = field(default_factory=list)
    approvals: list[Approval] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)


def outline_of(project: Project, run: Run, hidden: set[str]) -> Outline:
    """The run with those of its models that can travel, each as its coarser copy. With none, it raises Withheld."""
    outline = Outline(_run(run))
    reason = "It has no finished model. Resume the analysis, or share the table whole."
    for model in project.models.of(run.id):
        try:
            shareable = _proven(model, hidden)
        except Withheld as error:
            reason = str(error)
        else:
            _take(outline, project, model, shareable)
    if not outline.models:
        raise Withheld(reason)
    return outline


def _proven(model: Model, hidden: set[str]) -> Shareable:
    shareable = model.shareable
    if not shareable or shareable.read.smallest_group < FEWEST:
        raise Withheld(
            model.why_unshareable
            or "It was built by an earlier version of Stillroom, and may hold what it learned about single people. "
            "Build it again, or share the table whole."
        )
    for table in shareable.read.tables:
        if read := sorted(hidden if table.columns is None else hidden.intersection(table.columns)):
            raise Withheld(
                f"It learned from {named(read)}, which the copy does not show. "
                "Build a model that does without, or share the table whole."
            )
    return shareable


def _run(run: Run) -> Run:
    asked = run.framing
    framing = Framing(
        table=asked.table,
        version=asked.version,
        target=asked.target,
        problem=asked.problem,
        measure=asked.measure,
        split=asked.split,
        seconds=asked.seconds,
    )
    return Run(id=run.id, chat=run.chat, framing=framing, status="done", first_visit=run.first_visit, is_outline=True)


def _take(outline: Outline, project: Project, model: Model, shareable: Shareable) -> None:
    """Adds the model, and the visits that led to it."""
    for visit in project.visits_behind(model).values():
        outline.visits.append(_visit(visit, outline.run.framing.target, shareable))
        outline.approvals += [
            Approval(id=given.id, visit=visit.id, answer=Answer(action=given.answer.action), who=given.who, at=given.at)
            for given in project.approvals.of(visit.id)
        ]

    cells = [cell for cell in project.cells.of(model.visit) if cell.author == "stillroom"]
    makers = {variable.name: cell for cell in cells for variable in cell.variables}
    outline.cells += [
        Cell(
            id=makers[name].id,
            visit=model.visit,
            title=title,
            code="",
            outputs=[Output(kind="chart", chart=chart) for chart in shareable.charts[name]],
            variables=[Variable(name=name, type="Chart")],
        )
        for name, title in CHART_TITLES.items()
    ]
    is_the_copy = project.runs[model.run].is_outline
    outline.models.append(
        Model(
            id=model.id,
            run=model.run,
            visit=model.visit,
            name=model.name,
            result=shareable.result,
            columns=shareable.columns,
            blob=model.blob if is_the_copy else makers[SHAREABLE].stored[SHAREABLE],
            recipe="",
            libraries=model.libraries,
            threshold=model.threshold,
            read=shareable.read,
            shareable=shareable,
        )
    )
    outline.run = outline.run.changed(message=shareable.result.headline)


def _visit(visit: Visit, target: str, shareable: Shareable) -> Visit:
    """Says only what holds for the coarser copy, and speaks only of its columns."""
    bare = Visit(id=visit.id, run=visit.run, move=Move(stage=visit.stage), status=visit.status)
    columns = shareable.columns
    match visit.stage:
        case "preprocessing":
            test_rows = counted(shareable.result.test_rows, "row")
            return bare.changed(
                summary=f"{counted(len(columns), 'column')} to learn from. {test_rows} are set aside for the test.",
                findings=[Finding(text=f"It reads {named(columns, 30)}.")],
                facts=PrepareFacts(),
            )
        case "exploration":
            of_all = visit.facts_as(ExploreFacts).strength
            strength = {name: value for name, value in of_all.items() if name in columns}
            return bare.changed(summary=strongest_in_words(target, strength), facts=ExploreFacts(strength=strength))
        case "features":
            return bare.changed(summary=f"Values that fewer than {FEWEST} people or things have are pooled.")
        case "modelling":
            return bare.changed(summary="The sender’s choice of model was fitted again, to the pooled values.")
        case "evaluation":
            return bare.changed(
                summary=shareable.result.headline,
                findings=shareable.findings,
                facts=CheckFacts(reliance=shareable.reliance, threshold=shareable.threshold),
            )
