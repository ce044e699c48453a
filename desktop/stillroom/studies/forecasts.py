"""A forecast of a column of a table, as a reply. These calls block."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from stillroom.analysis.forecasting import forecast
from stillroom.analysis.series import FEWEST_PERIODS, UNITS, regular
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Item, Query, Summary, all_of, call, walk
from stillroom.core.studies import MOST_AHEAD, ForecastStudy
from stillroom.core.values import plain
from stillroom.core.wording import counted, listed, percent, quoted
from stillroom.explore.questions import Questions
from stillroom.queries.kinds import is_a_flag, is_a_measure, kind_of
from stillroom.queries.provenance import smallest_group_of
from stillroom.queries.total_rows import notes_on_totals, only_parts
from stillroom.queries.totals import adds_up
from stillroom.studies.subject import Subject

MOST_DRAWN = 6
FINER = {"year": ("month", 12), "quarter": ("month", 3), "month": ("week", 4), "week": ("day", 7)}


@dataclass
class Made:
    reply: Reply
    method: str
    backtest: dict[str, float]


def _history(subject: Subject, wanted: ForecastStudy) -> Query:
    """The time, value and group of each row. A ratio is worked out for each period, as one total over another."""
    time, value = subject.expression(wanted.time), subject.expression(wanted.value)
    catalogue = subject.catalogue
    if kind_of(time, catalogue) != "date" or not 1 <= wanted.ahead <= MOST_AHEAD:
        raise BadInput(f"A forecast needs a column of dates, and looks from 1 to {MOST_AHEAD:,} periods ahead.")
    if kind_of(value, catalogue) != "number" and not is_a_flag(value, catalogue):
        raise BadInput(f"{quoted(subject.title(value))} does not hold numbers.")
    groups = [subject.expression(wanted.group)] if wanted.group else []
    where = all_of(
        *(call("present", each) for each in (call("day", time), *groups)), *only_parts(wanted.table, catalogue)
    )
    if is_a_measure(value, catalogue) and not adds_up(value, catalogue):
        period = time if wanted.unit in ("", "hour") else call(wanted.unit, time)
        period = call("date", period) if wanted.unit == "year" else period
        return Query("show", (Item(value),), wanted.table, (period, *groups), where, unweighted=True)
    return Query("list", tuple(map(Item, (time, *groups, call("*", value, 1)))), wanted.table, where=where)


def _rows_of(subject: Subject, history: Query) -> pd.DataFrame:
    time, *groups, value = subject.runner.table(history).columns
    rows = pd.DataFrame({"time": time.cast("timestamp[us]").to_pandas(), "value": value.cast("double").to_pandas()})
    return rows.assign(group=groups[0].cast("string").to_pandas() if groups else "").dropna()


def _smallest_period(subject: Subject, wanted: ForecastStudy, unit: str) -> int:
    """The fewest people or things behind one point of the history that is drawn."""
    if unit == "hour":
        return 0
    groups = [subject.expression(wanted.group)] if wanted.group else []
    by = (call(unit, subject.expression(wanted.time)), *groups)
    total = Item(Summary("sum", subject.expression(wanted.value)))
    result = subject.runner.run(Query("show", (total,), wanted.table, by, unweighted=True))
    return smallest_group_of(result, subject.runner, subject.versions)


def make_forecast(questions: Questions, wanted: ForecastStudy) -> Made:
    subject = Subject(questions, wanted.table)
    history = _rows_of(subject, _history(subject, wanted.changed(unit="")))
    span = (history["time"].max() - history["time"].min()) / pd.Timedelta(days=1) if len(history) else 0
    if wanted.unit in FINER and span < (FEWEST_PERIODS + 1) * UNITS[wanted.unit].days:
        # So few periods would teach nothing, so the same stretch is forecast in smaller ones.
        unit, times = FINER[wanted.unit]
        wanted = wanted.changed(unit=unit, ahead=min(wanted.ahead * times, MOST_AHEAD))
    amount = subject.expression(wanted.value)
    how = wanted.how or ("sum" if adds_up(amount, subject.catalogue) else "mean")
    query = _history(subject, wanted)
    if query.kind == "show":
        history, how = _rows_of(subject, query), "mean"
    found = regular(history, wanted.unit, how)
    compiled = subject.runner.compiled(query)
    when = subject.title(subject.expression(wanted.time))

    def figure(number: float) -> str:
        return subject.shown(
            number, Summary("sum" if how == "sum" else "avg", amount) if query.kind == "list" else amount
        )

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
    first, what = rows[0], subject.title(amount)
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
        x=when,
        y=what,
        color=subject.title(subject.expression(wanted.group)) if wanted.group else None,
        rows=drawn,
        note="The band is the 80% interval."
        + (f" It shows the {MOST_DRAWN} largest series." if len(made) > MOST_DRAWN else ""),
    )
    read = subject.read(compiled.columns, _smallest_period(subject, wanted, found.unit))
    skip = 0 if wanted.group else 1
    columns = ["group", "time", "forecast", "low", "high"][skip:]
    outcome = Outcome(
        code=compiled.sql,
        columns=columns,
        rows=[row[skip:] for row in rows],
        count=len(rows),
        chart=chart,
        read=read,
        study=wanted,
    )
    reading = f"The next {counted(wanted.ahead, found.unit)}, by {quoted(when)}. Its main methods: {method}."
    reply = Reply(
        status="answered",
        text=text,
        reading=" ".join([reading, *found.notes, *notes_on_totals(walk(query), Query(), subject.catalogue)]),
        outcome=outcome,
        read=read,
        engine="study",
    )
    return Made(reply, method, backtest)
