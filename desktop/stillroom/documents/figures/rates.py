"""A rate that a sentence states, such as "$0.50 per mile", taken as many times as a question says."""

import re
from dataclasses import dataclass

from stillroom.core.chats import Reply
from stillroom.core.documents import CELL_GAP, Citation, Page
from stillroom.core.english import NUMBER_WORDS
from stillroom.core.wording import quoted
from stillroom.documents.figures.arithmetic import rounded
from stillroom.documents.figures.listings.words import question_of
from stillroom.documents.figures.terms import root
from stillroom.documents.passages import sentence_spans

LONGEST_SENTENCE = 240
FOR_ONE = re.compile(r"\b(?:per|each|apiece|unit (?:price|cost)|rate|an? (?:unit|night|day|hour|month))\b", re.I)
FOR_THE_WHOLE = re.compile(r"\b(?:how much|costs?|total|comes? to|bill|claim|pay|owe)\b", re.IGNORECASE)
RATE = re.compile(r"([$£€])(\d[\d,]*(?:\.\d+)?)(?: (?:per|an?|for each|for every) |/)([a-z]+)")
FIGURE = re.compile(rf"\d[\d,.]*|\b(?:{'|'.join(NUMBER_WORDS)})\b")
CONDITIONAL = re.compile(r"\b(?:first|after|beyond|excess|exceed\w*|above|over|additional|plus|per \w+ per)\b", re.I)


@dataclass(frozen=True)
class Rate:
    currency: str
    price: float
    unit: str
    citation: Citation


def rates_in(document: str, pages: list[Page]) -> list[Rate]:
    """List the plain rates. A sentence with a second figure may set a cap or a tier, so it is left out."""
    rates = []
    for number, page in enumerate(pages, 1):
        for line in filter(RATE.search, page.text.split("\n")):
            for start, end in sentence_spans(line):
                sentence = line[start:end]
                found = RATE.search(sentence)
                is_plain = len(FIGURE.findall(sentence)) == 1 and not CONDITIONAL.search(sentence)
                if found and is_plain and len(sentence) < LONGEST_SENTENCE and CELL_GAP not in sentence:
                    citation = Citation(document=document, page=number, quote=sentence, scanned=page.scanned)
                    rates.append(Rate(found[1], float(found[2].replace(",", "")), root(found[3]), citation))
    return rates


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
