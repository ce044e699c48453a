"""What in a sheet is a row, and what is a sum, a note or another table."""

import pytest
import xlsxwriter

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.data.freshness import Freshness
from stillroom.data.successors import successor_of
from stillroom.tables.reading.long_rows import MOST_ROW_BYTES
from stillroom.tables.records import ReadOptions


def lines(text):
    """Lines are written here with a slash between them."""
    return text.replace(" / ", "\n").replace("~", "") + "\n"


@pytest.fixture
def tables(workspace, write):
    def added(content):
        datasets = workspace.imports.add([write(content, "book.csv")])
        found = {dataset.name: rows_of(workspace, dataset) for dataset in datasets}
        for dataset in datasets:
            again = workspace.imports.reread(dataset, workspace.imports.source(dataset).receipt.options)
            assert rows_of(workspace, workspace.imports.accept(again)) == found[dataset.name]
        return found

    return added


REPORTS = {
    "groups of one and two": "dept,item,n / K,a,120 / K,b,80 / K Total,,200 / O,c,60 / O Total,,60 / Grand Total,,260",
    "bare label": "dept,item,n / K,a,120 / K,b,80 / Total,,200 / O,c,60 / Total,,60",
    "label under the item": "dept,item,n / K,a,120 / K,b,80 / K,Total,200 / O,c,60 / O,Total,60",
    "label first": "dept,item,n / K,a,120 / K,b,80 / Total for K,,200 / O,c,60 / Total for O,,60",
    "two columns": "item,n / a,120 / b,80 / Total kitchen,200 / c,60 / Total office,60 / Total,260",
    "above": "dept,item,n / Grand Total,,260 / K Total,,200 / K,a,120 / K,b,80 / O Total,,60 / O,c,60",
    "above, total below": "dept,item,n / Total K,,200 / K,a,120 / K,b,80 / Total O,,60 / O,c,60 / Total,,260",
    "above, with a gap": "dept,item,n / K Total,,200 / K,a,120 / K,b,80 / ~ / O Total,,60 / O,c,60",
    "total on top": "item,n / Total,260 / a,120 / b,80 / c,60",
    "nested": "r,dept,item,n / N,K,a,120 / N,K Total,,120 / N,G,b,80 / N,G Total,,80 / N Total,,,200 / "
    "S,K,c,60 / S,K Total,,60 / S Total,,,60 / Grand Total,,,260",
    "german": "Abt;Teil;Betrag / K;a;120,00 € / K;b;80,00 € / K Ergebnis;;200,00 € / O;c;60,00 € / "
    "O Ergebnis;;60,00 € / Gesamtergebnis;;260,00 €",
    "french": "rayon;article;n / K;a;120 / K;b;80 / Sous-total;;200 / O;c;60 / Sous-total;;60 / Total général;;260",
    "russian": "отдел;товар;n / К;а;120 / К;б;80 / Итого;;200 / О;в;60 / Итого;;60 / Всего;;260",
    "out of date": "dept,item,n / K,a,120 / K,b,80 / K Total,,190 / O,c,60 / O Total,,60",
    "under dates": "day,n / 2024-01-30,120 / 2024-01-31,80 / January total,200 / 2024-02-13,60 / February total,60",
    "with gaps": "dept,item,n / K,a,120 / K,b,80 / Subtotal,,200 / ~ / O,c,60 / Subtotal,,60 / ~ / TOTAL,,260",
    "far to the right": ",,,dept,item,n / ,,,K,a,120 / ,,,K,b,80 / ,,,K Total,,200 / ,,,O,c,60 / ,,,O Total,,60",
    "no label": "dept,item,n / K,a,120 / K,b,80 / ,,200 / O,c,35 / O,d,25 / ,,60 / ,,260",
    "the group's name, above": "dept,item,n / K,,200 / K,a,120 / K,b,80 / O,,60 / O,c,35 / O,d,25",
    "no label at the foot": "item,n / a,120 / b,80 / c,60 / ,260",
    "pivot": "Row Labels,Sum of n / K,200 / a,120 / b,80 / O,60 / c,60 / Grand Total,260",
    "statistics": "item,n / a,120 / b,80 / c,60 / Total,260 / Average,86.67 / Max,120",
    "averages": "dept,item,n / K,a,120 / K,b,80 / K Average,,100 / O,c,60 / O Average,,60 / Grand Average,,86.7",
    "margins": "dept,item,n / K,a,120 / K,b,80 / K,All,200 / O,c,60 / O,All,60 / All,All,260",
    "an invoice": "item,n / a,120 / b,80 / c,60 / ~ / Total,260 / VAT,52 / Total due,312",
    "one of two out of date": "item,n / a,120 / Subtotal,120 / b,80 / Subtotal,85 / c,60 / Subtotal,60",
    "a product called Total": "dept,item,n / K,a,120 / K,Total Care,80 / K Total,,200 / O,c,60 / O Total,,60",
}


@pytest.mark.parametrize("kind", REPORTS)
def test_sums_are_not_rows(tables, kind):
    (table,) = tables(lines(REPORTS[kind])).values()
    assert [row[-1] for row in table[1:]] in ([120, 80, 60], [120, 80, 35, 25])


ALL_ROWS = {
    "a firm": "firm,land,n / Shell,UK,5 / Total,FR,5 / BP,UK,7 / Total Energies,FR,9 / Eni,IT,3",
    "a firm last": "firm,n / Total,4 / Shell,5 / BP,7 / Total,6",
    "a firm with a gap": "firm,land,n / Shell,UK,5 / BP,UK,7 / Total,,9 / Eni,IT,3",
    "a category": "year,eclipse,n / 2020,Partial,1 / 2020,Annular,2 / 2020,Total,3 / 2021,Partial,4 / "
    "2021,Total,2 / 2022,Annular,5 / 2022,Total,1",
    "published statistics": "year,sex,n / 2020,Men,5 / 2020,Women,6 / 2020,Total,11 / 2021,Men,7 / 2021,Women,8 / "
    "2021,Total,15",
    "tests of a laboratory": "who,test,n / A,HDL,50 / A,Cholesterol total,190 / B,HDL,60 / B,Cholesterol total,210",
    "a sum by chance": "dept,item,n / K,a,1 / K,b,2 / K,,3 / O,c,5 / O,d,5 / O,,4 / O,e,2",
    "one sum by chance": "dept,n / S,10 / S,30 / L,60 / ,100 / ,100 / D,5 / D,5",
    "a rating": "who,rating / Ann,Good / Bob,Average / Cy,Average",
    "a long name last": "name,score / Ann Lee,1 / Bo Ek,2 / Cy Oh,3 / Maria de la Cruz Vega,",
    "a firm's long name last": "name,town,n / Ann,Oslo,1 / Bo,Rome,3 / Smith and Sons Trading Co. Ltd.,,",
    "a firm last, with gaps": "name,town,n / Ann,Oslo,1 / Bo,Rome,3 / Total Fitness,,9",
    "parts of a bill": "bill,part,n / 1,Subtotal,100 / 1,Tax,20 / 2,Subtotal,50 / 2,Tax,10",
    "Max last": "name,score / Ann,1 / Bo,2 / Max,",
    "a word among dates": "id,day,town,a,b,c,d / C1,2024-01-13,Oslo,1,2,3,4 / C2,2024-01-14,Rome,1,2,3,4 / "
    "C3,unknown,Oslo,,,,",
    "a code among numbers": "id,town,a,b / 1,Oslo,1,2 / 2,Rome,3,4 / X17,,,",
    "a book": "title,year,n / Emma,1815,3 / Middlemarch,1871,4 / Notes from Underground,,",
    "a gap between groups": "name,score / Ann,3 / Bo,4 / ~ / Cy,absent / Di,5 / Ed,6 / Flo,7",
    "a word after many gaps": "name,n / Ann,3 / Bo,4 / ~ / Cy,sick / Di,5 / ~ / Ed,6 / Flo,7 / ~ / Gus,1 / Hal,2",
    "a gap among words": "name,town / Ann,Oslo / Bo,Rome / ~ / Cy,Bern / Di,Riga / Ed,Graz / Flo,Nice",
    "empty amounts after a gap": "name,town,n / Ann,Oslo,1 / Bo,Rome,2 / ~ / Cy,Bern, / Di,Riga,4 / Ed,Graz,5",
    "a column of space": "name,q1,q2,,q3,q4 / Ann,1,2,,3,4 / Bo,5,6,,7,8 / Cy,9,1,,,",
    "space before words": "id,n,,town,age / a,1,,Oslo,30 / b,2,,, / c,3,,Rome,40 / d,4,,Bern,50",
}


@pytest.mark.parametrize("kind", ALL_ROWS)
def test_a_look_alike_keeps_every_row(tables, kind):
    text = lines(ALL_ROWS[kind])
    (table,) = tables(text).values()
    assert len(table) == len([line for line in text.splitlines() if line])


@pytest.mark.parametrize(
    "foot",
    [
        "Figures are provisional and unaudited",
        "Source: ledger",
        "* estimate",
        "~ / Note,rounded",
        "~ / Prepared by:,Ann",
    ],
)
def test_a_footnote_is_no_row(tables, foot):
    assert tables(lines(f"name,score / Ann,1 / Bo,2 / Cy, / {foot}")) == {
        "book": [["name", "score"], ["Ann", 1], ["Bo", 2], ["Cy", None]]
    }


def test_the_totals_of_quarters_by_region_are_no_category(tables):
    cells = [("Q1", 1), ("Q2", 2), ("Q3", 3), ("Q4", 4), ("Total", 10)]
    text = "region,quarter,n\n" + "".join(f"{region},{name},{n}\n" for region in "NSW" for name, n in cells)
    assert [row[2] for row in tables(text)["book"][1:]] == [1, 2, 3, 4] * 3


def test_a_subtotal_can_be_kept(workspace, write):
    (dataset,) = workspace.imports.add([write(lines(REPORTS["bare label"]))])
    aside = workspace.imports.source(dataset).receipt.set_aside
    assert [(line.line, line.why) for line in aside] == [(4, "a subtotal"), (6, "a total")]
    dataset = workspace.imports.accept(workspace.imports.reread(dataset, ReadOptions(keep_lines=[4])))
    assert [row[2] for row in rows_of(workspace, dataset)[1:]] == [120, 80, 200, 60]


SHOPS = [["shop", "sales"], ["A", 10], ["B", 20], ["C", 30]]
STAFF = [["role", "people", "open"], ["Cook", 4, 1], ["Clerk", 2, 0]]
SHOPS_TEXT = "shop,sales / A,10 / B,20 / C,30"
STAFF_TEXT = "role,people,open / Cook,4,1 / Clerk,2,0"
SHEETS = {
    "one gap": (f"{SHOPS_TEXT} / ~ / {STAFF_TEXT}", {"book": SHOPS, "book 2": STAFF}),
    "narrow below": (f"{STAFF_TEXT} / ,, / {SHOPS_TEXT}", {"book": STAFF, "book 2": SHOPS}),
    "titles and totals": (
        f"May report / ~ / {SHOPS_TEXT} / Total,60 / ~ / Staff / ~ / {STAFF_TEXT} / Total,6,1",
        {"book": SHOPS, "book Staff": STAFF},
    ),
    "a title and no gap": (f"{SHOPS_TEXT} / Staff / {STAFF_TEXT}", {"book": SHOPS, "book Staff": STAFF}),
    "no gap at all": (f"{SHOPS_TEXT} / {STAFF_TEXT}", {"book": SHOPS, "book 2": STAFF}),
    "the same width": (
        f"{SHOPS_TEXT} / ~ / role,people / Cook,4 / Clerk,2",
        {"book": SHOPS, "book 2": [row[:2] for row in STAFF]},
    ),
    "a gap inside the first": (
        "shop,sales / A,10 / ~ / B,20 / C,30 / ~ / role,people / Cook,4 / Clerk,2",
        {"book": SHOPS, "book 2": [row[:2] for row in STAFF]},
    ),
    "two rows each": (
        "shop,sales / A,10 / B,20 / ~ / role,people / Cook,4 / Clerk,2",
        {"book": SHOPS[:3], "book 2": [row[:2] for row in STAFF]},
    ),
    "words only": (
        f"{SHOPS_TEXT} / ~ / code,meaning / x,closed / y,moved",
        {"book": SHOPS, "book 2": [["code", "meaning"], ["x", "closed"], ["y", "moved"]]},
    ),
    "years as names": (
        f"{SHOPS_TEXT} / ~ / town,2023,2024 / Oslo,4,1 / Rome,2,0",
        {"book": SHOPS, "book 2": [["town", "2023", "2024"], ["Oslo", 4, 1], ["Rome", 2, 0]]},
    ),
    "twins": (f"Budget / {SHOPS_TEXT} / ~ / Actual / {SHOPS_TEXT}", {"book Budget": SHOPS, "book Actual": SHOPS}),
    "pages of one": (f"Sales / {SHOPS_TEXT} / ~ / Sales / {SHOPS_TEXT}", {"book": SHOPS + SHOPS[1:]}),
    "details of an export": (
        f"Report,Sales / Year,2024 / Week,12 / ~ / {STAFF_TEXT} / Boss,1,0",
        {"book": [*STAFF, ["Boss", 1, 0]]},
    ),
    "side by side": (
        "shop,sales,,role,people,open / A,10,,Cook,4,1 / B,20,,Clerk,2,0 / C,30,,,,",
        {"book": SHOPS, "book 2": STAFF},
    ),
    "side by side, with titles and a total": (
        "Staff,,,,Shops, / role,people,open,,shop,sales / Cook,4,1,,A,10 / Clerk,2,0,,B,20 / Total,6,1,,C,30 / "
        ",,,,Total,60",
        {"book": STAFF, "book Shops": SHOPS},
    ),
    "side by side, one lower": (
        "shop,sales,,,, / A,10,,,, / B,20,,role,people,open / C,30,,Cook,4,1 / ,,,Clerk,2,0",
        {"book": SHOPS, "book 2": STAFF},
    ),
    "twins side by side": (
        "North,,,South, / shop,sales,,shop,sales / A,10,,A,10 / B,20,,B,20 / C,30,,C,30",
        {"book North": SHOPS, "book South": SHOPS},
    ),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_each_table_of_a_sheet_is_its_own(tables, kind):
    text, wanted = SHEETS[kind]
    assert tables(lines(text)) == wanted


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_far_down_keeps_its_lines(workspace, write, encoding):
    text = "shop;sales\r\n" + "Bäckerei Müller;1,5\r\n" * 20_000 + ";\r\n" + lines(STAFF_TEXT).replace(",", ";")
    first, second = workspace.imports.add([write(text.encode(encoding))])
    assert rows_of(workspace, first)[1:] == [["Bäckerei Müller", 1.5]] * 20_000
    assert rows_of(workspace, second) == STAFF
    assert workspace.imports.source(second).receipt.header_line == 20_003


def test_a_short_table_above_a_long_wide_one(tables):
    found = tables(lines(f"{SHOPS_TEXT} / ~ / a,b,c,d,e") + "x,1,2,3,4\n" * 50)
    assert (found["book"], len(found["book 2"])) == (SHOPS, 51)


def test_next_months_sheet_replaces_both_tables(workspace, tmp_path):
    def workbook(name, *parts):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            for number, cells in enumerate(row for part in parts for row in [*part, []]):
                sheet.write_row(number + 1, 1, cells)
        return tmp_path / name

    shops, staff = [*SHOPS, ["D", 40]], [*STAFF, ["Boss", 1, 0]]
    added = workspace.imports.add([workbook("may.xlsx", SHOPS, STAFF)])
    successor = successor_of(Freshness(workspace.project), workspace.imports.open(workbook("june.xlsx", staff, shops)))
    for pair in successor.pairs:
        read = workspace.imports.read(pair.sheet)
        workspace.imports.accept(workspace.imports.draft(pair.tables, read, "Replace"))
    assert [rows_of(workspace, workspace.project.datasets[each.id]) for each in added] == [shops, staff]


@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        ("cp1252", ["Tea £3.50", "Bun £1.20", "Pie £4.00"]),
        ("cp1252", ["Crème £3", "price (£)"]),
        ("cp1252", ["Tea ¥350", "Bun ¥120"]),
        ("cp1250", ["Łukasz Łódź", "Małgorzata Ł12"]),
        ("cp1250", ["Ł. Wałęsa", "Gdańsk"]),
        ("cp1250", ["Jiří Plzeň", "Tomáš České Budějovice"]),
        ("cp1251", ["Иван Москва", "Ольга Казань"]),
        ("cp932", ["田中さん 東京", "鈴木さん 大阪"]),
    ],
)
def test_a_short_file_keeps_its_signs_and_letters(tables, encoding, cells):
    text = "item,n\n" + "".join(f"{cell},1\n" for cell in cells)
    assert [row[0] for row in tables(text.encode(encoding))["book"][1:]] == cells


def test_a_long_cell_is_read(tables):
    cell = "word " * 400_000 + "end"
    assert tables(f"id,body\n1,{cell}\n2,short\n")["book"][1:] == [[1, cell], [2, "short"]]


def test_a_row_past_the_limit_is_refused_for_its_length(workspace, write):
    path = write(f"id,body\n1,short\n2,{'x' * 3 * MOST_ROW_BYTES}\n3,short\n")
    with pytest.raises(BadInput, match=r"Line 3 .* longer than 8 MB") as refusal:
        workspace.imports.add([path])
    assert "quotation" not in str(refusal.value)
