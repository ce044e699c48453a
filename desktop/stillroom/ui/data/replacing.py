"""Next month's file in the window: the choice of what to do with it, and the mark on a table that is out of date."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QRadioButton, QWidget

from stillroom.core.errors import BadInput
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.progress import Progress
from stillroom.core.recipes import Refresh
from stillroom.core.runs import Finding
from stillroom.core.wording import counted, named, quoted
from stillroom.data.drops import Drop, Way
from stillroom.data.freshness import out_of_date
from stillroom.data.imports import OpenedFile
from stillroom.data.successors import Successor
from stillroom.project.records import Dataset, Lesson
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.widgets import (
    Choice,
    Dialog,
    Page,
    add,
    button,
    column,
    finding_rows,
    having,
    label,
    panel,
    picture,
    row,
)

T = TypeVar("T")
CHOICES = {
    "replace": ("Replace", "The file’s rows take the place of the old ones."),
    "append": ("Append", "The old rows stay, and the file’s go below them."),
    "add": ("Add as a New Table", "Nothing that is in the project changes."),
}
SAME_DATES = {
    "replace": "They are corrections: the file’s rows take the place of all old rows of their dates",
    "keep": "They are further rows: keep both",
}


class Drops(QObject):
    """Puts each file that follows a table to the analyst, one after another."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._parent = parent
        self._turn = asyncio.Lock()
        session.successor_dropped.connect(self._offer_dropped)

    def _offer_dropped(self, file: OpenedFile, among: list[int]) -> None:
        workspace = self._session.workspace
        self._session.jobs.start(self._offer(file.path, lambda: workspace.refreshing.likely_successors(file, among)))

    def offer(self, path: Path, dataset: Dataset, choice: str) -> None:
        workspace = self._session.workspace
        self._session.jobs.start(
            self._offer(path, lambda: [workspace.refreshing.successor(path, dataset.name)], choice)
        )

    async def _offer(self, path: Path, find: Callable[[], list[Successor]], choice: str = "") -> None:
        session = self._session

        def read(progress: Progress) -> tuple[list[Successor], Drop, tuple[str, str]]:
            successors = find()
            if not successors:
                raise BadInput(f"The table that {path.name} follows has changed. Drop the file again.")
            drop = session.workspace.refreshing.read(successors[0], progress)
            return successors, drop, _weighed(drop)

        async with self._turn:
            successors, drop, likeliest = await self._shown(f"Reading {path.name}", read)
            dialog = DropDialog(session, self._parent, successors, drop, likeliest, choice)
            if answer := await dialog.answered(DropDialog.answer):
                await self._carry_out(*answer)

    async def _shown(self, title: str, work: Callable[[Progress], T]) -> T:
        """Only the work shows in the status bar, and not the wait for the analyst."""
        jobs = self._session.jobs
        done: T = await jobs.start(jobs.in_turn(work), title, on_error=lambda _: None)
        return done

    async def _carry_out(self, drop: Drop, way: Way | None) -> None:
        session = self._session
        workspace = session.workspace
        if not way:
            added = await self._shown(
                "Adding files", lambda p: workspace.imports.add([drop.successor.file], progress=p)
            )
            session.show_largest(added)
            return
        done = await self._shown(f"Storing {drop.file_name}", lambda p: workspace.refreshing.take(drop, way, p))
        taken = [table.id for table in drop.successor.tables]
        session.dataset_id = session.dataset_id if session.dataset_id in taken else taken[0]  # Undo acts on it.
        session.table_chosen.emit()
        outcome = RefreshedDialog(self._parent, f"{drop.file_name} is in", done)
        await outcome.answered(lambda _: None)


class DropDialog(Dialog):
    def __init__(
        self,
        session: Session,
        parent: QWidget,
        successors: list[Successor],
        drop: Drop,
        likeliest: tuple[str, str],
        choice: str = "",
    ) -> None:
        """`choice` is what the analyst asked for, if anything."""
        super().__init__(parent, "A Later File", 700, 580)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._session = session
        self._successors = successors
        self._drop = drop
        self._working = Latest(session.jobs, self)
        self._title = label(role="title")
        self._reason = label(role="muted")
        self.table = Choice("The table that it follows", {n: _names(each) for n, each in enumerate(successors)})
        self.table.currentIndexChanged.connect(self._follow_another)
        self._group = QButtonGroup(self)
        self.choices = {
            key: having(QRadioButton(words[0]), accessibleDescription=words[1]) for key, words in CHOICES.items()
        }
        order = sorted(CHOICES, key=lambda key: key != (choice or likeliest[0]))
        for key in order:
            self._group.addButton(self.choices[key])
            self.choices[key].setFixedWidth(self.choices["add"].sizeHint().width() + 12)
        options = [row(self.choices[key], label(CHOICES[key][1], "muted")) for key in order]
        self.skips = having(QCheckBox("Leave out the rows that are already there"), checked=True)
        self._doubt = label()
        self.same_dates = {key: QRadioButton(words) for key, words in SAME_DATES.items()}
        self._dates_group = QButtonGroup(self)
        for each in self.same_dates.values():
            self._dates_group.addButton(each)
        self._dates_question = panel(column(self._doubt, *self.same_dates.values(), gap=6, margin=10), "notice")
        self.partial = QCheckBox("Go on, and leave those tables as they are")
        self.page = Page(gap=8, margin=12)
        self.go = button("Replace", self.accept, "primary")
        self.lay_out(
            column(self._title, self._reason, gap=2),
            *([row(label("It follows", wrap=False), self.table)] if successors[1:] else []),
            column(*options, gap=6),
            self._dates_question,
            panel(column(self.page, margin=1), "card"),
            self.skips,
            self.partial,
            buttons=[None, button("Cancel", self.reject), self.go],
        )
        self._describe(drop, likeliest, choice)
        self.choices[order[0]].setFocus()
        self._group.buttonToggled.connect(lambda _, is_on: self._preview() if is_on else None)
        self._dates_group.buttonToggled.connect(lambda _, is_on: self._preview() if is_on else None)
        self.skips.toggled.connect(self._preview)
        self.partial.toggled.connect(self._preview)

    def _describe(self, drop: Drop, likeliest: tuple[str, str], choice: str = "") -> None:
        self._drop = drop
        self._doubt.setText(drop.same_dates())
        # An answer holds for one table, and an exclusive group cannot be left with none chosen.
        self._dates_group.setExclusive(False)
        for each in self.same_dates.values():
            each.setChecked(False)
        self._dates_group.setExclusive(True)
        self._title.setText(f"{drop.file_name} follows {_names(drop.successor)}")
        self._reason.setText(likeliest[1])
        self.choices[choice or likeliest[0]].setChecked(True)
        self._preview()

    def _follow_another(self) -> None:
        refreshing = self._session.workspace.refreshing
        successor = self._successors[self.table.value()]

        def read(progress: Progress) -> tuple[Drop, tuple[str, str]]:
            drop = refreshing.read(successor, progress)
            return drop, _weighed(drop)

        self._wait("Reading the file…")
        self._working.request(read, lambda found: self._describe(*found), self._show_problem)

    @property
    def choice(self) -> str:
        return next(key for key, each in self.choices.items() if each.isChecked())

    def _way(self) -> Way | None:
        if self.choice == "append" and self.same_dates["replace"].isChecked():
            return "append over its dates"
        if self.choice == "append":
            return "append new rows" if self.skips.isChecked() else "append"
        return "replace" if self.choice == "replace" else None

    def _wait(self, text: str) -> None:
        self.go.setEnabled(False)
        self.page.show_only(label(text, "muted"))

    def _preview(self) -> None:
        drop, way = self._drop, self._way()
        if drop.successor is not self._successors[self.table.value()]:
            return self._follow_another()
        refreshing = self._session.workspace.refreshing
        verb = CHOICES[self.choice][0]
        self.go.setText(verb)
        self.go.setAccessibleName(verb)
        self.partial.setVisible(bool(way and drop.successor.missing))
        if self.choice != "append":
            self.skips.hide()
        is_in_doubt = self.choice == "append" and bool(self._doubt.text())
        self._dates_question.setVisible(is_in_doubt)
        if is_in_doubt and not self._dates_group.checkedButton():
            self._working.cancel()
            self.skips.hide()
            return self._wait("Say what those rows are, to see what would change.")
        if not way:
            self._working.cancel()
            tables = counted(len(drop.successor.file.sheets), "table")
            self.page.show_only(label(f"Adds {tables}. The report goes on showing {_names(drop.successor)}."))
            return self.go.setEnabled(True)

        def compare(_: Progress) -> tuple[dict[str, list[Finding]], list[str], bool]:
            return (
                drop.changes(way),
                refreshing.followers(drop.successor.tables),
                way in ("append", "append new rows") and bool(drop.repeats()),
            )

        self._wait("Working out what would change…")
        return self._working.request(compare, lambda found: self._show(*found), self._show_problem)

    def _show(self, changes: dict[str, list[Finding]], followers: list[str], has_repeats: bool) -> None:
        successor = self._drop.successor
        about = [Finding(text=successor.lack(), tone="warning")] if successor.missing else []
        self.page.show_only(*finding_rows(about + [Finding(text=note) for note in successor.notes()]))
        for name, findings in changes.items():
            add(self.page.box, label(name, "strong"), *finding_rows(findings))
        tables = f"{named(followers, 12)}, and then " if followers else ""
        add(
            self.page.box,
            label(
                f"This refreshes {tables}the report. Steps are kept, and Undo on the Data tab takes it back.", "muted"
            ),
        )
        self.skips.setVisible(has_repeats)
        self.go.setEnabled(self.partial.isChecked() or not successor.missing)

    def _show_problem(self, text: str) -> None:
        self.page.show_only(*finding_rows([Finding(text=text, tone="warning")]))

    def answer(self) -> tuple[Drop, Way | None] | None:
        return (self._drop, self._way()) if self.result() == Dialog.DialogCode.Accepted else None


def _weighed(drop: Drop) -> tuple[str, str]:
    """The likeliest choice. It also compares every sheet with its table, so that the window need not wait for that."""
    drop.same_dates()
    return drop.likeliest()


def _names(successor: Successor) -> str:
    return named((table.name for table in successor.tables), 3)


class RefreshedDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, done: Refresh) -> None:
        findings = [Finding(text=failure.sentence, tone="warning") for failure in done.failed]
        findings += [
            Finding(text=f"{quoted(each.name)} now has {counted(each.rows, 'row')}.", tone="good")
            for each in done.tables
        ]
        if done.refreshed:
            findings.append(Finding(text=f"Refreshed {named(done.refreshed, 20)}.", tone="good"))
        findings += [Finding(text=note) for note in done.notes]
        super().__init__(parent, "Refreshed", 600, min(140 + sum(30 + len(each.text) // 4 for each in findings), 520))
        self.page = Page(gap=8, margin=0)
        self.page.show_only(*finding_rows(findings))
        self.lay_out(label(title, "title"), self.page, buttons=[None, button("Close", self.accept, "primary")])


class OutOfDateNotice(QWidget):
    """Says why the table that is showing is out of date, for as long as it is."""

    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self._session = session
        self._asking = Latest(session.jobs, self)
        self.text = label()
        self.again = button("Refresh", self._refresh, hint="Try again to bring every table up to date")
        self.setLayout(column(panel(row(picture("warning"), self.text, self.again, margin=10), "notice")))
        session.table_chosen.connect(self._ask)
        session.happened.connect(self._on_event)
        self._ask()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved | Removed) and isinstance(event.record, Dataset | Lesson):
            self._ask()

    def _ask(self) -> None:
        project, id = self._session.project, self._session.dataset_id
        self._asking.request(lambda _: out_of_date(project).get(id, ""), self._show)

    def _show(self, cause: str) -> None:
        self.text.setText(f"This table is out of date. {cause}")
        self.again.setEnabled(not self._session.project.is_read_only)
        self.setVisible(bool(cause))

    def _refresh(self) -> None:
        session = self._session

        async def refreshing() -> None:
            done = await session.jobs.in_turn(lambda progress: session.workspace.refreshing.refresh(progress))
            session.table_chosen.emit()
            if done.failed:
                RefreshedDialog(self, "Not all could be refreshed", done).open()

        session.jobs.start(refreshing(), "Refreshing")
