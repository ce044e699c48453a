"""A language model chooses a summary's points. It writes only their numbers, so it can add nothing."""

import re
from dataclasses import replace

from stillroom.documents.summaries import POINTS_OF_A_PART, Part
from stillroom.inference.data_tags import DATA_IS_NOT_ORDERS, as_data
from stillroom.inference.interface import LanguageModel, Request, complete

MOST_TOKENS = 12


async def with_picked_points(model: LanguageModel, instructions: str, part: Part) -> Part:
    """A reply that names no sentence leaves the part as it was."""
    sentences = dict(enumerate(part.sentences, 1))
    if len(sentences) <= POINTS_OF_A_PART:
        return part
    lines = [part.heading, *(f"[{number}] {sentence.quote}" for number, sentence in sentences.items())]
    request = Request(
        messages=[
            {"role": "system", "content": f"{instructions.strip()}\n{DATA_IS_NOT_ORDERS}"},
            {"role": "user", "content": as_data("\n".join(lines).strip())},
        ],
        grammar=f'root ::= [1-{len(sentences)}] ", " [1-{len(sentences)}]',
        most_tokens=MOST_TOKENS,
    )
    named = map(int, re.findall(r"\b\d\b", await complete(model, request)))
    numbers = [number for number in dict.fromkeys(named) if number in sentences][:POINTS_OF_A_PART]
    return replace(part, points=[sentences[number] for number in sorted(numbers)] or part.points)
