"""Where things stand in a PDF, and its text in other scripts."""

import pypdfium2
import pytest

from sample_pages import ARABIC, SCRIPTS, chart, ledger, page_of, review
from stillroom.core.pages import Block
from stillroom.export.formats import WRITERS
from stillroom.export.pdf import NO_FONT
from stillroom.export.shaping import shaped, width_of
from stillroom.export.wrapping import wrapped


def pages_of(page, folder):
    WRITERS[".pdf"](page, folder / "report.pdf")
    return [each.get_textpage() for each in pypdfium2.PdfDocument((folder / "report.pdf").read_bytes())]


def corner_of(words, text_page):
    index, _ = text_page.search(words, match_case=True).get_next()
    return text_page.get_charbox(index)[:2]


def test_a_review_fits_one_page_with_its_tiles_side_by_side(tmp_path):
    (page,) = pages_of(review(), tmp_path)
    lefts, heights = zip(*(corner_of(figure, page) for figure in ("$336,983", "11.8%", "$434.63")), strict=True)
    assert lefts[0] + 150 < lefts[1] < lefts[2] - 150
    assert max(heights) - min(heights) < 4
    assert corner_of("Top ten", page)[1] == pytest.approx(corner_of("Sales by region", page)[1], abs=1)


def test_a_table_that_nearly_fits_its_tile_stays_beside_its_neighbour(tmp_path):
    (page,) = pages_of(page_of(Block("Left", 6, text="Words"), Block("Right", 6, grids=[ledger(3, 4)])), tmp_path)
    assert corner_of("Left", page)[1] == pytest.approx(corner_of("Right", page)[1], abs=1)
    assert 500 < corner_of("Week003", page)[0] < 525


def test_charts_give_way_so_that_a_review_in_one_column_fits_and_its_sources_follow(tmp_path):
    page = review()
    for block in page.blocks[3:]:
        block.width = 12
    first, second = (each.get_text_range() for each in pages_of(page, tmp_path))
    assert all(f"Customer {name}" in first for name in "ABCDEFGHIJ") and "$89,640" in first
    assert second.startswith("Sources")


def test_chart_labels_in_other_scripts_are_text_with_a_glyph_for_each_letter(tmp_path):
    labels = [*SCRIPTS, ARABIC, "السلام"]
    (page,) = pages_of(page_of(Block("Courses", charts=[chart("bar", [[name, 5] for name in labels])])), tmp_path)
    text = page.get_text_range()
    assert [name for name in labels if name not in text] == []
    assert NO_FONT not in text


def test_a_script_with_no_font_is_said_to_have_none(tmp_path):
    (page,) = pages_of(page_of(Block("ሰላም")), tmp_path)
    assert NO_FONT in page.get_text_range() and "ሰላም" in page.get_text_range()


def test_letters_take_their_shapes_and_their_order():
    def glyphs(text):
        return [glyph.number for cluster in shaped(text) for glyph in cluster.glyphs]

    assert glyphs("कि")[-1] == glyphs("क")[0]  # The vowel is written before its consonant.
    assert len(glyphs("क्ष")) == 1
    assert glyphs("بب")[0] != glyphs("ب")[0]
    assert "".join(cluster.text for cluster in shaped("a ابج 12.5 د b")) == "a د 12.5 جبا b"
    assert glyphs("2x4")[1] == glyphs("x")[0]


@pytest.mark.parametrize(
    "text", ["one two three " * 9, "ภาษาไทยน้ำ" * 9, "日本語のクラス。" * 9, "हिन्दी" * 20, "a\n\n b"]
)
def test_wrapping_loses_nothing_and_parts_no_letter_from_its_mark(text):
    lines = wrapped(text, 8)
    assert "".join(lines) == text and len(lines) > 2
    assert all(width_of(line.rstrip()) < 8.2 and line[0] not in "้ำา。िी्" for line in lines)
