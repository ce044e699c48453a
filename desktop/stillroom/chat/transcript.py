"""Storing questions and replies, each with the record of what it read."""

from stillroom.core.chats import Message, Reply
from stillroom.core.provenance import Provenance
from stillroom.core.wording import shortened
from stillroom.project.project import Project

NEW_CHAT = "New chat"


def store_question(project: Project, chat: int, text: str, read: Provenance | None = None) -> Message:
    """Until its reply says what it is about, a question may name anything. The first one names a new chat."""
    with project.transaction():
        question = Message(chat=chat, role="analyst", text=text, read=read or _whole(project))
        question = project.messages.add(question)
        if project.chats[chat].name == NEW_CHAT:
            project.chats.update(chat, name=shortened(text), named_after=question.id)
    return question


def store_reply(project: Project, question: Message, reply: Reply) -> Message:
    with project.transaction():
        read = reply.read or _all_that_could_be_seen(project, question)
        project.messages.update(question.id, read=read)
        answer = Message(chat=question.chat, role="stillroom", text=reply.text, reply=reply, read=read)
        return project.messages.add(answer)


def _all_that_could_be_seen(project: Project, question: Message) -> Provenance:
    """For a reply whose maker cannot say what it read, as a language model cannot.

    That is the project as it was when the question came and as it is now, the chat so far, and the analyses.
    """
    read = _whole(project).joined(Provenance.of_whole(run.framing.version for run in project.runs.all()))
    for message in project.messages.of(question.chat):
        read = read.joined(message.read)
    since = max(question.read.versions, default=0)
    return read.joined(Provenance.of_whole(id for id in project.versions.ids() if id > since))


def _whole(project: Project) -> Provenance:
    return Provenance.of_whole((dataset.version for dataset in project.datasets.all()), project.documents.ids())
