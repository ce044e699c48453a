"""How much of a language model's context a text takes."""

import re
from bisect import bisect_right
from collections.abc import Callable

PIECE = re.compile(r" ?[A-Z]{2}| ?[A-Za-z][a-z]{0,3}| ?[^\w\s]|.", re.DOTALL)


def tokens_in(text: str) -> int:
    """It errs high, and needs no tokenizer. Each digit counts as a token, as it does for Qwen."""
    return len(PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


def fitted(cut: Callable[[int], str], longest: int, room: int) -> str:
    """The longest `cut(length)`, up to a length of `longest`, that takes at most `room` tokens."""
    if tokens_in(whole := cut(longest)) <= room:
        return whole
    return cut(max(bisect_right(range(longest), room, key=lambda length: tokens_in(cut(length))) - 1, 0))
