"""Answering from documents with no language model: a figure, a quote that answers, or the passages to read."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from stillroom.core.chats import Reply
from stillroom.documents.asking import first_question, in_full
from stillroom.documents.coverage import Coverage
from stillroom.documents.evidence import Evidence, evidence_for
from stillroom.documents.figures import Tables, figure_reply
from stillroom.documents.index import Hit, Index
from stillroom.documents.quotes import quotes_in
from stillroom.documents.respelling import respelt, with_capitals
from stillroom.documents.stating import differing, leads, stated
from stillroom.documents.subjects import subject_of
from stillroom.documents.weighing import by_chance, is_sure, rivals_of
from stillroom.inference.encoders import embedder, reader, reranker

ENGINE = "documents"
READ = 6
RERANKED = 20
ON_TOPIC = -7.0
CLOSE = 0.22
"""The reranker's log odds, and the cosine, above either of which a quote bears on the question."""
LIKELY = 0.1
"""A quote with this chance of being the answer leads the closest passages."""
MOST_NAMED = 3


@dataclass
class Library:
    index: Index
    page_text: Callable[[str, int], str]
    tables_of: Callable[[str], Tables]
    among: Collection[str] | None = None

    def about(self, question: str) -> tuple["Library", str]:
        """Narrow to the documents that a question names, if any. Also returns the question without their name."""
        subject = subject_of(question, self.index, self.among)
        return replace(self, among=subject.documents or self.among), subject.rest

    def search(self, query: str, limit: int, reranked: int = RERANKED) -> list[Hit]:
        return self.index.search(query, limit, self.among, reranked)

    def tables(self) -> list[Tables]:
        return [self.tables_of(name) for name in self.among or self.index.places]


def answer_from(library: Library, question: str) -> tuple[Reply, list[Hit]]:
    """Answer by quoting the documents. Returns the reply and the passages that were read."""
    question = respelt(question, library.index)
    library, rest = library.about(first_question(question))
    hits = library.search(rest, READ)
    reply = figure_reply(rest, library.tables())
    if not reply or reply.status != "answered":
        quoted = _from_prose(library, with_capitals(in_full(rest), library.index, library.among), hits)
        reply = quoted if quoted.status == "answered" or not reply else reply
    return reply.changed(engine=ENGINE, asked=question), hits


def _from_prose(library: Library, question: str, hits: list[Hit]) -> Reply:
    coverage = Coverage(question, library.index, library.among)
    encoder, judge, model = embedder(), reranker(), reader()
    evidence = evidence_for(question, hits, encoder, judge, model) if encoder and judge and model else []
    ranked = by_chance(question, evidence, coverage)
    best, chance = ranked[0] if ranked else (None, 0)
    if best and (rivals := rivals_of(best, [each for each, _ in ranked], coverage)):
        return differing([each.quote for each in (best, *rivals)])
    if best and is_sure(best, chance):
        return stated(question, best)
    if not hits or (not _bears_on_it(hits, evidence) and coverage.is_mostly_absent()):
        absent = [f"“{word}”" for word in coverage.absent()[:MOST_NAMED]]
        why = f" Nothing in them is close to this, or mentions {' or '.join(absent)}." if absent else ""
        return Reply(status="unanswerable", text=f"The documents do not say.{why}")
    quotes = [each.quote for each, chance in ranked if chance > LIKELY] + [each.quote for each in evidence]
    for hit in hits:
        quotes += sorted(quotes_in(hit.passage), key=lambda quote: -coverage.share(quote.text))[:1]
    return leads(quotes, [hit.passage for hit in hits])


def _bears_on_it(hits: list[Hit], evidence: list[Evidence]) -> bool:
    if any(hit.relevance is not None and hit.relevance > ON_TOPIC for hit in hits):
        return True
    return any(each.relevance > ON_TOPIC or each.closeness > CLOSE for each in evidence)
