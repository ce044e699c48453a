import asyncio
import socket
import subprocess
import sys
import time

import psutil
import pytest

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


# The pause lets the output be sent, as the call that follows gives no other thread a turn.
ENDLESS = "import time; print(1, flush=True); time.sleep(0.5); sum(range(10**12))"


async def test_stop_ends_even_a_call_that_cannot_be_interrupted(kernel):
    running = asyncio.Event()
    task = asyncio.ensure_future(kernel.run(ENDLESS, lambda _: running.set()))
    await running.wait()
    await asyncio.sleep(0.7)
    child = psutil.Process(kernel.pid)
    task.cancel()
    await asyncio.wait([task])
    assert not child.is_running()


@linux
def test_the_kernel_does_not_outlive_a_killed_app():
    script = (
        "import asyncio\nfrom stillroom.kernel.process import *\nk = Kernel(Settings())\n"
        f"asyncio.run(k.run({ENDLESS!r}, lambda _: print(k.pid, flush=True)))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as app:
        child = psutil.Process(int(app.stdout.readline()))
        time.sleep(0.7)
        app.kill()
    psutil.wait_procs([child], timeout=3)
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
