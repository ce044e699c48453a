"""The window's waits, and its longest stall during each: python benchmarks/window.py"""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@asynccontextmanager
async def timed(name: str):
    longest, start = 0.0, time.perf_counter()

    async def tick() -> None:
        nonlocal longest
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.005)
            longest = max(longest, time.perf_counter() - before)

    ticking = asyncio.ensure_future(tick())
    yield
    ticking.cancel()
    print(f"{name:<44}{time.perf_counter() - start:7.2f} s   longest stall {longest * 1000:5.0f} ms", flush=True)


async def session(window, folder: Path) -> None:
    import pandas as pd
    from importing import write_mixed

    from driving import command, dialog, drop, next_gate, press, shut, table_shown, until
    from stillroom.ui.analysis.framing import FramingDialog

    million = write_mixed(folder / "million.csv", 1)
    pd.read_csv(million, nrows=10_000).to_csv(folder / "small.csv", index=False)
    async with timed("Drop 10,000 rows, until they show"):
        drop(window, folder / "small.csv")
        await table_shown(window, 10_000)
    command(window, "Build a Model…")
    framing = await dialog(window, FramingDialog)
    await asyncio.sleep(6)  # The analyst reads the dialog.
    async with timed("Start, until the first gate"):
        press(framing, "Start")
        gate = await next_gate(window)
    for _ in range(2):
        press(gate, "Approve")
        gate = await next_gate(window)
    gate.go_back.setChecked(False)
    press(gate, "Approve")
    await asyncio.sleep(3)
    async with timed("Stop, during the search for a model"):
        window.jobs.stop()
        await until(lambda: not window.jobs.busy)
    async with timed("Drop a million rows, until they show"):
        drop(window, million)
        data = await table_shown(window, 1_000_000)
    async with timed("Sort them"):
        with_first = data.grid.model.index(0, 0).data
        before = with_first()
        data.grid.header_clicked.emit("price")
        await until(lambda: data.grid.model.index(0, 0).data() not in (before, None, ""))
    await shut(window)


def main(folder: Path) -> None:
    os.environ |= {"STILLROOM_HOME": str(folder), "STILLROOM_MODEL": "none"}
    import qasync
    from PySide6.QtWidgets import QApplication

    from stillroom.ui.window import Window

    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        window = Window()
        window.show()
        window.grab()
        process = psutil.Process()
        uptime = (
            time.clock_gettime(time.CLOCK_BOOTTIME) + psutil.boot_time() if sys.platform == "linux" else time.time()
        )
        print(
            f"{'Start, until the window is drawn':<44}{uptime - process.create_time():7.2f} s   "
            f"{process.memory_info().rss / 1e6:.0f} MB"
        )
        loop.run_until_complete(session(window, folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
