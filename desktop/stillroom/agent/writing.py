"""The language model writing from documents. Only what a quote in the source backs is kept."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stillroom.agent.actions import object_of
from stillroom.agent.consult import Consultant
from stillroom.agent.grounding import values_in
from stillroom.core.chats import Reply
from stillroom.core.documents import Citation
from stillroom.core.english import stems_of
from stillroom.core.errors import BadInput
from stillroom.core.wording import measured
from stillroom.documents.figures import calculate
from stillroom.documents.passages import Passage
from stillroom.inference.tokens import tokens_in

TEXT = {"type": "string"}
POINTS = {"type": "array", "items": object_of({"quote": TEXT, "sentence": TEXT}), "minItems": 0, "maxItems": 3}
MOST_POINTS = 8
FEWEST_QUOTED = 12
ANSWER_TOKENS = 200
Point = tuple[str, Citation]


def _cited(quote: str, passages: list[Passage]) -> Citation | None:
    """In the source's own spelling."""
    words = re.findall(r"\w+", quote)
    pattern = r"(?<!\w)(?<!\d[.,])" + r"\W+".join(map(re.escape, words)) + r"(?!\w|[.,]\d)"
    found = (
        (passage, re.search(pattern, passage.text, re.IGNORECASE))
        for passage in passages
        if len(quote) >= FEWEST_QUOTED and words
    )
    return next((passage.cite(match[0]) for passage, match in found if match), None)


def _backed(found: Any, passages: list[Passage], question: str = "") -> list[Point]:
    """A sentence has only numbers and mostly words that its quote or the question has, and denies what the quote
    denies."""
    points = []
    for item in (item for item in (found if isinstance(found, list) else []) if isinstance(item, dict)):
        sentence = " ".join(str(item.get("sentence", "")).split())
        citation = _cited(str(item.get("quote", "")), passages)
        if citation and (words := stems_of(sentence)):
            known = f"{citation.quote} {question}"
            denials = {
                bool(re.search(r"\b(?:not|no|never|cannot)\b|n['’]t\b", text.lower()))
                for text in (sentence, citation.quote)
            }
            is_told = len(words & stems_of(known)) >= 0.6 * len(words) and bool(
                words & stems_of(citation.quote) - stems_of(question)
            )
            if is_told and len(denials) == 1 and set(map(abs, values_in(sentence))) <= set(map(abs, values_in(known))):
                points.append((sentence, citation))
    return list(dict(points).items())


async def answer_across(consultant: Consultant, question: str, passages: list[Passage]) -> Reply | None:
    shape = {"points": POINTS | {"maxItems": 2}, "formula": TEXT}
    found = await consultant.ask(
        "documents", [" ".join(p.with_heading.split()) for p in passages], f"Question: {question}", shape, ANSWER_TOKENS
    )
    points = _backed(found.get("points"), passages, question)
    sentences = [sentence for sentence, _ in points]
    citations = list(dict.fromkeys(citation for _, citation in points))
    formula = re.sub(r"(?<=\d),(?=\d{3})", "", str(found.get("formula", "")).partition("=")[0].strip())
    inputs = set(map(abs, values_in(formula))) - {1, 100}
    quoted = {abs(value) for c in citations for value in values_in(c.quote)}
    with suppress(BadInput):
        sentences += [f"{formula} = {measured(calculate(formula))}."] if len(inputs) > 1 and inputs <= quoted else []
    engine = consultant.model_for(consultant.skills()["documents"]).name
    return (
        Reply(status="answered", text=" ".join(sentences), citations=citations, engine=engine, asked=question)
        if points
        else None
    )


async def summarise(
    consultant: Consultant, passages: list[Passage], report: Callable[[int, int], None]
) -> Reply | None:
    """Each section gives its points. Those are summarised in turn, until few are left."""
    model = consultant.model_for(consultant.skills()["summary"])
    room = model.context // 2 - 80
    points: list[Point] = []
    while passages:
        sections: list[list[Passage]] = [[]]
        for passage in passages:
            if sum(tokens_in(each.text) + 1 for each in [*sections[-1], passage]) > room:
                sections.append([])
            sections[-1].append(passage)
        found: list[Point] = []
        for number, section in enumerate(filter(None, sections)):
            report(number, len(sections))
            reply = await consultant.ask(
                "summary",
                [" ".join(each.text.split()) for each in section],
                "Give the main points.",
                {"points": POINTS},
            )
            found += _backed(reply.get("points"), section)
        is_done = len(found) <= MOST_POINTS or 0 < len(points) <= len(found)
        points = found or points
        passages = [] if is_done else [Passage(c.document, c.page, "", c.quote, c.scanned) for _, c in points]
    lines = [f"• {sentence} (page {citation.page})" for sentence, citation in points]
    return (
        Reply(
            status="answered",
            text="\n\n".join(lines),
            citations=list(dict.fromkeys(c for _, c in points)),
            engine=model.name,
        )
        if points
        else None
    )
