"""Commands on the project as a whole: export, check and run."""

from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.terminal import (
    Json,
    ModelName,
    ProjectFile,
    Quiet,
    opened,
    print_json,
    say,
    wait_for,
)


def export(
    project: ProjectFile,
    out: Annotated[Path, typer.Argument(help="A .pdf, .docx, .html, .xlsx or .ipynb file.")],
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Write the report."""
    with opened(project, read_only=True, model=model) as workspace:
        files = list(map(str, workspace.reports.export(out)))
    print_json({"files": files}) if json else say("\n".join(f"Wrote {file}." for file in files))


def check(
    project: ProjectFile,
    rerun: Annotated[bool, typer.Option("--rerun", help="Run its cells again and compare the figures.")] = False,
    recover: Annotated[Path | None, typer.Option(help="Copy what can be read into this new project.")] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Check that the file is whole."""
    from stillroom.project import integrity
    from stillroom.project.damage import Damaged, NotWhole
    from stillroom.upkeep import checking

    lost = integrity.recover(project, recover) if recover else []
    for line in lost:
        say(f"Lost: {line}", aside=True)
    can_recover = True
    try:
        with opened(recover or project, read_only=True, model=model) as workspace:
            checked = wait_for(workspace, lambda: workspace.checker.check(rerun))
    except NotWhole as error:
        checked = checking.Checked(intact=False, faults=[str(error)])
        can_recover = isinstance(error, Damaged)
    if json:
        print_json(checked.model_dump() | ({"lost": lost} if recover else {}))
    elif checked.intact:
        say("\n".join(([f"Recovered into {recover}."] if recover else []) + checked.lines()))
    else:
        say("\n".join(checked.faults + (["To recover the rest, add --recover NEW.stillroom."] if can_recover else [])))
    raise typer.Exit(0 if checked.intact else 1)


def run(project: ProjectFile, job: str, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    """Run a saved job once."""
    with opened(project, model=model) as workspace:
        ran = wait_for(workspace, lambda: workspace.schedules.run(workspace.schedules.named(job)))
    print_json(ran.model_dump()) if json else say("\n".join([f"{ran.status.capitalize()}. {ran.message}", *ran.files]))
    raise typer.Exit(ran.status == "failed")
