"""The commands, and how their errors become exit codes. Only the module of the command that is run is imported."""

import io
import sys
from collections.abc import Collection
from importlib import import_module
from typing import NamedTuple

import typer

from stillroom.cli.terminal import say
from stillroom.core.diagnostics import note_unexpected
from stillroom.core.errors import BadInput, StillroomError


class Command(NamedTuple):
    module: str
    name_there: str
    help: str
    epilog_there: str = ""
    """The name of the text that ends its help."""


COMMANDS = {
    "add": Command("tables", "add", "Add tables and documents to a project, which is made if need be."),
    "replace": Command("refreshing", "replace", "Take next month's file, and refresh all that was made from the old."),
    "refresh": Command("refreshing", "refresh", "Bring every table and tile that is out of date up to date."),
    "list": Command("tables", "list_", "List what a project holds."),
    "show": Command("tables", "show", "Show a table's first rows, or all of them with --json; or a document's text."),
    "search": Command("tables", "search", "Find passages in the documents, best first."),
    "ask": Command("asking", "ask", "Ask in plain English."),
    "query": Command("querying", "query", "Run one line of the query notation."),
    "stats": Command("statistics", "stats", "Run an analysis of the Statistics menu.", "ANALYSES"),
    "analyze": Command("analysis", "analyze", "Build a prediction model in five stages."),
    "predict": Command("analysis", "predict", "Score new rows with the latest model."),
    "forecast": Command("analysis", "forecast", "Forecast a column, with 80% intervals."),
    "remove": Command(
        "sharing", "remove", "Remove a table or a document, and all that was copied from it. This cannot be undone."
    ),
    "export": Command("project", "export", "Write the report."),
    "check": Command("checking", "check", "Check that the file is whole."),
    "run": Command("project", "run", "Run a saved job once."),
    "share": Command("sharing", "share", "Write a copy to give away. It is encrypted if STILLROOM_PASSPHRASE is set."),
    "unlock": Command("sharing", "unlock", "Decrypt a shared copy with STILLROOM_PASSPHRASE."),
    "doctor": Command("doctor", "doctor", "Try the window, the kernel, its confinement and each installed model."),
    "models": Command("models", "models", "List, install and add models."),
}


def build_app(wanted: Collection[str]) -> typer.Typer:
    """An app that can run the wanted commands. The others are only listed, for the help and for misspellings."""
    app = typer.Typer(
        help="Stillroom, an offline data analyst. With no command, `stillroom [FILE...]` opens the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, command in COMMANDS.items():
        if name not in wanted:
            app.command(name, help=command.help)(lambda: None)
            continue
        module = import_module(f"stillroom.cli.{command.module}")
        found = getattr(module, command.name_there)
        if isinstance(found, typer.Typer):
            app.add_typer(found, name=name, help=command.help)
        else:
            epilog = getattr(module, command.epilog_there) if command.epilog_there else None
            app.command(name, help=command.help, epilog=epilog)(found)
    return app


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        words = [argument for argument in arguments if not argument.startswith("-")]
        app = build_app(wanted=words[:1])
        app(arguments, prog_name="stillroom")
    except StillroomError as error:
        say(str(error), aside=True)
        return 2 if isinstance(error, BadInput) else 1
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        say(f"That could not be done: {error.strerror or error}{where}.", aside=True)
        return 2 if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError) else 1
    except SystemExit as done:
        return int(done.code or 0)
    except Exception as error:
        say(f"{note_unexpected(error)} For a help desk, run: stillroom doctor --diagnostics FILE", aside=True)
        return 1
    return 0
