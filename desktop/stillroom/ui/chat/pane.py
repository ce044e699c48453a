"""The chat dock."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QButtonGroup, QWidget

from stillroom.chat.routing import Mode
from stillroom.chat.turns import Turn
from stillroom.core.chats import Message, Option, Reply
from stillroom.core.events import Event, Replying, Saved
from stillroom.core.measures import FEWEST_ROWS
from stillroom.modelling.framing import suggest_target
from stillroom.project.records import Dataset, Lesson
from stillroom.routines.memories import Memory
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.chat.entry import MessageBox
from stillroom.ui.chat.reply import ReplyCard
from stillroom.ui.chat.results import Results
from stillroom.ui.flow import WordyButton
from stillroom.ui.jobs import Latest
from stillroom.ui.memories import memory_offer
from stillroom.ui.permission import ask_permission
from stillroom.ui.session import Session
from stillroom.ui.widgets import Page, add, ask_for_text, button, column, confirm, label, panel, row

if TYPE_CHECKING:
    from stillroom.explore.typing import Preview

PAUSE = 0.25
"""In seconds."""
KEPT_IN_VIEW = 16
"""Qt lays every message out again for each new one, so older ones wait behind a button."""
BUILT_AT_ONCE = 6


class ChatPane(QWidget):
    def __init__(self, session: Session, runs: Runs) -> None:
        super().__init__()
        self._session = session
        self._runs = runs
        self._last_shown = 0
        self._streaming: ReplyCard | None = None
        self._follows = True
        self.page = Page(gap=10, margin=0)
        self.page.verticalScrollBar().rangeChanged.connect(self._to_the_end)
        self.entry = MessageBox()
        self._previewing = Latest(session.jobs, self)
        self.entry.textChanged.connect(self._preview)
        self._preparing = Latest(session.jobs, self)
        self._recalling = Latest(session.jobs, self)
        self.entry.submitted.connect(self.send)
        self.ask = button("Ask", hint="Talk about the data. A model is built only if you ask for one.")
        self.auto = button("Auto", hint="Describe a goal, and Stillroom proposes a model for it.")
        modes = QButtonGroup(self)
        for mode in (self.ask, self.auto):
            mode.setCheckable(True)
            modes.addButton(mode)
        self.auto.toggled.connect(self._set_mode)
        self.ask.setChecked(True)
        self._set_mode(False)
        new = button("", lambda: session.show_chat(0), "quiet", "add", "New chat")
        self.plan = button("Plan", role="quiet", symbol="steps", hint="Split the question into steps first")
        self.plan.setCheckable(True)
        controls = row(self.ask, self.auto, self.plan, None, button("Send", self.send, "primary"), gap=4)
        self.setLayout(column(row(label("Chat", "strong"), new), self.page, self.entry, controls, margin=12))
        for choice in (self.auto, self.plan):
            choice.toggled.connect(self._preview)
        session.chat_chosen.connect(self._load)
        session.chat_chosen.connect(self._preview)
        session.table_chosen.connect(self._suggest)
        session.document_chosen.connect(self._suggest)
        session.happened.connect(self._on_event)
        session.settings_changed.connect(self._offer_plans)
        self._offer_plans()
        self._load()

    def sizeHint(self) -> QSize:
        return QSize(420, 600)

    def _offer_plans(self) -> None:
        self.plan.setVisible(self._session.workspace.providers.has_a_model)
        self.plan.setChecked(False)

    def _set_mode(self, auto: bool) -> None:
        self.entry.setPlaceholderText("What do you want to predict, and why?" if auto else "Ask about your data")

    def _to_the_end(self, _: int, end: int) -> None:
        """Scroll down, but no further than the top of the last reply, whose first sentence is the answer."""
        cards = [card for card in self.page.findChildren(ReplyCard) if card.results and card.isVisible()]
        is_last = cards and cards[-1].results and cards[-1].results.message.id == self._last_shown
        top = cards[-1].y() - 4 if is_last and not self._streaming else end
        if self._follows:
            self.page.verticalScrollBar().setValue(min(top, end))

    def send(self) -> None:
        if text := self.entry.toPlainText().strip():
            self.entry.clear()
            self._session.jobs.start(self._send(text), "Replying", lambda error: self._refused(text, error))

    def _send_text(self, text: str) -> None:
        self.entry.setPlainText(text)
        self.send()

    def _refused(self, text: str, error: str) -> None:
        if not any(message.text == text for message in self._session.project.messages.latest(self._session.chat_id, 2)):
            self.entry.setPlainText(text)
        self._session.jobs.failed.emit(error)

    def _turn(self) -> Turn:
        mode: Mode = "auto" if self.auto.isChecked() else "ask"
        return Turn(
            mode,
            self._session.dataset,
            partial(ask_permission, self),
            plan=self.plan.isChecked(),
            documents=sorted(self._session.ticked) or None,
        )

    def _preview(self) -> None:
        """Say how the text would be read, once the typing pauses."""
        session = self._session
        text = self.entry.toPlainText()
        chat = session.chat_id
        turn = self._turn()

        def show(preview: Preview | None) -> None:
            if preview and self.entry.is_completing():  # The last word is not finished, so it is not yet wrong.
                preview = replace(preview, unplaced=[place for place in preview.unplaced if place[1] < len(text)])
            self.entry.mark(preview.unplaced if preview else [])
            self.entry.reading.show_preview(text, preview)

        if text.strip():
            self._previewing.request(
                lambda _: session.workspace.chats.preview(chat, text, turn), show, lambda _: show(None), delay=PAUSE
            )
        else:
            self._previewing.cancel()
            show(None)

    async def _send(self, text: str) -> None:
        session = self._session
        outcome = await session.workspace.chats.send(session.chat(), text, self._turn())
        if not isinstance(outcome, Reply):
            self._runs.propose(outcome.dataset, outcome.target, outcome.goal)
        elif len(session.project.messages.latest(chat := session.chat_id, 3)) == 2:  # Later ones lean on the chat.

            def offer(memory: Memory | None) -> None:
                if memory and chat == session.chat_id:
                    add(self.page.box, memory_offer(session, self._runs, memory))

            self._recalling.request(
                lambda _: session.memories.like_question(text, chat, session.workspace.settings), offer
            )

    def _load(self) -> None:
        self._last_shown = 0
        self._streaming = None
        self._room = KEPT_IN_VIEW
        messages = self._session.project.messages.latest(self._session.chat_id, BUILT_AT_ONCE + 1)
        self._start_the_list()
        self._earlier.setVisible(len(messages) > BUILT_AT_ONCE)
        for message in messages[-BUILT_AT_ONCE:]:
            self._append(message)
        self._suggest()

    def _start_the_list(self) -> None:
        self._bubbles: list[QWidget] = []
        self._earlier = button("Earlier messages", self._show_earlier, "quiet", "up")
        self.page.show_only(self._earlier)
        self._earlier.hide()

    def _append(self, message: Message) -> None:
        self._bubbles.append(self._bubble(message))
        add(self.page.box, self._bubbles[-1])
        self._last_shown = message.id
        self._follows = True
        if len(self._bubbles) > self._room:
            (oldest := self._bubbles.pop(0)).hide()
            oldest.deleteLater()
            self._earlier.show()

    def _show_earlier(self) -> None:
        self._room = len(self._bubbles) + BUILT_AT_ONCE
        self._follows = False
        messages = self._session.project.messages.latest(self._session.chat_id, self._room + 1)
        self._earlier.setVisible(len(messages) > self._room)
        for message in reversed(messages[-self._room : -len(self._bubbles)]):
            self._bubbles.insert(0, self._bubble(message))
            self.page.box.insertWidget(1, self._bubbles[0])

    def _suggest(self) -> None:
        """Offer questions in an empty chat, and get the tables ready so that the first answer is quick."""
        session = self._session
        dataset = self._session.dataset

        def prepare(_: object) -> tuple[list[Option], list[str]]:
            questions = session.workspace.questions
            return questions.suggestions(dataset.name if dataset else ""), questions.completions()

        def offer(found: tuple[list[Option], list[str]]) -> None:
            suggestions, names = found
            self.entry.complete_from(names)
            if not self._last_shown:
                for option in suggestions:
                    add(self.page.box, WordyButton(option.text, partial(self._take, option)))

        if dataset:
            self._preparing.request(prepare, offer, lambda _: None, delay=0.3)
        if self._last_shown:
            return
        version = session.version
        if version:
            text = "Ask about the table, or say what to predict."
            ideas = ["What is in this table?"]
        elif session.project.documents.ids():
            text = "Ask about the documents."
            if len(session.project.documents.ids()) > 1:
                text += " For a table with a row for each, end with “in each document”."
            ideas = ["Summarise the documents"]
        else:
            text = "Add a table or a document, then ask about it here."
            ideas = []
        self.page.show_only(label(text, "muted"))
        if version and version.rows >= FEWEST_ROWS:
            ideas.insert(0, f"Predict {suggest_target(version)}")
        add(self.page.box, *(WordyButton(idea, partial(self._send_text, idea)) for idea in ideas))

    def _take(self, option: Option) -> None:
        self._session.jobs.start(self._session.workspace.chats.choose(self._session.chat(), option), "Replying")

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Replying) and event.chat == self._session.chat_id:
            if not self._streaming:
                self._streaming = ReplyCard(event.reply)
                add(self.page.box, self._streaming)
            self._streaming.show_so_far(event.reply)
        elif isinstance(event, Saved) and isinstance(event.record, Lesson):
            self._suggest()
            self._preview()
        elif isinstance(event, Saved) and isinstance(event.record, Dataset):
            for card in self.page.findChildren(ReplyCard):
                card.check_date()
        elif isinstance(event, Saved) and isinstance(message := event.record, Message):
            if message.chat != self._session.chat_id or message.id <= self._last_shown:
                return
            if not self._last_shown:
                self._start_the_list()
            if self._streaming:
                self._streaming.deleteLater()
            self._streaming = None
            self._append(message)

    def _bubble(self, message: Message) -> QWidget:
        if reply := message.reply:
            return ReplyCard(reply, Results(self._session, self, message))
        box = column(label(message.text), gap=6, margin=10)
        if run := message.run:
            add(box, row(button("Show the analysis", lambda: self._session.show_run(run), "quiet", "analysis"), None))
        return panel(box, "own" if message.role == "analyst" else "card")

    def rename(self) -> None:
        session = self._session
        chat = self._session.project.chats[self._session.chat_id]
        ask_for_text(self, "Rename the Chat", chat.name, partial(session.workspace.chats.rename, chat.id))

    def delete(self) -> None:
        session = self._session
        chat = self._session.project.chats[self._session.chat_id]

        def deleting() -> None:
            session.workspace.chats.delete(chat.id)
            session.show_chat(0)

        text = (
            "Its messages cannot be brought back. Analyses and pinned queries stay. "
            "Other pinned answers, such as quotes, forecasts and SQL, leave the report."
        )
        confirm(self, f"Delete “{chat.name}”?", text, "Delete", deleting)
