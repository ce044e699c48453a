"""What an axis spans, and where its ticks lie."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any, Self

from stillroom.core.catalogue import Format
from stillroom.core.clock import round_step
from stillroom.core.formatting import CLOCK_STYLES, MONTHS, brief, day_text, written

Tick = tuple[float, str]
DAY = 86_400
MONTH = 30.44 * DAY
MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 12_000)
SECOND_STEPS = (1, 10, 60, 300, 900, 3600, 10_800, 21_600, 43_200, DAY, 2 * DAY, 7 * DAY, 14 * DAY)
NAME_STEPS = (1, 2, 3, 4, 6, 12)
LAST_YEAR = 2200


@dataclass(frozen=True)
class Scale:
    """This one has no ticks, as for bars that each carry their value."""

    low: float
    high: float

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def part(self, start: float, end: float) -> Self:
        span = self.high - self.low
        return replace(self, low=self.low + start * span, high=self.low + end * span)

    def ticks(self, most: int) -> list[Tick]:
        return []


@dataclass(frozen=True)
class Numbers(Scale):
    format: Format = field(default_factory=Format)
    is_whole: bool = False

    def ticks(self, most: int) -> list[Tick]:
        least = (self.high - self.low) / max(most, 1)
        power = 10.0 ** math.floor(math.log10(least))
        steps = [max(power * times, self.is_whole) for times in (0.5, 1, 2, 5, 10, 20)]
        if self.format.style in CLOCK_STYLES:
            steps = [round_step(least / 2), round_step(least)]
        chosen = next(number for number, step in enumerate(steps) if step >= least)
        values = self._multiples(steps[chosen])
        if len(values) < 2 < most:  # One tick gives no scale.
            values = self._multiples(steps[max(chosen - 1, 0)])
        largest = max(map(abs, values), default=0)
        return [(value, brief(value, self.format, largest)) for value in values]

    def _multiples(self, step: float) -> list[float]:
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


@dataclass(frozen=True)
class Names(Scale):
    """The first name lies at 0, the next at 1."""

    names: Sequence[str] = ()
    in_order: bool = False
    """A reader can tell the names between two that are written, so some may be skipped."""

    def ticks(self, most: int) -> list[Tick]:
        shown = [(float(n), name) for n, name in enumerate(self.names) if 0 <= self.share(n) <= 1]
        least = math.ceil(len(shown) / max(most, 1))
        return shown[:: next((step for step in NAME_STEPS if step >= least), 12 * math.ceil(least / 12))]


@dataclass(frozen=True)
class Times(Scale):
    """In seconds from the start of the calendar, which was a Monday."""

    finest: float = 1
    """No two values are closer than this, so neither are two ticks."""

    def ticks(self, most: int) -> list[Tick]:
        least = max((self.high - self.low) / max(most, 1), self.finest)
        step = next((step for step in SECOND_STEPS if step >= least), None)
        if step is None:
            return self._months(next((step for step in MONTH_STEPS if step * MONTH >= least), MONTH_STEPS[-1]))
        ticks: list[Tick] = []
        year = 0
        for seconds in range(math.ceil(self.low / step) * step, int(self.high) + 1, step):
            moment = _moment(seconds)
            if seconds % DAY:
                ticks.append((seconds, f"{moment:%H:%M:%S}".removesuffix(":00" if step >= 60 else "")))
            else:
                ticks.append((seconds, day_text(moment).removesuffix(f" {year}")))
                year = moment.year
        return ticks

    def _months(self, step: int) -> list[Tick]:
        first, last = (12 * moment.year + moment.month - 1 for moment in map(_moment, (self.low, self.high)))
        ticks: list[Tick] = []
        for count in range(math.ceil(first / step) * step, last + 1, step):
            year, month = count // 12, count % 12 + 1
            seconds = _seconds(datetime(year, month, 1))
            name = MONTHS[month][:3] + (f" {year}" if month == 1 or not ticks else "")
            if seconds >= self.low:
                ticks.append((seconds, str(year) if step >= 12 else name))
        return ticks


def _seconds(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - datetime.min).total_seconds()


def _moment(seconds: float) -> datetime:
    return datetime.min + timedelta(seconds=min(max(seconds, 0), _seconds(datetime.max) - 1))


def numbers(values: Iterable[float], format: Format, from_zero: bool = False, margin: float = 0.05) -> Numbers:
    found = list(values)
    is_whole = all(value % 1 == 0 for value in found) and format.style != "fraction"
    low, high = min(found, default=0), max(found, default=0)
    if from_zero:
        low, high = min(low, 0), max(high, 0)
    is_flat = high - low <= 1e-12 * abs(high)
    spare = (abs(high) / 10 or 1) if is_flat else (high - low) * margin
    below = 0 if from_zero and low == 0 else spare
    above = 0 if from_zero and high == 0 and low < 0 else spare
    return Numbers(low - below, high + above, format, is_whole)


def names(values: Sequence[Any], downwards: bool = False, in_order: bool = False) -> Names:
    texts = [name_of(value) for value in values]
    ends = (len(texts) - 0.5, -0.5) if downwards else (-0.5, len(texts) - 0.5)
    return Names(*ends, texts, in_order)


def name_of(value: Any) -> str:
    return written(value, Format()) if isinstance(value, float) and value % 1 else written(value, Format(style="plain"))


def along(values: Sequence[Any], format: Format) -> tuple[Scale, dict[Any, float]]:
    """The scale of a line, and where each value lies on it: as a number, a date, or its place among names."""
    if not any(isinstance(value, str) for value in values):
        may_be_years = format == Format() and all(value % 1 == 0 and 0 <= value < LAST_YEAR for value in values)
        scale = numbers(values, Format(style="plain") if may_be_years else format, margin=0.02)
        return scale, {value: value for value in values}
    try:
        places = {value: _seconds(datetime.fromisoformat(value + "-01" * (len(value) == 7))) for value in values}
    except (ValueError, TypeError):
        return names(values, in_order=True), {value: place for place, value in enumerate(values)}
    if format.period.endswith("quarter"):
        return _quarters(places, format)
    ordered = sorted(set(places.values()))
    finest = min((later - earlier for earlier, later in pairwise(ordered)), default=DAY)
    spare = (ordered[-1] - ordered[0]) * 0.02 or DAY
    return Times(ordered[0] - spare, ordered[-1] + spare, 0.9 * min(finest, 365 * DAY)), places


def _quarters(seconds: dict[Any, float], format: Format) -> tuple[Scale, dict[Any, float]]:
    """They keep their own names, which a fiscal year changes. One with no rows keeps its room."""
    start = min(seconds.values())
    places = {value: round((at - start) / (3 * MONTH)) for value, at in seconds.items()}
    texts = {place: written(value, format) for value, place in places.items()}
    return names([texts.get(place, "") for place in range(max(texts) + 1)], in_order=True), dict(places)
