import docx
import lxml.html
import openpyxl
import pypdfium2
import pytest

from stillroom.core.apa import grid_of
from stillroom.core.statistics import Findings, ResultTable
from stillroom.export.apa import for_the_clipboard, page_of
from stillroom.export.formats import WRITERS

TABLE = ResultTable(
    title="Slopes of <b>stress</b>",
    columns=["Predictor", "B", "Lower", "Upper", "p"],
    kinds=["text", "number", "number", "number", "p"],
    spanners=["", "", "95% CI", "95% CI", ""],
    rows=[["=1+1", -0.23281, -0.4, -0.1, 1e-9], ["<i>p</i>", 3.6467, None, 5.25, 0.0432]],
    note="N = 106.",
)
TEXTS = [["=1+1", "-0.23", "-0.40", "-0.10", "< .001"], ["<i>p</i>", "3.65", "", "5.25", ".043"]]


@pytest.fixture
def saved(tmp_path):
    def saving(suffix, table=TABLE):
        findings = Findings(text="It falls.", used=106, left_out=0, headline=table, tables=[table])
        path = tmp_path / f"table{suffix}"
        WRITERS[suffix](page_of("Regression", findings, ""), path)
        return path

    return saving


def test_text_for_the_clipboard_holds_no_formula():
    _, text = for_the_clipboard([grid_of(TABLE)])
    assert text.splitlines()[2:] == [
        "Predictor\tB\tLower\tUpper\tp",
        "'=1+1\t-0.23\t-0.40\t-0.10\t< .001",
        "<i>p</i>\t3.65\t\t5.25\t.043",
        "Note. N = 106.",
    ]


def test_html_for_the_clipboard_and_as_a_page(saved):
    copied, _ = for_the_clipboard([grid_of(TABLE)])
    for html in (copied, saved(".html").read_text("utf-8")):
        page = lxml.html.fromstring(html)
        assert [[cell.text_content() for cell in row] for row in page.xpath("//tbody/tr")] == TEXTS
        assert [each.text for each in page.xpath("//i")] == [TABLE.title, "B", "p", "Note.", "N"]
        assert page.xpath("//th[@colspan=2]")[-1].text_content() == "95% CI"


def test_word_has_rules_across_alone(saved):
    document = docx.Document(saved(".docx"))
    (table,) = document.tables
    assert [[cell.text for cell in row.cells] for row in table.rows[2:]] == TEXTS
    sides = [{each.tag.split("}")[1] for each in row._tr.xpath(".//w:tcBorders/*")} for row in table.rows]
    assert sides == [{"top", "bottom"}, {"bottom"}, set(), {"bottom"}] and not table._tbl.xpath(".//w:tblBorders")
    assert [cell.text for cell in table.rows[1].cells if cell.paragraphs[0].runs[0].italic] == ["B", "p"]
    assert {"Table 1", TABLE.title, "Note. N = 106."} <= {paragraph.text for paragraph in document.paragraphs}


def test_excel_holds_unrounded_numbers_and_no_formula(saved):
    rows = list(openpyxl.load_workbook(saved(".xlsx")).worksheets[1].iter_rows())
    label, slope, _, _, p = next(row for row in rows if row[0].value == "=1+1")
    assert (label.data_type, slope.value, slope.number_format) == ("s", -0.23281, "0.00")
    assert (p.value, p.number_format, rows[-2][4].number_format) == (1e-9, '"< .001"', ".000")
    assert (rows[-2][0].border.bottom.style, rows[-1][0].value) == ("thin", "Note. N = 106.")


def test_a_pdf_parts_a_wide_table(saved):
    columns = [f"Column {number}" for number in range(40)]
    wide = ResultTable(title="Wide", columns=columns, kinds=["p"] * 40, rows=[[0.0432] * 40], labels=0)
    text = "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(saved(".pdf", wide)))
    assert text.count(".043") == 40 and "Part 2" in text
