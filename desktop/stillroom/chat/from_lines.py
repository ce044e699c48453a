"""A question that the readers could not answer, put to the language model.

It first judges the readers' readings, and then writes a line of the query notation itself.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from stillroom.chat.turns import Show
from stillroom.core.catalogue import Sense
from stillroom.core.chats import Option, Reply
from stillroom.core.errors import StillroomError
from stillroom.core.wording import named, quoted
from stillroom.explore.hearing import CANNOT, Heard, Hearing
from stillroom.explore.senses import sense_text
from stillroom.inference.interface import LanguageModel, complete
from stillroom.inference.local import LocalModel
from stillroom.queries.printing import line_of
from stillroom.questions.written.judging import says

MOST_OPTIONS = 4
SMALLEST_JUDGE = 1.5e9
"""In bytes. The verdicts of smaller models have not been measured, so they state nothing."""


@dataclass
class SecondLook:
    model: LanguageModel
    hearing: Hearing
    doubt: Reply
    """What the readers would reply."""
    run: Callable[[str], Reply]
    show: Show

    async def reply(self) -> Reply | None:
        """An answer; or the readers' doubt, with the model's line as one more choice. None if no line can say it."""
        try:
            return await self._by_judging() or await self._by_a_line()
        except StillroomError as error:  # The readers' choices are still worth having.
            return self.doubt.changed(reading=str(error))

    @property
    def _may_judge(self) -> bool:
        return not isinstance(self.model, LocalModel) or self.model.size >= SMALLEST_JUDGE

    async def _by_judging(self) -> Reply | None:
        """A reading is stated if it is the only one that the model lets stand."""
        hearing = self.hearing
        words = hearing.said(hearing.in_doubt)
        if not words or not self._may_judge:
            return None
        self.show(Reply(status="unsure", text="", reading=f"Working out {named(words)}…"))
        meant = None
        if len(words) == 1:
            meant = hearing.judging.name_in(await complete(self.model, hearing.judging.meaning_of(words[0])))
        candidates = await asyncio.to_thread(hearing.candidates, meant)
        standing = [option for option in candidates if await self._stands(option, words)]
        if len(standing) != 1:
            return None
        reply = await asyncio.to_thread(self.run, standing[0].line)
        return self._stated(reply, "chose this reading", words, standing[0].teaches) if reply.outcome else None

    async def _stands(self, option: Option, words: list[str], is_seconded: bool = False) -> bool:
        for request, is_yes in self.hearing.judging.verdicts_on(option.reading or option.text, words, is_seconded):
            if not says(await complete(self.model, request), is_yes):
                return False
        return True

    async def _by_a_line(self) -> Reply | None:
        self.show(Reply(status="unsure", text="", reading="Writing a query…"))
        heard = await self._line(None)
        if heard.fault and not heard.in_doubt:
            again = await self._line(heard)
            is_better = again.statement and (not again.fault or again.in_doubt)
            heard = again if is_better or not heard.statement else heard
        if not heard.statement:
            return None if heard.line == CANNOT or not self.doubt.options else self.doubt
        reply = await asyncio.to_thread(self.run, line_of(heard.statement))
        twin = await asyncio.to_thread(self.hearing.twin_of, heard.statement)
        if not reply.outcome:
            return self.doubt
        if twin and await self._passes(heard, twin):
            return self._stated(reply, "wrote this query", self.hearing.said(heard.in_doubt), twin.teaches)
        if twin or self.doubt.status == "unanswerable":
            return self.doubt
        option = Option(text=reply.reading, line=reply.outcome.line)
        return self.doubt.changed(options=[*self.doubt.options[: MOST_OPTIONS - 1], option])

    async def _line(self, earlier: Heard | None) -> Heard:
        request = await asyncio.to_thread(self.hearing.request_for_a_line, earlier)
        return await asyncio.to_thread(self.hearing.hear, await complete(self.model, request))

    async def _passes(self, heard: Heard, twin: Option) -> bool:
        if not heard.fault:
            return True
        words = self.hearing.said(heard.in_doubt)
        return bool(words) and self._may_judge and await self._stands(twin, words, is_seconded=True)

    def _stated(self, reply: Reply, deed: str, words: list[str], senses: list[Sense]) -> Reply:
        """The reading says whose word each meaning rests on, and the analyst can keep those."""
        assert reply.outcome
        notes = [f"The language model {deed}."]
        notes += [f"It takes {quoted(sense.word)} to mean {sense_text(sense)}." for sense in senses]
        if words and not senses:
            notes.append(f"It takes it to cover {named(words)}.")
        keep = Option(text=f"Remember {named([each.word for each in senses])}", line=reply.outcome.line, teaches=senses)
        reading = " ".join([reply.reading, *notes])
        return reply.changed(reading=reading, options=[keep] if senses else [], engine=self.model.name)
