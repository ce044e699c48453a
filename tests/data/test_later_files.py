"""Next month's file: finding its tables, workbooks and archives, and appending."""

import zipfile
from datetime import date

import pandas as pd
import pytest

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.data.freshness import out_of_date
from stillroom.project.records import Job
from stillroom.tables import steps
from stillroom.tables.records import ReadOptions

MAY = "order id,day,qty\nA1,2024-05-01,1\nA2,2024-05-20,2\n"
JUNE = "order id,day,qty\nA3,2024-06-01,4\nA4,2024-06-20,8\n"


@pytest.fixture
def book(tmp_path):
    def writing(name, **sheets):
        with pd.ExcelWriter(tmp_path / name) as writer:
            for sheet, columns in sheets.items():
                pd.DataFrame(columns).to_excel(writer, sheet_name=sheet, index=False)
        return tmp_path / name

    return writing


def sold(number):
    return {"item": ["tea"], "qty": [number]}


def column(workspace, table, name="qty"):
    names, *rows = rows_of(workspace, workspace.dataset(table))
    return [row[names.index(name)] for row in rows]


def test_a_workbook_replaces_all_its_sheets_and_undo_takes_them_all_back(workspace, book):
    def sheets():
        return column(workspace, "may (1) North") + column(workspace, "may (1) South")

    workspace.add([book("may (1).xlsx", North=sold(1), South=sold(2))])
    done = workspace.refreshing.replace(book("june.xlsx", South=sold(4), Notes={"a": ["x"], "b": ["y"]}, North=sold(3)))
    assert (sheets(), done.notes) == ([3, 4], ["New in june.xlsx, and not added: “Notes”."])
    workspace.refreshing.replace(book("july.xlsx", North=sold(5), South=sold(6)), "may (1) South", append=True)
    assert sheets() == [3, 5, 4, 6]
    workspace.tables.undo(workspace.dataset("may (1) North"))
    assert sheets() == [3, 4]
    workspace.tables.redo(workspace.dataset("may (1) South"))
    assert (sheets(), out_of_date(workspace.project)) == ([3, 5, 4, 6], {})


def test_a_missing_sheet_is_named_and_is_never_taken_from_a_look_alike(workspace, book):
    workspace.add([book("m.xlsx", North=sold(1), South=sold(2))])
    june = book("june.xlsx", North=sold(3), East=sold(4))
    with pytest.raises(BadInput, match=r"no sheet for “m South”.*not added: “East”"):
        workspace.refreshing.replace(june)
    assert column(workspace, "m North") == [1]

    (failure,) = workspace.refreshing.replace(june, partial=True).failed
    assert (failure.name, "still holds m.xlsx" in failure.cause, column(workspace, "m North")) == ("m South", True, [3])
    assert workspace.refreshing.replace(book("july.xlsx", North=sold(5), South=sold(6))).failed == []
    assert column(workspace, "m South") == [6]


def test_a_step_that_fails_on_one_sheet_leaves_every_sheet_as_it_was(workspace, book):
    workspace.add([book("m.xlsx", North=sold(1), South=sold(2))])
    workspace.tables.add_step(workspace.dataset("m South"), steps.Filter(condition="item = 'tea'"))
    with pytest.raises(BadInput, match=r"“m South” cannot take june\.xlsx\. Step 1"):
        workspace.refreshing.replace(book("june.xlsx", North=sold(3), South={"qty": [4, 5]}))
    assert column(workspace, "m North") == [1]


def test_the_members_of_an_archive_are_matched_under_next_months_names(workspace, tmp_path):
    def archive(month, first):
        with zipfile.ZipFile(tmp_path / f"{month}.zip", "w") as packed:
            for number, name in enumerate(("sold", "returned"), first):
                packed.writestr(f"{name}_{month}.csv", f"item,qty\ntea,{number}\n")
        return tmp_path / f"{month}.zip"

    workspace.add([archive("may", 1)])
    for month, first in (("june", 3), ("july", 5)):
        workspace.refreshing.replace(archive(month, first))
        assert column(workspace, "sold_may") + column(workspace, "returned_may") == [first, first + 1]


def test_a_file_that_fits_no_table_or_two_is_refused(workspace, write):
    workspace.add([write(MAY, "north.csv"), write(JUNE, "south.csv")])
    with pytest.raises(BadInput, match="No table has the columns"):
        workspace.refreshing.replace(write("a,b\n1,2\n"))
    with pytest.raises(BadInput, match="does not follow “north”"):
        workspace.refreshing.replace(write("a,b\n1,2\n"), "north")
    with pytest.raises(BadInput, match="Say which table"):
        workspace.refreshing.replace(write(JUNE, "later.csv"))
    assert workspace.refreshing.replace(write(MAY, "south 2.csv")).tables[0].name == "south"


def test_appending_keeps_rows_and_steps_and_reads_the_file_like_the_old_one(workspace, write):
    workspace.add([write("day;price\n25/05/2024;1,5\n26/05/2024;2\n", "sales.csv")])
    workspace.tables.add_step(workspace.dataset(), steps.Compute(name="twice", formula="price * 2"))
    workspace.refreshing.replace(write("Day;Price;till\n01/06/2024;1,250;7\n", "june.csv"), append=True)
    workspace.refreshing.replace(write("day,price,till\n2024-07-02,3.5,8\n", "july.csv"), append=True)
    assert rows_of(workspace, workspace.dataset())[2:] == [
        [date(2024, 5, 26), 2, None, 4],
        [date(2024, 6, 1), 1.25, 7, 2.5],
        [date(2024, 7, 2), 3.5, 8, 7],
    ]
    assert workspace.imports.source(workspace.dataset()).receipt.file_name == "sales.csv, june.csv and july.csv"
    workspace.tables.undo(workspace.dataset())
    assert column(workspace, "sales", "twice") == [3, 4, 2.5]


def test_the_analysts_choice_of_a_header_line_holds_for_the_next_file(workspace, write):
    (dataset,) = workspace.add([write("a,b\nshop,qty\nN,1\n")]).tables
    workspace.imports.accept(workspace.imports.reread(dataset, ReadOptions(header_line=2)))
    for text, expected in (("a,b\nshop,qty\nS,2\n", [2]), ("shop,qty\nW,3\nE,4\n", [3, 4])):
        workspace.refreshing.replace(write(text, "later.csv"))
        assert column(workspace, "table") == expected


@pytest.mark.parametrize(
    ("old", "new", "after_skipping"),
    [
        (MAY, MAY, [1, 2]),
        (MAY, "order id,day,qty\nA2,2024-05-20,3\nA3,2024-06-01,4\n", [1, 2, 4]),
        ("shop,qty\nN,1\n,2\n", "shop,qty\n,2\n,2\nS,3\n", [1, 2, 2, 3]),
        ("row id,shop,qty\n1,N,5\n2,S,7\n", "row id,shop,qty\n1,S,7\n2,W,9\n", [5, 7, 9]),
        (
            "day,exported,qty\n2024-05-01,2024-06-01,5\n2024-05-02,2024-06-01,7\n",
            "day,exported,qty\n2024-05-02,2024-07-01,7\n2024-06-02,2024-07-01,9\n",
            [5, 7, 9],
        ),
    ],
    ids=["the same file", "a corrected row", "equal rows", "rows numbered afresh", "the day of the export"],
)
def test_nothing_is_counted_twice_unasked(workspace, write, old, new, after_skipping):
    workspace.add([write(old)])
    before = column(workspace, "table")
    later = write(new, "later.csv")
    with pytest.raises(BadInput, match="already h"):
        workspace.refreshing.replace(later, append=True)
    workspace.refreshing.replace(later, append=True, repeats="skip")
    assert column(workspace, "table") == after_skipping
    workspace.tables.undo(workspace.dataset())
    workspace.refreshing.replace(later, append=True, repeats="keep")
    assert len(column(workspace, "table")) == len(before) + new.count("\n") - 1


@pytest.mark.parametrize(
    ("old", "new", "likeliest"),
    [
        (MAY, JUNE, "append"),
        (MAY, MAY + JUNE.partition("\n")[2], "replace"),
        (MAY, MAY.replace("A", "B"), "append"),
        ("sku,price\nA,1\nB,2\n", "sku,price\nA,3\nB,4\nC,5\n", "replace"),
        ("sku,price\nA,1\nB,2\n", "sku,price\nC,3\nD,4\n", "append"),
        ("staff id,month,pay\nA,2024-05-01,1\n", "staff id,month,pay\nA,2024-06-01,1\n", "append"),
        ("a,b,c,d,won\n5,6,7,8,yes\n", "a,b,c,d\n9,8,7,6\n", "add"),
    ],
)
def test_the_likelier_way_goes_by_dates_and_keys(workspace, write, old, new, likeliest):
    workspace.add([write(old)])
    assert (
        workspace.refreshing.read(workspace.refreshing.successor(write(new, "later.csv"))).likeliest()[0] == likeliest
    )


def dated(*rows):
    return "day,qty\n" + "".join(f"2024-{row}\n" if row[0] != "," else f"{row}\n" for row in rows)


@pytest.mark.parametrize(
    ("old", "new", "cause", "replaced", "kept"),
    [
        (
            dated("04-01,1", "05-01,5", ",2", "05-10,6", "05-20,7"),
            dated("05-01,5", "05-20,8", ",2", "06-01,9"),
            "1 row dated among the rows of",
            [1, 2, 6, 5, 8, 9],
            [1, 5, 2, 6, 7, 8, 9],
        ),
        (dated("05-01,5", "05-20,7"), dated("05-20,8", "06-01,9"), "rest of that day", [5, 8, 9], [5, 7, 8, 9]),
        (
            dated("05-20 08:00,5", "05-20 11:00,7"),
            dated("05-20 11:00,8", "05-21 09:00,9"),
            "last day",
            [5, 8, 9],
            [5, 7, 8, 9],
        ),
        (dated("05-01,5", "05-20,7"), dated("05-20 11:00,8", "05-21 09:00,9"), "last day", [5, 8, 9], [5, 7, 8, 9]),
    ],
    ids=["among them", "the last day", "the morning stays", "times only in the file"],
)
def test_rows_that_may_be_corrections_wait_for_the_analyst(workspace, write, old, new, cause, replaced, kept):
    workspace.add([write(old)])
    later = write(new, "later.csv")
    for repeats in ("ask", "skip"):
        with pytest.raises(BadInput, match=cause):
            workspace.refreshing.replace(later, append=True, repeats=repeats)
    workspace.refreshing.replace(later, append=True, repeats="skip", same_dates="keep")
    assert column(workspace, "table") == kept
    workspace.tables.undo(workspace.dataset())
    workspace.refreshing.replace(later, append=True, same_dates="replace")
    assert column(workspace, "table") == replaced
    receipt = workspace.imports.source(workspace.dataset()).receipt
    assert receipt.rows_kept == len(replaced)
    workspace.imports.accept(workspace.imports.reread(workspace.dataset(), receipt.options))
    assert column(workspace, "table") == replaced


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (dated("05-01,5", "05-20,7"), dated("05-20,7", "05-20,8", "06-01,9")),
        (dated("05-20 08:00,5", "05-20 11:00,7"), dated("05-20 13:00,8", "05-21 09:00,9")),
    ],
    ids=["the whole day again", "the afternoon"],
)
def test_the_rest_of_the_last_day_is_appended_where_it_can_correct_nothing(workspace, write, old, new):
    workspace.add([write(old)])
    workspace.refreshing.replace(write(new, "later.csv"), append=True, repeats="skip")
    assert column(workspace, "table") == [5, 7, 8, 9]


async def test_a_job_parks_on_rows_that_may_be_corrections(workspace, write, tmp_path, monkeypatch):
    monkeypatch.setattr("stillroom.routines.schedules.SETTLE_SECONDS", 0)
    workspace.add([write(dated("05-01,5", "05-20,7"))])
    later = write(dated("05-20,8", "06-01,9"), "j.csv")
    job = workspace.schedules.save(Job(name="Add", table="table", appends=True, report=""), later, tmp_path)
    assert (await workspace.schedules.run(job)).status == "parked"
    assert column(workspace, "table") == [5, 7]


def test_the_command_asks_about_rows_that_may_be_corrections(stillroom, write):
    stillroom("add", "p.stillroom", write(dated("05-01,5", "05-20,7"), "sales.csv"))
    appending = ("replace", "p.stillroom", write(dated("05-20,8", "06-01,9"), "june.csv"), "--append")
    assert "--same-dates replace" in stillroom(*appending, code=2)
    assert stillroom(*appending, "--same-dates", "replace", "--json")["tables"] == [{"name": "sales", "rows": 3}]


def test_a_doubt_about_dates_can_be_answered_for_every_appended_file(workspace, write):
    workspace.add([write("day,qty\n01/02/2024,5\n03/04/2024,7\n")])
    workspace.refreshing.replace(write("day,qty\n03/04/2024,7\n05/06/2024,9\n", "b.csv"), append=True, repeats="skip")
    (doubt,) = workspace.imports.source(workspace.dataset()).receipt.doubts
    before = column(workspace, "table", "day")
    dataset = workspace.imports.answer_doubt(workspace.dataset(), "day", doubt.alternative)
    assert column(workspace, "table", "day") == [date(2024, day.day, day.month) for day in before] and len(before) == 3
    receipt = workspace.imports.source(dataset).receipt
    assert receipt.doubts == []
    with pytest.raises(BadInput, match="several files"):
        workspace.imports.reread(dataset, receipt.options.changed(header_line=2))


def test_a_copy_without_rows_takes_a_file_and_cannot_be_appended_to(workspace, write):
    (dataset,) = workspace.add([write(MAY)]).tables
    workspace.project.sources.update(workspace.project.current(dataset).source, rows="", text="", misfits="")
    with pytest.raises(BadInput, match="without its rows"):
        workspace.refreshing.replace(write(JUNE, "june.csv"), append=True)
    assert workspace.refreshing.replace(write(JUNE, "june.csv")).tables[0].rows == 2


async def test_a_job_appends_once_and_parks_on_repeats(workspace, write, tmp_path, monkeypatch):
    monkeypatch.setattr("stillroom.routines.schedules.SETTLE_SECONDS", 0)
    (dataset,) = workspace.add([write(MAY)]).tables
    workspace.tables.add_step(dataset, steps.Filter(condition="qty > 1"), "large")
    job = workspace.schedules.save(
        Job(name="Add", table="table", appends=True, report=""), write(JUNE, "j.csv"), tmp_path
    )
    assert [(await workspace.schedules.run(job)).status for _ in range(2)] == ["done", "parked"]
    assert column(workspace, "large") == [2, 4, 8]


def test_the_commands(stillroom, write):
    stillroom("add", "p.stillroom", write(MAY, "sales.csv"))
    june = write(JUNE, "june.csv")
    done = stillroom("replace", "p.stillroom", june, "--append", "--json")
    assert done == {"tables": [{"name": "sales", "rows": 4}], "refreshed": [], "failed": [], "notes": []}
    assert "--repeats skip" in stillroom("replace", "p.stillroom", june, "--append", code=2)
    assert stillroom("refresh", "p.stillroom") == "Everything is up to date.\n"
