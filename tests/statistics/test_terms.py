import numpy as np
import pytest

from stillroom.core.errors import BadInput
from stillroom.statistics.sample import Variable
from stillroom.statistics.terms import design_of, interactions_in, references_in

AGE = Variable("age", np.array([20.0, 31, 45, 52, 38, 27, 60, 41]))
SITE = Variable("site", places=np.array([0, 1, 2, 0, 1, 2, 0, 1]), levels=["a", "b", "c"], is_category=True)


def test_levels_are_set_against_the_chosen_reference():
    design = design_of([AGE, SITE], [("site", "age")], {"site": "b"})
    assert design.names == ["(Intercept)", "age", "site: a", "site: c", "age × site: a", "age × site: c"]
    assert design.terms == {"age": [1], "site": [2, 3], "age × site": [4, 5]}
    assert design.matrix[2].tolist() == [1, 45, 0, 1, 0, 45]


def test_sum_coding_gives_the_reference_minus_one():
    assert design_of([SITE], coding="sum").matrix[:3].tolist() == [[1, -1, -1], [1, 1, 0], [1, 0, 1]]


def test_constant_and_repeated_columns_are_named_and_left_out():
    months = Variable("months", AGE.values * 12 + 1e9)
    fixed = Variable("fixed", np.full(8, 0.1))
    country = Variable("country", places=np.zeros(8, int), levels=["UK"], is_category=True)
    design = design_of([AGE, months, fixed, country, SITE])
    assert design.names == ["(Intercept)", "age", "site: b", "site: c"]
    assert {column.name for column in design.aliased} == {"months", "fixed", "country"}


def test_options_are_read_whatever_a_name_holds():
    odd = Variable("a*b=c", AGE.values)
    assert interactions_in(["a*b=c*site"], [odd, SITE]) == [("a*b=c", "site")]
    assert references_in(["a*b=c=x=y"], [odd, SITE]) == {"a*b=c": "x=y"}
    with pytest.raises(BadInput, match="height"):
        interactions_in(["age*height"], [AGE, SITE])


def test_a_category_of_too_many_levels_is_named():
    person = Variable("person", places=np.arange(500), levels=[str(n) for n in range(500)], is_category=True)
    with pytest.raises(BadInput, match="person takes 499"):
        design_of([person])
