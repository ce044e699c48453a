"""The app's side of the language model's process."""

import asyncio
import contextlib
import json
import os
import subprocess
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator
from pathlib import Path
from typing import Any

from stillroom.core.children import child_command
from stillroom.core.errors import StillroomError
from stillroom.core.settings import ActionMode, Settings
from stillroom.inference.interface import NoToolCalls, Request, ToolCall

USUAL_CONTEXT = 4096
"""A token can take 200 kB of memory, and a laptop needs minutes to read more of them."""


class LocalModel:
    """Loaded on first use and kept. If its process dies, that reply fails and the next starts another."""

    mode: ActionMode = "grammar"

    def __init__(self, path: Path, settings: Settings) -> None:
        self.name = path.stem
        self._path = path
        self._settings = settings
        self.context = settings.context_tokens or USUAL_CONTEXT
        self.process: subprocess.Popen[bytes] | None = None
        self._lines: asyncio.Queue[bytes] = asyncio.Queue()
        self._turn = asyncio.Lock()
        self._requests = 0
        self._urgent = 0
        self._is_reading_ahead = False

    @property
    def size(self) -> int:
        """Of its file, in bytes."""
        return self._path.stat().st_size if self._path.exists() else 0

    async def stream(self, request: Request) -> AsyncGenerator[str | ToolCall, None]:
        if request.tools:
            raise NoToolCalls("Only a server makes native tool calls. Choose another mode.")
        settings = self._settings
        most_tokens = settings.reply_tokens if request.most_tokens is None else request.most_tokens
        limits = {"most_tokens": min(most_tokens, settings.reply_tokens), "temperature": settings.temperature}
        async with self._turn_for(is_urgent=most_tokens > 0):
            if not most_tokens and self._urgent:
                return
            deadline = self._order(request.model_dump() | limits)
            try:
                while "text" in (piece := await self._receive(deadline)):
                    yield piece["text"]
            finally:
                self._send({})

    async def count_tokens(self, text: str) -> int:
        async with self._turn_for(is_urgent=True):
            return int((await self._receive(self._order({"count": text})))["tokens"])

    @contextlib.asynccontextmanager
    async def _turn_for(self, is_urgent: bool) -> AsyncIterator[None]:
        """Reading ahead gives way to all else. What it has read by then still serves a prompt that starts so."""
        if is_urgent and self._is_reading_ahead:
            self._send({})
        self._urgent += is_urgent
        try:
            async with self._turn:
                self._is_reading_ahead = not is_urgent
                yield
        finally:
            self._urgent -= is_urgent

    def _order(self, order: dict[str, Any]) -> float:
        """Gives the time by which it must be done."""
        if not self.process or self.process.poll() is not None:
            self._start()
        self._requests += 1
        self._send(order | {"id": self._requests})
        return time.monotonic() + self._settings.request_seconds

    def _start(self) -> None:
        self.close()
        command = child_command("stillroom.inference.child", os.getpid(), self._path, self.context)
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

    async def _receive(self, deadline: float) -> dict[str, Any]:
        what = "stopped. It may lack memory, or its file may be damaged"
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                while line := await self._lines.get():
                    if line.startswith(b'{"id": ') and (piece := json.loads(line))["id"] == self._requests:
                        if "error" in piece:
                            raise StillroomError(f"The language model could not reply: {piece['error']}.")
                        return piece
        except TimeoutError:
            what = f"did not finish within {self._settings.request_seconds:g} seconds"
        self.close()
        raise StillroomError(f"The language model {self.name} {what}. Ask again to restart it.")

    async def release(self) -> None:
        """Give its memory back, unless it is replying. The next request loads it again."""
        if not self._turn.locked():
            async with self._turn:
                await asyncio.to_thread(self.close)

    def close(self) -> None:
        process = self.process
        self.process = None
        if process and process.stdin:
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                process.stdin.close()
