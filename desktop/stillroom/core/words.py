"""The lists in resources/words, each read once, and values in the form that the lists have."""

import re
import tomllib
from functools import cache
from typing import Any

from stillroom.core.paths import bundled


@cache
def words_file(name: str) -> dict[str, Any]:
    return tomllib.loads(bundled("resources", "words", f"{name}.toml").read_text("utf-8"))


def plain(value: str) -> str:
    """A value in lower case, with single spaces in the place of its marks."""
    return " ".join(re.findall(r"[^\W_]+", value.casefold().replace("'", "").replace("’", "")))


def in_known_order(values: list[str]) -> list[str]:
    """The values as the first known scale that holds them all has them, or none if no scale does."""
    for line in words_file("scales")["scales"]:
        scale = line.split(", ")
        if all(plain(value) in scale for value in values):
            return sorted(values, key=lambda value: scale.index(plain(value)))
    return []


def stands_outside(value: str) -> bool:
    """It may stand beside a scale without being a point of it, as "Don't know" does."""
    return plain(value) in words_file("scales")["outside"].split(", ")
