"""What flows back from a request. The window and the command line render the same events."""

from collections.abc import Callable
from dataclasses import dataclass

from stillroom.core.chats import Reply
from stillroom.core.record import Stored
from stillroom.core.runs import Output


@dataclass(frozen=True)
class Saved:
    record: Stored


@dataclass(frozen=True)
class Removed:
    record: Stored


@dataclass(frozen=True)
class CellOutput:
    """Output of a cell that is still running."""

    cell: int
    output: Output


@dataclass(frozen=True)
class Replying:
    """The reply so far."""

    chat: int
    reply: Reply


@dataclass(frozen=True)
class KernelState:
    text: str


Event = Saved | Removed | CellOutput | Replying | KernelState


class Events:
    """Listeners are called on the thread that publishes."""

    def __init__(self) -> None:
        self.listeners: list[Callable[[Event], None]] = []

    def publish(self, event: Event) -> None:
        for listener in list(self.listeners):
            listener(event)
