"""Trying each part that can fail on a particular computer."""

import asyncio
import subprocess
from collections.abc import Awaitable

from stillroom.core.children import child_command
from stillroom.core.errors import StillroomError
from stillroom.core.record import Record
from stillroom.core.settings import Settings
from stillroom.core.wording import listed
from stillroom.inference.catalogue import LANGUAGE, Entry, catalogue
from stillroom.inference.interface import Request, complete
from stillroom.inference.local import LocalModel
from stillroom.kernel.process import Kernel

TRIAL_CELL = """
import decimal, io, statistics, tomllib
import duckdb, matplotlib.pyplot as plt, scipy.stats, sklearn.svm, statsmodels.formula.api
plt.plot([1, 2])
plt.savefig(io.BytesIO(), format="svg")
"""


class Check(Record):
    name: str
    ok: bool
    detail: str


async def run_checks(settings: Settings) -> list[Check]:
    kernel = Kernel(settings)
    try:
        checks = [await _tried("window", _window()), await _tried("kernel", _kernel(kernel))]
        checks.append(await _tried("confinement", _confinement(kernel)))
    finally:
        await kernel.close()
    return checks + [
        await _tried(f"model {entry.name}", _model(entry, settings)) for entry in catalogue() if entry.installed
    ]


async def _tried(name: str, attempt: Awaitable[str]) -> Check:
    try:
        return Check(name=name, ok=True, detail=await attempt)
    except (StillroomError, subprocess.TimeoutExpired) as error:
        return Check(name=name, ok=False, detail=str(error))


async def _window() -> str:
    # In a process of its own, as Qt aborts when a system library is missing.
    command = child_command("stillroom.ui.trial")
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, encoding="utf-8", timeout=60)
    if done.returncode:
        raise StillroomError(done.stderr.strip().rpartition("\n")[2] or "It did not open.")
    return done.stdout.strip()


async def _kernel(kernel: Kernel) -> str:
    await kernel.run(TRIAL_CELL)
    versions = await kernel.call("libraries")
    return "It runs, with " + listed(f"{name} {version}" for name, version in versions.items()) + "."


async def _confinement(kernel: Kernel) -> str:
    if allowed := await kernel.escapes():
        raise StillroomError(
            f"This system does not keep the kernel from: {listed(allowed)}. So Python by a language model needs "
            "approval."
        )
    return "The kernel has no network, and cannot read or write your files."


async def _model(entry: Entry, settings: Settings) -> str:
    if entry.role != LANGUAGE:
        return await asyncio.to_thread(_encoder, entry)
    model = LocalModel(entry.path, settings)
    try:
        text = await complete(model, Request(messages=[{"role": "user", "content": "Say hello."}], most_tokens=8))
    finally:
        model.close()
    if not text.strip():
        raise StillroomError("It loads, but writes nothing.")
    return "It loads and replies."


def _encoder(entry: Entry) -> str:
    from stillroom.inference.encoders import Encoder  # It loads onnxruntime.

    try:
        Encoder(entry.path).run([("Say hello.",)])
    except Exception as error:  # onnxruntime's and the tokenizer's errors share no narrower base.
        raise StillroomError(f"It does not run. Delete {entry.path} and install it again.") from error
    return "It loads and runs."
