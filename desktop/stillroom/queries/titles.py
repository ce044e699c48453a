"""A short name for each column of a result."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Name
from stillroom.queries.printing import text_of


def title_of(node: Expression, catalogue: Catalogue) -> str:
    return node.name if isinstance(node, Name) else text_of(node)
