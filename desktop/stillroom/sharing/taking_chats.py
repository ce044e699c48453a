"""Putting conversations into a copy: each exchange as it is, worked out again on the copy's tables, or not at all."""

from collections.abc import Callable
from dataclasses import dataclass, field

from stillroom.core.chats import Chat, Message, Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import (
    query_of,
    with_children,
)
from stillroom.core.studies import NetworkStudy, StatisticsStudy, makes_a_table
from stillroom.core.wording import shortened
from stillroom.project.project import Project
from stillroom.project.typed import Exchange, asks_for_a_mention, exchanges_in, repeats_a_mention
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.sharing.mentions import Mentions
from stillroom.sharing.taking_tables import TableTaker
from stillroom.sharing.translation import Translation
from stillroom.sharing.visibility import Visibility

Repeat = Callable[[Outcome], Reply]
"""Works a query or a study out again on the copy's tables."""


@dataclass
class Tally:
    as_they_are: int = 0
    worked_out_again: int = 0
    left: list[tuple[str, str]] = field(default_factory=list)
    """Each question that stays behind, with the reason."""


@dataclass
class ChatTaker:
    project: Project
    copy: Project
    visibility: Visibility
    mentions: Mentions
    tables: TableTaker
    repeat: Repeat
    whole_runs: set[int]
    tally: Tally = field(default_factory=Tally)

    def take(self, chat: Chat) -> None:
        """Nothing is stored of a chat in which nothing is safe."""
        originals = self.project.messages.of(chat.id)
        messages = [message for exchange in exchanges_in(originals) for message in self._safe_form(exchange)]
        if not messages:
            return
        name = self._name(chat, messages)
        if chat.id in self.copy.chats.ids():
            self.copy.chats.update(chat.id, name=name.name, named_after=name.named_after)
        else:
            self.copy.chats.put(name)
        for message in messages:
            self.tables.take_versions(message.read.versions)
            self.copy.messages.put(message)

    def _name(self, chat: Chat, messages: list[Message]) -> Chat:
        if not chat.named_after and not self.mentions(chat.name):
            return chat
        for question in (message for message in messages if message.role == "analyst"):
            return chat.changed(name=shortened(question.text), named_after=question.id)
        return chat.changed(name=f"Chat {chat.id}", named_after=0)

    def _safe_form(self, exchange: Exchange) -> list[Message]:
        question, answer = exchange.question, exchange.answer
        if answer and answer.run:
            return [answer] if answer.run in self.whole_runs else []
        why = next(filter(None, (self.visibility.objection(message.read) for message in exchange.messages)), "")
        is_mentioned = question is not None and self.mentions(question.text)
        may_repeat_it = is_mentioned and repeats_a_mention(answer, self.mentions)
        if not why and (may_repeat_it or asks_for_a_mention(answer, self.mentions)):
            why = "it names a value that stays behind"
        if not why:
            self.tally.as_they_are += 1
            return self._reworded(exchange) if is_mentioned else exchange.messages
        if again := self._worked_out_again(exchange):
            self.tally.worked_out_again += 1
            return again
        self.tally.left.append((exchange.messages[0].text, why))
        return []

    def _reworded(self, exchange: Exchange) -> list[Message]:
        """The reading stands in for a question whose own words cannot go along."""
        assert exchange.question and exchange.answer and exchange.answer.reply
        return [exchange.question.changed(text=exchange.answer.reply.reading), exchange.answer]

    def _worked_out_again(self, exchange: Exchange) -> list[Message]:
        question, answer = exchange.question, exchange.answer
        outcome = answer and answer.reply and answer.reply.outcome
        if not (question and answer and outcome and self.visibility.can_repeat(answer.read)):
            return []
        try:
            asked = self._on_pseudonyms(outcome)
            reply = self.repeat(asked)
        except BadInput:
            return []
        assert reply.read
        again = Exchange(
            question.changed(read=reply.read), answer.changed(text=reply.text, reply=reply, read=reply.read)
        )
        if repeats_a_mention(again.answer, self.mentions):
            return []
        names_someone = (asked.line, asked.study) != (outcome.line, outcome.study)
        return self._reworded(again) if names_someone or self.mentions(question.text) else again.messages

    def _on_pseudonyms(self, outcome: Outcome) -> Outcome:
        """What was asked, with each value of a pseudonymised column replaced. Raises BadInput if it cannot be."""
        versions = [self.project.versions[id] for id in outcome.versions]
        named = {self.project.datasets[version.table].name: version for version in versions}
        if outcome.line:
            asked = parse(outcome.line)
            translation = Translation(named, query_of(asked).table, self.visibility, self.tables.pseudonyms.of)
            translated = with_children(asked, translation)
            return Outcome(
                line=outcome.line if translated == asked else line_of(translated), citations=outcome.citations
            )
        study = outcome.study
        if not study or makes_a_table(study):
            raise BadInput("It cannot be worked out again.")
        if isinstance(study, StatisticsStudy):
            study = Translation(named, study.table, self.visibility, self.tables.pseudonyms.of).study(study)
        if isinstance(study, NetworkStudy) and study.account:
            ends = (study.roles["source"], study.roles["destination"])
            if any(self.visibility.treatment(named[study.table], column) for column in ends):
                study = study.changed(account=self.tables.pseudonyms.of(study.account))
        return Outcome(study=study)
