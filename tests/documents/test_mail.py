"""E-mail and its attachments."""

from email.message import EmailMessage

import pytest

import papers
from helpers import rows_of
from stillroom.core.chats import Reply
from stillroom.core.documents import Citation
from stillroom.core.errors import NeedsPassword
from stillroom.documents import mail


def message(subject="Prices for März", body="The price rises to 40 euros."):
    made = EmailMessage()
    made["From"] = "Åse Berg <ase@mills.test>"
    made["To"] = "tom@mills.test, li@mills.test"
    made["Date"] = "Tue, 05 Mar 2024 09:30:00 +0100"
    made["Subject"] = subject
    made.set_content(body)
    return made


def attach(to, name, data):
    to.add_attachment(data, "application", "octet-stream", filename=name)
    return to


def text_of(workspace, name):
    (page,) = workspace.documents.pages(workspace.documents.named(name))
    return page.text


def test_the_headers_and_the_body(workspace, write):
    assert workspace.add([write(bytes(message()), "prices.eml")]).problems == []
    assert text_of(workspace, "prices.eml").split("\n") == [
        "Subject: Prices for März",
        "From: Åse Berg <ase@mills.test>",
        "To: tom@mills.test, li@mills.test",
        "Date: 5 March 2024, 09:30 +0100",
        "The price rises to 40 euros.",
    ]


def test_the_html_form_is_read_once_with_its_table_and_without_its_logo(workspace, write):
    made = message(body="See the HTML.")
    table = "<table><tr><td>Item</td><td>Price</td></tr><tr><td>Flour</td><td>40</td></tr></table>"
    made.add_alternative(f"<p>New prices</p><script>hidden()</script><img src='cid:logo'>{table}", "html")
    made.get_payload()[1].add_related(b"not a picture", "image", "png", cid="<logo>")
    added = workspace.add([write(bytes(made), "prices.eml")])
    assert added.problems == [] and [document.tables for document in added.documents] == [1]
    assert text_of(workspace, "prices.eml").endswith("+0100\nNew prices\nItem | Price\nFlour | 40")


NOW = "The price of flour is now 40 euros."
THEN = "As we agreed in the autumn of last year, the price of flour is 30 euros."
WROTE = "On 1 March 2024, Tom wrote:"


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", f"{WROTE}\n> {THEN[:59]}\n> {THEN[60:]}\n\n{NOW}"),
        ("plain", f"{NOW}\n\nFrom: Tom\nSent: 1 March 2024\n\n{THEN}"),
        ("html", f"<p>{NOW}</p><div>{WROTE}</div><blockquote><p>{THEN}</p></blockquote>"),
    ],
)
def test_earlier_messages_have_a_page_of_their_own(write, kind, body):
    made = message()
    made.set_content(body, kind)
    (own, earlier), _ = mail.read_mail(write(bytes(made), "a.eml"))
    assert own.text.endswith(f"+0100\n{NOW}") and earlier.text.endswith(f"\n{THEN}")


@pytest.mark.parametrize(("newest", "status", "pages"), [(NOW, "unsure", [1, 2]), ("See below.", "answered", [2])])
def test_an_earlier_message_is_not_the_answer_if_the_newest_speaks_of_it(workspace, write, newest, status, pages):
    workspace.add([write(bytes(message("Flour", f"{newest}\n\n> {THEN}")), "a.eml")])
    cited = [Citation(document="a.eml", page=2, quote=THEN)]
    found = Reply(status="answered", text=THEN, citations=cited, asked="What does flour cost?")
    reply = workspace.documents.with_later_words(found)
    assert (reply.status, [citation.page for citation in reply.citations]) == (status, pages)


def test_a_wrong_character_set_and_date_lose_no_text(workspace, write):
    body = "Le café coûte très cher à Besançon, déjà cet été."
    raw = b"From: a@mills.test\nDate: soon\nContent-Type: text/plain; charset=nonsense\n\n" + body.encode()
    workspace.add([write(raw, "a.eml")])
    assert text_of(workspace, "a.eml") == f"From: a@mills.test\nDate: soon\n{body}"


def test_attachments_are_named_after_the_mail(workspace, write, tmp_path):
    terms = papers.pdf(tmp_path / "terms.pdf", papers.lines("Payment is due in 30 days.")).read_bytes()
    made = attach(attach(message(), "..\\../list.csv", b"item,price\nflour,40\nrye,55\n"), "run.exe", b"MZ")
    made.add_attachment(attach(message("Earlier: terms", "As agreed."), "terms.pdf", terms))
    attach(made, "broken.pdf", b"no PDF")
    added = workspace.add([write(bytes(made), "prices.eml")])
    names = ["prices.eml", "prices - Earlier  terms.eml", "prices - terms.pdf"]
    assert [document.name for document in added.documents] == names
    assert added.documents[0].notes == ["Attached, but of a kind that is not read: “run.exe”."]
    assert text_of(workspace, names[1]).endswith("As agreed.") and "30 days" in text_of(workspace, names[2])
    assert ["prices - broken.pdf" in str(problem) for problem in added.problems] == [True]
    (table,) = added.tables
    assert table.name.startswith("prices") and rows_of(workspace, table)[1:] == [["flour", 40], ["rye", 55]]


def test_a_locked_attachment_can_be_tried_again(workspace, write, tmp_path):
    locked = papers.pdf(tmp_path / "pay.pdf", papers.lines("Secret terms."), password="open").read_bytes()
    (problem,) = workspace.add([write(bytes(attach(message(), "pay.pdf", locked)), "a.eml")]).problems
    assert isinstance(problem, NeedsPassword)
    workspace.add([problem.path], password="open")
    assert text_of(workspace, "a - pay.pdf") == "Secret terms."


def forwarded(times):
    made = message()
    for _ in range(times):
        inner, made = made, message()
        made.add_attachment(inner)
    return bytes(made)


def with_attachments(count):
    made = message()
    for number in range(count):
        attach(made, "note.md", b"Note %d" % number)
    return bytes(made)


def nested(depth):
    parts = (f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(depth))
    return f"Subject: Deep\n{''.join(parts)}\nText".encode()


@pytest.mark.parametrize(
    ("make", "size", "cause"),
    [
        (forwarded, 4, "more than 3 deep"),
        (with_attachments, 101, "more than 100 attachments"),
        (nested, 21, "more than 20 deep"),
        (nested, 2000, "damaged"),
        (bytes, 500, "is not an e-mail"),
    ],
)
def test_a_mail_past_a_limit_is_refused_and_the_rest_go_in(workspace, write, make, size, cause):
    added = workspace.add([write(make(size), "bad.eml"), write(forwarded(3), "good.eml")])
    (problem,) = added.problems
    assert "bad.eml" in str(problem) and cause in str(problem)
    assert [document.name[:4] for document in added.documents] == ["good"] * 4


def test_a_large_mail_is_refused(workspace, write, monkeypatch):
    monkeypatch.setattr(mail, "MOST_MAIL_BYTES", 100)
    added = workspace.add([write(bytes(message()), "a.eml")])
    assert added.documents == [] and "limit" in str(added.problems[0])
