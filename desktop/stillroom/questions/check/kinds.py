"""A count of a column's different values, where the question asks for something else."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Name, Statement, query_of, walk
from stillroom.questions.check.contents import Contents
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import cue


def counts_kinds_unasked(statement: Statement, question: Spanned, catalogue: Catalogue) -> bool:
    """ "How many vehicles" are not the vehicle types, and "ordered by sector" sorts by no count of sectors."""
    query = query_of(statement)
    sorts = {root_of(word) for word in cue("sorts_of_thing")}
    asks_for_sorts = not sorts.isdisjoint(map(root_of, question.asked.values()))
    counted = sum(span.kind == "count" for span in question.spans)
    for summary in Contents(statement, catalogue).summaries:
        if summary.function != "distinct" or not isinstance(summary.of, Name):
            continue
        words = words_in(summary.of.name)
        if words[1:] and root_of(words[-1]) in sorts and not asks_for_sorts:
            return True
        only_sorts = summary in walk(query.sort) and summary not in walk(query.items)
        if only_sorts and query.kind == "show" and counted <= len(query.items):
            return True
    return False
