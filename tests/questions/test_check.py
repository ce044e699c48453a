"""That the check passes a query which says what its question asks, and names what is wrong with one which does not."""

import pandas as pd
import pytest

from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.questions.asking import understand
from stillroom.questions.check.checking import check
from stillroom.questions.guessing import Guesses
from stillroom.questions.spans.finding import spans_in
from stillroom.questions.trials import Trials

ROWS = 60


@pytest.fixture
def questions(workspace, write):
    frame = pd.DataFrame(
        {
            "order id": [f"A-{n // 2}" for n in range(ROWS)],
            "order date": pd.date_range("2022-01-01", periods=ROWS, freq="12D"),
            "region": ["North", "South", "East"] * (ROWS // 3),
            "product": ["Lamp", "Desk", "Chair", "Shelf"] * (ROWS // 4),
            "sales": [10.5 * n for n in range(ROWS)],
            "weight": [1.5 + n % 7 for n in range(ROWS)],
        }
    )
    workspace.add([write(frame, "sales.csv")])
    return workspace.questions


def query(questions, line):
    return resolve(parse(line), questions.lexicon().catalogue) if line else None


def faults(questions, text, line, last=""):
    """The words that are left out, and the parts that nothing asked for."""
    lexicon = questions.lexicon()
    question = spans_in(text, lexicon)
    found = check(query(questions, line), question, lexicon.catalogue, query(questions, last))
    words = [question.tokens[place].text for place in found.unplaced]
    return words + [getattr(part, "name", part) for part in found.unlicensed]


FAITHFUL = {
    "average weight by region": "show avg(weight) by region",
    "total sales by region in 2023": 'show sum(sales) by region where year("order date") = 2023',
    "average weight outside the North": "show avg(weight) where region != 'North'",
    "top 2 products by sales": "show sum(sales) by product top 2",
    "how many orders have a weight above 3?": 'show distinct("order id") where weight > 3',
    "Wonderful! Which products require a weight heavier than 3?": "list distinct product where weight > 3",
    "order the regions by total sales, highest first": "show sum(sales) by region sort sum(sales) desc",
    "the regions in descending alphabetical order": "list distinct region sort region desc",
    "products that contain the word 'Lam'": "list distinct product where product contains 'Lam'",
    "orders, total sales and average weight by region": 'show distinct("order id"), sum(sales), avg(weight) by region',
    "monthly sales in March 2022": """show sum(sales) by month("order date") where "order date" = '2022-03'""",
}
UNFAITHFUL = [
    ("total sales by region in 2023", "show sum(sales) by region", "2023"),
    ("total sales in 2023", 'show sum(sales) where year("order date") = 2022', "2023"),
    ("total sales in the North", "show sum(sales) where region = 'South'", "North"),
    ("total sales not in the North", "show sum(sales) where region = 'North'", "not"),
    ("total sales in the North", "show sum(sales) where region != 'North'", "a condition on region"),
    ("total sales", "show sum(sales) where region = 'North'", "region"),
    ("total sales by region", "show sum(sales) by region, product", "product"),
    (
        "total sales in 2023",
        """show sum(sales) by month("order date") where "order date" = '2023'""",
        "a group for each period",
    ),
    ("the region with the worst average weight", "show avg(weight) by region bottom 1", "which end of weight is best"),
    ("average sales weighted by weight", "show avg(sales) by weight", "weighted"),
    ("weighted mean of sales using weight", "show avg(sales), avg(weight)", "weighted"),
    ("weight per sales", "show sum(weight) by sales", "a group for each sales"),
    ("total sales in the Norte", "show sum(sales) where region = 'Norti'", "Norte"),
    ("median weight", "show avg(weight)", "median"),
    ("the region with the lowest sales", "show sum(sales) by region top 1", "lowest"),
    ("top 2 products by sales", "show sum(sales) by product top 3", "2"),
    ("top 2 products by sales in each region", "show sum(sales) by region, product top 2", "each"),
    ("sales with a weight above 3", "show sum(sales) where weight < 3", "above"),
    ("how many orders in 2023", 'show count() where year("order date") = 2023', "orders"),
    ("how many orders were returned", 'show distinct("order id")', "returned"),
    ("how many rented products", "show distinct(product)", "rented"),
    ("how many refunds", "show count()", "refunds"),
    ("total sales tax", "show sum(sales)", "tax"),
    ("orders, total sales and average weight by region", "show sum(sales), avg(weight) by region", "orders"),
    (
        "regions with a weight above 5 and a weight below 2",
        "list region where weight > 5 and weight < 2",
        "two conditions on weight that no row can meet",
    ),
    ("total sales where the region is not 1", "show sum(sales) where region != '1'", "a condition on region"),
    ("which order has the lowest weight", "list weight bottom 1 by weight", "order"),
    ("who has the lowest weight", "list weight bottom 1 by weight", "who"),
    ("the weight of the orders", "list weight limit 1", "only the first rows"),
    ("average salary", "show avg(weight)", "weight"),
]


def test_a_faithful_query_passes(questions):
    assert {text: faults(questions, text, line) for text, line in FAITHFUL.items()} == {text: [] for text in FAITHFUL}


def test_the_fault_of_an_unfaithful_query_is_named(questions):
    assert [case for case in UNFAITHFUL if case[2] not in faults(questions, *case[:2])] == []


def test_the_last_turn_licenses_its_parts_and_is_kept_to_when_pointed_at(questions):
    last, text = "show sum(sales) where region = 'North'", "the average weight of those"
    assert faults(questions, text, "show avg(weight) where region = 'North'", last) == []
    assert faults(questions, text, "show avg(weight)", last) == ["those"]


def understood(questions, text, guessed, confidence):
    guesses = Guesses([query(questions, guessed)], confidence=confidence)
    return understand(spans_in(text, questions.lexicon()), questions.runner(), "", None, lambda: guesses)


def test_the_network_answers_only_behind_the_check(questions):
    text, line = "Which products require a weight above 3?", "list distinct product where weight > 3"
    passed = understood(questions, text, line, 0.95)
    assert passed.is_sure and passed.readings[0].statement == query(questions, line)
    assert not understood(questions, text, line, 0.2).is_sure
    assert not understood(questions, "Which damaged products have a weight above 3?", line, 0.99).is_sure


def test_a_confident_disagreement_is_a_reason_to_ask(questions):
    text, other = "list the regions with a weight above 5", "list region, weight where weight > 5"
    alone = understood(questions, text, other, 0.1)
    asked = understood(questions, text, other, 0.95)
    assert alone.is_sure and not asked.is_sure
    offered = {reading.statement for reading in asked.readings}
    assert {alone.readings[0].statement, query(questions, other)} <= offered


def test_both_ends_are_offered_where_neither_is_plainly_the_worst(questions):
    asked = questions.understand("Which region has the worst average weight?")
    assert not asked.is_sure
    assert {reading.statement.ranking.highest for reading in asked.readings[:2]} == {True, False}


def test_the_network_is_not_heard_where_it_loses_a_condition_or_ranks_rows_for_groups(questions):
    for text, guessed in {
        "list the regions with a weight above 7 for Lamp": "list region, product where weight > 7",
        "list the regions with a weight above 7": "list region where weight > 7",
        "top 2 regions by weight": "list region, weight top 2 by weight",
    }.items():
        heard = understood(questions, text, guessed, 0.95)
        assert heard.is_sure == understood(questions, text, guessed, 0).is_sure
        assert heard.readings[0].statement != query(questions, guessed)


@pytest.fixture
def clubs(workspace, write):
    members = pd.DataFrame(
        {
            "member_id": range(1, 13),
            "name": [f"Member {letter}" for letter in "ABCDEFGHIJKL"],
            "fee_type": ["Full", "Junior"] * 6,
            "home_town": ["Leeds", "York", "Hull"] * 4,
            "date_joined": pd.date_range("2021-01-01", periods=12, freq="40D"),
            "date_renewed": pd.date_range("2023-01-01", periods=12, freq="40D"),
        }
    )
    teams = pd.DataFrame({"team_id": [1, 2, 3], "team_name": ["Reds", "Blues", "Greens"]})
    places = pd.DataFrame({"member_id": [1, 2, 2, 3, 5], "team_id": [1, 1, 2, 3, 3]})
    workspace.add([write(members, "members.csv"), write(teams, "teams.csv"), write(places, "squad_places.csv")])
    return workspace.questions


def test_words_that_a_name_or_a_link_accounts_for(clubs):
    faithful = {
        "how many different types of member are there": "show distinct(fee_type) from members",
        "names of members with no team": "list name from members where not has(squad_places)",
        "where is the home town of Member A": "list home_town from members where name = 'Member A'",
    }
    assert {text: faults(clubs, text, line) for text, line in faithful.items()} == {text: [] for text in faithful}
    assert "index" in faults(clubs, "the home index of Member A", "list home_town from members where name = 'Member A'")
    assert faults(clubs, "how many teams", "show count() from squad_places") != []


def test_a_date_is_not_taken_by_default_where_another_is_spoken_of(clubs):
    text = "how many members joining in 2023"
    assert "the choice of date_renewed" in faults(
        clubs, text, "show count() from members where year(date_renewed) = 2023"
    )
    assert faults(clubs, text, "show count() from members where year(date_joined) = 2023") == []


@pytest.fixture
def pupils(workspace, write):
    frame = pd.DataFrame(
        {
            "pupil_id": range(1, 13),
            "first_name": [f"Ann{letter}" for letter in "abcdefghijkl"],
            "last_name": [f"Lee{letter}" for letter in "abcdefghijkl"],
            "tutor_id": [7, 8, 9] * 4,
            "home_state": ["Ohio", "Utah"] * 6,
            "school_kind": ["State", "Private", "Private"] * 4,
        }
    )
    workspace.add([write(frame, "pupils.csv")])
    return workspace.questions


def test_a_name_that_is_asked_for_is_shown_in_full(pupils):
    assert faults(pupils, "first and last names of the pupils", "list first_name, last_name") == []
    assert "full" in faults(pupils, "full names of the pupils", "list last_name")
    assert "name" in faults(pupils, "list the first name and tutor id of the pupils", "list tutor_id")
    assert "names" in faults(pupils, "ids and names of the pupils", "list pupil_id")


def test_a_count_of_rows_does_not_bound_a_code(pupils):
    assert "a bound on tutor_id" in faults(pupils, "tutors with at least 2 pupils", "list tutor_id where tutor_id >= 2")


def test_the_network_is_heard_where_a_value_may_be_a_word_of_a_heading(pupils):
    guessed = "show count() where home_state = 'Ohio'"
    assert understood(pupils, "how many Private pupils in Ohio", guessed, 0.9).is_sure
    heard = understood(pupils, "how many state pupils in Ohio", guessed, 0.9)
    assert not heard.is_sure


def test_neither_end_of_a_duration_is_taken_by_default(clubs):
    text = "days since joining of members"
    assert not [
        fault for fault in faults(clubs, text, "list days(date_joined, date_renewed) from members") if "choice" in fault
    ]


def test_among_undated_tables_the_grammar_needs_a_second(workspace, write):
    teams = pd.DataFrame({"team_id": [1, 2, 3], "team_name": ["Reds", "Blues", "Greens"]})
    players = pd.DataFrame({"player_id": range(1, 7), "team_id": [1, 1, 2, 3, 3, 3]})
    workspace.add([write(teams, "teams.csv"), write(players, "players.csv")])
    text = "how many players are there"
    assert understood(workspace.questions, text, "show count() from players", 0.2).is_sure
    assert not understood(workspace.questions, text, "show count() from teams", 0.2).is_sure


def test_groups_that_are_only_named_otherwise_are_no_other_answer(clubs):
    trials = Trials(clubs.runner())
    by_name, by_id = (query(clubs, f"show sum(member_id) from members by {key}") for key in ("name", "member_id"))
    assert trials.differ_only_in_labels(by_name, by_id)
    by_name, by_id = (query(clubs, f"show count() from members by {key}") for key in ("name", "member_id"))
    assert not trials.differ_only_in_labels(by_name, by_id)


def test_kinds_are_listed_once(clubs):
    heard = understood(clubs, "what fee types do members in York have", "list fee_type where home_town = 'York'", 0.95)
    assert heard.is_sure and heard.readings[0].statement.distinct


def test_the_doers_of_a_table_are_its_rows(workspace, write):
    frame = pd.DataFrame({"entry_id": range(1, 9), "age": [20, 31, 45, 52] * 2, "lake": ["Upper", "Lower"] * 4})
    workspace.add([write(frame, "winter_swim.csv")])
    line = "show avg(age) where lake = 'Upper'"
    assert faults(workspace.questions, "average swimmer age at Upper", line) == []
    assert faults(workspace.questions, "average winner age at Upper", line) == ["winner"]


def test_names_that_seldom_repeat_are_not_counted_for_their_rows(workspace, write):
    names = [f"{colour} {thing}" for colour in ("Red", "Blue", "Green", "Grey") for thing in ("Lamp", "Desk", "Rug")]
    frame = pd.DataFrame({"product name": [*names, names[0]], "shelf": [1, 2, 3] * 4 + [4], "price": [2.5] * 13})
    workspace.add([write(frame, "stock.csv")])
    questions = workspace.questions
    assert not understood(questions, "how many products", "show count()", 0.9).is_sure
    assert understood(questions, "how many different products", "show count()", 0.1).is_sure
    assert "name" in faults(questions, "the name of the shelf with the highest price", "list shelf top 1 by price")
