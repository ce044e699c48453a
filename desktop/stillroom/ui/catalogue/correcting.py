"""The one way in which the tab changes the catalogue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtWidgets import QWidget

from stillroom.core.catalogue import Catalogue, TableMeaning
from stillroom.data.catalogues import Catalogues
from stillroom.ui.session import Session
from stillroom.ui.widgets import ask_for_text

Change = Callable[[Catalogues], Any]


def words_in(text: str) -> list[str]:
    """Split a list that was typed with commas."""
    return list(dict.fromkeys(word.strip() for word in text.split(",") if word.strip()))


@dataclass(frozen=True)
class Correcting:
    """One table as it is shown, and the means to correct it."""

    session: Session
    parent: QWidget
    catalogue: Catalogue
    table: TableMeaning
    refused: Callable[[str], Any]
    """Shows why a change was not made."""

    async def made(self, change: Change) -> None:
        await self.session.jobs.in_turn(lambda _: change(self.session.workspace.catalogues))

    def make(self, change: Change) -> None:
        self.refused("")
        self.session.jobs.start(self.made(change), "Changing the catalogue", self.refused)

    def set_table(self, **fields: Any) -> None:
        self.make(lambda catalogues: catalogues.correct_table(self.table.name, **fields))

    def set_column(self, name: str, **fields: Any) -> None:
        self.make(lambda catalogues: catalogues.correct_column(self.table.name, name, **fields))

    def set_measure(self, name: str, **fields: Any) -> None:
        self.make(lambda catalogues: catalogues.correct_measure(self.table.name, name, **fields))

    def ask_for_words(self, subject: str, words: list[str], then: Callable[[list[str]], Any]) -> None:
        ask_for_text(
            self.parent,
            f"Other Words for “{subject}”",
            ", ".join(words),
            lambda text: then(words_in(text)),
            about="Put a comma between them. A question may use any of them.",
        )
