"""Takes the manual's pictures, of the sample project: python docs/pictures/make.py"""

import asyncio
import os
import sys
import tempfile
import textwrap
from pathlib import Path

import qasync
from PIL import Image

from stillroom.core.views import PivotView, ViewValue
from stillroom.tables.steps import Compute
from stillroom.ui.analysis.framing import FramingDialog
from stillroom.ui.analysis.gate import GateDialog
from stillroom.ui.app import new_application
from stillroom.ui.commands import MENUS
from stillroom.ui.data.receipt import ReceiptDialog
from stillroom.ui.data.step_dialog import StepDialog
from stillroom.ui.project.routines import JobDialog, JobsDialog
from stillroom.ui.project.sharing import ShareDialog
from stillroom.ui.widgets import Dialog
from stillroom.ui.window import Window

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent / "tests"))


async def take(widget, name: str) -> None:
    """With a palette, which makes the file a third of the size. A dialog other than a gate is then closed."""
    await asyncio.sleep(1.5)
    widget.grab().save(str(path := HERE / f"{name}.png"))
    Image.open(path).convert("RGB").quantize().save(path, optimize=True)
    if isinstance(widget, Dialog) and not isinstance(widget, GateDialog):
        widget.reject()


def write_policy(folder: Path) -> Path:
    import papers

    text = [part for line in papers.POLICY.splitlines() for part in textwrap.wrap(line, 80) or [""]]
    return papers.pdf(folder / "Purchasing policy.pdf", papers.lines(*text))


async def tables(window: Window) -> None:
    from analysing import analysis
    from driving import command, dialog, press, say, table_shown, until

    async def ask(question: str) -> None:
        say(window, question)
        await until(lambda: not window.jobs.busy)

    press(window, "Try the Sample Project")
    await table_shown(window)
    press(window, "Make a Dashboard")
    await until(lambda: window.panes.report.isVisible() and not window.jobs.busy)
    await take(window.panes.tabs, "report")
    command(window, "Undo")
    values = [ViewValue(line="avg(monthly_fee)"), ViewValue(line="share(churned)")]
    table = window.panes.session.dataset.name
    window.panes.session.explore_wanted.emit(PivotView(table=table, rows=["plan", "contract"], values=values))
    await take(window.panes.tabs, "explore")
    await analysis(window, "t-test", "monthly_fee", "churned")
    await take(window.panes.tabs, "statistics")
    window.panes.session.show_table(1)
    await ask("What drives churned?")
    await take(window, "window")
    command(window, "Import Receipt…")
    await take(await dialog(window, ReceiptDialog), "receipt")
    window.panes.data.add_step(Compute, name="yearly_fee", formula="monthly_fee * 12")
    await take(await dialog(window, StepDialog), "step")
    command(window, "New Chat")
    await ask("Average outlay by plan")
    window.panes.chat.entry.insertPlainText("how many customers churned, by contract")
    await take(window.panes.chat, "doubt")
    window.panes.chat.entry.clear()
    for name, question in (("question", "Average monthly fee by plan"), ("study", "Find segments")):
        command(window, "New Chat")
        await ask(question)
        await take(window.panes.chat, name)
    command(window, "Catalogue")
    await until(lambda: window.panes.catalogue.correcting)
    await take(window.panes.tabs, "catalogue")
    window.panes.session.show_table(1)


async def modelling(window: Window) -> None:
    from driving import dialog, next_gate, press, say, until

    say(window, "Predict churned")
    (framing := await dialog(window, FramingDialog)).budget.choose(20)
    press(framing, "Start")
    await take(await next_gate(window), "gate")
    while gate := await next_gate(window):
        press(gate, "Approve" if isinstance(gate, GateDialog) else "Finish with This Model")
    await until(lambda: hasattr(window.panes.model, "sections") and not window.jobs.busy)
    window.switch_theme()
    window.panes.model.sections.setCurrentIndex(3)
    await asyncio.sleep(0.3)
    press(window.panes.model, "Explain")
    await until(lambda: not window.jobs.busy)
    await take(window, "model")
    window.switch_theme()


async def documents(window: Window, folder: Path) -> None:
    import papers
    from driving import command, press, say, until

    async def ask(question: str, source: str, name: str) -> None:
        command(window, "New Chat")
        say(window, question)
        await until(lambda: not window.jobs.busy)
        await asyncio.sleep(0.3)
        press(window.panes.chat, source)
        await take(window, name)

    window.open_files([write_policy(folder)])
    await until(lambda: window.is_open and window.panes.session.document_id and not window.jobs.busy)
    await ask("Who books flights?", "Purchasing policy.pdf, page 1", "document")
    window.open_files(papers.contracts(folder))
    await until(lambda: len(window.panes.session.project.documents.ids()) == 4 and not window.jobs.busy)
    await ask("The notice period in each contract", "bolt.pdf: three months, page 2", "across")


async def tour(window: Window, folder: Path) -> None:
    from driving import command, dialog, press, shut, until

    await tables(window)
    await modelling(window)
    await documents(window, folder)
    command(window, "Share a Copy…")
    sharing = await dialog(window, ShareDialog)
    sharing.parts["rows"].setChecked(False)
    await until(lambda: sharing.manifest)
    await take(sharing, "share")
    command(window, "Jobs…")
    press(await dialog(window, JobsDialog), "New Job…")
    await take(await dialog(window, JobDialog), "job")
    await shut(window)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, qasync.QEventLoop(new_application()) as loop:
        os.environ |= {"STILLROOM_HOME": home, "STILLROOM_MODEL": "none"}
        asyncio.set_event_loop(loop)
        window = Window(MENUS)
        window.resize(1366, 800)
        window.show()
        loop.run_until_complete(tour(window, Path(home)))
