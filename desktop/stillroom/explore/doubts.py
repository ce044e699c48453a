"""The reply to a question that cannot be answered as it stands."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Option, Reply
from stillroom.core.wording import named, quoted
from stillroom.queries.answering import ENGINE
from stillroom.queries.printing import line_of
from stillroom.queries.reading import reading_of
from stillroom.questions.exact.reader import Reading
from stillroom.questions.spans.finding import Spanned


def doubtful_reply(question: Spanned, readings: list[Reading], catalogue: Catalogue, lacking: list[str]) -> Reply:
    """`readings` are the likeliest first, and each of them runs. The tables seem to hold nothing for `lacking`."""
    if lacking:
        words, tables = quoted(" ".join(lacking)), named([table.name for table in catalogue.tables], 3)
        text = f"I found no column or value for {words} in {tables}. If a column holds it, use that column’s name."
        return Reply(status="unanswerable", text=text, engine=ENGINE)
    if not readings:
        return Reply(status="unsure", text="I could not read that as a question about the tables.", engine=ENGINE)
    options = [Option(text=reading_of(each.statement, catalogue), line=line_of(each.statement)) for each in readings]
    unplaced = [question.tokens[place].text for place in readings[0].unplaced]
    why = f" I could not place {named(unplaced)}." if unplaced else ""
    text = f"I am not sure how to read that.{why} Did you mean {'one of these' if options[1:] else 'this'}?"
    return Reply(status="unsure", text=text, options=options, engine=ENGINE)
