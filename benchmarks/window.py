"""The window's waits, and its longest stall during each: python benchmarks/window.py"""

import asyncio
import gc
import multiprocessing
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


async def modelling(window) -> None:
    from driving import command, dialog, next_gate, press, until
    from stillroom.ui.analysis.framing import FramingDialog
    from stillroom.ui.analysis.gate import GateDialog

    command(window, "Build a Model…")
    framing = await dialog(window, FramingDialog)
    framing.budget.choose(20)
    await asyncio.sleep(5)  # The analyst reads the dialog.
    async with timed("Start, until the first gate"):
        press(framing, "Start")
        gate = await next_gate(window)
    async with timed("Two more stages, and 3 s of the search"):
        for _ in range(2):
            press(gate, "Approve")
            gate = await next_gate(window)
        gate.go_back.setChecked(False)
        press(gate, "Approve")
        await asyncio.sleep(3)
    async with timed("Stop, keeping the best model so far"):
        window.jobs.stop()
        await until(lambda: not window.jobs.busy)
    async with timed("Resume, until the model's page"):
        press(window.panes.analysis, "Resume")
        while gate := await next_gate(window):
            if isinstance(gate, GateDialog):
                gate.go_back.setChecked(False)
            press(gate, "Approve" if isinstance(gate, GateDialog) else "Finish with This Model")
    async with timed("Each section of that page"):
        for number in range(window.panes.model.sections.count()):
            window.panes.model.sections.setCurrentIndex(number)
            await asyncio.sleep(0.2)


async def chatting(window, folder: Path, turns: int) -> None:
    from driving import until

    async def ask(text: str) -> None:
        window.panes.chat.entry.setPlainText(text)
        window.panes.chat.send()
        await until(lambda: not window.jobs.busy)
        await asyncio.sleep(0.01)

    async with timed("A first question, with a chart"):
        await ask("Average price by region")
        await asyncio.sleep(0.2)
    window.panes.session.workspace.reports.pin(window.panes.session.project.messages.all()[-1])
    for first in range(0, turns, turns // 2):
        async with timed(f"Turns {first + 1} to {first + turns // 2} of a chat"):
            for turn in range(first, first + turns // 2):
                await ask("Average price by region" if turn % 10 == 0 else f"How many rows have a price above {turn}?")
    async with timed("Export the report as a PDF"):
        await window.jobs.on_thread(lambda _: window.panes.session.workspace.reports.export(folder / "report.pdf"))


async def session(window, folder: Path) -> None:
    from driving import drop, shut, table_shown, until

    await asyncio.sleep(3)
    (process := psutil.Process()).cpu_percent()
    await asyncio.sleep(3)
    print(f"{'Idle':<44}{process.cpu_percent():7.1f} % of a core, {process.memory_info().rss / 1e6:.0f} MB")
    async with timed("Drop 10,000 rows, until they show"):
        drop(window, folder / "small.csv")
        await table_shown(window, 10_000)
    await modelling(window)
    await chatting(window, folder, int(os.environ.get("TURNS", 500)))
    async with timed("Drop 100 pages, until they are indexed"):
        drop(window, folder / "pages.pdf")
        await until(lambda: window.panes.session.document_id and not window.jobs.busy)
    async with timed("Drop a million rows, until they show"):
        drop(window, folder / "million.csv")
        data = await table_shown(window, 1_000_000)
    async with timed("Sort them"):
        before = data.grid.model.index(0, 0).data()
        data.grid.header_clicked.emit("price")
        await until(lambda: data.grid.model.index(0, 0).data() not in (before, None, ""))
    print(f"{'After all that':<44}{process.memory_info().rss / 1e6:7.0f} MB, {process.num_threads()} threads")
    await shut(window)


def write_inputs(folder: Path) -> None:
    import pandas as pd
    from importing import write_mixed

    import papers

    pd.read_csv(write_mixed(folder / "million.csv", 1), nrows=10_000).to_csv(folder / "small.csv", index=False)
    text = [line[:95] for line in papers.POLICY.splitlines() if line] * 5
    papers.pdf(folder / "pages.pdf", *(papers.lines(*(f"{n}. {line}" for line in text)) for n in range(100)))


def main(folder: Path) -> None:
    os.environ |= {"STILLROOM_HOME": str(folder), "STILLROOM_MODEL": "none"}
    gc.set_threshold(50_000)  # As the command does.
    import qasync

    from stillroom.ui.app import live, new_application
    from stillroom.ui.window import Window

    with qasync.QEventLoop(new_application()) as loop:
        asyncio.set_event_loop(loop)
        window = Window()
        window.show()
        loop.run_until_complete(asyncio.gather(live(window, []), session(window, folder)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        (writing := multiprocessing.Process(target=write_inputs, args=[Path(name)])).start()
        writing.join()
        main(Path(name))
