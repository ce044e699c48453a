"""The commands, and how their errors become exit codes. Each command imports its libraries when it runs."""

import io
import sys

import typer

from stillroom.cli import analysis, asking, computer, project, sharing, tables
from stillroom.cli.terminal import say
from stillroom.core.diagnostics import note_unexpected
from stillroom.core.errors import BadInput, StillroomError

app = typer.Typer(
    help="Stillroom, an offline data analyst. With no command, `stillroom [FILE...]` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    tables.add,
    tables.list_,
    tables.show,
    tables.search,
    asking.ask,
    analysis.analyze,
    analysis.predict,
    analysis.forecast,
    sharing.remove,
    project.export,
    project.check,
    project.run,
    sharing.share,
    sharing.unlock,
    computer.doctor,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(computer.models, name="models")


def command_names() -> list[str]:
    return [str(entry.name) for entry in app.registered_commands] + ["models"]


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="stillroom")
    except StillroomError as error:
        say(str(error), aside=True)
        return 2 if isinstance(error, BadInput) else 1
    except OSError as error:
        say(
            f"That could not be done: {error.strerror or error}{f' ({error.filename})' if error.filename else ''}.",
            aside=True,
        )
        return 2 if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError) else 1
    except SystemExit as done:
        return int(done.code or 0)
    except Exception as error:
        say(f"{note_unexpected(error)} For a help desk, run: stillroom doctor --diagnostics FILE", aside=True)
        return 1
    return 0
