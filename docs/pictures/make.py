"""Takes the manual's pictures, of the sample project: python docs/pictures/make.py"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import qasync

from stillroom.ui.analysis.framing import FramingDialog
from stillroom.ui.analysis.gate import GateDialog
from stillroom.ui.app import new_application
from stillroom.ui.window import Window

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "tests"))


async def take(widget, name: str) -> None:
    await asyncio.sleep(1)
    widget.grab().save(str(HERE / f"{name}.png"))


async def tour(window: Window) -> None:
    from driving import dialog, next_gate, press, say, shut, table_shown, until

    press(window, "Try the Sample Project")
    await table_shown(window)
    say(window, "What drives churned?")
    await until(lambda: not window.jobs.busy)
    await take(window, "window")
    say(window, "Predict churned")
    (framing := await dialog(window, FramingDialog)).budget.choose(20)
    press(framing, "Start")
    await take(await next_gate(window), "gate")
    while gate := await next_gate(window):
        press(gate, "Approve" if isinstance(gate, GateDialog) else "Finish with This Model")
    window.switch_theme()
    window.panes.model.sections.setCurrentIndex(3)
    await asyncio.sleep(0.3)
    press(window.panes.model, "Explain")
    await until(lambda: not window.jobs.busy)
    await take(window, "model")
    await shut(window)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, qasync.QEventLoop(new_application()) as loop:
        os.environ |= {"STILLROOM_HOME": home, "STILLROOM_MODEL": "none"}
        asyncio.set_event_loop(loop)
        window = Window()
        window.resize(1366, 800)
        window.show()
        loop.run_until_complete(tour(window))
