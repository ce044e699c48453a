"""A forecast of a column of a table, as a reply. These calls block."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.english import NUMBER_WORDS, telling_words
from stillroom.core.errors import BadInput
from stillroom.core.plans import Condition, Plan, Term
from stillroom.core.studies import USUAL_AHEAD, ForecastStudy
from stillroom.core.values import plain
from stillroom.core.wording import counted, figure, find_name, listed, percent, quoted
from stillroom.questions.compile import Query
from stillroom.questions.naming import Naming
from stillroom.questions.provenance import read_by, smallest_group_of
from stillroom.questions.source import Source
from stillroom.questions.survey import Field, Schema

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace

UNIT_NAMES = ("hour", "day", "week", "month", "quarter", "year")
MOST_AHEAD = 1000
MOST_DRAWN = 6
AHEAD = re.compile(rf"(?:next|coming|for) (?:(?P<count>\w+) )?(?P<unit>{'|'.join(UNIT_NAMES)})s?\b", re.IGNORECASE)
BY = re.compile(r"\b(?:by|per|each|every) (\S.*)", re.IGNORECASE)
FINER = {"year": ("month", 12), "quarter": ("month", 3), "month": ("week", 4), "week": ("day", 7)}


@dataclass
class Made:
    reply: Reply
    method: str
    backtest: dict[str, float]


def wanted_in(workspace: "Workspace", text: str, table: str) -> ForecastStudy:
    """Raises BadInput where the request says too little, or more than a forecast can take."""
    schema = workspace.questions.source().schema
    ahead = AHEAD.search(text)
    rest = AHEAD.sub(" ", text) + "."
    naming = Naming(rest, schema, table)
    if not (value := naming.amount() if telling_words(rest) else _usual_amount(schema, table)):
        raise BadInput("Say which column of numbers to forecast, or choose Analysis > Forecast.")
    if not (time := naming.time(value.table)):
        raise BadInput(f"{quoted(value.table)} has no column of dates.")
    if naming.conditions:
        raise BadInput(
            f"A forecast takes no condition such as {quoted(naming.conditions[0])}. Keep those rows first, or "
            "forecast by that column."
        )
    each = BY.search(rest)
    group = Naming(each[1], schema, table).group(schema.above(value.table)) if each else None
    count = (ahead and ahead["count"]) or "1"
    return ForecastStudy(
        time=time.term,
        value=value.term,
        group=group.term if group else None,
        ahead=(int(count) if count.isdecimal() else NUMBER_WORDS.get(count.lower(), 1)) if ahead else USUAL_AHEAD,
        unit=ahead["unit"].lower() if ahead else "",
        how="mean" if re.search(r"\b(?:average|mean)\b", text, re.IGNORECASE) else "sum",
    )


def _usual_amount(schema: Schema, table: str) -> Field | None:
    """The analyst's one measure, or the table's one amount."""
    measures = [each for each in schema.fields.values() if each.formula]
    amounts = measures or [f for f in schema.columns(table) if f.is_number and not (f.is_identifier or f.is_flag)]
    return amounts[0] if len(amounts) == 1 else None


def column_term(workspace: "Workspace", table: str, name: str) -> Term:
    names = [each.column.name for each in workspace.questions.source().schema.columns(table)]
    return Term(table=table, column=find_name(name, names, "column"))


def _smallest_period(wanted: ForecastStudy, unit: str, source: Source) -> int:
    """The fewest people or things behind one point of the history that is drawn."""
    if unit == "hour":
        return 0
    groups = [wanted.time.changed(part=unit), *filter(None, [wanted.group])]
    plan = Plan(select=[wanted.value.changed(function="sum")], group=groups)
    return smallest_group_of(Query(plan, source.schema), source)


def make_forecast(workspace: "Workspace", wanted: ForecastStudy) -> Made:
    import pandas as pd

    from stillroom.analysis.forecasting import forecast
    from stillroom.analysis.series import FEWEST_PERIODS, UNITS, regular

    terms = list(filter(None, [wanted.value, wanted.time, wanted.group]))
    source = workspace.questions.source_for(Plan(select=terms))
    if not source.schema.fields[wanted.time.place].is_date or not 1 <= wanted.ahead <= MOST_AHEAD:
        raise BadInput(f"A forecast needs a column of dates, and looks from 1 to {MOST_AHEAD:,} periods ahead.")
    plan = Plan(select=terms, where=[Condition(term=term, test="present") for term in terms])
    query = Query(plan, source.schema)
    group = f"CAST({query.value(wanted.group)} AS VARCHAR)" if wanted.group else "''"
    parts = (
        f"CAST({query.value(wanted.time)} AS TIMESTAMP) AS time, CAST({query.number(wanted.value)} AS DOUBLE) AS "
        f'value, {group} AS "group"'
    )
    sql = "\n".join([f"SELECT {parts}", *query.rows_clause()])
    history = source.table(sql).to_pandas()
    span = (history["time"].max() - history["time"].min()) / pd.Timedelta(days=1) if len(history) else 0
    if wanted.unit in FINER and span < (FEWEST_PERIODS + 1) * UNITS[wanted.unit].days:
        # So few periods would teach nothing, so the same stretch is forecast in smaller ones.
        unit, times = FINER[wanted.unit]
        wanted = wanted.changed(unit=unit, ahead=min(wanted.ahead * times, MOST_AHEAD))
    found = regular(history, wanted.unit, wanted.how)

    def label(period: pd.Period) -> str:
        return str(plain(period.start_time.to_pydatetime() if found.unit == "hour" else period.start_time.date()))

    rows: list[list[Any]] = []
    drawn: list[list[Any]] = []
    made = {}
    for name, past in sorted(found.series.items(), key=lambda pair: -abs(pair[1].iloc[-wanted.ahead :].sum())):
        each = made[name] = forecast(past.to_numpy(), UNITS[found.unit].seasons, wanted.ahead)
        ahead = [
            [label(past.index[-1] + n), *map(float, values)]
            for n, values in enumerate(zip(each.values, each.low, each.high, strict=True), 1)
        ]
        rows += [[name, *row] for row in ahead]
        recent = [
            [label(period), value, value, value] for period, value in past.iloc[-max(4 * wanted.ahead, 30) :].items()
        ]
        if len(made) <= MOST_DRAWN:
            drawn += [row + ([name] if wanted.group else []) for row in recent + ahead]
    weights = pd.DataFrame([each.weights for each in made.values()]).fillna(0).mean().nlargest(3)
    method = listed(f"{name} ({percent(weight)})" for name, weight in weights.items())
    backtest = {key: sum(getattr(each, key) for each in made.values()) / len(made) for key in ("error", "naive_error")}
    first, what = rows[0], wanted.value.column
    is_a_total = any("total for each" in note for note in found.notes) and wanted.ahead > 1 and not wanted.group
    total = figure(sum(row[2] for row in rows))
    whole = f"The next {counted(wanted.ahead, found.unit)} should come to about {total}. " if is_a_total else ""
    text = (
        f"{whole}For the {found.unit} from {first[1]}, {quoted(what)}{f' for {first[0]}' if wanted.group else ''} "
        "should be about "
        f"{figure(first[2])}, and 8 times in 10 from {figure(first[3])} to {figure(first[4])}. Tried "
        "on the past, the forecast "
        f"was off by {figure(backtest['error'])} on average, and repeating the last season by "
        f"{figure(backtest['naive_error'])}."
    )
    chart = Chart(
        mark="band",
        title=f"Forecast of {what}",
        x=wanted.time.column,
        y=what,
        color=wanted.group.column if wanted.group else None,
        rows=drawn,
        note="The band is the 80% interval."
        + (f" It shows the {MOST_DRAWN} largest series." if len(made) > MOST_DRAWN else ""),
    )
    read = read_by([query], source, _smallest_period(wanted, found.unit, source))
    skip = 0 if wanted.group else 1
    columns = ["group", "time", "forecast", "low", "high"][skip:]
    outcome = Outcome(
        code=sql,
        columns=columns,
        rows=[row[skip:] for row in rows],
        count=len(rows),
        chart=chart,
        read=read,
        study=wanted,
    )
    reading = (
        f"The next {counted(wanted.ahead, found.unit)}, by {quoted(wanted.time.column)}. Its main methods: {method}."
    )
    reply = Reply(
        status="answered",
        text=text,
        reading=" ".join([reading, *found.notes]),
        outcome=outcome,
        read=read,
        engine="study",
    )
    return Made(reply, method, backtest)
