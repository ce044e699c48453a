"""Help with a question while it is being typed. No query is run."""

import sys
from dataclasses import dataclass, field

from stillroom.core.query import Statement
from stillroom.explore.unplaced import places_of, unplaced_in
from stillroom.explore.weight_words import as_worded, spanned
from stillroom.queries.reading import reading_of
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.lexicon import Lexicon

LINKER = "stillroom.questions.spans.linking.linker"
MOST_VALUES = 20_000
LONGEST_VALUE = 50


@dataclass(frozen=True)
class Preview:
    reading: str = ""
    unplaced: list[tuple[int, int]] = field(default_factory=list)
    """Where the words that it leaves out start and end."""


def preview_of(text: str, lexicon: Lexicon, shown: str, last: Statement | None) -> Preview:
    # Loading the encoder stops every thread for most of a second, so that is left to a question that is sent.
    question = spanned(text, lexicon, link=LINKER in sys.modules)
    best = next(iter(read_exactly(question, lexicon.catalogue, shown, last)), None)
    reading = reading_of(as_worded(best.statement, text, lexicon.catalogue), lexicon.catalogue) if best else ""
    return Preview(reading, places_of(question, unplaced_in(question, best)))


def completions_of(lexicon: Lexicon) -> list[str]:
    """The phrases that a question may hold: names first, then the values of the shortest columns."""
    names: list[str] = []
    for table in lexicon.catalogue.tables:
        names += [column.name for column in table.columns]
        names += [measure.name for measure in table.measures]
        names += [word for column in table.columns for word in column.taught_words]
        names.append(table.name)
    by_column: dict[object, list[str]] = {}
    for columns in lexicon.by_value.values():
        for column, spellings in columns.items():
            by_column.setdefault(column, []).append(spellings[0])
    values = [value for held in sorted(by_column.values(), key=len) for value in held if len(value) < LONGEST_VALUE]
    phrases = [*(name.replace("_", " ") for name in names), *values[:MOST_VALUES]]
    firsts: dict[str, str] = {}
    for phrase in phrases:
        firsts.setdefault(phrase.casefold(), phrase)
    return list(firsts.values())
