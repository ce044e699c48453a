"""Where a chat message goes. It costs no call to a language model."""

import re
from typing import Literal

Mode = Literal["ask", "auto"]

POLITE = (
    r"(?:(?:please|now|ok|okay|let'?s|let us|can you|could you|would you|help me|try to|"
    r"i(?: want| need|'d like| would like)(?: you)? to),? )*"
)
REQUEST = re.compile(
    POLITE + r"(?:predict|classify|(?:build|train|fit|make|create)(?: me)? an? (?:[\w-]+ ){0,3}(?:model|classifier))\b",
    re.IGNORECASE,
)
OVERVIEW = re.compile(
    POLITE + r"(?:what(?: is|'s) in|describe|summari[sz]e) (?:this|the|my) (?:table|data|dataset|file)[.?!]?",
    re.IGNORECASE,
)


def wants_a_model(text: str, mode: Mode) -> bool:
    """In Ask mode, only a message that asks for a prediction model in so many words."""
    return mode == "auto" or (bool(REQUEST.match(text.strip().replace("’", "'"))) and forecast_asked(text) is None)


def wants_an_overview(text: str) -> bool:
    return bool(OVERVIEW.fullmatch(text.strip().replace("’", "'")))


SUMMARY = re.compile(
    POLITE
    + (
        r"(?:summari[sz]e|sum up|(?:give me|write|make) an? (?:\w+ )?summary of|what are the (?:key|main) points "
        r"(?:of|in))\b(?P<what>.*)"
    ),
    re.IGNORECASE,
)
WEB = re.compile(
    POLITE + r"(?:search|look(?: up)?)(?: on)? (?:the web|the internet|online)(?: for)?:? (?P<what>.+)", re.IGNORECASE
)
FISCAL = re.compile(
    r"(?:our |the )?(?:fiscal|financial) year (?:starts|begins) (?:in|on) (?:1 )?(?P<what>[a-z]+)\W*", re.IGNORECASE
)
ON_DOCUMENTS = re.compile(
    r"\b(?:according to|(?:document|report|policy|contract|manual|paper|handbook|pdf)s? (?:say|state|mention)s?)\b",
    re.IGNORECASE,
)


COMING = r"(?:the )?(?:next|coming) (?:\w+ )?(?:hour|day|week|month|quarter|year)s?"
HOW_WILL = "(?:what|how) (?:does|do|will|would|might)"
FORECASTS = [
    re.compile(POLITE + form + r"\W*", re.IGNORECASE)
    for form in (
        r"(?:(?:make|give me) a )?forecast (?P<what>.+?)",
        rf"(?:predict|project|estimate) (?P<what>.+? (?:for|over) {COMING}.*?)",
        rf"{HOW_WILL} (?P<what>(?:.+ )?{COMING}) look(?: like)?(?P<rest> (?:for|in) .+?)?",
        rf"{HOW_WILL} (?P<what>.+?) look(?: like)?(?P<rest>(?: \w+)? {COMING})",
        rf"(?:what|how much) will (?P<what>.+?) be(?P<rest>(?: \w+)? {COMING})",
        r"what(?: is|'s) the (?:outlook|forecast) (?P<what>(?:for|of) .+?)",
    )
]


def forecast_asked(text: str) -> str | None:
    """The words that say what to forecast, and how far."""
    found = next(filter(None, (form.fullmatch(text.strip().replace("’", "'")) for form in FORECASTS)), None)
    return "".join(filter(None, found.groups())) if found else None


def asked_for(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.fullmatch(text.strip().replace("’", "'"))
    return found["what"].strip() if found else None
