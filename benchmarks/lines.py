"""A line of the notation beside SQL, from the same model on a table that it knows: python benchmarks/lines.py MODEL"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from stillroom.chat.turns import Turn
from stillroom.core.settings import Settings
from stillroom.data.sample import SAMPLE_TABLE
from stillroom.workspace import Workspace

QUESTIONS = [
    "What does a typical punter fork out in fees each month?",
    "Which plan has the chattiest customers, going by average support tickets?",
    "How many customers jumped ship in each region?",
    "Average monthly fee of the grumblers with satisfaction under 4",
    "Which region is swarming with the most customers?",
]
"""Each has a word that only a language model could place."""


async def seconds_for(workspace: Workspace, turn: Turn) -> list[float]:
    """The first question is asked once more beforehand, so that the table's description has been read."""
    times = []
    for question in [f"Tell me: {QUESTIONS[0]}", *QUESTIONS]:
        began = time.perf_counter()
        await workspace.chats.send(workspace.chats.open().id, question, turn)
        times.append(time.perf_counter() - began)
    return times[1:]


async def main(model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "p.stillroom"), create=True)
        workspace.settings = Settings(model=model)
        workspace.add([SAMPLE_TABLE])
        try:
            for name, turn in {"A line": Turn(), "SQL": Turn(tools=["query"])}.items():
                times = await seconds_for(workspace, turn)
                print(
                    f"{name:<8}median {median(times):5.1f} s of", " ".join(f"{each:.1f}" for each in times), flush=True
                )
        finally:
            await workspace.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
