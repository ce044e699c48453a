"""Killing a process at a seeded moment of its work, and checking that nothing it had finished is lost."""

import asyncio
import itertools
import multiprocessing
import random
import time
from contextlib import suppress

import psutil

from helpers import analyse, approve_all, rows_of
from stillroom.core.paths import SCRATCH_PREFIX
from stillroom.project.integrity import faults_in
from stillroom.project.removal import Removal
from stillroom.workspace import Workspace

ACTIONS = {"add": 0.5, "ask": 0.5, "remove": 0.7, "analyze": 7}
"""With the seconds within which the kill comes."""
ROWS = 2000
PRELOADED = ("data.imports", "chat.from_tables", "modelling.pipelines")


def _add(workspace, name):
    path = workspace.project.path.with_name(f"{name}.csv")
    path.write_text("n,kind,size\n" + "".join(f"{n},{'abc'[n % 3]},{n % 3 + n * 7 % 5}\n" for n in range(ROWS)))
    return workspace.add([path]).tables[0]


async def _work(path, action, pipe):
    async def approver(gate):
        pipe.send(("gate", gate.visit))
        return await approve_all(gate)

    workspace = Workspace(path, create=True)
    first, chat = _add(workspace, "first"), workspace.chats.open().id
    pipe.send(("table", "first"))
    for number in itertools.count():
        if action == "analyze":
            await analyse(workspace, first, "kind", approver)
        elif action == "ask":
            await workspace.chats.send(chat, "What is the average size by kind?")
            pipe.send(("replies", number + 1))
        elif action == "add":
            pipe.send(("table", _add(workspace, f"t{number}").name))
        else:
            await workspace.remove(Removal.of(workspace.project, _add(workspace, f"t{number}")))
            pipe.send(("removed", f"t{number}"))


def _run(*arguments):
    asyncio.run(_work(*arguments))


def kill_and_check(folder, seed):
    """Returns how many finished actions were checked."""
    action, path, context = list(ACTIONS)[seed % 4], folder / "p.stillroom", multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *(f"stillroom.{name}" for name in PRELOADED)])
    ours, theirs = context.Pipe(False)
    (worker := context.Process(target=_run, args=(path, action, theirs))).start()
    theirs.close()
    finished = [ours.recv() for _ in range(1 + (action == "ask"))]
    time.sleep(random.Random(seed).uniform(0, ACTIONS[action]))
    assert worker.is_alive()
    children = psutil.Process(worker.pid).children(recursive=True)
    worker.kill()
    worker.join()
    with suppress(EOFError):
        while True:
            finished.append(ours.recv())
    _, alive = psutil.wait_procs(children, 5)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []

    workspace = Workspace(path)
    assert not list(workspace.scratch.parent.glob(f"{SCRATCH_PREFIX}{worker.pid}-*"))
    project = workspace.project
    tables = {dataset.name: len(rows_of(workspace, dataset)) - 1 for dataset in project.datasets.all()}
    assert (project.is_read_only, faults_in(project), set(tables.values())) == (False, [], {ROWS})
    holds = {
        "table": lambda name: name in tables,
        "removed": lambda name: name not in tables,
        "replies": lambda count: sum(bool(message.reply) for message in project.messages.all()) >= count,
        "gate": lambda visit: bool(project.visits[visit].summary),
    }
    assert [(kind, what) for kind, what in finished if not holds[kind](what)] == []
    workspace.close_files()
    return len(finished)
