"""A word for the rows of a table that has no name for them.

Whoever asks about such a table has to call its rows something. Among employees, "managers" are only some.
"""

from stillroom.core.catalogue import Catalogue, TableMeaning
from stillroom.core.wording import quoted
from stillroom.inference.dictionary import entry_of
from stillroom.queries.inferring.vocabulary import kind, singular
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import OF_THE_DATA, SURE_NAME, Span
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import cue, spelled_out

PEOPLE = 18
"""The dictionary's topic."""
COST = 1.2
LIKELY = 1.4
"""Another link that costs less than this is too likely to be passed over."""


def with_a_word_for_the_rows(
    tokens: list[Token], known: list[Span], phrases: list[range], links: list[Span], catalogue: Catalogue
) -> list[Span]:
    """The links, with the one unknown noun that can stand for every row made sure."""
    table = catalogue.tables[0]
    has_a_name = table.row != "person" and table.row.split()[-1] in kind("things", "people", "deals", "events")
    has_a_name |= bool(table.key) and bool(table.main_date) and len(table.things) > 1  # Its rows are dealings.
    says_more = any(span.kind in (*OF_THE_DATA, "SUPERLATIVE", "age") and span.cost <= SURE_NAME for span in known)
    if len(catalogue.tables) > 1 or has_a_name or not says_more:
        return links
    places = [phrase.start for phrase in phrases if len(phrase) == 1]
    places = [place for place in places if _may_be_every_row(tokens[place], _links_at(place, links), table)]
    if len({singular(tokens[place].word) for place in places}) != 1:
        return links
    note = f"{quoted(tokens[places[0]].text)} is taken to mean any row."
    sure = [Span(place, place + 1, "NOUN", rows_of(table), COST, note) for place in places]
    return [link for link in links if not any(link.start <= place < link.end for place in places)] + sure


def _links_at(place: int, links: list[Span]) -> list[Span]:
    return sorted((link for link in links if link.start <= place < link.end), key=lambda link: link.cost)


def _may_be_every_row(token: Token, links: list[Span], table: TableMeaning) -> bool:
    if singular(token.word) in cue("some_people") or token.text.istitle():
        return False
    is_the_likeliest = bool(links) and links[0].value == rows_of(table)
    if any(link.cost < LIKELY and link.value != rows_of(table) for link in links):
        return False
    headings = {word for column in table.columns for word in spelled_out(column.name)}
    is_of_people = table.row == "person" or not cue("personal").isdisjoint(headings)
    return is_the_likeliest or (is_of_people and entry_of(token.word).topics[PEOPLE] == 1)
