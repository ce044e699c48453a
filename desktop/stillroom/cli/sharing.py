"""Commands that take things out of a project: remove, share and unlock."""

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
