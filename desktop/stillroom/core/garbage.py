"""Python's search for garbage stops every thread. Through a few large libraries' objects, it takes 150 ms."""

import atexit
import gc
import sys
from typing import Any

A_LIBRARY = 20
"""So many new modules."""


def collect_garbage_seldom() -> None:
    """What is alive after a library has loaded is never searched. That happens only so many times."""
    modules = 0

    def set_libraries_aside(phase: str, _: Any) -> None:
        nonlocal modules
        if phase == "start" and len(sys.modules) > modules + A_LIBRARY:
            modules = len(sys.modules)
            gc.freeze()

    gc.set_threshold(50_000)
    gc.callbacks.append(set_libraries_aside)
    atexit.register(gc.freeze)
