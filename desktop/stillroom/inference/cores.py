"""How many threads the language model should use just now.

Its threads wait for each other hundreds of times a token. If one has to share its core with another program, all of
them stand still for most of the time, so it is far quicker to leave that core alone.
"""

import os
import time
from typing import NamedTuple

import psutil

from stillroom.core.children import usable_cores

FIRST_LOOK_SECONDS = 0.05
LOOK_SECONDS = 0.25
"""Systems count idle time in steps of 10 to 16 ms."""
SPARED = 0.4
"""A core still counts as free if other programs take this share of it."""


class Clocks(NamedTuple):
    wall: float
    available: float
    """Seconds for which a core was idle, or worked for this process."""


def read_clocks() -> Clocks:
    cores = psutil.cpu_times(percpu=True)
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(cores))
    idle = sum(core.idle + getattr(core, "iowait", 0) for number, core in enumerate(cores) if number in usable)
    return Clocks(time.monotonic(), idle + time.process_time())


def most_threads() -> int:
    """Writing is bound by memory, so on all but the smallest processors a core's second thread only gets in the way."""
    usable = usable_cores()
    return usable if usable <= 2 else min(psutil.cpu_count(logical=False) or usable, usable, 8)


class FreeCores:
    def __init__(self) -> None:
        self._most = most_threads()
        self._threads = self._most
        self._clocks = read_clocks()

    def look_afresh(self) -> None:
        """For the start of a request, as what went on before it says little."""
        self._clocks = read_clocks()
        time.sleep(FIRST_LOOK_SECONDS)
        self._count(read_clocks())

    def threads(self) -> int:
        clocks = read_clocks()
        if clocks.wall - self._clocks.wall >= LOOK_SECONDS:
            self._count(clocks)
        return self._threads

    def _count(self, clocks: Clocks) -> None:
        free = (clocks.available - self._clocks.available) / (clocks.wall - self._clocks.wall)
        self._threads = max(1, min(int(free + SPARED), self._most))
        self._clocks = clocks
