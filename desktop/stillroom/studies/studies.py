"""Running a study from its record. These calls block."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from stillroom.core.chats import Reply
from stillroom.core.doors import Door
from stillroom.core.recipes import Recipe
from stillroom.core.studies import (
    AnyStudy,
    DriversStudy,
    ForecastStudy,
    MoversStudy,
    NetworkStudy,
    PatternsStudy,
    StatisticsStudy,
)
from stillroom.explore.questions import Questions
from stillroom.studies.drivers import drivers_of
from stillroom.studies.movers import movers
from stillroom.studies.subject import Keep, StudyTable

if TYPE_CHECKING:
    from stillroom.data.imports import Imports
    from stillroom.studies.forecasts import Made


class Studies:
    """Forecasts, networks and patterns each need other large libraries, so each is imported when it is asked for."""

    def __init__(self, questions: Questions, imports: Door[Imports]) -> None:
        self._questions = questions
        self._imports = imports

    def run(self, study: AnyStudy) -> Reply:
        """A table that it makes is added to the project, and refreshes."""

        def keep(table: StudyTable) -> str:
            recipe = Recipe(study=study, is_of_each_row=True)
            return self._imports().add_result(table.rows, table.name, table.read, recipe).name

        return self._questions.with_warning(_reply(study, self._questions, keep))

    def again(self, study: AnyStudy, questions: Questions) -> Reply:
        """On the rows that these questions see. Nothing is stored."""
        return _reply(study, questions, lambda _: "")

    def table_of(self, study: AnyStudy, questions: Questions) -> StudyTable:
        """For a study that makes a table. Nothing is stored."""
        made = []

        def keep(table: StudyTable) -> str:
            made.append(table)
            return ""

        _reply(study, questions, keep)
        return made[0]

    def forecast(self, study: ForecastStudy) -> Made:
        made = _forecast(study, self._questions)
        return replace(made, reply=self._questions.with_warning(made.reply))


def _reply(study: AnyStudy, questions: Questions, keep: Keep) -> Reply:
    if isinstance(study, ForecastStudy):
        return _forecast(study, questions).reply
    if isinstance(study, StatisticsStudy):
        from stillroom.studies.statistics import Statistics

        return Statistics(questions).reply(study)
    return questions.saying_not_weighted(_of_the_rows(study, questions, keep))


def _of_the_rows(
    study: DriversStudy | MoversStudy | NetworkStudy | PatternsStudy, questions: Questions, keep: Keep
) -> Reply:
    if isinstance(study, DriversStudy):
        return drivers_of(questions, study)
    if isinstance(study, MoversStudy):
        return movers(questions, study)
    if isinstance(study, NetworkStudy):
        from stillroom.studies.networks import study_network

        return study_network(questions, keep, study)
    from stillroom.studies.patterns import segments_of, unusual_in

    if study.kind == "segments":
        return segments_of(questions, keep, study)
    return unusual_in(questions, study)


def _forecast(study: ForecastStudy, questions: Questions) -> Made:
    from stillroom.studies.forecasts import make_forecast

    made = make_forecast(questions, study)
    return replace(made, reply=questions.saying_not_weighted(made.reply))
