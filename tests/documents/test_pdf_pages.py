"""What is read from a PDF's pages: paragraphs, columns, tables, marks and forms."""

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, Table

from stillroom.documents.sheets import Pdf
from stillroom.documents.tabular import tables_in

STYLE = getSampleStyleSheet()["Normal"]
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
PROSE = "The ferry leaves the north quay at dawn and calls at each of the islands before it turns for home. "


class Sheet(Canvas):
    def lines(self, *texts, x=60, y=760, font="Helvetica", size=10, step=12):
        self.setFont(font, size)
        for number, text in enumerate(texts):
            self.drawString(x, y - step * number, text)

    def put(self, part, x=60, y=760, width=470):
        self.setFont("Helvetica", 10)
        part = Paragraph(part, STYLE) if isinstance(part, str) else part
        part.drawOn(self, x, y - part.wrapOn(self, width, 700)[1])

    def table(self, rows, widths, *style, y=700):
        """Cells of words wrap, and figures stand at the right."""
        cells = [[Paragraph(cell, STYLE) if len(cell) > 22 else cell for cell in row] for row in rows]
        self.put(Table(cells, widths, style=[("VALIGN", (0, 0), (-1, -1), "TOP"), *style]), y=y)

    def file(self):
        self.save()
        return Pdf(self.path)

    def read(self):
        return self.file().pages(lambda share: None)


@pytest.fixture
def sheet(tmp_path):
    made = Sheet(str(tmp_path / "a.pdf"))
    made.path = tmp_path / "a.pdf"
    return made


def lines_of(sheet):
    return sheet.read()[0].text.split("\n")


def test_a_list_with_no_bullets_keeps_its_lines(sheet):
    items = ["Repairs to the harbour wall and steps", "Dredging of the channel and the basin", "New lamps on the pier"]
    sheet.put(PROSE * 3)
    sheet.lines(*items, y=690)
    assert lines_of(sheet) == [(PROSE * 3).strip(), *items]


def test_a_sentence_is_whole_though_a_footnote_and_a_columns_end_cut_it(sheet):
    sheet.put(PROSE * 4 + "Tickets that were bought on board", width=220)
    sheet.lines("Timetables change in winter.", y=620, size=7)
    sheet.put("cost more than the others. " + PROSE * 5, x=310, width=220)
    text, footnote = lines_of(sheet)
    assert "bought on board cost more than the others." in text
    assert footnote == "Timetables change in winter."


def test_columns_that_are_written_across_the_page_are_read_down(sheet):
    lines = ["the ferry leaves the north quay", "at dawn and calls at each one", "of the islands before it turns"] * 3
    names = ("one", "two", "six", "ten")
    for number, line in enumerate(lines):
        for place, name in enumerate(names):
            sheet.lines(f"{line} {name}", x=30 + 140 * place, y=760 - 9 * number, size=7)
    (page,) = sheet.read()
    assert page.text.split() == " ".join(f"{line} {name}" for name in names for line in lines).split()


def test_double_spaced_lines_are_one_paragraph(sheet):
    lines = ["The tenant shall pay the rent on the first day of"] + ["each month to the agent who is named by the"] * 3
    sheet.lines(*lines, "Harbour Trust.", step=24)
    assert lines_of(sheet) == [" ".join([*lines, "Harbour Trust."])]


def test_columns_of_short_lines_are_no_table(sheet):
    left, right = (
        [f"{name} {letter}" if letter != "-" else "" for letter in order]
        for name, order in (("Pilot", "AB-CD-EF-GH-IJ-KL-MN"), ("Clerk", "ABC-DEF-GHI-JKL-MNOP"))
    )
    sheet.lines(*left)
    sheet.lines(*right, x=300)
    assert lines_of(sheet) == [line for line in left + right if line]


@pytest.mark.parametrize("style", [[], [GRID]], ids=["unruled", "ruled"])
def test_sentences_that_wrap_in_two_columns_stay_in_their_cells(sheet, style):
    rows = [["Risk", "Response"]] + [
        [
            f"The {thing} may fail during the busiest weeks of the summer season",
            f"A spare {thing} is kept. {PROSE}"[:-1],
        ]
        for thing in ("engine", "ramp", "radio", "pump")
    ]
    sheet.table(rows, [170, 220], *style)
    assert sheet.read()[0].tables == [rows]


def test_a_label_at_the_middle_of_its_rows_belongs_to_each(sheet):
    rows = [["Route", "Class", "Fare"], ["North", "Adult", "12"], ["", "Child", "6"], ["", "Dog", "2"]]
    rows += [["South", "Adult", "15"], ["", "Child", "8"]]
    spans = [("SPAN", (0, 1), (0, 3)), ("SPAN", (0, 4), (0, 5)), ("VALIGN", (0, 0), (0, -1), "MIDDLE")]
    sheet.table(rows, [90] * 3, *spans)
    assert [row[0] for row in sheet.read()[0].tables[0]] == ["Route", "North", "North", "North", "South", "South"]


def test_a_heading_over_a_group_of_columns_names_each(sheet):
    rows = [["", "Ferry", "", "", "Tug", "", ""], ["Port", *["Low", "Mean", "High"] * 2], ["Oban", *"123456"]]
    spans = [("SPAN", (1, 0), (3, 0)), ("SPAN", (4, 0), (6, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    sheet.table([*rows, ["Mull", *"234567"]], [60] * 7, *spans)
    names = tables_in(sheet.read())[0].grid[0]
    assert names == ["Port", "Ferry Low", "Ferry Mean", "Ferry High", "Tug Low", "Tug Mean", "Tug High"]


@pytest.mark.parametrize("corner", [(0, 3), (1, 2)], ids=["around the last rows", "around the figures"])
def test_rules_around_part_of_a_statement_do_not_cut_it(sheet, corner):
    rows = [["", "2024", "2023"], ["", "£000", "£000"], ["Fares", "1,200", "900"], ["Fuel", "(300)", "(250)"]]
    rows += [["Net income", "900", "650"]]
    sheet.table(rows, [200, 70, 70], ("ALIGN", (1, 0), (-1, -1), "RIGHT"), ("GRID", corner, (-1, -1), 0.5, "black"))
    assert [found.grid for found in tables_in(sheet.read())] == [[["Item", "2024 £000", "2023 £000"], *rows[2:]]]


def test_a_table_runs_over_pages_under_its_header_and_a_summary_is_another(sheet):
    rows = [[f"Depot {number}", str(100 + number), str(200 + number)] for number in range(8)]
    summary = [["Boats", "Crew"], ["Ferry", "9"], ["Tug", "4"]]
    sheet.table([["Depot", "Staff", "Vans"], *rows[:4]], [100] * 3, GRID, y=200)
    sheet.showPage()
    sheet.table(rows[4:], [100] * 3, GRID, y=720)
    sheet.table(summary, [100] * 2, GRID, y=630)
    pages = sheet.read()
    assert pages[1].text.startswith("Depot | Staff | Vans\nDepot 4 | 104 | 204")
    assert [found.grid for found in tables_in(pages)] == [[["Depot", "Staff", "Vans"], *rows], summary]


def test_dots_lead_from_a_label_to_its_figure(sheet):
    sheet.lines("Mooring" + "." * 60 + "120", "Storage" + "." * 61 + "450")
    assert sheet.read()[0].tables == [[["Mooring", "120"], ["Storage", "450"]]]


def test_raised_marks_do_not_run_into_figures_and_the_quote_is_found(sheet):
    sheet.put("Sales were 455<super>1</super> and the tank holds 10<super>6</super> litres<super>a</super> in all.")
    file = sheet.file()
    (page,) = file.pages(lambda share: None)
    assert page.text == "Sales were 455 ¹ and the tank holds 10⁶ litres (a) in all."
    assert len(file.boxes(0, page.text)) >= 11


def test_struck_words_go_and_underlined_or_shadowed_ones_stand_once(sheet):
    sheet.put("The deposit is <strike>500 pounds</strike> <u>750 pounds</u> a year.")
    sheet.lines("Fees due", y=600)
    sheet.lines("Fees due", x=60.6, y=599.4)
    assert lines_of(sheet) == ["The deposit is 750 pounds a year.", "Fees due"]


def test_a_forms_fields_stand_beside_their_labels(sheet):
    sheet.lines("Destination:", "Receipts:", step=30)
    sheet.acroForm.textfield(name="to", value="Bergen", x=150, y=754, width=150, height=18)
    sheet.acroForm.checkbox(name="has", checked=True, x=150, y=726, size=14)
    assert lines_of(sheet) == ["Destination: Bergen", "Receipts: ☒"]


def test_a_scan_with_a_typed_footer_is_read(sheet):
    picture = Image.new("RGB", (1190, 600), "white")
    ImageDraw.Draw(picture).text((80, 100), "Lift inspection\n\nLoad 630 kg", "black", ImageFont.load_default(44))
    sheet.drawImage(ImageReader(picture), 0, 400, 595, 300)
    sheet.lines("Scanned by the office", y=40)
    (page,) = sheet.read()
    assert (page.scanned, page.text.split()[-7:]) == (True, ["Load", "630", "kg", "Scanned", "by", "the", "office"])


@pytest.mark.parametrize(("pixels", "is_read"), [(800, False), (1200, True)])
def test_among_typed_text_only_a_picture_as_fine_as_a_scan_is_read(sheet, pixels, is_read):
    picture = Image.new("RGB", (pixels, pixels // 2), "white")
    ImageDraw.Draw(picture).text((80, 100), "Lift inspection\n\nLoad 630 kg", "black", ImageFont.load_default(44))
    sheet.drawImage(ImageReader(picture), 0, 100, 595, 300)
    sheet.put(PROSE * 3, y=750)
    (page,) = sheet.read()
    assert (page.scanned, "630" in page.text) == (is_read, is_read)


def test_headers_that_name_chapters_go_and_a_heading_in_italics_counts(sheet):
    for number, chapter in enumerate(["Boats", "Boats", "Crew", "Crew", "Fares", "Ports", "Tides"], 1):
        sheet.lines(chapter, y=800)
        sheet.lines(str(number), x=520, y=800)
        sheet.lines(f"{number}.1 Daily work", y=700, font="Helvetica-Oblique")
        sheet.put(PROSE * 2, y=690)
        sheet.showPage()
    last = sheet.read()[-1]
    assert (last.text, last.headings) == (f"7.1 Daily work\n{PROSE * 2}".strip(), ["7.1 Daily work"])


def test_a_listing_of_code_is_no_table(sheet):
    sheet.lines("int      count;", "float    speed;", font="Courier")
    assert lines_of(sheet) == ["int count;", "float speed;"]


def test_a_list_of_contents_holds_no_figures(sheet):
    entries = {"Notice period": 2, "Overtime": 4, "Annual leave": 4, "Pensions": 11}
    sheet.lines(*(f"{title} {'.' * 60} {page}" for title, page in entries.items()))
    (page,) = sheet.read()
    assert (page.tables, page.text.split("\n")[0]) == ([], "Notice period … 2")
