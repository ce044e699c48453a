"""From a language model's pick to a reply, if the pick passes our checks and then the model's own."""

import asyncio
import re

from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.wording import shortened
from stillroom.documents.answers import Library
from stillroom.documents.checks import fault_in
from stillroom.documents.picking import requests
from stillroom.documents.picking.choosing import excerpts_for
from stillroom.documents.picking.formulas import Formula, formula_for
from stillroom.documents.picking.picks import Pick, picks_in, place_of
from stillroom.documents.picking.working import worked_out
from stillroom.inference.interface import LanguageModel, complete

LONGEST_QUESTION = 400
LONGEST_CAPTION = 110


async def picked_answer(model: LanguageModel, instructions: str, library: Library, question: str) -> Reply | None:
    if len(question) > LONGEST_QUESTION:
        return None
    library, rest = await asyncio.to_thread(library.about, question)
    formula = formula_for(rest)
    excerpts = await asyncio.to_thread(excerpts_for, library, rest, formula is not None)
    if not excerpts:
        return None
    written = await complete(model, requests.for_a_pick(instructions, question, excerpts, formula))
    picks = picks_in(written, excerpts, formula)
    reply = reply_for(rest, picks, formula)
    if not reply:
        return None
    verdict = await complete(model, requests.for_a_verdict(question, picks, formula))
    return reply.changed(engine=model.name) if re.match(rf"(?i)\W*{requests.YES}\b", verdict) else None


def reply_for(question: str, picks: list[Pick], formula: Formula | None) -> Reply | None:
    """Nothing, if the picks do not fit the question."""
    if len(picks) == 1:
        return _quoted(question, picks[0])
    if not picks or not formula:
        return None
    try:
        worked = worked_out(question, formula, picks)
    except BadInput:  # A division by zero.
        return None
    if not worked:
        return None
    return Reply(status="answered", text=worked.text, citations=worked.citations, marked=(0, len(worked.result)))


def _quoted(question: str, pick: Pick) -> Reply | None:
    excerpt = pick.excerpt
    cell = excerpt.cell
    found = place_of(pick.words, excerpt.text)
    if not found or fault_in(question, cell.text if cell else pick.words, excerpt.text, excerpt.passage):
        return None
    reply = Reply(status="answered", text=excerpt.text, citations=[excerpt.passage.cite(excerpt.quote)])
    if not cell:
        return reply.changed(marked=found.span())
    caption = shortened(cell.caption.rstrip(":"), LONGEST_CAPTION)
    under = f", under “{caption}”" if caption and cell.name != cell.caption else ""
    return reply.changed(text=excerpt.text + under, marked=(len(excerpt.text) - len(cell.amount), len(excerpt.text)))
