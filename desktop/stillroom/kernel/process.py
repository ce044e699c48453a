"""Starting the kernel, running code in it, and noticing when it is gone."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from stillroom.core.children import GIVEN_ENCODER, child_command, usable_cores
from stillroom.core.errors import Retryable, StillroomError
from stillroom.core.paths import new_scratch
from stillroom.core.runs import Output
from stillroom.core.settings import Settings
from stillroom.inference.catalogue import best_installed
from stillroom.kernel.outputs import output_of

warnings.filterwarnings("ignore", "Proactor event loop")  # On Windows, ZeroMQ then uses a thread, which works.
INSIDE = "__import__('stillroom.kernel.inside', fromlist=['_'])"
START_SECONDS = 120
PASSED_ON = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")


class KernelLost(Retryable):
    """The kernel died or hung. Its variables are gone; its folder is not."""


class CellFailed(StillroomError):
    pass


class Kernel:
    """It starts on first use, and again after it was lost. Use it from the main thread's event loop."""

    def __init__(self, settings: Settings) -> None:
        self.folder = new_scratch()
        self.settings = settings
        self._starting: asyncio.Task[None] | None = None
        self._manager: Any = None
        self._client: Any = None

    @property
    def pid(self) -> int | None:
        return getattr(self._manager and self._manager.provisioner, "pid", None)

    def start_ahead(self) -> asyncio.Task[None]:
        self._starting = self._starting or asyncio.ensure_future(self._start())
        return self._starting

    async def run(self, code: str, on_output: Callable[[Output], None] = lambda output: None) -> None:
        """Raises CellFailed or KernelLost. Cancelling it ends the kernel, as an interrupt cannot stop a C call."""
        await self._execute(code, {}, on_output)

    async def value(self, expression: str) -> Any:
        """The expression's value, by way of JSON."""
        found = (await self._execute("", {"value": f"{INSIDE}.Json({expression})"}))["user_expressions"]["value"]
        if found["status"] != "ok":
            raise CellFailed(f"{found['ename']}: {found['evalue']}")
        return json.loads(found["data"]["text/plain"])

    async def call(self, function: str, *arguments: Any) -> Any:
        """Call a function of `kernel.inside` with plain values."""
        return await self.value(f"{INSIDE}.{function}(*{arguments!r})")

    async def _execute(
        self, code: str, expressions: dict[str, str], on_output: Callable[[Output], None] | None = None
    ) -> Any:
        try:
            await self.start_ahead()
            return await self._exchange(code, expressions, on_output, self.settings.cell_seconds)
        except (KernelLost, asyncio.CancelledError):
            await self.stop()
            raise

    async def _exchange(
        self, code: str, expressions: dict[str, str], on_output: Callable[[Output], None] | None, seconds: float
    ) -> Any:
        def forward(message: dict[str, Any]) -> None:
            if on_output and (output := output_of(message)):
                on_output(output)

        options = {
            "user_expressions": expressions,
            "store_history": False,
            "allow_stdin": False,
            "stop_on_error": False,
        }
        request = asyncio.ensure_future(self._client.execute_interactive(code, output_hook=forward, **options))
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            # The client would wait for a dead kernel for ever.
            while not (await asyncio.wait([request], timeout=0.1))[0]:
                if not await self._manager.is_alive():
                    raise KernelLost("The kernel stopped unexpectedly.")
                if asyncio.get_running_loop().time() > deadline:
                    raise KernelLost(f"A cell ran past its limit of {seconds:g} seconds.")
        finally:
            request.cancel()
        reply = request.result()["content"]
        if reply["status"] != "ok":
            if reply.get("ename", "").endswith("MemoryError"):
                raise CellFailed(
                    "The kernel ran out of memory. Use fewer rows or columns, or give it more in Settings."
                )
            raise CellFailed(f"{reply.get('ename')}: {reply.get('evalue')}")
        return reply

    async def _start(self) -> None:
        name = os.urandom(3).hex()
        # Socket files where there are any; elsewhere, loopback with encryption.
        transport: dict[str, Any] = {"transport": "ipc", "ip": str(self.folder / name)}
        if sys.platform == "win32" or len(os.fsencode(transport["ip"])) > 95:
            transport = {"transport_encryption": "required"}
        self._manager = AsyncKernelManager(connection_file=str(self.folder / f"{name}.json"), **transport)
        memory = int(psutil.virtual_memory().total * self.settings.kernel_memory_share)
        self._manager._kernel_spec = KernelSpec(
            argv=child_command("stillroom.kernel.child", os.getpid(), memory, "{connection_file}"),
            language="python",
            metadata={"supported_encryption": ["curve"]},
        )
        with (self.folder / "kernel.log").open("wb") as log:
            await self._manager.start_kernel(
                cwd=str(self.folder), env=_environment(self.folder), stdout=subprocess.DEVNULL, stderr=log
            )
        self._client = self._manager.client()
        self._client.start_channels(stdin=True, hb=False)
        try:
            await self._client.wait_for_ready(START_SECONDS)
        except RuntimeError as error:
            reason = (self.folder / "kernel.log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise KernelLost(f"The kernel did not start. {reason}") from error
        await self._exchange(f"{INSIDE}.warm_up()", {}, None, START_SECONDS)

    async def escapes(self) -> list[str]:
        """What the kernel can do that it should not, found by trying. It is confined if there is nothing."""
        outside = new_scratch()
        try:
            (outside / "probe").write_text("probe")
            refused = await self.call("probe_confinement", str(outside / "probe"))
        finally:
            shutil.rmtree(outside)
        return [what for what, is_refused in refused.items() if not is_refused]

    async def stop(self) -> None:
        starting, self._starting = self._starting, None
        if starting:
            starting.cancel()
            await asyncio.gather(starting, return_exceptions=True)
        manager = self._manager
        client = self._client
        self._manager = None
        self._client = None
        if client:
            client.stop_channels()
        if manager and manager.has_kernel:
            await manager.shutdown_kernel(now=True)

    async def close(self) -> None:
        await self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


def _environment(folder: Path) -> dict[str, str]:
    """None of the user's keys or settings, and every home inside scratch."""
    homes = ("HOME", "USERPROFILE", "IPYTHONDIR", "MPLCONFIGDIR", "TMPDIR", "TEMP", "JUPYTER_RUNTIME_DIR")
    return (
        {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        | dict.fromkeys(homes, str(folder))
        | {GIVEN_ENCODER: str(best_installed("embedding") or "")}
        # joblib would start processes, which a confined kernel cannot.
        | {"JOBLIB_MULTIPROCESSING": "0", "LOKY_MAX_CPU_COUNT": str(usable_cores())}
    )
