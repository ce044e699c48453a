"""Answers from prose: what is quoted, what is checked, and what is said when there is no sure answer."""

from types import SimpleNamespace

import pytest

from stillroom.core.progress import Progress
from stillroom.documents.asking import first_question, in_full
from stillroom.documents.checks import fault_in
from stillroom.documents.passages import Passage, sentence_spans
from stillroom.documents.quotes import in_context, quotes_in
from stillroom.documents.respelling import respelt, with_capitals
from stillroom.documents.weighing import is_sure

HANDBOOK = """# Marsh & Tolley Staff Handbook

## 1. Employing relatives

A manager may not hire or supervise a member of their own family unless the board agrees in writing.

## 2. Notice

The notice period is three months.

## 3. Expenses

Use of a private car is reimbursed at 41 pence per mile. Claims go to the finance office through Tallyho.

The following are never reimbursed:

- cigarettes;
- speeding tickets;
- gym fees.

## 4. Our people

At the end of 2021 and 2022 the firm had 310 and 345 employees, respectively.
"""
LEASE = """# Quayside Lease

## 1. Rent

The tenant pays a rent of $2,900 on the first day of each month.

## 2. Notice

The notice period is six weeks.
"""


@pytest.fixture
def documents(workspace, write):
    workspace.add([write(HANDBOOK, "marsh_tolley.md"), write(LEASE, "quayside_lease.md")])
    workspace.documents.embed(Progress())
    return workspace.documents


def test_a_list_gives_its_items_and_a_rule_its_condition(documents):
    items, _ = documents.answer("Which expenses are never paid back?")
    assert items.status == "answered" and items.marked is None
    assert all(item in items.text for item in ("cigarettes", "speeding tickets", "gym fees"))
    rule, _ = documents.answer("Can a manager hire their brother?")
    assert (rule.status, rule.marked) == ("answered", None) and "unless the board agrees" in rule.text


def test_the_document_that_is_named_answers(documents):
    for name, period in (("at Marsh & Tolley", "three months"), ("in the Quayside lease", "six weeks")):
        reply, _ = documents.answer(f"whats the notice period {name}")
        assert (reply.status, reply.text) == ("answered", f"The notice period is {period}.")
    reply, _ = documents.answer("What is the notice period?")
    assert reply.status == "unsure" and "differently" in reply.text
    assert {citation.document for citation in reply.citations} == {"marsh_tolley.md", "quayside_lease.md"}


def test_a_name_leaves_a_question_that_still_reads(documents):
    library = documents.library()
    for question, rest in {
        "How long is notice at Marsh & Tolley?": "How long is notice?",
        "When do Marsh & Tolley staff claim?": "When do staff claim?",
        "What does Quayside charge?": "What does it charge?",
        "When is the Quayside rent due?": "When is the rent due?",
        "How do I pay the first Quayside rent?": "How do I pay the first rent?",
        "What share of Quayside tenants pay?": "What share of tenants pay?",
    }.items():
        assert library.about(question)[1] == rest
    assert library.about("Who can use Tallyho?")[0].among == ["marsh_tolley.md"]


def test_a_coined_word_or_a_name_of_two_words_finds_the_file_that_is_called_so(documents, workspace, write):
    workspace.add([write(f"Claims on {name} are paid.", name) for name in ("form_p11dx.md", "bluebird-notes.md")])
    library = documents.library()
    for question, among, rest in (
        ("Where do I send my p11dx?", ["form_p11dx.md"], "Where do I send my p11dx?"),
        ("When are claims paid at Blue Bird?", ["bluebird-notes.md"], "When are claims paid?"),
        ("Who saw a blue bird?", None, "Who saw a blue bird?"),
    ):
        narrowed, asked = library.about(question)
        assert (narrowed.among, asked) == (among, rest)


def test_with_no_sure_answer_the_closest_passages_are_given(documents):
    reply, _ = documents.answer("How many more employees did the firm have in 2022 than in 2021?")
    assert reply.status == "unsure" and len(reply.citations) == 3
    assert "310 and 345" in reply.citations[0].quote


def test_who_was_given_a_role_is_answered_only_where_that_role_is_named(documents, workspace, write):
    workspace.add([write("Ann Lee set up the Ferry Commission in May.", "minutes.md")])
    assert documents.answer("Who set up the Ferry Commission?")[0].status == "answered"
    assert documents.answer("Who was named chair of the Ferry Commission?")[0].status != "answered"


def test_a_quote_in_which_the_reader_finds_no_answer_needs_a_better_chance():
    found, not_found = SimpleNamespace(margin=3), SimpleNamespace(margin=-3)
    assert [is_sure(found, chance) for chance in (0.5, 0.58)] == [False, True]
    assert [is_sure(not_found, chance) for chance in (0.58, 0.7)] == [False, True]


def test_silence_is_claimed_only_with_evidence(documents):
    assert documents.answer("can I hire my brother?")[0].status != "unanswerable"
    reply, _ = documents.answer("Which volcano erupted?")
    assert reply.status == "unanswerable" and "“volcano”" in reply.text


@pytest.mark.parametrize(
    ("question", "sentence", "fault"),
    [
        ("How many vans are there?", "There are 12 vans.", ""),
        ("How many vans are there?", "In 2021 the vans cost $40,000.", "kind"),
        ("What share of staff are women?", "We employ 90 women.", "kind"),
        ("How long is the lease?", "The lease runs for a fixed term.", "kind"),
        ("What was the fine in 2022?", "In 2021, the fine was $5.", "period"),
        ("What was the fine in 2022?", "In 2022, the fine was $5, as in 2021.", ""),
        ("How many vans did Oslo buy?", "Bergen bought 3 vans.", "subject"),
        ("How many vans are in New York?", "There are 3 vans in Albany, NY.", ""),
        ("How much do I get for 120 miles?", "The rate is 41 pence per mile.", "arithmetic"),
        ("How much higher is rent than rates?", "Rent rose by $40 and rates by $9.", "arithmetic"),
        ("By how many will vans grow?", "By December 31, vans go from 9 to 14.", "arithmetic"),
        ("What portion of sales is online?", "There was an increase of 44% in online sales.", "kind"),
        ("What portion of sales is online?", "Online sales were 7% of the whole.", ""),
        ("What is the contract worth?", "The contract runs for three years.", "kind"),
        ("What did we pay per van?", "We have 100 vans.", "kind"),
        ("What is the cost of phase 3?", "Phase 1 costs $900.", "subject"),
        ("What was the pay in 2025?", "The pay was $94,300 (2024: $91,100).", ""),
        ("What was the pay in 2023?", "In 2025 the pay was $94,300 (2024: $91,100).", "period"),
        ("Who drives, and what does the van carry?", "Ann drives.", "parts"),
        ("Does it buy Russian oil?", "It buys no oil from Russia.", ""),
        ("Does it buy oil from Austria?", "It buys oil from Australia.", "subject"),
    ],
)
def test_a_sentence_is_held_to_the_question(question, sentence, fault):
    assert fault_in(question, sentence, sentence, Passage("a.txt", 1, "", sentence)) == fault


def test_headings_and_references_are_never_quoted():
    text = "2.1. Purpose\nThe lamp is amber. This means that the cell is flat.\nPart | Volts | Amps\nCell | 3 | 2"
    quotes = quotes_in(Passage("a.txt", 1, "Lamps", text))
    assert [quote.is_of_figures for quote in quotes] == [False, False, True, True]
    assert in_context(quotes[1], quotes).text == "The lamp is amber. This means that the cell is flat."
    assert quotes_in(Passage("a.txt", 9, "7. References", "[1] A. Berg, Copper contacts, 2001.")) == []


def test_a_clauses_number_ends_no_sentence():
    text = "2. Hours\nWe open at 9. We close at 5."
    assert [text[a:b] for a, b in sentence_spans(text)] == ["2. Hours", "We open at 9.", "We close at 5."]


def test_a_clipped_question_is_made_whole():
    assert in_full(first_question("notice period")) == "What is the notice period?"
    assert in_full(first_question("whos the landlord? Be brief.")) == "Who is the landlord?"


def test_slips_and_shorthand_are_mended_but_real_words_are_not(documents):
    index = documents.index()
    assert respelt("are speeding tickets reimbersed each yr", index) == "are speeding tickets reimbursed each year"
    assert respelt("who is the tenor", index) == "who is the tenor"
    assert respelt("Who is the supervisee?", index) == "Who is the supervisee?"
    assert with_capitals("Who uses tallyho for the rent?", index, None) == "Who uses Tallyho for the rent?"
    reply, _ = documents.answer("What is the milage rate for a private car reimbersed?")
    assert "41 pence" in reply.text and "reimbursed" in reply.asked


def test_a_sentence_that_only_announces_is_no_answer():
    (quote,) = quotes_in(Passage("a.txt", 1, "", "The council has four priorities:"))
    assert quote.only_leads_in
    head, row = quotes_in(Passage("a.txt", 1, "", "Plan | 2025 | 2024\nBasic | 12 | 10"))
    assert (head.names_columns, row.names_columns) == (True, False)
