"""Questions that define their terms, speak of time elapsed, or shorten their words. Pandas works out the answers."""

import numpy as np
import pandas as pd
import pytest


def _orders():
    random = np.random.default_rng(5)
    order = np.sort(random.integers(0, 250, 600))
    placed = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 730, 250), "D")
    shipped = placed + pd.to_timedelta(random.integers(1, 12, 250), "D")
    return pd.DataFrame(
        {
            "Order ID": [f"SO-{n}" for n in order],
            "Order Date": placed[order],
            "Ship Date": shipped[order],
            "Customer Name": np.array([f"Client {chr(65 + n % 26)}{n}" for n in random.integers(0, 90, 250)])[order],
            "Region": random.choice(["North", "South", "West"], 250)[order],
            "Product Name": random.choice(["Blue Mug", "Red Mug", "Lamp", "Rug"], 600),
            "Sales": random.uniform(5, 900, 600).round(2),
            "Profit": random.uniform(-50, 200, 600).round(2),
        }
    )


def _members():
    random = np.random.default_rng(6)
    return pd.DataFrame(
        {
            "member_id": range(1000, 1300),
            "CARD_TIER": random.choice(["PLAT", "SLVR", "GOLD"], 300),
            "ACQ_CHNL": random.choice(["Web", "Shop"], 300),
            "debt_to_income": random.uniform(0, 3, 300).round(2),
            "credit_limit": random.integers(1000, 9000, 300),
            "balance": random.uniform(0, 5000, 300).round(2),
            "children": random.integers(0, 3, 300),
            "pets": random.integers(0, 2, 300) * 2,
            "autopay": random.choice(["Yes", "No"], 300),
            "churned": random.choice(["Yes", "No"], 300),
        }
    )


ORDERS, MEMBERS = _orders(), _members()
DAY, YEAR = ORDERS["Order Date"], ORDERS["Order Date"].dt.year
BY_CUSTOMER = ORDERS.groupby("Customer Name")
ORDER_VALUES = ORDERS.groupby("Order ID")["Sales"].sum()
YEARS_OF_CUSTOMERS = YEAR.groupby(ORDERS["Customer Name"]).agg(set)
NORTH = ORDERS[ORDERS["Region"] == "North"]
CHURNED_BALANCE = MEMBERS["balance"][MEMBERS["churned"] == "Yes"].sum() / MEMBERS["balance"].sum()
CHURN = (MEMBERS["churned"] == "Yes").groupby(MEMBERS["autopay"]).mean()

ON_ORDERS = {
    "how many new customers did we have in 2024": (BY_CUSTOMER["Order Date"].min().dt.year == 2024).sum(),
    "how many customers ordered for the first time in 2024": (BY_CUSTOMER["Order Date"].min().dt.year == 2024).sum(),
    "how many customers have sales above average": (
        BY_CUSTOMER["Sales"].sum() > ORDERS["Sales"].sum() / len(BY_CUSTOMER)
    ).sum(),
    "yield (total profit over total sales) in the North": NORTH["Profit"].sum() / NORTH["Sales"].sum(),
    "On average, how many days after the order date do we ship?": (ORDERS["Ship Date"] - DAY).dt.days.mean(),
    "How many days between the first and the latest order in the North?": np.ptp(NORTH["Order Date"]).days,
    "what share of sales comes from the top 5 customers": BY_CUSTOMER["Sales"].sum().nlargest(5).sum()
    / ORDERS["Sales"].sum(),
    "how many customers bought more than once": (BY_CUSTOMER["Order ID"].nunique() > 1).sum(),
    "of the customers who bought in 2023, how many came back in 2024": ({2023, 2024} == YEARS_OF_CUSTOMERS).sum(),
    "As of 31 Dec 2024, how many customers hadn't ordered in more than 180 days?": (
        (pd.Timestamp("2024-12-31") - BY_CUSTOMER["Order Date"].max()).dt.days > 180
    ).sum(),
    "On how many days did total sales go over 2,000?": (ORDERS.groupby(DAY)["Sales"].sum() > 2000).sum(),
    "sales in an average month": ORDERS.groupby(DAY.dt.to_period("M"))["Sales"].sum().mean(),
    "median order value": ORDER_VALUES.median(),
    "total sales of anything with mug in the name": ORDERS[ORDERS["Product Name"].str.contains("Mug")]["Sales"].sum(),
    "Thinking of a sale. What is our margin %?": ORDERS["Profit"].sum() / ORDERS["Sales"].sum(),
}
ON_MEMBERS = {
    "What percent of total balance is by members who churned?": CHURNED_BALANCE,
    "percent of balance by members who churned": CHURNED_BALANCE,
    "children per 100 members": 100 * MEMBERS["children"].mean(),
    "how many members are over their limit": (MEMBERS["balance"] > MEMBERS["credit_limit"]).sum(),
    "Do all members have a balance under 6,000?": True,
    "Do all platinum members have children?": False,
    "Do most members have a credit limit over 2,000?": True,
    "Is the highest balance over 5,000?": False,
    "Is the member with the highest balance on autopay?": MEMBERS.loc[MEMBERS["balance"].idxmax(), "autopay"] == "Yes",
    f"Is {MEMBERS['CARD_TIER'].value_counts().idxmax()} the most common card tier?": True,
    f"Is {MEMBERS['CARD_TIER'].value_counts().idxmin()} the most common card tier?": False,
    "Are there more than 2 distinct card tiers?": True,
    "average DTI of platinum members": MEMBERS[MEMBERS["CARD_TIER"] == "PLAT"]["debt_to_income"].mean(),
    "how many members have children or pets": (MEMBERS["children"] + MEMBERS["pets"] > 0).sum(),
    "Are members on autopay more likely to churn than those who are not?": CHURN["Yes"] > CHURN["No"],
}


@pytest.fixture
def ask(workspace, write):
    def asking(table, name):
        workspace.add([write(table, f"{name}.csv")])
        return lambda question: workspace.questions.ask(question).reply

    return asking


def _figures(asked, questions):
    replies = {question: asked(question) for question in questions}
    return {question: reply.outcome.rows[0][0] if reply.outcome else reply.text for question, reply in replies.items()}


def test_questions_on_order_lines_get_their_answers(ask):
    assert _figures(ask(ORDERS, "order_lines"), ON_ORDERS) == pytest.approx(ON_ORDERS)


def test_questions_on_shortened_headings_get_their_answers(ask):
    assert _figures(ask(MEMBERS, "members"), ON_MEMBERS) == pytest.approx(ON_MEMBERS)


def test_a_thing_in_a_list_of_figures_is_counted(ask):
    rows = ask(MEMBERS, "members")("members and average balance by channel").outcome.rows
    assert {row[0]: row[1] for row in rows} == MEMBERS["ACQ_CHNL"].value_counts().to_dict()


def test_orders_are_put_in_bands_by_their_totals(ask):
    rows = ask(ORDERS, "order_lines")("number of orders by size: under 500, 500 to 2,000, over 2,000").outcome.rows
    wanted = pd.cut(ORDER_VALUES, [0, 500, 2000, np.inf], right=False).value_counts(sort=False)
    assert [row[1] for row in rows] == list(wanted)


def test_a_word_that_may_name_a_figure_is_not_passed_over(ask):
    asked = ask(MEMBERS, "members")
    for question in ("balance and spend by channel", "average balance and cost by channel"):
        assert asked(question).status != "answered", question


def test_an_item_of_a_list_is_not_passed_over(ask):
    asked = ask(ORDERS, "order_lines")
    assert asked("sent, sales and profit by region").status != "answered"
    rows = asked("orders placed, sales and profit by region").outcome.rows
    assert {row[0]: row[1] for row in rows} == ORDERS.groupby("Region")["Order ID"].nunique().to_dict()


def test_the_rows_of_a_nameless_table_go_by_the_askers_word_for_them(ask):
    entries = pd.DataFrame({"age": range(10, 70), "gender": ["F", "M"] * 30, "minutes": np.linspace(20, 50, 60)})
    asked = ask(entries, "export_3")
    reply = asked("how many swimmers are younger than 18")
    assert reply.outcome.rows == [[8]]
    assert "“swimmers” is taken to mean any row." in reply.reading
    assert asked("how many smokers are younger than 18").status != "answered"


def test_an_unknown_kind_of_person_is_not_all_of_a_table_with_a_name(ask):
    assert ask(MEMBERS.assign(age=40), "members")("average balance of pilots with children").status != "answered"


def test_a_column_that_is_often_blank_has_no_blank_group(ask):
    reasons = ORDERS.assign(Reason=["Late", "Broken", None] * 200)
    rows = ask(reasons, "order_lines")("% of total sales by reason").outcome.rows
    totals = reasons.groupby("Reason")["Sales"].sum()
    assert {row[0]: row[1] for row in rows} == pytest.approx((totals / totals.sum()).to_dict())


def test_jobs_go_by_their_status_and_end_after_they_begin(ask):
    logged = pd.date_range("2024-01-01", periods=60)
    status = ["Done"] * 30 + ["Open"] * 10 + ["Cancelled"] * 20
    completed = pd.Series(logged + pd.Timedelta(days=3)).where(np.arange(60) < 30)
    jobs = pd.DataFrame({"job_id": range(60), "logged_date": logged, "completed_date": completed, "status": status})
    asked = ask(jobs, "jobs")
    assert asked("how many jobs are still open").outcome.rows == [[10]]
    assert asked("average days between completed date and logged date").outcome.rows == [[3]]


def test_a_bare_sum_beside_a_balance_is_asked_about(ask):
    deposits, balances = np.linspace(100.5, 9000, 60), np.linspace(20_000.5, 3000, 60)
    accounts = pd.DataFrame({"ACCT_NO": range(60), "INIT_DEP_AMT": deposits, "CURR_BAL": balances})
    reply = ask(accounts, "savings_accounts")("how many accounts have more than £5,000")
    assert reply.status == "unsure"
    assert any("CURR_BAL > 5000" in option.line for option in reply.options)


def test_a_bare_figure_after_a_narrower_one_is_asked_about(workspace, ask):
    last = ask(ORDERS, "order_lines")("highest profit in the North").outcome.line
    assert workspace.questions.ask("what is the lowest profit", last).reply.status == "unsure"
    assert workspace.questions.ask("lowest profit overall", last).reply.outcome.rows == [[ORDERS["Profit"].min()]]


def test_who_the_biggest_customers_are_is_not_who_looks_after_them(workspace, write):
    names, managers = ["Acme Ltd", "Bolt plc", "Cog Inc"], ["Ann Lee", "Bo Roy", "Ann Lee"]
    customers = pd.DataFrame({"Customer ID": [1, 2, 3], "Company Name": names, "Account Manager": managers})
    orders = pd.DataFrame({"Order No": range(10, 16), "Customer ID": [1, 2, 3] * 2, "Sales": [5.5, 9.5, 7.5] * 2})
    orders["Order Date"] = pd.date_range("2024-01-01", periods=6)
    workspace.add([write(customers, "customers.csv"), write(orders, "orders.csv")])
    rows = workspace.questions.ask("Who were our two biggest customers by sales?").reply.outcome.rows
    assert [row[0] for row in rows] == ["Bolt plc", "Cog Inc"]


def test_a_person_is_no_row_of_a_table_of_appointments(ask):
    days = pd.date_range("2024-01-01", periods=60)
    visits = pd.DataFrame({"APPT_ID": range(60), "APPT_DT": days, "PAT_ID": [*range(20)] * 3, "PAT_AGE": 40})
    asked = ask(visits, "appointments")
    assert asked("how many patients in 2024").outcome.rows == [[20]]
    assert asked("how many dentists have age over 30").status != "answered"


def test_two_years_are_compared_by_the_month_of_the_year(ask):
    asked = ask(ORDERS, "order_lines")
    totals = ORDERS.groupby([YEAR, DAY.dt.month])["Sales"].sum()
    rows = asked("% change in sales by month, 2024 vs 2023").outcome.rows
    assert {row[0]: row[1] for row in rows} == pytest.approx((totals[2024] / totals[2023] - 1).to_dict())
    rows = asked("which months had less sales in 2024 than in 2023").outcome.rows
    assert {row[0] for row in rows} == set(totals[2024].index[totals[2024] < totals[2023]])
    assert asked("growth in sales by week, March 2024 vs March 2023").status != "answered"


def test_things_that_are_counted_with_some_of_a_number_are_not_totalled(ask):
    asked = ask(MEMBERS, "members")
    has_children = MEMBERS["children"] > 0
    assert asked("how many members with kids").outcome.rows == [[has_children.sum()]]
    from_the_web = has_children & (MEMBERS["ACQ_CHNL"] == "Web")
    assert asked("how many members from Web included children").outcome.rows == [[from_the_web.sum()]]


def test_a_fee_is_not_taken_for_its_percentage(workspace, ask):
    jobs = pd.DataFrame({"Team": ["Ash", "Elm", "Oak"] * 20, "Salary": np.arange(60) * 500 + 30_000.0})
    jobs = jobs.assign(
        **{"Fee %": [10.0, 15.0] * 30, "Fee Billed": 9000.5 - np.arange(60), "CVs Sent": [3, 5, 8, 4] * 15}
    )
    asked = ask(jobs.assign(Interviews=[0, 2, 3] * 20), "vacancies")
    assert asked("highest fee").text == "Which do you mean by “fee”?"
    assert asked("highest fee %").outcome.rows == [[15.0]]
    assert workspace.catalogues.current().tables[0].main_amount == "Fee Billed"
    assert asked("interviews per CV sent").outcome.rows == [[pytest.approx(100 / jobs["CVs Sent"].sum())]]


def test_things_with_no_date_of_their_own_go_by_what_they_did(workspace, write):
    owners = pd.DataFrame({"owner_id": range(1, 21), "registered_on": pd.date_range("2015-01-01", periods=20)})
    pets = pd.DataFrame({"pet_id": range(101, 141), "owner_id": [*range(1, 21)] * 2, "species": ["Cat", "Dog"] * 20})
    days = pd.date_range("2023-10-01", periods=100)
    visits = pd.DataFrame({"visit_id": range(500, 600), "visit_date": days, "pet_id": np.arange(100) % 40 + 101})
    tables = {"owners": owners, "pets": pets, "visits": visits.assign(invoice_total=50.5)}
    workspace.add([write(table, f"{name}.csv") for name, table in tables.items()])
    assert workspace.questions.ask("how many different cats did we see in 2024").reply.outcome.rows == [[4]]


def test_things_are_not_counted_by_their_types(ask):
    stays = pd.DataFrame({"Vehicle Type": ["Car", "Van"] * 30, "Reg Plate": [f"AB{n % 40} X" for n in range(60)]})
    asked = ask(stays.assign(Fee=2.5), "parking")
    assert asked("how many different vehicles").status != "answered"
    assert asked("how many different vehicle types").outcome.rows == [[2]]


def test_a_date_of_payment_is_not_taken_for_the_date_of_the_event(workspace, write):
    auctions = pd.DataFrame({"auction_id": range(1, 21), "auction_date": pd.date_range("2024-12-20", periods=20)})
    paid = pd.Series(pd.date_range("2025-01-10", periods=60)).where(np.arange(60) % 4 > 0)
    lots = pd.DataFrame({"lot_id": range(101, 161), "auction_id": [*range(1, 21)] * 3, "paid_date": paid})
    workspace.add([write(auctions, "auctions.csv"), write(lots.assign(premium=10.5), "lots.csv")])
    reply = workspace.questions.ask("total premium by year").reply
    assert reply.status == "unsure" and any("auction_date" in option.line for option in reply.options)


def test_shortened_counts_and_volumes_are_added_up(ask):
    trips = pd.DataFrame({"ROUTE": ["Isle", "Cape"] * 30, "PAX": range(100, 220, 2), "FUEL_LTR": [50.5, 70.5] * 30})
    asked = ask(trips, "sailings")
    assert dict(asked("passengers by route").outcome.rows) == trips.groupby("ROUTE")["PAX"].sum().to_dict()
