"""What the Describe family says of awkward data."""

import numpy as np
import pandas as pd
import pytest
from made_up_describing import analyse, figures, survey
from scipy import stats

from stillroom.charts.layout import Setting, lay_out
from stillroom.core.colours import colours
from stillroom.core.errors import BadInput
from stillroom.core.studies import StatisticsStudy
from stillroom.statistics import design
from stillroom.statistics.describing import exact
from stillroom.statistics.sample import Variable

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
GAP = np.nan


def rows_of(counts):
    """Two columns with so many rows in each cell."""
    cells = [(f"r{row}", f"c{column}") for (row, column), count in np.ndenumerate(counts) for _ in range(count)]
    return dict(zip("ab", zip(*cells, strict=True), strict=True))


def test_missing_rows_are_counted_apart():
    found = analyse("frequencies", {"pet": ["cat", "cat", "cat", "dog", None]}, "pet")

    assert figures(found, "Freq", "Count; Percent; Valid percent; Cumulative percent", "cat") == [3, 60, 75, 75]
    assert figures(found, "Freq", "", "Missing") == [1, 20]
    assert (found.used, found.left_out, found.smallest_group) == (4, 1, 1)
    assert "75% of the rows that have a value" in found.text


@pytest.mark.parametrize("weight", ["", "w"])
def test_three_rows_of_one_value_are_not_certain(weight):
    assert "(95% interval 44% to 100%)" in analyse("frequencies", {"a": "xxx", "w": [2, 2, 2]}, "a", "", weight).text


def test_tied_values_are_both_named():
    assert "“x” and “y”, each with 40%" in analyse("frequencies", {"a": "xyxyz"}, "a").text


def test_a_constant_or_single_group_is_named_and_kept():
    found = analyse("descriptives", {"x": [0.3, 0.1 + 0.2, 5, 1, 2, 6, 9], "g": [*"aabccc", None]}, "x", "g")

    assert figures(found, "Descriptives", "N; Mean; SD; Lower", "a") == [2, 0.3, 0]
    assert figures(found, "Descriptives", "N; Mean; SD; Lower", "b") == [1, 5]
    assert "for “b”" in found.notes[0]
    assert "for “a”" in found.notes[1]
    assert (found.used, found.left_out) == (6, 1)


def test_a_mean_of_few_skewed_values_is_flagged():
    assert analyse("descriptives", {"x": [1, 2] * 10 + [900]}, "x").assumptions[0].holds is False


@pytest.mark.parametrize("analysis", ["normality", "outliers"])
def test_a_tiny_group_does_not_refuse_the_others(analysis):
    found = analyse(analysis, {"x": [1, 2, 4, 8, 3, 5], "g": "aaaabb"}, "x", "g")

    assert (found.used, found.left_out) == (4, 2)
    assert "“x” for “b”" in found.notes[0]


def test_outliers_by_standard_deviations():
    found = analyse("outliers", {"x": [0] * 9 + [10]}, "x", rule="z", reach=2)

    assert figures(found, "Outliers", "") == [1, -5, 7, 10, 10, 10]


def test_a_thin_table_goes_by_fisher_unless_told_otherwise():
    data = rows_of([[3, 0], [0, 3]])
    found = analyse("crosstab", data, "a b")

    assert "no clear association (Fisher’s exact test, p = .100" in found.text
    assert found.assumptions[0].holds is False
    assert figures(found, "Effect", "Value", "Odds ratio, with 0.5 added to each cell") == pytest.approx([49])
    assert "too many rare combinations" in analyse("crosstab", data, "a b", test="chi-square").text
    with pytest.raises(BadInput, match="takes no weights"):
        analyse("crosstab", data | {"w": [1] * 6}, "a b", "", "w", test="fisher")


def test_equal_cells_do_not_claim_that_there_is_no_link():
    value, low, high = figures(analyse("crosstab", rows_of([[5, 5], [5, 5]]), "a b"), "Effect", "", "Cramér’s V")

    assert value == low == 0
    assert high > 0.3


def test_random_tables_give_nearly_the_exact_p_value_each_time(monkeypatch):
    counts = np.array([[6, 2, 3], [1, 5, 4], [2, 3, 7]])
    _, p = exact.fisher(counts)
    monkeypatch.setattr(exact, "MOST_TABLES", 10)

    assert exact.fisher(counts) == exact.fisher(counts)
    assert exact.fisher(counts) == ("Fisher’s exact test, from 10,000 random tables", pytest.approx(p, abs=0.01))
    assert exact.fisher(np.ones((11, 11), dtype=int)) is None


def test_layers_that_run_against_the_whole_are_named():
    small, large = rows_of([[95, 5], [320, 80]]), rows_of([[160, 240], [20, 80]])
    data = {name: small[name] + large[name] for name in "ab"} | {"size": ["small"] * 500 + ["large"] * 500}

    assert "For “large” and “small” it runs the other way" in analyse("crosstab", data, "a b", "size").text


def test_a_constant_variable_still_gets_its_counts():
    found = analyse("crosstab", {"a": "xxxx", "b": "pqpp"}, "a b")

    assert "no link to test" in found.text
    assert figures(found, "a by b", "", "Count")[:3] == [3, 1, 4]


def test_too_many_values_are_refused():
    with pytest.raises(BadInput, match="“a” has 101 different values"):
        analyse("crosstab", {"a": range(101), "b": np.arange(101) % 2}, "a b")


def test_a_baseline_table_leaves_a_lone_row_out_of_its_test():
    data = {"x": [1, 2, 3, 5, 7, 9, 100, GAP], "pet": "cdcddddc", "g": "aaabbbcc"}
    found = analyse("baseline", data, "x pet", "g")

    assert found.headline.rows[0][:5] == ["x", "M (SD)", "2.00 (1.00)", "7.00 (2.00)", "100.00"]
    assert found.headline.rows[1][:5] == ["x", "Missing", "0", "0", "1"]
    assert found.headline.rows[2][:5] == ["pet", "c", "2 (66.7)", "0 (0.0)", "1 (50.0)"]
    welch = stats.ttest_ind([1, 2, 3], [5, 7, 9], equal_var=False)
    assert figures(found, "Differences", "p", "x") == pytest.approx([welch.pvalue])
    assert "“c” has under 2 values of “x”" in found.notes[0]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ({"how": ["bus; car", "Bus", "bus;bus", None]}, {}),
        ({"how": ['["bus", "car"]', "[bus]", "['bus']", None]}, {}),
        ({"bus": ["Yes", "Yes", "Yes", None], "car": ["Yes", "No", "No", None]}, {}),
        ({"bus": ["By bus", "By bus", "By bus", None], "car": ["By car", None, None, None]}, {}),
        ({"bus": [1, 1, 1, GAP], "car": [1, 2, 2, GAP]}, {"chosen": "1"}),
        ({"bus": [1, 1, 1, 0], "car": [1, 0, 0, 0]}, {"choosers_only": True}),
        ({"first": ["car", "bus", "bus", None], "second": ["bus", None, None, None]}, {"layout": "lists"}),
    ],
)
def test_each_layout_of_several_answers(data, options):
    found = analyse("multiple", data, " ".join(data), **options)

    assert [row[0].casefold() for row in found.headline.rows] == ["bus", "car"]
    percents = figures(found, "Answers", "% of respondents; % of answers")
    assert percents == pytest.approx([100, 75, 100 / 3, 25, 100])
    assert (found.used, found.left_out) == (3, 1)


def test_those_who_were_not_asked_of_one_answer_are_not_in_its_base():
    found = analyse("multiple", {"bus": [1, 0, 0, 0], "car": [1, 0, GAP, GAP]}, "bus car")

    assert figures(found, "Answers", "Respondents; % of respondents", "car") == [2, 50]


def test_ones_and_twos_are_not_guessed():
    with pytest.raises(BadInput, match="not clear which value of “bus”"):
        analyse("multiple", {"bus": [1, 2], "car": [2, 1]}, "bus car")


def test_a_numbered_scale_keeps_the_points_that_nobody_chose():
    data = {"q": [2, 4, 4, 99]}
    found = analyse("likert", data, "q", apart=["99"], top=5)

    assert figures(found, "Counts", "") == [0, 1, 0, 2, 0, 1, 0]
    assert "“4” or “5” is 67%" in found.text
    with pytest.raises(BadInput, match="such as 99"):
        analyse("likert", data, "q")


def test_answers_in_no_known_order_are_refused():
    with pytest.raises(BadInput, match="not one scale"):
        analyse("likert", {"q": ["red", "green", "blue"]}, "q")


def test_a_worded_scale_is_drawn_about_its_neutral_answer(workspace, write, tmp_path):
    """Nobody strongly disagreed, and neither item has all the other answers."""
    fast = ["Disagree", "Neutral", "Agree", "Agree", "Don't know"]
    fair = ["Agree", "Strongly agree", "Strongly agree", "Disagree", "Agree"]
    workspace.add([write(pd.DataFrame({"fast": fast * 4, "fair": fair * 4}), "views.csv")])
    reply = workspace.statistics.run(
        StatisticsStudy(analysis="likert", table="views", variables={"columns": ["fast", "fair"]})
    )
    found = reply.outcome.findings

    assert found.headline.columns[2:] == ["Disagree", "Neutral", "Agree", "Strongly agree"]
    assert found.headline.rows == [["fast", 16, 25, 25, 50, 0], ["fair", 20, 20, 0, 40, 40]]
    scene = lay_out(found.charts[0], Setting(600, 200, colours("light")), lambda text: 6 * len(text))
    bars = {(spot.row[0], spot.row[2]): spot.area for spot in scene.spots}
    assert bars["fast", "Neutral"].middle[0] == pytest.approx(bars["fair", "Agree"].left)
    assert not any("-" in text.text or "−" in text.text for text in scene.texts)


def test_the_sandwich_of_a_mean_is_its_variance():
    data = survey()
    pay, weights = data["pay"], data["w"]
    mean = design.means(pay, weights)
    scores = (weights * (pay - mean.values))[:, None]

    assert design.sandwich(scores, np.array([[1 / weights.sum()]])) == pytest.approx(mean.covariance)


def test_a_third_value_is_not_taken_for_a_yes_where_nobody_said_yes():
    found = analyse("multiple", {"bus": ["Yes", "No", "Not offered"], "car": ["No", "No", "Not offered"]}, "bus car")

    assert figures(found, "Answers", "Count") == [1, 0, 1]


def test_a_scale_that_starts_with_agreement_is_turned_and_keeps_an_odd_middle():
    levels = ["Strongly agree", "Agree", "It depends", "Disagree"]
    item = Variable("q", places=np.array([0, 1, 1, 2, 3]), levels=levels, is_category=True, is_ordered=True)
    found = analyse("likert", {"q": item}, "q")

    assert figures(found, "Sides", "Lower side; Neutral; Upper side") == pytest.approx([20, 20, 60])
