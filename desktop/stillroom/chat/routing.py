"""Where a chat message goes. It reads nothing but its arguments, and costs no call to a language model."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from stillroom.chat import intents, phrasing, topics
from stillroom.chat.intents import Intent
from stillroom.core.english import MONTH_NUMBERS, NUMBER_WORDS, stems_of
from stillroom.core.wording import matching_name, words_of
from stillroom.documents.across import each_question
from stillroom.documents.follow_ups import made_whole

Mode = Literal["ask", "auto"]
ANY_DOCUMENT = stems_of("document report file paper pdf all everything longest")
MOST_PATTERNS = 100


@dataclass(frozen=True)
class Context:
    """What the project holds, and how the message was sent."""

    tables: dict[str, list[str]] = field(default_factory=dict)
    """The columns of each table that has rows, with the likeliest table first."""
    networks: list[str] = field(default_factory=list)
    """The tables that hold transfers between accounts."""
    documents: dict[str, int] = field(default_factory=dict)
    """The pages of each."""
    has_a_model: bool = False
    """For prediction."""
    chosen_documents: list[str] = field(default_factory=list)
    last_document_question: str = ""
    mode: Mode = "ask"
    wants_the_agent: bool = False
    can_search_the_web: bool = False


def route(text: str, context: Context) -> Intent:
    """A message goes by how it was sent, else by the one request that it words, else by a hint, else as a question."""
    text = text.strip().replace("’", "'")
    request = next(iter(requests_in(text, context)), None)
    if isinstance(request, intents.Overview | intents.BuildModel):
        return request
    if context.mode == "auto":
        return intents.BuildModel()
    if context.wants_the_agent:
        return intents.AskAgent()
    return request or _about_the_project(text, context) or _hint(text, context) or question_in(text, context)


def requests_in(text: str, context: Context) -> list[Intent]:
    """Their wordings are meant not to overlap, so that there is at most one."""
    readers = [*REQUESTS, *(REQUESTS_ON_TABLES if context.tables else [])]
    return [intent for read in readers if (intent := read(text, context))]


def question_in(text: str, context: Context) -> intents.Question:
    """Also for a message whose request turns out not to suit the data."""
    if not context.tables:
        return intents.AskDocuments() if context.documents else intents.AskAgent()
    follows_up = made_whole(text, context.last_document_question) != text
    if context.documents and (context.chosen_documents or follows_up or phrasing.ON_DOCUMENTS.fullmatch(text)):
        return intents.AskDocuments()
    return intents.AskDocuments() if _is_for_each_document(text, context) else intents.AskTables()


def _is_for_each_document(text: str, context: Context) -> bool:
    """Where a table or a column is about contracts, "each contract" is for the tables first."""
    if len(context.documents) < 2 or not (each := each_question(text)):
        return False
    if each.is_loose and not each.ranks:
        return False
    return not has_a_name_of_the_tables(each.noun, context)


def has_a_name_of_the_tables(text: str, context: Context) -> bool:
    """Whether any of its words is in the name of a table or a column."""
    names = [name for table, columns in context.tables.items() for name in (table, *columns)]
    return bool(stems_of(text) & stems_of(" ".join(word for name in names for word in words_of(name))))


def _overview(text: str, context: Context) -> Intent | None:
    return intents.Overview() if phrasing.OVERVIEW.fullmatch(text) else None


def _model(text: str, context: Context) -> Intent | None:
    is_something_else = _forecast(text, context) or phrasing.STATISTICAL_MODEL.fullmatch(text)
    return intents.BuildModel() if phrasing.MODEL.fullmatch(text) and not is_something_else else None


def _web_search(text: str, context: Context) -> Intent | None:
    found = phrasing.WEB.fullmatch(text)
    return intents.SearchWeb(found["what"].strip()) if found and context.can_search_the_web else None


def _summary(text: str, context: Context) -> Intent | None:
    found = phrasing.SUMMARY.fullmatch(text)
    if not found or not context.documents or (context.tables and _overview(text, context)):
        return None
    said = stems_of(found["what"])
    likeness = {name: len(said & stems_of(name.rpartition(".")[0].replace("_", " "))) for name in context.documents}
    meant = [name for name in context.documents if name in context.chosen_documents]
    meant = meant or [name for name, score in likeness.items() if 0 < score == max(likeness.values())]
    if not meant and context.tables and not said & ANY_DOCUMENT:
        return None
    meant = meant or list(context.documents)
    if "longest" in found["what"]:
        meant = [max(meant, key=lambda name: context.documents[name])]
    return intents.Summarise(meant)


def _forecast(text: str, context: Context) -> Intent | None:
    found = _first_match(phrasing.FORECASTS, text)
    return intents.Forecast("".join(filter(None, found.groups()))) if found else None


def _drivers(text: str, context: Context) -> Intent | None:
    found = phrasing.DRIVERS.fullmatch(text)
    return intents.FindDrivers(found["what"]) if found else None


def _movers(text: str, context: Context) -> Intent | None:
    found = phrasing.MOVERS.fullmatch(text)
    return intents.FindMovers(found["who"], found["what"] or "", bool(found["down"])) if found else None


def _patterns(text: str, context: Context) -> Intent | None:
    segments = _first_match(phrasing.SEGMENTS, text)
    if not (found := segments or _first_match(phrasing.UNUSUAL, text)):
        return None
    said = (found["count"] or "").lower()
    count = min(int(said), MOST_PATTERNS) if said.isdecimal() else NUMBER_WORDS.get(said, 0)
    return intents.FindPatterns("segments" if segments else "unusual rows", names_in(found["columns"] or ""), count)


def _step(text: str, context: Context) -> Intent | None:
    """On the first table that has the column."""
    for kind, pattern in phrasing.STEPS.items():
        if not (found := pattern.fullmatch(text)):
            continue
        words = {name: said for name, said in found.groupdict().items() if said}
        for table, columns in context.tables.items():
            if "column" not in words or matching_name(unquoted(words["column"]), columns):
                return intents.PrepareTable(table, kind.model_fields["kind"].default, words)
    return None


def _fiscal_year(text: str, context: Context) -> Intent | None:
    found = phrasing.FISCAL_YEAR.fullmatch(text)
    month = MONTH_NUMBERS.get(found["month"].lower()) if found else None
    return intents.SetFiscalYear(month) if month else None


def _weight(text: str, context: Context) -> Intent | None:
    found = _first_match(phrasing.WEIGHTS, text)
    return found and intents.SetWeight(unquoted(found.groupdict().get("column", "")), "bare" in found.groupdict())


Reader = Callable[[str, Context], Intent | None]
REQUESTS: list[Reader] = [_model, _web_search, _summary]
REQUESTS_ON_TABLES: list[Reader] = [_overview, _forecast, _drivers, _movers, _patterns, _step, _fiscal_year, _weight]


def _about_the_project(text: str, context: Context) -> Intent | None:
    """Not if the tables or the documents may be what is asked about."""
    about = next(topics.topics_in(text, context.tables), None)
    if not about or about.topic in ("documents", "document count"):
        return about
    if context.chosen_documents or (context.last_document_question and about.topic in ("dates", "meaning")):
        return None
    if about.topic in ("models", "accuracy", "target") and not context.has_a_model:
        return None if context.documents or topics.is_of_the_data(text, "model", context.tables) else about
    return about


def _hint(text: str, context: Context) -> Intent | None:
    if not context.tables:
        return None
    if context.networks and phrasing.ON_A_NETWORK.fullmatch(text):
        return intents.StudyNetwork(context.networks[0])
    limit = phrasing.AGAINST_A_LIMIT.fullmatch(text)
    if limit and context.documents and not re.search(r"[$£€]|\d{3}", limit["limit"]):
        return intents.ApplyLimit(limit["rows"], limit["limit"], bool(limit["over"]))
    if definition := phrasing.DEFINITION.fullmatch(text):
        return intents.Define(definition["name"].strip(), definition["formula"])
    return None


def _first_match(patterns: list[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)


def names_in(listing: str) -> list[str]:
    """Those in "a, b and c"."""
    return [unquoted(part) for part in re.split(",| and ", listing) if part.strip()]


def unquoted(said: str) -> str:
    return said.strip().strip("\"'“”")
