"""Guessing what one table means, from its own headings and rows."""

from dataclasses import replace

from stillroom.core.catalogue import ColumnMeaning, Format, Measure, TableMeaning
from stillroom.core.query import Name, Summary, call
from stillroom.queries.inferring import arithmetic
from stillroom.queries.inferring.columns import guess_column
from stillroom.queries.inferring.currencies import with_currencies
from stillroom.queries.inferring.dates import guess_main_date
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.things import guess_row, guess_things, own_key
from stillroom.queries.inferring.total_rows import with_totals
from stillroom.queries.inferring.values import outcomes
from stillroom.queries.inferring.vocabulary import flag_words, kind
from stillroom.queries.printing import text_of

MOST_STATUSES = 10


def guess_table(evidence: Evidence) -> TableMeaning:
    columns = [guess_column(column, evidence) for column in evidence.columns]
    columns = _as_amounts(columns, arithmetic.parts_of_totals(columns, evidence))
    columns = _as_levels(columns, arithmetic.costs_of_one_unit(columns, evidence))
    key = own_key(columns, evidence)
    things = guess_things(columns, key, evidence)
    row, row_words = guess_row(columns, key, things, evidence)
    main_date, last_day = guess_main_date(columns, row, evidence)
    if row in ("transaction", "entry") or (main_date and not key and row not in kind("holdings")):
        columns = _as_levels(columns, _standing_figures(columns))
    if row in kind("events", "deals"):
        columns = _as_amounts(columns, {each.name for each in columns if _is_a_fare(each)})
    if deal := next((thing for thing in things if row == f"{thing.name} line"), None):
        columns = _as_levels(columns, _repeated_on_lines(columns, deal.key, evidence))
    pooled = arithmetic.pooled_rates(columns, evidence)
    columns = [each.changed(pooled=pooled[each.name].name) if each.name in pooled else each for each in columns]
    return TableMeaning(
        name=evidence.name,
        row=row,
        row_words=row_words,
        rows=evidence.rows,
        key=key.name if key else "",
        columns=_in_one_currency(with_currencies(with_totals(columns, evidence), evidence)),
        things=things,
        measures=[*pooled.values(), *_status_rates(columns, evidence)],
        main_date=main_date,
        last_day=last_day,
    )


def _is_a_fare(column: ColumnMeaning) -> bool:
    """Where each row is a trip, its fare was taken once."""
    return column.role == "level" and heading_of(column.name).phrase == "fare"


def _as_amounts(columns: list[ColumnMeaning], names: set[str]) -> list[ColumnMeaning]:
    return [each.changed(role="amount", summary="sum") if each.name in names else each for each in columns]


def _as_levels(columns: list[ColumnMeaning], names: set[str]) -> list[ColumnMeaning]:
    return [each.changed(role="level", summary="avg") if each.name in names else each for each in columns]


def _standing_figures(columns: list[ColumnMeaning]) -> set[str]:
    """Stock or a balance that is noted day after day would be counted once for each day."""
    standing = ("stock", "inventory", "hand", "headcount", "balance")
    return {each.name for each in columns if each.role == "amount" and heading_of(each.name).has(*standing)}


def _repeated_on_lines(columns: list[ColumnMeaning], key: str, evidence: Evidence) -> set[str]:
    """An order's own total or freight, copied to each of its lines, would be counted once for each line."""
    if evidence.repeats_in_sample(key) < 20:
        return set()
    amounts = [each for each in columns if each.role == "amount" and (each.distinct is None or each.distinct > 5)]
    return {each.name for each in amounts if evidence.settles(key, each.name, slips=0)}


def _in_one_currency(columns: list[ColumnMeaning]) -> list[ColumnMeaning]:
    """Money with no sign is in the table's currency, if it has only one."""
    signs = {column.format.unit for column in columns if column.format.style == "money"} - {""}
    if len(signs) != 1 or any(column.mixes_currencies for column in columns):
        return columns
    money = Format(style="money", unit=signs.pop())
    return [column.changed(format=money) if column.format.style == "money" else column for column in columns]


def _status_rates(columns: list[ColumnMeaning], evidence: Evidence) -> list[Measure]:
    """Such as the cancellation rate, where a status may be "Cancelled"."""
    found: dict[str, list[Measure]] = {}
    for column in columns:
        if column.role != "category" or column.type != "text" or not 2 <= (column.distinct or 0) <= MOST_STATUSES:
            continue
        if not heading_of(column.name).has("status", "outcome", "result", "stage", "state", "flag", "disposition"):
            continue
        values = evidence.values(column.name)
        for value in values:
            said = flag_words(value)
            if said and (line := _rate_line(Name(column.name), value, values, bool(said.against))):
                rate = Measure(name=said.rate[0], line=line, format=Format(style="fraction"), words=said.rate[1:])
                found.setdefault(rate.name, []).append(rate)
    return [rates[0] for rates in found.values() if len(rates) == 1]


def _rate_line(status: Name, value: str, values: list[str], is_a_contest: bool) -> str:
    """Deals that are still open are neither won nor lost. It is empty where the lost ones cannot be told from them."""
    share = Summary("share", call("=", status, value))
    if not is_a_contest or len(values) == 2:
        return text_of(share)
    decided = outcomes(values)
    return text_of(replace(share, only=call("in", status, *decided))) if decided else ""
