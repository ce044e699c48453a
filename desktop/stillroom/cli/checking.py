"""check."""

from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.opening import opened, wait_for
from stillroom.cli.terminal import Json, ModelName, ProjectFile, Quiet, print_json, say
from stillroom.project import integrity
from stillroom.project.damage import Damaged, NotWhole
from stillroom.upkeep import checking


def check(
    project: ProjectFile,
    rerun: Annotated[bool, typer.Option("--rerun", help="Run its cells again and compare the figures.")] = False,
    recover: Annotated[Path | None, typer.Option(help="Copy what can be read into this new project.")] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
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
