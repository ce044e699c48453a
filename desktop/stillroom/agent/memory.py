"""Fitting a chat into the model's context: its opening, a rolling summary of the middle, and the recent turns."""

from collections.abc import Callable
from itertools import pairwise

from stillroom.core.chats import Message
from stillroom.core.wording import shortened
from stillroom.inference.interface import Messages

CHARACTERS_A_TOKEN = 2.5
"""Low, as numbers and code take more tokens than prose."""
ROLLED_AT_ONCE = 4
"""Turns leave the recent ones in blocks, so the prompt's start seldom changes and the model need not reread it."""

Round = tuple[str, str]


def size_of(messages: Messages) -> int:
    return sum(len(message["content"]) + len(str(message.get("tool_calls", ""))) + 20 for message in messages)


def turns_of(messages: list[Message]) -> list[Round]:
    return [(a.text, b.text) for a, b in pairwise(messages) if a.role == "analyst" and b.reply]


def remembered(turns: list[Round], room: int, said: Callable[[str], str]) -> Messages:
    """The turns as messages of at most `room` characters. The summary only quotes, so it invents nothing."""

    def spoken(question: str, answer: str) -> Messages:
        most = max(room // 8, 40)
        return [
            {"role": "user", "content": shortened(question, most)},
            {"role": "assistant", "content": said(shortened(answer, most))},
        ]

    opening = [message for turn in turns[:1] for message in spoken(*turn)]
    sizes = [size_of(spoken(*turn)) for turn in turns]
    cut = 1  # The first of the recent turns.
    recent = sum(sizes[1:])
    while cut < len(turns) - 1 and recent > room / 2:
        step = min(ROLLED_AT_ONCE, len(turns) - 1 - cut)
        recent -= sum(sizes[cut : cut + step])
        cut += step
    lines: list[str] = []
    for question, answer in reversed(turns[1:cut]):
        line = f"- {shortened(question, 80)} → {shortened(answer, 100)}"
        if sum(map(len, lines)) + len(line) > room / 5:
            break
        lines.insert(0, line)
    summary = [
        {"role": "user", "content": "Sum up what came next."},
        {"role": "assistant", "content": said("\n".join(lines))},
    ]
    messages = [*opening, *(summary if lines else []), *(message for turn in turns[cut:] for message in spoken(*turn))]
    while messages and size_of(messages) > room:
        del messages[:2]
    return messages


def latest(exchanges: list[Messages], room: int) -> Messages:
    """The latest whole exchanges that fit, and always the last."""
    kept: Messages = []
    for exchange in reversed(exchanges):
        if kept and size_of(exchange + kept) > room:
            break
        kept = exchange + kept
    return kept
