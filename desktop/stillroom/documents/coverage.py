"""How much of a question a text speaks of. Rare words count most, and a listed synonym counts as the word."""

import re
from collections.abc import Collection

from stillroom.core.english import telling_words
from stillroom.documents.index import MOST_QUERY_WORDS, Index
from stillroom.documents.paraphrases import other_words, reworded, root

ASKING = frozenset(
    """long big large often soon far get got need want kind sort type name named call called say says mention according
    use used make made take go goes just really exactly roughly actually whats supposed two three four five""".split()  # noqa: SIM905
)
"""Words that ask, and that an answer has no reason to repeat."""
SAME_START = 6
"""Words that start with so many of the same letters are of one family, as "translate" and "translation"."""


def _families(text: str) -> set[str]:
    return {root(word)[:SAME_START] for word in telling_words(text)}


class Coverage:
    def __init__(self, question: str, index: Index, among: Collection[str] | None) -> None:
        self._question = question
        self._index = index
        self._among = among
        words = [word for word in dict.fromkeys(telling_words(question)) if word not in ASKING][:MOST_QUERY_WORDS]
        self._weights = {word: index.rarity(word, among) for word in words}

    def lacking(self, text: str) -> list[str]:
        said = _families(text)
        still_asked = set(telling_words(reworded(self._question, text)))
        return [word for word in self._weights if word in still_asked and not _families(word) <= said]

    def share(self, text: str) -> float:
        """From 0 to 1."""
        total = sum(self._weights.values())
        return 1 - sum(self._weights[word] for word in self.lacking(text)) / total if total else 0.0

    def absent(self) -> list[str]:
        """The words that no passage has, even as a synonym."""
        others = other_words(self._question)
        unused = (word for word, weight in self._weights.items() if weight == 1)
        return [w for w in unused if all(self._index.rarity(other, self._among) == 1 for other in others.get(w, ()))]

    def is_mostly_absent(self) -> bool:
        return 2 * len(self.absent()) >= len(self._weights)

    def has_what_is_counted(self, text: str) -> bool:
        """In "how many seats", the seats."""
        counted = re.search(r"(?i)\b(?:how many (?:of )?|number of )(?:the |its )?(\w+)", self._question)
        return not counted or counted[1].casefold() not in self.lacking(text)
