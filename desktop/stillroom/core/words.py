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
