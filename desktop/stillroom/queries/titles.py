"""A short name for each column of a result."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression
from stillroom.queries.phrases import Phrases


def title_of(node: Expression, catalogue: Catalogue) -> str:
    return Phrases(catalogue).of(node)
