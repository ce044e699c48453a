"""That a question which points back is read with the last answer, or is not stated at all."""

import pandas as pd
import pytest

from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.questions.pointers import lacks_its_start
from stillroom.questions.spans.finding import spans_in

ROWS = 48
LEADER = "show sum(sales) by region top 1 by sum(sales)"


@pytest.fixture
def questions(workspace, write):
    frame = pd.DataFrame(
        {
            "order id": [f"A-{n}" for n in range(ROWS)],
            "region": ["North", "South", "East"] * (ROWS // 3),
            "product": ["Lamp", "Desk", "Chair", "Shelf"] * (ROWS // 4),
            "sales": [10.5 * n for n in range(ROWS)],
            "profit": [100.5 - 2 * n for n in range(ROWS)],
        }
    )
    workspace.add([write(frame, "sales.csv")])
    return workspace.questions


def stated(questions, last, text):
    understood = questions.understand(text, last)
    return understood.readings[0].statement if understood.is_sure else None


EDITS = [
    (LEADER, "what is its profit", "show sum(profit) by region top 1 by sum(sales)"),
    (LEADER, "what is the profit of that region", "show sum(profit) by region top 1 by sum(sales)"),
    ('list "order id" top 1 by sales', "what is its profit", "list profit top 1 by sales"),
    ('list "order id" top 1 by profit', "what about the lowest profit", 'list "order id" bottom 1 by profit'),
    ("show sum(sales) by region", "what is the total", "show sum(sales)"),
    ("show sum(sales) by region", "only those above 4000", "show sum(sales) by region having sum(sales) > 4000"),
]
NOT_STATED = [
    (LEADER, "which products are they in"),
    (LEADER, "break that down by product"),
    ("list product where region = 'North'", "and A-1?"),
    ("show count()", "is North one of them?"),
    ("", "what was its profit"),
    ("", "ok now only the North"),
]


def test_a_follow_up_keeps_what_it_points_to(questions):
    catalogue = questions.lexicon().catalogue
    found = [stated(questions, last, text) for last, text, _ in EDITS]
    assert found == [resolve(parse(line), catalogue) for *_, line in EDITS]


def test_one_that_cannot_keep_it_is_not_stated(questions):
    assert [case for case in NOT_STATED if stated(questions, *case)] == []


def test_a_pronoun_may_stand_for_something_in_its_own_question(questions):
    alone = [
        "list the products and their sales",
        "is it true that sales are above 3",
        "the average profit for those with sales above 3",
        "for each region, the total sales in that region",
        "orders over 50 that profit is negative for",
    ]
    leaning = ["what are their sales", "which region are they in", "the sales of that product", "how many of those"]
    lexicon = questions.lexicon()
    assert [text for text in alone + leaning if lacks_its_start(spans_in(text, lexicon))] == leaning
