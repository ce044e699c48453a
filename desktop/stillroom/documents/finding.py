"""Search as an analyst asks for it: the rows of a figure that is named, then the best passage of each page."""

import re

from stillroom.core.english import stems_of
from stillroom.documents.answers import Library
from stillroom.documents.asking import first_question
from stillroom.documents.figures import best_cells, figure_reply
from stillroom.documents.index import Hit
from stillroom.documents.respelling import respelt

MOST_READ_FOR_FIGURES = 50
"""Documents. Reading the tables of more would hold the search up."""
NEAREST_CELLS = 3
IN_A_YEAR = re.compile(r" (?:as of|in|for|from|during) (?:fiscal )?(\d{4})\b")
SPARE = 10
"""So many more passages are asked for, as some share a page."""


def found(library: Library, query: str, limit: int) -> list[Hit]:
    query = first_question(respelt(query, library.index))
    named, rest = library.about(query)
    searched = library.among or library.index.places
    if named.among and len(named.among) == len(searched):  # A name that they all have tells no passage from another.
        query = _without_own_year(rest, named)
    hits = library.search(query, limit + SPARE)
    if hits and len(named.among or searched) <= MOST_READ_FOR_FIGURES:
        hits = [*_with_the_figure(named, rest, hits[0].score), *hits]
    best: dict[tuple[str, int], Hit] = {}
    for hit in hits:
        has_pages = library.index.passages[library.index.places[hit.passage.document][-1]].page > 1
        best.setdefault((hit.passage.document, hit.passage.page if has_pages else id(hit.passage)), hit)
    others = (hit for hit in hits if hit.passage not in {first.passage for first in best.values()})
    return [*best.values(), *others][:limit]


def _without_own_year(query: str, library: Library) -> str:
    """Most of a report is about the year in its title, whether it says so or not."""
    titles = [library.index.titles[name] for name in library.among or ()]
    shorter = IN_A_YEAR.sub(lambda found: "" if all(found[1] in title for title in titles) else found[0], query)
    return shorter if stems_of(shorter) else query


def _with_the_figure(library: Library, question: str, score: float) -> list[Hit]:
    """The passages with the cells that answer, or else with the nearest line of the financial statements."""
    shelf = library.tables()
    reply = figure_reply(question, shelf)
    stated = [cell.citation for cell in best_cells(question, shelf, NEAREST_CELLS) if cell.table.is_a_statement]
    index = library.index
    return [
        Hit(passage, score)
        for citation in (reply.citations if reply else stated[:1])
        for passage in (index.passages[place] for place in index.places[citation.document])
        if passage.page == citation.page and citation.quote in passage.text
    ]
