"""From rows with times to series with one value for each period."""

from dataclasses import dataclass

import pandas as pd

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted

FEWEST_PERIODS = 8
MOST_PERIODS = 500_000
MOST_SERIES = 200


@dataclass(frozen=True)
class Unit:
    code: str
    days: float
    seasons: tuple[float, ...]


UNITS = {
    "hour": Unit("h", 1 / 24, (24, 168)),
    "day": Unit("D", 1, (7, 365.25)),
    "week": Unit("W", 7, (52.18,)),
    "month": Unit("M", 30.4, (12,)),
    "quarter": Unit("Q", 91.3, (4,)),
    "year": Unit("Y", 365.25, ()),
}


@dataclass
class Regular:
    unit: str
    series: dict[str, pd.Series]
    notes: list[str]


def regular(rows: pd.DataFrame, unit: str = "", how: str = "sum") -> Regular:
    """`rows` has `time`, `value` and `group`. `how` combines the rows of one period: sum or mean."""
    moments = rows["time"].drop_duplicates().sort_values()
    if len(moments) < FEWEST_PERIODS or rows["group"].nunique() > MOST_SERIES:
        raise BadInput(
            f"A forecast needs at least {FEWEST_PERIODS} different times, and takes up to {MOST_SERIES} series."
        )
    gap = moments.diff().median() / pd.Timedelta(days=1)
    unit = unit or next((name for name, each in UNITS.items() if each.days >= 0.9 * gap), "year")
    if UNITS[unit].days < 0.9 * gap:
        raise BadInput(f"The rows are about {gap:.0f} days apart, so they cannot be forecast by {unit}.")
    rows = rows.assign(period=rows["time"].dt.to_period(UNITS[unit].code))
    last = rows["period"].max()
    notes = []
    series = {}
    if (last - rows["period"].min()).n > MOST_PERIODS:
        raise BadInput(f"That is more than {MOST_PERIODS:,} {unit}s. Choose a longer period.")
    is_pooled = rows.duplicated(["group", "period"]).mean() > 0.05
    # A total or an average of a part of a period would look like a sudden change.
    slack = pd.Timedelta(days=max(gap, 0.1 * UNITS[unit].days))
    for edge, is_cut in (
        ("last", last.end_time - moments.iloc[-1] > slack),
        ("first", moments.iloc[0] - rows["period"].min().start_time > slack),
    ):
        if is_pooled and is_cut and UNITS[unit].days > 1.5 * gap:
            rows = rows[rows["period"] != (last if edge == "last" else rows["period"].min())]
            notes.append(f"The {edge} {unit} is incomplete, and is left out.")
    gaps = 0
    too_short = 0
    is_total = is_pooled and how == "sum"
    for group, part in rows.groupby("group"):
        values = part.groupby("period")["value"].agg(how if is_pooled else "mean")
        values = values.reindex(
            pd.period_range(values.index[0], rows["period"].max() if is_total else values.index[-1])
        )
        if len(values) >= FEWEST_PERIODS:
            series[str(group)] = values.fillna(0) if is_total else values.interpolate()
            gaps = gaps + int(values.isna().sum())
        too_short += len(values) < FEWEST_PERIODS
    if not series:
        raise BadInput(f"A forecast needs at least {FEWEST_PERIODS} whole {unit}s. Choose a shorter period.")
    if is_pooled:
        notes.append(f"It is the {'total' if is_total else 'average'} for each {unit}.")
    if gaps:
        filler = "0" if is_total else "a value between its neighbours"
        notes.append(f"For {counted(gaps, unit)} with no rows, {filler} stands in.")
    if too_short:
        notes.append(f"Left out, as too short: {counted(too_short, 'series', 'series')}.")
    return Regular(unit, series, notes)
