"""Numbers that have no format of their own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillroom.core.digits import in_full, readable, without_noise
from stillroom.core.wording import figure, measured


@pytest.mark.parametrize(
    ("value", "read", "whole"),
    [
        (336983.493000001, "336983.493", "336983.493"),
        (7.30594045597711e-05, "0.0000730594", "0.0000730594045597711"),
        (2297200.860299955, "2297200.86", "2297200.8603"),
        (0.1 + 0.2, "0.3", "0.3"),
        (1000.10 - 1000.05, "0.05", "0.05"),
        (1 / 3, "0.333333", "0.3333333333333333"),
        (51.50735094, "51.50735094", "51.50735094"),
        (100000000000.01, "100000000000.01", "100000000000.01"),
        (1.0000000000001, "1", "1.0000000000001"),
        (1e16, "10000000000000000", "10000000000000000"),
        (-0.0, "0", "0"),
        (6.626e-34, "6.626×10⁻³⁴", "6.626e-34"),
    ],
)
def test_a_number_is_read_short_and_copied_whole(value, read, whole):
    assert (readable(value), in_full(value)) == (read, whole)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_no_number_is_read_with_an_exponent_or_copied_as_another(value):
    assert "e" not in readable(value) + figure(value) + measured(value)
    assert float(in_full(value)) == pytest.approx(value, rel=1e-10, abs=0)


def test_json_keeps_its_shape():
    assert without_noise({"rows": [(0.1 + 0.2, "0.30000000000000004", None)]}) == {
        "rows": [[0.3, "0.30000000000000004", None]]
    }
