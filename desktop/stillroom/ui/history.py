"""The states that a tab has been in, for undo and redo."""

from collections.abc import Callable
from typing import Generic, TypeVar

MOST_STEPS = 200
T = TypeVar("T")


class History(Generic[T]):
    def __init__(self, first: T) -> None:
        self.now = first
        self.done: list[T] = []
        self.undone: list[T] = []

    def take(self, step: T) -> None:
        self.done = [*self.done[-MOST_STEPS:], self.now]
        self.undone = []
        self.now = step

    def undo(self) -> None:
        self.undone.append(self.now)
        self.now = self.done.pop()

    def redo(self) -> None:
        self.done.append(self.now)
        self.now = self.undone.pop()

    def keep(self, is_kept: Callable[[T], bool]) -> None:
        """The present one stays in any case."""
        self.done = list(filter(is_kept, self.done))
        self.undone = list(filter(is_kept, self.undone))

    def rewrite(self, change: Callable[[T], T]) -> None:
        self.done = list(map(change, self.done))
        self.undone = list(map(change, self.undone))
        self.now = change(self.now)
