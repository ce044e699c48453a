"""Correlations of each pair of variables."""

from itertools import combinations

import numpy as np

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Cell, Findings, ResultTable
from stillroom.core.wording import counted, named, quoted
from stillroom.statistics.design import variance
from stillroom.statistics.forms.relating import METHODS
from stillroom.statistics.options import Options
from stillroom.statistics.relating.estimates import DESIGN_BASED
from stillroom.statistics.relating.pairs import FEWEST_ROWS, Correlation, correlation_of
from stillroom.statistics.relating.plots import scatter
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import BOUNDED_INTERVAL, Heading, table
from stillroom.statistics.wording import LEVEL, p_text

Pairs = dict[tuple[str, str], Correlation]
SYMBOLS = {"pearson": "r", "spearman": "rho", "kendall": "tau-b"}
STRENGTHS = ("very weakly", "weakly", "moderately", "strongly")
STRENGTH_BOUNDS = (0.1, 0.3, 0.6)
HEAVY_SKEW, HEAVY_KURTOSIS = 2, 7


def correlations(sample: Sample, options: Options) -> Findings:
    method = options.text("method")
    if method == "kendall" and sample.weights is not None:
        raise BadInput("Kendall’s tau cannot take sampling weights. Use Spearman’s rho, or leave the weights off.")
    if options.is_on("listwise"):
        sample = sample.complete()
    variables = sample.slots["columns"]
    pairs, lacking = _pairs(sample, method)
    if not pairs:
        raise BadInput(" ".join(lacking))

    varying = [variable for variable in variables if any(variable.name in pair for pair in pairs)]
    used = int((np.sum([variable.present for variable in varying], axis=0) >= 2).sum())
    charts = [_chart(varying, pairs, method)] if options.is_on("plots") else []
    shows_rows = any(chart.mark == "point" for chart in charts)
    return Findings(
        text=_sentence(pairs, method),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=_headline(pairs, method),
        tables=[_matrix(sample, pairs, method), _long_table(sample, pairs, method)],
        assumptions=[_shapes(varying) if method == "pearson" else _ranks()],
        charts=charts,
        notes=[*lacking, *_rows_of_pairs(pairs, used)],
        smallest_group=1 if shows_rows else min(pair.rows for pair in pairs.values()),
    )


def _pairs(sample: Sample, method: str) -> tuple[Pairs, list[str]]:
    """The correlations that can be worked out, and why the others cannot."""
    present = {variable.name: variable.present for variable in sample.slots["columns"]}
    values = {}
    for variable in sample.slots["columns"]:
        own = variable.values[present[variable.name]]
        if len(own) and np.ptp(own) > 0:
            # Sorting each variable once leaves only counting to do for the ranks of each pair.
            values[variable.name] = variable.values if method == "pearson" else _places_in_order(variable.values)

    pairs, unpaired = {}, []
    for first, second in combinations(values, 2):
        both = present[first] & present[second]
        weights = None if sample.weights is None else sample.weights[both]
        found = correlation_of(
            values[first][both], values[second][both], method, weights, sample.rows + sample.left_out
        )
        if found is None:
            unpaired.append(f"{first} with {second}")
        else:
            pairs[first, second] = found

    lacking = []
    if constants := [name for name in present if name not in values]:
        lacking.append(f"There is no correlation for {named(constants)}, whose values do not vary.")
    if unpaired:
        lacking.append(
            f"There is no correlation of {named(unpaired)}: it needs {FEWEST_ROWS} rows that have both, "
            "among which both vary."
        )
    return pairs, lacking or ([] if pairs else ["A correlation needs two different variables."])


def _rows_of_pairs(pairs: Pairs, used: int) -> list[str]:
    fewest, most = min(pair.rows for pair in pairs.values()), max(pair.rows for pair in pairs.values())
    span = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return [f"Each pair uses the rows that have both: {span}."] if fewest < used else []


def _places_in_order(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _sentence(pairs: Pairs, method: str) -> str:
    clear = {names: pair for names, pair in pairs.items() if pair.p < LEVEL}
    names, pair = max((clear or pairs).items(), key=lambda item: abs(item[1].value))
    figures = f"{METHODS[method]} = {_bounded(pair.value, 3)}"
    if pair.interval:
        digits = next((n for n in range(2, 9) if len({round(abs(end), n) for end in (*pair.interval, 1)}) == 3), 2)
        figures += f", 95% interval {_bounded(pair.interval[0], digits)} to {_bounded(pair.interval[1], digits)}"
    figures += f", {p_text(pair.p)}"
    if not clear and len(pairs) == 1:
        return f"{named(names)} show no clear correlation ({figures})."
    if not clear:
        return (
            f"None of the {len(pairs)} pairs shows a clear correlation. The largest is of {named(names)} ({figures})."
        )
    strength = STRENGTHS[int(np.digitize(abs(pair.value), STRENGTH_BOUNDS))]
    direction = "rise together" if pair.value > 0 else "move in opposite directions"
    link = f"{named(names)} {strength} {direction} ({figures})."
    if len(pairs) == 1:
        return link
    return f"Of the {len(pairs)} pairs, {counted(len(clear), 'has', 'have')} p < .05. At the strongest, {link}"


def _bounded(value: float, digits: int) -> str:
    return f"{value:.{digits}f}".replace("0.", ".")


def _headline(pairs: Pairs, method: str) -> ResultTable:
    headings: list[Heading] = [("Variable", "text"), ("With", "text"), ("Correlation", "bounded")]
    headings += [*BOUNDED_INTERVAL, ("p", "p"), ("N", "count")]
    rows: list[list[Cell]] = [
        [*names, pair.value, *(pair.interval or (None, None)), pair.p, pair.rows] for names, pair in pairs.items()
    ]
    return table(METHODS[method], headings, rows, labels=2)


def _matrix(sample: Sample, pairs: Pairs, method: str) -> ResultTable:
    variables = sample.slots["columns"]
    headings: list[Heading] = [("Variable", "text"), ("N", "count"), ("M", "number"), ("SD", "number")]
    headings += [(str(number), "bounded") for number in range(1, len(variables))]
    rows = []
    for place, variable in enumerate(variables):
        values = variable.values[variable.present]
        weights = np.ones(len(values)) if sample.weights is None else sample.weights[variable.present]
        mean = float(np.average(values, weights=weights)) if len(values) else None
        spread = variance(values, weights) ** 0.5 if len(values) > 1 else None
        row: list[Cell] = [f"{place + 1}. {variable.name}", len(values), mean, spread]
        found = [pairs.get((earlier.name, variable.name)) for earlier in variables[:place]]
        rows.append(row + [pair.value if pair else None for pair in found])
    note = f"{METHODS[method]}, each from the rows that have both values."
    return table("Means, standard deviations and correlations", headings, rows, note=note)


def _long_table(sample: Sample, pairs: Pairs, method: str) -> ResultTable:
    headings: list[Heading] = [("Variable", "text"), ("With", "text"), ("N", "count"), (SYMBOLS[method], "bounded")]
    headings += [("SE", "number"), *BOUNDED_INTERVAL, ("df", "df"), ("p", "p")]
    rows: list[list[Cell]] = []
    for names, pair in pairs.items():
        df = None if method == "kendall" else pair.rows - 2
        rows.append([*names, pair.rows, pair.value, pair.error, *(pair.interval or (None, None)), df, pair.p])
    note = "Intervals are by Fisher’s z. The p-values are two-sided"
    note += ", and not adjusted for the number of pairs." if len(pairs) > 1 else "."
    if sample.weights is not None:
        note += f" {DESIGN_BASED}"
    return table("Correlations", headings, rows, labels=2, note=note)


def _shapes(variables: list[Variable]) -> Assumption:
    name = "No heavy skew or far outliers"
    heavy = [variable.name for variable in variables if _is_heavy(variable.values[variable.present])]
    if not heavy:
        text = f"Each variable’s skewness is within {HEAVY_SKEW}, and its excess kurtosis within {HEAVY_KURTOSIS}."
        return Assumption(name=name, holds=True, text=text)
    text = f"A few far values of {named(heavy)} can sway r, and make its interval too narrow. Spearman’s rho is safer."
    return Assumption(name=name, holds=False, text=text)


def _is_heavy(values: np.ndarray) -> bool:
    scores = (values - values.mean()) / values.std()
    squares = scores * scores
    return bool(abs(np.mean(squares * scores)) > HEAVY_SKEW or np.mean(squares * squares) - 3 > HEAVY_KURTOSIS)


def _ranks() -> Assumption:
    text = "Ranks assume no shape of distribution, but miss a link that rises and then falls. A scatter plot shows one."
    return Assumption(name="A link that runs one way", holds=None, text=text)


def _chart(variables: list[Variable], pairs: Pairs, method: str) -> Chart:
    if len(variables) == 2:
        first, second = variables
        both = first.present & second.present
        title = f"{quoted(second.name)} against {quoted(first.name)}"
        return scatter(title, first.name, second.name, first.values[both], second.values[both])
    values = {(variable.name, variable.name): 1.0 for variable in variables}
    for (first_name, second_name), pair in pairs.items():
        values[first_name, second_name] = values[second_name, first_name] = round(pair.value, 2)
    order = [(across.name, down.name) for down in variables for across in variables]
    rows: list[list[str | float | int]] = [[*names, values[names]] for names in order if names in values]
    return Chart(mark="heatmap", title="Correlations", x="Variable", y="With", color=METHODS[method], rows=rows)
