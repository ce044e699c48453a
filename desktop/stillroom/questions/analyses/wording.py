"""The phrases of resources/words/statistics.toml."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from stillroom.core.paths import bundled
from stillroom.core.statistics import OptionValue
from stillroom.questions.spans.tokens import Token, tokens_of
from stillroom.questions.spans.vocabulary import Words, phrases_of

LONGEST_PHRASE = 7


@dataclass(frozen=True)
class Analysis:
    says: str
    forms: list[str]
    options: dict[str, OptionValue] = field(default_factory=dict)
    groups: int | None = None
    or_else: list[str] = field(default_factory=list)
    everyday: bool = False
    cue: str = ""


@dataclass(frozen=True)
class Choice:
    says: str
    sets: dict[str, OptionValue] = field(default_factory=dict)
    clears: list[str] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Piece:
    """A run of a request's tokens, and what it is taken for."""

    start: int
    end: int
    kind: str
    value: Any = None


@cache
def _phrases() -> dict[Words, list[tuple[str, Any]]]:
    data = tomllib.loads(bundled("resources", "words", "statistics.toml").read_text("utf-8"))
    listings: list[tuple[str, str, Any]] = [
        *((each["says"], "cued" if "cue" in each else "analysis", Analysis(**each)) for each in data["analyses"]),
        *((each["says"], "choice", Choice(**each)) for each in data["options"]),
        *((says, "role", role) for role, says in data["roles"].items()),
        *((says, "role_after", role) for role, says in data["roles_after"].items()),
        *((says, kind, None) for kind, says in data["words"].items()),
    ]
    phrases: dict[Words, list[tuple[str, Any]]] = defaultdict(list)
    phrases[(",",)].append(("joining", None))
    for says, kind, value in listings:
        for phrase in phrases_of(says):
            phrases[phrase].append((kind, value))
    return dict(phrases)


def phrases_in(tokens: list[Token]) -> list[Piece]:
    """All that there are, whether or not they overlap."""
    words = [token.word for token in tokens]
    return [
        Piece(start, end, kind, value)
        for start in range(len(words))
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1)
        for kind, value in _phrases().get(tuple(words[start:end]), [])
    ]


def kinds_in(text: str) -> set[str]:
    return {piece.kind for piece in phrases_in(tokens_of(text))}


def may_name_an_analysis(text: str) -> bool:
    """A quick look, before the tables' words are sought."""
    pieces = phrases_in(tokens_of(text))
    roles = {piece.value for piece in pieces if piece.kind == "role"}
    return any(piece.kind == "analysis" or (piece.kind == "cued" and piece.value.cue in roles) for piece in pieces)
