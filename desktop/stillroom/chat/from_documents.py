"""Replies that come from the documents: an answer with its quote, or a summary."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from stillroom.chat.turns import Asked
from stillroom.core.chats import Reply, TracedStep
from stillroom.core.documents import CELL_GAP
from stillroom.core.doors import Door
from stillroom.core.english import stems_of
from stillroom.core.errors import StillroomError
from stillroom.core.provenance import Provenance
from stillroom.core.wording import named
from stillroom.documents.follow_ups import made_whole
from stillroom.documents.summaries import extract
from stillroom.inference.providers import Providers
from stillroom.library.documents import Documents
from stillroom.project.project import Project

if TYPE_CHECKING:
    from stillroom.chat.agents import Agents

MOST_SUMMARISED = 10


class DocumentReplies:
    def __init__(self, project: Project, documents: Documents, providers: Providers, agents: Door[Agents]) -> None:
        self._project = project
        self._documents = documents
        self._providers = providers
        self._agents = agents

    async def answer(self, asked: Asked) -> Reply:
        start = time.monotonic()
        question = made_whole(asked.text, asked.context.last_document_question)
        reply, passages = await asyncio.to_thread(self._documents.answer, question, asked.turn.documents)
        call = TracedStep(tool="ask_documents", arguments={"question": reply.asked}, seconds=time.monotonic() - start)
        reply = reply.changed(steps=[call], reading=f"Taken as: {reply.asked}" if reply.asked != asked.text else "")
        is_answered = reply.status == "answered"
        if is_answered:
            reply = reply.changed(read=self._read(asked, (citation.document for citation in reply.citations)))
        is_a_figure = is_answered and any(CELL_GAP in citation.quote for citation in reply.citations)
        if reply.status == "unanswerable" or is_a_figure or not self._providers.get():
            return reply
        written = await self._written(reply, asked, lambda agents: agents.answer_across(reply.asked, passages))
        # Where the reader found an answer, the language model's has to hold it. Where it found none, one is in doubt.
        start_of_answer, end_of_answer = reply.marked or (0, 0)
        if not written or not stems_of(reply.text[start_of_answer:end_of_answer]) <= stems_of(written.text):
            return reply
        doubt = "" if is_answered else "I am not sure of this, so check the source. "
        read = self._read(asked, (passage.document for passage in passages))
        return written.changed(
            text=doubt + written.text, status=reply.status, steps=[call], reading=reply.reading, read=read
        )

    def _read(self, asked: Asked, documents: Iterable[str]) -> Provenance:
        """A follow-up also holds words of the question before it."""
        read = Provenance(documents=self._project.documents.ids_named(set(documents)))
        if asked.context.last_document_question:
            return read.joined(Provenance(documents=asked.earlier[-1].read.documents))
        return read

    async def summarise(self, names: list[str], asked: Asked) -> Reply:
        if len(names) > MOST_SUMMARISED:
            text = f"Say which document, or tick up to {MOST_SUMMARISED} in the browser: {named(names, 4)}."
            return Reply(status="unsure", text=text)
        documents = [self._documents.named(name) for name in names]
        passages = await asyncio.to_thread(lambda: list(map(self._documents.passages, documents)))
        call = TracedStep(tool="summarise", arguments={"documents": named(names)})
        read = Provenance(documents=[document.id for document in documents])
        reply = (await asyncio.to_thread(extract, passages)).changed(steps=[call], read=read)
        if not self._providers.get():
            return reply

        def report(done: int, sections: int) -> None:
            reading = f"Writing a summary: section {done + 1} of {sections}. Stop keeps these key sentences."
            asked.show(reply.changed(reading=reading))

        in_order = [passage for of_one in passages for passage in of_one]
        written = await self._written(reply, asked, lambda agents: agents.summarise(in_order, report))
        return written.changed(steps=[call], read=read) if written else reply

    async def _written(
        self, meanwhile: Reply, asked: Asked, write: Callable[[Agents], Awaitable[Reply | None]]
    ) -> Reply | None:
        """What the language model writes, or None if its quotes back none of it."""
        asked.show(meanwhile)
        with suppress(StillroomError):
            return await write(await self._agents.opened())
        return None
