"""The figures from R are those of cor.test, lm, glm, car::Anova, sandwich::vcovHC, survey, ordinal and lmerTest."""

import json
from pathlib import Path

import numpy as np
import pytest
from made_up_relating import OUTCOMES, figures, made_up, run, run_case, variable

from stillroom.core.errors import BadInput
from stillroom.statistics.forms import FORMS
from stillroom.statistics.relating.pairs import correlation_of
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample, Variable

IN_R = json.loads(Path(__file__).with_name("relating_in_r.json").read_text(encoding="utf-8"))
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")


def without(table, rows):
    return {name: values[~rows] for name, values in table.items()}


def holds(findings, name):
    return next(each.holds for each in findings.assumptions if each.name == name)


@pytest.mark.parametrize("case", IN_R)
def test_it_agrees_with_r(case):
    findings = run_case(case, made_up())
    for title, columns in IN_R[case].items():
        for column, expected in columns.items():
            assert figures(findings, title, column) == pytest.approx(expected, rel=5e-5), (title, column)


def test_rows_left_out_are_counted_over_all_the_variables():
    findings = run("regression", made_up())
    assert (findings.used, findings.left_out) == (137, 13)
    assert [row[0] for row in findings.headline.rows] == ["(Intercept)", "first", "second", "kind: b", "kind: c", "R²"]


@pytest.mark.parametrize("analysis", ["logistic", "ordinal", "poisson"])
def test_a_salary_is_told_for_a_round_amount(analysis):
    table = made_up()
    in_thousands = run(analysis, table, ["first"])
    findings = run(analysis, table | {"salary": table["first"] * 10_000}, ["salary"])
    assert findings.text == in_thousands.text.replace("“first” being 1 higher", "“salary” being 10,000 higher")


@pytest.mark.parametrize(("analysis", "extreme"), [("logistic", 1), ("ordinal", 4), ("poisson", 0)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_rare_flag_that_separates_is_named_and_spoils_nothing(analysis, extreme, is_weighted):
    table = made_up()
    is_flagged = np.arange(150) >= 147
    table[OUTCOMES[analysis]][is_flagged] = extreme
    findings = run(analysis, table | {"vip": is_flagged}, ["first", "vip", "kind"], is_weighted)
    others = run(analysis, without(table, is_flagged), ["first", "kind"], is_weighted)
    for column in ("B", "SE"):
        expected = figures(others, "Coefficients", column)
        assert figures(findings, "Coefficients", column) == pytest.approx(expected, rel=2e-4)
    assert "in all 3 rows where “vip” is “1”" in findings.text
    assert "perfect" not in findings.with_notes
    assert ["vip", None, None, None, None] in findings.headline.rows


def test_a_reference_level_that_separates_gives_way_to_the_next():
    table = made_up()
    table["yes"][table["kind"] == "a"] = 0
    findings = run("logistic", table)
    others = run("logistic", without(table, table["kind"] == "a"))
    assert figures(findings, "Coefficients", "B") == pytest.approx(figures(others, "Coefficients", "B"))
    assert "“b” for “kind”" in findings.headline.note
    assert "no odds ratio can be estimated for “kind: a”" in findings.text


def test_a_far_value_is_not_taken_for_separation():
    table = made_up()
    table["first"][-1], table["yes"][-1] = 1e7, 1
    findings = run("logistic", table)
    others = run("logistic", without(table, np.arange(150) == 149))
    assert figures(findings, "Coefficients", "B") == pytest.approx(figures(others, "Coefficients", "B"), rel=1e-5)


@pytest.mark.parametrize("analysis", ["logistic", "ordinal"])
def test_a_predictor_that_gives_the_outcome_away_is_named(analysis):
    table = made_up()
    table["leak"] = table[OUTCOMES[analysis]] + table["exposure"] / 10
    with pytest.raises(BadInput, match="“leak”"):
        run(analysis, table, ["first", "leak"])


def test_groups_that_meet_at_only_one_level_get_no_odds_ratio():
    table = {"rating": [1, 2, 2, 3] * 10, "kind": ["a", "a", "b", "b"] * 10}
    with pytest.raises(BadInput, match="“kind”"):
        run("ordinal", table, ["kind"])


def test_the_event_can_be_chosen_among_many_levels():
    table = made_up()
    findings = run("logistic", table, ["first"], outcome="kind", event="b")
    same = run("logistic", table | {"yes": table["kind"] == "b"}, ["first"])
    assert figures(findings, "Coefficients", "B") == figures(same, "Coefficients", "B")
    with pytest.raises(BadInput, match="Choose the level"):
        run("logistic", table, ["first"], outcome="kind")


def test_an_answer_outside_the_order_is_left_out_of_an_ordinal_outcome():
    table = made_up()
    places = table["rating"].astype(int) - 1
    places[-10:] = 4
    levels = ["Poor", "Fair", "Good", "Great", "Don't know"]
    numbers = np.where(places < 4, places, np.nan)
    rating = Variable("rating", numbers, places, levels, is_category=True, is_ordered=True, unranked=levels[-1:])
    sample = Sample({"outcome": [rating], "columns": [variable("second", table["second"])]}, 150)
    findings = findings_of(FORMS["ordinal"], sample, {})
    assert findings.left_out == 10
    assert "towards “Great”" in findings.text


def test_levels_of_no_known_order_are_not_taken_alphabetically():
    with pytest.raises(BadInput, match="no known order"):
        run("ordinal", made_up(), ["first"], outcome="kind")


def test_whole_numbers_can_be_categories():
    findings = run("regression", made_up(), ["rating"], categories=["rating"], references=["rating=2"])
    assert [row[0] for row in findings.headline.rows[1:-1]] == ["rating: 1", "rating: 3", "rating: 4"]


@pytest.mark.parametrize("analysis", OUTCOMES)
def test_a_constant_predictor_is_named_and_changes_nothing(analysis):
    table = made_up() | {"year": np.full(150, 2024)}
    findings = run(analysis, table, ["year", "first"], plots=True)
    assert "“year”" in findings.notes[0]
    assert findings.headline.rows == run(analysis, table, ["first"]).headline.rows
    assert findings.charts


@pytest.mark.parametrize("analysis", ["regression", "ordinal", "poisson"])
def test_two_rows_that_agree_do_not_give_a_tiny_robust_error(analysis):
    table = made_up() | {"rare": np.arange(150) >= 148}
    table[OUTCOMES[analysis]][-2:] = 2
    table["exposure"][-2:] = 1
    errors = figures(run(analysis, table, ["rare"], robust=True), "Coefficients", "SE")
    assert errors[-1] > 0.5


def test_overdispersion_gets_robust_errors_even_unasked():
    table = made_up()
    findings = run("poisson", table, robust=False)
    assert not holds(findings, "No overdispersion")
    assert findings.headline == run("poisson", table, robust=True).headline


def test_the_checks_find_a_bend_and_uneven_variance():
    table = made_up()
    plain = run("regression", table, ["first"])
    assert holds(plain, "Linearity")
    assert holds(plain, "Equal variance")
    assert not holds(run("regression", table | {"y": table["y"] + table["first"] ** 2}, ["first"]), "Linearity")
    assert not holds(run("regression", table | {"y": table["y"] * table["first"] ** 2}, ["first"]), "Equal variance")


def test_an_exact_fit_has_coefficients_and_no_tests():
    table = made_up()
    findings = run("regression", table | {"y": 2 * table["first"] + 1}, ["first"])
    assert [row[1] for row in findings.headline.rows] == pytest.approx([1, 2, 1])
    assert "follows exactly" in findings.text


def test_an_r_squared_of_zero_still_has_an_interval():
    findings = run("regression", {"y": [1, 2, 2, 1] * 10, "x": [1, 2, 1, 2] * 10}, ["x"])
    assert figures(findings, "Model fit", "Upper")[0] > 0.05


def test_groups_that_do_not_differ_give_the_linear_regression():
    table = made_up() | {"y": np.tile([1.0, 4, 2], 50), "group": np.repeat(np.arange(50), 3)}
    findings = run("mixed", table, ["second"])
    assert figures(findings, "Model fit", "ICC") == [0]
    for column in ("B", "SE", "df"):
        expected = figures(run("regression", table, ["second"]), "Coefficients", column)
        assert figures(findings, "Coefficients", column) == pytest.approx(expected, rel=1e-4)


def test_correlations_use_each_pairs_rows_and_name_a_constant():
    findings = run("correlations", made_up() | {"year": np.full(150, 2024)}, ["y", "first", "second", "year"])
    assert figures(findings, "Correlations", "N") == [137, 144, 141]
    assert (findings.used, findings.left_out) == (148, 2)
    assert "“year”" in findings.notes[0]
    assert findings.charts[0].mark == "heatmap"


def test_three_rows_in_order_are_no_clear_correlation():
    findings = run("correlations", {"a": [1, 2, 3], "b": [2, 5, 9]}, ["a", "b"], method="spearman")
    assert findings.text == "“a” and “b” show no clear correlation (Spearman’s rho = 1.000, p = .333)."


def test_the_error_of_a_weighted_rank_correlation_is_that_of_nudging_each_weight():
    table = made_up()
    x, y = (np.unique(table[name], return_inverse=True)[1] for name in ("count", "rating"))
    weights = table["weight"]
    found = correlation_of(x, y, "spearman", weights)
    nudged = [correlation_of(x, y, "spearman", weights * (1 + 1e-6 * row)).value for row in np.eye(150)]
    pulls = (np.array(nudged) - found.value) / 1e-6
    assert found.error == pytest.approx(np.sqrt(150 * pulls.var(ddof=1)), rel=1e-4)


def test_correlations_say_how_many_rows_a_pair_has_where_that_is_fewer():
    table = {name: np.sin(np.arange(20.0) * step) for step, name in enumerate("abc", 1)}
    assert run("correlations", table, "abc").notes == []
    table["a"][:3] = np.nan
    assert run("correlations", table, "abc").notes == ["Each pair uses the rows that have both: 17 to 20."]


def test_a_clear_category_is_said_so_though_no_level_differs_from_the_reference():
    table = {"kind": np.repeat(["a", "b", "c"], 10), "y": np.tile([-1.0, 1], 15) + np.repeat([0, -0.8, 0.8], 10)}
    assert run("regression", table, ["kind"], outcome="y").text.startswith("“y” differs by “kind” (p = .008)")
