"""What is read from Word files and web pages, and a table's shape as a dataset."""

import docx

from stillroom.core.documents import Page
from stillroom.documents.grids.as_data import options_for
from stillroom.documents.markup import read_docx, read_html
from stillroom.documents.tabular import tables_in


def data_of(grid):
    return tables_in([Page(tables=[grid])])[0].grid


def test_word_text_is_read_as_it_is_seen(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The fee is ")
    paragraph.add_run("500 ").font.strike = True
    paragraph.add_run("455").font.hidden = False
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" in the draft").font.hidden = True
    document.add_paragraph("Keys", "List Bullet")
    document.save(tmp_path / "a.docx")
    assert read_docx(tmp_path / "a.docx")[0].text == "The fee is 455 ¹\n• Keys"


def test_a_word_cell_that_is_merged_down_stands_in_each_row(tmp_path):
    rows = [["Country", "Grade", "Hotel"], ["Peru", "Junior", "90"], ["", "Senior", "120"]]
    document = docx.Document()
    table = document.add_table(3, 3)
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(tmp_path / "a.docx")
    assert read_docx(tmp_path / "a.docx")[0].tables[0][2] == ["Peru", "Senior", "120"]


def test_a_web_pages_spans_strokes_and_powers():
    (page,) = read_html(
        "<p>It costs <s>15</s> 22 for 3 m<sup>2</sup>.</p><table>"
        "<tr><th rowspan=2>Port<th colspan=2>Fare<tr><th>Adult<th>Child<tr><td>Oban<td>12<td>6</table>"
    )
    assert page.text.startswith("It costs 22 for 3 m².")
    assert page.tables == [[["Port", "Fare", "Fare"], ["Port", "Adult", "Child"], ["Oban", "12", "6"]]]


def test_a_statement_as_data_has_bare_figures_and_keeps_its_totals():
    data = data_of(
        [
            ["", "Year ended", "Year ended"],
            ["", "2024", "2023"],
            ["Fares", "$455 ¹", "$—"],
            ["Total income", "455 (a)", "(20)"],
            ["Margin", "12.5%", "(3)%"],
        ]
    )
    assert data == [
        ["Item", "2024", "2023"],
        ["Fares", "$455", "—"],
        ["Total income", "455", "(20)"],
        ["Margin (%)", "12.5", "(3)"],
    ]
    assert options_for(data).keep_all


def test_a_lists_total_may_be_set_aside_and_a_row_of_figures_is_no_header():
    rows = [["Oban", "12"], ["Mull", "30"], ["Total", "42"]]
    assert data_of(rows) == [["Item", "Column 2"], *rows]
    assert not options_for(data_of(rows)).keep_all


def test_numbers_may_name_the_columns():
    data = data_of([["", "5", "10"], ["Junior", "14", "17"], ["Senior", "18", "22"]])
    assert data[0] == ["Item", "5", "10"]
