"""Opening a project for one command, and waiting for its work."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from stillroom.core.settings import load_settings
from stillroom.workspace import Workspace

T = TypeVar("T")
TURN_SECONDS = 15


@contextmanager
def opened(path: Path, create: bool = False, read_only: bool = False, **settings: Any) -> Iterator[Workspace]:
    # Commands that add to a project are often started together, so each waits for its turn.
    wait_seconds = TURN_SECONDS if create else 0
    workspace = Workspace(path, create, load_settings(**settings), read_only, wait_seconds)
    try:
        yield workspace
    finally:
        workspace.close_files()


def wait_for(workspace: Workspace, work: Callable[[], Awaitable[T]]) -> T:
    import asyncio  # A command that only reads has no event loop, and need not import one.

    async def then_end_children() -> T:
        try:
            return await work()
        finally:
            await workspace.end_children()

    return asyncio.run(then_end_children())
