"""Writes a project in the current format, which every later release has to open: python tests/make_fixture.py

Run it once for each new format, and never again for a format that was released.
"""

import asyncio
import os
import tempfile
from pathlib import Path

import papers
from helpers import analyse
from stillroom.core.progress import Progress
from stillroom.project.records import Job
from stillroom.project.schema import MIGRATIONS
from stillroom.workspace import Workspace

ROWS = [(n, "NS"[n % 2], 10 + n * 7 % 23, "yes" if n * 7 % 23 + n % 5 > 13 else "no") for n in range(120)]


def write_table(path):
    path.write_text("id,zone,amount,late\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS))
    return path


async def main(folder):
    os.environ |= {"LOGNAME": "analyst", "STILLROOM_HOME": str(folder / "home")}
    workspace = Workspace(folder / "p.stillroom", create=True)
    workspace.add(
        [write_table(folder / "orders.csv"), papers.pdf(folder / "accounts.pdf", papers.grid(papers.ACCOUNTS))]
    )
    workspace.documents.embed(Progress())
    chat = workspace.chats.open().id
    for text in ("double is amount times 2", "What is the total amount by zone?"):
        await workspace.chats.send(chat, text)
    workspace.reports.pin(message := workspace.project.messages.all()[-1])
    workspace.reports.add_note(f"message {message.id}", "Checked.")
    workspace.project.jobs.add(Job(name="Monthly", table="orders"))
    await analyse(workspace, workspace.dataset(), "late")
    workspace.project.database.rows("VACUUM")
    workspace.project.database.copy(Path(__file__).with_name("fixtures") / f"format-{len(MIGRATIONS)}.stillroom")
    await workspace.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
