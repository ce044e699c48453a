"""The bundled language model, alone and beside a busy program: python benchmarks/language.py MODEL [LLAMA_BENCH]"""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from stillroom.chat.turns import Turn
from stillroom.core.settings import Settings
from stillroom.data.sample import SAMPLE_TABLE
from stillroom.inference.catalogue import chosen_model
from stillroom.inference.cores import most_threads
from stillroom.inference.interface import Request, complete
from stillroom.inference.local import LocalModel
from stillroom.workspace import Workspace

PROMPT_TOKENS, REPLY_TOKENS, ROUNDS = 256, 64, 3
NUMBERS = itertools.count()


def peer(program: str, model: Path) -> tuple[float, float]:
    """Tokens read and written a second. It writes after as long a prompt as ours."""

    def speed(*options: object) -> float:
        command = [program, "-m", model, "-t", most_threads(), "-r", 1, "-o", "json", *options]
        return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)[0]["avg_ts"]

    return speed("-p", PROMPT_TOKENS, "-n", 0), speed("-p", 0, "-n", REPLY_TOKENS, "-d", PROMPT_TOKENS)


def story() -> Request:
    """Each starts differently, so that nothing of it has been read."""
    text = (
        f"{next(NUMBERS)}. " + "The orders came late in May. " * (PROMPT_TOKENS // 7) + "Write a long story about that."
    )
    messages = [{"role": "system", "content": "Be helpful."}, {"role": "user", "content": text}]
    return Request(messages=messages, most_tokens=REPLY_TOKENS)


async def speeds(model: LocalModel, rounds: int = ROUNDS) -> tuple[float, float]:
    """Tokens read and written a second, in the model's own process as in the app."""
    await complete(model, story().changed(messages=story().messages[:1], most_tokens=0))
    reads = []
    writes = []
    for request in (story() for _ in range(rounds)):
        tokens = await model.count_tokens(request.messages[-1]["content"])
        start = time.perf_counter()
        times = [time.perf_counter() async for _ in model.stream(request)]
        reads.append(tokens / (times[0] - start))
        writes.append((len(times) - 1) / (times[-1] - times[0]))
    return median(reads), median(writes)


@contextmanager
def busy_program() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


async def measure(path: Path) -> tuple[float, float]:
    with closing(LocalModel(path, Settings())) as model:
        reads, writes = await speeds(model)
        print(f"Alone: reads {reads:.1f} and writes {writes:.1f} tokens a second")
        with busy_program():
            busy_reads, busy_writes = await speeds(model)
    print(f"Beside a busy program: reads {busy_reads:.1f} and writes {busy_writes:.1f} ({busy_writes / writes:.2f})")
    return reads, writes


async def stock_waits(path: Path) -> list[float]:
    """Seconds from starting the model's process to its first token, with a long stock message: new, then on disk."""
    stock = {"role": "system", "content": f"{time.time()} " + "The orders came late in May. " * 140}
    request = Request(messages=[stock, {"role": "user", "content": "When?"}], most_tokens=1, is_stock=True)
    waits = []
    for _ in range(2):
        start = time.perf_counter()
        with closing(LocalModel(path, Settings())) as model:
            await complete(model, request)
            waits.append(time.perf_counter() - start)
    return waits


async def first_tokens(model: Path, folder: Path) -> list[float]:
    """Seconds from each question on a table to the model's first token. The model is loaded beforehand."""
    workspace = Workspace(folder / "p.stillroom", create=True, settings=Settings(model=str(model), max_steps=1))
    workspace.imports.add([SAMPLE_TABLE])
    local, pieces, waits = workspace.chats.model, [], []
    stream = local.stream

    async def timed(request):
        async for piece in stream(request):
            pieces.append(time.perf_counter())
            yield piece

    _ = [piece async for piece in stream(Request(messages=[{"role": "user", "content": "Hi"}], most_tokens=1))]
    local.stream, chat = timed, workspace.chats.open().id
    for question in ("Why might customers be leaving?", "What else would you look into?"):
        pieces.clear()
        start = time.perf_counter()
        await workspace.chats.send(chat, question, Turn(agent=True))
        waits.append(pieces[0] - start)
    await workspace.close()
    return waits


def main(name: str, program: str = "") -> None:
    model = chosen_model(name)
    reads, writes = asyncio.run(measure(model))
    if program:
        peer_reads, peer_writes = map(median, zip(*(peer(program, model) for _ in range(ROUNDS)), strict=True))
        print(f"llama-bench reads {peer_reads:.1f} (ours is {reads / peer_reads:.2f} of that)")
        print(f"llama-bench writes {peer_writes:.1f} (ours is {writes / peer_writes:.2f} of that)")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STILLROOM_HOME"] = folder
        new, saved = asyncio.run(stock_waits(model))
        print(f"Loading, and 1,000 tokens of stock text: {new:.1f} s, then {saved:.1f} s with their state on disk")
        first, second = asyncio.run(first_tokens(model, Path(folder)))
    print(
        f"First question starts after {first:.1f} s, the second after {second:.1f} s ({first / second:.1f} times "
        "sooner)"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
