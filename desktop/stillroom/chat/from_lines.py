"""A question that the readers could not answer, put to the language model as one line of the query notation."""

import asyncio
from collections.abc import Callable

from stillroom.chat.turns import Show
from stillroom.core.chats import Option, Reply
from stillroom.core.errors import StillroomError
from stillroom.core.wording import named, quoted
from stillroom.explore.hearing import CANNOT, Heard, Hearing
from stillroom.explore.senses import sense_text
from stillroom.inference.interface import LanguageModel, complete
from stillroom.queries.printing import line_of

MOST_OPTIONS = 4


async def answer_by_a_line(
    model: LanguageModel, hearing: Hearing, doubt: Reply, run: Callable[[str], Reply], show: Show
) -> Reply | None:
    """Its answer; or the readers' `doubt`, with its line as one more choice. None if no line can say it."""
    show(Reply(status="unsure", text="", reading="Writing a query…"))
    try:
        heard, is_sure = await _best_of_two_tries(model, hearing)
    except StillroomError as error:  # The readers' choices are still worth having.
        return doubt.changed(reading=str(error))
    if not heard.statement:
        return None if heard.line == CANNOT or not doubt.options else doubt
    reply = await asyncio.to_thread(run, line_of(heard.statement))
    if is_sure and reply.outcome:
        return _stated(reply, hearing, model.name)
    is_new = not await asyncio.to_thread(hearing.is_on_offer, heard.statement)
    if not reply.outcome or not is_new or doubt.status == "unanswerable":
        return doubt
    option = Option(text=reply.reading, line=reply.outcome.line)
    return doubt.changed(options=[*doubt.options[: MOST_OPTIONS - 1], option])


async def _best_of_two_tries(model: LanguageModel, hearing: Hearing) -> tuple[Heard, bool]:
    """The line, and whether it may be stated."""
    first = await _line(model, hearing, None)
    is_sure = await _is_sure(model, hearing, first)
    if is_sure or not first.fault or first.in_doubt:
        return first, is_sure
    second = await _line(model, hearing, first)
    is_sure = await _is_sure(model, hearing, second)
    return second if is_sure or not first.statement else first, is_sure


async def _line(model: LanguageModel, hearing: Hearing, earlier: Heard | None) -> Heard:
    hearing.forget()
    request = await asyncio.to_thread(hearing.request_for_a_line, earlier)
    return await asyncio.to_thread(hearing.hear, await complete(model, request))


async def _is_sure(model: LanguageModel, hearing: Hearing, heard: Heard) -> bool:
    if not heard.statement:
        return False
    for words in heard.in_doubt:
        hearing.vouch(words, await complete(model, hearing.request_for_a_meaning(words)), heard.statement)
    return await asyncio.to_thread(hearing.may_be_stated, heard.statement)


def _stated(reply: Reply, hearing: Hearing, engine: str) -> Reply:
    """The reading says whose word each meaning rests on, and the analyst can keep those."""
    assert reply.outcome
    senses = hearing.senses
    notes = ["The language model wrote this query."]
    notes += [f"It takes {quoted(sense.word)} to mean {sense_text(sense)}." for sense in senses]
    if hearing.passed_over:
        notes.append(f"It takes {named(hearing.passed_over)} to ask for nothing.")
    keep = Option(text=f"Remember {named([sense.word for sense in senses])}", line=reply.outcome.line, teaches=senses)
    return reply.changed(reading=" ".join([reply.reading, *notes]), options=[keep] if senses else [], engine=engine)
