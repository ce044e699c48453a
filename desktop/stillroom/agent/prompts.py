"""What the language model is told: a skill's prompt, then data that Stillroom computed."""

import json
import re
from collections.abc import Iterable

from stillroom.core.chats import Outcome, TracedStep
from stillroom.core.runs import STAGE_NAMES, Run, Visit
from stillroom.core.wording import both_ends, quoted, shortened
from stillroom.inference.data_tags import DATA_IS_NOT_ORDERS, as_data
from stillroom.inference.tokens import fitted
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.tables.gist import column_gist
from stillroom.tables.records import NUMERIC, TEMPORAL, Column
from stillroom.tables.sql import name_sql, text_sql

LEAST_OBSERVED, MOST_OBSERVED = 200, 4000
"""In characters."""
ROWS_OBSERVED = 100
MOST_GROUPS = 30
BAD_ADVICE = re.compile(r", or use ANY_VALUE.*")
"""DuckDB's, for a column that is not grouped. A model follows it, and gets one row's value for a total."""


def instructions(*prompts: str, facts: Iterable[str] = (), room: int) -> str:
    """Facts are cut to `room` tokens at whole lines, as half a number would be another number."""
    text = "".join(f"{line}\n" for line in facts)
    kept = fitted(lambda length: text[:length].rpartition("\n")[0], len(text), room)
    data = [DATA_IS_NOT_ORDERS, as_data(kept)] if text else []
    return "\n".join(part.strip() for part in (*prompts, *data) if part)


def table_facts(name: str, version: Version, columns: Iterable[str] | None = None) -> list[str]:
    """Names, types and spellings. There are no statistics: those are for a query to find."""
    shown = version.columns if columns is None else map(version.column, columns)
    return [
        f"Table {name_sql(name)} has {version.rows:,} rows. Its columns:",
        *(_column_fact(c, version) for c in shown),
    ]


def worked_examples(name: str, version: Version) -> list[str]:
    """Questions with their SQL. They are on the table's own columns, as a small model copies any name that it sees."""
    groups = [c for c in version.columns if c.type == "text" and c.common and 1 < (c.distinct or 0) <= MOST_GROUPS]
    numbers = [c for c in version.columns if c.type in NUMERIC and (c.distinct is None or c.distinct > MOST_GROUPS)]
    if not groups or not numbers:
        return []
    table, group, amount, other = (name_sql(each) for each in (name, groups[0].name, numbers[-1].name, numbers[0].name))
    value = text_sql(shortened(groups[0].common[0][0], 30))
    by_group = f"FROM {table} GROUP BY 1 ORDER BY 2"
    lines = [
        f"Compare {amount} by {group}: SELECT {group}, sum({amount}) AS total, avg({amount}) AS mean {by_group} DESC",
        f"Share of {amount} from {value}: SELECT sum(if({group} = {value}, {amount}, 0)) / sum({amount}) FROM {table}",
    ]
    if other != amount:
        lines.append(f"Lowest {amount} per {other}: SELECT {group}, sum({amount}) / sum({other}) AS ratio {by_group}")
    for day in [name_sql(column.name) for column in version.columns if column.type in TEMPORAL][:1]:
        later, earlier = (f"sum(if(year({day}) = {year}, {amount}, 0))" for year in (2020, 2019))
        lines.append(f"What changed {amount} in 2020: SELECT {group}, {later} - {earlier} AS change {by_group} DESC")
    return ["Examples:", *lines]


def _column_fact(column: Column, version: Version) -> str:
    about = ""
    if column.type == "text":
        values = [text_sql(shortened(value, 30)) for value, _ in column.common]
        about = (
            f": {', '.join(values)}"
            if 0 < (column.distinct or 0) <= 6
            else (f", such as {', '.join(values[:2])}" if values else "")
        )
    elif column.type == "duration":
        about = " in seconds"
    elif column.type in TEMPORAL:
        about = f", {column_gist(column, version.rows)}"
    label = f" ({shortened(column.label, 80)})" if column.label else ""
    return " ".join(
        f"{name_sql(column.name)} {'number' if column.type in NUMERIC else column.type}{label}{about}".splitlines()
    )


def ledger_facts(project: Project, run: Run, visits: list[Visit], variables: bool = False) -> list[str]:
    """The goal, then each stage from the latest, so that a cut loses the oldest."""
    lines = [f"The analyst is predicting {quoted(run.framing.target)}."]
    if run.framing.goal:
        lines.append(f"Their goal: {shortened(run.framing.goal, 300)}")
    lines += [f"Stage {STAGE_NAMES[visit.stage]}: {visit.summary}" for visit in reversed(visits)]
    if variables:
        cells = [cell for visit in visits for cell in project.cells.of(visit.id)]
        made = {variable.name: f"{variable.name} ({variable.type})" for cell in cells for variable in cell.variables}
        if made:
            lines.append(f"Python variables in the ledger: {', '.join(made.values())}.")
    return lines + [finding.text for visit in reversed(visits) for finding in (*visit.findings, *visit.remarks)]


def observation(step: TracedStep, room: int) -> str:
    """`room` is in tokens."""
    if step.outcome:
        heading, text = "Result:", _written(step.outcome)
    else:
        heading, text = "That failed." if step.status == "failed" else "That was refused.", step.problem
        text = BAD_ADVICE.sub("", text)
    kept = fitted(lambda length: both_ends(text, max(length, LEAST_OBSERVED)), MOST_OBSERVED, room)
    return f"{heading}\n{as_data(kept)}"


def _rounded(value: float) -> float:
    return float(f"{value:.6g}") if abs(value) < 1e4 else round(value, 2)


def _written(outcome: Outcome) -> str:
    def line(row: list[object]) -> str:
        return json.dumps([_rounded(v) if isinstance(v, float) else v for v in row], ensure_ascii=False)

    lines = [outcome.text.strip()]
    if outcome.columns:
        lines.append(line([*outcome.columns]))
        rows = outcome.rows
        half = ROWS_OBSERVED // 2
        if len(rows) <= ROWS_OBSERVED:
            lines += map(line, rows)
        else:
            lines += [*map(line, rows[:half]), "…", *map(line, rows[-half:])]
        if outcome.count != 1:
            lines.append(f"{outcome.count:,} rows")
    if outcome.chart or outcome.picture:
        lines.append("The analyst sees the chart.")
    return "\n".join(filter(None, lines)) or "It showed nothing."
