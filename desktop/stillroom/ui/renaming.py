"""Asking for a table's new name."""

from PySide6.QtWidgets import QWidget

from stillroom.ui.session import Session
from stillroom.ui.widgets import ask_for_text


def ask_to_rename(session: Session, parent: QWidget, table: int) -> None:
    async def rename(name: str) -> None:
        await session.jobs.in_turn(lambda _: session.workspace.rename_table(table, name))
        session.show_all_afresh()

    ask_for_text(
        parent,
        "Rename Table",
        session.project.datasets[table].name,
        lambda name: session.jobs.start(rename(name), "Renaming the table"),
        about="Answers, tiles, lessons, links and jobs follow the new name.",
    )
