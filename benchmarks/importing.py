"""Adding a table, beside pandas, as whole processes: python benchmarks/importing.py [--quick] [FILE.csv ...]

With no file it makes up three of a million rows, and without --quick goes on to larger, wider and refused ones.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from inputs import write_messages, write_mixed, write_readings, write_rides

PANDAS = """
import sys
import pandas

frame = pandas.read_csv(sys.argv[1])
frame.describe(include="all")
frame.to_parquet(sys.argv[2])
"""
REFUSED = 2


def stillroom(table: Path, output: Path) -> list[object]:
    return ["-m", "stillroom", "add", output.with_suffix(".stillroom"), table, "--quiet", "--model", "none"]


def pandas(table: Path, output: Path) -> list[object]:
    return ["-c", PANDAS, table, output.with_suffix(".parquet")]


def measured(program, table: Path, folder: Path, exit_code: int = 0) -> tuple[float, float]:
    """The seconds and the peak megabytes of one new process."""
    # Both programs keep their compiled modules, as they do once installed.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
    peak = 0
    with tempfile.TemporaryDirectory(dir=folder) as outputs:
        command = [sys.executable, *map(str, program(table, Path(outputs, "output")))]
        started = time.perf_counter()
        process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        seconds = time.perf_counter() - started
    if process.returncode != exit_code:
        raise SystemExit(f"{command} ended with {process.returncode}.")
    return seconds, peak / 1e6


def report(name: str, runs: list[tuple[float, float]]) -> float:
    seconds = median(seconds for seconds, _ in runs)
    print(f"{name:<56}{seconds:8.2f} s{max(peak for _, peak in runs):8,.0f} MB", flush=True)
    return seconds


def compare(table: Path, folder: Path, times: int = 5) -> None:
    """The two take turns. The first turn fills the caches, and is not counted."""
    turns = [(measured(pandas, table, folder), measured(stillroom, table, folder)) for _ in range(times + 1)][1:]
    theirs = report(f"{table.name}, pandas", [first for first, _ in turns])
    ours = report(f"{table.name}, Stillroom", [second for _, second in turns])
    print(f"Stillroom takes {ours / theirs:.2f} of pandas' time on these {table.stat().st_size / 1e6:,.0f} MB.")


def extremes(folder: Path) -> None:
    import numpy as np

    for millions in (1, 10):
        table = write_mixed(folder / f"{millions} million.csv", millions * 1_000_000)
        report(f"{table.name}, Stillroom", [measured(stillroom, table, folder) for _ in range(3)])

    values, names = np.random.default_rng(0).random((5000, 2000)), [f"c{number}" for number in range(10_001)]
    np.savetxt(folder / "2,000 columns.csv", values, "%.4f", ",", header=",".join(names[:2000]), comments="")
    compare(folder / "2,000 columns.csv", folder, times=1)

    (folder / "too wide.csv").write_text(",".join(names) + f"\n{','.join('1' * len(names))}" * 2000)
    with (folder / "too large.csv").open("wb") as file:
        file.truncate(21 * 10**9)
    (folder / "swells.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 25_000_000) * 250)
    for name in ("too wide.csv", "too large.csv", "swells.csv.gz"):
        report(f"Refusing “{name}”", [measured(stillroom, folder / name, folder, REFUSED)])


def main(folder: Path) -> None:
    given = [Path(argument) for argument in sys.argv[1:] if argument != "--quick"]
    made_up = {"rides.csv": write_rides, "readings.csv": write_readings, "messages.csv": write_messages}
    for table in given or [write(folder / name, 1_000_000) for name, write in made_up.items()]:
        compare(table, folder)
    if not given and "--quick" not in sys.argv:
        extremes(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
