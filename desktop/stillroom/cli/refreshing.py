"""replace and refresh."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stillroom.cli.opening import opened
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, print_json, say, showing_progress
from stillroom.core.errors import BadInput
from stillroom.core.recipes import Refresh
from stillroom.core.wording import counted
from stillroom.routines.refreshing import HasRepeats, HasSameDates, LacksSheets


def replace(
    project: ProjectFile,
    file: Annotated[Path, typer.Argument(help="The later file.")],
    table: Annotated[str | None, typer.Option(help="A table of the old file, where its columns do not tell.")] = None,
    append: Annotated[bool, typer.Option("--append", help="Keep the old rows, and put the file's below them.")] = False,
    repeats: Annotated[
        Literal["ask", "skip", "keep"], typer.Option(help="For --append: what to do with rows that are already there.")
    ] = "ask",
    same_dates: Annotated[
        Literal["ask", "replace", "keep"],
        typer.Option(help="For --append: what to do with the old rows of the file's dates, if it may correct them."),
    ] = "ask",
    partial: Annotated[bool, typer.Option("--partial", help="Go on although a sheet is missing.")] = False,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    if (repeats, same_dates) != ("ask", "ask") and not append:
        raise BadInput("--repeats and --same-dates go with --append.")
    with opened(project, model=model) as workspace, showing_progress(quiet) as progress:
        try:
            done = workspace.refreshing.replace(file, table, append, repeats, partial, progress, same_dates)
        except HasSameDates as error:
            raise BadInput(
                f"{error} Add --same-dates replace to put the file's rows in place of the old rows of those dates, "
                "or --same-dates keep to keep both."
            ) from error
        except HasRepeats as error:
            raise BadInput(f"{error} Add --repeats skip to leave those out, or --repeats keep to add all.") from error
        except LacksSheets as error:
            raise BadInput(f"{error} Add --partial to go on without it.") from error
    _print(done, json)


def refresh(project: ProjectFile, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    with opened(project, model=model) as workspace, showing_progress(quiet) as progress:
        done = workspace.refreshing.refresh(progress)
    _print(done, json)


def _print(done: Refresh, json: bool) -> None:
    for line in (*done.notes, *(failure.sentence for failure in done.failed)):
        say(line, aside=True)
    if json:
        print_json(done.model_dump())
        return
    for table in done.tables:
        say(f"{table.name} now has {counted(table.rows, 'row')}.")
    for name in done.refreshed:
        say(f"Refreshed {name}.")
    if not (done.tables or done.refreshed or done.failed):
        say("Everything is up to date.")
