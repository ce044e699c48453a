"""Which work with no target a message asks for: a forecast, drivers, movers, segments, unusual rows or a network."""

import re
from typing import TYPE_CHECKING, Any

from stillroom.core.chats import Reply
from stillroom.core.english import NUMBER_WORDS
from stillroom.core.errors import BadInput
from stillroom.core.studies import DriversStudy, MoversStudy, PatternsStudy
from stillroom.core.wording import find_name
from stillroom.project.records import Dataset
from stillroom.questions.measures import proposed_measure
from stillroom.questions.naming import Naming
from stillroom.workspace.chat.router import POLITE, asked_for, forecast_asked
from stillroom.workspace.studies import forecasts, networks
from stillroom.workspace.studies.drivers import drivers_of, movers
from stillroom.workspace.studies.running import run_study

if TYPE_CHECKING:
    from stillroom.workspace.workspace import Workspace

NETWORK = re.compile(
    r"\b(?:network|neighbou?r(?:hood|s) of|(?:top|unusual|suspicious|busiest) accounts)\b", re.IGNORECASE
)
FIND = "(?:find|show(?: me)?|list|make|are there)(?: the| any)?"
BY = r"(?: (?:by|on|using) (?P<columns>.+?))?\W*"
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
DRIVERS = re.compile(
    POLITE + r"(?:(?:what|which)(?: \w+)?(?: most)? (?:drives?|affects?|influences?|explains?|is driving)|"
    r"(?:what are |find |show )?(?:the )?(?:main |key )?drivers of) (?P<what>.+)",
    re.IGNORECASE,
)
MOVERS = re.compile(
    r"(?:which|what) (?P<who>.+?) (?:are|is) (?:(?P<down>slipping|declining|falling|dropping|shrinking)|growing|rising)"
    r"(?: the)?(?: most)?(?: (?:in|on|by) (?P<what>.+?))?\W*",
    re.IGNORECASE,
)


def _forecast(workspace: "Workspace", dataset: Dataset, text: str) -> Reply | None:
    if proposed_measure(Naming(text, workspace.questions.source().schema, dataset.name).graph):
        return None  # Its formula has to be confirmed first.
    return forecasts.make_forecast(workspace, forecasts.wanted_in(workspace, text, dataset.name)).reply


def _drivers(workspace: "Workspace", dataset: Dataset, text: str) -> Reply | None:
    naming = Naming(text, workspace.questions.source().schema, dataset.name)
    value = naming.amount()
    return drivers_of(workspace, DriversStudy(value=value.term)) if value and not naming.conditions else None


def _movers(workspace: "Workspace", dataset: Dataset, asked: re.Match[str]) -> Reply | None:
    """With no amount named, it is the analyst's own measure, or else the number of rows."""
    schema = workspace.questions.source().schema
    who, what = (Naming(words, schema, dataset.name) for words in (asked["who"], asked["what"] or "."))
    fields = list(schema.fields.values())
    usual = [*(f for f in fields if f.formula), *(f for f in fields if not f.column.name)]
    usual.sort(key=lambda each: (not each.formula, not any(f.is_date for f in schema.columns(each.table)), -each.rows))
    for value in filter(None, [what.amount()] if asked["what"] else usual):
        time = what.time(value.table)
        group = who.group(schema.above(value.table))
        if time and group and not who.conditions + what.conditions:
            study = MoversStudy(value=value.term, time=time.term, group=group.term, falling=bool(asked["down"]))
            return movers(workspace, study)
    return None


def _network(workspace: "Workspace", likeliest: Dataset, text: str) -> Reply | None:
    for dataset in (likeliest, *workspace.project.datasets.all()):
        if networks.is_a_network(version := workspace.project.versions[dataset.version]):
            return networks.study_network(workspace, networks.asked_in(text, dataset.name, version))
    return None


def study_meant(workspace: "Workspace", dataset: Dataset, text: str) -> Reply | None:
    """It blocks."""
    version = workspace.project.versions[dataset.version]
    try:
        if request := forecast_asked(text):
            return _forecast(workspace, dataset, request)
        if request := asked_for(DRIVERS, text):
            return _drivers(workspace, dataset, request)
        if asked := MOVERS.fullmatch(text.strip()):
            return _movers(workspace, dataset, asked)
        if NETWORK.search(text) and (reply := _network(workspace, dataset, text)):
            return reply
        if found := SEGMENTS.fullmatch(text.strip()) or UNUSUAL.fullmatch(text.strip()):
            count = found["count"] or found.groupdict().get("into") or ""
            columns = [
                find_name(name.strip(), version.names, "column")
                for name in re.split(",| and ", found["columns"] or "")
                if name.strip()
            ]
            number = min(int(count), 100) if count.isdecimal() else NUMBER_WORDS.get(count.lower(), 0)
            kind: Any = "segments" if found.re is SEGMENTS else "unusual rows"
            return run_study(workspace, PatternsStudy(kind=kind, table=dataset.name, columns=columns, count=number))
    except BadInput as error:
        return Reply(status="unanswerable", text=str(error), engine="study")
    return None
