"""A table of transfers, as a network. These calls block."""

from datetime import date, timedelta

import pandas as pd
import pyarrow as pa

from stillroom.analysis import networks
from stillroom.core.chart import Chart
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.query import Expression, Item, Name, Query, Value, all_of, call
from stillroom.core.studies import NetworkStudy
from stillroom.core.wording import counted, figure, find_name, listed, measured, quoted
from stillroom.explore.questions import Questions
from stillroom.studies.patterns import outcome_of
from stillroom.studies.subject import Keep, StudyTable, Subject
from stillroom.tables.records import TEMPORAL
from stillroom.tables.sql import name_sql

TOP = 10


def _transfers(subject: Subject, asked: NetworkStudy) -> tuple[str, pd.DataFrame]:
    version = subject.version
    names = {role: find_name(name, version.names, "column") for role, name in asked.roles.items() if name}
    if not {"source", "destination", "time"} <= set(names):
        raise BadInput("A network needs a source, a destination and a time. Choose them in Analysis > Network.")
    try:
        since, until = (date.fromisoformat(day) if day else None for day in (asked.since, asked.until))
    except ValueError as error:
        raise BadInput("Write a day as 2024-12-31.") from error
    values: dict[str, Expression] = {role: Name(name, asked.table) for role, name in names.items()}
    values = {"amount": Value(1), "asset": Value(1)} | values
    for end in ("source", "destination"):
        values[end] = call("formula", f"CAST({name_sql(names[end])} AS VARCHAR)")
    tests = [call("present", values[end]) for end in ("source", "destination")]
    clock = version.column(names["time"])
    if clock.type not in TEMPORAL:
        scale = 1 if (clock.high or 0) > 1e11 else 1000  # A number is the seconds or milliseconds since 1970.
        values["time"] = call("*", values["time"], scale)
    for sign, day in ((">=", since), ("<", until and until + timedelta(1))):
        if day:
            edge = day.isoformat() if clock.type in TEMPORAL else (day - date(1970, 1, 1)) // timedelta(milliseconds=1)
            tests.append(call(sign, values["time"], edge))
    items = tuple(Item(value, role) for role, value in values.items())
    query = Query("list", items, asked.table, where=all_of(*tests))
    if (transfers := subject.runner.table(query).to_pandas()).empty:
        raise BadInput("There is no transfer in that time.")
    times = pd.to_datetime(transfers["time"], unit=None if clock.type in TEMPORAL else "ms")
    return subject.runner.compiled(query).sql, transfers.assign(time=times, amount=transfers["amount"].astype(float))


def study_network(questions: Questions, keep: Keep, asked: NetworkStudy) -> Reply:
    subject = Subject(questions, asked.table)
    sql, transfers = _transfers(subject, asked)
    task = asked.task
    columns = [name for name in asked.roles.values() if name]
    read = Provenance(tables=[TableRead(version=subject.version.id, columns=columns)])
    features = networks.account_features(transfers)
    by = task if task in features else "degree"
    top = features.nlargest(TOP, by).reset_index()
    call = "account_features(transfers)"
    frame = top
    text = f"The highest {by} is that of {top['account'][0]}: {measured(top[by][0])}."
    chart = Chart(
        mark="bar", title=f"Top accounts by {by}", x="account", y=by, rows=top[["account", by]].to_numpy().tolist()
    )
    if task == "overview":
        whole = networks.overview(transfers)
        call = "overview(transfers)"
        frame = pd.DataFrame([whole])
        counts = listed(counted(int(whole[f"{noun}s"]), noun) for noun in ("account", "edge", "transfer", "asset"))
        text = f"There are {counts}. The density is {figure(whole['density'])}. {text}"
    elif task == "features":
        accounts = pa.Table.from_pandas(features.reset_index(), preserve_index=False)
        if kept := keep(StudyTable(f"{asked.table} accounts", accounts, read)):
            text = f"The table {quoted(kept)} has a row for each of {counted(len(features), 'account')}."
    elif task == "anomalies":
        frame = networks.anomalies(features).reset_index()
        call = f"anomalies(networks.{call})"
        text = f"The most unusual account is {frame['account'][0]}: its {frame['why'][0]}."
        chart = chart.changed(
            title="The most unusual accounts", y="score", rows=frame[["account", "score"]][:TOP].to_numpy().tolist()
        )
    elif task == "neighbourhood":
        frame = networks.neighbourhood(transfers, asked.account)
        call = f"neighbourhood(transfers, {asked.account!r})"
        own = features.loc[asked.account]
        text = (
            f"{asked.account} sends to {counted(own['out-degree'], 'account')} and receives from {own['in-degree']:,}."
        )
        note = f"It shows up to {networks.MOST_NEIGHBOURS} of them, by volume."
        chart = Chart(
            mark="network",
            title=f"Around {asked.account}",
            x="source",
            y="destination",
            rows=frame.to_numpy().tolist(),
            note=note,
        )
    reading = [
        listed(f"the {role} is {quoted(name)}" for role, name in asked.roles.items() if name).replace("the", "The", 1)
        + ".",
        f"From {asked.since or 'the start'} to {asked.until or 'the end'}, inclusive."
        if asked.since or asked.until
        else "",
        "Volume adds up amounts of all assets, without their signs."
        if asked.roles.get("amount")
        else "Volume counts transfers.",
    ]
    code = f"from stillroom.analysis import networks\n\ntransfers = duckdb.sql({sql!r}).df()\nnetworks.{call}"
    outcome = outcome_of(frame, code, chart).changed(read=read, study=asked)
    return Reply(
        status="answered",
        text=text,
        reading=" ".join(filter(None, reading)),
        outcome=outcome,
        read=read,
        engine="study",
    )
