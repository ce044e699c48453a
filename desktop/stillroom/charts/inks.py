"""The colours of a chart's series."""

SERIES = [
    "#e08a3c",
    "#5b8fd9",
    "#c45f8e",
    "#8aa83c",
    "#9070cf",
    "#d4b13a",
    "#4fb3d9",
    "#a1826b",
    "#8b95a3",
    "#6ac48f",
    "#5a62b8",
]
"""After the accent. They stand out on both themes, and none is red, which is for losses."""

LOWEST, NEUTRAL, HIGHEST = "#d9772b", "#cfd3d9", "#4f8ad9"
ON_DIVERGING = "#15181d"
"""Text that can be read on all of a diverging scale."""


def diverging_inks(count: int, middle: float) -> list[str]:
    """From orange through grey to blue, which the colour-blind can tell apart. `middle` of them lie below grey."""
    lower, upper = int(middle), int(count - middle)
    below = [_tint(LOWEST, (lower - place) / lower) for place in range(lower)]
    above = [_tint(HIGHEST, (place + 1) / upper) for place in range(upper)]
    return below + [NEUTRAL] * (count - lower - upper) + above


def _tint(ink: str, strength: float) -> str:
    share = 0.15 + 0.85 * strength
    return "#" + bytes(round(255 + share * (part - 255)) for part in bytes.fromhex(ink[1:])).hex()
