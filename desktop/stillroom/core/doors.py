"""Parts that are built on first use, because their libraries take up to a second to import."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Door(Generic[T]):
    """Any thread may open it. The window does so with `opened`, so that it never waits for an import."""

    def __init__(self, build: Callable[[], T]) -> None:
        self._build = build
        self._lock = threading.RLock()
        self.built: T | None = None
        """The part, if something has needed it."""

    def __call__(self) -> T:
        with self._lock:
            if self.built is None:
                self.built = self._build()
            return self.built

    async def opened(self) -> T:
        import asyncio  # A command that only reads has no event loop, and need not import one.

        return self.built if self.built is not None else await asyncio.to_thread(self)
