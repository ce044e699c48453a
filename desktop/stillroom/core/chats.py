"""The records of a conversation."""

from typing import Any, Literal

from stillroom.core.record import Record, Stored


class Reply(Record):
    status: Literal["answered", "unsure", "unanswerable"]
    text: str
    reading: str = ""
    columns: list[str] = []
    rows: list[list[Any]] = []
    engine: str = ""
    seconds: float = 0


class Chat(Stored):
    name: str


class Message(Stored):
    chat: int
    role: Literal["analyst", "stillroom"]
    text: str
    reply: Reply | None = None
    run: int | None = None
