"""One question, put to each document."""

import asyncio

import pytest

import papers
from helpers import rows_of
from stillroom.chat import from_each_document, intents
from stillroom.chat.from_documents import DocumentReplies
from stillroom.chat.routing import Context, route
from stillroom.chat.turns import Turn
from stillroom.cli.replies import print_reply, reply_as_json
from stillroom.core.chats import Reply
from stillroom.core.documents import Citation
from stillroom.core.events import Replying
from stillroom.core.progress import Progress
from stillroom.documents.across import columns_of, documents_meant, each_question
from stillroom.documents.comparison import in_brief
from stillroom.documents.kinds import kinds_of

NOTICE = "What is the notice period in each contract?"


@pytest.fixture
def ask(workspace, write, tmp_path):
    workspace.add([*papers.contracts(tmp_path), write(papers.POLICY, "buying.txt")])
    workspace.documents.embed(Progress())
    chat = workspace.chats.open().id
    return lambda text, **turn: workspace.chats.send(chat, text, Turn(**turn))


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("the notice period in each contract", "What is the notice period?"),
        ("Show me revenue for every annual report", "What is the revenue?"),
        ("What was revenue in each report in 2022?", "What was revenue in 2022?"),
        ("For each of the contracts, who is the supplier?", "Who is the supplier?"),
        ("Compare the governing law across all the agreements.", "What is the governing law?"),
        ("When does each lease end?", "When does the lease end?"),
        ("Who signed each contract?", "Who signed the contract?"),
        ("What is each policy’s start date?", "What is the start date?"),
        ("Which of the contracts allow subletting?", "Does it allow subletting?"),
        ("payment terms per contract", "What are the payment terms?"),
        ("Compare the contracts on governing law", "What is the governing law?"),
        ("What are the fees in our contracts?", "What are the fees?"),
        ("Which lease has the highest rent?", "What is the rent?"),
        ("How many employees does each company have?", "How many employees does the company have?"),
        ("What is the fee in the documents?", None),
        ("What is the fee for each contract year?", None),
        ("Which documents must I bring on my first day?", None),
        ("Which report mentions the merger?", None),
        ("What is the limit for each of the people on a contract?", None),
        ("sales in each region", None),
        ("in each contract", None),
    ],
)
def test_the_question_that_one_document_is_asked(text, question):
    found = each_question(text)
    assert (found and found.question) == question


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the supplier, fee and the term?", ["Who is the supplier?", "What is the fee?", "What is the term?"]),
        ("What was revenue and tax in 2022?", ["What was the revenue in 2022?", "What was the tax in 2022?"]),
        ("What is the research and development cost?", ["What is the research and development cost?"]),
        ("What was the revenue in 2021 and 2022?", ["What was the revenue in 2021 and 2022?"]),
        ("What is the gap between income and cost?", ["What is the gap between income and cost?"]),
        ("Who signed and when?", ["Who signed and when?"]),
    ],
)
def test_a_list_of_things_gives_a_column_for_each(question, expected):
    columns = columns_of(question, lambda words: words == "research and development")
    assert [column.question for column in columns] == expected


def test_only_a_document_of_another_kind_is_left_out():
    openings = {"a.pdf": "Lease", "b.pdf": "Staff handbook", "c.eml": "", "scan.pdf": "", "d.pdf": ""}
    texts = {"d.pdf": ["This Agreement is made today."]}
    kinds = {name: kinds_of(name, title, texts.get(name, [])) for name, title in openings.items()}

    def meant(text, is_spoken_of=False):
        return documents_meant(each_question(text), kinds, is_spoken_of)

    assert meant("the fee in each contract") == meant("the fee per supplier") == ["a.pdf", "scan.pdf", "d.pdf"]
    assert meant("the date of each file") == list(kinds)
    assert meant("the owner of each policy") == ["b.pdf", "scan.pdf"]
    assert meant("the owner of each policy", is_spoken_of=True) == meant("the owners of the policies") == []
    assert meant("the total of each invoice") == []


def test_a_table_of_contracts_is_asked_before_the_documents():
    documents = {"a.pdf": 1, "b.pdf": 1}
    assert route(NOTICE, Context({"sales": ["region"]}, documents=documents)) == intents.AskDocuments()
    assert route(NOTICE, Context({"sales": ["ContractID"]}, documents=documents)) == intents.AskTables()


async def test_each_row_has_its_own_answer_and_page_or_says_that_it_has_none(ask, capsys):
    reply = await ask(NOTICE)
    acme, bolt, cove = reply.outcome.rows
    assert acme == ["acme.pdf", "30 days", "page 1", "The notice period is 30 days. It must be given in writing."]
    assert bolt[:3] == ["bolt.pdf", "three months", "page 2"]
    assert (cove[0], cove[1], cove[3]) == ("cove.pdf", "No sure answer", None)
    assert [(c.document, c.page) for ((c,),) in reply.outcome.cell_citations[:2]] == [("acme.pdf", 1), ("bolt.pdf", 2)]
    assert reply.text == "I found a sure answer in 2 of 3 documents." and "“buying.txt”" in reply.reading
    assert reply_as_json(reply)["cell_citations"][1][0][0]["quote"].startswith("The notice period is three months.")
    print_reply(reply)
    assert "three months (page 2)" in capsys.readouterr().out


async def test_two_things_have_a_cell_each_and_a_report_has_them_in_brief(ask):
    table = (await ask("the notice period and rent day in each contract")).outcome
    assert table.columns[1::3] == ["Notice period", "Rent day"]
    assert [[citation.page for citation in cell] for cell in table.cell_citations[1]] == [[2], [1]]
    assert in_brief(table).rows[1][:2] == ["bolt.pdf", "three months (page 2)"]


async def test_the_language_model_is_asked_only_what_is_left_in_doubt(ask, workspace, monkeypatch):
    found = Citation(document="cove.pdf", page=1, quote="Office lease")
    looked_at = []

    def without_a_model(question, among):
        statuses = {"acme.pdf": "answered", "bolt.pdf": "unanswerable", "cove.pdf": "unsure"}
        return Reply(status=statuses[among[0]], text="30 days", citations=[found]), []

    async def with_a_model(self, asked):
        looked_at.append((asked.text, asked.turn.documents))
        return Reply(status="answered", text="A week", citations=[found])

    workspace.chats.use(object())
    monkeypatch.setattr(workspace.documents, "answer", without_a_model)
    monkeypatch.setattr(DocumentReplies, "answer", with_a_model)
    assert [row[1] for row in (await ask(NOTICE)).outcome.rows] == ["30 days", "No sure answer", "A week"]
    assert looked_at == [("What is the notice period?", ["cove.pdf"])]


async def test_one_contracts_answer_offers_to_ask_each(ask, workspace):
    assert (await ask("What is the limit for a single order?")).options == []
    (offer,) = (await ask("What is the notice period?")).options
    reply = await workspace.chats.choose(workspace.chats.open().id, offer)
    assert [row[1] for row in reply.outcome.rows] == ["30 days", "three months", "No sure answer"]


async def test_a_table_is_no_answer_to_a_ranking_or_a_total(ask):
    for question in ("Which contract has the longest notice period?", "the average notice period in all contracts"):
        reply = await ask(question)
        assert reply.status == "unsure" and reply.text.startswith("I do not rank") and reply.outcome.count == 3


async def test_ticked_documents_are_asked_whatever_their_kind(ask):
    reply = await ask(NOTICE, documents=["buying.txt", "acme.pdf"])
    assert [row[:2] for row in reply.outcome.rows] == [["acme.pdf", "30 days"], ["buying.txt", "No sure answer"]]
    assert (await ask(NOTICE, documents=["acme.pdf"])).outcome is None


async def test_a_figure_from_each_report_and_a_follow_up(workspace, tmp_path):
    other = [papers.ACCOUNTS[0], ["Revenue", "870", "640"], papers.ACCOUNTS[2]]
    grids = {"north": papers.ACCOUNTS, "south": other}
    workspace.add([papers.pdf(tmp_path / f"{name}.pdf", papers.grid(grid)) for name, grid in grids.items()])
    chat = workspace.chats.open().id
    for question, figures in {
        "revenue in 2022 for every report": ["1,200", "870"],
        "And in 2021?": ["1,000", "640"],
    }.items():
        assert [row[1] for row in (await workspace.chats.send(chat, question)).outcome.rows] == figures


async def test_it_is_pinned_and_saved_and_goes_with_a_document(ask, workspace):
    reply = await ask(NOTICE)
    message = workspace.project.messages.all()[-1]
    assert workspace.reports.pin_answer_of(message.chat)
    saved = workspace.refreshing.save_result(reply.outcome, "Notice", message.read)
    assert rows_of(workspace, saved) == [reply.outcome.columns, *reply.outcome.rows]
    await workspace.remove(workspace.plan_removal(workspace.documents.named("bolt.pdf")))
    assert workspace.project.datasets.all() == []
    assert all("three months" not in each.model_dump_json() for each in workspace.project.messages.all())


async def test_stop_keeps_the_rows_so_far(ask, workspace):
    asking = asyncio.ensure_future(ask(NOTICE))

    def stop_after_one(event):
        if isinstance(event, Replying) and event.reply.reading == "Asked 1 of 3 documents.":
            asking.cancel()

    workspace.project.events.listeners.append(stop_after_one)
    with pytest.raises(asyncio.CancelledError):
        await asking
    reply = workspace.project.messages.all()[-1].reply
    assert reply.ending == "stopped" and [row[1] for row in reply.outcome.rows] == ["30 days", "Not asked", "Not asked"]


async def test_past_the_limit_none_is_asked(ask, monkeypatch):
    monkeypatch.setattr(from_each_document, "MOST_ASKED", 2)
    reply = await ask(NOTICE)
    assert reply.outcome is None and "3 documents, and the limit is 2" in reply.text
