"""Offering past work that resembles a new table or question."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from stillroom.core.wording import shortened
from stillroom.routines.memories import Memory
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.session import Session
from stillroom.ui.widgets import button, column, label, panel, row


def memory_offer(session: Session, runs: Runs, memory: Memory) -> QWidget:
    def open_it() -> None:
        if memory.project:
            session.project_wanted.emit([Path(memory.project)])
        else:
            (session.show_run if memory.kind == "analysis" else session.show_chat)(memory.id)

    async def reuse() -> None:
        dataset = session.dataset
        version = session.version
        tables = session.workspace.tables
        assert dataset and version
        if memory.steps and not version.steps:
            dataset = await session.jobs.on_thread(
                lambda _: tables.set_steps(dataset, memory.steps, "Reuse a preparation")
            )
        names = session.project.current(dataset).names
        runs.propose(dataset, memory.target if memory.target in names else None, reused=memory.choices)

    where = f", in {Path(memory.project).stem}" if memory.project else ""
    actions = [button("Open It", open_it)]
    if memory.kind == "analysis":
        actions.append(
            button(
                "Reuse…", lambda: session.jobs.start(reuse(), "Reusing"), hint="Its preparation, target and decisions"
            )
        )
    text = label(f"This is like earlier work{where}: “{shortened(memory.title, 80)}”.", "muted")
    return panel(
        row(text, *actions, margin=8) if memory.kind == "analysis" else column(text, row(*actions, None), margin=8),
        "card",
    )
