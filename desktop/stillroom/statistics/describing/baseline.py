"""A paper's Table 1: several variables side by side for each group."""

from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import numpy as np

from stillroom.core.apa import figure_text
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Findings, ResultTable
from stillroom.core.wording import counted, find_name, named, quoted
from stillroom.statistics.describing import balance
from stillroom.statistics.describing.association import Association, Effect, Test, enough_expected
from stillroom.statistics.describing.groups import Group, answered, check_levels, groups_of, part_of, weights_at
from stillroom.statistics.describing.layout import MEAN_FIELDS, MISSING, QUARTILE_FIELDS, N, P, fewest
from stillroom.statistics.describing.shares import Shares, interval_note, shares_of
from stillroom.statistics.describing.summaries import Mean, mean_of, quartiles_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.tables import Field, interval_fields, labelled_table
from stillroom.statistics.wording import LEVEL

MOST_GROUPS = 12
MOST_LEVELS = 50
FEWEST_COMPARED = 2
SMD = Field("SMD")
UNKNOWN = Effect(balance.DIFFERENCE, nan)


@dataclass(frozen=True)
class Comparison:
    test: Test | None = None
    difference: Effect = UNKNOWN
    too_small: tuple[str, ...] = ()
    """The groups that took no part."""
    is_doubtful: bool = False


@dataclass(frozen=True)
class Line:
    """One variable. Each list has a place for each group, and a category has only `shares`."""

    variable: Variable
    by_median: bool
    rows: list[int]
    means: list[Mean]
    quartiles: list[list[float]]
    shares: list[Shares]
    comparison: Comparison


def baseline(sample: Sample, options: Options) -> Findings:
    sampled = sample.rows
    sample = sample.at(answered(sample, [variable.present for variable in sample.slots["columns"]]))
    variables = sample.slots["columns"]
    names = [variable.name for variable in variables]
    medians = {find_name(name, names, "variable") for name in options.texts("medians")}
    groups = groups_of(sample, MOST_GROUPS) if sample.slots["by"] else []
    shown = [*groups, Group(["All"], np.arange(sample.rows))]
    is_compared = len(groups) > 1 and (options.is_on("tests") or options.is_on("differences"))
    lines = [_line(sample, each, shown, each.name in medians, is_compared, sampled) for each in variables]
    has_tests, has_differences = (is_compared and options.is_on(name) for name in ("tests", "differences"))
    first = _first_table(sample, shown, lines, has_tests, has_differences)
    tables = [first, _numbers(shown, lines), _categories(sample, shown, lines)]
    if is_compared:
        tables.append(_comparisons(lines, has_tests, has_differences))
    cells = [count for line in lines for shares in line.shares for count in shares.counts]
    doubtful = [line.variable.name for line in lines if line.comparison.is_doubtful]
    return Findings(
        text=_sentence(sample, lines, has_tests),
        used=sample.rows,
        left_out=sample.left_out,
        headline=first,
        tables=[each for each in tables if each.rows],
        assumptions=[enough_expected(doubtful)] if has_tests and cells else [],
        notes=_notes(lines, has_tests),
        # A median or a quartile may be one row's own value.
        smallest_group=1 if any(line.means for line in lines) else fewest(cells),
    )


def _line(
    sample: Sample, variable: Variable, groups: list[Group], by_median: bool, is_compared: bool, sampled: int
) -> Line:
    if by_median and variable.numbers is None:
        raise BadInput(f"{quoted(variable.name)} has no numbers, so it has no median.")
    is_category = variable.is_category and not by_median
    is_valid = variable.groups >= 0 if is_category else ~np.isnan(variable.values)
    valid_rows = [group.rows[is_valid[group.rows]] for group in groups]
    means, quartiles, shares = [], [], []
    if is_category:
        check_levels(variable, MOST_LEVELS)
        levels = len(variable.levels)
        shares = [shares_of(variable.groups[rows], levels, weights_at(sample, rows), sampled) for rows in valid_rows]
    else:
        parts = [part_of(sample, variable, group) for group in groups]
        means = [mean_of(part.values, part.weights, sampled) for part in parts]
        quartiles = [quartiles_of(part.values, part.weights) for part in parts]
    by_group = dict(zip((group.name for group in groups[:-1]), valid_rows, strict=False))
    comparison = _compare(sample, variable, by_group, by_median, sampled) if is_compared else Comparison()
    return Line(variable, by_median, list(map(len, valid_rows)), means, quartiles, shares, comparison)


def _compare(
    sample: Sample, variable: Variable, by_group: dict[str, np.ndarray], by_median: bool, sampled: int
) -> Comparison:
    too_small = tuple(name for name, rows in by_group.items() if len(rows) < FEWEST_COMPARED)
    kept = [rows for rows in by_group.values() if len(rows) >= FEWEST_COMPARED]
    if len(kept) < 2:
        return Comparison(too_small=too_small)
    rows = np.concatenate(kept)
    groups = np.repeat(np.arange(len(kept)), list(map(len, kept)))
    weights = weights_at(sample, rows)
    if by_median or not variable.is_category:
        given = (variable.values[rows], groups, weights, sampled)
        test = balance.of_ranks(*given) if by_median else balance.of_means(*given)
        return Comparison(test, balance.difference_of_numbers(*given), too_small)
    difference = balance.difference_of_categories(variable.groups[rows], groups, weights, sampled)
    link = Association(variable.groups[rows], groups, weights, sampled)
    if not link.can_be_tested:
        return Comparison(None, difference, too_small)
    return Comparison(link.best, difference, too_small, link.is_doubtful)


def _first_table(
    sample: Sample, groups: list[Group], lines: list[Line], has_tests: bool, has_differences: bool
) -> ResultTable:
    rows: list[list[Any]] = []
    for line in lines:
        test, difference = line.comparison.test, line.comparison.difference
        ending = [test and test.p] * has_tests + [difference.value] * has_differences
        own = _texts(line)
        missing = [len(group.rows) - count for group, count in zip(groups, line.rows, strict=True)]
        if any(missing):
            own.append(["Missing", *(f"{count:,}" for count in missing)])
        for place, texts in enumerate(own):
            rows.append([line.variable.name, *texts, *(ending if place == 0 else [None] * len(ending))])
    by = sample.one("by").name if sample.slots["by"] else ""
    fields = [
        Field(f"{group.name} (n = {len(group.rows):,})", "text", "" if group is groups[-1] else by) for group in groups
    ]
    note = "Numbers show M (SD) or Mdn [quartiles]. Categories show n (%) of the group’s rows that have a value."
    if sample.weights is not None:
        note += " Counts are unweighted, and all else is weighted."
    if has_differences:
        note += " SMD = standardised difference" + (", the largest between two groups." if len(groups) > 3 else ".")
    fields += [P] * has_tests + [SMD] * has_differences
    return labelled_table("Characteristics of the sample", ["Variable", "Figure"], fields, rows, note)


def _texts(line: Line) -> list[list[str]]:
    """A variable's rows of the first table, each with its name."""
    if line.shares:
        return [
            [level, *(_count_text(shares, place) for shares in line.shares)]
            for place, level in enumerate(line.variable.levels)
        ]
    if line.by_median:
        return [["Mdn [quartiles]", *map(_median_text, line.quartiles)]]
    return [["M (SD)", *map(_mean_text, line.means)]]


def _count_text(shares: Shares, place: int) -> str:
    if not shares.counts.any():
        return ""
    return f"{shares.counts[place]:,} ({figure_text(100 * float(shares.values[place]), 'percent')})"


def _median_text(quartiles: list[float]) -> str:
    lower, median, upper = (figure_text(float(each), "number") for each in quartiles)
    return median and f"{median} [{lower}, {upper}]"


def _mean_text(mean: Mean) -> str:
    value, deviation = figure_text(mean.value, "number"), figure_text(mean.deviation, "number")
    return f"{value} ({deviation})" if deviation else value


def _numbers(groups: list[Group], lines: list[Line]) -> ResultTable:
    rows = [
        [line.variable.name, group.name, count, len(group.rows) - count, *mean.figures, *quartiles]
        for line in lines
        if line.means
        for group, count, mean, quartiles in zip(groups, line.rows, line.means, line.quartiles, strict=True)
    ]
    fields = [N, MISSING, *MEAN_FIELDS, *QUARTILE_FIELDS]
    return labelled_table("Numbers in full", ["Variable", "Group"], fields, rows)


def _categories(sample: Sample, groups: list[Group], lines: list[Line]) -> ResultTable:
    rows = [
        [line.variable.name, level, group.name, shares.counts[place], *shares.percents(place)]
        for line in lines
        if line.shares
        for place, level in enumerate(line.variable.levels)
        for group, shares in zip(groups, line.shares, strict=True)
    ]
    fields = [Field("Count", "count"), Field("Percent", "percent"), *interval_fields("percent")]
    note = interval_note(sample.weights is not None)
    return labelled_table("Categories in full", ["Variable", "Value", "Group"], fields, rows, note)


def _comparisons(lines: list[Line], has_tests: bool, has_differences: bool) -> ResultTable:
    test_fields = [Field("Test", "text"), Field("Value"), Field("df", "df"), Field("Error df", "df"), P]
    rows = []
    for line in lines:
        test, difference = line.comparison.test or Test("", nan), line.comparison.difference
        rows.append(
            [line.variable.name]
            + [test.name, test.statistic, test.df, test.error_df, test.p] * has_tests
            + [difference.value, difference.low, difference.high] * has_differences
        )
    note = "The p-values are not adjusted for the number of tests. " * has_tests
    if has_differences:
        note += (
            "Of two groups, SMD is the first less the second, in a mean or in the share of the later of two values. "
            "With more groups or values it has no sign or interval."
        )
    fields = test_fields * has_tests + [SMD, *interval_fields()] * has_differences
    return labelled_table("Differences between the groups", ["Variable"], fields, rows, note)


def _sentence(sample: Sample, lines: list[Line], has_tests: bool) -> str:
    tests = {line.variable.name: line.comparison.test for line in lines if not line.comparison.is_doubtful}
    p_values = {name: test.p for name, test in tests.items() if test}
    by = quoted(sample.one("by").name) if sample.slots["by"] else ""
    if not has_tests or not p_values:
        return f"The table describes {counted(len(lines), 'variable')}" + (f" for each group of {by}." if by else ".")
    clear = [name for name, p in p_values.items() if p < LEVEL]
    tested = counted(len(p_values), "variable")
    if not clear:
        return f"The groups of {by} show no clear difference in the {tested} tested."
    text = f"Of {tested} tested, the groups of {by} differ clearly in {named(clear)}."
    return text + " About one test in twenty would show a difference by chance alone." * (len(p_values) > 1)


def _notes(lines: list[Line], has_tests: bool) -> list[str]:
    notes = []
    for group in dict.fromkeys(name for line in lines for name in line.comparison.too_small):
        names = named(line.variable.name for line in lines if group in line.comparison.too_small)
        notes.append(f"{quoted(group)} has under {FEWEST_COMPARED} values of {names}, and is not compared there.")
    compared = [line for line in lines if not line.comparison.too_small]
    if has_tests and (untested := [line.variable.name for line in compared if not line.comparison.test]):
        notes.append(f"There is too little spread in {named(untested)} for a test.")
    if apart := [
        line.variable.name for line in compared if line.comparison.test and isnan(line.comparison.difference.value)
    ]:
        notes.append(f"Two groups do not overlap at all in {named(apart)}, so there is no standardised difference.")
    return notes
