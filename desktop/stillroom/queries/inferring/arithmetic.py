"""What the sums, products and ratios between a table's columns show about them."""

from itertools import combinations, permutations

import numpy as np

from stillroom.core.catalogue import ColumnMeaning, Format, Measure
from stillroom.core.query import Name, Summary, call
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.numbers import is_a_known_measure
from stillroom.queries.inferring.trade import quantity_sold, unit_price
from stillroom.queries.printing import text_of
from stillroom.tables.profile import as_floats

ROWS = 400
MOST_COLUMNS = 16


def _numbers(column: ColumnMeaning, evidence: Evidence) -> np.ndarray:
    return as_floats(evidence.sample.column(column.name).slice(0, ROWS))


def parts_of_totals(columns: list[ColumnMeaning], evidence: Evidence) -> set[str]:
    """Name the columns of unknown meaning of which two add up to an amount in every row. They are amounts too."""
    amounts = [column for column in columns if column.role == "amount"][:MOST_COLUMNS]
    unknown = [each for each in columns if each.role == "level" and not is_a_known_measure(heading_of(each.name))]
    if not amounts or not unknown or evidence.rows < 10:
        return set()
    values = {column.name: _numbers(column, evidence) for column in amounts + unknown[:MOST_COLUMNS]}
    found = set()
    for first, second in combinations([name for name in values if values[name].any()], 2):
        added = values[first] + values[second]
        if any(
            np.all(np.abs(added - values[total.name]) < 0.011) for total in amounts if total.name not in (first, second)
        ):
            found |= {first, second}
    return found


def costs_of_one_unit(columns: list[ColumnMeaning], evidence: Evidence) -> set[str]:
    """Name the columns called "cost" that follow the unit price, and not the price of the whole row."""
    price = unit_price(columns)
    quantity = quantity_sold(columns)
    costs = [column for column in columns if column.role == "amount" and heading_of(column.name).head == "cost"]
    costs = [
        cost for cost in costs if heading_of(cost.name).phrase in ("cost", "product cost", "item cost", "standard cost")
    ]
    if not price or not quantity:
        is_a_price_list = price or any(heading_of(each.name).has("stock", "hand", "inventory") for each in columns)
        return {cost.name for cost in costs if is_a_price_list}
    found = set()
    for cost in costs:
        with np.errstate(all="ignore"):
            against_one = np.log(_numbers(cost, evidence) / _numbers(price, evidence))
            against_all = against_one - np.log(_numbers(quantity, evidence))
        usable = np.isfinite(against_all)
        if usable.any() and against_one[usable].std() < against_all[usable].std():
            found.add(cost.name)
    return found


def pooled_rates(columns: list[ColumnMeaning], evidence: Evidence) -> dict[str, Measure]:
    """For each column that is one amount over another in every row, the ratio of their totals."""
    amounts = [column for column in columns if column.role == "amount"][:MOST_COLUMNS]
    rates = [column for column in columns if column.role == "level" and column.type == "number"][:MOST_COLUMNS]
    if len(amounts) < 2 or not rates:
        return {}
    values = {column.name: _numbers(column, evidence) for column in amounts + rates}
    with np.errstate(all="ignore"):
        ratios = {(a.name, b.name): values[a.name] / values[b.name] for a, b in permutations(amounts, 2)}
    found = {}
    for rate in rates:
        stated = values[rate.name]
        places = next((places for places in range(7) if np.allclose(stated, stated.round(places), 0, 1e-9, True)), 7)
        fits = [
            (pair, scale)
            for pair, ratio in ratios.items()
            for scale in (1, 100, 1000)
            if _agree(stated, ratio * scale, 0.51 * 10.0**-places)
        ]
        if len(fits) == 1:
            (above, below), scale = fits[0]
            ratio = call("/", Summary("sum", Name(above)), Summary("sum", Name(below)))
            heading = heading_of(rate.name)
            found[rate.name] = Measure(
                name=f"overall {' '.join(heading.said)}",
                line=text_of(ratio if scale == 1 else call("*", ratio, scale)),
                format=Format(style="percent") if scale == 100 else rate.format,
            )
    return found


def _agree(stated: np.ndarray, worked_out: np.ndarray, rounding: float) -> bool:
    usable = np.isfinite(stated) & np.isfinite(worked_out)
    stated, worked_out = stated[usable], worked_out[usable]
    if len(stated) < 2 or np.ptp(stated) <= 4 * rounding:
        return False
    return bool(np.mean(np.abs(stated - worked_out) <= rounding + 1e-4 * np.abs(stated)) >= 0.99)
