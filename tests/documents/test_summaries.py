"""A summary follows a document's outline. A language model may choose its sentences, and can add none."""

import pytest

from stillroom.core.documents import CELL_GAP
from stillroom.documents.passages import Passage
from stillroom.documents.summaries import outline, summary_of
from stillroom.inference.standins import ScriptedModel

FLEET = [
    "The fleet has twelve ferries, which sail from three harbours.",
    "Two of the ferries in the fleet were given electric engines in May.",
    "Each ferry is inspected by the harbour master twice a year.",
    "Cabins were painted blue during the quiet winter season.",
]
FARES = "Fares for adults rose by four per cent at the start of the summer."
REPORT = f"# Fleet\n\n{' '.join(FLEET)}\n\n# Fares\n\n{FARES} This was unpopular with many of the islanders.\n"


def summary(*passages):
    return summary_of(outline([[Passage("a.pdf", *each) for each in passages]]))


def test_each_part_is_a_paragraph_under_its_heading_with_its_pages():
    reply = summary(
        (1, "Contents", "The chapters of this report are listed here with their page numbers."),
        (2, "Fleet", FLEET[0]),
        (3, "Fleet", f"{FLEET[1]}\nFerries in the harbour at the end of the year{CELL_GAP}12."),
        (4, "Fares", f"{FARES} This was unpopular with many of the islanders."),
        (5, "References", "Smith, A. A history of the ferries of the northern islands."),
    )
    assert reply.text == f"Fleet\n{FLEET[0]} (page 2) {FLEET[1]} (page 3)\n\nFares\n{FARES} (page 4)"
    assert [(each.page, each.quote) for each in reply.citations] == [(2, FLEET[0]), (3, FLEET[1]), (4, FARES)]


def test_a_long_document_is_covered_to_its_end_in_a_few_parts():
    reply = summary(*((page, f"Harbour {page}", f"{FARES[:-1]} in harbour {page}.") for page in range(1, 201)))
    pages = [each.page for each in reply.citations]
    assert len(pages) == 10 and pages == sorted(pages) and pages[-1] > 180


def test_a_document_of_only_tables_has_no_summary():
    assert summary((1, "", f"Fares{CELL_GAP}12")).status == "unanswerable"


@pytest.mark.parametrize(
    ("script", "chosen"),
    [(["4, 3"], FLEET[2:]), (["9, 0"], None), (["The fleet sank."], None), ([], None)],
)
async def test_a_language_model_only_chooses_among_the_sentences(workspace, write, script, chosen):
    workspace.add([write(REPORT, "report.md")])
    unaided = await workspace.chats.send(workspace.chats.open().id, "Summarise the report")
    workspace.chats.use(ScriptedModel(*script))
    reply = await workspace.chats.send(workspace.chats.open().id, "Summarise the report")
    assert reply.status == "answered"
    assert reply.text == (f"Fleet\n{' '.join(chosen)} (page 1)\n\nFares\n{FARES} (page 1)" if chosen else unaided.text)
