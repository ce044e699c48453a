"""The reply to one question across documents: a table with a row for each."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stillroom.chat.turns import Asked
from stillroom.core.chats import Option, Reply
from stillroom.core.doors import Door
from stillroom.core.provenance import Provenance
from stillroom.core.wording import counted, listed, named, shortened
from stillroom.documents.across import Column, EachQuestion, columns_of, documents_meant, each_question
from stillroom.documents.comparison import NOT_SURE, table_of
from stillroom.documents.follow_ups import made_whole
from stillroom.documents.kinds import kinds_of, nouns, plural_of
from stillroom.documents.stating import THEY_DIFFER
from stillroom.inference.providers import Providers
from stillroom.library.documents import Documents
from stillroom.project.project import Project

if TYPE_CHECKING:
    from stillroom.chat.from_documents import DocumentReplies
    from stillroom.documents.answers import Library

MOST_ASKED = 200
MOST_COLUMNS = 8
OPENING_PASSAGES = 12
NOT_COMBINED = "I do not rank or add up what different documents say, so here is each one’s answer."


@dataclass
class Comparison:
    names: list[str]
    left_out: list[str]
    """The documents that are of another kind than was asked for."""
    columns: list[Column]
    replies: dict[tuple[str, Column], Reply] = field(default_factory=dict)


class EachDocument:
    def __init__(
        self, project: Project, documents: Documents, providers: Providers, of_one: Door[DocumentReplies]
    ) -> None:
        self._project = project
        self._documents = documents
        self._providers = providers
        self._of_one = of_one

    async def reply(self, asked: Asked) -> Reply | None:
        """None unless the message asks about each of several documents."""
        whole = made_whole(asked.text, asked.context.last_document_question)
        if not (each := each_question(whole)):
            return None
        table = await asyncio.to_thread(self._planned, each, asked.turn.documents)
        if len(table.names) < 2:
            return None
        if refusal := _past_a_limit(table):
            return Reply(status="unsure", text=refusal, engine="router")
        read = Provenance(documents=self._project.documents.ids_named([*table.names, *table.left_out]))
        if whole != asked.text:
            read = read.joined(Provenance(documents=asked.earlier[-1].read.documents))

        def so_far(reading: str) -> Reply:
            outcome = table_of(table.names, table.columns, table.replies).changed(read=read)
            return Reply(status="unsure", text="", reading=reading, outcome=outcome, engine="documents", asked=whole)

        for done, name in enumerate(table.names):
            asked.show(so_far(f"Asked {done} of {len(table.names)} documents."))
            for column in table.columns:
                reply, _ = await asyncio.to_thread(self._documents.answer, column.question, [name])
                table.replies[name, column] = reply
        # The language model is slow, so it comes once the rest of the table is there for Stop to keep.
        in_doubt = [cell for cell, reply in table.replies.items() if reply.status == "unsure"]
        for done, (name, column) in enumerate(in_doubt if self._providers.get() else []):
            asked.show(so_far(f"The language model has looked at {done} of {counted(len(in_doubt), 'open answer')}."))
            table.replies[name, column] = await self._with_the_model(asked, name, column.question)
        reply = so_far(_reading(table)).changed(text=_in_short(table), read=read)
        if each.ranks or each.combines:
            return reply.changed(text=f"{NOT_COMBINED} {reply.text}")
        is_answered = any(reply.status == "answered" for reply in table.replies.values())
        return reply.changed(status="answered") if is_answered else reply

    async def with_an_offer(self, reply: Reply, asked: Asked) -> Reply:
        """A contract's answer, to a question that names none of several, comes with the offer to ask them all."""
        has_an_answer = reply.status == "answered" or reply.text == THEY_DIFFER
        if not has_an_answer or reply.options or asked.turn.documents or not reply.citations:
            return reply
        library = await asyncio.to_thread(self._documents.library)
        about, _ = await asyncio.to_thread(library.about, reply.asked)
        kinds = await asyncio.to_thread(_kinds_in, library)
        counts = Counter(kind for its_kinds in kinds.values() for kind in its_kinds)
        shared = sorted(kind for kind in kinds[reply.citations[0].document] if counts[kind] > 1 and kind in nouns())
        if about.among or not shared:
            return reply
        offer = Option(text=f"Ask each {shared[0]}", message=f"For each {shared[0]}: {reply.asked}")
        return reply.changed(options=[offer])

    def _planned(self, each: EachQuestion, ticked: list[str] | None) -> Comparison:
        library = self._documents.library(ticked)
        names = set(_meant(each, library))
        left_out = [] if library.among else sorted(library.index.titles.keys() - names)

        def is_a_phrase(words: str) -> bool:
            passages = (passage for passage in library.index.passages if passage.document in names)
            return any(words.casefold() in passage.text.casefold() for passage in passages)

        return Comparison(sorted(names, key=str.casefold), left_out, columns_of(each.question, is_a_phrase))

    async def _with_the_model(self, asked: Asked, name: str, question: str) -> Reply:
        turn = replace(asked.turn, documents=[name])
        context = replace(asked.context, chosen_documents=[name], last_document_question="")
        of_one = replace(asked, text=question, turn=turn, context=context, show=lambda _: None)
        return await (await self._of_one.opened()).answer(of_one)


def _kinds_in(library: Library) -> dict[str, set[str]]:
    index = library.index
    return {
        name: kinds_of(name, index.titles[name], (index.passages[place].text for place in places[:OPENING_PASSAGES]))
        for name, places in index.places.items()
    }


def _meant(each: EachQuestion, library: Library) -> Collection[str]:
    """Ticked documents are asked whatever their kind."""
    if library.among and not each.is_loose:
        return library.among
    kinds = {name: its for name, its in _kinds_in(library).items() if not library.among or name in library.among}
    plural = plural_of(each.noun)
    is_spoken_of = any(plural in passage.text for passage in library.index.holding(each.noun))
    names = documents_meant(each, kinds, is_spoken_of)
    if each.sort[:1].isupper() and (called := library.about(f"each {each.sort} {each.noun}")[0].among):
        return set(names) & set(called)
    # "How long is each paper in the course's syllabus?" is a question for the syllabus.
    subject = library.about(each.question)[0].among
    if subject and subject != library.among and (each.is_loose or not set(subject) & set(names)):
        return []
    return names


def _past_a_limit(table: Comparison) -> str:
    if len(table.names) > MOST_ASKED:
        return f"That would ask {len(table.names):,} documents, and the limit is {MOST_ASKED}. Tick those to ask."
    if len(table.columns) > MOST_COLUMNS:
        return f"That asks for {len(table.columns)} things, and the limit is {MOST_COLUMNS} at a time."
    return ""


def _reading(table: Comparison) -> str:
    reading = f"Each was asked {listed(f'“{column.question}”' for column in table.columns)}"
    if not table.left_out:
        return reading
    return f"{reading} Left out as another kind of document: {named(map(shortened, table.left_out), 3)}."


def _in_short(table: Comparison) -> str:
    sure = sum(reply.status == "answered" for reply in table.replies.values())
    documents = counted(len(table.names), "document")
    if len(table.columns) > 1:
        share = "all" if sure == len(table.replies) else f"{sure or 'none'} of the"
        return f"I found {share} {len(table.replies)} answers in {documents}."
    share = "each" if sure == len(table.names) else str(sure or "none")
    found = f"I found a sure answer in {share} of {documents}."
    may_mislead = table.columns[0].asks_whether and sure < len(table.names)
    return f"{found} “{NOT_SURE}” does not mean no." if may_mislead else found
