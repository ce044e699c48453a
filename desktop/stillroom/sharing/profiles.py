"""A column's profile as a copy without its rows may have it: a name, a type, counts and a rounded range."""

import math
from datetime import UTC, datetime, timedelta

from stillroom.core.provenance import FEWEST
from stillroom.tables.records import TEMPORAL, Column
from stillroom.tables.things import most_rows_of_one, thing_columns

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def outlined(columns: list[Column], rows: int, things: list[Column]) -> list[Column]:
    """`things` are the table's columns that identify people or things, whether or not they go along."""
    fewest_things = min((thing.distinct or rows for thing in things), default=rows)
    identifying = {thing.name for thing in things} | set(thing_columns(columns, rows))
    profiles = []
    for column in columns:
        profile = Column(name=column.name, type=column.type, missing=column.missing, distinct=column.distinct)
        profile = profile.changed(spelling=column.spelling, label=column.label)
        filled = rows - column.missing
        things_filled = fewest_things if filled == rows else min(fewest_things, filled // most_rows_of_one(things))
        if column.low is not None and column.high is not None and things_filled >= FEWEST:
            rounding = _whole_years if column.type in TEMPORAL else _round_numbers
            low, high = rounding(column.low, column.high)
            profile = profile if column.name in identifying else profile.changed(low=low, high=high)
        profiles.append(profile)
    return profiles


def _round_numbers(low: float, high: float) -> tuple[float, float]:
    """Outward, to the first digit of the range's width."""
    width = high - low or abs(high) or 1
    step = 10 ** math.floor(math.log10(width))
    return round(math.floor(low / step) * step, 12), round(math.ceil(high / step) * step, 12)


def _whole_years(low: float, high: float) -> tuple[float, float]:
    first, last = ((EPOCH + timedelta(seconds=seconds)).year for seconds in (low, high))
    start, end = datetime(first, 1, 1, tzinfo=UTC), datetime(last, 12, 31, 23, 59, 59, tzinfo=UTC)
    return (start - EPOCH).total_seconds(), (end - EPOCH).total_seconds()
