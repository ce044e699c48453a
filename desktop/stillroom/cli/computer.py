"""models and doctor: commands about this computer, not about a project."""

from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.terminal import Json, ModelName, Quiet, print_json, print_table, say, showing_progress
from stillroom.core.diagnostics import write_diagnostics

models = typer.Typer(help="List, install and add models.", no_args_is_help=True)


@models.command("list")
def list_models(json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    """List the catalogue, best first."""
    from stillroom.inference.catalogue import catalogue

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
    from stillroom.inference.catalogue import ENCODER_ROLES, LANGUAGE, find_entry
    from stillroom.inference.install import install, install_best

    roles = [*ENCODER_ROLES, LANGUAGE]
    named = {name: find_entry(name) for name in names or [] if name not in roles}
    with showing_progress(quiet) as progress:
        done = [(install(named[n], progress), []) if n in named else install_best(n, progress) for n in names or roles]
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
    from stillroom.inference.install import add_from

    add_from(source)
    list_models(json)


def doctor(
    diagnostics: Annotated[
        Path | None, typer.Option(help="Also save a file for a help desk, with none of your data.")
    ] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    """Try the window, the kernel, its confinement and each installed model."""
    import asyncio

    from stillroom.core.settings import load_settings
    from stillroom.upkeep.doctor import run_checks

    if diagnostics:
        write_diagnostics(diagnostics)
    checks = asyncio.run(run_checks(load_settings(model=model)))
    # Stillroom works without confinement, so that is reported apart.
    ok = all(check.ok for check in checks if check.name != "confinement")
    if json:
        confined = any(check.ok for check in checks if check.name == "confinement")
        print_json({"ok": ok, "confined": confined, "checks": [check.model_dump() for check in checks]})
    else:
        print_table(["Check", "Result", "Detail"], [(c.name, "ok" if c.ok else "FAILED", c.detail) for c in checks])
    raise typer.Exit(0 if ok else 1)
