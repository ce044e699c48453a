"""How many values lie far from the rest."""

from dataclasses import dataclass

import numpy as np

from stillroom.core.statistics import Findings
from stillroom.core.wording import counted, measured, percent
from stillroom.statistics.describing.groups import Part, headings, testable
from stillroom.statistics.describing.layout import Field, N, table, told
from stillroom.statistics.describing.pictures import spread_charts
from stillroom.statistics.describing.summaries import quartiles_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample

USUAL_REACH = {"quartiles": 1.5, "z": 3}
UNITS = {"quartiles": "interquartile ranges beyond a quartile", "z": "standard deviations from the average"}
FIELDS = [Field("Outliers", "count"), Field("Lower limit"), Field("Upper limit"), N]


@dataclass(frozen=True)
class Fenced:
    part: Part
    low: float
    high: float
    outside: np.ndarray


def outliers(sample: Sample, options: Options) -> Findings:
    parts, used, notes = testable(sample)
    rule = options.text("rule")
    reach = options.number("reach") or USUAL_REACH[rule]
    results = [_fenced(part, rule, reach) for part in parts]
    rows = [[*each.part.labels, len(each.outside), each.low, each.high, len(each.part.values)] for each in results]
    ends = [[*each.part.labels, each.outside.min(), each.outside.max()] for each in results if len(each.outside)]
    extremes = table("Extremes", headings(sample), [Field("Lowest outlier"), Field("Highest outlier")], ends)
    limit = f"{reach:g} {UNITS[rule]}"
    found = table("Outliers", headings(sample), FIELDS, rows, f"An outlier lies more than {limit}.")
    return Findings(
        text=told([_sentence(each, limit) for each in results]),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=found,
        tables=[found, extremes] if ends else [found],
        charts=spread_charts(parts) if options.is_on("charts") else [],
        notes=notes,
        smallest_group=1,
    )


def _fenced(part: Part, rule: str, reach: float) -> Fenced:
    values = part.values
    if rule == "z":
        lower = upper = values.mean()
        unit = values.std()
    else:
        lower, _, upper = quartiles_of(values)
        unit = upper - lower
    low, high = lower - reach * unit, upper + reach * unit
    return Fenced(part, low, high, values[(values < low) | (values > high)])


def _sentence(fenced: Fenced, limit: str) -> str:
    count = len(fenced.outside)
    return (
        f"{fenced.part.name} has {counted(count, 'outlier')} ({percent(count / len(fenced.part.values))} of its "
        f"values): values below {measured(fenced.low)} or above {measured(fenced.high)}, which is {limit}."
    )
