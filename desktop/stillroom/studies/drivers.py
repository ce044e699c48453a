"""What an amount goes with, across linked tables. These calls block."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from stillroom.core.catalogue import ColumnMeaning
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Item, Name, Query, Summary, Value, call
from stillroom.core.studies import DriversStudy
from stillroom.core.wording import counted, figure, percent, quoted
from stillroom.explore.questions import Questions
from stillroom.queries.compiling import Compiled
from stillroom.queries.kinds import is_a_flag, is_a_measure
from stillroom.queries.suiting import columns_around
from stillroom.queries.totals import adds_up
from stillroom.studies.subject import Subject
from stillroom.tables.records import NUMERIC, TEMPORAL

MOST_COLUMNS = 80
MOST_GROUPS = 200
MOST_UNBANDED = 24
FEWEST_IN_A_GROUP = 5
WORTH_TELLING = 0.01
DRAWN = 10


class Group(NamedTuple):
    key: Any
    size: int
    average: float
    variance: float | None
    shown: float | None
    """The average, or for a ratio that of the group's totals."""


@dataclass
class Strength:
    name: str
    share: float
    highest: tuple[str, float]
    lowest: tuple[str, float]
    is_a_label: bool
    compiled: Compiled


def _is_a_label(name: Name, subject: Subject) -> bool:
    """Whether it is what a row of a linked table is known by."""
    table = subject.catalogue.table(name.table)
    texts = [each for each in table.columns if each.type == "text" and (each.distinct or table.rows) > 0.7 * table.rows]
    texts.sort(key=lambda each: (each.role != "name", each.role == "identifier"))
    return name.table != subject.table and [each.name for each in texts[:1]] == [name.name]


def _band_width(column: ColumnMeaning) -> float:
    rough = ((column.high or 0) - (column.low or 0)) / 10 or 1
    unit = 10 ** math.floor(math.log10(rough))
    return float(next(step * unit for step in (1, 2, 5, 10) if step * unit >= rough))


def _groupings(subject: Subject, value: Expression) -> dict[Name, Expression]:
    """Not keys, the inputs of a measure, or columns that only say again which row of a linked table it is."""
    inputs = subject.runner.compiled(Query("show", (Item(Summary("avg", value)),), subject.table)).columns
    left_out = {*inputs, *((link.child, link.column) for link in subject.catalogue.links)}
    found: dict[Name, Expression] = {}
    for name, column in columns_around(subject.table, subject.catalogue).items():
        rows = subject.catalogue.table(name.table).rows
        distinct = column.distinct or rows
        is_a_label = _is_a_label(name, subject)
        is_a_key = column.role == "identifier" and not is_a_label
        if (name.table, name.name) in left_out or column.missing > rows / 2 or is_a_key:
            continue
        if column.type in TEMPORAL and rows > 100:
            found[name] = call("month", name)
        elif column.type in NUMERIC and distinct > MOST_UNBANDED and name.table == subject.table:
            found[name] = call("bins", name, _band_width(column))
        elif is_a_label or distinct <= min(rows / 3, MOST_GROUPS):
            found[name] = call("items", name) if column.is_list else name
    return dict(list(found.items())[:MOST_COLUMNS])


def _typical(value: Expression, subject: Subject) -> Expression:
    if is_a_measure(value, subject.catalogue) and not adds_up(value, subject.catalogue):
        return value
    return Summary("share" if is_a_flag(value, subject.catalogue) else "avg", value)


def _group_name(key: Any, by: Expression) -> str:
    if isinstance(by, Call) and isinstance(width := by.arguments[-1], Value):
        return f"{figure(key)} to {figure(key + width.value)}"
    if isinstance(key, bool):
        return "yes" if key else "no"
    return str(key)[:7] if isinstance(by, Call) and by.function == "month" else str(key)


def _strength(subject: Subject, value: Expression, column: Name, by: Expression) -> Strength:
    """Omega squared: the share of the variation that lies between the groups, less what chance gives."""
    figures = [*(Summary(name, value) for name in ("count", "avg", "variance")), _typical(value, subject)]
    query = Query("show", tuple(map(Item, figures)), subject.table, (by,), unweighted=True)
    groups = [Group(*row.values()) for row in subject.runner.table(query).to_pylist()]
    groups = [group for group in groups if group.size and group.key is not None]
    rows = sum(group.size for group in groups)
    fewest = max(FEWEST_IN_A_GROUP, min(rows / 200, 100))
    large = [
        (_group_name(each.key, by), each.shown) for each in groups if each.size >= fewest and each.shown is not None
    ]
    if len(large) < 2:
        raise BadInput("It has too few groups.")
    mean = sum(group.size * group.average for group in groups) / rows
    between = sum(group.size * (group.average - mean) ** 2 for group in groups)
    within = sum((group.size - 1) * (group.variance or 0) for group in groups)
    noise = within / (rows - len(groups))
    # Three standard errors, as among many columns one would else stand out by luck.
    is_clear = between > noise * (len(groups) - 1 + 3 * (2 * len(groups) - 2) ** 0.5)
    return Strength(
        name=column.name + (f" ({column.table})" if column.table != subject.table else ""),
        share=(between - (len(groups) - 1) * noise) / (between + within + noise) if is_clear else 0,
        highest=max(large, key=lambda pair: pair[1]),
        lowest=min(large, key=lambda pair: pair[1]),
        is_a_label=_is_a_label(column, subject),
        compiled=subject.runner.compiled(query),
    )


def _without_echoes(found: list[Strength]) -> list[Strength]:
    """Strongest first. A customer's name, address and town pick out the same groups, so just one of them stays."""
    kept: dict[tuple[str, ...], Strength] = {}
    for each in sorted(found, key=lambda each: (not each.is_a_label, -each.share)):
        high, low = each.highest[1], each.lowest[1]
        kept.setdefault((f"{high:.9g}", f"{low:.9g}", each.name if high == low else ""), each)
    return sorted(kept.values(), key=lambda each: -each.share)


def drivers_of(questions: Questions, study: DriversStudy) -> Reply:
    subject = Subject(questions, study.table)
    value = subject.expression(study.value)
    what = subject.title(value)
    found = []
    for column, by in _groupings(subject, value).items():
        with suppress(BadInput):
            found.append(_strength(subject, value, column, by))
    if not found:
        raise BadInput(f"There is no column to compare {quoted(what)} with.")
    found = _without_echoes(found)
    typical = _typical(value, subject)
    lines: list[str] = []
    for each in (each for each in found[:3] if each.share >= WORTH_TELLING):
        whole = "it" if lines else f"the variation in {quoted(what)}"
        high, low = (f"{subject.shown(number, typical)} for {name}" for name, number in (each.highest, each.lowest))
        figure_name = what if typical == value else "average"
        lines.append(
            f"{quoted(each.name)} explains {percent(each.share)} of {whole}: the {figure_name} is {high}, and {low}."
        )
    bars = [[each.name, each.share] for each in found[:DRAWN] if each.share >= WORTH_TELLING / 10]
    chart = Chart(
        mark="bar", title=f"What {what} goes with", x="Column", y="Variation explained", rows=bars, percent=True
    )
    outcome = Outcome(
        read=subject.read(column for each in found for column in each.compiled.columns),
        study=study,
        code=";\n".join(each.compiled.sql for each in found[:3]),
        columns=["column", "percent explained", "highest group", "highest average", "lowest group", "lowest average"],
        count=len(found),
        rows=[[each.name, round(100 * each.share, 1), *each.highest, *each.lowest] for each in found],
        chart=chart if bars else None,
    )
    reading = (
        f"Each of {counted(len(found), 'column')} alone, by the share of the variation that lies between its groups. "
        "Going together does not show that one causes the other."
    )
    text = "\n\n".join(lines) or f"No column alone tells much of {quoted(what)}."
    return Reply(status="answered", text=text, reading=reading, outcome=outcome, read=outcome.read, engine="study")
