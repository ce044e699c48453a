"""The rates that sentences state, such as "$0.50 per mile"."""

import re
from dataclasses import dataclass

from stillroom.core.documents import CELL_GAP, Citation, Page
from stillroom.core.english import NUMBER_WORDS
from stillroom.documents.figures.terms import root
from stillroom.documents.passages import sentence_spans

LONGEST_SENTENCE = 240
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
