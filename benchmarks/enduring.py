"""Whether long use leaks: python benchmarks/enduring.py [MINUTES [SECONDS_BETWEEN_ROUNDS]]

Each round adds a table and a document, works on them and removes them, so each should end as the one before.
"""

import asyncio
import os
import sys
import time
from pathlib import Path

import psutil
from inputs import write_mixed, write_pages
from windowed import approve_all, ask, idle, run

QUESTIONS = (
    "Average price by region",
    "only 2021",
    "Histogram of weight",
    "Does price differ between regions?",
    "What drives price?",
    "Forecast price",
    "Find unusual rows",
    "According to the document, what is the limit for a single order?",
    "Summarise the document",
)


async def one_round(window, folder: Path) -> None:
    from driving import command, confirm, dialog, drop, press, table_shown
    from stillroom.ui.analysis.framing import FramingDialog

    window.open_files([folder / "orders.csv", folder / "pages.pdf"])
    await table_shown(window)
    for question in QUESTIONS:
        await ask(window, question)
        await asyncio.sleep(0.3)
    command(window, "Build a Model…")
    framing = await dialog(window, FramingDialog)
    framing.target.choose("returned")
    framing.budget.offer({4: "Four seconds"})
    press(framing, "Start")
    await approve_all(window)
    for number in (1, 2, 3):
        window.panes.model.sections.setCurrentIndex(number)
        await asyncio.sleep(0.4)
    press(window.panes.model, "Explain")
    await idle(window)
    drop(window, folder / "orders.csv")
    await idle(window)
    window.panes.report.export(folder / "report.pdf")
    await idle(window)
    for title in ("Document", "Report", "Switch Light and Dark", "Data"):
        command(window, title)
        await asyncio.sleep(0.4)
    for title, verb in (*[("Remove Table…", "Remove")] * 2, ("Remove Document…", "Remove"), ("Delete Chat…", "Delete")):
        command(window, title)
        await confirm(window, verb)
        await idle(window)
        await asyncio.sleep(0.3)


async def session(window, folder: Path) -> None:
    from PySide6.QtWidgets import QApplication

    minutes, pause = (float(given) for given in (*sys.argv[1:], *("60", "0")[len(sys.argv) - 1 :]))
    start, process = time.monotonic(), psutil.Process()
    while time.monotonic() - start < 60 * minutes:
        await one_round(window, folder)
        await asyncio.sleep(pause)
        passed = (time.monotonic() - start) / 60
        files = process.num_handles() if os.name == "nt" else process.num_fds()
        print(
            f"{passed:5.1f} minutes: {process.memory_info().rss / 1e6:5.0f} MB, {process.num_threads()} threads, "
            f"{len(process.children())} children, {files} open files, {len(QApplication.allWidgets())} widgets",
            flush=True,
        )


def write_inputs(folder: Path) -> None:
    write_mixed(folder / "orders.csv", 5000)
    write_pages(folder / "pages.pdf", 10)


if __name__ == "__main__":
    run(write_inputs, session)
