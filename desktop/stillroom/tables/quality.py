"""A closer look at a table: one column in detail, and faults with their fixes."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from stillroom.core.clock import duration_text
from stillroom.core.digits import in_full
from stillroom.core.wording import counted, named, percent, quoted, words_of
from stillroom.tables.engine import Engine, scan
from stillroom.tables.reading.guess import BIRTH_WORDS
from stillroom.tables.records import CLOCKED, NUMERIC, TEMPORAL, Column
from stillroom.tables.sql import as_text_sql, name_sql, names_sql, text_sql
from stillroom.tables.steps import AnyStep, Blank, Deduplicate, Drop, Fill, Unify
from stillroom.tables.view import shown_sql

MOST_CATEGORIES = 20_000
FENCE = 3
"""An outlier lies this many interquartile ranges beyond a quartile."""
KNOWN_RANGES = {"age": (0, 125), "latitude": (-90, 90), "lat": (-90, 90), "longitude": (-180, 360), "lon": (-180, 360)}


@dataclass
class ColumnDetail:
    distinct: int
    common: list[tuple[Any, ...]]
    figures: dict[str, Any]
    outliers: int = 0
    outlier_condition: str = ""


@dataclass
class Fault:
    kind: str
    text: str
    fix: AnyStep


def column_detail(engine: Engine, rows: Path, column: Column) -> ColumnDetail:
    name = name_sql(column.name)
    table = scan(rows)
    ((distinct,),) = engine.rows(f"SELECT count(DISTINCT {name}) FROM {table}")
    common = engine.rows(
        f"SELECT {shown_sql(column)}, "
        f"count(*) FROM {table} WHERE {name} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"
    )
    detail = ColumnDetail(distinct, common, {})
    if distinct and column.type in (*NUMERIC, *TEMPORAL, *CLOCKED):
        ((low, high),) = engine.rows(f"SELECT min({name}), max({name}) FROM {table}")
        detail.figures = {"Lowest": low, "Highest": high}
    if distinct and column.type in (*NUMERIC, "duration"):
        (((lower, median, upper), mean, total),) = engine.rows(
            f"SELECT quantile_cont({name}::DOUBLE, [0.25, 0.5, 0.75]), avg({name}), sum({name}) FROM {table}"
        )
        detail.figures |= {"Median": median, "Average": mean, "Total": total}
        if reach := FENCE * (upper - lower):
            low, high = (in_full(float(f"{fence:.12g}")) for fence in (lower - reach, upper + reach))
            detail.outlier_condition = f"{name} < {low} OR {name} > {high}"
            ((detail.outliers,),) = engine.rows(f"SELECT count(*) FROM {table} WHERE {detail.outlier_condition}")
    if column.type == "duration":
        detail.figures = {name: duration_text(float(seconds), 3) for name, seconds in detail.figures.items()}
    return detail


def find_faults(engine: Engine, rows: Path, columns: list[Column], count: int) -> list[Fault]:
    table = scan(rows)
    faults = []
    ((unique,),) = engine.rows(
        f"SELECT count(*) FROM (SELECT DISTINCT {names_sql([c.name for c in columns])} FROM {table})"
    )
    if unique < count:
        faults.append(
            Fault("Duplicates", f"{counted(count - unique, 'row')} the same as an earlier one.", Deduplicate())
        )
    for check in (_spellings, _impossible, _gaps):
        for column in columns:
            if fault := check(engine, table, column, count):
                faults.append(fault)
    return faults


def _spellings(engine: Engine, table: str, column: Column, count: int) -> Fault | None:
    if column.type != "text" or not 1 < (column.distinct or 0) <= MOST_CATEGORIES:
        return None
    name = name_sql(column.name)
    # Signs stay, and so do points in numbers: A+ is not A-, and 1.5 is not 15.
    key = rf"regexp_replace(regexp_replace(lower(strip_accents({name})), '(\pL)\.', '\1', 'g'), '[\s\pZ_]', '', 'g')"
    groups = defaultdict(list)
    for like, value in engine.rows(
        f"SELECT {key}, {name} FROM {table} WHERE {name} IS NOT NULL GROUP BY {name} ORDER BY count(*) DESC, 2"
    ):
        groups[like].append(value)
    spellings = {other: usual for usual, *others in groups.values() for other in others}
    if not spellings:
        return None
    example = next(values for values in groups.values() if len(values) > 1)
    text = f"{quoted(column.name)} spells one thing in several ways, such as {named(example, 3)}."
    return Fault("Spellings", text, Unify(column=column.name, spellings=spellings))


def _impossible(engine: Engine, table: str, column: Column, count: int) -> Fault | None:
    name = name_sql(column.name)
    words = words_of(column.name)
    if column.type in TEMPORAL and BIRTH_WORDS & set(words):
        condition = f"{name} > CAST({text_sql(date.today())} AS DATE)"
        what = "in the future"
        most = 1.0
    elif column.type in NUMERIC and (limits := KNOWN_RANGES.get(" ".join(words))):
        condition = f"{name} NOT BETWEEN {limits[0]} AND {limits[1]}"
        what = "outside {} to {}".format(*limits)
        most = 0.2
    elif column.type in (*NUMERIC, "duration") and (column.low or 0) < 0:
        condition = f"{name} < 0"
        what = "below zero, unlike nearly all the rest"
        most = 0.01
    else:
        return None
    ((found,),) = engine.rows(f"SELECT count(*) FROM {table} WHERE {condition}")
    text = f"{quoted(column.name)} has {counted(found, 'value')} {what}."
    return (
        Fault("Impossible values", text, Blank(column=column.name, condition=condition))
        if 0 < found <= most * count
        else None
    )


def _gaps(engine: Engine, table: str, column: Column, count: int) -> Fault | None:
    if not column.missing:
        return None
    text = f"{quoted(column.name)} is missing in {counted(column.missing, 'row')} ({percent(column.missing / count)})."
    if column.missing > 0.9 * count:
        return Fault("Gaps", text, Drop(columns=[column.name]))
    name = name_sql(column.name)
    usual = f"mode({name})" if column.type == "boolean" else f"quantile_disc({name}, 0.5)"
    value = (
        "Unknown"
        if column.type == "text"
        else engine.rows(f"SELECT {as_text_sql(usual, column.type)} FROM {table}")[0][0]
    )
    return Fault(
        "Gaps", text, Fill(column=column.name, value=in_full(float(value)) if column.type == "number" else value)
    )
