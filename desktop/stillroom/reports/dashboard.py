"""A first one-page review of a table, made from its catalogue."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.tiles import Report, Tile
from stillroom.core.views import PivotView, ViewValue
from stillroom.reports.arranging import tile_of_view


def dashboard_of(table: str, catalogue: Catalogue) -> tuple[Report, list[Tile]]:
    return Report(), [tile_of_view(PivotView(table=table, values=[ViewValue(line="count()")], look="figure"))]
