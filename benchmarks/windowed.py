"""Running a benchmark in the real window, and watching its event loop."""

import asyncio
import multiprocessing
import os
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

import inputs  # noqa: F401  It puts the tests' helpers on the path.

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
    await asyncio.sleep(0)
    yield
    ticking.cancel()
    print(f"{name:<44}{time.perf_counter() - start:7.2f} s   longest stall {longest * 1000:5.0f} ms", flush=True)


async def idle(window) -> None:
    from driving import until

    await asyncio.sleep(0.01)
    await until(lambda: not window.jobs.busy, 900)


async def ask(window, text: str) -> None:
    window.panes.chat.entry.setPlainText(text)
    window.panes.chat.send()
    await idle(window)


async def approve_all(window, reading_seconds: float = 0) -> None:
    from driving import press, until
    from stillroom.ui.analysis.gate import GateDialog

    def waiting() -> list:
        return [gate for gate in window.panes.runs.dialogs.values() if gate.answer is None]

    await asyncio.sleep(0.05)
    while await until(lambda: waiting() or not window.jobs.busy, 900) and waiting():
        await asyncio.sleep(reading_seconds)
        if isinstance(gate := waiting()[0], GateDialog):
            gate.go_back.setChecked(False)
        press(gate, "Approve" if isinstance(gate, GateDialog) else "Finish with This Model")


def run(write_inputs, session, model: str = "none") -> None:
    """The inputs are written by another process, so that their libraries do not count as the window's."""
    with tempfile.TemporaryDirectory() as name:
        (writing := multiprocessing.Process(target=write_inputs, args=[Path(name)])).start()
        writing.join()
        os.environ |= {"STILLROOM_HOME": name, "STILLROOM_MODEL": model}
        import qasync

        from driving import shut
        from stillroom.core.garbage import collect_garbage_seldom
        from stillroom.ui.app import live, new_application
        from stillroom.ui.commands import MENUS
        from stillroom.ui.window import Window

        async def then_shut() -> None:
            try:
                await session(window, Path(name))
            finally:
                await shut(window)

        collect_garbage_seldom()
        with qasync.QEventLoop(new_application()) as loop:
            asyncio.set_event_loop(loop)
            window = Window(MENUS)
            window.jobs.failed.connect(print)
            window.show()
            loop.run_until_complete(asyncio.gather(live(window, []), then_shut()))
