"""The Compare family. trial_in_r.json holds what R gives for the made-up trial."""

import json
from pathlib import Path

import numpy as np
import pytest
from made_up_scales import analyse, figures
from made_up_trial import trial
from scipy import stats

from stillroom.charts.layout import Setting, lay_out
from stillroom.core.colours import colours
from stillroom.core.errors import BadInput
from stillroom.statistics import effects
from stillroom.statistics.comparing import studentized
from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample, Variable

pytestmark = pytest.mark.filterwarnings("error")
IN_R = json.loads((Path(__file__).parent / "trial_in_r.json").read_text(encoding="utf-8"))


def grouped(**groups):
    values = np.concatenate(list(groups.values())).astype(float)
    return {"y": values, "g": np.repeat(list(groups), [len(each) for each in groups.values()]), "w": 1 + values % 3}


def compare(data, analysis="anova", weight=None, **options):
    return analyse(analysis, data, weight, options, outcome="y", by="g")


def headline(findings):
    return dict(zip(findings.headline.columns, findings.headline.rows[0], strict=True))


@pytest.mark.parametrize("case", IN_R, ids=lambda case: f"{case['analysis']} {case['slots']} {case['weight']}")
def test_it_agrees_with_r(case):
    findings = analyse(case["analysis"], trial(), case["weight"], case["options"], **case["slots"])
    assert (findings.used, findings.left_out) == (96, 0)
    for check in case["checks"]:
        table = next(table for table in findings.tables if table.title.startswith(check["table"]))
        rows = [table.rows[place] for place in check["rows"]] if check["rows"] else table.rows
        found = [row[table.columns.index(column)] for row in rows for column in check["columns"]]
        # R's studentized range is right only to about eight decimals.
        slack = 1e-8 if check["table"] in ("Tukey", "Games") else 0
        assert found == pytest.approx(check["values"], rel=5e-5, abs=slack), check


@pytest.mark.parametrize(("groups", "df", "q"), [(3, 1, 9), (3, 2.5, 4), (10, 20, 6), (60, 3, 8), (60, 5000, 5.5)])
def test_the_studentized_range_is_scipys(groups, df, q):
    found = studentized.tail(np.array([q]), groups, np.array([df]))[0]
    assert found == pytest.approx(stats.studentized_range.sf(q, groups, df), rel=2e-5)


def test_the_studentized_range_of_two_keeps_a_small_tail():
    found = studentized.tail(np.array([20 * np.sqrt(2)]), 2, np.array([500.0]))[0]
    assert found == pytest.approx(2 * stats.t.sf(20, 500), rel=1e-4, abs=0)


@pytest.mark.parametrize("df", [2, 100, 100_000])
def test_the_intervals_of_huge_statistics_meet_the_exact_ones(df):
    below, above = effects.HUGE_T - 1e-6, effects.HUGE_T + 1e-6
    assert effects.d_interval(above, df, 1) == pytest.approx(effects.d_interval(below, df, 1), rel=1e-4)
    exact = effects.eta_squared_interval(below**2 / 4, 4, df)
    assert effects.eta_squared_interval(above**2 / 4, 4, df) == pytest.approx(exact, rel=1e-4)
    low, high = effects.d_interval(-1e9, df, 1)
    assert low < -1e9 < high < 0


def test_equal_averages_do_not_prove_that_there_is_no_effect():
    found = headline(compare(grouped(a=[1, 2, 3], b=[3, 1, 2], c=[2, 3, 1]), test="classic"))
    assert (found["Eta squared"], found["Lower"]) == (0, 0)
    assert found["Upper"] > 0.25


def test_three_against_three_leave_doubt():
    findings = compare(grouped(a=[1, 2, 3], b=[7, 8, 9]), "t-test", test="ranks")
    assert "shows no clear difference" in findings.text
    assert "“b” is higher in 100% (95% interval 44% to 100%)" in findings.text
    assert headline(findings)["p"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("is_skewed", "groups", "test"),
    [
        (False, "ab", "Welch’s t-test"),
        (True, "ab", "Mann-Whitney test"),
        (False, "abc", "Welch’s analysis of variance"),
        (True, "abc", "Kruskal-Wallis test"),
    ],
)
def test_the_headline_is_the_test_that_fits(is_skewed, groups, test):
    values = stats.norm.ppf(np.linspace(0.02, 0.98, 20))
    values = np.exp(2 * values) if is_skewed else values
    found = headline(compare(grouped(**{name: values + place for place, name in enumerate(groups)})))
    assert found["Test"] == test
    assert {"Statistic", "p"} <= set(found)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("analysis", ["t-test", "anova"])
def test_a_group_of_one_row_is_named_and_left_out(analysis, weight):
    findings = compare(grouped(a=[1, 2, 4, 5], b=[4, 5, 7, 8], stray=[99]), analysis, weight)
    assert (findings.used, findings.left_out) == (8, 1)
    assert "“stray” has only one row" in findings.with_notes
    assert headline(findings)["Difference"] == pytest.approx(-3)


def test_a_tiny_group_is_named_and_kept():
    findings = compare(grouped(a=[1, 2, 4, 5, 6], b=[4, 5, 7, 8, 9], few=[3, 6]))
    assert findings.used == 12
    assert findings.notes == ["There are fewer than 5 rows in “few” (2), which says little."]


def test_the_classic_f_keeps_a_group_of_one_row():
    groups = {"a": [1, 2, 4, 5], "b": [4, 5, 7, 8], "stray": [99]}
    findings = compare(grouped(**groups), test="classic")
    assert headline(findings)["Statistic"] == pytest.approx(stats.f_oneway(*groups.values()).statistic)


def test_a_constant_group_is_named_and_kept_where_that_is_sound():
    groups = {"a": [1, 2, 4, 5], "b": [4, 5, 7, 9], "flat": [3, 3, 3]}
    findings = compare(grouped(**groups))
    assert findings.used == 11
    assert "does not vary within “flat”" in findings.with_notes
    welch = stats.ttest_ind(groups["a"], groups["b"], equal_var=False)
    expected = [stats.f_oneway(*groups.values()).pvalue, welch.pvalue, stats.kruskal(*groups.values()).pvalue]
    assert figures(findings, "Tests", "p") == pytest.approx(expected)


def test_groups_with_no_spread_are_compared_by_ranks():
    assert headline(compare(grouped(a=[0.1] * 5, b=[0.3] * 5), "t-test"))["Test"] == "Mann-Whitney test"


def test_two_of_several_groups_are_compared_in_the_order_chosen():
    data = grouped(a=[1, 2, 3], b=[4, 5, 9], c=[7, 8, 9, 12])
    findings = compare(data, "t-test", levels=["c", "a"])
    assert (headline(findings)["Difference"], findings.used, findings.left_out) == (7, 7, 3)
    with pytest.raises(BadInput, match="has 3: “a”, “b” and “c”"):
        compare(data, "t-test")


def test_the_rounding_of_floats_does_not_break_ties():
    first, second = np.array([0.3, 0.2, 10.1, 0.5, 0.9]), np.array([0.2, 0.1, 10.2, 0.2, 0.5])
    findings = analyse("paired", {"a": first, "b": second}, columns="a b")
    assert figures(findings, "Wilcoxon", "Statistic") == [13]


def test_an_empty_cell_is_named_and_its_interaction_left_out():
    data = trial()
    kept = ~((data["arm"] == "c") & (data["site"] == "south"))
    data = {name: values[kept] for name, values in data.items()}
    findings = analyse("anova", data, outcome="score", by="arm site")
    assert "No row has “c / south”" in findings.with_notes
    assert "“arm × site”" in findings.with_notes
    assert [row[0] for row in findings.headline.rows] == ["arm", "site"]


def test_slopes_that_differ_between_groups_are_pointed_out():
    data = trial()
    data["bent"] = data["score"] + (data["arm"] == "a") * data["age"]
    for outcome, holds in (("score", True), ("bent", False)):
        findings = analyse("ancova", data, outcome=outcome, by="arm site", covariates="age")
        assert {each.name: each.holds for each in findings.assumptions}["Equal slopes"] is holds


def test_a_share_of_none_has_an_interval_and_an_exact_test():
    data = {"y": np.array(["no"] * 3 + ["yes"] * 3), "g": np.repeat(["a", "b"], 3)}
    found = headline(compare(data, "proportions"))
    assert (found["Test"], found["p"], found["Difference"]) == ("Fisher’s exact test", pytest.approx(0.1), -100)
    assert found["Upper"] == pytest.approx(-20.6, abs=0.1)


def test_dont_know_is_not_the_answer_counted_and_is_said_to_be_among_the_rows():
    places = np.array([0, 1, 1, 1, 2])
    answer = Variable("vote", places=places, levels=["no", "yes", "unsure"], is_category=True, unranked=["unsure"])
    findings = findings_of(FORMS["proportions"], Sample({"outcome": [answer], "by": []}, 5), {})
    assert "counting “unsure”, the share with “yes” is 60%" in findings.text


def test_friedmans_headline_comes_with_tests_of_pairs():
    findings = analyse(
        "repeated", {"a": [1, 2, 3, 4], "b": [2, 3, 4, 6], "c": [5, 4, 9, 7]}, None, {"test": "ranks"}, columns="a b c"
    )
    assert (headline(findings)["Statistic"], headline(findings)["Kendall’s W"]) == (8, 1)
    assert headline(findings)["Lower"] < 0.5
    assert figures(findings, "Dunn", "z") == pytest.approx(np.array([-1, -2, -1]) * np.sqrt(2))


def test_averages_are_drawn_as_dots_with_error_bars():
    (chart,) = analyse("anova", trial(), outcome="score", by="arm").charts
    ink = colours("light")
    shapes = lay_out(chart, Setting(500, 300, ink), lambda text: 6.5 * len(text)).shapes
    (dots,) = (shape for shape in shapes if shape.kind == "dots")
    lines = [shape.points for shape in shapes if shape.kind == "line" and shape.ink == dots.ink]
    for x, y in dots.points:
        assert any(low[0] == high[0] == x and high[1] < y < low[1] for low, high in lines)
    assert len(dots.points) == 3


@pytest.mark.parametrize(
    ("analysis", "slots", "options", "weight", "cause"),
    [
        ("anova", {"outcome": "same", "by": "arm"}, {}, None, "“same” is the same in every row"),
        ("anova", {"outcome": "score", "by": "same"}, {}, None, "no groups to compare"),
        ("anova", {"outcome": "age", "by": "score"}, {"test": "classic"}, None, "up to 60 groups"),
        ("anova", {"outcome": "score", "by": "arm copy"}, {}, None, "follows from the others"),
        ("anova", {"outcome": "score", "by": "arm site"}, {"test": "welch"}, None, "take one grouping"),
        ("anova", {"outcome": "score", "by": "arm"}, {"test": "ranks"}, "w", "cannot take weights"),
        ("ancova", {"outcome": "score", "by": "arm", "covariates": "score"}, {}, None, "follows exactly"),
        ("paired", {"columns": "age age"}, {}, None, "is 0 in every row"),
        ("mcnemar", {"columns": "before arm"}, {}, None, "the same answers"),
        ("repeated", {"columns": "age age"}, {}, None, "no spread"),
    ],
)
def test_what_cannot_be_worked_out_names_the_cause(analysis, slots, options, weight, cause):
    data = trial()
    data |= {"same": np.ones(96), "copy": data["arm"]}
    with pytest.raises(BadInput, match=cause):
        analyse(analysis, data, weight, options, **slots)


@pytest.mark.parametrize(
    ("analysis", "test", "holds"),
    [("t-test", "welch", True), ("t-test", "student", False), ("anova", "welch", True), ("anova", "classic", False)],
)
def test_unequal_spreads_put_in_doubt_only_the_tests_that_assume_equal_ones(analysis, test, holds):
    even = np.linspace(-1, 1, 40)
    groups = {"a": even, "b": 9 * even} | ({"c": even + 1} if analysis == "anova" else {})
    spread = compare(grouped(**groups), analysis, test=test).assumptions[1]
    assert spread.holds is holds and "The spreads differ" in spread.text


def test_a_few_tied_rows_give_no_smaller_p_than_any_order_of_them_could():
    data = grouped(a=[1, 1, 1], b=[5, 5, 5])
    assert [headline(compare(data, test=test))["p"] for test in ("ranks", "classic")] == pytest.approx([0.1, 0.1])
    changes = analyse("one-sample", {"y": np.ones(5)}, options={"test": "ranks"}, outcome="y")
    assert headline(changes)["p"] == pytest.approx(2 / 32)
