"""Keeping a column's value labels true when its values are renamed, left out, or joined by another file's."""

from collections.abc import Callable, Collection

from stillroom.core.wording import quoted
from stillroom.tables.records import Coding, Column


def renamed(coding: Coding, new_name: Callable[[str], str]) -> Coding:
    """A label takes its place and code to its new name, unless that is another label already."""
    names = {old: new_name(old) for old in coding.levels}
    unchanged = {old for old, new in names.items() if old == new}
    levels, codes = [], {}
    for old, new in names.items():
        if new and new not in levels and (old == new or new not in unchanged):
            levels.append(new)
            if old in coding.codes:
                codes[new] = coding.codes[old]
    return coding.changed(levels=levels, codes=codes) if coding.levels else coding


def limited_to(coding: Coding, values: Collection[object]) -> Coding | None:
    """Without the labels that none of these values has."""
    levels = [level for level in coding.levels if level in values]
    codes = {label: code for label, code in coding.codes.items() if label in values or code in values}
    return coding.changed(levels=levels, codes=codes) if levels or codes else None


def merged(first: Coding | None, second: Coding | None) -> Coding | None:
    """For the rows of both. A label keeps its first code, and two different scales leave no codes at all."""
    if not first or not second:
        return first or second
    levels = list(dict.fromkeys([*first.levels, *second.levels]))
    if _are_different_scales(first, second):
        return Coding(levels=levels)
    codes = second.codes | first.codes
    in_order = sorted((level for level in levels if level in codes), key=codes.__getitem__)
    in_order += [level for level in levels if level not in codes]
    return Coding(levels=in_order, codes=codes, is_a_scale=first.is_a_scale)


def _recoded(first: Coding, second: Coding) -> list[str]:
    return [label for label, code in second.codes.items() if first.codes.get(label, code) != code]


def _are_different_scales(first: Coding, second: Coding) -> bool:
    if bool(first.levels) != bool(second.levels) or not first.codes:
        return True
    if second.codes.keys() <= first.codes.keys():
        return False
    return bool(_recoded(first, second)) or first.codes.keys().isdisjoint(second.codes)


def one_below_another(top: Column, bottom: Column) -> Column:
    return top.changed(label=top.label or bottom.label, coding=merged(top.coding, bottom.coding))


def disagreements(earlier: list[Column], later: list[Column], file: str) -> list[str]:
    """Notes on the columns whose values a later file labels in another way."""
    before = {column.name: column.coding for column in earlier}
    notes = []
    for column in later:
        first, second = before.get(column.name), column.coding
        if not first or not second or not second.codes or second.codes.items() <= first.codes.items():
            continue
        if _are_different_scales(first, second):
            outcome = "Each row keeps its own label, and the codes are not averaged."
        elif _recoded(first, second):
            outcome = "Rows are matched by label, and the earlier codes hold."
        else:
            outcome = "Each row keeps its own label and code."
        notes.append(f"{file} labels the values of {quoted(column.name)} in another way. {outcome}")
    return notes
