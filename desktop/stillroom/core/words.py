"""The lists in resources/words, each read once."""

import tomllib
from functools import cache
from typing import Any

from stillroom.core.paths import bundled


@cache
def words_file(name: str) -> dict[str, Any]:
    return tomllib.loads(bundled("resources", "words", f"{name}.toml").read_text("utf-8"))
