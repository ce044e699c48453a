"""Fitting a chat into the model's context: its opening, a rolling summary of the middle, and the recent turns."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from stillroom.core.chats import Message
from stillroom.core.wording import shortened
from stillroom.inference.interface import LanguageModel, Messages
from stillroom.inference.tokens import tokens_in

TOKENS_OF_A_TURN = 8
"""What a chat template puts round each message."""
SHRINKINGS = 3
ROLLED_AT_ONCE = 4
"""Turns leave the recent ones in blocks, so the prompt's start seldom changes and the model need not reread it."""

Round = tuple[str, str]


def _text_of(message: dict[str, Any]) -> str:
    return f"{message['content']}{message.get('tool_calls', '')}"


def size_of(messages: Messages) -> int:
    """In tokens, as is all room here."""
    return sum(tokens_in(_text_of(each)) + TOKENS_OF_A_TURN for each in messages)


async def within(model: LanguageModel, room: int, build: Callable[[int], Messages]) -> Messages:
    """The messages that `build` makes for an estimated room, made shorter until the model's own count fits too."""
    messages = build(allowed := room)
    for _ in range(SHRINKINGS if size_of(messages) > room / 2 else 0):
        taken = await model.count_tokens("\n".join(map(_text_of, messages))) + TOKENS_OF_A_TURN * len(messages)
        if taken <= room:
            break
        allowed = int(min(allowed, size_of(messages)) * room / taken * 0.9)
        messages = build(allowed)
    return messages


def turns_of(messages: list[Message]) -> list[Round]:
    return [(a.text, b.text) for a, b in pairwise(messages) if a.role == "analyst" and b.reply]


def remembered(turns: list[Round], room: int, said: Callable[[str], str]) -> Messages:
    """The turns as messages of at most `room` tokens. The summary only quotes, so it invents nothing."""

    def spoken(question: str, answer: str) -> Messages:
        most = max(room // 3, 40)  # In characters.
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
        if sum(map(tokens_in, [*lines, line])) > room / 5:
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
