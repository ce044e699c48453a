"""A language model writes a line for what the readers could not answer. Its replies are scripted, bad ones too."""

import pandas as pd
import pytest

from stillroom.explore.hearing import opening_request
from stillroom.inference.interface import complete
from stillroom.inference.standins import ScriptedModel
from stillroom.queries.parsing import parse

DEALS = pd.DataFrame(
    {
        "Zone": ["North", "South", "West"] * 20,
        'Size "XL"': ["Tall", "Short"] * 30,
        "Wonga": [10.5 * n for n in range(60)],
        "List Price": [5.5, 6.0, 7.0] * 20,
        "Net Price": [1.5, 2.0, 3.0] * 20,
    }
)
BY_ZONE = DEALS.groupby("Zone")["Wonga"].sum().to_dict()
QUESTION = "total zorp by zone"


@pytest.fixture
def ask(workspace, write):
    workspace.add([write(DEALS, "deals.csv")])

    async def asking(text, *replies):
        model = ScriptedModel(*replies)
        workspace.chats.use(model)
        reply = await workspace.chats.send(workspace.chats.open().id, text)
        assert not model.replies
        return reply, model.requests

    return asking


async def test_a_line_is_stated_with_the_word_that_the_model_vouches_for(workspace, ask):
    reply, requests = await ask(QUESTION, "show sum(Wonga) by Zone", "Wonga")
    assert (reply.status, dict(reply.outcome.rows)) == ("answered", BY_ZONE)
    assert "It takes “zorp” to mean “Wonga”." in reply.reading
    assert "sum(Wonga)" not in str(requests[1].messages[-1])
    assert requests[0].messages[:3] == requests[1].messages[:3]
    await workspace.chats.choose(workspace.chats.open().id, reply.options[0])
    again, requests = await ask("average zorp")
    assert (again.outcome.rows, requests) == ([[DEALS["Wonga"].mean()]], [])


@pytest.mark.parametrize("meaning", ["lacking", '"Net Price"', "nothing", "Sure! It means Wonga."])
async def test_a_word_that_the_model_does_not_vouch_for_is_not_answered(ask, meaning):
    reply, _ = await ask(QUESTION, "show sum(Wonga) by Zone", meaning)
    assert (reply.status == "answered", reply.outcome) == (False, None)


async def test_a_faulty_line_goes_back_once_with_its_fault(ask):
    reply, requests = await ask(QUESTION, "show sum(Wonka) by Zone", "```\nshow sum(Wonga) by Zone\n```", "Wonga")
    assert "no column or measure “Wonka”" in requests[1].messages[-1]["content"]
    assert dict(reply.outcome.rows) == BY_ZONE


async def test_a_line_that_drops_a_value_is_never_stated(ask):
    reply, requests = await ask("total zorp in the North", "show sum(Wonga)", "show sum(Wonga)")
    assert "“North”" in requests[1].messages[-1]["content"]
    assert reply.status != "answered"


async def test_a_line_that_adds_a_condition_is_never_stated(ask):
    reply, _ = await ask(QUESTION, 'show sum(Wonga) by Zone where "Net Price" > 2', "Wonga")
    assert reply.status != "answered"


async def test_a_line_that_no_other_reader_comes_to_is_only_offered(ask):
    line = "show percent_of_total(sum(Wonga)) / sum(Wonga) by Zone"
    reply, _ = await ask(QUESTION, line, "Wonga")
    assert reply.status != "answered"


async def test_a_model_that_fails_leaves_the_readers_choices(ask):
    reply, _ = await ask(QUESTION)
    assert reply.reading == "The script has no more replies."
    assert "Wonga" in [option.text for option in reply.options]


async def test_which_of_two_columns_is_meant_is_left_to_the_analyst(ask):
    reply, requests = await ask("average price")
    assert (reply.text, requests) == ("Which do you mean by “price”?", [])


async def test_a_real_model_can_only_write_lines_that_parse(workspace, ask, small_model):
    workspace.settings = workspace.settings.changed(model=str(small_model))
    model = workspace.providers.get()
    assert await complete(model, opening_request(workspace.questions.lexicon())) == ""
    hearing = workspace.questions.hearing(workspace.questions.ask(QUESTION))
    request = hearing.request_for_a_line()
    assert "date" not in request.grammar
    # So small a model may write on until it is cut off, so only the start of a line is asked for.
    only_a_test = request.grammar.replace("root ::= show | list | any", 'root ::= "any where " choice')
    line = await complete(model, request.changed(grammar=only_a_test.replace(' | "cannot"', "")))
    assert parse(line).where.arguments[0].name in ("Zone", 'Size "XL"')
