"""Conversations: a message in, and a streamed reply or a proposal for a model out."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from stillroom.core.chats import Chat, Message, Option, Outcome, Reply
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.events import Replying
from stillroom.core.loading import load
from stillroom.core.provenance import Provenance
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
        self._project.chats.update(chat, name=shortened(name, 80), named_after=0)

    def delete(self, chat: int) -> None:
        """Its analyses stay, so a chat that started one is emptied and kept for them."""
        self._check_idle(chat)
        project = self._project
        with project.transaction():
            for message in project.messages.of(chat):
                project.messages.remove(message)
            if runs := project.runs.of(chat):
                project.chats.update(chat, name=f"Predict {runs[-1].framing.target}", named_after=0)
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
            self._hear(chat, text, Provenance.of_whole([dataset.version]))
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
        reply = await self.send(chat, option.message)
        return await self.send(chat, option.then_ask) if option.then_ask else reply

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
        read = Provenance.of_whole([version.id])
        return Reply(
            status="answered",
            text=f"{quoted(dataset.name)} has {counted(version.rows, 'row')} and {counted(len(rows), 'column')}.",
            outcome=Outcome(columns=["Column", "Type", "Values"], rows=rows, count=len(rows), read=read),
            read=read,
            engine="profile",
        )

    async def generate(self, chat: int, text: str, make: Callable[[Show], Awaitable[Reply]]) -> Reply:
        """Whatever happens, the question gets a stored reply with the steps taken so far."""
        reply, start = Reply(status="unsure", text=""), time.monotonic()

        def show(so_far: Reply) -> None:
            nonlocal reply
            reply = so_far
            self._project.events.publish(Replying(chat, reply))

        question = self._hear(chat, text)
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
                status="unsure",
                text=f"{reply.text}\n\n{why}".strip(),
                ending="stopped" if stopped else "failed",
                read=None,
            )
            raise
        finally:
            self._replying.discard(chat)
            self._store(question, reply)

    def _store(self, question: Message, reply: Reply) -> Message:
        project = self._project
        with project.transaction():
            read = reply.read or self._all_that_could_be_seen(question)
            project.messages.update(question.id, read=read)
            answer = Message(chat=question.chat, role="stillroom", text=reply.text, reply=reply, read=read)
            return project.messages.add(answer)

    def _all_that_could_be_seen(self, question: Message) -> Provenance:
        """For a reply whose maker cannot say what it read, as a language model cannot.

        That is the project as it was when the question came and as it is now, the chat so far, and the analyses.
        """
        project = self._project
        read = self._whole_project().joined(Provenance.of_whole(run.framing.version for run in project.runs.all()))
        for message in project.messages.of(question.chat):
            read = read.joined(message.read)
        since = max(question.read.versions, default=0)
        return read.joined(Provenance.of_whole(id for id in project.versions.ids() if id > since))

    def _whole_project(self) -> Provenance:
        versions = [dataset.version for dataset in self._project.datasets.all()]
        return Provenance.of_whole(versions, self._project.documents.ids())

    def _check_idle(self, chat: int) -> None:
        if chat in self._replying:
            raise Busy("This chat is still replying. Wait for it, or press Stop.")

    def _hear(self, chat: int, text: str, read: Provenance | None = None) -> Message:
        """Store a question. Until its reply says what it is about, it may name anything."""
        self._check_idle(chat)
        project = self._project
        with project.transaction():
            question = Message(chat=chat, role="analyst", text=text, read=read or self._whole_project())
            question = project.messages.add(question)
            if project.chats[chat].name == NEW_CHAT:
                project.chats.update(chat, name=shortened(text), named_after=question.id)
        return question

    def record(self, chat: int, text: str, reply: Reply) -> Message:
        with self._project.transaction():
            return self._store(self._hear(chat, text), reply)

    def _fixed(self, chat: int, text: str, reply: Reply) -> Reply:
        self.record(chat, text, reply)
        return reply
