import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import pandas as pd
import psutil
import pytest
from hypothesis import HealthCheck, settings

from driving import shut
from places import FORMAT_1
from stillroom.workspace import Workspace

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the user's settings, and none may leave a child process."""
    for name in [name for name in os.environ if name.startswith("STILLROOM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "home"))
    before = set(psutil.Process().children())
    yield
    assert [child.cmdline() for child in set(psutil.Process().children()) - before] == []


@pytest.fixture
async def workspace(tmp_path):
    opened = Workspace(tmp_path / "test.stillroom", create=True)
    yield opened
    await opened.close()


@pytest.fixture
async def finished(tmp_path):
    """A project with a table, a document, a pinned answer and a model."""
    opened = Workspace(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
    yield opened
    await opened.close()


@pytest.fixture
def theirs(tmp_path):
    """The path of a project that a colleague sent."""
    return Path(shutil.copy(FORMAT_1, tmp_path / "theirs.stillroom"))


@pytest.fixture
def write(tmp_path):
    def writing(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content.to_csv(path, index=False)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return writing


@pytest.fixture
def stillroom(tmp_path):
    def running(*arguments, code=0, lines=""):
        command = [sys.executable, "-m", "stillroom", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=lines, capture_output=True, encoding="utf-8")
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
        if code or "--json" not in arguments:
            return done.stderr if code else done.stdout
        replies = list(map(json.loads, done.stdout.splitlines()))
        return replies if lines else replies[0]

    return running


@pytest.fixture
def customers():
    """Every kind of column. `left` follows from `tenure`, `plan` and `comment`."""
    random, rows = np.random.default_rng(0), 300
    tenure, plan = random.integers(1, 60, rows), random.choice(["basic", "plus", "max"], rows)
    cross = random.random(rows) < 0.3
    risk = (30 - tenure) / 9 + 3 * (plan == "basic") + 3.5 * cross - 2.5 + random.normal(0, 0.6, rows)
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:04}" for number in range(rows)],
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
            "tenure": tenure,
            "plan": plan,
            "fee": pd.Series(random.normal(50, 9, rows).round(2)).mask(random.random(rows) < 0.1),
            "country": "Norway",
            "comment": [f"{'awful slow service' if c else 'nice quick help'} on day {n}" for n, c in enumerate(cross)],
            "left": np.where(risk > 0, "Yes", "No"),
        }
    )


@pytest.fixture(scope="session")
def small_model():
    path = Path(sys.prefix, "test-home", "models", "smollm2-135m.gguf")
    assert path.exists(), "Run the tests with: python installer/start.py --test"
    return path


loops = []
"""A closed loop may still have timers. If another thread's garbage collection freed it, Qt would crash on them."""


@pytest.fixture
def in_window(qapp, qtbot):
    """Runs `async def scenario(window)` on Qt's loop, and fails on any error shown that it did not expect."""
    import qasync

    from stillroom.ui.commands import MENUS
    from stillroom.ui.window import Window

    qapp.setQuitOnLastWindowClosed(False)

    def running(scenario, errors=0):
        async def with_a_window():
            window, shown = Window(MENUS), []
            window.jobs.failed.connect(shown.append)
            window.resize(1366, 730)
            window.show()
            try:
                result = await scenario(window)
            finally:
                await shut(window)
                window.deleteLater()
            assert len(shown) == errors, shown
            return result

        with qasync.QEventLoop(qapp) as loop:
            asyncio.set_event_loop(loop)
            try:
                return loop.run_until_complete(with_a_window())
            finally:
                asyncio.set_event_loop(None)
                loops.append(loop)

    return running
