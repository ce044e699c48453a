"""Jupyter's messages, as Stillroom's outputs."""

from typing import Any

from stillroom.core.chart import CHART_MIME
from stillroom.core.runs import Output
from stillroom.core.wording import both_ends

TABLE_MIME = "application/vnd.stillroom.table+json"
MOST_CHARACTERS = 20_000
MOST_OUTPUTS = 100


def output_of(message: dict[str, Any]) -> Output | None:
    kind = message["msg_type"]
    content = message["content"]
    if kind == "stream":
        return Output(kind="text", text=both_ends(content["text"], MOST_CHARACTERS))
    if kind == "error":
        return Output(kind="error", text=f"{content['ename']}: {content['evalue']}"[:MOST_CHARACTERS])
    if kind not in ("display_data", "execute_result"):
        return None
    data = content["data"]
    if CHART_MIME in data:
        return Output(kind="chart", chart=data[CHART_MIME])
    if TABLE_MIME in data:
        return Output(kind="table", **data[TABLE_MIME])
    if "image/png" in data:
        return Output(kind="picture", text=data["image/png"])
    return Output(kind="text", text=both_ends(data.get("text/plain", ""), MOST_CHARACTERS) + "\n")


def gather(outputs: list[Output], output: Output) -> None:
    """Add an output. Running text is joined, and a cell that never stops talking keeps its start and its end."""
    if outputs and outputs[-1].kind == output.kind == "text":
        output = output.changed(text=both_ends(outputs.pop().text + output.text, MOST_CHARACTERS))
    outputs[0 if output.live else MOST_OUTPUTS :] = [output]
