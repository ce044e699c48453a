"""What Stillroom's child processes have in common."""

import ctypes
import os
import signal
import sys

IS_FROZEN = hasattr(sys, "frozen")
AS_CHILD = "--as-child"
"""An installed app has no Python beside it, so it runs its children's modules itself."""
GIVEN_ENCODER = "STILLROOM_GIVEN_ENCODER"
"""Tells the kernel where the encoder is, as it cannot look in the user's folder."""


def child_command(module: str, *arguments: object) -> list[str]:
    if IS_FROZEN:
        return [sys.executable, AS_CHILD, module, *map(str, arguments)]
    # -I: the user's PYTHON* variables and working folder do not reach the child.
    return [sys.executable, "-I", "-X", "utf8", "-m", module, *map(str, arguments)]


def end_with_parent(parent: int) -> None:
    """On Linux, be killed when the app dies, even in the middle of a long C call. Start children on the main thread."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2


def yield_to_the_window() -> None:
    """Lower this process's priority. Call it before any thread starts, as on Linux each has its own."""
    import psutil

    psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else max(os.nice(0), 5))
