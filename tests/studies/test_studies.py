"""Segments, unusual rows and networks."""

import networkx
import numpy as np
import pandas as pd
import pytest

from driving import command, dialog, drop, press, table_shown, texts, until
from helpers import call, rows_of, script
from stillroom.chat.turns import Turn
from stillroom.core.query import Name
from stillroom.ui.analysis.studies import DriversDialog, MoversDialog, NetworkDialog
from stillroom.ui.chart import ChartView


@pytest.fixture
def ask(workspace):
    return lambda text, **turn: workspace.chats.send(workspace.chats.open().id, text, Turn(**turn))


@pytest.fixture
def transfers():
    """Account 99 sends to very many."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"sender": random.integers(0, 60, 400), "receiver": random.integers(0, 60, 400)})
    frame = pd.concat([frame, pd.DataFrame({"sender": 99, "receiver": range(55)})], ignore_index=True)
    moments = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 90 * 24, len(frame)), "h")
    return frame.assign(timestamp=moments.as_unit("s").astype(int), amount=random.integers(1, 50, len(frame)))


async def test_segments_are_found_described_and_kept_as_a_table(workspace, write, ask):
    random, kinds = np.random.default_rng(0), np.repeat([0, 1, 2], [90, 60, 30])
    spend, visits = (np.array(means)[kinds] + random.normal(0, 1, 180) for means in ([10, 40, 10], [5, 5, 30]))
    workspace.add(
        [write(pd.DataFrame({"id": range(180), "spend": spend, "visits": visits, "open": ["Yes"] * 179 + ["No"]}))]
    )
    reply = await ask("Find segments")
    assert reply.outcome.rows[1][:2] == [2, 60] and reply.outcome.rows[1][2].startswith("high spend")
    assert [row[0] - 1 for row in rows_of(workspace, workspace.dataset("table segments"))[1:]] == kinds.tolist()
    assert list(workspace.project.versions[workspace.dataset("table segments").version].column("open").spelling) == [
        "No",
        "Yes",
    ]


async def test_noise_is_not_called_segments(workspace, write, ask):
    workspace.add([write(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=list("abcde")))])
    assert (await ask("Segment the rows into three groups")).text.startswith(
        "The rows form no clear groups, so these 3"
    )


async def test_unusual_rows_say_why(workspace, write, ask):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": (size := random.uniform(10, 100, 500)), "price": size * 3 + random.normal(0, 3, 500)})
    frame = frame.assign(age=random.normal(40, 5, 500), kind=random.choice(["a", "b"], 500))
    frame.loc[0, ["size", "price"]], frame.loc[1, "age"], frame.loc[2, "kind"] = (20, 250), 140, "z"
    workspace.add([write(frame)])
    reasons = " ".join(row[1] for row in (await ask("Find the 6 most unusual rows")).outcome.rows)
    assert [
        part for part in ("price 250 is high for its other", "age 140 is far", "kind z is rare") if part not in reasons
    ] == []


async def test_a_network_agrees_with_networkx(workspace, write, ask, transfers):
    workspace.add([write(transfers)])
    days = pd.to_datetime(transfers.timestamp, unit="s").dt.strftime("%F")
    graph = networkx.from_pandas_edgelist(
        transfers[days.between("2024-01-10", "2024-02-10")], "sender", "receiver", create_using=networkx.DiGraph
    )
    outcome = (await ask("Describe the network from 2024-01-10 to 2024-02-10")).outcome
    ours = dict(zip(outcome.columns, outcome.rows[0], strict=True))
    assert (ours["accounts"], ours["edges"], ours["density"]) == (
        len(graph),
        len(graph.edges),
        pytest.approx(networkx.density(graph)),
    )

    whole = networkx.from_pandas_edgelist(transfers, "sender", "receiver", "amount", networkx.MultiDiGraph)
    simple = networkx.DiGraph(whole)
    assert (
        (await ask("Unusual accounts")).outcome.rows[0][0]
        == (await ask("Top accounts by out-degree")).outcome.rows[0][0]
        == "99"
    )
    script(workspace, call("network", table="table", task="out-degree"), "It is 99.")
    assert (await ask("Who is the hub?", agent=True)).text == "It is 99."
    await ask("Network features")
    heading, *rows = rows_of(workspace, workspace.dataset("table accounts"))
    features = pd.DataFrame(rows, columns=heading).astype({"account": int}).set_index("account")
    for name, theirs in (
        ("in-degree", simple.in_degree),
        ("degree", simple.degree),
        ("volume", whole.degree(weight="amount")),
    ):
        assert features[name].to_dict() == dict(theirs)


def test_from_the_menus(in_window, write, transfers):
    async def scenario(window):
        drop(window, write(transfers))
        await table_shown(window)
        command(window, "Network…")
        choosing, chat = await dialog(window, NetworkDialog), window.panes.chat
        choosing.task.choose("neighbourhood")
        choosing.entries[0].setText("99")
        press(choosing, "Start")
        await until(lambda: "99 sends to 55 accounts and receives from 0." in texts(chat) and not window.jobs.busy)
        await until(lambda: (view := chat.findChild(ChartView)) and view.picture.is_drawn)
        for title, words in (("Find Unusual Rows", "most unusual rows"), ("Find Segments", "Segment 1,")):
            command(window, title)
            await until(lambda words=words: words in texts(chat) and not window.jobs.busy)

    in_window(scenario)


@pytest.fixture
def shop(write):
    """Lamps cost most. Birch stops buying in the autumn, and Cedar starts."""
    random, days = np.random.default_rng(0), pd.date_range("2023-01-02", "2024-12-29")
    sales = pd.DataFrame({"day": days.repeat(3), "client_id": np.tile([11, 12, 13], len(days))})
    late = sales["day"] > "2024-09-01"
    sales = sales[~((sales["client_id"] == 12) & late) & ((sales["client_id"] != 13) | late)]
    sales = sales.assign(item=random.choice(["lamp", "bulb"], len(sales)), till=random.choice(["a", "b"], len(sales)))
    sales = sales.assign(price=np.where(sales["item"] == "lamp", 40, 4), quantity=random.integers(1, 4, len(sales)))
    clients = pd.DataFrame({"client_id": [11, 12, 13], "name": ["Alder", "Birch", "Cedar"]})
    return sales, [write(sales, "sales.csv"), write(clients, "clients.csv")]


async def test_drivers_movers_and_a_forecast_across_linked_tables(workspace, shop, ask):
    sales, files = shop
    workspace.add(files)
    await ask("revenue is price times quantity")
    revenue = sales["price"] * sales["quantity"]
    first, *others = (await ask("What drives revenue?")).outcome.rows
    assert first[::2] == ["item", "lamp", "bulb"] and first[3] == pytest.approx(revenue[sales["item"] == "lamp"].mean())
    assert first[1] == pytest.approx(
        100 * revenue.groupby(sales["item"]).transform("mean").var() / revenue.var(), abs=0.5
    )
    assert {row[1] for row in others} == {0} and not {"price", "quantity"} & {row[0] for row in others}
    lately = revenue[(sales["client_id"] == 12) & (sales["day"] > "2024-06-30")].sum()
    assert (await ask("Which clients are slipping?")).outcome.rows[0][::2] == ["Birch", lately]
    assert (await ask("Which clients are growing in quantity?")).outcome.rows[0][:2] == ["Cedar", 0]
    assert "The next 3 months should come to about" in (await ask("Forecast revenue for next quarter")).text


@pytest.mark.parametrize(
    "question",
    [
        "What does next quarter look like?",
        "What will revenue be next quarter?",
        "Predict revenue for the next 3 months",
        "How does revenue look in the coming quarter?",
        "What's the outlook for revenue next quarter?",
    ],
)
async def test_a_forecast_in_other_words(workspace, shop, ask, question):
    workspace.add(shop[1])
    reply = await ask(question)
    assert reply.outcome.chart.y.lower() == "revenue" and "The next 3 months should come to about" in reply.text


def test_drivers_and_movers_from_the_menu(in_window, shop):
    async def scenario(window):
        drop(window, *shop[1])
        await table_shown(window)
        command(window, "Find Drivers…")
        drivers = await dialog(window, DriversDialog)
        drivers.value.choose(Name("price", "sales"))
        press(drivers, "Start")
        await until(lambda: "“item” explains 100%" in texts(window.panes.chat) and not window.jobs.busy)
        command(window, "Who Is Falling or Rising…")
        press(await dialog(window, MoversDialog), "Start")
        await until(lambda: "most for Birch" in texts(window.panes.chat))

    in_window(scenario)


async def test_terse_questions_across_tables_and_time(workspace, shop, ask):
    sales, files = shop
    workspace.add(files)
    await ask("revenue is price times quantity")
    revenue = sales["price"] * sales["quantity"]
    by_month = revenue.groupby(sales["day"].dt.to_period("M")).sum()
    monthly = await ask("Monthly revenue")
    assert [row[1] for row in monthly.outcome.rows] == by_month.tolist()
    assert f"{by_month.max():,} in {by_month.idxmax().strftime('%b %Y')}" in monthly.text
    assert (await ask("Top 1 client by revenue in 2023")).outcome.rows[0][1] == (
        revenue[sales["day"] < "2024"].groupby(sales["client_id"]).sum().max()
    )
    assert (await ask("What was revenue for Birch?")).outcome.rows == [[revenue[sales["client_id"] == 12].sum()]]
    growth = by_month[12:].sum() / by_month[:12].sum() - 1
    assert (await ask("Year over year change in revenue")).outcome.rows[1][1] == pytest.approx(growth)
    assert (await ask("Monthly revenue before refunds")).status != "answered"


async def test_a_name_in_two_tables_is_asked_about(workspace, write, ask):
    towns = {"buyer": ["Moss", "Bergen", "Oslo", "Moss"] * 5, "seller": ["Oslo", "Bergen", "Oslo", "Moss"] * 5}
    sales = pd.DataFrame({"buyer_id": [*range(101, 121)] * 3, "seller_id": [*range(501, 521)] * 3, "cost": 2.5})
    people = [
        write(pd.DataFrame({f"{who}_id": sales[f"{who}_id"][:20], "town": towns[who]}), f"{who}s.csv")
        for who in ("buyer", "seller")
    ]
    workspace.add([write(sales, "sales.csv"), *people])
    reply = await ask("Total cost by town")
    assert reply.status == "unsure" and {option.line.split(" by ")[1] for option in reply.options} == {
        "buyers.town",
        "sellers.town",
    }
    assert (await ask("Total cost by seller town")).outcome.rows == [["Bergen", 37.5], ["Moss", 37.5], ["Oslo", 75]]
