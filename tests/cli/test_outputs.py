"""No output replaces a project or a source, and a full disk is named and costs nothing."""

import errno
import io
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing

import pandas as pd
import pyrage
import pytest

from driving import drop, table_shown, until
from places import FORMAT_1
from stillroom.core import outputs
from stillroom.core.chart import Chart
from stillroom.core.diagnostics import write_diagnostics
from stillroom.core.disk import DiskFull, writing_scratch
from stillroom.core.errors import BadInput
from stillroom.core.outputs import writing_output
from stillroom.core.progress import Progress
from stillroom.core.provenance import Provenance
from stillroom.project.schema import APPLICATION_ID
from stillroom.ui.chart import ChartView
from stillroom.ui.widgets import Dialog

SALES = "shop,qty\nN,2\nS,3\n"
needs_size_limit = pytest.mark.skipif(sys.platform == "win32", reason="It needs a limit on the size of files.")


def export(workspace, out):
    tables = workspace.tables
    version = workspace.project.versions[workspace.project.datasets.all()[0].version]
    tables.export(tables.rows(version), out, Progress())


def assert_kept(path, write_over):
    before = path.read_bytes()
    with pytest.raises(BadInput, match="would overwrite"):
        write_over(path)
    assert path.read_bytes() == before


def save(path, sources=()):
    with writing_output(path, sources) as partial:
        partial.write_text("new")


@pytest.mark.parametrize("name", ["p.stillroom", "p.stillroom.format-1.backup", "renamed.csv"])
def test_a_project_is_kept_under_any_name(tmp_path, name):
    assert int.from_bytes(outputs.APPLICATION_ID) == APPLICATION_ID
    project = shutil.copy(FORMAT_1, tmp_path / name)
    assert_kept(project, save)
    assert_kept(project, write_diagnostics)


def test_a_damaged_or_locked_project_is_kept(write):
    assert_kept(write("cut short", "P.Stillroom"), save)
    key = pyrage.x25519.Identity.generate().to_public()
    assert_kept(write(bytes(pyrage.encrypt(b"project", [key])), "locked.txt"), save)


def test_a_new_project_can_be_written(tmp_path):
    save(tmp_path / "copy.stillroom")
    assert (tmp_path / "copy.stillroom").read_text() == "new"


def test_a_source_is_kept_when_renamed_edited_or_linked(workspace, write, tmp_path):
    source = write(SALES, "Sales (1).csv")
    workspace.add([source])
    assert_kept(source, lambda out: export(workspace, out))
    assert_kept(write(SALES, "renamed.csv"), lambda out: export(workspace, out))
    source.write_text(SALES + "W,9\n")
    assert_kept(source, lambda out: export(workspace, out))
    if sys.platform != "win32":
        (tmp_path / "link.csv").symlink_to(source)
        assert_kept(tmp_path / "link.csv", lambda out: export(workspace, out))
    assert_kept(source.rename(tmp_path / "SALES (1).CSV"), lambda out: export(workspace, out))


def test_edited_workbooks_archives_and_documents_are_kept(workspace, write, tmp_path):
    table = pd.read_csv(io.StringIO(SALES))
    with pd.ExcelWriter(tmp_path / "budget (1).xlsx", engine="xlsxwriter") as book:
        table.to_excel(book, sheet_name="May (draft)", index=False)
        table.to_excel(book, sheet_name="June", index=False)
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("a.csv", SALES)
        archive.writestr("b.csv", SALES)
    files = [tmp_path / "budget (1).xlsx", tmp_path / "both.zip", write("<p>Leave is 25 days.</p>", "rules.html")]
    assert not workspace.add(files).problems
    for path in files:
        path.write_text("edited since")
        assert_kept(path, lambda out: save(out, workspace.tables.source_files()))
    export(workspace, write("another file", "budget.xlsx"))
    assert zipfile.is_zipfile(tmp_path / "budget.xlsx")


def test_a_file_that_was_scored_is_kept(workspace, write):
    (dataset,) = workspace.add([write(SALES)]).tables
    new = write("shop,qty\nW,9\nE,1\n", "new.csv")
    workspace.imports.read_like(workspace.imports.source(dataset), new)
    assert_kept(new, lambda out: export(workspace, out))


def test_an_earlier_output_is_replaced_until_it_becomes_a_source(workspace, write, tmp_path):
    workspace.add([write(SALES)])
    (tmp_path / "out").mkdir()
    for out in (tmp_path / "other.csv", tmp_path / "out" / "table.csv"):
        export(workspace, out)
        export(workspace, out)
        assert out.read_text("utf-8-sig") == SALES
    workspace.add([out])
    assert_kept(out, lambda out: export(workspace, out))


def test_a_saved_result_can_be_exported_twice_under_its_name(workspace, write, tmp_path):
    (dataset,) = workspace.add([write(SALES)]).tables
    rows = workspace.tables.pages(workspace.project.current(dataset)).read(0, 2).select(["shop", "qty"])
    workspace.imports.add_result(rows, "Result", Provenance.of_whole([dataset.version]))
    export(workspace, write("old", "Result.parquet"))
    export(workspace, tmp_path / "Result.parquet")
    assert pd.read_parquet(tmp_path / "Result.parquet").qty.tolist() == [2, 3]


def test_commands_keep_sources_and_projects(stillroom, write, tmp_path):
    (tmp_path / "data").mkdir()
    months = "".join(f"{2020 + n // 12}-{n % 12 + 1:02}-01,{100 + n}\n" for n in range(36))
    source = write(f"month,sales\n{months}", "data/sales.csv")
    stillroom("add", "p.stillroom", source)
    before = [source.read_bytes(), (tmp_path / "p.stillroom").read_bytes()]
    for kept in (source, "p.stillroom"):
        assert "would overwrite" in stillroom("doctor", "--diagnostics", kept, code=2)
    assert (tmp_path / "p.stillroom").read_bytes() == before[1]
    forecast = ("forecast", "p.stillroom", "--time", "month", "--value", "sales", "--horizon", 2)
    assert "would overwrite an input" in stillroom(*forecast, "--out", source, code=2)
    assert source.read_bytes() == before[0]


def test_diagnostics_replace_their_own_earlier_file(write):
    out = write("", "help.txt")
    write_diagnostics(out)
    write_diagnostics(out)
    assert out.read_text("utf-8").startswith("Stillroom ")


def test_a_notebook_writes_nothing_if_a_data_file_is_a_source(stillroom, tmp_path):
    shutil.copy(FORMAT_1, tmp_path / "p.stillroom")
    notebook, data, *_ = (tmp_path / name for name in stillroom("export", "p.stillroom", "n.ipynb", "--json")["files"])
    stillroom("add", "p.stillroom", data)
    notebook.write_text("old")
    before = data.read_bytes()
    assert f"{data.name} would overwrite an input" in stillroom("export", "p.stillroom", "n.ipynb", code=2)
    assert (notebook.read_text(), data.read_bytes()) == ("old", before)


def test_the_window_keeps_sources_and_projects(in_window, write, tmp_path):
    source, other = write(SALES), shutil.copy(FORMAT_1, tmp_path / "other.stillroom")
    named_like_a_picture = write(SALES, "table.png")

    async def scenario(window):
        drop(window, source)
        await table_shown(window, 2)
        for path in (source, other):
            window.save_as(path)
            await until(lambda path=path: f"{path.name} would overwrite" in window.error.text())
        view = ChartView(Chart(mark="bar", title="Sold", x="shop", y="qty", rows=[["N", 2], ["S", 3]]))
        view.setParent(Dialog(window, "A chart", 400))
        view.save(named_like_a_picture)
        assert "table.png would overwrite an input" in window.error.text()
        view.save(write("old", "chart.png"))

    in_window(scenario, errors=3)
    assert source.read_text() == named_like_a_picture.read_text() == SALES
    assert other.read_bytes() == FORMAT_1.read_bytes()
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


WITH_LITTLE_ROOM = """
import resource, sys
from pathlib import Path
import matplotlib.pyplot  # It may have to write its list of fonts.
import pandas
from stillroom.core.disk import DiskFull
from stillroom.core.provenance import Provenance
from stillroom.core.progress import Progress
from stillroom.workspace import Workspace

workspace = Workspace(Path(sys.argv[1]), read_only=True)
rows = workspace.scratch / "rows.parquet"
pandas.DataFrame({"number": range(5000)}).to_parquet(rows)
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for out in sorted(Path(sys.argv[2]).iterdir()):
    try:
        workspace.reports.export(out) if out.stem == "report" else workspace.tables.export(rows, out, Progress())
    except DiskFull as error:
        print(out.name, error, sep="|")
workspace.close_files()
"""


@needs_size_limit
def test_with_no_room_every_format_says_so_and_keeps_the_old_file(tmp_path):
    drive, temporary = tmp_path / "drive", tmp_path / "temporary"
    drive.mkdir()
    temporary.mkdir()
    names = [f"report.{suffix}" for suffix in ("pdf", "docx", "pptx", "html", "xlsx", "ipynb")]
    names += [f"rows.{suffix}" for suffix in ("csv", "xlsx", "parquet")]
    for name in names:
        (drive / name).write_text("old")
    command = [sys.executable, "-Bc", WITH_LITTLE_ROOM, shutil.copy(FORMAT_1, tmp_path), drive]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(temporary)})
    assert done.stderr == ""
    messages = dict(line.split("|") for line in done.stdout.splitlines())
    assert sorted(messages) == sorted(names)
    for name in names:
        if not name.endswith(".xlsx"):  # The limit holds for the temporary files of a workbook too.
            assert f"not enough room for {name} on the drive of {drive.resolve()}." in messages[name]
    assert {path.name: path.read_text() for path in drive.iterdir()} == dict.fromkeys(names, "old")
    assert list(temporary.iterdir()) == []


def test_a_full_temporary_folder_is_not_blamed_on_the_output(write):
    out = write("old", "out.xlsx")
    with pytest.raises(DiskFull) as refusal, writing_output(out):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert f"temporary folder, {tempfile.gettempdir()}." in str(refusal.value)
    assert out.read_text() == "old" and not list(out.parent.glob(".*"))


def test_a_full_database_in_scratch_names_the_temporary_folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "copy.db")) as database:
        database.executescript("CREATE TABLE t (b); PRAGMA max_page_count = 3")
        with pytest.raises(DiskFull, match="temporary folder"), writing_scratch():
            database.execute("INSERT INTO t VALUES (zeroblob(100000))")
        with pytest.raises(sqlite3.OperationalError), writing_scratch():
            database.execute("SELECT * FROM absent")
