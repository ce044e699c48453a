"""Kaplan-Meier and Cox. The expected figures are those of R's survival and survey packages."""

import numpy as np
import pytest
from made_up_scales import analyse, figures, follow_up
from pytest import approx

from stillroom.core.errors import BadInput

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SURVIVAL = ("At risk", "% without the event", "SE", "Lower", "Upper")


def curves(data, weight=None, by="arm", **options):
    return analyse("kaplan-meier", data, weight, options, time="months", event="died", by=by)


def cox(data, columns="arm age", weight=None, **options):
    return analyse("cox", data, weight, options, time="months", event="died", columns=columns)


def test_curves_medians_and_the_log_rank_test_agree_with_r():
    found = curves(follow_up(), each_event=True)
    first = [60, 96.6667, 2.31741, 87.3225, 99.1558, 58, 86.6667, 4.38854, 75.1026, 93.0976]
    assert figures(found, "Survival at each", *SURVIVAL)[:10] == approx(first, rel=1e-5)
    assert figures(found, "Median", "Median", "Lower", "Upper") == [13, 9, 16, 10, 7, 12, 7, 5, 10]
    assert figures(found, "Log-rank", "χ²", "df") == approx([8.7477, 2], rel=1e-5)
    assert figures(found, "Events", "Expected") == approx([57.0855, 46.3313, 39.5832], rel=1e-5)
    assert "differs between the groups (log-rank χ²(2) = 8.75, p = .013)" in found.text


def test_weighted_curves_agree_with_r():
    found = curves(follow_up(), "w", each_event=True)
    first = [95.399, 3.18943, 87.2603, 4.70346]
    assert figures(found, "Survival at each", "% without the event", "SE")[:4] == approx(first, rel=1e-5)
    assert figures(found, "Log-rank", "χ²") == approx([9.341487], rel=1e-5)


def test_set_times_count_those_at_risk_and_stop_where_a_group_was_last_seen():
    data = {"months": [1.0, 2, 2, 3, 5, 6], "died": [1.0, 1, 0, 0, 1, 1], "arm": list("aaaabb")}
    found = curves(data, every=2)
    assert figures(found, "Survival at set", "At risk") == [4, 3, 0, 0, 2, 2, 2, 1]
    assert figures(found, "Survival at set", "% without the event") == [100, 50, None, None, 100, 100, 100, 0]
    assert figures(found, "Median", "Median") == [2.5, 5.5]
    steps = [row[:2] for row in found.charts[0].rows if row[-1] == "a"]
    assert steps == [[0, 1], [1, 1], [1, 0.75], [2, 0.75], [2, 0.5], [3, 0.5]]


def test_a_median_that_is_not_reached_is_not_given():
    found = curves({"months": np.arange(1.0, 11), "died": np.eye(10)[0]}, by="")
    assert "no median time" in found.text
    assert found.headline.rows[0][4] is None


def test_a_long_curve_is_thinned():
    found = curves({"months": np.arange(1.0, 5001), "died": np.ones(5000)}, by="", each_event=True)
    assert 1_000 < len(found.charts[0].rows) <= 2_000
    assert found.charts[0].rows[-1][:2] == [5000, 0]
    assert "too many to list" in found.notes[-1]


def test_the_event_is_not_guessed_from_an_unclear_coding():
    data = follow_up()
    coded = data | {"died": data["died"] + 1}
    with pytest.raises(BadInput, match="Choose the value of “died” that means the event: “1” and “2”"):
        curves(coded)
    assert curves(coded, event_level="2").headline == curves(data).headline
    with pytest.raises(BadInput, match="Choose the value of “censored”"):
        analyse("kaplan-meier", data | {"censored": 1 - data["died"]}, time="months", event="censored")
    with pytest.raises(BadInput, match="“months” is below zero in"):
        curves(data | {"months": data["months"] - 2})


def test_cox_agrees_with_r():
    found = cox(follow_up())
    assert figures(found, "Hazard", "B") == approx([0.313969, 0.543533, 0.0342027], rel=1e-5)
    assert figures(found, "Hazard", "SE") == approx([0.211797, 0.207377, 0.0111662], rel=1e-5)
    assert figures(found, "Hazard", "Lower", "Upper")[:2] == approx([0.903802, 2.07318], rel=1e-5)
    assert figures(found, "Tests", "χ²") == approx([18.0266, 17.5626], rel=1e-5)
    assert figures(found, "Fit", "Concordance", "SE") == approx([0.611858, 0.0266049], rel=1e-5)
    assert figures(found, "Proportional", "χ²") == approx([0.189481, 0.00126858, 0.189554], rel=1e-4)


def test_robust_and_weighted_cox_agree_with_r():
    robust = cox(follow_up(), robust=True, interactions=["arm*age"])
    assert figures(robust, "Hazard", "B") == approx([-1.75268, 0.109691, 0.022945, 0.034154, 0.00735729], rel=1e-4)
    assert figures(robust, "Hazard", "SE") == approx([1.49656, 1.44377, 0.0147432, 0.0239331, 0.022812], rel=1e-4)
    weighted = cox(follow_up(), weight="w")
    assert figures(weighted, "Hazard", "B") == approx([0.396212, 0.59103, 0.0375278], rel=1e-5)
    assert figures(weighted, "Hazard", "SE") == approx([0.227697, 0.208997, 0.0100261], rel=1e-5)
    assert figures(weighted, "Fit", "Concordance", "SE") == approx([0.617831, 0.0280439], rel=1e-5)
    assert figures(weighted, "Tests", "Test") == ["Wald"]


def test_another_reference_turns_the_ratio_round():
    assert figures(cox(follow_up(), references=["arm=c"]), "Hazard", "B")[0] == approx(-0.543533, rel=1e-5)


def test_a_salary_is_told_in_round_steps():
    data = follow_up()
    assert "for each 1,000 more of “pay”" in cox(data | {"pay": data["age"] * 1000}, "pay").text


def test_a_group_with_no_events_is_named_and_does_not_stop_the_rest():
    data = follow_up()
    data["arm"][np.flatnonzero(data["died"] == 0)[:3]] = "d"
    found = cox(data)
    assert (found.used, found.left_out, len(found.headline.rows)) == (177, 3, 3)
    assert "Nobody had the event where “arm” is “d”" in found.text
    assert figures(curves(data), "Log-rank", "df") == [3]
    assert figures(curves(data, "w"), "Log-rank", "df") == [2]


def test_an_infinite_hazard_ratio_is_refused_by_name():
    data = follow_up()
    with pytest.raises(BadInput, match="no finite hazard ratio for “early”:"):
        cox(data | {"early": (data["months"] < 4) * 1.0}, "age early")


def test_hazards_that_cross_are_noticed():
    random = np.random.RandomState(0)
    months = np.append(random.weibull(0.6, 150), random.weibull(2.5, 150))
    found = cox({"months": months, "died": np.ones(300), "arm": np.repeat(["a", "b"], 150)}, "arm")
    assert found.assumptions[0].holds is False
