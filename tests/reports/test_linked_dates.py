"""Where linked tables each have a date, a figure goes by that of its own rows."""

import pandas as pd
import pytest

from stillroom.core.tiles import ReportingPeriod
from stillroom.core.views import PivotView, ViewValue

MONTH = ReportingPeriod(unit="month")


@pytest.fixture
def club(workspace, write, sales):
    """Customers who joined before any of their orders, and their cars, which have no date."""
    ids = [f"C{number:02}" for number in range(20)]
    joined = pd.date_range("2018-01-05", periods=20, freq="70D")
    tables = {
        "orders": sales,
        "customers": pd.DataFrame({"customer_id": ids, "tier": ["Gold", "Plain"] * 10, "joined": joined}),
        "cars": pd.DataFrame({"car_id": range(40), "customer_id": ids * 2, "fuel": ["Petrol", "Diesel"] * 20}),
    }
    workspace.add([write(frame, f"{name}.csv") for name, frame in tables.items()])
    return workspace.reports


def block(reports, table, line, show_as="value", **shelves):
    view = PivotView(table=table, values=[ViewValue(line=line, show_as=show_as)], **shelves)
    return reports.block_of(reports.pin_view(view))


def test_the_period_does_not_go_by_the_day_on_which_a_customer_joined(club, sales):
    club.set_period(MONTH)
    january = sales[sales.day >= "2025"]
    cars = block(club, "cars", "count()")
    assert cars.grids[0].rows == [[40]] and "does not apply" in cars.small[0]
    assert block(club, "orders", "count(customers)").grids[0].rows == [[january.customer_id.nunique()]]
    cohorts = block(club, "orders", "sum(sales)", rows=["year(customers.joined)"])
    assert cohorts.grids[0].rows[-1] == ["Total", january.sales.sum()]
    assert block(club, "customers", "count()").small[0] == "It takes only those whose “joined” is in the period."


def test_a_tile_says_where_a_slicer_keeps_its_rows_whole(club):
    club.choose(club.add_slicer("orders", "region"), ["North"])
    assert "whole rows of “customers”" in block(club, "customers", "count()").small[0]
    assert block(club, "customers", "sum(orders.sales)").small == []


def test_a_first_dashboard_splits_by_one_name_of_each_person(workspace, write, sales):
    staff = pd.DataFrame({"employee_id": [1, 2, 3], "last_name": ["Om", "Pe", "Qu"], "first_name": ["Al", "Bo", "Cy"]})
    orders = sales[["order_id", "day", "sales"]].assign(employee_id=sales.order_id % 3 + 1)
    workspace.add([write(orders, "orders.csv"), write(staff, "employees.csv")])
    tiles = workspace.reports.first_dashboard("orders")
    assert len({row for tile in tiles for row in tile.view.rows if "_name" in row}) == 1


@pytest.mark.parametrize("table", ["orders", "customers", "cars"])
def test_the_year_to_date_is_that_of_the_rows_that_are_summed(club, sales, table):
    now, then = (sales[sales.day.between(f"{year}-01-01", f"{year}-01-15")].sales.sum() for year in (2025, 2024))
    headline = block(club, table, "sum(orders.sales)", look="figure").headline
    assert (headline.value, headline.change) == (now, pytest.approx(now / then - 1))
    by_tier = block(club, table, "sum(orders.sales)", "year_change", rows=["customers.tier"])
    assert by_tier.grids[0].rows[-1] == ["Total", now - then]


def test_an_unfinished_week_is_set_against_the_same_weekdays(club, sales):
    club.set_period(ReportingPeriod(unit="week"))
    now, then = (
        sales[sales.day.isin(pd.date_range(day, periods=3))].sales.sum() for day in ("2025-01-13", "2024-01-15")
    )
    headline = block(club, "orders", "sum(sales)", look="figure").headline
    assert (headline.value, headline.change) == (now, pytest.approx(now / then - 1))
    by_region = block(club, "orders", "sum(sales)", "year_change", rows=["region"])
    assert by_region.grids[0].rows[-1] == ["Total", now - then]


def test_a_figure_counts_all_customers_and_not_the_newest(club):
    assert [block(club, table, "count()", look="figure").headline.value for table in ("customers", "cars")] == [20, 40]


def test_a_trend_says_that_its_last_month_is_not_over(club):
    (caution,) = block(club, "orders", "sum(sales)", rows=["month(day)"], look="line").small
    assert caution.startswith("Jan 2025 may be incomplete")
