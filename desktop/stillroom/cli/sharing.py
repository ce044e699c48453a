"""Commands that take things out of a project: remove, share and unlock."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.opening import opened, wait_for
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, print_json, say, showing_progress
from stillroom.core.errors import BadInput
from stillroom.core.wording import find_name, named, quoted
from stillroom.sharing import locking
from stillroom.sharing.choices import Sharing, Treatment, removed_columns

PASSPHRASE = "STILLROOM_PASSPHRASE"


def remove(
    project: ProjectFile,
    name: Annotated[str, typer.Argument(help="A table or a document.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask, even if other tables go with it.")] = False,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, model=model) as workspace:
        item = workspace.project.item(name)
        removal = workspace.plan_removal(item)
        names = removal.names
        others = [table.name for table in removal.tables if table != item]
        can_ask = sys.stdin.isatty() and not json
        if others and not (yes or can_ask):
            raise BadInput(
                f"{named(others)} {'was' if len(others) == 1 else 'were'} made from {quoted(item.name)}, and would go "
                "too. Nothing was removed. To remove them all, add --yes."
            )
        say("\n".join(["This goes:", *removal.consequences(), *removal.warnings()]), aside=True)
        if can_ask and not yes:
            typer.confirm("Remove it for good?", abort=True, err=True)
        wait_for(workspace, lambda: workspace.remove(removal))
    if json:
        print_json({"removed": names})
    else:
        say(f"Removed {', '.join(names)}.")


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
    choice = Sharing(passphrase=os.environ.get(PASSPHRASE, ""))
    for part in without or []:
        setattr(choice, find_name(part, ["chats", "documents", "rows"], "part"), False)
    with opened(project, model=model) as workspace, showing_progress(quiet) as progress:
        shelves = workspace.project
        columns = {
            f"{dataset.name}.{name}": (dataset.name, name)
            for dataset in shelves.datasets.all()
            for name in shelves.current(dataset).names + removed_columns(shelves, dataset)
        }
        treatments: dict[Treatment, list[str] | None] = {"pseudonymise": pseudonymise, "drop": drop}
        for treatment, names in treatments.items():
            for name in names or []:
                table, column = columns[find_name(name, list(columns), "column")]
                choice.columns.setdefault(table, {})[column] = treatment
        path, manifest = workspace.sharing.share(out, choice, progress)
    for heading, lines in manifest.sections().items():
        say("\n  ".join([f"{heading}:", *lines]), aside=True)
    if json:
        print_json({"files": [str(path)]} | asdict(manifest))
    else:
        say(f"Wrote {path}.")


def unlock(file: Path, out: Path, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    if not os.environ.get(PASSPHRASE):
        raise BadInput(f"Put the passphrase in {PASSPHRASE}.")
    locking.unlock(file, os.environ[PASSPHRASE], out)
    if json:
        print_json({"files": [str(out)]})
    else:
        say(f"Wrote {out}.")
