"""From a project's columns to a sample, and from its findings to a reply."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from stillroom.core.errors import BadInput
from stillroom.core.statistics import Slot
from stillroom.core.studies import StatisticsStudy
from stillroom.queries.sampling.fetching import fetch
from stillroom.statistics.forms import FORMS
from stillroom.tables import steps

AGREEING = {1: "Disagree", 2: "Neither", 3: "Agree", 4: "Strongly agree", 8: "Don't know"}


@pytest.fixture
def people(workspace, write):
    random, rows = np.random.default_rng(0), 60
    frame = pd.DataFrame(
        {
            "client_id": [f"C{number % 12:02}" for number in range(rows)],
            "score": [None, None, *random.normal(50, 9, rows - 2).round(1)],
            "height, cm": random.normal(170, 9, rows).round(1),
            "size": ["Small", "Large", "Medium"] * 20,
            "wave": ["Wave 10", "wave 2"] * 30,
            "member": ["Yes", "No", "No", "Yes"] * 15,
            "duration": [f"0:{minutes:02}:30" for minutes in range(rows)],
            "pull": [1, 1, None, 0, -1, *random.uniform(0.5, 2, rows - 5).round(2)],
        }
    )
    clients = pd.DataFrame({"client_id": [f"C{number:02}" for number in range(12)], "tier": ["Gold", "Plain"] * 6})
    clients["reach"] = [0.5, 1.5, 0.7, 1.1] * 3
    workspace.add([write(frame, "visits.csv"), write(clients, "clients.csv")])
    workspace.frame = frame
    return workspace


def run(workspace, analysis, options=None, where="", weight=None, table="visits", **slots):
    typed = {slot: [text] for slot, text in slots.items()}
    return workspace.statistics.run(workspace.statistics.study(analysis, table, typed, options, where, weight))


def variable(workspace, analysis, line, table="visits"):
    study = StatisticsStudy(analysis=analysis, table=table, variables={"columns": [line]})
    return fetch(study, FORMS[analysis], workspace.questions.runner()).sample.one("columns")


def figures(reply):
    return [cell for table in reply.outcome.findings.tables for row in table.rows for cell in row]


def test_the_fields_that_suit_a_slot_and_their_levels(people):
    def names(takes):
        return {field.name for field in people.statistics.fields("visits", Slot("columns", "", takes))}

    amounts = {"score", "height, cm", "duration in seconds", "pull", "reach (clients)"}
    assert names("numbers") == amounts | {"member", "size", "wave"}
    assert {"size", "wave", "member", "tier (clients)"} <= names("categories")
    levels = [people.statistics.levels("visits", line) for line in ("size", "wave", "member", "bands(score, 50)")]
    assert levels == [["Small", "Medium", "Large"], ["wave 2", "Wave 10"], ["no", "yes"], ["under 50", "50 and over"]]


def test_the_levels_of_expressions(people):
    assert people.statistics.levels("visits", "bins(score, 50)") == ["0 to under 50", "50 to under 100"]
    assert people.statistics.levels("visits", "(score + 0.1) - score") == ["0.1"]


def test_a_yes_is_one_and_a_duration_is_seconds(people):
    assert list(variable(people, "descriptives", "member").values[:2]) == [1, 0]
    assert list(variable(people, "descriptives", "duration").values[:2]) == [30, 90]


def test_dont_know_is_a_level_and_no_code(workspace, tmp_path):
    path = tmp_path / "poll.sav"
    answers = pd.DataFrame({"trust": [1.0, 3, 8, 3, 2, 1] * 5})
    pyreadstat.write_sav(answers, str(path), variable_value_labels={"trust": AGREEING})
    workspace.add([path])
    category, number = (variable(workspace, name, "trust", "poll") for name in ("frequencies", "descriptives"))
    assert (category.levels, category.unranked) == (list(AGREEING.values()), ["Don't know"])
    assert (category.present.sum(), category.ranked().present.sum(), number.present.sum()) == (30, 25, 25)
    assert (np.nanmean(number.values), number.ends) == (2, (1, 4))


def test_rows_without_a_weight_are_left_out_and_said_so(people):
    reply = run(people, "descriptives", weight="pull", columns="score")
    kept = people.frame.dropna().query("pull > 0")
    assert pytest.approx(np.average(kept.score, weights=kept.pull)) in figures(reply)
    assert "It uses 55 rows, weighted by “pull”, and leaves out 5, of which 3 had no weight above zero." in reply.text
    assert reply.outcome.findings.left_out == 5 and "pull" in reply.read.tables[0].columns


def test_the_catalogues_weight_applies_unless_it_cannot_or_is_turned_off(people):
    people.catalogues.correct_table("visits", weight="pull")
    assert "weighted by “pull”" in run(people, "descriptives", columns="score").text
    assert "weight" not in run(people, "descriptives", weight="", columns="score").text
    reply = run(people, "normality", columns="score")
    assert "cannot take the weight “pull”" in reply.text and reply.outcome.findings.used == 58


def test_a_linked_tables_weight_applies_as_it_does_to_questions(people):
    people.catalogues.correct_table("clients", weight="reach")
    ((average,),) = people.questions.run("show avg(score)").outcome.rows
    reply = run(people, "descriptives", columns="score")
    assert pytest.approx(average) in figures(reply) and "weighted by “reach (clients)”" in reply.text


def test_a_condition_a_linked_column_and_a_name_with_a_comma(people):
    reply = run(people, "descriptives", where="size != 'Small'", columns="height, cm,score", by="tier")
    gold = people.frame[::2].query("size != 'Small'")
    assert pytest.approx(gold["height, cm"].mean()) in figures(reply)
    assert reply.outcome.study.variables == {"columns": ['"height, cm"', "score"], "by": ["clients.tier"]}
    assert reply.outcome.rows == reply.outcome.findings.headline.rows and len(reply.read.tables) == 2


def test_a_linked_tables_row_counts_once(people):
    through_visits = run(people, "t-test", outcome="reach", by="tier", where="size != 'Small'")
    assert through_visits.outcome.findings.used == 8 and "Each row of “clients” counts once" in through_visits.text
    assert figures(run(people, "frequencies", columns="tier")) == figures(
        run(people, "frequencies", columns="tier", table="clients")
    )
    assert run(people, "t-test", outcome="score", by="tier").outcome.findings.used == 58
    assert run(people, "correlations", columns="score,reach").outcome.findings.used == 58


def test_a_category_that_adds_up_the_others_is_no_group(workspace, write):
    parts = [(year, 3 * year % 17 + 5, 5 * year % 13 + 9) for year in range(2001, 2013)]
    rows = "".join(f"{year},Men,{men}\n{year},Women,{rest}\n{year},Total,{men + rest}\n" for year, men, rest in parts)
    workspace.add([write(f"year,sex,pupils\n{rows}", "visits.csv")])
    reply = run(workspace, "t-test", outcome="pupils", by="sex")
    assert reply.outcome.findings.used == 24 and "“Total” are left out, as they add up the others" in reply.text
    reply = run(workspace, "descriptives", columns="pupils", where="sex = 'Total'")
    assert reply.outcome.findings.used == 12 and "left out" not in reply.text


@pytest.fixture
def worded(workspace, write):
    """The same answers as words and as numbers. Nobody strongly disagrees, and nobody is neutral about being glad."""
    random = np.random.default_rng(1)
    words = {2: "Disagree", 3: "Neutral", 4: "Agree", 5: "Strongly agree", 8: "Don't know"}
    codes = pd.DataFrame({"calm": random.choice(list(words), 80), "glad": random.choice([2, 4, 5, 8], 80)})
    others = {"voted": random.choice(["Yes", "No", "Refused"], 80), "month": ["Jan", "Feb"] * 40}
    as_words, as_numbers = codes.map(words.get).assign(**others), codes.where(codes < 8).assign(**others)
    workspace.add([write(as_words, "visits.csv"), write(as_numbers, "numbers.csv")])
    workspace.frame = as_words
    return workspace


@pytest.mark.parametrize(
    ("analysis", "asked"),
    [
        ("reliability", {"columns": "calm,glad"}),
        ("correlations", {"columns": "calm,glad", "options": {"method": "spearman"}}),
        ("paired", {"columns": "calm,glad"}),
        ("t-test", {"outcome": "calm", "by": "month", "options": {"test": "ranks"}}),
        ("logistic", {"outcome": "month", "columns": "calm,glad", "options": {"numbers": "calm,glad"}}),
    ],
)
def test_ordered_words_are_scored_and_said_so(worded, analysis, asked):
    reply = run(worded, analysis, **asked)
    assert "“Strongly disagree” 1, “Disagree” 2, “Neutral” 3, “Agree” 4, “Strongly agree” 5." in reply.text
    assert figures(reply) == pytest.approx(figures(run(worded, analysis, table="numbers", **asked)))


def test_words_as_categories_are_not_said_to_be_scored_and_months_never_are(worded):
    assert "scored" not in run(worded, "crosstab", columns="calm,month").text
    with pytest.raises(BadInput, match="“month” has none"):
        run(worded, "descriptives", columns="month")


def test_a_refusal_beside_yes_and_no_is_no_answer(worded):
    reply = run(worded, "logistic", outcome="voted", columns="month")
    assert reply.outcome.findings.used == (worded.frame.voted != "Refused").sum() and "“Refused”" in reply.text
    assert "counting “Refused”" in run(worded, "proportions", outcome="voted").text


def test_a_changed_option_reads_no_rows_and_a_changed_table_does(people, monkeypatch):
    run(people, "correlations", columns="score,pull")
    with monkeypatch.context() as patched:
        patched.setattr(people.tables.engine, "table", lambda sql: pytest.fail("It fetched again."))
        assert run(people, "correlations", {"method": "spearman"}, columns="score,pull").outcome.findings.used == 57
    people.tables.add_step(people.dataset("visits"), steps.Filter(condition="member = 'Yes'"))
    assert run(people, "correlations", columns="score,pull").outcome.findings.used == 29


@pytest.mark.parametrize(
    ("analysis", "asked", "cause"),
    [
        ("regresion", {"columns": "score"}, "Did you mean “regression”"),
        ("descriptives", {"columns": "scor"}, "Did you mean “score”"),
        ("descriptives", {"columns": "client_id"}, "needs numbers, and “client_id” has none"),
        ("normality", {"columns": "score", "weight": "pull"}, "cannot take a weight"),
        ("t-test", {"outcome": "reach", "by": "wave"}, "rows of “clients” repeat in “visits”"),
        ("descriptives", {"columns": "reach,score"}, "“reach .clients.” would count many times"),
        ("descriptives", {"columns": "score,score"}, "given twice"),
        ("descriptives", {"columns": "sum(score)"}, "figure of many rows"),
        ("descriptives", {"columns": "visits.score", "table": "clients"}, "just one value for each row"),
        ("descriptives", {"columns": "score", "outcome": "pull"}, "takes no “outcome”"),
        ("descriptives", {"columns": "score", "where": "score > 900"}, "No row meets"),
        ("descriptives", {"columns": "score", "where": "score"}, "needs a yes or no"),
        ("descriptives", {"columns": "score", "weight": "wave"}, "A weight is a number"),
        ("descriptives", {"columns": "score", "weight": "0 - score"}, "No row has a weight"),
        ("correlations", {"columns": "score"}, "at least 2 variables"),
        ("correlations", {"columns": "score,pull", "options": {"metod": "x"}}, "Did you mean “method”"),
        ("correlations", {"columns": "score,pull", "options": {"method": "x"}}, "“spearman”"),
        ("correlations", {"columns": "score,pull", "options": {"listwise": "maybe"}}, "yes or no"),
        ("regression", {"outcome": "score", "columns": "pull", "options": {"categories": "pul"}}, "“pull”"),
    ],
)
def test_a_wrong_request_names_its_cause(people, analysis, asked, cause):
    with pytest.raises(BadInput, match=cause):
        run(people, analysis, **asked)


def test_mixed_currencies_are_numbers_only_one_at_a_time(workspace, write):
    rows = "".join(f"{10 + number},{'EUR' if number % 2 else 'JPY'}\n" for number in range(20))
    workspace.add([write(f"amount,currency\n{rows}", "visits.csv")])
    with pytest.raises(BadInput, match="mixes currencies"):
        run(workspace, "descriptives", columns="amount")
    assert run(workspace, "descriptives", where="currency = 'EUR'", columns="amount").outcome.findings.used == 10
