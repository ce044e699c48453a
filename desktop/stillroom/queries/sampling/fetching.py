"""Fetching the values that a statistical analysis is given. These calls block."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Item, Query, query_of
from stillroom.core.statistics import Form
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import quoted
from stillroom.queries.compiling import Compiled
from stillroom.queries.currencies import check_listed_currencies
from stillroom.queries.kinds import kind_of
from stillroom.queries.parsing import WrongLine
from stillroom.queries.resolving import resolve, resolve_line
from stillroom.queries.running import Runner
from stillroom.queries.sampling.fields import check_one_for_each_row, field_of, usual_weight
from stillroom.queries.sampling.variables import numbers_in, variable_of
from stillroom.statistics.sample import Sample, Variable

MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Fetched:
    sample: Sample
    query: Query
    """It lists the variables, and then any weight that is applied."""
    catalogue: Catalogue
    compiled: Compiled
    weight: str
    """The weight's name. The sample has no weights if the analysis cannot take them."""
    weightless: int
    """So many rows had no weight above zero. They are not in the sample."""


def expression_of(line: str, table: str, catalogue: Catalogue) -> Expression:
    try:
        return resolve_line(line, catalogue, table)
    except WrongLine as error:
        raise BadInput(error.problem) from error  # The analyst may never have seen the line.


def fetch(study: StatisticsStudy, form: Form, runner: Runner) -> Fetched:
    table, catalogue = study.table, runner.catalogue
    lines = {slot: study.variables.get(slot.name, []) for slot in form.slots}
    slots = {slot: [expression_of(line, table, catalogue) for line in lines[slot]] for slot in form.slots}
    nodes = [node for each in slots.values() for node in each]
    _check_each_once(nodes, table, catalogue)
    weight = _weight_of(study, catalogue)
    is_weighted = weight is not None and form.takes_weights
    query = listing([*nodes, weight] if weight and is_weighted else nodes, study.where, table, catalogue)
    amounts = [Item(node) for slot, each in slots.items() for node in each if slot.takes != "categories"]
    check_listed_currencies(replace(query, items=tuple(amounts)), catalogue)
    compiled = runner.compiled(query)
    found = runner.engine.table(runner.whole(compiled))
    if not found.num_rows:
        raise BadInput("No row meets the condition." if study.where else f"{quoted(table)} has no rows.")
    weight_name = field_of(weight, table, catalogue).name if weight else ""
    rows, weights = _with_weights(found, weight_name) if is_weighted else (found, None)
    columns = dict(zip(nodes, rows.columns, strict=False))
    variables: dict[str, list[Variable]] = {
        slot.name: [variable_of(columns[node], node, slot.takes, table, catalogue) for node in each]
        for slot, each in slots.items()
    }
    sample = Sample(variables, rows.num_rows, weights)
    _protect(sample)
    return Fetched(sample, query, catalogue, compiled, weight_name, found.num_rows - rows.num_rows)


def listing(nodes: list[Expression], where: str, table: str, catalogue: Catalogue) -> Query:
    for node in nodes:
        check_one_for_each_row(node, table, catalogue)
    if len(nodes) * catalogue.table(table).rows > MOST_CELLS:
        raise BadInput(f"An analysis takes up to {MOST_CELLS:,} cells. Choose fewer columns, or make a smaller table.")
    condition = expression_of(where, table, catalogue) if where else None
    try:
        return query_of(resolve(Query("list", tuple(map(Item, nodes)), table, where=condition), catalogue))
    except WrongLine as error:
        raise BadInput(error.problem) from error


def _check_each_once(nodes: list[Expression], table: str, catalogue: Catalogue) -> None:
    seen = set()
    for name in (field_of(node, table, catalogue).name for node in nodes):
        if name in seen:
            raise BadInput(f"{quoted(name)} is given twice. A variable can have just one place.")
        seen.add(name)


def _weight_of(study: StatisticsStudy, catalogue: Catalogue) -> Expression | None:
    line = usual_weight(study.table, catalogue) if study.weight is None else study.weight
    if not line:
        return None
    weight = expression_of(line, study.table, catalogue)
    if kind_of(weight, catalogue) != "number":
        raise BadInput(f"A weight is a number, and {quoted(field_of(weight, study.table, catalogue).name)} has none.")
    return weight


def _with_weights(rows: pa.Table, name: str) -> tuple[pa.Table, np.ndarray]:
    """The rows whose last column is above zero, and that column."""
    weights = numbers_in(rows.columns[-1], name)
    counts = weights > 0
    if not counts.any():
        raise BadInput(f"No row has a weight above zero in {quoted(name)}.")
    return rows.filter(counts), weights[counts]


def _protect(sample: Sample) -> None:
    """It may be kept for the next run, which must not see what this one did to it."""
    for array in (sample.weights, *(part for each in sample.variables for part in (each.numbers, each.places))):
        if array is not None:
            array.flags.writeable = False
