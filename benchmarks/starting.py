"""How long a new process takes: python benchmarks/starting.py [PYTHON_WITH_ORANGE3]

The windows are timed until they show, which needs an X display and xdotool.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from stillroom.core.paths import bundled

STILLROOM = [sys.executable, "-m", "stillroom"]


def seconds(command: list, title: str = "") -> float:
    start, process = (
        time.perf_counter(),
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
    )
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    while title and process.poll() is None and subprocess.run(search, capture_output=True).returncode:
        time.sleep(0.03)
    if process.poll() if title else process.wait():
        raise SystemExit(f"{command} failed.")
    took = time.perf_counter() - start
    process.kill()
    process.wait()
    return took


def report(name: str, command: list, title: str = "") -> None:
    print(f"{name:<44}{median(seconds(command, title) for _ in range(5)):7.2f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"STILLROOM_HOME": folder, "STILLROOM_MODEL": "none"}
        project = Path(folder, "p.stillroom")
        seconds([*STILLROOM, "add", project, bundled("resources", "samples", "customers.csv")])
        report("--help", [*STILLROOM, "--help"])
        report("list", [*STILLROOM, "list", project])
        report("ask", [*STILLROOM, "ask", project, "How many customers churned?"])
        if os.environ.get("DISPLAY"):
            report("The window", STILLROOM, "^Stillroom$")
            for python in sys.argv[1:]:
                report("Orange3's window", [python, "-m", "Orange.canvas", "--no-splash", "--no-welcome"], "Untitled")
