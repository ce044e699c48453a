"""The chat dock."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QPlainTextEdit, QWidget

from stillroom.core.chats import Message, Reply
from stillroom.core.events import Event, Replying, Saved
from stillroom.project.records import Dataset
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.permission import ask_permission
from stillroom.ui.reply import ReplyCard
from stillroom.ui.session import Session
from stillroom.ui.widgets import Fold, Page, add, ask_for_text, button, column, confirm, having, label, panel, row
from stillroom.workspace.chats import Turn
from stillroom.workspace.framing import suggest_target
from stillroom.workspace.router import Mode

SHOWN_AT_FIRST = 40


class Entry(QPlainTextEdit):
    submitted = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.submitted.emit()
        else:
            super().keyPressEvent(event)


class ChatPane(QWidget):
    def __init__(self, session: Session, runs: Runs) -> None:
        super().__init__()
        self._session, self._runs = session, runs
        self._last_shown = 0
        self._streaming: ReplyCard | None = None
        self._shows_results = False
        self.page = Page(gap=10, margin=0)
        self.page.verticalScrollBar().rangeChanged.connect(self._to_the_end)
        self.entry = having(Entry(), tabChangesFocus=True, maximumHeight=72)
        self.entry.setAccessibleName("Message")
        self.entry.setAcceptDrops(False)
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
        session.chat_chosen.connect(self._load)
        session.table_chosen.connect(self._suggest)
        session.happened.connect(self._on_event)
        self._load()

    def _set_mode(self, auto: bool) -> None:
        self.entry.setPlaceholderText("What do you want to predict, and why?" if auto else "Ask about your data")

    def _to_the_end(self, _: int, end: int) -> None:
        self.page.verticalScrollBar().setValue(end)

    def send(self) -> None:
        if text := self.entry.toPlainText().strip():
            self.entry.clear()
            self._session.jobs.start(self._send(text), "Replying", lambda error: self._refused(text, error))

    def _send_text(self, text: str) -> None:
        self.entry.setPlainText(text)
        self.send()

    def _refused(self, text: str, error: str) -> None:
        if not any(message.text == text for message in self._session.project.messages.of(self._session.chat_id)[-2:]):
            self.entry.setPlainText(text)
        self._session.jobs.failed.emit(error)

    async def _send(self, text: str) -> None:
        session = self._session
        mode: Mode = "auto" if self.auto.isChecked() else "ask"
        turn = Turn(mode, session.dataset, partial(ask_permission, self), plan=self.plan.isChecked())
        outcome = await session.workspace.chats.send(session.chat(), text, turn)
        if not isinstance(outcome, Reply):
            self._runs.propose(outcome.dataset, outcome.target, outcome.goal)

    def _load(self) -> None:
        messages = self._session.project.messages.of(self._session.chat_id)
        self.page.show_only()
        self._last_shown, self._streaming = 0, None
        if earlier := messages[:-SHOWN_AT_FIRST]:
            add(self.page.box, Fold("Earlier messages", lambda: panel(column(*map(self._bubble, earlier)))))
        for message in messages[-SHOWN_AT_FIRST:]:
            add(self.page.box, self._bubble(message))
            self._last_shown = message.id
        self._suggest()

    def _suggest(self) -> None:
        if self._last_shown:
            return
        version = self._session.version
        text = "Ask about the table, or say what to predict." if version else "Add a table, then ask about it here."
        self.page.show_only(label(f"{text}", "muted"))
        for idea in [f"Predict {suggest_target(version)}"[:40], "What is in this table?"] if version else []:
            add(self.page.box, row(button(idea, partial(self._send_text, idea)), None))

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Replying) and event.chat == self._session.chat_id:
            if not self._streaming:
                self._streaming = ReplyCard(event.reply, finished=False)
                add(self.page.box, self._streaming)
            self._streaming.show_so_far(event.reply)
        elif isinstance(event, Saved) and isinstance(event.record, Dataset) and self._shows_results:
            self._load()  # Some answers are now out of date, or no longer are.
        elif isinstance(event, Saved) and isinstance(message := event.record, Message):
            if message.chat != self._session.chat_id or message.id <= self._last_shown:
                return
            if not self._last_shown:
                self.page.show_only()
            if self._streaming:
                self._streaming.deleteLater()
            self._last_shown, self._streaming = message.id, None
            add(self.page.box, self._bubble(message))

    def _bubble(self, message: Message) -> QWidget:
        if reply := message.reply:
            read = reply.outcome.versions if reply.outcome else []
            self._shows_results |= bool(read)
            return ReplyCard(reply, out_of_date=bool(read) and not self._session.project.is_current(read))
        box = column(label(message.text), gap=6, margin=10)
        if run := message.run:
            add(box, row(button("Show the analysis", lambda: self._session.show_run(run), "quiet", "analysis"), None))
        return panel(box, "own" if message.role == "analyst" else "card")

    def rename(self) -> None:
        session, chat = self._session, self._session.project.chats[self._session.chat_id]
        ask_for_text(self, "Rename the Chat", chat.name, partial(session.workspace.chats.rename, chat.id))

    def delete(self) -> None:
        session, chat = self._session, self._session.project.chats[self._session.chat_id]

        def deleting() -> None:
            session.workspace.chats.delete(chat.id)
            session.show_chat(0)

        confirm(
            self, f"Delete “{chat.name}”?", "Its messages cannot be brought back. Analyses stay.", "Delete", deleting
        )
