"""Analyses and answers as a notebook that runs in plain Jupyter, with its data beside it."""

import base64
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import v4

from stillroom.core.chart import Chart
from stillroom.core.runs import Output
from stillroom.export.pictures import picture_of

OPENING = "from stillroom.export.notebook import draw_charts\n\ndraw_charts()"


def draw_charts() -> None:
    """Has Jupyter show Stillroom's charts as pictures."""
    from IPython import get_ipython

    get_ipython().display_formatter.formatters["image/png"].for_type(
        Chart, lambda chart: (picture_of(chart)[0], {"width": 700})
    )


def as_markdown(text: str) -> str:
    """Plain text, whatever it holds."""
    return re.sub(r"([\\`*_\[\]#|!~$])", r"\\\1", text).replace("&", "&amp;").replace("<", "&lt;")


class Notebook:
    def __init__(self, title: str) -> None:
        self._cells = [v4.new_markdown_cell(f"# {as_markdown(title)}"), v4.new_code_cell(OPENING)]

    def heading(self, title: str, level: int, *lines: str) -> None:
        self._cells.append(
            v4.new_markdown_cell("\n\n".join([f"{'#' * level} {as_markdown(title)}", *map(as_markdown, lines)]))
        )

    def code(self, code: str, outputs: list[Output]) -> None:
        self._cells.append(
            v4.new_code_cell(code, outputs=[v4.new_output("display_data", _bundle(output)) for output in outputs])
        )

    def write(self, path: Path) -> None:
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        nbformat.write(v4.new_notebook(cells=self._cells, metadata=kernel), str(path))


def _bundle(output: Output) -> dict[str, Any]:
    if output.chart:
        return {"image/png": base64.b64encode(picture_of(output.chart)[0]).decode()}
    return {
        "text/plain": "\n".join("\t".join(map(str, row)) for row in (output.columns, *output.rows[:30]))
        if output.kind == "table"
        else output.text
    }
