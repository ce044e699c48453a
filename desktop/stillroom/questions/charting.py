"""The chart for a plan: the one that was asked for, or the one that suits its result."""

from collections import Counter
from typing import Any

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.plans import Plan, Term
from stillroom.questions.compile import Query, literal
from stillroom.questions.source import QueryTables
from stillroom.questions.wording import all_said, shown, title_of
from stillroom.tables.sql import ROW

MOST_NAMES = 30
MOST_COLOURS = 12
MOST_PANELS = 8
MOST_POINTS = 4000
BINS = 30
MOST_RIVALS, FEW_NUMBERS = 8, 10
OF_ROWS = ("point", "histogram", "box")
"""These draw rows as they are. The others draw a summary's result."""


def chart_of_result(plan: Plan, source: QueryTables, rows: list[list[Any]]) -> Chart | None:
    keys = Query(plan, source.schema).keys
    measures = [t for t in (*plan.select, plan.order) if t and t.function]
    are_numbers = all(source.schema.fields[term.place].column.type == "number" for term in plan.select)
    if are_numbers and not (measures or keys or plan.order) and len(plan.select) <= 2 and len(rows) > MOST_NAMES:
        return chart_of_rows(plan, source, "point" if plan.select[1:] else "histogram")[0]
    if measures and len(keys) == 1 and plan.kind == "list":
        if plan.limit == 1 and not plan.skip:  # The first is shown among its rivals.
            plan = plan.changed(limit=MOST_RIVALS)
            rows = source.rows(Query(plan, source.schema).sql())[1]
        each = source.schema.fields[keys[0].place]
        is_measure = each.is_number and not each.is_year and (each.column.distinct or each.rows) > FEW_NUMBERS
        if is_measure and not (measures[0].column or plan.limit or plan.having or plan.mark == "line"):
            return chart_of_rows(
                plan.changed(select=[keys[0].changed(part="")], group=[], order=None), source, "histogram"
            )[0]
    rows = [row[: len(keys) + 1] for row in rows if None not in row[: len(keys) + 1]]
    if not measures or not 1 <= len(keys) <= 3 or len(rows) < (1 if plan.mark else 2) or isinstance(rows[0][-1], str):
        return None
    is_time = [source.schema.fields[key.place].is_date or source.schema.fields[key.place].is_year for key in keys]
    order = sorted(range(len(plan.group)), key=lambda n: not is_time[n]) + ([len(keys) - 1] if plan.panel else [])
    mark = plan.mark or ("line" if is_time[order[0]] and not plan.order and keys[order[0]].part != "weekday" else "bar")
    measure = f"share where {all_said(plan.claim, plan.joiner)}," if plan.kind == "share" else title_of(measures[0])

    def name(row: list[Any], n: int) -> Any:
        is_axis = mark == "line" and n == order[0] and keys[n].part not in ("weekday", "month of year")
        return row[n] if is_axis else shown(row[n], keys[n])

    scale = 100 if plan.kind == "share" else 1
    drawn = [[name(row, order[0]), row[-1] / scale, *(name(row, n) for n in order[1:])] for row in rows]
    if (
        mark == "bar"
        and not plan.order
        and not is_time[order[0]]
        and not source.schema.fields[keys[order[0]].place].is_number
    ):
        totals: Counter[Any] = Counter()
        for row in drawn:
            totals[row[0]] += row[1]
        drawn.sort(key=lambda row: -totals[row[0]])
    x, *rest = (keys[n] for n in order)
    color, facet = (None, rest[0]) if plan.panel and len(rest) == 1 else (*rest, None, None)[:2]
    channels = {"x": x, "y": measures[0], "color": color, "facet": facet}
    if mark == "heatmap":
        if not color:
            raise BadInput("A heat map needs two columns to group by.")
        drawn = [[row[0], row[2], row[1], *row[3:]] for row in drawn]
        channels = channels | {"y": color, "color": measures[0]}
    made = _chart(
        mark, f"{measure} by {title_of(x)}", channels, drawn, percent=plan.kind == "share", stacked=plan.stacked
    )
    return made.changed(y="share") if plan.kind == "share" and mark != "heatmap" else made


def chart_of_rows(plan: Plan, source: QueryTables, mark: str) -> tuple[Chart, str]:
    """With its SQL. The database does the work, so a million rows take no longer to draw than a hundred."""
    values = [term for term in plan.select if term.column]
    if len(values) != 1 + (mark == "point") or len(plan.group) > 1 or any(term.function for term in values):
        raise BadInput(f"That chart needs {'two columns' if mark == 'point' else 'one column'} of numbers.")
    query = Query(plan, source.schema)
    numbers = list(map(query.number, values))
    keys = [f"CAST({query.value(key)} AS VARCHAR)" for key in query.keys]
    rows = "\n".join(query.rows_clause(*(f"{sql} IS NOT NULL" for sql in (*numbers, *keys))))
    color = next(iter(plan.group), None)
    facet = plan.panel
    x = numbers[0]
    channels: dict[str, Term | None] = {
        "x": values[0],
        "y": Term(table=query.root, function="count"),
        "color": color,
        "facet": facet,
    }
    note, title = "", f"distribution of {title_of(values[0])}"
    if mark == "point":
        channels["y"] = values[1]
        title = " against ".join(map(title_of, reversed(values)))
        sql = (
            f"SELECT {', '.join(numbers + keys)}\n{rows}\nORDER BY hash({query.column((query.root, ROW))}) LIMIT "
            f"{MOST_POINTS}"
        )
        count = source.value(f"SELECT count(*) {rows}")
        note = f"A sample of {MOST_POINTS:,} of {count:,} rows." if count > MOST_POINTS else ""
    elif mark == "histogram":
        low, high, is_whole = source.rows(f"SELECT min({x}), max({x}), bool_and({x} = round({x})) {rows}")[1][0]
        width = ((high or 0) - (low or 0)) / BINS or 1
        width, start = (int(width) + 1, (low or 0) - 0.5) if is_whole else (width * 1.000001, low or 0)
        width, start = (plan.threshold, 0) if plan.threshold and plan.kind == "list" else (width, start)
        middle = f"{literal(start)} + (floor(({x} - {literal(start)}) / {literal(width)}) + 0.5) * {literal(width)}"
        sql = (
            f"SELECT {', '.join([f'{middle} AS middle', 'count(*) AS rows', *keys])}\n{rows}\nGROUP BY ALL ORDER BY ALL"
        )
    else:
        channels |= {"x": color, "y": values[0], "color": None}
        names = keys if color else ["''", *keys]
        marks = f"quantile_cont({x}, [0.05, 0.25, 0.5, 0.75, 0.95])"
        parts = [f'{marks}[{n}] AS "{name}"' for n, name in enumerate(("5%", "25%", "median", "75%", "95%"), 1)]
        sql = (
            f"SELECT {', '.join([f'{names[0]} AS name', *parts, *names[1:]])}\n{rows}\nGROUP BY ALL ORDER BY "
            "median DESC"
        )
        note = "The whiskers reach the 5th and 95th percentile."
    return _chart(mark, title, channels, source.rows(sql)[1], note=note), sql


def _chart(
    mark: Any, title: str, channels: dict[str, Term | None], rows: list[list[Any]], note: str = "", **more: Any
) -> Chart:
    """Past a number of names, colours or panels nothing can be read, so the first are kept and a note says so."""
    limits = {
        "x": (0, MOST_NAMES if mark in ("bar", "box", "heatmap") else 0),
        "y": (1, MOST_NAMES * (mark == "heatmap")),
    }
    limits |= {
        "color": (-2 if channels["facet"] else -1, MOST_COLOURS * (mark != "heatmap")),
        "facet": (-1, MOST_PANELS),
    }
    for channel, (place, most) in limits.items():
        counts = Counter(row[place] for row in rows) if most and (term := channels[channel]) else Counter()
        if len(counts) > most and term:
            kept = set(list(counts)[:most] if place >= 0 else dict(counts.most_common(most)))
            rows = [row for row in rows if row[place] in kept]
            note = f"{note} It shows {most} of {len(counts):,} values of {title_of(term)}."
    names = {channel: title_of(term) if term else None for channel, term in channels.items()}
    sources = {channel: (term.column or None) if term else None for channel, term in channels.items()}
    return Chart(
        mark=mark,
        title=title[0].upper() + title[1:],
        rows=rows,
        sources=sources,
        note=note.strip(),
        **names | {"x": names["x"] or ""},
        **more,
    )
