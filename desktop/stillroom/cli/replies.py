"""A reply, for a person or as JSON."""

from typing import Any

from stillroom.cli.terminal import print_table, say
from stillroom.core.chats import Outcome, Reply
from stillroom.core.citing import listed_sources
from stillroom.core.formatting import CLOCK_STYLES, written
from stillroom.documents.comparison import in_brief

ROWS_FOR_A_PERSON = 30


def carry_on(printed: str, text: str) -> None:
    say(text.removeprefix(printed) if text.startswith(printed) else f"\n{text}", end="")


def print_reply(reply: Reply, printed: str = "") -> None:
    carry_on(printed, reply.text)
    say()
    if outcome := reply.outcome and in_brief(reply.outcome):
        if outcome.columns:
            print_table(outcome.columns, _with_clocks(outcome, CLOCK_STYLES)[:ROWS_FOR_A_PERSON])
        more = f"{ROWS_FOR_A_PERSON} of {outcome.count:,} rows" if outcome.count > ROWS_FOR_A_PERSON else ""
        say("\n".join(filter(None, [outcome.text.strip(), more, outcome.line or outcome.code])))
    if reply.reading:
        say(reply.reading)
    if reply.noted:
        say(reply.noted)
    for citation in listed_sources(reply):
        say(f"  {citation.place}: “{citation.quote}”")
    if outcome:
        for address, title in outcome.addresses:
            say(f"  {title}: {address}")
    for number, option in enumerate(reply.options, 1):
        say(f"  {number}. {option.text}")
        if option.reading:
            say(f"     {option.reading}")


def _with_clocks(outcome: Outcome, styles: tuple[str, ...]) -> list[list[Any]]:
    """Its rows, with text in place of the seconds in columns of these styles."""
    formats = {place: format for place, format in enumerate(outcome.formats) if format.style in styles}
    if not formats:
        return outcome.rows
    return [
        [written(cell, formats[n]) if n in formats and cell is not None else cell for n, cell in enumerate(row)]
        for row in outcome.rows
    ]


def reply_as_json(reply: Reply) -> dict[str, Any]:
    outcome = reply.outcome or Outcome()
    chart = reply.outcome and reply.outcome.chart
    return (
        reply.model_dump(mode="json", exclude={"outcome"})
        | outcome.model_dump(mode="json", include={"columns", "count", "code", "line", "cell_citations"})
        | {"rows": _with_clocks(outcome, ("time",))}
        | {"chart": chart and chart.model_dump(include={"mark", "x", "y", "color", "facet"}) | chart.sources}
    )
