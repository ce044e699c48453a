"""What the reporting period, the slicers and a click do to each kind of tile."""

import pandas as pd
import pytest

from stillroom.core.chats import Reply
from stillroom.core.studies import ForecastStudy, MoversStudy
from stillroom.core.tiles import ReportingPeriod
from stillroom.core.views import PivotView, ViewValue

MONTH = ReportingPeriod(unit="month")
SALES = PivotView(table="orders", values=[ViewValue(line="sum(sales)")], look="figure")
TREND = SALES.changed(rows=["month(day)"], look="line")
REGIONS = SALES.changed(rows=["region"], look="bar")


def total(sales, first="2023-01-01", last="2024-12-31"):
    return sales[sales.day.between(first, last)].sales.sum()


def slice_by(reports, table, field, *values):
    reports.choose(reports.add_slicer(table, field), values)


def test_the_latest_month_moves_on_and_a_trend_leads_up_to_it(shop, sales, write):
    reports = shop.reports
    for view in (SALES, TREND, TREND.changed(values=[ViewValue(line="sum(sales)", show_as="running")])):
        reports.change(reports.pin_view(view), shows="both")
    reports.set_period(MONTH)
    page = reports.page()
    figure, trend, running = page.blocks
    assert (page.scope, figure.headline.value) == ("Dec 2024", total(sales, "2024-12-01"))
    assert len(trend.charts[0].rows) == 13 and trend.small == ["From 1 Dec 2023 to 31 Dec 2024."]
    assert running.charts[0].rows[-1][1] == total(sales)

    shop.refreshing.replace(write(sales, "later.csv"), "orders")
    page = reports.page()
    now, then = total(sales, "2025-01-01", "2025-01-15"), total(sales, "2024-01-01", "2024-01-15")
    assert (page.scope, page.blocks[0].headline.value) == ("Jan 2025, to 15 Jan 2025", now)
    assert page.blocks[0].headline.change == pytest.approx(now / then - 1)

    for period, first, last in (
        (MONTH.changed(whole=True), "2024-12-01", "2024-12-31"),
        (ReportingPeriod(unit="quarter", fixed="2024-05-05"), "2024-04-01", "2024-06-30"),
    ):
        reports.set_period(period)
        figure, trend, _ = reports.page().blocks
        assert figure.headline.value == total(sales, first, last) and trend.charts[0].rows[-1][0][:7] == last[:7]


def test_a_year_is_the_fiscal_one_and_monthly_rows_fill_their_month(workspace, write):
    months = pd.date_range("2022-04-01", "2024-03-01", freq="MS")
    workspace.add([write(pd.DataFrame({"month": months, "sales": range(24)}), "orders.csv")])
    workspace.catalogues.set_fiscal_start(4)
    tile = workspace.reports.pin_view(SALES)
    workspace.reports.set_period(ReportingPeriod(unit="year"))
    assert (workspace.reports.scope(), workspace.reports.block_of(tile).headline.value) == (
        "FY2024",
        sum(range(12, 24)),
    )
    labels = [label for _, label in workspace.reports.period_choices()]
    assert {"Latest month (Mar 2024)", "FY2023", "Apr 2022"} <= set(labels) and "Mar 2022" not in labels


def test_a_slicer_reaches_lines_tests_and_studies_through_links(shop, pinned, sales):
    pinned("show sum(sales) from orders")
    pinned("test summary: list sales from orders")
    pinned("show count() from customers")
    pinned(shop.studies.run(MoversStudy(table="orders", value="sales", time="day", group="customer_id", falling=True)))
    slice_by(shop.reports, "customers", "tier", "Gold")
    page = shop.reports.page()
    figure, test, customers, movers = page.blocks
    gold = sales[sales.customer_id.isin([f"C{n:02}" for n in range(0, 20, 4)]) & (sales.day < "2025")]
    assert (page.scope, figure.headline.value, customers.headline.value) == ("Tier: Gold", gold.sales.sum(), 5)
    assert len(gold) in test.grids[0].rows[0] and figure.title == "Sales"
    assert movers.grids and {row[0] for row in movers.grids[0].rows} <= set(gold.customer_id)


def test_a_tile_that_is_not_reached_says_so(shop, pinned, sales):
    pinned("show sum(units) from stock")
    pinned("show sum(sales) from orders where year(day) = 2023")
    pinned(Reply(status="answered", text="Returns take 30 days."))
    pinned(shop.studies.run(ForecastStudy(table="orders", time="day", value="sales", unit="month", ahead=1)))
    shop.reports.set_period(MONTH)
    slice_by(shop.reports, "orders", "region", "West", "South")
    stock, dated, quote, forecast = shop.reports.page().blocks
    assert stock.headline.value == 12 and stock.small[:2] == [
        "The reporting period does not apply, as its table has no date.",
        "The slicer “region” does not apply, as no link leads to it from “stock”.",
    ]
    assert dated.headline.value == total(sales[sales.region != "North"], last="2023-12-31")
    assert "dates of its own" in dated.small[0] and "needs all of the past" in forecast.small[0]
    assert quote.small == ["The reporting period and the slicer “region” do not apply here."]


def test_two_tables_of_figures_filter_each_other_only_by_what_they_share(shop, pinned, write):
    visits = pd.DataFrame({"customer_id": [f"C{n % 20:02}" for n in range(60)], "minutes_spent": range(60)})
    shop.add([write(visits, "visits.csv")])
    tile = pinned("show count() from visits")
    slice_by(shop.reports, "orders", "region", "West")
    slice_by(shop.reports, "orders", "customer_id", "C01")
    block = shop.reports.block_of(tile)
    assert block.headline.value == 3 and "“region” does not apply" in block.small[0]


@pytest.mark.parametrize("pins_an_answer", [False, True])
def test_a_click_filters_the_other_tiles_until_it_is_repeated(shop, pinned, sales, pins_an_answer):
    reports = shop.reports
    bars = pinned("show sum(sales) from orders by region") if pins_an_answer else reports.pin_view(REGIONS)
    figure, trend = reports.pin_view(SALES), reports.pin_view(TREND)
    reports.set_period(MONTH)
    (west,) = (row for row in reports.block_of(bars).charts[0].rows if row[0] == "West")
    assert reports.pick(bars, west)
    page = reports.page()
    assert page.blocks[1].headline.value == west[1] == total(sales[sales.region == "West"], "2024-12-01")
    assert len(page.blocks[0].charts[0].rows) == 3 and "West" in page.scope
    rows = reports.rows_behind(bars, west)
    assert sum(row[rows.columns.index("sales")] for row in rows.rows) == west[1]
    assert reports.freeze(figure).frozen.scope == "Dec 2024"
    figure = reports.thaw(figure)
    assert reports.pick(bars, west) and not reports.picked

    march = reports.block_of(trend).charts[0].rows[3]
    assert reports.pick(trend, march) and reports.scope() == "Selected: Mar 2024"
    assert reports.block_of(figure).headline.value == march[1]


def test_a_slicer_lists_its_values_and_keeps_a_blank(workspace, write):
    workspace.add([write("zone,sales\nNorth,1\n,2\nSouth,4\nNorth,8\nSouth,16\nNorth,32\n", "orders.csv")])
    reports = workspace.reports
    ((slicer, label),) = reports.slicer_choices()
    assert label == "zone" and [value for value, _ in reports.slicer_values(slicer)] == ["North", "South", None]
    slice_by(reports, slicer.table, slicer.field, "South", None)
    assert reports.block_of(reports.pin_view(SALES)).headline.value == 22 and not reports.slicer_choices()


def test_a_new_file_says_when_it_puts_a_slicer_out_of_action(shop, write):
    shop.reports.pin_view(SALES)
    slice_by(shop.reports, "customers", "tier", "Gold")
    customers = pd.DataFrame({"customer_id": [f"C{number:02}" for number in range(20)], "customer_name": "Al"})
    done = shop.refreshing.replace(write(customers, "no tiers.csv"), "customers")
    assert [failure.name for failure in done.failed] == ["tier"]
    done = shop.refreshing.replace(write(pd.concat([customers, customers[:2]]), "twice.csv"), "customers")
    assert done.failed[0].name == "Link from orders to customers"
