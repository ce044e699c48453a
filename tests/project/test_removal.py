"""What is removed is gone from the whole file."""

from helpers import analyse
from holding import holds
from stillroom.core.progress import Progress
from stillroom.project.integrity import faults_in
from stillroom.project.removal import Removal

MARKER = "Zq7marker"


async def test_after_a_removal_its_values_are_nowhere(workspace, write, customers):
    table = write(customers.replace("basic", MARKER))
    added = workspace.add(
        [table, write("a,b\n1,kept\n", "other.csv"), write(f"# Code\n\nThe gate code is {MARKER}2.", "a.md")]
    )
    workspace.documents.embed(Progress())
    chat = workspace.chats.open().id
    reply = await workspace.chats.send(chat, f"What is the average fee by plan, without {MARKER}?")
    reply = await workspace.chats.send(chat, "Average fee by plan")
    workspace.reports.add_note(f"message {workspace.project.messages.ids()[-1]}", f"{MARKER} is cheap")
    workspace.imports.add_rows(workspace.questions.written(reply.outcome), "result", Progress(), reply.read)
    await workspace.chats.send(workspace.chats.open().id, "What does the document say is the gate code?")
    await analyse(workspace, added.tables[0], "left")

    removal = Removal.of(workspace.project, added.tables[0])
    assert removal.names == ["table", "result", "left model"]
    await workspace.remove(removal)
    assert holds(workspace, MARKER)
    await workspace.remove(Removal.of(workspace.project, added.documents[0]))
    assert (holds(workspace, MARKER), holds(workspace, "kept"), faults_in(workspace.project)) == (False, True, [])
