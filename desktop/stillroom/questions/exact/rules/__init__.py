"""The rules of the grammar. Each module adds its own as it is imported."""

from stillroom.questions.exact.rules import (
    analyses,
    bands,
    between,
    bounds,
    charts,
    clauses,
    conditions,
    elapsed,
    figures,
    glosses,
    nouns,
    periods,
    ranks,
    ratios,
    totals,
    units,
)

__all__ = [
    "analyses",
    "bands",
    "between",
    "bounds",
    "charts",
    "clauses",
    "conditions",
    "elapsed",
    "figures",
    "glosses",
    "nouns",
    "periods",
    "ranks",
    "ratios",
    "totals",
    "units",
]
