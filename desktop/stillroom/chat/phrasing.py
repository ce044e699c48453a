"""How each request is worded. Each pattern matches a whole message."""

import re

from stillroom.tables import steps

POLITE = (
    r"(?:(?:please|now|ok|okay|let'?s|let us|can you|could you|would you|help me|try to|"
    r"i(?: want| need|'d like| would like)(?: you)? to),? )*"
)


def _request(form: str) -> re.Pattern[str]:
    return re.compile(rf"{POLITE}(?:{form})[\s.?!]*", re.IGNORECASE | re.DOTALL)


OVERVIEW = _request(r"(?:what(?: is|'s) in|describe|summari[sz]e) (?:this|the|my) (?:table|data|dataset|file)")
MODEL = _request(
    r"(?:predict|classify|(?:build|train|fit|make|create)(?: me)? an? (?:[\w-]+ ){0,3}(?:model|classifier))\b.*?"
)
STATISTICAL_MODEL = _request(
    r"(?:build|fit|make|create)(?: me)? an? "
    r"(?:(?:cox|poisson|ordinal|multilevel|(?:linear )?mixed|random.intercept)\b.*?|"
    r"(?:[\w-]+ )?(?:linear|logistic|logit|regression) model (?:of|for) .+ on .+?)"
)
"""These belong to the Statistics menu, and are not built to predict."""
SUMMARY = _request(
    r"(?:summari[sz]e|sum up|(?:give me|write|make) an? (?:\w+ )?summary of|what are the (?:key|main) points (?:of|in))"
    r"\b(?P<what>.*?)"
)
WEB = _request(r"(?:search|look(?: up)?)(?: on)? (?:the web|the internet|online)(?: for)?:? (?P<what>.+)")
FISCAL_YEAR = _request(r"(?:our |the )?(?:fiscal|financial) year (?:starts|begins) (?:in|on) (?:1 )?(?P<month>[a-z]+)")
_WEIGHTING = "(?:the )?(?:survey |sampling )?weight(?:s|ing)"
_THE_WEIGHT = "(?:the |a )?(?:survey |sampling |case )?weights?(?: column)?"
WEIGHTS = [
    _request(r"(?P<bare>weight) by (?P<column>.+?)"),
    _request(
        r"weight (?:the |this |my |all )?(?:data|table|survey|cases|rows|answers|results) (?:by|with) (?P<column>.+?)"
    ),
    _request(rf"use (?P<column>.+?) as {_THE_WEIGHT}"),
    _request(rf"set {_THE_WEIGHT} to (?P<column>.+?)"),
    _request(rf"(?:turn|switch) (?:off {_WEIGHTING}|{_WEIGHTING} off)|stop weighting|weight(?:s|ing)? off"),
]

_COMING = r"(?:the )?(?:next|coming) (?:\w+ )?(?:hour|day|week|month|quarter|year)s?"
_HOW_WILL = "(?:what|how) (?:does|do|will|would|might)"
FORECASTS = [
    _request(r"(?:(?:make|give me) a )?forecast (?P<what>.+?)"),
    _request(rf"(?:predict|project|estimate) (?P<what>.+? (?:for|over) {_COMING}.*?)"),
    _request(rf"{_HOW_WILL} (?P<what>(?:.+ )?{_COMING}) look(?: like)?(?P<rest> (?:for|in) .+?)?"),
    _request(rf"{_HOW_WILL} (?P<what>.+?) look(?: like)?(?P<rest>(?: \w+)? {_COMING})"),
    _request(rf"(?:what|how much) will (?P<what>.+?) be(?P<rest>(?: \w+)? {_COMING})"),
    _request(r"what(?: is|'s) the (?:outlook|forecast) (?P<what>(?:for|of) .+?)"),
]
DRIVERS = _request(
    r"(?:(?:what|which)(?: \w+)?(?: most)? (?:drives?|affects?|influences?|explains?|is driving)|"
    r"(?:what are |find |show )?(?:the )?(?:main |key )?drivers of) (?P<what>.+?)"
)
MOVERS = _request(
    r"(?:which|what) (?P<who>.+?) (?:are|is) (?:(?P<down>slipping|declining|falling|dropping|shrinking)|growing|rising)"
    r"(?: the)?(?: most)?(?: (?:in|on|by) (?P<what>.+?))?"
)

_FIND = "(?:find|show(?: me)?|list|make|are there)(?: the| any)?"
_BY = r"(?: (?:by|on|using) (?P<columns>.+?))?"
SEGMENTS = [
    _request(rf"{_FIND} (?:(?P<count>\w+) )?(?:segments|clusters){_BY}"),
    _request(rf"(?:segment|cluster) (?:the|this|my|our) \w+(?: into (?P<count>\w+) \w+)?{_BY}"),
]
UNUSUAL = [_request(rf"{_FIND}(?: (?P<count>\d+))?(?: most)? (?:unusual (?:rows|records)|anomalies){_BY}")]

_DROP = "(?:remove|drop|delete)(?: all)?(?: the)?"
_COLUMN = "(?:the )?(?:column )?(?P<column>.+?)(?: column)?"
STEPS: dict[type[steps.BaseStep], re.Pattern[str]] = {
    steps.Rename: _request(f"rename {_COLUMN}(?: (?:to|as) (?P<name>.+?))?"),
    steps.Retype: _request(f"(?:change the type of|retype|convert) {_COLUMN}(?: (?:to|into|as) .+?)?"),
    steps.Compute: _request(
        r"(?:add|create|make) an? (?:new |computed )?column(?: called| named)?"
        r"(?: (?P<name>.+?)(?: as | that is | ?= ?)(?P<formula>.+?))?"
    ),
    steps.Fill: _request(
        f"fill(?: in)?(?: the)? (?:gaps|blanks|missing)(?: values)?(?: in| of)? {_COLUMN}"
        r"(?: with (?P<value>(?:(?![.,] ).)+?))?"  # Another sentence makes it a question.
    ),
    steps.Replace: _request(f"replace (?P<old>.+?) (?:with|by) (?P<new>.+?) in {_COLUMN}"),
    steps.Split: _request(f"split {_COLUMN} (?:at|on) (?:the |each )?(?P<at>.+?)"),
    steps.Deduplicate: _request(f"(?:{_DROP} duplicate(?:s|d? rows)|deduplicate)(?: (?:by|on|in) (?P<columns>.+?))?"),
    steps.FindDuplicates: _request(
        "(?:find|look for|check for) duplicate(?:s|d? rows)(?: (?:by|on|in) (?P<same>.+?))?"
    ),
    steps.Drop: _request(f"{_DROP} columns? (?P<columns>.+?)"),
    steps.Filter: _request("keep(?: only)?(?: the)? rows (?:where|with|in which) (?P<condition>.+?)"),
    steps.Group: _request("group (?:the|this) table by (?P<by>.+?)"),
    steps.Sample: _request(
        r"(?:draw|take) a (?:random |stratified )?sample(?: of (?P<rows>\d{1,8})(?: rows)?)?(?: by (?P<by>.+?))?"
    ),
    steps.Pivot: _request(r"pivot\b.*?"),
    steps.Unpivot: _request(r"unpivot\b(?: (?P<columns>.+?))?"),
    steps.Append: _request("append .+?"),
    steps.Join: _request("(?:join|merge) .*(?:with|to) .+?"),
    steps.Reconcile: _request("reconcile .+?"),
}

# These only hint at what is meant, so they count where no request matches.
DEFINITION = re.compile(
    r"(?!(?:what|which|who|how|where|when|why)\b)(?:define |let )?[\"“]?(?P<name>[^\W\d][\w ]{1,30}?)[\"”]?"
    r"(?: (?:is|means|equals|as|be) | ?= ?)(?P<formula>[^?]+?)\.?",
    re.IGNORECASE,
)
AGAINST_A_LIMIT = re.compile(
    r"(?P<rows>.*?) (?:(?P<over>exceed\w*|above|over|beyond|more than|higher than|breach\w*|violat\w+)|below|under|"
    r"less than|short of) (?:the|our|their|its) "
    r"(?P<limit>(?:[\w'-]+ ){0,4}(?:limit|threshold|cap|ceiling|maximum|minimum|allowance)s?\b[^?]*)\??",
    re.IGNORECASE,
)
ON_A_NETWORK = re.compile(
    r".*\b(?:network|neighbou?r(?:hood|s) of|(?:top|unusual|suspicious|busiest) accounts)\b.*", re.IGNORECASE
)
ON_DOCUMENTS = re.compile(
    r".*\b(?:according to|(?:document|report|policy|contract|manual|paper|handbook|pdf)s? (?:say|state|mention)s?)\b.*",
    re.IGNORECASE | re.DOTALL,
)
