"""A project's views, against pandas."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest

from stillroom.core.errors import BadInput
from stillroom.core.views import Look, PivotView, ViewSort, ViewValue
from stillroom.queries.offers import Offers
from stillroom.queries.parsing import parse
from stillroom.queries.pivoting import cube
from stillroom.queries.resolving import resolve

STATES = {"Ohio": "East", "Maine": "East", "Utah": "West", "Idaho": "West"}
MONTH, YEAR = 'month("Order Date")', 'year("Order Date")'
SALES, PROFIT, MARGIN = "sum(Sales)", "sum(Profit)", "sum(Profit) / sum(Sales)"


@pytest.fixture(scope="module")
def sales():
    """From the start of 2022 to 15 March 2024."""
    random, rows = np.random.default_rng(0), 1500
    days = pd.date_range("2022-01-01", "2024-03-15")
    state = random.choice(list(STATES), rows)
    return pd.DataFrame(
        {
            "Order Date": [*days, *random.choice(days, rows - len(days))],
            "Region": [STATES[name] for name in state],
            "State": state,
            "Customer": random.choice([f"{name} Ltd" for name in "ABCDEFGHIJKLMNOPQRST"], rows),
            "Postal Code": random.choice([10001, 20002, 30003], rows),
            "Sales": random.integers(5, 500, rows) + 0.25,
            "Profit": random.integers(-50, 90, rows) + 0.5,
        }
    ).assign(**{"Order Date": lambda table: pd.to_datetime(table["Order Date"])})


@pytest.fixture
def views(workspace, write, sales):
    workspace.add([write(sales, "orders.csv")])
    return workspace.views


def view(*values, show_as="value", **shelves):
    return PivotView(table="orders", values=[ViewValue(line=line, show_as=show_as) for line in values], **shelves)


def between(sales, first, last):
    return sales[sales["Order Date"].between(first, last)]


def test_a_pivot_has_headings_subtotals_and_a_title(views, sales):
    viewed = views.run(view(SALES, MARGIN, rows=["Region", "State"], columns=[YEAR]))
    grid = viewed.grid
    assert grid.headings[0] == ["", "", "2022", "2022", "2023", "2023", "2024", "2024", "Total", "Total"]
    assert grid.headings[1][:3] == ["Region", "State", "Sales"]
    assert [row[:2] for row in grid.rows[:3]] == [["East", "Maine"], ["East", "Ohio"], ["East total", ""]]
    assert (grid.row_kinds[2], grid.row_kinds[-1], grid.total_columns, grid.labels) == ("subtotal", "total", [8, 9], 2)
    assert grid.rows[-1][-2:] == pytest.approx([sales.Sales.sum(), sales.Profit.sum() / sales.Sales.sum()])
    assert views.run(view(SALES, rows=["Region"])).title == "Sales by region"
    bare = views.run(view(SALES, rows=["Region", "State"], columns=[YEAR], totals=False, subtotals=False)).grid
    assert (len(bare.rows), len(bare.formats), bare.row_kinds) == (4, 5, [])


def test_the_total_beside_the_top_rows_says_that_it_takes_all(views, sales):
    top = view(SALES, rows=["Customer"], columns=["Region"], top=3)
    viewed = views.run(top)
    best = sales.groupby("Customer").Sales.sum().nlargest(3)
    assert [[row[0], row[-1]] for row in viewed.grid.rows] == [
        *map(list, best.items()),
        ["Total, all customers", sales.Sales.sum()],
    ]
    assert viewed.title.startswith("Top 3 customers by sales")
    assert {row[0] for row in viewed.reply.outcome.rows} == set(best.index)
    assert viewed.reply.outcome.line == views.line_of(top)


def test_rows_are_sorted_by_the_column_that_was_clicked(views, sales):
    pivot = view(SALES, rows=["Customer"], columns=[YEAR], totals=False)
    sort = ViewSort(value=0, descending=True, at=views.run(pivot).column_conditions[2])
    expected = between(sales, "2023-01-01", "2023-12-31").groupby("Customer").Sales.sum().sort_values(ascending=False)
    assert [row[0] for row in views.run(pivot.changed(sort=sort)).grid.rows] == list(expected.index)


def test_running_totals_and_changes(views, sales):
    months = sales.groupby(sales["Order Date"].dt.to_period("M")).Sales.sum()
    for show_as, expected in {
        "running": months.cumsum(),
        "change": months.diff(),
        "growth": months.pct_change(),
    }.items():
        cells = [row[1] for row in views.run(view(SALES, show_as=show_as, rows=[MONTH])).grid.rows]
        assert cells[1:] == pytest.approx(list(expected[1:]))
    pareto = view(SALES, show_as="running", rows=["State"], sort=ViewSort(value=0, descending=True))
    expected = sales.groupby("State").Sales.sum().sort_values(ascending=False).cumsum()
    assert views.run(pareto).grid.rows == [list(pair) for pair in expected.items()]
    with pytest.raises(BadInput, match="needs a date"):
        views.run(view(SALES, show_as="change", rows=["State"]))


def test_a_change_on_last_year_sees_past_the_reporting_period(views, sales):
    def change(first, last, state=None):
        rows = sales[sales.State == state] if state else sales
        now, before = (between(rows, f"{year}-{first}", f"{year}-{last}").Sales.sum() for year in (2024, 2023))
        return now - before

    this_year = ["\"Order Date\" = '2024'"]
    by_month = views.run(view(SALES, show_as="year_change", rows=[MONTH]), this_year).grid
    assert [by_month.rows[0][1], by_month.rows[-1][1]] == [change("01-01", "01-31"), change("01-01", "03-31")]
    assert "Mar 2024 may be incomplete" in by_month.note
    for period in (this_year, []):
        by_state = views.run(view(SALES, show_as="year_change", rows=["State"]), period).grid
        assert [by_state.rows[0][1], by_state.rows[-1][1]] == [change("01-01", "03-15", s) for s in ("Idaho", None)]
        assert "1 Jan 2024 to 15 Mar 2024" in by_state.note
    assert views.run(view(SALES, show_as="year_change", rows=[YEAR])).grid.row_kinds == []


@pytest.mark.parametrize(
    ("conditions", "now", "before", "label", "against"),
    [
        ([], ("2024-01-01", "2024-03-15"), ("2023-01-01", "2023-03-15"), "Year to date: 1 Jan 2024 to 15", "same days"),
        ([f"{YEAR} = 2024"], ("2024-01-01", "2024-03-15"), ("2023-01-01", "2023-03-15"), "1 Jan 2024 to", "same days"),
        (
            [f"{MONTH} = '2024-02-01'"],
            ("2024-02-01", "2024-02-29"),
            ("2023-02-01", "2023-02-28"),
            "Feb 2024",
            "Feb 2023",
        ),
        (
            ["\"Order Date\" >= '2023-04'", "\"Order Date\" < '2023-07'"],
            ("2023-04-01", "2023-06-30"),
            ("2022-04-01", "2022-06-30"),
            "Q2 2023",
            "Q2 2022",
        ),
    ],
)
def test_a_figure_is_set_against_the_same_period_a_year_before(views, sales, conditions, now, before, label, against):
    figure = view(SALES, look="figure", rows=["State"], filters=["Region = 'West'"])
    viewed = views.run(figure, conditions)
    west = sales[sales.Region == "West"]
    this, last = between(west, *now), between(west, *before)
    assert viewed.headline.value == this.Sales.sum() == viewed.reply.outcome.rows[0][0]
    assert viewed.headline.change == pytest.approx(this.Sales.sum() / last.Sales.sum() - 1)
    assert viewed.headline.label.startswith(label)
    assert against in viewed.headline.comparison
    assert views.rows_behind(figure, conditions).count == len(this)


def test_a_figure_with_no_year_before_says_so(views):
    headline = views.run(view("count()", look="figure"), [f"{YEAR} = 2022"]).headline
    assert (headline.change, headline.comparison) == (None, "Nothing to compare with a year before")


def test_the_first_year_has_no_change_on_a_year_before(views):
    for rows in ([MONTH], ["State"]):
        grid = views.run(view(SALES, show_as="year_change", rows=rows), [f"{YEAR} = 2022"]).grid
        assert {row[1] for row in grid.rows} == {None}


def test_a_date_that_is_held_as_a_year_and_a_month(workspace, write):
    months = [f"{year},{month},{year - 2020}0" for year in (2021, 2022, 2023) for month in range(1, 13)][:-9]
    workspace.add([write("\n".join(["Year,Month,Sales", *months]), "orders.csv")])
    views = workspace.views
    for conditions, value, change in (([], 90, 0.5), (["Year = 2023"], 90, 0.5), (["Year = 2022"], 240, 1)):
        headline = views.run(view(SALES, look="figure"), conditions).headline
        assert (headline.value, headline.change) == (value, change)
    quarters = views.drilled(view(SALES, show_as="year_change", rows=["Year"]), ["Year = 2023"])
    assert [row[1] for row in views.run(quarters).grid.rows] == [30, 30]


def test_a_filter_on_a_column_of_years_moves_with_the_date(workspace, write, sales):
    years = sales["Order Date"].dt.year
    workspace.add([write(sales.assign(Year=years, **{"Model Year": years}), "orders.csv")])
    views, totals = workspace.views, sales.groupby(years).Sales.sum()
    assert views.run(view(SALES, look="figure"), ["Year = 2023"]).headline.change == pytest.approx(
        totals.pct_change()[2023]
    )
    by_month = view(SALES, show_as="year_change", rows=[MONTH])
    *months, total = (row[1] for row in views.run(by_month, ["Year = 2023"]).grid.rows)
    assert sum(months) == total == totals.diff()[2023]
    assert {row[1] for row in views.run(by_month, ['"Model Year" = 2023']).grid.rows} == {None}


def test_every_look_draws_or_says_what_to_add(views, sales):
    for look in set(get_args(Look)) - {"table", "figure"}:
        suited = view(SALES, PROFIT, look=look, rows=["State"], columns=[YEAR] * (look == "heatmap"))
        viewed = views.run(suited)
        assert (viewed.chart.mark, viewed.advice) == (look, "")
        conditions = views.condition_of(viewed, viewed.chart.rows[0])
        assert 0 < views.rows_behind(suited, conditions).count <= sales.State.value_counts().max()
        assert viewed.reply.outcome.chart.mark == look
        for lacking in (view(look=look), view(look=look, rows=["State"]), view("count()", look=look)):
            assert (views.run(lacking).chart, views.run(lacking).advice[:4]) == (None, "Put ")
    assert "adds up" in views.run(view(MARGIN, look="waterfall", rows=["State"])).advice
    stacked = views.run(view("avg(Sales)", look="bar", rows=["State"], colour=YEAR, stacked=True)).chart
    assert not stacked.stacked
    histogram = view(SALES, look="histogram")
    bars = views.run(histogram)
    for bar in bars.chart.rows[::14]:
        assert views.rows_behind(histogram, views.condition_of(bars, bar)).count == bar[1]


def test_a_cell_drills_down_and_opens_its_rows(views, sales):
    pivot = view(SALES, rows=["Region"], columns=[YEAR])
    conditions = views.condition_at(views.run(pivot), 0, 2)
    assert conditions == ["Region = 'East'", f"{YEAR} = 2023"]
    rows = between(sales[sales.Region == "East"], "2023-01-01", "2023-12-31")
    assert views.rows_behind(pivot, conditions).count == len(rows)
    states = views.drilled(pivot, conditions)
    assert (states.rows, views.run(states).grid.rows[-1][-1]) == (["State"], rows.Sales.sum())
    quarters = views.drilled(states, views.condition_at(views.run(states), 0, 1))
    assert quarters.columns == ['quarter("Order Date")']
    assert views.drilled(view(SALES, rows=["State"]), ["State = 'Ohio'"]) is None


def test_an_answer_opens_with_its_own_figures(views, workspace):
    assert views.view_of(f"show {SALES} by Customer where Region = 'West' top 5") == view(
        SALES, rows=["Customer"], filters=["Region = 'West'"], top=5, look="bar"
    )
    for line in (
        f"show {SALES}",
        "list Customer, Sales top 3",
        "test t_test: list Sales by Region",
        "any where Sales > 9",
    ):
        assert views.run(views.view_of(line)).grid.rows == workspace.questions.run(line).outcome.rows
    kept = views.run(views.view_of(f"show {SALES} by State having count() > 1"), ["Region = 'West'"])
    assert {views.condition_of(kept, bar)[0] for bar in kept.chart.rows} == {"State = 'Idaho'", "State = 'Utah'"}


def test_nothing_offers_the_total_of_a_postcode_and_all_that_is_offered_runs(views, workspace):
    fields = {field.title: field for field in views.fields("orders")}
    assert [choice.line for choice in fields["Postal Code"].summaries] == [
        'distinct("Postal Code")',
        'count("Postal Code")',
    ]
    assert (fields["Sales"].summaries[0].line, fields["Order Date"].levels[0].line) == (SALES, YEAR)
    lines = [choice.line for field in fields.values() for choice in field.summaries]
    assert None not in views.run(view(*lines)).grid.rows[0]
    for level in (choice.line for field in fields.values() for choice in field.levels):
        values = views.values_of("orders", level)[:2]
        kept = views.run(
            view("count()", rows=[level], filters=[views.one_of("orders", level, [v.value for v in values])])
        )
        assert [row[0] for row in kept.grid.rows[:-1]] == [value.value for value in values]
    catalogue = workspace.catalogues.current()
    offers = Offers(resolve(parse('show distinct("Postal Code")'), catalogue), catalogue, lambda _: [])
    assert {"Total", "Average"}.isdisjoint(edit.title for edit in offers.parts()[0].edits())


def test_a_condition_applies_through_a_link_alone(views, workspace, write):
    workspace.add([write("State,Manager\nOhio,Ann\nMaine,Bo\nUtah,Ann\nIdaho,Cy\n", "states.csv")])
    workspace.add([write("Pet,Legs\ncat,4\nhen,2\n", "pets.csv")])
    assert [views.applies(test, "orders") for test in ("Manager = 'Ann'", "Pet = 'cat'", "No = 1")] == [
        True,
        False,
        False,
    ]
    assert "states.Manager" in [field.line for field in views.fields("orders")]
    assert len(views.run(view(SALES, rows=["states.Manager"])).versions) == 2


def test_too_much_is_refused(views, monkeypatch):
    with pytest.raises(BadInput, match="806 columns, and a view holds up to 500"):
        views.run(view(SALES, columns=['day("Order Date")']))
    monkeypatch.setattr(cube, "MOST_CELLS", 50)
    with pytest.raises(BadInput, match="80 cells, and a view holds up to 50"):
        views.run(view(SALES, rows=["Customer", "State"]))
    with pytest.raises(BadInput, match=r"^There is no column or measure “Xyz”\.$"):
        views.run(view(SALES, rows=["Xyz"]))


def test_a_result_is_kept_until_a_measure_changes(views, workspace, sales, monkeypatch):
    workspace.catalogues.teach_measure("orders", "takings", SALES)
    takings = view("takings", rows=["Region"], columns=[YEAR])
    engine, queries = workspace.tables.engine, []
    rows = engine.rows
    monkeypatch.setattr(engine, "rows", lambda sql: queries.append(sql) or rows(sql))
    workspace.catalogues.current()
    queries.clear()
    for each in (takings, takings.changed(look="bar"), takings.changed(sort=ViewSort(value=0))):
        assert views.run(each).grid.rows[-1][-1] == sales.Sales.sum()
    assert len(queries) == 1
    workspace.catalogues.teach_measure("orders", "takings", PROFIT)
    assert views.run(takings).grid.rows[-1][-1] == sales.Profit.sum()
