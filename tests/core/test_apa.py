import pytest

from stillroom.core.apa import cell_texts, figure_text, grid_of, symbol_runs
from stillroom.core.statistics import ResultTable


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (7.988e-146, "p", "< .001"),
        (0.0432, "p", ".043"),
        (0.0498, "p", ".0498"),
        (0.9996, "p", "> .999"),
        (-0.456, "bounded", "-.46"),
        (-0.001, "bounded", ".00"),
        (0.998, "bounded", ".998"),
        (1, "bounded", "1.00"),
        (99.97, "percent", "99.97"),
        (0.01, "percent", "< 0.1"),
        (12, "percent", "12.0"),
        (1200, "count", "1,200"),
        (12.345, "count", "12.3"),
        (1200, "df", "1200"),
        (7038.921, "df", "7038.92"),
        (0.0000342, "number", "0.000034"),
        (3.2e-11, "number", "3.2×10⁻¹¹"),
        (-1234567.891, "number", "-1,234,568"),
        (4.5e20, "number", "4.5×10²⁰"),
        (None, "number", ""),
        ("=1+1", "number", "=1+1"),
    ],
)
def test_a_figure(value, kind, text):
    assert figure_text(value, kind) == text


def test_a_column_shares_its_decimals_and_a_row_may_have_its_own_kind():
    rows = [["a", 52000.4, 0.012], ["b", 61000.0, 0.5], ["c", 2.5, 0.034], ["p", 0.2, 0.0001]]
    kinds = ["text", "number", "number"]
    table = ResultTable(title="", columns=["", "M", "SE"], kinds=kinds, rows=rows, row_kinds=[None, None, None, "p"])
    assert cell_texts(table) == [
        ["a", "52,000", "0.012"],
        ["b", "61,000", "0.50"],
        ["c", "2.50", "0.034"],
        ["p", ".200", "< .001"],
    ]


def test_more_digits_go_to_a_small_coefficient_and_a_ratio_near_one_and_not_to_a_statistic():
    rows = [[0.0000342, 0.000011, 1.0000342, 1.000013, 1317.8], *[[2.5, 0.8, 12.18, 1.004, 0.00054]] * 2]
    rows[2] = [*rows[2][:-1], 7.0]
    table = ResultTable(title="", columns=["B", "SE", "OR", "Lower", "F"], kinds=["number"] * 5, rows=rows, labels=0)
    assert cell_texts(table)[:2] == [
        ["0.000034", "0.000011", "1.000034", "1.000013", "1,317.80"],
        ["2.50", "0.80", "12.18", "1.00", "0.00"],
    ]


def test_only_symbols_are_in_italics():
    def italic(text):
        return [run for run, is_italic in symbol_runs(text) if is_italic]

    assert italic("Note. Cohen’s d and R² for “plan B”, p < .05. It isn't N.") == ["Note.", "d", "R", "p", "N"]
    counts = ResultTable(title="", columns=["plan", "F", "N"], kinds=["text", "count", "count"], rows=[])
    assert 1 not in grid_of(counts).apa.symbol_headings and 2 in grid_of(counts).apa.symbol_headings
