"""Columns that are nearly numbers, codes that look like numbers, and amounts in typed files."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import rows_of
from stillroom.core.provenance import Provenance
from stillroom.tables.records import ReadOptions


@pytest.fixture
def read(workspace, write):
    def reading(name, cells):
        path = write(f"key\t{name}\n" + "".join(f"k{n}\t{cell}\n" for n, cell in enumerate(cells)))
        (dataset,) = workspace.imports.add([path])
        return [row[1] for row in rows_of(workspace, dataset)[1:]], workspace.imports.source(dataset).receipt

    return reading


@pytest.mark.parametrize("count", [3, 100, 5000])
@pytest.mark.parametrize(
    ("odd", "value"),
    [("12kg", 12), ("05", 5), ("<5", None), ("approx. 40", None), ("2 million", None), ("12x", None), ("inf", None)],
)
def test_one_odd_cell_leaves_a_column_numbers_with_a_note(read, count, odd, value):
    numbers = [9 + n * 7 % 290 for n in range(count)]
    values, receipt = read("amount", [numbers[0], odd, *numbers[1:]])
    assert values == [numbers[0], value, *numbers[1:]]
    assert "“amount”" in receipt.notes[0]


def test_a_unit_that_does_not_suit_the_bare_numbers_is_not_taken_for_theirs(read):
    values, receipt = read("weight", [1.5, 2, "500g", 2.5])
    assert (values, receipt.misfits) == ([1.5, 2, None, 2.5], {"weight": 1})


@pytest.mark.parametrize(
    ("name", "cells", "has_a_note"),
    [
        ("room", ["101", "102", "103A", "104"], True),
        ("floor", ["1", "2", "Ground", "3"], True),
        ("area", ["10115", "01067", "80331"], True),
        ("invoice no", ["536365", "C536379", "536366"], False),
        ("cost centre", ["0010", "0020", "1000"], False),
        ("clause", ["1.1", "1.2", "2"], False),
        ("Section", ["1.1", "1.10", "1.2"], False),
        ("diagnosis code", ["250.0", "250.00", "401.9"], False),
        ("season", ["2011-12", "2012-13"], False),
    ],
)
def test_codes_stay_as_they_are_written(read, name, cells, has_a_note):
    values, receipt = read(name, cells)
    assert (values, bool(receipt.notes), receipt.doubts) == (cells, has_a_note, [])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Unit price (EUR)", ["1.1", "1.10", "1.2", "1.20"]),
        ("x", ["1.1", "1.10", "2.05"]),
        ("x", ["1.10", "1.20", "2.30"]),
        ("section", ["1.5", "2.5"]),
    ],
)
def test_quantities_with_a_zero_at_the_end_stay_numbers(read, name, cells):
    values, receipt = read(name, cells)
    assert (values, receipt.doubts) == (list(map(float, cells)), [])


@pytest.mark.parametrize(
    ("cells", "otherwise"),
    [(["1.1", "1.10", "1.2"], [1.1, 1.1, 1.2]), (["2009-10", "2010-11"], [date(2009, 10, 1), date(2010, 11, 1)])],
)
def test_what_may_be_a_code_is_kept_and_asked_about(workspace, read, cells, otherwise):
    values, receipt = read("x", cells)
    (doubt,) = receipt.doubts
    dataset = workspace.imports.answer_doubt(workspace.dataset(), "x", doubt.alternative)
    assert (values, [row[1] for row in rows_of(workspace, dataset)[1:]]) == (cells, otherwise)


def test_one_late_clause_makes_codes_of_a_long_column(read):
    values, _ = read("section", ["1.1", "1.2", "2.3"] * 3000 + ["1.1", "1.10"])
    assert values[-2:] == ["1.1", "1.10"]


def test_a_column_of_failed_formulas_is_numbers_that_are_missing(read):
    values, receipt = read("charge", ["#REF!", "#REF!"])
    assert (values, receipt.readings["charge"].type, receipt.misfits) == ([None, None], "number", {"charge": 2})


@pytest.mark.parametrize(("name", "value"), [("Day", date(2024, 1, 15)), ("sales per day", 45306)])
def test_a_day_may_be_written_as_a_spreadsheet_stores_it(read, name, value):
    assert read(name, [45306, 45325])[0][0] == value


def test_months_are_no_financial_years(read):
    values, receipt = read("x", ["2010-10", "2010-11"])
    assert (values, receipt.doubts) == ([date(2010, 10, 1), date(2010, 11, 1)], [])


TYPED = {"paid": ["6,00 US$", "1.200,50 US$"], "account": ["00123", "00456"], "clause": ["1.1", "1.10"]}


def typed_file(path):
    records = [dict(zip(TYPED, row, strict=True)) for row in zip(*TYPED.values(), strict=True)]
    if path.suffix == ".parquet":
        pq.write_table(pa.table(TYPED), path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(records))
    else:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE t (paid TEXT, account TEXT, clause TEXT)")
            database.executemany("INSERT INTO t VALUES (:paid, :account, :clause)", records)
    return path


@pytest.mark.parametrize("suffix", [".parquet", ".json", ".sqlite"])
def test_amounts_in_a_typed_file_become_numbers_and_its_codes_do_not(workspace, tmp_path, suffix):
    (dataset,) = workspace.imports.add([typed_file(tmp_path / f"t{suffix}")])
    expected = [[6, "00123", "1.1"], [1200.5, "00456", "1.10"]]
    assert rows_of(workspace, dataset)[1:] == expected
    options = workspace.imports.source(dataset).receipt.options
    assert rows_of(workspace, workspace.imports.accept(workspace.imports.reread(dataset, options)))[1:] == expected


def test_bare_digits_that_parquet_calls_text_are_numbers_only_under_a_quantity(workspace, tmp_path):
    pq.write_table(pa.table({"branch": ["1001", "20"], "amount": ["1001", "20"]}), tmp_path / "t.parquet")
    (dataset,) = workspace.imports.add([tmp_path / "t.parquet"])
    assert rows_of(workspace, dataset)[1:] == [["1001", 1001], ["20", 20]]


def test_a_saved_result_keeps_its_text(workspace):
    dataset = workspace.imports.add_result(pa.table({"price": ["$5", "$10"]}), "bands", Provenance())
    assert rows_of(workspace, dataset)[1:] == [["$5"], ["$10"]]


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary(), pa.binary(2), pa.dictionary(pa.int8(), pa.binary())])
def test_a_binary_column_comes_in(workspace, tmp_path, kind):
    pq.write_table(pa.table({"n": [1, 2], "raw": pa.array([b"\xff\x00", None], kind)}), tmp_path / "t.parquet")
    (dataset,) = workspace.imports.add([tmp_path / "t.parquet"])
    assert rows_of(workspace, dataset)[1:] == [[1, "ff00"], [2, None]]


def test_a_picture_in_a_cell_is_told_by_its_size(workspace, tmp_path):
    pq.write_table(pa.table({"n": [1], "photo": [b"\xff" * 9_000_000]}), tmp_path / "t.parquet")
    (dataset,) = workspace.imports.add([tmp_path / "t.parquet"])
    assert rows_of(workspace, dataset)[1][1].startswith("9,000,000 bytes")


def test_mixed_currencies_are_split_now_on_reading_again_and_next_month(workspace, write):
    imports = workspace.imports
    (dataset,) = imports.add([write("k;amount;n\na;$5;1\nb;6.5 €;2\nc;EUR 7;3\nd;8;4\n")])
    expected = [
        ["k", "amount", "amount currency", "n"],
        *(["a", 5, "$", 1], ["b", 6.5, "EUR", 2], ["c", 7, "EUR", 3], ["d", 8, None, 4]),
    ]
    assert rows_of(workspace, dataset) == expected
    dataset = imports.accept(imports.reread(dataset, ReadOptions()))
    assert rows_of(workspace, dataset) == expected
    later = imports.read_like(imports.source(dataset), write("k;amount;n\ne;£9;5\n", "later.csv"))
    dataset = imports.accept(imports.appended([dataset], later, None))
    assert rows_of(workspace, dataset) == [*expected, ["e", 9, "GBP", 5]]


def test_currencies_with_different_decimal_marks_are_not_guessed_at(read):
    cells = [*(f"${n}.50" for n in range(1, 20)), "1.200 €", "7,50 €"]
    values, receipt = read("amount", cells)
    assert values == cells and "mixes currencies" in receipt.notes[0]
