"""doctor."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from stillroom.cli.terminal import Json, ModelName, Quiet, print_json, print_table
from stillroom.core.diagnostics import write_diagnostics
from stillroom.core.settings import load_settings
from stillroom.upkeep.doctor import run_checks


def doctor(
    diagnostics: Annotated[
        Path | None, typer.Option(help="Also save a file for a help desk, with none of your data.")
    ] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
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
