"""The quick ways through a long column give what the careful way gives."""

import subprocess
import sys
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.tables import profile
from stillroom.tables.reading import rows, shortcuts
from stillroom.tables.reading.convert import convert, without_marks
from stillroom.tables.records import Reading, ReadOptions

ODD_NUMBERS = ["", "-", ".", "..", "007", "0", "0.5", "00.5", "-0", "-.5", "5.", "1.2.3", "1/2", "1-2", "--", "NA"]
ODD_NUMBERS += ["1e3", "inf", "0x1F", "1" * 15, "1" * 16, "1" * 20, "0." + "3" * 17, "0000-00-00"]
ODD_TIMES = ["", "NA", "8:30", "02/30/2024 08:30:00 PM", "01/15/2024 13:30:00 PM", "01/15/2024 08:61:00 PM"]
ODD_TIMES += ["01/15/2024 00:30:00 am", "1/5/24 8:30:09 pm", "01/15/2024 108:30:00 PM", "01/15/2024 08:30:00 XM"]
ODD_TIMES += ["01/15/2024 24:00", "01/15/2024 7:05", "01/15/2024", "01/15/2024 08:30:00PM", " 08:30:00 PM"]
SPELLINGS = {
    "%m/%d/%Y %I:%M:%S %p": "mdy",
    "%m/%d/%y %I:%M%p": "mdy",
    "%d.%m.%Y %H:%M": "dmy",
    "%d %b %Y, %H:%M:%S": "dmy",
    "%Y/%m/%d %H:%M:%S": "ymd",
}
MOMENTS = [datetime(2024, 1, 1) + timedelta(minutes=17 * number) for number in range(6000)]


def assert_read_as_usual(cells, reading):
    texts = pa.array(["cut off", *cells])[1:]
    present = without_marks(texts, reading)
    assert shortcuts.read_cells(texts, reading) == (present, convert(present, reading))


@pytest.mark.parametrize("kind", ["integer", "number", "text"])
def test_one_odd_cell_among_plain_numbers(kind):
    for odd in ODD_NUMBERS:
        assert_read_as_usual(["12345"] * shortcuts.FEW_CELLS + [odd, "-67890"], Reading(type=kind))


@pytest.mark.parametrize(("spelling", "order"), SPELLINGS.items())
def test_times_in_common_spellings(spelling, order):
    reading = Reading(type="datetime", order=order, last_year=2040)
    padded = [moment.strftime(spelling) for moment in MOMENTS[: shortcuts.FEW_CELLS]]
    for cells in (padded, [cell.replace(" 0", " ") for cell in padded]):
        assert shortcuts.read_cells(pa.array(cells), reading)[1].to_pylist() == MOMENTS[: len(cells)]
    for odd in ODD_TIMES:
        assert_read_as_usual([*padded, odd], reading)


@pytest.mark.parametrize("spelling", ["%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y %I:%M:%S %p"])
def test_later_days_settle_the_order_of_times(workspace, write, monkeypatch, spelling):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 1 << 16)
    moments = [datetime(2024, 3, 1) + timedelta(seconds=150 * number) for number in range(9000)]
    text = "at,k\n" + "".join(f"{moment:{spelling}},x\n" for moment in moments) + ",x\n"
    (dataset,) = workspace.imports.add([write(text)])
    assert [row[0] for row in rows_of(workspace, dataset)[1:]] == [*moments, None]
    assert not workspace.imports.source(dataset).receipt.doubts
    assert len(workspace.project.database.rows("SELECT DISTINCT id FROM blobs")) == 3


def test_a_late_byte_that_is_not_utf_8_is_refused_and_leaves_nothing(workspace, write):
    with pytest.raises(BadInput, match="not all utf-8"):
        workspace.imports.add([write(b"a,b\n" + b"1,x\n" * 5000 + b"2,caf\xe9s\n")], ReadOptions(encoding="utf-8"))
    assert not workspace.project.database.rows("SELECT id FROM blobs")


def test_a_column_is_profiled_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(profile, "PIECE_ROWS", 100)
    monkeypatch.setattr(profile, "MOST_HELD_BYTES", 0)
    monkeypatch.setattr(profile, "ALWAYS_COUNTED", 10)
    random = np.random.default_rng(0)
    words = [None, *(f"w{number}" for number in random.geometric(0.3, 4999))]
    counts, sizes = random.integers(0, 8, 5000), random.normal(size=5000)
    table = pa.table({"a.word": words, "count": counts, "size": sizes})
    pq.write_table(table, tmp_path / "rows.parquet", row_group_size=700)
    word, count, size = profile.profile_columns(tmp_path / "rows.parquet")
    assert (word.missing, word.distinct, word.common[:3]) == (1, len(set(words)) - 1, Counter(words).most_common(3))
    assert (count.total, count.histogram) == (counts.sum(), np.bincount(counts).tolist())
    assert (size.low, size.high, size.distinct) == (sizes.min(), sizes.max(), None)
    assert size.histogram == np.histogram(sizes, profile.BARS)[0].tolist()


def test_adding_a_table_loads_no_library_that_it_does_not_need(tmp_path, write):
    table = write("day,amount\n" + "".join(f"2024-01-{number:02},{number}\n" for number in range(1, 29)), "sales.csv")
    command = [sys.executable, "-X", "importtime", "-m", "stillroom", "add", tmp_path / "new.stillroom", table]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "28 rows" in ended.stdout and "pyarrow" in imported
    assert not imported & {"pandas.core.frame", "duckdb", "sqlglot"}


def test_a_row_longer_than_a_part_of_a_block_loses_and_repeats_no_row(workspace, write, monkeypatch):
    monkeypatch.setattr(rows, "BLOCK_BYTES", 4096)
    lines = [f"{number},{'x' * (3500 if number == 2000 else 1)}\n" for number in range(1, 3000)]
    lines[10] = "11,x,more\n"
    (dataset,) = workspace.imports.add([write("n,text\n" + "".join(lines))])
    assert [row[0] for row in rows_of(workspace, dataset)[1:]] == list(range(1, 3000))
    assert "on line 12. " in workspace.imports.source(dataset).receipt.notes[0]


def test_a_project_opens_without_arrow_so_that_a_file_is_copied_while_that_loads():
    program = "import sys, stillroom.workspace, stillroom.tables.reading.snapshot; print('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
