"""Removing, sharing, bringing in, checking and reporting."""

import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import docx
import nbformat
import pandas as pd
import pyarrow.parquet as pq
import pypdfium2
import pytest
from nbclient import NotebookClient

import make_fixture
from helpers import analyse, rows_of
from stillroom.core.errors import NeedsPassword
from stillroom.core.plans import Plan, Term
from stillroom.core.progress import Progress
from stillroom.project.copying import Copier
from stillroom.project.integrity import faults_in
from stillroom.project.removal import Removal
from stillroom.workspace import Workspace
from stillroom.workspace.checking import check
from stillroom.workspace.sharing import Sharing, share, unlock

MARKER, SCRIPT = "Zq7marker", "<script>alert(1)</script><img src=http://a.test/x>"


@pytest.fixture
async def finished(tmp_path):
    opened = Workspace(
        shutil.copy(Path(__file__).with_name("fixtures") / "format-1.stillroom", tmp_path / "p.stillroom")
    )
    yield opened
    await opened.close()


def holds(workspace, text):
    """In the file's bytes, or in any of its blobs once unpacked."""
    parts = [workspace.project.path.read_bytes()]
    for (id,) in workspace.project.database.rows("SELECT DISTINCT id FROM blobs"):
        blob = workspace.project.blobs.read(id)
        if blob.startswith(b"PAR1"):
            blob = str(pq.read_table(io.BytesIO(blob)).to_pydict()).encode()
        elif blob.startswith(b"PK"):
            blob = b"".join(map(zipfile.ZipFile(io.BytesIO(blob)).read, zipfile.ZipFile(io.BytesIO(blob)).namelist()))
        parts.append(blob)
    return any(text.lower().encode() in part.lower() for part in parts)


async def shared(workspace, tmp_path, **choices):
    return Workspace(share(workspace, tmp_path / "copy.stillroom", Sharing(**choices), Progress()))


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
    workspace.imports.add_rows(workspace.questions.written(reply.outcome), "result", Progress(), ["version 1"])
    await workspace.chats.send(workspace.chats.open().id, "What does the document say is the gate code?")
    await analyse(workspace, added.tables[0], "left")

    removal = Removal.of(workspace.project, added.tables[0])
    assert removal.names == ["table", "result", "left model"]
    await workspace.remove(removal)
    assert holds(workspace, MARKER)
    await workspace.remove(Removal.of(workspace.project, added.documents[0]))
    assert (holds(workspace, MARKER), holds(workspace, "kept"), faults_in(workspace.project)) == (False, True, [])


async def test_columns_are_dropped_or_pseudonymised_with_the_results_that_show_them(workspace, write, tmp_path):
    workspace.add([write(f"name,phone,fee\n{MARKER},tel555x,1\nBo,tel777x,2\n{MARKER},tel555x,3\n", "t.csv")])
    total, chat = Term(table="t", column="fee", function="sum"), workspace.chats.open().id
    for plan in (Plan(select=[total]), Plan(select=[total], group=[Term(table="t", column="name")])):
        workspace.chats.record(chat, "Fees", workspace.questions.run(plan))
    copy = await shared(workspace, tmp_path, columns={"t": {"name": "pseudonymise", "phone": "drop"}})
    heading, first, second, third = rows_of(copy, copy.dataset("t"))
    assert heading == ["name", "fee"] and first[0] == third[0] != second[0]
    assert [m.text for m in copy.project.messages.all() if m.reply] == ["The total fee is 6.", "(Removed)"]
    assert (holds(copy, MARKER), holds(copy, "tel555x"), holds(workspace, MARKER)) == (False, False, True)
    await copy.close()


async def test_a_copy_without_rows_still_scores(workspace, write, customers, tmp_path):
    (dataset,) = workspace.add([table := write(customers)]).tables
    await analyse(workspace, dataset, "left")
    copy = await shared(workspace, tmp_path, rows=False, chats=False)
    assert (holds(workspace, "C0002"), holds(copy, "C0002"), faults_in(copy.project)) == (True, False, [])
    assert (await copy.analyses.score(copy.project.models.all()[0], table)).count == 300
    await copy.close()


async def test_a_passphrase(finished, tmp_path):
    locked = share(finished, tmp_path / "copy", Sharing(passphrase="long words", documents=False), Progress())
    assert locked.read_bytes().startswith(b"age-encryption.org/v1")
    with pytest.raises(NeedsPassword):
        unlock(locked, "wrong", tmp_path / "open.stillroom")
    copy = Workspace(unlock(locked, "long words", tmp_path / "open.stillroom"))
    assert (copy.dataset().name, copy.project.documents.all()) == ("orders", [])
    await copy.close()


async def test_a_model_and_a_document_are_brought_in(workspace, finished, write, tmp_path):
    workspace.add([write("a,b\n1,x\n", "orders.csv")])
    theirs = finished.project
    Copier(theirs, workspace.project, workspace.scratch).bring([*theirs.models.all(), *theirs.documents.all()])
    assert rows_of(workspace, workspace.dataset("orders_2")) == rows_of(finished, finished.dataset())
    assert workspace.documents.index().search("revenue", 1) and faults_in(workspace.project) == []
    new = make_fixture.write_table(tmp_path / "new.csv")
    assert (await workspace.analyses.score(workspace.project.models.all()[0], new)).count == 120


async def test_a_rerun_and_the_notebook_give_the_same_figures(workspace, write, customers, tmp_path):
    await analyse(workspace, workspace.add([write(customers)]).tables[0], "left")
    await workspace.chats.send(workspace.chats.open().id, "What is the total tenure?")
    workspace.reports.pin(workspace.project.messages.all()[-1])
    checked, (model,) = await check(workspace, rerun=True), workspace.project.models.all()
    assert (checked.repeated, checked.differences) == (2, []) and "numpy" in [name for name, *_ in checked.libraries]

    book = nbformat.read(workspace.reports.export(tmp_path / "a.ipynb")[0], 4)
    await NotebookClient(book, resources={"metadata": {"path": tmp_path}}).async_execute()
    (score,) = re.findall(r"'score': (?:np.float64\()?([\d.]+)", json.dumps(book))
    assert float(score) == pytest.approx(model.result.score)
    assert str(customers.tenure.sum()) in str(book.cells[-1].outputs)

    workspace.project.models.update(model.id, result=model.result.changed(score=0.123))
    assert [(d["figure"], d["before"]) for d in (await check(workspace, rerun=True)).differences] == [("Score", 0.123)]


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
