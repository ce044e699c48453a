"""Words that many analyses share."""

from stillroom.core.apa import figure_text

LEVEL = 0.05
"""A p-value under this is called clear, and intervals cover all but this share."""


def p_text(value: float) -> str:
    text = figure_text(value, "p")
    return f"p = {text}" if text.startswith(".") else f"p {text}"


def size_of(effect: float, bounds: tuple[float, float, float]) -> str:
    """`bounds` are where a small, a medium and a large effect begin."""
    return ("negligible", "small", "medium", "large")[sum(abs(effect) >= bound for bound in bounds)]
