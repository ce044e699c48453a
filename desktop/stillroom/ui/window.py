"""The main window: menus, and either the first screen or an open project."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QMainWindow

from stillroom.core.diagnostics import UNEXPECTED, write_diagnostics
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.outputs import check_output, writing_output
from stillroom.core.settings import load_settings, save_settings
from stillroom.core.wording import shortened
from stillroom.data.sample import SAMPLE_TABLE
from stillroom.project.damage import Damaged
from stillroom.project.project import SUFFIX
from stillroom.ui import doors
from stillroom.ui.files import choose_to_save, remember_project
from stillroom.ui.jobs import Jobs
from stillroom.ui.layout import remember, remembered
from stillroom.ui.manual import Manual
from stillroom.ui.menus import Command, Menus, add_menus
from stillroom.ui.session import Session
from stillroom.ui.status import StatusBar
from stillroom.ui.theme import icon, theme
from stillroom.ui.welcome import Welcome
from stillroom.ui.widgets import (
    add,
    ask_for_text,
    button,
    clear,
    column,
    confirm,
    label,
    panel,
    picture,
    row,
    tell,
)
from stillroom.workspace import Workspace

if TYPE_CHECKING:
    from stillroom.ui.panes import Panes


class Window(QMainWindow):
    panes: "Panes"
    jobs: Jobs
    is_open: bool

    def __init__(self, menus: Menus["Window"]) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.is_open = False
        self.jobs = Jobs(self)
        self.settings = load_settings()
        self._switches = Jobs(self)
        self._switching = asyncio.Lock()
        self.closed = asyncio.Event()
        self.setWindowIcon(icon("stillroom"))
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 860)))
        self.restoreGeometry(remembered("window"))
        self.error = label()
        self._body = column()
        dismiss = button("", self._dismiss, "quiet", "close", "Dismiss")
        self._diagnose = button("Save a Diagnostic File…", self.save_diagnostics, hint="It holds none of your data")
        self._notice = panel(
            row(panel(row(picture("warning"), self.error, self._diagnose, dismiss, margin=10), "notice"), margin=8)
        )
        page = column(self._notice, gap=0)
        page.addLayout(self._body, 1)
        self.setCentralWidget(panel(page))
        self._notice.hide()
        self.commands = add_menus(self, menus, self._run)
        self.status = StatusBar(self.jobs)
        self.setStatusBar(self.status)
        self.jobs.failed.connect(self.show_error)
        self.jobs.progressed.connect(self._enable_commands)
        self._apply_settings()
        self._show_welcome()

    def _run(self, command: Command["Window"]) -> None:
        command.run(self)

    def _enable_commands(self) -> None:
        for action, command in self.commands.values():
            action.setEnabled(bool(command.enabled(self)))

    def show_error(self, text: str) -> None:
        earlier = self.error.text().split("\n")[-3:] if self._notice.isVisible() else []
        self.error.setText("\n".join(dict.fromkeys([*earlier, shortened(text, 700)])))
        self._diagnose.setVisible(UNEXPECTED in self.error.text())
        self._notice.show()

    def save_diagnostics(self) -> None:
        def save(out: Path) -> None:
            self.jobs.start(self.jobs.on_thread(lambda _: write_diagnostics(out)), f"Saving {out.name}")

        choose_to_save(self, "Save a Diagnostic File", "Stillroom diagnostics", {"Text": ".txt"}, save)

    def _dismiss(self) -> None:
        self._notice.hide()

    def _apply_settings(self) -> None:
        self.settings = load_settings()
        theme.apply(self.settings.theme)
        if self.is_open:
            self.panes.session.workspace.settings = self.settings
            self.panes.session.settings_changed.emit()
        try:
            self.status.show_settings(self.settings)
        except BadInput as error:
            self.show_error(str(error))

    def open_settings(self) -> None:
        async def opening() -> None:
            settings_dialog = await doors.SETTINGS_DIALOG.opened()
            dialog = settings_dialog(self, self.settings, self.jobs)
            dialog.saved.connect(self._apply_settings)
            dialog.open()

        self._outside_jobs(opening())

    def open_manual(self) -> None:
        Manual(self).show()

    def switch_theme(self) -> None:
        save_settings(theme="dark" if theme.name == "light" else "light")
        self._apply_settings()

    def _show_welcome(self) -> None:
        clear(self._body)
        self.welcome = Welcome(self.open_files, self.open_sample)
        add(self._body, self.welcome)
        self.setWindowTitle("Stillroom")
        self._enable_commands()

    def _switch(
        self, opener: Callable[[], Workspace] | None, then: Callable[[Session], Any] = lambda session: None
    ) -> "asyncio.Task[None]":
        """Show the project that `opener` gives, or stay in this one; then do something in it."""

        async def switching() -> Any:
            async with self._switching:
                if opener or not self.is_open:
                    try:  # If this fails, the open project stays open.
                        workspace = await asyncio.to_thread(opener or Workspace.unnamed)
                    except Damaged as error:
                        return confirm(self, "Recover it?", str(error), "Recover", partial(self._recover, error.path))
                    await self._leave()
                    await self._enter(workspace)
                return then(self.panes.session)

        self._dismiss()
        return self._outside_jobs(switching())

    def _outside_jobs(self, work: Any) -> "asyncio.Task[None]":
        """Start work that goes on when the open project is left, which ends the project's own jobs."""
        return self._switches.start(work, on_error=self.show_error)

    async def _enter(self, workspace: Workspace) -> None:
        panes = await doors.PANES.opened()
        if workspace.project.runs.ids():  # The tabs that show a run ask for this as they are built.
            await asyncio.to_thread(lambda: workspace.analyses)
        session = Session(workspace, self.jobs)
        self.panes = panes(session)
        await asyncio.sleep(0.01)  # Building and showing are each slow.
        self.is_open = True
        clear(self._body)
        add(self._body, self.panes)
        session.happened.connect(self.status.show_event)
        session.table_chosen.connect(self._enable_commands)
        session.chat_chosen.connect(self._enable_commands)
        session.document_chosen.connect(self._enable_commands)
        session.password_wanted.connect(
            lambda error: ask_for_text(self, str(error), "", partial(session.add_files, [error.path]), secret=True)
        )
        session.project_wanted.connect(self.open_files)
        session.index_documents()
        if not workspace.project.is_read_only:
            self.jobs.start(session.keep_schedules())
        self._name_window()
        self.jobs.start(self._tell_what_waits(workspace))
        self._enable_commands()
        self.panes.chat.entry.setFocus()

    async def _tell_what_waits(self, workspace: Workspace) -> None:
        if waiting := await asyncio.to_thread(workspace.waiting_for_acceptance):
            self.show_error(waiting)

    def _name_window(self) -> None:
        workspace = self.panes.session.workspace
        remember_project(workspace.project.path)
        state = " (stored, but not named yet)" if workspace.project.is_unnamed else ""
        if workspace.project.is_read_only:
            state += " (read-only)"
        self.setWindowTitle(f"{workspace.project.path.stem}{state} – Stillroom")
        if why := workspace.project.database.why_read_only:
            self.show_error(f"This project is read-only, as {why}. File > Save As makes a copy that you can change.")

    async def _leave(self) -> None:
        if self.is_open:
            self.is_open = False
            self._enable_commands()
            remember("panes", self.panes.arrangement())
            self.panes.hide()
            await self.panes.session.close()
            for dialog in self.findChildren(QDialog):
                dialog.close()
            self.status.kernel.clear()

    def open_files(self, paths: list[Path]) -> None:
        """A language model is installed and a project is opened. Everything else is added to the project."""
        models = [path for path in paths if path.suffix.lower() == ".gguf"]
        locked = [path for path in paths if path.suffix.lower() == ".age"]
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        others = [path for path in paths if path.suffix.lower() not in (".gguf", ".age", SUFFIX)]
        for path in models:
            self.jobs.start(self._install_model(path), f"Copying {path.name}")
        if locked:
            ask_for_text(self, f"Passphrase of {locked[0].name}", "", partial(self._unlock, locked[0]), secret=True)
            return
        if models and not (projects or others):
            return
        opener = None
        if projects and not self._is_showing(projects[0]):
            opener = partial(Workspace, projects[0])
        self._switch(opener, lambda session: session.add_files(others))

    def _is_showing(self, project: Path) -> bool:
        return self.is_open and project.resolve() == self.panes.session.project.path.resolve()

    async def _install_model(self, path: Path) -> None:
        add_models = await doors.ADD_MODELS.opened()
        (name,) = await self.jobs.on_thread(lambda _: add_models(path))
        save_settings(model=name)
        self._apply_settings()

    def _unlock(self, path: Path, passphrase: str) -> None:
        def unlocked() -> Workspace:
            unlock = doors.UNLOCK()
            out = Workspace.unnamed_path(Path(path.stem).stem)
            return Workspace(unlock(path, passphrase, out))

        self._switch(unlocked)

    def _recover(self, path: Path) -> None:
        out = Workspace.unnamed_path(f"{path.stem} recovered")
        lost: list[str] = []

        def recovered() -> Workspace:
            recover = doors.RECOVER()
            lost.extend(recover(path, out))
            return Workspace(out)

        self._switch(
            recovered,
            lambda _: tell(self, "What Was Lost", [*lost, "Some of the latest messages or changes may be missing."]),
        )

    def open_sample(self) -> None:
        self._switch(lambda: Workspace.unnamed("Sample project"), lambda session: session.add_files([SAMPLE_TABLE]))

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        if "\n" not in text.strip():
            self.show_error("Copy some cells, with their column names, in a spreadsheet first.")
            return
        self._switch(
            None, lambda session: session.change_table("Pasting", lambda _: session.workspace.imports.paste(text)[0])
        )

    def save_file(self, path: Path, content: bytes) -> None:
        """Write a small file, such as a chart, on the window's thread."""
        try:
            with writing_output(path, self.panes.session.workspace.tables.source_files()) as partial:
                partial.write_bytes(content)
        except StillroomError as error:
            self.jobs.failed.emit(str(error))

    def save_as(self, path: Path) -> None:
        workspace = self.panes.session.workspace

        def move(_: object) -> None:
            if path.resolve() != workspace.project.path.resolve():
                check_output(path, workspace.tables.source_files())
            workspace.save_as(path)

        async def saving() -> None:
            await self.jobs.on_thread(move)
            self._dismiss()
            self._name_window()

        self.jobs.start(saving(), f"Saving {path.name}")

    def close_project(self) -> None:
        async def closing() -> None:
            async with self._switching:
                await self._leave()
                self._show_welcome()

        self._outside_jobs(closing())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        async def closing() -> None:
            try:
                async with self._switching:
                    await self._leave()
                    await self.jobs.close()
            finally:
                self.closed.set()

        remember("window", self.saveGeometry())
        self._outside_jobs(closing())
        event.accept()
