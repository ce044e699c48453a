"""Conversations: a message in, and a streamed reply or a proposal for a model out."""

import asyncio
import time
from contextlib import aclosing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stillroom.agent.grounding import grounded
from stillroom.agent.prompts import instructions, stage_facts, table_facts
from stillroom.core.chats import Chat, Message, Reply
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.events import ReplyText
from stillroom.core.runs import STAGE_NAMES, Visit
from stillroom.core.wording import counted, quoted, shortened, words_of
from stillroom.inference.catalogue import chosen_model
from stillroom.inference.local import LanguageModel, LocalModel
from stillroom.project.records import Dataset
from stillroom.tables.gist import column_gist
from stillroom.tables.records import TYPE_NAMES
from stillroom.workspace.framing import mentioned_column, suggest_target
from stillroom.workspace.router import Mode, wants_a_model, wants_an_overview

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace

NEW_CHAT = "New chat"
TURNS_REMEMBERED = 8
MOST_CHARACTERS = 20_000
NO_MODEL = "No language model is installed or switched on. Add one in Settings, or with “stillroom models install”."


@dataclass
class Proposal:
    """The message asks for a prediction model. Nothing starts until the analyst confirms the framing."""

    dataset: Dataset
    target: str
    goal: str


class Chats:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._project = workspace, workspace.project
        self._replying: set[int] = set()
        self._setting: str | None = None
        self._model: LanguageModel | None = None

    @property
    def model(self) -> LanguageModel | None:
        if self._setting != self._workspace.settings.model:
            path = chosen_model(self._workspace.settings.model)
            self.use(LocalModel(path) if path else None)
        return self._model

    def use(self, model: LanguageModel | None) -> None:
        """Use this model until the setting changes."""
        if self._model:
            self._model.close()
        self._model, self._setting = model, self._workspace.settings.model

    def open(self, name: str | None = None) -> Chat:
        """The chat of that name, made if need be; with no name, a new one."""
        existing = [chat for chat in self._project.chats.all() if chat.name == name]
        return existing[0] if existing else self._project.chats.add(Chat(name=name or NEW_CHAT))

    async def send(self, chat: int, text: str, mode: Mode = "ask", shown: Dataset | None = None) -> Reply | Proposal:
        """`shown` is the table that the analyst is looking at."""
        if not text.strip() or len(text) > MOST_CHARACTERS:
            raise BadInput(f"A message needs from 1 to {MOST_CHARACTERS:,} characters.")
        dataset = self._table_meant(text, shown)
        if dataset and wants_an_overview(text):
            return self._fixed(chat, text, self._overview(dataset))
        if dataset and wants_a_model(text, mode):
            self._workspace.analyses.check_free(chat)
            self._hear(chat, text)
            target = suggest_target(self._project.versions[dataset.version], text)
            says_more = len(words_of(text)) > len(words_of(target)) + 1
            return Proposal(dataset, target, text if says_more else "")
        if wants_a_model(text, mode):
            return self._fixed(
                chat, text, Reply(status="unanswerable", text="There is no table to learn from yet. Add one first.")
            )
        if not self.model:
            instead = (
                " I can describe the table, or build a model: "
                f"say “Predict {suggest_target(self._project.versions[dataset.version])}”."
                if dataset
                else ""
            )
            return self._fixed(chat, text, Reply(status="unsure", text=f"I cannot answer that. {NO_MODEL}{instead}"))
        facts = [table_facts(dataset.name, self._project.versions[dataset.version])] if dataset else []
        facts += [stage_facts(run, self._project.standing_visits(run.id)) for run in self._project.runs.of(chat)[-1:]]
        reading = f"From the column profiles of {quoted(dataset.name)}; no query was run." if dataset else ""
        return await self._generate(chat, text, "chat", "\n".join(facts), reading, remember=TURNS_REMEMBERED)

    async def explain(self, visit: Visit) -> Reply:
        run = self._project.runs[visit.run]
        text = f"Explain what {STAGE_NAMES[visit.stage]} found, in plain words."
        if not self.model:
            return self._fixed(run.chat, text, Reply(status="unanswerable", text=NO_MODEL))
        return await self._generate(
            run.chat, text, "explain", stage_facts(run, [visit]), "From the stage’s findings.", remember=0
        )

    def _table_meant(self, text: str, shown: Dataset | None) -> Dataset | None:
        datasets = sorted(self._project.datasets.all(), key=lambda d: (not shown or d.id != shown.id, -d.id))
        named = mentioned_column(text, [dataset.name for dataset in datasets])
        having = [d for d in datasets if mentioned_column(text, self._project.versions[d.version].names)]
        return next(
            iter([d for d in having if d.name == named] + having + [d for d in datasets if d.name == named] + datasets),
            None,
        )

    def _overview(self, dataset: Dataset) -> Reply:
        version = self._project.versions[dataset.version]
        return Reply(
            status="answered",
            text=(
                f"{quoted(dataset.name)} has {counted(version.rows, 'row')} and "
                f"{counted(len(version.columns), 'column')}."
            ),
            columns=["Column", "Type", "Values"],
            rows=[[c.name, TYPE_NAMES[c.type], column_gist(c, version.rows)] for c in version.columns],
            engine="profile",
        )

    async def _generate(self, chat: int, text: str, prompt: str, facts: str, reading: str, remember: int) -> Reply:
        model, start = self.model, time.monotonic()
        assert model
        earlier = self._project.messages.of(chat)[-remember:] if remember else []
        messages = [{"role": "system", "content": instructions(prompt, facts)}]
        messages += [
            {"role": "user" if m.role == "analyst" else "assistant", "content": m.text} for m in earlier if not m.run
        ]
        self._hear(chat, text)
        self._replying.add(chat)
        written, held_back, ending = "", 0, ""
        pieces: Any = model.stream([*messages, {"role": "user", "content": text}])
        try:
            self._project.events.publish(ReplyText(chat, ""))
            async with aclosing(pieces):
                # With no data in play there are no figures to get wrong, and words can show as they come.
                async for piece in grounded(pieces, facts) if facts else pieces:
                    written, held_back = written + (piece or ""), held_back + (piece is None)
                    self._project.events.publish(ReplyText(chat, written))
        except asyncio.CancelledError:
            ending = "Stopped."
            raise
        except StillroomError as error:
            ending = str(error)
            raise
        finally:
            self._replying.discard(chat)
            if held_back:
                reading += f" Left out: {counted(held_back, 'sentence')} with a number that Stillroom had not computed."
            reply = Reply(
                status="unsure" if facts or ending else "answered",
                text=f"{written.strip()}\n\n{ending}".strip() or "I have no answer whose figures I can stand behind.",
                reading=reading,
                engine=model.name,
                seconds=time.monotonic() - start,
            )
            self._project.messages.add(Message(chat=chat, role="stillroom", text=reply.text, reply=reply))
        return reply

    def _hear(self, chat: int, text: str) -> None:
        if chat in self._replying:
            raise Busy("This chat is still replying. Wait for it, or press Stop.")
        with self._project.transaction():
            if self._project.chats[chat].name == NEW_CHAT:
                self._project.chats.update(chat, name=shortened(text))
            self._project.messages.add(Message(chat=chat, role="analyst", text=text))

    def _fixed(self, chat: int, text: str, reply: Reply) -> Reply:
        with self._project.transaction():
            self._hear(chat, text)
            self._project.messages.add(Message(chat=chat, role="stillroom", text=reply.text, reply=reply))
        return reply

    async def close(self) -> None:
        self.use(None)
