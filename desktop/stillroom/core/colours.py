"""A theme's colours, which the window and the charts share."""

import json
from functools import cache
from pathlib import Path

from stillroom.core.paths import bundled

SCRIPTS = ("Thai", "Devanagari", "Arabic", "Bengali", "Tamil", "CJK SC")
FONTS = [
    "Inter",
    *(f"Noto Sans {script}" for script in SCRIPTS),
    "Segoe UI",
    "Helvetica Neue",
    "Noto Sans",
    "DejaVu Sans",
]


@cache
def colours(theme: str) -> dict[str, str]:
    return dict(json.loads(bundled("resources", "themes", f"{theme}.json").read_bytes()))


def font_files() -> list[Path]:
    return sorted(bundled("resources", "fonts").glob("*.[ot]tf"))
