"""Seeded kills, and opening a large project: python benchmarks/surviving.py [KILLS]"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from crashing import kill_and_check
from stillroom.workspace import Workspace


def opening(folder: Path) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    paths, random = [folder / "empty.stillroom", folder / "large.stillroom"], np.random.default_rng(0)
    pq.write_table(pa.table({f"c{n}": random.random(1_500_000) for n in range(10)}), folder / "t.parquet")
    for path, size in zip(paths, (0, 1e9), strict=True):
        workspace = Workspace(path, create=True)
        workspace.chats.open("A chat")
        while path.stat().st_size < size:
            workspace.add([folder / "t.parquet"])
        workspace.project.database.close()
    seconds: dict[Path, list[float]] = {path: [] for path in paths}
    for path in paths * 51:
        start = time.perf_counter()
        workspace = Workspace(path)
        seconds[path].append(time.perf_counter() - start)
        workspace.close_files()
    for path in paths:
        print(f"Opening {path.stat().st_size / 1e6:,.1f} MB: {median(seconds[path]) * 1000:.1f} ms", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["STILLROOM_HOME"] = name
        opening(Path(name))
        kills = int(sys.argv[1]) if sys.argv[1:] else 200
        finished = sum(kill_and_check(Path(tempfile.mkdtemp(dir=name)), seed) for seed in range(kills))
        print(f"{kills} kills lost none of {finished:,} finished actions")
