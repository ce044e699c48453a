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


def reuse_large_blocks() -> None:
    """Linux's allocator hands each large block back to the system, and pays for every page when it next needs one.

    It stops doing so for blocks up to the size of the largest that it has seen freed. This one is never touched.
    """
    bytes(30 << 20)
