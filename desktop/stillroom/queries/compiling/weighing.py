"""The SQL of weighted summaries. Their figures are those of R's `survey` package."""

from dataclasses import dataclass, field

from sqlglot import exp

from stillroom.core.query import Summary
from stillroom.queries import sql
from stillroom.queries.sql import Sql, filled

Inputs = dict[str, Sql | None]
"""What a summary takes of one row, by the names of the slots in its SQL."""


@dataclass(frozen=True)
class Weighted:
    """:value and :second are a row's arguments, and :weight is its weight, which is blank in a row that is left out."""

    sql: str
    windows: dict[str, str] = field(default_factory=dict)
    """Further slots, for which a row is set against the others of its group."""


def _from_the_mean(slot: str) -> str:
    """Equal values are exactly 0 from their mean, which rounding would spoil."""
    taken = f"CASE WHEN :weight IS NOT NULL THEN {slot} END"
    mean = f"sum(:weight * {slot}) OVER () / sum(:weight) OVER ()"
    return f"CASE WHEN min({taken}) OVER () = max({taken}) OVER () THEN 0 ELSE {slot} - {mean} END"


def _moment(power: int) -> str:
    return f"(sum(:weight * pow(:apart, {power})) / sum(:weight))"


def _quantile(share: str) -> Weighted:
    """The lowest value at or below which that share of the weight lies, but for the rounding of the sums."""
    reaches = f":weight IS NOT NULL AND :below >= {share} * (1 - 1e-12)"
    below = "sum(:weight) OVER (ORDER BY :value) / sum(:weight) OVER ()"
    return Weighted(f"min(CASE WHEN {reaches} THEN :value END)", {"below": below})


ROWS = "CAST(count(:weight) AS DOUBLE)"
APART = {"apart": _from_the_mean(":value")}
VARIANCE = f"{_moment(2)} * {ROWS} / nullif({ROWS} - 1, 0)"
SKEWNESS = f"({_moment(3)} / nullif(pow({_moment(2)}, 1.5), 0))"
KURTOSIS = f"({_moment(4)} / nullif(pow({_moment(2)}, 2), 0) - 3)"
WEIGHTED = {
    "count": Weighted("coalesce(sum(:weight), 0)"),
    "distinct": Weighted(
        "coalesce(sum(:weight / :repeats), 0)", {"repeats": "count(:weight) OVER (PARTITION BY :value)"}
    ),
    "sum": Weighted("sum(:weight * :value)"),
    "avg": Weighted("(sum(:weight * :value) / sum(:weight))"),
    "share": Weighted("(sum(:weight * CAST(:value AS INT)) / sum(:weight))"),
    "median": _quantile("0.5"),
    "percentile": _quantile(":second / 100"),
    "mode": Weighted("arg_max(:value, :alike)", {"alike": "sum(:weight) OVER (PARTITION BY :value)"}),
    "variance": Weighted(f"({VARIANCE})", APART),
    "deviation": Weighted(f"sqrt({VARIANCE})", APART),
    "population_variance": Weighted(_moment(2), APART),
    "population_deviation": Weighted(f"sqrt({_moment(2)})", APART),
    "skewness": Weighted(
        f"CASE WHEN {ROWS} > 2 THEN {SKEWNESS} * sqrt({ROWS} * ({ROWS} - 1)) / ({ROWS} - 2) END", APART
    ),
    "population_skewness": Weighted(SKEWNESS, APART),
    "kurtosis": Weighted(
        f"CASE WHEN {ROWS} > 3 THEN (({ROWS} + 1) * {KURTOSIS} + 6) * ({ROWS} - 1) / ({ROWS} - 2) / ({ROWS} - 3) END",
        APART,
    ),
    "population_kurtosis": Weighted(KURTOSIS, APART),
    "correlation": Weighted(
        "(sum(:weight * :apart * :other) "
        "/ nullif(sqrt(sum(:weight * :apart * :apart)) * sqrt(sum(:weight * :other * :other)), 0))",
        {**APART, "other": _from_the_mean(":second")},
    ),
}
"""A count of different things is weighted only where each of them has one weight."""


def has_windows(summary: Summary) -> bool:
    return summary.weight is not None and bool(WEIGHTED[summary.function].windows)


def weighed(summary: Summary, inputs: Inputs, keys: list[Sql]) -> Inputs:
    """Every slot of its SQL. A row is left out if it lacks an argument, or if its weight is not above 0."""
    of, using, only = inputs["value"], inputs["second"], inputs["only"]
    tests = [filled(":a > 0", inputs["weight"])]
    tests += [filled(":a IS NOT NULL", each) for each in (of, using) if each is not None and each.find(exp.Column)]
    if only is not None:
        tests.append(only)
    weight = filled("CASE WHEN :a THEN CAST(:b AS DOUBLE) END", sql.all_of(tests), inputs["weight"])
    slots = {"value": of, "second": using, "weight": weight}
    windows = WEIGHTED[summary.function].windows
    return slots | {name: _in_each_group(filled(template, **slots), keys) for name, template in windows.items()}


def _in_each_group(value: Sql, keys: list[Sql]) -> Sql:
    for window in list(value.find_all(exp.Window)):
        window.set("partition_by", [*(key.copy() for key in keys), *(window.args.get("partition_by") or [])])
    return value


def weighted_aggregate(summary: Summary, slots: Inputs) -> Sql:
    return filled(WEIGHTED[summary.function].sql, **slots)
