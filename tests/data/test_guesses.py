"""What the catalogue makes of the tables of several trades."""

import pytest

from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.values import value_words


def guessed(workspace, write, name, headings, rows):
    text = "\n".join([headings, *(",".join(map(str, row)) for row in rows)]) + "\n"
    workspace.imports.add([write(text, f"{name}.csv")])
    return workspace.catalogues.current().table(name)


def rows_of(workspace, line):
    return workspace.questions.run(line).outcome.rows


@pytest.mark.parametrize(
    ("heading", "values", "value", "word"),
    [
        ("state", ["TX", "OH", "WA"], "WA", "washington"),
        ("state", ["NSW", "VIC", "WA"], "WA", "western australia"),
        ("ship_country", ["DE", "FR", "IT"], "DE", "german"),
        ("lang", ["de", "fr", "it"], "it", "italian"),
        ("size", ["S", "M", "L"], "M", "medium"),
        ("sex", ["F", "M"], "M", "men"),
        ("where", ["TX", "OH", "NY", "NJ", "CA", "FL", "UT", "NV"], "CA", "california"),
        ("stage", ["Proposal", "Closed Won", "Closed Lost"], "Proposal", "open"),
    ],
)
def test_a_code_is_also_called_by_its_name(heading, values, value, word):
    assert word in value_words(heading_of(heading), values)[value]


@pytest.mark.parametrize(("heading", "values"), [("grade", ["S", "M", "L"]), ("team", ["DE", "FR"]), ("state", ["WA"])])
def test_a_code_that_could_be_of_any_list_gets_no_name(heading, values):
    assert not value_words(heading_of(heading), values)


async def test_a_book_of_loans(workspace, write):
    headings = "rownames,funded,total_credit_limit,loan_amount,balance,TERM_MTHS,ANNUAL_INC,debt_to_income,loan_purpose"
    rows = [(n + 1, "2024-01-05", 9000 + n, 500 * n, 70 * n, 36 + n % 2 * 24, 777 * n, n / 7, "car") for n in range(30)]
    table = guessed(workspace, write, "loan_book", headings, rows)
    assert (table.row, table.main_amount) == ("loan", "loan_amount")
    assert [each.name for each in table.columns if each.role == "level"] == [
        "TERM_MTHS",
        "ANNUAL_INC",
        "debt_to_income",
    ]
    assert table.column("rownames").role == "identifier" and table.column("debt_to_income").format.style == "number"
    assert "lent" in table.column("loan_amount").words and "reason" in table.column("loan_purpose").words


@pytest.mark.parametrize(("name", "role"), [("loans", "amount"), ("transactions", "level"), ("positions", "level")])
async def test_a_balance_adds_up_only_where_each_row_has_its_own(workspace, write, name, role):
    table = guessed(workspace, write, name, "date,balance", [("2024-01-05", 5), ("2024-01-05", 5), ("2024-01-06", 9)])
    assert table.column("balance").role == role


async def test_open_deals_are_left_out_of_the_win_rate(workspace, write):
    stages = ["Closed Won", "Closed Lost", "Closed Lost", "Closed Lost", "Proposal"]
    rows = [("2024-01-05", f"2024-03-1{n}", stage, 10) for n, stage in enumerate(stages)]
    table = guessed(workspace, write, "opportunities", "CreatedDate,CloseDate,StageName,Amount", rows)
    assert table.main_date == "CloseDate"
    assert rows_of(workspace, 'show "win rate"') == [[0.25]]


async def test_what_is_owed_to_suppliers_is_no_revenue(workspace, write):
    table = guessed(workspace, write, "invoices", "invoice_no,vendor,amount", [(1, "Ash", 5), (2, "Elm", 9)])
    assert "spend" in table.column("amount").words and "revenue" not in table.column("amount").words


async def test_sales_that_share_an_id_are_one_order(workspace, write):
    rows = [(n // 2, f"2024-01-{n // 2 + 1:02}", 10) for n in range(50)]
    guessed(workspace, write, "cake_sales", "id,date,price", rows)
    assert rows_of(workspace, 'show "order value"') == [[20]]


async def test_a_week_of_sales_is_not_one_sale(workspace, write):
    table = guessed(workspace, write, "weekly_sales", "week,dept,sales", [("2024-01-07", "Toys", 5)] * 2)
    assert table.row != "sale" and not table.measures


async def test_fares_add_up_and_a_distance_is_not_what_trips_are_ranked_by(workspace, write):
    trips = guessed(workspace, write, "trips", "zone,fare_usd,distance", [("A", 5.5, 2), ("B", 9.5, 3)])
    flights = guessed(workspace, write, "flights", "flight,distance", [(101, 200), (101, 300)])
    assert (trips.column("fare_usd").role, trips.main_amount) == ("amount", "fare_usd")
    assert (flights.row, flights.main_amount, flights.column("flight").role) == ("flight", "", "code")


@pytest.mark.parametrize(
    ("name", "headings", "main"),
    [
        ("shipments", "PromisedDate,OrderDate,ShipDate", "ShipDate"),
        ("orders", "PromisedDate,ShipDate,OrderDate", "OrderDate"),
        ("house_sales", "ListedDate,created,SoldDate", "SoldDate"),
        ("houses", "due,ListedDate,SoldDate", "SoldDate"),
        ("listings", "due,SoldDate,ListedDate", "ListedDate"),
        ("jobs", "expected,delivered,due", "delivered"),
    ],
)
async def test_the_main_date_is_of_what_happened_to_the_row(workspace, write, name, headings, main):
    assert guessed(workspace, write, name, headings, [["2024-01-05"] * 3] * 2).main_date == main


async def test_ratios_are_total_over_total(workspace, write):
    rows = [(1000, 10, 5, 1, 20), (3000, 30, 15, 4, 20)]
    table = guessed(workspace, write, "ads", "impressions,clicks,sessions,conversions,media_spend", rows)
    assert rows_of(workspace, 'show "conversion rate", "cost per thousand impressions"') == [[0.25, 10]]
    assert "spend" in table.column("media_spend").words


async def test_a_word_for_people_or_for_another_column_names_no_column(workspace, write):
    headings = "employee_name,market_segment,customer_type"
    table = guessed(workspace, write, "staff", headings, [("Ann Lee", "A", "B"), ("Bo Ray", "A", "B")])
    assert "staff name" in table.columns[0].words and "staff" not in table.columns[0].words
    assert "market segment" not in table.column("customer_type").words


@pytest.mark.parametrize(
    "times", [["9:05", "09:40:10", "14:00", "0:30"], ["9:05 am", "9:40:10AM", "2:00 PM", "12:30 am"]]
)
async def test_the_hour_of_a_time_of_day(workspace, write, times):
    table = guessed(workspace, write, "tills", "sale_time,wait_time,amount", [(time, "12:05", 5) for time in times])
    assert rows_of(workspace, "show count() by hour(sale_time)") == [[0, 1], [9, 2], [14, 1]]
    assert rows_of(workspace, "show sum(amount) where hour(sale_time) >= 9") == [[15]]
    assert not table.column("wait_time").format.unit


async def test_minutes_of_downtime_add_up(workspace, write):
    table = guessed(
        workspace, write, "runs", "Downtime (min),Temp (min),Produced,Rejects", [(5, 3, 90, 4), (8, 4, 10, 1)]
    )
    assert [column.role for column in table.columns[:2]] == ["amount", "level"]
    assert rows_of(workspace, 'show "defect rate"') == [[0.05]]
