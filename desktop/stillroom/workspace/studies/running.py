"""Running a study from its record. It blocks."""

from typing import TYPE_CHECKING

from stillroom.core.chats import Reply
from stillroom.core.studies import AnyStudy, DriversStudy, ForecastStudy, MoversStudy, NetworkStudy
from stillroom.workspace.studies.drivers import drivers_of, movers
from stillroom.workspace.studies.forecasts import make_forecast
from stillroom.workspace.studies.networks import study_network

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace


def run_study(workspace: "Workspace", study: AnyStudy) -> Reply:
    if isinstance(study, ForecastStudy):
        return make_forecast(workspace, study).reply
    if isinstance(study, DriversStudy):
        return drivers_of(workspace, study)
    if isinstance(study, MoversStudy):
        return movers(workspace, study)
    if isinstance(study, NetworkStudy):
        return study_network(workspace, study)
    from stillroom.workspace.studies.patterns import segments_of, unusual_in

    return segments_of(workspace, study) if study.kind == "segments" else unusual_in(workspace, study)
