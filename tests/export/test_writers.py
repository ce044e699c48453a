"""What every format holds of a page, read back from the file."""

import re
import zipfile

import docx
import lxml.html
import pptx
import pypdfium2
import pytest
from python_calamine import CalamineWorkbook

from sample_pages import AWKWARD, FROZEN, MONEY, SCRIPTS, TEXT, chart, gallery, ledger, names, page_of, review
from stillroom.core.errors import BadInput
from stillroom.core.pages import Block, Grid, Headline
from stillroom.export.formats import KINDS, WRITERS

every_format = pytest.mark.parametrize("suffix", WRITERS)


def saved(page, folder, suffix):
    path = folder / f"report{suffix}"
    WRITERS[suffix](page, path)
    return path


def texts_in(path):
    """One for each page, slide or sheet."""
    match path.suffix:
        case ".pdf":
            return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path.read_bytes())]
        case ".html":
            return [" ".join(lxml.html.fromstring(path.read_text("utf-8")).itertext())]
        case ".docx":
            return [" ".join(each.text or "" for each in docx.Document(path).element.iter("{*}t"))]
        case ".pptx":
            slides = pptx.Presentation(path).slides
            return [" ".join(each.text or "" for each in slide.element.iter("{*}t")) for slide in slides]
    book = CalamineWorkbook.from_path(path)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names)
    return [" ".join(str(cell).removesuffix(".0") for row in rows for cell in row if cell != "") for rows in sheets]


def text_in(path):
    return " ".join(" ".join(texts_in(path)).split())


def test_each_kind_but_the_notebook_has_a_writer():
    assert set(KINDS.values()) - set(WRITERS) == {".ipynb"}


@every_format
def test_a_review_has_its_comparisons_warning_scope_and_sources(tmp_path, suffix):
    text = text_in(saved(review(), tmp_path, suffix))
    said = ["Segment: Trade", "+12.4% on 2024 ($299,807)", FROZEN, "North total", "Sources", "orders.csv", "Method"]
    places = [text.index(words) for words in said]
    assert places == sorted(places)
    if suffix != ".xlsx":
        assert "$336,983" in text and "-5.2%" in text and ".493" not in text


@every_format
@pytest.mark.parametrize("rows, columns", [(130, 1), (25, 30)])
def test_a_table_is_whole_and_each_figure_follows_its_label(tmp_path, suffix, rows, columns):
    page = page_of(Block("Ledger", 4, grids=[ledger(rows, columns)]), Block("Beside", 8, text="A neighbour."))
    text = text_in(saved(page, tmp_path, suffix))
    found = [
        (int(town), int(figure))
        for town, figures in re.findall(r"Town(\d{5})((?: \d{4,})+)", text)
        for figure in figures.split()
    ]
    assert sorted(found) == [(row, row * 1000 + column) for row in range(1, rows + 1) for column in range(columns)]
    assert "A neighbour." in text


@pytest.mark.parametrize("suffix", [".pdf", ".pptx"])
def test_each_page_of_a_long_table_has_its_headings_and_warning(tmp_path, suffix):
    page = page_of(Block("Ledger", grids=[ledger(130)], warning=FROZEN))
    pages = [text for text in texts_in(saved(page, tmp_path, suffix)) if "Town00" in text]
    assert len(pages) > 2
    assert all("Town Week000" in text and FROZEN in text for text in pages)
    assert all("Ledger (continued)" in text for text in pages[1:])


@pytest.mark.parametrize("suffix", [".pdf", ".pptx", ".docx"])
def test_the_parts_of_a_wide_table_with_no_labels_number_their_rows(tmp_path, suffix):
    text = text_in(saved(page_of(Block("List", grids=[ledger(3, 30, labels=0)])), tmp_path, suffix))
    assert text.count("Row ") == text.count("Part ") > 1


@every_format
def test_a_cell_that_is_longer_than_a_page_is_whole(tmp_path, suffix):
    words = [f"w{number}x" for number in range(2500)]
    grid = Grid([["Remark", "Code"]], [[" ".join(words), "Z" * 700]], [TEXT, TEXT])
    text = text_in(saved(page_of(Block("Remarks", grids=[grid])), tmp_path, suffix))
    assert re.findall(r"w\d+x", text) == words
    assert text.count("Z") == 700


@every_format
def test_text_stays_text(tmp_path, suffix):
    path = saved(page_of(names(AWKWARD + SCRIPTS)), tmp_path, suffix)
    text = text_in(path)
    for number, name in enumerate(AWKWARD + SCRIPTS, 10):
        assert f"{name} {number}" in text
    if suffix == ".html":
        assert "<b>" not in path.read_text("utf-8")


@every_format
def test_control_characters_and_odd_values_spoil_no_file(tmp_path, suffix):
    odd = "a\x00b\x1b\ud800\uffffc\r\nd"
    values = [odd, float("nan"), float("inf"), 10**20, True, None, [1, 2], "0001-01-01"]
    grid = Grid([[odd, ""]], [[value, value] for value in values], [TEXT, MONEY], 1, note=odd)
    bars = chart("bar", [["x", 1.0], ["y", float("nan")]]).model_copy(update={"y": odd, "title": odd})
    block = Block(odd, 2, Headline(None, MONEY, odd), odd, [odd], [bars, chart("line", [])], [grid], odd, [odd])
    page = page_of(block, Block(""), Block("Empty", grids=[Grid([["None"]], [], [TEXT]), Grid([[]], [], [])]))
    page.title = page.scope = odd
    text = text_in(saved(page, tmp_path, suffix))
    assert "abc d" in text and "nan" not in text


@every_format
def test_each_kind_of_chart_is_written(tmp_path, suffix):
    path = saved(gallery(), tmp_path, suffix)
    assert "It shows the first 2 and the last 2" in text_in(path)
    if suffix in (".pptx", ".xlsx"):
        parts = zipfile.ZipFile(path).namelist()
        assert sum(bool(re.search(r"charts/chart\d+\.xml$", name)) for name in parts) == 8
        assert sum(name.endswith(".png") for name in parts) == 4


@every_format
def test_past_its_limit_a_format_refuses_and_names_the_table(tmp_path, suffix):
    most = WRITERS[suffix].most_cells
    grid = Grid([["n"] * 100], [[1] * 100] * (most // 100 + 1), [TEXT] * 100)
    with pytest.raises(BadInput, match=f"limit for .* is {most:,}.*“Everything”"):
        saved(page_of(Block("Small", grids=[ledger(2)]), Block("Everything", grids=[grid])), tmp_path, suffix)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".pptx", ".docx", ".xlsx"])
def test_a_loss_has_its_own_colour(tmp_path, suffix):
    def has_the_colour(value):
        grid = Grid([["Profit"]], [[value]], [MONEY])
        with zipfile.ZipFile(saved(page_of(Block("Profit", grids=[grid])), tmp_path, suffix)) as file:
            return any(b"C2412F" in file.read(name) for name in file.namelist())

    assert has_the_colour(-5) and not has_the_colour(5)


def test_word_repeats_headings_and_keeps_long_tables_out_of_its_columns(tmp_path):
    short, long = (Block("Ledger", 4, grids=[ledger(rows)]) for rows in (3, 90))
    beside, alone = docx.Document(saved(page_of(short, short, long), tmp_path, ".docx")).tables
    assert [len(cell.tables) for cell in beside.rows[0].cells] == [1, 1]
    assert len(alone.rows) == 91
    assert alone.rows[0]._tr.find(".//{*}tblHeader") is not None
