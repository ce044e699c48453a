"""The window's waits, and its longest stall during each: python benchmarks/window.py"""

import asyncio
import os
from pathlib import Path

import psutil
from inputs import write_mixed, write_pages
from windowed import approve_all, ask, idle, run, timed


async def modelling(window) -> None:
    from driving import command, dialog, next_gate, press
    from stillroom.ui.analysis.framing import FramingDialog

    async with timed("Five seconds in the dialog of a new model"):
        command(window, "Build a Model…")
        framing = await dialog(window, FramingDialog)
        framing.budget.choose(20)
        await asyncio.sleep(5)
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
        await idle(window)
    async with timed("Resume, until the model's page"):
        press(window.panes.analysis, "Resume")
        await approve_all(window)
    async with timed("Each section of that page"):
        for number in range(window.panes.model.sections.count()):
            window.panes.model.sections.setCurrentIndex(number)
            await asyncio.sleep(0.2)


async def chatting(window, folder: Path, turns: int) -> None:
    async with timed("A first question, with a chart"):
        await ask(window, "Average price by region")
        await asyncio.sleep(0.2)
    window.panes.session.workspace.reports.pin(window.panes.session.project.messages.all()[-1])
    for first in range(0, turns, turns // 2):
        async with timed(f"Turns {first + 1} to {first + turns // 2} of a chat"):
            for turn in range(first, first + turns // 2):
                await ask(
                    window, "Average price by region" if turn % 10 == 0 else f"How many rows have a price above {turn}?"
                )
    for question in ("What drives price?", "Forecast price", "Find segments", "Does price differ between regions?"):
        async with timed(question):
            await ask(window, question)
            await asyncio.sleep(0.2)
    async with timed("Export the report as a PDF"):
        await window.jobs.on_thread(lambda _: window.panes.session.workspace.reports.export(folder / "report.pdf"))


async def session(window, folder: Path) -> None:
    from driving import dialog, drop, table_shown, until
    from stillroom.ui.data.replacing import DropDialog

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
    async with timed("Ask them, and open the page"):
        await ask(window, "According to the document, what is the limit for a single order?")
        window.panes.session.citation_wanted.emit(window.panes.session.project.messages.all()[-1].reply.citations[0])
        await until(lambda: window.panes.document.boxes)
    async with timed("Drop a million rows, until they are compared"):
        drop(window, folder / "million.csv")
        offer = await dialog(window, DropDialog)  # They have the columns of the first table.
        await until(offer.go.isEnabled)
    async with timed("Add them, until they show"):
        offer.choices["add"].click()
        offer.go.click()
        data = await table_shown(window, 1_000_000)
    async with timed("Sort them"):
        before = data.grid.model.index(0, 0).data()
        data.grid.header_clicked.emit("price")
        await until(lambda: data.grid.model.index(0, 0).data() not in (before, None, ""))
    async with timed("Export them as CSV"):
        data.export(folder / "out.csv")
        await idle(window)
    print(f"{'After all that':<44}{process.memory_info().rss / 1e6:7.0f} MB, {process.num_threads()} threads")


def write_inputs(folder: Path) -> None:
    write_mixed(folder / "small.csv", 10_000)
    write_mixed(folder / "million.csv", 1_000_000)
    write_pages(folder / "pages.pdf", 100)


if __name__ == "__main__":
    run(write_inputs, session)
