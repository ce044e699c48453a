"""The step that scores a scale, on labelled and plain items and on a later file."""

import pandas as pd
import pyreadstat
import pytest

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.core.studies import StatisticsStudy
from stillroom.tables.steps import Rename, ScaleScore

POINTS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
AGREEMENT = dict(enumerate(POINTS, 1)) | {8: "Don't know"}
ITEMS = ["calm", "glad", "tense"]


@pytest.fixture
def spss(tmp_path):
    def writing(name, *rows):
        frame = pd.DataFrame(rows, columns=ITEMS)
        pyreadstat.write_sav(frame, str(tmp_path / name), variable_value_labels=dict.fromkeys(ITEMS, AGREEMENT))
        return tmp_path / name

    return writing


@pytest.fixture
def poll(workspace, spss):
    """Nobody strongly agrees that they are tense."""
    return workspace.imports.add([spss("poll.sav", [5, 4, 1], [2, 8, 3], [8, 8, 2], [1, 2, 3], [4, 4, 2])])[0]


def scores(workspace, dataset, **fields):
    if fields:
        workspace.tables.add_step(workspace.dataset(dataset.name), ScaleScore(**{"items": ITEMS} | fields))
    return [row[-1] for row in rows_of(workspace, workspace.dataset(dataset.name))[1:]]


def test_labels_count_by_their_codes_and_are_reversed_by_the_ends_of_the_scale(workspace, poll):
    assert scores(workspace, poll, reversed=["tense"]) == pytest.approx([14 / 3, None, None, 2, 4])
    assert scores(workspace, poll, name="sum", reversed=["tense"], how="sum", fewest=2) == [14, 7.5, None, 6, 12]


def test_the_score_agrees_with_the_reliability_analysis(workspace, poll):
    study = StatisticsStudy(
        analysis="reliability", table="poll", variables={"columns": ITEMS}, options={"reversed": ["tense"]}
    )
    findings = workspace.statistics.run(study).outcome.findings
    sums = [each for each in scores(workspace, poll, reversed=["tense"], how="sum") if each]
    assert (findings.used, findings.tables[1].rows[0][2]) == (3, pytest.approx(sum(sums) / 3))


def test_a_later_file_is_scored_in_the_same_way(workspace, poll, spss, write):
    scores(workspace, poll, reversed=["tense"], how="sum")
    workspace.refreshing.replace(spss("june.sav", [3, 3, 5], [4, 4, 4]), "poll")
    assert scores(workspace, poll) == [7, 10]
    workspace.refreshing.replace(write("calm,glad,tense\nAgree,Neutral,Disagree\nAgree,Agree,Agree\n"), "poll")
    assert scores(workspace, poll) == [11, 10]
    with pytest.raises(BadInput, match="“glad” holds “Agreed”, which is not one of its possible answers"):
        workspace.refreshing.replace(write("calm,glad,tense\nAgree,Agreed,Agree\nAgree,Agree,Agree\n", "a.csv"), "poll")


def test_an_earlier_position_knows_the_labels(workspace, poll):
    renamed = workspace.tables.add_step(poll, Rename(column="calm", name="easy"))
    easy, *_ = workspace.tables.columns_before(workspace.project.current(renamed), 1)
    assert (easy.name, easy.coding.codes["Agree"]) == ("easy", 4)


def test_plain_numbers_are_not_reversed_by_the_values_that_occur(workspace, write):
    (table,) = workspace.imports.add([write("calm,glad,tense\n5,4,1\n2,3,3\n")])
    with pytest.raises(BadInput, match="To reverse “tense”, give the possible answers"):
        scores(workspace, table, reversed=["tense"])
    with pytest.raises(BadInput, match="“calm” holds “5”"):
        scores(workspace, table, answers="1 to 4")
    assert scores(workspace, table, reversed=["tense"], how="sum", answers="0-10") == [18, 12]


def test_words_count_in_the_order_that_is_typed(workspace, write):
    (table,) = workspace.imports.add([write("calm,glad,tense\nOften,Often,Never\nNever,It's rare,It's rare\n")])
    with pytest.raises(BadInput, match="“calm” holds neither numbers nor the labels of a scale"):
        scores(workspace, table, how="sum")
    assert scores(workspace, table, reversed=["tense"], how="sum", answers="Never; It's rare; Often; Always") == [10, 6]


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"items": ["calm"], "reversed": ["glad"]}, "Only items can be reversed"),
        ({"fewest": 4}, "Nobody can answer 4 of 3 items"),
        ({"answers": "5 to 1"}, "from lowest to highest"),
        ({"name": "calm"}, "already a column"),
    ],
)
def test_what_makes_no_sense_is_refused(workspace, poll, fields, problem):
    with pytest.raises(BadInput, match=problem):
        scores(workspace, poll, **fields)


def test_words_with_a_known_order_need_no_list_of_answers(workspace, write):
    rows = "Strongly agree,Agree,Disagree\nNeutral,Strongly Agree,Agree\nAgree,Don't know,Disagree\n"
    (table,) = workspace.imports.add([write(f"calm,glad,tense\n{rows}")])
    assert scores(workspace, table, reversed=["tense"], how="sum") == [13, 10, None]
    workspace.refreshing.replace(write("calm,glad,tense\nStrongly disagree,Agree,Agree\n", "june.csv"), table.name)
    assert scores(workspace, table) == [7]
