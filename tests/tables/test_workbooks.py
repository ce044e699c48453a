"""What a workbook says beside its values."""

import re
import zipfile
from datetime import date

import pytest
import xlsxwriter

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.tables.reading.formats import unpack
from stillroom.tables.reading.workbook_units import unit_of
from stillroom.tables.records import ReadOptions


@pytest.fixture
def book(tmp_path):
    """Writes one sheet. A cell is a value, `(formula, result)`, or `(number, format)`."""

    def write(rows, then=lambda sheet: None, name="book.xlsx"):
        with xlsxwriter.Workbook(tmp_path / name, {"default_date_format": "dd/mm/yyyy"}) as workbook:
            sheet = workbook.add_worksheet()
            for line, row in enumerate(rows):
                for column, cell in enumerate(row):
                    if not isinstance(cell, tuple):
                        sheet.write(line, column, cell)
                    elif isinstance(cell[0], str):
                        sheet.write_formula(line, column, cell[0], None, cell[1])
                    else:
                        sheet.write(line, column, cell[0], workbook.add_format({"num_format": cell[1]}))
            then(sheet)
        return tmp_path / name

    return write


def rewritten(path, change):
    """The workbook with its sheet's XML as another program would write it."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, change(xml) if name.endswith("sheet1.xml") else xml)
    return path


def merging(*ranges):
    def merge(sheet):
        for cells, value in ranges:
            sheet.merge_range(cells, value)

    return merge


def added(workspace, path):
    dataset = workspace.imports.add([path])[0]
    return rows_of(workspace, dataset), workspace.imports.source(dataset).receipt


def total_lines(path):
    (sheet,) = unpack(path, path.parent, ReadOptions())
    return list(sheet.options.not_rows)


BUDGET = [
    ["line", "amount"],
    ["Rent", 1200],
    ["Power", 300],
    ["Premises", ("=SUM(B2:B3)", 1500)],
    ["Wages", 5000],
    ["Pensions", 500],
    ["Staff", ("=SUBTOTAL(9,B5:B6)", 5500)],
    ["All costs", ("=B4+B7", 7000)],
]
ITEMS = [["line", "amount"], ["Rent", 1200], ["Power", 300], ["Wages", 5000], ["Pensions", 500]]


def test_lines_that_add_up_others_are_set_aside_and_can_be_kept(workspace, book):
    (dataset,) = workspace.imports.add([book(BUDGET)])
    receipt = workspace.imports.source(dataset).receipt
    assert rows_of(workspace, dataset) == ITEMS
    assert [line.line for line in receipt.set_aside] == [4, 7, 8]
    assert workspace.imports.reread(dataset, receipt.options).read.receipt == receipt
    assert workspace.imports.reread(dataset, receipt.options.changed(keep_lines=[4])).read.receipt.rows_kept == 5


def test_next_months_totals_are_found_on_their_own_lines(workspace, book):
    (dataset,) = workspace.imports.add([book(BUDGET)])
    later = book([*ITEMS, ["Running", ("=SUM(B2:B5)", 7000)], ["Fees", 9]], name="later.xlsx")
    receipt = workspace.imports.read_like(workspace.imports.source(dataset), later).receipt
    assert (receipt.rows_kept, [line.line for line in receipt.set_aside]) == (5, [6])


@pytest.mark.parametrize(
    "row",
    [
        ["Zusammen", ("=ROUND(SUM($B$2:$B$5),2)", 7000)],
        ["Filtered", ("=_xlfn.AGGREGATE(9,5,B2:B5)", 7000)],
        ["Typical", ("=AVERAGE(B2:B5)", 1750)],
        ["Rent only", ('=SUMIF(A2:A5,"Rent",B2:B5)', 1200)],
        ["Rent", ("=SUMIF($A$2:$A$5,A6,$B$2:$B$5)", 1200)],
        ["Chain", ("=+B2+B3+B4+B5", 7000)],
        [4999, ("=SUM(B2:B3,B5)", 2000)],
        ["Carried out", None, ("=SUM(B2:B5)", 7000)],
        [None, ("=SUM(B2:B5)", "")],
    ],
)
def test_ways_of_writing_a_total(book, row):
    assert total_lines(book([*ITEMS, row])) == [6]


@pytest.mark.parametrize(
    "rows",
    [
        [["Fees", ("=SUM(10,20)", 30)]],
        [["Fees", ("=B2", 1200)]],
        [["Tax", ("=SUM(B2:B5)*0.2", 1400)]],
        [["Other", ("=9000-SUM(B2:B5)", 2000)]],
        [["Branch", ("=SUM(Branch!B2:B5)", 80)]],
        [["Fees", 7, ("=SUM(B$2:B6)", 7007)]],
        [["Fees", 7, ("=SUM(B2:B5)", 7000)]],
        [["Fees", 7, ("=C5+B6", 7)]],
        [[date(2024, 1, 5), ("=AVERAGE(B2:B5)", 1750)]],
        [["Fees", None, ("=COUNTIF(A$1:A5,A6)", 0)], ["Fees", None, ("=COUNTIF(A$1:A6,A7)", 1)]],
        [["May", ("=AVERAGE(B2:B5)", 1750)], ["June", ("=AVERAGE(B3:B6)", 1887.5)]],
    ],
)
def test_other_formulas_are_data(book, rows):
    assert total_lines(book([*ITEMS, *rows])) == []


def test_totals_above_their_items_and_at_the_foot_of_an_excel_table(book):
    outline = [["line", "amount"], ["Premises", ("=SUM(B3:B4)", 1500)], *ITEMS[1:3]]
    assert total_lines(book(outline)) == [2]
    columns = [{"header": "line", "total_string": "Alles"}, {"header": "amount", "total_function": "sum"}]
    table = {"data": ITEMS[1:], "columns": columns, "total_row": True}
    assert total_lines(book([], lambda sheet: sheet.add_table("A1:B6", table))) == [6]


def test_a_total_beside_the_table_takes_no_row_from_it(workspace, book):
    def beside(sheet):
        sheet.write_column("D1", ["kind", "Fixed", "Other", "Both"])
        sheet.write_column("E1", ["cost", 1, 2])
        sheet.write_formula("E4", "=SUM(E2:E3)", None, 3)

    rows, receipt = added(workspace, book(ITEMS, beside))
    assert [row[:2] for row in rows] == ITEMS
    assert "E4" in receipt.notes[0]


def test_the_total_of_the_longer_of_two_tables_is_set_aside(workspace, book):
    def beside(sheet):
        sheet.write_column("D1", ["kind", "Fixed", "Other"])
        sheet.write_column("E1", ["cost", 1, 2])

    assert added(workspace, book([*ITEMS, ["Everything", ("=SUM(B2:B5)", 7000)]], beside))[0] == ITEMS


def test_a_block_of_totals_below_the_table_goes_with_its_heading(workspace, book):
    summary = [[], ["Statistic", "Value"], ["Mean", ("=AVERAGE(B2:B5)", 1750)], ["Most", ("=MAX(B2:B5)", 5000)]]
    assert added(workspace, book(ITEMS + summary))[0] == ITEMS


def shared_down(xml):
    xml = xml.replace("<f>SUM(B2:B3)</f>", '<f t="shared" ref="B4:B7" si="0">SUM(B2:B3)</f>')
    return xml.replace("<f>SUBTOTAL(9,B5:B6)</f>", '<f t="shared" si="0"/>')


@pytest.mark.parametrize(
    "change",
    [
        shared_down,
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r'( r="\w+")( \w+="[^"]*")', r"\2\1", xml),
        lambda xml: xml.replace("><", ">\n  <"),
    ],
)
def test_the_xml_of_other_programs(workspace, book, change):
    assert added(workspace, rewritten(book(BUDGET), change))[0] == ITEMS


def test_merged_labels_fill_their_rows_and_merged_amounts_count_once(workspace, book):
    rows = [["region", "year", "day", "item", "freight"], *([None, None, None, item] for item in "abcd")]
    rows[4] = ["South", 2025, date(2025, 1, 2), "d", 7]
    merges = merging(("A2:A4", "North"), ("B2:B4", 2024), ("C2:C4", date(2024, 1, 2)), ("E2:E4", 2000))

    def then(sheet):
        merges(sheet)
        sheet.write_datetime("C2", date(2024, 1, 2))

    rows, receipt = added(workspace, book(rows, then))
    assert [row[:3] for row in rows[1:4]] == [["North", 2024, date(2024, 1, 2)]] * 3
    assert [row[4] for row in rows[1:]] == [2000, None, None, 7]
    assert "column E" in receipt.notes[0]


def test_merged_headings_and_tall_rows_are_not_filled(workspace, book):
    rows = [[None, "weight"], [None, "kg"], [None, 5], [], ["b", 6], ["c", 7]]
    assert added(workspace, book(rows, merging(("A1:A2", "item"), ("A3:A4", "a"))))[0] == [
        ["item", "weight"],
        ["a", 5],
        ["b", 6],
        ["c", 7],
    ]


def test_a_merged_heading_under_titles_and_a_merged_amount_in_the_first_column(workspace, book):
    rows = [["Printed", date(2024, 1, 2)], [], [None, "item", "weight"], [None, None, "kg"]]
    rows += [[None, "a", 5], [None, "b", 6], [70, "c", 7]]
    rows, _ = added(workspace, book(rows, merging(("A3:A4", "Costs"), ("A5:A6", 2000))))
    assert rows == [["Costs", "item", "weight"], [2000, "a", 5], [None, "b", 6], [70, "c", 7]]


def test_a_typed_total_under_a_merged_label_is_set_aside(workspace, book):
    group = [[None, "tea", 1], [None, "rice", 2], [None, "Total", 3]]
    path = book([["region", "item", "units"], *group, *group], merging(("A2:A4", "North"), ("A5:A7", "South")))
    assert added(workspace, path)[0][1:] == [[each, *row[1:]] for each in ("North", "South") for row in group[:2]]


def test_merged_labels_fill_a_table_of_text(workspace, book):
    rows = [["team", "person"], *([None, name] for name in ("Ann", "Bo", "Cy", "Di"))]
    rows, _ = added(workspace, book(rows, merging(("A2:A3", "Red"), ("A4:A5", "Blue"))))
    assert [row[0] for row in rows] == ["team", "Red", "Red", "Blue", "Blue"]


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$"),
        ('_-* #,##0.00\\ "€"_-', "€"),
        ("_-* #,##0.00\\ _€_-", ""),
        ("[$£-809]#,##0;[Red]-#", "£"),
        ("[$$-C09]0", "AUD"),
        ("[$CHF]\\ 0", "CHF"),
        ('0\\ "zł"', "zł"),
        ('"R$" 0', "R$"),
        ("[$₸-43F] 0", "TENGE"),
        ("[$лв.-402] 0", "лв"),
        ("[Blue]0.0%", "%"),
        ('0"%"', ""),
        ("[$-409]d-mmm", ""),
        ('0 "kg"', ""),
        ("General", ""),
        ("0.00E+00", ""),
    ],
)
def test_the_unit_of_a_format(code, unit):
    assert unit_of(code) == unit


def test_formats_reach_the_catalogue_and_leave_the_values_exact(workspace, book):
    numbers = [[1.234, 0.07, 0.5], [-20, 1 / 3, 120], [0.00001, 1.5, 0.25]]
    rows = [[(a, "[$€-2] 0.00"), (b, "0%"), (c, "0%" if c < 1 else "0")] for a, b, c in numbers]
    rows, receipt = added(workspace, book([["a", "b", "c"], *rows]))
    assert rows[1:] == numbers
    assert not receipt.doubts
    formats = [(each.format.style, each.format.unit) for each in workspace.catalogues.current().tables[0].columns]
    assert formats == [("money", "€"), ("fraction", ""), ("number", "")]


def test_currencies_are_kept_apart(workspace, book):
    rows = [["invoice", "amount"], ["a", (100, '"$"0')], ["b", (200.5, "[$€-2] 0")], ["c", (300, "[$CHF] 0")]]
    assert added(workspace, book(rows))[0][1:] == [["a", 100, "$"], ["b", 200.5, "EUR"], ["c", 300, "CHF"]]


def test_errors_are_named_and_the_rest_are_numbers(workspace, book):
    rows = [["item", "cost", "fee"], ["a", ("=1/0", "#DIV/0!"), ("=Z1", "#REF!")], ["b", ("=NA()", "#N/A"), 1]]
    rows, receipt = added(workspace, book([*rows, ["c", 3, 2], ["d", 4, 3]]))
    assert rows == [["item", "cost", "fee"], ["a", None, None], ["b", None, 1], ["c", 3, 2], ["d", 4, 3]]
    assert receipt.notes[:3] == [
        "The error #DIV/0! stands in 1 cell of the sheet: B2.",
        "The error #REF! stands in 1 cell of the sheet: C2.",
        "The error #N/A stands in 1 cell of the sheet: B3.",
    ]


@pytest.mark.parametrize("stored", ["", 0])
def test_formulas_with_no_result_are_named_and_are_not_zero(workspace, book, stored):
    rows = [["n", "twice"], [1, 2], [2, ("=A3*2", stored)], [3, ("=A4*2", stored)], [4, 8]]
    rows, receipt = added(workspace, book(rows))
    assert [row[1] for row in rows[1:]] == [2, None, None, 8]
    assert "no result for 2 formulas: B3 and B4" in receipt.notes[0]


def test_results_of_zero_and_of_empty_text_are_results(workspace, book):
    path = book([["n", "less"], [1, ("=A2-1", 0)], [2, ("=A3-1", 1)], [3, ('=IF(A4>2,"",1)', "none")]])
    rows, receipt = added(workspace, rewritten(path, lambda xml: xml.replace("<v>none</v>", "<v></v>")))
    assert ([row[1] for row in rows[1:]], receipt.notes) == ([0, 1, None], [])


def test_a_sheet_of_nothing_but_formulas_with_no_result_says_so(workspace, book):
    with pytest.raises(BadInput, match="no result for 2 formulas"):
        added(workspace, book([["a", "b"], [("=1+1", ""), ("=2+2", "")]]))


def test_hidden_rows_and_columns_are_read_and_named(workspace, book):
    def hide(sheet):
        sheet.set_row(2, options={"hidden": True})
        sheet.set_row(30, options={"hidden": True})
        sheet.set_column("B:XFD", options={"hidden": True})

    rows, receipt = added(workspace, book(ITEMS, hide))
    assert rows == ITEMS
    assert "1 line (3)" in receipt.notes[0]
    assert "hides column B." in receipt.notes[1]


@pytest.mark.parametrize("cell", ["XFD1048576", "B900000", "GR5000", "XFD3"])
def test_a_far_cell_is_named_and_left_out(workspace, book, cell):
    rows, receipt = added(workspace, book(BUDGET, lambda sheet: sheet.write(cell, 5)))
    assert rows == ITEMS
    assert (receipt.lines_in, receipt.notes[0]) == (8, f"Lone cells far from the table are left out: {cell}.")


def test_far_rows_and_columns_keep_their_cells_and_their_lines(book, tmp_path):
    def far(sheet):
        sheet.write_column("XFD1", ["note", "late"])
        sheet.write_row("A20000", ["Fees", 9])

    (sheet,) = unpack(book(ITEMS, far), tmp_path, ReadOptions())
    lines = sheet.text.read_text().splitlines()
    assert (lines[1], lines[19999]) == ("Rent,1200,,late", "Fees,9,,")


def test_a_line_that_no_worksheet_has_is_refused(workspace, book):
    path = book(ITEMS, lambda sheet: sheet.write_row("A20000", ["Fees", 9]))
    with pytest.raises(BadInput, match="line 2,000,000,000"):
        added(workspace, rewritten(path, lambda xml: xml.replace("20000", "2000000000")))


def test_a_duration_of_less_than_a_day_is_no_time_of_day(workspace, book):
    formats = ["[h]:mm", "h:mm", "mm:ss"]
    rows = [["Monday", "Tuesday", "Friday"], *([(hours / 24, code) for code in formats] for hours in (8, 15.5, 9))]
    readings = added(workspace, book(rows))[1].readings
    assert [reading.type for reading in readings.values()] == ["duration", "time", "duration"]


def test_durations_and_times_are_written_in_hours(book, tmp_path):
    rows = [["took", "at"], [(104.5 / 24, "[h]:mm"), (0.375, "h:mm")], [(-90.5 / 86400, "[h]:mm:ss"), (0, "h:mm")]]
    (sheet,) = unpack(book(rows), tmp_path, ReadOptions())
    assert sheet.text.read_text().splitlines()[1:] == ["104:30:00,09:00:00", "-0:01:30.5,00:00:00"]
