"""Questions about the project itself, and how they are worded. Each pattern matches a whole message."""

import re
from collections.abc import Iterator
from functools import cache

from stillroom.chat.intents import AboutProject, Topic
from stillroom.core.english import stem
from stillroom.core.wording import matching_name, words_of

OPENING = (
    r"(?:(?:please|now|ok|okay|so|and|hi|hey|just|quick question|can you|could you|remind me|tell me|show me|"
    r"i(?: want| need|'d like| would like) to (?:know|see))[,:]? )*"
)
OUR = r"(?:(?:the|this|that|these|my|our|your|all(?: of)?(?: the| my| our)?) )"
PROJECT = rf"(?:{OUR}?(?:project|workspace)|here)"
TABLE = (
    rf"(?:it|{OUR}?(?:data|data ?set|table|file|sheet|spreadsheet)|{OUR}?(?:table )?(?P<table>[\w .'\"“”-]+?)"
    r"(?: table| data| file| sheet)?)"
)
"""A name that is matched here counts only if a table has it."""
MODEL = rf"{OUR}?(?:latest |last |prediction |predictive |trained )?(?:(?P<model>[\w -]+?) )??(?:model|classifier)"
THERE = (
    r"(?:(?:are|is) (?:there|available|loaded|here)(?: available| loaded)?|exist|do (?:we|i|you) have(?: loaded)?|"
    r"(?:we|i|you) have|have (?:we|i|you) (?:got|loaded|added|built|trained)|did (?:i|we) (?:add|load|build|train)|"
    r"can (?:i|we|you) (?:use|see|ask about))"
)
COLUMNS = r"(?:(?:column|field|variable) names|columns|fields|variables|headers|headings)"
DATES = r"(?:dates?|(?:time |date )?(?:period|range|span|frame)|timeframe|range of dates)"
RELATED = r"(?:link|linked|related?|connect|connected|join|joined|fit)(?: up| together| (?:to|with) each other)?"
GOOD = "(?:accurate|good|reliable|trustworthy|precise)"
SCORE = r"(?:accuracy|performance|score|quality|error)"
NAME = r"(?:the |an? )?(?:column |field |measure |term )?(?P<name>.+?)(?: column| field| measure)?"


def _listing(things: str, place: str) -> list[str]:
    """The ways to ask which of these things there are in a place."""
    return [
        rf"(?:what|which) {things} {THERE}(?: in {place})?",
        rf"(?:what|which) {things} (?:are|is) in {place}",
        rf"(?:what|which) {things} does {place} (?:have|hold|contain|include)",
        rf"(?:what|which) {things} {place} has",
        rf"(?:(?:what are|list|show|name|give me)(?: me)? )?(?:a list of )?{OUR}?(?:names of {OUR}?)?(?:available )?"
        rf"{things}(?: (?:in|of) {place})?",
    ]


def _counting(things: str, place: str) -> list[str]:
    return [
        rf"how many {things}(?: {THERE}| are)?(?: in {place})?",
        rf"how many {things} does {place} (?:have|hold|contain)",
        rf"(?:what(?: is|'s) the )?(?:total )?number of {things}(?: (?:in|of) {place})?",
    ]


FORMS: dict[Topic, list[str]] = {
    "contents": [
        *_listing("(?:data|files)", PROJECT),
        rf"what(?: is|'s) in {PROJECT}",
        rf"what does {PROJECT} (?:have|hold|contain)",
        r"what (?:have (?:i|we) (?:loaded|added)|can i ask(?: you)? about)",
    ],
    "tables": [
        *_listing("(?:tables|data ?sets|sheets)", PROJECT),
        r"how (?:big|large) (?:is each table|are the tables)",
        r"how many rows (?:(?:are |are there )?(?:in|per) each table|per table|does each table have)",
    ],
    "table count": _counting("(?:tables|data ?sets)", PROJECT),
    "documents": _listing("(?:documents|docs|pdfs)", PROJECT),
    "document count": _counting("(?:documents|docs)", PROJECT),
    "models": _listing("(?:prediction )?models", PROJECT),
    "columns": [*_listing(COLUMNS, TABLE), rf"what(?: is|'s) the (?:schema|structure)(?: of {TABLE})?"],
    "column count": _counting(COLUMNS, TABLE),
    "measures": _listing("(?:measures|metrics|kpis)", TABLE),
    "size": [
        *_counting(r"(?:rows (?:and|&)(?: how many)? columns|columns (?:and|&)(?: how many)? rows)", TABLE),
        rf"how (?:big|large) is (?=.*\b(?:data|data ?set|table|file|sheet)\b){TABLE}",
        rf"(?:what(?: is|'s| are) )?(?:the )?(?:size|shape|dimensions) of (?=.*\b(?:data|data ?set|table)\b){TABLE}",
    ],
    "row": [
        rf"what does (?:a|one|each)(?: single)? (?:row|record)(?: (?:in|of) {TABLE})? (?:mean|represent|stand for)",
        rf"what is (?:a|one|each) row(?: (?:in|of) {TABLE})?",
    ],
    "dates": [
        rf"(?:what|which) {DATES} (?:does|do) {TABLE} (?:cover|span)",
        rf"(?:what|which) {DATES} (?:is|are) covered(?: (?:by|in) {TABLE})?",
        rf"(?:what|which) {DATES} (?:is|are) {TABLE} (?:from|for)",
        rf"(?:what|which) {DATES} {TABLE} (?:covers|spans)",
        r"(?:what(?: is|'s) )?(?:the )?(?:date range|range of dates|time span|time period)(?: covered)?"
        rf"(?: (?:of|in|by) {TABLE})?",
        rf"how far back (?:does|do) {TABLE} go",
        rf"how (?:recent|fresh|current|up to date) is (?=.*\b(?:data|data ?set|table)\b){TABLE}",
        rf"when does (?=.*\b(?:data|data ?set|table)\b){TABLE} (?:start|begin) and (?:end|stop|finish)",
    ],
    "links": [
        rf"how (?:are|do) {OUR}?tables {RELATED}",
        rf"how {OUR}?tables (?:are )?{RELATED}",
        rf"(?:which|what) tables (?:are )?{RELATED}",
        rf"(?:(?:what are|list|show)(?: me)? )?(?:the )?(?:links|relationships|joins) between {OUR}?tables",
        rf"how (?:is|are|does|do) {TABLE} {RELATED} (?:to|with) (?:the )?(?P<other>.+?)(?: table)?",
        rf"how (?:are|do) {TABLE} and (?:the )?(?P<other>.+?)(?: tables?)? {RELATED}",
    ],
    "accuracy": [
        rf"how {GOOD} (?:is|was) {MODEL}",
        rf"how {GOOD} {MODEL} is",
        rf"how {GOOD} are {OUR}?(?:models|model's predictions|predictions)",
        rf"how well (?:does|did) {MODEL} (?:do|work|perform|predict|score)",
        rf"how (?:did|does) {MODEL} (?:do|perform|score)",
        rf"how often is {MODEL} (?:right|wrong|correct)",
        rf"(?:what(?: is|'s| was) )?(?:the )?{SCORE} of {MODEL}",
        rf"(?:what(?: is|'s| was) )?{MODEL}(?:'s)? {SCORE}",
        rf"is {MODEL}(?: any)? {GOOD}",
        rf"can (?:i|we) (?:trust|rely on) {MODEL}",
    ],
    "target": [
        rf"what does {MODEL} (?:predict|do)",
        rf"what(?: is|'s) {MODEL} (?:predicting|for|trained (?:on|to predict))",
        rf"what {MODEL} predicts",
        rf"what(?: is|'s) {MODEL}(?:'s)? target",
        rf"what(?: is|'s) the target of {MODEL}",
        rf"(?:what|which) (?:columns|features|inputs|variables) does {MODEL} (?:use|need|rely on|look at)",
        rf"(?:describe|about) {MODEL}",
    ],
    "meaning": [
        rf"what (?:does|do) {NAME} (?:mean|stand for|represent|refer to)(?: here| exactly)?",
        rf"what (?:is meant|do (?:you|we) mean) by {NAME}",
        rf"(?:what(?: is|'s) )?(?:the )?(?:meaning|definition|formula) (?:of|for) {NAME}",
        rf"how (?:is|are) {NAME} (?:calculated|computed|defined|worked out|derived)",
        rf"how (?:do|did) (?:you|we) (?:calculate|compute|define|work out) {NAME}",
        rf"what {NAME} means",
        r"(?:what(?: is|'s)|explain) the (?P<name>.+?) (?:column|field|measure)(?: for| about)?",
    ],
}
CLUES: dict[Topic, str] = {
    "contents": "data|files|project|workspace|here|loaded|added|ask",
    "tables": "table|data ?sets|sheets",
    "table count": "tables|data ?sets",
    "documents": "documents|docs|pdfs",
    "document count": "documents|docs",
    "models": "models",
    "columns": "column|field|variable|headers|headings|schema|structure",
    "column count": "column|field|variable|headers|headings",
    "measures": "measures|metrics|kpis",
    "size": "columns|data|table|file|sheet",
    "row": "row|record",
    "dates": "date|period|range|span|frame|far back|data|table",
    "links": "link|relat|connect|join|fit",
    "accuracy": "model|classifier|predictions",
    "target": "model|classifier",
    "meaning": "mean|stand for|represent|refer to|defin|formula|calculate|compute|work|derived|column|field|measure",
}
"""Every form of a topic holds one of these. The forms are slow to compile, and most messages need none of them."""
SUBJECTS: dict[Topic, str] = {
    "contents": "file project workspace",
    "tables": "table dataset sheet",
    "table count": "table dataset",
    "documents": "document doc pdf",
    "document count": "document doc",
    "models": "model",
    "columns": "column field variable header heading schema structure file sheet dataset",
    "column count": "column field variable header heading file sheet dataset",
    "measures": "measure metric kpi",
    "size": "table file sheet dataset",
    "accuracy": "accuracy performance score quality error prediction",
    "dates": "period range span timeframe",
}
"""For a topic, the words that the tables may also have a use for, as a restaurant has for "table"."""
LONGEST = 160


def topics_in(text: str, tables: dict[str, list[str]]) -> Iterator[AboutProject]:
    """What the message may ask about the project. `tables` holds the columns of each."""
    if len(text) > LONGEST:
        return
    for topic in FORMS:
        if not re.search(CLUES[topic], text.lower()):
            continue
        for found in filter(None, (pattern.fullmatch(text) for pattern in _patterns(topic))):
            said = {part: words.strip("\"'“” ") for part, words in found.groupdict().items() if words}
            named = [_table_named(said[part], list(tables)) for part in ("table", "other") if part in said]
            if "name" in said and not _may_be_a_name(said["name"], tables):
                continue
            if all(named) and not is_of_the_data(text, SUBJECTS.get(topic, ""), tables):
                yield AboutProject(topic, named, said.get("name") or said.get("model", ""))


@cache
def _patterns(topic: Topic) -> list[re.Pattern[str]]:
    return [re.compile(rf"{OPENING}(?:{form})(?:,? please)?[\s.?!]*", re.IGNORECASE) for form in FORMS[topic]]


def _may_be_a_name(said: str, tables: dict[str, list[str]]) -> bool:
    """In "what is the mean of the Sales column", "mean of the Sales" is no name."""
    is_a_column = any(matching_name(said, columns) for columns in tables.values())
    return is_a_column or {"the", "in", "that"}.isdisjoint(words_of(said))


def _table_named(said: str, names: list[str]) -> str:
    by_stem = {tuple(map(stem, words_of(name))): name for name in names}
    return matching_name(said, names) or by_stem.get(tuple(map(stem, words_of(said))), "")


def is_of_the_data(text: str, subjects: str, tables: dict[str, list[str]]) -> bool:
    """Whether the message has one of these words, and so does the name of a table or a column."""
    said = set(map(stem, words_of(text))) & set(map(stem, subjects.split()))
    # A table is often called "Sheet1" or "data file", so only the whole of its name counts.
    names = {stem(name.casefold()) for name in tables}
    names |= {stem(word) for columns in tables.values() for column in columns for word in words_of(column)}
    return bool(said & names)
