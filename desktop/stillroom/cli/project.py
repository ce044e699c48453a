"""Commands on the project as a whole: remove, export, check, share and unlock."""

import os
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
    showing_progress,
    wait_for,
)
from stillroom.core.errors import BadInput

PASSPHRASE = "STILLROOM_PASSPHRASE"


def remove(
    project: ProjectFile,
    name: Annotated[str, typer.Argument(help="A table or a document.")],
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Remove a table or a document, and all that was copied from it. This cannot be undone."""
    import sys

    from stillroom.project.removal import Removal

    with opened(project, model=model) as workspace:
        removal = Removal.of(workspace.project, workspace.item(name))
        names = removal.names
        say("\n".join(["This goes:", *removal.consequences(), *removal.warnings()]), aside=True)
        if sys.stdin.isatty() and not json:
            typer.confirm("Remove it for good?", abort=True, err=True)
        wait_for(workspace, lambda: workspace.remove(removal))
    print_json({"removed": names}) if json else say(f"Removed {', '.join(names)}.")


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
    from stillroom.project.opening import Damaged
    from stillroom.workspace import checking

    for line in integrity.recover(project, recover) if recover else []:
        say(f"Lost: {line}", aside=True)
    try:
        with opened(recover or project, read_only=True, model=model) as workspace:
            checked = wait_for(workspace, lambda: checking.check(workspace, rerun))
    except Damaged as error:
        checked = checking.Checked(intact=False, faults=[str(error)])
    print_json(checked.model_dump()) if json else say(
        "\n".join(checked.lines() + (["To do so, add --recover NEW.stillroom."] if not checked.intact else []))
    )
    raise typer.Exit(0 if checked.intact else 1)


def share(
    project: ProjectFile,
    out: Path,
    without: Annotated[list[str] | None, typer.Option(help="chats, documents or rows.")] = None,
    drop: Annotated[list[str] | None, typer.Option(help="A column, as TABLE.COLUMN.")] = None,
    pseudonymise: Annotated[list[str] | None, typer.Option(help="A column, as TABLE.COLUMN.")] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Write a copy to give away. It is encrypted if STILLROOM_PASSPHRASE is set."""
    from stillroom.core.wording import find_name
    from stillroom.workspace import sharing

    choice = sharing.Sharing(passphrase=os.environ.get(PASSPHRASE, ""))
    for part in without or []:
        setattr(choice, find_name(part, ["chats", "documents", "rows"], "part"), False)
    with opened(project, model=model) as workspace, showing_progress(quiet) as progress:
        columns = {
            f"{d.name}.{name}": (d.name, name)
            for d in workspace.project.datasets.all()
            for name in workspace.project.versions[d.version].names
        }
        for way, names in (("drop", drop), ("pseudonymise", pseudonymise)):
            for table, column in (columns[find_name(name, list(columns), "column")] for name in names or []):
                choice.columns.setdefault(table, {})[column] = way
        say(
            "\n".join(line for lines in sharing.what_goes_along(workspace.project, choice) for line in lines),
            aside=True,
        )
        path = sharing.share(workspace, out, choice, progress)
    print_json({"files": [str(path)]}) if json else say(f"Wrote {path}.")


def unlock(file: Path, out: Path, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    """Decrypt a shared copy with STILLROOM_PASSPHRASE."""
    from stillroom.workspace import sharing

    if not os.environ.get(PASSPHRASE):
        raise BadInput(f"Put the passphrase in {PASSPHRASE}.")
    sharing.unlock(file, os.environ[PASSPHRASE], out)
    print_json({"files": [str(out)]}) if json else say(f"Wrote {out}.")


def run(project: ProjectFile, job: str, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    """Run a saved job once."""
    with opened(project, model=model) as workspace:
        ran = wait_for(workspace, lambda: workspace.schedules.run(workspace.schedules.named(job)))
    print_json(ran.model_dump()) if json else say("\n".join([f"{ran.status.capitalize()}. {ran.message}", *ran.files]))
    raise typer.Exit(ran.status == "failed")
