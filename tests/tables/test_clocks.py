"""Durations, times of day and offsets, from a file's text to a table's steps and exports."""

from datetime import datetime, time, timedelta

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from helpers import rows_of
from stillroom.analysis.columns import load_table
from stillroom.core.clock import duration_text
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.tables.gist import column_gist
from stillroom.tables.profile import as_texts
from stillroom.tables.quality import column_detail
from stillroom.tables.reading.clocks import seconds_in
from stillroom.tables.records import Reading, View
from stillroom.tables.steps import Compute, Fill, Group, Pivot, Replace, Retype

JOBS = """machine,start,end,downtime,minutes
A,9:30 PM,23:00,104:30:00,90
B,6:05 AM,07:00,9:00:00,1.5
A,12:00 PM,12:45,,
B,12:10 AM,01:10,-0:30:00,0
"""


def shown(workspace, dataset, column, view=None):
    version = workspace.project.current(workspace.project.datasets[dataset.id])
    values = workspace.tables.pages(version, view).read(0, version.rows)[column]
    return version.column(column).type, as_texts(values).to_pylist()


@pytest.fixture
def read(workspace, write):
    def reading(heading, cells):
        table = pd.DataFrame({"name": [f"row {n}" for n in range(len(cells))], heading: cells})
        (dataset,) = workspace.imports.add([write(table)])
        return *shown(workspace, dataset, heading), workspace.imports.source(dataset).receipt

    return reading


@pytest.fixture
def jobs(workspace, write):
    return workspace.imports.add([write(JOBS)])[0]


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("a", ["104:30:00", "9:00:00", "-0:15:30"], ["104:30:00", "9:00:00", "-0:15:30"]),
        ("a", ["1 days 02:00:00", "-1 days +23:00:00", "0 days 00:00:01.5"], ["26:00:00", "-1:00:00", "0:00:01.5"]),
        ("a", ["4 days, 8:30:00", "9:00:00", "-1 day, 23:30:00"], ["104:30:00", "9:00:00", "-0:30:00"]),
        ("a", ["-0 days 00:01:30", "-1d 02:00"], ["-0:01:30", "-26:00:00"]),
        ("a", ["1.02:03:04", "-1.00:00:00", "00:10:00"], ["26:03:04", "-24:00:00", "0:10:00"]),
        ("a", ["PT1H30M", "P1DT2S", "-PT0.5S", "PT-1H-30M"], ["1:30:00", "24:00:02", "-0:00:00.5", "-1:30:00"]),
        ("a", ["1h 30m", "45m", "2h05", "1 hour and 5 minutes"], ["1:30:00", "0:45:00", "2:05:00", "1:05:00"]),
        ("a", ["1,5 Std.", "45 Min."], ["1:30:00", "0:45:00"]),
        ("a", ["59:30", "1:02:10", "4:05"], ["0:59:30", "1:02:10", "0:04:05"]),
        ("a", ["1:23.456", "1:24,1", "1:25"], ["0:01:23.456", "0:01:24.1", "0:01:25"]),
        ("Hours worked", ["7:37", "8:00", "0"], ["7:37:00", "8:00:00", "0:00:00"]),
        ("Talk (mm:ss)", ["7:30", "75:00"], ["0:07:30", "1:15:00"]),
        ("Dauer", ["09:00:00", "14:10:00"], ["9:00:00", "14:10:00"]),
        ("departure", ["23:50", "24:10"], ["23:50:00", "24:10:00"]),
    ],
)
def test_durations_that_leave_no_doubt(read, heading, cells, expected):
    kind, values, receipt = read(heading, cells)
    assert (kind, values, receipt.doubts) == ("duration", expected, [])


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("a", ["9:30 PM", "12:05 a.m.", "12 pm", "9.15am"], ["21:30:00", "00:05:00", "12:00:00", "09:15:00"]),
        ("Time", ["08:15", "13:08:30", "20:33"], ["08:15:00", "13:08:30", "20:33:00"]),
        ("Shift start", ["1:00", "2:30"], ["01:00:00", "02:30:00"]),
        ("a", ["9.30 Uhr", "14 Uhr"], ["09:30:00", "14:00:00"]),
        ("Heure", ["9h30", "14h"], ["09:30:00", "14:00:00"]),
    ],
)
def test_times_of_day_that_leave_no_doubt(read, heading, cells, expected):
    kind, values, receipt = read(heading, cells)
    assert (kind, values, receipt.doubts) == ("time", expected, [])


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Scale", ["1:50", "1:20"]),
        ("Score", ["21:15", "19:21"]),
        ("a", ["2:1", "0:0", "3:10"]),
        ("a", ["3m", "6m", "7d"]),
        ("a", ["P1D", "P2W"]),
        ("a", ["10:30:15:02", "00:1A:2B"]),
        ("Seat", ["12A", "9P", "10h"]),
        ("Part code", ["10:20", "11:45"]),
        ("Slot", ["9:00-10:00", "10:00-11:00"]),
    ],
)
def test_what_only_looks_like_a_time_stays_as_it_is(read, heading, cells):
    assert read(heading, cells)[:2] == ("text", cells)


def test_a_number_with_one_unit_stays_a_number(read):
    assert read("wait", ["45 min", "120 min"])[:2] == ("integer", ["45", "120"])


def test_a_stray_cell_is_listed_and_too_many_are_explained(read):
    kind, values, receipt = read("downtime", [*["30:00:00"] * 12, "45"])
    assert (kind, values[-1], receipt.misfits) == ("duration", None, {"downtime": 1})
    kind, _, receipt = read("wait", ["30:00:00", "1:00:00", "ages"])
    assert (kind, receipt.notes) == ("text", ["“wait” stays text, as “ages” is not a duration like the others."])


def test_hours_or_minutes_is_asked_and_the_answer_can_change_it(workspace, write):
    (songs,) = workspace.imports.add([write("song,length\nA,3:47\nB,1:05\n")])
    (doubt,) = workspace.imports.source(songs).receipt.doubts
    assert (doubt.chosen, doubt.other) == ("0:03:47 (minutes and seconds)", "3:47:00 (hours and minutes)")
    workspace.imports.answer_doubt(songs, "length", doubt.alternative)
    assert shown(workspace, songs, "length") == ("duration", ["3:47:00", "1:05:00"])


def test_a_later_file_is_read_like_the_first(workspace, write):
    (calls,) = workspace.imports.add([write("who,length,time\nA,59:31,08:00\nB,1:05:00,20:00\n")])
    later = write("who,length,time\nC,2:30,01:00\nD,1:15,02:00\n", "later.csv")
    table = pq.read_table(workspace.imports.read_like(workspace.imports.source(calls), later, Progress()).rows)
    assert as_texts(table["length"]).to_pylist() == ["0:02:30", "0:01:15"]
    assert table["time"].to_pylist() == [time(1), time(2)]


def test_a_time_of_day_or_a_duration_is_asked_where_both_suit(read):
    kind, _, receipt = read("Time", ["2:25:26", "3:10:00"])
    assert (kind, [doubt.alternative.type for doubt in receipt.doubts]) == ("duration", ["time"])


@given(st.integers(-(10**14), 10**14))
def test_a_duration_reads_back_as_it_is_shown(microseconds):
    assert seconds_in(duration_text(microseconds / 1e6), "duration") == pytest.approx(microseconds / 1e6, abs=1e-6)


@pytest.mark.parametrize(
    ("offsets", "expected", "said"),
    [
        (["+01:00", "+01:00"], [datetime(2024, 3, 1, 0, 30)] * 2, "keep the day and hour"),
        (["+01:00", "+02:00"], [datetime(2024, 3, 1, 0, 30)] * 2, "keep the day and hour"),
        (["+09:00", "Z"], [datetime(2024, 2, 29, 15, 30), datetime(2024, 3, 1, 0, 30)], "converted to UTC"),
    ],
)
def test_one_place_keeps_its_clock_and_several_zones_share_utc(workspace, write, offsets, expected, said):
    (table,) = workspace.imports.add([write("at,n\n" + "".join(f"2024-03-01T00:30:00{each},1\n" for each in offsets))])
    assert [row[0] for row in rows_of(workspace, table)[1:]] == expected
    (note,) = workspace.imports.source(table).receipt.notes
    assert said in note


def test_parquet_keeps_its_clocks(workspace, tmp_path):
    columns = {
        "at": pa.array([datetime(2024, 2, 29, 23), datetime(2024, 6, 30, 22)], pa.timestamp("ns", "Europe/Berlin")),
        "a": pa.array([timedelta(hours=9), timedelta(minutes=-90)], pa.duration("ns")),
        "length": pa.array([time(1, 5), None], pa.time32("s")),
    }
    pq.write_table(pa.table(columns), tmp_path / "typed.parquet")
    (table,) = workspace.imports.add([tmp_path / "typed.parquet"])
    assert [row[0] for row in rows_of(workspace, table)[1:]] == [datetime(2024, 3, 1), datetime(2024, 7, 1)]
    assert shown(workspace, table, "a") == ("duration", ["9:00:00", "-1:30:00"])
    assert shown(workspace, table, "length") == ("time", ["01:05:00", None])


def test_a_workbook_s_formats_tell_the_two_apart(workspace, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "a", "b", "c"])
        sheet.write_column(1, 0, ["x", "y"])
        for column, code in enumerate(["[h]:mm:ss", "h:mm"], 1):
            sheet.write_column(1, column, [9 / 24, 18 / 24], book.add_format({"num_format": code}))
        sheet.write_column(1, 3, [1 / 1440, 45 / 1440], book.add_format({"num_format": "mm:ss"}))
    (table,) = workspace.imports.add([tmp_path / "book.xlsx"])
    assert shown(workspace, table, "a") == ("duration", ["9:00:00", "18:00:00"])
    assert shown(workspace, table, "b") == ("time", ["09:00:00", "18:00:00"])
    assert shown(workspace, table, "c") == ("duration", ["0:01:00", "0:45:00"])


def test_profiles_are_in_hours_and_minutes(workspace, jobs):
    version = workspace.project.current(jobs)
    assert column_gist(version.column("downtime"), 4) == "from -0:30:00 to 104:30:00, average 37:40:00"
    assert column_gist(version.column("start"), 4) == "from 00:10 to 21:30"
    detail = column_detail(workspace.tables.engine, workspace.tables.rows(version), version.column("downtime"))
    assert (detail.figures["Median"], detail.figures["Total"]) == ("9:00:00", "113:00:00")


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (View(sort="downtime", descending=True), ["104:30:00", "9:00:00", "-0:30:00", None]),
        (View(sort="start"), ["-0:30:00", "9:00:00", None, "104:30:00"]),
        (View(condition="downtime > '10:00'"), ["104:30:00"]),
        (View(condition="downtime BETWEEN '0:00' AND '9 hours'"), ["9:00:00"]),
        (View(condition="start > '5 pm'"), ["104:30:00"]),
        (View(condition="contains(CAST(downtime AS VARCHAR), ':30')"), ["104:30:00", "-0:30:00"]),
        (View(find="104:3"), ["104:30:00"]),
    ],
)
def test_the_grid_sorts_filters_and_finds(workspace, jobs, view, expected):
    assert shown(workspace, jobs, "downtime", view)[1] == expected


def test_a_filter_that_is_no_duration_says_so(workspace, jobs):
    with pytest.raises(BadInput, match="“2” is not a duration"):
        shown(workspace, jobs, "downtime", View(condition="downtime > '2'"))


@pytest.mark.parametrize(
    ("step", "column", "kind", "expected"),
    [
        (Group(by=["machine"], of=["downtime"]), "sum of downtime", "duration", ["104:30:00", "8:30:00"]),
        (Pivot(by=["machine"], across="machine", how="average", of="downtime"), "B", "duration", [None, "4:15:00"]),
        (Fill(column="downtime", value="1:30"), "downtime", "duration", ["104:30:00", "9:00:00", "1:30:00"]),
        (Replace(column="start", old="9:30 pm", new="22:00"), "start", "time", ["22:00:00", "06:05:00"]),
        (Compute(name="x", formula='"end" - start'), "x", "duration", ["1:30:00", "0:55:00"]),
        (Compute(name="x", formula="downtime + '0:30'"), "x", "duration", ["105:00:00", "9:30:00"]),
        (Compute(name="x", formula="downtime * 2"), "x", "duration", ["209:00:00", "18:00:00"]),
        (Compute(name="x", formula="downtime * minutes"), "x", "duration", ["9405:00:00", "13:30:00"]),
        (Compute(name="x", formula="downtime / 3600"), "x", "number", ["104.5", "9"]),
        (Compute(name="x", formula="start + downtime"), "x", "time", ["06:00:00", "15:05:00"]),
        (Retype(column="downtime"), "downtime", "text", ["104:30:00", "9:00:00"]),
        (Retype(column="downtime", reading=Reading(type="integer")), "downtime", "integer", ["376200", "32400"]),
        (Retype(column="end", reading=Reading(type="duration")), "end", "duration", ["23:00:00", "7:00:00"]),
        (
            Retype(column="minutes", reading=Reading(type="duration", clock="minutes")),
            "minutes",
            "duration",
            ["1:30:00", "0:01:30", None, "0:00:00"],
        ),
    ],
)
def test_steps_keep_the_types(workspace, jobs, step, column, kind, expected):
    found_kind, values = shown(workspace, workspace.tables.add_step(jobs, step), column)
    assert (found_kind, values[: len(expected)]) == (kind, expected)


def test_two_moments_differ_by_a_duration(workspace, write):
    (table,) = workspace.imports.add([write("opened,closed\n2024-01-01 08:00,2024-01-05 16:30\n")])
    table = workspace.tables.add_step(table, Compute(name="open for", formula="closed - opened"))
    assert shown(workspace, table, "open for") == ("duration", ["104:30:00"])


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_export_reads_back_the_same(workspace, jobs, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    workspace.tables.export(workspace.tables.rows(workspace.project.current(jobs)), out, Progress())
    (again,) = workspace.imports.add([out])
    assert rows_of(workspace, again) == rows_of(workspace, jobs)


def test_models_take_both_as_seconds(workspace, jobs):
    rows = load_table(workspace.tables.rows(workspace.project.current(jobs)))
    assert rows[["start", "downtime"]].iloc[0].tolist() == [77_400.0, 376_200.0]
    assert rows["downtime"].isna().tolist() == [False, False, True, False]
