"""The first review of a table."""

import pytest

from stillroom.core.pages import PAGE_COLUMNS, lines_of


def test_a_table_of_orders_gets_a_monthly_review(shop, sales):
    shop.reports.first_dashboard("orders")
    assert shop.reports.first_dashboard("orders") == []
    page = shop.reports.page()
    assert (page.title, page.scope) == ("Orders review", "Dec 2024")
    assert [block.title for block in page.blocks] == [
        *("Sales", "Profit", "Margin", "Order value", "Sales by month", "Sales by region"),
        *("Top 10 customers by sales", "Sales by category", "Sales by category and region"),
    ]
    december = sales[sales.day.between("2024-12-01", "2024-12-31")]
    assert page.blocks[2].headline.value == pytest.approx(december.profit.sum() / december.sales.sum())
    assert all("Dec 2023" in block.headline.comparison for block in page.blocks[:4])
    assert [slicer.field for slicer in shop.reports.report().slicers] == ["region", "category", "tier"]


def test_a_list_of_customers_is_counted_whole(workspace, write, customers):
    customers["comment"] = [f"The help was quick on day {n % 15}" for n in range(len(customers))]
    workspace.add([write(customers, "customers.csv")])
    workspace.reports.first_dashboard("customers")
    page = workspace.reports.page()
    assert (page.scope, page.blocks[0].headline.value) == ("", len(customers))
    assert page.blocks[0].title == "Customers"
    assert not any("comment" in block.title for block in page.blocks)


@pytest.mark.parametrize(
    "text",
    [
        "remark\nfine\nslow\n",
        "weight\n1.5\n2\n9\n",
        "day,sales\n2024-03-01,5\n",
        "year,country,exports\n" + "".join(f"{2000 + n // 3},{'ABC'[n % 3]}land,{n * 7}\n" for n in range(60)),
        '"a ""b""",by,sum\n' + "".join(f"{'xy'[n % 2]}'s,{'pqr'[n % 3]},{n * 3.5}\n" for n in range(30)),
    ],
)
def test_any_table_gets_full_lines_of_tiles_that_work(workspace, write, text):
    workspace.add([write(text)])
    workspace.reports.first_dashboard("table")
    blocks = workspace.reports.page().blocks
    assert blocks and all(not block.warning and (block.headline or block.charts or block.grids) for block in blocks)
    assert {sum(block.width for block in line) for line in lines_of(blocks)} == {PAGE_COLUMNS}
