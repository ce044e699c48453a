"""Copying items from one project into another."""

import make_fixture
from helpers import rows_of
from stillroom.project.copying import Copier
from stillroom.project.integrity import faults_in


async def test_a_model_and_a_document_are_brought_in(workspace, finished, write, tmp_path):
    workspace.add([write("a,b\n1,x\n", "orders.csv")])
    theirs = finished.project
    Copier(theirs, workspace.project, workspace.scratch).bring([*theirs.models.all(), *theirs.documents.all()])
    assert rows_of(workspace, workspace.dataset("orders_2")) == rows_of(finished, finished.dataset())
    assert workspace.documents.index().search("revenue", 1) and faults_in(workspace.project) == []
    new = make_fixture.write_table(tmp_path / "new.csv")
    assert (await workspace.predictions.score(workspace.project.models.all()[0], new)).count == 120
