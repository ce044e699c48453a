"""The `stillroom` command: a named command runs in the terminal, and anything else opens the window."""

import atexit
import os
import runpy
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from stillroom.core.children import AS_CHILD
from stillroom.core.garbage import collect_garbage_seldom, reuse_large_blocks
from stillroom.ui import has_display


def main() -> None:
    collect_garbage_seldom()
    reuse_large_blocks()
    # Pydantic would read the records of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # OpenBLAS's threads would spin for 0.1 s as numpy loads, on a core that there is other work for.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    arguments = sys.argv[1:]
    if arguments[:1] == [AS_CHILD]:
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__")
        return
    # A first word that names no file is taken for a command, so that a misspelled one gets an error.
    if arguments and not _is_file(arguments[0]):
        _run_command(arguments)
    if not has_display():
        print("There is no display to open the window on. For the commands, see: stillroom --help", file=sys.stderr)
        sys.exit(2)
    from stillroom.ui.app import run_window

    sys.exit(run_window([Path(argument) for argument in arguments]))


def _run_command(arguments: list[str]) -> NoReturn:
    """Run it, and leave without taking each library apart, which would make the analyst wait for nothing."""
    code: int | None = None

    @atexit.register  # It is registered before the libraries' own, so it runs after them.
    def leave() -> None:
        with suppress(OSError, ValueError, AttributeError):  # Python itself reports a stream that fails.
            sys.stdout.flush()
            sys.stderr.flush()
            if code is not None:
                os._exit(code)

    from stillroom.cli.app import run

    code = run(arguments)
    sys.exit(code)


def _is_file(word: str) -> bool:
    if not Path(word).exists():
        return not word.startswith("-") and bool(Path(word).suffix)
    from stillroom.cli.app import COMMANDS

    return word not in COMMANDS


if __name__ == "__main__":
    main()
