"""The app, its kernels and a language model together, on 100,000 rows: python benchmarks/memory.py [MODEL]"""

import asyncio
import sys
from pathlib import Path

import psutil
from inputs import write_mixed
from measure import memory_of
from windowed import approve_all, ask, run, timed


async def session(window, folder: Path) -> None:
    from driving import command, dialog, drop, press, table_shown
    from stillroom.ui.analysis.framing import FramingDialog

    peak = 0

    async def watch() -> None:
        nonlocal peak
        while await asyncio.sleep(0.2, True):
            peak = max(peak, await asyncio.to_thread(memory_of, psutil.Process()))

    watching = asyncio.ensure_future(watch())
    await asyncio.sleep(3)
    drop(window, folder / "orders.csv")
    await table_shown(window)
    async with timed("A reply by the language model"):
        await ask(window, "Why might people be sending parcels back?")
    assert window.panes.session.project.messages.all()[-1].reply.engine not in ("", "plan")
    command(window, "Build a Model…")
    framing = await dialog(window, FramingDialog)
    framing.target.choose("returned")
    async with timed("An analysis, given 60 s"):
        press(framing, "Start")
        await approve_all(window, reading_seconds=10)  # Meanwhile, the language model works.
    assert window.panes.session.project.models.all()
    watching.cancel()
    print(f"{'At most, in all processes':<44}{peak / 1e9:7.2f} GB")


def write_inputs(folder: Path) -> None:
    write_mixed(folder / "orders.csv", 100_000)


if __name__ == "__main__":
    from stillroom.inference.catalogue import chosen_model

    model = chosen_model(sys.argv[1] if sys.argv[1:] else "smollm3-3b")
    print(f"{model.name} is {model.stat().st_size / 1e9:.1f} GB")
    run(write_inputs, session, str(model))
