"""A page as one HTML file, which needs nothing else and runs no script."""

import base64
from pathlib import Path

import jinja2

from stillroom.charts.layout import natural_height
from stillroom.core.apa import runs_of
from stillroom.core.chart import Chart
from stillroom.core.grids import row_kind
from stillroom.core.pages import Grid, Page, lines_of
from stillroom.core.paths import bundled
from stillroom.export.contents import INK, contents_of, opening_of, tile_width
from stillroom.export.pictures import png_of
from stillroom.export.tables import Table

WIDTH = 1120
GAP = 16
PADDING = 18


def _picture(chart: Chart, units: int) -> str:
    picture = png_of(chart, tile_width(units, WIDTH, GAP) - 2 * PADDING, natural_height(chart))
    return base64.b64encode(picture).decode()


def write(page: Page, path: Path) -> None:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.tests["chart"] = lambda content: isinstance(content, Chart)
    environment.tests["grid"] = lambda content: isinstance(content, Grid)
    environment.globals.update(
        contents_of=contents_of,
        lines_of=lines_of,
        opening_of=opening_of,
        picture=_picture,
        row_kind=row_kind,
        runs_of=runs_of,
        Table=Table,
    )
    template = environment.from_string(bundled("resources", "report.html").read_text("utf-8"))
    with path.open("w", encoding="utf-8") as file:
        file.writelines(template.generate(page=page, colours=INK, width=WIDTH, gap=GAP, padding=PADDING))
