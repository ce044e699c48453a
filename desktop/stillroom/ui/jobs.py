"""The one way in for slow work. It owns progress, Stop and the display of errors."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from stillroom.core.diagnostics import note_unexpected
from stillroom.core.errors import StillroomError, Stopped
from stillroom.core.progress import Progress

T = TypeVar("T")


class Jobs(QObject):
    progressed = Signal(str, object)
    """What is being done and how far it is, or "" when nothing is."""
    failed = Signal(str)
    stopping = Signal()
    _reported = Signal(str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: dict[asyncio.Task[Any], str] = {}
        self._threads: dict[asyncio.Future[Any], Progress] = {}
        self._turn = asyncio.Lock()
        self._reported.connect(self._show)

    @property
    def busy(self) -> bool:
        return any(self._tasks.values())

    def start(
        self, work: Awaitable[Any], title: str = "", on_error: Callable[[str], Any] | None = None
    ) -> "asyncio.Task[Any]":
        """Start the work. If it has a title, it shows in the status bar and Stop ends it."""
        task = asyncio.ensure_future(work)
        self._tasks[task] = title
        task.add_done_callback(lambda _: self._finished(task, on_error or self.failed.emit))
        if title:
            self.progressed.emit(title, None)
        return task

    async def on_thread(self, work: Callable[[Progress], T]) -> T:
        """Run the work on a thread. Cancelling the await also tells the thread to stop."""
        progress = Progress(self._reported.emit)
        future = asyncio.ensure_future(asyncio.to_thread(work, progress))
        self._threads[future] = progress
        future.add_done_callback(self._forget_thread)
        try:
            return await asyncio.shield(future)
        finally:
            progress.stopped.set()

    async def in_turn(self, change: Callable[[Progress], T]) -> T:
        """Like `on_thread`, but after the changes that were asked for earlier, so that the last one stands."""
        async with self._turn:
            return await self.on_thread(change)

    def _forget_thread(self, future: "asyncio.Future[Any]") -> None:
        del self._threads[future]
        if not future.cancelled():
            future.exception()  # Nobody awaits work that was stopped, and asyncio would log an error left unread.

    def _show(self, text: str, share: float | None) -> None:
        if self.busy:
            self.progressed.emit(text, share)

    def _finished(self, task: "asyncio.Task[Any]", on_error: Callable[[str], Any]) -> None:
        if self._tasks.pop(task):
            self.progressed.emit(next(filter(None, reversed(self._tasks.values())), ""), None)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Stopped):
            on_error(describe_error(error))

    def stop(self) -> None:
        for task, title in list(self._tasks.items()):
            if title:
                task.cancel()
        self.stopping.emit()

    async def close(self) -> None:
        """End all other work, and wait for it, so that nothing uses the project after it is closed."""
        tasks = [task for task in self._tasks if task is not asyncio.current_task()]
        for task in tasks:
            task.cancel()
        self.stopping.emit()
        await asyncio.gather(*tasks, *self._threads, return_exceptions=True)


class Latest:
    """Work of which only the newest request matters. It waits a moment first, in case the analyst is still typing."""

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        self._jobs = jobs
        self._task: asyncio.Task[Any] | None = None
        owner.destroyed.connect(lambda: self.cancel())

    def request(
        self,
        work: Callable[[Progress], T],
        then: Callable[[T], Any],
        on_error: Callable[[str], Any] | None = None,
        delay: float = 0,
    ) -> None:
        async def later() -> None:
            await asyncio.sleep(delay)
            then(await self._jobs.on_thread(work))

        self.cancel()
        self._task = self._jobs.start(later(), on_error=on_error)

    def cancel(self) -> None:
        if self._task and not self._task.done():
            self._task.cancel()


def describe_error(error: BaseException) -> str:
    if isinstance(error, StillroomError):
        return str(error)
    if isinstance(error, OSError):
        return f"That could not be done: {error.strerror or error}."
    return note_unexpected(error)
