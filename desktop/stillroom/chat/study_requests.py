"""From the words of a request to the columns of a study."""

import re
from datetime import date, timedelta

from stillroom.chat import intents
from stillroom.core.catalogue import Catalogue
from stillroom.core.english import NUMBER_WORDS, stems_of, telling_words
from stillroom.core.errors import BadInput
from stillroom.core.studies import (
    UNIT_NAMES,
    USUAL_AHEAD,
    AnyStudy,
    DriversStudy,
    ForecastStudy,
    MoversStudy,
    NetworkStudy,
    NetworkTask,
    PatternsStudy,
)
from stillroom.core.wording import find_name, quoted, words_of
from stillroom.project.records import Version
from stillroom.queries.printing import name_text
from stillroom.queries.suiting import main_date_of
from stillroom.questions.naming import Naming
from stillroom.questions.periods import periods_in, year_period
from stillroom.questions.survey import Field, Schema
from stillroom.studies.roles import roles_in

AHEAD = re.compile(rf"(?:next|coming|for) (?:(?P<count>\w+) )?(?P<unit>{'|'.join(UNIT_NAMES)})s?\b", re.IGNORECASE)
BY = re.compile(r"\b(?:by|per|each|every) (\S.*)", re.IGNORECASE)
ACCOUNT = re.compile(r"(?i)neighbou?r\w* of (?:the )?(?:account |node )?[\"'“]?([^\s\"'”?]+?)[\"'”]?[.?]?(?:\s|$)")
NETWORK_TASKS: dict[NetworkTask, str] = {
    "neighbourhood": r"neighbou?r",
    "features": "features",
    "anomalies": "anomal|unusual|suspicious",
    "in-degree": "in.?degree",
    "out-degree": "out.?degree",
    "degree": "degree|connect",
    "volume": "volume|top|busiest",
    "overview": "",
}


def study_for(
    intent: intents.Intent, text: str, table: str, schema: Schema, catalogue: Catalogue, versions: dict[str, Version]
) -> AnyStudy | None:
    """None if the words name nothing to study. Raises BadInput where they ask for more than the study can take."""
    match intent:
        case intents.Forecast():
            return _forecast(intent.words, schema, catalogue, table)
        case intents.FindDrivers():
            return _drivers(intent.words, schema, table)
        case intents.FindMovers():
            return _movers(intent, schema, catalogue, table)
        case intents.FindPatterns():
            columns = [find_name(name, versions[table].names, "column") for name in intent.columns]
            return PatternsStudy(kind=intent.kind, table=table, columns=columns, count=intent.count)
        case intents.StudyNetwork():
            return _network(text, intent.table, versions[intent.table])
    return None


def _conditions(naming: Naming, *named: Field | None) -> list[str]:
    """The values that the words name. A word of a column's name is no value: "monthly" in "monthly fee"."""
    names = stems_of(" ".join(word for each in named if each for word in words_of(each.column.name)))
    return [said for said in naming.conditions if not (stems_of(said) and stems_of(said) <= names)]


def _time(naming: Naming, table: str, catalogue: Catalogue) -> str:
    """The date that is named, or else the main one."""
    named = naming.time(table)
    return named.line if named else main_date_of(table, catalogue)


def _forecast(words: str, schema: Schema, catalogue: Catalogue, table: str) -> ForecastStudy:
    rest = AHEAD.sub(" ", words) + "."
    naming = Naming(rest, schema, table)
    value = naming.amount()
    if telling_words(rest):
        table, amount = (value.table, value.line) if value else (table, "")
    else:
        table, amount = _usual_amount(catalogue, table)
    if not amount:
        raise BadInput("Say which column of numbers to forecast, or choose Analysis > Forecast.")
    if not (time := _time(naming, table, catalogue)):
        raise BadInput(f"{quoted(table)} has no column of dates.")
    each = BY.search(rest)
    group = Naming(each[1], schema, table).group(schema.above(table)) if each else None
    if conditions := _conditions(naming, value, group):
        raise BadInput(
            f"A forecast takes no condition such as {quoted(conditions[0])}. Keep those rows first, or "
            "forecast by that column."
        )
    ahead, unit = _how_far(words)
    how = "mean" if re.search(r"\b(?:average|mean)\b", words, re.IGNORECASE) else ""
    return ForecastStudy(
        table=table, time=time, value=amount, group=group.line if group else "", ahead=ahead, unit=unit, how=how
    )


def _how_far(words: str) -> tuple[int, str]:
    """The number of periods, and their unit if one is named."""
    if not (found := AHEAD.search(words)):
        return USUAL_AHEAD, ""
    said = (found["count"] or "1").lower()
    return int(said) if said.isdecimal() else NUMBER_WORDS.get(said, 1), found["unit"].lower()


def _usual_amount(catalogue: Catalogue, shown: str) -> tuple[str, str]:
    """With its table: the analyst's one measure, or else the main amount of a dated table, first the one shown."""
    taught = [(table.name, each.name) for table in catalogue.tables for each in table.measures if each.is_taught]
    tables = sorted(catalogue.tables, key=lambda table: (table.name != shown, -table.rows))
    usual = [
        (each.name, each.main_amount) for each in tables if each.main_amount and main_date_of(each.name, catalogue)
    ]
    table, name = taught[0] if len(taught) == 1 else next(iter(usual), (shown, ""))
    return table, name and name_text(name)


def _drivers(words: str, schema: Schema, table: str) -> DriversStudy | None:
    naming = Naming(words, schema, table)
    value = naming.amount()
    return DriversStudy(table=value.table, value=value.line) if value and not _conditions(naming, value) else None


def _movers(intent: intents.FindMovers, schema: Schema, catalogue: Catalogue, table: str) -> MoversStudy | None:
    """With no amount named, it is the analyst's own measure, or else the number of rows."""
    who = Naming(intent.who, schema, table)
    what = Naming(intent.what or ".", schema, table)

    def appeal(each: Field) -> tuple[bool, bool, int]:
        return each.is_measure, any(other.is_date for other in schema.columns(each.table)), each.rows

    usual = [each for each in schema.fields.values() if each.is_measure or not each.column.name]
    for value in filter(None, [what.amount()] if intent.what else sorted(usual, key=appeal, reverse=True)):
        time = _time(what, value.table, catalogue)
        group = who.group(schema.above(value.table))
        if time and group and not _conditions(who, group) and not _conditions(what, value):
            amount = value.line if value.column.name else ""
            return MoversStudy(table=value.table, value=amount, time=time, group=group.line, falling=intent.falling)
    return None


def _network(text: str, table: str, version: Version) -> NetworkStudy:
    task = next(task for task, words in NETWORK_TASKS.items() if re.search(words, text, re.IGNORECASE))
    account = ACCOUNT.search(text)
    since, until = _days_in(text.replace(account[0], " ") if account else text)
    roles = roles_in(version)
    return NetworkStudy(
        table=table, roles=roles, task=task, account=account[1] if account else "", since=since, until=until
    )


def _days_in(text: str) -> tuple[str, str]:
    """The first and last day that the text names. Either is empty where the time is open."""
    if re.search(r"(?i)\b(?:before|after)\b", text):
        raise BadInput("Give the time as “from … to …”, “since …” or “until …”.")
    periods = [period for *_, period in periods_in(text, date.today(), 1)]
    periods = periods or [year_period(int(year)) for year in re.findall(r"\b(?:19|20)\d\d\b", text)]
    if not periods:
        return "", ""
    first = str(min(period.first for period in periods))
    last = str(max(period.until for period in periods) - timedelta(1))
    if len(periods) > 1:
        return first, last
    return "" if "until" in text.lower() else first, "" if "since" in text.lower() else last
