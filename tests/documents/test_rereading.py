"""Documents of format 1 are read again from their stored files."""

import io
import json
import sqlite3
from contextlib import closing

import pytest

import papers
from stillroom.core.errors import Stopped
from stillroom.core.progress import Progress
from stillroom.library.rereading import KEPT
from stillroom.project.integrity import faults_in
from stillroom.workspace import Workspace

MISREAD = "Revenue | 1,2001 | 1,000"


@pytest.fixture
def misread(theirs):
    """A format 1 project whose text took a footnote mark into a figure."""
    with closing(sqlite3.connect(theirs)) as old, old:
        old.execute("UPDATE contents SET body = replace(body, '1,200', '1,2001')")
    return theirs


@pytest.fixture
async def opened(misread):
    workspace = Workspace(misread)
    yield workspace
    await workspace.close()


def state_of(workspace):
    (document,) = workspace.project.documents.all()
    return document.is_to_be_read_again, MISREAD in workspace.documents.pages(document)[0].text


def test_it_is_read_again_once_and_search_follows(opened):
    assert state_of(opened) == (True, True) and MISREAD in opened.documents.index().passages[0].text
    opened.documents.embed(Progress())
    assert state_of(opened) == (False, False) and opened.documents.index().embedded == {"accounts.pdf"}
    reply, _ = opened.documents.answer("What was revenue in 2022?")
    assert reply.text[slice(*reply.marked)] == "1,200"
    (document,) = opened.project.documents.all()
    assert opened.documents.sheets(document).boxes(0, "Net income | 300 | (50)")
    assert faults_in(opened.project) == []
    opened.documents.embed(Progress())
    assert opened.project.documents.all() == [document]


async def test_one_with_no_stored_file_is_not_marked(misread):
    with closing(sqlite3.connect(misread)) as old, old:
        old.execute("UPDATE documents SET body = json_set(body, '$.file', '')")
    workspace = Workspace(misread)
    assert state_of(workspace) == (False, True)
    await workspace.close()


async def test_a_read_only_project_keeps_its_text(misread):
    before = misread.read_bytes()
    workspace = Workspace(misread, read_only=True)
    workspace.documents.embed(Progress())
    assert state_of(workspace) == (True, True)
    await workspace.close()
    assert misread.read_bytes() == before


def test_stop_leaves_it_for_next_time(opened):
    progress = Progress(lambda text, share: progress.stopped.set())
    with pytest.raises(Stopped):
        opened.documents.embed(progress)
    assert state_of(opened) == (True, True) and opened.documents.index().embedded


@pytest.mark.parametrize("pages", [0, 2], ids=["no PDF", "other pages"])
def test_a_failed_reading_keeps_the_text_and_vectors(opened, tmp_path, pages):
    data = papers.pdf(tmp_path / "a.pdf", *[papers.lines("Text.")] * pages).read_bytes() if pages else b"no PDF"
    before = opened.project.documents.update(1, file=opened.project.blobs.put(io.BytesIO(data)))
    opened.documents.embed(Progress())
    assert state_of(opened) == (False, True)
    assert opened.project.documents[1] == before.changed(is_to_be_read_again=False, notes=[KEPT])


def test_a_question_on_the_command_line_gets_the_new_reading(misread, stillroom):
    reply = stillroom("ask", misread, "What was revenue in 2022?", "--documents", "accounts.pdf", "--json")
    assert "1,200" in reply["text"] and "1,2001" not in json.dumps(reply)
