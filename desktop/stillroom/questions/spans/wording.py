"""The single words that the readers of charts, tests and remarks look out for."""

import tomllib
from functools import cache

from stillroom.core.paths import bundled


@cache
def _lists() -> dict[str, str]:
    return dict(tomllib.loads(bundled("resources", "words", "analyses.toml").read_text("utf-8"))["cues"])


@cache
def words_for(name: str) -> frozenset[str]:
    """One of the lists under [cues] in analyses.toml."""
    return frozenset(_lists()[name].split())
