"""Workbooks, archives and the other formats, in and out."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.tables.reading import limits

TABLE = [["code", "share", "day"], ["007", 1.234, date(2024, 1, 2)], ["010", None, date(2024, 3, 4)]]
TEXT = "code,share,day\n007,1.234,2024-01-02\n010,,2024-03-04\n"
RECORDS = [{"code": "007", "share": 1.234, "day": "2024-01-02"}, {"code": "010", "day": "2024-03-04"}]


def added(workspace, path):
    return {dataset.name: rows_of(workspace, dataset) for dataset in workspace.imports.add([path])}


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_workbook_gives_its_visible_sheets_in_order(workspace, tmp_path, from_1904):
    with xlsxwriter.Workbook(
        tmp_path / "book.XLSX", {"date_1904": from_1904, "default_date_format": "dd/mm/yy"}
    ) as book:
        first = book.add_worksheet("Z")
        first.merge_range("B1:D1", "A title")
        for number, cells in enumerate(TABLE, 2):
            first.write_row(number, 1, cells)
        secret = book.add_worksheet("Hidden")
        secret.write_column(0, 0, ["salary", "marker-9911"])
        secret.hide()
        book.add_worksheet("Empty")
        second = book.add_worksheet("A")
        second.merge_range("A1:A2", "shop")
        second.merge_range("B1:C1", "Sales")
        second.merge_range("D1:E1", "Costs")
        second.write_row(1, 1, ["Q1", "Q2", "Q1", "Q2"])
        second.write_row(2, 0, ["x", 1, 2, 3, 4])
        second.write_row(3, 0, ["y", 5, 6, 7, 8])
    tables = added(workspace, tmp_path / "book.XLSX")
    assert list(tables) == ["book Z", "book A"]
    assert tables["book Z"] == TABLE
    assert tables["book A"][0] == ["shop", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2"]


def test_an_open_document_sheet(workspace, tmp_path):
    def cell(value):
        kind = (
            f'office:value-type="float" office:value="{value}"'
            if isinstance(value, int)
            else 'office:value-type="string"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in (["a", "b"], ["x", 2]))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="S">{rows}</table:table></office:document-content>',
        )
    assert added(workspace, tmp_path / "t.ods") == {"t": [["a", "b"], ["x", 2]]}


@pytest.mark.parametrize(
    "text",
    [json.dumps(RECORDS, indent=1), "\n".join(map(json.dumps, RECORDS)), json.dumps({"count": 2, "data": RECORDS})],
)
def test_json(workspace, write, text):
    assert added(workspace, write(text, "t.json")) == {"t": TABLE}


def test_nested_json_is_flattened_up_to_a_limit(workspace, write):
    assert added(workspace, write('[{"a": {"b": 1}, "c": [1, 2]}]', "t.json")) == {"t": [["a.b", "c"], [1, "[1, 2]"]]}
    with pytest.raises(BadInput, match="20 deep"):
        added(workspace, write("[" + '{"a":' * 30 + "1" + "}" * 30 + "]", "deep.json"))


def test_parquet_keeps_declared_types(workspace, tmp_path):
    columns = {
        "zip": ["1001", "1002"],
        "big": [2**60 + 1, 5],
        "x": [1.0, 2.5],
        "at": [datetime(2024, 1, 2, 3, 4), None],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert added(workspace, tmp_path / "t.parquet")["t"] == [
        list(columns),
        *map(list, zip(*columns.values(), strict=True)),
    ]


@pytest.mark.parametrize(("suffix", "save"), [("sav", pyreadstat.write_sav), ("dta", pyreadstat.write_dta)])
def test_statistics_packages_bring_their_labels(workspace, tmp_path, suffix, save):
    frame = pd.DataFrame({"sex": [1, 2], "kg": [70.5, None]})
    save(
        frame,
        str(tmp_path / f"t.{suffix}"),
        column_labels=["Sex", "Weight"],
        variable_value_labels={"sex": {1: "Man", 2: "Woman"}},
    )
    (dataset,) = workspace.imports.add([tmp_path / f"t.{suffix}"])
    assert rows_of(workspace, dataset) == [["sex", "kg"], ["Man", 70.5], ["Woman", None]]
    assert workspace.project.current(dataset).column("kg").label == "Weight"


def test_sqlite_tables(workspace, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.executescript('CREATE TABLE "a""b" (code, share, day); CREATE VIEW v AS SELECT 1')
        database.executemany('INSERT INTO "a""b" VALUES (?, ?, ?)', [(c, s, str(d)) for c, s, d in TABLE[1:]])
    assert added(workspace, tmp_path / "shop.db") == {'a"b': TABLE}


def test_archives_and_names_that_are_no_paths(workspace, write, tmp_path):
    assert added(workspace, write(gzip.compress(TEXT.encode()), "t.csv.gz")) == {"t": TABLE}
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("../../t.csv", TEXT)
        archive.writestr("__MACOSX/._t.csv", b"\0\5")
        archive.writestr("README.txt", "This is what the data means.\nIt was made in May, by us.\nAsk Ann about it.\n")
    assert added(workspace, tmp_path / "both.zip") == {"t_2": TABLE}


@pytest.mark.parametrize("name", ["t.zip", "t.csv.gz"])
def test_an_archive_that_swells_past_the_limit_is_refused(workspace, tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MOST_BYTES", 50_000)
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", TEXT * 9000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(TEXT.encode() * 9000))
    with pytest.raises(BadInput, match="unpacked"):
        added(workspace, tmp_path / name)


def test_a_txt_file_is_judged_by_its_content(workspace, write):
    assert added(workspace, write(TEXT.replace(",", "\t"), "t.txt")) == {"t": TABLE}
    prose = "Dear Ann,\n\nWe met on Monday, and it went well. The next meeting is in June.\nPlease bring the figures.\n"
    with pytest.raises(BadInput, match="document"):
        added(workspace, write(prose, "letter.txt"))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "json", "sav", "db", "zip", "gz"])
def test_a_damaged_file_is_named(workspace, write, suffix):
    with pytest.raises(BadInput, match=f"broken.{suffix}"):
        added(workspace, write(b"PK\3\4 this is not what it claims to be, by a long way" * 9, f"broken.{suffix}"))


def test_pasted_cells(workspace):
    assert rows_of(workspace, workspace.imports.paste(TEXT.replace(",", "\t"))[0]) == TABLE


def exported(workspace, dataset, path):
    workspace.tables.export(workspace.tables.rows(workspace.project.current(dataset)), path, Progress())
    return path


def test_text_never_becomes_a_formula(workspace, write, tmp_path):
    (dataset,) = workspace.imports.add([write('=name,n\n=1+1,-5\n{=A1},2\n@x,3\n"+a,b",4\n')])
    lines = exported(workspace, dataset, tmp_path / "out.csv").read_text("utf-8-sig").replace('"', "").splitlines()
    assert lines == ["'=name,n", "'=1+1,-5", "{=A1},2", "'@x,3", "'+a,b,4"]
    book = exported(workspace, dataset, tmp_path / "out.xlsx")
    assert b"<f" not in zipfile.ZipFile(book).read("xl/worksheets/sheet1.xml")
    assert CalamineWorkbook.from_path(book).get_sheet_by_index(0, load_merged_cells=False).to_python()[1] == [
        "=1+1",
        -5,
    ]


def test_an_export_never_overwrites_a_project(workspace, write):
    (dataset,) = workspace.imports.add([write(TEXT)])
    with pytest.raises(BadInput, match="overwrite"):
        exported(workspace, dataset, workspace.project.path)


@given(
    suffix=st.sampled_from(["csv", "xlsx", "parquet"]),
    rows=st.lists(
        st.tuples(
            st.text('aé ,"\n', max_size=6).map("w{}z".format),
            st.integers(-9999, 9999).map(lambda n: n / 4),
            st.dates(date(1950, 1, 1), date(2050, 1, 1)),
        ),
        min_size=1,
        max_size=6,
    ),
)
def test_what_is_exported_reads_back_equal(workspace, tmp_path, suffix, rows):
    pq.write_table(pa.table(list(zip(*rows, strict=True)), names=["text", "number", "day"]), tmp_path / "in.parquet")
    (dataset,) = workspace.imports.add([tmp_path / "in.parquet"])
    out = exported(workspace, dataset, tmp_path / f"out.{suffix}")
    (table,) = added(workspace, out).values()
    out.unlink()  # It is now a source, which the next example may not replace.
    assert table == [["text", "number", "day"], *map(list, rows)]


def test_numbers_typed_as_text_in_a_workbook_follow_its_other_text(workspace, tmp_path):
    pd.DataFrame({"count": ["3.000", "1.250"], "price": ["2,50", "1.200,75"]}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    assert added(workspace, tmp_path / "t.xlsx")["t"][1:] == [[3000, 2.5], [1250, 1200.75]]
    pd.DataFrame({"count": ["3.000", "1.250"], "name": ["a", "b"]}).to_excel(tmp_path / "u.xlsx", index=False)
    (dataset,) = workspace.imports.add([tmp_path / "u.xlsx"])
    assert [doubt.kind for doubt in workspace.imports.source(dataset).receipt.doubts] == ["decimal"]


def test_a_workbook_with_only_column_names_says_so(workspace, tmp_path):
    pd.DataFrame(columns=["a", "b"]).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(BadInput, match="only column names"):
        workspace.imports.add([tmp_path / "t.xlsx"])
