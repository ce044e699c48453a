"""Figures from documents' tables: looked up by row, period and unit, worked on, or left alone."""

import pytest

from stillroom.core.errors import BadInput
from stillroom.documents.figures import Tables, calculate, figure_reply
from stillroom.documents.figures.periods import Period, period_in
from stillroom.documents.reading import read_document

REPORT = """# Larkfield Annual Report

## Consolidated income statement (in millions)

| | 2022 | 2021 |
| --- | --- | --- |
| Net sales | $800 | $640 |
| Cost of sales | (500) | (420) |
| Gross profit | 300 | 220 |
| Research and development | (40) | (30) |
| Exceptional items | (9) | (2) |
| Operating income | 120 | 80 |
| Net income | 90 | 60 |

## Consolidated statement of cash flows (in millions)

| | 2022 | 2021 |
| --- | --- | --- |
| Net cash provided by operating activities | 150 | 110 |
| Purchases of property and equipment | (45) | (38) |
| Repurchases of common stock | (25) | (10) |

## Activity

| Measure | 2021/22 | 2020/21 |
| --- | --- | --- |
| Home visits | 9,215 | 8,140 |
| Net revenue retention | 114% | 111% |

## Share awards

The awards of the year were as follows:

| | Employee Long-Term Incentive Program 2022 | Directors 2022 |
| --- | --- | --- |
| Granted | 1,200 | 40 |
| Outstanding at end of year | 4,373 | 95 |
"""
PRICES = """# Quillon Price List

## Plans

| Per month | Basic | Plus |
| --- | --- | --- |
| One person | $38 | $84 |
| Family | $147 | $289 |

## Loggers

| Model | Weight (g) | Minutes at full rate |
| --- | --- | --- |
| Wren | 12 | 10 |
| Heron | 25 | 40 |

Delivery is charged at $0.50 per mile.
"""


@pytest.fixture
def reply_to(write, tmp_path):
    def replying(text, question):
        pages = read_document(write(text, "paper.md"), tmp_path, None, lambda *_: None).pages
        return figure_reply(question, [Tables("paper.md", pages)])

    return replying


def marked(reply):
    assert reply.status == "answered"
    return reply.text[slice(*reply.marked)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What was revenue in 2021?", "$640 (in millions)"),
        ("turnover", "$800 (in millions)"),
        ("capex FY22", "(45) (in millions)"),
        ("How much cash came from operations in 2021?", "110 (in millions)"),
        ("How many home visits were there in 20/21?", "8,140"),
        ("What was NRR in 2022?", "114%"),
        ("What was the gross margin in 2022?", "37.5%"),
        ("free cash flow 2021", "72 million"),
        ("R&D as % of revenue in 2022", "5.0%"),
        ("By what percentage did sales grow from 2021 to 2022?", "25.0%"),
        ("How much did net income rise in 2022?", "30 million"),
        ("What were sales in 2021 and 2022 combined?", "$1,440 million"),
    ],
)
def test_a_figure_of_the_accounts(reply_to, question, answer):
    assert marked(reply_to(REPORT, question)) == answer


def test_each_input_of_a_sum_is_cited(reply_to):
    reply = reply_to(REPORT, "What was the operating margin in 2021?")
    assert reply.text.startswith("12.5% = 80 / 640 * 100")
    assert [citation.quote for citation in reply.citations] == [
        "Operating income | 120 | 80",
        "Net sales | $800 | $640",
    ]


@pytest.mark.parametrize(
    "question",
    [
        "What was revenue in 2019?",
        "What was revenue in Q3 2022?",
        "What was revenue in Spain in 2022?",
        "What held back the gross margin in 2022?",
        "Why did sales grow?",
        "What is the exceptional item for?",
        "How much is left on the buyback?",
        "What time is the earnings call?",
        "How many employees were there at the end of 2022?",
    ],
)
def test_a_figure_that_shares_words_with_the_question_is_not_its_answer(reply_to, question):
    assert reply_to(REPORT, question) is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much is Plus for a family?", "$289"),
        ("How heavy is the Heron?", "25"),
        ("How much more does Plus cost than Basic for a family?", "$142"),
        ("How much is delivery for 30 miles?", "$15"),
    ],
)
def test_a_figure_of_a_listing(reply_to, question, answer):
    assert marked(reply_to(PRICES, question)) == answer


@pytest.mark.parametrize("question", ["How much does a Wren cost?", "yearly price of Basic for a family"])
def test_a_cell_of_another_unit_is_no_answer(reply_to, question):
    assert reply_to(PRICES, question) is None


def test_two_figures_that_fit_are_both_shown(reply_to):
    reply = reply_to(REPORT + REPORT.replace("$800", "$810"), "What were net sales in 2022?")
    assert reply.status == "unsure" and "$800" in reply.text and "$810" in reply.text


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("FY23", Period(2023)),
        ("2023/24", Period(2024)),
        ("Q2 2021", Period(2021, "Q2")),
        ("Three Months Ended March 31, 2020", Period(2020, "quarter", 3)),
        ("$2021", Period()),
    ],
)
def test_periods(text, period):
    assert period_in(text) == period


def test_a_formula_is_only_arithmetic():
    assert calculate("(5 - 2) / -4") == -0.75
    for formula in ("1 / 0", "open('x')", "9 ** 9"):
        with pytest.raises(BadInput):
            calculate(formula)


def test_search_leads_with_the_row_of_a_figure_that_is_named(workspace, write):
    talk = "## Outlook\n\nWe review capex and all other spending each year, and capex plans are kept private.\n"
    workspace.add([write(f"{REPORT}\n{talk}", "larkfield.md")])
    first, *others = workspace.documents.search("Larkfield capex 2021", 3)
    assert "Purchases of property and equipment" in first.passage.text
    assert any("kept private" in hit.passage.text for hit in others)
    assert first.passage not in [hit.passage for hit in others]


def test_one_cell_is_no_answer_to_who_or_to_a_question_for_several(reply_to):
    ports = "# Ports\n\n| Ferry | Port | Crew |\n| --- | --- | --- |\n| Heron | Oban | 9 |\n| Wren | Mull | 4 |\n"
    assert marked(reply_to(ports, "Which port does the Heron use?")) == "Oban"
    assert reply_to(ports, "Which ports does the Heron use?") is None
    assert reply_to(ports, "I am on the Heron. Who is the crew?") is None


def test_one_of_two_figures_is_not_their_sum(reply_to):
    hours = "# Hours\n\n| Ferry | Sailing | Waiting |\n| --- | --- | --- |\n| Heron | 12 | 9 |\n| Wren | 7 | 4 |\n"
    reply = reply_to(hours, "Add up sailing and idle time for the Heron. What's the total?")
    assert reply is None
