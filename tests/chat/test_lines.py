"""A language model judges and writes what the readers could not answer. Its replies are scripted, bad ones too."""

import pandas as pd
import pytest

from stillroom.explore.hearing import opening_requests
from stillroom.inference.interface import complete
from stillroom.inference.standins import CallableModel, ScriptedModel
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
STANDS, REFUSED = ["Yes", "Yes.", "**No**"], ["Wonga", "No"]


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


async def test_a_reading_is_stated_with_the_word_that_the_model_vouches_for(workspace, ask):
    reply, requests = await ask(QUESTION, "By “zorp” they mean the column `Wonga`.", *STANDS)
    assert (reply.status, dict(reply.outcome.rows)) == ("answered", BY_ZONE)
    assert "It takes “zorp” to mean “Wonga”." in reply.reading
    assert len({str(request.messages[0]) for request in requests}) == 1
    await workspace.chats.choose(workspace.chats.open().id, reply.options[0])
    again, requests = await ask("average zorp")
    assert (again.outcome.rows, requests) == ([[DEALS["Wonga"].mean()]], [])


async def test_the_column_that_the_model_names_takes_the_place_of_the_readers_first_choice(ask):
    reply, _ = await ask("average zorp by zone", "`Net Price`", *STANDS)
    assert dict(reply.outcome.rows) == DEALS.groupby("Zone")["Net Price"].mean().to_dict()


@pytest.mark.parametrize("verdicts", [["No"], ["Yes", "No"], ["Yes", "Yes", "Yes"], ["Nothing suggests not. Yes!"]])
async def test_a_reading_that_the_model_refuses_or_only_flatters_is_not_stated(ask, verdicts):
    reply, _ = await ask(QUESTION, "Wonga", *verdicts, "show max(Wonga) by Zone")
    assert (reply.status == "answered", reply.outcome) == (False, None)


async def test_a_line_that_a_reader_comes_to_falls_only_to_a_firm_no(ask):
    reply, requests = await ask(QUESTION, *REFUSED, "`show sum(Wonga) by Zone`.", "Yes", "No")
    assert dict(reply.outcome.rows) == BY_ZONE and "wrote this query" in reply.reading
    assert [bool(request.favoured) for request in requests] == [False, False, False, True, False]
    reply, _ = await ask(QUESTION, *REFUSED, "show sum(Wonga) by Zone", "No")
    assert reply.status != "answered"


async def test_a_faulty_line_goes_back_once_with_its_fault(ask):
    lines = ["show sum(Wonka) by Zone", "```\nshow sum(Wonga) by Zone\n```"]
    reply, requests = await ask(QUESTION, *REFUSED, *lines, "Yes", "No")
    assert "no column or measure “Wonka”" in requests[3].messages[-1]["content"]
    assert dict(reply.outcome.rows) == BY_ZONE


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("total zorp in the North", "show sum(Wonga)"),
        (QUESTION, 'show sum(Wonga) by Zone where "Net Price" > 2'),
        (QUESTION, "show percent_of_total(sum(Wonga)) / sum(Wonga) by Zone"),
    ],
)
async def test_a_line_that_no_reader_comes_to_is_never_stated(workspace, ask, question, line):
    def reply_to(request):
        asked = request.messages[-1]["content"]
        if "Yes or No" in asked:
            return "Yes" if request.favoured else "No"
        return "Wonga" if "What do they mean" in asked else line

    workspace.chats.use(CallableModel(reply_to))
    reply = await workspace.chats.send(workspace.chats.open().id, question)
    assert reply.status != "answered"


async def test_a_number_or_a_value_that_is_left_out_cannot_be_vouched_for(workspace, ask):
    def in_doubt(question):
        hearing = workspace.questions.hearing(workspace.questions.ask(question))
        return hearing.said(hearing.in_doubt)

    assert in_doubt("total wonga by zone zorp") == ["zorp"]
    assert in_doubt("total wonga by zone 17.5") == []


async def test_a_yes_that_agrees_by_chance_seconds_nothing(workspace, ask):
    hearing = workspace.questions.hearing(workspace.questions.ask("is there any zorp deal with wonga over 5"))
    assert hearing.twin_of(hearing.hear("any where Wonga > 5").statement)
    assert not hearing.twin_of(hearing.hear("any where Wonga < 5").statement)
    assert not hearing.twin_of(hearing.hear("show count() by Zone where Wonga = 0").statement)


async def test_a_line_is_not_vouched_for_in_another_unit(workspace, write):
    workspace.add([write(DEALS.rename(columns={"Wonga": "Load kg"}), "loads.csv")])
    hearing = workspace.questions.hearing(workspace.questions.ask("total load in tonnes"))
    heard = hearing.hear('show sum("Load kg")')
    assert "tonnes" in heard.fault and not heard.in_doubt and not hearing.in_doubt


async def test_a_model_that_fails_leaves_the_readers_choices(ask):
    reply, _ = await ask(QUESTION)
    assert reply.reading == "The script has no more replies."
    assert "Wonga" in [option.text for option in reply.options]


async def test_which_of_two_columns_is_meant_is_left_to_the_analyst(ask):
    reply, requests = await ask("average price")
    assert (reply.text, requests) == ("Which do you mean by “price”?", [])


async def test_a_real_model_can_only_name_columns_and_write_lines_that_parse(workspace, ask, small_model):
    workspace.settings = workspace.settings.changed(model=str(small_model))
    model = workspace.providers.get()
    for request in opening_requests(workspace.questions.lexicon()):
        assert await complete(model, request) == ""
    hearing = workspace.questions.hearing(workspace.questions.ask(QUESTION))
    assert hearing.judging.name_in(await complete(model, hearing.judging.meaning_of("zorp"))).table == "deals"
    verdict, _ = hearing.judging.verdicts_on("Total Wonga", ["zorp"])[0]
    for answer in ("Yes", "No"):
        assert await complete(model, verdict.changed(favoured={answer: 50})) == answer
    request = hearing.request_for_a_line()
    assert "date" not in request.grammar
    # So small a model may write on until it is cut off, so only the start of a line is asked for.
    only_a_test = request.grammar.replace('line ::= show | list | any | "cannot"', 'line ::= "any where " choice')
    line = hearing.hear(await complete(model, request.changed(grammar=only_a_test))).line
    assert parse(line).where.arguments[0].name in ("Zone", 'Size "XL"')


async def test_a_very_small_model_is_not_asked_to_judge(workspace, ask, small_model, monkeypatch):
    workspace.settings = workspace.settings.changed(model=str(small_model))
    script = ScriptedModel("show sum(Wonga) by Zone")
    monkeypatch.setattr(workspace.providers.get(), "stream", script.stream)
    reply = await workspace.chats.send(workspace.chats.open().id, QUESTION)
    assert (reply.status == "answered", len(script.requests), script.replies) == (False, 1, [])
