"""Reading, searching and answering from documents, with the real encoders."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyarrow.parquet as pq
import pytest

import papers
from helpers import rows_of
from stillroom.chat.turns import Turn
from stillroom.core.errors import NeedsPassword
from stillroom.core.progress import Progress
from stillroom.documents.tabular import tables_in
from stillroom.inference.encoders import embedder


def text_of(workspace, path, **options):
    added = workspace.add([path], **options)
    assert added.problems == []
    return [page.text for page in workspace.documents.pages(added.documents[0])]


@pytest.fixture
def ask(workspace, write, tmp_path):
    accounts = papers.pdf(tmp_path / "accounts.pdf", papers.lines("A good year."), papers.grid(papers.ACCOUNTS))
    workspace.add([write(papers.POLICY, "policy.txt"), accounts])
    workspace.documents.embed(Progress())
    chat = workspace.chats.open().id
    return lambda text, **turn: workspace.chats.send(chat, text, Turn(**turn))


def test_two_columns_are_read_one_after_the_other(workspace, tmp_path):
    left, right = ([f"the {side} side goes on at line {n} here" for n in range(9)] for side in ("left", "right"))
    rows = [word for pair in zip(papers.lines(*left), papers.lines(*right, x=320), strict=True) for word in pair]
    (text,) = text_of(workspace, papers.pdf(tmp_path / "a.pdf", rows))
    assert text.split() == " ".join(left + right).split()


def test_only_the_scanned_page_goes_through_ocr_and_is_marked(workspace, tmp_path):
    path = papers.pdf(tmp_path / "a.pdf", papers.lines("Typed text."), papers.scan("Invoice total 4250"))
    assert text_of(workspace, path) == ["Typed text.", "Invoice total 4250"]
    (document,) = workspace.project.documents.all()
    assert document.notes == ["Read by OCR, so check its figures: page 2."]
    assert workspace.documents.passages(document)[1].cite("4250").place == "a.pdf, page 2 (read by OCR)"


def test_a_locked_pdf_asks_for_its_password(workspace, tmp_path):
    path = papers.pdf(tmp_path / "a.pdf", papers.lines("Secret terms."), password="open")
    assert isinstance(workspace.add([path], password="wrong").problems[0], NeedsPassword)
    assert text_of(workspace, path, password="open") == ["Secret terms."]


def test_word_changes_count_as_accepted_and_its_table_becomes_a_dataset(workspace, tmp_path):
    assert "Payment is due in 30 days." in text_of(workspace, papers.word_file(tmp_path / "a.docx"))[0]
    document = workspace.project.documents.all()[0]
    dataset = workspace.documents.add_table(document, tables_in(workspace.documents.pages(document))[0])
    assert rows_of(workspace, dataset) == [["Item", "2022", "2021"], ["Revenue", 1200, 1000], ["Net income", 300, -50]]


def test_the_other_formats(workspace, write, tmp_path):
    def links(*pairs):
        return "<r>" + "".join(f'<l Id="{to}" Type="x/{kind}" Target="{to}.xml"/>' for kind, to in pairs) + "</r>"

    slides = {
        "_rels/.rels": links(("officeDocument", "deck")),
        "_rels/deck.xml.rels": links(("slide", "a"), ("slide", "b")),
        "deck.xml": '<d><sldIdLst><sldId id="b"/><sldId id="a"/></sldIdLst></d>',
        "a.xml": "<s><p><t>Second</t></p></s>",
        "b.xml": "<s><p><t>First</t></p></s>",
    }
    assert text_of(workspace, papers.package(tmp_path / "a.pptx", slides)) == ["First", "Second"]
    odt = {"content.xml": "<o><h>Title</h><p>One<s/>two<annotation>aside</annotation></p></o>"}
    assert text_of(workspace, papers.package(tmp_path / "a.odt", odt)) == ["Title\nOne two"]
    assert text_of(workspace, write("<p>Tea &amp; cake<script>x()</script></p>", "a.html")) == ["Tea & cake"]
    assert text_of(workspace, write("# Top\n\nSome *bold* words", "a.md")) == ["Top\nSome bold words"]


def test_a_folder_goes_in_without_its_bad_file_and_its_repeat(workspace, write, tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in {"a.txt": papers.POLICY, "b.txt": papers.POLICY, "c.pdf": "no", "d.csv": "a,b\n1,2\n"}.items():
        write(content, f"in/{name}")
    added = workspace.add([tmp_path / "in"])
    assert list(map(str, added.problems)) == ["c.pdf is damaged, or is not a PDF."]
    assert ([d.name for d in workspace.project.documents.all()], len(added.tables)) == (["a.txt"], 1)


def test_keywords_work_at_once_and_another_encoders_vectors_are_rebuilt(workspace, write):
    (document,) = workspace.add([write(papers.POLICY, "policy.txt")]).documents

    def found(query):
        workspace.documents.forget()
        return [hit.passage.heading for hit in workspace.documents.index().search(query, 1, reranked=0)]

    assert (found("flights"), found("airport layovers")) == (["Travel"], [])
    workspace.documents.embed(Progress())
    assert found("airport layovers") == ["Travel"]
    workspace.project.documents.update(document.id, encoder="another")
    assert found("airport layovers") == []
    workspace.documents.embed(Progress())
    assert found("airport layovers") == ["Travel"]


def test_the_encoder_agrees_with_sentence_transformers():
    """The cosines are those that sentence-transformers 6.3 gives with all-MiniLM-L6-v2."""
    vectors = embedder().vectors(["The invoice is overdue.", "A bill has not been paid.", "Owls hunt at night."])
    assert (vectors[1:] @ vectors[0]).tolist() == pytest.approx([0.534, 0.024], abs=0.03)


async def test_an_answer_is_a_marked_quote_and_silence_is_admitted(ask):
    reply = await ask("Who books flights?")
    assert (reply.status, "Ingrid Solheim" in reply.text[slice(*reply.marked)]) == ("answered", True)
    assert [(c.document, c.page, c.quote in papers.POLICY) for c in reply.citations] == [("policy.txt", 1, True)]
    assert (await ask("Which river flows through Vienna?")).status == "unanswerable"
    assert (await ask("Who books flights?", documents=["accounts.pdf"])).status != "answered"
    assert (await ask("Who books flights?")).status == "answered"


async def test_figures_follow_ups_and_formulas(ask):
    assert (await ask("What was revenue in 2022?")).text == "Revenue for 2022: 1,200"
    assert (await ask("and in 2021?")).text == "Revenue for 2021: 1,000"
    reply = await ask("What was the percentage change in revenue from 2021 to 2022?")
    assert reply.text.startswith("20.0% = (1200 - 1000) / 1000 * 100")
    assert [(c.page, c.quote) for c in reply.citations] == [(2, "Revenue | 1,200 | 1,000")]


async def test_a_ratio_is_not_taken_for_a_row_with_the_same_words(workspace, ask, tmp_path):
    workspace.add([papers.pdf(tmp_path / "balance.pdf", papers.grid(papers.BALANCE))])
    assert (await ask("What is current assets to total assets in FY2022?")).text.startswith("0.25 = 50 / 200")


async def test_with_no_language_model_a_summary_is_key_sentences(ask):
    reply = await ask("Summarise the policy")
    assert len(reply.citations) > 1 and all(c.quote in papers.POLICY and c.quote in reply.text for c in reply.citations)


async def test_a_limit_is_quoted_confirmed_applied_and_exported(workspace, ask, write):
    workspace.add([write("order_id,buyer,amount\n1,Al,400\n2,Bo,5000\n3,Cy,7200\n", "orders.csv")])
    offer = await ask("Which orders exceed the limit in the purchasing policy?")
    assert (offer.status, offer.outcome) == ("unsure", None) and "single order is $5,000" in offer.text
    reply = await workspace.chats.choose(1, offer.options[0])
    (row,) = pq.read_table(workspace.questions.written(reply.outcome)).to_pylist()
    assert (row["buyer"], row["source"], "$5,000" in row["quote"]) == ("Cy", "policy.txt, page 1", True)


async def test_a_data_dictionary_helps_a_question_find_its_column(workspace, write):
    table = write("c1,c2,c3\n" + "".join(f"{n},{n * 10},x{n % 2}\n" for n in range(1, 10)), "t.csv")
    workspace.add([table, write("# Columns\n\n- c1: weight\n- c2: salary\n- c3: region\n", "columns.md")])
    assert workspace.described(workspace.project.versions[1])["c2"] == "salary"
    assert (await workspace.chats.send(workspace.chats.open().id, "What is the average salary?")).outcome.rows == [[50]]


@pytest.mark.parametrize("kind", ["searxng", "tavily"])
async def test_a_web_query_leaves_only_when_approved(workspace, monkeypatch, kind):
    heard = []

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            heard.append((self.command, self.path, body and json.loads(body)["query"], self.headers["Authorization"]))
            results = [{"url": f"http://a.test/{p}", "title": "Tin", "content": "Up"} for p in ("x", "x#top", "y")]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"results": results}).encode())

        do_POST = do_GET

    async def search(allowed):
        async def answer(permission):
            return allowed and permission.code == "tin prices"

        return await workspace.chats.send(workspace.chats.open().id, "Search the web for tin prices", Turn(ask=answer))

    monkeypatch.setenv("STILLROOM_SEARCH_KEY", "key")
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert (await search(True)).status == "unsure"
        address = f"http://127.0.0.1:{server.server_port}"
        workspace.settings = workspace.settings.changed(search_address=address, search_kind=kind)
        assert ((await search(False)).ending, heard) == ("refused", [])
        reply = await search(True)
        server.shutdown()
    assert [address for address, _ in reply.outcome.addresses] == ["http://a.test/x", "http://a.test/y"]
    assert heard == [
        ("POST", "/search", "tin prices", "Bearer key")
        if kind == "tavily"
        else ("GET", "/search?q=tin+prices&format=json", b"", None)
    ]
