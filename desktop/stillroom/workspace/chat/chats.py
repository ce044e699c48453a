"""Conversations: a message in, and a streamed reply or a proposal for a model out."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from stillroom.core.chats import Chat, Message, Option, Outcome, Reply
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.events import Replying
from stillroom.core.loading import load
from stillroom.core.runs import STAGE_NAMES, Visit
from stillroom.core.wording import counted, quoted, shortened, words_of
from stillroom.inference.catalogue import NO_MODEL
from stillroom.inference.interface import LanguageModel
from stillroom.project.records import Dataset
from stillroom.tables.gist import column_gist
from stillroom.tables.records import TYPE_NAMES
from stillroom.workspace.chat.router import wants_a_model, wants_an_overview
from stillroom.workspace.chat.turns import Proposal, Show, Turn
from stillroom.workspace.modelling.framing import mentioned_column, suggest_target

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace

NEW_CHAT = "New chat"
MOST_CHARACTERS = 20_000


class Chats:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._project = workspace, workspace.project
        self._replying: set[int] = set()

    @property
    def model(self) -> LanguageModel | None:
        return self._workspace.providers.get(self._workspace.settings)

    def use(self, model: LanguageModel | None) -> None:
        """Use this model for everything, whatever the settings say."""
        self._workspace.providers.standin = model

    def open(self, name: str | None = None) -> Chat:
        """The chat of that name, made if need be; with no name, a new one."""
        existing = self._project.chats.ids_named([name]) if name else []
        return self._project.chats[existing[0]] if existing else self._project.chats.add(Chat(name=name or NEW_CHAT))

    def rename(self, chat: int, name: str) -> None:
        if not name.strip():
            raise BadInput("A chat needs a name.")
        self._project.chats.update(chat, name=shortened(name, 80))

    def delete(self, chat: int) -> None:
        """Its analyses stay, so a chat that started one is emptied and kept for them."""
        self._check_idle(chat)
        project = self._project
        with project.transaction():
            for message in project.messages.of(chat):
                project.messages.remove(message)
            if runs := project.runs.of(chat):
                project.chats.update(chat, name=f"Predict {runs[-1].framing.target}")
            else:
                project.chats.remove(project.chats[chat])
            project.log("A chat was deleted")

    async def send(self, chat: int, text: str, turn: Turn | None = None) -> Reply | Proposal:
        if not text.strip() or len(text) > MOST_CHARACTERS:
            raise BadInput(f"A message needs from 1 to {MOST_CHARACTERS:,} characters.")
        turn = turn or Turn()
        dataset = self._table_meant(text, turn.shown)
        if dataset and wants_an_overview(text):
            return self._fixed(chat, text, self._overview(dataset))
        if dataset and wants_a_model(text, turn.mode):
            await load("workspace.modelling.analyses")
            self._workspace.analyses.check_free(chat)
            self._hear(chat, text)
            target = suggest_target(self._project.versions[dataset.version], text)
            says_more = len(words_of(text)) > len(words_of(target)) + 1
            return Proposal(dataset, target, text if says_more else "")
        if wants_a_model(text, turn.mode):
            reply = Reply(status="unanswerable", text="There is no table with rows to learn from. Add one first.")
            return self._fixed(chat, text, reply)
        earlier = self._project.messages.latest(chat, 4)

        async def replying(show: Show) -> Reply:
            await load("workspace.chat.replies")
            from stillroom.workspace.chat.replies import Replier

            return await Replier(self._workspace, chat, earlier, dataset, turn, show).reply(text)

        return await self.generate(chat, text, replying)

    async def choose(self, chat: int, option: Option) -> Reply | Proposal:
        """Take up a reading, a suggestion or a formula. After a formula, the question that needed it is asked again."""
        if plan := option.plan:

            async def running(show: Show) -> Reply:
                return await asyncio.to_thread(lambda: self._workspace.questions.run(plan, option.citations))

            return await self.generate(chat, option.text, running)
        if option.step:
            raise BadInput("A step is previewed and applied in the window.")
        asked = [message.text for message in self._project.messages.of(chat) if message.role == "analyst"]
        await self.send(chat, option.message)
        return await self.send(chat, asked[-1])

    async def explain(self, visit: Visit) -> Reply:
        chat = self._project.runs[visit.run].chat
        text = f"Explain what {STAGE_NAMES[visit.stage]} found."
        if not self.model:
            return self._fixed(chat, text, Reply(status="unanswerable", text=NO_MODEL))

        async def explaining(show: Show) -> Reply:
            await load("workspace.chat.agents")
            return await (await self._workspace.agents.for_explaining(text, visit, show)).run()

        return await self.generate(chat, text, explaining)

    def _table_meant(self, text: str, shown: Dataset | None) -> Dataset | None:
        project = self._project
        datasets = [d for d in project.datasets.all() if project.has_rows(project.versions[d.version])]
        datasets.sort(key=lambda d: (not shown or d.id != shown.id, -d.id))
        named = mentioned_column(text, [dataset.name for dataset in datasets])
        having = [d for d in datasets if mentioned_column(text, project.versions[d.version].names)]
        return min(datasets, key=lambda d: (d not in having, d.name != named), default=None)

    def _overview(self, dataset: Dataset) -> Reply:
        version = self._project.versions[dataset.version]
        rows = [[c.name, TYPE_NAMES[c.type], column_gist(c, version.rows)] for c in version.columns]
        return Reply(
            status="answered",
            text=f"{quoted(dataset.name)} has {counted(version.rows, 'row')} and {counted(len(rows), 'column')}.",
            outcome=Outcome(columns=["Column", "Type", "Values"], rows=rows, count=len(rows), versions=[version.id]),
            engine="profile",
        )

    async def generate(self, chat: int, text: str, make: Callable[[Show], Awaitable[Reply]]) -> Reply:
        """Whatever happens, the question gets a stored reply with the steps taken so far."""
        reply, start = Reply(status="unsure", text=""), time.monotonic()

        def show(so_far: Reply) -> None:
            nonlocal reply
            reply = so_far
            self._project.events.publish(Replying(chat, reply))

        self._hear(chat, text)
        self._replying.add(chat)
        try:
            show(reply)
            reply = (await make(show)).changed(seconds=time.monotonic() - start)
            return reply
        except BaseException as error:
            stopped = isinstance(error, asyncio.CancelledError)
            why = (
                "Stopped." if stopped else str(error) if isinstance(error, StillroomError) else "Something went wrong."
            )
            reply = reply.changed(
                status="unsure", text=f"{reply.text}\n\n{why}".strip(), ending="stopped" if stopped else "failed"
            )
            raise
        finally:
            self._replying.discard(chat)
            self._store(chat, reply)

    def _store(self, chat: int, reply: Reply) -> Message:
        """With what it may hold copies of. A language model may have seen any table."""
        project = self._project
        outcomes = [o for o in (reply.outcome, *(step.outcome for step in reply.steps)) if o]
        cited = {c.document for c in (*reply.citations, *(c for outcome in outcomes for c in outcome.citations))}
        is_traced = (reply.engine in ("plan", "profile", "study") and outcomes) or (
            cited and not outcomes and not reply.options
        )
        versions = {id for outcome in outcomes for id in outcome.versions}
        offered = {table for option in reply.options if option.plan and not reply.steps for table in option.plan.tables}
        seen = (dataset for dataset in project.datasets.all() if dataset.name in offered or not offered)
        versions |= set() if is_traced else {dataset.version for dataset in seen}
        read = [
            *(f"version {id}" for id in sorted(versions)),
            *(f"document {id}" for id in project.documents.ids_named(cited)),
        ]
        return project.messages.add(Message(chat=chat, role="stillroom", text=reply.text, reply=reply, read=read))

    def _check_idle(self, chat: int) -> None:
        if chat in self._replying:
            raise Busy("This chat is still replying. Wait for it, or press Stop.")

    def _hear(self, chat: int, text: str) -> None:
        self._check_idle(chat)
        with self._project.transaction():
            if self._project.chats[chat].name == NEW_CHAT:
                self._project.chats.update(chat, name=shortened(text))
            self._project.messages.add(Message(chat=chat, role="analyst", text=text))

    def record(self, chat: int, text: str, reply: Reply) -> Message:
        with self._project.transaction():
            self._hear(chat, text)
            return self._store(chat, reply)

    def _fixed(self, chat: int, text: str, reply: Reply) -> Reply:
        self.record(chat, text, reply)
        return reply
