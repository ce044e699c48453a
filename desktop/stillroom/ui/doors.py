"""The parts of the window that are slow to import. They load on a thread, after the first screen has painted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stillroom.core.doors import Door

if TYPE_CHECKING:
    from stillroom.ui.chart import ChartView


def _charts() -> type[ChartView]:
    from stillroom.ui.chart import ChartView

    return ChartView


CHARTS = Door(_charts)
