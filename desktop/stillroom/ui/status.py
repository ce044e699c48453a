"""The status bar: the work in hand with Stop, the kernel, the language model, and where data goes."""

from urllib.parse import urlsplit

from PySide6.QtWidgets import QProgressBar, QStatusBar

from stillroom.core.events import Event, KernelState
from stillroom.core.settings import Settings
from stillroom.core.wording import shortened
from stillroom.inference.catalogue import chosen_model
from stillroom.ui.jobs import Jobs
from stillroom.ui.widgets import button, column, having, label, panel, picture, row


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._doing, self._model, self.kernel, self.reach = (label(role="small", wrap=False) for _ in range(4))
        self._bar = having(QProgressBar(), textVisible=False, maximumWidth=120, accessibleName="Progress")
        self.stop = button("Stop", jobs.stop, "quiet")
        self._progress = panel(row(label(" ", wrap=False), self._doing, self._bar, self.stop, None))
        self.addWidget(self._progress)
        offline = row(picture("offline", 14), self.reach, gap=4)
        self.addPermanentWidget(panel(row(self.kernel, self._model, column(None, offline, None, gap=0), gap=20)))
        self._progress.hide()
        jobs.progressed.connect(self._show_progress)

    def _show_progress(self, text: str, share: float | None) -> None:
        self._progress.setVisible(bool(text))
        self._doing.setText(shortened(text, 60))
        self._bar.setRange(0, 0 if share is None else 100)
        self._bar.setValue(int((share or 0) * 100))

    def show_event(self, event: Event) -> None:
        if isinstance(event, KernelState):
            self.kernel.setText(event.text)

    def show_settings(self, settings: Settings) -> None:
        """Show the server and the language model. Raises BadInput if that model is not there."""
        server = urlsplit(settings.server).netloc
        self.reach.setText(f"Questions and results go to {server}  " if server else "Offline  ")
        if server:
            name = settings.server_model or "on the server"
        elif model := chosen_model(settings.model):
            name = model.stem
        else:
            name = "none"
        self._model.setText(f"Language model: {name}")
