"""Each thing that a plan can say becomes a line that gives the right rows."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from stillroom.core.errors import BadInput
from stillroom.questions.converting import line_for
from stillroom.questions.plans import Condition, Plan, Term
from stillroom.workspace import Workspace

CLIENTS = "client_id,city,credit\n1,Oslo,100\n2,Oslo,50\n3,Rome,7\n4,Rome,1\n"
ORDERS = """order_id,client_id,item,day,amount,weight,tags
10,1,tea,2024-01-05,10,1,"[red, blue]"
11,1,tea,2024-01-20,20,,[]
12,2,tea,2024-03-02,40,3,[red]
13,3,jam,2024-03-31,80,4,[]
14,1,jam,2024-04-01,50,5,[]
"""


def term(column="", function="", table="orders", **more):
    return Term(table=table, column=column, function=function, **more)


def where(column, test, *values, function="", **more):
    return Condition(term=term(column, function), test=test, values=list(values), **more)


COUNT, TOTAL, ITEM, ID = term(function="count"), term("amount", "sum"), term("item"), term("order_id")
CLIENT, CREDIT = term("client_id", table="clients"), term("credit", "sum", "clients")
TEA, JAM = where("item", "=", "tea"), where("item", "=", "jam")
LARGEST = {"order": term("amount"), "descending": True, "limit": 1}
BEST_ITEM = {"group": [ITEM], "order": TOTAL, "limit": 1}
CASES = [
    (Plan(select=[CREDIT], where=[TEA]), [[150]]),
    (Plan(select=[CREDIT], group=[ITEM]), [["jam", 107], ["tea", 150]]),
    (Plan(select=[COUNT], group=[term("city", table="clients")]), [["Oslo", 4], ["Rome", 1]]),
    (Plan(select=[CLIENT], absent="orders"), [[4]]),
    (Plan(select=[CLIENT], absent="orders", where=[JAM]), [[2], [4]]),
    (Plan(select=[CLIENT], through=["orders"]), [[1], [2], [3]]),
    (Plan(select=[term("client_id")], where=[TEA, JAM], joiner="both"), [[1]]),
    (Plan(select=[COUNT], where=[TEA, JAM, where("amount", ">", 45)]), [[2]]),
    (Plan(select=[COUNT], where=[where("amount", "=", 10), where("amount", "=", 20), JAM], joiner="or"), [[4]]),
    (Plan(select=[COUNT], group=[term("tags")]), [["blue", 1], ["red", 2]]),
    (Plan(select=[term("tags", "distinct")]), [[2]]),
    (Plan(select=[COUNT], where=[where("tags", "=", "red")]), [[2]]),
    (Plan(select=[COUNT], where=[where("tags", "missing")]), [[3]]),
    (Plan(select=[COUNT], where=[where("item", "lacks", "E")]), [[2]]),
    (Plan(select=[TOTAL], where=[where("day", "=", "2024-03-01", until="2024-04-01")]), [[120]]),
    (Plan(select=[TOTAL], where=[where("day", "=", "2024-01-20", until="2024-03-03")]), [[60]]),
    (Plan(select=[TOTAL], where=[where("day", ">", "2024-01-01", until="2024-04-01")]), [[50]]),
    (
        Plan(select=[term("amount", "range"), term("weight", "missing"), term("weight", "missing share")]),
        [[70, 1, 0.2]],
    ),
    (Plan(select=[term("amount", "sum", operator="*", other=("orders", "weight"))]), [[700]]),
    (Plan(select=[COUNT], group=[term("amount", part="bands")], threshold=50), [[0, 3], [50, 2]]),
    (Plan(select=[ID], where=[where("amount", ">", against=term("amount", "average"))], benchmark=[JAM]), [[13]]),
    (
        Plan(
            select=[COUNT],
            group=[ITEM],
            having=[where("amount", ">", function="average", against=term("amount", "average"))],
        ),
        [["jam", 2]],
    ),
    (Plan(select=[ID], **LARGEST, skip=1), [[14, 50]]),
    (Plan(select=[ITEM], distinct=True), [["jam"], ["tea"]]),
    (Plan(**BEST_ITEM), [["tea", 70]]),
    (
        Plan(select=[TOTAL], group=[term("day", part="month")], change=True),
        [
            ["2024-01-01", 30, None, None],
            ["2024-02-01", 0, -30, -1],
            ["2024-03-01", 120, 120, None],
            ["2024-04-01", 50, -70, -70 / 120],
        ],
    ),
    (Plan(kind="share", select=[COUNT], claim=[TEA]), [[0.6]]),
    (Plan(kind="share", select=[COUNT], claim=[where("weight", ">", 3)]), [[0.4]]),
    (Plan(kind="share", select=[TOTAL], claim=[TEA]), [[0.35]]),
    (
        Plan(
            kind="share",
            select=[COUNT],
            claim=[TEA],
            group=[term("client_id")],
            having=[where("", ">", 1, function="count")],
        ),
        [[1, 2 / 3]],
    ),
    (Plan(kind="any", select=[term()], claim=[where("amount", ">", 70)]), [[True]]),
    (Plan(kind="none", select=[term()], where=[where("amount", ">", 70)]), [[False]]),
    (Plan(kind="none", group=[ITEM], having=[where("", ">", 3, function="count")]), [[True]]),
    (Plan(kind="unique", select=[ITEM]), [[False]]),
    (Plan(kind="claim", claim=[where("amount", ">", 5)]), [[True]]),
    (Plan(kind="claim", claim=[where("amount", ">", 50, function="average")], where=[JAM]), [[True]]),
    (Plan(kind="claim", claim=[where("", ">", 2, function="count")], group=[ITEM]), [[False]]),
    (Plan(kind="claim", claim=[JAM], **LARGEST), [[True]]),
    (Plan(kind="claim", claim=[TEA], **LARGEST), [[False]]),
    (Plan(kind="claim", claim=[TEA], **BEST_ITEM), [[True]]),
    (Plan(kind="claim", claim=[TEA], descending=True, **BEST_ITEM), [[False]]),
    (Plan(kind="versus", select=[TOTAL], claim=[JAM, TEA], descending=True), [[True]]),
    (Plan(kind="gap", select=[TOTAL], claim=[JAM]), [[60]]),
]


def rows_from(workspace, plan):
    return workspace.questions.run(line_for(plan, workspace.questions.schema())).outcome.rows


def test_each_part_of_a_plan(workspace, write):
    workspace.imports.add([write(CLIENTS, "clients.csv"), write(ORDERS, "orders.csv")])
    for plan, rows in CASES:
        assert rows_from(workspace, plan) == rows, line_for(plan, workspace.questions.schema())
    with pytest.raises(BadInput, match="numbers"):
        rows_from(workspace, Plan(select=[term("item", "sum")]))


def test_text_stays_text(workspace, write):
    name, value = 'a"; DROP--', "x' OR '1'='1"
    workspace.imports.add([write(pd.DataFrame({name: [value, "y", "z"], "n": [1, 2, 3]}), "orders.csv")])
    assert rows_from(workspace, Plan(select=[term("n", "sum")], where=[where(name, "=", value)])) == [[1]]


async def test_a_stored_share_becomes_a_fraction_and_a_stored_option_runs(theirs):
    with closing(sqlite3.connect(theirs)) as file, file:
        (table,) = (json.loads(body)["name"] for (body,) in file.execute("SELECT body FROM datasets"))
        messages = {id: json.loads(body) for id, body in file.execute("SELECT id, body FROM messages")}
        ((id, pinned),) = ((id, message) for id, message in messages.items() if message.get("pinned"))
        rows = term(function="count", table=table)
        share = Plan(kind="share", select=[rows], claim=[Condition(term=term("late", table=table), test="true")])
        stored = {"plan": share.model_dump(), "columns": ["percent", "part", "of"], "rows": [[25.0, 1, 4]], "count": 1}
        pinned["reply"]["outcome"] |= stored
        pinned["reply"]["options"] = [{"text": "How many?", "plan": Plan(select=[rows]).model_dump()}]
        file.execute("UPDATE messages SET body = ? WHERE id = ?", (json.dumps(pinned), id))
    workspace = Workspace(theirs)
    message = workspace.project.messages[id]
    outcome = message.reply.outcome
    assert (outcome.rows, outcome.formats[0].style) == ([[0.25, 1, 4]], "fraction")
    ((fraction, part, whole),) = workspace.questions.run(outcome.line).outcome.rows
    assert 0 < part < whole and fraction == pytest.approx(part / whole)
    assert (await workspace.chats.choose(message.chat, message.reply.options[0])).outcome.rows == [[whole]]
    await workspace.close()
