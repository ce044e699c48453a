"""A rate, taken as many times as a question says."""

import re

from stillroom.core.chats import Reply
from stillroom.core.wording import quoted
from stillroom.documents.figures.arithmetic import rounded
from stillroom.documents.figures.listings.words import question_of
from stillroom.documents.figures.rates import Rate

FOR_ONE = re.compile(r"\b(?:per|each|apiece|unit (?:price|cost)|rate|an? (?:unit|night|day|hour|month))\b", re.I)
FOR_THE_WHOLE = re.compile(r"\b(?:how much|costs?|total|comes? to|bill|claim|pay|owe)\b", re.IGNORECASE)


def charge(text: str, rates: list[Rate]) -> Reply | None:
    """Multiply, where the question counts a rate's unit and speaks of what the rate's sentence speaks of."""
    question = question_of(text)
    counts = [(word, unit) for word, unit in zip(question.words, question.words[1:], strict=False) if word.number]
    if len(counts) != 1 or FOR_ONE.search(text) or not FOR_THE_WHOLE.search(text):
        return None
    ((count, unit),) = counts
    fitting = {
        rate.price: rate
        for rate in rates
        if rate.unit == unit.root
        and any(not word.is_spare for word in question.among(rate.citation.quote) - {count, unit})
    }
    if len(fitting) != 1:
        return None
    (rate,) = fitting.values()
    result = rate.currency + rounded((count.number or 0) * rate.price, 2).removesuffix(".00")
    text = f"{result} = {count.text} * {rate.price:.15g}, from {quoted(rate.citation.quote)}"
    return Reply(status="answered", text=text, citations=[rate.citation], marked=(0, len(result)))
