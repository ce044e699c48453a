"""What every command shares: its options, progress, and printing."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from stillroom.core.digits import text_for_reading, without_noise
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress

ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="A .stillroom file.")]
Json = Annotated[bool, typer.Option("--json", help="Print one line of JSON.")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Show no progress.")]
ModelName = Annotated[str | None, typer.Option("--model", help="The language model: a name, a GGUF file or none.")]
WIDTH_OF_A_FILE = 10_000
CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "�")


def say(text: str = "", aside: bool = False, end: str = "\n") -> None:
    """Print, on standard error if `aside`. Text from a file cannot move the cursor or recolour the terminal."""
    print(text.translate(CONTROLS), file=sys.stderr if aside else sys.stdout, end=end, flush=True)


def json_lines(key: str) -> Iterator[dict[str, Any]]:
    """Read a JSON object from each line of standard input. Each must have the key."""
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            if line.strip():
                item = json.loads(line)
                yield item | {key: item[key]}
        except (ValueError, KeyError, TypeError) as error:
            raise BadInput(f'Line {number} of the input is not like {{"{key}": "..."}}.') from error


def print_json(value: Any) -> None:
    print(json.dumps(without_noise(value), default=lambda item: item.isoformat()), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    cells = [[text_for_reading(value).translate(CONTROLS) for value in row] for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [" ".join(f" {cell:<{width}} " for cell, width in zip(row, widths, strict=True)) for row in cells]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH_OF_A_FILE
    # Most answers are small and plain, and need not wait for Rich to be imported.
    if all(line.isascii() and line.isprintable() and len(line) <= room for line in lines):
        rule = "─" if (sys.stdout.encoding or "").lower().startswith("utf") else "-"
        print(lines[0], rule * len(lines[0]), *lines[1:], sep="\n", flush=True)
    else:
        _print_folded(cells, room)


def _print_folded(cells: list[list[str]], room: int) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="")
    for column in cells[0]:
        table.add_column(Text(column), overflow="fold")
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    Console(width=room).print(table)


@contextmanager
def showing_progress(quiet: bool) -> Iterator[Progress]:
    if quiet:
        yield Progress()
    elif not sys.stderr.isatty():
        said: set[tuple[str, int]] = set()

        def log(text: str, share: float | None) -> None:
            quarter = int((share or 0) * 4)
            step = (text.split()[0], quarter)
            if step not in said:
                said.add(step)
                say(text + (f" ({share:.0%})" if share else ""), aside=True)

        yield Progress(log)
    else:
        from rich import progress
        from rich.console import Console

        label = progress.TextColumn("{task.description}", markup=False)
        with progress.Progress(label, progress.BarColumn(), console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=None)
            yield Progress(
                lambda text, share: bar.update(task, description=text, completed=share or 0, total=share and 1)
            )
