"""Where each kind of message goes."""

from dataclasses import replace
from typing import get_args

import pytest

from stillroom.chat import intents as to
from stillroom.chat.routing import Context, requests_in, route
from stillroom.data.sample import SAMPLE_TABLE

TABLES = Context(tables={"customers": ["monthly_fee", "plan", "churned"], "shops": ["town", "network"]})
DOCUMENTS = Context(documents={"travel_policy.pdf": 3, "accounts.pdf": 40})
BOTH = replace(TABLES, documents=DOCUMENTS.documents)
ROUTES = [
    ("What is the average fee by plan?", TABLES, to.AskTables()),
    ("How well can we predict churn?", TABLES, to.AskTables()),
    ("Total fee by network", TABLES, to.AskTables()),
    ("What’s in this table?", TABLES, to.Overview()),
    ("Summarise the data", BOTH, to.Overview()),
    ("What columns are there?", BOTH, to.AboutProject("columns")),
    ("Predict churned", TABLES, to.BuildModel()),
    ("Could you build a churn model?", TABLES, to.BuildModel()),
    ("Predict churned", Context(), to.BuildModel()),
    ("Who will leave?", replace(TABLES, mode="auto"), to.BuildModel()),
    ("Forecast monthly fee for the next 3 months", TABLES, to.Forecast("monthly fee for the next 3 months")),
    ("Predict sales for the next year", TABLES, to.Forecast("sales for the next year")),
    ("What will sales be next quarter?", TABLES, to.Forecast("sales next quarter")),
    ("What drives network fees?", replace(TABLES, networks=["shops"]), to.FindDrivers("network fees")),
    ("Which plans are falling in fee?", TABLES, to.FindMovers("plans", "fee", falling=True)),
    ("Which towns are growing?", TABLES, to.FindMovers("towns", "", falling=False)),
    ("Find four segments by plan and churned", TABLES, to.FindPatterns("segments", ["plan", "churned"], 4)),
    ("Please segment the customers into 3 groups", TABLES, to.FindPatterns("segments", [], 3)),
    ("Show the 5 most unusual rows", TABLES, to.FindPatterns("unusual rows", [], 5)),
    ("Who are the top accounts?", replace(TABLES, networks=["shops"]), to.StudyNetwork("shops")),
    ("Rename town to city", TABLES, to.PrepareTable("shops", "rename", {"column": "town", "name": "city"})),
    ("Convert the fees to euros", TABLES, to.AskTables()),
    (
        "Add a column x that is fee times 2.",
        TABLES,
        to.PrepareTable("customers", "compute", {"name": "x", "formula": "fee times 2"}),
    ),
    ("Our fiscal year starts in April", TABLES, to.SetFiscalYear(4)),
    ("Use wt as the weight", TABLES, to.SetWeight("wt")),
    ("Turn weighting off", TABLES, to.SetWeight("")),
    ("yearly is monthly fee times 12", TABLES, to.Define("yearly", "monthly fee times 12")),
    ("Which fees exceed the spending limit?", BOTH, to.ApplyLimit("Which fees", "spending limit", is_over=True)),
    ("Which fees exceed the limit of 500?", BOTH, to.AskTables()),
    ("Summarise the travel policy", BOTH, to.Summarise(["travel_policy.pdf"])),
    ("Summarise the longest document", BOTH, to.Summarise(["accounts.pdf"])),
    ("Summarise fee by plan", BOTH, to.AskTables()),
    ("Who books flights?", DOCUMENTS, to.AskDocuments()),
    ("What does the policy say about fees?", BOTH, to.AskDocuments()),
    ("Who books flights?", replace(BOTH, chosen_documents=["accounts.pdf"]), to.AskDocuments()),
    ("And in 2021?", replace(BOTH, last_document_question="What was revenue in 2020?"), to.AskDocuments()),
    ("Search the web for exchange rates", replace(TABLES, can_search_the_web=True), to.SearchWeb("exchange rates")),
    ("Search the web for exchange rates", TABLES, to.AskTables()),
    ("Forecast fee", replace(TABLES, wants_the_agent=True), to.AskAgent()),
    ("Hello", Context(), to.AskAgent()),
]


@pytest.mark.parametrize(("text", "context", "intent"), ROUTES, ids=[text for text, *_ in ROUTES])
def test_a_message_has_one_route(text, context, intent):
    assert route(text, context) == intent
    assert len(requests_in(text, context)) <= 1


def test_every_intent_has_a_route_and_a_handler(workspace):
    every = set(get_args(to.Intent))
    assert {type(intent) for *_, intent in ROUTES} == set(workspace.chats._handlers.by_intent) == every


async def test_a_word_of_a_columns_name_is_no_condition(workspace):
    """ "Monthly" is also a value of `contract`."""
    workspace.add([SAMPLE_TABLE])
    reply = await workspace.chats.send(workspace.chats.open().id, "Forecast monthly fee for the next 3 months")
    assert (reply.status, reply.outcome.study.value, reply.outcome.count) == ("answered", "customers.monthly_fee", 3)
    refused = await workspace.chats.send(workspace.chats.open().id, "Forecast monthly fee in the North")
    assert refused.status == "unanswerable" and "North" in refused.text
