"""The Settings dialog."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTabWidget, QWidget

from stillroom.core.paths import user_folder
from stillroom.core.policy import forbidden
from stillroom.core.settings import Settings, save_settings
from stillroom.core.wording import listed
from stillroom.inference.catalogue import LANGUAGE, catalogue
from stillroom.inference.install import add_from
from stillroom.inference.keys import store_key
from stillroom.routines.memories import clear_index
from stillroom.ui.data.fields import Field, field_for
from stillroom.ui.files import choose_files
from stillroom.ui.jobs import Jobs
from stillroom.ui.tool_servers import ToolServers
from stillroom.ui.widgets import Choice, Dialog, button, column, having, label, panel, row


class SettingsDialog(Dialog):
    saved = Signal()

    def __init__(self, parent: QWidget, settings: Settings, jobs: Jobs) -> None:
        super().__init__(parent, "Settings", 660)
        self._settings = settings
        self._jobs = jobs
        self.model = Choice("Language model", {})
        self._offer_models(settings.model)
        self.fields = {"model": Field().hold(self.model, self.model.currentIndexChanged, self.model.value)}
        general, language, web = (QFormLayout(horizontalSpacing=16, verticalSpacing=8) for _ in range(3))
        from_file = button(
            "Add from a File…",
            lambda: choose_files(self, "Add a Language Model", self._add_model, "Language models (*.gguf)"),
        )
        self.key = having(
            QLineEdit(), accessibleName="The server’s key", placeholderText="Kept in the system’s key store"
        )
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        form = general
        for name, info in ((name, info) for name, info in Settings.model_fields.items() if info.title):
            if name == "model":  # From here on, the settings are the language model's.
                form = language
                form.addRow("Language model", row(self.fields["model"], from_file))
                continue
            form = web if name == "search_address" else form
            self.fields[name] = field_for(info, getattr(settings, name), [])
            form.addRow(info.title or name, self.fields[name])
            if name == "remember_projects":
                form.addRow("", row(button("Forget My Other Projects", clear_index), None))
            if name == "server_model":
                form.addRow(self.key.accessibleName(), self.key)
        self.tabs = QTabWidget()
        self.objection = label(role="warning")
        for title, form, about in (
            ("General", general, "The two scores are cross-validated AUC, balanced accuracy or R²."),
            ("Language Model", language, f"Your own skills go in {user_folder('skills')}"),
            (
                "Web Search",
                web,
                "It is off while there is no address. Each query is shown to you before it leaves. Tavily’s "
                "key goes in STILLROOM_SEARCH_KEY.",
            ),
        ):
            self.tabs.addTab(panel(column(form, label(about, "small"), None, margin=12)), title)
        self.tool_servers = ToolServers(settings.tool_servers, jobs)
        self.tabs.addTab(self.tool_servers, "Tools (MCP)")
        if banned := sorted(forbidden()):
            self.objection.setText(f"Your administrator has forbidden: {listed(banned)}.")
        self.save = button("Save", self._save, "primary")
        self.lay_out(self.tabs, buttons=[self.objection, button("Cancel", self.reject), self.save])

    def _offer_models(self, chosen: str) -> None:
        installed = {entry.name: entry.name for entry in catalogue() if entry.installed and entry.role == LANGUAGE}
        self.model.offer({chosen: chosen} | {"auto": "The best installed", "none": "None"} | installed, chosen)

    def _add_model(self, paths: list[Path]) -> None:
        async def copy() -> None:
            self.setEnabled(False)
            try:
                await self._jobs.on_thread(lambda _: add_from(paths[0]))
                self._offer_models("auto")
            finally:
                self.setEnabled(True)

        self._jobs.start(copy(), f"Copying {paths[0].name}")

    def _save(self) -> None:
        values = {name: field.value() for name, field in self.fields.items()}
        key = self.key.text()
        values["server"] = values["server"].strip()
        if (servers := list(self.tool_servers.servers.values())) != self._settings.tool_servers:
            values["tool_servers"] = [server.model_dump() for server in servers]

        async def saving() -> None:
            save_settings(**{name: value for name, value in values.items() if value != getattr(self._settings, name)})
            self.saved.emit()
            if key and values["server"]:
                await self._jobs.on_thread(lambda _: store_key(values["server"], key))
            self.accept()

        self._jobs.start(saving(), on_error=self.objection.setText)
