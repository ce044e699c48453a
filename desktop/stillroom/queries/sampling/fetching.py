"""Fetching the values that a statistical analysis is given. These calls block."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Item, Name, Query, all_of, query_of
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
from stillroom.queries.sampling.repeats import each_once, repeating_link
from stillroom.queries.sampling.variables import numbers_in, variables_of
from stillroom.queries.total_rows import notes_on_totals, only_parts
from stillroom.statistics.sample import Sample

MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Fetched:
    sample: Sample
    query: Query
    """It lists the variables, then any weight that is applied, then the key of any linked table whose rows repeat."""
    catalogue: Catalogue
    compiled: Compiled
    weight: str
    """The weight's name. The sample has no weights if the analysis cannot take them."""
    weightless: int
    """So many rows had no weight above zero. They are not in the sample."""
    notes: list[str]
    """On other rows that are not in it."""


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
    taken = [*nodes, weight] if weight and is_weighted else nodes
    query = listing(taken, study.where, table, catalogue)
    link = repeating_link(slots, table, catalogue)
    if link:
        query = replace(query, items=(*query.items, Item(Name(link.key, link.parent))))
    amounts = [Item(node) for slot, each in slots.items() for node in each if slot.takes != "categories"]
    check_listed_currencies(replace(query, items=tuple(amounts)), catalogue)
    compiled = runner.compiled(query)
    found = runner.engine.table(runner.whole(compiled))
    if not found.num_rows:
        raise BadInput("No row meets the condition." if study.where else f"{quoted(table)} has no rows.")
    notes = _notes_on_totals(query, study, catalogue)
    if link:
        found, repeats = each_once(found, link, taken, table, catalogue)
        notes += repeats
    weight_name = field_of(weight, table, catalogue).name if weight else ""
    rows, weights = _with_weights(found, weight_name) if is_weighted else (found, None)
    columns = dict(zip(nodes, rows.columns, strict=False))
    variables = {
        slot.name: variables_of({node: columns[node] for node in each}, slot.takes, table, catalogue)
        for slot, each in slots.items()
    }
    sample = Sample(variables, rows.num_rows, weights)
    _protect(sample)
    return Fetched(sample, query, catalogue, compiled, weight_name, found.num_rows - rows.num_rows, notes)


def listing(nodes: list[Expression], where: str, table: str, catalogue: Catalogue) -> Query:
    """Without the rows that add up others, unless the condition names them."""
    for node in nodes:
        check_one_for_each_row(node, table, catalogue)
    if len(nodes) * catalogue.table(table).rows > MOST_CELLS:
        raise BadInput(f"An analysis takes up to {MOST_CELLS:,} cells. Choose fewer columns, or make a smaller table.")
    condition = expression_of(where, table, catalogue) if where else None
    condition = all_of(condition, *only_parts(table, catalogue, condition))
    try:
        return query_of(resolve(Query("list", tuple(map(Item, nodes)), table, where=condition), catalogue))
    except WrongLine as error:
        raise BadInput(error.problem) from error


def _notes_on_totals(query: Query, study: StatisticsStudy, catalogue: Catalogue) -> list[str]:
    asked = expression_of(study.where, study.table, catalogue) if study.where else None
    return list(notes_on_totals(only_parts(study.table, catalogue, asked), replace(query, where=asked), catalogue))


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
