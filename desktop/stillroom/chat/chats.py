"""Conversations: a message in, and a streamed reply or a proposal for a model out."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from stillroom.chat import intents
from stillroom.chat.handlers import Handlers
from stillroom.chat.picking import picked, turns_down
from stillroom.chat.routing import Context, route
from stillroom.chat.transcript import NEW_CHAT, store_question, store_reply
from stillroom.chat.turns import Asked, Proposal, Show, Turn
from stillroom.core.chats import Chat, Message, Option, Reply
from stillroom.core.documents import Citation
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.events import Replying
from stillroom.core.provenance import Provenance
from stillroom.core.runs import STAGE_NAMES, Visit
from stillroom.core.settings import Settings
from stillroom.core.studies import AnyStudy
from stillroom.core.wording import shortened, words_of
from stillroom.data.freshness import with_warning
from stillroom.inference.interface import LanguageModel
from stillroom.inference.providers import Providers
from stillroom.modelling.framing import mentioned_column, suggest_target
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.reports.arranging import release
from stillroom.studies.roles import is_a_network

if TYPE_CHECKING:
    from stillroom.explore.typing import Preview
    from stillroom.modelling.analyses import Analyses

MOST_CHARACTERS = 20_000
LONGEST_PREVIEWED = 500
SAY_IT_OTHERWISE = "Then ask again with the name of a column, or say what a word means, as in “takings means Sales”."
IN_THE_WINDOW = "That is done in the window. Press its button there."
LEANED_ON = 4
"""A follow-up may lean on so many earlier messages."""


class Chats:
    def __init__(
        self,
        project: Project,
        settings: Callable[[], Settings],
        providers: Providers,
        handlers: Handlers,
        analyses: Door[Analyses],
    ) -> None:
        self._project = project
        self._settings = settings
        self._providers = providers
        self._handlers = handlers
        self._analyses = analyses
        self._replying: set[int] = set()

    @property
    def model(self) -> LanguageModel | None:
        return self._providers.get()

    def use(self, model: LanguageModel | None) -> None:
        """Use this model for everything, whatever the settings say."""
        self._providers.standin = model

    def open(self, name: str | None = None) -> Chat:
        """The chat of that name, made if need be; with no name, a new one."""
        existing = self._project.chats.ids_named([name]) if name else []
        return self._project.chats[existing[0]] if existing else self._project.chats.add(Chat(name=name or NEW_CHAT))

    def rename(self, chat: int, name: str) -> None:
        if not name.strip():
            raise BadInput("A chat needs a name.")
        self._project.chats.update(chat, name=shortened(name, 80), named_after=0)

    def delete(self, chat: int) -> None:
        """Its analyses stay, so a chat that started one is emptied and kept for them."""
        self._check_idle(chat)
        project = self._project
        with project.transaction():
            release(project, project.messages.of(chat))
            project.messages.remove(*project.messages.of(chat))
            if runs := project.runs.of(chat):
                project.chats.update(chat, name=f"Predict {runs[-1].framing.target}", named_after=0)
            else:
                project.chats.remove(project.chats[chat])
            project.log("A chat was deleted")

    async def send(self, chat: int, text: str, turn: Turn | None = None) -> Reply | Proposal:
        if not text.strip() or len(text) > MOST_CHARACTERS:
            raise BadInput(f"A message needs from 1 to {MOST_CHARACTERS:,} characters.")
        turn = turn or Turn()
        earlier = self._project.messages.latest(chat, LEANED_ON)
        offered = _offered(earlier)
        if option := picked(text, offered):
            return await self.choose(chat, option)
        if turns_down(text, offered):
            return self._say(chat, text, Reply(status="unsure", text=SAY_IT_OTHERWISE, engine="router"))
        tables = self._tables_likeliest_first(text, turn.shown)
        context = self._context(tables, turn, earlier)
        table = tables[0][0] if tables else None
        intent = route(text, context)
        if table and isinstance(intent, intents.BuildModel):
            return await self._propose(chat, text, table)
        return await self._generate(
            chat,
            text,
            lambda show: self._handlers.reply(intent, Asked(chat, text, turn, context, table, earlier, show)),
        )

    async def choose(self, chat: int, option: Option) -> Reply | Proposal:
        """Take up a reading, a suggestion or a formula. After a formula, the question that needed it is asked again."""
        if option.line or option.teaches:
            earlier = self._project.messages.latest(chat, LEANED_ON)
            text = option.then_ask or option.text
            return await self._generate(chat, text, lambda _: self._handlers.take_up(option, earlier))
        if option.step or option.study:
            refusal = Reply(status="unsure", text=IN_THE_WINDOW, options=[option], engine="router")
            return self._say(chat, option.text, refusal)
        reply = await self.send(chat, option.message)
        return await self.send(chat, option.then_ask) if option.then_ask else reply

    async def read_ahead(self) -> None:
        await self._handlers.read_ahead()

    def preview(self, chat: int, text: str, turn: Turn) -> Preview | None:
        """How a message would be read, if it is a question for the tables. It blocks, and stores nothing."""
        earlier = self._project.messages.latest(chat, LEANED_ON)
        offered = _offered(earlier)
        if not 0 < len(text.strip()) <= LONGEST_PREVIEWED or picked(text, offered) or turns_down(text, offered):
            return None
        tables = self._tables_likeliest_first(text, turn.shown)
        if not isinstance(route(text, self._context(tables, turn, earlier)), intents.AskTables):
            return None
        return self._handlers.preview(text, earlier, tables[0][0].name)

    async def run_line(self, chat: int, line: str, shown: str = "", citations: list[Citation] | None = None) -> Reply:
        """Run a line of the query notation. A wrong one gets an unanswerable reply that says where it is wrong."""
        return await self._generate(chat, line, lambda _: self._handlers.run_line(line, shown, citations or []))

    async def study(self, chat: int, title: str, study: AnyStudy) -> Reply:
        return await self._generate(chat, title, lambda _: self._handlers.run_study(study))

    async def explain(self, visit: Visit) -> Reply:
        text = f"Explain what {STAGE_NAMES[visit.stage]} found."
        chat = self._project.runs[visit.run].chat
        return await self._generate(chat, text, lambda show: self._handlers.explain(text, visit, show))

    def record(self, chat: int, text: str, reply: Reply) -> Message:
        """Store a question with a reply that is already made."""
        self._check_idle(chat)
        with self._project.transaction():
            return store_reply(self._project, store_question(self._project, chat, text), reply)

    def _say(self, chat: int, text: str, reply: Reply) -> Reply:
        self.record(chat, text, reply)
        return reply

    def _tables_likeliest_first(self, text: str, shown: Dataset | None) -> list[tuple[Dataset, Version]]:
        """Those with rows. One is likelier if the text names its columns or itself, if it shows, and if it is new."""
        project = self._project
        tables = [(dataset, project.current(dataset)) for dataset in project.datasets.all()]
        tables = [(dataset, version) for dataset, version in tables if project.has_rows(version)]
        named = mentioned_column(text, [dataset.name for dataset, _ in tables])

        def likelihood(table: tuple[Dataset, Version]) -> tuple[bool, bool, bool, int]:
            dataset, version = table
            is_shown = shown is not None and dataset.id == shown.id
            return bool(mentioned_column(text, version.names)), dataset.name == named, is_shown, dataset.id

        return sorted(tables, key=likelihood, reverse=True)

    def _context(self, tables: list[tuple[Dataset, Version]], turn: Turn, earlier: list[Message]) -> Context:
        replies = [message.reply for message in earlier if message.reply]
        return Context(
            tables={dataset.name: version.names for dataset, version in tables},
            networks=[dataset.name for dataset, version in tables if is_a_network(version)],
            documents={document.name: document.pages for document in self._project.documents.all()},
            has_a_model=bool(self._project.models.ids()),
            chosen_documents=turn.documents or [],
            last_document_question=replies[-1].asked if replies else "",
            mode=turn.mode,
            wants_the_agent=turn.agent or turn.plan or turn.tools is not None,
            can_search_the_web=bool(self._settings().search_address),
        )

    async def _propose(self, chat: int, text: str, dataset: Dataset) -> Proposal:
        (await self._analyses.opened()).check_free(chat)
        self._check_idle(chat)
        store_question(self._project, chat, text, Provenance.of_whole([dataset.version]))
        target = suggest_target(self._project.current(dataset), text)
        says_more = len(words_of(text)) > len(words_of(target)) + 1
        return Proposal(dataset, target, text if says_more else "")

    async def _generate(self, chat: int, text: str, make: Callable[[Show], Awaitable[Reply]]) -> Reply:
        """Whatever happens, the question gets a stored reply with the steps taken so far."""
        reply = Reply(status="unsure", text="")
        start = time.monotonic()

        def show(so_far: Reply) -> None:
            nonlocal reply
            reply = so_far
            self._project.events.publish(Replying(chat, reply))

        self._check_idle(chat)
        question = store_question(self._project, chat, text)
        self._replying.add(chat)
        try:
            show(reply)
            reply = with_warning(self._project, await make(show)).changed(seconds=time.monotonic() - start)
            return reply
        except BaseException as error:
            reply = _cut_short(reply, error)
            raise
        finally:
            self._replying.discard(chat)
            store_reply(self._project, question, reply)

    def _check_idle(self, chat: int) -> None:
        if chat in self._replying:
            raise Busy("This chat is still replying. Wait for it, or press Stop.")


def _offered(earlier: list[Message]) -> list[Option]:
    return earlier[-1].reply.options if earlier and earlier[-1].reply else []


def _cut_short(reply: Reply, error: BaseException) -> Reply:
    """The reply so far, with why it ends there."""
    was_stopped = isinstance(error, asyncio.CancelledError)
    if was_stopped:
        why = "Stopped."
    elif isinstance(error, StillroomError):
        why = str(error)
    else:
        why = "Something went wrong."
    text = f"{reply.text}\n\n{why}".strip()
    return reply.changed(status="unsure", text=text, ending="stopped" if was_stopped else "failed", read=None)
