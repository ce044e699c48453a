"""The one policy for what waits for the analyst, and the watchdog on that wait."""

import asyncio
from collections.abc import Awaitable
from typing import Literal, TypeVar

Risk = Literal["reads", "runs code", "changes data", "leaves", "starts a stage"]
T = TypeVar("T")


def reason_to_ask(risk: Risk, confident: bool = True, confined: bool = False) -> str:
    """Why this needs approval, or nothing if it does not."""
    if risk == "starts a stage":
        return "A run goes on only with your approval."
    if risk == "changes data":
        return "It changes the table. Undo takes it back."
    if risk == "leaves":
        return "This text will leave Stillroom."
    if risk == "runs code" and not confined:
        return "On this computer, code cannot be kept away from your files and the network."
    return "" if confident else "The language model is not sure of this step."


async def answered_in_time(asking: Awaitable[T], seconds: float) -> T | None:
    """Wait for the answer, and give None once the request is stale. Silence is never approval."""
    try:
        # Python 3.11's wait_for would drop a cancellation that comes together with the answer.
        async with asyncio.timeout(seconds):
            return await asking
    except TimeoutError:
        return None
