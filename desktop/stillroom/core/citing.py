"""How a reply's text and its citations go together, so that nothing is shown twice."""

import re
from dataclasses import dataclass

from stillroom.core.chats import Reply
from stillroom.core.documents import Citation

PAGE_NAMED = re.compile(r"\((?:[^\n()]+, )?(?P<words>page (?P<page>\d+))\)")
MOST_LISTED = 4


@dataclass(frozen=True)
class PageLink:
    """Where the text names a page, with what it quotes from there."""

    start: int
    end: int
    citations: list[Citation]


def page_links(text: str, citations: list[Citation]) -> list[PageLink]:
    """Each "(page 3)" goes with the next citations of that page, as both stand in the same order."""
    links = []
    waiting = list(citations)
    done = 0
    for found in PAGE_NAMED.finditer(text):
        of_the_page = [citation for citation in waiting if citation.page == int(found["page"])]
        quoted = [citation for citation in of_the_page if citation.quote in text[done : found.start()]]
        if cited := quoted or of_the_page[:1]:
            waiting = [citation for citation in waiting if citation not in cited]
            links.append(PageLink(*found.span("words"), cited))
            done = found.end()
    return links


def listed_sources(reply: Reply) -> list[Citation]:
    """Those to list under the text. A summary names each of its pages itself."""
    linked = [citation for link in page_links(reply.text, reply.citations) for citation in link.citations]
    if len(linked) > MOST_LISTED:
        return []
    return [citation for citation in reply.citations if not (citation in linked and citation.quote in reply.text)]
