"""models list, models install and models add."""

from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.terminal import Json, ModelName, Quiet, print_json, print_table, say, showing_progress
from stillroom.inference.catalogue import ENCODER_ROLES, LANGUAGE, Entry, catalogue, find_entry
from stillroom.inference.install import add_from, install, install_best

models = typer.Typer(no_args_is_help=True)


@models.command("list")
def list_models(json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    """List the catalogue, best first."""
    entries = catalogue()
    if json:
        fields = {"name", "role", "licence", "gigabytes", "memory_gigabytes"}
        print_json({"models": [entry.model_dump(include=fields) | {"installed": entry.installed} for entry in entries]})
    else:
        rows = [
            (e.name, e.role, e.gigabytes, e.memory_gigabytes or "", e.licence, "yes" if e.installed else "")
            for e in entries
        ]
        print_table(["Name", "Role", "Size, GB", "Memory, GB", "Licence", "Installed"], rows)


@models.command("install")
def install_models(
    names: Annotated[
        list[str] | None, typer.Argument(help="Models or roles. With none, the best for each role.")
    ] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Download models. This needs the internet."""
    roles = [*ENCODER_ROLES, LANGUAGE]
    named = {name: find_entry(name) for name in names or [] if name not in roles}
    done: list[tuple[Entry, list[str]]] = []
    with showing_progress(quiet) as progress:
        for name in names or roles:
            if name in named:
                done.append((install(named[name], progress), []))
            else:
                done.append(install_best(name, progress))
    for entry, passed_over in done:
        for reason in passed_over:
            say(reason, aside=True)
        say(f"The {entry.role} model {entry.name} is installed.", aside=json)
    if json:
        list_models(json=True)


@models.command("add")
def add_models(
    source: Annotated[Path, typer.Argument(help="A GGUF file, or a folder of them.")],
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Copy language models from a drive."""
    add_from(source)
    list_models(json)
