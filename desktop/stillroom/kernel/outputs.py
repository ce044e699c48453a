"""Jupyter's messages, as Stillroom's outputs."""

from typing import Any

from stillroom.core.chart import CHART_MIME
from stillroom.core.runs import Output

TABLE_MIME = "application/vnd.stillroom.table+json"
MOST_CHARACTERS = 20_000


def output_of(message: dict[str, Any]) -> Output | None:
    kind, content = message["msg_type"], message["content"]
    if kind == "stream":
        return Output(kind="text", text=content["text"][:MOST_CHARACTERS])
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
    return Output(kind="text", text=data.get("text/plain", "")[:MOST_CHARACTERS] + "\n")
