"""Text files as people really save them."""

import csv
import hashlib
import io
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import rows_of
from stillroom.core.errors import BadInput, Stopped
from stillroom.core.progress import Progress
from stillroom.tables.reading import limits, rows
from stillroom.tables.records import Reading, ReadOptions
from stillroom.tables.view import Pages

CLEAN = [
    ["name", "amount", "paid"],
    ["Zoé", 1200.5, date(2024, 1, 31)],
    ["Bob", -20, date(2024, 2, 3)],
    ["Cy", 3, None],
]
BODY = "Zoé,1200.5,2024-01-31\nBob,-20,2024-02-03\nCy,3,\n"
HEAD = "name,amount,paid\n"


@pytest.fixture
def read(workspace, write):
    def reading(content, **options):
        (dataset,) = workspace.imports.add([write(content)], ReadOptions(**options))
        receipt = workspace.imports.source(dataset).receipt
        accounted = receipt.rows_kept + bool(receipt.header_line) + len(receipt.set_aside)
        assert 0 <= receipt.lines_in - accounted == receipt.empty_lines
        return rows_of(workspace, dataset), receipt

    return reading


SAVED_AS = {
    "plain": HEAD + BODY,
    "windows": (HEAD + BODY).replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": (HEAD + BODY).replace("\n", "\r"),
    "utf-16": (HEAD + BODY).replace(",", "\t").encode("utf-16"),
    "cp1252": (HEAD + BODY).encode("cp1252"),
    "german": "name;amount;paid\nZoé;1.200,50;31.01.2024\nBob;-20,00;03.02.2024\nCy;3;\n",
    "american": 'name,amount,paid\nZoé,"$1,200.50",1/31/2024\nBob,($20.00),2/3/2024\nCy,$3,N/A\n',
    "month names": "name|amount|paid\nZoé|1 200.5|31-Jan-24\nBob|20-|February 3rd, 2024\nCy|3|-\n",
    "sep line": "sep=;\n" + (HEAD + BODY).replace(",", ";"),
    "title": "Payments,,\n,,\n" + HEAD + BODY,
    "export details": "Exported by,Ann\nOn,3 May\n\n" + HEAD + BODY,
    "hash header": "# made by a script\n# " + HEAD + BODY,
    "total": HEAD + BODY + "Total,1183.5,\n",
    "note": HEAD + BODY + "\nSource: the ledger\n",
    "units": HEAD + ",(EUR),\n" + BODY,
    "group names": "Who,Payment,\n" + HEAD + BODY,
    "empty rows": HEAD + BODY.replace("\nBob", "\n\n,,\n  \nBob") + ",,\n",
    "trailing separators": (HEAD + BODY).replace("\n", ",\n"),
    "trailing separators on rows only": HEAD + BODY.replace("\n", ",\n"),
    "short row": HEAD + BODY.replace("3,\n", "3"),
    "spaces": '"name", "amount", "paid"\n"Zoé", 1200.5 , 2024-01-31\n"Bob", -20, "2024-02-03"\n"Cy", 3, \n',
    "header again": HEAD + BODY.replace("\nBob", "\n" + HEAD + "Bob"),
    "subtotal": HEAD + BODY.replace("\nCy", "\nSubtotal,1180.5,\nCy"),
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_it_reads_like_the_clean_file(read, kind):
    table, receipt = read(SAVED_AS[kind])
    assert table == CLEAN
    assert not receipt.doubts


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["00501", "10001"], None),
        (["12345678901234567890", "1"], None),
        (["0x1F", "0x20"], None),
        (["12e3", "ab12", "77f0"], None),
        (["NA", "GB", "None"], None),
        (["5 kg", "6 lb"], None),
        (["1.2.10", "1.3.11"], None),
        (["F", "F"], None),
        ([*map(str, range(100, 130)), "C131"], None),
        (["12%", "7.5%"], [0.12, 0.075]),
        (["5 kg", "6.5 kg"], [5, 6.5]),
        (["1,23,456", "7"], [123456, 7]),
        (["1e3", "−2.5", "NA"], [1000, -2.5, None]),
        (["Yes", "no", "YES", "?"], [True, False, True, None]),
        (["2024-03-01 9:05", "2024-03-01 12:00 AM"], [datetime(2024, 3, 1, 9, 5), datetime(2024, 3, 1)]),
        (["2024-03-01T10:00:00+05:30", "2024-03-01T10:00Z"], [datetime(2024, 3, 1, 4, 30), datetime(2024, 3, 1, 10)]),
        (["2024-03", "Apr 2024"], [date(2024, 3, 1), date(2024, 4, 1)]),
        (["2024-02-30", "2024-02-31"], None),
    ],
)
def test_a_column_is_typed_as_a_person_would(read, cells, values):
    table, _ = read("key\tvalue\n" + "".join(f"k{n}\t{cell}\n" for n, cell in enumerate(cells)))
    assert [row[1] for row in table[1:]] == (values or cells)


@pytest.mark.parametrize(
    ("text", "names", "count"),
    [
        ("1,2.5,x\n2,3.5,y\n", ["column_1", "column_2", "column_3"], 2),
        ("land,2023,2024\nNO,5,6\nSE,7,8\n", ["land", "2023", "2024"], 2),
        ("a,A,,__line\n1,2,3,4\n", ["a", "A_2", "column_3", "__line_2"], 1),
        (
            ",2023,,2024,\nshop,Q1,Q2,Q1,Q2\nx,1,2,3,4\ny,5,6,7,8\n",
            ["shop", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"],
            2,
        ),
        (",v\n0,a\n1,b\n", ["column_1", "v"], 2),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("firm,sales\nShell,5\nBP,7\nTotal,6\n", ["firm", "sales"], 3),
        ("name,age,town\nAnn,31,Oslo\nBob,45,Rome\nCy,,\n", ["name", "age", "town"], 3),
        ("name,age\nAnn,unknown\nBob,4\nCy,5\nDi,6\nEd,7\n", ["name", "age"], 5),
    ],
)
def test_headers_and_rows_are_told_apart(read, text, names, count):
    table, _ = read(text)
    assert (table[0], len(table) - 1) == (names, count)


def test_an_overlong_row_keeps_its_surplus_and_is_named(read):
    table, receipt = read("a,b\n1,x\n2,y\n3,z,more\n")
    assert table == [["a", "b", "extra_fields"], [1, "x", None], [2, "y", None], [3, "z", "more"]]
    assert "line 4" in receipt.notes[0]


@pytest.mark.parametrize(("late", "early_value", "late_value"), [("1.5", 7, 1.5), ("00501", "7", "00501")])
def test_a_late_cell_decides_the_type(read, monkeypatch, late, early_value, late_value):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 4096)
    table, receipt = read("n,k\n" + "7,x\n" * 5000 + f"{late},x\n")
    assert (table[1][0], table[-1][0], receipt.rows_kept) == (early_value, late_value, 5001)


def test_a_late_day_settles_the_order_of_dates(read, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 4096)
    table, receipt = read("d,k\n" + "01/02/2024,x\n" * 5000 + "01/31/2024,x\n")
    assert (table[1][0], receipt.doubts) == (date(2024, 1, 2), [])


def test_doubts_are_raised_and_options_settle_them(read):
    text = "d;n\n01/02/2024;1.234\n03/04/2024;2.500\n"
    assert {doubt.kind for doubt in read(text)[1].doubts} == {"dates", "decimal"}
    table, receipt = read(text, dates="mdy", decimal=".")
    assert (table[1], receipt.doubts) == ([date(2024, 1, 2), 1.234], [])


def test_another_column_settles_a_doubt(read):
    table, receipt = read("a;b;c;d\n01/02/2024;01/31/2024;1.234;2,5\n")
    assert (table[1][0], table[1][2], receipt.doubts) == (date(2024, 1, 2), 1234, [])


def test_a_birth_date_is_never_in_the_future(read):
    soon = (date.today().year + 2) % 100
    table, receipt = read(f"birth_date,due\n25/12/{soon:02},25/12/{soon:02}\n")
    assert [day.year for day in table[1]] == [date.today().year - 98, date.today().year + 2]
    assert "Two-digit years" in receipt.notes[0]


@pytest.mark.parametrize(("usual", "spike"), [("{}", "999"), ("{}", "-1"), ("2020-01-{:02}", "1900-01-01")])
def test_a_spike_is_asked_about_and_can_be_made_missing(workspace, write, usual, spike):
    cells = [usual.format(n) for n in range(1, 20)] + [spike] * 4
    (dataset,) = workspace.imports.add([write("k,v\n" + "".join(f"x,{cell}\n" for cell in cells))])
    (doubt,) = workspace.imports.source(dataset).receipt.doubts
    dataset = workspace.imports.answer_doubt(dataset, "v", doubt.alternative)
    assert [row[1] is None for row in rows_of(workspace, dataset)[1:]] == [False] * 19 + [True] * 4
    assert not workspace.imports.source(dataset).receipt.doubts


def test_the_receipt_accounts_for_everything_and_can_be_overruled(workspace, write):
    path = write("Report\n\nitem,cost\n" + "".join(f"i{n},{n}\n" for n in range(1, 21)) + "x,about 5\nTotal,210\n")
    (dataset,) = workspace.imports.add([path])
    source = workspace.imports.source(dataset)
    receipt = source.receipt
    assert receipt.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (receipt.lines_in, receipt.rows_kept, source.columns[1].total) == (25, 21, 210)
    assert [(line.line, line.why) for line in receipt.set_aside] == [(1, "above the table"), (25, "a total")]
    misfits = Pages(workspace.tables.unpacked(source.misfits)).read(0, 9).to_pylist()
    assert misfits == [{"line": 24, "column": "cost", "text": "about 5"}]

    path.unlink()
    options = ReadOptions(keep_lines=[25], readings={"cost": Reading(type="text")})
    dataset = workspace.imports.accept(workspace.imports.reread(dataset, options))
    assert rows_of(workspace, dataset)[-2:] == [["x", "about 5"], ["Total", "210"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "picture"),
        (b'a,b,c\n1,"open,2\n3,4,5\n6,7,8\n', "quotation mark"),
        (b'a,b\n1,"open\n3,4\n6,7\n', "quotation mark"),
        (",".join(f"c{n}" for n in range(10_001)).encode() + b"\n" + b"1," * 10_000 + b"1\n", "limit is 10,000"),
    ],
    ids=range(7),
)
def test_bad_input_names_its_cause_and_changes_nothing(workspace, write, content, cause):
    good = write(HEAD + BODY, "good.csv")
    with pytest.raises(BadInput, match=cause):
        workspace.imports.add([good, write(content)])
    assert workspace.project.datasets.all() == []
    assert workspace.project.database.rows("SELECT * FROM blobs") == []


def test_a_file_past_the_limit_is_refused(workspace, write, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 20)
    with pytest.raises(BadInput, match="limit"):
        workspace.imports.add([write(HEAD + BODY)])


def test_stop_ends_an_import(workspace, write):
    progress = Progress(lambda text, share: text.startswith("Reading") and progress.stopped.set())
    with pytest.raises(Stopped):
        workspace.imports.add([write(HEAD + BODY)], progress=progress)
    assert workspace.project.datasets.all() == []


def test_two_thousand_columns(read):
    lines = [[f"c{n}" for n in range(2000)], *([str(row * n) for n in range(2000)] for row in (1, 2, 3))]
    table, _ = read("\n".join(map(",".join, lines)))
    assert table[3] == [3 * n for n in range(2000)]


TEXTS = st.text('abcé ,;|"\n\t-=', max_size=12).map(lambda text: f"w{text}z")
VALUES = {
    "text": TEXTS,
    "integer": st.integers(-(10**14), 10**14),
    "number": st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    "date": st.dates(date(1901, 1, 13), date(2099, 12, 31)),
    "datetime": st.datetimes(datetime(1901, 1, 1), datetime(2099, 1, 1)).map(
        lambda t: t.replace(second=1, microsecond=0)
    ),
    "boolean": st.booleans(),
}


@given(data=st.data())
def test_any_table_in_any_dialect_reads_back_equal(read, data):
    kinds = data.draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=5))
    row = st.tuples(st.integers(1, 999), *(st.none() | VALUES[kind] for kind in kinds)).map(list)
    # One full row settles each column's type, and its order of dates.
    full = {
        "text": "wz",
        "integer": 1,
        "number": 0.25,
        "date": date(2020, 1, 31),
        "datetime": datetime(2020, 1, 31, 1, 2, 3),
        "boolean": True,
    }
    table = [
        ["key", *(f"{kind}_{n}" for n, kind in enumerate(kinds))],
        [0, *map(full.get, kinds)],
        *data.draw(st.lists(row, max_size=12)),
    ]
    decimal, thousands = data.draw(st.sampled_from([(".", ""), (".", ","), (",", "."), (",", "")]))
    day = data.draw(st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]))

    def spelled(value):
        if isinstance(value, float):
            return f"{value:,.2f}".translate({ord(","): thousands, ord("."): decimal})
        return value.strftime(day + " %H:%M:%S" * isinstance(value, datetime)) if isinstance(value, date) else value

    text = io.StringIO()
    dialect = {
        "delimiter": data.draw(st.sampled_from(",;\t|")),
        "lineterminator": data.draw(st.sampled_from(["\n", "\r\n"])),
        "quoting": data.draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    }
    csv.writer(text, **dialect).writerows(map(spelled, cells) for cells in table)
    assert read(text.getvalue().encode(data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))))[0] == table


def test_dates_that_lost_their_format_are_read_as_dates_and_asked_about(workspace, write):
    (dataset,) = workspace.imports.add(
        [write("Order date,salary,sales to date\n45292,45292,45292\n45351,45351,45351\n")]
    )
    assert rows_of(workspace, dataset)[1:] == [[date(2024, 1, 1), 45292, 45292], [date(2024, 2, 29), 45351, 45351]]
    (doubt,) = workspace.imports.source(dataset).receipt.doubts
    assert rows_of(workspace, workspace.imports.answer_doubt(dataset, doubt.column, doubt.alternative))[1][0] == 45292


def test_a_row_of_dashes_under_the_header_is_no_row(workspace, write):
    (dataset,) = workspace.imports.add([write("name,fee\n,-\nAl,5\nBo,7\n")])
    assert rows_of(workspace, dataset) == [["name", "fee"], ["Al", 5], ["Bo", 7]]
