"""Reading the time and the status of each row."""

from dataclasses import dataclass, replace

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, named, quoted, words_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample, Variable

SAYS_NO_EVENT = ("cens", "surviv", "alive", "living", "active", "retain", "stay", "still", "ongoing", "open", "current")
"""Under a heading with a word that begins so, a yes may well be the case that had no event."""
FEW_EVENTS = 5
SAME_TIME = 1e-12
"""Times that differ by less than this share are one time, as 0.1 + 0.2 and 0.3 are."""


@dataclass(frozen=True)
class Durations:
    times: np.ndarray
    is_event: np.ndarray
    """The other rows are censored: the event had not come by their time."""
    weights: np.ndarray
    """Their mean is 1."""

    def at(self, rows: np.ndarray) -> "Durations":
        return Durations(self.times[rows], self.is_event[rows], self.weights[rows])


def rows_and_event(sample: Sample, options: Options) -> tuple[Sample, str]:
    """The rows that have every variable, and the status that is the event. A status such as "Unknown" is a gap."""
    status = sample.one("event").ranked()
    return replace(sample, slots=sample.slots | {"event": [status]}).complete(), _event_level(status, options)


def _event_level(status: Variable, options: Options) -> str:
    """The chosen one, or else a yes or 1. Any other coding is not guessed, as the wrong way round looks as right."""
    if chosen := options.text("event_level"):
        if chosen not in status.levels:
            raise BadInput(f"{quoted(status.name)} has no status {quoted(chosen)}. It has {named(status.levels)}.")
        return chosen
    is_doubtful = any(word.startswith(SAYS_NO_EVENT) for word in words_of(status.name))
    yes = _yes_of(status)
    if yes is None or is_doubtful:
        raise BadInput(f"Choose the value of {quoted(status.name)} that means the event: {named(status.levels)}.")
    return yes


def _yes_of(status: Variable) -> str | None:
    levels = {level.casefold(): level for level in status.levels}
    for no, yes in (("0", "1"), ("no", "yes"), ("false", "true"), ("n", "y"), ("censored", "event")):
        if levels.keys() <= {no, yes}:
            return levels.get(yes, yes)
    return None


def durations_of(sample: Sample, level: str) -> Durations:
    """The sample has no gaps."""
    time, status = sample.one("time"), sample.one("event")
    if negative := int((time.values < 0).sum()):
        raise BadInput(f"{quoted(time.name)} is below zero in {counted(negative, 'row')}. Correct or filter those.")
    if level not in status.levels:
        raise BadInput(f"None of the rows used has the event, which is {event_text(sample, level)}.")
    weights = np.ones(sample.rows) if sample.weights is None else sample.weights / sample.weights.mean()
    return Durations(_with_near_ties_joined(time.values), status.groups == status.levels.index(level), weights)


def _with_near_ties_joined(times: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(times, return_inverse=True)
    is_new = np.append(True, np.diff(distinct) > SAME_TIME * distinct[1:])
    return np.asarray(distinct[is_new][np.cumsum(is_new) - 1][places])


def event_text(sample: Sample, level: str) -> str:
    return f"{quoted(sample.one('event').name)} = {quoted(level)}"


def censoring_note(sample: Sample, level: str, durations: Durations) -> str:
    events = int(durations.is_event.sum())
    return (
        f"The event is {event_text(sample, level)}, in {counted(events, 'row')}. "
        f"The other {sample.rows - events:,} count as censored: followed up to their time without it."
    )


def sums_from(values: np.ndarray) -> np.ndarray:
    """For each row, the sum of it and all later rows."""
    return np.asarray(np.cumsum(values[::-1], axis=0)[::-1])
