"""The rules of the grammar. Each module adds its own as it is imported."""

from stillroom.questions.exact.rules import (
    analyses,
    bounds,
    charts,
    clauses,
    conditions,
    figures,
    nouns,
    periods,
    ranks,
    totals,
)

__all__ = ["analyses", "bounds", "charts", "clauses", "conditions", "figures", "nouns", "periods", "ranks", "totals"]
