"""Numbers, dates and charts that Excel and PowerPoint can work with."""

import io
import zipfile
from datetime import date, datetime

import pptx
import pytest
from python_calamine import CalamineWorkbook

from sample_pages import AWKWARD, DAY, FROZEN, MONEY, MONTH, SHARE, TEXT, chart, gallery, names, page_of, review
from stillroom.core.catalogue import Format
from stillroom.core.errors import BadInput
from stillroom.core.pages import Block, Grid
from stillroom.export.formats import WRITERS
from stillroom.export.native import native_of
from stillroom.export.number_formats import Column


def sheets_of(page, folder):
    WRITERS[".xlsx"](page, folder / "report.xlsx")
    book = CalamineWorkbook.from_path(folder / "report.xlsx")
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def charts_of(page, folder):
    WRITERS[".pptx"](page, folder / "report.pptx")
    slides = pptx.Presentation(folder / "report.pptx").slides
    return [shape.chart for slide in slides for shape in slide.shapes if shape.has_chart]


def has_a_formula(workbook):
    with zipfile.ZipFile(workbook) as file:
        sheets = [file.read(name) for name in file.namelist() if "worksheets/sheet" in name]
    return any(b"<f>" in sheet or b"<f " in sheet for sheet in sheets)


@pytest.mark.parametrize(
    "values, format, held",
    [
        ([336_983.493, 5200.5, 12.25], MONEY, (336_983.493, '"$"#,##0')),
        ([12.5, 3, 4], MONEY, (12.5, '"$"#,##0.00')),
        ([0.1234, 0.5], SHARE, (0.1234, "#,##0.0%")),
        ([12.34], Format(style="percent"), (12.34, '#,##0.0"%"')),
        ([0.025], Format(style="fraction", unit="points"), (2.5, '#,##0.0" points"')),
        ([7.30594e-05, 0.5, 12.25], TEXT, (7.30594e-05, "#,##0.0000000")),
        ([3], Format(unit='in"'), (3, '#,##0" in"\\"""')),
        ([90210], Format(style="plain"), (90210, "0")),
        (["2025-03-01"], MONTH, (date(2025, 3, 1), "mmm yyyy")),
        (["2025-03-04T10:30:00"], DAY, (datetime(2025, 3, 4, 10, 30), "d mmm yyyy hh:mm")),
        (["2025-04-01"], Format(style="plain", period="quarter"), ("Q2 2025", "")),
        (["2025-03-04"], TEXT, ("2025-03-04", "")),
    ],
)
def test_a_cell_holds_the_whole_value_with_a_format(values, format, held):
    assert Column(values, format).held(values[0]) == held


def test_a_workbook_has_the_page_and_then_a_sheet_for_each_table(tmp_path):
    sheets = sheets_of(review(), tmp_path)
    assert list(sheets) == ["Report", "Sales by month", "Top ten customers", "Sales by region", "Sources", "Chart data"]
    assert [336_983.493, 0.118, 434.63] in [[cell for cell in row if cell != ""] for row in sheets["Report"]]
    assert [date(2024, 1, 1), 40_000] in sheets["Sales by month"]
    assert sheets["Sales by region"][0][0] == "From the report for 2025 · Segment: Trade"
    assert ["North", "Chairs", 41_200.5, 0.121, 45_900.25, 0.134] in sheets["Sales by region"]
    assert b'formatCode="&quot;$&quot;#,##0"' in zipfile.ZipFile(tmp_path / "report.xlsx").read("xl/styles.xml")


def test_any_title_gives_a_sheet_of_its_own_with_its_warning(tmp_path):
    titles = ["report", "History", "'a/b:[c]?*\\'", "", "x" * 50, "X" * 51, "😀" * 30, "Chart data"]
    grid = Grid([["n"]], [[1]], [TEXT])
    blocks = [Block(title, grids=[grid], charts=[chart("bar", [["a", 1]])], warning=FROZEN) for title in titles]
    sheets = sheets_of(page_of(*blocks), tmp_path)
    assert list(sheets.values())[1:-1] == [[[FROZEN], [""], ["n"], [1]]] * len(titles)
    assert "History" not in sheets and all(len(name.encode("utf-16-le")) <= 62 for name in sheets)


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("stillroom.export.workbook_sheets.SHEET_ROWS", 3)
    with pytest.raises(BadInput, match="“Long” needs more"):
        sheets_of(page_of(Block("Long", grids=[Grid([["n"]], [[1]] * 3, [TEXT])])), tmp_path)


def test_no_label_becomes_a_formula_in_a_workbook_or_behind_a_slide(tmp_path):
    page = page_of(names(AWKWARD))
    assert [row[0] for row in sheets_of(page, tmp_path)["Chart data"][2:]] == AWKWARD
    assert not has_a_formula(tmp_path / "report.xlsx")
    (bars,) = charts_of(page, tmp_path)
    assert list(bars.plots[0].categories) == AWKWARD
    assert not has_a_formula(io.BytesIO(bars.part.chart_workbook.xlsx_part.blob))


def test_slides_have_their_own_charts_with_losses_and_gaps_marked(tmp_path):
    bars, stacked, combo, *_ = charts_of(gallery(), tmp_path)
    (profit,) = bars.series
    assert list(bars.plots[0].categories) == ["Bath", "York", "12 more, left out", "Hull", "Ely"]
    assert profit.values == (5200, 3100, None, -9400, 2500)
    assert str(profit.points[3].format.fill.fore_color.rgb) == "C2412F"
    assert [series.name for series in stacked.series] == ["Trade", "Retail"]
    assert [type(plot).__name__ for plot in combo.plots] == ["BarPlot", "LinePlot"]


def test_bars_of_nearly_one_length_still_start_at_zero(tmp_path):
    gains, losses = (chart("bar", [["a", 101 * sign], ["b", 100 * sign]]) for sign in (1, -1))
    drawn = charts_of(page_of(Block("Profit", charts=[gains, losses])), tmp_path)
    assert drawn[0].value_axis.minimum_scale == drawn[1].value_axis.maximum_scale == 0


def test_a_waterfall_floats_each_step_even_across_zero():
    native = native_of(chart("waterfall", [["a", 5], ["b", 3], ["c", -10], ["d", -1]]))
    assert [series.values for series in native.series] == [[0, 5, 0, -2, 0], [5, 3, 8, 0, 0], [0, 0, -2, -1, -3]]


def test_two_bars_with_one_name_and_an_empty_bin_keep_their_places():
    assert native_of(chart("bar", [["Lee", 5], ["Lee", 3]])).series[0].values == [5, 3]
    assert native_of(chart("histogram", [[5, 1], [15, 2], [35, 3]])).series[0].values == [1, 2, None, 3]
