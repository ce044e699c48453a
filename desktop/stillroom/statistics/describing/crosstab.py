"""One category against another: counts, percents and tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, CellKind, Findings, ResultTable
from stillroom.core.wording import counted, named, quoted
from stillroom.statistics.describing.association import ENOUGH_EXPECTED, FEWEST_EXPECTED, Association, Test, expected_of
from stillroom.statistics.describing.groups import Group, check_levels, groups_of, weights_at
from stillroom.statistics.describing.layout import N, P, fewest, percent_ends
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Field, interval_fields, labelled_table
from stillroom.statistics.wording import p_text, size_of

MOST_LEVELS = 100
MOST_LAYERS = 30
MOST_CELLS = 5000
MOST_BARS = 40
MOST_COLOURS = 12
SIZES = (0.1, 0.3, 0.5)


@dataclass(frozen=True)
class Layer:
    labels: list[str]
    counts: np.ndarray
    """With a place for every level, even those that the layer lacks."""
    totals: np.ndarray
    """The sums of the weights, or else the counts."""
    link: Association
    wanted: str
    """The test that was asked for."""

    @property
    def test(self) -> Test:
        if self.wanted == "fisher":
            if not self.link.exact:
                raise BadInput("Fisher’s exact test takes no weights, nor so large a table. Use the chi-square test.")
            return self.link.exact
        return self.link.usual if self.wanted == "chi-square" else self.link.best

    @property
    def is_doubtful(self) -> bool:
        return self.link.is_thin and self.test is self.link.usual


def crosstab(sample: Sample, options: Options) -> Findings:
    sampled = sample.rows
    sample = sample.complete()
    down, across = sample.slots["columns"]
    by = [variable.name for variable in sample.slots["by"]]
    groups = groups_of(sample, MOST_LAYERS) if by else []
    _check_size(sample, len(groups))
    everyone = Group(["All"] * len(by), np.arange(sample.rows))
    layers = [_layer(sample, group, sampled, len(groups) + 1, options.text("test")) for group in [*groups, everyone]]
    whole = layers[-1]
    tested = [layer for layer in layers if layer.link.can_be_tested]
    tables = [_cells(sample, layers, options)]
    if tested:
        tables += [_tests(sample, tested), _effects(sample, tested)]
    notes = []
    if untested := [layer.labels[0] for layer in layers[:-1] if not layer.link.can_be_tested]:
        notes.append(f"There is no test for {named(untested)}, where one of the two variables does not vary.")
    is_drawn = options.is_on("charts") and len(down.levels) <= MOST_BARS and len(across.levels) <= MOST_COLOURS
    threshold = options.number("threshold")
    return Findings(
        text=_sentence(sample, whole, threshold) + _of_layers(sample, layers[:-1], threshold),
        used=sample.rows,
        left_out=sample.left_out,
        headline=_headline(sample, tested) if tested else tables[0],
        tables=tables,
        assumptions=[_enough_expected(layer) for layer in tested if layer is whole or layer.link.is_thin],
        charts=[_chart(sample, whole)] if is_drawn else [],
        notes=notes,
        smallest_group=min(fewest(layer.counts) for layer in layers),
    )


def _check_size(sample: Sample, layers: int) -> None:
    down, across = sample.slots["columns"]
    check_levels(down, MOST_LEVELS)
    check_levels(across, MOST_LEVELS)
    cells = len(down.levels) * len(across.levels) * max(layers, 1)
    if cells > MOST_CELLS:
        raise BadInput(f"A cross-tab may have up to {MOST_CELLS:,} cells, and this would have {cells:,}.")


def _layer(sample: Sample, group: Group, sampled: int, layers: int, wanted: str) -> Layer:
    down, across = (variable.groups[group.rows] for variable in sample.slots["columns"])
    height, width = (len(variable.levels) for variable in sample.slots["columns"])
    weights = weights_at(sample, group.rows)
    counts, totals = (
        np.bincount(down * width + across, each, height * width).reshape(height, width) for each in (None, weights)
    )
    return Layer(group.labels, counts, totals, Association(down, across, weights, sampled, layers), wanted)


def _layer_headings(sample: Sample) -> list[str]:
    return [variable.name for variable in sample.slots["by"]]


def _with_totals(cells: np.ndarray) -> np.ndarray:
    wider = np.column_stack([cells, cells.sum(axis=1)])
    return np.vstack([wider, wider.sum(axis=0)])


def _figures(layer: Layer, is_weighted: bool, options: Options) -> list[tuple[str, CellKind, np.ndarray]]:
    """Each figure that a cell shows, with a last row and column for the totals."""
    totals = _with_totals(layer.totals)
    bases = np.where(totals > 0, totals, np.nan)
    figures: list[tuple[str, CellKind, np.ndarray]] = [("Count", "count", _with_totals(layer.counts))]
    if is_weighted:
        figures.append(("Weighted count", "number", totals))
    if options.is_on("expected"):
        expected = np.pad(expected_of(layer.totals), (0, 1), constant_values=np.nan)
        figures.append(("Expected weighted count" if is_weighted else "Expected count", "number", expected))
    for name, base in (("row", bases[:, -1:]), ("column", bases[-1:]), ("total", bases[-1, -1])):
        if options.is_on(f"{name}_percent"):
            figures.append((f"% of {name}", "percent", 100 * (totals / base)))
    if options.is_on("residuals") and layer.link.can_be_tested:
        residuals = np.full(totals.shape, np.nan)
        down, across = np.flatnonzero(layer.counts.any(axis=1)), np.flatnonzero(layer.counts.any(axis=0))
        residuals[np.ix_(down, across)] = layer.link.residuals()
        figures.append(("Adjusted residual", "number", residuals))
    return figures


def _cells(sample: Sample, layers: list[Layer], options: Options) -> ResultTable:
    down, across = sample.slots["columns"]
    is_weighted = sample.weights is not None
    rows, kinds = [], []
    for layer in layers:
        figures = _figures(layer, is_weighted, options)
        for place, level in enumerate([*down.levels, "Total"]):
            for name, kind, cells in figures:
                if not np.isnan(cells[place]).all():
                    rows.append([*layer.labels, level, name, *cells[place].tolist()])
                    kinds.append(kind)
    fields = [*(Field(level, "count", across.name) for level in across.levels), Field("Total", "count")]
    note = "Percents are of the rows that have both values. " + "They are weighted. " * is_weighted
    if options.is_on("residuals"):
        note += "An adjusted residual beyond ±1.96 marks a cell that is clearly above or below its expected count."
        note += f" It is design-based, and needs {FEWEST_EXPECTED} rows in the cell." * is_weighted
    labels = [*_layer_headings(sample), down.name, "Figure"]
    return labelled_table(f"{down.name} by {across.name}", labels, fields, rows, note).changed(row_kinds=kinds)


def _tests(sample: Sample, layers: list[Layer]) -> ResultTable:
    is_weighted = sample.weights is not None
    fields = [Field("Value"), Field("df", "df"), *[Field("Error df", "df")] * is_weighted, P, N]
    rows = [
        [*layer.labels, test.name, test.statistic, test.df, *[test.error_df] * is_weighted, test.p, layer.link.rows]
        for layer in layers
        for test in layer.link.tests()
    ]
    if is_weighted:
        note = "Pearson’s chi-square with Rao and Scott’s second-order correction for the weights."
    else:
        note = "Pearson’s chi-square has no continuity correction. Tests are two-sided."
        note += " Fisher’s test is left out where it would take long." * any(not each.link.exact for each in layers)
    return labelled_table("Tests of independence", [*_layer_headings(sample), "Test"], fields, rows, note)


def _effects(sample: Sample, layers: list[Layer]) -> ResultTable:
    down, across = sample.slots["columns"]
    is_two_by_two = len(down.levels) == len(across.levels) == 2
    rows: list[list[Any]] = [
        [*layer.labels, effect.name, effect.value, effect.low, effect.high]
        for layer in layers
        for effect in (layer.link.effects() if is_two_by_two else [layer.link.cramers_v])
    ]
    note = ""
    if is_two_by_two:
        note = (
            f"The odds ratio is the odds that {quoted(across.name)} is {quoted(across.levels[0])} where "
            f"{quoted(down.name)} is {quoted(down.levels[0])}, over those where it is {quoted(down.levels[1])}."
        )
    fields = [Field("Value"), *interval_fields()]
    found = labelled_table("Effect sizes", [*_layer_headings(sample), "Measure"], fields, rows, note)
    return found.changed(row_kinds=["number" if row[-4].startswith("Odds") else "bounded" for row in rows])


def _headline(sample: Sample, layers: list[Layer]) -> ResultTable:
    rows: list[list[Any]] = []
    for layer in layers:
        usual, best, v = layer.link.usual, layer.test, layer.link.cramers_v
        name = best.name if best.name == usual.name else f"{usual.name}, with the p of {best.name}"
        rows.append([*layer.labels, name, usual.statistic, usual.df, best.p, v.value, v.low, v.high, layer.link.rows])
    statistic = Field("Chi-square" if sample.weights is None else "F")
    fields = [statistic, Field("df", "df"), P, Field("Cramér’s V", "bounded"), *interval_fields("bounded"), N]
    return labelled_table("Test of independence", [*_layer_headings(sample), "Test"], fields, rows)


def _sentence(sample: Sample, whole: Layer, threshold: float) -> str:
    variables = sample.slots["columns"]
    link = whole.link
    if not link.can_be_tested:
        constant = next(variable for variable in variables if len(variable.levels) == 1)
        return (
            f"{quoted(constant.name)} is {quoted(constant.levels[0])} in every row that has both values, so there is "
            "no link to test."
        )
    test, v = whole.test, link.cramers_v
    names = named(variable.name for variable in variables)
    evidence = f"{test.name}, {p_text(test.p)}; Cramér’s V {v.value:.2f}, 95% interval {_span(v.low, v.high)}"
    if whole.is_doubtful:
        return f"{names} have too many rare combinations for the test of a link to be trusted ({evidence})."
    if test.p >= threshold:
        return f"{names} show no clear association ({evidence})."
    return f"{names} are associated, with a {size_of(v.value, SIZES)} effect ({evidence}).{_widest_gap(sample, whole)}"


def _span(low: float, high: float) -> str:
    decimals = 2 if high - low >= 0.02 else 3
    return f"{low:.{decimals}f} to {high:.{decimals}f}"


def _widest_gap(sample: Sample, whole: Layer) -> str:
    """The column whose share differs most between the rows, of those rows that are not tiny."""
    down, across = sample.slots["columns"]
    rows = np.flatnonzero(whole.counts.sum(axis=1) >= 2 * FEWEST_EXPECTED)
    if len(rows) < 2:
        return ""
    shares = whole.totals[rows] / whole.totals[rows].sum(axis=1, keepdims=True)
    column = 1 if len(across.levels) == 2 else int(np.ptp(shares, axis=0).argmax())
    lowest, highest = shares[:, column].argmin(), shares[:, column].argmax()
    if lowest == highest:
        return ""
    low, high = percent_ends(shares[lowest, column], shares[highest, column])
    return (
        f" {quoted(across.name)} is {quoted(across.levels[column])} in {high} of the rows where {quoted(down.name)} "
        f"is {quoted(down.levels[rows[highest]])}, and in {low} where it is {quoted(down.levels[rows[lowest]])}."
    )


def _of_layers(sample: Sample, layers: list[Layer], threshold: float) -> str:
    tested = [layer for layer in layers if layer.link.can_be_tested and not layer.is_doubtful]
    if not tested:
        return ""
    clear = [layer.labels[0] for layer in tested if layer.test.p < threshold]
    which = f": {named(clear)}" if 0 < len(clear) < len(tested) else ""
    text = (
        f" Taken apart by {quoted(sample.one('by').name)}, an association is clear in {len(clear) or 'none'} of the "
        f"{counted(len(tested), 'layer')} that can be tested{which}."
    )
    if layers[0].counts.shape == (2, 2):
        overall = np.sign(np.linalg.det(sum(layer.totals for layer in layers)))
        turned = [
            each.labels[0] for each in tested if each.labels[0] in clear and np.linalg.det(each.totals) * overall < 0
        ]
        text += f" For {named(turned)} it runs the other way than in all rows together." if turned else ""
    return text


def _enough_expected(layer: Layer) -> Assumption:
    link = layer.link
    expected = link.expected_rows
    text = (
        f"{(expected < FEWEST_EXPECTED).sum():,} of {expected.size:,} cells expect fewer than {FEWEST_EXPECTED} rows, "
        f"and the least expects {expected.min():,.2f}."
    )
    if link.is_thin:
        text += " Go by Fisher’s test." if link.exact else " Merge rare values before you trust the p-value."
    name = ENOUGH_EXPECTED + "".join(f" ({label})" for label in layer.labels)
    return Assumption(name=name, holds=not link.is_thin, text=text)


def _chart(sample: Sample, whole: Layer) -> Chart:
    down, across = sample.slots["columns"]
    shares = whole.totals / whole.totals.sum(axis=1, keepdims=True)
    return Chart(
        mark="bar",
        title=f"{across.name} within each {down.name}",
        x=down.name,
        y="Percent of the row",
        color=across.name,
        rows=[
            [down.levels[row], float(share), across.levels[column]] for (row, column), share in np.ndenumerate(shares)
        ],
        percent=True,
        stacked=True,
    )
