"""How long a new process takes: python benchmarks/starting.py [--against OTHER_PYTHON] [PYTHON_WITH_ORANGE3]

With --against, the Stillroom of another checkout takes turns with this one, so that both meet the same load.
The windows are timed until they show, which needs an X display and xdotool.
Under xvfb-run, add `-s -noreset`, or the server restarts after each search and turns the window away.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from stillroom.core.paths import bundled


@dataclass
class Start:
    command: list
    home: Path
    window_title: str = ""


def is_showing(title: str) -> bool:
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    return subprocess.run(search, capture_output=True).returncode == 0


def cpu_of_ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(start: Start) -> tuple[float, float]:
    """Wall and CPU seconds until the command ends, or until its window shows."""
    environment = os.environ | {"STILLROOM_HOME": str(start.home), "STILLROOM_MODEL": "none"}
    # An installed Stillroom has its bytecode, so the first round writes it, outside the checkout.
    environment["PYTHONPYCACHEPREFIX"] = str(start.home / "bytecode")
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    cpu_before = cpu_of_ended_children()
    began = time.perf_counter()
    process = subprocess.Popen(start.command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if not start.window_title:
        if process.wait():
            raise SystemExit(f"{start.command} failed.")
        return time.perf_counter() - began, cpu_of_ended_children() - cpu_before
    while not is_showing(start.window_title):
        if process.poll() is not None:
            raise SystemExit(f"{start.command} ended before its window showed.")
        time.sleep(0.01)
    wall = time.perf_counter() - began
    cpu = psutil.Process(process.pid).cpu_times()
    process.kill()
    process.wait()
    return wall, cpu.user + cpu.system


def report(name: str, starts: list[Start], repeats: int) -> None:
    """Print the median times of each start. They take turns, after one round that fills the caches."""
    rounds = [[measure(start) for start in starts] for _ in range(repeats + 1)][1:]
    line = f"{name:<20}"
    for times in zip(*rounds, strict=True):
        walls, cpus = zip(*times, strict=True)
        line += f"{median(walls):8.2f} s wall{median(cpus):6.2f} s CPU"
    print(line, flush=True)


def starts_of(python: str, home: Path) -> dict[str, Start]:
    """Each checkout makes a project of its own, as their formats may differ."""
    stillroom = [python, "-m", "stillroom"]
    project = home / "p.stillroom"
    home.mkdir()
    measure(Start([*stillroom, "add", project, bundled("resources", "samples", "customers.csv")], home))
    starts = {
        "--help": Start([*stillroom, "--help"], home),
        "list": Start([*stillroom, "list", project], home),
        "ask": Start([*stillroom, "ask", project, "How many customers churned?"], home),
    }
    if os.environ.get("DISPLAY"):
        starts["The window"] = Start(stillroom, home, "^Stillroom$")
    return starts


def main() -> None:
    parser = argparse.ArgumentParser(description="How long a new process takes.")
    parser.add_argument("orange", nargs="?", help="A Python that has Orange3.")
    parser.add_argument("--against", help="The Python of another checkout of Stillroom.")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    pythons = [sys.executable]
    if options.against:
        pythons.append(options.against)
        print(f"{'':<20}{'This checkout':>27}{'The other':>27}")
    with tempfile.TemporaryDirectory() as folder:
        checkouts = [starts_of(python, Path(folder, str(number))) for number, python in enumerate(pythons)]
        for name in checkouts[0]:
            report(name, [starts[name] for starts in checkouts], options.repeats)
        if options.orange and os.environ.get("DISPLAY"):
            orange = [options.orange, "-m", "Orange.canvas", "--no-splash", "--no-welcome"]
            report("Orange3's window", [Start(orange, Path(folder), "Untitled")], options.repeats)


if __name__ == "__main__":
    main()
