"""Words that many analyses share."""

LEVEL = 0.05
"""A p-value under this is called clear, and intervals cover all but this share."""


def p_text(value: float) -> str:
    return "p < .001" if value < 0.001 else f"p = {value:.3f}".replace("0.", ".")


def size_of(effect: float, bounds: tuple[float, float, float]) -> str:
    """`bounds` are where a small, a medium and a large effect begin."""
    return ("negligible", "small", "medium", "large")[sum(abs(effect) >= bound for bound in bounds)]
