"""Commands on the project as a whole: export and run."""

from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.opening import opened, wait_for
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, print_json, say


def export(
    project: ProjectFile,
    out: Annotated[Path, typer.Argument(help="A .pdf, .docx, .html, .xlsx, .pptx or .ipynb file.")],
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, read_only=True, model=model) as workspace:
        files = list(map(str, workspace.reports.export(out)))
    if json:
        print_json({"files": files})
    else:
        say("\n".join(f"Wrote {file}." for file in files))


def run(project: ProjectFile, job: str, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    with opened(project, model=model) as workspace:
        ran = wait_for(workspace, lambda: workspace.schedules.run(workspace.schedules.named(job)))
    if json:
        print_json(ran.model_dump())
    else:
        say("\n".join([f"{ran.status.capitalize()}. {ran.message}", *ran.files]))
    raise typer.Exit(ran.status == "failed")
