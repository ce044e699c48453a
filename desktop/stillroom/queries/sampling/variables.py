"""A column of a query's result as a variable: its numbers, and its levels in their order."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.digits import in_full
from stillroom.core.english import WEEKDAYS
from stillroom.core.errors import BadInput
from stillroom.core.formatting import CLOCK_STYLES, written
from stillroom.core.query import Call, Expression, Value
from stillroom.core.scoring import scores_for
from stillroom.core.statistics import Takes
from stillroom.core.values import plain
from stillroom.core.wording import quoted
from stillroom.core.words import stands_outside
from stillroom.queries.extremes import LARGEST_USUAL, too_extreme
from stillroom.queries.formats import format_of
from stillroom.queries.kinds import column_of, function_of
from stillroom.queries.operators import band_names
from stillroom.queries.sampling.fields import field_of
from stillroom.queries.scales import ranked_levels
from stillroom.statistics.sample import Variable

MOST_LEVELS_OF_NUMBERS = 200
"""Numbers with more values than this have no levels, unless they are asked for as categories."""
SURE_DECIMALS = 10
"""Past so many, two results of arithmetic differ by floating point alone, and are one level."""


def variables_of(
    columns: dict[Expression, pa.ChunkedArray], takes: Takes, table: str, catalogue: Catalogue
) -> list[Variable]:
    """Those of one slot. Its worded items are scored together, so that an answer counts the same in each."""
    variables = {node: _variable_of(values, node, takes, table, catalogue) for node, values in columns.items()}
    worded = [node for node in columns if field_of(node, table, catalogue).is_scored]
    orders = [ranked_levels(column_of(node, catalogue)) for node in worded]
    for node, scores in zip(worded, scores_for(orders), strict=True):
        ends = (min(scores.values()), max(scores.values()))
        variables[node] = replace(_with_numbers(variables[node], scores, ends), scores=scores)
    return list(variables.values())


def _variable_of(values: pa.ChunkedArray, node: Expression, takes: Takes, table: str, catalogue: Catalogue) -> Variable:
    field = field_of(node, table, catalogue)
    if takes == "numbers" and not field.has_numbers:
        advice = " If its values have an order, give that in the catalogue." if column_of(node, catalogue) else ""
        raise BadInput(f"That needs numbers, and {quoted(field.name)} has none.{advice}")
    is_category = takes == "categories" or field.is_category
    variable = Variable(field.name, is_category=is_category, label=field.label)
    if pa.types.is_boolean(values.type):
        return _of_yes_and_no(variable, values)
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        variable = _of_text(variable, values, node, catalogue)
        return variable.ranked() if takes == "numbers" else variable
    if field.has_numbers:
        numbers = numbers_in(values, field.name)
        variable = replace(variable, numbers=numbers, ends=_ends_of_numbers(column_of(node, catalogue)))
        values = pc.if_else(np.isnan(numbers), None, values)
    if isinstance(node, Call) and pa.types.is_floating(values.type):
        values = pc.round(values, SURE_DECIMALS)
    distinct = pc.unique(values).drop_null()
    if not is_category and len(distinct) > MOST_LEVELS_OF_NUMBERS:
        return variable
    return _with_sorted_levels(variable, values, distinct.sort(), node, catalogue)


def numbers_in(values: pa.ChunkedArray, name: str) -> np.ndarray:
    """What is not finite is a gap."""
    numbers = values.cast(pa.float64(), safe=False).to_numpy()
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    if (np.abs(numbers) > LARGEST_USUAL).any():
        raise too_extreme(name)
    return numbers


def _ends_of_numbers(column: ColumnMeaning | None) -> tuple[float, float] | None:
    """Those of a scale whose labelled codes take in all of its values."""
    if column is None or len(column.codes) < 2 or column.low is None or column.high is None:
        return None
    low, high = min(column.codes.values()), max(column.codes.values())
    return (low, high) if low <= column.low and column.high <= high else None


def _places(values: pa.ChunkedArray, levels: pa.Array) -> np.ndarray:
    places: np.ndarray = pc.index_in(values, levels).fill_null(-1).to_numpy().astype(np.intp)
    return places


def _of_yes_and_no(variable: Variable, values: pa.ChunkedArray) -> Variable:
    places = _places(values, pa.array([False, True]))
    return replace(
        variable, numbers=numbers_in(values, variable.name), places=places, levels=["no", "yes"], ends=(0, 1)
    )


def _of_text(variable: Variable, values: pa.ChunkedArray, node: Expression, catalogue: Catalogue) -> Variable:
    column = column_of(node, catalogue)
    order = _known_order(node, catalogue)
    found = set(pc.unique(values).drop_null().to_pylist())
    no_answers = _no_answers(found)
    others = sorted(found - set(order), key=lambda level: (level in no_answers, _as_people_sort(level)))
    levels = [*order, *others]
    codes = _codes(column, levels) if column else {}
    if column and column.role == "flag":  # A no goes before a yes, and anything else after both.
        levels.sort(key=lambda level: codes.get(level, 2))
    ranked = set(codes or ranked_levels(column) or set(levels) - no_answers)
    places = _places(values, pa.array(levels, values.type))
    unranked = [level for level in levels if level not in ranked]
    variable = replace(variable, places=places, levels=levels, is_ordered=bool(order), unranked=unranked)
    if not codes:
        return variable
    ends = (min(codes.values()), max(codes.values())) if column and column.is_a_scale else (0, 1)
    return _with_numbers(variable, codes, ends)


def _no_answers(values: set[str]) -> set[str]:
    """Such as "Refused" beside "Yes" and "No". Among values with no order, "Other" is an answer."""
    found = {value for value in values if stands_outside(value) and value.casefold() != "other"}
    return found if len(values - found) > 1 else set()


def _with_numbers(variable: Variable, codes: dict[str, float], ends: tuple[float, float]) -> Variable:
    # A gap's place, -1, finds the last of these.
    numbers = np.array([*(codes.get(level, np.nan) for level in variable.levels), np.nan])[variable.groups]
    return replace(variable, numbers=numbers, ends=ends)


def _known_order(node: Expression, catalogue: Catalogue) -> list[str]:
    if isinstance(node, Call) and node.function == "bands":
        return band_names(node, catalogue)
    if function_of(node) == "weekday":
        return [day.title() for day in WEEKDAYS]
    column = column_of(node, catalogue)
    return list(column.levels) if column else []


def _codes(column: ColumnMeaning, levels: list[str]) -> dict[str, float]:
    """The number that each level of a text column stands for, if any do."""
    if column.is_a_scale:
        return column.codes
    if column.role == "flag":
        return {level: float(level in (column.yes or ["Yes"])) for level in levels if not stands_outside(level)}
    return {}


def _as_people_sort(text: str) -> tuple[list[Any], str]:
    """“Wave 2” comes before “wave 10”."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], text


def _with_sorted_levels(
    variable: Variable, values: pa.ChunkedArray, distinct: pa.Array, node: Expression, catalogue: Catalogue
) -> Variable:
    """For numbers and dates. A code that a survey file labelled goes by its label."""
    column = column_of(node, catalogue)
    labels = {code: label for label, code in column.codes.items()} if column else {}
    format = format_of(node, catalogue)
    each_value = list(map(plain, distinct.to_pylist()))
    if format.period or format.style in CLOCK_STYLES:
        levels = [written(value, format) for value in each_value]
    elif isinstance(node, Call) and node.function == "bins" and isinstance(width := node.arguments[-1], Value):
        levels = [f"{_as_typed(value)} to under {_as_typed(value + width.value)}" for value in each_value]
    else:
        levels = [labels.get(value) or _as_typed(value) for value in each_value]
    if len(set(levels)) < len(levels):  # Rounding made two alike.
        levels = list(map(str, each_value))
    return replace(variable, places=_places(values, distinct), levels=levels, is_ordered=True)


def _as_typed(value: Any) -> str:
    return in_full(value) if isinstance(value, float) else str(value)
