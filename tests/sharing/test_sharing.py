"""Removing, bringing in, checking and reporting."""

import json
import re
import shutil

import docx
import nbformat
import pandas as pd
import pypdfium2
import pytest
from nbclient import NotebookClient

import make_fixture
from helpers import analyse, rows_of
from holding import holds
from places import FORMAT_1
from stillroom.core.progress import Progress
from stillroom.project.copying import Copier
from stillroom.project.integrity import faults_in
from stillroom.project.removal import Removal
from stillroom.workspace import Workspace

MARKER, SCRIPT = "Zq7marker", "<script>alert(1)</script><img src=http://a.test/x>"


@pytest.fixture
async def finished(tmp_path):
    opened = Workspace(shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
    yield opened
    await opened.close()


async def test_after_a_removal_its_values_are_nowhere(workspace, write, customers):
    table = write(customers.replace("basic", MARKER))
    added = workspace.add(
        [table, write("a,b\n1,kept\n", "other.csv"), write(f"# Code\n\nThe gate code is {MARKER}2.", "a.md")]
    )
    workspace.documents.embed(Progress())
    chat = workspace.chats.open().id
    reply = await workspace.chats.send(chat, f"What is the average fee by plan, without {MARKER}?")
    reply = await workspace.chats.send(chat, "Average fee by plan")
    workspace.reports.add_note(f"message {workspace.project.messages.ids()[-1]}", f"{MARKER} is cheap")
    workspace.imports.add_rows(workspace.questions.written(reply.outcome), "result", Progress(), reply.read)
    await workspace.chats.send(workspace.chats.open().id, "What does the document say is the gate code?")
    await analyse(workspace, added.tables[0], "left")

    removal = Removal.of(workspace.project, added.tables[0])
    assert removal.names == ["table", "result", "left model"]
    await workspace.remove(removal)
    assert holds(workspace, MARKER)
    await workspace.remove(Removal.of(workspace.project, added.documents[0]))
    assert (holds(workspace, MARKER), holds(workspace, "kept"), faults_in(workspace.project)) == (False, True, [])


async def test_a_model_and_a_document_are_brought_in(workspace, finished, write, tmp_path):
    workspace.add([write("a,b\n1,x\n", "orders.csv")])
    theirs = finished.project
    Copier(theirs, workspace.project, workspace.scratch).bring([*theirs.models.all(), *theirs.documents.all()])
    assert rows_of(workspace, workspace.dataset("orders_2")) == rows_of(finished, finished.dataset())
    assert workspace.documents.index().search("revenue", 1) and faults_in(workspace.project) == []
    new = make_fixture.write_table(tmp_path / "new.csv")
    assert (await workspace.predictions.score(workspace.project.models.all()[0], new)).count == 120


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


def test_reports_lead_with_the_findings_and_keep_text_as_text(finished, tmp_path):
    (answer,) = (message for message in finished.project.messages.all() if message.pinned)
    finished.reports.change(answer, title=f"=1+1 {SCRIPT}")
    for suffix in ("html", "pdf", "docx", "xlsx"):
        finished.reports.export(tmp_path / f"r.{suffix}")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<img src=http" not in page
    texts = [
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "r.pdf")),
        " ".join(paragraph.text for paragraph in docx.Document(tmp_path / "r.docx").paragraphs),
    ]
    for text in texts:
        places = [
            text.index(words)
            for words in ("Findings", "<script>", "Checked.", "Sources", "Method", "Limits", "Approvals")
        ]
        assert places == sorted(places)
    sheets = pd.read_excel(tmp_path / "r.xlsx", sheet_name=None, engine="calamine")
    assert f"=1+1 {SCRIPT}" in sheets["Findings"].Title.tolist()
    assert answer.reply.outcome.rows in [sheet.values.tolist() for sheet in sheets.values()]
