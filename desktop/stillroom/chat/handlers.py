"""Who answers each intent: the tables, the documents, the web or the language model."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from stillroom.chat import intents
from stillroom.chat.routing import has_a_name_of_the_tables, question_in
from stillroom.chat.turns import Asked
from stillroom.core.chats import Message, Option, Reply
from stillroom.core.documents import Citation
from stillroom.core.doors import Door
from stillroom.core.english import stems_of
from stillroom.core.errors import StillroomError
from stillroom.core.runs import Visit
from stillroom.core.settings import Settings
from stillroom.core.studies import AnyStudy
from stillroom.inference.catalogue import NO_MODEL
from stillroom.inference.interface import LanguageModel, complete
from stillroom.inference.local import LocalModel
from stillroom.inference.providers import Providers

if TYPE_CHECKING:
    from stillroom.chat.agents import Agents
    from stillroom.chat.from_documents import DocumentReplies
    from stillroom.chat.from_each_document import EachDocument
    from stillroom.chat.from_records import RecordReplies
    from stillroom.chat.from_tables import TableReplies
    from stillroom.chat.turns import Show
    from stillroom.explore.typing import Preview
    from stillroom.questions.asking import Attempt

Handler = Callable[[Any, Asked], Awaitable[Reply | None]]
"""It gives None where the request does not suit the data. The message is then taken as a question."""


class Handlers:
    def __init__(
        self,
        settings: Callable[[], Settings],
        providers: Providers,
        tables: Door[TableReplies],
        records: Door[RecordReplies],
        documents: Door[DocumentReplies],
        each_document: Door[EachDocument],
        agents: Door[Agents],
    ) -> None:
        self._settings = settings
        self._providers = providers
        self._tables = tables
        self._records = records
        self._documents = documents
        self._each_document = each_document
        self._agents = agents
        self.by_intent: dict[type, Handler] = {
            intents.AskTables: self._ask_tables,
            intents.AskDocuments: self._ask_documents,
            intents.AskAgent: self._ask_agent,
            intents.BuildModel: self._refuse_a_model,
            intents.SearchWeb: self._search_web,
            intents.Summarise: self._summarise,
            intents.Overview: self._overview,
            intents.AboutProject: self._about_the_project,
            intents.PrepareTable: self._on_tables(lambda tables: tables.offer_step),
            intents.SetFiscalYear: self._on_tables(lambda tables: tables.set_fiscal_year),
            intents.SetWeight: self._on_tables(lambda tables: tables.set_weight),
            intents.Define: self._on_tables(lambda tables: tables.define),
            intents.ApplyLimit: self._on_tables(lambda tables: tables.apply_limit),
            intents.Forecast: self._on_tables(lambda tables: tables.study),
            intents.FindDrivers: self._on_tables(lambda tables: tables.study),
            intents.FindMovers: self._on_tables(lambda tables: tables.study),
            intents.FindPatterns: self._on_tables(lambda tables: tables.study),
            intents.StudyNetwork: self._on_tables(lambda tables: tables.study),
        }

    async def reply(self, intent: intents.Intent, asked: Asked) -> Reply:
        reply = await self.by_intent[type(intent)](intent, asked)
        return reply or await self.reply(question_in(asked.text, asked.context), asked)

    async def run_line(self, line: str, shown: str, citations: list[Citation]) -> Reply:
        return await asyncio.to_thread(lambda: self._tables().run_line(line, shown, citations))

    async def take_up(self, option: Option, earlier: list[Message]) -> Reply:
        return await asyncio.to_thread(lambda: self._tables().take_up(option, earlier))

    def preview(self, text: str, earlier: list[Message], shown: str) -> Preview:
        """It blocks."""
        return self._tables().preview(text, earlier, shown)

    async def run_study(self, study: AnyStudy) -> Reply:
        return await asyncio.to_thread(lambda: self._tables().run_study(study))

    async def explain(self, text: str, visit: Visit, show: Show) -> Reply:
        if not self._providers.get():
            return Reply(status="unanswerable", text=NO_MODEL)
        return await (await self._agents.opened()).explain(text, visit, show)

    def _on_tables(self, choose: Callable[[TableReplies], Callable[[Any, Asked], Reply | None]]) -> Handler:
        """Work on tables blocks, so it is done on a thread."""

        async def handle(intent: intents.Intent, asked: Asked) -> Reply | None:
            return await asyncio.to_thread(lambda: choose(self._tables())(intent, asked))

        return handle

    async def _overview(self, intent: intents.Overview, asked: Asked) -> Reply:
        return await asyncio.to_thread(lambda: self._records().overview(intent, asked))

    async def _about_the_project(self, intent: intents.AboutProject, asked: Asked) -> Reply | None:
        """A document's definition of a word goes before the catalogue's guess."""
        records = await self._records.opened()
        may_be_in_a_document = intent.topic == "meaning" and bool(asked.context.documents)
        if may_be_in_a_document and await asyncio.to_thread(records.is_only_guessed, intent.name):
            quoted = await self._ask_documents(intents.AskDocuments(), asked)
            if quoted.status == "answered":
                return quoted
        return await asyncio.to_thread(records.reply, intent, asked)

    async def _ask_tables(self, intent: intents.AskTables, asked: Asked) -> Reply:
        """What the tables cannot answer goes on to the documents, and then to the language model."""
        tables = await self._tables.opened()
        attempt = await asyncio.to_thread(tables.attempt, asked)
        reply = attempt.reply
        if reply.status == "answered":
            return reply
        if asked.context.documents:
            quoted = await self._ask_documents(intents.AskDocuments(), asked)
            has_no_reading = reply.status == "unanswerable" or not reply.options
            is_likelier = has_no_reading or _is_rather_for_documents(asked, reply, quoted)
            is_the_better_guess = quoted.status == "unsure" and is_likelier
            if quoted.status == "answered" or is_the_better_guess:
                return quoted
        if (model := self._providers.get()) and not attempt.is_for_the_analyst:
            return await self._ask_the_model(model, tables, attempt, asked)
        is_lost = reply.status == "unsure" and not reply.options
        return reply.changed(text=f"{reply.text} {NO_MODEL}") if is_lost else reply

    async def _ask_the_model(self, model: LanguageModel, tables: TableReplies, attempt: Attempt, asked: Asked) -> Reply:
        """It writes a line. Only for what no line can say, and the tables do not plainly lack, does it write code."""
        from stillroom.chat.from_lines import SecondLook

        if attempt.could_be_a_query:
            hearing = await asyncio.to_thread(tables.hearing, attempt, asked)
            run = partial(tables.run_line, shown="", citations=[])
            reply = await SecondLook(model, hearing, attempt.reply, run, asked.show).reply()
            if reply or attempt.reply.status == "unanswerable":
                return reply or attempt.reply
        agents = await self._agents.opened()
        written = await agents.answer(asked, " ".join(attempt.hints), partial(tables.is_backed, attempt=attempt))
        return await asyncio.to_thread(tables.checked, written, attempt)

    async def read_ahead(self) -> None:
        """Have a local model read the tables' description now, so that a first question need not wait for that."""
        with suppress(StillroomError):  # The question itself will say what is wrong with the model.
            model = self._providers.get()
            if isinstance(model, LocalModel):
                tables = await self._tables.opened()
                for request in await asyncio.to_thread(tables.opening_requests):
                    await complete(model, request)

    async def _ask_documents(self, intent: intents.AskDocuments, asked: Asked) -> Reply:
        each_document = await self._each_document.opened()
        if of_each := await each_document.reply(asked):
            return of_each
        return await each_document.with_an_offer(await (await self._documents.opened()).answer(asked), asked)

    async def _summarise(self, intent: intents.Summarise, asked: Asked) -> Reply:
        return await (await self._documents.opened()).summarise(intent.documents, asked)

    async def _ask_agent(self, intent: intents.AskAgent, asked: Asked) -> Reply:
        if not self._providers.get():
            return Reply(status="unsure", text=f"I cannot answer that. {NO_MODEL}")
        return await (await self._agents.opened()).answer(asked)

    async def _search_web(self, intent: intents.SearchWeb, asked: Asked) -> Reply:
        from stillroom.chat.from_the_web import search_with_approval  # It needs httpx.

        return await search_with_approval(intent.query, asked.turn, self._settings())

    async def _refuse_a_model(self, intent: intents.BuildModel, asked: Asked) -> Reply:
        """With a table to learn from, the message becomes a proposal, and never comes here."""
        return Reply(status="unanswerable", text="There is no table with rows to learn from. Add one first.")


def _is_rather_for_documents(asked: Asked, of_tables: Reply, quoted: Reply) -> bool:
    """The tables left words unplaced, and the passages have them or the question names nothing of the tables."""
    if not (marked := of_tables.unplaced):
        return False
    unplaced = stems_of(" ".join(marked.text[start:end] for start, end in marked.places))
    in_passages = stems_of(" ".join(citation.quote for citation in quoted.citations))
    return unplaced <= in_passages or not has_a_name_of_the_tables(asked.text, asked.context)
