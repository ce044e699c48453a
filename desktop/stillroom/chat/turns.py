"""How a message is to be answered, and what it may come to."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from stillroom.chat.routing import Context, Mode
from stillroom.core.chats import Message, Permission, Reply
from stillroom.project.records import Dataset

Show = Callable[[Reply], None]


async def nobody_to_ask(permission: Permission) -> bool:
    return False


@dataclass
class Proposal:
    """The message asks for a prediction model. Nothing starts until the analyst confirms the framing."""

    dataset: Dataset
    target: str
    goal: str


@dataclass(frozen=True)
class Turn:
    """How one message is to be answered."""

    mode: Mode = "ask"
    shown: Dataset | None = None
    """The table that the analyst is looking at."""
    ask: Callable[[Permission], Awaitable[bool]] = nobody_to_ask
    tools: list[str] | None = None
    """Narrows those of the skill."""
    plan: bool = False
    documents: list[str] | None = None
    """The documents to look in; with none, all."""
    agent: bool = False
    """Goes straight to the language model."""


@dataclass(frozen=True)
class Asked:
    """A message that is being answered."""

    chat: int
    text: str
    turn: Turn
    context: Context
    table: Dataset | None
    """The one that it is likeliest to be about."""
    earlier: list[Message]
    """The last few, which a follow-up may lean on."""
    show: Show
    """Shows the reply so far."""
