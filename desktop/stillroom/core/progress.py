"""How long work on a thread reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable

from stillroom.core.errors import Stopped


class Progress:
    def __init__(self, show: Callable[[str, float | None], None] = lambda text, share: None) -> None:
        self._show = show
        self.stopped = threading.Event()

    def __call__(self, text: str, share: float | None = None) -> None:
        """Report, or raise Stopped. May be called from any thread."""
        if self.stopped.is_set():
            raise Stopped("Stopped.")
        self._show(text, share)
