import asyncio
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from driving import until
from stillroom.core.settings import Settings
from stillroom.kernel.process import CellFailed, Kernel, KernelLost

linux = pytest.mark.skipif(sys.platform != "linux", reason="The kernel is confined on Linux only.")


@pytest.fixture
async def kernel(monkeypatch):
    monkeypatch.setenv("SECRET_KEY", "hush")
    started = Kernel(Settings(cell_seconds=8, kernel_memory_share=min(3e9 / psutil.virtual_memory().total, 1)))
    yield started
    await started.close()
    assert not started.folder.exists()


async def test_text_tables_and_pictures_stream_back(kernel):
    outputs = []
    code = (
        "import pandas as pd, matplotlib.pyplot as plt\nprint('hi')\ndisplay(pd.DataFrame({'a': "
        "[1.5]}))\nplt.plot([1]); plt.show()"
    )
    await kernel.run(code, outputs.append)
    assert [output.kind for output in outputs] == ["text", "table", "picture"]
    assert outputs[1].rows == [[1.5]]


@linux
async def test_it_is_confined(kernel, write):
    secret = write("a\n1\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"import socket; socket.create_connection({listener.getsockname()!r})",
            "import socket; socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
            f"open({str(secret)!r}).read()",
            f"import pyarrow as pa; pa.OSFile({str(secret.with_name('new'))!r}, 'w')",
            f"import os; os.chmod({str(secret)!r}, 0)",
            f"import os; os.truncate({str(secret)!r}, 0)",
            f"import os; os.symlink({str(secret)!r}, 'link')",
            "import os; os.fork()",
        ]
        for attempt in attempts:
            with pytest.raises(CellFailed, match="Permission"):
                await kernel.run(attempt)
    with pytest.raises(CellFailed, match="out of memory"):
        await kernel.run("x = bytearray(4 * 10**9)")
    await kernel.run("import os; open('mine', 'w').write('ok')")
    assert (await kernel.value("os.environ.get('SECRET_KEY')"), (kernel.folder / "mine").exists()) == (None, True)


async def test_a_dead_or_hung_kernel_is_noticed_and_replaced(kernel):
    with pytest.raises(KernelLost, match="stopped"):
        await kernel.run("import os; os._exit(1)")
    assert await kernel.value("1 + 1") == 2
    kernel.settings = Settings(cell_seconds=0.5)
    with pytest.raises(KernelLost, match="limit"):
        await kernel.run("sum(range(10**12))")


# Output cannot signal the start. Another thread sends it, even after a flush, and this call gives no thread a turn.
ENDLESS = "import os; os.mkdir('begun'); sum(range(10**12))"


async def until_in_the_endless_call(child):
    await until(Path(child.cwd(), "begun").exists)
    seconds_at_the_start = child.cpu_times().user
    await until(lambda: child.cpu_times().user > seconds_at_the_start + 0.05)


async def test_stop_ends_even_a_call_that_cannot_be_interrupted(kernel):
    await kernel.start_ahead()
    child = psutil.Process(kernel.pid)
    task = asyncio.ensure_future(kernel.run(ENDLESS))
    await until_in_the_endless_call(child)
    task.cancel()
    await asyncio.wait([task])
    assert not child.is_running()


APP = f"""
import asyncio
from stillroom.core.settings import Settings
from stillroom.kernel.process import Kernel

async def main():
    kernel = Kernel(Settings())
    await kernel.start_ahead()
    print(kernel.pid, flush=True)
    await kernel.run({ENDLESS!r})

asyncio.run(main())
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@linux
async def test_the_kernel_does_not_outlive_a_killed_app():
    with subprocess.Popen([sys.executable, "-c", APP], stdout=subprocess.PIPE) as app:
        try:
            child = psutil.Process(int(app.stdout.readline()))
            await until_in_the_endless_call(child)
        finally:
            app.kill()
    await until(lambda: has_ended(child), seconds=3)
