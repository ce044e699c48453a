"""All that is stored of a file comes from one state of it."""

import hashlib
import io
import shutil
import sqlite3
from contextlib import closing

import pytest
from reportlab.pdfgen.canvas import Canvas

from stillroom.core.progress import Progress
from stillroom.tables.reading import snapshot

BEFORE, AFTER = b"shop,qty\nN,2\nS,3\n", b"shop,qty\nN,7\nS,8\n"


def quantities(workspace, dataset):
    version = workspace.project.current(dataset)
    return workspace.tables.pages(version).read(0, version.rows)["qty"].to_pylist()


def assert_all_from(content, workspace, dataset):
    receipt = workspace.imports.source(dataset).receipt
    assert receipt.sha256 == hashlib.sha256(content).hexdigest()
    assert quantities(workspace, dataset) == [2, 3]
    from_its_text = workspace.imports.accept(workspace.imports.reread(dataset, receipt.options))
    assert quantities(workspace, from_its_text) == [2, 3]


def pdf(words):
    file = io.BytesIO()
    page = Canvas(file)
    page.drawString(72, 720, words)
    page.save()
    return file.getvalue()


def test_a_table_that_changes_after_its_checksum_is_taken(workspace, write, monkeypatch):
    path, digest = write(BEFORE), snapshot._sha256

    def digest_then_change(*arguments):
        result = digest(*arguments)
        path.write_bytes(AFTER)
        return result

    monkeypatch.setattr(snapshot, "_sha256", digest_then_change)
    (dataset,) = workspace.add([path]).tables
    assert path.read_bytes() == AFTER
    assert_all_from(BEFORE, workspace, dataset)


def test_a_new_source_that_changes_before_it_is_accepted(workspace, write):
    (dataset,) = workspace.add([write("shop,qty\nW,1\nE,1\n")]).tables
    path = write(BEFORE, "june.csv")
    drop = workspace.refreshing.read(workspace.refreshing.successor(path, dataset.name))
    path.write_bytes(AFTER)
    workspace.refreshing.take(drop, "replace")
    assert_all_from(BEFORE, workspace, workspace.dataset())


def test_a_document_that_changes_while_its_pages_are_read(workspace, write):
    words = "Each member of staff has {} days of leave in every full year of work at the firm."
    before = pdf(words.format(25))
    path = write(before, "rules.pdf")

    def change(text, share):
        if share is not None:
            path.write_bytes(pdf(words.format(30)))

    (document,) = workspace.add([path], progress=Progress(change)).documents
    assert path.read_bytes() != before
    assert document.sha256 == hashlib.sha256(before).hexdigest()
    assert workspace.project.blobs.read(document.file) == before
    assert "25 days" in workspace.documents.pages(document)[0].text


@pytest.mark.parametrize("name", ["table.csv", "notes.md"])
def test_a_file_that_changes_while_it_is_copied_is_refused(workspace, write, monkeypatch, name):
    path, copy = write(BEFORE, name), shutil.copyfile

    def copy_while_it_grows(source, target):
        copy(source, target)
        path.write_bytes(BEFORE + b"W,9\n")

    monkeypatch.setattr(shutil, "copyfile", copy_while_it_grows)
    added = workspace.add([path])
    assert [str(problem) for problem in added.problems] == [
        f"{name} changed while it was being read. Try again once it has been saved."
    ]
    assert not workspace.project.datasets.all() and not workspace.project.documents.all()


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_a_database_in_use_gives_what_is_committed(workspace, tmp_path, mode):
    with closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as database:
        database.executescript(
            f"PRAGMA journal_mode = {mode}; CREATE TABLE sales (qty); INSERT INTO sales VALUES (2), (3);"
            "BEGIN; UPDATE sales SET qty = 0"
        )
        (dataset,) = workspace.add([tmp_path / "shop.db"]).tables
    assert quantities(workspace, dataset) == [2, 3]


def test_a_database_that_holds_half_a_change_is_refused(workspace, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as database:
        database.executescript(
            "PRAGMA cache_size = 1; CREATE TABLE sales (qty); INSERT INTO sales VALUES (2), (3);"
            "BEGIN; UPDATE sales SET qty = zeroblob(500000)"
        )
        (problem,) = workspace.add([tmp_path / "shop.db"]).problems
    assert "in the middle of a change" in str(problem)
