"""analyze, predict and forecast."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stillroom.cli.gates import Narrator, approver_for, print_report, report_of
from stillroom.cli.opening import opened, wait_for
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, print_json, say, showing_progress
from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.outputs import check_output
from stillroom.core.runs import Run
from stillroom.core.studies import ForecastStudy
from stillroom.core.wording import find_name
from stillroom.modelling.framing import frame
from stillroom.tables.sql import name_sql


def analyze(
    project: ProjectFile,
    target: Annotated[str | None, typer.Option(help="The column to predict.")] = None,
    table: Annotated[str | None, typer.Option(help="Needed if several tables have that column.")] = None,
    problem: Annotated[Literal["binary", "multiclass", "regression"] | None, typer.Option()] = None,
    measure: Annotated[str | None, typer.Option(help="Such as auc, balanced_accuracy or rmse.")] = None,
    split: Annotated[
        Literal["auto", "random", "time", "group"], typer.Option(help="How test rows are chosen.")
    ] = "auto",
    seconds: Annotated[float, typer.Option(min=1, max=86_400, help="The time budget.")] = 60,
    goal: Annotated[str, typer.Option(help="What the model is for, in your own words.")] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Approve every stage as suggested.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on with the last unfinished analysis.")] = False,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    async def begin() -> Run:
        approver = approver_for(workspace.project, yes)
        if resume:
            unfinished = [run for run in workspace.project.runs.all() if run.status != "done"]
            if not unfinished:
                raise BadInput(f"{project.name} has no unfinished analysis to resume.")
            return await workspace.analyses.resume(unfinished[-1], approver)
        if target is None:
            raise BadInput("Name the column to predict with --target, or carry on with --resume.")
        dataset = workspace.dataset(table, having=target)
        version = workspace.project.current(dataset)
        framing = frame(dataset, version, target, problem, measure, split=split, seconds=seconds, goal=goal)
        return await workspace.analyses.start(workspace.chats.open(f"Predict {framing.target}").id, framing, approver)

    with opened(project, model=model) as workspace:
        if not quiet:
            workspace.project.events.listeners.append(Narrator())
        run = wait_for(workspace, begin)
        if run.status == "failed":
            raise StillroomError(run.message)
        if json:
            print_json(report_of(workspace.project, run))
        else:
            print_report(workspace.project, run)


def predict(
    project: ProjectFile,
    file: Annotated[Path, typer.Argument(help="The rows to score.")],
    out: Annotated[Path, typer.Option(help="Where to save them: .csv, .xlsx or .parquet.")],
    reasons: Annotated[bool, typer.Option("--reasons", help="Add the main reasons for each prediction.")] = False,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, model=model) as workspace, showing_progress(quiet) as progress:
        models = workspace.project.models.all()
        if not models:
            raise BadInput(f"{project.name} has no model yet. Build one with analyze.")
        check_output(out, [file, *workspace.tables.source_files()])
        with writing_scratch():
            scored = wait_for(
                workspace,
                lambda: workspace.predictions.score(models[-1], file, progress, as_written=True, reasons=reasons),
            )
        workspace.tables.export(scored.rows, out, progress)
    for note in scored.notes:
        say(note, aside=True)
    if json:
        print_json({"rows": scored.count, "notes": scored.notes})
    else:
        say(f"Scored {scored.count:,} rows into {out}.")


def forecast(
    project: ProjectFile,
    time: Annotated[str, typer.Option(help="The column of dates.")],
    value: Annotated[str, typer.Option(help="The column to forecast.")],
    horizon: Annotated[int, typer.Option(help="How many periods ahead.")],
    out: Annotated[Path, typer.Option(help="Where to save them: .csv, .xlsx or .parquet.")],
    group: Annotated[str | None, typer.Option(help="A column that names each series.")] = None,
    table: Annotated[str | None, typer.Option(help="Needed if several tables have the column.")] = None,
    period: Annotated[
        Literal["hour", "day", "week", "month", "quarter", "year"] | None, typer.Option(help="If not that of the rows.")
    ] = None,
    average: Annotated[
        bool, typer.Option("--average", help="Average the rows of a period, and do not add them.")
    ] = False,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, model=model) as workspace, showing_progress(quiet) as progress:
        dataset = workspace.dataset(table, having=value)
        check_output(out, workspace.tables.source_files())
        meaning = workspace.catalogues.current().table(dataset.name)
        names = [each.name for each in meaning.columns] + [each.name for each in meaning.measures]
        when, what = (find_name(name, names, "column") for name in (time, value))
        made = workspace.studies.forecast(
            ForecastStudy(
                table=dataset.name,
                time=name_sql(when),
                value=name_sql(what),
                group=name_sql(find_name(group, names, "column")) if group else "",
                ahead=horizon,
                unit=period or "",
                how="mean" if average else "sum",
            ),
        )
        outcome = made.reply.outcome
        assert outcome
        if not group:
            outcome = outcome.changed(columns=["group", *outcome.columns], rows=[["", *row] for row in outcome.rows])
        with writing_scratch():
            rows = workspace.questions.written(outcome)
        workspace.tables.export(rows, out, progress)
        if not workspace.project.is_read_only:
            workspace.chats.record(workspace.chats.open().id, f"Forecast {what}", made.reply)
    if json:
        print_json({"method": made.method, "backtest": made.backtest})
    else:
        say(f"{made.reply.text}\n{made.reply.reading}")
