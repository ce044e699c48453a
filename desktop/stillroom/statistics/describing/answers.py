"""Which answers each row chose, from a column for each answer or from columns of lists."""

import re
from dataclasses import dataclass

import numpy as np

from stillroom.core.errors import BadInput
from stillroom.core.wording import find_name, named, quoted
from stillroom.core.words import words_file
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Variable

MOST_ANSWERS = 100
SEPARATORS = {"semicolon": ";", "bar": "|", "line": "\n", "comma": ",", "space": " "}
"""The first of these that any cell holds parts the lists. A space does so only if it is asked for."""
ITEM = re.compile(r"""(?:"([^"]*)"|'([^']*)'|([^,]*))(?:, *|$)""")
"""One item of a list such as ["a, b", c]."""


@dataclass(frozen=True)
class Answers:
    names: list[str]
    chosen: np.ndarray
    """A row for each answer, and a column for each row of the sample."""
    asked: np.ndarray
    """Likewise: whether it is known if the row chose the answer."""
    note: str


def answers_in(variables: list[Variable], options: Options) -> Answers:
    variables = [variable.without_empty_levels() for variable in variables]
    layout, chosen = options.text("layout"), options.text("chosen")
    if chosen:
        chosen = find_name(chosen, list(dict.fromkeys(level for each in variables for level in each.levels)), "value")
    # What stands beside a plain yes in one column, such as "Not offered", is not chosen in any.
    with_a_yes = [each for each in variables if any(_is("chosen", level) for level in each.levels)]
    besides = {level for each in with_a_yes for level in each.levels if not _is("chosen", level)}
    ticks = [[chosen] if chosen else _ticks(variable, besides) for variable in variables]
    if layout == "lists" or (layout == "found" and len(variables) == 1 and not chosen and not _has_a_no(variables[0])):
        return _from_lists(variables, options.text("separator"))
    for variable, levels in zip(variables, ticks, strict=True):
        if levels is None:
            raise BadInput(
                f"It is not clear which value of {quoted(variable.name)} means that the answer was chosen: "
                f"{named(variable.levels)}. Pick that value, or say that the columns hold the answers themselves."
            )
    return _from_ticks(variables, [levels or [] for levels in ticks])


def _is(kind: str, level: str) -> bool:
    return level.strip().casefold() in words_file("scales")[kind].split(", ")


def _has_a_no(variable: Variable) -> bool:
    return len(variable.levels) <= 2 and any(_is("not_chosen", level) for level in variable.levels)


def _ticks(variable: Variable, besides: set[str]) -> list[str] | None:
    """The levels that mean chosen, or None if that is not clear, as of 1 and 2."""
    besides = besides | set(variable.unranked)
    others = [level for level in variable.levels if not _is("not_chosen", level) and level not in besides]
    if len(others) <= 1:
        return others
    return [level for level in others if _is("chosen", level)] or None


def _from_ticks(variables: list[Variable], ticks: list[list[str]]) -> Answers:
    pairs = list(zip(variables, ticks, strict=True))
    chosen = np.array([np.append(np.isin(each.levels, levels), False)[each.groups] for each, levels in pairs])
    asked = np.array([variable.groups >= 0 for variable in variables])
    note = f"Chosen means {named(dict.fromkeys(level for levels in ticks for level in levels)) or 'yes'}."
    if np.array_equal(chosen, asked):  # No cell says no, so a blank does.
        asked[:] = asked.any(axis=0)
        note += " A blank means not chosen, and a row with only blanks is left out."
    labels = [variable.label for variable in variables]
    names = labels if all(labels) and len(set(labels)) == len(labels) else [variable.name for variable in variables]
    return Answers(names, chosen, asked, note)


def _from_lists(variables: list[Variable], wanted: str) -> Answers:
    cells = [level for variable in variables for level in variable.levels]
    held = (mark for mark in SEPARATORS.values() if mark != " " and any(mark in cell for cell in cells))
    separator = SEPARATORS.get(wanted) or next(held, "")
    are_in_brackets = all(cell.startswith("[") and cell.endswith("]") for cell in cells)
    names: dict[str, str] = {}
    places: dict[str, int] = {}
    chosen = np.zeros((MOST_ANSWERS, len(variables[0].groups)), dtype=bool)
    for variable in variables:
        in_level = np.zeros((MOST_ANSWERS, len(variable.levels) + 1), dtype=bool)  # A gap finds the last column.
        for place, cell in enumerate(variable.levels):
            for name in _items(cell, separator, are_in_brackets):
                key = name.casefold()
                names.setdefault(key, name)
                if len(names) > MOST_ANSWERS:
                    raise BadInput(
                        f"{quoted(variable.name)} has over {MOST_ANSWERS} different answers. It may be free text, or "
                        "its lists may be parted by something else."
                    )
                in_level[places.setdefault(key, len(places)), place] = True
        chosen[: len(names)] |= in_level[: len(names), variable.groups]
    if not names:
        raise BadInput(f"There are no answers in {named(variable.name for variable in variables)}.")
    chosen = chosen[: len(names)]
    asked = np.broadcast_to(np.logical_or.reduce([variable.groups >= 0 for variable in variables]), chosen.shape)
    mark = {"\n": "each new line", " ": "each space"}.get(separator, f"each {quoted(separator)}")
    note = f"Lists are parted at {mark}." if separator and not are_in_brackets else ""
    return Answers(list(names.values()), chosen, asked, note)


def _items(cell: str, separator: str, is_in_brackets: bool) -> list[str]:
    if is_in_brackets:
        items = list(map("".join, ITEM.findall(cell[1:-1])))
    else:
        items = cell.split(separator) if separator else [cell]
    return [item.strip() for item in items if item.strip()]
