"""Segments, unusual rows and networks."""

import networkx
import numpy as np
import pandas as pd
import pytest

from driving import command, dialog, drop, press, table_shown, texts, until
from helpers import call, rows_of, script
from stillroom.ui.analysis.studies import NetworkDialog
from stillroom.ui.chart import ChartView
from stillroom.workspace.turns import Turn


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
    workspace.add([write(pd.DataFrame({"id": range(180), "spend": spend, "visits": visits}))])
    reply = await ask("Find segments")
    assert reply.outcome.rows[1][:2] == [2, 60] and reply.outcome.rows[1][2].startswith("high spend")
    assert [row[0] - 1 for row in rows_of(workspace, workspace.dataset("table segments"))[1:]] == kinds.tolist()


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
        await until(lambda: (view := chat.findChild(ChartView)) and view.canvas.figure.axes)
        for title, words in (("Find Unusual Rows", "most unusual rows"), ("Find Segments", "Segment 1,")):
            command(window, title)
            await until(lambda words=words: words in texts(chat) and not window.jobs.busy)

    in_window(scenario)
