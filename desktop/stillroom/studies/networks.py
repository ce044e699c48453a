"""A table of transfers, as a network. These calls block."""

from datetime import date

import pandas as pd
import pyarrow as pa

from stillroom.analysis import networks
from stillroom.core.chart import Chart
from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.plans import Plan
from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.studies import NetworkStudy
from stillroom.core.wording import counted, find_name, listed, measured, quoted
from stillroom.data.imports import Imports
from stillroom.explore.questions import Questions
from stillroom.questions.source import QueryTables
from stillroom.studies.patterns import outcome_of
from stillroom.tables.records import TEMPORAL
from stillroom.tables.sql import name_sql, text_sql

TOP = 10


def _transfers(source: QueryTables, asked: NetworkStudy) -> tuple[str, pd.DataFrame]:
    version = source.versions[asked.table]
    roles = {role: name_sql(find_name(name, version.names, "column")) for role, name in asked.roles.items() if name}
    if not {"source", "destination", "time"} <= set(roles):
        raise BadInput("A network needs a source, a destination and a time. Choose them in Analysis > Network.")
    clock = version.column(asked.roles["time"])
    scale = 1 if (clock.high or 0) > 1e11 else 1000  # A number is the seconds or milliseconds since 1970.
    time = (
        f"CAST({roles['time']} AS TIMESTAMP)"
        if clock.type in TEMPORAL
        else f"epoch_ms(CAST({roles['time']} * {scale} AS BIGINT))"
    )
    try:
        days = [
            f"CAST({time} AS DATE) {test} {text_sql(date.fromisoformat(day).isoformat())}"
            for test, day in ((">=", asked.since), ("<=", asked.until))
            if day
        ]
    except ValueError as error:
        raise BadInput("Write a day as 2024-12-31.") from error
    ends = [f"CAST({roles[role]} AS VARCHAR) AS {role}" for role in ("source", "destination")]
    parts = [
        *ends,
        f"{time} AS time",
        f"CAST({roles.get('amount', 1)} AS DOUBLE) AS amount",
        f"{roles.get('asset', 1)} AS asset",
    ]
    tests = [f"{roles[role]} IS NOT NULL" for role in ("source", "destination")] + days
    sql = f"SELECT {', '.join(parts)} FROM {name_sql(asked.table)} WHERE {' AND '.join(tests)}"
    if (transfers := source.table(sql).to_pandas()).empty:
        raise BadInput("There is no transfer in that time.")
    return sql, transfers


def study_network(questions: Questions, imports: Imports, asked: NetworkStudy) -> Reply:
    source = questions.source_for(Plan(through=[asked.table]))
    sql, transfers = _transfers(source, asked)
    task = asked.task
    columns = [name for name in asked.roles.values() if name]
    read = Provenance(tables=[TableRead(version=source.versions[asked.table].id, columns=columns)])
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
        text = f"There are {counts}. The density is {whole['density']:.3g}. {text}"
    elif task == "features":
        made = imports.add_result(
            pa.Table.from_pandas(features.reset_index(), preserve_index=False), f"{asked.table} accounts", read
        )
        text = f"The table {quoted(made.name)} has a row for each of {counted(len(features), 'account')}."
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
