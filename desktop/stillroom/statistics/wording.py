"""Words that many analyses share."""

from stillroom.core.apa import figure_text
from stillroom.core.digits import in_full
from stillroom.core.wording import named, quoted
from stillroom.statistics.sample import Variable

LEVEL = 0.05
"""A p-value under this is called clear, and intervals cover all but this share."""


def p_text(value: float) -> str:
    text = figure_text(value, "p")
    return f"p = {text}" if text.startswith(".") else f"p {text}"


def size_of(effect: float, bounds: tuple[float, float, float]) -> str:
    """`bounds` are where a small, a medium and a large effect begin."""
    return ("negligible", "small", "medium", "large")[sum(abs(effect) >= bound for bound in bounds)]


def scoring_notes(variables: list[Variable]) -> list[str]:
    """How words with no codes were made numbers, once for each scale."""
    names: dict[str, list[str]] = {}
    for variable in variables:
        if variable.scores:
            scale = ", ".join(f"{quoted(answer)} {in_full(score)}" for answer, score in variable.scores.items())
            names.setdefault(scale, []).append(variable.name)
    return [
        f"In {named(each)}, words are scored by their order, and any other answer is a gap: {scale}."
        for scale, each in names.items()
    ]
