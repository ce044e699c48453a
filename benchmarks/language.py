"""The bundled language model, beside llama-bench: python benchmarks/language.py MODEL LLAMA_BENCH"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from stillroom.chat.turns import Turn
from stillroom.core.settings import Settings
from stillroom.data.sample import SAMPLE_TABLE
from stillroom.inference.catalogue import chosen_model
from stillroom.inference.interface import Request
from stillroom.inference.writer import Writer, threads
from stillroom.workspace import Workspace

PROMPT_TOKENS, REPLY_TOKENS, ROUNDS = 256, 64, 3


def peer(program: str, model: Path) -> tuple[float, float]:
    """Tokens read and written a second. It writes after as long a prompt as ours."""

    def speed(*options: object) -> float:
        command = [program, "-m", model, "-t", threads(), "-r", 1, "-o", "json", *options]
        return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)[0]["avg_ts"]

    return speed("-p", PROMPT_TOKENS, "-n", 0), speed("-p", 0, "-n", REPLY_TOKENS, "-d", PROMPT_TOKENS)


def ours(writer: Writer, number: int) -> tuple[float, float]:
    text = f"{number}. " + "The orders came late in May. " * (PROMPT_TOKENS // 7 - 4) + "Write a long story about that."
    request = Request(messages=[{"role": "user", "content": text}], most_tokens=REPLY_TOKENS)
    before, start = writer.tokens_read, time.perf_counter()
    times = [time.perf_counter() for _ in writer.reply(request.model_dump() | {"temperature": 0}, lambda: False)]
    return (writer.tokens_read - before) / (times[0] - start), (len(times) - 1) / (times[-1] - times[0])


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


def main(name: str, program: str) -> None:
    model = chosen_model(name)
    writer = Writer(str(model), 4096)
    ours(writer, 0)
    rounds = [(*peer(program, model), *ours(writer, number)) for number in range(1, ROUNDS + 1)]
    peer_reads, peer_writes, reads, writes = map(median, zip(*rounds, strict=True))
    del writer
    print(f"Reading: {reads:.1f} tokens a second, llama-bench {peer_reads:.1f} ({reads / peer_reads:.2f})")
    print(
        f"First token after {PROMPT_TOKENS}: {PROMPT_TOKENS / reads:.1f} s, llama-bench "
        f"{PROMPT_TOKENS / peer_reads:.1f} s"
    )
    print(f"Writing: {writes:.1f} tokens a second, llama-bench {peer_writes:.1f} ({writes / peer_writes:.2f})")
    with tempfile.TemporaryDirectory() as folder:
        first, second = asyncio.run(first_tokens(model, Path(folder)))
    print(
        f"First question starts after {first:.1f} s, the second after {second:.1f} s ({first / second:.1f} times "
        "sooner)"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
