import sys

import pytest

from stillroom.chat.turns import Turn
from stillroom.core.runs import Answer
from stillroom.inference.standins import CallableModel, ScriptedModel
from stillroom.modelling.framing import frame

on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="It needs Linux's namespaces or its way to start processes."
)


def rows_of(workspace, dataset):
    version = workspace.project.versions[workspace.project.datasets[dataset.id].version]
    table = workspace.tables.pages(version).read(0, version.rows)
    return [version.names, *map(list, zip(*(table[name].to_pylist() for name in version.names), strict=True))]


async def approve_all(gate):
    return Answer(action="stop" if gate.restart else "approve")


def analyse(workspace, dataset, target, approver=approve_all, seconds=5, **options):
    framing = frame(dataset, workspace.project.current(dataset), target, seconds=seconds, **options)
    return workspace.analyses.start(workspace.chats.open("test").id, framing, approver)


def call(tool, confidence="high", **arguments):
    """An action as the bundled model writes it."""
    return {"tool": tool, "arguments": arguments, "confidence": confidence}


def script(workspace, *replies, mode="grammar", **options):
    """In grammar mode, a reply that is text is the answer."""
    replies = [{"answer": reply} if mode == "grammar" and isinstance(reply, str) else reply for reply in replies]
    workspace.chats.use(model := ScriptedModel(*replies, mode=mode, **options))
    return model


def by_skill(**replies):
    """Answers each skill of a run, which it tells by the first field that the reply must have."""

    def reply(request):
        found = replies.get(next(iter(request.shape["properties"])) if request.shape else "text", {})
        return found(request) if callable(found) else found

    return CallableModel(reply, "grammar")


async def steps_of(workspace, *calls, allowed=True):
    """The status and result of each step, when the agent makes these calls."""

    async def answer(permission):
        return allowed

    script(workspace, *calls, "Done.")
    reply = await workspace.chats.send(workspace.chats.open().id, "Go", Turn(ask=answer, agent=True))
    return [(step.status, step.outcome.text if step.outcome else step.problem) for step in reply.steps]
