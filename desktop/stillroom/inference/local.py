"""The app's side of the language model's process."""

import asyncio
import contextlib
import json
import os
import subprocess
import threading
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Protocol

from stillroom.core.children import child_command
from stillroom.core.errors import StillroomError

SILENCE_SECONDS = 600


class LanguageModel(Protocol):
    name: str

    def stream(self, messages: list[dict[str, str]], most_tokens: int = 300) -> AsyncIterator[str]: ...

    def close(self) -> None: ...


class LocalModel:
    """Loaded on first use and kept. If its process dies, that reply fails and the next starts another."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = path.stem, path
        self.process: subprocess.Popen[bytes] | None = None
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._turn = asyncio.Lock()
        self._requests = 0

    async def stream(self, messages: list[dict[str, str]], most_tokens: int = 300) -> AsyncIterator[str]:
        async with self._turn:
            if not self.process or self.process.poll() is not None:
                self._start()
            self._requests += 1
            self._send({"id": self._requests, "messages": messages, "most_tokens": most_tokens})
            try:
                while "text" in (piece := await self._receive()):
                    yield piece["text"]
            finally:
                self._send({})
            if "error" in piece:
                raise StillroomError(f"The language model could not reply: {piece['error']}.")

    def _start(self) -> None:
        self.close()
        command = child_command("stillroom.inference.child", os.getpid(), self._path)
        process = self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        lines = self._lines = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def listen() -> None:
            assert process.stdout
            with process.stdout, contextlib.suppress(RuntimeError):  # The loop may close first.
                for line in process.stdout:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
                loop.call_soon_threadsafe(lines.put_nowait, b"")

        threading.Thread(target=listen, daemon=True).start()

    def _send(self, request: dict[str, Any]) -> None:
        if self.process and self.process.stdin:
            with contextlib.suppress(OSError):  # A dead process is noticed when its output ends.
                self.process.stdin.write(json.dumps(request).encode() + b"\n")
                self.process.stdin.flush()

    async def _receive(self) -> dict[str, Any]:
        with contextlib.suppress(TimeoutError):
            while line := await asyncio.wait_for(self._lines.get(), SILENCE_SECONDS):
                if line.startswith(b'{"id": ') and (piece := json.loads(line))["id"] == self._requests:
                    return piece
        self.close()
        raise StillroomError(
            f"The language model {self.name} stopped. It may lack memory, or its file may be damaged. "
            "Ask again to restart it."
        )

    def close(self) -> None:
        process, self.process = self.process, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                process.stdin.close()
