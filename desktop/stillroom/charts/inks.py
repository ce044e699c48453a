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
