"""Survival over time, in one group or several."""

from dataclasses import dataclass, field

import numpy as np

from stillroom.core.apa import figure_text
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Assumption, Findings, ResultTable
from stillroom.core.wording import listed, measured, named, quoted
from stillroom.statistics.events.curves import Curve, LogRank, curve_of, log_rank
from stillroom.statistics.events.durations import FEW_EVENTS, Durations, censoring_note, durations_of, rows_and_event
from stillroom.statistics.events.hazards import (
    INDEPENDENT_CENSORING,
    CoxModel,
    proportional_hazards,
    ratio_table,
)
from stillroom.statistics.events.likelihood import NoEstimate
from stillroom.statistics.events.survival_tables import MOST_ROWS, median_table, set_times, step_chart, survival_table
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.wording import LEVEL, p_text

MOST_GROUPS = 12
MOST_IN_A_SENTENCE = 4


@dataclass
class Comparison:
    sentence: str = ""
    tables: list[ResultTable] = field(default_factory=list)
    assumptions: list[Assumption] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def kaplan_meier(sample: Sample, options: Options) -> Findings:
    sample, level = rows_and_event(sample, options)
    durations = durations_of(sample, level)
    is_weighted = sample.weights is not None
    by = sample.one("by") if sample.slots["by"] else None
    heading, names = (by.name, by.levels) if by else ("Group", ["All"])
    if len(names) > MOST_GROUPS:
        raise BadInput(f"{quoted(heading)} has {len(names):,} values, and at most {MOST_GROUPS} can be compared.")
    groups = by.groups if by else np.zeros(sample.rows, int)
    sampled = sample.rows if is_weighted else None
    curves = {name: curve_of(durations.at(groups == place), sampled) for place, name in enumerate(names)}

    comparison = _compared(durations, by, is_weighted) if by else Comparison()
    notes = [censoring_note(sample, level, durations), *comparison.notes]
    medians = median_table(curves, heading)
    times = dict.fromkeys(curves, set_times(durations.times.max(), options.number("every")))
    tables = [medians, *comparison.tables, survival_table("Survival at set times", curves, times, heading, is_weighted)]
    if options.is_on("each_event"):
        times = {name: curve.times[curve.events > 0] for name, curve in curves.items()}
        if sum(map(len, times.values())) <= MOST_ROWS:
            tables.append(survival_table("Survival at each event", curves, times, heading, is_weighted))
        else:
            notes.append(f"The events come at more than {MOST_ROWS:,} times, which are too many to list.")
    time_name = sample.one("time").name
    return Findings(
        text=f"{_medians_in_words(curves, time_name)} {comparison.sentence}".strip(),
        used=sample.rows,
        left_out=sample.left_out,
        headline=medians.changed(
            columns=[*medians.columns[:5], "95% CI low", "95% CI high"],
            kinds=medians.kinds[:7],
            spanners=[],
            rows=[row[:7] for row in medians.rows],
        ),
        tables=tables,
        assumptions=[*comparison.assumptions, INDEPENDENT_CENSORING],
        charts=[step_chart(curves, time_name, by.name if by else None)],
        notes=notes,
        smallest_group=1,
    )


def _medians_in_words(curves: dict[str, Curve], time_name: str) -> str:
    quantiles = {name: curve.quantile(0.5) for name, curve in curves.items()}
    medians = {name: median for name, (median, _, _) in quantiles.items() if median is not None}
    if not medians:
        where = " in every group" if len(curves) > 1 else ""
        return f"More than half were still without the event when last followed{where}, so there is no median time."
    start = f"The median {quoted(time_name)} to the event is"
    if len(curves) == 1:
        ((median, low, high),) = quantiles.values()
        assert median is not None and low is not None
        if low == high or (high is None and low == median):
            return f"{start} {measured(median)}."
        upper = "or more" if high is None else f"to {measured(high)}"
        return f"{start} {measured(median)} (95% interval {measured(low)} {upper})."
    said = {name: f"{measured(median)} for {quoted(name)}" for name, median in medians.items()}
    unreached = [name for name in curves if name not in medians]
    rest = f", and is not reached for {named(unreached)}" if unreached else ""
    if len(medians) <= MOST_IN_A_SENTENCE:
        return f"{start} {listed(said.values())}{rest}."
    shortest, *_, longest = sorted(medians, key=medians.__getitem__)
    return f"{start} from {said[shortest]} to {said[longest]}{rest}."


def _compared(durations: Durations, by: Variable, is_weighted: bool) -> Comparison:
    if len(by.levels) < 2:
        return Comparison(notes=[f"{quoted(by.name)} has one value in these rows, so there is nothing to compare."])
    comparison = Comparison()
    test = log_rank(durations, by.groups, is_weighted)
    events = np.bincount(by.groups, durations.is_event)
    is_tiny = np.maximum(events, test.expected) < FEW_EVENTS
    if is_weighted and is_tiny.any():  # A design-based variance is far too small for these.
        tiny = named(np.array(by.levels)[is_tiny])
        comparison.notes.append(f"Left out of the weighted test, for having too few events: {tiny}.")
        if (~is_tiny).sum() < 2 or not events[~is_tiny].any():
            return comparison
        durations, by = _among(~is_tiny, durations, by)
        test = log_rank(durations, by.groups, is_weighted)
    if not test.df:
        comparison.notes.append("No event sets one group against another, so there is no log-rank test.")
        return comparison

    verdict = "differs between the groups" if test.p < LEVEL else "does not clearly differ between the groups"
    figures = f"log-rank χ²({test.df}) = {figure_text(test.chi_square, 'number')}, {p_text(test.p)}"
    few = [name for name, expected in zip(by.levels, test.expected, strict=True) if expected < FEW_EVENTS]
    rough = f", though the test is rough with so few events in {named(few)}" if few else ""
    comparison.sentence = f"The time to the event {verdict} ({figures}){rough}."
    comparison.tables += _log_rank_tables(test, by, is_weighted)
    enough = f"The log-rank test needs {FEW_EVENTS} expected events in each group."
    enough += f" There are fewer in {named(few)}." if few else " Each has them."
    comparison.assumptions.append(Assumption(name="Enough events", holds=not few, text=enough))
    _add_hazard_ratios(comparison, durations, by, is_weighted)
    return comparison


def _among(is_kept: np.ndarray, durations: Durations, by: Variable) -> tuple[Durations, Variable]:
    """The rows of some of the groups."""
    rows = is_kept[by.groups]
    return durations.at(rows), by.at(rows).without_empty_levels()


def _log_rank_tables(test: LogRank, by: Variable, is_weighted: bool) -> list[ResultTable]:
    counts = zip(by.levels, test.observed.tolist(), test.expected.tolist(), strict=True)
    return [
        ResultTable(
            title="Log-rank test",
            columns=["χ²", "df", "p"],
            kinds=["number", "df", "p"],
            rows=[[test.chi_square, test.df, test.p]],
            labels=0,
            note="With a design-based variance." if is_weighted else "",
        ),
        ResultTable(
            title="Events, and those expected if the groups were alike",
            columns=[by.name, "Observed", "Expected"],
            kinds=["text", "count", "number"],
            rows=[list(row) for row in counts],
            note="The weights are scaled to a mean of 1." if is_weighted else "",
        ),
    ]


def _add_hazard_ratios(comparison: Comparison, durations: Durations, by: Variable, is_weighted: bool) -> None:
    has_events = np.bincount(by.groups, durations.is_event) > 0
    if not has_events.all():
        without = named(np.array(by.levels)[~has_events])
        comparison.notes.append(f"There is no hazard ratio for {without}, where nobody had the event.")
        durations, by = _among(has_events, durations, by)
    if len(by.levels) < 2:
        return
    indicators = np.eye(len(by.levels))[by.groups, 1:]
    try:
        model = CoxModel(durations, indicators, "design" if is_weighted else "model")
    except NoEstimate:
        comparison.notes.append("There are no hazard ratios, as one group’s events all come before another’s.")
        return
    note = f"Each group against {quoted(by.levels[0])}, by Cox regression."
    comparison.tables.append(ratio_table(model, by.levels[1:], note))
    comparison.assumptions.append(proportional_hazards(model.drifts({by.name: list(range(len(by.levels) - 1))})))
