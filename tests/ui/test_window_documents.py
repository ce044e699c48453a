"""Replies from documents in the window, and their sources."""

import csv
import re

from PySide6.QtWidgets import QPushButton

import papers
from driving import drop, press, reply_card, say, table_shown, texts, until
from stillroom.core.chats import Reply
from stillroom.core.documents import Citation
from stillroom.ui.explore.grid import GridView


async def added(window, paths):
    drop(window, *paths)
    await until(lambda: window.is_open and window.panes.document.document and not window.jobs.busy)


async def opens(window, name, page):
    view = window.panes.document
    await until(lambda: view.document.name == name and view.number.value() == page and view.boxes)


def test_a_cell_of_a_question_across_documents_opens_its_page(in_window, tmp_path):
    async def scenario(window):
        await added(window, papers.contracts(tmp_path))
        say(window, "the notice period in each contract")
        card = await reply_card(window, 1)
        assert "No sure answer" in texts(card)
        press(card, "bolt.pdf: three months, page 2")
        await opens(window, "bolt.pdf", 2)
        press(card, "Explore")
        grid = await until(lambda: next((each for each in window.findChildren(GridView) if each.isVisible()), None), 20)
        assert grid.grid.rows[0] == ["acme.pdf", "30 days (page 1)"]
        grid.opened.emit(0, 1)
        await opens(window, "acme.pdf", 1)
        card.results.export(path := tmp_path / "notice.csv")
        await until(lambda: path.exists() and not window.jobs.busy)
        rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
        quote = "The notice period is three months. It runs from the day of the letter."
        assert rows[2] == ["bolt.pdf", "three months", "page 2", quote]

    in_window(scenario)


def test_an_unsure_reply_shows_each_passage_once_with_its_page(in_window, tmp_path):
    async def scenario(window):
        said = ["Dogs stay outside.", "Cats are welcome.", "Birds need a cage."]
        await added(window, [papers.pdf(tmp_path / "pets.pdf", *map(papers.lines, said))])
        cited = [Citation(document="pets.pdf", page=page, quote=quote) for page, quote in enumerate(said, 1)]
        reply = Reply(status="unsure", text="\n".join(["Not sure.", *said]), citations=cited, engine="documents")
        session = window.panes.session
        session.workspace.chats.record(session.chat(), "Pets?", reply)
        card = await reply_card(window, 1)
        assert [texts(card).count(quote) for quote in said] == [1, 1, 1]
        press(card, "pets.pdf, page 3")
        await opens(window, "pets.pdf", 3)

    in_window(scenario)


def test_a_page_that_a_summary_names_opens_with_all_its_quotes_marked(in_window, write):
    async def scenario(window):
        table = "| Item | Price |\n| --- | --- |\n| Flour | 40 |"
        await added(window, [write(f"# Mill\n\nWe mill rye & oats.\n\n{table}\n\nWe sell flour.", "mill.md")])
        said = ["We mill rye & oats.", "We sell flour."]
        cited = [Citation(document="mill.md", page=1, quote=quote) for quote in said]
        session = window.panes.session
        reply = Reply(status="answered", text=f"Mill\n{' '.join(said)} (page 1)", citations=cited)
        session.workspace.chats.record(session.chat(), "Summarise", reply)
        card = await reply_card(window, 1)
        assert "<b>Mill</b>" in card.text.text() and "mill.md" not in texts(card)
        card.text.linkActivated.emit(re.search('href="(.*?)"', card.text.text())[1])
        text = window.panes.document.text
        marks = await until(text.extraSelections)
        assert [mark.cursor.selectedText() for mark in marks] == said
        (shown,) = text.document().rootFrame().childFrames()
        assert (shown.rows(), shown.columns()) == (2, 2)
        session.citation_wanted.emit(Citation(document="mill.md", page=1, quote="Flour | 40"))
        await until(lambda: [mark.cursor.selectedText() for mark in text.extraSelections()] == ["Flour", "40"])

    in_window(scenario)


def test_a_page_fits_the_window_and_zooms(in_window, tmp_path):
    async def scenario(window):
        await added(window, papers.contracts(tmp_path)[:1])
        picture = window.panes.document.picture
        await until(lambda: picture.sheet.pixmap().width() == picture.room)
        before = picture.room
        window.resize(1700, 730)
        await until(lambda: before < picture.room == picture.sheet.pixmap().width())
        press(window.panes.document, "Zoom")
        await until(lambda: picture.sheet.pixmap().width() > 1.5 * picture.room)

    in_window(scenario)


def test_a_computed_figure_shows_each_of_its_sources(in_window, tmp_path):
    async def scenario(window):
        await added(window, [papers.pdf(tmp_path / "a.pdf", papers.grid(papers.ACCOUNTS), papers.grid(papers.BALANCE))])
        say(window, "What was the ratio of revenue to total assets in 2022?")
        card = await reply_card(window, 1)
        sources = [each for each in card.findChildren(QPushButton) if each.property("role") == "source"]
        assert [each.accessibleName() for each in sources] == ["a.pdf, page 1", "a.pdf, page 2"]
        assert "1,200" in texts(sources[0]) and "Total assets" in texts(sources[1])
        press(card, "a.pdf, page 2")
        await opens(window, "a.pdf", 2)

    in_window(scenario)


def test_a_format_1_document_is_read_again_and_an_old_citation_still_opens(in_window, theirs):
    async def scenario(window):
        drop(window, theirs)
        await table_shown(window)
        session = window.panes.session
        await until(lambda: not session.project.documents[1].is_to_be_read_again and not window.jobs.busy)
        session.citation_wanted.emit(Citation(document="accounts.pdf", page=1, quote="Revenue 1,200 | 1,000"))
        await opens(window, "accounts.pdf", 1)

    in_window(scenario)
