"""Cronbach's alpha. The expected figures are those of R's psych and survey packages."""

from dataclasses import replace

import numpy as np
import pytest
from made_up_scales import analyse, figures, questionnaire, variable
from pytest import approx

from stillroom.core.errors import BadInput
from stillroom.statistics.forms import FORMS
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample

ITEMS = "q1 q2 q3 q4"
REVERSED = {"reversed": ["q3"]}
ESTIMATE = ("Estimate", "SE", "Lower", "Upper")


def test_alpha_and_its_items_agree_with_r():
    found = analyse("reliability", questionnaire(), options=REVERSED, columns=ITEMS)
    raw, standardised = [0.799539, 0.0212328, 0.753173, 0.837195], [0.799606, 0.0213528, 0.752949, 0.837451]
    assert figures(found, "Reliability", *ESTIMATE)[:8] == approx(raw + standardised, rel=1e-5)
    assert figures(found, "Reliability", "Lower", "Upper")[4:] == approx([0.754673, 0.837974], rel=1e-5)
    assert figures(found, "Items", "SD") == approx([1.18495, 1.11785, 1.18566, 1.0852], rel=1e-5)
    assert figures(found, "Items", "Corrected item-total r") == approx([0.637487, 0.640024, 0.608861, 0.563802], 1e-5)
    assert figures(found, "Items", "α if dropped") == approx([0.736585, 0.735945, 0.751269, 0.77204], rel=1e-5)
    assert found.text == "The 4 items have good consistency as one scale (Cronbach’s α = .80, 95% interval .75 to .84)."
    assert all(assumption.holds for assumption in found.assumptions)


def test_weighted_alpha_agrees_with_r():
    found = analyse("reliability", questionnaire(), "w", REVERSED, columns=ITEMS)
    raw, standardised = [0.792622, 0.0234945, 0.741007, 0.833951], [0.792359, 0.0237615, 0.740095, 0.834113]
    assert figures(found, "Reliability", *ESTIMATE) == approx(raw + standardised, rel=1e-5)


def test_an_item_that_runs_against_the_others_is_named_and_not_reversed():
    found = analyse("reliability", questionnaire(), columns=ITEMS)
    assert "“q3” runs against the other items" in found.text
    assert found.headline.rows[0][1] < 0.2


def test_where_half_run_each_way_only_one_half_is_named():
    data = questionnaire()
    found = analyse("reliability", data | {"q4": 6 - data["q4"]}, columns=ITEMS)
    assert "“q3” and “q4” run against" in found.text


def test_a_reversed_mean_goes_by_the_scale_and_not_by_the_answers():
    data = {"a": [1.0, 2, 3, 4, 4], "b": [3.0, 3, 2, 1, 1]}
    unknown = analyse("reliability", data, options={"reversed": ["b"]}, columns="a b")
    assert figures(unknown, "Items", "Mean") == approx([2.8, None])
    assert "give the lowest and highest" in unknown.notes[0]
    typed = analyse("reliability", data, options={"reversed": ["b"], "lowest": 1, "highest": 7}, columns="a b")
    assert figures(typed, "Items", "Mean") == approx([2.8, 6])
    labelled = Sample({"columns": [replace(variable(*item), ends=(1, 5)) for item in data.items()]}, 5)
    found = findings_of(FORMS["reliability"], labelled, {"reversed": ["b"]})
    assert figures(found, "The scale", "Mean of the sum") == approx([6.8])
    with pytest.raises(BadInput, match="“a” has answers outside 1 to 3"):
        analyse("reliability", data, options={"lowest": 1, "highest": 3}, columns="a b")


def test_gaps_are_counted_and_a_constant_item_is_left_out():
    data = questionnaire() | {"same": np.ones(240)}
    data["q1"][:5] = data["q2"][3:8] = np.nan
    found = analyse("reliability", data, columns="q1 q2 same")
    assert (found.used, found.left_out, found.headline.rows[0][0]) == (232, 8, 2)
    assert "“same”" in found.notes[0]
    assert figures(found, "Items", "α if dropped") == [None, None]


def test_two_dimensions_are_noticed():
    found = analyse("reliability", questionnaire(), options=REVERSED, columns=f"{ITEMS} q5 q6 q7 q8")
    assert [each.name for each in found.assumptions if not each.holds] == ["One dimension"]


@pytest.mark.filterwarnings("error")
def test_items_that_leave_no_alpha_or_no_interval():
    values = np.array([1.0, 2, 4, 5])
    with pytest.raises(BadInput, match="same total in every row"):
        analyse("reliability", {"a": values, "b": 6 - values}, columns="a b")
    assert analyse("reliability", {"a": values, "b": values}, columns="a b").headline.rows == [[2, 1, None, None]]
    rare = analyse("reliability", {"a": values, "b": [0.0, 0, 0, 1]}, columns="a b")
    assert figures(rare, "Reliability", "SE")[1] is None


def test_a_few_rows_that_agree_by_chance_do_not_give_a_narrow_interval():
    found = analyse("reliability", {"a": [5.0, 2, 1, 4], "b": [4.0, 3, 2, 4], "c": [5.0, 3, 3, 4]}, columns="a b c")
    assert "α = .92, 95% interval .46 to .99" in found.text
