"""Running a study from its record. These calls block."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stillroom.core.chats import Reply
from stillroom.core.doors import Door
from stillroom.core.studies import AnyStudy, DriversStudy, ForecastStudy, MoversStudy, NetworkStudy
from stillroom.explore.questions import Questions
from stillroom.studies.drivers import drivers_of
from stillroom.studies.movers import movers

if TYPE_CHECKING:
    from stillroom.data.imports import Imports
    from stillroom.studies.forecasts import Made


class Studies:
    """Forecasts, networks and patterns each need other large libraries, so each is imported when it is asked for."""

    def __init__(self, questions: Questions, imports: Door[Imports]) -> None:
        self._questions = questions
        self._imports = imports

    def run(self, study: AnyStudy) -> Reply:
        if isinstance(study, ForecastStudy):
            return self.forecast(study).reply
        if isinstance(study, DriversStudy):
            return drivers_of(self._questions, study)
        if isinstance(study, MoversStudy):
            return movers(self._questions, study)
        if isinstance(study, NetworkStudy):
            from stillroom.studies.networks import study_network

            return study_network(self._questions, self._imports(), study)
        from stillroom.studies.patterns import segments_of, unusual_in

        if study.kind == "segments":
            return segments_of(self._questions, self._imports(), study)
        return unusual_in(self._questions, study)

    def forecast(self, study: ForecastStudy) -> Made:
        from stillroom.studies.forecasts import make_forecast

        return make_forecast(self._questions, study)
