"""Doubt is one short question, and its answer is remembered."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from stillroom.chat.turns import Turn
from stillroom.core.catalogue import Sense
from stillroom.core.query import Name
from stillroom.explore.doubts import Doubts
from stillroom.questions.asking import Understanding
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.finding import spans_in
from stillroom.questions.spans.span import Span

ORDERS = pd.DataFrame(
    {
        "Customer Name": ["Ann Lee", "Bo Roy", "Cy Fox", "Ann Lee"] * 10,
        "Shop": ["Leeds", "York"] * 20,
        "Depot": ["Leeds", "Leeds", "Leeds", "Hull"] * 10,
        "Sales": [10.5, 20.0, 30.0, 40.0] * 10,
        "List Price": [5.5, 6.0, 7.0, 8.0] * 10,
        "Net Price": [1.5, 2.0, 3.0, 4.0] * 10,
        "Returned": ["Yes", "No", "No", "No"] * 10,
    }
)


@pytest.fixture
def say(workspace, write):
    workspace.add([write(ORDERS, "orders.csv")])

    async def saying(*texts):
        """The last reply of a new chat."""
        chat = workspace.chats.open().id
        return [await workspace.chats.send(chat, text) for text in texts][-1]

    return saying


async def test_an_unknown_name_is_asked_about_once(workspace, say):
    doubt = await say("top shops by zorb")
    assert doubt.status != "answered" and "“zorb”" in doubt.text
    assert [doubt.unplaced.text[start:end] for start, end in doubt.unplaced.places] == ["zorb"]
    assert doubt.options[0].text == "Sales"
    answer = await say("top shops by zorb", "sales")
    assert answer.outcome.rows == [["York", 600], ["Leeds", 405]] and "“zorb” means “Sales”" in answer.noted
    assert (await say("total zorb")).outcome.rows == [[1005]]
    workspace.catalogues.correct_column("orders", "Sales", words=[])
    assert (await say("total zorb")).status != "answered"


async def test_a_word_may_be_a_row(workspace, say):
    doubt = await say("average sales of zorbs")
    assert doubt.options[0].text == "A row of “orders”"
    assert (await say("average sales of zorbs", "1")).outcome.rows == [[25.125]]
    assert "zorb" in workspace.catalogues.current().table("orders").row_words


async def test_a_shortened_name_is_asked_about_once(say):
    doubt = await say("average price")
    assert doubt.text == "Which do you mean by “price”?"
    assert {option.text for option in doubt.options} == {"List Price", "Net Price"}
    assert (await say("average price", "Net Price")).outcome.rows == [[2.625]]
    assert (await say("highest price")).outcome.rows == [[4]]
    assert (await say("highest list price")).outcome.rows == [[8]]


async def test_a_value_of_two_columns_is_asked_about_each_time(workspace, say):
    assert (await say("total sales for Leeds", "“Leeds” in “Depot”")).outcome.rows == [[605]]
    assert workspace.project.lessons.all() == []
    assert (await say("total sales for Leeds")).text == "Which do you mean by “Leeds”?"


async def test_two_doubts_are_two_questions(say):
    assert (await say("total zorb for Leeds", "Sales")).text == "Which do you mean by “Leeds”?"
    assert (await say("total zorb for Leeds", "“Leeds” in “Shop”")).outcome.rows == [[405]]


def reply_with_guesses(workspace, text, columns):
    """`columns` holds the guess for each token's place."""
    lexicon = workspace.questions.lexicon()
    question = spans_in(text, lexicon)
    spans = [span for span in question.spans if span.start not in columns]
    spans += [Span(n, n + 1, "COLUMN", Name(name, "orders"), 1, is_a_guess=True) for n, name in columns.items()]
    question = replace(question, spans=spans)
    understood = Understanding(question, read_exactly(question, lexicon.catalogue)[:1])
    return Doubts(understood, lexicon.catalogue, "", None, lambda _: True).reply()


async def test_guesses_are_asked_about_one_at_a_time(workspace, say):
    reply = reply_with_guesses(workspace, "total zorb by blick", {1: "Sales", 3: "Shop"})
    assert (reply.text, reply.options[0].line) == ("By “zorb”, do you mean “Sales”?", "")


async def test_an_everyday_operator_is_never_made_a_name(workspace, say):
    reply = reply_with_guesses(workspace, "total spread", {1: "Sales"})
    assert (await workspace.chats.choose(workspace.chats.open().id, reply.options[0])).outcome.rows == [[1005]]
    assert workspace.project.lessons.all() == []


async def test_a_guess_is_confirmed(workspace, say):
    reply = reply_with_guesses(workspace, "total zorb", {1: "Sales"})
    assert reply.text == "By “zorb”, do you mean “Sales”?"
    chat = workspace.chats.open().id
    workspace.chats.record(chat, "total zorb", reply)
    assert (await workspace.chats.send(chat, "Yes")).outcome.rows == [[1005]]
    assert (await say("average zorb")).outcome.rows == [[25.125]]


async def test_no_teaches_nothing(workspace, say):
    assert (await say("average price", "neither")).status == "unsure"
    assert workspace.project.lessons.all() == []


@pytest.mark.parametrize(
    ("kind", "name", "value", "count"),
    [("row", "", "", 40), ("thing", "customer", "", 3), ("value", "Depot", "Hull", 10), ("no", "Returned", "", 30)],
)
async def test_each_kind_of_word_is_kept(workspace, say, kind, name, value, count):
    workspace.catalogues.teach_sense(Sense(word="zorb", kind=kind, table="orders", name=name, value=value), "")
    assert (await say("how many zorbs")).outcome.rows == [[count]]


async def test_a_choice_whose_column_has_gone_teaches_nothing(workspace, say):
    option = (await say("top shops by zorb")).options[0]
    gone = option.changed(line="show sum(Gone)", teaches=[option.teaches[0].changed(name="Gone")])
    assert (await workspace.chats.choose(workspace.chats.open().id, gone)).status == "unanswerable"
    assert workspace.project.lessons.all() == []


async def test_a_preview_is_of_questions_for_the_tables_alone(workspace, say):
    await say("total sales by shop")
    chat = workspace.project.chats.ids()[-1]
    follow_up = workspace.chats.preview(chat, "only Hull", Turn())
    assert "Sales for each Shop" in follow_up.reading and "Hull" in follow_up.reading
    assert workspace.chats.preview(chat, "total zorb by shop", Turn()).unplaced == [(6, 10)]
    assert workspace.chats.preview(chat, "predict Returned", Turn()) is None
    assert len(workspace.project.messages.all()) == 2


def test_no_pick_ends_a_batch(stillroom, write):
    stillroom("add", "p.stillroom", write(ORDERS, "orders.csv"))
    said = ["rename Shop to Store", "1", "average price", "net price", "total sales"]
    lines = "\n".join(json.dumps({"question": text, "chat": "one"}) for text in said)
    replies = stillroom("ask", "p.stillroom", "-", "--json", lines=lines)
    assert [reply["status"] for reply in replies] == ["unsure", "unsure", "unsure", "answered", "answered"]
    assert replies[3]["rows"] == [[2.625]]
