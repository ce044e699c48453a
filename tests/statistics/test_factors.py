"""Components and factors. The expected figures are those of R's psych, GPArotation and factanal."""

import numpy as np
import pytest
from made_up_scales import analyse, figures, questionnaire
from pytest import approx

from stillroom.core.errors import BadInput

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ITEMS = "q1 q2 q3 q4 q5 q6 q7 q8"
# The loadings of q1 and of q5, and the correlation of the two factors.
FROM_R = {
    ("components", "none"): [0.685854, -0.434311, 0.612425, 0.532848],
    ("components", "varimax"): [0.808262, 0.0757272, 0.158767, 0.796105],
    ("components", "oblimin"): [0.812328, -0.00275966, 0.0826596, 0.791823, 0.192305],
    ("components", "promax"): [0.81285, -0.00536558, 0.08019, 0.792055, 0.198448],
    ("axis", "none"): [0.647707, -0.360849, 0.570237, 0.520544],
    ("axis", "oblimin"): [0.741804, -0.00145298, 0.0570462, 0.755845, 0.250246],
    ("ml", "none"): [0.66407, -0.327434, 0.558471, 0.547543],
    ("ml", "varimax"): [0.73305, 0.104116, 0.152392, 0.767118],
    ("ml", "promax"): [0.737886, 0.00970117, 0.0549438, 0.766361, 0.253707],
}


@pytest.mark.parametrize(("method", "rotation"), FROM_R)
def test_loadings_agree_with_r(method, rotation):
    analysis, noun = ("components", "Component") if method == "components" else ("factors", "Factor")
    found = analyse(analysis, questionnaire(), options={"method": method, "rotation": rotation}, columns=ITEMS)
    loadings = figures(found, "Loadings", f"{noun} 1", f"{noun} 2")
    between = figures(found, "Correlations of", f"{noun} 2")[:1] if rotation in ("oblimin", "promax") else []
    assert loadings[:2] + loadings[8:10] + between == approx(FROM_R[method, rotation], abs=1e-5)
    explained = figures(found, "Variance explained", "Sum of squared loadings")
    assert sum(explained) == approx(sum(figures(found, "Loadings", "Communality")))


def test_the_checks_and_the_fit_agree_with_r():
    found = analyse("factors", questionnaire(), options={"method": "ml"}, columns=ITEMS)
    assert figures(found, "KMO", "KMO", "χ²", "df") == approx([0.763012, 512.364, 28], rel=1e-5)
    assert figures(found, "Loadings", "KMO")[:2] == approx([0.754981, 0.778499], rel=1e-5)
    assert figures(found, "Eigenvalues", "Eigenvalue")[:3] == approx([2.87815, 1.88819, 0.71203], rel=1e-5)
    assert figures(found, "Fit", "χ²", "df") == approx([20.045, 13], rel=1e-4)
    assert found.text.startswith("2 factors account for 47% of the variance of the 8 variables.")
    assert len(found.charts[0].rows) == 16


def test_parallel_analysis_finds_nothing_in_noise_where_the_eigenvalue_rule_does():
    noise = dict(zip(ITEMS.split(), np.random.RandomState(0).normal(size=(8, 200)), strict=True))
    assert "no component stands out" in analyse("components", noise, columns=ITEMS).text
    assert len(analyse("components", noise, options={"keep": "eigenvalue"}, columns=ITEMS).headline.rows) > 2


def test_a_total_among_its_items_stops_factors_but_not_components():
    data = questionnaire()
    data["total"] = data["q1"] + data["q2"]
    with pytest.raises(BadInput, match="Among “q1”, “q2” and “total”, one follows exactly"):
        analyse("factors", data, columns=f"{ITEMS} total")
    found = analyse("components", data, columns=f"{ITEMS} total")
    assert (len(found.headline.rows), found.assumptions[0].holds) == (2, None)


def test_two_variables_are_rotated_off_their_point_of_balance():
    found = analyse("components", questionnaire(), options={"number": 2}, columns="q1 q5")
    assert max(figures(found, "Loadings", "Component 1")) > 0.98


def test_a_variable_with_no_variance_of_its_own_is_named():
    correlations = [[1, 0.8, 0.8], [0.8, 1, 0.45], [0.8, 0.45, 1]]
    values = np.random.RandomState(0).normal(size=(300, 3)) @ np.linalg.cholesky(correlations).T
    assert "leaves “a” no variance" in analyse("factors", dict(zip("abc", values.T, strict=True)), columns="a b c").text


def test_too_many_factors_or_too_few_rows_are_refused():
    with pytest.raises(BadInput, match="allow at most 4 factors"):
        analyse("factors", questionnaire(), options={"number": 5}, columns=ITEMS)
    with pytest.raises(BadInput, match="more rows than variables"):
        analyse("components", questionnaire(8), columns=ITEMS)
