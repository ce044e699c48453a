"""Numbers in a column line up."""

import pytest

from stillroom.core.catalogue import Format
from stillroom.core.grids import cell_text
from stillroom.core.pages import Grid

MONEY, SHARE = Format(style="money", unit="$"), Format(style="fraction")


@pytest.mark.parametrize(
    ("values", "format", "texts"),
    [
        ([4536.2, -403.31, 5642.0], MONEY, ["$4,536", "-$403", "$5,642"]),
        ([12.0, -403.31, 1967.5], MONEY, ["$12.00", "-$403.31", "$1,967.50"]),
        ([0.23, 0.171, 0.0083, -1e-17], SHARE, ["23.0%", "17.1%", "0.8%", "0.0%"]),
        ([0.5, 0.252, 0.333, 0.00004, 0.99996], SHARE, ["50.0%", "25.2%", "33.3%", "0.004%", "99.996%"]),
        ([7.9e-146, 0.04971, 0.5], Format(is_a_p_value=True), ["< 0.0001", "0.0497", "0.5"]),
        ([3, 1200, None], Format(), ["3", "1,200", ""]),
    ],
)
def test_a_column_has_one_number_of_decimals(values, format, texts):
    grid = Grid([["Figure"]], [[value] for value in values], [format])
    assert [cell_text(grid, row, 0) for row in range(len(values))] == texts


def test_a_pivot_has_the_same_decimals_in_each_column_of_a_figure():
    grid = Grid([["Sales"] * 3, ["East", "West", "Total"]], [[12.4, 4000.35, 4012.75]], [MONEY] * 3)
    assert [cell_text(grid, 0, column) for column in range(3)] == ["$12", "$4,000", "$4,013"]
