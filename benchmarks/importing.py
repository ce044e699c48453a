"""Adding a table, beside pandas: python benchmarks/importing.py [--quick]"""

import contextlib
import gzip
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from inputs import write_mixed
from measure import report


def stillroom(path: Path, refused: bool = False) -> Callable[[], object]:
    import stillroom.data.imports  # noqa: F401
    from stillroom.core.errors import BadInput
    from stillroom.workspace import Workspace

    def work() -> None:
        workspace = Workspace(Path(tempfile.mkdtemp(dir=path.parent), "p.stillroom"), create=True)
        with contextlib.suppress(*[BadInput] * refused):
            workspace.imports.add([path])
            assert not refused, "It was not refused."
        workspace.close_files()

    return work


def pandas(path: Path) -> Callable[[], object]:
    import pandas as pd
    import pyarrow.parquet  # noqa: F401

    def work() -> None:
        frame = pd.read_csv(path)
        frame.describe(include="all")
        frame.to_parquet(path.with_suffix(".parquet"))

    return work


def catalogue(path: Path) -> None:
    """Time one import, and then its catalogue's guesses alone."""
    from stillroom.workspace import Workspace

    workspace = Workspace(Path(tempfile.mkdtemp(dir=path.parent), "p.stillroom"), create=True)
    started = time.perf_counter()
    workspace.imports.add([path])
    whole = time.perf_counter() - started
    workspace.project.guesses.remove(*workspace.project.guesses.all())
    started = time.perf_counter()
    workspace.catalogues.current()
    guessing = time.perf_counter() - started
    workspace.close_files()
    print(f"The catalogue takes {guessing:.2f} s, and adds {guessing / (whole - guessing):.1%} to the import.")


def main(folder: Path) -> None:
    import numpy as np

    million = write_mixed(folder / "million.csv", 1_000_000)
    peer = report("1 million rows, pandas", pandas, million)
    ours = report("1 million rows, Stillroom", stillroom, million)
    print(f"Stillroom takes {ours / peer:.2f} of pandas' time.")
    if "--quick" in sys.argv:
        return
    large = report("10 million rows, Stillroom", stillroom, write_mixed(folder / "ten.csv", 10_000_000), times=3)
    print(f"Ten times the rows takes {large / ours:.1f} times as long.")
    catalogue(folder / "ten.csv")

    values, names = np.random.default_rng(0).random((5000, 2000)), [f"c{number}" for number in range(10_001)]
    np.savetxt(folder / "wide.csv", values, "%.4f", ",", header=",".join(names[:2000]), comments="")
    report("2,000 columns of 5,000 rows, pandas", pandas, folder / "wide.csv", times=1)
    report("2,000 columns of 5,000 rows, Stillroom", stillroom, folder / "wide.csv", times=1)

    (folder / "too wide.csv").write_text(",".join(names) + f"\n{','.join('1' * len(names))}" * 2000)
    with (folder / "too large.csv").open("wb") as file:
        file.truncate(21 * 10**9)
    (folder / "swells.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 25_000_000) * 250)
    for name in ("too wide.csv", "too large.csv", "swells.csv.gz"):
        report(f"Refusing “{name}”", stillroom, folder / name, True, times=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
