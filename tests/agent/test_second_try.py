"""What the model's own code gives is stated only when an independent try agrees."""

import asyncio

import pytest

from helpers import call, script
from stillroom.agent.agreement import agree
from stillroom.chat.turns import Turn
from stillroom.core.chats import Outcome
from stillroom.core.events import Replying
from stillroom.inference.standins import CallableModel

TOTALS = call("query", sql="SELECT region, sum(amount) AS total FROM sales GROUP BY 1")
ANSWER = "North sold 350."


@pytest.fixture
def ask(workspace, write):
    workspace.imports.add([write("region,amount\nNorth,100\nNorth,250\nSouth,40\n", "sales.csv")])
    chat = workspace.chats.open().id
    return lambda **turn: workspace.chats.send(chat, "Sales by region?", Turn(agent=True, **turn))


@pytest.mark.parametrize(
    ("summary", "status", "said"),
    [("sum()", "answered", "results agree"), ("max()", "unsure", "another result"), ("summ()", "unsure", "try failed")],
)
async def test_sql_is_tried_again_in_python_which_never_sees_it(workspace, ask, summary, status, said):
    again = call("run_python", code=f"tables['sales'].groupby('region').amount.{summary}")
    model = script(workspace, TOTALS, ANSWER, again)
    reply = await ask()
    assert (reply.status, reply.text, reply.outcome.language) == (status, ANSWER, "sql") and said in reply.reading
    assert ("suggestion" in reply.reading) == (status == "unsure") and len(reply.steps) == 2
    first, _, second = model.requests
    assert second.messages[:-1] == first.messages[:-1] and "350" not in str(second.messages)
    assert [each["properties"]["tool"]["const"] for each in second.shape["anyOf"]] == ["run_python"]


async def test_without_python_the_second_try_is_worded_otherwise(workspace, ask):
    again = call("query", sql="WITH s AS (FROM sales) SELECT sum(amount), region FROM s GROUP BY 2")
    model = script(workspace, TOTALS, ANSWER, again)
    assert (await ask(tools=["query"])).status == "answered" and "WITH" in model.requests[-1].messages[-1]["content"]


async def test_one_try_cannot_vouch_for_two_results_or_for_none(workspace, ask):
    model = script(workspace, TOTALS, call("query", sql="SELECT min(amount) FROM sales"), f"{ANSWER} One sale was 40.")
    assert ((await ask()).status, len(model.requests)) == ("unsure", 3)
    model = script(workspace, TOTALS, "Sales look healthy.")
    assert ((await ask()).status, len(model.requests)) == ("unsure", 2)
    model = script(workspace, "I cannot tell.")
    assert ((await ask()).status, len(model.requests)) == ("unsure", 1)


async def test_progress_shows_and_a_stop_in_the_second_try_keeps_the_suggestion(workspace, ask):
    replies, shown = [TOTALS, {"answer": ANSWER}], []

    async def reply(request):
        if not replies:
            task.cancel()
            await asyncio.Event().wait()
        return replies.pop(0)

    workspace.chats.use(CallableModel(reply, "grammar"))
    workspace.project.events.listeners.append(lambda e: isinstance(e, Replying) and shown.append(e.reply.reading))
    task = asyncio.ensure_future(ask())
    with pytest.raises(asyncio.CancelledError):
        await task
    assert {"Reading the question…", "Reading the result…", "Working it out a second way…"} < set(shown)
    stored = workspace.project.messages.all()[-1].reply
    assert (stored.status, stored.ending, stored.outcome.count) == ("unsure", "stopped", 2)
    assert stored.reading == "This is a worked suggestion from the language model."


def result(given):
    if isinstance(given, str):
        return Outcome(text=given)
    return Outcome(columns=list("abc")[: len(given[0])], rows=given, count=len(given))


@pytest.mark.parametrize(
    ("one", "other", "agrees"),
    [
        ([[0.1 + 0.2]], "0.3\n", True),
        ([[7]], "cell.py:1: FutureWarning: It is old.\n  df.old\n7\n", True),
        ([["North"]], "'North'\n", True),
        ([["a", 1], ["b", 2]], [[2.0, "b"], [1.0, "a"]], True),
        ([["2024-01-01", None], ["2024-02-01", 1]], [["2024-01-01 00:00:00", None], ["2024-02-01 00:00:00", 1]], True),
        ([["a", 1], ["b", 2]], [["a", 2], ["b", 1]], False),
        ([["a", 1], ["b", 2]], [["a"], ["b"]], False),
        ([["a", 1], ["b", 2]], [["a", 1]], False),
        ([[0.00001]], [[0.00002]], False),
        ([[65.27]], [[65.2712]], True),
        ([[0.03]], [[0.034]], False),
        ([[0]], "0", False),
        ("", "", False),
    ],
)
def test_results_agree_by_their_values(one, other, agrees):
    assert agree(result(one), result(other)) == agree(result(other), result(one)) == agrees


def test_a_result_that_was_cut_agrees_with_nothing():
    cut = result([[1], [2]]).changed(count=3)
    assert not agree(cut, cut)


async def test_two_tries_cannot_state_what_the_tables_lack(workspace, ask):
    again = call("run_python", code="tables['sales'].amount.mean()")
    script(workspace, call("query", sql="SELECT avg(amount) FROM sales"), "It is 130.", again)
    reply = await workspace.chats.send(workspace.chats.open().id, "What is the average age of our pilots?")
    assert reply.status == "unsure" and "results agree" in reply.reading and "hold nothing for" in reply.reading
