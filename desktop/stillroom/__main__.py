"""The `stillroom` command: a named command runs in the terminal, and anything else opens the window."""

import runpy
import sys
from pathlib import Path

from stillroom.core.children import AS_CHILD
from stillroom.core.garbage import collect_garbage_seldom
from stillroom.ui import has_display


def main() -> None:
    collect_garbage_seldom()
    arguments = sys.argv[1:]
    if arguments[:1] == [AS_CHILD]:
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__")
        return
    # A first word that names no file is taken for a command, so that a misspelled one gets an error.
    if arguments and not _is_file(arguments[0]):
        from stillroom.cli.app import run

        sys.exit(run(arguments))
    if not has_display():
        print("There is no display to open the window on. For the commands, see: stillroom --help", file=sys.stderr)
        sys.exit(2)
    from stillroom.ui.app import run_window

    sys.exit(run_window([Path(argument) for argument in arguments]))


def _is_file(word: str) -> bool:
    if not Path(word).exists():
        return not word.startswith("-") and bool(Path(word).suffix)
    from stillroom.cli.app import COMMANDS

    return word not in COMMANDS


if __name__ == "__main__":
    main()
