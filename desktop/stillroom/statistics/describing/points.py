"""The one scale that several items share: its points in order, and where its middle lies."""

from dataclasses import dataclass, replace

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.scoring import is_neutral
from stillroom.core.wording import find_name, named, quoted
from stillroom.core.words import in_known_order, plain, words_file
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Variable

MOST_POINTS = 11


@dataclass(frozen=True)
class Scale:
    points: list[str]
    places: list[np.ndarray]
    """For each item and row, the place of its answer among the points, or -1."""
    middle: float
    """How many points lie on the lower side. A neutral one counts as a half."""
    notes: list[str]

    @property
    def lower(self) -> list[str]:
        return self.points[: int(self.middle)]

    @property
    def upper(self) -> list[str]:
        return self.points[int(self.middle + 0.5) :]


def scale_of(variables: list[Variable], options: Options) -> Scale:
    levels = list(dict.fromkeys(level for variable in variables for level in variable.levels))
    apart = [find_name(level, levels, "answer") for level in options.texts("apart")]
    apart += [level for variable in variables for level in variable.unranked if level not in apart]
    items = [replace(variable, unranked=apart).ranked() for variable in variables]
    if not any((item.groups >= 0).any() for item in items):
        raise BadInput(f"No row has an answer on the scale in {named(item.name for item in items)}.")
    has_bare_numbers = any(level.lstrip("-").replace(".", "").isdigit() for item in items for level in item.levels)
    if has_bare_numbers and all(item.numbers is not None for item in items):
        points, places, notes = _numbered(items, int(options.number("top")))
    else:
        points, places, notes = _worded(items)
    if len(points) < 2:
        raise BadInput(f"A scale needs two points or more, and every answer is {quoted(points[0])}.")
    if apart:
        notes.append(f"Counted apart from the scale: {named(dict.fromkeys(apart))}.")
    neutral = options.text("neutral")
    middle = points.index(find_name(neutral, points, "point of the scale")) + 0.5 if neutral else _middle(points)
    return Scale(points, places, middle, notes)


def _numbered(items: list[Variable], top: int) -> tuple[list[str], list[np.ndarray], list[str]]:
    """A point that nobody chose keeps its place, or the middle would move."""
    codes = [np.where(item.groups >= 0, item.values, np.nan) for item in items]
    found = np.unique(np.concatenate(codes))
    found = found[~np.isnan(found)]
    stated = [end for item in items for end in item.ends or ()]
    low, high = min(found[0], *stated or [1]), max(found[-1], *stated, top or found[-1])
    if top and high > top:
        raise BadInput(f"The scale is to end at {top}, and its answers go up to {high:g}.")
    if high - low >= MOST_POINTS or (found % 1).any():
        raise BadInput(
            f"A numbered scale has up to {MOST_POINTS} whole points, and these answers run from {found[0]:g} to "
            f"{found[-1]:g}. If a code such as 99 means no answer, mark it as not on the scale."
        )
    points = []
    for code in range(int(low), int(high) + 1):
        labels = {
            item.levels[place] for item, own in zip(items, codes, strict=True) for place in item.groups[own == code][:1]
        }
        points.append(labels.pop() if len(labels) == 1 else str(code))
    places = [np.nan_to_num(own - low, nan=-1).astype(int) for own in codes]
    return points, places, [] if stated or top else [f"The scale is taken to run from {low:g} to {high:g}."]


def _worded(items: list[Variable]) -> tuple[list[str], list[np.ndarray], list[str]]:
    names = {level.casefold(): level for item in reversed(items) for level in item.levels}
    if len(names) > MOST_POINTS:
        raise BadInput(f"A scale has up to {MOST_POINTS} points, and these items have {len(names):,} answers.")
    orders = [list(dict.fromkeys(map(str.casefold, item.levels))) for item in items if _has_an_order(item)]
    keys = next((order for order in orders if len(order) == len(names)), None) or in_known_order(list(names))
    if not keys:
        raise BadInput(
            f"These answers are not one scale whose order is known: {named(names.values(), MOST_POINTS)}. Choose items "
            "with the same answers, put their values in order in the catalogue, or mark those not on the scale."
        )
    if _says("in_favour", keys[0]) and _says("against", keys[-1]):  # Many surveys code "Strongly agree" as 1.
        keys = keys[::-1]
    # A gap's place, -1, finds the last of each list.
    places = [np.array([*(keys.index(level.casefold()) for level in item.levels), -1])[item.groups] for item in items]
    return [names[key] for key in keys], places, []


def _has_an_order(item: Variable) -> bool:
    return item.is_ordered or item.numbers is not None or all(level[:1].isdigit() for level in item.levels)


def _says(kind: str, point: str) -> bool:
    return not set(plain(point).split()).isdisjoint(words_file("scales")[kind].split(", "))


def _middle(points: list[str]) -> float:
    """The words say where it is, as the points that nobody chose may be lacking."""
    for place, point in enumerate(points):
        if is_neutral(point):
            return place + 0.5
    against = [place for place, point in enumerate(points) if _says("against", point)]
    in_favour = [place for place, point in enumerate(points) if _says("in_favour", point)]
    if against and in_favour and against[-1] < in_favour[0]:
        return (against[-1] + 1 + in_favour[0]) / 2
    return len(points) / 2
