"""Made-up pages, for the writers of each format."""

import math
from datetime import date, timedelta

from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.pages import Block, Grid, Headline, Page

TEXT = Format()
MONEY = Format(style="money", unit="$")
SHARE = Format(style="fraction")
DAY = Format(style="plain", period="day")
MONTH = Format(style="plain", period="month")
FROZEN = "Frozen on 3 Nov 2025. It does not follow the data."
SCRIPTS = ["한국어 과정", "ภาษาไทยน้ำ", "हिन्दी किताब", "中文课程", "日本語のクラス", "বাংলা", "தமிழ்", "Ελληνικά"]
ARABIC = "مرحبا"
AWKWARD = [
    "=1+1",
    "{=SUM(A1)}",
    "<b>bold</b> & co",
    "<r><t>x</t></r>",
    "Sheet1!A1",
    "$5 to $10",
    "2x4 -> (a\\b)",
    "007",
]


def chart(mark, rows, **fields):
    usual = {"title": f"A {mark} chart", "x": "Shop", "y": "Profit", "formats": {"y": MONEY}}
    return Chart(mark=mark, rows=rows, **usual | fields)


def trend():
    rows = [[f"{2024 + n // 12}-{n % 12 + 1:02}-01", 40_000 + 900 * n + 9000 * math.sin(n)] for n in range(24)]
    return chart("line", rows, title="Sales by month", x="Month", y="Sales", formats={"x": MONTH, "y": MONEY})


def pivot():
    rows = [
        ["North", "Chairs", 41_200.5, 0.121, 45_900.25, 0.134],
        ["North", "Desks", 18_340.0, -0.052, None, None],
        ["North total", "", 59_540.5, 0.068, 45_900.25, 0.134],
        ["South", "Chairs", 30_100.0, 0.09, 33_020.0, 0.101],
        ["South total", "", 30_100.0, 0.09, 33_020.0, 0.101],
        ["Total", "", 89_640.5, 0.075, 78_920.25, 0.12],
    ]
    headings = [["", "", "2024", "2024", "2025", "2025"], ["Region", "Range", "Sales", "Margin", "Sales", "Margin"]]
    kinds = ["plain", "plain", "subtotal", "plain", "subtotal", "total"]
    return Grid(headings, rows, [TEXT, TEXT, MONEY, SHARE, MONEY, SHARE], 2, kinds)


def review():
    customers = [[f"Customer {name}", 14_000.5 - 1900 * n] for n, name in enumerate("ABCDEFGHIJ")]
    blocks = [
        Block("Sales", 4, Headline(336_983.493000001, MONEY, "2025", 0.124, "+12.4% on 2024 ($299,807)")),
        Block("Margin", 4, Headline(0.118, SHARE, "2025", -0.01, "-1 points on 2024 (12.8%)")),
        Block("Order value", 4, Headline(434.63, MONEY, "2025"), warning=FROZEN),
        Block("Sales by month", charts=[trend()]),
        Block("Top ten customers", 5, charts=[chart("bar", customers)]),
        Block("Sales by region", 7, grids=[pivot()], small=["Sales and margin by region, range and year."]),
    ]
    sources = Grid([["File", "Size"]], [["orders.csv", "9,000 rows"]], [TEXT, TEXT])
    closing = [Block("Sources", grids=[sources]), Block("Method", points=["Each figure was computed from them."])]
    return Page("Sales review", "Made with Stillroom on 4 Jan 2026", "2025 · Segment: Trade", blocks, closing)


def ledger(rows, columns=1, labels=1):
    """Each figure tells its row and column."""
    cells = [[f"Town{row:05}", *(row * 1000 + column for column in range(columns))] for row in range(1, rows + 1)]
    headings = ["Town", *(f"Week{column:03}" for column in range(columns))]
    return Grid([headings], cells, [TEXT, *[Format(style="plain")] * columns], labels)


def page_of(*blocks):
    return Page("Report", "Made with Stillroom", blocks=list(blocks))


def names(texts):
    rows = [[text, 10 + n] for n, text in enumerate(texts)]
    grid = Grid([[texts[0], "Pupils"]], rows, [TEXT, TEXT], 1)
    return Block(texts[0], text=" ".join(texts), charts=[chart("bar", rows, y=texts[0])], grids=[grid])


def gallery():
    """A chart of each kind."""
    shops = [["Bath", 5200.0], ["York", 3100.0], ["Hull", -9400.0], ["Ely", 2500.0]]
    pairs = [[shop, abs(value) + n * 700, kind] for shop, value in shops for n, kind in enumerate(["Trade", "Retail"])]
    days = [(date(2025, 1, 1) + timedelta(n)).isoformat() for n in range(20)]
    dated = {"x": "Day", "formats": {"x": DAY, "y": MONEY}}
    charts = [
        chart("bar", shops, left_out=12, note="It shows the first 2 and the last 2 of 16 shops."),
        chart("bar", pairs, color="Segment", stacked=True, upright=True),
        chart("combo", [[*row, row[1] / 5e4] for row in shops], color="Margin", formats={"y": MONEY, "color": SHARE}),
        chart("waterfall", shops),
        chart("area", [[day, 90 + n * k, f"Team {k}"] for n, day in enumerate(days) for k in (1, 4)], color="Team",
              stacked=True, **dated),
        chart("point", [[n / 7, n * 3 + n % 5 * 9] for n in range(30)], x="Hours", trend=True),
        chart("histogram", [[5, 3], [15, 9], [25, 6], [55, 1]], x="Age", y="Rows", formats={}),
        chart("line", [[0, 0], [0.1, 0.6], [0.5, 0.9], [1, 1]], x="Alarms", y="Found", formats={}, percent=True),
        chart("box", [["Bath", 1, 3, 4, 6, 9], ["York", 2, 3, 5, 8, 12]]),
        chart("heatmap", [[shop, kind, value] for shop, value, kind in pairs], y="Segment", color="Profit"),
        chart("band", [[day, 50 + n, 50, 50 + 2 * n] for n, day in enumerate(days)], **dated),
        chart("bar", pairs, facet="Segment"),
    ]  # fmt: skip
    return page_of(*(Block(each.title, 6, charts=[each]) for each in charts))
