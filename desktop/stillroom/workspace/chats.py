"""Conversations: a message in, and a streamed reply or a proposal for a model out."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stillroom.core.chats import Chat, Message, Outcome, Permission, Reply
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.events import Replying
from stillroom.core.runs import STAGE_NAMES, Visit
from stillroom.core.wording import counted, quoted, shortened, words_of
from stillroom.inference.catalogue import NO_MODEL
from stillroom.inference.interface import LanguageModel
from stillroom.project.records import Dataset
from stillroom.tables.gist import column_gist
from stillroom.tables.records import TYPE_NAMES
from stillroom.workspace.framing import mentioned_column, suggest_target
from stillroom.workspace.router import Mode, wants_a_model, wants_an_overview

if TYPE_CHECKING:
    from stillroom.agent.loop import Agent
    from stillroom.workspace.workspace import Workspace

NEW_CHAT = "New chat"
MOST_CHARACTERS = 20_000
Show = Callable[[Reply], None]


async def nobody_to_ask(permission: Permission) -> bool:
    return False


@dataclass
class Proposal:
    """The message asks for a prediction model. Nothing starts until the analyst confirms the framing."""

    dataset: Dataset
    target: str
    goal: str


@dataclass(frozen=True)
class Turn:
    """How one message is to be answered."""

    mode: Mode = "ask"
    shown: Dataset | None = None
    """The table that the analyst is looking at."""
    ask: Callable[[Permission], Awaitable[bool]] = nobody_to_ask
    tools: list[str] | None = None
    """Narrows those of the skill."""
    plan: bool = False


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
        existing = [chat for chat in self._project.chats.all() if chat.name == name] if name else []
        return existing[0] if existing else self._project.chats.add(Chat(name=name or NEW_CHAT))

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
            self._workspace.analyses.check_free(chat)
            self._hear(chat, text)
            target = suggest_target(self._project.versions[dataset.version], text)
            says_more = len(words_of(text)) > len(words_of(target)) + 1
            return Proposal(dataset, target, text if says_more else "")
        if wants_a_model(text, turn.mode):
            reply = Reply(status="unanswerable", text="There is no table with rows to learn from. Add one first.")
            return self._fixed(chat, text, reply)
        if not self.model:
            target = suggest_target(self._project.versions[dataset.version]) if dataset else ""
            instead = f" I can describe the table, or build a model: say “Predict {target}”." * bool(dataset)
            return self._fixed(chat, text, Reply(status="unsure", text=f"I cannot answer that. {NO_MODEL}{instead}"))
        earlier = self._project.messages.of(chat)
        return await self._generate(
            chat, text, lambda show: self._workspace.agents.for_message(chat, text, earlier, dataset, turn, show)
        )

    async def explain(self, visit: Visit) -> Reply:
        chat, text = self._project.runs[visit.run].chat, f"Explain what {STAGE_NAMES[visit.stage]} found."
        if not self.model:
            return self._fixed(chat, text, Reply(status="unanswerable", text=NO_MODEL))
        return await self._generate(chat, text, lambda show: self._workspace.agents.for_explaining(text, visit, show))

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

    async def _generate(self, chat: int, text: str, make: Callable[[Show], Awaitable["Agent"]]) -> Reply:
        """Whatever happens, the question gets a stored reply with the steps taken so far."""
        reply = Reply(status="unsure", text="")

        def show(so_far: Reply) -> None:
            nonlocal reply
            reply = so_far
            self._project.events.publish(Replying(chat, reply))

        self._hear(chat, text)
        self._replying.add(chat)
        try:
            show(reply)
            await asyncio.to_thread(importlib.import_module, "stillroom.workspace.agents")  # Slow, so off the loop.
            return await (await make(show)).run()
        except BaseException as error:
            stopped = isinstance(error, asyncio.CancelledError)
            why = (
                "Stopped." if stopped else str(error) if isinstance(error, StillroomError) else "Something went wrong."
            )
            reply = reply.changed(text=f"{reply.text}\n\n{why}".strip(), ending="stopped" if stopped else "failed")
            raise
        finally:
            self._replying.discard(chat)
            self._project.messages.add(Message(chat=chat, role="stillroom", text=reply.text, reply=reply))

    def _check_idle(self, chat: int) -> None:
        if chat in self._replying:
            raise Busy("This chat is still replying. Wait for it, or press Stop.")

    def _hear(self, chat: int, text: str) -> None:
        self._check_idle(chat)
        with self._project.transaction():
            if self._project.chats[chat].name == NEW_CHAT:
                self._project.chats.update(chat, name=shortened(text))
            self._project.messages.add(Message(chat=chat, role="analyst", text=text))

    def _fixed(self, chat: int, text: str, reply: Reply) -> Reply:
        with self._project.transaction():
            self._hear(chat, text)
            self._project.messages.add(Message(chat=chat, role="stillroom", text=reply.text, reply=reply))
        return reply
