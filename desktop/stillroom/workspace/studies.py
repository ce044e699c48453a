"""Which work with no target a message asks for: a forecast, segments, unusual rows, or a look at a network."""

import re
from typing import TYPE_CHECKING

from stillroom.core.chats import Reply
from stillroom.core.english import NUMBER_WORDS
from stillroom.core.errors import BadInput
from stillroom.core.wording import find_name
from stillroom.project.records import Dataset
from stillroom.workspace import forecasts, networks
from stillroom.workspace.router import POLITE, asked_for

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace

FORECAST = re.compile(POLITE + r"(?:(?:make|give me) a )?(?P<what>forecast .+)", re.IGNORECASE)
NETWORK = re.compile(
    r"\b(?:network|neighbou?r(?:hood|s) of|(?:top|unusual|suspicious|busiest) accounts)\b", re.IGNORECASE
)
FIND, BY = "(?:find|show(?: me)?|list|make|are there)(?: the| any)?", r"(?: (?:by|on|using) (?P<columns>.+?))?\W*"
SEGMENTS = re.compile(
    POLITE
    + (
        rf"(?:{FIND} (?:(?P<count>\w+) )?(?:segments|clusters)|(?:segment|cluster) (?:the|this|my|our) \w+(?: "
        rf"into (?P<into>\w+) \w+)?){BY}"
    ),
    re.IGNORECASE,
)
UNUSUAL = re.compile(
    POLITE + rf"{FIND}(?: (?P<count>\d+))?(?: most)? (?:unusual (?:rows|records)|anomalies){BY}", re.IGNORECASE
)


def study_meant(workspace: "Workspace", dataset: Dataset, text: str) -> Reply | None:
    """It blocks."""
    version = workspace.project.versions[dataset.version]
    try:
        if request := asked_for(FORECAST, text):
            return forecasts.make_forecast(workspace, forecasts.wanted_in(workspace, request, dataset.name)).reply
        if NETWORK.search(text) and networks.is_a_network(version):
            return networks.study_network(workspace, dataset, networks.asked_in(text, version))
        if found := SEGMENTS.fullmatch(text.strip()) or UNUSUAL.fullmatch(text.strip()):
            from stillroom.workspace.patterns import segments_of, unusual_in

            count = found["count"] or found.groupdict().get("into") or ""
            columns = [
                find_name(name.strip(), version.names, "column")
                for name in re.split(",| and ", found["columns"] or "")
                if name.strip()
            ]
            number = min(int(count), 100) if count.isdecimal() else NUMBER_WORDS.get(count.lower(), 0)
            return (segments_of if found.re is SEGMENTS else unusual_in)(workspace, dataset, columns, number)
    except BadInput as error:
        return Reply(status="unanswerable", text=str(error), engine="study")
    return None
