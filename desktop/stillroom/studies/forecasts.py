"""A forecast of a column of a table, as a reply. These calls block."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from stillroom.analysis.forecasting import forecast
from stillroom.analysis.series import FEWEST_PERIODS, UNITS, regular
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.plans import Condition, Plan
from stillroom.core.studies import MOST_AHEAD, ForecastStudy
from stillroom.core.values import plain
from stillroom.core.wording import counted, figure, listed, percent, quoted
from stillroom.explore.questions import Questions
from stillroom.questions.compile import Query
from stillroom.questions.provenance import read_by, smallest_group_of
from stillroom.questions.source import QueryTables

MOST_DRAWN = 6
FINER = {"year": ("month", 12), "quarter": ("month", 3), "month": ("week", 4), "week": ("day", 7)}


@dataclass
class Made:
    reply: Reply
    method: str
    backtest: dict[str, float]


def _smallest_period(wanted: ForecastStudy, unit: str, source: QueryTables) -> int:
    """The fewest people or things behind one point of the history that is drawn."""
    if unit == "hour":
        return 0
    groups = [wanted.time.changed(part=unit), *filter(None, [wanted.group])]
    plan = Plan(select=[wanted.value.changed(function="sum")], group=groups)
    return smallest_group_of(Query(plan, source.schema), source)


def make_forecast(questions: Questions, wanted: ForecastStudy) -> Made:
    terms = list(filter(None, [wanted.value, wanted.time, wanted.group]))
    source = questions.source_for(Plan(select=terms))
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
