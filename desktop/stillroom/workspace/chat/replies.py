"""Who answers a message: a plan on the tables, the documents, a summary, the web, or the language model."""

import asyncio
import itertools
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stillroom.agent.approval import answered_in_time, reason_to_ask
from stillroom.core.chats import Message, Permission, Reply, Step
from stillroom.core.english import MONTH_NUMBERS, stems_of
from stillroom.core.errors import StillroomError
from stillroom.core.loading import load
from stillroom.core.provenance import Provenance
from stillroom.core.wording import named, shortened
from stillroom.inference.catalogue import NO_MODEL
from stillroom.project.records import Dataset, Lesson
from stillroom.workspace.chat.preparing import step_meant
from stillroom.workspace.chat.router import FISCAL, ON_DOCUMENTS, SUMMARY, WEB, asked_for
from stillroom.workspace.chat.turns import Show, Turn
from stillroom.workspace.lessons import lesson_text
from stillroom.workspace.studies.requests import study_meant

if TYPE_CHECKING:
    from stillroom.questions.asking import Attempt
    from stillroom.workspace.chat.agents import Agents
    from stillroom.workspace.workspace import Workspace

MOST_SUMMARISED = 10


@dataclass
class Replier:
    workspace: "Workspace"
    chat: int
    earlier: list[Message]
    """The last few, which a follow-up may lean on."""
    table: Dataset | None
    turn: Turn
    show: Show

    async def reply(self, text: str) -> Reply:
        turn = self.turn
        has_documents = bool(self.workspace.project.documents.ids())
        if turn.agent or turn.plan or turn.tools is not None:
            return await self._by_agent(text)
        if self.workspace.settings.search_address and (query := asked_for(WEB, text)):
            return await self._from_the_web(query)
        if has_documents and (what := asked_for(SUMMARY, text)) is not None and (reply := await self._summary(what)):
            return reply
        if not self.table:
            return await self._from_documents(text) if has_documents else await self._by_agent(text)
        if reply := await asyncio.to_thread(study_meant, self.workspace, self.table, text):
            return reply
        if reply := step_meant(text, self.workspace.project, self.table):
            return reply
        if reply := await asyncio.to_thread(self._learn, text):
            return reply
        if has_documents and (reply := await asyncio.to_thread(self._limit, text)):
            return reply
        last = self._last
        if has_documents and (
            turn.documents or ON_DOCUMENTS.search(text) or (last and last.asked and self._whole(text) != text)
        ):
            return await self._from_documents(text)
        plans = [
            m.reply.outcome.plan if m.reply.outcome else next((o.plan for o in m.reply.options), None)
            for m in self.earlier
            if m.reply
        ]
        name = self.table.name
        attempt = await asyncio.to_thread(
            lambda: self.workspace.questions.ask(text, next(filter(None, reversed(plans)), None), name)
        )
        if attempt.reply.status == "answered" or any(option.message for option in attempt.reply.options):
            return attempt.reply
        if has_documents and (reply := await self._from_documents(text)).status in (
            "answered",
            "unsure" if not attempt.reply.options else "",
        ):
            return reply
        if self.workspace.chats.model:
            return await self._by_agent(text, attempt)
        is_lost = attempt.reply.status == "unsure" and not attempt.reply.options
        return attempt.reply.changed(text=f"{attempt.reply.text} {NO_MODEL}") if is_lost else attempt.reply

    @property
    def _last(self) -> Reply | None:
        return next((message.reply for message in reversed(self.earlier) if message.reply), None)

    def _whole(self, text: str) -> str:
        from stillroom.documents.answers import made_whole

        return made_whole(text, self._last.asked if self._last else "")

    def _learn(self, text: str) -> Reply | None:

        month = MONTH_NUMBERS.get((asked_for(FISCAL, text) or "").lower())
        lesson = (
            Lesson(kind="fiscal year", name="", value=str(month), origin="Said in the chat")
            if month
            else self.workspace.questions.definition(text)
        )
        if not lesson:
            return None
        lessons = self.workspace.lessons
        lesson = lessons.teach(lesson)
        return Reply(status="answered", text=f"Noted. {lesson_text(lesson)}", read=lesson.read, engine="lessons")

    def _limit(self, text: str) -> Reply | None:
        from stillroom.workspace.chat.limits import AGAINST_A_LIMIT, against_a_limit

        if not AGAINST_A_LIMIT.fullmatch(text.strip()):
            return None
        return against_a_limit(
            text, self.workspace.documents.library(self.turn.documents), self.workspace.questions.source().schema
        )

    async def _agents(self) -> "Agents":
        await load("workspace.chat.agents")
        return self.workspace.agents

    async def _by_agent(self, text: str, attempt: "Attempt | None" = None) -> Reply:
        if not self.workspace.chats.model:
            return Reply(status="unsure", text=f"I cannot answer that. {NO_MODEL}")
        agents = await self._agents()
        hints = " ".join(attempt.hints) if attempt else ""
        whole_chat = await asyncio.to_thread(self.workspace.project.messages.of, self.chat)
        reply = await (
            await agents.for_message(self.chat, text, whole_chat[:-1], self.table, self.turn, self.show, hints)
        ).run()
        self._learn_a_fix(reply.steps)
        if attempt and reply.outcome and reply.status == "answered":
            from stillroom.questions.second_opinion import objection

            if doubt := await asyncio.to_thread(
                lambda: objection(reply.outcome, attempt, self.workspace.questions.run)
            ):
                reply = reply.changed(status="unsure", reading=f"{reply.reading} {doubt}".strip())
        return reply.changed(options=attempt.reply.options) if attempt and reply.status != "answered" else reply

    def _learn_a_fix(self, steps: list[Step]) -> None:
        for failed, fixed in itertools.pairwise(steps):
            if failed.status == "failed" and fixed.outcome and failed.tool == fixed.tool == "query" and self.table:
                lesson = Lesson(
                    kind="fix",
                    table=self.table.name,
                    name=shortened(failed.problem, 120),
                    value=shortened(fixed.outcome.code, 240),
                )
                read = fixed.outcome.read.joined(Provenance.of_whole([self.table.version]))
                self.workspace.lessons.teach(lesson.changed(origin="A query that failed, and the next", read=read))

    async def _from_documents(self, text: str) -> Reply:
        def read() -> Any:
            from stillroom.documents.answers import answer_from

            return answer_from(self.workspace.documents.library(self.turn.documents), self._whole(text))

        start = time.monotonic()
        reply, hits = await asyncio.to_thread(read)
        steps = [Step(tool="ask_documents", arguments={"question": reply.asked}, seconds=time.monotonic() - start)]
        reply = reply.changed(steps=steps, reading=f"Taken as: {reply.asked}" if reply.asked != text else "")
        if reply.status == "answered":
            reply = reply.changed(read=self._of_documents(citation.document for citation in reply.citations))
        is_a_figure = any(" | " in citation.quote for citation in reply.citations) and reply.status == "answered"
        if reply.status == "unanswerable" or is_a_figure or not self.workspace.chats.model:
            return reply
        from stillroom.agent.writing import answer_across

        written = await self._improved(
            reply, lambda consultant: answer_across(consultant, reply.asked, [hit.passage for hit in hits])
        )
        # Where the reader found an answer, the language model's has to hold it. Where it found none, one is in doubt.
        core = stems_of(reply.text[slice(*reply.marked or (0, 0))])
        if written is reply or not core <= stems_of(written.text):
            return reply
        doubt = "" if reply.status == "answered" else "I am not sure of this, so check the source. "
        seen = self._of_documents(hit.passage.document for hit in hits)
        text = doubt + written.text
        return written.changed(text=text, status=reply.status, steps=steps, reading=reply.reading, read=seen)

    def _of_documents(self, names: Iterable[str]) -> Provenance:
        """A follow-up also holds words of the question before it."""
        read = Provenance(documents=self.workspace.project.documents.ids_named(set(names)))
        if self._last and self._last.asked:
            return read.joined(Provenance(documents=self.earlier[-1].read.documents))
        return read

    async def _improved(self, reply: Reply, write: Callable[[Any], Any]) -> Reply:
        """`reply` shows at once, and stands if the language model writes nothing that its quotes back."""
        self.show(reply)
        with suppress(StillroomError):
            return await write((await self._agents()).consultant) or reply
        return reply

    async def _summary(self, what: str) -> Reply | None:
        """None if no document is meant."""
        from stillroom.documents.summaries import extract

        documents = self.workspace.project.documents.all()
        scores = {
            d.name: len(stems_of(what) & stems_of(d.name.rpartition(".")[0].replace("_", " "))) for d in documents
        }
        meant = [d for d in documents if d.name in (self.turn.documents or [])] or [
            d for d in documents if 0 < scores[d.name] == max(scores.values())
        ]
        is_general = (
            bool(stems_of(what) & stems_of("document report file paper pdf all everything longest")) or not self.table
        )
        if not meant and not is_general:
            return None
        meant = [max(meant or documents, key=lambda d: d.pages)] if "longest" in what else meant or documents
        if len(meant) > MOST_SUMMARISED:
            return Reply(
                status="unsure",
                text=(
                    f"Say which document, or tick up to {MOST_SUMMARISED} in the browser: "
                    f"{named((d.name for d in meant), 4)}."
                ),
            )
        passages = await asyncio.to_thread(lambda: list(map(self.workspace.documents.passages, meant)))
        reply = (await asyncio.to_thread(extract, passages)).changed(
            steps=[Step(tool="summarise", arguments={"documents": named(d.name for d in meant)})],
            read=Provenance(documents=[document.id for document in meant]),
        )
        if not self.workspace.chats.model:
            return reply
        from stillroom.agent.writing import summarise

        def report(done: int, sections: int) -> None:
            self.show(
                reply.changed(
                    reading=f"Writing a summary: section {done + 1} of {sections}. Stop keeps these key sentences."
                )
            )

        return (
            await self._improved(
                reply, lambda consultant: summarise(consultant, [p for each in passages for p in each], report)
            )
        ).changed(steps=reply.steps, read=reply.read)

    async def _from_the_web(self, query: str) -> Reply:
        from stillroom.inference.web import search_the_web

        settings = self.workspace.settings
        permission = Permission(
            asker="Stillroom",
            what="Search the web",
            why=f"{reason_to_ask('leaves')} It goes to {settings.search_address}.",
            code=query,
            language="text",
        )
        step = Step(tool="search_web", arguments={"query": query})
        if not await answered_in_time(self.turn.ask(permission), settings.gate_seconds):
            return Reply(
                status="unsure",
                text="The search was not approved, so nothing was sent.",
                steps=[step.changed(status="refused")],
                ending="refused",
            )
        outcome = await search_the_web(query, settings)
        return Reply(status="answered", text=outcome.text, outcome=outcome.changed(text=""), steps=[step], engine="web")
