"""What an amount goes with, and who is falling or rising, across linked tables. These calls block."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.plans import Condition, Plan, Term
from stillroom.core.studies import DriversStudy, MoversStudy
from stillroom.core.wording import counted, figure, listed, percent, quoted
from stillroom.explore.questions import Questions
from stillroom.questions.compile import Query
from stillroom.questions.provenance import read_by
from stillroom.questions.source import QueryTables
from stillroom.questions.survey import Field, Schema
from stillroom.tables.expressions import check_expression

MOST_COLUMNS = 80
FEWEST_IN_A_GROUP = 5
WORTH_TELLING = 0.01
DRAWN = 10
WINDOWS = (1, 7, 28, 91, 182, 364)
"""In days. Whole weeks, so that both stretches have the same weekdays."""
Strength = tuple[list[Any], Query, str]
"""A column's row of the result, with its query and SQL."""


def _reply(text: str, reading: str, **outcome: Any) -> Reply:
    found = Outcome(**outcome)
    return Reply(status="answered", text=text, reading=reading, outcome=found, read=found.read, engine="study")


def _groupings(schema: Schema, value: Field) -> list[Term]:
    """Not keys, the inputs of a measure, or columns that only say again which row of a linked table it is."""
    own = [each.column.name for each in schema.columns(value.table)]
    inputs = check_expression(value.formula, own).columns if value.formula else [value.column.name]
    left_out = {(value.table, name) for name in inputs} | {link.child for link in schema.links}
    terms = []
    for each in schema.around(value.table):
        distinct = each.column.distinct or each.rows
        is_label = each.table != value.table and each is schema.label(each.table)
        is_sparse = each.column.missing > each.rows / 2
        if each.place in left_out or each.formula or is_sparse or (each.is_identifier and not is_label):
            continue
        if each.is_date and each.rows > 100:
            terms.append(each.term.changed(part="month"))
        elif each.is_number and distinct > 24 and each.table == value.table:
            terms.append(each.term.changed(part="bands"))
        elif is_label or distinct <= min(each.rows / 3, 200):
            terms.append(each.term)
    return terms[:MOST_COLUMNS]


def _strength(source: QueryTables, value: Term, by: Term) -> Strength:
    """Omega squared: the share of the variation that lies between the groups, less what chance gives."""
    summaries = [value.changed(function=name) for name in ("count", "average", "variance")]
    query = Query(Plan(select=summaries, group=[by], where=[Condition(term=value, test="present")]), source.schema)
    sql = query.sql()
    groups = [list(row.values()) for row in source.table(sql).to_pylist()]
    rows = sum(size for _, size, *_ in groups)
    large = [g for g in groups if g[1] >= max(FEWEST_IN_A_GROUP, min(rows / 200, 100)) and g[0] is not None]
    if len(large) < 2:
        raise BadInput("It has too few groups.")
    mean = sum(size * average for _, size, average, _ in groups) / rows
    between = sum(size * (average - mean) ** 2 for _, size, average, _ in groups)
    within = sum((size - 1) * (variance or 0) for _, size, _, variance in groups)
    noise = within / (rows - len(groups))
    # Three standard errors, as among many columns one would else stand out by luck.
    is_clear = between > noise * (len(groups) - 1 + 3 * (2 * len(groups) - 2) ** 0.5)
    share = (between - (len(groups) - 1) * noise) / (between + within + noise) if is_clear else 0

    def shown(group: list[Any]) -> list[Any]:
        if by.part == "bands":
            return [f"{figure(group[0])} to {figure(group[0] + query.band_width(by))}", group[2]]
        return [
            {True: "yes", False: "no"}[group[0]]
            if isinstance(group[0], bool)
            else str(group[0])[: 7 if by.part else None],
            group[2],
        ]

    name = by.column + (f" ({by.table})" if by.table != value.table else "")
    return [name, share, *shown(max(large, key=lambda g: g[2])), *shown(min(large, key=lambda g: g[2]))], query, sql


def _without_echoes(found: list[Strength], schema: Schema) -> list[Strength]:
    """Strongest first. A customer's name, address and town pick out the same groups, so just one of them stays."""

    def is_a_label(strength: Strength) -> bool:
        (by,) = strength[1].keys
        return schema.label(by.table).place == by.place

    kept: dict[tuple[str, ...], Strength] = {}
    for strength in sorted(found, key=lambda each: (not is_a_label(each), -each[0][1])):
        _, _, _, high, _, low = strength[0]
        kept.setdefault((f"{high:.9g}", f"{low:.9g}", strength[0][0] if high == low else ""), strength)
    return sorted(kept.values(), key=lambda each: -each[0][1])


def drivers_of(questions: Questions, study: DriversStudy) -> Reply:
    value = study.value
    source = questions.source_for(Plan(select=[value]))
    found = []
    amount = source.schema.fields[value.place]
    for by in _groupings(source.schema, amount):
        with suppress(BadInput):
            found.append(_strength(source, value, by))
    if not found:
        raise BadInput(f"There is no column to compare {quoted(value.column)} with.")
    found = _without_echoes(found, source.schema)
    rows = [row for row, _, _ in found]
    shown = percent if amount.is_flag else figure
    lines = [
        f"{quoted(name)} explains {percent(share)} of {'it' if place else f'the variation in {quoted(value.column)}'}: "
        f"the average is {shown(high)} for {top}, and {shown(low)} for {bottom}."
        for place, (name, share, top, high, bottom, low) in enumerate(rows[:3])
        if share >= WORTH_TELLING
    ]
    bars = [row[:2] for row in rows[:DRAWN] if row[1] >= WORTH_TELLING / 10]
    title = f"What {value.column} goes with"
    return _reply(
        "\n\n".join(lines) or f"No column alone tells much of {quoted(value.column)}.",
        f"Each of {counted(len(rows), 'column')} alone, by the share of the variation that lies between its groups. "
        "Going together does not show that one causes the other.",
        read=read_by((query for _, query, _ in found), source),
        study=study,
        code=";\n".join(sql for _, _, sql in found[:3]),
        columns=["column", "percent explained", "highest group", "highest average", "lowest group", "lowest average"],
        count=len(rows),
        rows=[[name, round(100 * share, 1), *rest] for name, share, *rest in rows],
        chart=Chart(mark="bar", title=title, x="Column", y="Variation explained", rows=bars, percent=True)
        if bars
        else None,
    )


def movers(questions: Questions, study: MoversStudy) -> Reply:
    """Each group's total in the latest stretch of time, against the one before."""
    value, time, group, falling = study.value, study.time, study.group, study.falling
    source = questions.source_for(Plan(select=[value, time, group]))
    total = value.changed(function="sum" if value.column else "count")
    dated = Query(Plan(select=[total, group], where=[Condition(term=time, test="present")]), source.schema)
    day = f"CAST({dated.value(time)} AS DATE)"
    rows_clause = "\n".join(dated.rows_clause())
    first, last = source.table(f"SELECT min({day}) AS first, max({day}) AS last\n{rows_clause}").to_pylist()[0].values()
    if not first or (last - first).days < 3:
        raise BadInput(f"{quoted(time.column)} covers too short a time to compare two stretches of it.")
    days = max(size for size in WINDOWS if size <= (last - first).days / 3)
    start = last - timedelta(2 * days)
    middle = last - timedelta(days)
    before, lately = (
        f"coalesce({dated.term(total)} FILTER ({day} > DATE '{a}' AND {day} <= DATE '{b}'), 0)"
        for a, b in ((start, middle), (middle, last))
    )
    totals = f"SELECT {dated.value(group)} AS name, {before} AS before, {lately} AS lately\n{rows_clause}\nGROUP BY 1"
    moved = f"WHERE lately {'<' if falling else '>'} before\nORDER BY abs(change) DESC, name"
    sql = f"SELECT *, lately - before AS change FROM (\n{totals}\n)\n{moved}"
    (_, *columns), rows, count = source.rows(sql)
    what = value.column or f"the number of {value.table}"
    way = "fell" if falling else "rose"
    leading = listed(f"{name} ({figure(was)} to {figure(now)})" for name, was, now, _ in rows[:3])
    bars = [[str(row[0]), row[3]] for row in rows[:DRAWN]]
    return _reply(
        f"{quoted(what) if value.column else what.capitalize()} {way} for {count:,} of them"
        + (f", most for {leading}." if rows else "."),
        f"The total for each {group.column} in the {counted(days, 'day')} to {last}, by {time.column}, "
        f"against the {days} before. A season or one large row can explain a change.",
        read=read_by([dated], source),
        study=study,
        code=sql,
        columns=[group.column, *columns],
        count=count,
        rows=rows,
        chart=Chart(mark="bar", title=f"Where {what} {way} most", x=group.column, y="Change", rows=bars)
        if bars
        else None,
    )
