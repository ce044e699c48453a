"""The agent's tools. Their docstrings are what the language model reads."""

import re
from collections.abc import Callable
from typing import Literal

from stillroom.agent.checks import Select, check_python, check_select, showing_its_result
from stillroom.agent.gateway import Tool
from stillroom.agent.quoting import with_names_quoted
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.policy import require
from stillroom.core.provenance import Provenance
from stillroom.core.runs import Visit
from stillroom.core.settings import Settings
from stillroom.core.wording import find_name
from stillroom.stages.bench import Bench, outcome_of
from stillroom.tables.expressions import check_expression
from stillroom.tables.steps import AnyStep, Compute, Filter

MOST_BARS = 40
AddStep = Callable[[str, AnyStep], Outcome]


def _select(sql: str, bench: Bench) -> Select:
    versions = bench.versions()
    names = [*versions, *(name for version in versions.values() for name in version.names)]
    return check_select(with_names_quoted(sql, names), list(versions))


def _check_sql(sql: str, *, bench: Bench) -> None:
    _select(sql, bench)


async def query(sql: str, *, bench: Bench) -> Outcome:
    """Run one DuckDB SELECT on the tables."""
    select = _select(sql, bench)
    return (await bench.query(select.sql, select.tables)).changed(conditions=select.conditions)


async def draw_chart(sql: str, mark: Literal["bar", "line", "point"], *, bench: Bench) -> Outcome:
    """Chart a SELECT of two columns: the labels or x values, then the numbers."""
    outcome = await query(sql, bench=bench)
    rows = [row for row in outcome.rows if None not in row]
    places = (0, 1) if mark == "point" else (1,)
    if len(outcome.columns) != 2 or not rows or not all(isinstance(rows[0][p], int | float) for p in places):
        raise BadInput("Select exactly two columns, with numbers in the second, and for points in both.")
    if outcome.count > (MOST_BARS if mark == "bar" else len(outcome.rows)):
        raise BadInput(f"{outcome.count:,} rows are too many to chart. Group them, or add a LIMIT.")
    x, y = outcome.columns
    rows = sorted(rows) if mark == "line" else rows
    return outcome.changed(chart=Chart(mark=mark, title=f"{y} by {x}", x=x, y=y, rows=rows))


def _check_code(code: str, *, bench: Bench, ledger: list[Visit]) -> None:
    require("python")
    check_python(code, bench.variables(ledger))


async def run_python(code: str, *, bench: Bench, ledger: list[Visit]) -> Outcome:
    """Run pandas code, and show its last line. tables["name"] is a DataFrame, and the ledger's variables are there."""
    # Loading the stages takes time, so it is done only for code that names one of their variables.
    needed = (bench.variables(ledger) - {"tables"}) & set(re.findall(r"\w+", code))
    code = showing_its_result(code)
    outcome = outcome_of(code, await bench.run(code, ledger if needed else [], fresh=True))
    read = [version.id for name, version in bench.versions().items() if name in code]
    return outcome.changed(read=Provenance.of_whole(read))


def _check_formula(table: str, formula: str = "", condition: str = "", *, bench: Bench) -> None:
    versions = bench.versions()
    check_expression(formula or condition, versions[find_name(table, list(versions), "table")].names)


def add_column(table: str, name: str, formula: str, *, add_step: AddStep) -> Outcome:
    """Only when asked to change a table: add a column from a SQL expression."""
    return add_step(table, Compute(name=name, formula=formula))


def keep_rows(table: str, condition: str, *, add_step: AddStep) -> Outcome:
    """Only when asked to change a table: keep the rows where a SQL condition holds."""
    return add_step(table, Filter(condition=condition))


def ask_documents(question: str, *, read: Callable[[str], Reply]) -> Outcome:
    """Find what the documents say. Ask one plain question."""
    reply = read(question)
    return Outcome(text=reply.text, citations=reply.citations)


def network(
    table: str,
    task: Literal["overview", "volume", "degree", "in-degree", "out-degree", "anomalies", "neighbourhood"],
    account: str = "",
    since: str = "",
    until: str = "",
    *,
    study: Callable[..., Outcome],
) -> Outcome:
    """Study a table of transfers between accounts. A measure gives the top accounts. Days are like 2024-01-31."""
    return study(table, task, account, since, until)


async def search_web(query: str, *, settings: Settings) -> Outcome:
    """Search the web, for what neither the tables nor the documents hold."""
    from stillroom.inference.web import search_the_web  # It loads httpx.

    return await search_the_web(query, settings)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(query, check=_check_sql),
        Tool(draw_chart, check=_check_sql),
        Tool(run_python, "runs code", _check_code),
        Tool(ask_documents),
        Tool(network),
        Tool(search_web, "leaves"),
        Tool(add_column, "changes data", _check_formula),
        Tool(keep_rows, "changes data", _check_formula),
    )
}
