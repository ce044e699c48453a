"""Running a plan, and telling its result."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.plans import Plan
from stillroom.core.wording import counted, listed, percent, quoted, shortened
from stillroom.questions.charting import OF_ROWS, chart_of_result, chart_of_rows
from stillroom.questions.compile import Query
from stillroom.questions.periods import MONTHS_IN, add_months, year_period
from stillroom.questions.provenance import read_by, smallest_group_shown
from stillroom.questions.source import QueryTables
from stillroom.questions.wording import all_said, reading_of, said, shown, title_of

ENGINE = "plan"


def answer(plan: Plan, source: QueryTables) -> Reply:
    """Raises BadInput if the plan does not suit the tables."""
    query = Query(plan, source.schema)
    if plan.kind == "statistic":
        from stillroom.questions.testing import statistic

        text, outcome = statistic(plan, source)
        mark = {"correlation": "point", "spearman": "point", "normality": "histogram", "summary": "histogram"}.get(
            plan.method, "box"
        )
        with suppress(BadInput):
            outcome = (
                outcome
                if plan.method in ("chi-square", "regression")
                else outcome.changed(chart=chart_of_rows(plan, source, mark)[0])
            )
    elif plan.mark in OF_ROWS:
        chart, sql = chart_of_rows(plan, source, plan.mark)
        columns = (
            source.rows(sql, 0)[0]
            if plan.mark == "box"
            else list(filter(None, [chart.x, chart.y, chart.color, chart.facet]))
        )
        text = f"{chart.title}."
        outcome = Outcome(code=sql, columns=columns, rows=chart.rows, count=len(chart.rows), chart=chart)
    else:
        columns, rows, count = source.rows(query.sql())
        outcome = Outcome(code=query.sql(), columns=columns, rows=rows, count=count)
        outcome = (
            outcome.changed(chart=chart_of_result(plan, source, rows)) if plan.kind in ("list", "share") else outcome
        )
        text = _told(query, source, outcome)
        outcome = _with_change(plan, outcome) if plan.change and len(query.keys) in (1, 2) else outcome
    notes = [reading_of(plan, query.tables), *_notes(query, source, outcome)]
    read = read_by([query], source, smallest_group_shown(query, outcome, source))
    outcome = outcome.changed(plan=plan, read=read)
    return Reply(status="answered", text=text, reading=" ".join(notes), outcome=outcome, read=read, engine=ENGINE)


def _told(query: Query, source: QueryTables, outcome: Outcome) -> str:
    plan, rows = query.plan, outcome.rows
    if not rows or (all(cell is None for cell in rows[0]) and len(rows) == 1):
        return "No row fits that."
    first = rows[0]
    scope = f" where {all_said(plan.where, plan.joiner)}" if plan.where and len(all_said(plan.where)) < 90 else ""
    if plan.kind in ("any", "none", "claim", "unique", "versus"):
        return f"{'Yes' if first[0] else 'No'}. {_evidence(query, source)}".strip()
    if plan.kind == "gap":
        return f"The difference is {shown(first[0], plan.select[0])}. {_evidence(query, source)}"
    if plan.kind == "share" and not query.keys:
        return f"{percent(first[0] / 100)}: {shown(first[1], plan.select[0])} of {shown(first[2], plan.select[0])}."
    terms, keys = query.shown, len(query.keys)

    def cell(row: list[Any], n: int) -> str:
        return percent(row[n] / 100) if plan.kind == "share" and n == keys else shortened(shown(row[n], terms[n]), 60)

    if query.is_summary and not keys:
        parts = [f"the {title_of(term)} is {cell(first, n)}" for n, term in enumerate(terms)]
        text = (
            f"{'there is' if first[0] == 1 else 'there are'} {counted(first[0], 'row')}"
            if len(terms) == 1 and not terms[0].column
            else listed(parts)
        )
        return f"{text[0].upper()}{text[1:]}{scope}."
    measure = (
        f"share where {all_said(plan.claim, plan.joiner)}"
        if plan.kind == "share"
        else title_of(plan.order or terms[-1 if not keys else min(keys, len(terms) - 1)])
    )
    place = keys if plan.kind == "share" or not plan.order else terms.index(plan.order) if plan.order in terms else 0
    if plan.order and plan.limit and len(terms) <= 5:
        names = [
            ", ".join(cell(row, n) for n in range(keys or len(terms)) if n != place) or cell(row, place)
            for row in rows[:5]
        ]
        best = f"{'highest' if plan.descending else 'lowest'} {measure}"
        if len(rows) == 1 and len(terms) > 1:
            return (
                f"{names[0]} {f'is number {plan.skip + 1} by' if plan.skip else 'has the'} {best}{scope}: "
                f"{cell(first, place)}."
            )
        return (
            f"The {len(rows)} with the {best}{scope}: {listed(names)}{' and more' if len(rows) > 5 else ''}."
            if len(rows) > 1
            else f"The {best}{scope} is {names[0]}."
        )
    numbers = [row for row in rows if keys and len(row) > keys and isinstance(row[keys], int | float)]
    if (
        len(numbers) > 1
        and outcome.count == len(rows)
        and not (plan.order and plan.order != terms[keys] and plan.kind != "share")
    ):
        top, bottom = (pick(numbers, key=lambda row: row[keys]) for pick in (max, min))
        high, low = (f"{', '.join(cell(row, n) for n in range(keys))} ({cell(row, keys)})" for row in (top, bottom))
        return f"Of {counted(outcome.count, 'group')}, {high} has the highest {measure}, and {low} the lowest."
    if len(terms) == 1 and outcome.count <= 6:
        return f"The {title_of(terms[0])}{scope}: {listed(cell(row, 0) for row in rows)}."
    return f"{counted(outcome.count, 'row')}{scope}."


def _evidence(query: Query, source: QueryTables) -> str:
    """The figures behind a yes or a no."""
    plan = query.plan

    def count(**changes: Any) -> int:
        return int(source.value(f"SELECT count(*) FROM ({Query(plan.changed(**changes), source.schema).behind()})"))

    if plan.kind in ("versus", "gap"):
        values = source.rows("\n".join([f"SELECT {', '.join(query.sides())}", *query.rows_clause()]))[1][0]
        names = [*(f"where {said(condition)}" for condition in plan.claim), "in the rest"]
        return (
            f"The {title_of(plan.select[0])} is "
            f"{listed(f'{shown(v, plan.select[0])} {name}' for v, name in zip(values, names, strict=False))}."
        )
    if plan.kind == "claim" and (plan.limit or query.is_summary):
        terms = [condition.term for condition in plan.claim]
        found = source.rows(
            Query(
                plan.changed(kind="list", claim=[], group=plan.group, select=[t for t in terms if t not in plan.group]),
                source.schema,
            ).sql()
        )
        return f"The {listed(f'{name} is {shown(value)}' for name, value in zip(found[0], found[1][0], strict=True))}."
    if plan.kind == "claim":
        return (
            f"It holds in {count(where=plan.where + plan.claim):,} of {counted(count(), 'row')}."
            if plan.joiner == "and"
            else ""
        )
    return (
        f"{counted(fitting := count(where=plan.where + plan.claim), 'row')} {'fits' if fitting == 1 else 'fit'}."
        if plan.kind != "unique" and not plan.having
        else ""
    )


def _with_change(plan: Plan, outcome: Outcome) -> Outcome:
    """From the row before it of the same group."""
    keys = len(plan.group) + bool(plan.panel)
    before: dict[Any, Any] = {}
    rows = []
    for row in outcome.rows:
        old, new = before.get(tuple(row[1:keys])), row[keys]
        change = new - old if isinstance(old, int | float) and isinstance(new, int | float) else None
        rows.append([*row, change, 100 * change / abs(old) if old and change is not None else None])
        before[tuple(row[1:keys])] = new
    return outcome.changed(columns=[*outcome.columns, "change", "change in percent"], rows=rows)


def _notes(query: Query, source: QueryTables, outcome: Outcome) -> Iterator[str]:
    plan, schema = query.plan, source.schema
    for sql, why in (
        (query.left_out(), "as a value that it needs is missing"),
        (query.unmatched(), "with no match in the other table"),
    ):
        if sql and (count := source.value(sql)):
            yield f"Left out: {counted(count, 'row')}, {why}."
    if (
        plan.order
        and plan.limit == outcome.count
        and plan.kind == "list"
        and plan.order in query.shown
        and len(query.shown) > 1
    ):
        place = query.shown.index(plan.order)
        rows = source.rows(query.sql(plan.limit + 1))[1]
        if len(rows) > plan.limit and rows[-1][place] == rows[-2][place]:
            yield f"Others have the same {title_of(plan.order)}; the earliest in the table is shown."
    for each in (schema.fields[place] for place in plan.places):
        if each.is_list and each.place in [term.place for term in query.keys]:
            yield f"{quoted(each.column.name)} holds lists, so a row counts once for each of its items."
        if each.formula:
            yield f"{quoted(each.column.name)} is {each.formula[1:-1]}, as you said."
        yield from (f"{quoted(alias)} can mean {quoted(each.column.name)}, as you said." for alias in each.taught)
    if schema.first_month > 1 and any(term.part in ("year", "quarter") for term in plan.terms):
        yield "Years and quarters are fiscal, and a year is named after the one in which it ends."
    yield from _incomplete(query, source, outcome)


def _incomplete(query: Query, source: QueryTables, outcome: Outcome) -> Iterator[str]:
    ends = [(c.term, date.fromisoformat(c.until)) for c in query.plan.where if c.until and c.test == "="]
    for number, key in enumerate(query.keys):
        if (
            key.part in (*MONTHS_IN, "week")
            and outcome.rows
            and query.plan.kind != "statistic"
            and query.plan.mark not in OF_ROWS
        ):
            last = max(row[number] for row in outcome.rows)
            first = (
                year_period(last, source.schema.first_month).first if key.part == "year" else date.fromisoformat(last)
            )
            ends.append((key, first + timedelta(7) if key.part == "week" else add_months(first, MONTHS_IN[key.part])))
    for term, until in ends:
        column = source.schema.fields[term.place].column
        last_day = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=column.high or 0)).date()
        if last_day < until - timedelta(3):
            yield f"The last period may be incomplete: {quoted(term.column)} ends on {last_day}."
            return
