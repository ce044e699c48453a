"""Timing a piece of work in a process of its own, so that its peak memory is its own too."""

import json
import multiprocessing
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from statistics import median
from typing import Any

import psutil

Prepare = Callable[..., Callable[[], object]]
"""Imports what it needs, off the clock, and returns the work."""


def _measured(prepare: Prepare, arguments: tuple[Any, ...]) -> tuple[float, float]:
    work, peak, done = prepare(*arguments), [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            peak[0] = max(peak[0], psutil.Process().memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    work()
    done.set()
    return time.perf_counter() - start, peak[0] / 1e6


def report(name: str, prepare: Prepare, *arguments: Any, times: int = 5) -> float:
    """Prints the median seconds and the peak megabytes, and returns the seconds."""
    runs = []
    for _ in range(times):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            runs.append(pool.submit(_measured, prepare, arguments).result())
    seconds = median(seconds for seconds, _ in runs)
    print(f"{name:<56}{seconds:8.2f} s{max(peak for _, peak in runs):8,.0f} MB", flush=True)
    return seconds


def memory_of(process: psutil.Process) -> int:
    """Resident bytes, with those of its children. Pages that they share count for each."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            total += each.memory_info().rss
    return total


def stillroom(*arguments: object, lines: str = "") -> tuple[dict, int]:
    """The last reply, and the peak memory of the command with its kernel."""
    command = [sys.executable, "-m", "stillroom", *map(str, arguments), "--json", "--quiet", "--model", "none"]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out:
        given.write(lines.encode())
        given.seek(0)
        process, peak = psutil.Popen(command, stdin=given, stdout=out, stderr=subprocess.DEVNULL), 0
        while process.poll() is None:
            peak = max(peak, memory_of(process))
            time.sleep(0.05)
        if process.returncode:
            raise SystemExit(f"{command} failed.")
        out.seek(0)
        return json.loads(out.readlines()[-1]), peak
