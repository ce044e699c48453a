"""Replies that come from the documents: an answer with its quote, or a summary."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from stillroom.chat.turns import Asked
from stillroom.core.chats import Reply, TracedStep
from stillroom.core.doors import Door
from stillroom.core.errors import StillroomError
from stillroom.core.provenance import Provenance
from stillroom.core.wording import named
from stillroom.documents.follow_ups import made_whole
from stillroom.documents.picking.answering import picked_answer
from stillroom.documents.picking.points import with_picked_points
from stillroom.documents.stating import THEY_DIFFER
from stillroom.documents.summaries import outline, summary_of
from stillroom.inference.interface import LanguageModel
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
        reply, _ = await asyncio.to_thread(self._documents.answer, question, asked.turn.documents)
        call = TracedStep(tool="ask_documents", arguments={"question": reply.asked}, seconds=time.monotonic() - start)
        taken_as = f"Taken as: {reply.asked}" if reply.asked != asked.text else ""
        if reply.status != "answered" and reply.text != THEY_DIFFER and self._providers.get():
            asked.show(reply.changed(steps=[call], reading="The language model is reading. Stop keeps this."))
            reply = await self._picked(reply.asked, asked) or reply
        reply = reply.changed(steps=[call], reading=" ".join(filter(None, [taken_as, reply.reading])))
        if reply.status != "answered":
            return reply
        return reply.changed(read=self._read(asked, (citation.document for citation in reply.citations)))

    async def _picked(self, question: str, asked: Asked) -> Reply | None:
        with suppress(StillroomError):
            model, instructions = await self._skill("documents")
            library = await asyncio.to_thread(self._documents.library, asked.turn.documents)
            return await picked_answer(model, instructions, library, question)
        return None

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
        parts = await asyncio.to_thread(outline, passages)
        reply = summary_of(parts).changed(steps=[call], read=read)
        if not self._providers.get():
            return reply
        with suppress(StillroomError):  # The parts that it did not reach keep their key sentences.
            model, instructions = await self._skill("summary")
            for place, part in enumerate(parts):
                asked.show(reply.changed(reading=f"Reading part {place + 1} of {len(parts)}. Stop keeps this summary."))
                parts[place] = await with_picked_points(model, instructions, part)
                if parts[place] is not part:
                    reply = summary_of(parts).changed(steps=[call], read=read, engine=model.name)
        return reply

    async def _skill(self, name: str) -> tuple[LanguageModel, str]:
        """Return a skill's language model and its instructions."""
        consultant = (await self._agents.opened()).consultant
        skill = consultant.skills()[name]
        return consultant.model_for(skill), skill.prompt
