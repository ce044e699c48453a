"""Running a project's work again gives the same figures."""

import json
import re

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import analyse


async def test_a_rerun_and_the_notebook_give_the_same_figures(workspace, write, customers, tmp_path):
    await analyse(workspace, workspace.add([write(customers)]).tables[0], "left")
    await workspace.chats.send(workspace.chats.open().id, "What is the total tenure?")
    workspace.reports.pin(workspace.project.messages.all()[-1])
    checked, (model,) = await workspace.checker.check(rerun=True), workspace.project.models.all()
    assert (checked.repeated, checked.differences) == (2, []) and "numpy" in [name for name, *_ in checked.libraries]

    book = nbformat.read(workspace.reports.export(tmp_path / "a.ipynb")[0], 4)
    await NotebookClient(book, resources={"metadata": {"path": tmp_path}}).async_execute()
    (score,) = re.findall(r"'score': (?:np.float64\()?([\d.]+)", json.dumps(book))
    assert float(score) == pytest.approx(model.result.score)
    assert str(customers.tenure.sum()) in str(book.cells[-1].outputs)

    workspace.project.models.update(model.id, result=model.result.changed(score=0.123))
    assert [(d["figure"], d["before"]) for d in (await workspace.checker.check(rerun=True)).differences] == [
        ("Score", 0.123)
    ]
